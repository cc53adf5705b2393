"""Questions that an author would read otherwise than the prover, for whom all symbols are independent and real."""

from symverify.core.proof import Phrase, say
from symverify.syntax.tree import Facts, Node, ordered, sym

_DEPENDENT = frozenset(map(sym, "fghy"))
_COMPLEX = sym(r"\mathbb{C}")


def second_reading(claim: Node, facts: Facts) -> Phrase | None:
    """Why no verdict at all is safe."""
    if any(_COMPLEX in node.free for node in (claim, *facts)):
        return say("complex numbers are not covered")
    for part in (part for part in claim.walk() if part.bound or part.op == "derivative"):
        if part.op == "derivative" and part.args[0] in _DEPENDENT and part.args[0] != part.args[1]:
            return say("it is not said how {} depends on {}; define it with :=", *part.args)
        for fact in facts:
            if fact.op == "eq" and (_ties_bound(fact, part, claim) if part.bound else _ties_slope(fact, *part.args)):
                return say("it is not clear whether {} holds as {} moves; if so, state it with :=", fact, part.args[1])
    return None


def _ties_slope(equation: Node, body: Node, x: Node) -> bool:
    """y = x^2 beside dy/dx. An equation that gives x a value only says where the derivative is taken."""
    inside = set(body.walk())
    return any(
        (y == x and x not in inside and not value.free.isdisjoint(body.free))
        or (y.op == "sym" and y in inside and x not in (y, value) and x in value.walk())
        for y, value in (equation.args, equation.args[::-1])
    )


def _ties_bound(equation: Node, binder: Node, claim: Node) -> bool:
    """p = c/n beside the limit of n p. An equation on entries, such as x_i = c, is about each of them."""
    return (
        equation.ops.isdisjoint(("index", "call"))
        and not equation.free.isdisjoint(set(binder.bound) - claim.free)
        and not equation.free.isdisjoint(binder.args[0].free.difference(binder.bound))
    )


def customary_name(claim: Node, facts: Facts) -> Node | None:
    """A name such as x^+, or the bar of x beside x_i, of which nothing is said. A witness cannot just choose it."""
    stated = frozenset().union(*(fact.free for fact in facts))
    for name in ordered(claim.free - stated):
        if name.name.endswith(("^+", "^-", "_+", "_-")):
            return name
        if name.name.startswith(r"\bar{") and sym(name.name[5:-1]) in _sequences(claim, *facts):
            return name
    return None


def _sequences(*nodes: Node) -> set[Node]:
    return {part.args[0] for node in nodes for part in node.walk() if part.op == "index"}
