"""Comparisons in the extended reals, where a side is infinity or diverges to it."""

from symverify.core import calculus_rules as rules
from symverify.core.algebra import SATISFYING
from symverify.core.logic import involves_infinity
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by, say
from symverify.core.rules import Cases
from symverify.core.verdict import Verdict, proved, undecided
from symverify.prover.calculus.closed_values import OPERATORS, evaluated
from symverify.prover.calculus.existence import presumptions, require_exists
from symverify.prover.calculus.pieces import Nonexistent
from symverify.prover.calculus.question import Question
from symverify.prover.calculus.refuting import nonexistent, refuted_at
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos, by_cases
from symverify.syntax.tree import COMPARISONS, Node

_WORDS = ("finite", "infinity", "minus infinity")


def decide_infinite(question: Question) -> Verdict:
    claim = question.reduced
    if claim.op not in COMPARISONS:
        return undecided("infinity can only be compared with a sum, an integral or a limit")

    def ranks(given: Provisos) -> tuple[int, int, list[Proof]]:
        return _rank(claim.args[0], given), _rank(claim.args[1], given), given.steps

    proofs: list[Proof | None] = []
    for case, found in by_cases(ranks, question.given.facts, claim.free, 3):
        if isinstance(found, NoMethod) or not any(found[:2]):
            proofs.append(None)
            continue
        left, right, steps = found
        if (left > right) - (left < right) in SATISFYING[claim.op]:
            proofs.append(by(rules.InfiniteValues(left, right), claim, *steps, given=case))
        elif (point := question.point(case)) is not None:
            return refuted_at(point, say("the left side is {} and the right side is {}", _WORDS[left], _WORDS[right]))
        else:
            proofs.append(None)
    if proofs and all(proofs):
        cases = tuple(filter(None, proofs))
        return proved(by(Cases(), claim, *cases) if cases[0].given else cases[0])
    verdict = nonexistent(question)
    return undecided("it is not known which sides are infinite") if verdict is None else verdict


def _rank(side: Node, given: Provisos) -> int:
    """0 for a real number, and the sign of an infinity."""
    if infinite(side):
        return infinite(side)
    if involves_infinity(side) or presumptions(side):
        raise NoMethod
    try:
        if side.op in OPERATORS:
            _require_value(side, given)
        else:
            require_exists(side, given)
    except Nonexistent as failure:
        if side.op not in OPERATORS or failure.value is None:
            raise
        return infinite(failure.value)
    return 0


def _require_value(operator: Node, given: Provisos) -> None:
    try:
        evaluated(operator, given)
    except NoMethod as failure:
        if type(failure) is not NoMethod:
            raise
        require_exists(operator, given)
