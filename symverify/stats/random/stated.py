"""Hypotheses about expectations: an equation is solved for its highest moment, and the rest are kept as facts."""

from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.elaboration.named_events import is_event
from symverify.elaboration.symbols import ANY, OPERATORS, family, operands, position
from symverify.elaboration.typed_problem import TypedProblem
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import expand, simplify
from symverify.prover.unknowns_solved import affine, root_of
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.hypotheses import read_model
from symverify.stats.random.random_variables import Stated, Variables
from symverify.stats.random.scope import Scope
from symverify.syntax.tree import INFINITY, INTEGERS, TRUE, Facts, Node, conjuncts, make, substitute


def expectations_under(claim: Node, facts: Facts, problem: TypedProblem, *, surely: bool = False) -> Expectations:
    """An engine whose scope has all that the hypotheses say of the constants and the unknown moments.

    What may be random is, unless only what `surely` is is asked for.
    """
    model = read_model(claim, facts, problem.roles.random if surely else problem.roles.possibly)
    engine = Expectations(model, problem.moving_with)
    engine.conditions += [parents for parents in model.parents.values() if parents]
    for formula, indices in model.stated * 2:
        engine.integrability.grant(formula, indices)
    for stated in sorted(model.stated, key=lambda s: (not _conditioning(engine, s.formula), -len(s.indices))):
        if INFINITY not in stated.formula.args:
            _learn(engine, stated)
        elif stated.formula.op != "lt" or model.laws:
            model.unread += (stated.formula,)
    resolved = [canonical(engine.unknowns.resolved(fact)) for fact in engine.scope.facts[len(model.scalar) :]]
    engine.scope = Scope(model.scalar).assuming(*conjuncts(*resolved))
    return engine


def _conditioning(engine: Expectations, formula: Node) -> list[Variables]:
    """The sets of variables that a hypothesis is conditional on."""
    given = [operands(node)[1] for node in formula.walk() if node.op in OPERATORS]
    held = [frozenset(x for x in items if not is_event(x) and family(x) not in engine.model.events) for items in given]
    return [variables for variables in held if variables]


def scope_of(engine: Expectations, stated: Stated) -> Scope:
    """Its running letters are bound, distinct and in range."""
    indices, model = stated.indices, engine.model
    ranges = [fact for x in model.variables(stated.formula) if position(x) in indices for fact in model.within_range(x)]
    apart = [make("ne", i, j) for i in indices for j in indices if i != j]
    return engine.scope.binding(*indices).assuming(*ranges, *apart, *(make("in", i, INTEGERS) for i in indices))


def _learn(engine: Expectations, stated: Stated) -> None:
    given = _conditioning(engine, stated.formula)
    try:
        formula, missing = engine.apart(lambda: engine.reduce(stated.formula, scope_of(engine, stated)))
    except NoMethod:
        engine.model.unread += (stated.formula,)
        return
    is_conditional = bool(given and engine.model.variables(formula))
    if not is_conditional and any(INFINITY in condition.args for condition in missing):
        engine.model.unread += (stated.formula,)
        return
    for fact in (*(condition for condition in missing if INFINITY not in condition.args), *conditions(formula)):
        _keep(engine, fact, stated.indices)
    if formula.op != "eq" or not _solve(engine, formula, stated.indices):
        _keep(engine, formula, stated.indices)
    engine.conditions += [variables for variables in given if variables not in engine.conditions]
    engine.found.clear()


def _keep(engine: Expectations, fact: Node, indices: tuple[Node, ...]) -> None:
    running = fact.free.intersection(indices)
    if fact == TRUE or len(running) > 1:
        engine.model.unread += (fact,) * (fact != TRUE)
        return
    if engine.model.variables(fact):
        engine.model.sure += (substitute(fact, dict.fromkeys(running, ANY)),)
    else:
        engine.scope = engine.scope.assuming(fact)


def _solve(engine: Expectations, equation: Node, indices: tuple[Node, ...]) -> bool:
    unknowns, facts = engine.unknowns, engine.scope.facts
    difference = simplify(slack(equation), facts)
    running = difference.free.intersection(indices)
    for x in unknowns.within(difference):
        line = affine(expand(difference, facts), x)
        if line is None or not evident(make("ne", line[0], 0), facts):
            continue
        value, moment = simplify(root_of(line), facts), unknowns.moment(x)
        if not engine.roots(value) <= moment.given:
            continue
        if not running:
            unknowns.values[x] = value
            return True
        if set(x.args[1:]) == running == set(indices) and x.args[0] not in value.free:
            unknowns.patterns[x.args[0]] = (x.args[1:], value)
            return True
    return False
