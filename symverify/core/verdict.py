"""The answer to any question, in terms of the syntax tree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NoReturn, Self

from symverify.core.proof import Phrase, Proof, say
from symverify.core.status import Status
from symverify.syntax.tree import Facts, Node


@dataclass(frozen=True, slots=True)
class Verdict:
    """`witness` pairs each symbol with a number, a sequence, a law, a set or a matrix.

    `sides` holds the values of the two sides there, and `undefined` the condition of the domain that fails there,
    if that is the fault. `attained` is TRUE, FALSE or a condition on the constants. `claim` and `facts` restate the
    question, for the worked solution.
    """

    status: Status
    reason: Phrase
    proof: Proof | None = None
    witness: tuple[tuple[Node, Node], ...] = ()
    sides: tuple[Node, ...] = ()
    undefined: Node | None = None
    value: Node | None = None
    attained: Node | None = None
    enclosure: tuple[Fraction, Fraction] | None = None
    claim: Node | None = None
    facts: Facts = ()
    timed_out: bool = False

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict is not a boolean, since it may be undecided: compare its status")

    def map(self, change: Callable[[Node], Node]) -> Self:
        """The same answer in other notation."""
        return replace(
            self,
            reason=self.reason.map(change),
            proof=self.proof and self.proof.map(change),
            witness=tuple((change(x), change(value)) for x, value in self.witness),
            undefined=self.undefined and change(self.undefined),
        )

    @property
    def decided(self) -> bool:
        return self.status in (Status.PROVED, Status.REFUTED)


def proved(proof: Proof) -> Verdict:
    from symverify.solutions.reasons import gist

    return Verdict(Status.PROVED, gist(proof), proof)


def undecided(template: str, *terms: Node | str) -> Verdict:
    return Verdict(Status.UNDECIDED, say(template, *terms))


def conditional(template: str, condition: Node) -> Verdict:
    """Undecided for want of this hypothesis."""
    return Verdict(Status.UNDECIDED, say(template, condition), undefined=condition)


def computed(value: Node, proof: Proof, facts: Facts = ()) -> Verdict:
    """The answer to a question, which the proof states."""
    return replace(proved(proof), value=value, claim=proof.statement, facts=facts)


# The engine, as the layers below it are given it.
Decider = Callable[[Node, Facts], Verdict]
