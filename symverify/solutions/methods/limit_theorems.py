"""Limits of functions of a sample mean: the central limit theorem, the delta method, Slutsky and large numbers."""

from dataclasses import replace

from symverify.calculation.sample_terms import rank_of
from symverify.core.algebra import canonical, factors
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.parts import chained, outermost, replaced, summed
from symverify.elaboration.law_notation import statement_of
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.calculations import teller_of
from symverify.solutions.methods.densities import density, model_of
from symverify.solutions.methods.regions import as_bound
from symverify.solutions.methods.variations import less, limit_of
from symverify.solutions.methods.working import Working, call, dotted, eq, need, shown_chain
from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, make, substitute, sym


class Mean:
    """The mean of one sum over a sample, under its name. `first` is the first of its terms."""

    def __init__(self, w: Working, total: Node) -> None:
        body, i, low, self.n = total.args
        need(low == ONE and "sum" not in body.ops and self.n not in body.free)
        self.w, self.total, self.first = w, total, substitute(body, {i: ONE})
        self.term = make("mul", 1 / self.n, total)
        self.name = w.name_of(self.term) or self.term
        self.mean, self.is_worked_out = w.value(make("E", self.first)), False

    def introduce(self) -> None:
        if self.name == self.term:
            letter = self.first.args[0].name if self.first.op == "index" else self.w.unused("Y", "Z", "W").name
            self.name = make("index", self.w.unused(rf"\bar{{{letter}}}", r"\bar{Z}", r"\bar{W}"), self.n)
            self.w.say("Write {}.", self.w.define(self.name, self.term))

    def work_out(self, *terms: Node) -> None:
        """Their means, unless they are moments that are stated or that a named law has."""
        entries = list(outermost(self.first, ("index",)))
        is_plain = self.first.ops <= {"index", "sym", "num", "pow", "add", "neg", "mul"}
        if not is_plain or any(map(statement_of, self.w.facts)):
            teller = teller_of(self.w)
            for term in terms:
                with self.w.optionally():
                    need(entries and not (term.op == "pow" and term.args[0].op == "abs"))
                    teller.justify(make("E", term))
                    self.is_worked_out = True

    def function_of(self, term: Node, u: Node) -> Node:
        """The term with u for the mean, in its written form where it can be kept."""
        written = {part: u for part in term.walk() if canonical(part) == canonical(self.term)}
        term = replaced(term, {self.name: u, **written})
        if "sum" in (spelt_out := self.w.expanded(term)).ops or spelt_out != term:
            return self.w.simplified(replaced(spelt_out, {self.total: self.n * u}))
        return term

    def central_limit(self) -> Node:
        """Returns the variance of one term."""
        w, variance = self.w, self.w.value(make("Var", self.first))
        self.introduce()
        self.work_out(self.first, self.first**2)
        w.say("The variables {} are i.i.d., with", self.total.args[0])
        mean, spread = make("E", self.first), make("Var", self.first)
        if self.is_worked_out or self.first.op != "index":
            square = w.value(make("E", self.first**2))
            power = self.first.args[0] ** canonical(2 * self.first.args[1]) if self.first.op == "pow" else self.first**2
            numbers = [eq(w.sum(square, -(self.mean**2)))] if self.mean.op != "pow" else []
            difference = [eq(make("E", power) - mean**2), *numbers]
            w.lines(w.line(mean, eq(self.mean)), w.line(spread, *difference, eq(variance)), stop=",")
        else:
            w.show(make("eq", mean, self.mean), make("eq", spread, variance), stop=",")
        w.say("so by the central limit theorem")
        w.show(_tends(make("sqrt", self.n) * less(self.name, self.mean), _normal(variance)))
        return variance


def _tends(term: Node, limit: Node, mode: str = "d") -> Node:
    return make("to", term, limit, name=mode)


def _normal(variance: Node) -> Node:
    return make("law", 0, variance, name="Normal")


def _sums(w: Working, term: Node) -> list[Node]:
    return list(dict.fromkeys(outermost(w.expanded(term), ("sum",))))


def _limit_variance(w: Working) -> tuple[Node, Node]:
    statistic, law = w.sides("to")
    need(w.claim.name == "d" and law.name == "Normal" and law.args[0] == ZERO)
    return statistic, law.args[1]


def large_numbers(w: Working) -> None:
    statistic, limit = w.sides("to")
    need(w.claim.name in ("p", "a.s.") and (sums := _sums(w, statistic)))
    _converges(w, statistic, limit, [Mean(w, total) for total in sums], w.claim.name)


def _converges(w: Working, statistic: Node, limit: Node, means: list[Mean], mode: str) -> None:
    function, points = statistic, {}
    for mean in means:
        mean.introduce()
        mean.work_out(mean.first)
        need(w.holds(known := make("eq", make("E", mean.first), mean.mean)))
        w.say("The variables {} are i.i.d. with {},", mean.total.args[0], known)
        w.say(f"so by the {'weak' if mode == 'p' else 'strong'} law of large numbers")
        w.show(_tends(mean.name, mean.mean, mode))
        u = w.unused(*(name for name in ("u", "v", "w", "z") if sym(name) not in points))
        function, points[u] = mean.function_of(function, u), mean
    need(means[0].n not in function.free)
    if function not in points:
        there = substitute(function, {u: mean.mean for u, mean in points.items()})
        centre = make("tuple", *(mean.mean for mean in means)) if means[1:] else means[0].mean
        g = w.unused("g", "h")
        need(w.are_equal(there, limit))
        w.say(
            "The statistic is {}, where {}.",
            make("call", g, *(m.name for m in means)),
            w.define(make("call", g, *points), function),
        )
        w.say("This function is continuous at {}, so by the continuous mapping theorem", centre)
        need(w.holds(_tends(statistic, limit, mode)))
        value = make("call", g, *(mean.mean for mean in means))
        w.lines(Line(chained(_tends(statistic, value, mode), make("eq", value, limit))))


def delta_method(w: Working) -> None:
    statistic, target = _limit_variance(w)
    need(len(sums := _sums(w, statistic)) == 1)
    mean, u, g = Mean(w, sums[0]), w.unused("u", "x", "t"), w.unused("g", "h")
    root = make("sqrt", mean.n)
    scaled = mean.function_of(statistic, u)
    rest = [part for part in factors(scaled) if part != root]
    body = rest[0] if len(rest) == 1 and root in factors(scaled) else w.simplified(scaled / root)
    need(mean.n not in body.free and w.are_equal(substitute(body, {u: mean.mean}), ZERO))
    if body.op == "add":
        moving = [part for part in body.args if u in part.free]
        body = summed(moving)
    deriv = w.tidy(derivative(body, u))
    variance = mean.central_limit()
    if u not in deriv.free:
        if not w.are_equal(deriv, ONE):
            w.say("Multiplying by {} multiplies the variance by its square, so", deriv)
            w.show(w.claim)
        return
    w.paragraph()
    if mean.name not in statistic.walk():
        w.say("The statistic is a function of {}.", mean.name)
    w.say("Apply the delta method with {}, for which", w.define(call(g, u), body))
    there = w.simplified(substitute(deriv, {u: mean.mean}))
    need(there != ZERO)
    where_defined = replace(w.line(call(g, u, 1), eq(deriv), given=smoothness(body, u)), given=())
    w.lines(where_defined, w.line(call(g, mean.mean, 1), eq(there)))
    w.say("Since {} is differentiable at {}, it follows that", g, mean.mean)
    w.say("{} is asymptotically normal, with mean 0 and variance", root * (call(g, mean.name) - call(g, mean.mean)))
    spread = make("mul", call(g, mean.mean, 1) ** 2, make("Var", mean.first))
    w.chain(spread, eq(dotted(there**2, variance)), eq(target))
    w.say("That is,")
    w.show(w.claim)


def squared_mean(w: Working) -> None:
    """The square of a standardized mean."""
    statistic, law = w.sides("to")
    need(w.claim.name == "d" and law.name == "ChiSquared" and law.args == (ONE,))
    need(len(sums := _sums(w, statistic)) == 1)
    mean, z = Mean(w, sums[0]), w.unused("Z", "T", "W")
    spread = w.simplified(make("sqrt", mean.central_limit()))
    standardized = make("sqrt", mean.n) * less(mean.name, mean.mean) / spread
    need(w.are_equal(standardized**2, statistic))
    w.say("Dividing by the standard deviation gives")
    w.show(_tends(standardized, _normal(ONE)))
    w.say("The statistic is the square of the left side, and squaring is continuous.")
    w.say("If {}, then {} has the law {}.", make("sim", z, _normal(ONE)), z**2, law)
    w.say("So by the continuous mapping theorem")
    w.show(w.claim)


def slutsky(w: Working) -> None:
    """A centred mean that is divided by an estimate of its spread."""
    statistic, target = _limit_variance(w)
    need(statistic.op == "div" and _sums(w, statistic.args[1]))
    top, bottom = statistic.args
    need(len(sums := _sums(w, top)) == 1)
    mean = Mean(w, sums[0])
    centred = make("sqrt", mean.n) * less(mean.name, mean.mean)
    scale = w.simplified(w.expanded(centred / top))
    need("sum" not in w.expanded(scale).ops)
    variance = mean.central_limit()
    spread = bottom if scale == ONE else w.tidy(scale * bottom)
    limit = w.simplified(make("sqrt", variance / target))
    w.paragraph()
    w.say("The denominator is consistent: by the law of large numbers and the continuous mapping theorem,")
    own = [_tends(mean.name, mean.mean, "p")] if _sums(w, spread) == sums and spread != mean.name else []
    w.show(*own, _tends(spread, limit, "p"))
    w.say("This limit is a constant other than 0. By Slutsky's theorem the quotient tends in distribution to")
    w.say("a {} variable divided by {}, and so", _normal(variance), limit)
    need(w.are_equal(variance / limit**2, target))
    w.show(w.claim)


def recentring(w: Working) -> None:
    """The limit of a sample variance, whose sum of squares is taken about the true mean."""
    statistic, limit = w.sides("to")
    squares = [part for part in outermost(statistic, ("sum",)) if "sum" in w.expanded(part.args[0]).ops]
    squares = squares or [part for part in _sums(w, statistic) if "sum" in part.args[0].ops]
    need(len(squares) == 1 and len(inner := _sums(w, squares[0].args[0])) == 1)
    mean = Mean(w, inner[0])
    member, i, _, n = inner[0].args
    about_mean = make("sum", less(member, mean.mean) ** 2, i, 1, n)
    offset = less(mean.name, mean.mean)
    w.say("Recentre the sum of squares at the true mean:")
    w.show(make("eq", make("mul", 1 / n, squares[0]), make("mul", 1 / n, about_mean) - offset**2))
    spread = Mean(w, about_mean)
    if w.claim.name == "d":
        spread.central_limit()
        w.say("The remainder vanishes. Indeed {} has a limit in distribution, and", make("sqrt", n) * offset)
        w.say("{} by the law of large numbers, so", _tends(offset, ZERO, "p"))
        w.show(_tends(make("sqrt", n) * offset**2, ZERO, "p"))
        need(w.are_equal(statistic, make("sqrt", n) * (squares[0] / n - spread.mean)))
        w.say("By Slutsky's theorem it does not change the limit:")
    else:
        need(w.are_equal(spread.mean, limit))
        w.say("Apply the law of large numbers to each of the two means:")
        w.show(_tends(spread.term, spread.mean, w.claim.name), _tends(offset**2, ZERO, w.claim.name))
        exact = w.are_equal(statistic, squares[0] / n)
        need(exact or w.are_equal(statistic, squares[0] / (n - 1)))
        if exact:
            w.say("Subtracting,")
        else:
            w.say("Subtract, and multiply by {}, which tends to 1:", n / (n - 1))
    w.show(w.claim)


def extreme_value(w: Working) -> None:
    """The limit law of a function of the largest or the least observation, from the chance that all lie on one side."""
    statistic, law = w.sides("to")
    extremes = [part for part in set(w.expanded(statistic).walk()) if rank_of(part) is not None]
    need(w.claim.name == "d" and law.op == "law" and len(extremes) == 1)
    (extreme,), n, x, t = extremes, model_of(w).samples[0].size, w.unused("x"), w.unused("t", "s")
    need(rank_of(extreme) in (ONE, n))
    one, limit = density(w, extreme.args[0], x), density(w, law, t)
    side, word = ("gt", "minimum") if rank_of(extreme) == ONE else ("lt", "maximum")
    with w.supposing(*limit.support):
        options = [make(op, replaced(w.expanded(statistic), {extreme: x}), t) for op in ("gt", "lt")]
        bounds = {op.op: as_bound(w, op, x, *one.support) for op in options}
        op, level = next((op, bound.args[1]) for op, bound in bounds.items() if bound.op == side)
        first = make("index", extreme.args[0], 1)
        each = w.tidy(substitute(w.value(make("P", make(side, first, x)), *one.support), {x: level}))
        each = w.sum(ONE, -w.tidy(1 - each))
        value = limit_of(w, each**n, n, INFINITY, "")
        name = w.unused("T", "W")
        need(w.are_equal(value, w.value(make("P", make(op, name, t)), make("sim", name, law))))
    w.say(f"The {word} lies {'above' if side == 'gt' else 'below'} a level exactly when every observation does.")
    w.say("So for {} and all large {}, by independence,", listed(w.bounds(limit.support) or (t,)), n)
    chances = [make("P", make(*event)) for event in ((op, statistic, t), (side, extreme, level), (side, first, level))]
    w.lines(Line(shown_chain(*chances[:2], chances[2] ** n, each**n)), checked=False)
    w.say(
        "As {} this tends to {}, which is {} for {}. Hence",
        make("to", n, INFINITY),
        value,
        make("P", make(op, name, t)),
        make("sim", name, law),
    )
    w.show(w.claim)
