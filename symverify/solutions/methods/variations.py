"""Where a function of one variable rises and where it falls, and why a term has its sign."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.parts import OF_SIGN, ascending, chained
from symverify.core.proof import say
from symverify.numeric.floats import approximate
from symverify.prover import normal_forms
from symverify.prover.extent import between
from symverify.prover.limits import infinite, limit
from symverify.solutions.blocks import Directive, Grid
from symverify.solutions.methods.curves import Curve
from symverify.solutions.methods.working import Inapplicable, Working, call, eq, need, required
from symverify.solutions.problems import roots
from symverify.solutions.wording import rounded
from symverify.stats.customary import cost
from symverify.syntax.tree import INEQUALITIES, INFINITY, ZERO, Facts, Node, all_of, make, substitute

_WORDS = {1: ("positive", "rises from {} to {}"), -1: ("negative", "falls from {} to {}"), 0: ("zero", "stays at {}")}
_MOST_STRETCHES = 7
_HIGHEST_ORDER = 3
_LONG = 16
# A sign can be read from a product, which is worth so much more length.
_WORTH_OF_FACTORS = 6


class Stretch(NamedTuple):
    """An open interval on which the derivative has one sign. `start` and `end` are the limits of `body` at its ends."""

    low: Node
    high: Node
    body: Node
    deriv: Node
    sign: int
    start: Node
    end: Node


def ends_of(x: Node, domain: Facts) -> tuple[Node, Node]:
    """Of a domain with at most one bound on each side."""
    pairs = [ascending(fact) for fact in domain]
    lows, highs = [a for a, b in pairs if b == x], [b for a, b in pairs if a == x]
    need(not lows[1:] and not highs[1:])
    return lows[0] if lows else -INFINITY, highs[0] if highs else INFINITY


def limit_of(w: Working, body: Node, x: Node, point: Node, side: str) -> Node:
    """In its customary form, or as the value at the point if that is the same and shorter."""
    found = required(limit(w.expanded(body), x, w.expanded(point), "" if infinite(point) else side, w.scalar_facts()))
    if infinite(found.value):
        return INFINITY if infinite(found.value) > 0 else -INFINITY
    there = w.expanded(substitute(body, {x: point}))
    is_value = not infinite(point) and all(map(w.is_evident, conditions(there))) and w.are_equal(there, found.value)
    return min(w.tidy(there), w.tidy(found.value), key=cost) if is_value else w.tidy(found.value)


def written_limit(term: Node, x: Node, point: Node, side: str) -> Node:
    return make("limit", term, x, point, name="" if infinite(point) else side)


def stretches(w: Working, body: Node, x: Node, low: Node, high: Node, hints: Iterable[Node] = ()) -> list[Stretch]:
    """`hints` are points at which the derivative may vanish."""
    curve, found = Curve(w, body, x, all_of(between(x, low, high))), list[Stretch]()
    for piece, (left, right) in zip(curve.pieces, pairwise((low, *curve.kinks, high)), strict=True):
        zeros: list[Node] = []
        for zero in (*hints, *curve.zeros(piece)):
            is_inside = all(w.holds(substitute(fact, {x: zero})) for fact in piece.where)
            if is_inside and not any(w.are_equal(zero, other) for other in zeros):
                zeros.append(zero)
        zeros = sorted(zeros, key=lambda a: sum(w.holds(make("lt", b, a)) for b in zeros if b != a))
        deriv = readable(w, piece.deriv, x, zeros, *piece.where, signed=True)
        for a, b in pairwise((left, *zeros, right)):
            signs = (s for s, op in OF_SIGN.items() if w.holds(make(op, deriv, 0), *between(x, a, b)))
            sign = required(next(signs, None))
            values = limit_of(w, piece.body, x, a, "+"), limit_of(w, piece.body, x, b, "-")
            if sign == 0 and found and found[-1].body == piece.body:
                a = found.pop().low
            found.append(Stretch(a, b, piece.body, deriv, sign, *values))
    need(len(found) <= _MOST_STRETCHES)
    return found


def readable(w: Working, term: Node, x: Node, centres: Sequence[Node], *given: Node, signed: bool = False) -> Node:
    """The customary form, perhaps in powers of x less a centre. If it is to be `signed`, a product is preferred."""
    forms, h = [w.tidy(term, *given), *([w.factored(term, *given)] if signed else [])], w.unused("h")
    for centre in (centre for centre in centres[:1] if centre != ZERO and "zero" not in centre.ops):
        shifted = [substitute(node, {x: w.expanded(centre) + h}) for node in (term, *given)]
        plain = normal_forms.expand(w.expanded(shifted[0]), w.region(*shifted[1:]))
        own = [w.tidy(plain, *shifted[1:]), *([w.factored(plain, *shifted[1:])] if signed else [])]
        forms += [substitute(form, {h: less(x, centre)}) for form in own]

    def is_sum(form: Node) -> bool:
        return form.op == "add" and sum(x in part.free for part in form.args) > 1

    return min(forms, key=lambda form: cost(form) + _WORTH_OF_FACTORS * (signed and is_sum(form)))


def less(term: Node, other: Node) -> Node:
    """The difference as it is written by hand: with no 0, and no minus before a minus."""
    if other.op == "neg" or (other.op == "num" and other.value <= 0):
        return term if other == ZERO else term + (other.args[0] if other.op == "neg" else canonical(-other))
    return term - other


def solved_for(w: Working, relation: Node, *letters: Node) -> Node:
    """The inequality as a bound on the first of these letters whose coefficient in it is a number."""
    small, large = ascending(relation)
    for letter in letters:
        weights = normal_forms.coefficients(large - small, letter, w.region())
        if weights is not None and len(weights) == 2 and weights[1].op == "num":
            return make(
                ("l" if weights[1].value < 0 else "g") + relation.op[1], letter, w.tidy(-weights[0] / weights[1])
            )
    return relation


def differentiate(w: Working, f: Node, x: Node, found: Sequence[Stretch], holes: Sequence[Node] = ()) -> None:
    """The derivative, on each run of stretches that share a formula. The function has no value at the `holes`."""
    runs: list[Stretch] = []
    for stretch in found:
        if runs and runs[-1].body == stretch.body:
            runs[-1] = runs[-1]._replace(high=stretch.high)
        else:
            runs.append(stretch)
    ranges = [
        (*where, *(make("ne", x, hole) for hole in holes if all(w.holds(substitute(c, {x: hole})) for c in where)))
        for where in (between(x, run.low, run.high) for run in runs)
    ]
    if runs[1:]:
        w.say("Case by case,")
        w.lines(*(w.line(call(f, x), eq(run.body), given=where) for run, where in zip(runs, ranges, strict=True)))
    w.say("So the derivative is" if runs[1:] else "Differentiate:")
    w.lines(*(w.line(call(f, x, 1), eq(run.deriv), given=where) for run, where in zip(runs, ranges, strict=True)))


def tabulate(w: Working, f: Node, x: Node, found: Sequence[Stretch], vanishing: Node | None = None) -> None:
    """`vanishing` is a function whose zeros are the turning points that have no closed form."""
    rows = [(say("{}", x), say("{}", call(f, x, 1)), say("{}", call(f, x)))]
    for stretch in found:
        sign, trend = _WORDS[stretch.sign]
        values = map(_in_a_cell, (stretch.start, stretch.end) if stretch.sign else (stretch.start,))
        rows.append((say("{}", make("interval", stretch.low, stretch.high, name="()")), say(sign), say(trend, *values)))
    table = Grid(tuple(tuple(cell.map(w.wording.term) for cell in row) for row in rows))
    w.blocks.append(table)
    if vanishing is not None:
        for root, name in w.wording.new_roots().items():
            w.say(
                "Here {} is that zero of {}.",
                name if root.free else make("approx", name, rounded(approximate(root))),
                vanishing,
            )
    w.blocks += [block for block in roots(w.wording) if not isinstance(block, Directive)]


def _in_a_cell(value: Node) -> Node:
    """A long number is rounded."""
    return rounded(approximate(value)) if value.size > _LONG and not value.free else value


def plain_sign(w: Working, term: Node, sign: str, *given: Node) -> Node | None:
    """The term in a form from which it can be read off that it has this sign."""
    region = w.region(*given)
    for form in (term, w.tidy(term, *given), w.factored(term, *given)):
        if region.shows(canonical(make(sign, form, 0))):
            return form
        # Such as exp(x) - 1, whose sign is that of the variable.
        simple = all(part.size <= 7 or region.shows(canonical(make("ge", part, 0))) for part in _parts(form))
        if simple and w.is_evident(make(sign, form, 0), *given):
            return form
    return None


def _parts(term: Node) -> list[Node]:
    """The factors above and below the line, without their powers."""
    if term.op in ("neg", "div", "mul") or (term.op == "pow" and term.args[1].op == "num"):
        return [part for arg in term.args for part in _parts(arg)]
    return [term]


def explain_sign(w: Working, term: Node, x: Node, anchor: Node, ranges: Sequence[Facts]) -> None:
    """A term that vanishes at the anchor, with its first derivatives, has its sign from the next one."""
    g, deriv = w.unused("g", "psi", "chi"), w.expanded(term)
    for order in range(1, _HIGHEST_ORDER + 1):
        there = w.expanded(substitute(deriv, {x: anchor}))
        need(all(map(w.is_evident, conditions(there))) and w.are_equal(there, ZERO))
        deriv = w.simplified(derivative(deriv, x))
        shown = readable(w, deriv, x, [anchor], signed=True)
        signs = [
            next(((form, op) for op in INEQUALITIES if (form := plain_sign(w, shown, op, *where))), None)
            for where in ranges
        ]
        if all(signs):
            w.say("{} vanishes at {}", w.define(call(g, x), term), make("eq", x, anchor))
            w.say(("and has", "with its derivative, and", "with its first two derivatives, and")[order - 1])
            lines = (
                w.checked(chained(make("eq", call(g, x, order), own[0]), make(own[1], own[0], 0)), given=where)
                for own, where in zip(signs, ranges, strict=True)
                if own
            )
            w.lines(*lines)
            return
    raise Inapplicable
