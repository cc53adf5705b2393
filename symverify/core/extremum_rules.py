"""The kinds of step behind an infimum, its minimizers and a risk's geometry. `kernel` replays them in one variable.

Their premises are the `MonotonePiece`s of the function from left to right, and bounds on it between those.
"""

from __future__ import annotations

from symverify.core.rules import Cases, Rule
from symverify.syntax.tree import Node


class MonotonePiece(Rule):
    """The statement is the derivative of a formula and its sign `trend`, given that `variable` is between the ends."""

    variable: Node
    low: Node
    high: Node
    trend: int


class Infimum(Rule):
    """The function is never below the value, and takes it or tends to it at an end of a piece or of `witness`.

    `witness` is a point, or a sequence in `indices`, if one is known. `attained` is TRUE, FALSE, a condition or None.
    `rivals` counts the places at which the infimum may lie. The risk counts as infinite at any poles.
    """

    witness: tuple[tuple[Node, Node], ...]
    indices: tuple[Node, ...]
    attained: Node | None
    rivals: int
    has_poles: bool


class Minimizers(Rule):
    """The infimum is `value`, and the function is above it except on the set in the statement."""

    value: Node


class LowerBound(Rule):
    """The statement holds for all `variables` that the hypotheses allow.

    The pieces are those of the left side, or of the difference if the right side varies too.
    """

    variables: tuple[Node, ...]


class Minimum(LowerBound):
    """Also, the left side equals the right side at the `target`, which is a point or a set."""

    target: Node


class Excess(Rule):
    """The statement is an identity, in which the premise's least value is subtracted from the risk."""


class Separation(Rule):
    """The premise is a `Minimum`. The function comes near to that only where the distance comes near to 0."""


class CasesOfConstants(Cases):
    """Each premise gives the value of the statement's left side in one case, or else is the statement there."""


class Pruning(Cases):
    """Each premise is an `Enclosure`: on one stretch, the function is above a value that it takes elsewhere."""

    @property
    def cites(self) -> str:
        return "Arb"
