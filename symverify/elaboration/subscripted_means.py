"""E, Var, Cov and P with a subscript, which names the law or the variable that the mean is taken over.

And means given X = x for every x.
"""

import re

from symverify.core.no_method import NoMethod
from symverify.elaboration.symbols import OPERATORS, has_operator, is_symbol, letter, symbols
from symverify.syntax.tree import DERIVATIVES, INFINITY, Facts, Node, make, substitute

_NAME = re.compile(r"\\(?:mathbb|operatorname)\{(\w+)\}_\{#1\}\\left\[#2(?:, #3)?\\right\]")


def _operator(node: Node) -> str | None:
    match = _NAME.fullmatch(node.name) if node.op == "opaque" else None
    return match[1] if match and match[1] in OPERATORS else None


def subscripted(node: Node) -> list[Node]:
    return [part for part in node.walk() if _operator(part)] if "opaque" in node.ops else []


def unsubscripted(node: Node) -> Node:
    node = node.map(unsubscripted) if "opaque" in node.ops else node
    return Node(op, node.args[1:]) if (op := _operator(node)) else node


def with_like_subscripts(formula: Node) -> Node:
    """Beside E_p, the mean E_{X ~ p} is written E_p too, unless another variable is drawn from p."""
    marks = {node.args[0] for node in subscripted(formula)}
    drawn = [mark for mark in marks if mark.op == "sim" and mark.args[1] in marks]
    if len(drawn) != 1:
        return formula

    def respelt(node: Node) -> Node:
        node = node.map(respelt) if "opaque" in node.ops else node
        return node.with_args([drawn[0].args[1], *node.args[1:]]) if _operator(node) and node.args[0] in drawn else node

    return respelt(formula)


def without_subscripts(claim: Node, facts: Facts) -> tuple[Node, Facts, bool]:
    """With one subscript throughout, the claim is about one law, and what holds for every law holds for that.

    Hypotheses on expectations or laws that lack the subscript may be about another law, and are left out. The last
    item tells whether the question is unchanged, so that a counterexample counts.
    """
    marks = {node.args[0] for node in subscripted(claim)}
    if not marks:
        return claim, facts, True
    mark = marks.pop()
    moved = {x for node in claim.walk() for x in (node.args[1:] if node.op in DERIVATIVES else node.bound)}
    if marks or has_operator(claim) or mark.free & moved:
        raise NoMethod("the expectations are taken under more than one law")
    if mark.op == "given" or any(node.args[-1].op == "given" for node in subscripted(claim)):
        raise NoMethod("a conditional expectation with a subscript is not read")
    kept = [fact for fact in facts if _is_shared(fact, mark)]
    own = [mark] if mark.op == "sim" and mark.args[1].op == "law" and is_symbol(mark.args[0]) else []
    kept = [fact for fact in kept if not own or mark.args[0] not in symbols(fact)]
    return unsubscripted(claim), (*map(unsubscripted, kept), *own), bool(own) and len(kept) == len(facts)


def _is_shared(fact: Node, mark: Node) -> bool:
    """In E_theta, a law that has the parameter theta is the one meant."""
    if fact.op in ("sim", "iid"):
        return mark.op == "sym" and (fact.op == "iid" or mark in fact.args[1].free) and mark not in fact.args[0].free
    is_neutral = not has_operator(fact) or (fact.op == "lt" and fact.args[1] == INFINITY)
    return fact.op != "indep" and is_neutral and all(node.args[0] == mark for node in subscripted(fact))


def as_regression(fact: Node) -> Node:
    """A hypothesis that holds given X = x, for every x, is one that holds given X."""
    points = {
        item.args[1]: item.args[0]
        for node in fact.walk()
        if node.op == "given"
        for item in node.args[1:]
        if item.op == "eq" and all(map(is_symbol, item.args)) and letter(item.args[0]).lower() == letter(item.args[1])
    }
    return substitute(fact, {make("eq", x, point): x for point, x in points.items()} | points) if points else fact
