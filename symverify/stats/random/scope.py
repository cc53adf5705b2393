"""Where a term stands: under which hypotheses and binders, and with which variables held fixed."""

from __future__ import annotations

from typing import NamedTuple

from symverify.core.rules import Rule
from symverify.stats.random.random_variables import Variables
from symverify.syntax.tree import Facts, Node


class Scope(NamedTuple):
    facts: Facts
    bound: tuple[Node, ...] = ()
    given: Variables = frozenset()

    def assuming(self, *facts: Node) -> Scope:
        return self._replace(facts=tuple(dict.fromkeys((*self.facts, *facts))))

    def binding(self, *variables: Node) -> Scope:
        """A hypothesis about a letter does not restrict it where it is bound."""
        kept = tuple(fact for fact in self.facts if fact.free.isdisjoint(variables))
        return Scope(kept, (*self.bound, *variables), self.given)


class Found(NamedTuple):
    """The expectation of one monomial."""

    value: Node
    rule: Rule
