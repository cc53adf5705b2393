"""A finite probability space for the random symbols of a blueprint: which depends on which, and on how many outcomes.

Each variable has a source of chance of its own. A named law with infinitely many values is stood in for by a few of
them, with weights that give every polynomial of the problem its exact mean.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple

import numpy as np

from symverify.core.algebra import canonical
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import coordinates, free_in, made_weak, outermost, subterms
from symverify.elaboration.array_terms import SCALAR, SEMIDEFINITE, block, has, name_of, shape
from symverify.elaboration.named_events import is_event
from symverify.elaboration.running_subscripts import DECLARATIONS, listed
from symverify.elaboration.symbols import OPERATORS, entry, family, has_operator, is_symbol, operands, symbols
from symverify.models.blueprint import Blueprint
from symverify.models.bound_variables import NOT_POLYNOMIAL, degree, is_quadratic
from symverify.models.number_systems import Array
from symverify.numeric.balls import Unknown
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.syntax.tree import COMPARISONS, INFINITY, TRUE, ZERO, Node, all_of, make, num, ordered, substitute

MOST_OUTCOMES = 1400
_MOST_CELLS, _MOST_VARIABLES = 8, 20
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


@dataclass
class Source:
    """One variable. With a `law`, it has that where the event `given` holds. A copy shares its original's unknowns."""

    name: Node
    law: Node | None = None
    given: Node = TRUE
    original: Node | None = None
    twin: Node | None = None
    parents: list[Node] = field(default_factory=list)
    choices: tuple[float, ...] = ()
    sizes: tuple[int, ...] = (1,)
    branches: list[Array] = field(default_factory=list)
    is_infinite: bool = False


class JointLaw:
    """`facts` are the hypotheses that are still to be tested, and `claim` what may be tested of the claim.

    `order` is the highest degree of a polynomial in the variables with infinitely many values.
    """

    def __init__(self, plan: Blueprint, style: Style) -> None:
        self.plan, self.words, self.style = plan, plan.words, style
        self.faithful, self.claim, self.facts = True, plan.words.claim, list[Node]()
        self.sources: dict[Node, Source] = {}
        self._groups: list[list[set[Node]]] = []
        self._rows: dict[Node, list[Node]] = {}
        self._by_entries = {
            name_of(x.args[0])
            for f in subterms(*self.words.facts)
            if f.op in DECLARATIONS[:3]
            for x in f.args[0].walk()
            if x.op == "entry"
        }
        for x in self._occurrences(make("tuple", self.claim, *self.words.stated)):
            self.sources.setdefault(x, Source(x))
        if len(self.sources) > _MOST_VARIABLES:
            raise Unknown
        for fact in self.words.facts:
            self._read(fact, ())
        for source in list(self.sources.values()):
            self._settle(source)
        self._link()
        self.order = self._order()
        self._lay_out()

    @property
    def _formulas(self) -> tuple[Node, ...]:
        return self.claim, *self.facts, *(found.value for found in self.words.definitions.values())

    def _occurrences(self, node: Node) -> Iterator[Node]:
        """The variables that the names in a term may stand for, through any definitions."""
        if node.op in ("block", "entry"):
            yield from self._occurrences(node.args[0])
            return
        if (
            is_symbol(node)
            and family(node) in self.words.random
            and not {node, family(node)} & self.words.definitions.keys()
        ):
            for x in self.plan.instances(node):
                is_listed = family(x) in self.words.lists and x.args[1].op == "num"
                self.faithful &= not is_listed or x.args[1].value in self.plan.span(family(x))
                yield from self.entries_of(x) or [x]
        for arg in node.args[is_symbol(node) :]:
            yield from (
                self._occurrences(arg) if node.op != "index" or arg.op != "sym" or arg in self.words.counts else ()
            )

    def entries_of(self, x: Node) -> list[Node]:
        """Of an array whose law is given entry by entry."""
        if x not in self._by_entries:
            return []
        size = self.words.shape_of(x)
        places = product(
            *[range(1, (self.plan.count(k) or 1) + 1) for k in size[: 1 + (size.columns != SCALAR.columns)]]
        )
        return [make("entry", block(x, size), *place) for place in places]

    def _members(self, node: Node) -> list[list[Node]]:
        """The rows of variables in a list."""
        if node.op in ("tuple", "set") and "dots" in node.ops:
            rows = [coordinates(item) for item in node.args if item.op != "dots"]
            first = [self._ground(x) for x in rows[0]]
            if first[0].op == "entry":
                return [[x] for x in self.entries_of(name_of(first[0].args[0]))]
            keys = listed(node.map(lambda item: item.map(name_of) if item.op == "tuple" else name_of(item)))[0]
            self.faithful &= bool(keys)
            return [[entry(key, num(k)) for key in keys] for k in self.plan.span(keys[0])] if keys else []
        items = node.args if node.op in ("tuple", "set") else (node,)
        return [[self._ground(x) for x in coordinates(item)] for item in items]

    def _ground(self, x: Node) -> Node:
        x = name_of(x)
        if x.op == "entry" or family(x) in self.words.tables:
            counts = [self.plan.count(i) for i in x.args[1:]]
            return x.with_args(
                [x.args[0], *(i if k is None else num(k) for i, k in zip(x.args[1:], counts, strict=True))]
            )
        return x

    def _read(self, fact: Node, running: tuple[Node, ...]) -> None:
        if fact.ops.isdisjoint(DECLARATIONS):
            self.facts.append(fact)
        elif fact.op == "and":
            for part in fact.args:
                self._read(part, running)
        elif fact.op == "forall":
            self._read_each(fact)
        elif fact.op == "sim":
            self._read_law(fact, running)
        elif fact.op in ("iid", "indep"):
            whole = [[x for row in self._members(item) for x in row] for item in fact.args]
            self._independent(self._members(fact.args[0]) if len(fact.args) == 1 else whole, same=fact.op == "iid")
        else:
            self.faithful &= fact.op in ("random", "constant")

    def _read_each(self, fact: Node) -> None:
        body, _, condition = fact.args
        spans = [self.plan.running(fact, x) for x in fact.bound]
        points = [dict(zip(fact.bound, map(num, ks), strict=True)) for ks in product(*(s or () for s in spans))]
        truths = [holds(condition, self.plan.sizes | point) for point in points]
        self.faithful &= None not in spans and None not in truths
        points = [point for point, is_met in zip(points, truths, strict=True) if is_met]
        subject = body.args[0].args[0] if body.op == "sim" and body.args[0].op == "given" else body.args[0]
        is_sample = body.name == "iid" or (body.op in ("iid", "indep") and len(body.args) == 1)
        if body.op == "sim" and "dots" in subject.ops:
            self._independent(self._members(subject), same=False)
        if (is_sample or body.op == "sim") and "dots" not in subject.ops:
            rows = [[x for row in self._members(substitute(subject, point)) for x in row] for point in points]
            self._independent(rows, same=body.op == "iid" or (body.name == "iid" and body.args[1].op != "law"))
        for point in points if body.op == "sim" or not is_sample else []:
            self._read(substitute(body, point), tuple(point.values()))

    def _read_law(self, fact: Node, running: tuple[Node, ...]) -> None:
        subject, *conditions = fact.args[0].args if fact.args[0].op == "given" else fact.args[:1]
        rows, law = self._members(subject), fact.args[1]
        if running and "dots" in subject.ops:
            rows = [row for row in rows if row[0].args[1:] == running]
        is_known = law_of(law) is not None and all(len(row) == 1 and row[0] in self.sources for row in rows)
        # A list with one law is often meant to be a sample.
        if (fact.name == "iid" or "dots" in subject.ops) and not running:
            self._independent(rows, same=not is_known and fact.name == "iid")
        self.faithful &= is_known
        events = [item for item in conditions if is_event(item) or family(item) in self.words.events]
        for (x,) in rows if is_known else []:
            if self.sources[x].law is None:
                self.sources[x].law, self.sources[x].given = law, all_of(events)
                self.sources[x].parents = [y for y in self._occurrences(make("tuple", law, *conditions)) if y != x]
            elif self.sources[x].law != law:
                self.faithful = False
                self.facts += [] if conditions else self._moments(x, law)

    def _independent(self, rows: list[list[Node]], *, same: bool) -> None:
        known = [[x for y in row for x in self.entries_of(y) or [y] if x in self.sources] for row in rows]
        self.faithful &= all(len(found) >= len(row) for found, row in zip(known, rows, strict=True))
        self._groups.append(list(map(set, known)))
        for row in known if same else []:
            for original, x in zip(known[0], row, strict=False):
                self.faithful &= x not in self._rows
                self._rows[x] = row
                self.sources[x].original = original if x != original else None

    def _moments(self, x: Node, law: Node) -> list[Node]:
        """What the law says of the variable, as far as a finite law can say the same."""
        typed, table = x if x.op == "entry" else block(x, self.words.shape_of(x)), self.table(law)
        if shape(typed) != SCALAR:
            return [make("eq", make("E", typed), law.args[0]), make("eq", make("Cov", typed, typed), law.args[1])]
        if table.atoms:
            return [*table.support(x), *(make("eq", make("P", make("eq", x, v)), mass) for v, mass in table.atoms)]
        orders = (1, 2, 3) if table.has_all_moments else ()
        moments = [make("eq", make("E", x**k), value) for k in orders if (value := table.moment(k)) is not None]
        return [*table.support(x), *moments]

    def table(self, law: Node) -> Law:
        table = law_of(law if law.name == "Normal" else substitute(law, self.plan.sizes))
        if table is None:
            raise Unknown
        return table

    def _settle(self, source: Source) -> None:
        """Copies share a law, the parameters of a law are in range, and a coupled law becomes hypotheses."""
        alike = [s for s in self.sources.values() if (s.original or s.name) == (source.original or source.name)]
        laws = {s.law for s in alike} - {None}
        if len({canonical(law) for law in laws if law}) > 1:
            raise Unknown
        self.faithful &= len(alike) == 1 or not any(s.law and s.parents for s in alike)
        for other in alike:
            other.law = other.law or source.law
        if (law := source.law) is None:
            return
        is_array = shape(law.args[0]) != SCALAR if law.args else False
        if is_array:
            needed = [make("eq", make("transpose", law.args[1]), law.args[1]), has(law.args[1], SEMIDEFINITE)]
        else:
            needed = list(self.table(law).valid)
        self.facts += [fact for fact in needed if fact not in self.facts]
        source.is_infinite = is_array or not self.table(law).atoms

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
        formula = formula.args[0] if formula.op == "forall" else formula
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
