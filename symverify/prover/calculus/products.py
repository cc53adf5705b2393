"""The value of a product."""

from symverify.core import calculus_rules as rules
from symverify.core.algebra import apply, at, canonical, is_whole, mul, negate, power
from symverify.core.no_method import NoMethod
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import line, powers_of
from symverify.prover.calculus.hypergeometric import defined_power
from symverify.prover.calculus.pieces import Nonexistent, Piece, pieces
from symverify.prover.calculus.sums import LONG, SHORT, by_arithmetic, listed, summation, written_out
from symverify.prover.limits import approach, infinite
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import EULER, INFINITY, INTEGERS, Node, fresh, make


def product(body: Node, over: Range, given: Provisos) -> Node:
    """The closed form of the product. Raises Nonexistent if it has no value, and else NoMethod if none is found."""
    whole = make("product", body, *over[:3])
    if infinite(over.low) or infinite(over.high) < 0:
        raise NoMethod
    if not over.finite:
        return _infinite(whole, over, given)
    if (value := by_arithmetic(whole, given)) is not None:
        return value
    if (parts := listed(body, over, SHORT)) is not None:
        return written_out("product", parts, whole, given)
    steps = given.aside()
    try:
        value = given.simplify(mul(*[_on_piece(piece, steps) for piece in pieces(body, over, steps)]))
    except NoMethod as failure:
        if isinstance(failure, Nonexistent) or not whole.free or (parts := listed(body, over, LONG)) is None:
            raise
        return written_out("product", parts, whole, given)
    given.cite(steps.conclude(rules.ProductOfFactors(), make("eq", whole, value)))
    return value


def _infinite(whole: Node, over: Range, given: Provisos) -> Node:
    n, steps = fresh("N", whole, *given.facts), given.aside()
    integer = make("in", n, INTEGERS)
    partial = product(whole.args[0], over.between(over.low, n), steps.under(integer, make("ge", n, over.low + SHORT)))
    value, proof = approach(partial, n, INFINITY, "", steps.under(integer))
    if infinite(value):
        raise Nonexistent("diverges", value)
    steps.cite(proof)
    given.cite(steps.conclude(rules.PartialProducts(), make("eq", whole, value)))
    return value


def _on_piece(piece: Piece, given: Provisos) -> Node:
    over, k = piece.over, piece.over.x
    if (parts := listed(piece.body, over, SHORT)) is not None:
        return mul(*map(canonical, parts))
    values, rest = [], []
    for base, exponent in powers_of(factor(piece.body, piece.given.facts)).items():
        if k not in base.free:
            total = summation(exponent, over, given)
            values.append(apply("exp", total) if base == EULER else defined_power(base, total, given))
        elif is_whole(exponent) and line(base, k) is not None:
            values.append(defined_power(_linear(base, over, given), exponent, given))
        else:
            rest.append(power(base, exponent))
    if rest:
        piece.given.require(make("gt", mul(*rest), 0))
        values.append(apply("exp", summation(apply("log", mul(*rest)), over, given)))
    return mul(*values)


def _linear(base: Node, over: Range, given: Provisos) -> Node:
    slope, count = (line(base, over.x) or (base,))[0], over.length
    given.require(make("ne", slope, 0))
    first, last = (given.simplify(canonical(at(base, over.x, end) / slope)) for end in (over.low, over.high))
    if given.holds(make("lt", last, 0)):
        slope, first = negate(slope), negate(last)
    elif not given.holds(make("gt", first, 0)):
        return canonical(slope**count * make("factorial", count) * make("binomial", last, count))
    return canonical(slope**count * make("gamma", first + count) / make("gamma", first))
