"""The classical sums: geometric, logarithmic, exponential, binomial and Vandermonde's, with polynomial weights.

Each is written in an index j that starts at 0. The weight is taken in the basis j (j - 1) ... (j - i + 1), whose sums
are the factorial moments.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import factorial
from typing import NamedTuple

from symverify.core.algebra import add, apply, at, canonical, divide, is_whole, mul, negate, power, scale, subtract
from symverify.core.domain import conditions
from symverify.core.functions import instance
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import polynomial_in
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.harmonic import rational_sum
from symverify.prover.calculus.hypergeometric import Term, defined_power, differences, falling, reciprocal_gamma, rising
from symverify.prover.calculus.rational import partial_fractions
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import EULER, HALF, INTEGERS, MINUS_ONE, ONE, ZERO, Node, make, num

_MAX_MISSING = 12


class Summed(NamedTuple):
    value: Node
    by: str


class _Law(NamedTuple):
    """The term at j and the i-th factorial moment, both without the weight, and the last j if there is one."""

    name: str
    term: Callable[[Node], Node]
    moment: Callable[[int], Node]
    last: Node | None = None


def classical_sum(term: Term, over: Range, given: Provisos) -> Summed:
    """Raises NoMethod if the term is that of none of these series."""
    term.reduce()
    if not term.tops and not term.bottoms:
        return _without_factorials(term, over, given)
    if not term.tops and [bottom.slope for bottom in term.bottoms] == [2]:
        return _every_other(term, over, given)
    doubt: NoMethod = NoMethod()
    for bottoms in dict.fromkeys(permutations(term.bottoms)):
        shape = tuple(sorted(top.slope for top in term.tops)), tuple(bottom.slope for bottom in bottoms)
        if shape in _LAWS and given.holds(make("in", bottoms[0].offset, INTEGERS)):
            try:
                return _from_law(replace(term, bottoms=list(bottoms)), _LAWS[shape], over, given)
            except NoMethod as failure:
                doubt = failure if type(doubt) is NoMethod else doubt
    raise doubt


def _from_law(term: Term, law_of: Callable[[Term, Node, Provisos], _Law], over: Range, given: Provisos) -> Summed:
    k, origin = term.k, subtract(ONE, term.bottoms[0].offset)
    law = law_of(term, origin, given)
    weight = at(term.rational, k, k + origin)
    missing = [num(j) for j in range(_count(subtract(over.low, origin), given))]
    if over.finite:
        if law.last is None:
            raise NoMethod
        given.require(make("ge", over.high + 1, origin))
        missing += [add(law.last, num(-j)) for j in range(_count(canonical(law.last + origin - over.high), given))]
    moments = [mul(size, law.moment(i)) for i, size in enumerate(differences(weight, k, given)) if size != ZERO]
    return Summed(subtract(add(*moments), add(*[mul(at(weight, k, j), law.term(j)) for j in missing])), law.name)


def _count(gap: Node, given: Provisos) -> int:
    """How many terms of the whole series lie outside the range, at one end."""
    gap = given.simplify(gap)
    if is_whole(gap) and gap.value <= _MAX_MISSING:
        return int(gap.value)
    given.require(make("le", gap, 0))
    return 0


def _over_factorial(j: Node) -> Node:
    return power(apply("factorial", j), MINUS_ONE)


def _exponential(term: Term, origin: Node, given: Provisos) -> _Law:
    z, first = term.ratio(given), term.powers_at(origin, given)
    return _Law(
        "the exponential series",
        lambda j: mul(first, power(z, j), _over_factorial(j)),
        lambda i: mul(first, power(z, num(i)), apply("exp", z)),
    )


def _negative_binomial(term: Term, origin: Node, given: Provisos) -> _Law:
    z, first, r = term.ratio(given), term.powers_at(origin, given), term.tops[0].at(origin)
    given.require(*conditions(make("gamma", r)), make("lt", make("abs", z), 1))
    return _Law(
        "the binomial series",
        lambda j: mul(first, apply("gamma", add(r, j)), power(z, j), _over_factorial(j)),
        lambda i: mul(first, apply("gamma", r), rising(r, i), power(z, num(i)), canonical((1 - z) ** (-r - i))),
    )


def _binomial(term: Term, origin: Node, given: Provisos) -> _Law:
    n = given.simplify(add(term.bottoms[1].at(origin), MINUS_ONE))
    given.require(make("gt", n, -1))
    whole = given.holds(make("in", n, INTEGERS))
    # A base with a falling exponent is kept apart, since it may be 0.
    down = [power_ for power_ in term.powers if whole and power_.rate.value < 0 and power_.base != EULER]
    ups, downs = replace(term, powers=[p for p in term.powers if p not in down]), replace(term, powers=down)
    x, y = ups.ratio(given), mul(*[defined_power(base, negate(rate), given) for base, rate, _ in down])
    first = mul(ups.powers_at(origin, given), downs.powers_at(add(origin, n), given), _over_factorial(n))
    if not whole:
        given.require(make("lt", make("abs", x), 1))
    total = given.simplify(add(x, y))

    def moment(i: int) -> Node:
        if not given.holds(make("ne", total, 0)) and not given.decides(make("ge", n, i)):
            return ZERO
        rest = subtract(n, num(i))
        tail = num(not given.sign(rest)) if total == ZERO else power(total, rest)
        return mul(first, falling(n, i), power(x, num(i)), tail)

    def entry(j: Node) -> Node:
        return mul(first, apply("binomial", n, j), defined_power(x, j, given), defined_power(y, subtract(n, j), given))

    return _Law("the binomial theorem" if whole else "the binomial series", entry, moment, n if whole else None)


def _terminating(term: Term, origin: Node, given: Provisos) -> tuple[Node, Node]:
    """The last index and the constant factor of a finite series whose powers do not vary."""
    n = given.simplify(add(term.bottoms[1].at(origin), MINUS_ONE))
    if given.simplify(term.ratio(given)) != ONE or not given.holds(make("in", n, INTEGERS)):
        raise NoMethod
    given.require(make("ge", n, 0))
    return n, mul(term.powers_at(origin, given), _over_factorial(n))


def _vandermonde(term: Term, origin: Node, given: Provisos) -> _Law:
    n, first = _terminating(term, origin, given)
    a, b = (add(bottom.at(origin), MINUS_ONE) for bottom in term.bottoms[2:])

    def over_gammas(*arguments: Node) -> Node:
        return mul(*[reciprocal_gamma(canonical(argument + 1), given) for argument in arguments])

    def moment(i: int) -> Node:
        if not given.holds(make("gt", n + a + b + 1, i)) and not given.decides(make("ge", n, i)):
            return ZERO
        given.require(make("gt", n + a + b + 1, i))
        top = mul(apply("gamma", canonical(n + a + b + 1 - i)), falling(n, i), falling(a, i))
        return mul(first, top, over_gammas(a, n + b, a + b))

    return _Law(
        "Vandermonde's identity", lambda j: mul(first, apply("binomial", n, j), over_gammas(a - j, b + j)), moment, n
    )


def _beta_binomial(term: Term, origin: Node, given: Provisos) -> _Law:
    n, first = _terminating(term, origin, given)
    down, up = sorted(term.tops, key=lambda top: top.slope)
    a, b = up.at(origin), given.simplify(down.at(add(origin, n)))
    given.require(make("gt", a, 0), make("gt", b, 0))
    whole = mul(first, canonical(instance("gamma(x)*gamma(y)/gamma(x + y)", a, b) * make("gamma", n + a + b)))

    def entry(j: Node) -> Node:
        given.require(make("ge", j, 0), make("le", j, n))
        return mul(first, apply("binomial", n, j), canonical(make("gamma", a + j) * make("gamma", b + n - j)))

    return _Law(
        "Vandermonde's identity",
        entry,
        lambda i: mul(whole, falling(n, i), divide(rising(a, i), rising(add(a, b), i))),
        n,
    )


# By the slopes of the gamma functions above the line, and of those below it.
_LAWS: dict[tuple[tuple[int, ...], tuple[int, ...]], Callable[[Term, Node, Provisos], _Law]] = {
    ((), (1,)): _exponential,
    ((1,), (1,)): _negative_binomial,
    ((), (1, -1)): _binomial,
    ((), (1, -1, -1, 1)): _vandermonde,
    ((-1, 1), (1, -1)): _beta_binomial,
}


def _halved(term: Term, origin: Node, given: Provisos) -> tuple[int, Node, Node]:
    """s, w and c such that the powers are c s^k w^(2 (k - origin))."""
    sign, powers = term.square_root(given)
    w = mul(*[defined_power(base, mul(HALF, rate), given) for base, rate, _ in powers])
    return sign, w, replace(term, powers=powers).powers_at(origin, given)


def _every_other(term: Term, over: Range, given: Provisos) -> Summed:
    """The even or the odd terms of the exponential series, in the index m = 2k + shift of the factorial."""
    k, shift = term.k, add(term.bottoms[0].offset, MINUS_ONE)
    start = canonical(2 * over.low + shift)
    if over.finite or not is_whole(shift) or not is_whole(start) or start.value > 2 * _MAX_MISSING:
        raise NoMethod
    origin, parity = scale(Fraction(-1, 2), shift), int(shift.value) % 2
    sign, w, first = _halved(term, origin, given)
    first = mul(first, num(sign ** (int(shift.value) // 2 % 2)))
    cycle = ("cosh(x)", "sinh(x)") * 2 if sign > 0 else ("cos(x)", "-sin(x)", "-cos(x)", "sin(x)")
    weight = at(term.rational, k, k / 2 + origin)
    sizes = enumerate(differences(weight, k, given))
    whole = [mul(size, power(w, num(i)), canonical(instance(cycle[(i - parity) % 4], w))) for i, size in sizes]
    missing = [
        scale(Fraction(sign ** (m // 2), factorial(m)), mul(at(weight, k, num(m)), power(w, num(m))))
        for m in range(parity, int(start.value), 2)
    ]
    return Summed(mul(first, subtract(add(*whole), add(*missing))), "the exponential series")


def _without_factorials(term: Term, over: Range, given: Provisos) -> Summed:
    k, z = term.k, given.simplify(term.ratio(given))
    whole, poles = partial_fractions(at(term.rational, k, k + over.low), k, given)
    first, shifted = (
        term.powers_at(over.low, given),
        over.between(ZERO, over.high - over.low if over.finite else over.high),
    )
    if z == ONE or (over.finite and given.vanishes(subtract(z, ONE))):
        value = rational_sum(poles, shifted, given)
        value = add(value, _power_sum(polynomial_in(k, whole), shifted, given))
        return Summed(mul(first, value), "partial fractions" if poles else "the sums of powers")
    if over.finite and poles:
        raise NoMethod
    if z == MINUS_ONE and not over.finite and all(coefficient == ZERO for coefficient in whole):
        pairs = subtract(*[at(term.rational, k, 2 * k + over.low + i) for i in (0, 1)])
        value = rational_sum(partial_fractions(pairs, k, given)[1], shifted, given)
        return Summed(mul(first, value), "partial fractions")
    value = _geometric(polynomial_in(k, whole), z, shifted, given)
    for top, bottom, order in poles:
        if order > 1 or len(bottom) > 2:
            raise NoMethod
        value = add(value, mul(top[0], _logarithmic(term, z, bottom[0], given)))
    return Summed(mul(first, value), "the logarithmic series" if poles else "the geometric series")


def _power_sum(weight: Node, over: Range, given: Provisos) -> Node:
    if weight != ZERO and not over.finite:
        raise NoMethod
    sizes = enumerate(differences(weight, over.x, given)) if weight != ZERO else ()
    return add(*[scale(Fraction(1, i + 1), mul(size, falling(over.length, i + 1))) for i, size in sizes])


def _geometric(weight: Node, z: Node, over: Range, given: Provisos) -> Node:
    """The sum of weight(j) z^j from 0. Its antidifference is q(j) z^j, where z q(j + 1) - q(j) is the weight."""
    if weight == ZERO:
        return ZERO
    if not over.finite:
        given.require(make("lt", make("abs", z), 1))
    j, q, size = over.x, ZERO, canonical(1 / (z - 1))
    while weight != ZERO:
        q, size = add(q, mul(size, weight)), mul(size, canonical(z / (1 - z)))
        sizes = differences(weight, j, given)
        weight = add(*[scale(Fraction(i), mul(own, falling(j, i - 1))) for i, own in enumerate(sizes)])
    end = mul(at(q, j, over.length), power(z, over.length)) if over.finite else ZERO
    return subtract(end, at(q, j, ZERO))


def _logarithmic(term: Term, z: Node, c: Node, given: Provisos) -> Node:
    """The sum of z^j/(j + c) from 0."""
    if not is_whole(mul(num(2), c)) or not 0 < c.value <= _MAX_MISSING:
        raise NoMethod
    given.require(make("ge", z, -1), make("lt", z, 1), make("ne", z, 0))
    if is_whole(c):
        start, whole = Fraction(1), canonical(-make("log", 1 - z) / z)
    else:
        sign, w, _ = _halved(replace(term, powers=[p._replace(offset=ZERO) for p in term.powers]), ZERO, given)
        start, whole = HALF.value, canonical(instance("2*atanh(x)/x" if sign > 0 else "2*atan(x)/x", w))
    steps = int(c.value - start)
    head = add(*[scale(1 / (start + j), power(z, num(j))) for j in range(steps)])
    return divide(subtract(whole, head), power(z, num(steps)))
