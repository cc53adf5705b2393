"""Exact sampling laws, by counting: that of a proportion, and that of a statistic of a resample."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, combinations_with_replacement, takewhile

from symverify.core import probability_rules as rules
from symverify.core.algebra import apply, canonical
from symverify.core.parts import chained, summed
from symverify.core.proof import by
from symverify.core.verdict import Verdict, computed
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import enclosure, evaluate
from symverify.syntax.errors import InputError
from symverify.syntax.tree import PI, Node, any_of, make, num, sym

MAX_TRIALS = 20_000
MAX_COMPARED = 2_000
MAX_RESAMPLE = 10
_MAX_BITS = 400_000
_LONGEST_EXACT = 1_000
COUNT = sym("K")
# Makes the record of a step from its first two fields.
_Kind = Callable[[Node, bool], rules.Counting]


class Binomial:
    """The number K of successes in n trials. Masses are whole numbers over one denominator."""

    def __init__(self, n: Fraction, p: Fraction) -> None:
        if n.denominator != 1 or not 1 <= n <= MAX_TRIALS or not 0 < p < 1:
            raise InputError(f"a proportion needs a whole number of trials from 1 to {MAX_TRIALS}, and 0 < p < 1")
        if n * p.denominator.bit_length() > _MAX_BITS:
            raise InputError("the probability has too many digits for so many trials")
        self.n, self.p = int(n), p
        self.law = make("law", self.n, p, name="Binomial")

    @cached_property
    def weights(self) -> list[int]:
        n, success, failure = self.n, self.p.numerator, self.p.denominator - self.p.numerator
        return list(accumulate(range(n), lambda w, k: w * (n - k) * success // ((k + 1) * failure), initial=failure**n))

    @cached_property
    def whole(self) -> int:
        return int(self.p.denominator**self.n)

    def chance(self, happens: Callable[[int], bool], kind: _Kind) -> Verdict:
        counts = list(filter(happens, range(self.n + 1)))
        value = num(Fraction(sum(self.weights[k] for k in counts), self.whole))
        event = any_of(make("in", COUNT, make("interval", *run, name="[]")) for run in _runs(counts))
        return self._verdict(make("P", event), value, kind, self._total(counts))

    def mass(self, k: Node) -> Node:
        if self.p == Fraction(1, 2):
            return make("mul", make("binomial", self.n, k), make("pow", 2, -self.n))
        failures = num(self.n - k.value) if k.op == "num" else self.n - k
        return make("mul", make("binomial", self.n, k), make("pow", self.p, k), make("pow", 1 - self.p, failures))

    def _total(self, counts: list[int]) -> Node:
        """The chance of these counts as a sum. Two tails are 1 less the middle."""
        k, runs = sym("k"), list(_runs(counts))
        if len(runs) == 2 and (runs[0][0], runs[1][1]) == (0, self.n):
            return 1 - self._total(list(range(runs[0][1] + 1, runs[1][0])))
        sums = [self.mass(num(low)) if low == high else make("sum", self.mass(k), k, low, high) for low, high in runs]
        return summed(sums)

    def miss(self, eps: Fraction) -> Verdict:
        kind = partial(rules.ChanceOfMiss, distance=num(eps))
        return self.chance(lambda k: abs(Fraction(k, self.n) - self.p) >= eps, kind)

    def power(self, null: Fraction, level: Fraction) -> Verdict:
        """Of the test that rejects in each tail as far as half the level allows."""
        if not 0 < level < 1:
            raise InputError("the level of a test lies strictly between 0 and 1")
        other = Binomial(Fraction(self.n), null)
        most = math.floor(level / 2 * other.whole)
        below, above = (
            sum(1 for _ in takewhile(lambda total: total <= most, accumulate(weights)))
            for weights in (other.weights, other.weights[::-1])
        )
        kind = partial(rules.PowerOfTest, null=num(null), level=num(level))
        return self.chance(lambda k: k < below or k > self.n - above, kind)

    def coverage(self, z: Fraction, *, estimated: bool) -> Verdict:
        def covers(k: int) -> bool:
            share = Fraction(k, self.n)
            spread = share * (1 - share) if estimated else self.p * (1 - self.p)
            return self.n * (share - self.p) ** 2 <= z**2 * spread

        if z <= 0:
            raise InputError("the half-width of an interval is a positive number of standard errors")
        return self.chance(covers, partial(rules.Coverage, width=num(z), estimated=estimated))

    def kolmogorov_distance(self) -> Verdict:
        """The Gaussian distribution function rises, so the gap is largest on one side of a jump."""
        totals, spread = [0, *accumulate(self.weights)], make("sqrt", 2 * self.n * self.p * (1 - self.p))
        gaps = (
            Fraction(total, self.whole) - (1 + make("erf", (k - self.n * self.p) / spread)) / 2
            for k in self.compared()
            for total in totals[k : k + 2]
        )
        return self._verdict(make("index", sym("d"), self.n), _largest(list(gaps))[0], rules.KolmogorovDistance)

    def density_gap(self) -> Verdict:
        """Between n P(K = k) and the Gaussian density at k/n."""
        variance = self.p * (1 - self.p) / self.n
        peak = make("sqrt", 1 / (2 * variance) / PI)
        falls = [(Fraction(k, self.n) - self.p) ** 2 / (2 * variance) for k in self.compared()]
        curve = [peak * make("exp", -fall) if fall else peak for fall in falls]
        value, counts = _largest(
            [Fraction(self.n * w, self.whole) - y for w, y in zip(self.weights, curve, strict=True)]
        )
        gaps = [make("abs", make("mul", self.n, *self.mass(num(k)).args) - curve[k]) for k in counts]
        return self._verdict(
            make("index", sym("e"), self.n), value, rules.DensityGap, make("max", *gaps) if gaps[1:] else gaps[0]
        )

    def compared(self) -> range:
        if self.n > MAX_COMPARED:
            raise InputError(f"this goes through every count, and takes at most {MAX_COMPARED} trials")
        return range(self.n + 1)

    def _verdict(self, name: Node, value: Node, kind: _Kind, working: Node | None = None) -> Verdict:
        """A value with very long fractions in it is given to 40 digits, with its enclosure."""
        is_long = any(part.value.denominator.bit_length() > _LONGEST_EXACT for part in value.walk())
        bounds = tuple(map(_shortened, enclosure(value, 45), (math.floor, math.ceil))) if is_long else None
        value = value if bounds is None else num(bounds[0])
        claim = make("approx" if is_long else "eq", name, value)
        shown = claim if working is None else chained(make("eq", name, working), claim.with_args((working, value)))
        proof = by(kind(self.law, value.op != "num" or is_long), shown)
        facts = (make("sim", COUNT, self.law),)
        around = None if bounds is None else (bounds[0], bounds[1])
        return replace(computed(value, proof, facts), enclosure=around, claim=claim)


def _shortened(value: Fraction, rounding: Callable[[Fraction], int]) -> Fraction:
    places = 40 + max(0, (value.denominator.bit_length() - value.numerator.bit_length()) * 3 // 10)
    return Fraction(rounding(value * 10**places), 10**places)


def _runs(counts: list[int]) -> Iterable[tuple[int, int]]:
    members = set(counts)
    return zip((k for k in counts if k - 1 not in members), (k for k in counts if k + 1 not in members), strict=True)


def _largest(terms: list[Node]) -> tuple[Node, list[int]]:
    """The largest absolute value, and its places. All that rigorous bounds cannot tell from it stay under a max."""
    sizes = [ends(evaluate(make("abs", term))) for term in terms]
    floor = max(low for low, _ in sizes)
    places = [place for place, (_, high) in enumerate(sizes) if high >= floor]
    return apply("max", *(canonical(make("abs", terms[place])) for place in places)), places


def resampled(data: list[Fraction], statistic: Callable[[list[Fraction]], Fraction]) -> dict[Fraction, Fraction]:
    """The law of a statistic that ignores order, over all resamples of the data."""
    if not 1 <= len(data) <= MAX_RESAMPLE:
        raise InputError(f"the exact bootstrap takes from 1 to {MAX_RESAMPLE} observations")
    times, ways = Counter(data), Counter[Fraction]()
    for resample in combinations_with_replacement(sorted(times), len(data)):
        drawn = Counter(resample)
        orders = math.factorial(len(data)) // math.prod(map(math.factorial, drawn.values()))
        ways[statistic(list(resample))] += orders * math.prod(times[x] ** k for x, k in drawn.items())
    return {value: Fraction(ways[value], len(data) ** len(data)) for value in sorted(ways)}
