"""The rules of logic and of algebra. Each function is the whole meaning of its records in `core.rules`."""

from __future__ import annotations

from symverify.core import rules
from symverify.core.proof import Proof
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.encoding import Effort
from symverify.kernel.interval_arithmetic import between, is_positive
from symverify.kernel.obligations import Check, Replay
from symverify.kernel.semantics import Unreadable, conditions, infinite, needs, negation, normal, put, slack
from symverify.syntax.tree import COMPARISONS, PI, Node, all_of, any_of, conjuncts, fresh, make

_SOLVER_SECONDS = 1.5
_MAX_PIECES = 6000


def _with_premises(replay: Replay, step: Proof, known: Hypotheses) -> Hypotheses:
    for premise in step.premises:
        replay.use(premise, premise.statement, known)
    return known.assuming(*[premise.statement for premise in step.premises])


def _directly(replay: Replay, step: Proof, _: rules.Rule, known: Hypotheses) -> None:
    replay.require(_with_premises(replay, step, known), step.statement)


def _solver(replay: Replay, step: Proof, rule: rules.Solver, known: Hypotheses) -> None:
    effort = Effort(_SOLVER_SECONDS, bool(rule.terms), rule.terms, rule.integers)
    known = _with_premises(replay, step, known)
    replay.require(known, *needs(statement := normal(step.statement)))
    if not known.solves(statement, effort._replace(seconds=0.2)):
        replay.require(known, statement, efforts=(effort,))


def _rewritten(replay: Replay, step: Proof, rule: rules.Factorization | rules.SumOfSquares, known: Hypotheses) -> None:
    term, op = slack(normal(step.statement))
    form = rule.product if isinstance(rule, rules.Factorization) else rule.total
    replay.require(known, make("eq", term, form))
    replay.require(_with_premises(replay, step, known), make(op, form, 0))


def _enclosure(replay: Replay, step: Proof, rule: rules.Enclosure, known: Hypotheses) -> None:
    term, op = slack(normal(step.statement))
    replay.expect(op != "eq" and all(infinite(low) <= 0 <= infinite(high) for _, low, high in rule.sides))
    for x, low, high in rule.sides:
        replay.require(known, make("ge", x, low), make("le", x, high))
    replay.require(known, *conditions(term))
    box = {x: between(low, high) for x, low, high in rule.sides}
    known.tools.add("Arb")
    constraints = known.facts if len(box) > 1 else ()
    if not known.in_ring(lambda: is_positive(term, box, constraints, _MAX_PIECES)):
        replay.require(known, step.statement)


def _restatement(replay: Replay, step: Proof, _: rules.Rule, known: Hypotheses) -> None:
    replay.expect(len(step.premises) == 1)
    replay.use(step.premises[0], step.statement, known)


def _definitions(replay: Replay, step: Proof, _: rules.Definitions, known: Hypotheses) -> None:
    """Below the first step, a defined name would be a symbol like any other, which could be bound or held fixed."""
    if step is not replay.root:
        raise Unreadable
    replay.expect(len(step.premises) == 1)
    replay.use(step.premises[0], replay.abbreviations.expand(step.statement), known)


def _conjunction(replay: Replay, step: Proof, rule: rules.Conjunction, known: Hypotheses) -> None:
    parts = step.statement.args if step.statement.op == "and" else conjuncts(normal(step.statement))
    if len(parts) != len(step.premises):
        _directly(replay, step, rule, known)
        return
    for part, premise in zip(parts, step.premises, strict=True):
        replay.use(premise, part, known)


def _cases(replay: Replay, step: Proof, rule: rules.Cases | rules.Disjunction, known: Hypotheses) -> None:
    """The cases of a disjunction need only cover the points where it does not hold otherwise."""
    is_option = isinstance(rule, rules.Disjunction)
    domains = [needs(normal(premise.statement)) if is_option else () for premise in step.premises]
    cases = [all_of((*premise.given, *domain)) for premise, domain in zip(step.premises, domains, strict=True)]
    replay.require(known, any_of([*cases, step.statement] if is_option else cases))
    for premise, domain in zip(step.premises, domains, strict=True):
        replay.use(premise, step.statement, known.assuming(*domain), *premise.given)


def _contraposition(replay: Replay, step: Proof, _: rules.Contraposition, known: Hypotheses) -> None:
    replay.expect(len(step.premises) == 1)
    (premise,), statement = step.premises, normal(step.statement)
    replay.require(known, *conditions(slack(statement)[0]))
    denied = replay.use(premise, premise.statement, known, negation(statement))
    replay.require(denied, negation(normal(premise.statement)))


def _freed(known: Hypotheses, variables: tuple[Node, ...], *others: Node) -> Hypotheses:
    """The hypotheses with new names for these symbols, so that they say nothing of them."""
    facts = (*known.facts, *known.unread)
    for x in variables:
        if any(x in fact.free for fact in facts):
            renamed = {x: fresh("u", *facts, *variables, *others)}
            facts = tuple(put(fact, renamed) for fact in facts)
            known = Hypotheses(facts, known.tools)
    return known


def _generalization(replay: Replay, step: Proof, rule: rules.Generalization, known: Hypotheses) -> None:
    statement, new = step.statement, rule.variable.args if rule.variable.op == "tuple" else (rule.variable,)
    replay.expect(statement.op == "forall" and len(step.premises) == 1 and len(set(new)) == len(statement.bound))
    replay.expect(all(x.op == "sym" and x not in statement.free for x in new))
    body, condition = (put(statement.args[i], dict(zip(statement.bound, new, strict=True))) for i in (0, 2))
    replay.use(step.premises[0], body, _freed(known, new, statement), condition)


def _instance(replay: Replay, step: Proof, rule: rules.Instance, known: Hypotheses) -> None:
    values = dict(rule.values)
    replay.expect(len(step.premises) == 1 and all(x.op == "sym" for x in values))
    (lemma,) = step.premises
    if lemma.statement.op == "forall":
        replay.expect(values.keys() == set(lemma.statement.bound))
        replay.use(lemma, lemma.statement, known)
        body, given = lemma.statement.body, lemma.statement.args[2:]
    else:
        replay.replay(lemma, Hypotheses(lemma.given, known.tools))
        body, given = lemma.statement, lemma.given
    replay.require(known, *conditions(make("add", *values.values())), *[put(fact, values) for fact in given])
    replay.deduce(put(body, values), step.statement, known)


def _elimination(replay: Replay, step: Proof, rule: rules.Elimination, known: Hypotheses) -> None:
    replay.expect(len(step.premises) == 1)
    replay.require(known, make("eq", rule.variable, rule.value))
    replay.use(step.premises[0], put(step.statement, {rule.variable: rule.value}), known)


def _combination(replay: Replay, step: Proof, rule: rules.LinearCombination, known: Hypotheses) -> None:
    term, op = slack(normal(step.statement))
    replay.expect(op == "eq" and rule.parts)
    replay.require(known, *[make("eq", part, 0) for _, part in rule.parts])
    replay.require(known, make("eq", term, make("add", *[size * part for size, part in rule.parts])))


def _laws_of_logarithms(replay: Replay, step: Proof, rule: rules.LawsOfLogarithms, known: Hypotheses) -> None:
    replay.expect(len(step.premises) == 1 and all(fact.op in COMPARISONS for fact in rule.hypotheses))
    for fact in rule.hypotheses:
        replay.require(known, fact, *[make("gt", side, 0) for side in fact.args])
    logs = [fact.map(lambda side: make("log", side)) for fact in rule.hypotheses]
    replay.use(step.premises[0], step.statement, known.assuming(*logs))


def _naming(replay: Replay, step: Proof, rule: rules.Naming, known: Hypotheses) -> None:
    x, term = rule.variable, rule.term
    replay.expect(len(step.premises) == 1 and x.op == "sym" and x not in step.statement.free | term.free)
    replay.require(known, *conditions(term))
    replay.use(
        step.premises[0], step.statement, _freed(known, (x,), step.statement, term).assuming(make("eq", x, term))
    )


def comparison(replay: Replay, step: Proof, *counts: int) -> tuple[Node, str]:
    """The term of an inequality that has one of so many premises, and whether it is to be gt or ge 0."""
    term, op = slack(normal(step.statement))
    replay.expect(op in ("gt", "ge") and len(step.premises) in counts)
    return term, op


def _antisymmetry(replay: Replay, step: Proof, _: rules.Antisymmetry, known: Hypotheses) -> None:
    term, op = slack(normal(step.statement))
    replay.expect(op == "eq" and len(step.premises) == 2)
    replay.use(step.premises[0], make("ge", term, 0), known)
    replay.use(step.premises[1], make("le", term, 0), known)


def _is_multiple(replay: Replay, term: Node, op: str, cofactor: Node, part: Node, known: Hypotheses) -> None:
    """Check that the term holds if the part does."""
    replay.require(known, make("eq", term, cofactor * part))
    if not known.holds(make(op, cofactor, 0)):
        replay.require(known.assuming(make(op, part, 0)), make(op, cofactor, 0))


def _multiple(replay: Replay, step: Proof, rule: rules.Multiple, known: Hypotheses) -> None:
    term, op = comparison(replay, step, 1)
    _is_multiple(replay, term, op, rule.cofactor, rule.term, known)
    replay.use(step.premises[0], make(op, rule.term, 0), known)


def _product(replay: Replay, step: Proof, rule: rules.Product, known: Hypotheses) -> None:
    term, op = comparison(replay, step, 2)
    _is_multiple(replay, term, op, rule.cofactor, rule.first * rule.second, known)
    replay.use(step.premises[0], make(op, rule.first, 0), known)
    replay.use(step.premises[1], make(op, rule.second, 0), known)


def _cases_of_factor(replay: Replay, step: Proof, rule: rules.CasesOfFactor, known: Hypotheses) -> None:
    term, op = comparison(replay, step, 2, 3)
    replay.expect(len(step.premises) == 2 + (op == "gt"))
    _is_multiple(replay, term, op, rule.cofactor, rule.first * rule.second, known)
    replay.use(step.premises[0], make(op, rule.second, 0), known, make("gt", rule.first, 0))
    replay.use(step.premises[1], make(op, -rule.second, 0), known, make("lt", rule.first, 0))
    if op == "gt":
        replay.use(step.premises[2], make("gt", rule.first**2, 0), known)


def _monotone(replay: Replay, step: Proof, rule: rules.Monotone, known: Hypotheses) -> None:
    """A smaller side that lies below where the function increases lies below the larger side too."""
    term, op = comparison(replay, step, 1, 2)
    _is_multiple(replay, term, op, rule.cofactor, rule.larger - rule.smaller, known)
    sides = (rule.larger, rule.smaller)
    if isinstance(rule, rules.Powers):
        replay.expect(rule.degree > 0)
        images, inside = [side**rule.degree for side in sides], [make("ge", side, 0) for side in sides]
    elif isinstance(rule, rules.Logarithms):
        images, inside = [make("log", side) for side in sides], [make("gt", side, 0) for side in sides]
    else:
        images, inside = [make("exp", side) for side in sides], []
    if len(step.premises) == 2 and inside:
        replay.use(step.premises[0], inside[0], known)
    else:
        replay.require(known, *inside[:1])
    unknown = [fact for fact in inside if not known.is_plain(fact)]
    replay.use(step.premises[-1], make(op, *images), known, *unknown)


def _angle(replay: Replay, step: Proof, rule: rules.Angle, known: Hypotheses) -> None:
    inverse, angle = rule.inverse, rule.angle
    replay.expect(inverse.op in ("asin", "atan") and len(step.premises) == 4)
    sine, cosine, is_tangent = make("sin", angle), make("cos", angle), inverse.op == "atan"
    needed = (
        make("eq", sine, inverse.args[0] * (cosine if is_tangent else 1)),
        make("gt" if is_tangent else "ge", cosine, 0),
        *(make("gt", 3 * PI / 2 + side * angle, 0) for side in (1, -1)),
    )
    for premise, formula in zip(step.premises, needed, strict=True):
        replay.use(premise, formula, known)
    replay.deduce(make("eq", inverse, angle), step.statement, known)


CHECKS: dict[type[rules.Rule], Check] = {
    **dict.fromkeys((rules.Evaluation, rules.Signs, rules.Integrality, rules.Algebra, rules.Value), _directly),
    **dict.fromkeys((rules.Rearrangement, rules.Differentiation), _restatement),
    rules.Definitions: _definitions,
    rules.Solver: _solver,
    rules.Factorization: _rewritten,
    rules.SumOfSquares: _rewritten,
    rules.Enclosure: _enclosure,
    rules.Conjunction: _conjunction,
    rules.Disjunction: _cases,
    rules.Cases: _cases,
    rules.Contraposition: _contraposition,
    rules.Generalization: _generalization,
    rules.Instance: _instance,
    rules.Elimination: _elimination,
    rules.LinearCombination: _combination,
    rules.LawsOfLogarithms: _laws_of_logarithms,
    rules.Naming: _naming,
    rules.Antisymmetry: _antisymmetry,
    rules.Multiple: _multiple,
    rules.Product: _product,
    rules.CasesOfFactor: _cases_of_factor,
    rules.Monotone: _monotone,
    rules.Angle: _angle,
}
