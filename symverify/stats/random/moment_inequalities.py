"""Inequalities that hold for every law, stated for the terms of the claim in hand."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations, product
from typing import NamedTuple

from symverify.core import probability_rules as rules
from symverify.core.algebra import apply, at, canonical, factors, is_whole, mul, power, split_power, terms
from symverify.core.derivative import derivative
from symverify.core.domain import continuity, smoothness
from symverify.core.logic import negation
from symverify.core.named_laws import POINT
from symverify.core.parts import made_strict
from symverify.core.polynomials import separate
from symverify.core.proof import Proof, by
from symverify.elaboration.symbols import ANY, entry, family, operands, operator
from symverify.prover import smt
from symverify.prover.conditions import all_evident, evident
from symverify.prover.normal_forms import region_of
from symverify.prover.unknowns_solved import affine
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.indicators import is_indicator
from symverify.stats.random.moment_table import Step
from symverify.syntax.tree import FALSE, ONE, ZERO, Facts, Node, all_of, make, num, ordered, substitute

_MOST_TERMS = 7
_MOST_EVENTS = 5


class Subjects(NamedTuple):
    """The random terms whose expectations are taken, all under the same conditions."""

    engine: Expectations
    bodies: tuple[Node, ...]
    given: tuple[Node, ...]

    def of(self, op: str, *args: Node) -> Node:
        return operator(op, *args, given=self.given)

    def facts(self, node: Node) -> Facts:
        return self.engine.facts_about(node, self.engine.scope)

    def is_random(self, node: Node) -> bool:
        return bool(self.engine.model.variables(node))


def subjects_of(engine: Expectations, steps: list[Step]) -> list[Subjects]:
    """The terms as written, the last first; then the monomials that they come to; then one entry of each sample."""
    model, found = engine.model, dict[tuple[Node, ...], list[Node]]()
    free = [step for step in reversed(steps) if step.term.free.isdisjoint(step.scope.bound)]
    for step in free:
        found.setdefault(operands(step.term)[1], []).extend(step.bodies)
    for x in engine.unknowns.within(*(step.value for step in steps)):
        moment = engine.unknowns.moment(x)
        found.setdefault(tuple(ordered(moment.given)), []).append(moment.monomial)
    for step in reversed(steps):
        for key in ordered({family(x) for body in step.bodies for x in model.variables(body)} & model.ranges.keys()):
            first, moving = entry(key, model.ranges[key][0]), step.scope.bound
            entries = [substitute(body, dict.fromkeys(moving, first.args[1])) for body in step.bodies if moving]
            found.setdefault((), []).extend([first, *map(canonical, entries)])
    random = {given: [body for body in bodies if model.variables(body)] for given, bodies in found.items()}
    return [Subjects(engine, tuple(dict.fromkeys(bodies)), given) for given, bodies in random.items() if bodies]


def _roots(subjects: Subjects, body: Node) -> list[Node]:
    """The terms of which a term is the square or the product."""
    base, exponent = split_power(body)
    if body.op == "pow" and is_whole(exponent) and exponent.value > 1:
        half = int(exponent.value) // 2
        return [power(base, num(k)) for k in dict.fromkeys((half, int(exponent.value) - half))]
    parts = factors(body.args[0] if body.op == "abs" else body)
    random = [apply("abs", part) if body.op == "abs" else part for part in parts if subjects.is_random(part)]
    return random if len(random) <= 2 else []


def basis(subjects: Subjects) -> list[Node]:
    roots = [root for body in subjects.bodies for root in _roots(subjects, body)]
    variables = [
        x
        for body in subjects.bodies
        for x in ordered(subjects.engine.model.variables(body))
        if x.args[1:] or not x.args
    ]
    # The square of a power of a sum is costly, and its root serves instead.
    bodies = [
        body for body in subjects.bodies if body.op != "pow" or "sum" not in body.ops or not _roots(subjects, body)
    ]
    return list(dict.fromkeys((*roots, *bodies, *variables)))


def variances(subjects: Subjects) -> Iterator[Proof]:
    for x in basis(subjects):
        yield by(rules.SignOfVariance(x), make("ge", subjects.of("Var", x), 0))


def covariances(subjects: Subjects) -> Iterator[Proof]:
    """The minors of a covariance matrix."""
    var, cov = partial(subjects.of, "Var"), partial(subjects.of, "Cov")
    chosen = [x for x in basis(subjects) if subjects.engine.quietly(var(x)) is not None][:_MOST_TERMS]
    for x, y in combinations(chosen, 2):
        yield by(rules.MeanOfProduct(x, y, ONE, centred=True), make("le", cov(x, y) ** 2, var(x) * var(y)))
        bound = make("le", subjects.of("E", x * y) ** 2, subjects.of("E", x**2) * subjects.of("E", y**2))
        yield by(rules.MeanOfProduct(x, y, ONE, centred=False), bound)
    for x, y, z in combinations([x for x in chosen if len(terms(x)) == 1][:4], 3):
        mixed = var(x) * cov(y, z) ** 2 + var(y) * cov(x, z) ** 2 + var(z) * cov(x, y) ** 2
        whole = var(x) * var(y) * var(z) + 2 * cov(x, y) * cov(y, z) * cov(x, z)
        yield by(rules.CovarianceDeterminant((x, y, z)), make("ge", whole, mixed))


def signs(subjects: Subjects) -> Iterator[Proof]:
    """The mean of what is never negative, such as (b - X)(X - a)."""

    def sign(op: str, term: Node) -> Proof:
        return by(rules.SignOfMean(term), make(op, subjects.of("E", term), 0))

    everything = make("tuple", *subjects.bodies)
    margins = [
        (fact.op, fact.args[0]) for fact in region_of(subjects.facts(everything)).facts if fact.op in ("ge", "gt", "eq")
    ]
    margins = [(op, margin) for op, margin in margins if subjects.is_random(margin) and ANY not in margin.free][:8]
    for op, margin in margins:
        yield sign(op, margin)
    for body in subjects.bodies:
        for op in ("gt", "ge"):
            if proof := evident(make(op, body, 0), subjects.facts(body)):
                yield sign(op, body).provided(proof)
                break
    for (_, first), (_, second) in combinations(margins, 2):
        yield sign("ge", first * second)
    for (op, weight), x in product(margins, basis(subjects)[:3]):
        if op == "eq":
            yield sign(op, weight * x**1)
        else:
            yield sign("ge", weight * x**2)
            moments = [subjects.of("E", weight * x**k if k else weight) for k in range(3)]
            bound = make("le", moments[1] ** 2, moments[0] * moments[2])
            yield by(rules.MeanOfProduct(ONE, x, weight, centred=False), bound)


def _insides(subjects: Subjects, body: Node) -> Iterator[tuple[Node, Node]]:
    """Each way to write a term as g(u), with g a function of POINT."""
    for inner in dict.fromkeys(body.walk()):
        if inner != body and subjects.is_random(inner) and inner.op not in ("ge", "gt", "eq", "le", "lt"):
            outer = canonical(substitute(body, {inner: POINT}))
            if not subjects.is_random(outer) and affine(outer, POINT) is None and not outer.ops & {"piecewise", "sum"}:
                yield outer, inner


def extent(subjects: Subjects, inner: Node) -> tuple[Node | None, Node | None, Facts]:
    """Ends between which a term lies, and an interval for POINT that holds both the term and its mean."""
    engine, facts = subjects.engine, subjects.facts(inner)
    low, high = engine.model.bounds(inner, facts) if engine.model.variables(inner) == {inner} else (None, None)
    low = ZERO if low is None and evident(make("ge", inner, 0), facts) else low
    interval = [
        make(strict if evident(make(strict, inner, end), facts) else weak, POINT, end)
        for end, strict, weak in ((low, "gt", "ge"), (high, "lt", "le"))
        if end is not None
    ]
    return low, high, (*engine.scope.facts, *interval)


def _is_convex(g: Node, interval: Facts) -> bool:
    if POINT not in g.free or affine(g, POINT):
        return True
    if g.op in ("add", "max") and all(_is_convex(part, interval) for part in g.args):
        return True
    size, moving = separate(g, POINT)
    if size != ONE and evident(make("ge", size, 0), interval) and _is_convex(moving, interval):
        return True
    base, exponent = split_power(g)
    if base.op == "abs" and affine(base.args[0], POINT) and POINT not in exponent.free:
        return evident(make("ge", exponent, 1), interval) is not None
    # A function that is continuous up to the ends need only be smooth between them.
    inside = tuple(made_strict(f) if POINT in f.args else f for f in interval)
    deriv = derivative(g, POINT)
    needed = (*smoothness(g, POINT), *smoothness(deriv, POINT), make("ge", derivative(deriv, POINT), 0))
    return all_evident(continuity(g, POINT), interval) and all_evident(needed, inside)


def convexity(subjects: Subjects) -> Iterator[Proof]:
    for body in subjects.bodies:
        for g, inner in _insides(subjects, body):
            low, high, interval = extent(subjects, inner)
            mean, value = subjects.of("E", inner), subjects.of("E", body)
            for sign, above, below in ((1, "ge", "le"), (-1, "le", "ge")):
                if not _is_convex(mul(num(sign), g), interval):
                    continue
                yield by(rules.ConvexMean(g, POINT, inner, interval), make(above, value, substitute(g, {POINT: mean})))
                if low is not None and high is not None and _closed(g, low, high, subjects):
                    chord = (high - mean) * at(g, POINT, low) + (mean - low) * at(g, POINT, high)
                    yield by(rules.BelowChord(g, POINT, inner, low, high), make(below, (high - low) * value, chord))
            line = affine(g.args[0], POINT) if g.op == "exp" else None
            if line is not None and low is not None and high is not None:
                bound = make("exp", line[1] + line[0] * mean + line[0] ** 2 * (high - low) ** 2 / 8)
                yield by(rules.BoundedExponent(inner, low, high), make("le", value, bound))


def _closed(g: Node, low: Node, high: Node, subjects: Subjects) -> bool:
    facts = (*subjects.engine.scope.facts, make("ge", POINT, low), make("le", POINT, high))
    return all_evident(continuity(g, POINT), facts)


def norms(subjects: Subjects) -> Iterator[Proof]:
    """A lower absolute moment is bounded by a higher one."""
    powers = []
    for body in subjects.bodies:
        base, exponent = split_power(body) if body.op == "pow" else (body, ONE)
        if exponent.op == "num" and exponent.value > 0 and not is_indicator(base):
            powers.append((base.args[0] if base.op == "abs" else base, exponent))
    for (x, p), (y, q) in permutations(dict.fromkeys(powers), 2):
        if x == y and p.value < q.value:
            low, high = (subjects.of("E", power(apply("abs", x), k)) for k in (p, q))
            yield by(rules.Lyapunov(x, p, q), make("le", low**q, high**p))
            rule = rules.ConvexMean(make("abs", POINT), POINT, power(x, p), ())
            yield by(rule, make("le", make("abs", subjects.of("E", rule.term)), low))


def cells(subjects: Subjects) -> Iterator[Proof]:
    """The events cut the sample space into cells, some of them empty, and none has a negative probability."""
    if any(item.args[1:] or item.op == "opaque" for item in subjects.given):
        return
    engine = subjects.engine
    monomials = [
        engine.unknowns.moment(x).monomial
        for x in engine.unknowns.within(*(s.value for s in engine.steps if not s.scope.bound))
    ]
    events = list(dict.fromkeys(part.args[1] for m in monomials for part in factors(m) if is_indicator(part)))
    if not 0 < len(events) <= _MOST_EVENTS:
        return
    region = region_of(subjects.facts(all_of(events)))
    for cell in product(*((event, negation(event)) for event in events)):
        mass = subjects.of("P", all_of(cell))
        if smt.implies(region.given(*cell), FALSE, 0.05):
            yield by(rules.ImpossibleEvent(all_of(cell)), make("eq", mass, 0))
        else:
            yield by(rules.SignOfProbability(all_of(cell)), make("ge", mass, 0))
