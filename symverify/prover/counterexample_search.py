"""The search for a counterexample. Floats and Z3 suggest points, and `witness` has the last word."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain, islice, product

from symverify.core.algebra import at, canonical, terms
from symverify.core.derivative import derivative
from symverify.core.logic import elementary, negation, slack
from symverify.core.parts import counting
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import Operators, evaluate, holds
from symverify.numeric.floats import compile_float
from symverify.prover import smt
from symverify.prover.normal_forms import elimination, factored, region_of
from symverify.prover.sampling import Sample, sampler
from symverify.prover.unknowns_solved import unknowns
from symverify.prover.witness import Examiner, is_interpretable, roundings
from symverify.prover.zeros import bracketed_zero, candidate_zeros
from symverify.syntax.tree import COMPARISONS, PI, ZERO, Facts, Node, conjuncts, make, num, substitute

# A relative margin below this is too close for floats to call.
_CLOSE = 1e-9
_SCALES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 60, 100)


def counterexample(
    claim: Node, facts: Facts, operators: Operators | None = None, *, thorough: bool = True
) -> Verdict | None:
    """A refutation with a simple witness, if one is found. `operators` evaluates what the evaluator cannot."""
    searcher = CounterexampleSearch(claim, facts, operators)
    found = searcher.quick_search()
    return searcher.thorough_search() if found is None and thorough else found


def samples(facts: Facts, nodes: Iterable[Node] = (), wanted: int = 40) -> Iterator[dict[Node, Node]]:
    """Exact points for the unknowns of the hypotheses and the nodes, simple ones first. Check them with `holds`."""
    region = region_of(facts)
    return (sample.point for sample in sampler(region, unknowns([*nodes, *region.facts])).samples(wanted))


class CounterexampleSearch:
    def __init__(self, claim: Node, facts: Facts, operators: Operators | None = None) -> None:
        self.claim, self.examiner = claim, Examiner(claim, facts, operators)
        arguments = [argument for entry in self.examiner.linked for argument in entry.args[1:]]
        free = claim.free.union(*(fact.free for fact in facts))
        variables = unknowns([claim, *facts, *(argument for argument in arguments if argument.free <= free)])
        subscripts = [
            i for entry in self.examiner.linked if entry.op == "index" for i in entry.args[1:] if i in variables
        ]
        self.region = region_of((*facts, *counting(*subscripts)))
        self.variables = tuple(x for x in variables if is_interpretable(x))
        self.usable = self.examiner.usable and (self.variables == variables or operators is not None)
        self.sampler = sampler(self.region, self.variables)
        self._links = [link for link in conjuncts(elementary(claim)) if link.op in COMPARISONS]
        self._sides = [
            (link.op, [compile_float(term, self.variables) for term in _signed_terms(link)]) for link in self._links
        ]
        self._logical = len(self._links) < len(conjuncts(elementary(claim)))

    def margin(self, floats: list[float]) -> float:
        """By how much the claim holds, relative to the size of its terms; nan if floats cannot say."""
        least = math.nan if self._logical else math.inf
        for op, parts in self._sides:
            values = [part(floats) for part in parts]
            gap = sum(values) / (sum(map(abs, values)) + (1e-300 if values[1:] else 1))
            if gap != gap:
                return math.nan
            least = min(least, {"eq": -abs(gap), "ne": abs(gap), "lt": -gap, "le": -gap}.get(op, gap))
        return least

    def examine(self, candidates: Iterable[Sample | None], doubts: int, *, exact: bool = True) -> Verdict | None:
        """The first candidate that fails. Of those that are too close to call, only so many are looked at."""
        if not self.usable:
            return None
        for sample in filter(None, candidates):
            margin = self.margin(sample.floats)
            if margin > _CLOSE or (not margin < -_CLOSE and (doubts := doubts - 1) < 0):
                continue
            if failure := self.examiner.failure(sample.point, exact=exact):
                return self.examiner.verdict(self.examiner.shrunk(sample.point, failure, self.sampler))
        return None

    def is_tied(self) -> bool:
        """Whether floats tell the sides apart at none of the first few points."""
        return not any(abs(self.margin(sample.floats)) > _CLOSE for sample in self.sampler.samples(2))

    def quick_search(self, doubts: int = 12) -> Verdict | None:
        return self.examine(self.sampler.samples(12), doubts, exact=self.claim.op != "eq" or not self.variables)

    def wider_search(self) -> Verdict | None:
        """What costs a few tens of milliseconds."""
        return _first(
            lambda: self.examine(self.sampler.samples(120), 30, exact=False),
            lambda: self.examine(self.models(self.claim), 200),
            lambda: self.examine(self._beside_ties(), 400, exact=False),
            lambda: self.examine(self._landmarks(), 60),
            lambda: self.examine(self.crossings(), 4),
            lambda: self.examine(self._descents(), 40, exact=False),
        )

    def thorough_search(self) -> Verdict | None:
        return _first(
            self.wider_search,
            lambda: self.examine(self.sampler.samples(4), 4),
            lambda: self.examine(self._scales(), 300, exact=False),
            lambda: self.examine(self.sampler.samples(600), 200, exact=False),
            lambda: self.examine(self._descents(600, 12), 100, exact=False),
            lambda: self.examine(self.models(self.claim, 1.0), 200),
        )

    def beyond_domain(self, conditions: Iterable[Node]) -> Verdict | None:
        """Floats do not notice a pole, so look for points that break a condition, and try the claim there."""
        if not self.usable:
            return None
        for condition in conditions:
            found = CounterexampleSearch(condition, self.examiner.facts, self.examiner.operators).wider_search()
            if found is not None:
                for point in [base | dict(found.witness) for base in self._bases()]:
                    if failure := self.examiner.failure(point):
                        return self.examiner.verdict(self.examiner.shrunk(point, failure, self.sampler))
        return None

    def support(self) -> int:
        """At how many points the hypotheses hold and the claim does, or misses by less than 300 bits can show."""
        count = 0
        if not self.usable:
            return 0
        for point, _ in self.sampler.samples(60):
            if all(holds(fact, point, self.examiner.operators) for fact in self.examiner.facts):
                count += holds(self.claim, point, self.examiner.operators, (320,)) or self._is_tie(point)
        return count

    def _is_tie(self, point: dict[Node, Node]) -> bool:
        try:
            gaps = [evaluate(link.args[0] - link.args[1], point, 320, self.examiner.operators) for link in self._links]
        except ArithmeticError:
            return False
        return not self._logical and all(abs(gap) < 1e-40 for gap in gaps) and self.claim.op in ("eq", "le", "ge")

    def models(self, formula: Node, seconds: float = 0.1) -> Iterator[Sample | None]:
        """Points at which Z3 finds the formula false, rounded ever more finely."""
        start = next(self.sampler.samples(1), None)
        for integers in dict.fromkeys((False, bool(self.region.integers))):
            model = smt.solve(self.region, [negation(elementary(formula))], seconds, integers=integers).model
            if not model:
                continue
            exact = {
                x: num(model[x].limit_denominator(10**30)) if x in model else start.point[x] if start else num(1)
                for x in self.variables
            }
            yield self.sampler.sample(exact)
            for values in islice(zip(*(roundings(exact[x].value) for x in self.variables), strict=True), 48):
                yield self.sampler.sample(dict(zip(self.variables, map(num, values), strict=True)))
            # Z3 may have meant a square root.
            for x in self.variables:
                square = (exact[x].value ** 2).limit_denominator(1000)
                exact[x] = (
                    canonical(make("sign", exact[x]) * make("sqrt", square))
                    if abs(square - exact[x].value ** 2) < 1e-25
                    else exact[x]
                )
            yield self.sampler.sample(exact)

    def _grid(self, values: Iterable[Fraction], most: int) -> Iterator[Sample | None]:
        values = list(values)
        axes = []
        for x in self.variables:
            low, high = self.region.box.get(x, (-math.inf, math.inf))
            axes.append(
                [num(v) for v in values if low <= v <= high and (v.denominator == 1 or x not in self.region.integers)]
            )
        return (
            self.sampler.sample(dict(zip(self.variables, point, strict=True))) for point in islice(product(*axes), most)
        )

    def _beside_ties(self) -> Iterator[Sample | None]:
        """A constant that is slightly too good fails just beside the points of equality."""
        simple = self._grid(map(Fraction, ("1/2", "0", "1", "-1", "2")), 130)
        ties = [
            s for s in chain(filter(None, simple), self.sampler.samples(40)) if not abs(self.margin(s.floats)) > _CLOSE
        ]
        if self.claim.op == "eq":
            return
        for k in (2, 4, 6, 9, 14, 20, 32):
            for (point, _), x, side in product(ties[:6], self.variables, (1, -1)):
                yield self.sampler.moved(point, x, canonical(point[x] + side * Fraction(1, 10**k)))

    def _scales(self) -> Iterator[Sample | None]:
        powers = [Fraction(10) ** (side * k) for k in _SCALES[:: len(self.variables) // 3 * 3 + 1] for side in (1, -1)]
        yield from self._grid(
            [
                Fraction(1),
                *powers,
                *(-p for p in powers[:: len(self.variables) or 1]),
                *(1 - p for p in powers if p < 1),
            ],
            4000,
        )
        for (point, _), x, value in product(self.sampler.samples(3), self.variables, powers):
            yield from (self.sampler.moved(point, x, canonical(point[x] + side * value)) for side in (1, -1))

    def _landmarks(self) -> Iterator[Sample | None]:
        """Kinks, poles, centres of narrow wells and stationary points, in one variable at a time."""
        slacks = [slack(link) for link in self._links]
        inner = [
            arg
            for part in self.claim.walk()
            if part.op not in ("add", "mul", "neg")
            for arg in part.args[:2]
            if arg.free
        ]
        inner += [
            part.args[0] - part.args[1] for part in self.claim.walk() if part.op in ("min", "max") and part.args[1:]
        ]
        for x in self.variables:
            watched = [
                *slacks,
                *(derivative(s, x) for s in slacks),
                *inner[:30],
                *(fact.args[0] for fact in self.region.facts if fact.op in ("eq", "ge")),
            ]
            places = [
                zero
                for term in dict.fromkeys(watched)
                if term.op not in COMPARISONS
                for zero in candidate_zeros(term, x, self.region)
            ]
            if self.claim.ops & {"sin", "cos", "tan", "cot"}:
                places += [canonical(PI * Fraction(k, 4)) for k in (2, 4, 1, 3, 6, 8, -2, -4)]

            for place, point in product(dict.fromkeys(places), self._bases()):
                value = canonical(substitute(place, point))
                whole = (
                    [canonical(make(op, value)) for op in ("floor", "ceil")] if x in self.region.integers else [value]
                )
                yield from (self.sampler.moved(point, x, v) for v in whole if not v.free)

    def crossings(self) -> Iterator[Sample | None]:
        """Two sides that should differ, or that a hypothesis equates, meet where their difference changes sign."""
        differences = [f for link in self._links if link.op == "ne" for f, _ in factored(slack(link)).powers]
        differences += [fact.args[0] for fact in self.region.facts if fact.op == "eq"]
        for difference in list(differences):
            # The sampler adjusts the unknown that another equation gives.
            solved = elimination(self.region, difference)
            differences += [at(difference, *solved[:2])] if solved else []
        for difference, x in product(differences, self.variables):
            for point in self._bases():
                zero = bracketed_zero(
                    canonical(substitute(difference, {y: v for y, v in point.items() if y != x})), x, self.region
                )
                yield None if zero is None else self.sampler.moved(point, x, zero)

    def _bases(self) -> list[dict[Node, Node]]:
        found = [sample.point for sample in self.sampler.samples(4 if self.variables[1:] else 1)]
        return found or [dict.fromkeys(self.variables, num(1))]

    def _descents(self, pool: int = 120, starts: int = 3) -> Iterator[Sample | None]:
        """Local search on the margin, from the samples where it is least."""
        scored = [
            (margin, i, s)
            for i, s in enumerate(self.sampler.samples(pool))
            if (margin := self.margin(s.floats)) > _CLOSE
        ]
        scored.sort()
        chosen = scored[:starts] + scored[starts :: max(len(scored) // starts, 1)]
        if not self.variables:
            return
        for _, _, start in chosen:
            floats = self._descend(start.floats)
            yield self.sampler.sample(
                {x: num(Fraction(value)) for x, value in zip(self.variables, floats, strict=True)}
            )

    def _descend(self, start: list[float]) -> list[float]:
        here, best = start, self.margin(start)
        steps = [max(abs(value), 0.1) / 2 for value in start]
        for _ in range(50):
            before = here
            for i, x in enumerate(self.variables):
                step = (round(steps[i]) or math.copysign(1, steps[i])) if x in self.region.integers else steps[i]
                trial = [*here[:i], here[i] + step, *here[i + 1 :]]
                if (margin := self.margin(trial)) < best and self.sampler.admits(trial):
                    here, best, steps[i] = trial, margin, 2.5 * steps[i]
                else:
                    steps[i] *= -0.5
            # A further stride the same way follows a valley that no axis does.
            stride = [2 * now - then for now, then in zip(here, before, strict=True)]
            if (margin := self.margin(stride)) < best and self.sampler.admits(stride):
                here, best = stride, margin
            if best < -1e-3:
                break
        return here


def _signed_terms(link: Node) -> list[Node]:
    """The terms of left - right, as written. Their sizes say how much of the difference is rounding."""
    left, right = ([term for term in terms(side) if term != ZERO] for side in link.args)
    return [*left, *(-term for term in right)] or [ZERO]


def _first(*searches: Callable[[], Verdict | None]) -> Verdict | None:
    return next((found for search in searches if (found := search()) is not None), None)
