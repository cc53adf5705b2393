"""A function of one variable, cut into its smooth pieces."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.logic import elementary
from symverify.core.parts import ascending, branches_of, piecewise
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.syntax.tree import FALSE, INEQUALITIES, TRUE, ZERO, Facts, Node, conjuncts, make, substitute

KINKS = ("abs", "max", "min", "piecewise")
_MOST_KINKS = 3


class Piece(NamedTuple):
    """On the open interval `where` the function is smooth, and is `body`."""

    where: Facts
    body: Node
    deriv: Node


class Curve:
    """A continuous function on an interval, cut at its kinks."""

    def __init__(self, w: Working, body: Node, x: Node, domain: Node) -> None:
        self.w, self.body, self.x = w, body, x
        self.domain = tuple(fact for fact in conjuncts(elementary(domain)) if canonical(fact) != TRUE)
        need(x.op == "sym" and all(fact.op in INEQUALITIES and x in fact.args for fact in self.domain))
        self.inside = tuple(make("lt", *ascending(fact)) for fact in self.domain)
        self.kinks = kinks(w, body, x, self.inside)
        ends = pairwise((None, *self.kinks, None))
        self.pieces = [self.piece(body, low, high) for low, high in ends]
        for kink, (left, right) in zip(self.kinks, pairwise(self.pieces), strict=True):
            need(w.are_equal(self.at(left.body, kink), self.at(right.body, kink)))

    def piece(self, body: Node, low: Node | None, high: Node | None) -> Piece:
        x = self.x
        where = [make("gt", x, low)] if low else [make("gt", x, f.args[0]) for f in self.inside if f.args[1] == x]
        where += [make("lt", x, high)] if high else [fact for fact in self.inside if fact.args[0] == x]
        smooth = resolved(self.w, body, tuple(where))
        smooth = body if smooth == body else self.w.tidy(smooth, *where)
        return Piece(tuple(where), smooth, self.w.tidy(derivative(smooth, x), *where))

    def at(self, term: Node, point: Node) -> Node:
        spelt_out = self.w.expanded(substitute(term, {self.x: point}))
        return self.w.simplified(spelt_out)

    def zeros(self, piece: Piece) -> list[Node]:
        found = candidate_zeros(canonical(piece.deriv), self.x, self.w.region(*piece.where))
        defined = (z for z in found if FALSE not in map(canonical, conditions(z)))
        return [self.w.tidy(z) for z in defined if self.w.are_equal(substitute(piece.deriv, {self.x: z}), ZERO)]

    def falls_then_rises(self, point: Node) -> bool:
        """Strictly."""
        sides = (("lt", make("lt", self.x, point)), ("gt", make("gt", self.x, point)))
        return all(
            self.w.holds(make(sign, piece.deriv, 0), *piece.where, side)
            for piece in self.pieces
            for sign, side in sides
            if not self.w.is_evident(make("ge" if sign == "lt" else "le", self.x, point), *piece.where)
        )


def kinks(w: Working, body: Node, x: Node, inside: Facts) -> list[Node]:
    """Where a branch changes inside the interval, in increasing order."""
    points: dict[Node, Node] = {}
    for difference in _switches(body, x):
        for point in candidate_zeros(canonical(difference), x, w.region(*inside)):
            within = [substitute(fact, {x: point}) for fact in inside]
            if not any(w.is_evident(make("ge", *ascending(fact))) for fact in within):
                need(all(map(w.is_evident, within)))
                points.setdefault(canonical(point), w.tidy(point))
    need(len(points) <= _MOST_KINKS)
    found = sorted(points.values(), key=lambda a: sum(w.is_evident(make("lt", b, a)) for b in points))
    need(all(w.is_evident(make("lt", a, b)) for a, b in pairwise(found)))
    return found


def _switches(body: Node, x: Node) -> Iterator[Node]:
    for part in body.walk():
        if part.op == "abs" and x in part.free:
            yield part.args[0]
        elif part.op in ("max", "min") and x in part.free:
            yield from (a - b for a, b in combinations(part.args, 2))
        elif part.op in INEQUALITIES and x in part.free:
            yield part.args[0] - part.args[1]


def resolved(w: Working, term: Node, where: Facts) -> Node:
    """With each absolute value, maximum and case replaced by the branch that holds there."""
    if term.ops.isdisjoint((*KINKS, "indicator")):
        return term
    if term.op == "indicator":
        term = piecewise([(1, term.args[0]), (0, TRUE)])
    if term.op == "piecewise":
        for value, condition in branches_of(term):
            if w.is_evident(condition, *where):
                return resolved(w, value, where)
            need(w.is_evident(make("not", condition), *where))
    term = term.map(lambda part: resolved(w, part, where))
    if term.op not in KINKS or term.free.isdisjoint(x for fact in where for x in fact.free):
        return term
    options = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
    for option in options:
        if all(w.is_evident(make("le" if term.op == "min" else "ge", option, other), *where) for other in options):
            return option
    raise Inapplicable
