"""Hypotheses that authors use without a formula for them, such as that a label is 0 or 1 or that weights sum to 1."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from symverify.core.parts import free_in
from symverify.notes.attempts import Attempt
from symverify.notes.conventions import variables
from symverify.notes.models.model import Model
from symverify.notes.names import INDEX_LETTERS, family, head
from symverify.notes.tasks import Task
from symverify.syntax.printer import plain
from symverify.syntax.tree import COMPARISONS, ONE, Facts, Node, fresh, make, substitute

_MOST_NAMES = 6


class Custom(NamedTuple):
    """`kind` names the words that would hint at it. The `claim` under the `facts` is the step under the custom."""

    kind: str
    words: str
    claim: Node
    facts: Facts = ()


def tacit(task: Task, found: Attempt, *, slight: bool) -> str:
    """A custom under which an equation seems to hold, or an empty string.

    A step that one sign or digit would mend is more likely a slip, unless the words of the note hint at the custom.
    """
    if task.claim.op != "eq":
        return ""
    for claim in dict.fromkeys((found.expanded, found.question.claim)):
        for custom in _customs(claim, found, task):
            may_apply = not slight or custom.kind in task.customs
            if may_apply and Model(custom.claim, found.given + custom.facts).holds(custom.claim):
                return custom.words
    return ""


def _customs(claim: Node, found: Attempt, task: Task) -> Iterator[Custom]:
    # A step that holds in the model as it is fails for some other reason.
    if Model(claim, found.given).holds(claim) is not False:
        return
    ranged = free_in(*(f.args[0] for f in found.given if f.op in (*COMPARISONS - {"ne"}, "sim") or _is_count(f)))
    names = [x for x in dict.fromkeys(map(_running, variables(claim))) if x not in INDEX_LETTERS][:_MOST_NAMES]
    unranged = [x for x in names if head(x) not in ranged]
    for some in (*combinations(unranged, 1), *combinations(unranged, 2)):
        listed = " and ".join(map(plain, some))
        for kind, values in (("binary", (0, 1)), ("signs", (-1, 1))):
            facts = tuple(make("in", x, make("set", *values)) for x in some)
            yield Custom(kind, f"for {listed} in {plain(facts[0].args[1])}", claim, facts)
    for p, q in combinations((x for x in names if x.op == "sym" or x.free.isdisjoint(INDEX_LETTERS)), 2):
        if head(p) == head(q) or {head(p).name, head(q).name} in ({"p", "q"}, {"alpha", "beta"}):
            yield Custom("weights", f"if {plain(p + q)} = 1", substitute(claim, {q: ONE - p}))
    yield from _sequences(claim)
    for f in dict.fromkeys(part.args[0] for part in claim.walk() if part.op == "call" and len(part.args) == 2):
        yield Custom(
            "even",
            f"if {plain(f)} is even",
            _each(claim, "call", f, lambda c: c.with_args([c.args[0], make("abs", c.args[1])])),
        )
    if "P" in claim.ops:
        yield Custom("independent", "for independent events", _factored(claim))
    for x in task.variables if all(side.free & {*task.variables} for side in claim.args) else ():
        for words, gap in (("term", claim.args[0] - claim.args[1]), ("factor", claim.args[0] / claim.args[1])):
            moved = substitute(gap, {y: fresh(f"{y.name}2", claim) for y in task.variables})
            yield Custom("", f"up to a {words} that is free of {plain(x)}", make("eq", gap, moved))


def _is_count(fact: Node) -> bool:
    return fact.op == "in" and fact.args[1].op in ("const", "interval", "set") and fact.args[1].name != "Reals"


def _running(x: Node) -> Node:
    return x if x.free.isdisjoint(INDEX_LETTERS) else family(x)


def _sequences(claim: Node) -> Iterator[Custom]:
    """Each sequence that is summed, as shares of its total and as deviations from its mean."""
    sums = [part for part in claim.walk() if part.op in ("sum", "sum_over") and part.free <= claim.free]
    summed = {
        entry.args[0]: (entry, whole)
        for whole in sums
        for entry in whole.args[0].walk()
        if entry.op == "index" and entry.args[1:] == whole.args[1:2]
    }
    for x, (entry, whole) in summed.items():
        total, count = (whole.with_args([term, *whole.args[1:]]) for term in (entry, ONE))
        yield Custom("weights", f"if the {plain(entry)} sum to 1", _each(claim, "index", x, total.__rtruediv__))
        yield Custom("centred", f"if the {plain(entry)} sum to 0", _each(claim, "index", x, (-total / count).__radd__))


def _each(node: Node, op: str, name: Node, change: Callable[[Node], Node]) -> Node:
    """With each entry of a sequence, or each value of a function, changed."""
    if node.op == op and node.args[0] == name:
        return change(node)
    return node.map(lambda arg: _each(arg, op, name, change)) if name in node.walk() else node


def _factored(node: Node) -> Node:
    if node.op == "P" and node.args[-1].op in ("intersection", "and", "tuple"):
        return make("mul", *(make("P", event) for event in node.args[-1].args))
    if node.op == "P" and node.args[-1].op == "given":
        return _factored(make("P", node.args[-1].args[0]))
    return node.map(_factored)
