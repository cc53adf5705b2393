"""The range that the hypotheses give each symbol by itself. It only guides the values that are tried."""

import math
from dataclasses import dataclass

from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, ascending, listed_values
from symverify.elaboration.array_terms import name_of
from symverify.elaboration.running_subscripts import one_by_one
from symverify.elaboration.symbols import family, is_symbol
from symverify.numeric.floats import approximate
from symverify.syntax.tree import INEQUALITIES, INTEGERS, Facts, Node, conjuncts, make


@dataclass(slots=True)
class Range:
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    choices: tuple[float, ...] = ()


class Ranges:
    """What holds of a running entry of a sequence, or of the values of a function, holds of the family."""

    def __init__(self, facts: Facts) -> None:
        self._ranges: dict[Node, Range] = {}
        for fact in facts:
            self._read(fact, INDEX_LETTERS)

    def of(self, name: Node) -> Range:
        return self._ranges.get(name) or self._ranges.get(family(name)) or Range()

    def own(self, x: Node, running: frozenset[Node] = INDEX_LETTERS) -> Range:
        x = name_of(x.args[0] if x.op == "entry" and not x.free.isdisjoint(running) else x)
        is_general = x.args and not x.free.isdisjoint(running)
        return self._ranges.setdefault(family(x) if is_general else x, Range()) if is_symbol(x) else Range()

    def _read(self, fact: Node, running: frozenset[Node]) -> None:
        if fact.op == "maps":
            fact = make("in", make("call", fact.args[0], min(running, key=repr)), fact.args[2])
        if fact.op == "entries in":
            fact = make("in", *fact.args)
        for part in conjuncts(*map(elementary, one_by_one(fact))):
            if part.op == "forall":
                self._read(part.body, running.union(part.bound))
            elif part.op in INEQUALITIES:
                small, large = ascending(part)
                if not small.free:
                    own = self.own(large, running)
                    own.low = max(own.low, approximate(small))
                if not large.free:
                    own = self.own(small.args[0] if small.op == "abs" else small, running)
                    own.high = min(own.high, approximate(large))
                    own.low = max(own.low, -own.high) if small.op == "abs" else own.low
            elif part.op == "in" and part.args[1] == INTEGERS:
                self.own(part.args[0], running).whole = True
            elif part.op == "or" and part.args and part.args[0].op == "eq":
                values = listed_values(part, x := part.args[0].args[0])
                if not any(value.free for value in values):
                    self.own(x, running).choices = tuple(map(approximate, values))
