"""The verdict on a scalar claim: is it defined, is there a counterexample, is there a proof."""

from dataclasses import replace

from symverify.budget import in_turn
from symverify.core import rules
from symverify.core.domain import DIFFERENTIABLE, conditions
from symverify.core.logic import involves_infinity, slack
from symverify.core.proof import Proof, by, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.prover.conditions import all_evident, evident, side_conditions
from symverify.prover.counterexample_search import CounterexampleSearch
from symverify.prover.derivatives import derivative_at_a_kink, differentiated
from symverify.prover.entries import independent
from symverify.prover.normal_forms import cancels
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.syntax.tree import INEQUALITIES, Facts, Node, all_of, conjuncts, substitute

_ENOUGH_SUPPORT = 20
NO_VERDICT = "neither a proof nor a counterexample was found; a further hypothesis or a smaller step may help"
ONLY_NUMERIC = "no proof was found, but it holds to high precision at every point tried"


def decide_scalar(claim: Node, facts: Facts) -> Verdict:
    """Any sum, integral or limit that is left is an opaque real number."""
    if (general := without_quantifier(claim, facts)) is not None:
        verdict = decide_scalar(*general)
        if verdict.status != Status.PROVED or verdict.proof is None:
            return verdict
        body = replace(verdict.proof, given=conjuncts(claim.args[2]))
        return replace(verdict, proof=by(rules.Generalization(claim.args[1]), claim, body))
    if names := independent(claim, facts):
        back = {symbol: entry for entry, symbol in names.items()}
        verdict = _by_stages(substitute(claim, names), tuple(substitute(fact, names) for fact in facts))
        return verdict.map(lambda node: substitute(node, back))
    return _by_stages(claim, facts)


def _by_stages(claim: Node, facts: Facts) -> Verdict:
    question = _Question(claim, facts)
    searcher = CounterexampleSearch(claim, facts, derivative_at_a_kink if "derivative" in claim.ops else None)
    verdict = in_turn(
        # A true equation is too close to call at every point, and algebra is quicker than more bits.
        (0.05, lambda: question.by_algebra() if claim.op == "eq" and searcher.is_tied() else None),
        (1, lambda: searcher.quick_search(1 if claim.op == "eq" else 12)),
        (1, question.at_once),
        (0.1, lambda: searcher.beyond_domain(question.doubtful())),
        (0.05, lambda: question.by_search(1)),
        (0.15, searcher.wider_search),
        (0.25, lambda: question.by_search(2)),
        (0.25, question.by_series),
        (0.2, searcher.thorough_search),
        # Some work is kept for a numeric answer.
        (0.85, question.by_search),
    )
    if verdict is not None:
        return verdict
    support = searcher.support()
    if support >= (_ENOUGH_SUPPORT if searcher.variables else 1) and question.unmet is None:
        return Verdict(Status.NUMERIC, say(ONLY_NUMERIC))
    if question.unmet is not None:
        return undecided("it could not be shown to be defined: that needs {}", question.unmet)
    return undecided(NO_VERDICT)


def without_quantifier(claim: Node, facts: Facts) -> tuple[Node, Facts] | None:
    """A free symbol is already universal, so a leading "for all" is a hypothesis."""
    if claim.op != "forall" or any(x in fact.free for x in claim.bound for fact in facts):
        return None
    return claim.body, (*facts, *conjuncts(claim.condition))


class _Question:
    def __init__(self, claim: Node, facts: Facts) -> None:
        self.claim, self.region = claim, Region.of(facts)
        self.explicit, smooth = differentiated(claim, self.region)
        needed = tuple(dict.fromkeys((*smooth, *_domain(claim))))
        self.presumed = tuple(c for c in needed if c.args[1:] == (DIFFERENTIABLE,) and not self.region.shows(c))
        self.needed = tuple(c for c in needed if c not in self.presumed)
        self.unmet: Node | None = None

    def doubtful(self) -> list[Node]:
        return [condition for condition in self.needed if evident(condition, self.region) is None]

    def by_algebra(self) -> Verdict | None:
        region, equation = self.region, self.explicit
        if not equation.free or involves_infinity(equation) or not all(map(region.shows, self.needed)):
            return None
        if not cancels(slack(equation), region):
            return None
        return self._concluded(by(rules.Algebra(), equation), [by(rules.Signs(), c) for c in self.needed])

    def at_once(self) -> Verdict | None:
        if not all_evident(self.needed, self.region) or evident(self.explicit, self.region) is None:
            return None
        return self.by_search(0)

    def by_series(self) -> Verdict | None:
        claim, region = self.explicit, self.region
        if "factorial" not in claim.ops or claim.op not in INEQUALITIES or involves_infinity(claim):
            return None
        from symverify.prover.calculus.remainders import by_single_term

        domain = side_conditions(self.needed, region)
        if domain is None or (proof := by_single_term(claim, region.facts)) is None:
            return None
        return self._concluded(proof, list(domain))

    def by_search(self, rounds: int | None = None) -> Verdict | None:
        domain: list[Proof] = []
        region = self.region
        for condition in self.needed:
            self.unmet = condition
            if region.shows(condition):
                domain.append(by(rules.Signs(), condition))
            elif (proof := prove(condition, region, rounds=rounds)) is None:
                return None
            else:
                domain.append(proof)
                region = region if isinstance(proof.rule, rules.Signs | rules.Evaluation) else region.given(condition)
        self.unmet = None
        if (proof := prove(self.explicit, self.region if rounds == 0 else region, rounds=rounds)) is None:
            return None
        return self._concluded(proof, domain)

    def _concluded(self, proof: Proof, domain: list[Proof]) -> Verdict:
        if self.presumed:
            return replace(
                undecided("it holds provided that {}", all_of(self.presumed)), undefined=all_of(self.presumed)
            )
        if self.explicit != self.claim:
            proof = by(rules.Differentiation(), self.claim, proof)
        return proved(proof.provided(*domain))


def _domain(claim: Node) -> Facts:
    """Also the conditions under a quantifier or a substitution, which `conditions` leaves to the binder's owner."""
    if claim.op == "and":
        # Every part has to hold, so none is excused by the failure of another.
        return tuple(condition for part in claim.args for condition in _domain(part))
    inner: list[Node] = []
    for part in _outer_binders(claim):
        if part.op == "at":
            inner += [substitute(c, {part.variable: part.args[2]}) for c in _domain(part.body)]
        else:
            inner += [part.with_args([c, *part.args[1:]]) for c in _domain(part.args[0])]
    return (*conditions(claim), *inner)


def _outer_binders(node: Node) -> list[Node]:
    if node.op in ("forall", "at"):
        return [node]
    return [] if node.bound else [part for arg in node.args for part in _outer_binders(arg)]
