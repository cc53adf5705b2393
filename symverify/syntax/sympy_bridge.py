"""SymPy objects to trees and back."""

import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import sympy as sp

from symverify.syntax.errors import InputError
from symverify.syntax.numbers import short_decimal
from symverify.syntax.plain import spell
from symverify.syntax.spelling import SYMPY_NAMES, SpellingError, application
from symverify.syntax.tree import (
    COMPARISONS,
    EULER,
    FALSE,
    FUNCTIONS,
    INFINITY,
    INTEGERS,
    NATURALS,
    PI,
    REALS,
    TRUE,
    Facts,
    Node,
    all_of,
    make,
    num,
    sym,
)

_CONSTANTS = {sp.pi: PI, sp.E: EULER, sp.oo: INFINITY, sp.true: TRUE, sp.false: FALSE}
_CONSTANTS |= {sp.S.Reals: REALS, sp.S.Integers: INTEGERS, sp.S.Naturals: NATURALS, sp.S.EmptySet: make("set")}
_SYMPY_CONSTANTS = {node: constant for constant, node in _CONSTANTS.items()}
_CONSTANTS |= {-sp.oo: -INFINITY, sp.EulerGamma: -make("digamma", 1), sp.GoldenRatio: (1 + make("sqrt", 5)) / 2}
_CONSTANTS[sp.S.Naturals0] = make("intersection", INTEGERS, make("interval", 0, INFINITY, name="[)"))
_CONTAINERS = {"Add": "add", "Tuple": "tuple", "ExprCondPair": "tuple", "Intersection": "intersection"}
_CONTAINERS |= {"Complement": "setminus", "ProductSet": "cartesian", "Indexed": "index"}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
# Each assumption, and how a real number compares with 0 if it is true and if it is false.
_SIGNS = (
    ("zero", "eq", "ne"),
    ("positive", "gt", "le"),
    ("negative", "lt", "ge"),
    ("nonnegative", "ge", "lt"),
    ("nonpositive", "le", "gt"),
)


def name_of(symbol: Any) -> str:
    r"""`Symbol(r"\theta")` and `Symbol("θ")` are theta. Two Dummies are different even when they print alike."""
    name = str(symbol.name)
    if isinstance(symbol, sp.Dummy):
        return f"{name}_{symbol.dummy_index}"
    name = re.sub(r"_\{(\w+)\}$", r"_\1", name)
    # SymPy spells lambda without its b, and LaTeX's accents are kept around the bare name, as in \hat{theta}.
    name = re.sub(r"^lamda(?=$|_)", "lambda", re.sub(r"\{\\([a-zA-Z]+)\}", r"{\1}", name))
    return name[1:] if name.startswith("\\") and name[1:].partition("_")[0].isalpha() else spell(name)


def symbols_in(*objects: Any) -> dict[str, Any]:
    """The caller's symbols by name."""
    found: dict[str, Any] = {}
    for item in objects:
        for symbol in sorted(item.atoms(sp.Symbol), key=str) if isinstance(item, sp.Basic) else ():
            if found.setdefault(name_of(symbol), symbol) != symbol:
                raise InputError(f"two different symbols are named {symbol}: create it once, with its assumptions")
    return found


def declared(symbols: Mapping[str, Any], *objects: Any) -> Facts:
    """What the symbols' own assumptions say, and those of the functions and indexed bases in the objects."""
    kinds = (sp.Indexed, sp.core.function.AppliedUndef)
    entries = {entry for item in objects if isinstance(item, sp.Basic) for entry in item.atoms(*kinds)}
    labels = {entry.base.label for entry in entries if isinstance(entry, sp.Indexed)}
    terms = [*(symbol for symbol in symbols.values() if symbol not in labels), *sorted(entries, key=str)]
    return tuple(fact for term in terms for fact in _assumed(term))


def _assumed(term: Any) -> Iterator[Node]:
    x, real = from_sympy(term), term.is_extended_real
    if real is False or (term.is_complex and not real) or term.is_infinite or not term.is_commutative:
        raise InputError(f"{term} is not a real symbol")
    vague_parity = term.is_integer is None and False in (term.is_even, term.is_odd)
    if (
        term.is_prime
        or term.is_composite
        or term.is_irrational
        or vague_parity
        or (term.is_algebraic and not term.is_integer)
    ):
        raise InputError(f"{term} has an assumption that cannot be used; keep to signs, integers and parity")
    if term.is_integer is not None:
        yield make("in" if term.is_integer else "notin", x, INTEGERS)
    if term.is_even or term.is_odd:
        yield make("in", (x if term.is_even else x - 1) / 2, INTEGERS)
    # Every symbol is real here, so one that is not positive is at most 0.
    granted = [op for word, op, _ in _SIGNS if getattr(term, "is_zero" if word == "zero" else f"is_extended_{word}")]
    denied = [op for word, _, op in _SIGNS if getattr(term, f"is_{word}") is False]
    yield from (make(op, x, 0) for op in granted[:1] or denied)


def from_sympy(expr: Any) -> Node:
    if isinstance(expr, sp.Symbol):
        return sym(name_of(expr))
    if isinstance(expr, sp.Rational):
        return _signed(num(abs(Fraction(int(expr.p), int(expr.q)))), expr.p < 0)
    if isinstance(expr, sp.Float):
        return _signed(
            short_decimal(abs(Fraction(*map(int, sp.Rational(expr).as_numer_denom()))), expr._prec), expr < 0
        )
    if isinstance(expr, sp.MatrixBase):
        return make("matrix", *(make("tuple", *map(from_sympy, row)) for row in expr.tolist()))
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if isinstance(expr, sp.Mul):
        return _product(expr)
    if isinstance(expr, sp.Pow) and expr.exp.is_Rational and expr.exp < 0:
        return 1 / from_sympy(expr.base if expr.exp == -1 else sp.Pow(expr.base, -expr.exp, evaluate=False))
    if isinstance(expr, sp.Pow) and expr.exp is sp.S.Half:
        return make("sqrt", from_sympy(expr.base))
    if isinstance(expr, sp.Interval):
        brackets = "[("[bool(expr.left_open)] + "])"[bool(expr.right_open)]
        return make("interval", from_sympy(expr.start), from_sympy(expr.end), name=brackets)
    if isinstance(expr, sp.Range) and expr.step == 1:
        return make("intersection", INTEGERS, from_sympy(sp.Interval(expr.inf, expr.sup)))
    if isinstance(expr, sp.IndexedBase):
        return from_sympy(expr.label)
    if isinstance(expr, sp.Limit):
        return _applied(expr, [*map(from_sympy, expr.args[:3]), Node("text", name=str(expr.args[3]))])
    if isinstance(expr, sp.Heaviside) and expr.args[1] != sp.S.Half:
        return from_sympy(expr.rewrite(sp.Piecewise))
    if isinstance(expr, sp.Heaviside):
        return _applied(expr, [from_sympy(expr.args[0])])
    return _applied(expr, [from_sympy(arg) for arg in (_terms(expr) if isinstance(expr, sp.Add) else expr.args)])


def _terms(total: Any) -> list[Any]:
    """As SymPy prints them, but with no numerical evaluation, which can hang."""
    return sorted(total.args, key=lambda term: (term.could_extract_minus_sign(), term.is_number))


def _signed(node: Node, negative: bool) -> Node:
    return -node if negative else node


def _product(expr: Any) -> Node:
    top, bottom, negative = [], [], False
    for factor in map(from_sympy, expr.args):
        if factor.op == "neg":
            factor, negative = factor.args[0], not negative
        if factor.op == "div" and factor.args[0] == num(1):
            bottom.append(factor.args[1])
        elif factor.op == "num" and not factor.style:
            top += [num(factor.value.numerator)] * (factor.value.numerator != 1)
            bottom += [num(factor.value.denominator)] * (factor.value.denominator != 1)
        else:
            top.append(factor)
    over, under = (make("mul", *part) if part[1:] else part[0] if part else num(1) for part in (top, bottom))
    return _signed(over / under if bottom else over, negative)


def _applied(expr: Any, args: list[Node]) -> Node:
    name = type(expr).__name__
    if isinstance(expr, sp.Rel):
        return make(_RELATIONS[expr.rel_op], *args)
    if isinstance(expr, sp.core.function.AppliedUndef):
        return make("call", sym(name), *args)
    if name in _CONTAINERS:
        return make(_CONTAINERS[name], *args)
    if name == "ITE":
        return make("or", all_of(args[:2]), all_of([make("not", args[0]), args[2]]))
    try:
        node = application(name, args) if args else None
    except SpellingError as error:
        raise InputError(f"{expr}: {error}") from None
    if node is None:
        raise InputError(f"{expr} is not a real expression that symverify knows")
    return node


def to_sympy(node: Node, symbols: Mapping[str, Any] | None = None, other: Callable[[Node], Any] | None = None) -> Any:
    """In the caller's `symbols`, or else in plain ones. `other` may take over any node, by not returning None."""
    if other is not None and (result := other(node)) is not None:
        return result
    if node in _SYMPY_CONSTANTS:
        return _SYMPY_CONSTANTS[node]
    op = node.op
    if op == "num":
        return sp.Rational(node.value.numerator, node.value.denominator)
    if op in ("sym", "text", "const"):
        return (symbols or {}).get(node.name, sp.Symbol(node.name))
    args = [to_sympy(arg, symbols, other) for arg in node.args]
    if op in _BUILDERS:
        return _BUILDERS[op](*args)
    if op in COMPARISONS:
        # SymPy can decide a relation between close numbers wrongly while building it.
        return getattr(sp, SYMPY_NAMES[op])(*args, evaluate=False)
    if op in SYMPY_NAMES or op in FUNCTIONS:
        return getattr(sp, SYMPY_NAMES.get(op, op))(*args)
    if op == "interval":
        return sp.Interval(*args, node.name[0] == "(", node.name[1] == ")")
    if op == "limit":
        return sp.Limit(*args, node.name or ("+" if args[2].is_infinite else "+-"))
    if op in ("call", "index") and node.args[0].op == "sym":
        head = node.args[0].name
        return sp.Function(head)(*args[1:]) if op == "call" else sp.IndexedBase(head)[tuple(args[1:])]
    return sp.Function(node.name or op)(*args) if args else sp.Symbol(node.name or op)


def _set_of(body: Any, x: Any, condition: Any) -> Any:
    if isinstance(condition, sp.Contains) and condition.args[0] == x and body != x:
        return sp.ImageSet(sp.Lambda(x, body), condition.args[1])
    space = sp.ProductSet(*[sp.S.Reals] * len(x)) if isinstance(x, sp.Tuple) else sp.S.Reals
    members = sp.ConditionSet(x, condition, space)
    return members if body == x else sp.ImageSet(sp.Lambda((x,), body), members)


_BUILDERS: dict[str, Callable[..., Any]] = {
    **{op: getattr(sp, name) for name, op in _CONTAINERS.items() if op not in ("index", "tuple")},
    "tuple": sp.Tuple,
    "mul": sp.Mul,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "in": lambda x, members: sp.Contains(x, members, evaluate=False),
    "piecewise": lambda *args: sp.Piecewise(*zip(args[::2], args[1::2], strict=True)),
    "indicator": lambda condition: sp.Piecewise((1, condition), (0, True)),
    "sum": lambda body, *limits: sp.Sum(body, limits),
    "product": lambda body, *limits: sp.Product(body, limits),
    "integral": lambda body, *limits: sp.Integral(body, limits),
    "derivative": sp.Derivative,
    "at": sp.Subs,
    "setof": _set_of,
    "matrix": lambda *rows: sp.ImmutableMatrix([list(row) for row in rows]),
}
