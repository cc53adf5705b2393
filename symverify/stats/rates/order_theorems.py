"""The classical theorems that give the order of a random sequence. Each is cited only once its conditions are met."""

from collections.abc import Iterator
from typing import TypeAlias

from symverify.core import rate_rules
from symverify.core.algebra import canonical
from symverify.core.proof import Proof, by
from symverify.core.rules import Rule
from symverify.core.status import Status
from symverify.elaboration.symbols import family, is_symbol, position, symbols
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX
from symverify.prover.conditions import evident
from symverify.stats.random.compute import compute
from symverify.stats.random.hypotheses import read_model
from symverify.stats.rates.moving_symbols import Setting, law_of_symbol
from symverify.stats.rates.statements import Bound, Mode, Rate
from symverify.syntax.tree import INFINITY, MINUS_ONE, ONE, ZERO, Facts, Node, conjuncts, make, substitute

# A centre, the order of the distance from it, and the proof.
Citation: TypeAlias = tuple[Node, Rate, Proof]
_ROOT_N = make("sqrt", INDEX)
_TIGHT = Bound(ONE, False, Mode.IN_PROBABILITY)


def about(subject: Node, setting: Setting, missing: list[Node]) -> list[Citation]:
    """The moments that a theorem lacks are added to `missing`."""
    if not setting.sequences(subject):
        return list(_oscillating(subject))
    if not setting.by_chance or subject.op in ("E", "Var", "Cov", "P"):
        return []
    if subject.free.isdisjoint(setting.moving):
        return [_fixed(subject, setting)] if is_symbol(subject) and subject.op != "call" else []
    cited = [*_sample_sum(subject, setting, missing), *_by_law(subject, setting)]
    return cited or list(_by_chebyshev(subject, setting))


def _oscillating(subject: Node) -> Iterator[Citation]:
    if subject.op in ("sin", "cos", "floor", "ceil") or (subject.op == "pow" and subject.args[0] == MINUS_ONE):
        centre = subject.args[0] if subject.op in ("floor", "ceil") else ZERO
        formula = make("le", make("abs", canonical(subject - centre)), 1)
        yield centre, Rate(formula, subject, (Bound(ONE),)), by(rate_rules.Oscillation(subject), formula)


def _fixed(variable: Node, setting: Setting) -> Citation:
    formula, law = make("eq", variable, make("order", ONE, name="O")), law_of_symbol(variable, setting.facts)
    rate = Rate(formula, variable, (Bound(ONE),), None if law is None or setting.varies(law) else law)
    return ZERO, rate, by(rate_rules.FixedVariable(variable), formula)


def moment(operator: str, term: Node, setting: Setting, missing: list[Node]) -> tuple[Node, Proof] | None:
    """The mean or the variance, if the hypotheses make it finite."""
    verdict = compute(make(operator, term), setting.facts)
    if verdict.status is Status.PROVED and verdict.value is not None and verdict.proof is not None:
        return None if INFINITY in verdict.value.walk() else (verdict.value, verdict.proof)
    if verdict.status is Status.UNDECIDED and verdict.undefined is not None:
        missing += conjuncts(verdict.undefined)
    return None


def is_iid(summand: Node, setting: Setting) -> bool:
    """Whether this function of the first row of a sample has independent copies in the other rows."""
    entries = [x for x in symbols(summand) if setting.varies(x)]
    if not summand.free.isdisjoint(setting.moving) or not entries or any(position(x) != ONE for x in entries):
        return False
    claim = make("eq", make("E", summand), 0)
    families = frozenset(map(family, entries))
    model = read_model(claim, setting.facts, elaborate(claim, setting.facts).roles.possibly)
    covered = all(model.ranges.get(key, (ONE,)) in ((ONE,), (ONE, INDEX)) for key in families)
    return covered and model.has_independent_rows(families) and model.has_identical_rows(families)


def _sample_sum(subject: Node, setting: Setting, missing: list[Node]) -> Iterator[Citation]:
    if subject.op != "sum" or subject.limits != (ONE, INDEX):
        return
    body, i = subject.args[:2]
    entries = [x for x in symbols(body) if setting.varies(x)]
    summand = substitute(body, {x: substitute(x, {i: ONE}) for x in entries})
    if i in summand.free or any(position(x) != i for x in entries) or not is_iid(summand, setting):
        return
    if (mean := moment("E", summand, setting, missing)) is None:
        return
    centre, average = INDEX * mean[0], subject / INDEX
    if (variance := moment("Var", summand, setting, missing)) is not None:
        law = make("law", 0, variance[0], name="Normal")
        formula = make("to", _ROOT_N * (average - mean[0]), law, name="d")
        proof = by(rate_rules.CentralLimit(summand), formula, mean[1], variance[1])
        yield centre, Rate(formula, summand, (_TIGHT._replace(scale=_ROOT_N),), make("sample", summand)), proof
    formula = make("to", average, mean[0], name="a.s.")
    proof = by(rate_rules.StrongLaw(summand), formula, mean[1])
    yield centre, Rate(formula, summand, (Bound(INDEX, True, Mode.ALMOST_SURELY),)), proof


def _by_law(subject: Node, setting: Setting) -> Iterator[Citation]:
    """For a sequence whose law is given at every n."""
    if (law := law_of_symbol(subject, setting.facts)) is None or any(map(setting.sequences, law.args)):
        return
    rule: Rule = rate_rules.LawAtEachIndex(subject, law)
    if not setting.varies(law):
        centre, scale, limit = ZERO, ONE, law
    elif law.name == "Normal" and len(law.args) == 2:
        centre, scale, limit = law.args[0], make("sqrt", law.args[1]), make("law", 0, 1, name="Normal")
    elif law.name == "Binomial" and law.args[0] == INDEX and not setting.varies(p := law.args[1]):
        centre, scale, limit = INDEX * p, _ROOT_N, make("law", 0, p * (1 - p), name="Normal")
        rule = rate_rules.BinomialLimit(subject, law)
    else:
        return
    formula = make("to", (subject - centre) / scale, limit, name="d")
    yield centre, Rate(formula, subject, (_TIGHT._replace(scale=scale),), limit), by(rule, formula)


def _by_chebyshev(subject: Node, setting: Setting) -> Iterator[Citation]:
    if (variance := moment("Var", subject, setting, [])) and (mean := moment("E", subject, setting, [])):
        rule = rate_rules.OrderOfDeviation(subject)
        yield mean[0], *_cited(subject - mean[0], make("sqrt", variance[0]), rule, mean[1], variance[1])


def nonnegative_moments(setting: Setting, scalar: Facts) -> Iterator[Node]:
    """The variances, and the means of what is never negative, that move with n and are finite by some hypothesis."""
    formulas = [*(f for f in setting.scalar if INFINITY not in f.args), *(rate.term for rate in setting.rates)]
    for part in dict.fromkeys(part for formula in formulas for part in setting.sequences(canonical(formula))):
        nonnegative = part.op == "Var" or (part.op == "E" and evident(make("ge", part.args[0], 0), scalar))
        if nonnegative and "given" not in part.ops:
            yield part


def by_markov(setting: Setting, scalar: Facts) -> Iterator[tuple[Rate, Proof]]:
    """A sequence is no larger in probability than its moments."""
    for part in nonnegative_moments(setting, scalar):
        term = part.args[0]
        if part.op == "Var":
            yield _cited(term - make("E", term), make("sqrt", part), rate_rules.OrderOfDeviation(term))
        else:
            yield _cited(term, part, rate_rules.OrderOfMean(term))


def _cited(term: Node, scale: Node, rule: Rule, *moments: Proof) -> tuple[Rate, Proof]:
    formula = make("eq", term, make("order", scale, name="O_p"))
    return Rate(formula, term, (_TIGHT._replace(scale=scale),)), by(rule, formula, *moments)
