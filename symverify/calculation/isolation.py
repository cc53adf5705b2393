"""Conditions solved for one variable. Every step is an equivalence, so the alternatives are exclusive and complete."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import canonical, factors, is_whole, mul, split_power, subtract, terms
from symverify.core.functions import inverse_of
from symverify.core.logic import elementary, involves_infinity, negation
from symverify.core.parts import MIRRORED, OF_SIGN
from symverify.core.polynomials import separate
from symverify.prover.calculus.combinations import polynomial, spread
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import factor
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, PI, ZERO, Facts, Node, all_of, any_of, make

_MIRRORED = MIRRORED | {"eq": "eq"}
# These increase between -pi/2 and pi/2.
_NEAR_ZERO = {"tan": ("atan", -INFINITY, INFINITY), "sin": ("asin", -ONE, ONE)}
_MOST_STEPS = 60


class Bound(NamedTuple):
    value: Node
    strict: bool = True


class Span(NamedTuple):
    """The values of a variable, where the `conditions` on the other symbols hold. Integers include their ends."""

    low: Bound
    high: Bound
    conditions: Facts = ()
    is_point: bool = False


def alternatives(formula: Node) -> list[Facts]:
    """Exclusive conjunctions, without `or` and `!=`, that make up the formula."""
    formula = elementary(formula)
    if formula.op == "and":
        return [sum(choice, ()) for choice in product(*map(alternatives, formula.args))]
    if formula.op == "or":
        first, *others = formula.args
        if all(part.op == "eq" and part.args[0] == first.args[0] and part.args[1].op == "num" for part in formula.args):
            return [(part,) for part in dict.fromkeys(formula.args)]
        return alternatives(first) + alternatives(all_of([negation(first), any_of(others)]))
    if formula.op == "ne":
        return [(make(op, *formula.args),) for op in ("lt", "gt")]
    return [(formula,)]


def spans(conditions: Facts, x: Node, work: Worksheet, *, discrete: bool = False) -> Iterator[Span]:
    """Where the conditions hold. Each may rely, to be defined, on those before it.

    A single point is left out, unless an equation gives it or the variable is discrete.
    """
    pending = tuple(sorted(conditions, key=lambda condition: x in condition.free))
    for found in _solved(pending, (), x, work, _MOST_STEPS):
        own = [condition for condition in found if x in condition.free]
        rest = tuple(condition for condition in found if x not in condition.free)
        if point := next((condition.args[1] for condition in own if condition.op == "eq"), None):
            others = tuple(condition.with_args([point, condition.args[1]]) for condition in own)
            for kept in _solved(others, rest, x, work, _MOST_STEPS):
                yield Span(Bound(point, False), Bound(point, False), kept, is_point=True)
            continue
        if discrete != any(condition.op == "in" for condition in own):
            raise Obstacle("it is not clear whether {} runs over the integers", x)
        there = work.knowing(*rest)
        lows, highs = (
            [_bound(c, there, discrete=discrete) for c in own if c.op in ops] for ops in (("gt", "ge"), ("lt", "le"))
        )
        for (low, above), (high, below) in product(_tightest(lows, "g", there), _tightest(highs, "l", there)):
            is_open = infinite(low.value) or infinite(high.value)
            filled = () if is_open else (make("le" if discrete else "lt", low.value, high.value),)
            for kept in _solved((*above, *below, *filled), rest, x, work, _MOST_STEPS):
                yield Span(low, high, kept)


def settled(conditions: Facts, x: Node, work: Worksheet, *, discrete: bool = False) -> list[Span]:
    """The spans that there are. Raises Unsettled if that depends on the other symbols."""

    def is_there(span: Span) -> bool:
        return all(map(work.decides, span.conditions))

    return [span._replace(conditions=()) for span in spans(conditions, x, work, discrete=discrete) if is_there(span)]


def _bound(condition: Node, work: Worksheet, *, discrete: bool) -> Bound:
    op, value = condition.op, condition.args[1]
    if not discrete:
        return Bound(value, op in ("lt", "gt"))
    if not work.holds(make("in", value, INTEGERS)):
        value = make("floor" if op in ("gt", "le") else "ceil", value)
    return Bound(canonical(value + {"gt": 1, "lt": -1}.get(op, 0)), False)


def _tightest(bounds: list[Bound], side: str, work: Worksheet) -> list[tuple[Bound, Facts]]:
    """Each bound that may be the tightest, with the conditions under which it is. A strict one wins a tie."""
    if not bounds:
        return [(Bound(canonical(-INFINITY) if side == "g" else INFINITY), ())]
    bounds = sorted(dict.fromkeys(bounds), key=lambda bound: not bound.strict)

    def beats(i: int, j: int) -> Node:
        return make(side + ("e" if i < j else "t"), bounds[i].value, bounds[j].value)

    places = list(range(len(bounds)))
    for j in reversed(range(len(bounds))):
        weakly = (i for i in places if i != j and bounds[i].strict >= bounds[j].strict)
        if any(work.holds(make(side + "e", bounds[i].value, bounds[j].value)) for i in weakly):
            places.remove(j)
    return [(bounds[i], tuple(beats(i, j) for j in places if j != i)) for i in places]


def _is_solved(condition: Node, x: Node) -> bool:
    is_bound = condition.op in _MIRRORED or (condition.op == "in" and condition.args[1] == INTEGERS)
    return is_bound and condition.args[0] == x and x not in condition.args[1].free


def _solved(pending: Facts, done: Facts, x: Node, work: Worksheet, steps: int) -> Iterator[Facts]:
    if not pending:
        yield done
        return
    condition, rest, known = pending[0], pending[1:], work.knowing(*done)
    if not steps:
        raise Obstacle("{} could not be solved for {}", condition, x)
    if condition.op in _MIRRORED and condition.args[1] == x and x not in condition.args[0].free:
        condition = make(_MIRRORED[condition.op], x, condition.args[0])
    if known.holds(condition):
        yield from _solved(rest, done, x, work, steps)
    elif known.holds(negation(condition)):
        return
    elif x not in condition.free or _is_solved(condition, x):
        yield from _solved(rest, (*done, condition), x, work, steps)
    else:
        for simpler in _simpler(condition, x, known):
            yield from _solved((*simpler, *rest), done, x, work, steps - 1)


def _signs(term: Node, work: Worksheet) -> list[tuple[int, Facts]]:
    cases = {sign: make(op, term, 0) for sign, op in OF_SIGN.items()}
    if known := [sign for sign, case in cases.items() if work.holds(case)]:
        return [(known[0], ())]
    return [(sign, (case,)) for sign, case in cases.items()]


def _signed(op: str, sign: int) -> str:
    return op if sign > 0 else _MIRRORED[op]


def _simpler(condition: Node, x: Node, work: Worksheet) -> list[Facts]:
    stuck = Obstacle("{} could not be solved for {}", condition, x)
    if condition.op == "in" and condition.args[1] == INTEGERS:
        shift = subtract(canonical(condition.args[0]), x)
        if x not in shift.free and work.holds(make("in", shift, INTEGERS)):
            return [(make("in", x, INTEGERS),)]
    if condition.op not in _MIRRORED:
        raise stuck
    op, difference = condition.op, subtract(*map(canonical, condition.args))
    if x not in difference.free:
        return [(make(op, difference, 0),)]
    if (found := _by_inverse(difference, op, x, work)) is not None:
        return found
    size, moving = separate(factor(difference, work.facts), x)
    if size != ONE:
        return [(*case, make(_signed(op, s), moving, 0) if s else make(op, 0, 0)) for s, case in _signs(size, work)]
    if moving.op == "mul":
        first, *others = factors(moving)
        base, exponent = split_power(first)
        decisive = base if is_whole(exponent) and exponent.value % 2 else first
        rest = mul(*others)
        return [(*case, make(_signed(op, s), rest, 0) if s else make(op, 0, 0)) for s, case in _signs(decisive, work)]
    if (found := _by_inverse(moving, op, x, work)) is not None:
        return found
    if (coefficients := polynomial(moving, x)) is not None and len(coefficients) == 3:
        c, b, a = coefficients
        centre, reach = work.tidy(-b / (2 * a)), work.tidy((b**2 - 4 * a * c) / (4 * a**2))
        return [
            (*case, *further)
            for s, case in _signs(a, work)
            for further in (
                _even(x - centre, ONE / 2, _signed(op, s), reach, work) if s else [(make(op, b * x + c, 0),)]
            )
        ]
    raise stuck


def _by_inverse(difference: Node, op: str, x: Node, work: Worksheet) -> list[Facts] | None:
    """If x occurs in one term only."""
    parts = [term for term in terms(difference) if x in term.free]
    if len(parts) == 1 and separate(parts[0], x)[1].op not in ("add", "mul"):
        size, moving = separate(parts[0], x)
        constant = subtract(difference, parts[0])
    else:
        combination = spread(difference, x)
        constant = combination.pop(ONE, ZERO)
        if len(combination) != 1:
            return None
        ((moving, size),) = combination.items()
    found: list[Facts] = []
    for sign, case in _signs(size, work):
        if not sign:
            found.append((*case, make(op, constant, 0)))
            continue
        there = work.knowing(*case)
        if (inverted := _inverted(moving, _signed(op, sign), there.tidy(-constant / size), x, there)) is None:
            return None
        found += [(*case, *further) for further in inverted]
    return found


def _inverted(term: Node, op: str, value: Node, x: Node, work: Worksheet) -> list[Facts] | None:
    if term == x:
        return [(make(op, x, value),)]
    inner = term.args[0] if term.args else term
    if (inverse := inverse_of(term.op) or _NEAR_ZERO.get(term.op)) and len(term.args) == 1:
        if term.op in _NEAR_ZERO and not work.holds(all_of([make("gt", inner, -PI / 2), make("lt", inner, PI / 2)])):
            return None
        if term.op == "asin" and not work.holds(make("lt", inner**2, 1)):
            return None
        name, low, high = inverse
        inside = tuple(
            make(side, value, end) for side, end in (("gt", low), ("lt", high)) if not involves_infinity(end)
        )
        outside = [(make("le", value, low),)] if not involves_infinity(low) and op[0] == "g" else []
        outside += [(make("ge", value, high),)] if not involves_infinity(high) and op[0] == "l" else []
        return [(*inside, make(op, inner, work.knowing(*inside).tidy(make(name, value)))), *outside]
    if term.op == "cos":
        return _inverted(make("sin", PI / 2 - inner), op, value, x, work)
    if term.op == "acos":
        return [(make(_MIRRORED[op], make("asin", inner), PI / 2 - value),)]
    if term.op == "ceil":
        return [(make(_MIRRORED[op], make("floor", -inner), -value),)]
    if term.op == "floor":
        if op == "eq":
            return [(make("in", value, INTEGERS), make("ge", inner, value), make("lt", inner, value + 1))]
        edge = make("floor", value) + 1 if op in ("le", "gt") else make("ceil", value)
        return [(make("lt" if op[0] == "l" else "ge", inner, work.tidy(edge)),)]
    return _of_power(inner, term.args[1], op, value, x, work) if term.op == "pow" else None


def _of_power(base: Node, exponent: Node, op: str, value: Node, x: Node, work: Worksheet) -> list[Facts] | None:
    below: list[Facts] = [(make("le", value, 0),)] if op[0] == "g" else []
    positive, there = make("gt", value, 0), work.knowing(make("gt", value, 0))
    if x not in base.free and work.holds(make("gt", base, 0)):
        return [(positive, make(op, exponent * make("log", base), make("log", value))), *below]
    signs = _signs(exponent, work)
    if x in exponent.free or len(signs) != 1 or not signs[0][0]:
        return None
    if work.holds(make("gt", base, 0)):
        return [(positive, make(_signed(op, signs[0][0]), base, there.tidy(value ** (1 / exponent)))), *below]
    if signs[0][0] < 0:
        return None
    if is_whole(exponent) and exponent.value % 2 == 0:
        return _even(base, 1 / exponent, op, value, work)
    if not is_whole(exponent) and not work.holds(make("ge", base, 0)):
        return None
    found: list[Facts] = []
    for sign, case in _signs(value, work):
        root = work.knowing(*case).tidy(sign * (sign * value) ** (1 / exponent)) if sign else ZERO
        found.append((*case, make(op, base, root)))
    return found


def _even(base: Node, order: Node, op: str, value: Node, work: Worksheet) -> list[Facts]:
    """An even power of the base, whose root has this order, is compared with the value."""
    found: list[Facts] = []
    for sign, case in _signs(value, work):
        root = work.knowing(*case).tidy(value**order) if sign > 0 else ZERO
        if sign < 0 or (sign == 0 and op == "ge"):
            if op[0] == "g":
                found.append(case)
        elif sign == 0 and op != "gt":
            if op != "lt":
                found.append((*case, make("eq", base, 0)))
        elif op[0] == "l":
            found.append((*case, make(_MIRRORED[op], base, canonical(-root)), make(op, base, root)))
        else:
            found += [(*case, make(_MIRRORED[op], base, canonical(-root))), (*case, make(op, base, root))]
    return found
