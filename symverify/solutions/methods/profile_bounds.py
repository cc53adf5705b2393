"""The growth exponent and the best power bound of a risk of one parameter."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.parts import ARITHMETIC, OF_SIGN, outermost, replaced
from symverify.core.proof import Phrase, say
from symverify.prover import normal_forms
from symverify.prover.extent import between
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.profiles import Flank, Profile
from symverify.solutions.methods.variations import (
    Stretch,
    differentiate,
    explain_sign,
    less,
    limit_of,
    plain_sign,
    readable,
    stretches,
    tabulate,
    written_limit,
)
from symverify.solutions.methods.working import Link, Working, call, eq, need, required, shown_chain
from symverify.stats.customary import cost
from symverify.syntax.tree import ONE, ZERO, Facts, Node, make, substitute

_HIGHEST_ORDER = 4
_SHORT = 18


class ProfileBounds(Profile):
    """Both come from the ratio of the excess risk to a power of the distance."""

    def ratio(self, flank: Flank, q: Node, body: Node) -> Node:
        offset = less(self.x, flank.target)
        if flank.direction < 0 and q.value % 2:
            offset = -self.x if flank.target == ZERO else flank.target - self.x
        return less(body, self.least) / (offset**q if q != ONE else offset)

    def growth(self, q: Node) -> None:
        w, x = self.w, self.x
        limits = {
            flank: limit_of(w, self.ratio(flank, q, flank.first.body), x, flank.target, flank.side)
            for flank in self.flanks
        }
        for target in self.targets:
            flanks = [flank for flank in self.flanks if flank.target == target]
            written = self.over / (self.distance_to(target) ** q if q != ONE else self.distance_to(target))
            is_smooth = len({flank.first.body for flank in flanks}) == 1
            with w.optionally():
                need(is_smooth and q.value.denominator == 1 and 1 < q.value <= _HIGHEST_ORDER)
                self.taylor(target, flanks[0].first.body, int(q.value))
                side = "" if flanks[1:] else flanks[0].side
                w.show(make("eq", written_limit(written, x, target, side), limits[flanks[0]]))
                continue
            if q == ONE:
                slopes = [(limit_of(w, k.first.deriv, x, target, k.side), k.direction) for k in flanks]
                derivs = listed([say("{} from the {}", slope, "right" if way > 0 else "left") for slope, way in slopes])
                w.say("At {} the risk does not level off. Its slope is {}, so", make("eq", x, target), derivs)
            else:
                w.say("Compare the excess risk with a power of the distance:")
            w.show(*(make("eq", written_limit(written, x, target, flank.side), limits[flank]) for flank in flanks))
        need(all(not infinite(value) and value != ZERO for value in limits.values()))
        w.say(
            "These limits are positive and finite."
            if self.targets[1:] or (q == ONE and self.flanks[1:])
            else "The limit is positive and finite."
        )

    def taylor(self, target: Node, body: Node, order: int) -> None:
        w, values = self.w, []
        for k in range(1, order + 1):
            body = derivative(body, self.x)
            there = w.simplified(w.expanded(substitute(body, {self.x: target})))
            values.append(make("eq", call(self.f, target, k), there))
            if k == 2 == order and target == self.targets[0]:
                self._show_curvature(body)
        w.say("At {} we have", target if "*" in target.name else make("eq", self.x, target))
        if values[2:]:
            need(all(map(w.holds, values)))
            vanishing = [*(value.args[0] for value in values[:-1]), ZERO]
            w.lines(Line(shown_chain(*vanishing)), Line(values[-1]), stop=",")
        else:
            w.show(*values, stop=",")
        w.say("so by Taylor's theorem")

    def _show_curvature(self, second: Node) -> None:
        """The second derivative, if it is short and not constant."""
        w, near = self.w, self.flanks[0].first
        formula = _shortest(w, second, self.bounds)
        if cost(formula) < _SHORT and self.x in formula.free:
            curvature = make("eq", call(self.f, self.x, 2), formula)
            need(w.holds(curvature, *between(self.x, near.low, near.high)))
            w.say("The second derivative is {}.", curvature)

    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        w, x = self.w, self.x
        power = self.power(q)
        w.say("The best constant is the infimum of the ratio of the excess risk to {}.", power)
        if w.holds(make("eq", self.body - self.least, value * power), *self.bounds):
            w.say("Here that ratio is constant:")
            w.show(make("eq", self.over / power, value), given=[make("ne", x, target) for target in self.targets])
            return
        if value == ZERO:
            for flank in reversed(self.flanks):
                outer = self.table[-1 if flank.direction > 0 else 0]
                if flank.edge in (self.low, self.high) and not flank.is_closed:
                    side = "-" if flank.direction > 0 else "+"
                    if limit_of(w, self.ratio(flank, q, outer.body), x, flank.edge, side) == ZERO:
                        w.say("The ratio is never negative, but far from the minimizer the risk grows too slowly:")
                        w.show(make("eq", written_limit(self.over / power, x, flank.edge, side), 0))
                        return
        with w.optionally():
            self.by_remainder(q, value, witness)
            return
        with w.optionally():
            self.by_tangency(q, value)
            return
        self.by_table(q, value, witness)

    def ratios(self, q: Node) -> list[tuple[Node, Node, Node]]:
        """The ratio, simplified, on each flank with its ends."""
        w, found = self.w, list[tuple[Node, Node, Node]]()
        for flank in self.flanks:
            where, beyond = between(self.x, *flank.ends), self.table[self.table.index(flank.first) :: flank.direction]
            written = self.ratio(flank, q, self.body if len({own.body for own in beyond}) > 1 else flank.first.body)
            plain = normal_forms.simplify(w.expanded(written), w.region(*where))
            forms = [readable(w, plain, self.x, [flank.target], *where), w.tidy(written, *where), written]
            earlier = [form for form, _, _ in found if w.are_equal(form, written, *where)]
            found.append((earlier[0] if earlier else min(reversed(forms), key=cost), *flank.ends))
        return found

    def by_remainder(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        """The ratio is the constant plus a term that is plainly not negative."""
        w, x, ratios = self.w, self.x, self.ratios(q)
        need(len({ratio for ratio, _, _ in ratios}) == 1)
        ratio, away = ratios[0][0], (*self.bounds, *(make("ne", x, target) for target in self.targets))
        places = [*(point for point in witness if point.free <= self.body.free - {x}), *self.targets]
        rest = readable(w, ratio - value, x, places, *away, signed=True)
        need(w.region(*away).shows(canonical(make("ge", rest, 0))) and rest.ops <= ARITHMETIC - {"log"})
        sharp = [point for point in places if w.holds(make("eq", substitute(rest, {x: point}), 0))]
        need(sharp)
        w.say("That ratio is")
        w.chain(self.over / self.power(q), eq(w.sum(value, rest)), Link("ge", value, Phrase()), given=away)
        if sharp[0] in self.targets:
            w.say("The remainder tends to 0 as {}, so no larger constant will do.", make("to", x, sharp[0]))
        else:
            w.say("Equality holds at {}.", make("eq", x, sharp[0]))

    def by_tangency(self, q: Node, value: Node) -> None:
        """The constant is a limit of the ratio, and the rest of the excess risk is convex."""
        w, x = self.w, self.x
        need(len(self.targets) == 1 and q.value == 2 and self.is_smooth)
        target, ratio = self.targets[0], self.ratio(self.flanks[0], q, self.body)
        ends = [(target, self.flanks[0].side), *((end, "") for end in (self.high, self.low) if infinite(end))]
        sharp = required(next((end for end, side in ends if self.is_at(limit_of(w, ratio, x, end, side), value)), None))
        rest = w.sum(self.over, -w.product(value, less(x, target) ** 2))
        need(w.holds(make("ge", derivative(derivative(w.expanded(rest), x), x), 0), *self.bounds))
        w.say("As {} the ratio tends to {}, so no larger constant will do.", make("to", x, sharp), value)
        w.say("To see that this constant works, note that")
        explain_sign(w, rest, x, target, [between(x, self.low, self.high)])
        w.say("So this function is convex and least at the minimizer, where it is 0.")

    def by_table(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        w, x, rho = self.w, self.x, self.w.unused("rho", "r")
        power, ratios = self.power(q), self.ratios(q)
        hints = [point for point in witness if point.free <= self.body.free - {x}]
        table = [
            own for ratio in ratios for own in self.one_way(q, *ratio) or stretches(w, ratio[0], x, *ratio[1:], hints)
        ]
        is_one = len({stretch.body for stretch in table}) == 1
        w.say("{}", say("This ratio is") if is_one else say("Call this ratio {}.", call(rho, x)))
        is_short = is_one and cost(table[0].body) < _SHORT
        definition = w.define(call(rho, x), table[0].body if is_short else self.over / power)
        if is_one:
            w.state(definition)
        ranges = [between(x, own.low, own.high) for own in table]
        is_plain = all(plain_sign(w, s.deriv, OF_SIGN[s.sign], *where) for s, where in zip(table, ranges, strict=True))
        g = None if is_plain or not is_one else self.by_numerator(rho, q, table)
        if g is None:
            differentiate(w, rho, x, table, self.targets)
        w.say("So the ratio varies as follows:")
        tabulate(w, rho, x, table, g)
        need(any(self.is_at(end, value) for own in table for end in (own.start, own.end)))
        w.say("Its infimum is the lowest value in the table.")

    def one_way(self, q: Node, ratio: Node, low: Node, high: Node) -> list[Stretch]:
        """On a flank where the third derivative of the risk has one sign, so has the derivative of the ratio."""
        w, x, where = self.w, self.x, between(self.x, low, high)
        if q.value == 2 and len(self.targets) == 1 and self.is_smooth:
            third = derivative(derivative(derivative(self.body, x), x), x)
            for sign in (sign for sign in (1, -1) if w.holds(make("gt", sign * third, 0), *where)):
                deriv = readable(w, derivative(ratio, x), x, [], *where, signed=True)
                ends = limit_of(w, ratio, x, low, "+"), limit_of(w, ratio, x, high, "-")
                return [Stretch(low, high, ratio, deriv, sign, *ends)]
        return []

    def by_numerator(self, rho: Node, q: Node, table: Sequence[Stretch]) -> Node | None:
        """The sign of the ratio's derivative, from the risk's third derivative. Returns the numerator's name."""
        w, x, g = self.w, self.x, self.w.unused("g", "psi")
        with w.optionally():
            need(q.value == 2 and len(self.targets) == 1 and self.is_smooth)
            target, inside = self.targets[0], between(x, self.low, self.high)
            offset, third = less(x, target), derivative(derivative(derivative(self.body, x), x), x)
            factored = w.factored(normal_forms.simplify(third, w.region(*inside)), *inside)
            third = min(factored, _shortest(w, third, inside), key=cost)
            numerator = w.sum(w.product(offset, call(self.f, x, 1)), -w.product(q, self.over))
            definition = w.define(call(g, x), numerator)
            spelt_out = (x - target) * derivative(self.body, x) - q * (self.body - self.least)
            need(w.are_equal(spelt_out / offset**3, table[0].deriv, *inside, make("ne", x, target)))
            need(w.are_equal(derivative(derivative(spelt_out, x), x), (x - target) * third, *inside))
            w.say("By the quotient rule,")
            w.lines(Line(make("eq", call(rho, x, 1), call(g, x) / offset**3)), stop=",", checked=False)
            w.say("where {}.", definition)
            w.say("The function {} and its derivative vanish at {}, and", g, target)
            curvature = shown_chain(call(g, x, 2), w.product(offset, call(self.f, x, 3)))
            w.lines(Line(curvature), Line(make("eq", call(self.f, x, 3), third)), checked=False)
            for flank in self.flanks:
                where = between(x, *flank.ends)
                signs = [op for op in ("gt", "lt") if w.holds(make(op, third, 0), *where)]
                if signs:
                    word = "positive" if signs[0] == "gt" else "negative"
                    w.say(
                        f"For {{}} the third derivative is {word}, so {{}} is too, on integrating twice.",
                        listed(w.bounds(where)),
                        call(rho, x, 1),
                    )
                    continue
                need(any(w.holds(make(op, derivative(third, x), 0), *where) for op in ("gt", "lt")))
                w.say("For {} the third derivative is monotone, so by Rolle's theorem", listed(w.bounds(where)))
                w.say("{} has at most one zero there.", g)
            return g
        return None


def _shortest(w: Working, term: Node, given: Facts) -> Node:
    """The normal form has only exponentials, so a term in cosh and sinh is also shortened by cosh² - sinh² = 1."""
    squares = {part**2: make("cosh", *part.args) ** 2 - 1 for part in term.walk() if part.op == "sinh"}
    cubes = {square.args[0] ** 3: square.args[0] * value for square, value in squares.items()}
    plain = replaced(canonical(term), {canonical(power): value for power, value in (squares | cubes).items()})
    names = {part: w.unused(f"u_{k}") for k, part in enumerate(dict.fromkeys(outermost(plain, ("sinh", "cosh"))))}
    short = replaced(w.simplified(replaced(plain, names)), {u: x for x, u in names.items()})
    return min(w.simplified(term, *given), short, key=cost)
