"""Which edits of a failing step seem to hold, by numbers alone."""

import math

from symverify.core.algebra import SATISFYING
from symverify.core.parts import ARITHMETIC, outermost
from symverify.engine.prepare import expander
from symverify.notes.attempts import Attempt, explicit
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.models.model import models
from symverify.notes.moments import lawless, worked_out
from symverify.notes.names import CHANCE, is_closed
from symverify.notes.repairs import Repair
from symverify.numeric.floats import approximate, compile_float
from symverify.syntax.tree import COMPARISONS, FALSE, Node, substitute

EXPLICIT = ARITHMETIC | COMPARISONS | {"piecewise", "indicator", "and", "or", "sum", "product", "derivative"}


class Sieve:
    """`models` are those in which the step does not hold. `worked` are the same with its `known` moments put in."""

    def __init__(self, found: Attempt) -> None:
        claim = found.expanded
        self.found, self.expanded = found, expander(found.hypotheses)
        self.witness = {x: value for x, value in found.verdict.witness if is_closed(value)}
        self.place = [approximate(value) for value in self.witness.values()]
        # The conditions of a step that is defined nowhere would leave no points.
        facts = explicit(found.question.facts if found.verdict.undefined == FALSE else found.hypotheses)
        self.models = [model for model in models(claim, facts) if not model.holds(claim)]
        self.faithful = models(claim, facts)[-1]
        self.known = worked_out(claim, found.given)
        self.reduced = worked = substitute(claim, self.known) if self.known else claim
        self.worked = (
            [model for model in models(worked, lawless(facts)) if not model.holds(worked)] if self.known else []
        )

    @property
    def is_exact(self) -> bool:
        """Whether the step really fails in a model, so that an edit which holds there is likely to be true."""
        return self.faithful.exact and self.faithful in self.models

    def passes(self, repair: Repair) -> bool | None:
        claim = self.expanded(repair.claim)
        seems = [model.holds(claim) for model in self.models]
        # An order of factors makes no difference to matrices of size 1, but its repair must hold for them too.
        is_decisive = self.is_exact or (self.faithful.exact and self.faithful.holds(claim) is False)
        if self.worked and all(part in self.known for part in outermost(claim, CHANCE)):
            worked = substitute(claim, self.known)
            seems, is_decisive = [*seems, *(model.holds(worked) for model in self.worked)], True
        if (not any(seems) and is_decisive) or (any(seems) and self._is_vacuous(claim)):
            return False
        at_witness = None if any(seems) and claim.op == "eq" else self._at_witness(claim, repair.side)
        return (any(seems) or None) if at_witness is None else at_witness

    def _is_vacuous(self, claim: Node) -> bool:
        """Whether it makes both sides vanish, although neither was written as 0."""
        sides = [model.sides(claim) for model in self.models]
        is_nought = bool(sides) and all(len(left) and (abs(left) + abs(right)).max() < 1e-12 for left, right in sides)
        return is_nought and all(side.free for side in self.found.question.claim.args)

    def _at_witness(self, claim: Node, side: int) -> bool | None:
        """The other side keeps the value that the counterexample gave it, however hard that was to find."""
        values, edited = self.found.verdict.sides, claim.args[side]
        if (
            len(values) != 2
            or not edited.free <= self.witness.keys()
            or not edited.ops <= EXPLICIT
            or claim.ops & MATRIX_OPERATORS
        ):
            return None
        sides = [approximate(values[1 - side]), compile_float(edited, [*self.witness])(self.place)]
        if not all(map(math.isfinite, sides)):
            return None if math.isnan(sides[0]) else False
        left, right = sides if side else sides[::-1]
        sign = 0 if math.isclose(left, right, abs_tol=1e-14) else 1 if left > right else -1
        return sign in SATISFYING.get(claim.op, (0,))
