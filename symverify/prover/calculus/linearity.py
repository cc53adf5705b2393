"""A normal form for sums, products and integrals that have no closed form.

It is a scalar term in atoms: each is a sum of one product that cannot be taken apart, in a standard variable. The
form equals the term wherever that is defined and the `presumptions` of the form hold.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, permutations

from symverify.core.algebra import add, apply, at, canonical, divide, factors, is_whole, mul, power, subtract
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import separate
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS, closed, opened
from symverify.prover.calculus.combinations import line, powers_of, spread, tidy
from symverify.prover.calculus.elementwise import depends_on_entry, instances
from symverify.prover.calculus.existence import operators, require_exists, with_signs
from symverify.prover.calculus.sums import SHORT, combined, listed
from symverify.prover.calculus.written import sizes, standard
from symverify.prover.entries import ENTRIES
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import EULER, HALF, INTEGERS, ONE, TRUE, ZERO, Facts, Node, make, substitute, sym

_MAX_VARIABLES = 4


def normal_form(node: Node, facts: Facts) -> Node:
    """Terms that are equal by linearity, renaming, shifting and reordering get forms whose difference `is_zero`."""
    node = standard(node)
    return normalized(node, Provisos(facts + sizes(node)))


def normalized(node: Node, given: Provisos) -> Node:
    """As `normal_form`, for a term that is already in standard notation."""
    normalizer, given = _Normalizer(), given.aside()
    form = normalizer.of(canonical(node), given)
    cut = aligned(form, given)
    return form if cut == form else normalizer.of(cut, given)


def _height(node: Node) -> int:
    return max(map(_height, node.args), default=0) + bool(node.bound) if not node.ops.isdisjoint(OPERATORS) else 0


def atom(body: Node, over: Range, op: str = "") -> Node:
    """The operator in the standard variable for its depth, which no formula that a person types can hold."""
    letters, height = "ijklm" if over.whole else "tuvwz", _height(body)
    x = sym(rf"\mathit{{{letters[height % 5] * (1 + height // 5)}}}")
    return make(op or over.operator(body).op, at(body, over.x, x), x, over.low, over.high)


class _Normalizer:
    def __init__(self) -> None:
        self._numbers = count()

    def _open(self, node: Node, given: Provisos) -> tuple[Node, Range]:
        """In a variable that is used nowhere else."""
        body, over, _ = opened(node, given)
        x = sym(rf"\bound{next(self._numbers)}")
        return substitute(body, {over.x: x}), over._replace(x=x)

    def of(self, node: Node, given: Provisos) -> Node:
        if node.ops.isdisjoint(OPERATORS):
            return canonical(node)
        if node.op in ("sum", "integral", "product"):
            try:
                return self._operator(node, given)
            except NoMethod:
                return node
        if node.bound or node.op == "derivative":
            return node
        return canonical(node.map(lambda arg: self.of(arg, given)))

    def _operator(self, node: Node, given: Provisos) -> Node:
        body, over = self._open(node, given)
        if over.whole and (parts := listed(body, over, SHORT)) is not None:
            return self.of(canonical(combined(node.op, parts)), given)
        body = self.of(canonical(body), self._inside(over, given, body))
        return self._product(body, over, given) if node.op == "product" else self._linear(body, over, given)

    def _inside(self, over: Range, given: Provisos, body: Node) -> Provisos:
        forward = over.whole or (
            given.holds(make("ge", over.length, 0)) if over.finite else infinite(over.low) < infinite(over.high)
        )
        return over.inside(given, body) if forward else given

    def _linear(self, body: Node, over: Range, given: Provisos) -> Node:
        x, inside = over.x, self._inside(over, given, body)
        roots = [part for part in body.walk() if part.op == "log" or (part.op == "pow" and not is_whole(part.args[1]))]
        inside = with_signs(make("tuple", *(root for root in roots if root.free <= body.free)), inside)
        combination = spread(tidy(_constants_out_of_bars(body, x), x, inside), x)
        if over.whole and over.finite:
            # An empty sum may hide a constant that is undefined.
            splits = given.holds(make("gt", over.length, 0)) or all(
                self._defined(c, given) for c in combination.values()
            )
        else:
            splits = all(depends_on_entry(part, x) or self._converges(part, over, given) for part in combination)
        if not splits:
            return atom(body, over)
        return add(*[mul(coefficient, self._part(part, over, given)) for part, coefficient in combination.items()])

    def _defined(self, node: Node, given: Provisos) -> bool:
        given = given.under(*instances([node], given))
        return all(map(given.holds, conditions(node)))

    def _converges(self, part: Node, over: Range, given: Provisos) -> bool:
        try:
            require_exists(over.operator(part), given)
        except NoMethod:
            return False
        return True

    def _part(self, part: Node, over: Range, given: Provisos) -> Node:
        if not depends_on_entry(part, over.x):
            with suppress(NoMethod):
                return canonical(closed(over.operator(part), given))
        if over.whole:
            for rule in (self._kronecker, self._triangle, self._shifted):
                if (found := rule(part, over, given)) is not None:
                    return found
        return self._reordered(part, over, given)

    def _kronecker(self, part: Node, over: Range, given: Provisos) -> Node | None:
        """A factor that singles out one index."""
        x = over.x
        for factor in factors(part):
            if factor.op != "piecewise" or factor.args[3:] != (TRUE,) or factor.args[1].op not in ("eq", "ne"):
                continue
            first, condition, second, _ = factor.args
            special, usual = (
                mul(divide(part, factor), v) for v in ((first, second) if condition.op == "eq" else (second, first))
            )
            place = condition.args[1] if condition.args[0] == x else condition.args[0]
            if x not in condition.args or x in place.free or not self._defined(usual, over.inside(given, usual)):
                continue
            if all(given.holds(substitute(fact, {x: place})) for fact in over.facts):
                return add(self._linear(usual, over, given), self.of(at(subtract(special, usual), x, place), given))
        return None

    def _shifted(self, part: Node, over: Range, given: Provisos) -> Node | None:
        found = self._reindexed(part, over, given)
        return None if found == (part, over) else self._linear(*found, given)

    def _reindexed(self, part: Node, over: Range, given: Provisos) -> tuple[Node, Range]:
        """In the index that makes the subscripts plainest."""
        x = over.x
        moving = [entry for entry in part.walk() if entry.op in ENTRIES and x in entry.free]
        lines = [line(arg, x) for entry in moving for arg in entry.args[1:] if x in arg.free and arg.free <= part.free]
        units = (found for found in lines if found and abs(found[0].value) == 1)
        shifts = [(ONE, ZERO)] if (ONE, ZERO) in lines else []
        shifts += [found for found in units if given.holds(make("in", found[1], INTEGERS))]
        if not shifts or (not over.finite and any(slope != ONE for slope, _ in shifts)):
            return part, over
        slope, offset = min(shifts, key=lambda s: sorted({at(entry, x, (x - s[1]) / s[0]).key for entry in moving}))
        if (slope, offset) == (ONE, ZERO):
            return part, over
        ends = [end if infinite(end) else slope * end + offset for end in over[1:3]]
        return at(part, x, (x - offset) / slope), over.between(*ends[:: int(slope.value)])

    def _triangle(self, part: Node, over: Range, given: Provisos) -> Node | None:
        """A double sum over j > i, j >= i, j < i or j <= i."""
        i = over.x
        inner = next((f for f in factors(part) if f.op == "sum" and i in f.args[2].free | f.args[3].free), None)
        if inner is None or not over.finite:
            return None
        body, across = self._open(inner, over.inside(given))
        j, term = across.x, mul(divide(part, inner), body)
        above = i in across.low.free
        gap, slack, own = (
            (subtract(across.low, i), subtract(across.high, over.high), over.between(over.low, across.high))
            if above
            else (subtract(i, across.high), subtract(over.low, across.low), over.between(across.low, over.high))
        )
        if gap not in (ZERO, ONE) or slack not in (ZERO, gap):
            return None
        diagonal = self._linear(self.of(at(term, j, i), own.inside(given)), own, given) if gap == ZERO else ZERO
        return add(diagonal, self._above(term if above else _swapped(term, i, j), own, j, given))

    def _above(self, term: Node, over: Range, j: Node, given: Provisos) -> Node:
        """The sum over i < j. That of the term and that of its transpose make up the square less its diagonal."""
        i, across = over.x, over._replace(x=j)
        if i not in term.free or j not in term.free:
            weighted = (over.high - i) * term if j not in term.free else substitute(term, {j: i}) * (i - over.low)
            if self._defined(weighted, over.inside(given, weighted)):
                return self._linear(canonical(weighted), over, given)

        def triangle(body: Node) -> Node:
            return atom(atom(body, across.between(i + 1, over.high)), over)

        transposed = _swapped(term, i, j)
        own, other = triangle(term), triangle(transposed)
        if own.key < other.key or not self._defined(term, across.inside(over.inside(given, term), term)):
            return own
        square = self.of(over.operator(across.operator(term)), given)
        rest = subtract(square, self.of(over.operator(at(term, j, i)), given))
        return mul(HALF, rest) if own == other else subtract(rest, other)

    def _reordered(self, part: Node, over: Range, given: Provisos) -> Node:
        """A nest of sums over fixed ranges, in the order that gives the least form."""
        ranges, product = [over], part
        while len(ranges) < _MAX_VARIABLES and (inner := self._inner(product, ranges)) is not None:
            body, across = self._open(inner, given)
            ranges.append(across)
            product = mul(divide(product, inner), body)
        return min((_nested(product, order) for order in permutations(ranges)), key=lambda form: form.key)

    def _inner(self, product: Node, ranges: list[Range]) -> Node | None:
        variables = {over.x for over in ranges}
        for base, exponent in powers_of(product).items():
            if base.op in ("sum", "integral") and is_whole(exponent) and exponent.value > 0:
                fixed = variables.isdisjoint(base.args[2].free | base.args[3].free)
                # Two infinite operators change places only by Fubini's theorem, which is among the presumptions.
                kinds = [over.whole and over.finite for over in (*ranges, Range.of(base))]
                if fixed and (kinds.count(False) < 2 or depends_on_entry(base.body, base.variable)):
                    return base
        return None

    def _product(self, body: Node, over: Range, given: Provisos) -> Node:
        x, inside = over.x, over.inside(given, body)
        if not over.finite or not given.holds(make("ge", over.length, 0)):
            return atom(body, over, "product")
        values = []
        for base, exponent in powers_of(body).items():
            if base == EULER:
                values.append(apply("exp", self._linear(exponent, over, given)))
            elif x not in base.free and (x not in exponent.free or given.holds(make("gt", base, 0))):
                values.append(power(base, self._linear(exponent, over, given)))
            elif inside.holds(make("gt", base, 0)):
                values.append(apply("exp", self._linear(mul(exponent, apply("log", base)), over, given)))
            elif is_whole(exponent):
                values.append(power(atom(*self._reindexed(base, over, given), "product"), exponent))
            else:
                values.append(atom(power(base, exponent), over, "product"))
        if not given.holds(make("gt", over.length, 0)) and not self._defined(body, given.under(*over.facts[:1])):
            return atom(body, over, "product")
        return mul(*values)


def _swapped(term: Node, i: Node, j: Node) -> Node:
    return canonical(substitute(term, {i: j, j: i}))


def _nested(product: Node, ranges: tuple[Range, ...]) -> Node:
    for over in ranges:
        constant, moving = separate(product, over.x)
        product = mul(constant, atom(moving, over))
    return product


def _constants_out_of_bars(node: Node, x: Node) -> Node:
    if "abs" not in node.ops or x not in node.free or node.bound:
        return node
    node = node.map(lambda arg: _constants_out_of_bars(arg, x))
    return (
        mul(*[apply("abs", part) for part in factors(canonical(node.args[0]))]) if node.op == "abs" else canonical(node)
    )


def aligned(node: Node, given: Provisos) -> Node:
    """Operators with one summand and different ranges, cut so that their pieces agree or are single terms."""
    groups: dict[tuple[Node, ...], list[Node]] = {}
    for operator in dict.fromkeys(operators(node)):
        if operator.op != "limit":
            groups.setdefault((make(operator.op), *operator.args[:2]), []).append(operator)
    values = {}
    for group in (group for group in groups.values() if len(group) > 1):
        cuts = list(dict.fromkeys(end for operator in group for end in _ends(operator) if not infinite(end)))
        for operator in group:
            values[operator] = make("mul" if operator.op == "product" else "add", *_cut(operator, cuts, given))
    return canonical(substitute(node, values)) if values else node


def _ends(operator: Node) -> tuple[Node, Node]:
    """The range as a half-open interval."""
    low, high = operator.args[2:]
    return low, high if operator.op == "integral" or infinite(high) else add(high, ONE)


def _cut(operator: Node, cuts: list[Node], given: Provisos) -> Iterator[Node]:
    body, x, low, high = operator.args
    start, stop = _ends(operator)
    for cut in (cut for cut in cuts if cut not in (start, stop)):
        if (infinite(start) < 0 or (not infinite(start) and given.holds(make("le", start, cut)))) and (
            infinite(stop) > 0 or (not infinite(stop) and given.holds(make("le", cut, stop)))
        ):
            others = [other for other in cuts if other != cut]
            before = cut if operator.op == "integral" else subtract(cut, ONE)
            yield from _cut(operator.with_args([body, x, low, before]), others, given)
            yield from _cut(operator.with_args([body, x, cut, high]), others, given)
            return
    parts = listed(body, Range(x, low, high, True), SHORT) if operator.op != "integral" else None
    yield from [operator] if parts is None else parts
