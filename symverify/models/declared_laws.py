"""The random variables of a blueprint, with the laws and the independence that the hypotheses declare."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product

from symverify.core.algebra import canonical
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import coordinates, subterms
from symverify.elaboration.array_terms import SCALAR, SEMIDEFINITE, block, has, name_of, shape
from symverify.elaboration.named_events import is_event
from symverify.elaboration.running_subscripts import DECLARATIONS, listed
from symverify.elaboration.symbols import entry, family, is_symbol, symbols
from symverify.models.blueprint import Blueprint
from symverify.models.number_systems import Array
from symverify.numeric.balls import Unknown
from symverify.numeric.evaluate import holds
from symverify.syntax.tree import TRUE, Node, all_of, make, num, substitute

_MOST_VARIABLES = 20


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


class DeclaredLaws:
    """`facts` are the hypotheses that are still to be tested. It is `faithful` if no declaration was left out."""

    def __init__(self, plan: Blueprint) -> None:
        self.plan, self.words = plan, plan.words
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
            self.facts += self._uncorrelated(whole)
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
        if body.op == "sim" or not is_sample:
            for point in points:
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
        if is_known:
            for (x,) in rows:
                if self.sources[x].law is None:
                    self.sources[x].law, self.sources[x].given = law, all_of(events)
                    self.sources[x].parents = [y for y in self._occurrences(make("tuple", law, *conditions)) if y != x]
                elif self.sources[x].law != law:
                    self.faithful = False
                    if not events:
                        self.facts += self._averaged_moments(x, law) if conditions else self._moments(x, law)

    def _independent(self, rows: list[list[Node]], *, same: bool) -> None:
        known = [[x for y in row for x in self.entries_of(y) or [y] if x in self.sources] for row in rows]
        self.faithful &= all(len(found) >= len(row) for found, row in zip(known, rows, strict=True))
        self._groups.append(list(map(set, known)))
        if same:
            for row in known:
                for original, x in zip(known[0], row, strict=False):
                    self.faithful &= x not in self._rows
                    self._rows[x] = row
                    self.sources[x].original = original if x != original else None

    def _uncorrelated(self, groups: list[list[Node]]) -> Iterator[Node]:
        """Terms that share a variable cannot be drawn apart, so their independence is tested on their moments."""
        for first, second in combinations(groups, 2):
            for pair in product(first, second):
                is_scalar = all(self.words.shape_of(x) == shape(x) == SCALAR and x.op != "given" for x in pair)
                if is_scalar and set.intersection(*(self._sources_of(x) for x in pair)):
                    u, v = pair
                    yield from (make("eq", make("Cov", a, b), 0) for a, b in ((u, v), (u**2, v), (u, v**2)))

    def _sources_of(self, term: Node) -> set[Node]:
        defined = (self.words.definitions.get(x) for x in symbols(term))
        return set(self._occurrences(term)).union(*(self._sources_of(found.value) for found in defined if found))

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

    def _averaged_moments(self, x: Node, law: Node) -> list[Node]:
        """What a conditional law says of the variable's own moments."""
        if self.words.shape_of(x) != SCALAR or not (table := self.table(law)).has_all_moments:
            return []
        return [make("eq", make("E", x**k), make("E", value)) for k in (1, 2) if (value := table.moment(k)) is not None]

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
        if is_array and not law.args[1:]:
            raise Unknown
        if is_array:
            needed = [make("eq", make("transpose", law.args[1]), law.args[1]), has(law.args[1], SEMIDEFINITE)]
        else:
            needed = list(self.table(law).valid)
        self.facts += [fact for fact in needed if fact not in self.facts]
        source.is_infinite = is_array or not self.table(law).atoms
