"""Small finite laws, with free parameters, to try in place of the variables whose law is not given."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from symverify.core.algebra import add, canonical, mul, power, subtract
from symverify.core.named_laws import finite
from symverify.elaboration.symbols import ANY, Unsupported, entry, family, position
from symverify.prover.normal import simplify
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.indicators import indicator
from symverify.stats.random.model import Model, Variables
from symverify.syntax.tree import HALF, ONE, ZERO, Node, all_of, make, num, ordered, substitute, sym

MOST_UNKNOWN = 8
_MOST_CELLS = 16


class Shape(NamedTuple):
    """Two points, three, or the ends of the variable's range. The outer points lie `skew` squared times as far above
    the mean as below it, or anywhere if that is None. A variable depends on the earlier ones linearly, or, if `curved`,
    through their squares and in its spread too.
    """

    kind: str
    skew: Fraction | None = Fraction(1)
    curved: bool = False


SHAPES = (
    Shape("two"),
    Shape("ends"),
    Shape("two", Fraction(3)),
    Shape("three"),
    Shape("two", Fraction(1, 3)),
    Shape("three", curved=True),
    Shape("two", None),
    Shape("three", None),
)


class Trial:
    """A model in which every variable has a law. Its `parameters` are bound only by its `constraints`."""

    def __init__(self, model: Model, variables: list[Node], shape: Shape, known: Expectations) -> None:
        self.source, self.shape, self.known = model, shape, known
        self.parameters: dict[Node, Node] = {}
        self.constraints: list[Node] = []
        self.laws: dict[Node, Node] = {}
        self.ancestors: dict[Node, Variables] = {}
        for x in variables:
            self.laws[x] = self._law(x)
            self.ancestors[x] = frozenset([x]).union(*(self.ancestors[y] for y in model.variables(self.laws[x])))
        if not self._respects_independence(self.ancestors):
            raise Unsupported

    @property
    def model(self) -> Model:
        """Within a set of related variables, each is conditional on all before it."""
        blocks: list[list[Node]] = []
        for x in self.laws:
            joined = [block for block in blocks if not self.ancestors[x].isdisjoint(block)]
            related = {x}.union(*joined)
            blocks = [block for block in blocks if block not in joined] + [[y for y in self.laws if y in related]]
        groups = tuple(frozenset(family(x) if ANY in x.free else x for x in block) for block in blocks)
        parents = {x: frozenset(block[:i]) for block in blocks for i, x in enumerate(block)}
        scalar = (*self.source.scalar, *self.constraints)
        return replace(
            self.source,
            laws=self.laws,
            parents=parents,
            independent=[groups],
            copies={},
            scalar=scalar,
            sure=(),
            stated=(),
        )

    def _parameter(self, usual: Node = ZERO) -> Node:
        name = sym(f"@p{len(self.parameters)}")
        self.parameters[name] = usual
        return name

    def _law(self, x: Node) -> Node:
        model = self.source
        if (law := model.law(x)) is not None:
            if not model.given(x) <= self.laws.keys():
                raise Unsupported
            return law.node
        if (first := model.copies.get(x, x)) != x:
            place = position(x)
            return substitute(
                self.laws[first], {y: entry(y, place) for y in model.variables(self.laws[first]) if place}
            )
        parents = self._parents(x)
        if (values := model.values(x)) is not None:
            stated = [self._regression(indicator(make("eq", x, value)), x, parents) for value in values]
            if None not in stated:
                return finite(*zip(values, filter(None, stated), strict=True))
            return self._masses(values, parents)
        low, high = model.bounds(x, model.scalar)
        if self.shape.kind == "ends" and (low or high):
            spread = self._parameter(ONE) if low is None or high is None else ZERO
            return self._masses([low or (high or ZERO) - spread, high or (low or ZERO) + spread], [])
        return self._around(*self._mean_and_spread(x, parents))

    def _parents(self, x: Node) -> list[Node]:
        """The earlier variables that no hypothesis, on any reading, makes independent of this one."""
        model, chosen = self.source, frozenset([x])
        originals = set(model.copies.values())
        parents = []
        for y in self.laws:
            stated = [[any(_is_in(z, g) for g in groups) for groups in model.independent] for z in (x, y)]
            together = any(_is_in(x, g) and _is_in(y, g) for groups in model.independent for g in groups)
            alike = x not in originals or (y in originals and position(x) == position(y) is not None)
            if ANY in x.free | y.free or not alike or (all(map(any, stated)) and not together):
                continue
            if self._respects_independence(self.ancestors | {x: chosen | self.ancestors[y]}):
                chosen |= self.ancestors[y]
                parents.append(y)
        return parents[-3:]

    def _respects_independence(self, ancestors: dict[Node, Variables]) -> bool:
        for groups in self.source.independent:
            sources = [frozenset().union(*(a for x, a in ancestors.items() if _is_in(x, g))) for g in groups]
            if any(a & b for a, b in combinations(sources, 2)):
                return False
        return True

    def _masses(self, values: list[Node], parents: list[Node]) -> Node:
        """Any masses at all, for each combination of values of the parents."""
        listings = [[make("eq", y, v) for v in own] for y in parents if (own := self.source.values(y))]
        cells = list(product(*listings))
        cells = cells if len(cells) <= _MOST_CELLS else [()]
        table = [[self._parameter(num(Fraction(1, len(values)))) for _ in values[1:]] for _ in cells]
        for row in table:
            self.constraints += [*(make("ge", mass, 0) for mass in row), make("le", add(*row), 1)]
        masses = [
            add(*[mul(indicator(all_of(cell)), row[i]) for cell, row in zip(cells, table, strict=True)])
            for i in range(len(values) - 1)
        ]
        return finite(*zip(values, [subtract(ONE, add(*masses)), *masses], strict=True))

    def _regression(self, term: Node, x: Node, parents: list[Node]) -> Node | None:
        """The conditional mean of a function of x, if the hypotheses state it."""
        known = self.known
        found = (
            known.closed_conditional(term, g, known.scope) for g in known.conditions if x not in g and g <= {*parents}
        )
        return next((mean for mean in found if mean is not None and not known.unknowns.occur_in(mean)), None)

    def _mean_and_spread(self, x: Node, parents: list[Node]) -> tuple[Node, Node]:
        bent = parents if self.shape.curved else []
        mean, square = (self._regression(power(x, num(k)), x, parents) for k in (1, 2))
        if mean is None:
            return self._combination(ZERO, parents + [power(y, num(2)) for y in bent]), self._combination(ONE, bent)
        return mean, self._combination(ONE, bent) if square is None else power(simplify(square - mean**2), HALF)

    def _combination(self, usual: Node, parts: list[Node]) -> Node:
        slopes = [mul(self._parameter(), part) for part in parts]
        return add(*slopes, self._parameter(usual))

    def _around(self, mean: Node, spread: Node) -> Node:
        if self.shape.kind == "three":
            down = self._parameter(num(2))
            up = down if self.shape.skew else down + self._parameter()
            self.constraints += [make("gt", down, 0), make("ge", down * up, 1)]
            outer = [(mean - down * spread, 1 / (down * (down + up))), (mean + up * spread, 1 / (up * (down + up)))]
            return canonical(finite(outer[0], (mean, 1 - 1 / (down * up)), outer[1]))
        skew = self._parameter(ONE) if self.shape.skew is None else num(self.shape.skew)
        self.constraints += [make("gt", skew, 0)] * (self.shape.skew is None)
        mass = 1 / (1 + skew**2)
        return canonical(finite((mean - spread / skew, 1 - mass), (mean + spread * skew, mass)))


def _is_in(x: Node, group: Variables) -> bool:
    return x in group or family(x) in group or (position(x) is not None and entry(x, ANY) in group)


def in_order(model: Model, variables: Variables, conditions: list[Variables]) -> list[Node]:
    """Each after those that it is conditional on or a copy of, and what is given before the rest."""
    given = frozenset().union(*conditions)
    done: list[Node] = []

    def visit(x: Node, path: Variables) -> Iterator[Node]:
        if x in path:
            raise Unsupported
        for y in (*ordered(model.given(x)), *({model.copies.get(x, x)} - {x})):
            yield from visit(y, path | {x})
        yield x

    def rank(x: Node) -> tuple[bool, int, bool]:
        return x not in given, -sum(x in held for held in conditions), model.law(x) is None

    for x in sorted(ordered(variables), key=rank):
        done += [y for y in dict.fromkeys(visit(x, frozenset())) if y not in done]
    if sum(model.law(x) is None for x in done) > MOST_UNKNOWN:
        raise Unsupported
    return done
