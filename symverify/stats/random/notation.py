"""Other ways to write the same thing, brought to the forms that the rules know."""

from symverify.core.parts import subterms
from symverify.elaboration.symbols import OPERATORS, family, has_operator, is_symbol, position, symbols
from symverify.elaboration.variation import motions
from symverify.prover.calculus.written import sizes, standard
from symverify.syntax.tree import Facts, Node, conjuncts, substitute

_MOMENTS = OPERATORS - {"P"}


def standardized(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    claim, facts = _without_equations(claim, conjuncts(*facts))
    claim = standard(claim) if has_operator(claim) else claim
    return claim, (*facts, *sizes(claim))


def _without_equations(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """Y = X + Z, or Y_i = a + X_i, defines a variable that stands under an expectation."""
    inside = {family(x) for part in subterms(claim, *facts) if part.op in _MOMENTS for x in symbols(part)}
    described = {family(x) for fact in facts if fact.op in ("sim", "iid", "indep") for x in symbols(fact)}
    moving = {motion.variable for motion in motions(claim)}
    for fact in facts:
        if fact.op != "eq" or has_operator(fact) or not is_symbol(x := fact.args[0]) or x.op == "call":
            continue
        if not moving.isdisjoint(fact.free - x.free):
            continue  # to put it in would hold that variable still
        sources = {family(y) for y in symbols(fact.args[1])}
        if family(x) in inside - described - sources and sources & (described | inside):
            rest = [_replaced(node, x, fact.args[1]) for node in (claim, *facts) if node is not fact]
            if all(family(y) != family(x) for node in rest for y in symbols(node)):
                return _without_equations(rest[0], tuple(rest[1:]))
    return claim, facts


def _replaced(node: Node, x: Node, value: Node) -> Node:
    i = position(x)
    if i is None or i.name not in tuple("ijk"):
        return substitute(node, {x: value})
    if is_symbol(node) and family(node) == family(x) and (j := position(node)) is not None:
        return substitute(value, {i: j})
    return node.map(lambda arg: _replaced(arg, x, value))
