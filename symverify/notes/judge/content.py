"""Whether an edit leaves a step saying what it said. Any step can be made true by an edit that does not."""

from collections.abc import Iterator

from symverify.notes.judge.edits import SLIGHT, Edit
from symverify.notes.names import head, variables
from symverify.syntax.tree import ONE, Node

_SHORTEST = 14


def keeps_content(claim: Node, edit: Edit, known: frozenset[Node]) -> bool:
    """To put q for p throughout is the special case in which they are equal, and the text may well have said so.

    So an unknown may only go if it is a misprint: a letter of one side that is not `known` from anything else.
    """
    if len(list(_idle_parts(edit.claim))) > len(list(_idle_parts(claim))):
        return False
    if edit.kind in (*SLIGHT, "direction"):
        return claim.free <= edit.claim.free
    lost = _unknowns(claim) - _unknowns(edit.claim)
    is_relabelled = edit.kind == "subscript" and not any("text" in x.ops for x in lost)
    meant = known | claim.args[1 - edit.side].free
    is_misprint = is_relabelled or all(x.op == "sym" and x not in meant for x in lost)
    return is_misprint and (claim.size >= _SHORTEST or edit.kind == "matrix")


def _unknowns(claim: Node) -> set[Node]:
    return {*variables(claim), *(head(part) for part in claim.walk() if part.op == "call")}


def _idle_parts(claim: Node) -> Iterator[Node]:
    """What nobody would write: a binder that its term ignores, a factor over or less itself, a factor of 1."""
    for part in claim.walk():
        is_unbound = part.bound and part.op != "integral" and part.args[0].free.isdisjoint(part.bound)
        cancels = part.op == "div" and not _factors(part.args[0]).isdisjoint(_factors(part.args[1]))
        cancels = cancels or (part.op == "add" and part.args[1:] == (-part.args[0],))
        if is_unbound or cancels or (part.op == "mul" and ONE in part.args):
            yield part


def _factors(term: Node) -> set[Node]:
    return set(term.args) if term.op == "mul" else {term}
