"""A first-order formula over a finite universe, as a scalar formula in the entries of its tables.

The entries are the values of the functions and the memberships of the sets. Outside the universe a function takes
the value that it has at the first point, and a named set has no members.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, product

from symverify.core.algebra import canonical
from symverify.core.parts import INEQUALITIES, ascending, free_in, listed_values, piecewise, subterms
from symverify.elaboration.symbols import letter
from symverify.stats.classes.formulas import BOUND_OF, QUANTIFIERS, denial, identity, instance, slots
from symverify.stats.classes.solver import UNDERSTOOD
from symverify.stats.errors import Uncovered
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    INTEGERS,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    num,
    sym,
)


class Tables:
    """`rules` must hold for the expansion to be faithful; `beyond` says whether other points are spoken of."""

    def __init__(self, formulas: Facts, universe: tuple[Fraction, ...]) -> None:
        self.universe = tuple(map(num, universe))
        self.entries: dict[Node, Node] = {}
        self.rules: dict[Node, None] = {}
        self._extrema: dict[Node, Node] = {}
        self._expanded: dict[Node, Node] = {}
        self.beyond = False
        self._families = self._varying(formulas)
        parts = list(subterms(*formulas))
        self._sets = {self._name(part.args[1]) for part in parts if part.op in ("in", "notin")}
        self._functions = {self._name(part.args[0]) for part in parts if part.op == "call"}
        subscripted = [part for part in parts if part.op == "index"]
        # Any other subscript is part of a name, which is right as long as different names have different subscripts.
        names = dict.fromkeys(part for part in subscripted if letter(part) not in self._families)
        for a, b in combinations(names, 2):
            if a.args[0] == b.args[0] and len(a.args) == len(b.args):
                pairs = zip(a.args[1:], b.args[1:], strict=True)
                self._require(any_of(make("ne", self.expand(s), self.expand(t)) for s, t in pairs))

    @staticmethod
    def _varying(formulas: Facts) -> set[str]:
        """The letters whose subscript is somewhere a bound variable."""
        binders = [part for part in subterms(*formulas) if part.bound]
        return {
            letter(part)
            for binder in binders
            for part in binder.walk()
            if part.op == "index" and not _subscripts(part).free.isdisjoint(binder.bound)
        }

    def _name(self, node: Node) -> Node:
        return node.args[0] if node.op == "index" and letter(node) in self._families else node

    def _require(self, formula: Node) -> None:
        self.rules[formula] = None

    def expand(self, node: Node) -> Node:
        if node not in self._expanded:
            self._expanded[node] = self._expand(node)
        return self._expanded[node]

    def _expand(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in QUANTIFIERS:
            cases = self._cases(node)
            if op == "exists":
                return any_of(all_of([inside, body]) for body, inside in cases)
            return all_of(any_of([denial(inside), body]) for body, inside in cases)
        if op in BOUND_OF:
            return self._extremum(node)
        if op in ("nonempty", "attained", "bounded"):
            return TRUE if op == "bounded" else any_of(inside for _, inside in self._cases(args[0]))
        if op in ("in", "notin") and args[1] != INTEGERS:
            return make("eq", self._entry(make("in", *args)), int(op == "in"))
        if op == "abs" and self._name(args[0]) in self._sets:
            return make("add", *[self._entry(make("in", point, args[0])) for point in self.universe])
        # A set or a function that is also a point would need tables of tables.
        if self._name(node) in (self._sets | self._functions) - {INTEGERS} or (op == "call" and args[0].op == "num"):
            raise Uncovered(node)
        if op in ("sym", "call", "index"):
            return self._entry(node)
        if op in UNDERSTOOD or op in COMPARISONS | CONNECTIVES or op in ("in", "notin"):
            return node.map(self.expand)
        raise Uncovered(node)

    def _cases(self, binder: Node) -> list[tuple[Node, Node]]:
        """The body and the condition at each point of the universe."""
        for x in binder.bound:
            self._confine(binder, x)
        cases = (instance(binder, points) for points in product(self.universe, repeat=len(binder.bound)))
        return [(self.expand(body), inside) for body, c in cases if canonical(inside := self.expand(c)) != FALSE]

    def _confine(self, binder: Node, x: Node) -> None:
        """Make sure that points outside the universe add nothing to the binder."""
        parts = conjuncts(binder.args[2])
        if any(_within_named_set(part, x) for part in parts):
            return
        listings = (listed_values(part, x) for part in parts)
        if listed := next((points for points in listings if points and free_in(*points) <= binder.free), None):
            for point in listed:
                self._in_universe(self.expand(point))
        elif make("in", x, INTEGERS) in parts and all(ends := [_ends(parts, x, binder, up) for up in (False, True)]):
            labels = [point.value for point in self.universe]
            self._require(TRUE if labels == [labels[0] + i for i in range(len(labels))] else FALSE)
            self._require(make("ge", self.expand(ends[0][0]), self.universe[0]))
            self._require(make("le", self.expand(ends[1][0]), self.universe[-1]))
        elif _only_an_argument(binder.args[0], x) and all(_speaks_of_one(part, binder) for part in parts):
            self._require(self.expand(instance(binder, self.universe[:1] * len(binder.bound))[1]))
            self.beyond = True
        else:
            raise Uncovered(binder)

    def _in_universe(self, value: Node) -> None:
        self._require(any_of(make("eq", value, point) for point in self.universe))

    def _extremum(self, node: Node) -> Node:
        if (key := identity(node)) not in self._extrema:
            value = self._extrema[key] = sym(f"#e{len(self._extrema)}")
            cases = self._cases(node)
            for body, inside in cases:
                self._require(any_of([denial(inside), make("le" if key.op == "inf" else "ge", value, body)]))
            reached = [all_of([inside, make("eq", value, body)]) for body, inside in cases]
            self._require(any_of([all_of(denial(inside) for _, inside in cases), *reached]))
        return self._extrema[key]

    def _entry(self, node: Node) -> Node:
        """A lookup. An argument that is not yet a number takes each value in turn."""
        open_points = [point for point in self._points(node) if point not in self.universe]
        if not open_points:
            if node not in self.entries:
                self.entries[node] = sym(f"#t{len(self.entries)}")
                if node.op == "in":
                    self._require(any_of(make("eq", self.entries[node], flag) for flag in (0, 1)))
            return self.entries[node]
        value = canonical(self.expand(open_points[0]))
        self._in_universe(value)
        branches = [
            (self._entry(self._placed(node, open_points[0], at)), make("eq", value, at)) for at in self.universe
        ]
        return piecewise(branches)

    def _points(self, node: Node) -> Iterable[Node]:
        if node.op == "index" and letter(node) not in self._families:
            return
        yield from (point for _, point in slots(node))
        if node.args:
            yield from self._points(node.args[node.op == "in"])

    def _placed(self, node: Node, old: Node, new: Node) -> Node:
        if not node.args or (node.op == "index" and letter(node) not in self._families):
            return node
        head = int(node.op == "in")
        return node.with_args(
            self._placed(arg, old, new) if i == head else new if arg == old else arg for i, arg in enumerate(node.args)
        )

    @property
    def unknowns(self) -> list[Node]:
        return [*self.entries.values(), *self._extrema.values()]


def _subscripts(node: Node) -> Node:
    return Node("tuple", node.args[1:])


def _within_named_set(part: Node, x: Node) -> bool:
    if part.op in ("and", "or"):
        return (any if part.op == "and" else all)(_within_named_set(arg, x) for arg in part.args)
    return part.op == "in" and part.args[0] == x and part.args[1] != INTEGERS


def _ends(parts: Facts, x: Node, binder: Node, upper: bool) -> list[Node]:
    pairs = [ascending(part) for part in parts if part.op in INEQUALITIES]
    return [pair[upper] for pair in pairs if pair[not upper] == x and pair[upper].free <= binder.free]


def _speaks_of_one(part: Node, binder: Node) -> bool:
    return len(part.free) <= 1 and part.free <= set(binder.bound)


def _only_an_argument(node: Node, x: Node) -> bool:
    """Whether the value depends on x only through the functions that it is put into."""
    if node == x or x not in node.free:
        return node != x
    return all((arg == x and node.op in ("call", "index")) or _only_an_argument(arg, x) for arg in node.args)
