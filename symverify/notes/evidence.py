"""Whether a step that fails as read was meant as an identity or a bound.

A failure alone shows little: an equation to be solved fails too, and so does a step that uses something said
elsewhere. An identity depends on the same things on both sides, and a slip is usually one token from the truth.
"""

from enum import IntEnum

from symverify.core.parts import INDEX_LETTERS, outermost, subterms
from symverify.notes.attempts import Attempt
from symverify.notes.congruence import STAND_IN
from symverify.notes.conventions import arrays, oblong, variables
from symverify.notes.dependence import (
    DESCRIBING,
    has_bars,
    is_free_of,
    is_worked,
    objects,
    own_symbols,
    partly_cancels,
    reach_of,
)
from symverify.notes.models.model import changes_sign
from symverify.notes.names import (
    CHANCE,
    EVALUATED,
    FOREIGN,
    IDENTITIES,
    MOMENTS,
    head,
    is_abstract,
    is_capital,
    symbols,
)
from symverify.notes.tasks import Stance, Task
from symverify.syntax.tree import INFINITY, Node

SMALL = 12


class Evidence(IntEnum):
    NONE = 0
    NEEDS_SLIGHT_REPAIR = 1
    NEEDS_REPAIR = 2
    ENOUGH = 3


def evidence(task: Task, found: Attempt) -> Evidence:
    claim = found.expanded
    if claim.op not in ("eq", "approx", "lt", "le", "gt", "ge") or _may_be_misread(task, found):
        return Evidence.NONE
    # By chance, a long formula is hardly ever one sign or digit from an identity.
    slim = Evidence.NEEDS_SLIGHT_REPAIR if claim.op == "eq" and claim.size > SMALL else Evidence.NONE
    if _is_loosely_read(found):
        return slim
    if task.stance is Stance.RESTATED and task.claim.args[1].size <= 4:
        return Evidence.NONE
    unsure = task.stance in (Stance.TENTATIVE, Stance.RESTATED)
    worked = is_worked(found)
    if unsure and (claim.op not in ("eq", "approx") or not (worked or claim.size > SMALL)):
        return Evidence.NONE
    if task.stance is not Stance.LINK and not worked and claim.size < (7 if task.stance is Stance.ASSERTED else 9):
        return Evidence.NONE
    if not (_is_nearly_balanced(found) if claim.op in ("eq", "approx") else _is_comparable(found)):
        return slim
    if task.stance is Stance.LINK and _has_stray_index(claim):
        return Evidence.ENOUGH
    if unsure:
        return Evidence.NEEDS_SLIGHT_REPAIR
    if not claim.ops.isdisjoint(FOREIGN | {"call"}) or _may_have_structure(task, found):
        return Evidence.NEEDS_REPAIR
    firm = _is_identity(task, found, worked) if claim.op in ("eq", "approx") else _is_bound(task, found, worked)
    return Evidence.ENOUGH if firm else Evidence.NEEDS_REPAIR


def _may_be_misread(task: Task, found: Attempt) -> bool:
    """Whether the question that failed may not be the one that the author had in mind."""
    return (
        all(side.op in ("argmin", "argmax") for side in task.claim.args)  # different functions share minimizers
        or _has_loose_product(task.claim)
        or (task.stance is Stance.TENTATIVE and bool(found.question.rewrites))
    )


def _is_loosely_read(found: Attempt) -> bool:
    """Whether the question that failed asks for more than the step does."""
    claim, asked = found.expanded, found.question.claim
    averaged = subterms(*outermost(claim, MOMENTS))
    whole_line = any(
        part.op == "integral" and part.args[2] == -INFINITY and "call" in part.ops for part in asked.walk()
    )
    return (
        any(symbol.name.startswith(STAND_IN) for symbol in claim.free)
        or (has_bars(found) and claim.ops.isdisjoint(CHANCE))
        or any(part.op == "prime" and part.args[0] in variables(claim) for part in averaged)  # U' is no new variable
        or (whole_line and "piecewise" not in claim.ops)  # a density whose support is given in words
    )


def _has_loose_product(claim: Node) -> bool:
    """Whether a product ends in a factor without its index, which may have been meant to stand outside it."""
    products = [part.args[:2] for part in claim.walk() if part.op == "product"]
    return any(body.op == "mul" and k not in body.args[-1].free for body, k in products)


def _is_nearly_balanced(found: Attempt) -> bool:
    """No one edit makes up for several symbols on each side that the other lacks."""
    left, right = (reach_of(side, found.given) - IDENTITIES for side in found.expanded.args)
    return min(len(left - right), len(right - left)) <= 1 or bool(found.expanded.ops & (EVALUATED - {"sum", "product"}))


def _has_stray_index(claim: Node) -> bool:
    """Whether a sum over j has terms in i alone, and the other side has no i."""
    stray = (claim.args[0].free ^ claim.args[1].free) & INDEX_LETTERS
    sums = [part.args[:2] for part in claim.walk() if part.op == "sum" and "index" in part.args[0].ops]
    return any(k not in body.free and not stray.isdisjoint(body.free) for body, k in sums)


def _may_have_structure(task: Task, found: Attempt) -> bool:
    """Whether the step may rest on a property, such as independence or symmetry, that was not understood."""
    left, right = found.expanded.args
    shared = objects(found) & left.free & right.free
    shaped = {head(fact.args[0]) for fact in found.question.facts if fact.op == "in"}
    entries = {
        head(part) for part in found.expanded.walk() if part.op == "index" and not part.free <= found.expanded.free
    }
    unshaped = any(
        is_capital(x) or x in entries for x in arrays(found.expanded, found.hypotheses) - shaped - IDENTITIES
    )
    described = shaped | {head(x) for f in found.question.facts if f.op in DESCRIBING for x in variables(f)}
    bare = bool(shared - described - IDENTITIES) and task.stance is not Stance.LINK and not partly_cancels(task, found)
    return unshaped or bare or (task.hedged and bool(shared - oblong(found.hypotheses) - IDENTITIES))


def _is_identity(task: Task, found: Attempt, worked: bool) -> bool:
    if task.stance is not Stance.LINK and partly_cancels(task, found):
        return True
    claim, own = found.expanded, own_symbols(found)
    left, right = claim.args
    if all(is_free_of(side, names, found) for side, names in zip(claim.args, own, strict=True)):
        if task.stance is Stance.LINK or worked:
            return not (right.op == "sym" and found.question.claim.args[0].op == "call")  # a fixed point
        # An equation to be solved has a solution, at which one side overtakes the other.
        is_soluble = claim.size < 3 * SMALL and changes_sign(claim, found.given)
        return not is_soluble and (task.stance is not Stance.PLAIN or claim.size >= SMALL or not symbols(right))
    # A result that has lost a parameter is still a result, if all else about the left side is known.
    if own[1] or not symbols(right) or not worked or (right.size < 3 and task.stance is not Stance.LINK):
        return False
    lost = own[0] - objects(found)
    ranged = {s for fact in found.hypotheses if fact.op != "define" for s in fact.free}
    return lost <= ranged and len(lost) <= min(len(symbols(right)), 2) and is_free_of(left, own[0] - lost, found)


def _scalars(found: Attempt) -> list[frozenset[Node]]:
    return [reach_of(side, found.given) - objects(found) for side in found.expanded.args]


def _is_comparable(found: Attempt) -> bool:
    """Any bound can be mended by weakening it, so here the two sides must at least speak of the same things."""
    left, right = _scalars(found)
    one_sided = (found.expanded.args[0].free ^ found.expanded.args[1].free) & objects(found)
    described = {head(x) for f in found.hypotheses if f.op in ("sim", "eq", "in") for x in variables(f.args[0])}
    return one_sided <= described and (left <= right or right <= left or is_abstract(found.expanded))


def _is_bound(task: Task, found: Attempt, worked: bool) -> bool:
    left, right = _scalars(found)
    one_sided = (found.expanded.args[0].free ^ found.expanded.args[1].free) & objects(found)
    if not one_sided <= {head(x) for f in found.hypotheses if f.op == "sim" for x in variables(f.args[0])}:
        return False
    if task.stance is Stance.LINK and left and right:
        return True
    ranged = {s for fact in found.hypotheses if fact.op not in ("define", "ne") for s in fact.free}
    if task.stance is Stance.ASSERTED and right and right < left <= ranged and found.expanded.size >= SMALL:
        return True
    return left == right and (
        task.stance is not Stance.PLAIN or (left <= ranged and (worked or found.expanded.size >= SMALL))
    )
