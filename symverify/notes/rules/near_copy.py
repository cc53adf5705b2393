"""`near-copy`: a step that is one token away from following from another line of its argument."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.notes.judge.edits import KINDS, SLIGHT, Edit
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.judge.rewritings import relation_of
from symverify.notes.judge.setting import Setting
from symverify.notes.tasks import Fact, Stance
from symverify.syntax.printer import plain
from symverify.syntax.tree import INEQUALITIES, Node, make

_SHORTEST, _LONGEST = 8, 100
_MOST_LINES = 3


def evidence(failure: Failure) -> Evidence | None:
    task, claim = failure.task, failure.task.claim
    if task.posed is not None or not _SHORTEST <= claim.size <= _LONGEST or claim.op not in ("eq", *INEQUALITIES):
        return None
    if claim.op == "eq" and not failure.fails:
        return None
    is_asserted = task.stance in (Stance.LINK, Stance.ASSERTED) and not task.wording.qualified
    # A number that a term had in one example says nothing of the next.
    if not all(side.free for side in claim.args):
        return None
    for lines, settings in _views(failure):
        relations = [relation_of(line.formula) for line in lines]
        edit = _edit(failure, relations, settings, KINDS if is_asserted and claim.op == "eq" else SLIGHT)
        if edit is not None and (found := failure.proves(edit.claim, lines)).proved:
            message = f"this is one token from following from {' and '.join(map(plain, relations))}"
            # A sign that is wrong in a bound may be right for a term that is known to be positive.
            weak = not is_asserted or edit.kind not in SLIGHT or (claim.op != "eq" and edit.kind == "sign")
            return Evidence(weak or failure.inherits, None, found.used, hint(edit), message=message, repair=edit)
    return None


def _views(failure: Failure) -> Iterator[tuple[list[Fact], list[Setting]]]:
    """The step as an equation, with each of the likeliest lines put in, and then with all whose side it has."""
    claim = failure.task.claim
    equation, usable = make("eq", *claim.args), [x for x in failure.relations if x[1].op == "eq" or claim.op != "eq"]
    for line, relation in (pair for pair in failure.relations[:_MOST_LINES] if pair in usable):
        yield [line], failure.under(relation, equation)
    left, right = (set(side.walk()) for side in claim.args)
    changed = {r.args[0]: (line, r) for line, r in reversed(usable) if r.args[0].args and r.args[0] in left - right}
    if len(changed) > 1 and (setting := failure.with_terms(equation, [r.args for _, r in changed.values()])):
        yield [line for line, _ in changed.values()], [setting]


def _edit(failure: Failure, relations: list[Node], settings: list[Setting], kinds: Sequence[str]) -> Edit | None:
    """One after which the line gives the step exactly. One that only makes it the line again shows a sibling of it."""
    claim, relation = failure.task.claim, relations[0]
    for setting in settings:
        if setting.sieve.holds(setting.expanded) is False and (edit := next(failure.mends(kinds, setting), None)):
            is_sibling = claim.args[1 - edit.side] in relation.args and failure.task.stance is not Stance.LINK
            if not is_sibling and set(edit.claim.args) != set(relation.args):
                return edit._replace(claim=claim.with_args(edit.claim.args))
    return None
