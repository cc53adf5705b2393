"""Damaged certificates. The prover's search for counterexamples, which the checker does not share, says which fail."""

import random
from dataclasses import fields, replace
from fractions import Fraction

import pytest
from certificates import CASES, verdict_of

from symverify.budget import afresh
from symverify.core import calculus_rules, rules
from symverify.core.parts import made_strict
from symverify.engine.prepare import prepare
from symverify.kernel.certify import Invalid, certify
from symverify.prover.counterexample_search import counterexample
from symverify.syntax.tree import COMPARISONS, Node, all_of, any_of, conjuncts, make

_TURNED = {"ge": "le", "gt": "lt", "le": "ge", "lt": "gt", "eq": "lt", "ne": "eq"}
_LIMITS = (calculus_rules.AsymptoticExpansion, calculus_rules.Continuity, calculus_rules.CasesOfLimit)


def places(proof, path=()):
    yield path, proof
    for i, premise in enumerate(proof.premises if not isinstance(proof.rule, _LIMITS) else ()):
        yield from places(premise, (*path, i))


def with_step(proof, path, step):
    if not path:
        return step
    premises = list(proof.premises)
    premises[path[0]] = with_step(premises[path[0]], path[1:], step)
    return replace(proof, premises=tuple(premises))


def nudged(rng, node):
    return node + rng.choice((1, -1)) * Fraction(1, rng.choice((1, 2, 10)))


def sign(rng, step, facts):
    if step.statement.op in COMPARISONS:
        op = rng.choice((_TURNED[step.statement.op], made_strict(step.statement).op))
        return replace(step, statement=make(op, *step.statement.args)), facts
    return None


def premise(rng, step, facts):
    if step.premises:
        i = rng.randrange(len(step.premises))
        return replace(step, premises=step.premises[:i] + step.premises[i + 1 :]), facts
    return None


def interval(rng, step, facts):
    if bounds := [i for i, fact in enumerate(step.given) if fact.op in COMPARISONS]:
        given = list(step.given)
        fact = given[i := rng.choice(bounds)]
        given[i] = fact.with_args((fact.args[0], nudged(rng, fact.args[1])))
        return replace(step, given=tuple(given)), facts
    return None


def datum(rng, step, facts):
    names = [field.name for field in fields(step.rule) if isinstance(getattr(step.rule, field.name), Node)]
    if names := [name for name in names if name not in ("variable", "hypothesis")]:
        name = rng.choice(names)
        return replace(step, rule=replace(step.rule, **{name: nudged(rng, getattr(step.rule, name))})), facts
    return None


def hypothesis(rng, step, facts):
    if bounds := [fact for fact in conjuncts(*facts) if fact.op in COMPARISONS]:
        fact = rng.choice(bounds)
        weaker = [fact.with_args((fact.args[0], nudged(rng, fact.args[1])))] * rng.randrange(2)
        return step, (*(other for other in conjuncts(*facts) if other != fact), *weaker)
    return None


def is_false(statement, facts):
    found = afresh(1, lambda: counterexample(*prepare(statement, facts), thorough=False))
    return found is not None and found.undefined is None


def has_false_step(step, facts):
    """Whether a statement fails under the hypotheses of its place, or some cases leave out a point."""
    if isinstance(step.rule, _LIMITS) or step.statement.op == "forall":
        return False
    facts = (*facts, *step.given)
    if is_false(step.statement, facts):
        return True
    if isinstance(step.rule, rules.Cases) and is_false(any_of(all_of(each.given) for each in step.premises), facts):
        return True
    definitions = tuple(fact for fact in facts if fact.op == "define")
    inner = (*step.rule.base, *definitions) if hasattr(step.rule, "base") else facts
    return any(has_false_step(each, inner) for each in step.premises)


def outcome(proof, claim, facts):
    try:
        return "certified" if afresh(20, lambda: certify(proof, claim, facts, 3)).certified else "doubted"
    except Invalid:
        return "rejected"


@pytest.mark.parametrize("damage", [sign, premise, interval, hypothesis, datum])
def test_damage_that_makes_a_step_false_is_rejected(damage):
    rng, counts = random.Random(damage.__name__), {"certified": 0, "doubted": 0, "rejected": 0}
    for claim, _, *hypotheses in CASES:
        verdict = verdict_of(claim, *hypotheses)
        steps = list(places(verdict.proof))
        options = [(path, done) for path, step in steps if (done := damage(rng, step, verdict.facts))]
        for path, (step, facts) in rng.sample(options, min(len(options), 2)):
            proof = with_step(verdict.proof, path, step)
            found = outcome(proof, verdict.claim, facts)
            counts[found] += 1
            if found != "rejected":
                assert not is_false(verdict.claim, facts), (claim, facts)
                assert not has_false_step(proof, facts), (claim, path, step.statement)
    assert counts["rejected"] >= max(10, 3 * counts["doubted"]), counts
