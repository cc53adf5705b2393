"""Maximum likelihood, the method of moments, and the Fisher information."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement, permutations

from symverify.calculation.conditioning import Evidence
from symverify.calculation.expected_values import means
from symverify.calculation.isolation import spans
from symverify.calculation.joint_densities import density_name, dummy
from symverify.calculation.likelihoods import likelihood
from symverify.calculation.sample_terms import Numbers, monomials, total_of
from symverify.calculation.stated_laws import Model, Sample
from symverify.calculation.turning_points import best_point
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import add, canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.logic import elementary
from symverify.core.named_laws import POINT
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, by_branches, free_in, made_strict, replaced
from symverify.core.polynomials import assemble
from symverify.syntax.tree import (
    FALSE,
    INFINITY,
    INTEGERS,
    ONE,
    ZERO,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)

_MOST_PARAMETERS = 3
_HIGHEST_MOMENT = 4
_JUMPS = frozenset({"piecewise", "indicator", "sign", "floor", "ceil"})


def _data(targets: Sequence[Node], model: Model) -> Sample:
    """The sample whose law has these parameters. One observation is a sample of size 0, as `likelihood` has it."""
    wanted = free_in(*targets)
    copied = [sample.one.cells for sample in model.samples]
    singles = (Sample(f.names[0], ZERO, f.renamed({f.names[0]: POINT})) for f in model.factors)
    data = [*model.samples, *(single for single in singles if single.one.cells not in copied)]
    found = [sample for sample in data if wanted & free_in(*sample.one.formulas)]
    if len(found) != 1 or found[0].one.names[1:] or found[0].one.parents:
        raise Obstacle("{} is not the parameter of exactly one sample", bundled(targets))
    own = free_in(*found[0].one.formulas) - {POINT}
    if not wanted <= own or any(own & free_in(*other.one.formulas) for other in data if other != found[0]):
        raise Obstacle("{} does not belong to the law of {} alone", bundled(targets), found[0].head)
    if any(
        part.op == "index" for node in (*targets, *found[0].one.formulas) for part in node.walk() if part.free & wanted
    ):
        raise Obstacle("a parameter that is estimated needs a plain name")
    return found[0]


def _unknown(targets: Sequence[Node], sample: Sample, model: Model, work: Worksheet) -> list[Node]:
    """The parameters asked for come last. The others are unknown too, but for counts and those said to be known."""
    wanted, entries = free_in(*targets), [p for node in sample.one.formulas for p in node.walk() if p.op == "index"]
    others = free_in(*sample.one.formulas) - wanted - model.known - free_in(POINT, sample.size, *entries)
    fixed = free_in(*(fact for fact in work.facts if fact.op == "eq"))
    return [*(x for x in ordered(others - fixed) if not work.holds(make("in", x, INTEGERS))), *ordered(wanted)]


def _interior(sample: Sample, work: Worksheet, unknown: frozenset[Node]) -> Worksheet:
    valid = sample.one.law.valid if sample.one.law else ()
    return work.knowing(*(made_strict(condition) for condition in valid if condition.free & unknown))


def maximum_likelihood(node: Node, model: Model, work: Worksheet) -> Node:
    """On the samples for which the likelihood has a maximum. Those are noted among the provisos."""
    targets = node.args[1:]
    sample = _data(targets, model)
    unknown, own = _unknown(targets, sample, model, work), work.blank()
    if unknown[_MOST_PARAMETERS:]:
        raise Obstacle("the law of {} has too many unknown parameters", sample.head)
    letters, inside = frozenset(unknown), _interior(sample, own, frozenset(unknown))
    numbers = Numbers(model, inside)
    data = likelihood(sample, sample.size, letters, numbers, model, inside)
    name = make("call", sym("ell"), *unknown[::-1])
    shown = own.under(*data.constraints)
    shown.show("likelihood", make("define", make("call", sym("L"), *unknown[::-1]), data.written), *data.constraints)
    shown.show("log-likelihood", make("define", name, add(canonical(numbers.written(data.logarithm)), data.constant)))
    space = tuple(c for fact in work.facts for c in conjuncts(elementary(fact)) if c.free & letters) + data.constraints
    sheet = own.apart(*unknown).blank().knowing(*numbers.facts(letters))

    def search(order: Sequence[Node], sheet: Worksheet) -> Node:
        found = _profiled(data.logarithm, order, space, name, sample, sheet)
        values = dict(zip(ordered(unknown), found, strict=False))
        return sheet.tidy(substitute(bundled(targets), values)) if found else FALSE

    symbols = free_in(data.logarithm, *space, *sheet.facts) - letters
    for order in permutations(unknown):
        outcomes = sheet.outcomes(symbols, partial(search, order))
        if not any(isinstance(outcome, NoMethod) for _, outcome in outcomes):
            break
    else:
        raise Obstacle("the maximum of the likelihood {} was not found", numbers.written(data.logarithm))
    found = [(case, *outcome) for case, outcome in outcomes if isinstance(outcome, tuple) and outcome[0] != FALSE]
    if not found:
        raise Obstacle("the likelihood has no maximum")
    if len(found) < len(outcomes):
        work.provisos.append(numbers.written(proviso := any_of(all_of(case) for case, _, _ in found)))
        sheet.show("existence", proviso, proviso)
        sheet = sheet.under(proviso)
    value = numbers.written(sheet.joined(node, found))
    own.take(sheet)
    proof = own.conclude(rules.MaximumLikelihood(bundled(targets)), make("eq", node, value))
    work.add(proof.map(numbers.written))
    return value


def _profiled(
    function: Node, order: Sequence[Node], space: Facts, name: Node, sample: Sample, work: Worksheet
) -> list[Node]:
    """The maximizer, in the order of the symbols, taken over one parameter after another. Empty if there is none."""
    values: dict[Node, Node] = {}
    for place, x in enumerate(order, 1):
        whole = make("in", x, INTEGERS)
        others = work.knowing(*(condition for condition in space if x not in condition.free))
        own = tuple(condition for condition in space if x in condition.free and condition != whole)
        point = best_point(function, x, own, others, name=name, has_limits=sample.one.law is not None)
        if whole in space and (point is None or not others.holds(make("in", point, INTEGERS))):
            raise NoMethod
        if point is None:
            return []
        values = {**{y: substitute(value, {x: point}) for y, value in values.items()}, x: point}
        space = tuple(condition for condition in space if x not in condition.free)
        function, name = substitute(function, {x: point}), substitute(name, {x: point})
        if order[place:]:
            function = others.tidy(function)
            work.show("profile", make("eq", x, point), x)
    return [values[x] for x in ordered(order)]


def method_of_moments(node: Node, model: Model, work: Worksheet) -> Node:
    """From the lowest moments that tell something new."""
    targets = node.args[1:]
    sample = _data(targets, model)
    unknown, own = _unknown(targets, sample, model, work), work.blank()
    if sample.size == INFINITY:
        raise Obstacle("the size of the sample is not given")
    numbers, letters = Numbers(model, own), frozenset(unknown)
    one = sample.first
    space = tuple(c for fact in work.facts for c in conjuncts(elementary(fact)) if c.free & letters)
    values: dict[Node, Node] = {}
    for k in range(1, _HIGHEST_MOMENT + 1):
        if len(values) == len(unknown):
            break
        (moment,) = means([canonical(one**k)], Evidence(), model, own)
        power = canonical(POINT**k)
        average = one**k if sample.size == ZERO else total_of(sample, power, sample.size) / sample.size
        observed, left = numbers.plain(average), own.tidy(substitute(moment, values))
        if free := [x for x in unknown if x in left.free]:
            own.show("match moment", make("eq", moment, observed))
            x, root = _root(
                make("eq", left, observed), free, space, own.apart(*unknown).knowing(*numbers.facts(letters))
            )
            values = {**{y: substitute(value, {x: root}) for y, value in values.items()}, x: root}
            space = tuple(substitute(condition, {x: root}) for condition in space)
    if len(values) < len(unknown):
        raise Obstacle("the moments do not determine {}", bundled(targets))
    sheet = own.apart(*unknown).knowing(*numbers.facts(letters))
    value = sheet.tidy(substitute(bundled(targets), values))
    needs = (*(c for root in values.values() for c in conditions(root)), *space)
    work.provisos.extend(numbers.written(condition) for condition in needs if not sheet.holds(condition))
    own.show("solve moments", make("eq", node, value))
    work.add(own.conclude(rules.MethodOfMoments(bundled(targets)), make("eq", node, value)).map(numbers.written))
    return numbers.written(value)


def _root(equation: Node, unknown: Sequence[Node], space: Facts, work: Worksheet) -> tuple[Node, Node]:
    """A parameter, and the one formula for it that the equation leaves."""
    for x in unknown:
        try:
            found = list(spans((*space, equation), x, work))
        except NoMethod:
            continue
        # Where a coefficient happens to vanish, the equation says nothing.
        usual = [span for span in found if span.is_point or all(part.op != "eq" for part in span.conditions)]
        if len({span.low.value for span in usual}) == 1 and all(span.is_point for span in usual):
            return x, usual[0].low.value
    raise Obstacle("{} could not be solved", equation)


def _scores(node: Node, model: Model, own: Worksheet) -> list[Node]:
    """Of the first observation, one for each parameter."""
    targets = node.args[1:]
    sample = _data(targets, model)
    letters = free_in(*targets)
    if any(condition.free & letters for cell in sample.one.cells for condition in cell.conditions):
        raise Obstacle("the support depends on {}, so there is no Fisher information", bundled(targets))
    if len(letters) != len(targets) or any(len(target.free) != 1 for target in targets):
        raise Obstacle("each argument of {} must be a function of its own parameter", node)
    own.require(*(fact for fact in _interior(sample, own, letters).facts if fact not in own.facts))
    one = sample.first
    return [_score(target, sample, one, model, own) for target in targets]


def score(node: Node, model: Model, work: Worksheet) -> Node:
    return bundled(_scores(node, model, work))


def fisher_information(node: Node, model: Model, work: Worksheet) -> Node:
    """Of one observation: a number for one parameter, and a matrix for several."""
    targets, own = node.args[1:], work.blank()
    scores = _scores(node, model, own)
    pairs = list(combinations_with_replacement(range(len(scores)), 2))
    products = [scores[i] ** 2 if i == j else scores[i] * scores[j] for i, j in pairs]
    found = dict(zip(pairs, means(products, Evidence(), model, own), strict=True))
    rows = [make("tuple", *(found[min(i, j), max(i, j)] for j in range(len(scores)))) for i in range(len(scores))]
    value = make("matrix", *rows) if scores[1:] else found[0, 0]
    work.add(own.conclude(rules.FisherInformation(bundled(targets)), make("eq", node, value)))
    return value


def _score(target: Node, sample: Sample, one: Node, model: Model, work: Worksheet) -> Node:
    """At the observation `one`."""
    (theta,), x, branches = target.free, dummy(sample.head, model.parameters), list[tuple[Node, Node]]()
    work.require(*smoothness(target, theta), make("ne", speed := derivative(target, theta), 0))
    for cell in sample.one.renamed({POINT: x}).cells:
        inside = work.apart(x).under(*cell.conditions)
        inside.require(make("gt", cell.weight, 0))
        logarithm = make("log", cell.weight)
        for condition in smoothness(logarithm, theta):
            # A kink whose place depends on the observation is met with probability 0, if the law has a density.
            is_kink = condition.op == "ne" and x in condition.free and cell.weight.ops.isdisjoint(_JUMPS)
            if sample.one.discrete or not is_kink:
                inside.require(condition)
        expanded = assemble(monomials(logarithm, inside, theta)) if "abs" not in logarithm.ops else logarithm
        score = inside.tidy(derivative(expanded, theta) / speed)
        if "derivative" in score.ops:
            raise Obstacle("the density is not differentiable in {}", theta)
        name = make("log", density_name([one], [x], discrete=sample.one.discrete))
        inside.show("log-density", make("eq", name, expanded))
        deriv = make("derivative", name, theta)
        inside.show("score", make("eq", deriv if speed == ONE else deriv / speed, score), target)
        branches.append((replaced(score, {x: one}), replaced(all_of(cell.conditions), {x: one})))
    return by_branches(branches)
