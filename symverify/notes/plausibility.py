"""Whether an edit that mends a step shows a slip, and not merely some other true formula."""

from symverify.core.algebra import canonical
from symverify.core.parts import outermost, subterms
from symverify.notes.attempts import Attempt
from symverify.notes.conventions import variables
from symverify.notes.dependence import DESCRIBING, has_bars, is_worked
from symverify.notes.evidence import SMALL
from symverify.notes.names import (
    EVALUATED,
    MOMENTS,
    head,
    is_abstract,
    is_variable,
    symbols,
)
from symverify.notes.repairs import Repair
from symverify.notes.rounding import decimals
from symverify.notes.tasks import Stance, Task
from symverify.syntax.tree import sym


def convinces(task: Task, found: Attempt, repair: Repair) -> bool:
    left, right = repair.claim.args
    # In a determinant, |aV| = a^p |V|.
    if has_bars(found) and repair.old.op == "pow" and repair.new is repair.old.args[0]:
        return False
    if task.stance is Stance.RESTATED:
        is_new = repair.side == 1 and canonical(right) != canonical(found.expanded.args[0]) and right.op != "piecewise"
        is_recast = bool((found.expanded.args[0].ops - right.ops) & {"piecewise", "indicator", "max", "min"})
        return is_new and repair.slight and right.size > (4 if _is_derived(found) else 10 if is_recast else 16)
    if right == found.expanded.args[0] != left and not repair.slight:  # another form of a definition
        return False
    if left == right:
        labels = {arg for part in task.claim.walk() if part.op == "index" for arg in part.args[1:]}
        return task.stance is Stance.LINK and repair.slight and left.size > 4 and repair.old not in labels
    moments = list(outermost(task.claim, MOMENTS))
    has_laws = any(f.op in DESCRIBING - {"in"} for f in found.question.facts if moments)
    has_laws = has_laws and not any(part is repair.old for part in subterms(*moments))
    # Two names for one thing, such as B and beta, are no slip.
    is_renaming = not repair.slight and is_variable(repair.old) and not has_laws
    if (
        is_renaming
        and head(repair.old) not in repair.new.free
        and not all(head(repair.old) in side.free for side in task.claim.args)
    ):
        return False
    # To take s_2 for s_1 everywhere is the special case in which they are equal.
    if repair.old.op == "num" and {x for x in variables(task.claim) if x.op == "index"} > {
        x for x in variables(repair.claim) if x.op == "index"
    }:
        return task.claim.args[0].free == task.claim.args[1].free and repair.side == 1
    # In t(y) = sum t(x) p(y | x), one letter names two functions.
    named = task.claim.args[0]
    if task.stance is not Stance.LINK and named.op == "call" and head(named) in task.claim.args[1].free:
        return repair.slight
    has_constant_side = not all(map(symbols, found.expanded.args))
    if has_constant_side and (task.stance is Stance.TENTATIVE or not (repair.slight or _is_turned(repair))):
        return False
    if repair.claim.op != "eq" and not _mends_bound(task, found, repair, has_constant_side):
        return False
    return repair.slight or is_worked(found) or repair.claim.size > SMALL


def _is_turned(repair: Repair) -> bool:
    return repair.old.op == repair.new.op == "div" and repair.old.args == repair.new.args[::-1]


def _mends_bound(task: Task, found: Attempt, repair: Repair, has_constant_side: bool) -> bool:
    old, is_reversal = repair.old, repair.new == repair.claim
    if is_reversal and has_constant_side and task.stance is not Stance.PLAIN and not decimals(task.claim):
        return True
    if is_abstract(found.expanded):
        # Over a class, the slips that can be told from a missing hypothesis are in the error terms of the larger side.
        defined = {head(fact.args[0]) for fact in found.question.facts if fact.op == "define"}
        is_error_term = old.op == "num" or (old.size <= 4 and "call" not in old.ops and bool(old.free & defined))
        return is_error_term and repair.side == (repair.claim.op in ("le", "lt"))
    if not has_constant_side:
        flips = "neg" in (old.op, repair.new.op) and task.stance is Stance.PLAIN
        return repair.slight and not flips and old is not found.question.claim.args[repair.side]
    # A bound on a sample size, or by a decimal, is a requirement.
    if decimals(task.claim) or sym("n") in task.claim.free:
        return is_reversal and task.stance is Stance.LINK
    return is_reversal or (old.op == repair.new.op == "num" and repair.new.value != 0)


def _is_derived(found: Attempt) -> bool:
    """Whether the name on the left has a general definition, of which the right side may be a worked-out form."""
    rewrites, used = found.question.rewrites, found.question.used
    return (
        not found.expanded.args[0].ops.isdisjoint(EVALUATED)
        or sum(fact.op == "define" and (fact not in rewrites or fact.args[0].op != "call") for fact in used) > 1
    )
