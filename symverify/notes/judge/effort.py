"""How much work the engine gets for a step that no directive asks for, in nominal seconds.

Most proofs take milliseconds, and most longer waits are vain, unless the step is short and self-contained.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from symverify.budget import memo
from symverify.core.parts import INDEX_LETTERS
from symverify.notes.judge.numeric_trials import Sieve
from symverify.notes.names import EVALUATED, FOREIGN, IDENTITIES, PROBABILITY_OPERATORS, head, is_variable, symbols
from symverify.notes.tasks import Kind, Task
from symverify.syntax.tree import BINDERS, EXTREMA, INEQUALITIES, INFINITY, MOMENTS, ZERO, Facts, Node

GLANCE, LOOK, STUDY = 0.022, 0.14, 1.0
INHERITED = 1.5 * LOOK
_SHORT, _LONG, _FEW = 50, 110, 3
_UNKNOWN = FOREIGN | {"call", "sum_over", "product_over", "integral_over"}
_SORTS = ("matrix", "vector", "scalar")
_ADDITIVE = frozenset({"sum", "product", "integral", "sum_over", "product_over", "integral_over"})
_ABSORBING = EVALUATED | BINDERS | {"order", "piecewise", "rank"}


def alone(task: Task, claim: Node, facts: Facts, sieve: Sieve) -> float:
    """A displayed line of a proof is meant to follow, and gets a fair try unless it seems to fail."""
    is_meant = task.argued and task.wording.display and task.stance.is_firm and task.claim.op != "approx"
    # A generic model has no laws, so a step that rests on stated moments fails in it.
    is_told = any(fact.op == "eq" and fact.ops & MOMENTS for fact in facts)
    has_moments = sieve.verdict is None and is_told and not claim.ops.isdisjoint(MOMENTS)
    is_hopeful = is_meant and (has_moments or not sieve.fails) and not strays(claim, facts)
    return max(worth(task.claim, claim, facts, sieve), 2 * LOOK * is_hopeful)


def worth(written: Node, claim: Node, facts: Facts, sieve: Sieve) -> float:
    """`claim` is the step with its definitions put in."""
    if "law" in claim.ops and (claim.op == "eq" or (claim.op == "to" and any(fact.op == "sim" for fact in facts))):
        return 2 * LOOK
    if claim.op != "eq" and any(fact.op in ("property", "forall") or "argmin" in fact.ops for fact in facts):
        return LOOK
    if sieve.verdict is False:
        return 0
    is_explicit = claim.ops.isdisjoint(_UNKNOWN)
    if sieve.verdict:
        is_short = is_explicit and written.size <= _SHORT and claim.size <= _LONG
        is_small = is_short and len(symbols(claim)) <= _FEW
        return (2 * LOOK if claim.op == "eq" else STUDY) if is_small else LOOK
    if claim.ops & EXTREMA and claim.ops.isdisjoint(FOREIGN | PROBABILITY_OPERATORS | {"sum"}):
        return STUDY if is_explicit else STUDY / 2 if claim.op != "eq" else GLANCE
    if claim.op != "eq" and "call" in claim.ops and any(fact.ops & EXTREMA for fact in facts):
        return STUDY / 2
    if claim.size > _LONG or strays(claim, facts):
        return 0
    is_tied = any(fact.op in ("eq", "sim", "iid", "indep", "forall", "property") for fact in facts)
    is_tied |= any(fact.op == "in" and fact.args[1].name not in _SORTS for fact in facts if "text" in fact.ops)
    is_tied |= all(side.op == "P" for side in claim.args)  # a model cannot tell that two events are the same
    is_series = any(part.op in ("sum", "integral") and part.args[3] == INFINITY for part in claim.walk())
    if is_explicit and written.size <= _SHORT and (is_tied or is_series or not sieve.fails):
        # A tail bound needs the moments first.
        return 2 * LOOK if is_tied and claim.op in INEQUALITIES and "P" in claim.ops else LOOK
    return GLANCE if is_tied or not sieve.fails else GLANCE / 3 * ("matrix" in claim.ops)


def further(task: Task) -> float:
    """For all the attempts that follow the first: in other forms, and from earlier lines."""
    if task.argued and task.wording.display:
        return STUDY * 3 / 4 if task.claim.op != "eq" else 2.5 * LOOK
    return 1.5 * LOOK if task.wording.display else LOOK


def with_premises(task: Task, *, promising: bool) -> float:
    """A step is `promising` if it holds in a model once some of its lines are put in. Few of the others follow."""
    if task.argued and task.wording.display and task.stance.is_firm and task.claim.op != "approx":
        return 4 * LOOK if task.claim.op != "eq" else 2 * LOOK if promising else LOOK / 2
    if task.claim.op in INEQUALITIES:
        return 2 * LOOK if task.argued else LOOK if promising else 2 * GLANCE
    heads = {part.args[0] for part in task.claim.walk() if part.op in ("index", "call")}
    sides = (
        fact.formula.args[0].args[0] for fact in task.facts if fact.formula.op == "forall" and fact.kind is Kind.LINE
    )
    has_instance = any(side.op in ("index", "call") and side.args[0] in heads for side in sides)
    return LOOK if promising else GLANCE * ((task.argued or has_instance) and task.claim.op != "approx")


def with_few(task: Task) -> float:
    """For the lines that speak of all that the step changes."""
    if task.argued and task.wording.display:
        return LOOK if task.claim.op == "eq" and "sum" not in task.claim.ops else 2 * LOOK
    return LOOK / 2 if task.wording.display else 2 * GLANCE


def strays(claim: Node, facts: Facts = ()) -> list[Node]:
    """The terms that stand just once, in a place from which they cannot drop out, and of which nothing is known."""
    is_equation = claim.op in ("eq", "approx")
    telling = [fact for fact in facts if not is_equation or fact.op not in ("lt", "le", "gt", "ge", "ne", "constant")]
    explained = IDENTITIES.union(*(fact.free for fact in telling))
    counts = Counter(part if part.op == "sym" else (part.op, part.name) for part in claim.walk())
    found = []
    for part in _exposed(claim, unknown_only=not is_equation):
        letter = head(part)
        if part.op in ("opaque", "text", "P"):
            found += [part] * (counts[part.op, part.name] == 1 and explained.isdisjoint(part.free))
        elif counts[letter] == 1 and letter in claim.free - explained:
            found += [part] * (not letter.name.startswith(("\\bar", "\\mathbf{1", "\\mathbf{0")))
    return found


@memo
def unmatched(claim: Node) -> list[Node]:
    """The strays of an equation, and the values of unknown functions that nothing else in it could cancel."""
    if claim.op != "eq":
        return []
    calls = [part for part in claim.walk() if part.op == "call"]
    exposed = [part for part in _exposed(claim, unknown_only=True) if part.op == "call" and part.free <= claim.free]
    hidden = {head(call) for call in calls if call not in exposed}
    counts = Counter(map(_mark, calls))
    lone = (call for call in exposed if head(call) not in hidden and counts[_mark(call)] == 1)
    return list(dict.fromkeys((*strays(claim), *lone)))


def _mark(call: Node) -> frozenset[Node]:
    return symbols(call) - INDEX_LETTERS


def _exposed(node: Node, *, unknown_only: bool) -> Iterator[Node]:
    """The parts that cannot drop out of a term, as a constant does from a derivative or a variance."""
    if node.op in ("call", "opaque", "text") or (not unknown_only and (node.op == "P" or is_variable(node))):
        yield node
    elif node.op in _ADDITIVE:
        yield from _exposed(node.args[0], unknown_only=True)
    elif node.op not in _ABSORBING and not is_variable(node) and not (node.op in ("mul", "pow") and ZERO in node.args):
        for arg in node.args:
            yield from _exposed(arg, unknown_only=unknown_only)
