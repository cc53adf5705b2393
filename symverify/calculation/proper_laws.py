"""That each law is one: its parameters are in range, its density is not negative, and its total is 1."""

from __future__ import annotations

from itertools import combinations, product

from symverify.calculation.iterated_integrals import Cell, is_null, smooth_cells, total
from symverify.calculation.joint_densities import dummy
from symverify.calculation.sample_terms import ancestry
from symverify.calculation.stated_laws import Factor, Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.named_laws import POINT
from symverify.core.parts import made_strict
from symverify.prover.prove import prove
from symverify.syntax.tree import ONE, TRUE, Node, all_of, fresh, make

_MOST_VALUES = 6


def require_proper(model: Model, work: Worksheet) -> None:
    """Also that no law depends on itself, and that independence is stated only where the laws leave it open."""
    for factor in model.factors:
        _ancestors(factor.names[0], model)
    for groups, given in model.independence:
        above = frozenset().union(*(_ancestors(x, model) for x in given))
        lines = [frozenset().union(*(_ancestors(x, model) for x in group)) - above for group in groups]
        if any(first & second for first, second in combinations(lines, 2)):
            raise Obstacle("variables that are said to be independent are tied by their laws")
    for factor in model.laws:
        inside = work.knowing(*ancestry(model, factor.parents))
        if factor.law is not None:
            inside.require(*factor.law.valid)
        elif factor in model.factors:
            for case in product(*(_values(parent, model) for parent in factor.parents)):
                _require_law(factor, model, inside.knowing(*case))


def _values(name: Node, model: Model) -> list[Node]:
    """Cases for a variable that has a few values, since the law may be given for each apart."""
    factor = model.factor_of(name)
    atoms = factor.law.atoms if factor and factor.law else ()
    if factor and not atoms and all(cell.conditions and cell.conditions[-1].op == "eq" for cell in factor.cells):
        return [cell.conditions[-1] for cell in factor.cells]
    return [make("eq", name, value) for value, _ in atoms] if 0 < len(atoms) <= _MOST_VALUES else [TRUE]


def _require_law(factor: Factor, model: Model, work: Worksheet) -> None:
    steps, plain = total_mass(factor, model, work), _in_letters(factor, model)
    if not work.equal(steps[-1], ONE):
        raise Obstacle("the law of {} has the total {}, which was not shown to be 1", factor.names[0], steps[-1])
    _require_positive(plain, work)
    x, u = plain.names[0], fresh("u", *plain.formulas, *work.facts)
    for cell in plain.cumulative:
        inside = work.apart(x).knowing(*map(made_strict, cell.conditions))
        below = [part for own in plain.cells for part in own.where({x: u}).restricted(make("le", u, x))]
        if not inside.equal(total(below, [u], frozenset(), inside)[-1], cell.weight):
            raise Obstacle("{} was not shown to be a distribution function with a density", cell.weight)


def _ancestors(name: Node, model: Model, seen: tuple[Node, ...] = ()) -> frozenset[Node]:
    """With the variable itself, and those that share a density with any of them."""
    law = model.factor_of(name) or next((sample.one for sample in model.samples if sample.head == name), None)
    if law is None or name in seen:
        raise Obstacle("the law of {} is not given", name)
    found = frozenset({name, *law.names}) - {POINT}
    return found.union(*(_ancestors(parent, model, (*seen, name)) for parent in law.parents))


def _in_letters(factor: Factor, model: Model) -> Factor:
    letters: dict[Node, Node] = {}
    for name in factor.names:
        letters[name] = dummy(name, {*model.parameters, *letters.values(), *factor.parents})
    return factor.renamed(letters)


def total_mass(factor: Factor, model: Model, work: Worksheet) -> list[Node]:
    """The stages of the integral of a stated density, whose pieces are shown not to overlap."""
    plain = _in_letters(factor, model)
    discrete, own = frozenset(plain.names if factor.discrete else ()), work.apart(*plain.names)
    for first, second in combinations(plain.cells, 2):
        if not is_null([Cell(first.conditions + second.conditions, ONE)], plain.names, discrete, own):
            raise Obstacle("the pieces of the law of {} were not shown to be apart", factor.names[0])
    return total(plain.cells, plain.names, discrete, own)


def _require_positive(factor: Factor, work: Worksheet) -> None:
    work = work.apart(*factor.names)
    for cell in (cell for whole in factor.cells for cell in smooth_cells(whole, factor.names, work)):
        there, claim = work.knowing(*cell.conditions), make("ge", cell.weight, 0)
        if not there.holds(claim) and prove(claim, there.facts, rounds=1) is None:
            raise Obstacle("{} was not shown to be at least 0 where {}", cell.weight, all_of(cell.conditions))
