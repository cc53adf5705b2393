"""The value of a term with E, Var, Cov, Corr or P in it."""

from symverify.core.logic import involves_infinity
from symverify.core.proof import Proof, say
from symverify.core.verdict import Verdict, computed, conditional, undecided
from symverify.elaboration.symbols import Unsupported
from symverify.prover.calculus.closed import closed_form
from symverify.prover.conditions import evident
from symverify.stats.random.argument import Argument, check_consistency
from symverify.stats.random.decide import suggests_a_scale
from symverify.stats.random.explain import tidy, working
from symverify.stats.random.notation import standardized
from symverify.stats.random.roles import roles_of
from symverify.stats.random.stated import expectations_under
from symverify.syntax.tree import BINDERS, EXTREMA, Facts, Node, all_of, make


def compute_as_written(term: Node, facts: Facts) -> Verdict:
    """As `compute`, for a term and hypotheses that come from a user."""
    if suggests_a_scale(facts):
        return undecided("the answer depends on whether the gamma law has a rate or a scale; name a rate lambda")
    if involves_infinity(term) or not term.ops.isdisjoint(EXTREMA | {"derivative", "gradient"}):
        return undecided("infinity, extrema and derivatives are not computed; state a claim about {} instead", term)
    return compute(term, facts)


def compute(term: Node, facts: Facts) -> Verdict:
    """Moments that the hypotheses leave open stay in the value as expectations.

    The verdict's facts include what the laws presuppose of their parameters.
    """
    plain, hypotheses = standardized(term, facts)
    roles = roles_of(plain, hypotheses)
    engine = expectations_under(plain, hypotheses, roles.random | roles.doubtful)
    try:
        argument = Argument(plain, engine)
    except Unsupported as obstacle:
        return undecided(*obstacle.args)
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
    whole = Proof("moments", claim, say("Compute the expectations and simplify."), steps)
    proof = (steps[0] if len(steps) == 1 and steps[0].statement == claim else whole).map(engine.unknowns.written)
    presupposed = tuple(fact for fact in engine.model.scalar if fact not in facts and not evident(fact, facts))
    return computed(value, proof, facts + presupposed)
