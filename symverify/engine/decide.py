"""The verdict on any claim: from the theory that owns its operators, checked against models."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symverify.budget import in_turn, memo, share, with_allowance, within
from symverify.core import rules
from symverify.core.parts import bound_in, counting, equations, free_in, replaced, subterms
from symverify.core.proof import by, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, proved, undecided
from symverify.elaboration.law_notation import statement_of
from symverify.elaboration.typed_problem import TypedProblem, elaborate, in_one_dimension
from symverify.elaboration.variation import boundary_cases
from symverify.engine.calculated import by_generating_function, has_derived_terms, has_laws, judged, needs_calculation
from symverify.engine.model_checks import NO_MODEL, ModelChecks
from symverify.engine.prepare import abbreviations, connected, prepare, relevant
from symverify.engine.reasoned import reasoned
from symverify.engine.special_cases import in_special_cases
from symverify.engine.theories import ELEMENTARY, by_theories, is_plain, is_statistical, suits_models
from symverify.prover.consistency import Example, example
from symverify.stats import rates
from symverify.stats.rates.statements import is_asymptotic
from symverify.syntax.errors import InputError
from symverify.syntax.numbers import refuse_towers
from symverify.syntax.tree import COMPARISONS, DERIVATIVES, TRUE, Facts, Node, conjuncts, is_formula, make, substitute

_REASONING_SECONDS, _SECONDS_TO_VET = 1, 0.08
_NAMING = ("sim", "iid", "in")
_UNFINISHED = undecided("the calculation was not finished in the time allowed")
_WITHDRAWN = undecided("a proof was found, but it is withdrawn: the claim seems to fail in a model")


def decide(claim: Node, facts: Facts = (), *, lemmas: bool = True, refuting: bool = True) -> Verdict:
    """Raises InputError if the claim is no statement, or the hypotheses contradict each other.

    Without `lemmas`, the reasoning by steps is left to the caller. `refuting` is as for `by_theory`.
    """
    bound = share(0.4, lambda: by_generating_function(claim, facts, by_theory))
    if bound is not None and (bound := vetted(bound, claim, facts)).decided:
        return replace(bound, claim=claim, facts=facts)
    verdict = _by_laws_or_rules(claim, facts, _by_rules if lemmas else partial(by_theory, refuting=refuting))
    if not refuting or verdict.status != Status.UNDECIDED or verdict.undefined is not None:
        return verdict
    found = share(0.8, lambda: in_special_cases(claim, facts, by_theory))
    return verdict if found is None else replace(found, claim=claim, facts=facts)


def _by_laws_or_rules(claim: Node, facts: Facts, by_rules: Decider) -> Verdict:
    is_needed = is_formula(claim) and needs_calculation(claim, facts)
    if not is_formula(claim) or not (is_needed or has_laws(claim, facts)):
        return by_rules(claim, facts)
    if is_needed or (claim.op == "sim" and not elaborate(claim, facts).has_arrays):
        return _by_calculation_first(claim, facts, by_rules)
    first = share(0.7, lambda: by_rules(claim, facts))
    if first is not None and first.decided:
        return first
    found = share(0.8, lambda: _by_calculation(claim, facts))
    if found is not None and found.decided:
        return found
    return by_rules(claim, facts) if first is None else first


def _by_calculation(claim: Node, facts: Facts) -> Verdict:
    """A proof is audited, unless a model would take its densities or its terms for arbitrary functions."""
    verdict = judged(claim, facts, by_theory)
    if verdict.status != Status.PROVED or needs_calculation(claim, facts):
        return verdict
    problem = elaborate(*prepare(claim, facts))
    is_suspect = problem.doubt is None and with_allowance(_SECONDS_TO_VET, lambda: _fails_audit(problem))
    return replace(_WITHDRAWN, claim=claim, facts=facts) if is_suspect else verdict


def _by_calculation_first(claim: Node, facts: Facts, by_rules: Decider) -> Verdict:
    first = share(0.6, lambda: _by_calculation(claim, facts))
    if first is not None and first.decided:
        return first
    other = by_rules(claim, facts)
    if has_derived_terms(claim, facts):
        # To the rules H(X) is any function of X, so it would not move with a parameter of the law.
        moving = bound_in(claim) | {part.args[-1] for part in claim.walk() if part.op in DERIVATIVES}
        parameters = free_in(*(fact for fact in facts if fact.op == "sim" or statement_of(fact)))
        parameters -= {x for found in map(statement_of, facts) if found for x in found.points}
        tied = free_in(*connected(parameters, tuple(fact for fact in facts if fact.op == "eq")))
        if other.status != Status.PROVED or moving & (parameters | tied):
            return replace(_UNFINISHED, claim=claim, facts=facts) if first is None else first
    return other if other.decided or other.undefined is not None or first is None else first


def _by_rules(claim: Node, facts: Facts) -> Verdict:
    # No theory knows what a property such as convexity means.
    has_property = is_formula(claim) and any("property" in fact.ops and fact.free & claim.free for fact in facts)
    found = _by_lemmas(claim, facts) if has_property else None
    verdict = by_theory(claim, facts) if found is None else found
    is_final = verdict.decided or verdict.undefined is not None or verdict.reason == NO_MODEL.reason
    if has_property or is_final or all(map(is_plain, (claim, *facts))):
        return verdict
    return verdict if (found := _by_lemmas(claim, facts)) is None else found


def _by_lemmas(claim: Node, facts: Facts) -> Verdict | None:
    found = share(
        1 / 2, lambda: within(_REASONING_SECONDS, lambda: reasoned(claim, facts, (), proof_by_theory).verdict)
    )
    if found is None or not (found.decided or found.undefined is not None):
        return None
    return replace(vetted(found, claim, facts), claim=claim, facts=facts)


def vetted(verdict: Verdict, claim: Node, facts: Facts, premises: Facts = ()) -> Verdict:
    """A proof from outside the theories, held to their tests: one meaning, a model of the hypotheses, and an audit.

    The `premises` that it uses may be false, so they need no model, and the claim may fail where they do.
    """
    if verdict.status != Status.PROVED:
        return verdict
    problem = elaborate(*prepare(claim, facts))
    doubt = problem.doubt or next((other.reason for other in problem.alternatives() if other.binds_proofs), None)
    if doubt is not None:
        return Verdict(Status.UNDECIDED, doubt)
    if problem.misfit is not None:
        return undecided("the shapes in {} do not fit", problem.misfit)
    if any(map(is_asymptotic, (problem.claim, *problem.facts))) and not rates.can_hold(problem):
        return NO_MODEL
    return _tested(verdict, problem, elaborate(*prepare(claim, (*facts, *premises))) if premises else problem)


def _tested(verdict: Verdict, problem: TypedProblem, audited: TypedProblem) -> Verdict:
    """A proof stands if no model breaks the claim of `audited`, and one meets the hypotheses of `problem`."""

    def test() -> Verdict:
        if _fails_audit(audited):
            return _WITHDRAWN
        return verdict if can_hold(problem) else NO_MODEL

    return with_allowance(_SECONDS_TO_VET, test)


def _fails_audit(problem: TypedProblem) -> bool:
    if not is_statistical(problem):
        return False
    share(0.6, _checks(problem).audit)
    return _checks(problem).is_suspect


def proof_by_theory(claim: Node, facts: Facts) -> Verdict:
    """As `by_theory`, for a caller that has no use for a counterexample."""
    return by_theory(claim, facts, refuting=False)


def by_theory(claim: Node, facts: Facts, *, refuting: bool = True) -> Verdict:
    """By the one theory that owns the claim, with no lemma of the library. Raises InputError as `decide` does.

    Unless `refuting`, models serve only to test a proof.
    """
    if not is_formula(claim):
        raise InputError("a claim needs a relation sign, such as ==, <= or <")
    expanded, hypotheses = prepare(claim, facts)
    for node in (expanded, *hypotheses):
        refuse_towers(node)
    groups = list(_about_numbers(hypotheses))
    examples = list(map(_example, groups))
    verdict = _decide(expanded, hypotheses, refuting)
    if verdict.decided and not verdict.witness and not all(found.exists for found in examples):
        verdict = NO_MODEL
    if verdict.decided and not all(map(_may_hold, _bystanders(expanded, hypotheses))):
        verdict = NO_MODEL
    if verdict.status == Status.REFUTED and all(map(is_plain, (expanded, *hypotheses))):
        if not all(
            found.exists or connected(expanded.free, group) for group, found in zip(groups, examples, strict=True)
        ):
            return replace(undecided("no values were found that satisfy all the hypotheses"), claim=claim, facts=facts)
        bound = {x for part in expanded.walk() for x in part.bound}
        others = [
            pair for found in examples for pair in found.values if pair[0] not in bound | dict(verdict.witness).keys()
        ]
        verdict = replace(verdict, witness=(*verdict.witness, *others))
    if verdict.proof is not None and expanded != claim and verdict.status == Status.PROVED:
        names = abbreviations(facts)
        proof = verdict.proof.map(lambda node: substitute(node, names)) if names else verdict.proof
        if proof.statement != claim:
            proof = by(rules.Definitions(), claim, proof)
        verdict = replace(verdict, proof=proof)
    return replace(verdict, claim=claim, facts=facts)


def _apart(facts: Facts) -> Iterator[Facts]:
    """In groups that share no symbol."""
    while facts:
        yield (group := connected(facts[0].free, facts) or facts[:1])
        facts = tuple(fact for fact in facts if fact not in group)


def _is_elementary(fact: Node) -> bool:
    return fact.ops <= ELEMENTARY and is_plain(fact)


def _about_numbers(facts: Facts) -> Iterator[Facts]:
    """The hypotheses about real numbers, in groups that share no symbol."""
    for group in _apart(facts):
        plain = tuple(filter(_is_elementary, group))
        if plain and (plain == group or not elaborate(TRUE, group).has_arrays):
            yield plain


@memo
def _example(facts: Facts) -> Example:
    return example(facts)


def _bystanders(claim: Node, facts: Facts) -> Iterator[Facts]:
    """The other hypotheses that play no part in the claim, and may yet be contradictory."""
    for group in _apart(tuple(fact for fact in facts if not is_asymptotic(fact))):
        if not all(map(_is_elementary, group)) and claim.free.isdisjoint(free_in(*group)):
            yield group


@memo
def _may_hold(facts: Facts) -> bool:
    return _checks(elaborate(TRUE, facts)).can_hold()


@memo
def _checks(problem: TypedProblem) -> ModelChecks:
    plain = tuple(filter(_is_elementary, problem.facts)) if not problem.has_arrays else ()
    return ModelChecks(problem, lambda: [pair for group in _apart(plain) for pair in _example(group).values])


def can_hold(problem: TypedProblem) -> bool:
    """Whether all the hypotheses were seen to hold together. Raises InputError if it is shown that they cannot."""
    if not all(_example(group).exists for group in _about_numbers(problem.facts)):
        return False
    return all(map(_is_elementary, problem.facts)) or _checks(problem).can_hold()


def _decide(claim: Node, hypotheses: Facts, refuting: bool = True) -> Verdict:
    facts = relevant(claim, hypotheses)
    plain = all(map(is_plain, (claim, *facts)))
    if claim.op == "implies" and not plain:
        shown = _decide(claim.args[1], (*hypotheses, *(given := conjuncts(claim.args[0]))), refuting)
        if shown.status != Status.PROVED or shown.proof is None:
            return shown
        return replace(shown, proof=by(rules.Disjunction(), claim, replace(shown.proof, given=given)))
    if claim.op == "and" and not (plain and claim.ops <= ELEMENTARY):
        return _decide_each(claim, hypotheses)
    problem = elaborate(claim, facts)
    verdict = _decide_typed(problem, refuting) if problem.doubt is None else Verdict(Status.UNDECIDED, problem.doubt)
    if refuting and verdict.status == Status.UNDECIDED and verdict.undefined is None:
        found = share(0.5, lambda: _on_the_boundary(problem))
        verdict = verdict if found is None else found
    # A name may take its meaning from a hypothesis that does not mention it.
    wider = tuple(fact for fact in hypotheses if fact in facts or fact.op in _NAMING or "index" in fact.ops)
    if verdict.status == Status.REFUTED and (why := problem.objection or elaborate(claim, wider).objection):
        return Verdict(Status.UNDECIDED, why)
    if verdict.decided:
        for other in problem.alternatives():
            if verdict.status == Status.REFUTED or other.binds_proofs:
                found = share(0.9, lambda: _decide_typed(elaborate(other.claim, other.facts)))  # noqa: B023
                if found is None or found.status != verdict.status or (found.undefined and not verdict.undefined):
                    return Verdict(Status.UNDECIDED, other.reason)
    if (
        verdict.status == Status.PROVED
        and verdict.proof is not None
        and (problem.claim, problem.facts) != (claim, facts)
    ):
        rule = rules.Conventions(problem.claim, problem.facts, problem.claim != claim)
        return proved(by(rule, claim, verdict.proof))
    return verdict


def _on_the_boundary(problem: TypedProblem) -> Verdict | None:
    """With z >= n, a claim is false if it is for z = n."""
    for x, bound, n in boundary_cases(problem.facts, problem.variations):
        own = [fact for fact in problem.facts if x in fact.free]
        others = tuple(fact for fact in problem.facts if fact not in own)
        if any(fact.op not in COMPARISONS for fact in own) or any(x in p.args[:1] for p in _entries(problem)):
            continue
        large = counting(n)
        met = (by_theories(elaborate(replaced(fact, {x: bound}), (*others, *large)), thorough=True) for fact in own)
        if all(verdict.status == Status.PROVED for verdict in met):
            verdict = _decide(replaced(problem.claim, {x: bound}), others)
            if verdict.status == Status.REFUTED and verdict.undefined is None:
                reason = joined([say("with {},", make("eq", x, bound)), verdict.reason])
                return replace(verdict, reason=reason, witness=((x, bound), *verdict.witness))
    return None


def _entries(problem: TypedProblem) -> Iterator[Node]:
    return (part for part in subterms(problem.claim, *problem.facts) if part.op in ("index", "call"))


def _decide_typed(problem: TypedProblem, refuting: bool = True) -> Verdict:
    """Cheap rules, a few models, then thorough rules and the search for a counterexample."""
    if any(map(is_asymptotic, problem.facts)) and not rates.applies(problem):
        # X = O(1) is no equation, so only a claim about rates may use it.
        weaker = _decide_typed(elaborate(problem.claim, tuple(f for f in problem.facts if not is_asymptotic(f))))
        is_refuted = weaker.status == Status.REFUTED
        return undecided("the hypotheses on rates cannot be checked at a point") if is_refuted else weaker
    if not is_statistical(problem):
        verdict = by_theories(problem, thorough=True)
        is_open = refuting and verdict.status == Status.UNDECIDED and verdict.undefined is None
        is_open = is_open and not rates.applies(problem)
        if is_open and suits_models(problem) and (found := share(0.5, _checks(problem).quick_search)) is not None:
            return found
        is_tested = verdict.status != Status.PROVED or all(map(_is_elementary, problem.facts))
        return verdict if is_tested else _tested(verdict, problem, problem)
    checks = _checks(problem)
    verdict = by_theories(problem, thorough=False)
    if verdict.status == Status.REFUTED:
        return verdict
    if refuting and verdict.status != Status.PROVED and (found := share(0.4, checks.audit)) is not None:
        return found
    if verdict.status != Status.PROVED and verdict.undefined is None:
        if refuting and (found := share(0.1, checks.quick_search)) is not None:
            return found
        found = share(0.7, lambda: by_theories(problem, thorough=True))
        verdict = verdict if found is None else found
    if verdict.status == Status.PROVED:
        return _tested(verdict, problem, problem)
    if not refuting or verdict.status == Status.REFUTED or (verdict.undefined is not None and not checks.is_suspect):
        return verdict
    found = in_turn((0.3, lambda: _in_one_dimension(problem)), (0.9, checks.search))
    return verdict if found is None else found


def _in_one_dimension(problem: TypedProblem) -> Verdict | None:
    """A counterexample with numbers for the arrays, from the rules for means, which know more than polynomials."""
    if not problem.has_chance or (flat := in_one_dimension(problem)) is None:
        return None
    verdict = by_theories(flat[0], thorough=False)
    if verdict.status != Status.REFUTED or verdict.undefined is not None:
        return None
    reason = joined([say("with {},", equations(flat[1])), verdict.reason])
    return replace(verdict, reason=reason, witness=(*flat[1], *verdict.witness))


def _decide_each(claim: Node, facts: Facts) -> Verdict:
    verdicts = []
    for part in claim.args:
        verdicts.append(_decide(part, facts))
        if verdicts[-1].status == Status.REFUTED:
            return verdicts[-1]
    for status in (Status.UNDECIDED, Status.NUMERIC):
        for verdict in verdicts:
            if verdict.status == status:
                return verdict
    return proved(by(rules.Conjunction(), claim, *[v.proof for v in verdicts if v.proof]))
