"""The one rigorous evaluator: a formula as written, at a point, exactly where possible and else in Arb balls."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import TypeAlias, TypeVar

from flint import arb, ctx

from symverify.budget import memo, spend
from symverify.core.algebra import MAX_BITS, SATISFYING, exact_power, exact_value
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, own_condition, smoothness
from symverify.core.functions import ARGUMENTS, BINOMIAL, TABLE, instance, unfolded
from symverify.core.logic import elementary, involves_infinity
from symverify.numeric.balls import Ball, Imprecise, Real, Undefined, Unknown, ball, ends, finite, sign, whole_power
from symverify.syntax.tree import EULER, FALSE, INTEGERS, PI, REALS, TRUE, Node, num, substitute

T = TypeVar("T")
Point: TypeAlias = Mapping[Node, "Node | int | Real"]
# Values for the operators that belong to higher layers, and for entries of unknown functions: (node, point) -> value.
Operators: TypeAlias = Callable[[Node, Point], Real]

PRECISIONS = (80, 320, 2560)
MAX_TERMS = 20_000
_BY_GAMMA = instance(BINOMIAL)


def evaluate(node: Node, point: Point | None = None, bits: int = 128, operators: Operators | None = None) -> Real:
    """A Fraction, or a ball that holds the value. Raises Undefined or Unknown.

    A point maps symbols, and entries such as x_3 or f(2), to closed terms, rationals or balls.
    """
    with ctx.workprec(bits):
        return _Evaluator(point or {}, operators).value(node)


def truth(
    formula: Node,
    point: Point | None = None,
    operators: Operators | None = None,
    precisions: Iterable[int] = PRECISIONS,
) -> bool:
    """Whether a formula holds, with more bits as needed. Raises Undefined or Unknown."""
    evaluator = _Evaluator(point or {}, operators)
    return refined(lambda: evaluator.truth(formula), precisions)


def holds(
    formula: Node,
    point: Point | None = None,
    operators: Operators | None = None,
    precisions: Iterable[int] = PRECISIONS,
) -> bool | None:
    """True or False for certain, and None if that cannot be told. An undefined formula does not hold."""
    try:
        return truth(formula, point, operators, precisions)
    except Undefined:
        return False
    except Unknown:
        return None


def refined(compute: Callable[[], T], precisions: Iterable[int] = PRECISIONS) -> T:
    for bits in precisions:
        try:
            with ctx.workprec(bits):
                return compute()
        except Imprecise:
            continue
    raise Imprecise


def enclosure(node: Node, digits: int = 30, operators: Operators | None = None) -> tuple[Fraction, Fraction]:
    """Rationals around a closed term that agree to so many significant digits."""

    def narrow() -> tuple[Fraction, Fraction]:
        low, high = ends(_Evaluator({}, operators).value(node))
        if (high - low) * 10 ** (digits + 1) > abs(low):
            raise Imprecise
        return low, high

    return refined(narrow, (4 * digits + bits for bits in (32, *PRECISIONS[1:])))


class _Evaluator:
    def __init__(self, point: Point, operators: Operators | None, bound: frozenset[Node] = frozenset()) -> None:
        self.point, self.operators, self.bound = point, operators, bound

    def moved(self, x: Node, value: Real) -> "_Evaluator":
        return _Evaluator({**self.point, x: value}, self.operators, self.bound | {x})

    def value(self, node: Node) -> Real:
        op = node.op
        if op == "num":
            return node.value
        spend(1 + ctx.prec // 64)
        if node in self.point and (op == "sym" or self.bound.isdisjoint(node.free)):
            given = self.point[node]
            if isinstance(given, Node):
                return _Evaluator({}, self.operators).value(given)
            return Fraction(given) if isinstance(given, int) else given
        if op in _RULES:
            return _RULES[op](self, node)
        if op in TABLE:
            return _function(node, [self.value(arg) for arg in node.args])
        return self.foreign(node)

    def foreign(self, node: Node) -> Real:
        if self.operators is None:
            raise Unknown
        value = self.operators(node, self.point)
        return value if type(value) is Fraction else finite(value)

    def truth(self, formula: Node) -> bool:
        op, args = formula.op, formula.args
        if op in SATISFYING and (formula := elementary(formula)).op == op:
            left, right = self.value(args[0]), self.value(args[1])
            return (0 if args[0] == args[1] else _compare(left, right)) in SATISFYING[op]
        if op in ("and", "or"):
            return self.connective(args, op == "or")
        if op in ("in", "notin") and args[1] == INTEGERS:
            return _is_integer(self.value(args[0])) == (op == "in")
        if op == "in" and args[1] == REALS and args[0].op not in ("sym", "index", "tuple"):
            self.value(args[0])
        if formula in (TRUE, FALSE):
            return formula == TRUE
        if (reduced := elementary(formula)) != formula:
            return self.truth(reduced)
        raise Unknown

    def connective(self, parts: Iterable[Node], decisive: bool) -> bool:
        """A part that is undefined, or cannot be told, does not matter if another settles the whole."""
        doubt: ArithmeticError | None = None
        for part in parts:
            try:
                if self.truth(part) == decisive:
                    return decisive
            except (Unknown, Undefined) as error:
                doubt = doubt if isinstance(doubt, Unknown) else error
        if doubt is not None:
            raise doubt
        return not decisive

    def constant(self, node: Node) -> Real:
        if node not in (PI, EULER):
            raise Unknown
        return arb.pi() if node == PI else arb.const_e()

    def entry(self, node: Node) -> Real:
        """An unknown sequence or function is looked up at its exact arguments."""
        arguments = [self.value(arg) for arg in node.args[1:]]
        if any(type(argument) is not Fraction for argument in arguments):
            raise Unknown
        key = node.with_args([node.args[0], *map(num, arguments)])
        return self.value(key) if key in self.point else self.foreign(key)

    def piecewise(self, node: Node) -> Real:
        for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
            if self.truth(condition):
                return self.value(value)
        raise Undefined

    def finite_range(self, node: Node) -> Real:
        body, k = node.args[:2]
        try:
            low, high = self.value(node.args[2]), self.value(node.args[3])
        except Unknown:
            return self.foreign(node)
        if not all(type(end) is Fraction and end.denominator == 1 for end in (low, high)):
            raise Unknown
        if high - low > MAX_TERMS:
            return self.foreign(node)
        values = (self.moved(k, Fraction(i)).value(body) for i in range(int(low), int(high) + 1))
        return reduce(_plus, values, Fraction(0)) if node.op == "sum" else reduce(_times, values, Fraction(1))

    def differentiate(self, node: Node) -> Real:
        body, x = node.args
        while body.op == "derivative":
            self.differentiate(body)
            body = _formal(body)
        self.value(body)
        if "derivative" in (formal := derivative(body, x)).ops:
            return self.foreign(node)
        if not all(self.truth(condition) for condition in smoothness(body, x)):
            return self.foreign(node)
        return self.value(formal)


def _formal(node: Node) -> Node:
    return derivative(_formal(node.body), node.variable) if node.op == "derivative" else node


def _bounded(value: Fraction) -> Real:
    return ball(value) if value.numerator.bit_length() + value.denominator.bit_length() > MAX_BITS else value


def _plus(a: Real, b: Real) -> Real:
    return _bounded(a + b) if type(a) is type(b) is Fraction else ball(a) + ball(b)


def _times(a: Real, b: Real) -> Real:
    if type(a) is type(b) is Fraction:
        return _bounded(a * b)
    return Fraction(0) if a == 0 or b == 0 else ball(a) * ball(b)


def _compare(a: Real, b: Real) -> int:
    return sign(a - b if type(a) is type(b) is Fraction else ball(a) - ball(b))


def _is_integer(value: Real) -> bool:
    if type(value) is Fraction:
        return value.denominator == 1
    exact = bool(ball(value).is_integer())
    if ball(value).contains_integer() and not exact:
        raise Imprecise
    return exact


def _power(base: Real, exponent: Real) -> Real:
    if type(base) is type(exponent) is Fraction and (exact := exact_power(base, exponent)) is not None:
        return exact
    if type(exponent) is Fraction and exponent.denominator == 1:
        if exponent < 0 and sign(base) == 0:
            raise Undefined
        return whole_power(ball(base), int(exponent)) if exponent else Fraction(1)
    if sign(base) > 0:
        return Fraction(1) if base == 1 else finite(ball(base) ** ball(exponent))
    if sign(base) == 0 and sign(exponent) >= 0:
        return Fraction(1 - sign(exponent))
    if sign(base) < 0 and _is_integer(exponent):
        return _power(base, ends(exponent)[0])
    raise Undefined


@memo
def _generic(op: str, count: int) -> tuple[Node, Node | None]:
    """A function's domain and definition, at the arguments of the table."""
    node = Node(op, ARGUMENTS[:count])
    return own_condition(node), unfolded(node)


def _function(node: Node, args: list[Real]) -> Real:
    op, row, x = node.op, TABLE[node.op], args[0]
    if op in ("min", "max"):
        return reduce(lambda a, b: _extreme(a, b, 1 if op == "max" else -1), args)
    condition, definition = _generic(op, len(args))
    inner = _Evaluator(dict(zip(ARGUMENTS, args, strict=False)), None)
    if condition != TRUE and not inner.truth(condition):
        raise Undefined
    if all(type(arg) is Fraction for arg in args) and (exact := exact_value(op, *args)) is not None:
        return exact
    if op == "abs":
        return abs(x)
    if op == "sign":
        return Fraction(sign(x))
    if op == "floor":
        if (whole := ball(x).floor().unique_fmpz()) is None or whole.bit_length() > MAX_BITS:
            raise Imprecise
        return Fraction(int(whole))
    if op == "binomial":
        definition = _BY_GAMMA if inner.truth(instance(row.continuous)) else None
    if row.ball is not None and not (op == "log" and len(args) == 2):
        spend(row.units and row.units * _series_length(args))
        return finite(row.ball(*map(ball, args)))
    if definition is None:
        raise Unknown
    return inner.value(definition)


def _series_length(args: list[Real]) -> int:
    """Beyond one word of precision, Arb's hypergeometric series grow with their parameters."""
    words, size = ctx.prec // 64, min(1e9, max(float(ball(x).abs_upper()) for x in args[:-1] or args))
    return int(1 + words + max(words - 1, 0) * size / 200)


def _extreme(a: Real, b: Real, direction: int) -> Real:
    try:
        return a if _compare(a, b) == direction else b
    except Imprecise:
        return ball(a).max(ball(b)) if direction > 0 else ball(a).min(ball(b))


def _bracket(side: Callable[[Fraction], int], low: "Real | None", high: "Real | None") -> tuple[Fraction, Fraction]:
    """Rationals around the zero of a function that rises through it. It may be undefined at the ends, or None."""
    first, last = (None if end is None else ends(end)[i] for end, i in ((low, 1), (high, 0)))
    here = (
        (first + last) / 2
        if first is not None and last is not None
        else Fraction((first or last or 0) + (last is None) - (first is None))
    )
    if not (direction := -side(here)):
        return here, here
    end = last if direction > 0 else first
    for k in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 1024):
        there = here + direction * 2**k if end is None else end + (here - end) / 2**k
        if side(there) != -direction:
            return min(here, there), max(here, there)
    raise Unknown


@memo
def _zero(node: Node, bits: int) -> Ball:
    """Interval Newton steps where the derivative keeps its sign, and bisection elsewhere."""
    body, x = node.args[:2]
    deriv, wide = derivative(body, x), 2 * bits

    def side(t: Fraction) -> int:
        return refined(lambda: sign(_Evaluator({x: t}, None).value(body)), (wide, 4 * wide))

    if node.args[2].op == node.args[3].op == "num" and all(
        holds(c, {x: end}) for c in conditions(body) for end in node.args[2:]
    ):
        low, high = node.args[2].value, node.args[3].value
    else:
        low, high = _bracket(
            side, *[None if involves_infinity(end) else evaluate(end, bits=wide) for end in node.args[2:]]
        )
    start = side(low)
    if start == 0 or side(high) == 0:
        return ball(low if start == 0 else high)
    if start == side(high):
        raise Unknown
    for _ in range(4 * bits):
        if (high - low) * 2**bits <= abs(low):
            break
        middle = (low + high) / 2
        with ctx.workprec(wide):
            whole = _Evaluator({x: ball(low).union(ball(high))}, None)
            try:
                if not all(map(whole.truth, smoothness(body, x))):
                    raise Unknown
                step = _times(evaluate(body, {x: middle}, wide), _power(whole.value(deriv), Fraction(-1)))
                left, right = ends(ball(middle) - ball(step))
                if min(right, high) - max(left, low) < (high - low) / 2:
                    low, high = max(left, low), min(right, high)
                    continue
            except (Unknown, Undefined):
                pass
        if (found := side(middle)) == 0:
            return ball(middle)
        low, high = (middle, high) if found == start else (low, middle)
    return ball(low).union(ball(high))


def _zero_at(self: _Evaluator, node: Node) -> Real:
    values = {x: given if isinstance(given := self.point.get(x), Node) else self.value(x) for x in node.free}
    if not all(isinstance(value, Fraction | Node) for value in values.values()):
        raise Unknown
    return _zero(substitute(node, {x: v if isinstance(v, Node) else num(v) for x, v in values.items()}), ctx.prec)


_RULES: dict[str, Callable[[_Evaluator, Node], Real]] = {
    "add": lambda self, node: reduce(_plus, map(self.value, node.args)),
    "mul": lambda self, node: reduce(_times, map(self.value, node.args)),
    "neg": lambda self, node: -self.value(node.args[0]),
    "div": lambda self, node: _times(self.value(node.args[0]), _power(self.value(node.args[1]), Fraction(-1))),
    "pow": lambda self, node: (
        _function(Node("exp"), [self.value(node.args[1])])
        if node.args[0] == EULER
        else _power(*map(self.value, node.args))
    ),
    "indicator": lambda self, node: Fraction(self.truth(node.args[0])),
    "at": lambda self, node: self.moved(node.args[1], self.value(node.args[2])).value(node.args[0]),
    "const": _Evaluator.constant,
    "index": _Evaluator.entry,
    "call": _Evaluator.entry,
    "piecewise": _Evaluator.piecewise,
    "sum": _Evaluator.finite_range,
    "product": _Evaluator.finite_range,
    "derivative": _Evaluator.differentiate,
    "zero": _zero_at,
}
