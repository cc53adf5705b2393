"""The moves that take off a shared context: a mean, a sum, an integral, or a function of one argument that differs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from symverify.core.algebra import add, factors, split_constant, terms
from symverify.core.parts import replaced
from symverify.core.reasoning_rules import Conditioning, Congruence, Expansion, Termwise
from symverify.elaboration.named_events import is_event
from symverify.prover.region import NEGATIVE, POSITIVE
from symverify.reasoning.closing import at_sight
from symverify.reasoning.definedness import needs
from symverify.reasoning.goals import EASY, Goal, Knowledge, Move, goal_of
from symverify.reasoning.monomials import LINEAR, UNCONDITIONAL, at, atoms, collected, is_plain, original, parts, weight
from symverify.reasoning.monotonicity import Place, openings, rewritten
from symverify.reasoning.ranges import is_finite, measure, orientation
from symverify.syntax.tree import MINUS_ONE, TRUE, ZERO, Node, make

_MULTILINEAR = ("mul", "word", "inner", "transpose")


def _linear_part(node: Node, inner: Callable[[Node], Node | None], is_fixed: Callable[[Node], bool]) -> Node | None:
    """The monomial with `inner` of the one operator in which it is linear, if all else in it is fixed."""
    if (found := inner(node)) is not None:
        return found
    if node.op == "sum_over" and is_finite(node.args[2]) and is_fixed(node.args[2]):
        body = _linear_part(node.args[0], inner, is_fixed)
        return body and node.with_args([body, *node.args[1:]])
    for place, arg in enumerate(node.args if node.op in _MULTILINEAR else ()):
        others = (*node.args[:place], *node.args[place + 1 :])
        if (found := _linear_part(arg, inner, is_fixed)) is not None and all(map(is_fixed, others)):
            return node.with_args([*others[:place], found, *others[place:]])
    return None


def under_mean(goal: Goal, _: Knowledge) -> Iterator[Move]:
    """What holds for each outcome holds in the mean."""
    sorts = goal.context.sorts
    for scope in dict.fromkeys(
        x.args[1] for x in goal.value.walk() if x.op == "E" and x.args[1].free <= goal.value.free
    ):

        def inner(node: Node, scope: Node = scope) -> Node | None:
            return node.args[0] if node.op == "E" and node.args[1] == scope else None

        def is_fixed(node: Node, scope: Node = scope) -> bool:
            return sorts.is_known(node, scope)

        found = {term: _linear_part(term, inner, is_fixed) for term in terms(goal.value)}
        if any(found.values()) and all(body or is_fixed(term) for term, body in found.items()):
            pointwise = make("add", *(body or term for term, body in found.items()))
            cost = 0.55 if any(x.op == "E" and x.args[1] == scope for x in pointwise.walk()) else EASY
            yield Move(cost, Termwise("E"), (goal.about(pointwise, goal.context.almost_surely()),))


def term_by_term(goal: Goal, knowledge: Knowledge) -> Iterator[Move]:
    """The other terms of the goal are shared among those of the sum, or are compared with 0 by themselves."""
    context, op = goal.context, goal.formula.op
    totals = [x for x in parts(goal.value) if x.op in ("sum_over", "integral_over")]
    for (binder, _, __), total in {(x.op, *context.entering(x)[:2]): x for x in totals}.items():
        x, condition, inside = context.entering(total)
        if op != "eq" and not context.shows(orientation(condition)):
            continue
        bodies, rest = [], []
        for term in terms(goal.value):
            own = next((y for y in factors(term) if y in totals and y.op == binder and at(y, x, 2) == condition), None)
            bodies += [] if own is None else [make("mul", *(at(y, x) if y == own else y for y in factors(term)))]
            rest += [term] if own is None else []
        size = measure(binder, x, condition)
        size = size and context.form()(size)
        is_filled = size is not None and context.signs(size) == POSITIVE
        choices: list[list[Node]] = [[]]
        if size is not None and rest:
            multiples = [term for term in rest if size in factors(term)]
            choices = [rest, multiples, []] if is_filled else [multiples, []]
        for shared in map(list, dict.fromkeys(map(tuple, choices))):
            body = make("add", *bodies, *(term / size for term in shared if size))
            left = add(*[term for term in rest if term not in shared])
            is_strict = op == "gt" and left == ZERO
            if is_filled or not is_strict:
                each = goal.about(body, inside, "ge" if op == "gt" and not is_strict else op)
                is_plain_sailing = is_strict or at_sight(goal.about(left), knowledge) is not None
                yield Move(
                    0.7
                    if not is_plain_sailing
                    else 0.45
                    if any(atoms(x) for x in shared if size not in factors(x))
                    else EASY,
                    Termwise(binder),
                    (each,),
                    conditions=() if is_strict else (goal.about(left),),
                )


def by_congruence(goal: Goal, _: Knowledge) -> Iterator[Move]:
    """Of two factors that differ in one argument, one is replaced by the other."""
    context, form = goal.context, goal.context.form(goal.expands)
    found = [x for x in parts(goal.value) if not is_plain(x)]
    tried: list[tuple[Node, Node]] = []
    for old, new in permutations(found, 2):
        if (old.op, old.name, len(old.args)) != (new.op, new.name, len(new.args)) or old.op == "add":
            continue
        if (old.op in ("call", "array", "index") and old.free != new.free) or (new, old) in tried:
            continue
        if not old.bound and sum(a != b for a, b in zip(old.args, new.args, strict=True)) > 1:
            continue
        coefficient, rest = collected(goal.value, old)
        other_coefficient = collected(goal.value, new)[0]
        if coefficient.free != other_coefficient.free or not any(openings(old, context)):
            continue
        left = goal.about(coefficient * new + rest)
        is_closed = at_sight(left, _) is not None
        if not is_closed and len(terms(left.value)) >= len(terms(goal.value)):
            continue
        for mine, other in zip(openings(old, context), openings(new, context), strict=False):
            if mine.context is not other.context or mine.inner == other.inner or form(mine.rebuild(other.inner)) != new:
                continue
            polarity = (
                0
                if goal.formula.op == "eq"
                else Place(mine.inner, mine.context, Place(goal.value, context), old, mine).polarity
            )
            needed = [goal_of(make(mine.keeps, other.inner, 0), mine.context)] if polarity and mine.keeps else []
            if polarity > 0 or polarity == 0:
                inner = goal_of(make("ge" if polarity else "eq", mine.inner, other.inner), mine.context, goal.expands)
            elif polarity < 0:
                inner = goal_of(make("ge", other.inner, mine.inner), mine.context, goal.expands)
            else:
                continue
            tried += [(old, new)] if is_closed else []
            yield Move(
                0.9 if not is_closed else 0.35 if polarity else 0.2,
                Congruence(old, new),
                (inner, left),
                conditions=tuple(needed),
            )


def without_denominators(goal: Goal, _: Knowledge) -> Iterator[Move]:
    """Weights that are divided by their sum add up to 1 only once that sum is multiplied up."""
    for factor in parts(goal.value):
        is_total = factor.op == "pow" and factor.args[1] == MINUS_ONE and factor.args[0].op in LINEAR
        if is_total and (goal.formula.op == "eq" or goal.context.signs(factor.args[0]) & NEGATIVE == 0):
            yield Move(0.2, Expansion(), (goal.about(goal.value * factor.args[0]),))


def expanded(goal: Goal, _: Knowledge) -> Iterator[Move]:
    if goal.is_comparison and not goal.expands:
        whole = goal_of(goal.formula, goal.context, True)
        yield Move(0.2 if weight(whole.value) < weight(goal.value) else 0.6, Expansion(), (whole,))


def _offset(body: Node, x: Node) -> int:
    """The least c for which x + c is a subscript or an argument in the body."""
    named = [part for part in body.walk() if part.op in ("index", "call", "entry")]
    found = [split_constant(place) for part in named for place in part.args[1:] if x in place.free]
    found = found or [split_constant(part) for part in body.walk() if part.op == "add"]
    return int(min((c for c, rest in found if rest == x and c.denominator == 1), default=0))


def over_one_range(goal: Goal, _: Knowledge) -> Iterator[Move]:
    """Finite sums whose ranges differ by a few terms are shifted alike and cut to the range that they share.

    This is how a sum telescopes.
    """
    context, form = goal.context, goal.context.form(goal.expands)
    groups: dict[tuple[Node, Node], list[tuple[Node, int, int, int]]] = {}
    for total in parts(goal.value):
        if total.op == "sum_over" and total.args[2].op == "range" and is_finite(total.args[2]):
            shift = _offset(*total.args[:2])
            (a, low), (b, high) = (split_constant(end) for end in total.args[2].args[1:])
            if a.denominator == b.denominator == 1:
                groups.setdefault((low, high), []).append((total, shift, int(a) + shift, int(b) + shift))
    value, needed = goal.value, []
    for (low, high), group in groups.items():
        first, last = max(entry[2] for entry in group), min(entry[3] for entry in group)
        spread = sum(first - entry[2] + entry[3] - last for entry in group)
        if len({entry[1:] for entry in group}) == 1 or spread > 4 * len(group):
            continue
        moved = []
        for total, shift, start, end in group:
            k = total.args[1]
            ends = [*(low + i for i in range(start, first)), *(high + i for i in range(last + 1, end + 1))]
            middle = make("sum_over", at(total, k - shift), k, make("range", k, low + first, high + last))
            moved += (edges := [at(total, i - shift) for i in ends])
            coefficient, rest = collected(value, total)
            value = form(coefficient * make("add", middle, *edges) + rest)
        is_long_enough = goal_of(make("ge", high + last + 1, low + first), context)
        if context.shows(is_long_enough.formula) or "sum_over" in value.ops:
            needed.append(is_long_enough)
        else:
            # If the shared part cancels, the sums may be empty, as long as their ends are defined.
            defined = [goal_of(x.formula, x.context) for x in needs(make("add", *moved), context) if x.term is None]
            needed += defined or [goal_of(TRUE, context)]
    if needed:
        yield Move(EASY, Expansion(), (goal.about(value),), conditions=tuple(needed))


def by_tower(goal: Goal, knowledge: Knowledge) -> Iterator[Move]:
    """A mean is the mean of the conditional mean, given anything that the goal or a fact conditions on."""
    means = list(dict.fromkeys(x for x in goal.value.walk() if x.op == "E" and x.args[1] == UNCONDITIONAL))
    formulas = [goal.value, *(clause.formula for clause in knowledge.clauses)] if means else []
    for scope in dict.fromkeys(x for formula in formulas for x in formula.walk() if x.op == "scope" and x.args):
        scope = replaced(scope, {x: original(x) for x in scope.free})
        if scope.name or any(map(is_event, scope.args)) or any(x.name[0] == "@" for x in scope.free):
            continue
        for chosen in dict.fromkeys((tuple(means), *((mean,) for mean in means))):
            value = goal.value
            for mean in sorted(chosen, key=lambda mean: -mean.size):
                twice = make("E", make("E", mean.args[0], scope), UNCONDITIONAL)
                value = rewritten(value, mean, twice, is_pointwise=False)
            if (left := goal.about(value)).formula != goal.formula:
                yield Move(EASY if weight(left.value) < weight(goal.value) else 0.5, Conditioning(), (left,))
