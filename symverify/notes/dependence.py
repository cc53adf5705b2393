"""What each side of a step depends on."""

from symverify.core.algebra import canonical, terms
from symverify.core.parts import INDEX_LETTERS
from symverify.core.status import Status
from symverify.notes.attempts import Attempt, ask
from symverify.notes.conventions import MATRIX_OPERATORS, arrays, variables
from symverify.notes.effort import LOOK
from symverify.notes.models.model import seems_false, seems_true
from symverify.notes.moments import lawless, worked_out
from symverify.notes.names import (
    CHANCE,
    EVALUATED,
    FOREIGN,
    IDENTITIES,
    MOMENTS,
    contains,
    head,
    is_capital,
    symbols,
)
from symverify.notes.tasks import Task
from symverify.syntax.tree import ZERO, Facts, Node, fresh, make, ordered, substitute, sym

DESCRIBING = frozenset({"sim", "iid", "indep", "eq", "in"})


def objects(found: Attempt) -> set[Node]:
    """The symbols that stand for more than a number: random variables, sequences, vectors and matrices."""
    claim, facts = found.expanded, found.hypotheses
    constants = {head(f.args[0]) for f in facts if f.op in ("constant", "lt", "le", "gt", "ge", "in")}
    inside = {s for part in claim.walk() if part.op in MOMENTS or part.op == "P" for s in symbols(part)}
    described = {
        s for f in facts if f.op in ("sim", "iid", "random", "eq") for s in symbols(f.args[0]) if s.name != "n"
    }
    outside = symbols(substitute(claim, {part: ZERO for part in claim.walk() if part.op in MOMENTS or part.op == "P"}))
    random = {s for s in inside if s in described or (s not in constants and (is_capital(s) or s not in outside))}
    sequences = {head(part) for part in claim.walk() if part.op == "index" and not part.free <= claim.free}
    return random | sequences | arrays(claim, facts)


def reach_of(side: Node, facts: Facts) -> frozenset[Node]:
    """The symbols of a side, with the parameters of their laws and shapes if the side is worked out from those."""
    found = symbols(side)
    for fact in () if side.ops.isdisjoint(EVALUATED) else facts:
        if fact.op in DESCRIBING and any(head(x) in side.free for x in variables(fact.args[0])[:1]):
            found |= symbols(fact) - {sym("i")}
    return found


def own_symbols(found: Attempt) -> list[frozenset[Node]]:
    """What each side depends on, by the look of it, and the other does not."""
    sides = found.expanded.args
    if found.expanded.ops.isdisjoint(EVALUATED):
        names = [frozenset(x for x in variables(side) if symbols(x) - IDENTITIES) for side in sides]
        return [names[0] - names[1], names[1] - names[0]]
    reach = [reach_of(side, found.given) - IDENTITIES for side in sides]
    sizes = {n for f in found.hypotheses if f.op == "in" and f.args[1].op == "pow" for n in f.args[1].free}
    # n_k is not n, though x_1 is one of the x_i that are summed.
    summed = objects(found)
    labelled = [
        {x for x in variables(side) if x.op == "index" and head(x) not in summed | IDENTITIES} for side in sides
    ]
    stated = {x for fact in found.question.facts if fact.op in DESCRIBING for x in variables(fact)}
    return [
        (reach[i] - reach[1 - i] - (sizes - symbols(side))) | (labelled[i] - labelled[1 - i] - stated)
        for i, side in enumerate(sides)
    ]


def is_free_of(side: Node, names: frozenset[Node], found: Attempt) -> bool:
    """Whether the side keeps its value when these symbols give way to others that meet the same hypotheses."""
    if not names:
        return True
    twins = {name: sym(f"\\check{{{head(name).name}}}_{number}") for number, name in enumerate(ordered(names))}
    known = worked_out(found.expanded, found.given)
    side, facts = (substitute(side, known), lawless(found.given)) if known else (side, found.given)
    facts += tuple(substitute(fact, twins) for fact in facts if any(contains(fact, name) for name in names))
    same = make("eq", side, substitute(side, twins))
    if (seems := seems_true(same, facts)) is not None:
        return seems
    # A model cannot tell of an extremum or of a random vector.
    is_open = side.ops.isdisjoint(FOREIGN | {"call"}) and (side.ops.isdisjoint(CHANCE) or side.ops & MATRIX_OPERATORS)
    return bool(is_open) and ask(same, facts, min(found.question.seconds, LOOK)).status is Status.PROVED


def partly_cancels(task: Task, found: Attempt) -> bool:
    """Whether some symbol drops out of the difference, though the sides have it in different forms.

    So it is when a side was worked out from the other, and one term went wrong.
    """
    claim = found.expanded
    left, right = claim.args
    if claim.op != "eq" or task.context.rewrites or task.context.doubts or not right.free <= left.free:
        return False
    for x in ordered(symbols(left) & symbols(right) - IDENTITIES - INDEX_LETTERS):
        twin = {x: fresh(f"{x.name}2", claim)}
        mine, theirs = ({term for term in terms(canonical(side)) if x in term.free} for side in claim.args)
        facts = found.given + tuple(substitute(fact, twin) for fact in found.given if x in fact.free)
        if mine != theirs and seems_true(make("eq", left - right, substitute(left - right, twin)), facts):
            return bool(seems_false(make("eq", right, substitute(right, twin)), facts))
    return False


def is_worked(found: Attempt) -> bool:
    """Whether the step works something out: an operator, or a defined name."""
    return not found.expanded.ops.isdisjoint(EVALUATED) or found.expanded != found.question.claim


def has_bars(found: Attempt) -> bool:
    """Whether some bars may be a determinant."""
    parts = [part for part in found.expanded.walk() if part.op == "abs"] if "abs" in found.expanded.ops else []
    declared = {head(fact.args[0]) for fact in found.hypotheses if parts and fact.op != "define" and fact.args}
    return any(is_capital(s) and s not in declared for part in parts for s in map(head, variables(part)))
