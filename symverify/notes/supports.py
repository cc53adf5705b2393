"""A formula that is given for a range of its variables, as a density is, says nothing outside that range."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from symverify.core.logic import elementary
from symverify.core.parts import free_in
from symverify.engine.prepare import expand
from symverify.notes.context import Context, Fact, Kind, parameters
from symverify.notes.laws import Terms
from symverify.notes.names import is_closed
from symverify.notes.scopes import Life
from symverify.notes.sentences import MARK, numbers_in
from symverify.notes.tasks import Snapshot
from symverify.numeric.evaluate import holds
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import COMPARISONS, INFINITY, Facts, Node, all_of, any_of, make, num, ordered, substitute

_ON = re.compile(rf"{MARK},? on (?:the unit interval|({MARK}))")
_CLOSURE = {"lt": "le", "gt": "ge"}
_TRIALS = tuple(num(Fraction(value)) for value in ("3/10", "7/10", "-1/2", "2", "9"))
_MOST_SYMBOLS = 3
_FAR = 1000

Ranges = tuple[Node, ...]


class Supports:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._intervals: dict[Life, Node] = {}

    def notice(self, text: str, terms: Terms) -> None:
        if found := _ON.search(text):
            interval = terms[numbers_in(found[1])[0]] if found[1] else make("interval", 0, 1, name="[]")
            if interval is not None and interval.op == "interval":
                self._intervals[self.context.scopes.sentence] = interval

    def doubt(self, claim: Node, known: Snapshot) -> str:
        """Names a function that the claim evaluates, sums or integrates outside its range, if there is one."""
        definitions = [fact for fact in (*known.stated, *known.values) if fact.op == "define"]
        ranged = [fact for fact in definitions if self._is_ranged(fact.args[0])]
        if not ranged:
            return ""
        # The argument may be a name, or reach the function through another one.
        with suppress(InputError):
            claim = expand(claim, tuple(fact for fact in definitions if fact not in ranged))
        given = tuple(fact for fact in known.stated if fact.op in COMPARISONS)
        for call, ranges in _calls(claim, ()):
            fact = self.context.meaning(call.args[0], Kind.DEFINITION)
            if fact is None or len(names := parameters(fact)) != len(call.args) - 1:
                continue
            bound = {x for binder in ranges for x in binder.bound} | free_in(*given)
            if any(is_closed(arg) or arg.free & bound for arg in call.args[1:]) and (bounds := self._support(fact)):
                inside = substitute(all_of(map(_closure, bounds)), dict(zip(names, call.args[1:], strict=True)))
                if _fails_somewhere(inside, ranges, given):
                    return f"{plain(fact.formula.args[0])} is given only where {plain(all_of(bounds))}"
        return ""

    def _is_ranged(self, name: Node) -> bool:
        fact = self.context.meaning(name.args[0], Kind.DEFINITION) if name.op == "call" else None
        return fact is not None and bool(self._support(fact))

    def _support(self, fact: Fact) -> list[Node]:
        names = parameters(fact)
        bounds = [bound for x in names for bound in self.context.known(x, Kind.RANGE, fact.sentence)]
        for listing in (f for x in names if (f := self.context.meaning(x)) and f.sentence is fact.sentence):
            x, values = listing.formula.args
            if values.op == "tuple" and all(value.op == "num" for value in values.args):
                bounds.append(any_of(make("eq", x, value) for value in values.args))
        if len(names) == 1 and fact.sentence in self._intervals:
            bounds.append(make("in", names[0], self._intervals[fact.sentence]))
        return bounds


def _calls(node: Node, ranges: Ranges) -> Iterator[tuple[Node, Ranges]]:
    """Each call, with the sums and integrals around it from the inside out."""
    if node.op == "call":
        yield node, ranges
    for position, arg in enumerate(node.args):
        if "call" in arg.ops:
            yield from _calls(arg, (node, *ranges) if position == 0 and node.op in ("sum", "integral") else ranges)


def _closure(bound: Node) -> Node:
    """A formula is often carried on to the ends of its range."""
    bound = elementary(bound) if bound.op == "in" else bound
    return (
        bound.map(_closure)
        if bound.op == "and"
        else make(_CLOSURE[bound.op], *bound.args)
        if bound.op in _CLOSURE
        else bound
    )


def _fails_somewhere(inside: Node, ranges: Ranges, given: Facts) -> bool:
    """Whether it fails at a corner of the ranges, for all trial values that the hypotheses allow."""
    corners = [inside]
    for binder in ranges:
        ends = [substitute(end, {INFINITY: num(_FAR)}) for end in binder.args[2:]]
        corners = [substitute(corner, {binder.args[1]: end}) for corner in corners for end in ends]
    everywhere = all_of(corners)
    symbols = ordered(everywhere.free)
    if len(symbols) > _MOST_SYMBOLS:
        return False
    hypotheses = all_of(fact for fact in given if fact.free <= everywhere.free)
    points = (dict(zip(symbols, values, strict=True)) for values in product(_TRIALS, repeat=len(symbols)))
    allowed = [point for point in points if holds(substitute(hypotheses, point)) is not False]
    return bool(allowed) and all(holds(substitute(everywhere, point)) is False for point in allowed)
