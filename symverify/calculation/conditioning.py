"""The law of a random term, given some evidence: marginal, transformed, conditional or posterior."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from symverify.budget import share
from symverify.calculation.factorization import joint
from symverify.calculation.iterated_integrals import Cell, Piece, iterated, pieces_of, stages, total
from symverify.calculation.joint_densities import Joint, density_name, dummy
from symverify.calculation.likelihoods import Likelihood, likelihood
from symverify.calculation.recognition import density_of, named
from symverify.calculation.sample_terms import Numbers, ancestry, rank_of, standard_form
from symverify.calculation.stated_laws import Factor, Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical
from symverify.core.named_laws import Law
from symverify.core.no_method import NoMethod
from symverify.core.parts import chained, coordinates, counting, equalities, free_in, replaced, summed
from symverify.core.polynomials import separate
from symverify.elaboration.running_subscripts import listed
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.normal_forms import factor
from symverify.syntax.tree import ONE, TRUE, Facts, Node, all_of, any_of, conjuncts, is_formula, make, substitute, sym


class Evidence(NamedTuple):
    """Random terms at given values, events, and a whole sample with the `parents` of its law."""

    written: tuple[Node, ...] = ()
    values: tuple[tuple[Node, Node], ...] = ()
    events: Facts = ()
    sample: Likelihood | None = None
    parents: tuple[Node, ...] = ()

    def of(self, op: str, *terms: Node) -> Node:
        """E, Var or the like of these terms, given the evidence."""
        return make(op, *terms[:-1], make("given", terms[-1], *self.written) if self.written else terms[-1])


class Distribution(NamedTuple):
    """`pieces` are a density or masses in `x`."""

    x: Node
    pieces: Sequence[Piece]
    discrete: bool
    law: Law | None = None

    def of(self, name: Node) -> Joint:
        cells = tuple(Cell(piece.over.facts, piece.formula, (self.x,)) for piece in self.pieces)
        return Joint((name,), (self.x,), frozenset([self.x] if self.discrete else []), cells)


def observing(
    term: Node, conditions: Sequence[Node], model: Model, work: Worksheet, find: Callable[[Evidence, Worksheet], Node]
) -> Node:
    """What `find` gives, as a term in the random terms among the conditions."""
    conditions = [part for item in conditions for part in conjuncts(*coordinates(item))]
    numbers, points = Numbers(model, work), dict[Node, Node]()
    if len(conditions) > 1 and (sample := model.sample_of(conditions[0])) and listed(make("tuple", *conditions))[0]:
        ends, parents = listed(make("tuple", *conditions))[1], sample.one.parents
        others = [atom for atom in _targets(term, model, work) if atom not in parents]
        later = [make("gt", x.args[1], ends[-1]) for x in others if x.op == "index" and model.sample_of(x) == sample]
        if ends[0] != ONE or not ends[1:] or len(later) < len(others) or any(map(rank_of, others)) or not parents:
            raise Obstacle("given a sample, only its parameters and its later terms have a method")
        work.require(*counting(ends[1]), *later, *sample.includes(ends[1]))
        inside = work.knowing(*ancestry(model, parents))
        data = likelihood(sample, ends[1], free_in(*parents), numbers, model, inside)
        evidence, known = Evidence(tuple(conditions), sample=data, parents=parents), numbers.facts(free_in(*parents))
    else:
        for part in (part for part in conditions if not is_formula(part)):
            taken = {*model.parameters, *model.letters, *term.free, *points.values()}
            points[part] = dummy(model.label(part), taken, "szuvw")
        conditions = [make("eq", part, points[part]) if part in points else part for part in conditions]
        evidence = _evidence(conditions, model, work)
        work = work.apart(*points.values())
        known = (support(list(points.items()), model, work),) if points else ()
    own = work.blank().knowing(*known)
    symbols = (term.free | model.parameters | free_in(*own.facts, *evidence.written)) - model.letters
    value = own.in_cases(term, symbols.union(numbers.symbols.values()), lambda sheet: find(evidence, sheet))
    work.under(*(known if points else ())).take(own, numbers.written)
    return replaced(numbers.written(value), {x: part for part, x in points.items()})


def _targets(term: Node, model: Model, work: Worksheet) -> tuple[Node, ...]:
    """The random terms in what stands before the bar."""
    if term.op == "given":
        return _targets(term.args[0], model, work)
    if "given" in term.ops:
        return tuple(atom for arg in term.args for atom in _targets(arg, model, work))
    return model.atoms(standard_form(term, model, work))


def _evidence(conditions: Sequence[Node], model: Model, work: Worksheet) -> Evidence:
    values, events = [], []
    for condition in (standard_form(part, model, work) for part in conditions):
        sides = sorted(condition.args, key=lambda side: not model.atoms(side))
        if condition.op == "eq" and model.atoms(sides[0]) and not model.atoms(sides[1]):
            values.append((sides[0], sides[1]))
        else:
            events.append(condition)
    shown = tuple(part.map(model.label) for part in conditions)
    return Evidence(shown, tuple(values), tuple(events))


def _changed(whole: Joint, term: Node, name: Node, taken: set[Node], work: Worksheet) -> tuple[Joint, Node]:
    """With a variable for the term."""
    if (x := whole.variable_of(term)) is not None:
        return whole, x
    t = dummy(name, {*taken, *whole.variables, *free_in(*(cell.weight for cell in whole.cells))})
    return whole.with_variable(term, t, work.apart(t)), t


def support(points: Sequence[tuple[Node, Node]], model: Model, work: Worksheet) -> Node:
    """That these random terms can have these values together."""
    terms, own = [standard_form(term, model, work) for term, _ in points], work.blank()
    taken = {*model.parameters, *free_in(*terms) - model.letters, *(x for _, x in points)}
    if not (atoms := model.atoms(*terms)):
        raise NoMethod("no law is stated for {}", terms[0])
    whole, letters = joint(atoms, model, own, taken), []
    for term in terms:
        whole, t = _changed(whole, term, ONE, taken, own.apart(*whole.variables))
        letters.append(t)
    own = own.apart(*whole.variables)
    cells = [Cell(cell.conditions, cell.weight) for cell in whole.cells]
    parts = iterated(cells, [x for x in reversed(whole.variables) if x not in letters], whole.discrete, own)
    regions = [all_of(part.conditions) for part in parts]
    if len(letters) == 1:
        with suppress(NoMethod):
            pieces = pieces_of(parts, letters[0], own, discrete=letters[0] in whole.discrete)
            regions = [all_of(over.facts) for over in _hulls([piece.over for piece in pieces])]
    return replaced(any_of(dict.fromkeys(regions)), dict(zip(letters, (x for _, x in points), strict=True)))


def _hulls(ranges: Sequence[Range]) -> list[Range]:
    found: list[Range] = []
    for over in ranges:
        if found and canonical(found[-1].high + int(over.whole)) == over.low:
            found[-1] = found[-1]._replace(high=over.high)
        else:
            found.append(over)
    return found


def conditioned(
    terms: Sequence[Node], evidence: Evidence, model: Model, work: Worksheet, *beside: Node
) -> tuple[Joint, Worksheet]:
    """A multiple of the joint density of the atoms in the terms, and the sheet on which to integrate it."""
    sources = (*(node for pair in evidence.values for node in pair), *evidence.events)
    taken = {*model.parameters, *(free_in(*terms, *sources, *beside) - model.letters)}
    taken |= {x for _, point in evidence.values for x in point.free}
    whole = joint(model.atoms(*evidence.parents, *terms, *sources), model, work, taken)
    work = work.apart(*whole.variables)
    if (data := evidence.sample) is not None:
        values = {parent: whole.variable_of(parent) or parent for parent in evidence.parents}
        weight = replaced(make("exp", data.logarithm), values)
        cells = tuple(cell._replace(weight=cell.weight * weight) for cell in whole.cells)
        whole = whole._replace(cells=cells).restricted(all_of(data.constraints))
    for event in evidence.events:
        list(whole.carrying(make("indicator", event), work))
        whole = whole.restricted(event)
    for term, point in evidence.values:
        if all(value.free.isdisjoint(whole.variables) for _, value in whole.carrying(term, work)):
            raise Obstacle("{} is determined by the other values", term)
        whole, t = _changed(whole, term, ONE, taken, work)
        if t not in whole.discrete:
            edges = [part for cell in whole.cells for part in cell.conditions if part.free & {*whole.variables} == {t}]
            work.generic.extend(replaced(make("ne", *edge.args), {t: point}) for edge in edges if edge.op != "in")
        whole = whole.at(t, point)
    return whole, work


def normalizer(whole: Joint, evidence: Evidence, work: Worksheet) -> Node:
    """The probability or the density of the evidence, which is shown to be positive."""
    if not evidence.written:
        return ONE
    steps = total(whole.cells, whole.variables, whole.discrete, work)
    if not work.decides(make("gt", steps[-1], 0)):
        raise Obstacle("{} has probability 0", all_of(evidence.written))
    work.show("evidence", equalities(*steps))
    return steps[-1]


def distribution(term: Node, evidence: Evidence, model: Model, work: Worksheet, *beside: Node) -> Distribution:
    """In a variable that is no constant of the terms `beside` it."""
    name, term = model.label(term), standard_form(term, model, work)
    if not model.atoms(term):
        raise Obstacle("{} is not random", name)
    own = work.blank()
    whole, inside = conditioned([term], evidence, model, own, *beside)
    taken = {*model.parameters, *free_in(term, *beside, *evidence.written) - model.letters}
    changed, x = _changed(whole, term, name, taken, inside)
    inside = inside.apart(x)
    found = changed.marginal(x, inside)
    law = Distribution(x, [piece for piece, _ in found], x in changed.discrete)
    rule: type[rules.Method] = rules.MarginalLaw
    if evidence.written:
        is_prior = any(term in _law_of(y, model).parents for y in model.atoms(*(y for y, _ in evidence.values)))
        rule = rules.BayesRule if evidence.sample or is_prior else rules.ConditionalLaw
        law = (_posterior if rule is rules.BayesRule else _conditional)(name, law, found, evidence, inside)
    elif whole is changed and len(whole.variables) == 1:
        # The law is given, or the lines that find it have been written.
        work.take(own)
        return law._replace(law=named(law.pieces, inside) if own.lines else _law_of(term, model).law)
    else:
        if whole is not changed:
            rule = rules.Convolution if canonical(term).op == "add" and whole.variables[1:] else rules.ChangeOfVariables
        if rule is rules.ChangeOfVariables and not law.discrete and _by_cdf(name, term, law, whole, inside):
            rule = rules.DistributionFunction
        else:
            for piece, steps in found:
                statement = equalities(density_name([name], [x], discrete=law.discrete), *steps)
                inside.under(*piece.over.facts).show("value", statement)
        law = law._replace(law=named(law.pieces, inside))
    subject = make("given", name, *evidence.written) if evidence.written else name
    if law.law is not None:
        own.show("kernel" if rule is rules.BayesRule else "named law", make("sim", subject, law.law.node))
    work.add(own.conclude(rule(name), own.lines[-1].statement if own.lines else TRUE))
    return law


def independence(first: Node, second: Node, model: Model, work: Worksheet) -> Node:
    """A formula that holds exactly if the law of the first term, given the second, is its own law."""
    alone = distribution(first, Evidence(), model, work)

    def compare(seen: Evidence, own: Worksheet) -> Node:
        law = distribution(first, seen, model, own)
        same = (
            own.knowing(*a.over.facts).equal(substitute(b.formula, {law.x: alone.x}), a.formula)
            and own.equal(a.over.low, b.over.low)
            and own.equal(a.over.high, b.over.high)
            for a, b in zip(alone.pieces, law.pieces, strict=False)
        )
        if (law.discrete, len(law.pieces)) != (alone.discrete, len(alone.pieces)) or not all(same):
            raise Obstacle("the law of {} was not shown to be the same given {}", first, second)
        return TRUE

    return observing(make("given", first, second), [second], model, work, compare)


def _law_of(atom: Node, model: Model) -> Factor:
    """Of a variable, or of one term of the sample of a statistic."""
    sample = model.sample_of(atom)
    return sample.one if sample else next(factor for factor in model.factors if atom in factor.names)


def _by_cdf(name: Node, term: Node, law: Distribution, whole: Joint, work: Worksheet) -> bool:
    """Write the lines that find the same density from the distribution function, if that has a closed form."""
    x, own = law.x, work.blank()
    event = make("le", term, x)

    def attempt() -> bool:
        for over, density in law.pieces:
            inside = own.under(*over.facts)
            steps = total(whole.restricted(event).cells, whole.variables, whole.discrete, inside)
            cdf = make("call", make("index", sym("F"), name), x)
            inside.show("cdf", equalities(cdf, make("P", event), *steps))
            deriv = make("derivative", steps[-1], x)
            inside.show("derivative of cdf", equalities(density_name([name], [x], discrete=False), deriv, density))
        return True

    with suppress(NoMethod):
        if share(1 / 3, attempt):
            work.take(own)
            return True
    return False


def _normalized(law: Distribution, evidence: Evidence, work: Worksheet) -> tuple[Distribution, list[Node]]:
    steps = stages(summed([over.operator(formula) for over, formula in law.pieces]), work)
    positive = (work.knowing(*over.facts).holds(make("gt", formula, 0)) for over, formula in law.pieces)
    if not law.pieces or not ((all(positive) and not law.pieces[1:]) or work.decides(make("gt", steps[-1], 0))):
        raise Obstacle("{} is outside the support, or has probability 0", all_of(evidence.written))
    pieces = [Piece(over, work.knowing(*over.facts).tidy(formula / steps[-1])) for over, formula in law.pieces]
    return law._replace(pieces=pieces), steps


def _conditional(
    name: Node, kernel: Distribution, found: list[tuple[Piece, list[Node]]], evidence: Evidence, work: Worksheet
) -> Distribution:
    law, steps = _normalized(kernel, evidence, work)
    if evidence.events or law.discrete:
        chance = make("P", all_of(evidence.written)) if not evidence.values or law.discrete else None
    else:
        chance = density_name(*zip(*(part.args for part in evidence.written), strict=True), discrete=False)
    work.show("evidence", equalities(*filter(None, [chance]), *steps))
    for (piece, _), (over, density) in zip(found, law.pieces, strict=True):
        written = density_name([name], [law.x], evidence.written, discrete=law.discrete)
        work.under(*over.facts).show("quotient", equalities(written, piece.formula / steps[-1], density))
    return law._replace(law=named(law.pieces, work))


def _posterior(
    name: Node, kernel: Distribution, found: list[tuple[Piece, list[Node]]], evidence: Evidence, work: Worksheet
) -> Distribution:
    x, written = kernel.x, density_name([name], [kernel.x], evidence.written, discrete=kernel.discrete)
    if (data := evidence.sample) is not None:
        there = work.knowing(*(fact for over, _ in kernel.pieces[:1] for fact in over.facts))
        _, shape = separate(factor(make("exp", data.logarithm), there.facts), x)
        work.under(*data.constraints).show("likelihood kernel", make("propto", data.written, shape))
    pieces = []
    for piece, steps in found:
        inside = work.under(*piece.over.facts)
        size, shape = separate(canonical(piece.formula), x)
        if not inside.holds(make("gt", size, 0)):
            shape = piece.formula
        pieces.append(Piece(piece.over, piece.formula if found[1:] else shape))
        links = [make("propto", written, steps[0]), make("propto", steps[0], pieces[-1].formula)]
        inside.show("prior times likelihood", chained(*links) if steps[0] != pieces[-1].formula else links[0])
    if (law := named(pieces, work)) is not None:
        return kernel._replace(pieces=[Piece(pieces[0].over, density_of(law, x) or ONE)], law=law)
    posterior, steps = _normalized(kernel._replace(pieces=pieces), evidence, work)
    work.show("normalizing constant", equalities(*steps))
    for over, density in posterior.pieces:
        work.under(*over.facts).show("posterior", make("eq", written, density))
    return posterior
