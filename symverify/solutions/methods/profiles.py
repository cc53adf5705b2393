"""A risk of one parameter, from the table of where it rises and falls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.parts import ARITHMETIC, chained, outermost, replaced
from symverify.core.proof import Phrase, say
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.curves import Curve
from symverify.solutions.methods.densities import termwise_derivative, without_units
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.variations import (
    Stretch,
    between,
    differentiate,
    ends_of,
    explain_sign,
    less,
    limit_of,
    plain_sign,
    readable,
    stretches,
    tabulate,
    written_limit,
)
from symverify.solutions.methods.working import Inapplicable, Link, Working, call, eq, need, shown_chain
from symverify.solutions.wording import rounded
from symverify.stats.customary import cost
from symverify.syntax.tree import ONE, ZERO, Facts, Node, all_of, make, substitute

_HIGHEST_ORDER = 4
_SHORT = 18
# A formula that does without the names of the minimizer and the infimum may be so much longer.
_WORTH_OF_CLOSED_FORM = 8


class Dip(NamedTuple):
    """A local minimum, or an end that is not in the domain and towards which the risk falls."""

    point: Node
    value: Node
    is_reached: bool
    side: str


class Flank(NamedTuple):
    """From a minimizer in one direction, up to the `edge` of the domain or of the points that are nearest to it."""

    target: Node
    direction: int
    edge: Node
    is_closed: bool
    first: Stretch

    @property
    def side(self) -> str:
        return "+" if self.direction > 0 else "-"

    @property
    def ends(self) -> tuple[Node, Node]:
        return (self.target, self.edge) if self.direction > 0 else (self.edge, self.target)

    def at(self, distance: Node) -> Node:
        step = distance if self.direction > 0 else -distance
        return step if self.target == ZERO else Working.sum(self.target, step)


class Profile(Terrain):
    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        super().__init__(w, verdicts)
        need(len(self.variables) == 1 and self.members.op == "set")
        self.x, self.f = self.variables[0], self.risk.args[0]
        self.bounds = Curve(w, self.body, self.x, all_of(self.domain)).domain
        self.low, self.high = ends_of(self.x, self.bounds)
        self.table = stretches(w, self.body, self.x, self.low, self.high, self.targets)
        # A level stretch may only be a summit, so that every low point ends a strict fall or rise.
        signs = [1, *(stretch.sign for stretch in self.table), -1]
        need(all(a > 0 > c for a, b, c in zip(signs, signs[1:], signs[2:], strict=False) if not b) and any(signs[1:-1]))
        for end, value in ((self.low, self.table[0].start), (self.high, self.table[-1].end)):
            need(not self.has(end) or w.holds(make("eq", call(self.f, end), value)))
        self.dips = list(self._dips())
        self.others = [dip for dip in self.dips if not any(self.is_at(dip.point, own) for own in self.targets)]
        self.flanks = list(self._flanks())

    def has(self, end: Node) -> bool:
        return any(fact.op in ("le", "ge") and end in fact.args for fact in self.bounds)

    def is_at(self, point: Node, other: Node) -> bool:
        return not infinite(point) and not infinite(other) and self.w.are_equal(point, other)

    def _dips(self) -> Iterator[Dip]:
        if self.table[0].sign > 0:
            yield Dip(self.low, self.table[0].start, self.has(self.low), "+")
        yield from (Dip(a.high, a.end, True, "") for a, b in pairwise(self.table) if a.sign < 0 < b.sign)
        if self.table[-1].sign < 0:
            yield Dip(self.high, self.table[-1].end, self.has(self.high), "-")

    def _flanks(self) -> Iterator[Flank]:
        middles = [self.w.tidy((a + b) / 2) for a, b in pairwise(self.targets)]
        need(all(self.w.holds(make("lt", *pair)) for pair in pairwise(self.targets)))
        for target, (low, high) in zip(self.targets, pairwise((self.low, *middles, self.high)), strict=False):
            for stretch in self.table:
                if self.is_at(stretch.high, target):
                    yield Flank(target, -1, low, low in middles or self.has(low), stretch)
                elif self.is_at(stretch.low, target):
                    yield Flank(target, 1, high, high in middles or self.has(high), stretch)

    def infimum(self) -> None:
        w, x, f = self.w, self.x, self.f
        is_smooth = len({stretch.body for stretch in self.table}) == 1
        w.say("" if is_smooth else "The risk is continuous, and is given by several formulas.")
        differentiate(w, f, x, self.table)
        zeros = [a.high for a, b in pairwise(self.table) if a.body == b.body]
        if zeros:
            w.say("The derivative vanishes at {}.", listed([self.spelt(x, zero) for zero in zeros]))
        if any(zero.op == "zero" for zero in zeros) and is_smooth:
            with w.optionally():
                curvature = termwise_derivative(w, termwise_derivative(w, self.body, x), x)
                need(w.holds(make("gt", curvature, 0), *between(x, self.low, self.high)))
                w.say("This point has no closed form. It is the only one, since")
                w.show(
                    chained(make("eq", call(f, x, 2), curvature), make("gt", curvature, 0)),
                    given=between(x, self.low, self.high),
                )
        w.say("The table shows where the risk falls and where it rises:")
        tabulate(w, f, x, self.table)
        best = next(dip for dip in sorted(self.dips, key=lambda d: not d.is_reached) if self.is_least(dip))
        if len(self.dips) > 1:
            values = listed([*dict.fromkeys(dip.value for dip in self.dips)])
            is_tie = len({dip.value for dip in self.dips}) == 1
            w.say("The lowest value in the table is {}, so" if is_tie else "Compare the low points {}:", values)
        elif not best.is_reached:
            w.say("The risk is monotone, so its infimum is its limit as {}:", _tending(x, best))
        elif best.side:
            w.say("The risk is monotone, so it is least at the end {} of the domain:", make("eq", x, best.point))
        else:
            w.say(
                "The risk falls and then rises, so it is least at {}:",
                best.point if "*" in best.point.name else make("eq", x, best.point),
            )

    def spelt(self, x: Node, point: Node) -> Node:
        if point.op == "zero":
            return make("approx", point, rounded(approximate(point)))
        value = self.w.expanded(point)
        return make("eq", x, point) if value == point else make("define", point, value)

    def is_least(self, dip: Dip) -> bool:
        return canonical(dip.value) == canonical(self.least) or self.is_at(dip.value, self.least)

    def minimizers(self) -> None:
        w = self.w
        if not self.points:
            w.say(
                "There is none. By the table, the risk comes arbitrarily close to {}, but never reaches it.", self.floor
            )
            return
        where = "on each interval of the table" if all(s.sign for s in self.table) else "wherever it is not at a summit"
        w.say(f"The risk is strictly monotone {where}, so it takes the value {{}}", self.floor)
        if self.points[1:]:
            w.say("only at {}. These are the minimizers.", listed(self.points))
        else:
            is_named = self.targets != self.points and "zero" not in self.points[0].ops
            place = make("eq", self.targets[0], self.points[0]) if is_named else self.spelt(self.x, self.targets[0])
            w.say("only at {}. This is the only minimizer.", place)

    def along(self, flank: Flank, distance: Node) -> tuple[Node, Facts]:
        """The excess risk at this distance, and the bound on the distance."""
        w = self.w
        reach: Facts = ()
        if not infinite(flank.edge):
            room = w.tidy(flank.direction * (flank.edge - flank.target))
            reach = (make("le" if flank.is_closed else "lt", distance, room),)
        given = (make("gt", distance, 0), *reach)
        term = w.expanded(substitute(self.body, {self.x: flank.at(distance)}) - self.least)
        forms = (normal_forms.simplify(term, w.region(*given)), normal_forms.expand(term, w.region(*given)), term)
        named = less(without_units(substitute(self.body, {self.x: flank.at(distance)})), self.floor)
        best = min((w.tidy(form, *given) for form in forms), key=cost)
        return best if cost(best) < cost(named) + _WORTH_OF_CLOSED_FORM else named, reach

    def gap(self, eps: Node, value: Node) -> Node:
        w = self.w
        if value == ZERO:
            self.escapes()
            w.say(
                "So however large {} is, there are points further away whose excess risk is as small as we like.", eps
            )
            w.say("The excess risk is never negative, so")
            return value
        found = [self.along(flank, eps) for flank in self.flanks]
        found = [
            (next((a for a, _ in found[::-1] if a == own or w.are_equal(a, own)), own), reach) for own, reach in found
        ]
        if self.others:
            w.say(
                "By the table, the candidates are the points at a distance of exactly {}, and the other low points.",
                eps,
            )
        else:
            trend = "rises" if all(stretch.sign for stretch in self.table) else "never falls"
            w.say(f"By the table, the risk {trend} as one moves away from")
            w.say("the nearest minimizer." if self.targets[1:] else "the minimizer.")
            w.say("So the infimum is attained at a distance of exactly {}.", eps)
        w.say("At that distance the excess risk is")
        lines = (
            w.line(less(call(self.f, flank.at(eps)), self.floor), eq(own), given=reach)
            for flank, (own, reach) in zip(self.flanks, found, strict=True)
        )
        w.lines(*lines)
        for dip in self.others:
            level = w.tidy(dip.value - self.least)
            if dip.is_reached:
                far = w.tidy(
                    normal_forms.simplify(
                        w.expanded(substitute(w.expanded(self.distance), {self.x: dip.point})), w.region()
                    )
                )
                w.say(
                    "At {} it is {}, and this point is far enough away if {}.",
                    make("eq", self.x, dip.point),
                    level,
                    make("le", eps, far),
                )
            else:
                w.say("As {} it tends to {}.", _tending(self.x, dip), level)
        values = list(dict.fromkeys(own for own, _ in found))
        if len(values) == 2 == len(found) and not self.others:
            with w.optionally():
                self.compare(eps, *found)
                w.say("Hence")
                return _in_terms_of(w, value, values)
        w.say("The gap is the least of the values that apply:" if values[1:] or self.others else "Hence")
        return _in_terms_of(w, value, values)

    def compare(self, eps: Node, one: tuple[Node, Facts], other: tuple[Node, Facts]) -> None:
        w, where = self.w, (make("gt", eps, 0), *(make("lt", *fact.args) for fact in (*one[1], *other[1])))
        for (small, large), word in (((one[0], other[0]), "first"), ((other[0], one[0]), "second")):
            difference = w.tidy(large - small, *where)
            difference = plain_sign(w, w.expanded(difference), "ge", *where) or difference
            if w.holds(make("ge", difference, 0), *where):
                w.say(f"The {word} is the smaller" + " where both apply" * bool(where[1:]) + ", since")
                with w.optionally():
                    need(plain_sign(w, difference, "ge", *where) is None)
                    w.say("their difference")
                    explain_sign(w, difference, eps, ZERO, [where])
                    return
                w.say("their difference is {}.", make("ge", plain_sign(w, difference, "ge", *where) or difference, 0))
                return
        raise Inapplicable

    def separated(self) -> None:
        w = self.w
        limits = [dip for dip in self.others if not dip.is_reached]
        w.say(
            "We saw that the gap is the excess risk at some point which is not a minimizer"
            + ", or else a positive limit" * bool(limits)
            + ","
        )
        w.say("and the excess risk is positive at every such point.")

    def escapes(self) -> None:
        w, dips = self.w, [dip for dip in self.others if not dip.is_reached and self.is_least(dip)]
        need(dips)
        if self.found_gap is None:
            w.say("By the table,")
            w.show(make("eq", written_limit(self.over, self.x, dips[-1].point, dips[-1].side), 0))
        else:
            w.say(
                "The minimizer is unique, but the excess risk also tends to 0"
                if not self.targets[1:]
                else "The excess risk also tends to 0"
            )
            w.say("as {}, which makes the gap 0.", _tending(self.x, dips[-1]))

    def ratio(self, flank: Flank, q: Node, body: Node) -> Node:
        offset = less(self.x, flank.target)
        offset = (
            offset
            if flank.direction > 0 or q.value % 2 == 0
            else -self.x
            if flank.target == ZERO
            else flank.target - self.x
        )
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
                w.show(
                    make(
                        "eq", written_limit(written, x, target, "" if flanks[1:] else flanks[0].side), limits[flanks[0]]
                    )
                )
                continue
            if q == ONE:
                derivs = listed(
                    [
                        say(
                            "{} from the {}",
                            limit_of(w, k.first.deriv, x, target, k.side),
                            "right" if k.direction > 0 else "left",
                        )
                        for k in flanks
                    ]
                )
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
            there = w.tidy(normal_forms.simplify(w.expanded(substitute(body, {self.x: target})), w.region()))
            values.append(make("eq", call(self.f, target, k), there))
            if (
                k == 2 == order
                and cost(formula := _shortest(w, body, self.bounds)) < _SHORT
                and self.x in formula.free
                and target == self.targets[0]
            ):
                need(
                    w.holds(
                        make("eq", call(self.f, self.x, 2), formula),
                        *between(self.x, self.flanks[0].first.low, self.flanks[0].first.high),
                    )
                )
                w.say("The second derivative is {}.", make("eq", call(self.f, self.x, 2), formula))
        w.say("At {} we have", target if "*" in target.name else make("eq", self.x, target))
        if values[2:]:
            need(all(map(w.holds, values)))
            vanishing = [*(value.args[0] for value in values[:-1]), ZERO]
            w.lines(Line(shown_chain(*vanishing)), Line(values[-1]), stop=",")
        else:
            w.show(*values, stop=",")
        w.say("so by Taylor's theorem")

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
        need(len(self.targets) == 1 and q.value == 2 and len({own.body for own in self.table}) == 1)
        target, ratio = self.targets[0], self.ratio(self.flanks[0], q, self.body)
        ends = [(target, self.flanks[0].side), *((end, "") for end in (self.high, self.low) if infinite(end))]
        sharp = next((end for end, side in ends if self.is_at(limit_of(w, ratio, x, end, side), value)), None)
        if sharp is None:
            raise Inapplicable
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
        w.say("This ratio is" if is_one else "Call this ratio {}.", *[call(rho, x)] * (not is_one))
        is_short = is_one and cost(table[0].body) < _SHORT
        definition = w.define(call(rho, x), table[0].body if is_short else self.over / power)
        if is_one:
            w.state(definition)
        ranges = [between(x, own.low, own.high) for own in table]
        signs = {1: "gt", -1: "lt", 0: "eq"}
        is_plain = all(plain_sign(w, s.deriv, signs[s.sign], *where) for s, where in zip(table, ranges, strict=True))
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
        if q.value == 2 and len(self.targets) == 1 and len({own.body for own in self.table}) == 1:
            third = derivative(derivative(derivative(self.body, x), x), x)
            for sign in (sign for sign in (1, -1) if w.holds(make("gt", sign * third, 0), *where)):
                deriv = readable(w, derivative(ratio, x), x, [], *where, signed=True)
                return [
                    Stretch(
                        low, high, ratio, deriv, sign, limit_of(w, ratio, x, low, "+"), limit_of(w, ratio, x, high, "-")
                    )
                ]
        return []

    def by_numerator(self, rho: Node, q: Node, table: Sequence[Stretch]) -> Node | None:
        """The sign of the ratio's derivative, from the risk's third derivative. Returns the numerator's name."""
        w, x, g = self.w, self.x, self.w.unused("g", "psi")
        with w.optionally():
            need(q.value == 2 and len(self.targets) == 1 and len({own.body for own in self.table}) == 1)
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
    short = replaced(
        w.tidy(normal_forms.simplify(replaced(plain, names), w.region())), {u: x for x, u in names.items()}
    )
    return min(w.tidy(normal_forms.simplify(term, w.region(*given)), *given), short, key=cost)


def _tending(x: Node, dip: Dip) -> Node:
    return make("to", x, dip.point)


def _in_terms_of(w: Working, term: Node, known: Sequence[Node]) -> Node:
    """With each branch written as it has been before, if it has."""
    if term.op == "piecewise":
        return term.with_args(
            [w.tidy(arg) if k % 2 else _in_terms_of(w, arg, known) for k, arg in enumerate(term.args)]
        )
    if term.op == "min":
        return term.map(lambda part: _in_terms_of(w, part, known))
    return term if infinite(term) else next((own for own in known if w.are_equal(own, term)), w.tidy(term))
