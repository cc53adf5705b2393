"""Questions about a law and about a statistic of a sample from it, beyond the value of an expectation."""

from dataclasses import replace

from symverify.core import probability_rules as rules
from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import ARITHMETIC, ascending, free_in
from symverify.core.proof import by, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, computed, proved, undecided
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX
from symverify.engine.calculated import calculated, has_laws, needs_calculation
from symverify.engine.decide import by_theory
from symverify.engine.prepare import connected
from symverify.prover.conditions import evident
from symverify.prover.limits import limit
from symverify.prover.normal_forms import expand, factor, simplify
from symverify.prover.unknowns_solved import affine
from symverify.stats.random.compute import compute
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    COMPARISONS,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    ZERO,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    num,
    ordered,
    substitute,
)

_ON_SIZES = ARITHMETIC | COMPARISONS | {"in", "notin", "and", "or", "set", "interval"}


def determined(term: Node, facts: Facts) -> Verdict:
    """The value, if it is a formula in the constants alone. The caller has seen to it that the facts describe a law."""
    if needs_calculation(term, facts):
        return calculated(term, facts, by_theory)
    verdict = compute(term, facts)
    if verdict.value is not None and has_operator(verdict.value):
        verdict = undecided("it comes to {}, and nothing more is known of that", verdict.value)
    if verdict.value is None and has_laws(term, facts) and (found := calculated(term, facts, by_theory)).decided:
        return found
    return verdict


def quantile(term: Node, level: Node, facts: Facts) -> Verdict:
    if not evident(all_of([make("gt", level, 0), make("lt", level, 1)]), facts):
        raise InputError("the level of a quantile must lie strictly between 0 and 1")
    return determined(term, facts)


def tail_bound(error: Node, eps: Node, facts: Facts) -> Verdict:
    if not (positive := evident(make("gt", eps, 0), facts)):
        raise InputError("the distance must be positive: give a positive number or symbol")
    found = determined(make("E", error**2), facts)
    if found.value is None or found.proof is None:
        return found
    bound = factor(found.value / eps**2, found.facts)
    claim = make("le", make("P", make("ge", make("abs", error), eps)), bound)
    return computed(
        bound, by(rules.BoundBySquaredError(error, eps), claim, found.proof).provided(positive), found.facts
    )


def _as_size_grows(term: Node, n: Node, facts: Facts) -> tuple[Verdict, frozenset[Node]]:
    """The value of a term as a formula in n and constants, and the symbols or laws that move with n."""
    problem = elaborate(make("limit", term, n, INFINITY), facts)
    if needs_calculation(term, facts):
        others = free_in(*connected([n], tuple(fact for fact in facts if fact.ops <= _ON_SIZES))) - {n}
        found = undecided("it is not clear how the laws move with {}", n) if others else determined(term, facts)
        return found, frozenset([n])
    found, moving = determined(problem.claim.args[0], problem.facts), problem.moving_with(n)
    if found.value is not None and (tied := ordered(found.value.free & moving)):
        return undecided("it comes to {}, and it is not clear how {} moves with {}", found.value, tied[0], n), moving
    return found, moving


def consistency(statistic: Node, target: Node, n: Node, facts: Facts) -> Verdict:
    """By the mean squared error. A statistic that ignores the growing sample keeps its law, and so its error."""
    claim = make("to", statistic, target, name="p")
    verdict = _by_squared_error(claim, n, facts)
    if verdict.decided or n != INDEX:
        return verdict
    from symverify.stats import rates

    other = rates.decide(elaborate(claim, facts))
    return replace(other, claim=claim, facts=facts) if other.status == Status.REFUTED else verdict


def _by_squared_error(claim: Node, n: Node, facts: Facts) -> Verdict:
    statistic, target = claim.args
    found, moving = _as_size_grows(make("E", (statistic - target) ** 2), n, facts)
    if found.value is None or found.proof is None:
        return found
    if n not in claim.free and not moving and evident(make("gt", found.value, 0), found.facts):
        reason = say("its law is the same for every {}, and its mean squared error {} is positive", n, found.value)
        return Verdict(Status.REFUTED, reason, found.proof, claim=claim, facts=facts)
    end = limit(
        found.value,
        n,
        INFINITY,
        "",
        tuple(fact for fact in found.facts if fact.op in COMPARISONS | {"in"} and not has_operator(fact)),
    )
    if end is None or canonical(end.value) != ZERO:
        return undecided("its mean squared error {} was not shown to tend to 0", found.value)
    return replace(proved(by(rules.Consistency(), claim, found.proof, end.proof)), claim=claim, facts=facts)


def sample_size(statistic: Node, n: Node, error: Node, facts: Facts) -> Verdict:
    """The least n at which the standard error is at most the given one."""
    if not evident(make("gt", error, 0), facts):
        raise InputError("the standard error must be positive: give a positive number or symbol")
    found = _as_size_grows(make("Var", statistic), n, facts)[0]
    if found.value is None or found.proof is None:
        return found
    line = affine(expand(1 / found.value, found.facts), n) if evident(make("gt", found.value, 0), found.facts) else None
    if line is None or not (rising := evident(make("gt", line[0], 0), found.facts)):
        return undecided("the reciprocal of the variance {} is not a rising linear function of {}", found.value, n)
    least = simplify((1 / error**2 - line[1]) / line[0], found.facts)
    value = canonical(make("ceil", least))
    value = value if evident(make("gt", least, 0), found.facts) else canonical(make("max", value, num(1)))
    for fact in conjuncts(*(elementary(f) for f in found.facts if n in f.free and f.ops <= _ON_SIZES)):
        small, large = ascending(fact) if fact.op in INEQUALITIES else (n, n)
        if (
            fact == make("in", n, INTEGERS)
            or fact == make("ge", n, 1)
            or evident(substitute(fact, {n: value}), found.facts)
        ):
            continue
        if large != n or n in small.free:
            return undecided("the size {} would do, but it may not meet the hypothesis {}", value, fact)
        value = canonical(
            make("max", value, make("ceil", small) if fact.op in ("le", "ge") else make("floor", small) + 1)
        )
    rule = rules.SampleSize(canonical(error**2), make("ge", n, least))
    constants = tuple(fact for fact in found.facts if n not in fact.free)
    return computed(value, by(rule, make("eq", n, value), found.proof).provided(rising), constants)
