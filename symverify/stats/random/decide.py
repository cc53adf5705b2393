"""The verdict on a scalar claim with E, Var, Cov, Corr or P in it."""

from collections.abc import Callable
from dataclasses import replace

from symverify.core.budget import remaining, within
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.stats.random.argument import Argument
from symverify.stats.random.laws import rival
from symverify.stats.random.notation import standardized
from symverify.stats.random.roles import roles_of
from symverify.stats.random.stated import expectations_under
from symverify.stats.random.symbols import Unsupported, has_operator, letter
from symverify.stats.random.witness import Search
from symverify.syntax.tree import Facts, Node, all_of, ordered

_DECLARATIONS = {"law", "iid", "indep", "random", "constant"}
_SCALES = ("theta", "s", "sigma")


def applies(claim: Node, facts: Facts) -> bool:
    """Also to a claim about constants alone, if the hypotheses make them moments or parameters."""
    return has_operator(claim) or any(has_operator(fact) or fact.ops & _DECLARATIONS for fact in facts)


def decide(claim: Node, facts: Facts) -> Verdict:
    verdict = _decide(*standardized(claim, facts))
    others = tuple(map(rival, facts))
    needs_both = verdict.status == Status.REFUTED or (verdict.status == Status.PROVED and _suggests_a_scale(facts))
    if others != facts and needs_both and _decide(*standardized(claim, others)).status != verdict.status:
        law = next(part for fact in facts for part in fact.walk() if part.op == "law" and rival(part) != part)
        return undecided("the answer depends on the convention for {}; state its moments or its density instead", law)
    return verdict


def _suggests_a_scale(facts: Facts) -> bool:
    gammas = [part for fact in facts for part in fact.walk() if part.op == "law" and part.name == "Gamma"]
    return any(law.args[-1].name in _SCALES for law in gammas)


def _decide(claim: Node, facts: Facts, *, assuming: Facts = ()) -> Verdict:
    roles = roles_of(claim, facts)
    facts += assuming
    search = Search(claim, facts, expectations_under(claim, facts, roles.random))
    try:
        argument = Argument(
            claim, expectations_under(claim, facts, roles.random | roles.doubtful) if roles.doubtful else search.engine
        )
    except Unsupported as obstacle:
        return _first((0.5, search.glance), (0.8, search.probe)) or undecided(*obstacle.args)
    if assuming:
        search.is_possible = False
    verdict = _first(
        (1, argument.directly), (0.3, argument.by_squeezing), (0.2, search.glance), (0.5, argument.with_lemmas)
    )
    if verdict is None and not argument.unmet:
        stages = (0.3, search.probe), (0.6, argument.by_scalar_methods)
        verdict = _first(*(stages if argument.is_plain else stages[::-1]))
    if verdict is None and argument.unmet and len(assuming) < 8:
        verdict = _provided(claim, facts[: len(facts) - len(assuming)], assuming, argument)
    if verdict is None or verdict.status == Status.NUMERIC:
        verdict = _first((0.5, search.probe), (0.9, search.scour)) or verdict
    if verdict is not None:
        return verdict
    if roles.doubtful:
        names = ", ".join(letter(key) for key in ordered(roles.doubtful))
        return undecided(
            "it is not clear whether {} is random: declare a constant to be real, or state a moment", names
        )
    return undecided("neither a proof for every law nor a small law that breaks the claim was found")


def _first(*stages: tuple[float, Callable[[], Verdict | None]]) -> Verdict | None:
    """Each stage has its share of the time that is left."""
    for share, stage in stages:
        if (verdict := within(share * min(remaining(), 20), stage)) is not None:
            return verdict
    return None


def _provided(claim: Node, facts: Facts, assuming: Facts, argument: Argument) -> Verdict | None:
    """Undecided, with the missing conditions, if the claim is proved under them."""
    missing = tuple(c for c in map(argument.engine.unknowns.written, argument.unmet) if c not in assuming)
    verdict = _decide(claim, facts, assuming=assuming + missing) if missing else None
    if verdict is None or (verdict.status != Status.PROVED and verdict.undefined is None):
        return None
    needed = verdict.undefined or all_of(assuming + missing)
    return replace(undecided("it holds provided that {}", needed), undefined=needed)
