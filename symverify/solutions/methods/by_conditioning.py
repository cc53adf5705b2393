"""Means, variances and probabilities, by conditioning."""

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.named_laws import law_of
from symverify.core.parts import MIRRORED, before_bar, chained, outermost, replaced, sole_member
from symverify.core.proof import say
from symverify.elaboration.customary_names import PHI
from symverify.solutions.displays import Line
from symverify.solutions.methods.calculations import justify
from symverify.solutions.methods.curves import Curve, resolved
from symverify.solutions.methods.densities import density
from symverify.solutions.methods.moment_methods import by_density, random_in, sought, standardized
from symverify.solutions.methods.variations import ends_of
from symverify.solutions.methods.working import Inapplicable, Working, call, dotted, eq, le, need, shown_chain
from symverify.syntax.tree import HALF, INEQUALITIES, ONE, ZERO, Node, make, num, substitute, sym


def _given(op: str, term: Node, *conditions: Node) -> Node:
    return make(op, make("given", term, *conditions))


def _hierarchy(w: Working, term: Node) -> tuple[Node, Node, Node]:
    """The variable of the term whose law is given another, that other, and the law."""
    for fact in w.facts:
        if fact.op == "sim" and fact.args[0].op == "given" and len(fact.args[0].args) == 2:
            child, parent = fact.args[0].args
            if child in random_in(w, term) and parent.op == "sym":
                return child, parent, fact.args[1]
    raise Inapplicable


def tower_rule(w: Working) -> None:
    moment = sought(w, "E", "Var", "Cov", "Corr")
    child, parent, law = _hierarchy(w, moment)
    own = [part for part in moment.args if child in random_in(w, part)]
    need(len(own) == 1)
    term, mean = own[0], w.value(_given("E", own[0], parent))
    shown = [make("eq", _given("E", term, parent), mean)]
    if moment.op in ("Var", "Corr"):
        shown.append(make("eq", _given("Var", term, parent), w.value(_given("Var", term, parent))))
    w.say("Given {}, the law of {} is {}, so", parent, child, law)
    w.show(*shown)
    if (prior := w.law(parent)) is not None:
        ops = ("E",) if moment.op == "E" and mean.ops.isdisjoint(("pow", "exp")) else ("E", "Var")
        w.say("Since {},", make("sim", parent, prior.node))
        w.show(*(make("eq", make(op, parent), w.value(make(op, parent))) for op in ops))
    if moment.op == "E":
        w.say("By the tower rule,")
        w.chain(moment, eq(make("E", shown[0].args[0])), eq(make("E", mean)), eq(w.answer()))
    elif moment.op == "Var":
        _total_variance(w, term, shown, w.answer())
    else:
        (other,) = (part for part in moment.args if part != term)
        need(random_in(w, other) == [parent])
        covariance = make("Cov", *moment.args)
        value = w.answer() if moment.op == "Cov" else w.value(covariance)
        w.say("By the tower rule,")
        both, alone = make("E", w.product(*moment.args)), make("E", term)
        w.lines(
            w.line(alone, eq(make("E", shown[0].args[0])), eq(make("E", mean)), eq(w.value(alone))),
            w.line(
                both,
                eq(make("E", w.product(other, shown[0].args[0]))),
                eq(make("E", w.tidy(other * mean))),
                eq(w.value(both)),
            ),
        )
        w.say("So")
        w.chain(covariance, eq(both - w.product(*(make("E", part) for part in moment.args))), eq(value))
        if moment.op == "Corr":
            _total_variance(w, term, shown, w.value(make("Var", term)))
            w.say("Therefore")
            spreads = [make("Var", part) for part in moment.args]
            numbers = value / make("sqrt", dotted(*map(w.value, spreads)))
            w.chain(moment, eq(covariance / make("sqrt", make("mul", *spreads))), eq(numbers), eq(w.answer()))


def _total_variance(w: Working, term: Node, conditional: list[Node], value: Node) -> None:
    (mean, own_mean), (variance, own_variance) = (equation.args for equation in conditional)
    within, between = make("E", own_variance), make("Var", own_mean)
    parents = random_in(w, own_variance)
    with w.optionally():
        need(len(parents) == 1)
        w.say("We also need the second moment,")
        second = make("E", parents[0] ** 2)
        w.chain(second, eq(make("Var", parents[0]) + make("E", parents[0]) ** 2), eq(w.value(second)), stop=",")
        w.say("which gives")
        w.chain(within, eq(_by_linearity(w, own_variance, parents[0])), eq(w.value(within)))
    w.say("By the law of total variance,")
    parts = w.value(within) + w.value(between)
    w.chain(make("Var", term), eq(make("E", variance) + make("Var", mean)), eq(within + between), eq(parts), eq(value))


def _by_linearity(w: Working, polynomial: Node, x: Node) -> Node:
    weights = w.coefficients(polynomial, x, degree=2)
    return w.tidy(weights[0] + weights[1] * make("E", x) + weights[2] * make("E", x**2))


def total_probability(w: Working) -> None:
    """Over the values of a variable that has only a few, or else as the mean of a conditional probability."""
    probability = sought(w, "P")
    event = probability.args[0]
    child, parent, law = _hierarchy(w, event)
    prior = w.law(parent)
    if prior is None or not 1 < len(prior.atoms) <= 4:
        inner = _given("P", event, parent)
        need("piecewise" not in w.value(inner).ops)
        w.say("Given {}, the law of {} is {}. By the tower rule,", parent, child, law)
        mean = make("E", w.value(inner))
        with w.optionally():
            w.chain(probability, eq(make("E", inner)), eq(mean))
            by_density(w, mean, probability, w.answer(), ())
            return
        w.chain(probability, eq(make("E", inner)), eq(mean), eq(w.answer()))
        return
    if law.name == "Normal":
        w.say("Condition on {}, and write {} for the standard normal distribution function.", parent, PHI)
    else:
        w.say("Condition on {}.", parent)
    weighted, numbers = [], []
    for point, mass in prior.atoms:
        case = make("eq", parent, point)
        own, there = substitute(event, {parent: point}).map(w.tidy), substitute(law, {parent: point}).map(w.tidy)
        if own.args[0] == -child:
            own = make(MIRRORED.get(own.op, own.op), child, w.tidy(-own.args[1]))
        conditional = _given("P", event, case)
        is_normal = (named := law_of(there)) is not None and named.node.name == "Normal" and own.args[0] == child
        steps = standardized(w, own, *there.args, case) if is_normal and own.op[0] in "lg" else []
        w.say("Given {}, the law of {} is {}" + (". Standardizing," if steps else ", so"), case, child, there)
        value = w.value(conditional)
        w.chain(conditional, eq(_given("P", own, case)), *steps, eq(value))
        weighted.append(make("mul", conditional, make("P", case)))
        numbers.append(dotted(value, w.tidy(mass)))
    w.say("By the law of total probability,")
    w.chain(probability, eq(make("add", *weighted)), eq(make("add", *numbers)), eq(w.answer()))


def bayes_formula(w: Working) -> None:
    """For events: P(B) from the P(B | A) that are given, and then P(A | B)."""
    probability, _ = w.sides("eq")
    need(probability.op == "P")
    asked = probability.args[0]
    evidence = asked.args[1] if asked.op == "given" else asked
    stated = {fact.args[0]: fact.args[1] for fact in w.facts if fact.op == "eq" and fact.args[0].op == "P"}
    likelihoods = [term for term in stated if term.args[0].op == "given" and term.args[0].args[0] == evidence]
    need(len(likelihoods) > 1)
    causes = [make("P", term.args[0].args[1]) for term in likelihoods]
    products = [make("mul", *pair) for pair in zip(likelihoods, causes, strict=True)]
    numbers = [w.product(stated[term], w.value(cause)) for term, cause in zip(likelihoods, causes, strict=True)]
    total = make("add", *numbers)
    w.say("By the law of total probability,")
    last = w.answer() if asked.op != "given" else total if total.free else w.tidy(total)
    w.chain(make("P", evidence), eq(make("add", *products)), eq(total), eq(last))
    if asked.op == "given":
        need(make("P", asked.args[0]) in causes)
        position = causes.index(make("P", asked.args[0]))
        w.say("By Bayes' formula,")
        steps = [eq(products[position] / make("P", evidence)), eq(numbers[position] / last)]
        if w.verdict.value is None or not last.free:
            steps.append(eq(w.answer()))
        w.chain(probability, *steps)


def quotient(w: Working) -> None:
    """The probability of one event given another."""
    probability, _ = w.sides("eq")
    need(probability.op == "P" and probability.args[0].op == "given" and len(probability.args[0].args) == 2)
    event, condition = probability.args[0].args
    need(event.op in INEQUALITIES and condition.op in INEQUALITIES)
    both = make("P", make("and", event, condition))
    is_inside = w.holds(make("implies", event, condition))
    joint, whole = make("P", event) if is_inside else both, make("P", condition)
    w.say("We need two probabilities" + (", as the first event implies the second." if is_inside else "."))
    top, bottom = justify(w, joint), justify(w, whole)
    need(w.are_equal(top / bottom, w.answer()))
    w.say("By the definition of conditional probability,")
    w.lines(Line(shown_chain(probability, both / whole, top / bottom, w.answer())))


def quadratic_loss(w: Working) -> None:
    """The decision with the least mean loss, if the loss is quadratic in it."""
    extremum, _ = w.sides("eq")
    need(extremum.op == "argmin" and extremum.args[0].op == "E" and not Curve(w, ZERO, *extremum.args[1:]).domain)
    risk, d = extremum.args[:2]
    loss, *conditions = risk.args[0].args if risk.args[0].op == "given" else risk.args
    weights = w.coefficients(w.expanded(loss), d, degree=2)

    def mean(term: Node) -> Node:
        inner = w.tidy(term)
        return inner if not random_in(w, inner) else _given("E", inner, *conditions) if conditions else make("E", inner)

    square, linear, constant = mean(weights[2]), mean(-weights[1] / 2), mean(weights[0])
    w.say(
        "Multiply out the loss. " + ("The posterior risk" if conditions else "The risk") + " is a quadratic in {},", d
    )
    quadratic = w.sum(w.product(d**2, square), -w.product(num(2), d, linear), constant)
    w.lines(Line(make("eq", risk, quadratic)), stop=",")
    best = linear if square == ONE else linear / square
    w.say("with a positive leading coefficient. So it is least at")
    w.lines(Line(make("eq", d, best)), checked=False)
    values = {part: justify(w, part) for part in (square, linear) if part.op == "E"}
    need(w.are_equal(replaced(best, values), sole_member(w.claim.args[1])))
    w.say("So the Bayes estimator is" if conditions else "So the best decision is")
    w.conclude(sym(f"{d.name}^*"), best, w.tidy(sole_member(w.answer())))


def linear_loss(w: Working) -> None:
    """If a miss costs in proportion to its size, at one rate on each side, the best decision is a quantile."""
    extremum, _ = w.sides("eq")
    need(extremum.op == "argmin" and extremum.args[0].op == "E" and "given" not in extremum.ops)
    (risk, d, _), variables = extremum.args, random_in(w, extremum.args[0])
    need(len(variables) == 1)
    y, r = w.unused(variables[0].name.lower(), "y", "u"), w.unused("R", "h")
    one, loss = density(w, variables[0], y), substitute(w.expanded(risk.args[0]), {variables[0]: y})
    losses = [resolved(w, loss, (make(op, y, d),)) for op in ("lt", "gt")]
    over, under = (w.tidy(sign * derivative(own, d)) for sign, own in zip((1, -1), losses, strict=True))
    need(not one.discrete and all(w.is_evident(make("gt", rate, 0)) for rate in (over, under)))
    need(w.are_equal(losses[0], over * (d - y)) and w.are_equal(losses[1], under * (y - d)))
    inside, (low, high) = tuple(substitute(c, {y: d}) for c in one.support), ends_of(y, one.support)
    cdf, level = call(make("index", sym("F"), variables[0]), d), w.tidy(under / (over + under))
    known, best = w.value(make("P", make("le", variables[0], d)), *inside), w.tidy(sole_member(w.answer()))
    need(w.are_equal(substitute(known, {d: best}), level) or w.holds(make("eq", substitute(known, {d: best}), level)))
    w.say(
        "Let {}. The loss changes its formula at {}, so split the integral there:",
        w.define(call(r, d), risk),
        make("eq", y, d),
    )
    parts = [
        w.product(rate, make("integral", w.product(miss, one.formula), y, *ends))
        for rate, miss, ends in ((over, d - y, (low, d)), (under, y - d, (d, high)))
    ]
    w.chain(call(r, d), eq(w.sum(*parts)), given=inside)
    if inside:
        w.say("Outside this range the loss only grows as {} moves away from the values of {}.", d, variables[0])
    w.say(
        "Differentiate under the integral signs. The integrands vanish at {}, so the limits add nothing:",
        make("eq", y, d),
    )
    need(w.are_equal(derivative(w.value(risk, *inside), d), (over + under) * known - under, *inside))
    slopes = (
        w.sum(w.product(over, cdf), -w.product(under, 1 - cdf)),
        w.sum(w.product(w.tidy(over + under), cdf), -under),
    )
    w.lines(Line(shown_chain(call(r, d, 1), *slopes)), checked=False)
    w.say("The distribution function {} never decreases, so {} is convex. It is least where", cdf.args[0], r)
    quantile = say("median") if canonical(level) == HALF else say("{}-quantile", level)
    w.say("{}, that is, at the {} of {}.", make("eq", cdf, level), quantile, variables[0])
    w.say("Solving {} gives", chained(make("eq", cdf, known), make("eq", known, level)))
    w.conclude(sym(f"{d.name}^*"), best)


def orthogonality(w: Working) -> None:
    """A mean square, split at the mean or the conditional mean."""
    left, right = w.sides("eq", "le")
    error = right if w.claim.op != "eq" else left
    need(w.claim.op != "eq" or not right.ops.isdisjoint(("E", "Var")) or "given" in left.ops or w.verdict.value is None)
    need(error.op == "E" and error.args[0].op == "pow" and error.args[0].args[1].value == 2)
    difference = error.args[0].args[0]
    need(difference.op == "add" and len(difference.args) == 2 and difference.args[1].op == "neg")
    one, other = difference.args[0], difference.args[1].args[0]
    means = (part for part in w.claim.walk() if part.op == "E" and part.args[0].op == "given")
    centre = next((mean for mean in means if mean.args[0].args[0] in (one, other)), None)
    if centre is None:
        spreads = [part.args[0] for part in outermost(make("tuple", w.claim, *w.facts), ("Var",))]
        centre = make("E", other if other in spreads and one not in spreads else one)
    variable = before_bar(centre.args[0])
    guess = other if variable == one else one
    need(guess != centre)
    noise, offset = variable - centre, centre - guess
    cross = make("E", make("mul", noise, offset))
    squares = make("E", noise**2), make("E", offset**2) if centre.args[0].op == "given" else offset**2
    w.say("Add and subtract {}, and multiply out the square:", centre)
    w.chain(error, eq(make("E", w.sum(noise, offset) ** 2)), eq(make("add", squares[0], 2 * cross, squares[1])))
    if centre.args[0].op == "given":
        conditions = centre.args[0].args[1:]
        w.say("The cross term vanishes. Its second factor is known given {}, so by the tower rule", conditions[0])
        inner = _given("E", noise, *conditions)
        w.chain(cross, eq(make("E", make("mul", inner, offset))), eq(ZERO), stop=",")
    else:
        w.say("The cross term vanishes. Its second factor is a constant, so")
        inner = make("E", noise)
        w.chain(cross, eq(make("mul", offset, inner)), eq(ZERO), stop=",")
    need(w.holds(make("eq", inner, 0)))
    w.say("because {}. Hence", make("eq", inner, 0))
    if w.claim.op == "eq":
        w.chain(error, eq(make("add", *squares)), eq(w.answer()))
    else:
        need(w.holds(make("eq", squares[0], left)))
        w.chain(left, le(make("add", *squares), "a square is not negative"), eq(error))
