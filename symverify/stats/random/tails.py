"""Bounds on the probability that a random term passes a threshold."""

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core import probability_rules as rules
from symverify.core.algebra import add, canonical, divide, mul, negate, power, subtract
from symverify.core.logic import negation, slack
from symverify.core.parts import ascending, in_range
from symverify.core.polynomials import assemble
from symverify.core.proof import Proof, by
from symverify.elaboration.symbols import assign, family
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.stats.random.independent_sums import row_of
from symverify.stats.random.indexed_sums import index_range, new_index, summation, term_at
from symverify.stats.random.indicators import is_indicator
from symverify.stats.random.known_statistics import is_gaussian
from symverify.stats.random.moment_inequalities import Subjects, extent
from symverify.stats.random.random_monomials import Polynomial
from symverify.stats.random.unknowns import Moment
from symverify.syntax.tree import INEQUALITIES, ONE, ZERO, Node, make, num, ordered, substitute

_EVEN = (2, 4, 6, 8)
_MOST_SUMS = 6


class Tail(NamedTuple):
    """An event on which term >= threshold, or on which |term| >= threshold if it is `two_sided`."""

    event: Node
    term: Node
    threshold: Node
    two_sided: bool

    @property
    def shape(self) -> tuple[Node, Node, bool]:
        """The first fields of a `TailBound`."""
        return self.term, self.threshold, self.two_sided


def polynomial_tails(subjects: Subjects) -> Iterator[Proof]:
    for tail in _tails(subjects):
        for bounds in (_markov, _chebyshev, _union):
            yield from bounds(subjects, tail)


def exponential_tails(subjects: Subjects) -> Iterator[Proof]:
    for tail in _tails(subjects):
        yield from _chernoff(subjects, tail)


def _tails(subjects: Subjects) -> list[Tail]:
    events = [body.args[1] for body in subjects.bodies if is_indicator(body) and not subjects.given]
    return [tail for event in (*events, *map(negation, events)) if (tail := _tail(subjects, event)) is not None]


def _orders(subjects: Subjects, term: Node) -> list[int]:
    """The even powers whose means exist, and are not too long to work out."""
    engine, term = subjects.engine, canonical(term)
    degree = max((Moment(m, frozenset(), ()).degree for m in engine.expand(term, engine.scope)), default=1)
    load = engine.integrability.load(term, engine.scope.facts)
    return [k for k in _EVEN if k == 2 or (k * load <= 1 and ("sum" not in term.ops or k * degree <= _MOST_SUMS))]


def _tail(subjects: Subjects, event: Node) -> Tail | None:
    if event.op == "or" and len(event.args) == 2:
        return _both_sides(event, *(_tail(subjects, side) for side in event.args))
    if event.op not in INEQUALITIES:
        return None
    margin = subjects.engine.expand(slack(event), subjects.engine.scope)
    threshold = negate(margin.pop(ONE, ZERO))
    if len(margin) == 1 and (term := ordered(margin)[0]).op == "abs" and _shows(subjects, "gt", margin[term]):
        return Tail(event, term.args[0], divide(threshold, margin[term]), two_sided=True)
    return Tail(event, assemble(margin), threshold, two_sided=False) if margin else None


def _both_sides(event: Node, upper: Tail | None, lower: Tail | None) -> Tail | None:
    if upper is None or lower is None or upper.two_sided or lower.two_sided or upper.term != negate(lower.term):
        return None
    centre = canonical((upper.threshold - lower.threshold) / 2)
    return Tail(event, subtract(upper.term, centre), subtract(upper.threshold, centre), two_sided=True)


def _shows(subjects: Subjects, op: str, term: Node) -> bool:
    return evident(make(op, term, 0), subjects.facts(term)) is not None


def _markov(subjects: Subjects, tail: Tail) -> Iterator[Proof]:
    """For the term itself, its even powers, and each increasing function of it whose mean is spoken of."""
    chance, event = make("P", tail.event), tail.event
    size = make("abs", tail.term) if tail.two_sided else tail.term
    candidates = [(size, tail.threshold), *((tail.term**k, tail.threshold**k) for k in _orders(subjects, tail.term))]
    if event.op != "or":
        small, large = ascending(event)
        candidates.append((large, small))
    if (low := extent(subjects, tail.term)[0]) is not None:
        candidates.append((tail.term - low, tail.threshold - low))
    if len(variables := subjects.engine.model.variables(tail.term)) == 1 and tail.term in (
        x := min(variables, key=repr),
        negate(x),
    ):
        edge = tail.threshold if tail.term == x else negate(tail.threshold)
        candidates += [(body, assign(body, x, edge)) for body in subjects.bodies if not is_indicator(body)]
    for body, level in dict.fromkeys(candidates):
        reaches = _reaches(subjects, tail, body, level)
        if reaches and not subjects.is_random(level) and _shows(subjects, "gt", level) and _shows(subjects, "ge", body):
            is_square = body == tail.term**2 and tail.two_sided
            rule = rules.Chebyshev(*tail.shape, ZERO, 2) if is_square else rules.Markov(*tail.shape, body, level)
            yield by(rule, make("le", chance, make("E", body) / level))
    if not tail.two_sided and _shows(subjects, "ge", tail.threshold):
        mean = make("E", tail.term)
        bound = make("le", (mean - tail.threshold) ** 2, make("E", tail.term**2) * chance)
        yield by(rules.PaleyZygmund(*tail.shape), make("or", make("lt", mean, tail.threshold), bound))


def _reaches(subjects: Subjects, tail: Tail, body: Node, level: Node) -> bool:
    """Whether the body is at least the level throughout the event."""
    if any((body, level) == (tail.term**k, tail.threshold**k) for k in _EVEN):
        return _shows(subjects, "ge", tail.threshold)
    return evident(make("ge", body, level), (*subjects.facts(body), tail.event)) is not None


def _beyond_mean(subjects: Subjects, tail: Tail, op: str) -> tuple[Node, Node] | None:
    """The mean and how far the threshold lies past it, if that compares so with 0."""
    engine = subjects.engine
    if (mean := engine.quietly(make("E", tail.term))) is None:
        return None
    distance = simplify(tail.threshold - (make("abs", mean) if tail.two_sided else mean), engine.scope.facts)
    return (mean, distance) if _shows(subjects, op, distance) else None


def _chebyshev(subjects: Subjects, tail: Tail) -> Iterator[Proof]:
    if (found := _beyond_mean(subjects, tail, "gt")) is None:
        return
    (mean, distance), chance, variance = found, make("P", tail.event), make("Var", tail.term)
    if mean != ZERO:
        for k in _orders(subjects, tail.term):
            bound = make("E", (tail.term - mean) ** k) / distance**k
            yield by(rules.Chebyshev(*tail.shape, mean, k), make("le", chance, bound))
    if not tail.two_sided:
        yield by(rules.Cantelli(*tail.shape), make("le", chance, variance / (variance + distance**2)))


def _chernoff(subjects: Subjects, tail: Tail) -> Iterator[Proof]:
    if (found := _beyond_mean(subjects, tail, "ge")) is None:
        return
    engine, chance, distance = subjects.engine, make("P", tail.event), found[1]
    sides, variance = 2 if tail.two_sided else 1, make("Var", tail.term)
    linear = {m: c for m, c in engine.expand(canonical(tail.term), engine.scope).items() if m != ONE}
    if is_gaussian(engine, linear, engine.scope):
        bound = sides * make("exp", -(distance**2) / (2 * variance)) / 2
        yield by(rules.GaussianTail(*tail.shape), make("le", chance, bound))
    if (widths := _widths(subjects, linear)) is not None:
        squares, widest = widths
        bound = sides * make("exp", -2 * distance**2 / squares)
        yield by(rules.Hoeffding(*tail.shape, squares), make("le", chance, bound))
        if widest is not None:
            bound = sides * make("exp", -(distance**2) / (2 * variance + 2 * widest * distance / 3))
            yield by(rules.Bernstein(*tail.shape, widest), make("le", chance, bound))


def _widths(subjects: Subjects, linear: Polynomial) -> tuple[Node, Node | None] | None:
    """Of independent bounded summands: the sum of the squares of their ranges, and the widest if that is plain."""
    engine, scope = subjects.engine, subjects.engine.scope
    k = new_index(assemble(linear), *scope.facts)
    squares, widths, sources = [], [], list[Node]()
    for monomial, size in linear.items():
        row = row_of(engine, monomial, k, scope) if monomial.op == "sum" else None
        x, inner = (row.monomial, scope.assuming(*in_range(k, row.low, row.high))) if row else (monomial, scope)
        law = engine.model.law(x) if not engine.model.given(x) else None
        low, high = (ZERO, ONE) if is_indicator(x) else extent(subjects, x)[:2]
        variables = engine.model.variables(x)
        if (
            low is None
            or high is None
            or (row and not engine.model.has_independent_rows(frozenset(map(family, variables))))
        ):
            return None
        if not all(evident(c, inner.facts) for y in variables for c in engine.model.within_range(y)):
            return None
        trials = law.node.args[0] if law is not None and law.node.name == "Binomial" else ONE
        width = mul(size, row.weight if row else ONE, divide(subtract(high, low), trials) if trials != ZERO else ZERO)
        square = mul(trials, power(width, num(2)))
        squares.append(summation(square, k, row.low, row.high, scope.facts) if row else square)
        widths.append(make("abs", width))
        sources += map(family, variables) if row else variables
    if len(set(sources)) < len(sources) or (
        len(linear) > 1 and not engine.model.are_mutually_independent(frozenset(sources), scope.facts)
    ):
        return None
    return simplify(add(*squares), scope.facts), None if any(k in w.free for w in widths) else make("max", *widths)


def _union(subjects: Subjects, tail: Tail) -> Iterator[Proof]:
    """A maximum passes a threshold only if one of its terms does."""
    for part in tail.event.walk():
        ends = index_range(part) if part.op == "max_over" and part == tail.term else None
        if ends is not None and not tail.two_sided:
            k = new_index(tail.event, *subjects.engine.scope.facts)
            each = make("P", substitute(tail.event, {part: term_at(part, k)}))
            yield by(rules.UnionBound(*tail.shape), make("le", make("P", tail.event), make("sum", each, k, *ends)))
