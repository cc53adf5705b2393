"""The verdict on a scalar claim with E, Var, Cov, Corr or P in it."""

from collections.abc import Callable
from dataclasses import replace

from symverify.budget import in_turn
from symverify.core.named_laws import rival
from symverify.core.parts import subterms
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, undecided
from symverify.elaboration.subscripted_means import subscripted, without_subscripts
from symverify.elaboration.symbols import Unsupported, has_operator, letter
from symverify.stats.random.argument import Argument, check_consistency
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.notation import standardized
from symverify.stats.random.roles import Roles, roles_of
from symverify.stats.random.scalar import decide_scalar
from symverify.stats.random.stated import expectations_under
from symverify.stats.random.witness import Search
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INFINITY, Facts, Node, all_of, make, ordered

_DECLARATIONS = {"law", "iid", "indep", "random", "constant"}
_SCALES = ("theta", "s", "sigma")
_MOST_CONDITIONS = 8
_Stage = tuple[float, Callable[[], Verdict | None]]


def applies(claim: Node, facts: Facts) -> bool:
    """Also to a claim about constants alone, if the hypotheses make them moments or parameters."""
    stated = any(has_operator(fact) or fact.ops & _DECLARATIONS for fact in facts)
    return stated or has_operator(claim) or bool(subscripted(claim))


def decide(claim: Node, facts: Facts) -> Verdict:
    try:
        claim, facts, is_literal = without_subscripts(claim, facts)
    except Unsupported as obstacle:
        return undecided(*obstacle.args)
    verdict, others = _decide(claim, facts, may_refute=is_literal), tuple(map(rival, facts))
    needs_both = verdict.status == Status.REFUTED or (verdict.status == Status.PROVED and suggests_a_scale(facts))
    if others != facts and needs_both and _decide(claim, others, may_refute=True).status != verdict.status:
        law = next(part for part in subterms(*facts) if part.op == "law" and rival(part) != part)
        return undecided("the answer depends on the convention for {}; state its moments or its density instead", law)
    return verdict


def suggests_a_scale(facts: Facts) -> bool:
    gammas = [part for part in subterms(*facts) if part.op == "law" and part.name == "Gamma"]
    return any(arg.name in _SCALES for law in gammas for arg in law.args[1:])


def _decide(claim: Node, facts: Facts, *, may_refute: bool) -> Verdict:
    claim, facts = standardized(claim, facts)
    roles = roles_of(claim, facts)
    engine = expectations_under(claim, facts, roles.random)
    if not has_operator(claim) and not engine.model.stated:
        return _without_expectations(claim, engine)
    search = Search(claim, facts, engine, allowed=may_refute)
    try:
        general = expectations_under(claim, facts, roles.random | roles.doubtful) if roles.doubtful else engine
        argument = Argument(claim, general)
    except Unsupported as obstacle:
        verdict = in_turn((0.5, search.glance), (0.8, search.probe))
        return undecided(*obstacle.args) if verdict is None else verdict
    later: list[_Stage] = [(0.3, search.probe), (0.6, argument.by_scalar_methods)]
    verdict = in_turn(
        (1, argument.directly),
        (0.3, argument.by_squeezing),
        (0.3, lambda: _if_integrable(argument, facts, roles)),
        (0.2, search.glance),
        (0.5, argument.with_lemmas),
        (0.6, lambda: _provided(argument, facts, roles)),
        *(later if argument.is_plain else later[::-1]),
        (0.6, lambda: _provided(argument, facts, roles) if not argument.is_plain else None),
        (0.9, search.scour),
    )
    return _unsettled(roles) if verdict is None else verdict


def _without_expectations(claim: Node, engine: Expectations) -> Verdict:
    """The laws say only which values their parameters and their variables may take."""
    model, variables = engine.model, engine.model.variables(claim)
    if model.sure or model.laws:
        check_consistency(engine, 0)
    verdict = decide_scalar(claim, engine.facts_for_prover(make("tuple", claim, *model.sure)))
    is_free = not model.unread and not any(model.parents.values()) and not (variables and claim.op == "ne")
    if verdict.status != Status.REFUTED or (is_free and not (variables and verdict.undefined)):
        return verdict
    return replace(undecided("it fails at some values, which the laws may rule out"), undefined=verdict.undefined)


def _if_integrable(argument: Argument, facts: Facts, roles: Roles) -> Verdict | None:
    """The commonest case of `_provided`. No small law can be a counterexample, since it has all its moments."""
    missing = argument.missing()
    if not 0 < len(missing) <= _MOST_CONDITIONS or not all(INFINITY in each.args for each in argument.unmet):
        return None
    model = argument.engine.model
    try:
        engine = expectations_under(argument.claim, facts + missing, roles.random | roles.doubtful)
        verdict = None if model.laws else Argument(argument.claim, engine).directly()
    except (Unsupported, InputError):
        return None
    return None if verdict is None else conditional("it holds provided that {}", all_of(missing))


def _provided(argument: Argument, facts: Facts, roles: Roles) -> Verdict | None:
    """Undecided, with the conditions that are missing, if the claim is proved once they are hypotheses."""
    claim, assumed = argument.claim, Facts()
    while missing := tuple(c for c in argument.missing() if c not in assumed):
        model = argument.engine.model
        against_a_law = any(model.law(x) for c in missing if not has_operator(c) for x in model.variables(c))
        if against_a_law or len(assumed := assumed + missing) > _MOST_CONDITIONS:
            break
        try:
            argument = Argument(claim, expectations_under(claim, facts + assumed, roles.random | roles.doubtful))
            verdict = in_turn((1, argument.directly), (0.5, argument.with_lemmas), (0.9, argument.by_scalar_methods))
        except (Unsupported, InputError):
            break
        if verdict is not None and verdict.status == Status.PROVED:
            return conditional("it holds provided that {}", all_of(assumed))
    return None


def _unsettled(roles: Roles) -> Verdict:
    if not roles.doubtful:
        return undecided("neither a proof for every law nor a small law that breaks the claim was found")
    names = ", ".join(letter(key) for key in ordered(roles.doubtful))
    return undecided("it is not clear whether {} is random: declare a constant to be real, or state a moment", names)
