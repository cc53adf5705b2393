"""A density as its author or its law writes it, and its logarithm and kernel with that shape kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symverify.calculation.recognition import cells_of
from symverify.calculation.stated_laws import Factor, Model, read
from symverify.calculation.worksheet import Obstacle
from symverify.core.algebra import canonical, factors, terms
from symverify.core.derivative import derivative
from symverify.core.named_laws import POINT, Law, law_of
from symverify.solutions.methods.working import Inapplicable, Link, Working, dotted, eq, need, required
from symverify.syntax.tree import EULER, ONE, ZERO, Facts, Node, make, num

_LONGEST_STEP = 50


class Density(NamedTuple):
    """Or the masses, at `x`, where they are not zero."""

    x: Node
    formula: Node
    support: Facts
    discrete: bool
    law: Law | None

    @property
    def word(self) -> str:
        return "mass function" if self.discrete else "density"


def model_of(w: Working) -> Model:
    try:
        return read(w.verdict.facts)
    except Obstacle:
        raise Inapplicable from None


def density(w: Working, variable: Node, x: Node) -> Density:
    """Of a variable, of a term of a sample, or of a named law."""
    if variable.op == "law":
        law = required(law_of(variable.map(w.tidy)))
        return _of(Factor((POINT,), cells_of(law, POINT), law.discrete, law), x)
    model = model_of(w)
    samples = (sample.one for sample in model.samples if sample.head in (variable, *variable.args[:1]))
    return _of(required(model.factor_of(variable) or next(samples, None)), x)


def _of(factor: Factor, x: Node) -> Density:
    need(len(factor.cells) == 1 == len(factor.names))
    cell = factor.renamed({factor.names[0]: x}).cells[0]
    return Density(x, without_units(cell.weight), cell.conditions, factor.discrete, factor.law)


def without_units(term: Node) -> Node:
    """Without the zeros, ones and double fractions that putting values in a formula leaves."""
    term = term.map(without_units)
    if term.op == "add" and len(kept := [part for part in term.args if part not in (ZERO, -ZERO)]) < len(term.args):
        return Working.sum(*kept)
    if term.op == "mul" and ONE in term.args:
        return Working.product(*term.args)
    if term.op in ("pow", "div") and term.args[1] == ONE:
        return term.args[0]
    if term.op == "mul" and len(term.args) > 1 and term.args[-1].op == "div" and term.args[-1].args[0] == ONE:
        return Working.product(*term.args[:-1]) / term.args[-1].args[1]
    if term.op == "div" and term.args[0].op == "exp" and term.args[1].op == "sqrt":
        return Working.product(without_units(1 / term.args[1]), term.args[0])
    if term.op == "div" and term.args[0] == ONE and term.args[1].op == "sqrt" and term.args[1].args[0].op == "div":
        return make("sqrt", make("div", *term.args[1].args[0].args[::-1]))
    if term.op == "div" and term.args[1].op == "div":
        return Working.product(term.args[1].args[1], term.args[0]) / term.args[1].args[0]
    return term


def powers(term: Node, exponent: Node = ONE) -> Iterator[tuple[Node, Node]]:
    """Each factor as a base and its exponent, with the bases as they are written."""
    if term.op == "mul":
        yield from (pair for part in term.args for pair in powers(part, exponent))
    elif term.op == "div":
        yield from (*powers(term.args[0], exponent), *powers(term.args[1], -exponent))
    elif term.op == "sqrt":
        yield term.args[0], exponent / 2
    elif term.op == "pow":
        yield term.args[0], exponent * term.args[1]
    elif term != ONE:
        yield term, exponent


def logarithm(w: Working, formula: Node, x: Node, *given: Node) -> dict[Node, Node]:
    """As the weight of each function of x in it. The function 1 comes first."""
    weights: dict[Node, Node] = {ONE: ZERO}
    for base, exponent in powers(formula):
        inner = [(base.args[0], exponent)] if base.op == "exp" else [(exponent, make("log", base))]
        if base == EULER:
            inner = [(exponent, ONE)]
        for first, second in inner:
            # An exponent such as n - x is kept whole, as the weight of one logarithm.
            for part in (term * second for term in ([first] if second.op == "log" else _terms(first, x))):
                pairs = [(b, canonical(e)) for b, e in _signed(part)]
                moving = w.product(*(b if e == ONE else b**e for b, e in pairs if x in b.free | e.free))
                fixed = make("mul", 1, *(b**e for b, e in pairs if x not in b.free | e.free))
                weights[moving] = weights.get(moving, ZERO) + fixed
    found = {function: w.tidy(weight, *given) for function, weight in weights.items()}
    need(w.are_equal(make("log", formula), combination(w, found), *given))
    return {function: weight for function, weight in found.items() if weight != ZERO}


def _terms(term: Node, x: Node) -> Sequence[Node]:
    """A sum is taken apart if it has x in it."""
    if term.op == "add" and x in term.free:
        return [own for part in term.args for own in _terms(part, x)]
    if term.op in ("neg", "mul") and x in term.free:
        place = next(k for k, part in enumerate(term.args) if x in part.free)
        return [
            term.with_args((*term.args[:place], own, *term.args[place + 1 :])) for own in _terms(term.args[place], x)
        ]
    return [term]


def _signed(term: Node) -> Iterator[tuple[Node, Node]]:
    for base, exponent in powers(term):
        if base.op == "neg":
            yield from ((num(-1), exponent), *((b, e * exponent) for b, e in _signed(base.args[0])))
        else:
            yield base, exponent


def combination(w: Working, weights: dict[Node, Node], values: dict[Node, Node] | None = None) -> Node:
    """The sum of each function times its weight, perhaps with `values` in the places of the functions."""
    parts: list[Node] = []
    for key, weight in weights.items():
        function = (values or {}).get(key, key)
        if function in (ONE, ZERO):
            parts += terms(weight) if function == ONE else ()
            continue
        is_negative = (
            weight.op == "neg"
            or weight.value < 0
            or (weight.op == "add" and all(part.op == "neg" for part in weight.args))
        )
        size = w.tidy(canonical(-weight)) if is_negative else weight
        if size.op == "div" and function.op not in ("sum", "log") and "div" not in function.ops:
            part = w.product(size.args[0], function) / size.args[1]
        elif values and size != ONE and size.op != "log":
            part = dotted(size, function)
        else:
            part = w.product(*((function, size) if size.op == "log" and function.op != "log" else (size, function)))
        parts.append(-part if is_negative else part)
    return w.sum(*sorted(parts, key=lambda part: part is not next((p for p in parts if p.op != "neg"), None)))


def termwise_derivative(w: Working, term: Node, x: Node, *given: Node) -> Node:
    """Each term of a sum stays a term and keeps its constant factor, as when it is done by hand."""
    derivs = []
    for part in (part for part in terms(term) if x in part.free):
        sign, size = (-1, part.args[0]) if part.op == "neg" else (1, part)
        top, bottom = size.args if size.op == "div" else (size, ONE)
        constant = [own for own in factors(top) if x not in own.free and own.op in ("add", "sum")]
        rest = make("mul", sign, *(own for own in factors(top) if own not in constant)) / bottom
        derivs.append(combination(w, {w.product(*constant): w.tidy(derivative(rest, x), *given)}))
    return w.sum(*derivs)


def by_terms_first(w: Working, term: Node, deriv: Node, x: Node, *given: Node) -> list[Link]:
    """The links to a derivative. Where its terms have been combined, they are first shown apart."""
    apart = termwise_derivative(w, term, x, *given)
    is_combined = term.op == "add" and canonical(apart) != canonical(deriv) and apart.size < _LONGEST_STEP
    return [eq(apart), eq(deriv)] if is_combined else [eq(deriv)]


def kernel(w: Working, formula: Node, x: Node) -> Node:
    """The factors that depend on x."""
    parts = []
    for base, exponent in powers(formula):
        if x in base.free | exponent.free:
            power = w.tidy(exponent)
            parts.append(
                base if power == ONE else make("exp", w.tidy(power * base.args[0])) if base.op == "exp" else base**power
            )
    return w.product(*parts)
