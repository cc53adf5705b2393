"""The kinds of step about real numbers, which `kernel` replays. Their English is in `solutions.reasons`.

A record holds what its step needs beyond a statement and premises. Where the statement is `V > 0`, `V >= 0` or
`V == 0`, "T holds" means the same comparison of T with 0. A `cofactor` is not negative, and positive if that is strict.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, dataclass_transform

from symverify.syntax.tree import Facts, Node


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Rule:
    """Each subclass is a frozen dataclass. Its fields are nodes, plain values, or tuples of them."""

    def __new__(cls, *_: object, **__: object) -> Self:
        # A hundred dataclasses would slow start-up, so each is made when it is first used.
        if "__dataclass_fields__" not in vars(cls):
            for kind in reversed(cls.__mro__[:-2]):
                if "__dataclass_fields__" not in vars(kind):
                    dataclass(frozen=True)(kind)
        return super().__new__(cls)

    @property
    def name(self) -> str:
        """The name of the class, in words."""
        return re.sub("(?<=.)(?=[A-Z])", " ", type(self).__name__).lower()

    @property
    def cites(self) -> str:
        """The tool or the classical fact that the step appeals to, if any."""
        return ""

    def map(self, change: Callable[[Node], Node]) -> Self:
        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Node) else value

        return type(self)(*[changed(getattr(self, field.name)) for field in fields(self)])


# Steps that need no premise. Any that they have are further hypotheses.


class Evaluation(Rule):
    """The statement has no symbols, and is settled in rationals or else by enclosures."""

    exact: bool

    @property
    def cites(self) -> str:
        return "" if self.exact else "Arb"


class Signs(Rule):
    """The statement is a hypothesis, or follows from the signs and bounds of its terms."""


class Integrality(Rule):
    """A term is built from integers."""


class Algebra(Rule):
    """The two sides have the same normal form, once the equations among the hypotheses are used."""


class Value(Rule):
    """As `Algebra`, where the left side is a function with `point` put for `variable`."""

    variable: Node
    point: Node


class Factorization(Rule):
    """The larger side less the smaller is `product`, and the sign of each factor is known."""

    product: Node


class SumOfSquares(Rule):
    """V is `total`, whose terms are plainly not negative."""

    total: Node


class Solver(Rule):
    """Z3 finds that the statement cannot fail, given what the table of functions says of `terms`.

    `hypotheses` are those that it had, from which a more readable argument may be sought.
    """

    terms: tuple[Node, ...]
    integers: bool
    hypotheses: Facts

    @property
    def cites(self) -> str:
        return "Z3, with the standard bounds on elementary functions" if self.terms else "Z3"


class Enclosure(Rule):
    """V is positive on each piece of a box that holds the region. Each side is a variable and its two bounds."""

    sides: tuple[tuple[Node, Node, Node], ...]
    pieces: int

    @property
    def cites(self) -> str:
        return "Arb"


# Logic


class Conjunction(Rule):
    """There is a premise for each part."""


class Disjunction(Rule):
    """The premise is one alternative, and may be given that the others fail."""


class Generalization(Rule):
    """The premise is the body of a "for all" at a new `variable`, given its condition."""

    variable: Node


class Instance(Rule):
    """The statement follows from the premise with `values` put in, whose conditions then hold.

    The premise is a "for all", or else a lemma that is proved from its own `given` alone.
    """

    values: tuple[tuple[Node, Node], ...]


class Contraposition(Rule):
    """Given that the statement fails, the premise contradicts `hypothesis`."""

    hypothesis: Node


class Cases(Rule):
    """Each premise is the statement, simplified under its `given`. Those cover the region."""


class CasesOfTerm(Cases):
    """By the branches of a term such as |x|."""

    term: Node


class CasesOfHypothesis(Cases):
    hypothesis: Node


class CasesOfPosition(Cases):
    """By the side of an end of its range on which a stationary point lies."""

    variable: Node
    point: Node


class CasesOfValue(Cases):
    """By the value of an integer up to `last`, and perhaps one case for the rest."""

    variable: Node
    last: Node


class CasesOfInterval(Cases):
    """By the place of the only variable among `marks`. Derivatives settle it near them, and enclosures between."""

    marks: tuple[Node, ...]

    @property
    def cites(self) -> str:
        return "Arb"


# Steps whose premise says the same in another form


class Rearrangement(Rule):
    """All is on one side."""


class Definitions(Rule):
    """The definitions among the hypotheses are put in."""


class Differentiation(Rule):
    """The derivatives are carried out."""


class Elimination(Rule):
    """By the hypotheses `variable` is `value`, which is put in."""

    variable: Node
    value: Node


class LinearCombination(Rule):
    """V is the sum of the products of the `parts`: each is a number, and a term that is 0 by the hypotheses."""

    parts: tuple[tuple[Node, Node], ...]


class LawsOfLogarithms(Rule):
    """The premise has its logarithms taken apart. It may use those of the `hypotheses`, whose sides are positive."""

    hypotheses: tuple[Node, ...]


class Naming(Rule):
    """A new `variable` stands for `term`."""

    variable: Node
    term: Node


# Comparisons with 0


class Antisymmetry(Rule):
    """The premises are V >= 0 and -V >= 0."""


class Multiple(Rule):
    """V is `cofactor` times `term`, which holds by the premise."""

    cofactor: Node
    term: Node


class Product(Rule):
    """V is `cofactor` times `first` times `second`, which hold by the two premises."""

    cofactor: Node
    first: Node
    second: Node


class CasesOfFactor(Rule):
    """V is as in `Product`. `second` holds if `first` > 0, and its negative if `first` < 0.

    If the statement is strict, a third premise says that the square of `first` is positive.
    """

    cofactor: Node
    first: Node
    second: Node


class Monotone(Rule):
    """V is `cofactor` times `larger` - `smaller`, and the last premise compares an increasing function of the two.

    It may be given that `smaller` lies where the function increases. A premise before it may show that `larger` does.
    """

    cofactor: Node
    larger: Node
    smaller: Node


class Logarithms(Monotone):
    """The function is log."""


class Exponentials(Monotone):
    """The function is exp."""


class Powers(Monotone):
    """The function is a whole positive power."""

    degree: int


class Angle(Rule):
    """V is a multiple of `inverse` - `angle`, where `inverse` is an asin or an atan.

    The premises say that the angle has the right sine or tangent, that its cosine is not negative, and that it lies
    above -3 pi/2 and below 3 pi/2.
    """

    inverse: Node
    angle: Node


class Descent(Rule):
    """As `variable` moves away from `anchor`, which may be infinite, V does not fall.

    Each of `sides` (1 for the right and -1 for the left) has three premises: the value or the limit of V at the anchor;
    that this holds; and the sign of the derivative, given an open interval. They are proved from `base` alone, which
    follows from the hypotheses and does not mention the variable.
    """

    variable: Node
    anchor: Node
    sides: tuple[int, ...]
    base: Facts


class Concavity(Rule):
    """Between `low` and `high`, the derivative of V is `cofactor` times `falling`, so V is least at an end.

    Each end has the first two premises of a `Descent`. The fifth says that `falling` does not rise.
    """

    variable: Node
    low: Node
    high: Node
    cofactor: Node
    falling: Node
    base: Facts


class Induction(Rule):
    """V holds at `start`, and from there on V(n + 1) - `ratio` V(n) >= 0. Both premises are proved from `base`."""

    variable: Node
    start: Node
    ratio: Node
    base: Facts


# Steps that are trusted


class Classical(Rule):
    """A step that appeals to one fact, which each subclass names."""

    title: ClassVar[str]

    @property
    def cites(self) -> str:
        return self.title


class Conventions(Rule):
    """The premise is the statement as it was read: `claim` under `facts`. It `rewrites` if the claim is another."""

    claim: Node
    facts: Facts
    rewrites: bool


class ComputedValue(Rule):
    """The first premise gives the `value` of the statement's left side, and the second is the statement with that."""

    value: Node


class PrintedNumbers(Rule):
    """Both sides are numbers, and compare so to the precision that they are printed with, or that `rounded` leave."""

    rounded: tuple[Node, ...]


class Theorem(Rule):
    """An instance of a classical result, whose hypotheses the prover has checked."""

    title: str

    @property
    def name(self) -> str:
        return self.title

    @property
    def cites(self) -> str:
        return self.title
