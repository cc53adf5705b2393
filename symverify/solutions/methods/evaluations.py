"""What the ways of doing a sum or an integral by hand share: their result, its check, and the form of each side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symverify.core.algebra import canonical, factors, split_power, terms
from symverify.core.polynomials import separate
from symverify.core.proof import Phrase
from symverify.prover import normal_forms
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import closed_form
from symverify.solutions.methods.working import Working, dotted, need, required
from symverify.stats.customary import cost
from symverify.syntax.tree import ONE, Facts, Node, make, substitute

OPERATORS = ("integral", "sum")


class Evaluation(NamedTuple):
    """The terms between an operator and its value, the clause that announces them, and a sentence to follow."""

    sides: Sequence[Node]
    how: Phrase = Phrase()
    remark: Phrase = Phrase()


def range_of(operator: Node) -> Facts:
    """What holds of the variable of a sum or an integral, with the limits as they are written."""
    _, x, low, high = operator.args
    return Range(x, low, high, operator.op != "integral").facts


def value_of(w: Working, term: Node) -> Node:
    """With its sums and integrals in closed form. The method does not apply if that needs cases."""
    value = required(closed_form(w.expanded(term), w.scalar_facts())).value
    need("piecewise" not in value.ops)
    return w.tidy(value)


def neat(w: Working, term: Node) -> Node:
    """With its parts in their customary form, but with its own shape, so that it still shows a step."""
    if term.op in (*OPERATORS, "product") and "index" not in term.ops:
        body, x, low, high = term.args
        if term.op == "sum" and low == high:
            return w.tidy(substitute(body, {x: low}))
        with w.supposing(*range_of(term)):
            body = neat(w, body) if not body.ops.isdisjoint(OPERATORS) else _integrand(w, body, x)
        return term.with_args((body, x, w.tidy(low), w.tidy(high)))
    if term.op == "derivative":
        return term.with_args((w.tidy(term.args[0]), term.args[1]))
    if term.op == "add":
        return w.sum(
            *(neat(w, part) if part.op == "neg" or is_unevaluated(part) else w.tidy(part) for part in term.args)
        )
    if term.op == "neg" or (term.op in ("mul", "div", "pow") and is_unevaluated(term)):
        return term.map(lambda part: neat(w, part))
    if term.op in ("div", "pow"):
        return term.map(w.tidy)
    return w.tidy(term) if term.op not in ("E", "P", "Var", "Cov", "call") else term


def is_unevaluated(term: Node) -> bool:
    """Whether it has a sum or an integral of an explicit term."""
    return any(part.op in OPERATORS and "index" not in part.ops for part in term.walk())


def _integrand(w: Working, body: Node, x: Node) -> Node:
    return min((body, w.tidy(body)), key=cost) if body.span is not None else constants_first(w, body, x)


def constants_first(w: Working, term: Node, x: Node) -> Node:
    """The customary form, with a normalizing constant that has factorials in it set apart."""
    constant, moving = map(w.tidy, separate(canonical(term), x))
    return w.tidy(term) if constant.ops.isdisjoint(("factorial", "gamma", "beta")) else w.product(constant, moving)


def factors_of(w: Working, operator: Node) -> tuple[Node, list[Node]]:
    """The constant factor, and the others in canonical form."""
    body, x = w.expanded(operator.args[0]), operator.args[1]
    parts = factors(canonical(body if body.op != "add" else normal_forms.factor(body, w.region(*range_of(operator)))))
    moving = [part for part in parts if x in part.free]
    constant = [part for part in parts if x not in part.free]
    for place, part in enumerate(moving):
        base, exponent = split_power(part)
        if x not in base.free:
            pieces = terms(normal_forms.expand(exponent, w.region()))
            constant.append(base ** make("add", 0, *(piece for piece in pieces if x not in piece.free)))
            moving[place] = canonical(base ** make("add", 0, *(piece for piece in pieces if x in piece.free)))
    return w.tidy(make("mul", 1, *constant)), moving


def scaled(w: Working, constant: Node, term: Node) -> Node:
    """The product, with a dot where the two would run together."""
    if constant != ONE and term.op in ("num", "div", "mul", "neg"):
        return dotted(constant, term)
    return w.product(constant, term)


def checked(w: Working, operator: Node, sides: Iterable[Node], how: Phrase, remark: Phrase | None = None) -> Evaluation:
    """These sides, each of which must have the value of the operator."""
    value, sides = value_of(w, operator), list(sides)
    need(all(w.are_equal(value_of(w, side), value) for side in sides))
    return Evaluation(sides, how, remark or Phrase())
