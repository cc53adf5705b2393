"""The proof tree. The verdict, the JSON and the worked solution are all read from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symverify.core.rules import Conjunction, Rule
from symverify.syntax.printer import plain
from symverify.syntax.tree import Facts, Node


@dataclass(frozen=True, slots=True)
class Phrase:
    """A sentence with a `{}` for each term, so that it can be set as text or as LaTeX. A str term is plain text."""

    template: str = ""
    terms: tuple[Node | str, ...] = ()

    def __str__(self) -> str:
        return self.template.format(*(term if isinstance(term, str) else plain(term) for term in self.terms))

    def map(self, change: Callable[[Node], Node]) -> Phrase:
        return Phrase(self.template, tuple(term if isinstance(term, str) else change(term) for term in self.terms))


def say(template: str, *terms: Node | str) -> Phrase:
    return Phrase(template, terms)


def joined(phrases: Iterable[Phrase | None], separator: str = " ") -> Phrase:
    parts = [phrase for phrase in phrases if phrase and phrase.template]
    return Phrase(separator.join(part.template for part in parts), tuple(t for part in parts for t in part.terms))


def framed(before: str, phrase: Phrase, after: str = ".") -> Phrase:
    return Phrase(before + phrase.template + after, phrase.terms)


@dataclass(frozen=True, slots=True)
class Proof:
    """`statement` follows from the premises by `rule`. Build one with `by`.

    It holds under the claim's hypotheses and the `given` of this node and of every node above it (a case, an
    induction hypothesis, the range of a bound variable). `conditions` are side conditions that hold there too: this
    step may use them, and so may the step above. A chain `a = b <= c` is an `and` of its links.
    """

    rule: Rule
    statement: Node
    premises: tuple[Proof, ...] = ()
    given: Facts = ()
    conditions: tuple[Proof, ...] = ()
    # No argument of the constructor, so that a changed copy is an unchecked one.
    audit: Audit | None = field(default=None, init=False, compare=False)

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def cites(self) -> str:
        return self.rule.cites

    @property
    def certified(self) -> bool:
        """Whether the checker has replayed every step, against the claim and the hypotheses as they were given."""
        return self.audit is not None and not self.audit.unreplayed

    @property
    def cited(self) -> tuple[str, ...]:
        """The tools and the classical facts that the steps appeal to."""
        return tuple(sorted({step.cites for step in self.walk()} - {""}))

    @property
    def trusted(self) -> tuple[str, ...]:
        """Each step that was not replayed, with what it cites, and Z3 and Arb if the checker used them."""
        if self.audit is None:
            return tuple(sorted({step.name for step in self.walk()}.union(self.cited)))
        return tuple(sorted(self.audit.unreplayed | self.audit.tools))

    def audited(self, audit: Audit) -> Proof:
        copy = replace(self)
        object.__setattr__(copy, "audit", audit)
        return copy

    def provided(self, *conditions: Proof) -> Proof:
        """The same step, with these side conditions before its own."""
        return replace(self, conditions=(*conditions, *self.conditions)) if conditions else self

    def map(self, change: Callable[[Node], Node]) -> Proof:
        """The same proof in other notation."""
        return replace(
            self,
            rule=self.rule.map(change),
            statement=change(self.statement),
            premises=tuple(premise.map(change) for premise in self.premises),
            given=tuple(map(change, self.given)),
            conditions=tuple(condition.map(change) for condition in self.conditions),
        )

    def walk(self) -> Iterator[Proof]:
        yield self
        for step in (*self.premises, *self.conditions):
            yield from step.walk()


class Audit(NamedTuple):
    """What the checker had to take on trust, and the libraries that it used for the rest."""

    unreplayed: frozenset[str]
    tools: frozenset[str]


def by(rule: Rule, statement: Node, *premises: Proof, given: Facts = ()) -> Proof:
    return Proof(rule, statement, premises=premises, given=given)


def all_proved(proofs: Iterable[Proof | None]) -> tuple[Proof, ...] | None:
    """None at the first that is missing, so that the rest are not tried."""
    found = []
    for proof in proofs:
        if proof is None:
            return None
        found.append(proof)
    return tuple(found)


def of_each_part(statement: Node, proofs: Iterable[Proof | None]) -> Proof | None:
    parts = all_proved(proofs)
    return None if parts is None else by(Conjunction(), statement, *parts)
