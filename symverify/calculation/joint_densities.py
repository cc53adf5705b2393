"""A joint density or mass function, and the change of one of its variables for a function of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from symverify.calculation.isolation import spans
from symverify.calculation.iterated_integrals import (
    Cell,
    Piece,
    in_some_order,
    is_null,
    iterated,
    pieces_of,
    smooth_cells,
    stages,
)
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.logic import negation
from symverify.core.parts import made_weak, replaced
from symverify.elaboration.symbols import is_symbol, letter
from symverify.syntax.tree import INTEGERS, ZERO, Node, fresh, make, substitute, sym


class Joint(NamedTuple):
    """The weights are a density in `variables`. The terms of a cell are the values of `names`, the random terms."""

    names: tuple[Node, ...]
    variables: tuple[Node, ...]
    discrete: frozenset[Node]
    cells: tuple[Cell, ...]

    def carrying(self, term: Node, work: Worksheet) -> Iterator[tuple[Cell, Node]]:
        """Each smooth part, with the value of the term there. That is shown to be defined almost everywhere."""
        for whole in self.cells:
            value = replaced(term, dict(zip(self.names, whole.terms, strict=True)))
            for cell in smooth_cells(whole._replace(terms=(*whole.terms, value)), self.variables, work):
                *terms, value = cell.terms
                for condition in conditions(value):
                    if condition.free.isdisjoint(self.variables):
                        work.require(condition)
                    elif not work.knowing(*cell.conditions).holds(condition) and not is_null(
                        cell.restricted(negation(condition)), self.variables, self.discrete, work
                    ):
                        raise Obstacle("{} was not shown to be defined almost surely", term)
                yield cell._replace(terms=tuple(terms)), value

    def restricted(self, event: Node) -> Joint:
        cells = (
            part
            for cell in self.cells
            for part in cell.restricted(replaced(event, dict(zip(self.names, cell.terms, strict=True))))
        )
        return self._replace(cells=tuple(cells))

    def at(self, x: Node, point: Node) -> Joint:
        """With one variable held fixed."""
        cells = tuple(cell.where({x: point}) for cell in self.cells)
        return Joint(self.names, tuple(y for y in self.variables if y != x), self.discrete - {x}, cells)

    def variable_of(self, term: Node) -> Node | None:
        """The variable that is the value of this term throughout."""
        values = {cell.terms[self.names.index(term)] for cell in self.cells} if term in self.names else set()
        return values.pop() if len(values) == 1 and values <= {*self.variables} else None

    def with_variable(self, term: Node, t: Node, work: Worksheet) -> Joint:
        """With t for the value of the term, in place of another variable if it has a density."""
        parts = list(self.carrying(term, work))
        is_whole = all(work.knowing(*cell.conditions).holds(make("in", value, INTEGERS)) for cell, value in parts)
        if is_whole or all(value.free & {*self.variables} <= self.discrete for _, value in parts):
            whole = (make("in", t, INTEGERS),) if is_whole else ()
            cells = [
                cell._replace(conditions=(*cell.conditions, *whole, make("eq", t, value))) for cell, value in parts
            ]
            return Joint(self.names, (t, *self.variables), self.discrete | {t}, tuple(cells))
        continuous = [x for x in reversed(self.variables) if x not in self.discrete]
        gone = next((x for x in continuous if any(x in value.free for _, value in parts)), continuous[0])
        cells = []
        for cell, value in parts:
            x = gone if gone in value.free else next((x for x in continuous if x in value.free), None)
            if x is None and not is_null([cell], self.variables, self.discrete, work):
                raise Obstacle("{} has neither a density nor a mass function", term)
            if x is not None:
                # Every cell must be left with the same variables.
                cells += [part.where({gone: x}) for part in self._changed(cell, value, x, t, work)]
        return Joint(self.names, (t, *(x for x in self.variables if x != gone)), self.discrete, tuple(cells))

    def _changed(self, cell: Cell, value: Node, x: Node, t: Node, work: Worksheet) -> Iterator[Cell]:
        """One cell for each branch of the inverse."""
        for span in spans((*cell.conditions, make("eq", value, t)), x, work):
            others = tuple(y for y in self.variables if y != x)
            if not span.is_point:
                # The term is constant in x here, so the place must have probability 0 whatever t is.
                place = tuple(condition for condition in span.conditions if t not in condition.free)
                if not is_null([Cell(place, cell.weight)], others, self.discrete, work):
                    raise Obstacle("{} was not shown to have a density", value)
            elif not is_null([Cell(span.conditions, cell.weight)], (*others, t)[::-1], self.discrete, work):
                there, moved = work.knowing(*span.conditions), cell.where({x: span.low.value})
                deriv = there.tidy(derivative(span.low.value, t))
                signs = (sign * deriv for sign in (1, -1) if there.holds(make("ge", sign * deriv, 0)))
                stretch = canonical(next(signs, make("abs", deriv)))
                yield Cell(span.conditions, moved.weight * stretch, moved.terms)

    def marginal(self, x: Node, work: Worksheet) -> list[tuple[Piece, list[Node]]]:
        """The density of one variable, on each piece with the stages by which the others are integrated out."""
        others = [y for y in self.variables if y != x]
        return in_some_order(others, self.variables, lambda order: list(self._marginal(x, order, work)))

    def _marginal(self, x: Node, order: Sequence[Node], work: Worksheet) -> Iterator[tuple[Piece, list[Node]]]:
        cells = [part for cell in self.cells for part in smooth_cells(cell._replace(terms=()), [x], work)]
        discrete = x in self.discrete
        for piece in pieces_of(iterated(cells, order, self.discrete, work), x, work, discrete=discrete):
            steps = stages(piece.formula, work.under(*piece.over.facts))
            smooth = list(smooth_cells(Cell(piece.over.facts, steps[-1]), [x], work))
            if [cell.weight for cell in smooth] == steps[-1:]:
                yield Piece(piece.over, steps[-1]), steps
            else:
                yield from ((part, [steps[0], part.formula]) for part in pieces_of(smooth, x, work, discrete=discrete))


def dummy(name: Node, taken: Iterable[Node], spare: str = "tsuvwz") -> Node:
    """A letter for the values of a random term: x for X, and theta for theta."""
    avoided, own = frozenset(taken), letter(name) if is_symbol(name) else ""
    own = own.lower() if len(own) == 1 else own if own.isalpha() and own.islower() else ""
    if own and name.op == "index" and name.args[1].op == "num":
        own += f"_{name.args[1]!r}"
    choices = (sym(choice) for choice in chain([own] if own else [], spare))
    return next((x for x in choices if x not in avoided), None) or fresh("t", *avoided)


def density_name(names: Sequence[Node], points: Sequence[Node], given: Sequence[Node] = (), *, discrete: bool) -> Node:
    """f_X(x) or P(X = x). What is given is a random term, an equation for one, or an event."""
    if discrete:
        event = make("and", *(make("eq", *pair) for pair in zip(names, points, strict=True)))
        event = event if names[1:] else event.args[0]
        return make("P", make("given", event, *given) if given else event)
    if not given:
        return make("call", make("index", sym("f"), *names), *points)
    sources = [part.args[0] if part.op == "eq" else part for part in given]
    head = make("index", sym("f"), *names[:-1], make("given", names[-1], *sources))
    values = [part.args[1] for part in given if part.op == "eq"]
    return make("call", head, *points[:-1], make("given", points[-1], *values) if values else points[-1])


def value_at(pieces: Sequence[Piece], point: Node, work: Worksheet) -> Node:
    """The density or the mass at a point."""
    for piece in pieces:
        over = piece.over
        if not over.whole:
            edges = [make("ne", point, fact.args[1]) for fact in over.facts]
            if any(work.holds(negation(edge)) for edge in edges):
                raise Obstacle("a density has no value of its own at {}, where its formula changes", point)
            work.generic.extend(edges)
    inside = [tuple(substitute(fact, {piece.over.x: point}) for fact in piece.over.facts) for piece in pieces]
    places = list(zip(pieces, inside, strict=True))
    chosen = next((piece for piece, own in places if all(work.holds(made_weak(fact)) for fact in own)), None)
    chosen = chosen or next((piece for piece, own in places if all(map(work.decides, own))), None)
    return ZERO if chosen is None else substitute(chosen.formula, {chosen.over.x: point})
