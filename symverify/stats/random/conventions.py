"""Notation that means more to a reader than the hypotheses say. A counterexample that ignores it would be none."""

from collections.abc import Iterator

from symverify.elaboration.symbols import (
    OPERATORS,
    family,
    has_operator,
    is_symbol,
    letter,
    operands,
    stem,
    subscripts,
    symbols,
)
from symverify.prover.calculus.written import sizes
from symverify.stats.random.model import Model
from symverify.syntax.tree import Facts, Node, make


def means_more(claim: Node, facts: Facts, model: Model) -> bool:
    return (
        _has_derived_name(claim, facts, model) or _abuses_notation(claim, facts, model) or _moves_the_law(claim, model)
    )


def _has_derived_name(claim: Node, facts: Facts, model: Model) -> bool:
    """sigma_X, a bar over X, a bare X beside X_i, or a function such as p(x) beside an expectation."""
    described = {family(x) for fact in facts for x in symbols(fact)} | model.events
    inside = {family(x) for node in claim.walk() if node.op in OPERATORS for x in symbols(node)}
    random = {letter(x) for x in model.random - model.events}
    for x in frozenset().union(*map(symbols, (claim, *facts))):
        labels = {letter(x).partition("_")[2], *(letter(y) for i in subscripts(x) for y in i.free)}
        is_derived = (stem(x) != letter(x) and stem(x) in random) or not labels.isdisjoint(random)
        if is_derived and family(x) not in described:
            return True
        if x.op == "sym" and {x, make("index", x)} <= model.random:
            return True
        if x.op == "call" and inside and family(x) not in inside:
            return True
    return False


def _abuses_notation(claim: Node, facts: Facts, model: Model) -> bool:
    """P(x) for a mass function, Var(p) for a function of p, one random function at two arguments, or X_2i by X_i."""
    bodies = [arg for node in claim.walk() if node.op in OPERATORS - {"P"} for arg in operands(node)[0]]
    found = frozenset().union(*map(symbols, (claim, *facts)))
    calls = [family(x) for x in found if x.op == "call" and family(x) in model.random]
    depths = {(family(x), len(subscripts(x))) for x in found if subscripts(x) and family(x) in model.random}
    return (
        len(dict(depths)) < len(depths)
        or any(stem(key).islower() for key in model.events)
        or any(is_symbol(body) and not model.variables(body) for body in bodies)
        or len(set(calls)) < len(calls)
    )


def _moves_the_law(claim: Node, model: Model) -> bool:
    """A bound variable that a hypothesis speaks of, or a sum over values that are meant to be all that X takes."""
    fixed = (*model.sure, *(stated.formula for stated in model.stated if not stated.indices))
    for node in _above_operators(claim):
        moved = node.args[1:2] if node.op == "derivative" else node.bound
        if any(x in fact.free for x in moved for fact in fixed):
            return True
        chances = [part for part in node.walk() if part.op == "P" and symbols(part).intersection(moved)]
        if node.op in ("sum", "integral") and not all(model.law(x) for part in chances for x in model.variables(part)):
            return True
    return bool(sizes(claim)) or not claim.ops.isdisjoint(("sum_over", "integral_over"))


def _above_operators(node: Node) -> Iterator[Node]:
    if node.op not in OPERATORS and has_operator(node):
        yield node
        for arg in node.args:
            yield from _above_operators(arg)
