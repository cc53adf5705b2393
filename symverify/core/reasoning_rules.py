"""The kinds of step by which one line follows from others. Their English is in `solutions.step_reasons`."""

from symverify.core.rules import Rule
from symverify.syntax.tree import Node


class Citation(Rule):
    """The statement is an instance of something that is known. Its premises are the conditions."""


class Hypothesis(Citation):
    position: int


class EarlierResult(Citation):
    position: int


class Lemma(Citation):
    title: str

    @property
    def cites(self) -> str:
        return self.title


class Assumption(Citation):
    """It is a case, the range of a variable, or the hypothesis of an induction."""


class Presumption(Rule):
    """A term is finite. The verdict is conditional unless a fact says so."""


class Replacement(Rule):
    """The first premise bounds or equals `term`, where the claim is monotone in it. The last is what is left."""

    term: Node
    is_equal: bool


class Combination(Rule):
    """The last premise is the statement, given the others."""


class Congruence(Rule):
    """The two terms differ in one argument, which the first premise compares. The last is what is left."""

    old: Node
    new: Node


class Termwise(Rule):
    """The statement is the mean, the sum or the integral of the first premise, by `operator`, plus any second."""

    operator: str


class Expansion(Rule):
    """The premise is the statement multiplied out, or with its sums over one range."""


class Conditioning(Rule):
    """The premise is the statement with a mean written as the mean of a conditional mean."""


class InductionOnIndex(Rule):
    """The premises are the statement at `start`, and at the next index given it at one.

    Any others show in the same way that it is defined.
    """

    variable: Node
    start: Node
