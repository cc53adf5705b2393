"""The value of a term with E, Var, Cov, Corr or P in it."""

from symverify.core.no_method import NoMethod
from symverify.core.probability_rules import ReductionToMoments
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, computed, conditional, undecided
from symverify.elaboration.typed_problem import elaborate
from symverify.prover.calculus.closed_values import closed_form
from symverify.prover.conditions import evident
from symverify.stats.random.moment_search import Argument, check_consistency
from symverify.stats.random.notation import standardized
from symverify.stats.random.stated import expectations_under
from symverify.stats.random.value_steps import tidy, working
from symverify.syntax.tree import BINDERS, Facts, Node, all_of, make


def compute(term: Node, facts: Facts) -> Verdict:
    """Moments that the hypotheses leave open stay in the value as expectations.

    The verdict's facts include what the laws presuppose of their parameters.
    """
    problem = elaborate(term, facts)
    if problem.doubt is not None:
        return Verdict(Status.UNDECIDED, problem.doubt)
    plain, hypotheses = standardized(problem.claim, problem.facts)
    engine = expectations_under(plain, hypotheses, problem)
    try:
        argument = Argument(plain, engine)
    except NoMethod as obstacle:
        return Verdict(Status.UNDECIDED, obstacle.reason)
    check_consistency(engine, argument.stated)
    if not argument.is_defined():
        return conditional("it has a value only if {}", all_of(argument.missing()))
    value, steps = argument.goal, (*working(engine, argument.steps, argument.cited), *argument.domain)
    if not argument.is_plain and (closed := closed_form(value, argument.facts)) is not None:
        value, steps = closed.value, (*steps, closed.proof)
    elif not argument.is_plain and not argument.has_only_finite_sums():
        return undecided("no closed form was found for {}", engine.unknowns.written(value))
    value = engine.unknowns.written(value if value.ops & BINDERS else tidy(engine, value))
    claim = make("eq", term, value)
    whole = by(ReductionToMoments(argument.goal), claim, *steps)
    proof = (steps[0] if len(steps) == 1 and steps[0].statement == claim else whole).provided(*argument.shown)
    presupposed = tuple(fact for fact in engine.model.scalar if fact not in facts and not evident(fact, facts))
    return computed(value, proof.map(engine.unknowns.written), facts + presupposed)
