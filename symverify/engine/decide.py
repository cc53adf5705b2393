"""The verdict on any claim, from the layer that owns its operators."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from symverify.budget import memo, share, within
from symverify.core import rules
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.engine.ambiguity import doubt_about_witness, second_reading
from symverify.engine.prepare import abbreviations, connected, prepare, relevant
from symverify.engine.reasoned import reasoned
from symverify.prover import decide as scalar
from symverify.prover.consistency import Example, example, refuse_contradiction
from symverify.prover.entries import instantiated
from symverify.stats import rates
from symverify.syntax.errors import InputError
from symverify.syntax.numbers import refuse_towers
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    EXTREMA,
    FUNCTIONS,
    TRUE,
    Facts,
    Node,
    conjuncts,
    is_formula,
    substitute,
)

# Each has `applies` and `decide`. They are imported only for a claim that is not plainly scalar.
_RATES, _MATRICES = "stats.rates", "stats.matrices.decide"
_FAMILIES = (_RATES, "stats.classes.decide", _MATRICES, "stats.random.decide", "risk.extrema")
_REASONING_SECONDS = 1
_ON_NUMBERS = COMPARISONS | set(FUNCTIONS) | {"add", "neg", "mul", "div", "pow"}
_ARITHMETIC = _ON_NUMBERS | CONNECTIVES | {"num", "sym", "const"}
_SETS = ("interval", "set", "union", "intersection", "setminus")
_ARITHMETIC |= {"in", "notin", "piecewise", "indicator", *_SETS}
_STRUCTURED = frozenset({"E", "Var", "Cov", "Corr", "P", "transpose", "trace", "det", "norm", "inner"})
_SCALAR = _ARITHMETIC | (BINDERS - EXTREMA - {"exists", "setof"}) | {"derivative", "dots", "index", "call"}


def decide(claim: Node, facts: Facts = ()) -> Verdict:
    """Raises InputError if the claim is no statement, or the hypotheses contradict each other."""
    # No theory knows what a property such as convexity means.
    has_property = is_formula(claim) and any("property" in fact.ops and fact.free & claim.free for fact in facts)
    found = _by_lemmas(claim, facts) if has_property else None
    verdict = by_theory(claim, facts) if found is None else found
    if has_property or verdict.decided or verdict.undefined is not None or all(map(_is_plain, (claim, *facts))):
        return verdict
    return verdict if (found := _by_lemmas(claim, facts)) is None else found


def _by_lemmas(claim: Node, facts: Facts) -> Verdict | None:
    found = share(1 / 2, lambda: within(_REASONING_SECONDS, lambda: reasoned(claim, facts, (), by_theory).verdict))
    if found is None or not (found.decided or found.undefined is not None):
        return None
    return replace(found, claim=claim, facts=facts)


def by_theory(claim: Node, facts: Facts) -> Verdict:
    """By the one theory that owns the claim, with no lemma of the library. Raises InputError as `decide` does."""
    if not is_formula(claim):
        raise InputError("a claim needs a relation sign, such as ==, <= or <")
    expanded, hypotheses = prepare(claim, facts)
    for node in (expanded, *hypotheses):
        refuse_towers(node)
    groups = list(_groups(hypotheses))
    examples = [_example(group) for group in groups]
    doubt = second_reading(expanded, hypotheses)
    verdict = _decide(expanded, hypotheses) if doubt is None else Verdict(Status.UNDECIDED, doubt)
    if verdict.status == Status.REFUTED and (doubt := doubt_about_witness(expanded, hypotheses)) is not None:
        verdict = Verdict(Status.UNDECIDED, doubt)
    if verdict.decided and not verdict.witness and not all(found.exists for found in examples):
        verdict = undecided("no values were found that satisfy all the hypotheses; they may contradict each other")
    if verdict.status == Status.REFUTED and not all(map(_may_hold, _bystanders(expanded, hypotheses))):
        verdict = undecided("nothing was found that satisfies all the hypotheses; they may contradict each other")
    if verdict.status == Status.REFUTED and all(map(_is_plain, (expanded, *hypotheses))):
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


def _is_asymptotic(node: Node) -> bool:
    return not node.ops.isdisjoint(("order", "to"))


def _is_plain(node: Node) -> bool:
    """About real numbers only, with no name that could stand for a vector or a set."""
    if not node.ops <= _SCALAR or "index" in node.ops or "call" in node.ops:
        return False
    return not any(
        (part.op == "sym" and "\\" in part.name)
        or (part.op in ("in", "notin") and part.args[1].op in ("sym", "pow"))
        or (part.op in COMPARISONS and any(side.op in _SETS for side in part.args))
        or (part.op in _SETS[2:] and any(side.op == "sym" for side in part.args))
        for part in node.walk()
    )


def _apart(facts: Facts) -> Iterator[Facts]:
    """In groups that share no symbol."""
    while facts:
        yield (group := connected(facts[0].free, facts) or facts[:1])
        facts = tuple(fact for fact in facts if fact not in group)


def _bystanders(claim: Node, facts: Facts) -> Iterator[Facts]:
    """The hypotheses on matrices or random variables that play no part in the claim, and may yet be contradictory."""
    for group in _apart(facts):
        is_tied = any(fact.op in COMPARISONS and fact.ops & _STRUCTURED for fact in group)
        if is_tied and all(fact.free.isdisjoint(claim.free) for fact in group):
            yield group


@memo
def _may_hold(facts: Facts) -> bool:
    """Each family looks for a model of the hypotheses before it proves even one of them."""
    own = next(fact for fact in facts if fact.op in COMPARISONS and fact.ops & _STRUCTURED)
    verdict = _decide(own, facts)
    return verdict.status == Status.PROVED or verdict.undefined is not None


def _groups(facts: Facts) -> Iterator[Facts]:
    """The hypotheses about real numbers, in groups that share no symbol."""
    for group in _apart(facts):
        plain = tuple(fact for fact in group if fact.ops <= _ARITHMETIC and _is_plain(fact))
        if plain and (plain == group or not import_module(f"symverify.{_MATRICES}").applies(TRUE, group)):
            yield plain


@memo
def _example(facts: Facts) -> Example:
    return example(facts)


def _decide(claim: Node, hypotheses: Facts) -> Verdict:
    facts = relevant(claim, hypotheses)
    if any(map(_is_asymptotic, facts)) and not rates.applies(claim, facts):
        # X = O(1) is no equation, so only a claim about rates may use it.
        weaker = _decide(claim, tuple(fact for fact in facts if not _is_asymptotic(fact)))
        return (
            undecided("the hypotheses on rates cannot be checked at a point")
            if weaker.status == Status.REFUTED
            else weaker
        )
    plain = all(map(_is_plain, (claim, *facts)))
    if claim.op == "implies" and not plain:
        shown = _decide(claim.args[1], (*hypotheses, *(given := conjuncts(claim.args[0]))))
        if shown.status != Status.PROVED or shown.proof is None:
            return shown
        return replace(shown, proof=by(rules.Disjunction(), claim, replace(shown.proof, given=given)))
    if claim.op == "and" and not (plain and claim.ops <= _ARITHMETIC):
        return _decide_each(claim, facts)
    verdict: Verdict | None = None
    for name in () if plain else _FAMILIES:
        family = import_module(f"symverify.{name}")
        if family.applies(claim, facts):
            found: Verdict = family.decide(claim, facts)
            # The layers below would let matrices commute, and take O(1) for a number.
            if found.status != Status.UNDECIDED or found.undefined is not None or name in (_RATES, _MATRICES):
                return found
            verdict = found if verdict is None else verdict
    if verdict is not None and any(fact.op in ("maps", "forall", "sim") for fact in facts):
        # The family has already tried the scalar prover, with more to go on.
        return verdict
    if (foreign := _foreign(claim)) is None:
        verdict = scalar.decide(claim, facts if plain or claim.ops & BINDERS else instantiated(claim, facts))
        if verdict.status == Status.PROVED and not plain:
            refuse_contradiction(facts)
        return verdict
    return undecided("there is no method for {}", foreign) if verdict is None else verdict


def _foreign(node: Node) -> Node | None:
    """A part that the scalar prover could only take on trust as a real number."""
    if node.op not in _SCALAR or (node.op in COMPARISONS and any(side.op in _SETS for side in node.args)):
        return node
    if node.op in _ON_NUMBERS and any(map(is_formula, node.args)):
        return node
    inside = [arg for arg in node.args if not node.bound or arg is not node.args[1]]
    return None if node.op in ("call", "index") else next(filter(None, map(_foreign, inside)), None)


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
