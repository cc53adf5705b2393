"""The verdict on a scalar claim with E, Var, Cov, Corr or P in it, or about variables that have laws."""

from collections.abc import Callable
from dataclasses import replace

from symverify.budget import in_turn
from symverify.core.no_method import NoMethod
from symverify.core.probability_rules import AlmostSurely, NullMean
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.elaboration.running_subscripts import DECLARATIONS
from symverify.elaboration.symbols import has_operator, letter
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.stats.random.almost_sure import nonzero_terms, on_supports
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.moment_search import Argument, check_consistency
from symverify.stats.random.notation import standardized
from symverify.stats.random.scalar import decide_reduced
from symverify.stats.random.stated import expectations_under
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INFINITY, Facts, Node, all_of, make, ordered

_MOST_CONDITIONS = 8
_Stage = tuple[float, Callable[[], Verdict | None]]


def applies(problem: TypedProblem) -> bool:
    """Also to a claim about constants alone, if the hypotheses make them moments or parameters."""
    return problem.has_chance


def decide(problem: TypedProblem, *, thorough: bool = True) -> Verdict:
    claim, facts = standardized(problem.claim, problem.facts)
    engine = expectations_under(claim, facts, problem)
    if has_operator(claim) or engine.model.stated:
        verdict = _by_means(claim, engine, problem, thorough=thorough)
    else:
        verdict = _at_every_outcome(claim, engine, thorough=thorough)
    if verdict.status != Status.UNDECIDED or has_operator(claim) or not thorough:
        return verdict
    if not claim.ops.isdisjoint(DECLARATIONS):
        return verdict  # it is no event, and under P its variables would be read as events
    if engine.model.variables(claim) or engine.model.sure:
        found = _by_probabilities(claim, engine, problem)
        return found if found.decided else verdict
    return verdict


def _by_means(claim: Node, engine: Expectations, problem: TypedProblem, *, thorough: bool) -> Verdict:
    facts = engine.model.hypotheses
    try:
        argument = Argument(claim, engine)
        constant = (
            Argument(claim, expectations_under(claim, facts, problem, surely=True))
            if problem.roles.doubtful
            else argument
        )
    except NoMethod as obstacle:
        check_consistency(engine, 0)
        return Verdict(Status.UNDECIDED, obstacle.reason)
    stages: list[_Stage] = [
        (1, argument.directly),
        (0.3, argument.by_squeezing),
        (0.3, lambda: _if_integrable(argument, facts, problem)),
        (0.2, lambda: constant.by_values(thorough=False)),
    ]
    later: list[_Stage] = [(0.4, lambda: constant.by_values(thorough=True)), (0.6, argument.by_scalar_methods)]
    if thorough:
        stages += [
            (0.5, argument.with_lemmas),
            (0.6, lambda: _provided(argument, facts, problem)),
            *(later if argument.is_plain else later[::-1]),
            (0.6, lambda: _provided(argument, facts, problem) if not argument.is_plain else None),
        ]
    if (verdict := in_turn(*stages)) is not None:
        return verdict
    if thorough:
        check_consistency(engine, argument.stated)
    is_worked_out = not constant.unmet and not engine.unknowns.occur_in(argument.goal) and constant is argument
    if thorough and is_worked_out and any(found.symbols for found in problem.variations.values()):
        # A model has one law at a time, so it is given the claim with its means worked out.
        from symverify.models.model_search import refutation

        if (verdict := refutation(elaborate(argument.goal, problem.facts))) is not None:
            return verdict
    if not problem.roles.doubtful:
        return undecided("neither a proof for every law nor a small law that breaks the claim was found")
    names = ", ".join(letter(key) for key in ordered(problem.roles.doubtful))
    return undecided("it is not clear whether {} is random: declare a constant to be real, or state a moment", names)


def _at_every_outcome(claim: Node, engine: Expectations, *, thorough: bool) -> Verdict:
    """The laws say which values their parameters and their variables may take. One point is no counterexample."""
    model = engine.model
    if not thorough:
        return undecided("no method was quick enough")
    check_consistency(engine, 0)
    known = (*engine.facts_for_prover(make("tuple", claim, *model.sure)), *nonzero_terms(claim, engine))
    verdict = decide_reduced(claim, (*known, *on_supports(engine)))
    if verdict.status in (Status.PROVED, Status.UNDECIDED) or not (
        model.variables(claim) or model.sure or model.unread
    ):
        return verdict
    return replace(undecided("it fails at some values, which the laws may rule out"), undefined=verdict.undefined)


def _by_probabilities(claim: Node, engine: Expectations, problem: TypedProblem) -> Verdict:
    """To hold almost surely is to have the probability 1."""
    model = engine.model
    sure = [fact for fact in model.hypotheses if fact in model.sure and all(map(model.law, model.variables(fact)))]
    facts = tuple(make("eq", make("P", fact), 1) if fact in sure else fact for fact in model.hypotheses)
    certain = make("eq", make("P", claim), 1) if model.variables(claim) else claim
    verdict = _by_means(certain, expectations_under(certain, facts, problem), problem, thorough=True)
    if verdict.status == Status.REFUTED:
        return replace(verdict, sides=())
    rule: AlmostSurely | NullMean = AlmostSurely()
    if verdict.proof is None and claim.op == "eq" and model.stated:
        gap, rule = claim.args[0] - claim.args[1], NullMean()
        for size in (gap**2, make("abs", gap)):
            null = make("eq", make("E", size), 0)
            if (verdict := _by_means(null, expectations_under(null, facts, problem), problem, thorough=False)).proof:
                break
    if verdict.proof is None or verdict.status != Status.PROVED:
        return undecided("it was not shown to hold almost surely")
    return proved(by(rule, claim, verdict.proof))


def _if_integrable(argument: Argument, facts: Facts, problem: TypedProblem) -> Verdict | None:
    """The commonest case of `_provided`. No small law can be a counterexample, since it has all its moments."""
    missing = argument.missing()
    if not 0 < len(missing) <= _MOST_CONDITIONS or not all(INFINITY in each.args for each in argument.unmet):
        return None
    model = argument.engine.model
    try:
        engine = expectations_under(argument.claim, facts + missing, problem)
        verdict = None if model.laws else Argument(argument.claim, engine).directly()
    except (NoMethod, InputError):
        return None
    return None if verdict is None else conditional("it holds provided that {}", all_of(missing))


def _provided(argument: Argument, facts: Facts, problem: TypedProblem) -> Verdict | None:
    """Undecided, with the conditions that are missing, if the claim is proved once they are hypotheses."""
    claim, assumed = argument.claim, Facts()
    while missing := tuple(c for c in argument.missing() if c not in assumed):
        model = argument.engine.model
        against_a_law = any(model.law(x) for c in missing if not has_operator(c) for x in model.variables(c))
        if against_a_law or len(assumed := assumed + missing) > _MOST_CONDITIONS:
            break
        try:
            argument = Argument(claim, expectations_under(claim, facts + assumed, problem))
            verdict = in_turn((1, argument.directly), (0.5, argument.with_lemmas), (0.9, argument.by_scalar_methods))
        except (NoMethod, InputError):
            break
        if verdict is not None and verdict.status == Status.PROVED:
            return conditional("it holds provided that {}", all_of(assumed))
    return None
