"""The gap and the separation of a risk of one parameter, read from its table."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.solutions.methods.densities import without_units
from symverify.solutions.methods.profiles import Flank, Profile
from symverify.solutions.methods.variations import explain_sign, less, plain_sign, written_limit
from symverify.solutions.methods.working import Inapplicable, Working, call, eq, need
from symverify.stats.customary import cost
from symverify.syntax.tree import ZERO, Facts, Node, make, substitute

# A formula that does without the names of the minimizer and the infimum may be so much longer.
_WORTH_OF_CLOSED_FORM = 8


class ProfileGaps(Profile):
    """Away from the minimizers, the excess risk is least on a flank or in another dip."""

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
                far = w.simplified(w.expanded(substitute(w.expanded(self.distance), {self.x: dip.point})))
                w.say(
                    "At {} it is {}, and this point is far enough away if {}.",
                    make("eq", self.x, dip.point),
                    level,
                    make("le", eps, far),
                )
            else:
                w.say("As {} it tends to {}.", make("to", self.x, dip.point), level)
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
                w.say(f"The {word} is the smaller{' where both apply' if where[1:] else ''}, since")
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
        or_limit = "" if all(dip.is_reached for dip in self.others) else ", or else a positive limit"
        w.say(f"We saw that the gap is the excess risk at some point which is not a minimizer{or_limit},")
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
            w.say("as {}, which makes the gap 0.", make("to", self.x, dips[-1].point))


def _in_terms_of(w: Working, term: Node, known: Sequence[Node]) -> Node:
    """With each branch written as it has been before, if it has."""
    if term.op == "piecewise":
        return term.with_args(
            [w.tidy(arg) if k % 2 else _in_terms_of(w, arg, known) for k, arg in enumerate(term.args)]
        )
    if term.op == "min":
        return term.map(lambda part: _in_terms_of(w, part, known))
    return term if infinite(term) else next((own for own in known if w.are_equal(own, term)), w.tidy(term))
