"""Proofs of comparisons in which some sums or integrals have no closed form.

Each holds wherever the hypotheses do and the comparison is defined.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations, product

from symverify.core import calculus_rules as rules
from symverify.core.algebra import add, apply, canonical, divide, factors, mul, subtract, terms
from symverify.core.logic import slack, slack_sign
from symverify.core.parts import ascending, chained, made_weak
from symverify.core.proof import Proof, by
from symverify.prover.calculus import bounds, classical_inequalities
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.classical_inequalities import Aggregate, aggregate, aggregates, weights
from symverify.prover.calculus.elementwise import instances
from symverify.prover.calculus.existence import is_abstract, operators, with_signs
from symverify.prover.calculus.integral_enclosures import BITS
from symverify.prover.calculus.linearity import normalized
from symverify.prover.normal_forms import is_zero
from symverify.prover.prove import prove
from symverify.prover.provisos import Provisos
from symverify.prover.unknowns_solved import affine
from symverify.syntax.tree import COMPARISONS, ZERO, Facts, Node, conjuncts, fresh, make, substitute


def _shared_variable(claim: Node, given: Provisos) -> tuple[Node, Provisos]:
    """One of the claim's own bound variables, if that can serve for all its operators."""
    own = (operator.args[1] for operator in operators(claim) if operator.args[1] not in claim.free)
    x = next(own, None) or fresh("i", claim, *given.facts)
    return x, given.binding(x)


def as_numbers(formula: Node, facts: Facts, rounds: int | None) -> Proof | None:
    """A scalar proof, in which each operator is just some number."""
    facts = tuple(fact for fact in facts if fact.ops.isdisjoint(("forall", "text", "derivative")))
    names: dict[Node, Node] = {}
    for operator in (operator for node in (formula, *facts) for operator in operators(node)):
        if operator not in names:
            names[operator] = fresh("S", formula, *facts, *names.values())
    plain = [_named(node, names) for node in (formula, *facts)]
    proof = prove(plain[0], tuple(plain[1:]), rounds=rounds)
    meaning = {name: operator for operator, name in names.items()}
    return proof and proof.map(lambda node: substitute(node, meaning))


def _named(node: Node, names: dict[Node, Node]) -> Node:
    return names.get(node) or (node if node.bound or not node.args else node.map(lambda arg: _named(arg, names)))


def _in_normal_form(formula: Node, extra: Iterable[Node], given: Provisos) -> tuple[Node, Facts]:
    """The formula and the hypotheses, all in the same atoms."""
    stated = [fact for fact in (*given.facts, *conjuncts(*extra)) if any(operators(fact)) and fact.op in COMPARISONS]
    goal, *forms = normalized(make("tuple", *(_unevaluated(node) for node in (formula, *stated))), given).args
    facts = (
        *(fact for fact in (*given.facts, *extra) if not any(operators(fact))),
        *(make(fact.op, *form.args) for fact, form in zip(stated, forms, strict=True)),
    )
    goal = make(formula.op, *goal.args)
    return goal, facts + instances([goal], given)


def _unevaluated(comparison: Node) -> Node:
    return make("tuple", *comparison.args)


def by_linearity(claim: Node, given: Provisos, extra: Iterable[Proof] = (), rounds: int = 0) -> Proof | None:
    extra = tuple(extra)
    goal, facts = _in_normal_form(claim, [lemma.statement for lemma in extra], given)
    if claim.op in ("eq", "le", "ge") and not extra and is_zero(slack(goal), facts):
        links = (make("eq", claim.args[0], goal.args[0]), make(claim.op, goal.args[0], claim.args[1]))
        return by(rules.Linearity(), chained(*links) if any(operators(goal)) else claim)
    signs = Provisos(facts)
    facts = with_signs(goal, signs).facts if claim.op != "eq" else facts
    proof = as_numbers(goal, facts, rounds)
    return proof and by(rules.Linearity(), claim, *extra, *signs.steps, proof)


def _linear_parts(value: Node, x: Node, given: Provisos) -> Iterator[tuple[Aggregate, Node]]:
    """For each range: the operators over it as one, and the rest of the value."""
    found: dict[Range, list[tuple[Node, Node]]] = {}
    for term in terms(value):
        for factor in factors(term):
            if (total := aggregate(factor, x, given)) is not None:
                found.setdefault(total.over, []).append((term, mul(divide(term, factor), total.body)))
                break
    for over, pairs in found.items():
        yield Aggregate(add(*[body for _, body in pairs]), over), subtract(value, add(*[term for term, _ in pairs]))


def _multiplied_out(value: Node) -> Node:
    """With the constants multiplied into the sums of operators."""
    parts = []
    for term in terms(value):
        inner = next((f for f in factors(term) if f.op == "add" and any(operators(f))), None)
        parts += [term] if inner is None else [_multiplied_out(mul(divide(term, inner), own)) for own in inner.args]
    return add(*parts)


def term_by_term(claim: Node, given: Provisos, rounds: int, depth: int = 2) -> Proof | None:
    """As one sum, whose terms are compared. The rest is spread over it, and a sum that is 0 may be added."""
    op, (x, given) = slack_sign(claim.op), _shared_variable(claim, given)
    for value in dict.fromkeys((slack(claim), normalized(slack(claim), given))):
        for total, rest in _linear_parts(_multiplied_out(value), x, given):
            if op == "gt" and total.over.finite and not given.holds(make("gt", total.over.length, 0)):
                continue
            for body in _summands(total, rest, op, given):
                inside = Aggregate(body, total.over).inside(given)
                if (proof := _each_term(make(op, body, 0), inside, rounds, depth - 1)) is not None:
                    rule = rules.TermByTerm(total.over.operator(body), op == "eq")
                    return by(rule, claim, replace(proof, given=total.over.facts))
    return None


def _each_term(goal: Node, inside: Provisos, rounds: int, depth: int) -> Proof | None:
    if not any(operators(goal)):
        return as_numbers(goal, inside.facts, rounds)
    return by_linearity(goal, inside) or (term_by_term(goal, inside, rounds, depth) if depth else None)


def _summands(total: Aggregate, rest: Node, op: str, given: Provisos) -> Iterator[Node]:
    shares = weights(total.over, given)
    bodies = [add(total.body, mul(rest, share)) for share in shares if rest != ZERO]
    if rest == ZERO or (op != "eq" and given.holds(make("ge", rest, 0))):
        bodies.insert(0, total.body)
    yield from bodies
    yield from (add(body, subtract(first, second)) for first, second in permutations(shares, 2) for body in bodies)


def _as_product(side: Node, x: Node, given: Provisos) -> Aggregate | None:
    """A product, or the exponential of a multiple of a sum."""
    side = canonical(side)
    if side.op == "product":
        return aggregate(make("sum", *side.args), x, given)
    parts = list(_linear_parts(_multiplied_out(side.args[0]), x, given)) if side.op == "exp" else []
    if len(parts) != 1 or parts[0][1] != ZERO or not parts[0][0].over.whole:
        return None
    return parts[0][0]._replace(body=apply("exp", parts[0][0].body))


def factor_by_factor(claim: Node, given: Provisos, rounds: int) -> Proof | None:
    x, given = _shared_variable(claim, given)
    small, large = (_as_product(side, x, given) for side in ascending(claim))
    if claim.op not in ("le", "ge") or small is None or large is None or small.over != large.over:
        return None
    goal = chained(make("le", 0, small.body), make("le", small.body, large.body))
    proof = as_numbers(goal, small.inside(given, large.body).facts, max(rounds, 1))
    return proof and by(rules.FactorByFactor(), claim, replace(proof, given=small.over.facts))


def is_lone(claim: Node) -> bool:
    """Whether the claim has one operator, and that of an explicit term."""
    found = set(operators(claim))
    return len(found) == 1 and not is_abstract(found.pop())


def _classical_facts(claim: Node, given: Provisos) -> Iterator[Proof]:
    x, given = _shared_variable(claim, given)
    nodes = [canonical(claim), normalized(slack(claim), given)]
    sums = aggregates([*nodes, *(fact for fact in given.facts if fact.op in COMPARISONS)], x, given)
    explicit = [total for total in aggregates(nodes[:1], x, given) if not is_abstract(total.node)]
    yield from classical_inequalities.cauchy_schwarz(sums, given)
    yield from classical_inequalities.jensen(nodes, x, given)
    for bound, total in product(bounds.METHODS, explicit):
        yield from bound(total, given)
    for operator in operators(nodes[0]):
        yield from bounds.to_infinity(operator, x, given)
    yield from classical_inequalities.single_terms(sums, claim, given)


def by_classical_facts(claim: Node, given: Provisos, rounds: int) -> Proof | None:
    """With one lemma, or else with all."""
    lone, known = is_lone(claim), []
    for lemma in _classical_facts(claim, given):
        known.append(lemma)
        if proof := _by_bound(claim, lemma, given, rounds) if lone else by_linearity(claim, given, [lemma], 1):
            return proof
    return by_linearity(claim, given, known, int(not lone)) if known else None


def _by_bound(claim: Node, lemma: Proof, given: Provisos, rounds: int) -> Proof | None:
    """Put the bound in the place of the operator, if that is the claim's only one and can only make it harder."""
    found = list(dict.fromkeys(operators(claim)))
    bounded, bound = lemma.statement.args
    if claim.op in ("eq", "ne") or len(found) != 1 or any(operators(bound)) or bounded.op != found[0].op:
        return None
    if normalized(found[0] - bounded, given) != ZERO:
        return None
    s = fresh("S", claim, *given.facts)
    line = affine(slack(_named(claim, {found[0]: s})), s)
    if line is None or not given.holds(make(lemma.statement.op, line[0], 0)):
        return None
    # A strict bound, with a coefficient that is not 0, makes the claim strict.
    goal = made_weak(claim) if lemma.statement.op == "lt" else claim
    proof = as_numbers(_named(goal, {found[0]: bound}), given.facts, rounds)
    return proof and by(rules.UseOfBounds(), claim, lemma, proof)


def by_enclosures(claim: Node, given: Provisos) -> Proof | None:
    form = normalized(slack(claim), given) if any(operator.free for operator in operators(claim)) else None
    goal = claim if form is None else make(slack_sign(claim.op), form, 0)
    for bits in BITS:
        found = list(filter(None, (bounds.enclosure(operator, bits) for operator in dict.fromkeys(operators(goal)))))
        if not found:
            return None
        if proof := as_numbers(goal, given.facts + tuple(bound.statement for bound in found), 1):
            return by(rules.UseOfBounds(), claim, *found, proof)
    return None
