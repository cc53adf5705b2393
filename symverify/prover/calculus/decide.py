"""The verdict on a claim with sums, products, integrals or limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from symverify.core.algebra import SATISFYING
from symverify.core.budget import remaining, within
from symverify.core.logic import involves_infinity, slack
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.prover.calculus import comparison, examples
from symverify.prover.calculus.closed import OPERATORS, Failed, closed
from symverify.prover.calculus.elementwise import instances, quantified
from symverify.prover.calculus.enclosures import operator_at
from symverify.prover.calculus.existence import (
    CONVERGENT,
    is_abstract,
    operators,
    presumptions,
    require_exists,
    with_signs,
)
from symverify.prover.calculus.induction import by_induction
from symverify.prover.calculus.linear import normalized
from symverify.prover.calculus.pieces import Nonexistent
from symverify.prover.calculus.slopes import differentiated
from symverify.prover.calculus.written import CONDITIONED, has_unknown_points, sizes, standard
from symverify.prover.decide import decide_scalar
from symverify.prover.limits import infinite, is_index
from symverify.prover.provisos import NoMethod, Provisos, Unsettled
from symverify.prover.search import Hunt, samples
from symverify.prover.witness import settled
from symverify.syntax.tree import (
    COMPARISONS,
    INTEGERS,
    ONE,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
    substitute,
)

_OWN = OPERATORS | set(CONDITIONED)
_GUARDS = ("piecewise", "or", "implies", "iff", "and", "not")
_ENOUGH_SUPPORT = 12


def applies(claim: Node, facts: Facts) -> bool:
    return any(not node.ops.isdisjoint(_OWN) for node in (claim, *facts))


def decide(claim: Node, facts: Facts) -> Verdict:
    if claim.op == "forall" and not any(x in fact.free for x in claim.bound for fact in facts):
        return decide(claim.args[0], (*facts, *conjuncts(claim.args[2])))
    if claim.op == "implies":
        return decide(claim.args[1], (*facts, *conjuncts(claim.args[0])))
    hypotheses = tuple(map(standard, quantified(claim, facts)))
    plain = standard(claim)
    if not plain.ops.isdisjoint(CONDITIONED):
        return undecided("the range of a sum or an integral is not understood")
    if claim.op == "and":
        return _each(claim, [decide(part, facts) for part in claim.args])
    return _Question(plain, hypotheses + sizes(plain, *hypotheses)).verdict(claim)


def _each(claim: Node, verdicts: list[Verdict]) -> Verdict:
    for status in (Status.REFUTED, Status.UNDECIDED, Status.NUMERIC):
        for verdict in verdicts:
            if verdict.status == status:
                return verdict
    return proved(Proof("and", claim, say("Each part holds."), tuple(v.proof for v in verdicts if v.proof)))


def _share(part: float, stage: Callable[[], Verdict | None]) -> Verdict | None:
    return within(part * min(remaining(), 20.0), stage)


class _Question:
    def __init__(self, claim: Node, facts: Facts) -> None:
        self.claim, self.failures = claim, list[Failed]()
        self.counters = tuple(make("in", x, INTEGERS) for x in ordered(_limit_variables(claim)) if is_index(x, facts))
        self.hook = partial(operator_at, facts=self.counters)
        plain = Provisos(tuple(fact for fact in facts if not any(operators(fact))))
        stated = tuple(fact if fact in plain.facts else self._reduce(fact, plain.aside(), []) for fact in facts)
        self.given = Provisos(stated + instances([claim], plain))
        self.reduced = self._reduce(claim, self.given, self.failures)
        idle = {x for part in claim.walk() for x in part.bound} - claim.free
        self.facts = tuple(fact for fact in self.given.facts if not (fact.free and fact.free <= idle) and CONVERGENT not in fact.args)
        self.abstract = any(part.op in OPERATORS and is_abstract(part) for node in (self.reduced, *self.facts) for part in node.walk())
        self.unmet: Node | None = None

    def _reduce(self, node: Node, given: Provisos, failures: list[Failed]) -> Node:
        """With the closed forms that there are."""
        if node.ops.isdisjoint(OPERATORS) or (node.bound and node.op not in (*OPERATORS, "at")):
            return node
        if node.op not in (*OPERATORS, *_GUARDS, "derivative"):
            return node.map(lambda arg: self._reduce(arg, given, failures))
        try:
            return within(0.5 * min(remaining(), 20.0), lambda: closed(node, given)) or node
        except NoMethod as failure:
            failures += [failure] if isinstance(failure, Failed) and failure.term == node else []
            return node

    def verdict(self, written: Node) -> Verdict:
        found = self._infinite() if involves_infinity(self.claim) else self._finite()
        if found.status == Status.REFUTED:
            return self._completed(found)
        if found.proof is None or found.status != Status.PROVED:
            return found
        steps = tuple(self.given.steps)
        if not steps and found.proof.statement == written:
            return found
        reason = say("Evaluate, and compare the two sides.") if self.reduced != self.claim else found.proof.reason
        return proved(Proof("evaluate", written, reason, (*steps, found.proof)))

    def _finite(self) -> Verdict:
        explicit = not any(any(operators(node)) or node.op == "forall" for node in (self.reduced, *self.facts))
        if explicit and not self.reduced.ops & {"digamma", "polygamma", "loggamma"} - self.claim.ops:
            first = _share(0.6, lambda: decide_scalar(self.reduced, self.facts))
            if first is not None and (first.decided or first.undefined is not None):
                return first
            return self._or(first)
        stages: list[tuple[float, Callable[[], Verdict | None]]] = [
            (0.3, self._nonexistent),
            (0.3, partial(self._prove, 0) if self.abstract else lambda: None),
            (0.3, partial(self._refute, thorough=False)),
            (0.3, partial(self._prove, 1)),
            (0.6, partial(self._scalar, explicit)),
            (0.3, partial(self._refute, thorough=True)),
            (0.7, partial(self._prove, 3)),
            (0.9, self._supported),
        ]
        for part, stage in stages:
            if (verdict := _share(part, stage)) is not None:
                return verdict
        if self.unmet is not None:
            return replace(undecided("it could not be shown to be defined: that needs {}", self.unmet), undefined=self.unmet)
        return undecided("neither a proof nor a counterexample was found; a further hypothesis or a smaller step may help")

    def _or(self, first: Verdict | None) -> Verdict:
        verdict = _share(0.9, partial(self._prove, 2))
        return verdict if verdict is not None else undecided("no method was quick enough") if first is None else first

    def _scalar(self, explicit: bool) -> Verdict | None:
        if any(operators(self.reduced)):
            return None
        verdict = decide_scalar(self.reduced, tuple(f for f in self.facts if f.op != "forall" and not any(operators(f))))
        return verdict if verdict.status == Status.PROVED or (explicit and verdict.decided) else None

    # Proofs

    def _prove(self, rounds: int) -> Verdict | None:
        if self.claim.op not in COMPARISONS:
            return None
        presumed = [p for p in presumptions(self.reduced) if not self._granted(p)]
        for extra in dict.fromkeys(((), self._subscripts_in_range)):
            try:
                proof = self._defined_and_true(self.given.under(*extra) if extra else self.given, rounds)
            except Unsettled as doubt:
                self.unmet = doubt.cases[0] if doubt.cases[0].free <= self.claim.free and not extra else self.unmet
                continue
            except NoMethod:
                continue
            if proof is not None and (missing := all_of((*presumed, *extra))) != TRUE:
                return replace(undecided("it holds provided that {}", missing), undefined=missing)
            if proof is not None:
                return proved(proof)
        return None

    def _granted(self, presumption: Node) -> bool:
        return presumption in self.given.facts or any(CONVERGENT in fact.args for fact in self.given.facts)

    @cached_property
    def _subscripts_in_range(self) -> Facts:
        """The free subscript of x_j, beside a sum over x_i, is meant to be one of the indices."""
        found: list[Node] = []
        for total in (part for part in self.reduced.walk() if part.op in ("sum", "product")):
            body, i, low, high = total.args
            heads = {part.args[0] for part in body.walk() if part.op == "index" and part.args[1:] == (i,)}
            others = [part.args[1] for part in self.reduced.walk() if part.op == "index" and part.args[0] in heads]
            others += [j for part in body.walk() if part.op in ("eq", "ne") and i in part.args for j in part.args]
            for j in others:
                if j in self.reduced.free and j not in low.free | high.free and (low.free | high.free) <= self.reduced.free:
                    found += [make("in", j, INTEGERS), *(make(op, j, end) for op, end in (("ge", low), ("le", high)) if not infinite(end))]
        return tuple(fact for fact in dict.fromkeys(found) if not self.given.aside().holds(fact))

    def _defined_and_true(self, given: Provisos, rounds: int) -> Proof | None:
        claim = differentiated(self.reduced, given)
        require_exists(_without_derivatives(self.reduced), given)
        require_exists(claim, given)
        signs = with_signs(claim, given.aside()) if claim.op != "eq" else given.aside()
        explicit = self.claim if "derivative" not in self.claim.ops and not self.abstract else claim
        methods: tuple[Callable[[], Proof | None], ...] = (
            lambda: comparison.by_linearity(claim, signs) if any(operators(claim)) or self.abstract else None,
            lambda: comparison.by_enclosures(claim, signs) if rounds and claim.op != "eq" else None,
            lambda: comparison.term_by_term(claim, signs, rounds) if claim.op != "ne" else None,
            lambda: by_induction(explicit, given, rounds) if rounds and not presumptions(claim) else None,
            lambda: comparison.by_classical_facts(explicit, signs, rounds) if rounds and claim.op != "eq" else None,
        )
        for method in methods:
            if proof := within(0.5 * min(remaining(), 20.0), method):
                return replace(proof, premises=(*signs.steps, *proof.premises))
        return None

    def _infinite(self) -> Verdict:
        """A side that is infinite is compared in the extended reals."""
        ranks = [self._rank(side) for side in self.reduced.args] if self.claim.op in COMPARISONS else [None]
        if None in ranks or not any(ranks):
            return self._nonexistent_or_undecided()
        left, right = ranks
        reason = say("The left side is {} and the right side is {}.", *(("finite", "infinite", "minus infinity")[rank] for rank in ranks))
        if (left > right) - (left < right) in SATISFYING[self.claim.op]:
            return proved(Proof("infinity", self.claim, reason))
        point = self._point(())
        return undecided("no point satisfies the hypotheses") if point is None else Verdict(Status.REFUTED, reason, witness=tuple(point.items()))

    def _nonexistent_or_undecided(self) -> Verdict:
        verdict = self._nonexistent()
        return undecided("it is not known which sides are infinite") if verdict is None else verdict

    def _rank(self, side: Node) -> int | None:
        if infinite(side) or involves_infinity(side):
            return infinite(side) or None
        try:
            require_exists(side, self.given)
        except NoMethod as failure:
            cases = failure.cases if isinstance(failure, Failed) else [((), failure)]
            values = {why.value if isinstance(why, Nonexistent) else None for _, why in cases}
            whole = side.op in OPERATORS and (not isinstance(failure, Failed) or (failure.term == side and failure.everywhere))
            return infinite(value) if whole and len(values) == 1 and (value := values.pop()) else None
        return None if presumptions(side) else 0

    # Refutations

    def _point(self, case: Facts) -> dict[Node, Node] | None:
        facts = self.facts + case
        for point in samples(facts, [*ordered(self.claim.free - {e.args[0] for e in self.claim.walk() if e.op in ("index", "call")})], 12):
            if all(settled(fact, point, self.hook) for fact in facts):
                return point
        return None

    def _nonexistent(self) -> Verdict | None:
        for failure in self.failures:
            for case, why in failure.cases:
                if isinstance(why, Nonexistent) and not self._true_in_the_limit(failure.term, why.value) and (point := self._point(case)) is not None:
                    place = "at {}, " * bool(point)
                    where = [all_of(make("eq", *pair) for pair in point.items())] * bool(point)
                    reason = say(place + "{} " + why.why, *where, failure.term)
                    return Verdict(Status.REFUTED, reason, witness=tuple(point.items()), undefined=failure.needs or self.claim)
        return None

    def _true_in_the_limit(self, term: Node, value: Node | None) -> bool:
        """A series that diverges to infinity exceeds any number, in a sense, so that is not called false."""
        if value is None or self.claim.op not in COMPARISONS:
            return False
        if involves_infinity(self.claim) or sum(1 for _ in operators(self.reduced)) > 1:
            return True
        sign = infinite(value) * (1 if self.claim.args[0] == term else -1)
        return sign in SATISFYING[self.claim.op] if term in self.claim.args else self.claim.op != "eq"

    def _refute(self, *, thorough: bool) -> Verdict | None:
        if not self.abstract:
            return self._hunt(thorough)
        if not self._has_definite_meaning():
            return None
        try:
            claim = differentiated(self.reduced, self.given.aside())
        except NoMethod:
            claim = self.reduced
        verdict = examples.with_few_terms(claim, self.facts, self.hook, thorough=thorough)
        if verdict is None and not thorough:
            return examples.with_simple_functions(claim, self.facts, self.hook)
        return verdict if verdict is None or verdict.undefined is None else replace(verdict, undefined=self.unmet or self.claim)

    def _has_definite_meaning(self) -> bool:
        """A sum with no range may have the size or the range of something else in the claim."""
        if not (unknown := sizes(self.claim, *self.facts)):
            return not has_unknown_points(self.claim)
        if self.claim.op not in COMPARISONS or not all(any(operators(side)) for side in self.claim.args):
            return False
        form = normalized(slack(self.claim), self.given)
        counted = unknown[0].args[0] in substitute(form, dict.fromkeys(operators(form), ONE)).free
        totals = [part for node in (self.claim, *self.facts) for part in node.walk() if part.op in OPERATORS]
        return not counted and not has_unknown_points(self.claim) and all(sizes(total.args[-1]) for total in totals)

    def _hunt(self, thorough: bool) -> Verdict | None:
        cases = [case for failure in self.failures for case, _ in failure.cases if case and not thorough]
        for case in dict.fromkeys(((), *cases)):
            hunt = Hunt(self.reduced, self.facts + case, self.hook)
            verdict = hunt.scour() if thorough else hunt.glance()
            if verdict is not None and verdict.undefined == self.reduced:
                if not self._infinite_at(dict(verdict.witness)):
                    return replace(verdict, undefined=next((f.needs for f in self.failures if f.needs), self.claim))
            elif verdict is not None:
                return verdict
        return None

    def _infinite_at(self, point: dict[Node, Node]) -> bool:
        for operator in operators(self.reduced):
            try:
                closed(substitute(operator, point), Provisos(self.counters))
            except Failed as failure:
                if failure.missing and self._true_in_the_limit(operator, failure.missing.value):
                    return True
        return False

    def _supported(self) -> Verdict | None:
        hunt = Hunt(self.reduced, self.facts, self.hook)
        if self.abstract or self.failures and any(isinstance(why, Nonexistent) for f in self.failures for _, why in f.cases):
            return None
        if hunt.support() >= (_ENOUGH_SUPPORT if hunt.variables else 1):
            return Verdict(Status.NUMERIC, say("no proof was found, but it holds to high precision at every point tried"))
        return None

    def _completed(self, verdict: Verdict) -> Verdict:
        """A symbol that dropped out of the closed forms may have any value."""
        heads = {part.args[0] for part in self.claim.walk() if part.op in ("index", "call")}
        named = {x for pair in verdict.witness for x in pair[0].free}
        extra = tuple((x, ONE) for x in ordered(self.claim.free - heads - named))
        return replace(verdict, witness=(*verdict.witness, *extra))


def _limit_variables(node: Node) -> set[Node]:
    return {part.args[1] for part in node.walk() if part.op == "limit"}


def _without_derivatives(node: Node) -> Node:
    return _without_derivatives(node.args[0]) if node.op == "derivative" else node.map(_without_derivatives)
