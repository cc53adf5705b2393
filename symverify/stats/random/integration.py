"""The expectation of a function of one variable whose law is known."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symverify.core.algebra import (
    add,
    apply,
    at,
    canonical,
    divide,
    factors,
    is_whole,
    mul,
    negate,
    power,
    split_power,
    subtract,
)
from symverify.core.derivative import derivative
from symverify.core.logic import slack
from symverify.core.named_laws import MAX_ATOMS, POINT, TILT, Law
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import polynomial_in
from symverify.core.probability_rules import UnderLaw
from symverify.elaboration.symbols import assign
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import coefficients, simplify
from symverify.prover.unknowns_solved import affine, root_of
from symverify.stats.random.indexed_sums import written_out
from symverify.stats.random.moment_table import MomentTable
from symverify.stats.random.random_monomials import Expander
from symverify.stats.random.scope import Found, Scope
from symverify.syntax.tree import (
    COMPARISONS,
    EULER,
    FALSE,
    HALF,
    INFINITY,
    INTEGERS,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    Node,
    all_of,
    any_of,
    fresh,
    make,
    num,
    ordered,
    substitute,
)

_KINKS = COMPARISONS | {"abs", "sign", "min", "max"}


class _Cut(NamedTuple):
    """`part` is `before` to the left of `point`, and `after` from there on."""

    part: Node
    point: Node
    before: Node
    after: Node


def by_law(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """Integrate out a variable that, given its parents, is independent of the others."""
    model = engine.model
    conditioned = [engine.roots(x) for x in model.variables(monomial) if x in engine.unknowns.moments]
    laws = [(x, law) for x in ordered(engine.moving(monomial, scope)) if (law := model.law(x)) is not None]
    for x, law in sorted(laws, key=lambda pair: not pair[1].atoms):
        own = model.given(x) | {x}
        others = (engine.roots(monomial) | scope.given) - own
        if any(x in roots for roots in conditioned) or not model.are_independent(own, others, scope.facts):
            continue
        body = canonical(assign(monomial, x, POINT))
        inner = scope.assuming(*model.surely((engine.roots(monomial) | own) - {x}))
        if (value := integral_under(engine, body, law, inner)) is None:
            continue
        is_joint = engine.moving(make("tuple", body, law.node), scope) and not law.atoms
        if is_joint and not evident(make("ge", monomial, 0), engine.facts_about(monomial, scope)):
            engine.require_integrable(monomial, scope)
        return Found(engine.expect(value, scope), UnderLaw(x, law.node, bool(law.atoms)))
    return None


def integral_under(engine: MomentTable, body: Node, law: Law, scope: Scope) -> Node | None:
    """The mean of a function of POINT. Any other variable in it is held fixed, unless the law is finite."""
    if law.atoms:
        parts = [engine.expect(mul(mass, at(body, POINT, value)), scope) for value, mass in law.atoms]
        return add(*parts)
    low, high = law.ends
    try:
        value, missing = engine.apart(lambda: _Integral(engine, law).over(body, low, _next(high, law), scope))
    except NoMethod:
        return None
    engine.missing += missing
    return value


def _is_infinite(end: Node) -> bool:
    return INFINITY in factors(end)


def _next(end: Node, law: Law) -> Node:
    """A range of integers is taken to stop before its upper end, so that two ranges meet at one point."""
    return add(end, ONE) if law.discrete and not _is_infinite(end) else end


class _Integral:
    def __init__(self, engine: MomentTable, law: Law) -> None:
        self.engine, self.law = engine, law

    def over(self, body: Node, low: Node, high: Node, scope: Scope) -> Node:
        """Cut the range wherever the integrand changes its formula."""
        part = _innermost_kink(body)
        if part is None:
            inside = [make("gt", POINT, low)] * (not _is_infinite(low) and not self.law.discrete)
            polynomial = Expander(lambda node: POINT in node.free, (*scope.facts, *inside))(body)
            return add(*[mul(size, self.smooth(m, low, high, scope)) for m, size in polynomial.items()])
        cut = self.cut(part, scope)
        if not isinstance(cut, _Cut):
            return self.over(canonical(substitute(body, {part: cut})), low, high, scope)
        before, after = (canonical(substitute(body, {part: value})) for value in (cut.before, cut.after))
        early = FALSE if _is_infinite(low) else make("le", cut.point, low)
        late = FALSE if _is_infinite(high) else make("ge", cut.point, high)
        branches: list[Node] = []
        for condition, whole in ((early, after), (late, before)):
            if condition == FALSE:
                continue
            if evident(condition, scope.facts):
                return canonical(make("piecewise", *branches, self.over(whole, low, high, scope), TRUE))
            reverse = make("ge" if condition.op == "le" else "le", *condition.args)
            if not evident(reverse, scope.facts):
                branches += [self.over(whole, low, high, scope.assuming(condition)), condition]
                scope = scope.assuming(make("gt" if condition.op == "le" else "lt", *condition.args))
        both = add(self.over(before, low, cut.point, scope), self.over(after, cut.point, high, scope))
        return canonical(make("piecewise", *branches, both, TRUE))

    def cut(self, part: Node, scope: Scope) -> _Cut | Node:
        """Where a comparison changes its truth, or else the same part in simpler terms."""
        op, args = part.op, part.args
        if op == "abs":
            return make("piecewise", args[0], make("ge", args[0], 0), -args[0], TRUE)
        if op == "sign":
            return make("piecewise", 1, make("gt", args[0], 0), -1, make("lt", args[0], 0), 0, TRUE)
        if op in ("min", "max"):
            rest = apply(op, *args[1:])
            return make("piecewise", args[0], make("ge" if op == "max" else "le", args[0], rest), rest, TRUE)
        if op == "ne":
            return any_of([make("lt", *args), make("gt", *args)])
        if op == "eq":
            return all_of([make("le", *args), make("ge", *args)])
        margin, strict = slack(part), op in ("lt", "gt")
        if POINT not in (margin := simplify(margin) if POINT in args[0].free & args[1].free else margin).free:
            return make("gt" if strict else "ge", margin, 0)
        if (line := affine(margin, POINT)) is None:
            return _straightened("gt" if strict else "ge", margin, scope)
        rising = _is_positive(line[0], scope)
        point = simplify(root_of(line), scope.facts)
        if self.law.discrete:
            whole = evident(make("in", point, INTEGERS), scope.facts)
            past = strict == rising
            point = add(point if whole else apply("floor" if past else "ceil", point), num(past))
        return _Cut(part, point, FALSE if rising else TRUE, TRUE if rising else FALSE)

    def smooth(self, monomial: Node, low: Node, high: Node, scope: Scope) -> Node:
        law = self.law
        first, last = law.ends[0], _next(law.ends[1], law)
        if (low, high) == (first, last) and (tabled := self.tabled(monomial, scope)) is not None:
            return tabled
        if monomial == ONE and (cdf := law.formula("cdf")) is not None:
            below = [
                ZERO if end == first else ONE if end == last else at(cdf, POINT, subtract(end, num(law.discrete)))
                for end in (low, high)
            ]
            return subtract(below[1], below[0])
        if law.discrete and high == last and low != first and (_is_infinite(high) or is_whole(low)):
            return subtract(self.smooth(monomial, first, last, scope), self.smooth(monomial, first, low, scope))
        return self.from_density(monomial, low, high, scope)

    def tabled(self, monomial: Node, scope: Scope) -> Node | None:
        """x^k, x^k exp(tx) and x^t log(x)^k, from the moments and by differentiating a transform."""
        powers = dict(map(split_power, factors(monomial))) if monomial != ONE else {}
        order, logs = powers.pop(POINT, ZERO), powers.pop(apply("log", POINT), ZERO)
        line = affine(powers.pop(EULER, ZERO), POINT) or (None, None)
        rate = line[0] if line[1] == ZERO else None
        if powers or rate is None or POINT in order.free:
            return None
        if rate == logs == ZERO and _is_count(order) and (moment := self.law.moment(int(order.value))) is not None:
            return self.transform(moment, "orders", order, ZERO, scope) if order != ZERO else ONE
        if logs == ZERO and _is_count(order) and self.law.formula("mgf"):
            return self.transform(self.law.formula("mgf"), "tilts", rate, order, scope)
        if rate == ZERO and _is_count(logs):
            return ONE if monomial == ONE else self.transform(self.law.formula("mellin"), "orders", order, logs, scope)
        return None

    def transform(self, formula: Node | None, exists: str, point: Node, times: Node, scope: Scope) -> Node | None:
        if formula is None:
            return None
        self.engine.require(at(self.law.formula(exists) or TRUE, TILT, point), scope)
        for _ in range(int(times.value)):
            formula = derivative(formula, TILT)
        return at(formula, TILT, point)

    def from_density(self, monomial: Node, low: Node, high: Node, scope: Scope) -> Node:
        from symverify.prover.calculus.closed_values import closed_form

        density = self.law.formula("density") or ONE
        x = fresh("k" if self.law.discrete else "x", monomial, density, low, high, *scope.facts)
        term = substitute(monomial * density, {POINT: x})
        if self.law.discrete:
            total = make("sum", term, x, low, high if _is_infinite(high) else add(high, MINUS_ONE))
            if (explicit := written_out(total, MAX_ATOMS)) is not None:
                return canonical(explicit)
        else:
            total = make("integral", term, x, low, high)
        if (found := closed_form(total, scope.facts)) is not None:
            case = tuple(fact for fact in scope.facts if fact not in self.engine.scope.facts and fact.free & total.free)
            self.engine.cited.append(replace(found.proof, given=(*case, *found.proof.given)))
            return canonical(found.value)
        if self.law.discrete and not _is_infinite(high) and not self.engine.model.variables(total):
            return canonical(total)
        raise NoMethod


def _is_count(node: Node) -> bool:
    return is_whole(node) and 0 <= node.value <= 40


def _innermost_kink(node: Node) -> Node | None:
    if POINT not in node.free or _KINKS.isdisjoint(node.ops):
        return None
    if node.bound:
        raise NoMethod
    return next(filter(None, map(_innermost_kink, node.args)), node if node.op in _KINKS else None)


def _is_positive(node: Node, scope: Scope) -> bool:
    if evident(make("gt", node, 0), scope.facts):
        return True
    if evident(make("lt", node, 0), scope.facts):
        return False
    raise NoMethod


def _straightened(op: str, margin: Node, scope: Scope) -> Node:
    """The comparison of a quadratic, an exponential or a logarithm with 0, in terms of linear ones."""
    polynomial = coefficients(margin, POINT, scope.facts)
    if polynomial is not None and len(polynomial) <= 2:
        return make(op, polynomial_in(POINT, polynomial), 0)
    if polynomial is not None and len(polynomial) == 3:
        c, b, a = polynomial
        centre = divide(negate(b), mul(num(2), a))
        square = simplify(subtract(mul(centre, centre), divide(c, a)), scope.facts)
        if not evident(make("ge", square, 0), scope.facts):
            raise NoMethod
        sides = [apply("abs", subtract(POINT, centre)), simplify(power(square, HALF), scope.facts)]
        return make(op, *(sides if _is_positive(a, scope) else sides[::-1]))
    for part in margin.walk():
        line = affine(margin, part) if part.op in ("exp", "log") and POINT in part.free else None
        if line is not None and POINT not in line[0].free | line[1].free:
            level = root_of(line)
            if part.op == "log" or evident(make("gt", level, 0), scope.facts):
                sides = [part.args[0], apply("log" if part.op == "exp" else "exp", level)]
                return make(op, *(sides if _is_positive(line[0], scope) else sides[::-1]))
    raise NoMethod
