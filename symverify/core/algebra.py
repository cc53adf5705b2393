"""Exact algebra of real scalars that needs no hypotheses.

Wherever the input is defined, the output is defined and equal to it. The converse fails: x/x becomes 1.
A canonical tree has flat, sorted sums and products with like terms collected, and no neg, div or sqrt.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from symverify.budget import memo, spend
from symverify.core.functions import TABLE, instance, unfolded
from symverify.syntax.tree import (
    COMPARISONS,
    DERIVATIVES,
    EULER,
    FALSE,
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    Node,
    num,
    ordered,
    substitute,
)

MAX_BITS = 40_000
_UNIT, _ZERO = Fraction(1), Fraction(0)

# The signs of left - right that satisfy each comparison.
SATISFYING = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1)}


def terms(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "add" else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "mul" else (node,)


def split_coefficient(node: Node) -> tuple[Fraction, Node]:
    """3*x*y is (3, x*y)."""
    if node.op == "num":
        return node.value, ONE
    if node.op == "mul" and node.args[0].op == "num":
        rest = node.args[1:]
        return node.args[0].value, rest[0] if len(rest) == 1 else Node("mul", rest)
    return _UNIT, node


def split_constant(node: Node) -> tuple[Fraction, Node]:
    """3 + x + y is (3, x + y)."""
    if node.op == "num":
        return node.value, ZERO
    if node.op == "add" and node.args[-1].op == "num":
        rest = node.args[:-1]
        return node.args[-1].value, rest[0] if len(rest) == 1 else Node("add", rest)
    return _ZERO, node


def split_power(node: Node) -> tuple[Node, Node]:
    """x^2 is (x, 2), and exp(x) is (e, x)."""
    if node.op == "pow":
        return node.args[0], node.args[1]
    return (EULER, node.args[0]) if node.op == "exp" else (node, ONE)


def leading_coefficient(node: Node) -> Fraction:
    return split_coefficient(terms(node)[0])[0]


def is_whole(node: Node) -> bool:
    """An integer literal."""
    return node.op == "num" and node.value.denominator == 1


def scale(coefficient: Fraction, node: Node) -> Node:
    """The product, multiplied through a sum."""
    if coefficient is _UNIT or (ratio := coefficient.as_integer_ratio()) == (1, 1):
        return node
    if not ratio[0]:
        return ZERO
    if node.op == "add":
        return Node("add", tuple([scale(coefficient, term) for term in node.args]))
    own, rest = split_coefficient(node)
    own = coefficient if own is _UNIT else own * coefficient
    number = num(own)
    return number if rest == ONE else rest if number is ONE else Node("mul", (number, *factors(rest)))


def negate(node: Node) -> Node:
    return scale(MINUS_ONE.value, node)


def subtract(left: Node, right: Node) -> Node:
    return add(left, negate(right))


def divide(top: Node, bottom: Node) -> Node:
    return mul(top, power(bottom, MINUS_ONE))


def add(*summands: Node) -> Node:
    """The sum of canonical terms."""
    spend(2 * len(summands))
    if len(summands) == 1 and summands[0].op not in ("add", "mul", "num"):
        return summands[0]
    constant = _ZERO
    like: dict[Node, Fraction] = {}
    # A term that has no like is kept as it is, with all that it has worked out.
    alone: dict[Node, Node] = {}
    for summand in summands:
        for term in terms(summand):
            if term.op == "num":
                constant = constant + term.value if constant else term.value
                continue
            coefficient, rest = split_coefficient(term)
            if (known := like.get(rest)) is None:
                like[rest] = coefficient
                if rest.op != "add":
                    alone[rest] = term
            elif rest == INFINITY:
                return Node("add", summands)
            else:
                like[rest] = known + coefficient
                alone.pop(rest, None)
    parts = [alone.get(rest) or scale(like[rest], rest) for rest in ordered(like) if like[rest]]
    if constant or not parts:
        parts.append(num(constant))
    return parts[0] if len(parts) == 1 else Node("add", tuple(parts))


def mul(*multiplicands: Node) -> Node:
    """The product of canonical terms."""
    spend(2 * len(multiplicands))
    coefficient = _UNIT
    like: dict[Node, list[Node]] = {}
    for multiplicand in multiplicands:
        for factor in factors(multiplicand):
            if factor.op != "num":
                like.setdefault(split_power(factor)[0], []).append(factor)
            elif factor is not ONE:
                coefficient = factor.value if coefficient is _UNIT else coefficient * factor.value
    if INFINITY in like and (len(like[INFINITY]) > 1 or not coefficient):
        return Node("mul", multiplicands)
    parts, again = [], False
    for base in ordered(like) if len(like) > 1 else like:
        if len(like[base]) == 1:
            parts.append(like[base][0])
        else:
            merged = power(base, add(*[split_power(factor)[1] for factor in like[base]]))
            again = again or merged.op in ("num", "mul") or split_power(merged)[0] != base
            parts.append(merged)
    if again:
        return mul(num(coefficient), *parts)
    return scale(coefficient, parts[0] if len(parts) == 1 else Node("mul", tuple(parts)) if parts else ONE)


def exact_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """The power, if it is defined, rational and of moderate size."""
    if (base < 0 and exponent.denominator > 1) or (not base and exponent < 0):
        return None
    if base in (0, 1, -1):
        return _UNIT if not exponent or (base == -1 and exponent % 2 == 0) else base
    if abs(exponent.numerator) * max(base.numerator.bit_length(), base.denominator.bit_length()) > MAX_BITS:
        return None
    if exponent.denominator > 1:
        top, bottom = (_root(n, exponent.denominator) for n in base.as_integer_ratio())
        if top is None or bottom is None:
            return None
        base = Fraction(top, bottom)
    return base**exponent.numerator


def _root(n: int, degree: int) -> int | None:
    if n > 1 and degree >= n.bit_length():
        return None
    if degree == 2:
        root = math.isqrt(n)
    else:
        root = 1 << -(-n.bit_length() // degree) if n > 1 else 1
        while root > 1 and (better := ((degree - 1) * root + n // root ** (degree - 1)) // degree) < root:
            root = better
    return root if root**degree == n else None


def power(base: Node, exponent: Node) -> Node:
    """A negative base needs an integer exponent, and 0^0 is 1."""
    if INFINITY in (*factors(base), *factors(exponent)):
        return Node("pow", (base, exponent))
    if exponent == ZERO or base == ONE:
        return ONE
    if base == EULER:
        return apply("exp", exponent)
    if exponent == ONE:
        return base
    if base.op == "exp":
        return apply("exp", mul(base.args[0], exponent))
    if base.op == "num" == exponent.op and (value := exact_power(base.value, exponent.value)) is not None:
        return num(value)
    if base.op == "pow":
        inner = base.args[1]
        if is_whole(exponent) or (inner.op == "num" and not is_whole(inner)):
            return power(base.args[0], mul(inner, exponent))
    if base.op == "mul" and is_whole(exponent):
        return mul(*[power(factor, exponent) for factor in base.args])
    if base.op == "abs" and is_whole(exponent) and exponent.value % 2 == 0:
        return power(base.args[0], exponent)
    return Node("pow", (base, exponent))


def apply(op: str, *args: Node) -> Node:
    """A function of the table at canonical arguments."""
    x, row = args[-1], TABLE[op]
    if op in ("min", "max"):
        return _extreme(op, args)
    if op in ("sqrt", "root", "mod") or (op == "log" and len(args) == 2):
        return canonical(unfolded(Node(op, args)) or x)
    if op == "polygamma" and args[0] == ZERO:
        return apply("digamma", x)
    if all(arg.op == "num" for arg in args) and (value := exact_value(op, *[arg.value for arg in args])) is not None:
        return num(value)
    if row.parity and leading_coefficient(x) < 0:
        return scale(Fraction(row.parity), apply(op, negate(x)))
    if row.values and not x.free and x in _values(op):
        return _values(op)[x]
    if (op, x.op) in (("log", "exp"), ("exp", "log"), ("erf", "erfinv"), ("erfinv", "erf"), ("tan", "atan")):
        return x.args[0]
    if op == "abs" and x.op in ("abs", "exp"):
        return x
    return Node(op, args)


@memo
def _values(op: str) -> dict[Node, Node]:
    def plain(text: str) -> Node:
        return Node("exp", (ONE,)) if text == "E" else canonical(instance(text))

    return {plain(x): plain(value) for x, value in TABLE[op].values.items()}


def exact_value(op: str, *args: Fraction) -> Fraction | None:
    """The value of a function that is rational at these arguments."""
    x = args[0]
    if op == "abs":
        return abs(x)
    if op in ("sign", "floor", "ceil"):
        return Fraction((x > 0) - (x < 0) if op == "sign" else math.floor(x) if op == "floor" else math.ceil(x))
    if op in ("gamma", "factorial", "harmonic") and x.denominator == 1 and (op == "gamma") <= x <= 2000:
        if op == "harmonic":
            return sum((Fraction(1, k + 1) for k in range(int(x))), _ZERO)
        return Fraction(math.factorial(int(x) - (op == "gamma")))
    if op == "binomial" and args[1].denominator == 1:
        k = int(args[1])
        if k < 0 or (x.denominator == 1 and 0 <= x < k):
            return _ZERO
        if x.denominator == 1 and x >= 0 and min(k, int(x) - k) * x.numerator.bit_length() <= 4 * MAX_BITS:
            return Fraction(math.comb(int(x), k))
        if k <= 200:
            return math.prod((x - i for i in range(k)), start=_UNIT) / math.factorial(k)
    if len(args) == 1 and TABLE[op].values and (value := _values(op).get(num(x))) is not None and value.op == "num":
        return value.value
    return None


def _extreme(op: str, args: Iterable[Node]) -> Node:
    parts = {part for arg in args for part in (arg.args if arg.op == op else (arg,))}
    numbers = [part.value for part in parts if part.op == "num"]
    kept = [num(max(numbers) if op == "max" else min(numbers))] if numbers else []
    kept += ordered(part for part in parts if part.op != "num")
    return kept[0] if len(kept) == 1 else Node(op, tuple(kept))


def _piecewise(args: tuple[Node, ...]) -> Node:
    kept: list[Node] = []
    for value, condition in zip(args[::2], args[1::2], strict=True):
        if condition != FALSE:
            kept += [value, condition]
        if condition == TRUE:
            break
    return kept[0] if kept[1:] == [TRUE] else Node("piecewise", tuple(kept or args))


def _connective(op: str, args: tuple[Node, ...]) -> Node:
    absorbing, neutral = (FALSE, TRUE) if op == "and" else (TRUE, FALSE)
    kept = tuple(dict.fromkeys(arg for arg in args if arg != neutral))
    return absorbing if absorbing in kept else Node(op, kept) if kept[1:] else kept[0] if kept else neutral


@memo
def canonical(node: Node) -> Node:
    """The canonical form of a term or a formula. Other operators are kept, with canonical arguments."""
    op = node.op
    if not node.args:
        return Node("exp", (ONE,)) if node == EULER else num(node.value) if op == "num" else node
    if op == "pow" and node.args[0] == EULER:
        return apply("exp", canonical(node.args[1]))
    args = tuple([canonical(arg) for arg in node.args])
    if op == "add":
        return add(*args)
    if op == "mul":
        return mul(*args)
    if op == "neg":
        return negate(args[0])
    if op == "div":
        return divide(*args)
    if op == "pow":
        return power(*args)
    if op == "sqrt":
        return power(args[0], HALF)
    if op in TABLE:
        return apply(op, *args)
    if op == "indicator":
        return _piecewise((ONE, args[0], ZERO, TRUE))
    if op == "piecewise":
        return _piecewise(args)
    if op in COMPARISONS and args[0].op == args[1].op == "num":
        left, right = args[0].value, args[1].value
        return TRUE if (left > right) - (left < right) in SATISFYING[op] else FALSE
    if op in ("and", "or"):
        return _connective(op, args)
    if op == "at" and (args[0].ops.isdisjoint(DERIVATIVES) or (args[2].op == "sym" and args[2] not in args[0].free)):
        return canonical(substitute(args[0], {args[1]: args[2]}))
    return Node(op, args, node.name)


def at(node: Node, x: Node, value: Node) -> Node:
    """The canonical value at x = value."""
    return canonical(substitute(node, {x: value}))
