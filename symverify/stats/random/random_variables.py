"""What the hypotheses say of the random variables: their laws, their bounds, and which are independent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import ascending, listed_values
from symverify.elaboration.symbols import ANY, entry, family, position, symbols
from symverify.prover.conditions import evident
from symverify.syntax.tree import INEQUALITIES, INTEGERS, Facts, Node, conjuncts, make, ordered, substitute

Variables: TypeAlias = frozenset[Node]


class Sample(NamedTuple):
    """The rows (X_i, Y_i, ...) of these families are independent, and have one law if `identical`."""

    families: Variables
    identical: bool


class Stated(NamedTuple):
    """A hypothesis about expectations, which holds at all distinct values of its `indices`."""

    formula: Node
    indices: tuple[Node, ...] = ()


@dataclass(slots=True)
class Model:
    """A variable is a symbol, or a family for all of a sequence. `laws` and `sure` speak of entries at ANY.

    Each item of `independent` lists mutually independent sets of variables. `parents` has the variables that a law is
    conditional on, `copies` a variable of the same law, and `ranges` the subscripts that the hypotheses cover.
    `unread` hypotheses are not used, and so rule out any counterexample. `hypotheses` are all of them, as given.
    """

    random: Variables
    events: Variables = frozenset()
    laws: dict[Node, Node] = field(default_factory=dict)
    parents: dict[Node, Variables] = field(default_factory=dict)
    independent: list[tuple[Variables, ...]] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    copies: dict[Node, Node] = field(default_factory=dict)
    ranges: dict[Node, tuple[Node, ...]] = field(default_factory=dict)
    scalar: Facts = ()
    sure: Facts = ()
    stated: tuple[Stated, ...] = ()
    unread: Facts = ()
    hypotheses: Facts = ()

    def variables(self, node: Node) -> Variables:
        return frozenset(x for x in symbols(node) if family(x) in self.random)

    def law(self, variable: Node) -> Law | None:
        if variable in self.laws:
            return law_of(self.laws[variable])
        at = position(variable)
        general = None if at is None else self.laws.get(entry(variable, ANY))
        return None if general is None or at is None else law_of(substitute(general, {ANY: at}))

    def given(self, variable: Node) -> Variables:
        at = position(variable)
        if variable in self.parents or at is None:
            return self.parents.get(variable, frozenset())
        return frozenset(substitute(x, {ANY: at}) for x in self.parents.get(entry(variable, ANY), ()))

    def within_range(self, variable: Node) -> Facts:
        """The conditions for the hypotheses about its sequence to cover an entry."""
        at, ends = position(variable), self.ranges.get(family(variable))
        if at is None or ends is None:
            return ()
        return (make("in", at, INTEGERS), make("ge", at, ends[0]), *(make("le", at, last) for last in ends[1:]))

    def surely(self, variables: Iterable[Node]) -> Facts:
        """What is almost surely true of these variables, and of those that a hypothesis ties them to."""
        found: dict[Node, None] = {}
        seen: set[Node] = set()
        waiting = ordered(variables)
        while waiting:
            x = waiting.pop()
            x = entry(x, ANY) if x.op == "index" and len(x.args) == 1 else x
            if x not in seen and len(seen) < 64:
                seen.add(x)
                new = self._surely(x)
                found |= dict.fromkeys(new)
                waiting += ordered(frozenset().union(*map(self.variables, new)))
        return tuple(found)

    def _surely(self, x: Node) -> Facts:
        at = position(x)
        facts = [fact if at is None else substitute(fact, {ANY: at}) for fact in self.sure]
        own = [fact for fact in facts if x in self.variables(fact)]
        own += [make("in", x, make("set", 0, 1))] if family(x) in self.events else []
        law = self.law(x)
        return conjuncts(*map(elementary, own), *(law.support(x) if law else ()))

    def bounds(self, variable: Node, facts: Facts) -> tuple[Node | None, Node | None]:
        """Constants that the variable almost surely lies between."""
        found: dict[str, Node] = {}
        for fact in self.surely([variable]):
            for side, bound in _bounds(fact, variable):
                better = side in found and evident(make(side, bound, found[side]), facts)
                if not self.variables(bound) and (side not in found or better):
                    found[side] = bound
        return found.get("ge"), found.get("le")

    def values(self, variable: Node) -> list[Node] | None:
        """The numbers that a variable is confined to, if they are few."""
        if (law := self.law(variable)) and law.atoms:
            listings = [[value for value, _ in law.atoms]]
        else:
            listings = [[*map(canonical, listed_values(fact, variable))] for fact in self.surely([variable])]
        numeric = [values for values in listings if values and all(value.op == "num" for value in values)]
        return ordered(set(numeric[0])) if numeric else None

    def has_independent_rows(self, families: Variables) -> bool:
        """Whether the rows made of these sequences are independent from one subscript to the next."""
        if any(families <= sample.families for sample in self.samples):
            return True
        return any(all(map(self.has_independent_rows, parts)) for parts in self._partitions(families))

    def has_identical_rows(self, families: Variables) -> bool:
        if any(families <= sample.families and sample.identical for sample in self.samples):
            return True
        return any(all(map(self.has_identical_rows, parts)) for parts in self._partitions(families))

    def _partitions(self, variables: Variables) -> Iterable[list[Variables]]:
        """The ways in which one hypothesis splits these variables into independent sets."""
        for groups in self.independent:
            parts = [frozenset(x for x in variables if _is_covered(x, group, variables)) for group in groups]
            parts = [part for part in parts if part]
            if len(parts) > 1 and sum(map(len, parts)) == len(variables) == len(frozenset().union(*parts)):
                yield parts

    def partitions(self, variables: Variables, facts: Facts) -> Iterable[list[Variables]]:
        """Ways to split the variables into mutually independent sets, by a hypothesis or by their subscripts."""
        yield from self._partitions(variables)
        rows: dict[Node, Variables] = {}
        for x in ordered(variables):
            if (at := position(x)) is None:
                return
            rows[at] = rows.get(at, frozenset()) | {x}
        if (
            len(rows) > 1
            and self.has_independent_rows(frozenset(map(family, variables)))
            and all(distinct(i, j, facts) for i, j in combinations(rows, 2))
        ):
            yield list(rows.values())

    def are_independent(self, left: Variables, right: Variables, facts: Facts) -> bool:
        if not left or not right:
            return True
        return left.isdisjoint(right) and any(
            all(self.are_independent(left & part, right & part, facts) for part in parts)
            for parts in self.partitions(left | right, facts)
        )

    def are_mutually_independent(self, variables: Variables, facts: Facts) -> bool:
        return len(variables) < 2 or any(
            all(self.are_mutually_independent(part, facts) for part in parts)
            for parts in self.partitions(variables, facts)
        )


def _is_covered(x: Node, group: Variables, variables: Variables) -> bool:
    """What is said of X_i, and not of the whole sequence, covers one entry at a time."""
    if x in group or family(x) in group:
        return True
    return position(x) is not None and entry(x, ANY) in group and sum(family(y) == family(x) for y in variables) == 1


def distinct(i: Node, j: Node, facts: Facts) -> bool:
    gap = canonical(i - j)
    return gap.value != 0 if gap.op == "num" else evident(make("ne", i, j), facts) is not None


def _bounds(fact: Node, x: Node) -> list[tuple[str, Node]]:
    if (values := listed_values(fact, x)) and x not in frozenset().union(*map(symbols, values)):
        return [("ge", canonical(make("min", *values))), ("le", canonical(make("max", *values)))]
    if fact.op not in INEQUALITIES:
        return []
    small, large = ascending(fact)
    if small.op == "abs" and x not in symbols(centre := canonical(x - small.args[0])):
        return [("ge", canonical(centre - large)), ("le", canonical(centre + large))]
    return [("le", large)] if small == x else [("ge", small)] if large == x else []
