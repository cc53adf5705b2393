"""The search for laws and constants that satisfy every hypothesis and break the claim."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

from symverify.core.algebra import canonical, divide, negate
from symverify.core.domain import conditions
from symverify.core.logic import elementary, slack
from symverify.core.named_laws import finite, law_of
from symverify.core.parts import INDEX_LETTERS, subterms
from symverify.core.proof import Phrase
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.symbols import (
    ANY,
    OPERATORS,
    Unsupported,
    assign,
    entry,
    family,
    has_operator,
    operands,
    position,
)
from symverify.prover.conditions import evident
from symverify.prover.linear import unknowns
from symverify.prover.normal import coefficients, factored, is_zero, simplify
from symverify.prover.search import Hunt, samples
from symverify.prover.witness import settled
from symverify.stats.random.conventions import means_more
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.model import Model
from symverify.stats.random.scalar import decide_scalar, needs_calculus
from symverify.stats.random.sizes import Instance, instances, is_elementwise
from symverify.stats.random.stated import scope_of
from symverify.stats.random.trials import SHAPES, Trial, in_order
from symverify.syntax.tree import (
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)

_MOST_SIZES = 4


class Search:
    """The engine is that of the reading with the fewest random symbols."""

    def __init__(self, claim: Node, facts: Facts, engine: Expectations, *, allowed: bool) -> None:
        self.claim, self.engine = claim, engine
        self.is_possible = allowed and not engine.model.unread and not means_more(claim, facts, engine.model)
        self._tried: list[_Candidate] = []

    @cached_property
    def _candidates(self) -> Iterator["_Candidate"]:
        model = self.engine.model
        whole = [Instance(self.claim, model, {})] if _is_tractable_whole(self.claim, model) else []
        has_sequences = any(x.args for x in model.random) and (model.ranges or model.samples or not whole)
        sized = list(islice(instances(self.claim, model), _MOST_SIZES)) if has_sequences else []
        seen: set[tuple[Node, ...]] = set()
        for shape, instance in (*product(SHAPES, whole), *product(SHAPES, sized)):
            try:
                trial = Trial(instance.model, _variables(instance, self.engine), shape, self.engine)
                if (key := (*trial.laws.values(), *instance.sizes.values())) not in seen:
                    seen.add(key)
                    yield _Candidate(instance, trial)
            except Unsupported:
                continue

    def _first(self, attempt: Callable[["_Candidate"], Verdict | None], most: int | None) -> Verdict | None:
        if not self.is_possible:
            return None
        for i in range(most or 1000):
            if i == len(self._tried):
                if (candidate := next(self._candidates, None)) is None:
                    return None
                self._tried.append(candidate)
            if (verdict := attempt(self._tried[i])) is not None:
                return verdict
        return None

    def glance(self) -> Verdict | None:
        return self._first(lambda candidate: candidate.refute(Hunt.glance), 3)

    def probe(self) -> Verdict | None:
        found = self._first(lambda candidate: candidate.refute(Hunt.glance), None)
        return self._first(lambda candidate: candidate.refute(Hunt.probe), None) if found is None else found

    def scour(self) -> Verdict | None:
        return self._first(lambda candidate: candidate.refute(None), 2)


def _is_tractable_whole(claim: Node, model: Model) -> bool:
    """Whether each sequence is an i.i.d. sample, so that its length can stay free."""
    formulas = (claim, *model.sure, *(stated.formula for stated in model.stated))
    entries = {x for node in formulas for x in model.variables(node) if x.op == "index"}
    sampled = {key for sample in model.samples for key in sample.families}
    if any(not sample.identical or len(sample.families) > 1 for sample in model.samples):
        return False
    others = [x for x in entries if family(x) not in sampled]
    return (
        all(position(x) is not None and x.free.isdisjoint(INDEX_LETTERS | {ANY}) for x in others)
        and not any(
            stated.indices and not sampled >= {family(x) for x in model.variables(stated.formula)}
            for stated in model.stated
        )
        and not any(ANY in x.free and family(x) not in sampled for x in model.laws)
        and not any(map(is_elementwise, model.scalar))
    )


def _variables(instance: Instance, engine: Expectations) -> list[Node]:
    model = instance.model
    formulas = (instance.claim, *model.sure, *(stated.formula for stated in model.stated), *model.laws)
    sampled = {key for sample in model.samples for key in sample.families}
    found = frozenset(entry(x, ANY) if family(x) in sampled else x for node in formulas for x in model.variables(node))
    given = [frozenset(operands(node)[1]) for node in subterms(*formulas) if node.op in OPERATORS]
    return in_order(model, found, [*engine.conditions, *given])


class _Candidate:
    """The claim and the hypotheses as formulas in the constants and in the parameters of a trial."""

    def __init__(self, instance: Instance, trial: Trial) -> None:
        self.instance, self.trial = instance, trial
        engine = self.engine = Expectations(trial.model)
        self.claim = self.surely(engine.reduce(instance.claim, engine.scope))
        stated = [engine.reduce(each.formula, scope_of(engine, each)) for each in instance.model.stated]
        valid = [c for x in trial.laws if engine.model.given(x) and (law := engine.model.law(x)) for c in law.valid]
        facts = [self.surely(fact) for fact in (*instance.model.sure, *stated, *valid, *engine.missing)]
        self.facts = conjuncts(*engine.model.scalar, *facts)
        running = {ANY, *(i for each in instance.model.stated for i in each.indices)}
        if any(map(engine.unknowns.occur_in, (self.claim, *facts))) or any(fact.free & running for fact in facts):
            raise Unsupported
        self.solution, self.open = _solved(self.facts, list(trial.parameters))

    def surely(self, formula: Node) -> Node:
        """That a formula holds at each outcome with positive mass."""
        model = self.engine.model
        if has_operator(formula):
            raise Unsupported
        if not (variables := model.variables(formula)):
            return formula
        order = list(self.trial.laws)
        x = max(ordered(variables), key=lambda y: order.index(y) if y in order else -1)
        law = model.law(x)
        if law is None or not law.atoms:
            if evident(formula, self.engine.facts_about(formula, self.engine.scope)):
                return TRUE
            raise Unsupported
        cases = [any_of([make("eq", mass, 0), assign(elementary(formula), x, value)]) for value, mass in law.atoms]
        return all_of(self.surely(_pruned(case, model.scalar)) for case in cases)

    def refute(self, stage: Callable[[Hunt], Verdict | None] | None) -> Verdict | None:
        """By one stage of the scalar search, or by all that the layers below can do."""
        claim = substitute(self.claim, self.solution)
        if stage is None or (stage is Hunt.glance and needs_calculus(claim, ()) and not claim.ops & {"sum", "product"}):
            verdict: Verdict | None = decide_scalar(claim, self.open)
        else:
            verdict = stage(Hunt(claim, (*self.open, *conditions(claim))))
        if verdict is None or verdict.status != Status.REFUTED or verdict.undefined is not None:
            return None
        point = dict(verdict.witness)
        rest = [substitute(fact, point) for fact in self.open if not {*unknowns([fact])} <= point.keys()]
        point |= next(samples(tuple(rest), wanted=1), {}) if rest else {}
        point = dict.fromkeys((x for x in unknowns(self.facts) if x.op != "call"), ONE) | self.trial.parameters | point
        point |= {x: simplify(substitute(value, point)) for x, value in self.solution.items()}
        if not all(settled(fact, point) for fact in self.facts):
            return None
        return self.described(verdict, point)

    def described(self, verdict: Verdict, point: dict[Node, Node]) -> Verdict:
        source, i = self.instance.model, sym("i")
        constants = {x: value for x, value in point.items() if x.free.isdisjoint(self.trial.parameters)}
        constants |= self.instance.sizes
        laws = []
        for x, law in self.trial.laws.items():
            if source.law(x) is None:
                law = _merged(substitute(law, point))
                given = ordered(source.variables(law))
                laws.append((substitute(make("given", x, *given) if given else x, {ANY: i}), law))
        pairs = [(x, constants[x]) for x in ordered(constants)]
        facts = [make("sim", *pair) for pair in laws] + [make("eq", *pair) for pair in pairs]
        template = "with " + ", ".join("{}" for _ in facts) + ", " if facts else ""
        if len(self.engine.model.independent[0]) > 1 and not source.independent and not source.samples:
            template += "and no other dependence, " if facts else "with independent variables, "
        sides = verdict.sides if self.claim.op == self.instance.claim.op and len(verdict.sides) == 2 else ()
        template += "the left side is {} and the right side is {}" if sides else "the claim fails"
        reason = Phrase(template, (*facts, *sides))
        return replace(verdict, reason=reason, witness=(*laws, *pairs), sides=sides, proof=None)


def _pruned(case: Node, facts: Facts) -> Node:
    """An equation that holds anyway would only hinder the search."""
    case = canonical(case)
    return TRUE if evident(case, facts) else case


def _merged(node: Node) -> Node:
    """A finite law with equal values merged, and without those of no mass."""
    law, masses = law_of(node), dict[Node, Node]()
    for value, mass in law.atoms if law else ():
        value = simplify(value)
        masses[value] = simplify(masses.get(value, ZERO) + mass)
    return finite(*((value, mass) for value, mass in masses.items() if mass != ZERO))


def _solved(facts: Facts, parameters: list[Node]) -> tuple[dict[Node, Node], Facts]:
    """Values of parameters that satisfy the equations, and the hypotheses that remain. This only suggests."""
    solution: dict[Node, Node] = {}
    while True:
        facts = tuple(fact for fact in facts if fact.op != "eq" or not is_zero(slack(fact)))
        roots = [root for fact in facts if fact.op == "eq" for root in _roots(fact, parameters)]
        if not roots:
            return solution, facts
        _, fact, x, value = min(roots, key=lambda root: root[0])
        value = simplify(value, tuple(f for f in facts if f.free.isdisjoint(parameters)))
        solution = {y: canonical(substitute(own, {x: value})) for y, own in solution.items()} | {x: value}
        facts = (*conditions(value), *(substitute(other, {x: value}) for other in facts if other is not fact))


def _roots(equation: Node, parameters: list[Node]) -> Iterator[tuple[tuple[int, int, int], Node, Node, Node]]:
    """Each with a rank: first those that involve the fewest other parameters."""
    top = make("mul", ONE, *(part for part, exponent in factored(slack(equation)).powers if exponent > 0))
    for x in parameters:
        polynomial = coefficients(top, x) if x in top.free else None
        if polynomial is None or len(polynomial) not in (2, 3, 5):
            continue
        others = len(top.free.intersection(parameters))
        rank = (others, len(polynomial) + 2 * len(polynomial[-1].free.intersection(parameters)), -parameters.index(x))
        if len(polynomial) == 2:
            yield rank, equation, x, divide(negate(polynomial[0]), polynomial[1])
        elif all(size == ZERO for size in polynomial[1:-1]):
            yield rank, equation, x, (-polynomial[0] / polynomial[-1]) ** (ONE / (len(polynomial) - 1))
        elif len(polynomial) == 3:
            c, b, a = polynomial
            yield (others + 1, *rank[1:]), equation, x, (make("sqrt", b**2 - 4 * a * c) - b) / (2 * a)
