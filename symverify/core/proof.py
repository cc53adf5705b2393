"""The proof tree. The verdict, the JSON and the worked solution are all read from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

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
    """`statement` follows from the premises by `rule`.

    It holds under the claim's hypotheses and the `given` of this node and of every node above it (a case, an
    induction hypothesis, the range of a bound variable). A chain `a = b <= c` is an `and` of its links.
    `rests_on` names what the step trusts beyond exact algebra: "Z3", "Arb", a classical fact, a SymPy routine.
    A solver's step keeps all its hypotheses in `context`, so that a more readable argument can be sought later.
    """

    rule: str
    statement: Node
    reason: Phrase
    premises: tuple[Proof, ...] = ()
    given: Facts = ()
    rests_on: str = ""
    context: Facts = ()

    def map(self, change: Callable[[Node], Node]) -> Proof:
        """The same proof in other notation."""
        return replace(
            self,
            statement=change(self.statement),
            reason=self.reason.map(change),
            premises=tuple(premise.map(change) for premise in self.premises),
            given=tuple(map(change, self.given)),
            context=tuple(map(change, self.context)),
        )

    def walk(self) -> Iterator[Proof]:
        yield self
        for premise in self.premises:
            yield from premise.walk()

    @property
    def trusted(self) -> tuple[str, ...]:
        return tuple(sorted({step.rests_on for step in self.walk()} - {""}))


def of_each_part(statement: Node, proofs: Iterable[Proof | None]) -> Proof | None:
    """None at the first part that has no proof, so that the rest are not tried."""
    parts = []
    for proof in proofs:
        if proof is None:
            return None
        parts.append(proof)
    return Proof("and", statement, say("Each part holds."), tuple(parts))
