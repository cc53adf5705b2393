"""What a question about laws starts from: the model, and all that is known of its constants."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.calculation.functionals import as_law
from symverify.calculation.proper_laws import require_proper, total_mass
from symverify.calculation.sample_terms import Numbers
from symverify.calculation.stated_laws import Factor, Model, read
from symverify.calculation.statistical_terms import Evaluator
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, factors
from symverify.core.logic import elementary
from symverify.core.named_laws import law_of
from symverify.core.parts import (
    INDEX_LETTERS,
    NAMES,
    bound_in,
    equalities,
    free_in,
    in_range,
    made_strict,
    outermost,
    replaced,
    subterms,
)
from symverify.elaboration.customary_names import PHI
from symverify.elaboration.law_notation import OF_A_MODEL, head_of, statement_of
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.elaboration.typed_problem import elaborate
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, conjuncts, is_formula, make, ordered, substitute


class Setting(NamedTuple):
    """The laws, and a sheet with all that is known of the constants. `solved` has the normalizing constants."""

    model: Model
    work: Worksheet
    solved: dict[Node, Node]
    presupposed: Facts


def setting_of(node: Node, facts: Facts) -> Setting:
    """For a question on this term or claim. Raises Obstacle unless each law is understood and shown to be one."""
    facts = conjuncts(*facts)
    try:
        model = read(facts)
        loose = _undescribed(node, facts, model)
    except Obstacle:
        if any(map(statement_of, facts)) or not has_operator(node):
            raise
        model, loose = Model(), _undescribed(node, facts, Model())
    if loose:
        # Only the rules for means can use what is said of these variables.
        loose |= model.letters
        numeric = [fact for fact in facts if fact.free.isdisjoint(loose) and not has_operator(fact)]
        model = Model(statements=[fact for fact in facts if fact not in numeric], undescribed=loose)
        return Setting(model, Worksheet(conjuncts(*map(elementary, numeric))), {}, ())
    random = model.letters | {*model.definitions}
    numeric = [fact for fact in model.rest if fact.free.isdisjoint(random) and not has_operator(fact)]
    work = Worksheet(conjuncts(*map(elementary, numeric)))
    needed = dict.fromkeys(c for c in _presupposed(node, model) if c.free.isdisjoint(random) and not work.holds(c))
    work = work.knowing(*needed)
    solved = _normalizing_constants(model, work)
    if solved:
        model.factors = [factor.renamed(solved) for factor in model.factors]
        model.samples = [sample._replace(one=sample.one.renamed(solved)) for sample in model.samples]
        work = replace(work, facts=tuple(substitute(fact, solved) for fact in work.facts))
    require_proper(model, work)
    for fact in (replaced(fact, solved) for fact in model.rest if fact not in numeric):
        value, numbers = Evaluator(model, is_whole=True).value(fact, work), Numbers(model, work)
        if value.free.isdisjoint(model.letters):
            work = work.knowing(elementary(value))
        elif not work.holds(plain := numbers.plain(value)) and not work.knowing(*numbers.facts()).holds(plain):
            raise Obstacle("the hypothesis {} does not follow from the laws", fact)
    return Setting(model, work, solved, tuple(needed))


def _undescribed(node: Node, facts: Facts, model: Model) -> frozenset[Node]:
    """The symbols that may be random, and have no law."""
    calls = [part for part in subterms(node) if part.op == "call" and part.args[0].name not in OF_A_MODEL]
    subjects = [x for call in calls for x in head_of(call)[1] or call.args[1:] if call.args[0] != PHI]
    subjects += [*model.definitions.values(), *(part.args[0] for part in subterms(node) if part.op in ("sim", "to"))]
    probe = make("add", *outermost(node, OPERATORS), *(make("E", x) for x in subjects if "given" not in x.ops), 0)
    stated = [make("random", name) for factor in model.factors if factor.law is None for name in factor.names]
    defining = [fact for fact in facts if fact.op in ("eq", "define") and fact.args[0] in model.definitions]
    others = tuple(fact for fact in facts if statement_of(fact) is None and fact not in defining)
    estimates = [part for part in subterms(node) if part.op == "call" and part.args[0].name in OF_A_MODEL]
    probe = replaced(replaced(probe, model.definitions), dict.fromkeys(estimates, ONE))
    # All that is conditioned on would count as random, the constants of a statistic too.
    statistics = [x for part in probe.walk() if part.op == "given" for x in part.args[1:] if x.op not in NAMES]
    statistics = [x for x in statistics if x.free & model.letters and not is_formula(x)]
    probe = make("add", _unconditioned(probe, statistics), *(make("E", x) for x in statistics))
    problem = elaborate(probe, (*stated, *others))
    if problem.has_arrays:
        raise Obstacle("terms with vectors or matrices are not computed")
    return problem.roles.letters - model.letters - bound_in(node)


def _unconditioned(node: Node, dropped: list[Node]) -> Node:
    if node.op != "given":
        return node.map(lambda arg: _unconditioned(arg, dropped))
    kept = [_unconditioned(arg, dropped) for arg in (node.args[0], *(x for x in node.args[1:] if x not in dropped))]
    return node.with_args(kept) if kept[1:] else kept[0]


def _presupposed(node: Node, model: Model) -> Iterator[Node]:
    """What naming a law says of its parameters, and naming X_i of i."""
    for factor in model.laws:
        yield from factor.law.valid if factor.law else ()
    for part in subterms(node):
        if part.op == "call" and part.args[0].name in ("Fisher", "Score"):
            # The likelihood is smooth only inside the range of its parameters.
            valid = (condition for factor in model.laws if factor.law for condition in factor.law.valid)
            yield from (made_strict(condition) for condition in valid if condition.free & part.free)
        if part.op == "call" and part.args[0].name == "KL":
            laws = filter(None, (law_of(as_law(side)) for side in part.args[1:]))
            yield from (condition for law in laws for condition in law.valid if condition.free <= node.free)
        sample = model.sample_of(part) if part.op == "index" else None
        if sample and sample.size != INFINITY and part.args[1] in INDEX_LETTERS & node.free - sample.size.free:
            yield from in_range(part.args[1], 1, sample.size)


def _normalizing_constants(model: Model, work: Worksheet) -> dict[Node, Node]:
    """The value of each c in a density c g(x) whose integral is not 1 whatever c is."""
    solved: dict[Node, Node] = {}
    for factor in (factor.renamed(solved) for factor in model.factors if factor.law is None and not factor.parents):
        if not factor.is_whole:
            continue
        common = (
            set.intersection(*({*factors(canonical(cell.weight))} for cell in factor.cells)) if factor.cells else set()
        )
        for c in (c for c in ordered(common & model.parameters) if c not in free_in(*_without(factor, c).formulas)):
            steps = total_mass(_without(factor, c), model, work)
            work.require(make("gt", steps[-1], 0))
            solved[c], own = work.tidy(1 / steps[-1]), work.blank()
            own.show("total mass", equalities(ONE, *(c * step for step in steps)))
            own.show("hence", make("eq", c, solved[c]))
            work.add(own.conclude(rules.Normalization(c), make("eq", c, solved[c])))
            break
    return solved


def _without(factor: Factor, c: Node) -> Factor:
    return factor._replace(cells=tuple(cell._replace(weight=canonical(cell.weight / c)) for cell in factor.cells))
