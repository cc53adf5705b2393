"""Whether a step that fails as read was meant as an identity or a bound.

A failure alone shows little: an equation to be solved fails too, and so does a step that uses something said
elsewhere. An identity depends on the same things on both sides, and a slip is usually one token from the truth.
"""

from enum import IntEnum

from symverify.core.algebra import canonical, terms
from symverify.core.parts import INDEX_LETTERS, outermost, subterms
from symverify.core.status import Status
from symverify.notes.attempts import Attempt, ask
from symverify.notes.congruence import STAND_IN
from symverify.notes.conventions import MATRIX_OPERATORS, arrays, oblong, variables
from symverify.notes.effort import LOOK
from symverify.notes.models.model import changes_sign, seems_false, seems_true
from symverify.notes.moments import lawless, worked_out
from symverify.notes.names import (
    CHANCE,
    EVALUATED,
    FOREIGN,
    IDENTITIES,
    MOMENTS,
    contains,
    head,
    is_abstract,
    is_capital,
    is_variable,
    symbols,
)
from symverify.notes.repairs import Repair
from symverify.notes.rounding import decimals
from symverify.notes.tasks import Stance, Task
from symverify.syntax.tree import INFINITY, ZERO, Facts, Node, fresh, make, ordered, substitute, sym

_SMALL = 12
_DESCRIBING = frozenset({"sim", "iid", "indep", "eq", "in"})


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
    slim = Evidence.NEEDS_SLIGHT_REPAIR if claim.op == "eq" and claim.size > _SMALL else Evidence.NONE
    if _is_loosely_read(found):
        return slim
    if task.stance is Stance.RESTATED and task.claim.args[1].size <= 4:
        return Evidence.NONE
    unsure = task.stance in (Stance.TENTATIVE, Stance.RESTATED)
    worked = _is_worked(found)
    if unsure and (claim.op not in ("eq", "approx") or not (worked or claim.size > _SMALL)):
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
    whole_line = any(
        part.op == "integral" and part.args[2] == -INFINITY and "call" in part.ops for part in asked.walk()
    )
    return (
        any(symbol.name.startswith(STAND_IN) for symbol in claim.free)
        or (_bars(found) and claim.ops.isdisjoint(CHANCE))
        or any(
            part.op == "prime" and part.args[0] in variables(claim)
            for part in outermost(claim, MOMENTS)
            for part in part.walk()
        )
        or (whole_line and "piecewise" not in claim.ops)  # a density whose support is given in words
    )


def _bars(found: Attempt) -> bool:
    """Whether some bars may be a determinant."""
    parts = [part for part in found.expanded.walk() if part.op == "abs"] if "abs" in found.expanded.ops else []
    declared = {head(fact.args[0]) for fact in found.hypotheses if parts and fact.op != "define" and fact.args}
    return any(is_capital(s) and s not in declared for part in parts for s in map(head, variables(part)))


def _has_loose_product(claim: Node) -> bool:
    """Whether a product ends in a factor without its index, which may have been meant to stand outside it."""
    products = [part.args[:2] for part in claim.walk() if part.op == "product"]
    return any(body.op == "mul" and k not in body.args[-1].free for body, k in products)


def _is_nearly_balanced(found: Attempt) -> bool:
    """No one edit makes up for several symbols on each side that the other lacks."""
    left, right = (_reach(side, found.given) - IDENTITIES for side in found.expanded.args)
    return min(len(left - right), len(right - left)) <= 1 or bool(found.expanded.ops & (EVALUATED - {"sum", "product"}))


def _has_stray_index(claim: Node) -> bool:
    """Whether a sum over j has terms in i alone, and the other side has no i."""
    stray = (claim.args[0].free ^ claim.args[1].free) & INDEX_LETTERS
    sums = [part.args[:2] for part in claim.walk() if part.op == "sum" and "index" in part.args[0].ops]
    return any(k not in body.free and not stray.isdisjoint(body.free) for body, k in sums)


def _is_worked(found: Attempt) -> bool:
    """Whether the step works something out: an operator, or a defined name."""
    return not found.expanded.ops.isdisjoint(EVALUATED) or found.expanded != found.question.claim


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
    described = shaped | {head(x) for f in found.question.facts if f.op in _DESCRIBING for x in variables(f)}
    bare = bool(shared - described - IDENTITIES) and task.stance is not Stance.LINK and not _partly_cancels(task, found)
    return unshaped or bare or (task.hedged and bool(shared - oblong(found.hypotheses) - IDENTITIES))


def _partly_cancels(task: Task, found: Attempt) -> bool:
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


def _reach(side: Node, facts: Facts) -> frozenset[Node]:
    """The symbols of a side, with the parameters of their laws and shapes if the side is worked out from those."""
    found = symbols(side)
    for fact in () if side.ops.isdisjoint(EVALUATED) else facts:
        if fact.op in _DESCRIBING and any(head(x) in side.free for x in variables(fact.args[0])[:1]):
            found |= symbols(fact) - {sym("i")}
    return found


def _own_symbols(found: Attempt) -> list[frozenset[Node]]:
    """What each side depends on, by the look of it, and the other does not."""
    sides = found.expanded.args
    if found.expanded.ops.isdisjoint(EVALUATED):
        names = [frozenset(x for x in variables(side) if symbols(x) - IDENTITIES) for side in sides]
        return [names[0] - names[1], names[1] - names[0]]
    reach = [_reach(side, found.given) - IDENTITIES for side in sides]
    sizes = {n for f in found.hypotheses if f.op == "in" and f.args[1].op == "pow" for n in f.args[1].free}
    # n_k is not n, though x_1 is one of the x_i that are summed.
    summed = objects(found)
    labelled = [
        {x for x in variables(side) if x.op == "index" and head(x) not in summed | IDENTITIES} for side in sides
    ]
    stated = {x for fact in found.question.facts if fact.op in _DESCRIBING for x in variables(fact)}
    return [
        (reach[i] - reach[1 - i] - (sizes - symbols(side))) | (labelled[i] - labelled[1 - i] - stated)
        for i, side in enumerate(sides)
    ]


def _is_identity(task: Task, found: Attempt, worked: bool) -> bool:
    if task.stance is not Stance.LINK and _partly_cancels(task, found):
        return True
    claim, own = found.expanded, _own_symbols(found)
    left, right = claim.args
    if all(_is_free_of(side, names, found) for side, names in zip(claim.args, own, strict=True)):
        if task.stance is Stance.LINK or worked:
            return not (right.op == "sym" and found.question.claim.args[0].op == "call")  # a fixed point
        # An equation to be solved has a solution, at which one side overtakes the other.
        is_soluble = claim.size < 3 * _SMALL and changes_sign(claim, found.given)
        return not is_soluble and (task.stance is not Stance.PLAIN or claim.size >= _SMALL or not symbols(right))
    # A result that has lost a parameter is still a result, if all else about the left side is known.
    if own[1] or not symbols(right) or not worked or (right.size < 3 and task.stance is not Stance.LINK):
        return False
    lost = own[0] - objects(found)
    ranged = {s for fact in found.hypotheses if fact.op != "define" for s in fact.free}
    return lost <= ranged and len(lost) <= min(len(symbols(right)), 2) and _is_free_of(left, own[0] - lost, found)


def _is_free_of(side: Node, names: frozenset[Node], found: Attempt) -> bool:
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


def _scalars(found: Attempt) -> list[frozenset[Node]]:
    return [_reach(side, found.given) - objects(found) for side in found.expanded.args]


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
    if task.stance is Stance.ASSERTED and right and right < left <= ranged and found.expanded.size >= _SMALL:
        return True
    return left == right and (
        task.stance is not Stance.PLAIN or (left <= ranged and (worked or found.expanded.size >= _SMALL))
    )


def convinces(task: Task, found: Attempt, repair: Repair) -> bool:
    """Whether this edit, if it makes the step true, shows a slip and not merely some other true formula."""
    left, right = repair.claim.args
    # In a determinant, |aV| = a^p |V|.
    if _bars(found) and repair.old.op == "pow" and repair.new is repair.old.args[0]:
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
    has_laws = any(f.op in _DESCRIBING - {"in"} for f in found.question.facts if moments)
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
    return repair.slight or _is_worked(found) or repair.claim.size > _SMALL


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
