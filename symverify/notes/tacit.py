"""Hypotheses that authors use without a formula for them, such as that a label is 0 or 1 or that weights sum to 1."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from symverify.core.parts import INDEX_LETTERS, INEQUALITIES, free_in
from symverify.notes.attempts import Attempt
from symverify.notes.conventions import arrays, variables
from symverify.notes.models.model import Model
from symverify.notes.names import IDENTITIES, family, head, unbarred
from symverify.notes.repairs import Repair
from symverify.notes.tasks import Task
from symverify.syntax.printer import plain
from symverify.syntax.tree import ONE, Facts, Node, fresh, make, substitute

_MOST_NAMES = 6
# A term that is simply forgotten looks just like these.
_OFTEN_SLIPS = ("centred", "orthogonal", "weights", "signs")
_COEFFICIENTS = frozenset({*"abcktw", "alpha", "beta", "gamma", "eta", "theta", "lambda", "mu", "rho", "phi", "tau"})


class Custom(NamedTuple):
    """The `claim` under the `facts` is the step under the custom. `kind` names the words that would hint at it."""

    kind: str
    words: str
    claim: Node
    facts: Facts = ()


def tacit(task: Task, found: Attempt, repair: Repair | None) -> str:
    """A custom under which an equation seems to hold, or an empty string.

    A step that a small edit would mend is more likely a slip, unless the words of the note hint at the custom.
    """
    if task.claim.op != "eq":
        return ""
    hinted = {*task.customs, "usual"} | (set() if repair and repair.slight else {"constant", "independent"})
    for claim in dict.fromkeys((found.expanded, found.question.claim)):
        # A step that holds in the model as it is fails for some other reason.
        for custom in () if Model(claim, found.given).holds(claim) is not False else _customs(claim, found, task):
            is_likely = custom.kind in hinted or (repair is None and custom.kind not in _OFTEN_SLIPS)
            if is_likely and Model(custom.claim, found.given + custom.facts).is_identity(custom.claim):
                return custom.words
    return ""


def _customs(claim: Node, found: Attempt, task: Task) -> Iterator[Custom]:
    names = [x for x in dict.fromkeys(map(_running, variables(claim))) if x not in INDEX_LETTERS][:_MOST_NAMES]
    if units := [x for x in names if head(x) in IDENTITIES and all(arg.op == "sym" for arg in x.args)]:
        yield Custom("usual", f"if {plain(units[0])} is the identity", substitute(claim, dict.fromkeys(units, ONE)))
    yield from _two_valued(claim, names, found.given)
    for p, q in combinations((x for x in names if x.free.isdisjoint(INDEX_LETTERS)), 2):
        if head(p) == head(q) or {head(p).name, head(q).name} in ({"p", "q"}, {"alpha", "beta"}):
            yield Custom("", f"if {plain(p + q)} = 1", substitute(claim, {q: ONE - p}))
    yield from _sequences(claim, task.claim.args[1])
    for f in dict.fromkeys(part.args[0] for part in claim.walk() if part.op == "call" and len(part.args) == 2):
        yield Custom("usual", f"if {plain(f)} is even", _each(claim, "call", f, _folded))
    if "P" in claim.ops:
        yield Custom("independent", "for independent events", _factored(claim))
    if task.variables and not any(side.free.isdisjoint(task.variables) for side in claim.args):
        twins = {x: fresh(f"{x.name}2", claim) for x in task.variables}
        for words, gap in (("term", claim.args[0] - claim.args[1]), ("factor", claim.args[0] / claim.args[1])):
            yield Custom("constant", f"up to a constant {words}", make("eq", gap, substitute(gap, twins)))


def _two_valued(claim: Node, names: list[Node], facts: Facts) -> Iterator[Custom]:
    """One or two variables that have no range. A unit vector of size 1 is a sign."""
    ranged = free_in(*(f.args[0] for f in facts if f.op in (*INEQUALITIES, "eq", "sim") or _is_count(f)))
    vectors = arrays(claim, facts)
    unranged = [x for x in names if head(x) not in ranged and (head(x) in vectors or head(x).name not in _COEFFICIENTS)]
    for some in (*combinations(unranged, 1), *combinations(unranged, 2)):
        listed, is_array = " and ".join(map(plain, some)), not vectors.isdisjoint(map(head, some))
        for kind, values in (("signs", (-1, 1)), ("binary", (0, 1)))[: 2 - is_array]:
            among = make("set", *values)
            words = f"for {listed} of length 1" if is_array else f"for {listed} in {plain(among)}"
            yield Custom(kind, words, claim, tuple(make("in", x, among) for x in some))


def _folded(call: Node) -> Node:
    return call.with_args([call.args[0], make("abs", call.args[1])])


def _is_count(fact: Node) -> bool:
    return fact.op == "in" and fact.args[1].op in ("const", "interval", "set") and fact.args[1].name != "Reals"


def _running(x: Node) -> Node:
    return x if x.free.isdisjoint(INDEX_LETTERS) else family(x)


def _sequences(claim: Node, result: Node) -> Iterator[Custom]:
    """Each sequence that is summed, as shares of its total and as deviations from its mean."""
    sums = [part for part in claim.walk() if part.op in ("sum", "sum_over") and part.free <= claim.free]
    summed = {
        entry.args[0]: (entry, whole)
        for whole in sums
        for entry in whole.args[0].walk()
        if entry.op == "index" and entry.args[1:] == whole.args[1:2]
    }
    for (first, whole), (second, _) in combinations(summed.values(), 2):
        yield _orthogonal(claim, first, second.with_args([second.args[0], *first.args[1:]]), whole)
    for x, (entry, whole) in summed.items():
        total, count = (whole.with_args([term, *whole.args[1:]]) for term in (entry, ONE))
        yield Custom("weights", f"if the {plain(entry)} sum to 1", _each(claim, "index", x, total.__rtruediv__))
        # Who takes a sum to be 0 leaves it out of the result.
        is_kept = any(
            part.bound and part.args[0].op == "index" and head(part.args[0]) == x for part in result.walk()
        ) or x in map(unbarred, result.free - {x})
        if not is_kept:
            yield Custom(
                "centred", f"if the {plain(entry)} sum to 0", _each(claim, "index", x, (-total / count).__radd__)
            )


def _orthogonal(claim: Node, first: Node, second: Node, whole: Node) -> Custom:
    inner, square = (whole.with_args([term, *whole.args[1:]]) for term in (first * second, first**2))

    def residual(entry: Node) -> Node:
        return entry - first.with_args([first.args[0], *entry.args[1:]]) * inner / square

    return Custom("orthogonal", f"if {plain(inner)} = 0", _each(claim, "index", second.args[0], residual))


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
