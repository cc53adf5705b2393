"""Numbers that describe one law: its quantiles, its mode and its entropy, and its divergence from another."""

from __future__ import annotations

from contextlib import suppress

from symverify.calculation.conditioning import Distribution, Evidence, distribution
from symverify.calculation.expected_values import mean_by_terms, moment
from symverify.calculation.isolation import settled
from symverify.calculation.iterated_integrals import Cell, Piece, as_term, stages, total
from symverify.calculation.joint_densities import density_name, dummy
from symverify.calculation.recognition import density_of
from symverify.calculation.sample_terms import monomials
from symverify.calculation.stated_laws import Factor, Model
from symverify.calculation.turning_points import best_point, extremum
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical
from symverify.core.named_laws import TILT, law_of
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities, made_weak, piecewise
from symverify.core.polynomials import assemble
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import infinite
from symverify.prover.provisos import Unsettled
from symverify.syntax.tree import HALF, ONE, TRUE, ZERO, Node, all_of, fresh, make, substitute, sym

_MOST_MASSES = 200


def _expanded(term: Node, piece: Piece, work: Worksheet) -> Node:
    """With its logarithms taken apart."""
    inside = work.knowing(*piece.over.facts)
    return canonical(term) if "abs" in term.ops else assemble(monomials(term, inside, piece.over.x))


def quantile(node: Node, term: Node, level: Node | None, seen: Evidence, model: Model, work: Worksheet) -> Node:
    """The least x with F(x) >= level. With no level it is the median, which has to be the only one."""
    own, p = work.blank(), level or HALF
    own.require(make("gt", p, 0), make("lt", p, 1))
    stated = None if seen.written else model.factor_of(term)
    if stated and not stated.parents and (value := _by_adding_masses(stated, p, own, is_median=level is None)):
        work.add(own.conclude(rules.Quantile(p), make("eq", node, value)))
        return value
    law = distribution(term, seen, model, own, p)
    try:
        value = _solved_quantile(law, term, p, seen, model, own.apart(law.x), is_median=level is None)
    except NoMethod as failure:
        formula = law.law.formula("quantile") if law.law else None
        if law.law is None or formula is None or isinstance(failure, Unsettled):
            raise
        value = own.tidy(substitute(formula, {TILT: p}))
        own.show("known quantile", make("eq", node, value), law.law.node)
    work.add(own.conclude(rules.Quantile(p), make("eq", node, value)))
    return value


def _by_adding_masses(factor: Factor, p: Node, work: Worksheet, *, is_median: bool) -> Node | None:
    """For a discrete law with no symbol in it."""
    law, total = factor.law, ZERO
    if law is None or not law.discrete or law.node.free or p.free:
        return None
    if any(value.op != "num" for value, _ in law.atoms):
        return None
    steps = (canonical(law.ends[0] + k) for k in range(_MOST_MASSES))
    masses = sorted(law.atoms, key=lambda atom: atom[0].value) or ((k, density_of(law, k) or ZERO) for k in steps)
    for value, mass in masses:
        before, total = total, canonical(total + mass)
        if work.decides(make("ge", total, p)):
            if is_median and not work.holds(make("gt", total, p)):
                raise Obstacle("the median of {} is not unique", factor.names[0])
            x = factor.names[0]
            sides = (make("eq", make("P", make(op, x, value)), end) for op, end in (("lt", before), ("le", total)))
            work.show("add masses", all_of(sides), p)
            return value
    return None


def _solved_quantile(
    law: Distribution, term: Node, p: Node, seen: Evidence, model: Model, work: Worksheet, *, is_median: bool
) -> Node:
    x, before, name = law.x, ZERO, model.label(term)
    u = dummy(ONE, {x, *p.free, *as_term(law.pieces).free})
    for place, (over, formula) in enumerate(law.pieces, 1):
        after = work.tidy(before + work.closed(over.operator(formula))) if law.pieces[place:] else ONE
        if not work.decides(make("le", p, after)):
            before = after
            continue
        inside = work.apart(u).under(*over.facts)
        part = over._replace(x=u, high=x).operator(substitute(formula, {x: u}))
        try:
            steps = stages(part if before == ZERO else before + part, inside)
        except Obstacle:
            steps = [moment(seen.of("P", make("le", term, x)), model, inside.blank())]
        inside.show("cdf", equalities(seen.of("P", make("le", name, x)), *steps))
        found = settled(
            (*over.facts, make("ge" if law.discrete else "gt", steps[-1], p)), x, work, discrete=law.discrete
        )
        if found[1:] or (not found and not work.equal(p, after)):
            break
        value = work.tidy(found[0].low.value if found else over.high)
        goes_on = any(work.equal(other.low, over.high) for other, _ in law.pieces[place:][:1])
        is_alone = work.holds(make("gt", substitute(steps[-1], {x: value}), p)) if law.discrete else found or goes_on
        if is_median and not is_alone:
            raise Obstacle("the median of {} was not shown to be unique", name)
        relation = "ge" if law.discrete else "eq"
        inside.show("solve", make("iff", make(relation, steps[-1], p), make(relation, x, value)))
        return value
    raise Obstacle("the distribution function of {} could not be inverted", name)


def mode(node: Node, term: Node, seen: Evidence, model: Model, work: Worksheet) -> Node:
    """Where the density is largest. It counts as continuous at the ends of its support."""
    own = work.blank()
    law = distribution(term, seen, model, own)
    x, inside, value = law.x, own.apart(law.x), None
    if law.discrete:
        value = _likeliest(law, inside)
    elif len(law.pieces) == 1:
        with suppress(Obstacle):
            over, formula = law.pieces[0]
            inside.knowing(*over.facts).require(make("gt", formula, 0))
            logarithm = _expanded(make("log", formula), law.pieces[0], inside)
            name = make("log", density_name([model.label(term)], [x], seen.written, discrete=False))
            inside.under(*over.facts).show("log-density", make("eq", name, logarithm))
            value = best_point(logarithm, x, tuple(map(made_weak, over.facts)), inside, name=name, has_limits=True)
    if value is None:
        branches = [(formula, all_of(map(made_weak, over.facts))) for over, formula in law.pieces]
        value = extremum(make("argmax", piecewise([*branches, (ZERO, TRUE)]), x, TRUE), Model(), inside)
    if not value.ops.isdisjoint(("set", "interval", "union", "setof")):
        raise Obstacle("{} has more than one mode", model.label(term))
    work.add(own.conclude(rules.Mode(model.label(term)), make("eq", node, value)))
    return value


def _likeliest(law: Distribution, work: Worksheet) -> Node:
    """The masses rise up to one point and fall after it."""
    (over, mass), x = law.pieces[0], law.x
    steps = work.knowing(*over.between(over.low, over.high if infinite(over.high) else over.high - 1).facts)
    if law.pieces[1:] or not work.knowing(*over.facts).holds(make("gt", mass, 0)):
        raise Obstacle("the masses are not one positive formula")
    ratio, inner = steps.tidy(substitute(mass, {x: x + 1}) / mass), steps.facts[len(work.facts) :]
    rising, falling = (settled((*inner, make(op, ratio, 1)), x, work, discrete=True) for op in ("gt", "lt"))
    top = work.tidy(falling[0].low.value) if falling else over.high
    last = canonical(rising[0].high.value + 1) if rising else over.low
    if rising[1:] or falling[1:] or infinite(top) or not work.holds(make("eq", top, last)):
        raise Obstacle("the mode was not shown to be unique")
    if (rising and not work.equal(rising[0].low.value, over.low)) or (
        falling and not work.equal(falling[0].high.value, over.high if infinite(over.high) else over.high - 1)
    ):
        raise Obstacle("the mode was not shown to be unique")
    work.under(*inner).show("ratio of masses", make("iff", make("gt", ratio, 1), make("lt", x, top)), ratio)
    return top


def entropy(node: Node, term: Node, seen: Evidence, model: Model, work: Worksheet) -> Node:
    """In nats."""
    own, name = work.blank(), model.label(term)
    law = distribution(term, seen, model, own)
    inside, cells = own.apart(law.x), []
    for piece in law.pieces:
        there = inside.under(*piece.over.facts)
        there.require(make("gt" if law.discrete else "ge", piece.formula, 0))
        surprise = _expanded(-make("log", piece.formula), piece, inside)
        written = density_name([name], [law.x], seen.written, discrete=law.discrete)
        there.show("log-density", make("eq", -make("log", written), surprise))
        cells.append(Cell(piece.over.facts, surprise * piece.formula))
    if len(cells) == 1 and not seen.written:
        value = mean_by_terms(law, name, cells[0].weight.args[0], node, own)
    else:
        steps = total(cells, [law.x], frozenset([law.x] if law.discrete else []), inside)
        own.show("sum" if law.discrete else "integral", equalities(node, *steps))
        value = steps[-1]
    work.add(own.conclude(rules.Entropy(name), make("eq", node, value)))
    return value


def as_law(node: Node) -> Node:
    """Plain notation writes a law as a call."""
    law = make("law", *node.args[1:], name=node.args[0].name) if node.op == "call" else node
    return law if law_of(law) else node


def law_or_variable(node: Node, x: Node, model: Model, work: Worksheet) -> Distribution:
    """In the variable x."""
    if (law := law_of(as_law(node))) is None:
        found = distribution(node, Evidence(), model, work)
        pieces = [Piece(over._replace(x=x), substitute(formula, {found.x: x})) for over, formula in found.pieces]
        return found._replace(x=x, pieces=pieces)
    if (density := density_of(law, x)) is None or model.atoms(law.node):
        raise Obstacle("{} has no density of its own", node)
    work.require(*law.valid)
    return Distribution(x, [Piece(Range(x, *law.ends, law.discrete), density)], law.discrete, law)


def divergence(node: Node, model: Model, work: Worksheet) -> Node:
    """Kullback and Leibler's, between two laws that are each one formula. Raises Obstacle if it is infinite."""
    own, taken = work.blank(), node.free | model.parameters
    x = dummy(sym("X"), taken)
    first, second = (law_or_variable(side, x, model, own) for side in node.args[1:])
    if first.discrete != second.discrete or first.pieces[1:] or second.pieces[1:]:
        raise Obstacle("the two laws in {} are not each one formula of the same kind", node)
    (over, p), (wider, q) = first.pieces[0], second.pieces[0]
    inside = own.apart(x).under(*over.facts)
    for op, end, outer in (("ge", over.low, wider.low), ("le", over.high, wider.high)):
        if not infinite(outer) and (infinite(end) or not own.decides(make(op, end, outer))):
            raise Obstacle("{} is infinite, since the second law leaves out values of the first", node)
    inside.require(make("gt", p, 0), make("gt", q, 0))
    ratio = make("log", p / q)
    expanded = _expanded(make("log", p) - make("log", q), first.pieces[0], inside)
    name = model.label(node.args[1]) if model.atoms(node.args[1]) else fresh("X", node, *work.facts)
    inside.show("log-ratio", make("eq", ratio, expanded), name, node.args[1])
    value = mean_by_terms(first, name, expanded, node, own)
    work.add(own.conclude(rules.Divergence(node), make("eq", node, value)))
    return value
