"""Statements about sets, functions and minimizers, as first-order formulas in negation normal form.

The literals are comparisons and membership of a named set or of the integers. Three more speak of one infimum or
supremum: its region is `nonempty`, it is `bounded`, it is `attained`.
"""

from collections.abc import Callable, Iterable, Iterator

from symverify.budget import memo
from symverify.core.algebra import canonical
from symverify.core.logic import denial, elementary
from symverify.core.no_method import Uncovered
from symverify.core.parts import bound_in, bundled, subterms
from symverify.elaboration.spaces import arguments_of, is_cardinal
from symverify.elaboration.symbols import letter
from symverify.syntax.tree import (
    BINDERS,
    BY_CASES,
    COMPARISONS,
    FALSE,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    QUANTIFIERS,
    REALS,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    fresh,
    make,
    substitute,
    sym,
)

BOUND_OF = {"inf": "inf", "sup": "sup", "min_over": "inf", "max_over": "sup"}
PREDICATES = ("nonempty", "bounded", "attained")
EMPTY = make("set")
# The name of the `forall` that keeps the values of a function in its codomain.
RANGE = "range"
_SHORT_OF_INFINITY = {("lt", INFINITY): True, ("gt", canonical(-INFINITY)): False}
_SET_OPERATORS = ("set", "setof", "union", "intersection", "setminus", "interval", "argmin", "argmax")


def unless(condition: Node, formula: Node) -> Node:
    """The condition fails, or the formula holds."""
    return TRUE if formula == TRUE else any_of([denial(condition), formula])


def on_literals(formula: Node, change: Callable[[Node], Node]) -> Node:
    """The formula with each literal changed, those that give a quantifier its range included."""
    op = formula.op
    if op in ("and", "or"):
        return (all_of if op == "and" else any_of)(on_literals(part, change) for part in formula.args)
    if op not in QUANTIFIERS:
        return change(formula)
    body, x, condition = formula.args
    if op == "exists":
        return formula.with_args([on_literals(body, change), x, on_literals(condition, change)])
    return formula.with_args([on_literals(body, change), x, denial(on_literals(denial(condition), change))])


def instance(binder: Node, points: Iterable[Node]) -> tuple[Node, Node]:
    """The body and the condition at a point."""
    values = dict(zip(binder.bound, points, strict=True))
    return substitute(binder.body, values), substitute(binder.args[2], values)


def slots(node: Node) -> Iterator[tuple[tuple[str, str, int], Node]]:
    """The points that a function, a family or a named set is applied to, each with the place where it stands."""
    if node.op in ("call", "index"):
        yield from (((node.op, letter(node), i), point) for i, point in enumerate(node.args[1:]))
    elif node.op in ("in", "notin") and node.args[1] != INTEGERS:
        yield ("in", letter(node.args[1]), 0), node.args[0]


@memo
def identity(term: Node) -> Node:
    """The same node for terms that differ only in arrangement and in the names of bound variables."""
    return canonical(_renamed(term))


def _renamed(node: Node) -> Node:
    if node.ops.isdisjoint(BINDERS):
        return node
    node = node.map(_renamed)
    height = max((int(x.name[1:]) for x in bound_in(*node.args)), default=0)
    names = {x: sym(f"#{height + i}") for i, x in enumerate(node.bound, 1)}
    args = [substitute(arg, names) if names and node.binds_in(i) else arg for i, arg in enumerate(node.args)]
    return Node(BOUND_OF.get(node.op, node.op), tuple(args), node.name)


class Language:
    """What the hypotheses say each name is: a set, a finite set, a function on some domain."""

    def __init__(self, claim: Node, facts: Facts) -> None:
        parts = list(subterms(claim, *facts))
        self.domains = {fact.args[0]: arguments_of(fact.args[1]) for fact in facts if fact.op == "maps"}
        self.codomains = {fact.args[0]: fact.args[2] for fact in facts if fact.op == "maps"}
        self.inhabited = {part for head in self.codomains for part in self.domains[head] if part.op in ("sym", "index")}
        self.sets = {part.args[1] for part in parts if part.op in ("in", "notin")}
        self.sets |= {side for part in parts if part.op == "subset" for side in part.args}
        self.sets |= {factor for domain in self.domains.values() for factor in domain}
        self.finite = {members for fact in facts if (members := self._finite_set(fact)) is not None}
        for fact in facts * 2:
            if fact.op == "subset" and fact.args[1] in self.finite:
                self.finite.add(fact.args[0])
        self._unused = fresh("u", claim, *facts)

    def _finite_set(self, fact: Node) -> Node | None:
        if fact.op not in ("in", "eq", "lt", "le"):
            return None
        left, right = fact.args
        if fact.op == "in":
            return left if right.op == "text" and right.name == "finite" else None
        if left.op == "abs" and left.args[0] in self.sets and "abs" not in right.ops and not is_cardinal(right):
            return left.args[0] if fact.op == "lt" or right != INFINITY else None
        ends = [*right.args[:1], *right.args[-1:]]
        return left if fact.op == "eq" and right.op == "set" and all(end.op != "dots" for end in ends) else None

    def is_set(self, node: Node) -> bool:
        return node.op in _SET_OPERATORS or node in self.sets

    def formula(self, node: Node) -> Node:
        op, args = node.op, node.args
        if node in (TRUE, FALSE):
            return node
        if op in ("and", "or"):
            return (all_of if op == "and" else any_of)(map(self.formula, args))
        if op == "not":
            return denial(self.formula(args[0]))
        if op == "implies":
            return unless(self.formula(args[0]), self.formula(args[1]))
        if op == "iff":
            return self.formula(all_of([make("implies", *args), make("implies", *args[::-1])]))
        if op in QUANTIFIERS:
            return make(op, self.formula(args[0]), args[1], self._region(node))
        if op in ("in", "notin"):
            return self.member(*args) if op == "in" else denial(self.member(*args))
        if op == "subset" and not node.name:
            return self._inclusion(*args)
        if op == "maps":
            return self._maps(*args)
        if op in ("eq", "ne") and any(map(self.is_set, args)):
            return self._same_set(*args) if op == "eq" else denial(self._same_set(*args))
        if op in COMPARISONS:
            return self._comparison(node)
        raise Uncovered(node)

    def term(self, node: Node) -> Node:
        if node.op in BOUND_OF:
            return make(node.op, self.term(node.args[0]), node.args[1], self._region(node))
        if node.op in _SET_OPERATORS or node.op in ("dots", "text", "order", "opaque") or node == INFINITY:
            raise Uncovered(node)
        if node.op in BY_CASES:
            first = int(node.op == "piecewise")
            return node.with_args(
                self.formula(arg) if i % 2 == first else self.term(arg) for i, arg in enumerate(node.args)
            )
        if node.op in BINDERS or node.op in ("E", "P"):
            if not node.ops.isdisjoint(BOUND_OF):
                raise Uncovered(node)
            return node
        return node.map(self.term)

    def _region(self, binder: Node) -> Node:
        """A variable that is given no set ranges over the domain of the functions that it is put into.

        If it is a subscript between bounds, it is an integer.
        """
        placed = {part.args[0] for part in conjuncts(binder.args[2]) if part.op == "in"}
        implied = {
            make("in", x, members): None
            for part in binder.walk()
            for x, members in self.arguments(part)
            if x in binder.bound and x not in placed
        }
        subscripts = {x for part in binder.walk() if part.op == "index" for x in part.args[1:]}
        if not placed and not implied and not binder.args[2].ops.isdisjoint(INEQUALITIES):
            implied = {make("in", x, INTEGERS): None for x in binder.bound if x in subscripts}
        return self.formula(all_of([*implied, binder.args[2]]))

    def arguments(self, node: Node) -> list[tuple[Node, Node]]:
        """Each argument of a declared function, with the set where it must lie."""
        domain = self.domains.get(node.args[0], ()) if node.op == "call" else ()
        return list(zip(node.args[1:], domain, strict=True)) if len(domain) == len(node.args) - 1 else []

    def _comparison(self, node: Node) -> Node:
        """To be less than oo, or more than -oo, is to be defined, or for an extremum bounded or over some points."""
        left, above = node.args[0], _SHORT_OF_INFINITY.get((node.op, canonical(node.args[1])))
        if above is not None and left.op in ("inf", "sup"):
            return make("bounded" if above == (left.op == "sup") else "nonempty", self.term(left))
        if above is not None and left.ops.isdisjoint(BOUND_OF):
            return make("eq", self.term(left), self.term(left))
        return node.map(self.term)

    def member(self, x: Node, members: Node) -> Node:
        op, parts = members.op, members.args
        if x.op == "tuple":
            return self._members(x, members)
        if op in ("union", "intersection"):
            return (any_of if op == "union" else all_of)(self.member(x, part) for part in parts)
        if op == "setminus":
            return all_of([self.member(x, parts[0]), denial(self.member(x, parts[1]))])
        if op in ("argmin", "argmax") and len(members.bound) == 1:
            region = self._region(members)
            body, inside = instance(make(op, self.term(parts[0]), parts[1], region), [self.term(x)])
            rival = fresh(parts[1].name, x, members)
            other, allowed = instance(make(op, self.term(parts[0]), parts[1], region), [rival])
            return all_of([inside, make("forall", make("le" if op == "argmin" else "ge", body, other), rival, allowed)])
        if op == "setof" and (parts[0],) == members.bound:
            return self.formula(instance(members, [x])[1])
        if op == "setof" and x.free.isdisjoint(members.bound):
            return self.formula(make("exists", make("eq", x, parts[0]), *parts[1:]))
        if op == "sym" or (op == "index" and parts[0].op == "sym") or (op == "pow" and parts[0] == REALS):
            return make("in", self.term(x), members)
        return self._member_of_explicit(self.term(x), members)

    def _members(self, point: Node, members: Node) -> Node:
        sets = (members,) * len(point.args) if point.style == "list" else arguments_of(members)
        if len(sets) != len(point.args):
            raise Uncovered(point)
        return all_of(map(self.member, point.args, sets))

    def _member_of_explicit(self, x: Node, members: Node) -> Node:
        if members == REALS or (members.op == "text" and members.name == "finite" and x in self.finite):
            return TRUE if x.ops.isdisjoint(BOUND_OF) else make("eq", x, x)
        formula = elementary(make("in", x, members))
        if members.op == "set" and formula.op == "in":
            return self._member_of_list(x, members)
        if any(part.op in ("in", "notin") and part.args[1] != INTEGERS for part in formula.walk()):
            raise Uncovered(members)
        return on_literals(formula, lambda literal: literal.map(self.term))

    def _member_of_list(self, x: Node, members: Node) -> Node:
        """x is one of h_1, ..., h_M."""
        listed = [part for part in members.args if part.op != "dots"]
        if len({part.args[0] if part.op == "index" and len(part.args) == 2 else None for part in listed} | {None}) != 2:
            raise Uncovered(members)
        j = fresh("j", x, members)
        subscripts = members.map(lambda part: part.args[1] if part.args else part)
        return make("exists", make("eq", x, make("index", listed[0].args[0], j)), j, self.member(j, subscripts))

    def _inclusion(self, part: Node, whole: Node) -> Node:
        u = self._unused
        return TRUE if part == EMPTY else make("forall", self.member(u, whole), u, self.member(u, part))

    def _same_set(self, left: Node, right: Node) -> Node:
        """A point beside a set of minimizers stands for the set that holds only that point."""
        if not self.is_set(left):
            left, right = right, left
        if self.is_set(right):
            return all_of([self._inclusion(left, right), self._inclusion(right, left)])
        if left.op not in ("argmin", "argmax"):
            return self._same_set(left, make("setof", self._unused, self._unused, make("in", self._unused, right)))
        return all_of([self.member(right, left), self._inclusion(left, make("set", right))])

    def _maps(self, function: Node, domain: Node, codomain: Node) -> Node:
        """The domain is not empty, and the values lie in the codomain."""
        sets = arguments_of(domain)
        points = [sym(f"{self._unused.name}{chr(39) * i}") for i in range(len(sets))]
        inside = list(map(self.member, points, sets))
        variables = bundled(points)
        values = self.member(make("call", function, *points), codomain)
        inhabited = [make("exists", TRUE, x, part) for x, part in zip(points, inside, strict=True) if part.op == "in"]
        return all_of([*inhabited, make("forall", values, variables, all_of(inside), name=RANGE)])
