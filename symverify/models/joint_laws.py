"""A finite probability space for the random symbols of a blueprint: which depends on which, and on how many outcomes.

Each variable has a source of chance of its own. A named law with infinitely many values is stood in for by a few of
them, with weights that give every polynomial of the problem its exact mean.
"""

from __future__ import annotations

import math
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

import numpy as np

from symverify.core.algebra import canonical
from symverify.core.parts import free_in, made_weak, outermost, subterms
from symverify.elaboration.array_terms import name_of
from symverify.elaboration.named_events import is_event
from symverify.elaboration.running_subscripts import DECLARATIONS
from symverify.elaboration.symbols import OPERATORS, family, has_operator, operands, symbols
from symverify.models.blueprint import Blueprint
from symverify.models.bound_variables import NOT_POLYNOMIAL, degree, is_quadratic
from symverify.models.declared_laws import DeclaredLaws, Source
from symverify.numeric.balls import Unknown
from symverify.numeric.floats import approximate
from symverify.syntax.tree import COMPARISONS, INFINITY, TRUE, ZERO, Node, make, ordered, substitute

MOST_OUTCOMES = 1400
_MOST_CELLS = 8
_JUMPS = frozenset({"sign", "floor", "ceil", "indicator", "piecewise", "rank", "mod", "given"})


class Style(NamedTuple):
    """How many values a variable with no law takes, whether it depends on others where it may, and whether variables
    with named laws may too. That is `coupled`, and keeps only three moments of a law with infinitely many values.
    """

    branches: int = 2
    dependent: bool = False
    coupled: bool = False
    # Whether variables with one named law are one variable, where they may be.
    twinned: bool = False


class JointLaw(DeclaredLaws):
    """`claim` is what may be tested of the claim.

    `order` is the highest degree of a polynomial in the variables with infinitely many values.
    """

    def __init__(self, plan: Blueprint, style: Style) -> None:
        super().__init__(plan)
        self.style = style
        self._link()
        self.order = self._order()
        self._lay_out()

    @property
    def _formulas(self) -> tuple[Node, ...]:
        return self.claim, *self.facts, *(found.value for found in self.words.definitions.values())

    def _link(self) -> None:
        """Give each variable that has no law its parents, and put all in an order in which they can be drawn."""
        loose = [
            s for s in self.sources.values() if self.style.coupled and (not s.is_infinite or self._may_relax(s.name))
        ]
        for source in loose:
            if source.law is not None and not source.parents:
                self.facts += self._moments(source.name, source.law)
                self.faithful &= not source.is_infinite
                atoms = () if source.is_infinite else self.table(source.law).atoms
                source.choices = tuple(approximate(value) for value, _ in atoms if not value.free)
                source.law, source.is_infinite = None, False
        given = [item for part in subterms(*self._formulas) if part.op in OPERATORS for item in operands(part)[1]]
        self.held = [x for item in given for x in self._occurrences(item)]
        waiting = sorted(ordered(self.sources), key=lambda x: (-self.held.count(x), self.sources[x].law is None))
        self.ancestors: dict[Node, set[Node]] = {}
        while waiting:
            ready = (
                x
                for x in waiting
                if {*self.sources[x].parents, self.sources[x].original} - {None} <= self.ancestors.keys()
            )
            if (x := next(ready, None)) is None:
                raise Unknown
            waiting.remove(x)
            source = self.sources[x]
            self.ancestors[x] = {x}.union(*(self.ancestors[y] for y in source.parents))
            if source.law is None:
                self._choose_parents(source)
            elif self.style.twinned and not source.parents and source.given == TRUE:
                self._choose_twin(source)
        self.sources = {x: self.sources[x] for x in self.ancestors}
        for groups in self._groups:
            if any(self.ancestors[x] & others for group, others in permutations(groups, 2) for x in group):
                raise Unknown
        # Variables whose laws share a random parameter may be meant to be independent given that.
        self.faithful &= self._is_respected()

    def _may_relax(self, x: Node) -> bool:
        """Whether a hypothesis needs the variable to depend on another, and none bounds it, which few values meet."""
        is_needed = False
        for fact in self.words.stated:
            names = set(self._occurrences(fact)) if fact.ops.isdisjoint(DECLARATIONS) else set()
            apart = [
                group for groups in self._groups if any(x in g for g in groups) for group in groups if x not in group
            ]
            others = names - {x}.union(*apart)
            if (
                x in names
                and not has_operator(fact)
                and not (others and all(self.sources[y].is_infinite for y in others))
            ):
                return False
            is_needed |= x in names and (bool(others) or "P" in fact.ops)
        return is_needed

    def _is_respected(self) -> bool:
        roots = [
            [set().union(*(self.ancestors.get(x, ()) for x in group)) for group in groups] for groups in self._groups
        ]
        return not any(a & b for groups in roots for a, b in combinations(groups, 2))

    def _choose_parents(self, source: Source) -> None:
        x, row = source.name, self._rows.get(source.name)
        alike = [s.name for s in self.sources.values() if (s.original or s.name) == (source.original or x)]
        source.choices = source.choices or next(filter(None, map(self._choices, alike)), ())
        if source.original is not None and row is not None:
            places = dict(zip(self._rows[source.original], row, strict=False))
            candidates = [places[y] for y in self.sources[source.original].parents]
        else:
            candidates = (
                [y for y in self.ancestors if y != x and (row is None or y in row)] if self.style.dependent else []
            )
        for y in candidates:
            is_smooth = self.is_infinite(y)
            own = self.words.ranges.of(x)
            is_confined = bool(source.choices) or math.isfinite(own.low) or math.isfinite(own.high)
            if (is_smooth and is_confined) or (source.parents and self.is_infinite(source.parents[0]) != is_smooth):
                continue
            before, self.ancestors[x] = self.ancestors[x], self.ancestors[x] | self.ancestors[y]
            if self._is_respected():
                source.parents.append(y)
            else:
                self.ancestors[x] = before

    def _choose_twin(self, source: Source) -> None:
        x = source.name
        for y in (y for y in self.ancestors if y != x and self.sources[y].law == source.law):
            self.ancestors[x] = {x, y}
            if self._is_respected() and self.ancestors[y] == {y}:
                source.twin = y
                return
            self.ancestors[x] = {x}

    def is_infinite(self, x: Node) -> bool:
        return any(self.sources[y].is_infinite for y in self.ancestors[x])

    def _choices(self, x: Node) -> tuple[float, ...]:
        """The values of a variable that must take particular ones."""
        words, key = self.words, family(x)
        own = words.ranges.of(x)
        if key in words.events or own.choices:
            return own.choices or (0, 1)
        if key in words.counts or key in words.points:
            return tuple(map(float, self.plan.universe if key in words.points else self.plan.subscripts))
        means = [part for node in self._formulas for part in outermost(node, OPERATORS)]
        tests = [part for part in subterms(*means) if part.op in COMPARISONS and family(part.args[0]) == key]
        cuts = sorted({float(cut.value) for part in tests if (cut := canonical(part.args[1])).op == "num"})
        is_atomic = any(part.op in ("eq", "ne") for part in tests)
        if cuts and (is_atomic or (cuts[1:] and self.style.branches > 2)):
            values = [*cuts, cuts[-1] + 1, *[cuts[0] - 1] * (self.style.branches > 2)]
            values += [(a + b) / 2 for a, b in pairwise(cuts) if not is_atomic]
        else:
            values = (
                [max(own.low, min(0, own.high - 2)) // 1 + k for k in range(self.style.branches + 1)]
                if own.whole
                else []
            )
        return tuple(value for value in values if own.low <= value <= own.high)

    def degree_of(self, node: Node) -> int:
        """In the variables with infinitely many values."""

        def of_name(name: Node) -> int:
            if (found := self.words.definitions.get(name) or self.words.definitions.get(family(name))) is not None:
                if found.value.op not in ("argmin", "argmax") or not is_quadratic(found.value):
                    return self.degree_of(found.value)
                body, x, _ = found.value.args
                return 1 if degree(body, lambda y: int(y == x) or of_name(y)) == 2 else NOT_POLYNOMIAL
            inner = sum(map(self.degree_of, name.args[1:])) if name.op == "call" else 0
            if inner:
                is_polynomial = family(name) not in self.words.tables and not self.words.ranges.of(name).low > -math.inf
                return 2 * inner if is_polynomial and self.words.ranges.of(name).high == math.inf else NOT_POLYNOMIAL
            return int(family(name) in self.words.random and any(map(self.is_infinite, self._occurrences(name))))

        return degree(node, of_name)

    def _order(self) -> int:
        if not any(source.is_infinite for source in self.sources.values()):
            return 0
        means = [part for node in self._formulas for part in subterms(node) if part.op in OPERATORS]
        degrees = list(map(self.degree_of, means))
        for mean in means:
            events = [item for item in operands(mean)[1] if is_event(item)]
            degrees += [NOT_POLYNOMIAL * any(map(self.degree_of, events))]
            # Only what was drawn first can be held fixed.
            held = {x for item in operands(mean)[1] if item not in events for x in self._occurrences(item)}
            is_plain = all(name_of(item) in self.sources for item in operands(mean)[1] if item not in events)
            is_named = all(self.sources[x].law or not self.is_infinite(x) for x in held)
            self.faithful &= is_plain and is_named and all(self.ancestors[x] <= held for x in held)
        for source in self.sources.values():
            if source.law is not None:
                table = self.table(source.law)
                has_moments = table.atoms or (
                    table.formula("moment")
                    and table.has_all_moments
                    and not (table.discrete and table.ends[1] != INFINITY)
                )
                # A normal variable is its mean plus a noise of its own.
                shift, rest = (
                    (table.node.args[:1], table.node.args[1:]) if table.node.name == "Normal" else ((), table.node.args)
                )
                is_fixed = not self.degree_of(make("tuple", *rest, source.given)) and all(
                    self.degree_of(x) < 2 for x in shift
                )
                degrees.append(0 if has_moments and is_fixed else NOT_POLYNOMIAL)
        for fact in self.facts:
            degrees.append(self._exposed_degree(fact))
        if self._exposed_degree(self.claim):
            # Only a failure on an open set has a positive probability.
            self.claim = made_weak(self.claim)
            self.faithful &= self.claim.op in ("eq", "le", "ge") and self.claim.ops.isdisjoint(_JUMPS - {"given"})
            degrees.append(2)
        return max([1, *degrees])

    def _exposed_degree(self, formula: Node) -> int:
        """Of what stands outside the means. Only an equation that holds at enough points holds at all."""
        formula = formula.body if formula.op == "forall" else formula
        closed = {part: ZERO for part in outermost(formula, OPERATORS) if not operands(part)[1]}
        formula = substitute(formula, closed)
        return self.degree_of(make("tuple", *formula.args) if formula.op == "eq" else formula)

    def _lay_out(self) -> None:
        """The outcomes are all the combinations of branches."""
        dimensions = {x: math.prod(self.plan.count(k) or 1 for k in self.words.shape_of(x)) for x in self.sources}
        infinite = sum(dimensions[x] for x, source in self.sources.items() if source.is_infinite)
        self.is_exact = self.order < 13 and (self.order + 1) ** infinite <= MOST_OUTCOMES
        self.is_open_claim = bool(infinite and self._exposed_degree(self.words.claim))
        nodes = self.order + 1 + 2 * self.is_open_claim if self.is_exact else {1: 301, 2: 21, 3: 9}.get(infinite, 4)
        self.faithful &= self.is_exact or (infinite == 1 and self.claim.op != "eq") or not infinite
        for x, source in self.sources.items():
            if source.twin is not None:
                continue
            if source.original is not None and source.law is None:
                source.sizes = self.sources[source.original].sizes
            elif source.law is not None:
                source.sizes = (nodes,) * dimensions[x] if source.is_infinite else (len(self.table(source.law).atoms),)
            elif source.choices or x in self.held or self.cells(source) < _MOST_CELLS:
                least = 2 * dimensions[x] if dimensions[x] > 1 and self.style.branches > 2 else self.style.branches
                source.sizes = (len(source.choices) or least,)
        sizes = [size for source in self.sources.values() for size in source.sizes]
        self.outcomes = math.prod(sizes)
        if self.outcomes > MOST_OUTCOMES:
            raise Unknown
        stride = 1
        for source in self.sources.values():
            for size in source.sizes:
                source.branches.append((np.arange(self.outcomes) // stride % size).reshape(-1, 1, 1, 1))
                stride *= size

    def finite_ancestors(self, source: Source) -> list[Source]:
        """Those whose branches the values and the masses of a variable with no law are tabulated by."""
        above = self.ancestors[source.name] - {source.name}
        is_affine = any(map(self.is_infinite, source.parents))
        return [] if is_affine else [other for x, other in self.sources.items() if x in above]

    def cells(self, source: Source) -> int:
        return math.prod(other.sizes[0] for other in self.finite_ancestors(source))

    @property
    def parameters(self) -> frozenset[Node]:
        """The symbols that a law, or a variable that is defined by others, depends on."""
        laws = [fact.args[1] for fact in subterms(*self.words.facts) if fact.op == "sim"]
        values = [d.value for key, d in self.words.definitions.items() if family(key) in self.words.random]
        return free_in(*laws, *values) - {x for node in laws for x in symbols(node) if family(x) in self.words.random}
