"""The frame of a finite model: its sizes, its points, and which symbols are tables, formulas or defined by others."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from symverify.core.algebra import canonical, split_constant
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, NAMES, bound_in, free_in, subterms
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.array_terms import SCALAR, Shape, name_of, shape
from symverify.elaboration.named_events import is_event, named_events
from symverify.elaboration.running_subscripts import DECLARATIONS, entries, listed
from symverify.elaboration.spaces import arguments_of
from symverify.elaboration.symbols import OPERATORS, family, has_operator, is_symbol, operands, stem, symbols
from symverify.elaboration.variation import solved
from symverify.models.bound_variables import is_quadratic
from symverify.models.value_ranges import Ranges
from symverify.numeric.evaluate import holds
from symverify.syntax.tree import EXTREMA, INEQUALITIES, Facts, Node, conjuncts, make, num, ordered, substitute

_SIZES = (2, 3, 1, 4, 5, 6)
_OVER_POINTS = EXTREMA | {"forall", "exists", "sum_over", "product_over", "setof"}


class Definition(NamedTuple):
    parameters: tuple[Node, ...]
    value: Node


class Vocabulary:
    """What is the same in every finite model of some typed formulas. `random` are the families that are.

    With `by_means`, E[X] = m defines m. That saves solving for it, but leaves other moments less simple.
    """

    def __init__(self, claim: Node, facts: Facts, reading: Reading, random: frozenset[Node], *, by_means: bool) -> None:
        self.claim, self.facts, self.reading, self.random = claim, facts, reading, random
        self.stated, self._by_means = facts, by_means
        self.parts = parts = list(subterms(claim, *facts))
        self.free, self.bound = free_in(claim, *facts), bound_in(claim, *facts)
        self.shapes = {family(part.args[0]): shape(part) for part in parts if part.op == "block"}
        self.ranges, self.events = Ranges(facts), named_events((claim, *facts))
        self.domains = {fact.args[0]: arguments_of(fact.args[1]) for fact in facts if fact.op == "maps"}
        self.sets = {part.args[1] for part in parts if part.op in ("in", "notin")}
        self.sets |= {side for part in parts if part.op == "subset" for side in part.args}
        self.sets |= {space for domain in self.domains.values() for space in domain}
        self.sets = {family(x) for s in self.sets for x in _named_sets(s)} - self.events
        self.lists = {
            key: ends for part in parts for keys, ends in [listed(part)] for key in keys if "dots" in part.ops
        }
        # A function that is also compared, or ranged over, as a whole is more than its values.
        self.wholes = self.bound.union(*(part.args for part in parts if part.op in ("eq", "ne", "in", "notin")))
        self.tables = self._tables()
        self.is_claim_endless = any(
            part.op in EXTREMA | {"exists"} and "index" in part.ops and part.args[2].ops.isdisjoint(("le", "lt", "set"))
            for part in claim.walk()
            if part.bound and not free_in(*(i for _, places in entries(part) for i in places)).isdisjoint(part.bound)
        )
        self.points = {
            name_of(x)
            for part in parts
            for x in (part.args[1:] if part.op == "call" and family(part) in self.tables else part.args[:1])
            if (part.op == "call" and family(part) in self.tables)
            or (part.op == "in" and not self.sets.isdisjoint(map(family, _named_sets(part.args[1]))))
        }
        self.points = {family(x) for x in self.points if is_symbol(x)}
        self.places = [
            i
            for part in parts
            if part.op == "entry" or (part.op == "index" and family(part) in self.tables)
            for i in part.args[1:]
            if not is_label(i)
        ]
        self.dimensions = free_in(*(size for part in parts for size in _sizes(part)))
        self.ends = [end for part in parts for end in _ends(part)]
        self.counts = {family(x) for x in symbols(make("tuple", *self.places, *self.ends))}
        sizes = {x for x in self.counts if x.op == "sym" and x in self.free} | self.dimensions
        self.sizes = ordered(sizes - random - {fact.args[0] for fact in facts if _selects(fact)})
        self.definitions = self._definitions()

    def _tables(self) -> set[Node]:
        """Sequences whose subscripts are numbers, and functions on a few points. Any other subscript is a label."""
        patterns: dict[Node, set[Node]] = {}
        for part in self.parts:
            if part.op == "index":
                patterns.setdefault(family(part), set()).add(part)
        numbers = INDEX_LETTERS | frozenset().union(*map(symbols, (self.claim, *self.facts)))
        found = set(self.lists)
        for key, members in patterns.items():
            letters = free_in(*(i for member in members for i in member.args[1:] if not is_label(i)))
            is_mixed = any(i.args for member in members for i in member.args[1:]) or letters & numbers
            if letters & (self.bound | self.random) or (len(members) > 1 and is_mixed):
                found.add(key)
        binders = [part for part in self.parts if part.op in _OVER_POINTS]
        inside = {x for part in self.parts if part.op == "in" and _named_sets(part.args[1]) for x in part.args[:1]}
        smooth = {x for part in self.parts if part.op == "prime" for x in (part, part.args[0])}
        for part in self.parts:
            if part.op == "call" and part.args[0] not in smooth:
                is_ranged = any(
                    x in b.bound and (x in inside or is_only_argument(b, x)) for b in binders for x in part.args[1:]
                )
                if is_ranged or any(map(_named_sets, self.domains.get(part.args[0], ()))):
                    found.add(family(part))
        return found

    def _definitions(self) -> dict[Node, Definition]:
        """An equation is met at once if it can be solved for a symbol that is otherwise free."""
        declared = [fact for fact in subterms(*self.facts) if fact.op in DECLARATIONS[:3]]
        taken = {family(x) for fact in declared for x in symbols(fact.args[0] if fact.op == "sim" else fact)}
        taken |= {*self.sizes, *self.sets, *self.events}
        found: dict[Node, Definition] = {}
        for place, fact in enumerate(self.facts):
            body = fact.body if fact.op == "forall" else fact
            for x, value in self._solutions(body):
                name, sources = name_of(x), {family(y) for y in symbols(value)} | value.free
                is_general = bool(fact.bound) and name.args[1:] == fact.bound and name.op == "index"
                key = family(name) if is_general else name
                while (
                    more := {family(y) for k in found if family(k) in sources for y in symbols(found[k].value)}
                    - sources
                ):
                    sources |= more
                is_circular = has_operator(value) and not (self._by_means and free_in(*declared).isdisjoint(name.free))
                is_shared = bool(fact.bound) and has_operator(value) and name.free.isdisjoint(fact.bound)
                if ((fact.bound and not is_shared) or family(name) in self.tables) and not is_general:
                    continue
                if family(name) in taken | sources or key in found or is_circular:
                    continue
                if is_shared:
                    # The first entries give the mean that all have.
                    found[key] = Definition((), substitute(value, {i: num(k) for k, i in enumerate(fact.bound, 1)}))
                else:
                    found[key] = Definition(fact.bound, value)
                    # All that is left of the hypothesis is that the value is defined.
                    left = fact.with_args([make("eq", x, x), *fact.args[1:]]) if fact.bound else make("eq", x, x)
                    self.facts = (*self.facts[:place], left, *self.facts[place + 1 :])
                break
        return found

    def _solutions(self, fact: Node) -> Iterator[tuple[Node, Node]]:
        if fact.op == "in" and (space := name_of(fact.args[1])).op in ("argmin", "argmax"):
            name = name_of(fact.args[0])
            if name.op in NAMES and (is_quadratic(space) or family(name) in self.random):
                yield fact.args[0], Node(space.op, space.args, "any")
        if fact.op != "eq" or "order" in fact.ops:
            return
        if has_operator(fact) and self._varies(fact):
            # It holds at every outcome, so it cannot give a constant its value.
            return
        by_chance = not has_operator(fact) and not self.random.isdisjoint(map(family, symbols(fact)))
        candidates = [*fact.args, *(part for part in fact.walk() if by_chance)]
        for x in candidates:
            is_free = name_of(x).op in NAMES and is_symbol(name_of(x)) and shape(x) == self.shape_of(name_of(x))
            if is_free and by_chance == (family(name_of(x)) in self.random) and (value := solved(fact, x)) is not None:
                yield x, value
        if not by_chance:
            for square, value in (fact.args, fact.args[::-1]):
                x = square.args[0] if square.op == "pow" and square.args[1].value == 2 else square
                if x is not square and x.op in NAMES and family(x) not in self.random and self.ranges.of(x).high > 0:
                    yield x, make("sqrt", value)

    def _varies(self, node: Node) -> bool:
        """With the outcome."""
        if node.op in OPERATORS:
            return any(self._varies(x) for x in operands(node)[1] if not is_event(x) and family(x) not in self.events)
        if has_operator(node):
            return any(map(self._varies, node.args))
        return not self.random.isdisjoint(map(family, symbols(node)))

    def shape_of(self, name: Node) -> Shape:
        own = next((part for part in self.parts if part.op == "block" and part.args[0] == name), None)
        if own is None and family(name) in self.tables:
            return self.shapes.get(family(name), SCALAR)
        return SCALAR if own is None else shape(own)

    def size_choices(self, facts: Facts) -> Iterator[dict[Node, Node]]:
        """Small numbers that meet those of the hypotheses that are about sizes alone, the likeliest first."""
        own = [f for f in facts if f.free <= {*self.sizes} and f.ops.isdisjoint(("block", "index", "identity", "call"))]
        options = []
        for x in self.sizes:
            values = (1,) if x in self.reading.narrow else (1, 2, 3, 0) if x in self.places else _SIZES
            alone = [fact for fact in own if fact.free == {x}]
            options.append([k for k in (*values, *range(4, 13)) if all(holds(f, {x: k}) for f in alone)][: len(values)])
        ranks = islice(_by_total([len(each) for each in options]), 600)
        for rank in ranks:
            sizes = {x: num(each[k]) for x, each, k in zip(self.sizes, options, rank, strict=True)}
            if all(holds(fact, sizes) for fact in own if len(fact.free) > 1):
                yield sizes


def _by_total(lengths: list[int]) -> Iterator[tuple[int, ...]]:
    """All choices of one place in each list, by the sum of the places."""

    def summing(rest: list[int], total: int) -> Iterator[tuple[int, ...]]:
        if not rest:
            yield ()
            return
        for first in range(max(total - sum(rest[1:]) + len(rest[1:]), 0), min(rest[0], total + 1)):
            yield from ((first, *others) for others in summing(rest[1:], total - first))

    for total in range(sum(lengths) - len(lengths) + 1 if all(lengths) else 0):
        yield from summing(lengths, total)


def _selects(fact: Node) -> bool:
    return fact.op in ("in", "eq") and fact.args[1].op in ("argmin", "argmax")


def is_label(subscript: Node) -> bool:
    return subscript.op in ("text", "opaque", "given", "const") or (
        subscript.op == "sym" and stem(subscript) in "XYZUVWAB"
    )


def _named_sets(space: Node) -> list[Node]:
    if space.op in ("union", "intersection", "setminus"):
        return [name for part in space.args for name in _named_sets(part)]
    if space.op in ("argmin", "argmax", "setof"):
        return [name for part in conjuncts(space.condition) if part.op == "in" for name in _named_sets(part.args[1])]
    return [space] if space.op in NAMES else []


def _sizes(node: Node) -> tuple[Node, ...]:
    return tuple(shape(node)) if node.op in ("block", "identity", "zeros", "ones") else ()


def _ends(node: Node) -> tuple[Node, ...]:
    """The terms that say how many of something there are."""
    if node.op in ("sum", "product"):
        return node.limits
    if node.op == "law":
        return node.args[: {"Binomial": 1, "DiscreteUniform": 2}.get(node.name, 0)]
    if node.op in _OVER_POINTS and not free_in(*(i for _, p in entries(node.args[0]) for i in p)).isdisjoint(
        node.bound
    ):
        bounds = [part for part in conjuncts(elementary(node.args[2])) if part.op in INEQUALITIES]
        return tuple(side for part in bounds for side in part.args if side.free.isdisjoint(node.bound))
    return listed(node)[1] if "dots" in node.ops else ()


def is_only_argument(binder: Node, x: Node) -> bool:
    """Whether the binder depends on x only through the functions and sequences that it is put into."""

    def is_hidden(node: Node) -> bool:
        if node == x or x not in node.free:
            return node != x
        return all((name_of(arg) == x and node.op in ("call", "index")) or is_hidden(arg) for arg in node.args)

    return is_hidden(binder.body) and all(
        part.args[1].name == "Reals" for part in conjuncts(binder.args[2]) if x in part.free
    )


class Blueprint:
    """The sizes and the points of one finite model. Every sequence has the subscripts of its `span`."""

    def __init__(self, words: Vocabulary, sizes: dict[Node, Node], universe: tuple[Fraction, ...]) -> None:
        self.words, self.sizes, self.universe = words, sizes, universe
        known = [k for k in map(self.count, (*words.places, *words.ends)) if k is not None]
        shifts = [abs(split_constant(canonical(i))[0]) for i in words.places if self.count(i) is None]
        last = max([len(universe) if not words.ends else 1, *known])
        self.subscripts = range(min([1, *known]), last + 1 + int(max(shifts, default=0)))

    def count(self, node: Node) -> int | None:
        """The value of a term in the sizes alone, if that is a whole number."""
        if not node.free <= self.sizes.keys():
            return None
        value = canonical(substitute(node, self.sizes))
        return int(value.value) if value.op == "num" and value.value.denominator == 1 else None

    def span(self, key: Node) -> range:
        ends = [self.count(end) for end in self.words.lists.get(key, ())]
        if not ends or ends[0] is None or ends[-1] is None:
            return self.subscripts
        return range(ends[0], ends[-1] + 1 if ends[1:] else self.subscripts.stop)

    def running(self, binder: Node, x: Node) -> range | None:
        """The values of a subscript at which every entry that it is put into exists."""
        spans = []
        for part in binder.body.walk():
            for position, i in enumerate(part.args[1:] if part.op in ("index", "entry") else []):
                if x in i.free:
                    shift, rest = split_constant(canonical(i))
                    size = self.count(shape(part.args[0])[position]) if part.op == "entry" else None
                    span = self.span(family(part)) if size is None else range(1, size + 1)
                    spans.append(range(span.start - int(shift), span.stop - int(shift)) if rest == x else span)
        return range(max(s.start for s in spans), min(s.stop for s in spans)) if spans else None

    def instances(self, name: Node) -> list[Node]:
        """The names with numbers for arguments that an occurrence may stand for."""
        if family(name) not in self.words.tables:
            return [name]
        options: list[list[Node]] = []
        for i in name.args[1:]:
            k = self.count(i) if i.free.isdisjoint(self.words.bound) else None
            if name.op == "call":
                options.append(list(map(num, self.universe)))
            else:
                options.append(
                    [i] if is_label(i) else [num(k)] if k is not None else list(map(num, self.span(family(name))))
                )
        return [name.with_args([name.args[0], *places]) for places in product(*options)]
