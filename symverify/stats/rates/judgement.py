"""The verdict on a claim with an arrow or an order symbol."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.budget import memo, within
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in, made_weak
from symverify.core.proof import Proof, by, joined, say
from symverify.core.rate_rules import Reindexing
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.elaboration.variation import INDEX
from symverify.numeric.evaluate import holds
from symverify.prover import smt
from symverify.prover.consistency import is_explicit
from symverify.prover.normal_forms import region_of
from symverify.stats.classes import class_claims as classes
from symverify.stats.random import random_claims as random
from symverify.stats.rates.explicit_sequences import evaluated
from symverify.stats.rates.known_expansions import Rules
from symverify.stats.rates.moving_symbols import Approach, Setting, approaches, law_of_symbol, setting_of
from symverify.stats.rates.probability_limits import probabilities
from symverify.stats.rates.proofs import instead, obstacles, proof_of
from symverify.stats.rates.spreading import by_moments
from symverify.stats.rates.statements import Bound, Rate, is_asymptotic, rate_of, with_indices, with_sequences_on_left
from symverify.stats.rates.witnesses import counterexample, has_model
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, INEQUALITIES, TRUE, Facts, Node, all_of, conjuncts, make, substitute

_SEARCH_SECONDS = 2.0
_GENEROUS = 16
_LAWS = ("sim", "iid", "indep")
_MATRICES = frozenset({"transpose", "matrix", "cartesian", "gradient", "trace", "det", "text"})


def judgement(claim: Node, facts: Facts) -> Verdict:
    claim, facts = with_indices(claim), conjuncts(*map(with_indices, facts))
    if claim.op == "forall" and free_in(*facts).isdisjoint(claim.bound) and INDEX not in claim.bound:
        return judgement(claim.body, (*facts, claim.condition))
    if any(_may_not_commute(formula) for formula in (claim, *facts) if formula.op != "maps"):
        return undecided("The rules for rates are for real sequences, not for vectors or matrices.")
    try:
        ways = list(approaches(claim, facts))
        verdicts = list(map(_along, ways))
    except NoMethod as unclear:
        return Verdict(Status.UNDECIDED, unclear.reason)
    for status in (Status.REFUTED, Status.UNDECIDED):
        if found := [verdict for verdict in verdicts if verdict.status is status]:
            return found[0]
    if not verdicts:
        return undecided("The hypotheses do not let the variable tend to its limit.")
    proofs = tuple(verdict.proof for verdict in verdicts if verdict.proof)
    if len(proofs) == 1 and proofs[0].statement == claim:
        return verdicts[0]
    return proved(by(Reindexing(tuple(way.path for way in ways)), claim, *proofs))


def are_met(claim: Node, facts: Facts) -> bool:
    """Whether the hypotheses pass the tests that a proof by these rules is held to."""
    claim, facts = with_indices(claim), conjuncts(*map(with_indices, facts))
    try:
        found = approaches(claim if is_asymptotic(claim) else next(filter(is_asymptotic, facts)), facts)
        settings = [setting_of(*with_sequences_on_left(approach.claim, approach.facts)) for approach in found]
    except NoMethod:
        return False
    for setting in settings:
        _require_consistent(setting)
    return bool(settings) and all(map(_has_model, settings))


def proof_alone(claim: Node, facts: Facts) -> Proof | None:
    """Of a claim about sequences in n, with no search for sequences that break it or that meet the hypotheses."""
    claim, facts = with_sequences_on_left(with_indices(claim), conjuncts(*map(with_indices, facts)))
    with suppress(NoMethod, InputError):
        setting = setting_of(claim, facts)
        worked, values = _worked_out(claim, setting)
        if (rate := rate_of(worked)) is not None and worked.args[1].free.isdisjoint(setting.moving):
            rules = Rules(setting, tuple(probabilities(rate.term, Rules(setting))))
            if (proof := proof_of(rate, rules) or _by_domination(rate, setting)) is not None:
                _require_consistent(setting)
                return replace(proof, statement=claim, premises=values + proof.premises)
    return None


def _may_not_commute(node: Node) -> bool:
    product = node.op == "mul" and sum(map(_is_bold, node.args)) > 1
    return node.op in _MATRICES or product or any(map(_may_not_commute, node.args))


def _is_bold(node: Node) -> bool:
    """The norm of a vector is a real number like any other."""
    return r"\mathbf" in node.name or (node.op != "norm" and any(map(_is_bold, node.args)))


def _along(approach: Approach) -> Verdict:
    verdict = _judged(*with_sequences_on_left(approach.claim, approach.facts))
    if verdict.status is not Status.REFUTED or not approach.path:
        return verdict
    reason = joined([say("Take {}.", make("eq", *approach.path[0])), verdict.reason])
    return replace(verdict, reason=reason, witness=approach.path + verdict.witness)


def _judged(claim: Node, facts: Facts, *, asking: bool = True) -> Verdict:
    setting = setting_of(claim, facts)
    worked, values = _worked_out(claim, setting)
    if (rate := rate_of(worked)) is None:
        return undecided("A rate is written X = c + O(a), or with an arrow. It reads only from left to right.")
    if worked.op == "to" and not worked.args[1].free.isdisjoint(setting.moving):
        return undecided("The limit {} itself moves with n.", worked.args[1])
    rules = Rules(setting)
    if known := tuple(probabilities(rate.term, rules)):
        rules = Rules(setting, known)
    proof = proof_of(rate, rules) or _by_domination(rate, setting)
    if proof is not None:
        _require_consistent(setting)
        if not _has_model(setting):
            return undecided("No sequences were found that satisfy all the hypotheses; they may contradict each other.")
        return proved(replace(proof, statement=claim, premises=values + proof.premises))
    if not setting.varies(claim.args[0]) and claim.args[0].free and not setting.by_chance:
        return undecided("{} does not depend on n. If it is a sequence, write it with the index n.", claim.args[0])
    if (verdict := within(_SEARCH_SECONDS, lambda: _refutation(rate, rate_of(claim) or rate, rules))) is not None:
        return verdict
    return _provided(claim, facts, list(dict.fromkeys(rules.missing)) if asking else [])


def _provided(claim: Node, facts: Facts, missing: list[Node]) -> Verdict:
    """Undecided, but with the moment or the condition on the constants that a proof lacks, if there is one."""
    for needed in dict.fromkeys([*missing, all_of(missing)] if missing else []):
        with suppress(InputError):
            if _judged(claim, conjuncts(*facts, needed), asking=False).status is Status.PROVED:
                return conditional("It holds if {}, which is not among the hypotheses.", needed)
    return undecided("The rules for rates neither prove this nor give a sequence that breaks it.")


def _require_consistent(setting: Setting) -> None:
    """Anything would follow from hypotheses that plainly contradict each other."""
    clash = all_of(setting.scalar) if smt.implies(region_of(Rules(setting).facts), FALSE, 0.1) else None
    for rate in setting.rates:
        others = Rules(replace(setting, rates=tuple(other for other in setting.rates if other is not rate)))
        if any(not formula.free and holds(formula) is False for formula, _ in obstacles(rate, others)):
            clash = rate.formula
    ends = {r.formula.args[0].args[0]: r.formula.args[1] for r in setting.rates if _is_plain_limit(r)}
    if smt.implies(region_of((*setting.explicit, *_in_the_limit(setting.scalar, ends))), FALSE, 0.1) if ends else False:
        clash = all_of((*setting.scalar, *(rate.formula for rate in setting.rates)))
    if clash is not None:
        raise InputError(f"the assumptions contradict each other: {plain(clash)} cannot hold")


def _is_plain_limit(rate: Rate) -> bool:
    """That a sequence a_n tends to a number."""
    arrow = rate.formula
    is_finite = arrow.op == "to" and rate.law is None and not rate.diverges and arrow.name != "d"
    return is_finite and arrow.args[0].op == "index" and arrow.args[0].args[1:] == (INDEX,)


def _in_the_limit(facts: Facts, ends: dict[Node, Node]) -> Iterator[Node]:
    """What polynomial relations between a_n, a_(n + 1) and so on say of their limits."""
    for fact in facts:
        shifted = [p for p in fact.walk() if p.op == "index" and canonical(p.args[-1] - INDEX).op == "num"]
        final = substitute(fact, {part: ends[part.args[0]] for part in shifted if part.args[0] in ends})
        if fact.op in ("eq", *INEQUALITIES) and final != fact and INDEX not in final.free and not conditions(fact):
            yield from [made_weak(final)] * final.ops.isdisjoint(
                ("floor", "ceil", "sign", "piecewise", "indicator", "mod")
            )


@memo
def _has_model(setting: Setting) -> bool:
    """Of the hypotheses that explicit sequences can be tested against. These have no named law but the normal one."""
    if any(fact.op in _LAWS for fact in setting.facts):
        return True
    facts = tuple(filter(is_explicit, setting.facts))
    rates = tuple(r for r in setting.rates if is_explicit(r.formula) and (r.law is None or r.law.name == "Normal"))
    if not rates and not any(setting.varies(fact) for fact in facts if fact.free != {INDEX}):
        return True
    rules = Rules(replace(setting, facts=facts, rates=rates))
    # A recurrence and a first term leave no freedom, so that a rate beside them is true or false.
    is_determined = any(f.op == "eq" and "index" in f.ops and INDEX not in f.free for f in facts) and bool(rates)
    found = within(_SEARCH_SECONDS, lambda: [has_model(rules)])
    return found == [True] or (found == [None] and not is_determined)


def _worked_out(claim: Node, setting: Setting) -> tuple[Node, tuple[Proof, ...]]:
    if claim.op == "to" and claim.name == "d" and (law := law_of_symbol(claim.args[1], setting.facts)) is not None:
        claim = claim.with_args([claim.args[0], law])
    spoken_of = any(part in rate.term.walk() for rate in setting.rates for part in setting.sequences(claim.args[0]))
    return (claim, ()) if spoken_of else evaluated(claim, setting.facts, chance=setting.by_chance)


def _by_domination(rate: Rate, setting: Setting) -> Proof | None:
    """Ask the layers for classes and expectations whether the term is at most a multiple of those of known order."""
    if not setting.rates or rate.law or rate.diverges:
        return None
    sizes = [make("abs", known.term) for known in setting.rates if not known.diverges]
    total = make("add", *sizes, *[size**2 for size in sizes if has_operator(size)], 0)
    bound = make("le", make("abs", rate.term), _GENEROUS * total)
    facts = tuple(fact for fact in setting.facts if fact.free != {INDEX})
    family = random if has_operator(rate.term) else classes
    problem = elaborate(bound, facts)
    verdict = within(_SEARCH_SECONDS, lambda: family.decide(problem)) if family.applies(problem) else None
    if verdict is None or verdict.status is not Status.PROVED or verdict.proof is None:
        return None
    return proof_of(rate, Rules(setting, ((Rate(bound, rate.term, (Bound(total),)), verdict.proof),)))


def _refutation(rate: Rate, written: Rate, rules: Rules) -> Verdict | None:
    setting = rules.setting
    if setting.moving & setting.random & rate.term.free and (found := by_moments(rate, setting)) is not None:
        return found
    if not any(fact.op in _LAWS for fact in setting.facts):
        return counterexample(rate, rules)
    # Only hypotheses that are the same for every n can be met by exhibiting one law.
    if setting.rates or setting.unread or setting.suspected or is_asymptotic(all_of(setting.facts)):
        return None
    if any(INDEX in f.free and f.free != {INDEX} and f.op not in _LAWS for f in setting.facts):
        return None
    for obstacle, reason in obstacles(rate, rules):
        verdict = _broken(elaborate(obstacle, setting.facts)) if obstacle != TRUE else None
        if verdict is not None and verdict.status is Status.REFUTED and verdict.undefined is None:
            witness = tuple(pair for pair in verdict.witness if pair[0] != INDEX)
            return Verdict(Status.REFUTED, instead(written, reason), witness=witness)
    return None


def _broken(problem: TypedProblem) -> Verdict | None:
    from symverify.models.model_search import refutation

    verdict = random.decide(problem, thorough=False)
    found = verdict if verdict.decided else refutation(problem)
    return random.decide(problem) if found is None else found
