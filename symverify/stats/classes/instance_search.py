"""The search for a proof from instances."""

from symverify.core.class_rules import Instantiation
from symverify.core.logic import denial
from symverify.core.proof import Proof, by
from symverify.stats.classes.finiteness import as_goal, as_hypothesis
from symverify.stats.classes.first_order import Language
from symverify.stats.classes.ground_problems import Solver
from symverify.stats.classes.instances import Instance, Instances
from symverify.syntax.errors import InputError
from symverify.syntax.tree import Facts, Node

_ROUNDS = 4
_SECONDS = 0.6
_GLANCE = 0.01


class Argument:
    """A search for a proof by contradiction, which can be resumed after a counterexample has been looked for."""

    def __init__(self, claim: Node, hypotheses: Facts, language: Language) -> None:
        self.claim = claim
        told = tuple(as_hypothesis(hypothesis, language) for hypothesis in hypotheses)
        self._instances = Instances(language, told, denial(as_goal(language.formula(claim), language)), claim)
        self._linear = Solver(linear=True)
        self._rounds: list[list[Instance]] = []

    def proof(self, rounds: int = _ROUNDS) -> Proof | None:
        """By linear arithmetic, from so many rounds of instances."""
        while len(self._rounds) < rounds and (self._instances.grow() or not self._rounds):
            self._rounds.append(list(self._instances.found))
            if proof := self._from(self._rounds[-1], self._linear):
                return proof
        return None

    def nonlinear_proof(self) -> Proof | None:
        """From the first two of the rounds so far."""
        if self._linear.is_exact:
            return None
        return next(filter(None, (self._from(found, Solver()) for found in self._rounds[:2])), None)

    def _from(self, found: list[Instance], solver: Solver) -> Proof | None:
        known = {item.formula: item for item in reversed(found)}
        formulas = [self._instances.doubt, *reversed(known)]
        if solver.check(formulas, _SECONDS) != "unsat":
            return None
        core = [formula for formula in solver.core(formulas) if formula in known]
        if "unsat" in (self._linear.check(formulas[1:], _SECONDS), solver.check(core, _GLANCE)):
            raise InputError("the assumptions contradict each other")
        instances = self._instances
        rule = Instantiation(instances.doubt, instances.delta, tuple(instances.extrema), solver is self._linear)
        return by(rule, self.claim, *[known[formula].proof for formula in core])
