"""Quantities that depend on one choice, such as the risks of a hypothesis: listed in a table, or given by formulas.

A question is put in terms of the column heads, as in `abs(Rhat(h) - R(h))`, and both kinds answer it alike.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from symverify.core import class_rules as rules
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, chained, coordinates
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, computed
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.risk import infimum
from symverify.risk.problem import Problem
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, INFINITY, TRUE, Facts, Node, all_of, conjuncts, make, substitute


class Found(NamedTuple):
    """A value with its proof and, for an extremum, whether it is attained."""

    value: Node
    proof: Proof
    attained: Node | None = None

    @property
    def name(self) -> Node:
        """The term that has this value."""
        return conjuncts(self.proof.statement)[0].args[0]


@dataclass(frozen=True, slots=True)
class Listed:
    """A row of rational numbers for each member."""

    variable: Node
    members: tuple[Node, ...]
    columns: dict[Node, tuple[Node, ...]]
    facts: Facts = ()

    @property
    def range(self) -> Node:
        return make("in", self.variable, make("set", *self.members))

    @property
    def data(self) -> Facts:
        """As definitions, for the statement of a worked solution."""
        return tuple(
            make("define", substitute(head, {self.variable: member}), value)
            for head, column in self.columns.items()
            for member, value in zip(self.members, column, strict=True)
        )

    def at(self, term: Node, member: Node, where: Node = TRUE) -> Node:
        if member not in (members := self.satisfying(where).value.args):
            raise InputError(f"{plain(member)} is not one of {', '.join(map(plain, members))}")
        return self._in_row(term, self.members.index(member))

    def _in_row(self, term: Node, row: int) -> Node:
        return canonical(substitute(term, {head: column[row] for head, column in self.columns.items()}))

    def _rows(self, where: Node) -> list[int]:
        if where.op == "in" and where.args[0] == self.variable:
            return [row for row, member in enumerate(self.members) if member in where.args[1].args]
        truths = [self._in_row(where, row) for row in range(len(self.members))]
        if not set(truths) <= {TRUE, FALSE}:
            raise InputError("a table is compared with rational numbers only")
        return [row for row, truth in enumerate(truths) if truth == TRUE]

    def least(self, term: Node, where: Node = TRUE) -> Found:
        rows = self._rows(where)
        values = [self._in_row(term, row) for row in rows]
        written = make("inf", term, self.variable, all_of([self.range, where]))
        value = min(values, key=lambda number: number.value, default=INFINITY)
        statement = make(
            "and", make("eq", written, listed := make("min", *values or [value])), make("eq", listed, value)
        )
        rule = rules.LeastInTable(tuple(self.members[row] for row in rows))
        return Found(value, by(rule, statement), TRUE if values else FALSE)

    def satisfying(self, where: Node) -> Found:
        members = make("set", *[self.members[row] for row in self._rows(where)])
        written = make("setof", self.variable, self.variable, all_of([self.range, where]))
        return Found(members, by(rules.RowsOfTable(where), make("eq", written, members)))

    def lowest(self, term: Node) -> Found:
        least = self.least(term)
        members = self.satisfying(make("eq", term, least.value)).value
        statement = make("eq", make("argmin", term, self.variable, self.range), members)
        return Found(members, by(rules.TiesInTable(), statement, least.proof))


@dataclass(frozen=True, slots=True)
class Formulas:
    """A term in the parameters for each column. `domain` restricts the parameters, and `facts` the constants."""

    params: tuple[Node, ...]
    domain: Facts
    columns: dict[Node, Node]
    facts: Facts = ()

    @property
    def variable(self) -> Node:
        return bundled(self.params)

    @property
    def range(self) -> Node:
        return all_of(self.domain)

    @property
    def data(self) -> Facts:
        named = {head.with_args([head.args[0], *self.params]): term for head, term in self.columns.items()}
        return (*self.facts, *(make("define", *pair) for pair in named.items()))

    def at(self, term: Node, member: Node, where: Node = TRUE) -> Node:
        values = coordinates(member)
        if len(values) != len(self.params):
            raise InputError(f"{plain(member)} does not give one value for each parameter")
        point = dict(zip(self.params, values, strict=True))
        value = substitute(substitute(term, self.columns), point)
        for condition in (*[substitute(bound, point) for bound in (*self.domain, where)], *conditions(value)):
            if not evident(condition, self.facts):
                raise InputError(f"{plain(member)} is not known to be a member: that needs {plain(condition)}")
        return simplify(value, self.facts)

    def problem(self, term: Node) -> Problem:
        return Problem(substitute(term, self.columns), self.params, self.domain, self.facts)

    def least(self, term: Node, where: Node = TRUE) -> Found:
        return found(infimum.infimum(self.problem(term), conjuncts(substitute(where, self.columns))))

    def satisfying(self, where: Node) -> Found:
        condition = all_of([*self.domain, elementary(substitute(where, self.columns))])
        members = make("setof", self.variable, self.variable, condition)
        written = make("setof", self.variable, self.variable, all_of([self.range, where]))
        return Found(members, by(rules.ColumnFormulas(tuple(self.columns.items())), make("eq", written, members)))

    def lowest(self, term: Node) -> Found:
        return found(infimum.minimizers(self.problem(term)))


Indexed: TypeAlias = Listed | Formulas


def found(verdict: Verdict) -> Found:
    if verdict.status is not Status.PROVED or verdict.value is None or verdict.proof is None:
        raise NoMethod("{}", str(verdict.reason))
    return Found(verdict.value, verdict.proof, verdict.attained)


def finite(extremum: Found) -> Node:
    """The value, for use in further arithmetic."""
    if INFINITY in extremum.value.walk():
        raise NoMethod("{} may be infinite", extremum.name)
    return extremum.value


def greatest(family: Indexed, term: Node, where: Node = TRUE) -> Found:
    least = family.least(-term, where)
    value = canonical(-least.value)
    statement = make("eq", make("sup", term, family.variable, all_of([family.range, where])), value)
    return Found(value, by(rules.ChangeOfSign(), statement, least.proof), least.attained)


def answer(family: Indexed, result: Found, name: Node | None = None) -> Verdict:
    claim = make("eq", name or result.name, result.value)
    return replace(computed(result.value, result.proof, family.data), attained=result.attained, claim=claim)


def worked(family: Indexed, name: Node, arithmetic: Node, rule: rules.Quantity, *parts: Found) -> Found:
    """A quantity that is arithmetic on others."""
    value = simplify(arithmetic, family.facts)
    statement = chained(make("eq", name, arithmetic), make("eq", arithmetic, value))
    return Found(value, by(rule, statement, *[part.proof for part in parts]))
