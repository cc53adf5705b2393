"""Means, variances and probabilities under a named law, and of statistics of a sample."""

from symverify.core.algebra import canonical, factors, terms
from symverify.core.derivative import derivative
from symverify.core.named_laws import POINT, Law
from symverify.core.parts import before_bar, outermost, replaced, summed
from symverify.core.proof import Phrase, say
from symverify.elaboration.customary_names import PHI
from symverify.prover import normal_forms
from symverify.prover.extent import between
from symverify.solutions.displays import Line
from symverify.solutions.methods.calculations import justify
from symverify.solutions.methods.curves import kinks, resolved
from symverify.solutions.methods.evaluations import neat, value_of
from symverify.solutions.methods.integration_methods import evaluation
from symverify.solutions.methods.working import Link, Working, call, dotted, eq, need, required, shown_chain
from symverify.stats.customary import cost
from symverify.syntax.tree import INEQUALITIES, INFINITY, ONE, ZERO, Facts, Node, make, ordered, substitute


def sought(w: Working, *ops: str) -> Node:
    """The left side of the claim, which must be one of these operators, with no condition."""
    left, _ = w.sides("eq")
    need(left.op in ops and "given" not in left.ops)
    return left


def random_in(w: Working, term: Node) -> list[Node]:
    """The symbols of the term that have a law, outright or given others."""
    subjects = [fact.args[0] for fact in w.facts if fact.op in ("sim", "iid")]
    random = {x for subject in subjects for x in before_bar(subject).free}
    sizes = {part.args[1] for subject in subjects for part in subject.walk() if part.op == "index"}
    return ordered(w.expanded(term).free & (random - sizes))


def _only_law(w: Working, term: Node) -> tuple[Node, Law]:
    variables = random_in(w, term)
    need(len(variables) == 1 and "index" not in w.expanded(term).ops)
    return variables[0], required(w.law(variables[0]))


def integration(w: Working) -> None:
    moment = sought(w, "E", "Var")
    if moment.op == "E":
        by_density(w, moment, moment, w.answer(), (), in_full=True)
        return
    first, second = make("E", moment.args[0]), make("E", moment.args[0] ** 2)
    mean, square = w.value(first), w.value(second)
    by_density(w, first, first, mean, ())
    by_density(w, second, second, square, (), again=True)
    w.say("So")
    w.chain(moment, eq(second - first**2), eq(square - mean**2), eq(w.answer()))


def by_density(
    w: Working,
    mean: Node,
    name: Node,
    value: Node,
    given: Facts,
    only_split: bool = False,
    again: bool = False,
    in_full: bool = False,
) -> None:
    """E g(X) as the integral of g against the density, split where the formula of g changes, or as a sum.

    With `in_full`, it is given up unless the way to evaluate that can be told.
    """
    variable, law = _only_law(w, mean)
    x = w.unused(*("kjx" if law.discrete else (variable.name.lower(), "x", "u")))
    body, density = substitute(w.expanded(mean.args[0]), {variable: x}), law.formula("density")
    if density is None:
        parts = [dotted(w.tidy(substitute(body, {x: point})), w.tidy(mass)) for point, mass in law.atoms]
        w.say("Likewise" if again else "Weight each value by its probability:")
        w.chain(name, eq(make("add", *parts)), eq(value), given=given)
        return
    density, (low, high) = w.tidy(substitute(density, {POINT: x})), map(w.tidy, law.ends)
    inside = between(x, low, high)
    with w.supposing(*given):
        cuts = kinks(w, body, x, inside)
        need(cuts or not only_split)
        need(not cuts or not law.discrete)
        integrals = []
        for start, end in zip((low, *cuts), (*cuts, high), strict=True):
            where = between(x, start, end)
            part = resolved(w, body, where)
            integrand = _times(part if part == body else w.tidy(part, *where), density)
            if part != ZERO:
                integrals.append(make("sum" if law.discrete else "integral", integrand, x, start, end))
        values = [value_of(w, integral) for integral in integrals]
    kind = "mass function" if law.discrete else "density"
    if again:
        w.say("Likewise")
    elif cuts:
        need(len(cuts) == 1)
        w.say("Integrate against the density. {}", _switch(w, body, x, cuts[0], given))
    else:
        w.say(f"The {kind} of {{}} is {{}} on {{}}.", variable, density, _support(low, high, law.discrete))
        w.say("Sum against it:" if law.discrete else "Integrate against it:")
    total = summed(integrals)
    found = evaluation(w, total if cuts else neat(w, total))
    need(found.sides or cuts or not in_full)
    steps = [neat(w, total)] if not cuts and cost(neat(w, total)) < cost(total) - 1 else []
    if not cuts or total.size < 40:
        steps += found.sides
    need(w.holds(make("eq", name, total), *given) and w.holds(make("eq", total, value), *given))
    is_told = steps[-1:] == list(found.sides[-1:])
    w.qualify(found.how if is_told else Phrase())
    w.lines(Line(shown_chain(name, total, *steps, *([w.sum(*values)] if values[1:] else []), value), given=given))
    w.say("{}", found.remark if is_told else Phrase())


def _switch(w: Working, body: Node, x: Node, cut: Node, given: Facts) -> Phrase:
    """Why the integral is split at this point."""
    for part in (part for part in body.walk() if part.op in ("min", "max") and len(part.args) == 2):
        for order in (make("le", *part.args), make("le", *part.args[::-1])):
            if canonical(part.args[0]) != x != canonical(part.args[1]) and w.holds(
                make("iff", order, make("le", x, cut)), *given
            ):
                return say("We have {} exactly when {}, so split the integral there:", order, make("le", x, cut))
    return say("The integrand changes its formula at {}, so split the integral there:", make("eq", x, cut))


def _support(low: Node, high: Node, discrete: bool) -> Node:
    if discrete:
        return make("set", low, canonical(low + 1), make("dots"), *([high] if high != INFINITY else []))
    return make("interval", low, high, name="()")


def _times(one: Node, other: Node) -> Node:
    if ONE in (one, other):
        return other if one == ONE else one
    return Node("mul", (*factors(one), *factors(other)), span=(0, 0))


def generating_function(w: Working) -> None:
    """The mean and the variance of a count, from the derivatives of its generating function at 0."""
    moment = sought(w, "E", "Var")
    variable, law = _only_law(w, moment)
    need(law.discrete and not law.atoms and moment.args[0] in (variable, variable**2) and moment.size < 5)
    need(moment.op == "E" or moment.args[0] == variable)
    t, m = w.unused("t", "s"), w.unused("M", "G")
    mgf = make("E", make("exp", t * variable))
    near = near_zero(w, mgf, t)
    closed = w.value(mgf, *near)
    by_density(w, mgf, mgf, closed, near)
    w.define(call(m, t), closed)
    w.say("Call this moment generating function {}. Its derivatives at 0 are the moments:", call(m, t))
    deriv, lines = closed, []
    for order in range(1, 2 if moment == make("E", variable) else 3):
        deriv = w.tidy(derivative(deriv, t))
        power = make("E", variable**order if order > 1 else variable)
        lines += [
            w.line(call(m, t, order), eq(deriv), given=near),
            w.line(power, eq(call(m, ZERO, order)), eq(w.value(power))),
        ]
    w.lines(*lines)
    if moment.op == "Var":
        w.say("So")
        w.chain(moment, eq(make("E", variable**2) - make("E", variable) ** 2), eq(w.answer()))


def near_zero(w: Working, mgf: Node, t: Node, *given: Node) -> Facts:
    """What a generating function needs of t in order to be finite."""
    missing = w.computed(mgf, *given).undefined
    if missing is None:
        return ()
    first = missing.args[0] if missing.op == "and" else missing
    need(t in first.free and "E" not in first.ops and first.op in ("lt", "gt"))
    return (first.map(w.tidy),)


def _sample_mean(w: Working, term: Node) -> tuple[Node, Node, Node]:
    """The one mean of a sample that the term depends on: as it is written, its first term, and the size."""
    sums = list(
        dict.fromkeys(part for part in w.expanded(term).walk() if part.op == "sum" and "sum" not in part.args[0].ops)
    )
    need(len(sums) == 1 and sums[0].args[2] == ONE)
    body, i, _, n = sums[0].args
    mean = make("mul", 1 / n, sums[0])
    if (name := w.name_of(mean)) is None:
        name = w.unused(rf"\bar{{{body.args[0].name}}}" if body.op == "index" else r"\bar{Y}", r"\bar{Z}")
        w.say("Write {}.", w.define(name, mean))
    return name, substitute(body, {i: ONE}), n


def _moments_of_mean(w: Working, mean: Node, first: Node, n: Node) -> tuple[Node, Node]:
    centre, spread = w.value(make("E", mean)), w.value(make("Var", mean))
    w.say("By linearity, and since the variances of independent terms add,")
    w.lines(
        w.line(make("E", mean), eq(make("E", first)), eq(centre)),
        w.line(make("Var", mean), eq(make("Var", first) / n), eq(spread)),
    )
    return centre, spread


def _linear_in(w: Working, term: Node, mean: Node) -> list[Node]:
    """The coefficients of a polynomial in the mean."""
    u, spelt_out = w.unused("u"), w.expanded(mean)
    names = {total: u * total.args[3] for total in outermost(spelt_out, ("sum",))} or {mean: u}
    weights = w.coefficients(replaced(w.expanded(term), names), u)
    need(not any(random_in(w, weight) for weight in weights))
    return [w.tidy(weight) for weight in weights]


def sum_of_squares(w: Working) -> None:
    """The mean of a sample variance."""
    moment = sought(w, "E")
    written = [fact.args[1] for fact in w.facts if fact.op == "define" and fact.args[0] in moment.walk()]
    sums = [
        part
        for each in (moment, *written)
        for part in outermost(each, ("sum",))
        if "sum" in w.expanded(part.args[0]).ops
    ]
    need(sums)
    squares = sums[0]
    mean, first, n = _sample_mean(w, squares)
    weight = w.simplified(w.expanded(moment.args[0] / squares))
    need("sum" not in weight.ops)
    member = make("index", first.args[0], squares.args[1]) if first.op == "index" else first
    w.say("Multiply out the sum of squares:")
    w.show(make("eq", squares, squares.with_args((member**2, *squares.args[1:])) - n * mean**2))
    _moments_of_mean(w, mean, first, n)
    w.say("The mean of a square is the variance plus the squared mean, so")
    own, common = (
        w.tidy(make("add", *terms(normal_forms.expand(w.value(make("E", x**2)), w.region())))) for x in (first, mean)
    )
    w.show(make("eq", make("E", first**2), own), make("eq", make("E", mean**2), common))
    w.say("Therefore")
    total = w.value(make("E", squares))
    w.chain(make("E", squares), eq(_times(n, own) - _times(n, common)), eq(total), stop="." if weight == ONE else ",")
    if weight != ONE:
        w.say("and")
        w.chain(moment, eq(dotted(weight, total)), eq(w.answer()))


def bias_and_variance(w: Working) -> None:
    """The mean, the variance or the mean squared error of a linear function of a sample mean or one variable."""
    moment = sought(w, "E", "Var")
    body = moment.args[0]
    is_square = moment.op == "E" and body.op == "pow" and body.args[1].value == 2
    if "sum" in w.expanded(body).ops:
        mean, first, n = _sample_mean(w, body)
        centre, spread = _moments_of_mean(w, mean, first, n)
    else:
        mean, law = _only_law(w, body)
        need(is_square and w.expanded(body.args[0]).op == "add" and w.value(make("E", body.args[0])) != ZERO)
        centre, spread = w.value(make("E", mean)), w.value(make("Var", mean))
        w.say("The law {} has", law.node)
        w.show(make("eq", make("E", mean), centre), make("eq", make("Var", mean), spread))
    weights = _linear_in(w, body.args[0] if is_square else body, mean)
    if body == mean:
        return
    if len(weights) == 3 and moment.op == "E" and not is_square:
        square = w.value(make("E", mean**2))
        w.say("So")
        w.chain(make("E", mean**2), eq(make("Var", mean) + make("E", mean) ** 2), eq(square), stop=",")
        w.say("and by linearity")
        w.chain(moment, eq(_combination(weights, (ONE, centre, square))), eq(w.answer()))
        return
    need(len(weights) == 2)
    scaled = dotted(weights[1] ** 2, spread) if weights[1] != ONE else spread
    if not is_square:
        w.say("Hence")
        w.chain(moment, eq(scaled if moment.op == "Var" else _combination(weights, (ONE, centre))), eq(w.answer()))
        return
    error = body.args[0]
    bias, variance = w.value(make("E", error)), w.value(make("Var", error))
    w.say("So the bias and the variance are")
    w.lines(
        w.line(make("E", error), eq(_combination(weights, (ONE, centre))), eq(bias)),
        w.line(make("Var", error), eq(scaled), eq(variance)),
    )
    w.say("The mean squared error is the variance plus the squared bias:")
    w.chain(moment, eq(variance + bias**2), eq(w.answer()))


def mean_squared_error(w: Working) -> None:
    """Of any estimator with a law of its own."""
    moment = sought(w, "E")
    square = moment.args[0]
    need(
        square.op == "pow"
        and square.args[1].value == 2
        and square.args[0].op == "add"
        and "index" in w.expanded(square).ops
    )
    random = [part for part in square.args[0].args if random_in(w, part)]
    need(len(random) == 1 and random[0].op != "neg" and w.answer().ops.isdisjoint(("E", "Var")))
    spread, offset = justify(w, make("Var", random[0])), w.sum(*(x for x in square.args[0].args if x != random[0]))
    mean, bias = make("E", random[0]), w.value(make("E", square.args[0]))
    w.say("The bias is")
    w.chain(w.sum(mean, offset), eq(w.sum(w.value(mean), offset)), eq(bias))
    w.say("The mean squared error is the variance plus the squared bias:")
    w.chain(moment, eq(w.sum(spread, bias**2)), eq(w.answer()))


def _combination(weights: list[Node], values: tuple[Node, ...]) -> Node:
    parts = []
    for weight, value in reversed(list(zip(weights, values, strict=True))):
        size = weight.args[0] if weight.op == "neg" else weight
        part = _times(size, value) if ONE in (size, value) else dotted(size, value)
        if weight != ZERO:
            parts.append(-part if weight.op == "neg" else part)
    return summed(parts)


def standardization(w: Working) -> None:
    """The probability that a normal variable exceeds a level, in terms of Φ."""
    probability = sought(w, "P")
    event = probability.args[0]
    need(event.op in INEQUALITIES and not random_in(w, event.args[1]))
    variable = event.args[0]
    bases = [part for part in w.expanded(variable).walk() if part.op in ("sym", "index")]
    laws = [law for part in bases if (law := w.law(part))]
    need(laws and all(law.node.name == "Normal" for law in laws))
    centre, spread = w.value(make("E", variable)), w.value(make("Var", variable))
    if w.law(variable) is None:
        if "sum" in w.expanded(variable).ops:
            need(len(_linear_in(w, variable, (found := _sample_mean(w, variable))[0])) == 2)
            _moments_of_mean(w, *found)
        w.say("A linear function of independent normal variables is normal, so")
        w.say("{}.", make("sim", variable, make("law", centre, spread, name="Normal")))
    w.say("Standardize, and write {} for the distribution function of {}:", PHI, make("law", 0, 1, name="Normal"))
    w.chain(probability, *standardized(w, event, centre, spread), eq(w.answer()))


def standardized(w: Working, event: Node, centre: Node, spread: Node, *conditions: Node) -> list[Link]:
    deviation = w.simplified(make("sqrt", spread))
    offset = event.args[0] + centre.args[0] if centre.op == "neg" else event.args[0] - centre
    offset = event.args[0] if centre == ZERO else offset
    top, bottom = deviation.args if deviation.op == "div" else (deviation, ONE)
    score = w.product(bottom, offset) if top == ONE else w.product(bottom, offset) / top
    level = w.simplified((event.args[1] - centre) / deviation)
    scaled = event.with_args((score, level))
    mass = call(PHI, level) if event.op[0] == "l" else 1 - call(PHI, level)
    return [eq(make("P", make("given", scaled, *conditions) if conditions else scaled)), eq(mass)]
