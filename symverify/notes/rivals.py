"""Other readings of a step that was parsed as plain algebra. A proof must hold under each of them too."""

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.parts import free_in, subterms
from symverify.notes.conventions import arrays
from symverify.syntax.tree import ONE, TRUE, Facts, Node, make, sym

_DELTA, _SIGMA = sym("Delta"), sym("Sigma")
_DENSITIES = frozenset(map(sym, "pP"))


class Rival(NamedTuple):
    """`formulas` are the claim and then its facts. `reading` completes "if ..."."""

    reading: str
    formulas: Facts


def rivals(claim: Node, facts: Facts) -> Iterator[Rival]:
    formulas = (claim, *facts)
    for sign, meaning in ((_DELTA, "Δ is a difference"), (_SIGMA, "Σ is a sum")):
        if sign in free_in(*formulas) and not arrays(claim, facts):
            for read in dict.fromkeys(tuple(_applied(f, sign, tight) for f in formulas) for tight in (False, True)):
                # A letter that also stands on its own is a number.
                if not any(sign in formula.free for formula in read):
                    yield Rival(meaning, read)
    if _SIGMA in claim.free and not arrays(claim, facts) and any(map(_may_be_determinant, claim.walk())):
        yield Rival("Σ is a matrix", (*formulas, make("in", _SIGMA, Node("text", name="square"))))
    if _overloads_density(claim, facts):
        yield Rival("each variable has a density of its own", (_by_argument(claim), *facts))


def _applied(node: Node, sign: Node, tight: bool) -> Node:
    """With the sign as a linear operator on what follows it. If it is `tight`, Δx^2 is the square of Δx."""
    if sign not in node.free:
        return node
    node = node.map(lambda arg: _applied(arg, sign, tight))
    if node.op != "mul":
        return node
    factors = list(node.args)
    for i in reversed(range(len(factors) - 1)):
        if factors[i] == sign == _DELTA:
            x = factors[i + 1]
            is_power = tight and x.op == "pow"
            factors[i : i + 2] = [_linear(sign, x.args[0]) ** x.args[1] if is_power else _linear(sign, x)]
        elif sign == _SIGMA and _is_sigma(factors[i]):
            factors[i:] = [_linear(sign, _product(factors[i + 1 :]))]
    return _product(factors)


def _is_sigma(node: Node) -> bool:
    return (node.args[0] if node.op == "index" else node) == _SIGMA


def _linear(sign: Node, body: Node) -> Node:
    if body.op in ("add", "neg"):
        return body.map(lambda term: _linear(sign, term))
    factors = body.args if body.op == "mul" else (body,)
    by_index = sign == _SIGMA and "index" in body.ops
    moving = [x for x in factors if ("index" in x.ops if by_index else x.free)]
    inside = make("call", sym(f"{sign.name}_of"), _product(moving or [ONE]))
    return _product([*(x for x in factors if x not in moving), inside])


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else make("mul", *factors)


def _may_be_determinant(node: Node) -> bool:
    return node.op == "abs" and _SIGMA in node.free and node.args[0] != _SIGMA and "index" not in node.ops


def _overloads_density(claim: Node, facts: Facts) -> bool:
    """Whether p(x) is summed over x and p(y) over y, and nothing says that they are one function."""
    if "call" not in claim.ops or any(fact.free & _DENSITIES for fact in facts):
        return False
    whole = [p for p in subterms(claim) if p.op in ("sum_over", "integral_over") and p.args[2] == TRUE]
    return len({p.args[1] for p in whole for q in p.walk() if _is_density(q) and q.args[1] == p.args[1]}) > 1


def _is_density(node: Node) -> bool:
    return node.op == "call" and len(node.args) == 2 and node.args[0] in _DENSITIES and node.args[1].op == "sym"


def _by_argument(node: Node) -> Node:
    if _is_density(node):
        return make("call", sym(f"{node.args[0].name}^{node.args[1].name}"), node.args[1])
    return node.map(_by_argument)
