"""Empirical risk minimization over a finite or countable class, in exact arithmetic."""

from symverify.core import class_rules as rules
from symverify.core.no_method import NoMethod
from symverify.core.proof import by
from symverify.core.verdict import Verdict
from symverify.prover.conditions import evident
from symverify.risk.case_verdicts import question
from symverify.stats.indexed import Found, Indexed, answer, finite, greatest, worked
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, TRUE, ZERO, Node, make, substitute, sym

HYPOTHESIS = sym("h")
RISK, EMPIRICAL = (make("call", sym(name), HYPOTHESIS) for name in ("R", r"\hat{R}"))
_BEST, _DEVIATION = sym("R^*"), sym("D")


def _of(column: Node, member: Node) -> Node:
    return substitute(column, {HYPOTHESIS: member})


def _deviation(family: Indexed) -> Found:
    return greatest(family, make("abs", EMPIRICAL - RISK))


def _nearly_minimal(family: Indexed, eta: Node) -> tuple[Node, Found]:
    """The condition for an approximate empirical minimizer, and the infimum that it rests on."""
    if not evident(make("ge", eta, 0), family.facts):
        raise InputError(f"a tolerance must not be negative, and {plain(eta)} is not known to be at least 0")
    floor = family.least(EMPIRICAL)
    return make("le", EMPIRICAL, finite(floor) + eta), floor


@question
def best_risk(family: Indexed) -> Verdict:
    return answer(family, family.least(RISK), _BEST)


@question
def deviation(family: Indexed) -> Verdict:
    return answer(family, _deviation(family), _DEVIATION)


@question
def minimizers(family: Indexed, eta: Node) -> Verdict:
    condition, floor = _nearly_minimal(family, eta)
    members = family.lowest(EMPIRICAL) if eta == ZERO else family.satisfying(condition)
    proof = by(rules.EmpiricalMinimizers(eta), members.proof.statement, floor.proof, members.proof)
    return answer(family, Found(members.value, proof))


def _excess(family: Indexed, member: Node) -> Found:
    best = family.least(RISK)
    arithmetic = family.at(RISK, member) - finite(best)
    return worked(family, _of(RISK, member) - _BEST, arithmetic, rules.ExcessInClass(), best)


@question
def excess(family: Indexed, member: Node) -> Verdict:
    return answer(family, _excess(family, member))


def _tolerance(family: Indexed, member: Node) -> Found:
    floor = family.least(EMPIRICAL)
    name = _of(EMPIRICAL, member) - make("inf", EMPIRICAL, family.variable, family.range)
    return worked(family, name, family.at(EMPIRICAL, member) - finite(floor), rules.Tolerance(), floor)


@question
def tolerance(family: Indexed, member: Node) -> Verdict:
    return answer(family, _tolerance(family, member))


@question
def worst_excess(family: Indexed, eta: Node) -> Verdict:
    condition, floor = _nearly_minimal(family, eta)
    if floor.attained != TRUE and not evident(make("gt", eta, 0), family.facts):
        raise NoMethod("there is no empirical minimizer" if floor.attained == FALSE else "there may be no minimizer")
    best, worst = family.least(RISK), greatest(family, RISK, condition)
    name = worst.name - _BEST
    return answer(family, worked(family, name, finite(worst) - finite(best), rules.WorstExcess(), floor, worst, best))


def _bound(family: Indexed, eta: Node) -> Found:
    spread = _deviation(family)
    return worked(family, 2 * _DEVIATION + eta, 2 * finite(spread) + eta, rules.BasicBound(), spread)


@question
def bound(family: Indexed, eta: Node) -> Verdict:
    _nearly_minimal(family, eta)
    return answer(family, _bound(family, eta))


@question
def slack(family: Indexed, member: Node) -> Verdict:
    """How far the excess risk is below the bound, with the least tolerance that admits the member."""
    least = _tolerance(family, member)
    above, below = _bound(family, least.value), _excess(family, member)
    name = 2 * _DEVIATION + least.value - (_of(RISK, member) - _BEST)
    return answer(family, worked(family, name, above.value - below.value, rules.SlackOfBound(), least, above, below))
