"""SymPy objects to trees and back."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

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
    substitute,
    sym,
)

_CONSTANTS = {sp.pi: PI, sp.E: EULER, sp.oo: INFINITY, sp.true: TRUE, sp.false: FALSE}
_CONSTANTS |= {sp.S.Reals: REALS, sp.S.Integers: INTEGERS, sp.S.Naturals: NATURALS, sp.S.EmptySet: make("set")}
_SYMPY_CONSTANTS = {node: constant for constant, node in _CONSTANTS.items()}
_CONSTANTS |= {-sp.oo: -INFINITY, sp.EulerGamma: -make("digamma", 1), sp.GoldenRatio: (1 + make("sqrt", 5)) / 2}
_CONSTANTS[sp.S.Naturals0] = make("intersection", INTEGERS, make("interval", 0, INFINITY, name="[)"))
_CONTAINERS = {"Add": "add", "Tuple": "tuple", "ExprCondPair": "tuple", "Intersection": "intersection"}
_RANK = "(#1)"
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


def _symbols(item: Any) -> set[Any]:
    """The names of random variables are not among them."""
    if hasattr(item, "flat") and hasattr(item, "dtype"):
        return set().union(*map(_symbols, item.flat)) if item.dtype == object else set()
    if not isinstance(item, sp.Basic | sp.MatrixBase):
        return set()
    kinds = (sp.Symbol, sp.MatrixSymbol)
    return set(item.atoms(*kinds)) - {x.symbol for x in item.atoms(sp.Expr) if type(x).__name__ == "RandomSymbol"}


def symbols_in(*objects: Any) -> dict[str, Any]:
    """The caller's symbols by name."""
    found: dict[str, Any] = {}
    for item in objects:
        for symbol in sorted(_symbols(item), key=str):
            if found.setdefault(name_of(symbol), symbol) != symbol:
                raise InputError(f"two different symbols are named {symbol}: create it once, with its assumptions")
    return found


def declared(symbols: Mapping[str, Any], *objects: Any) -> Facts:
    """What the symbols' own assumptions say, and those of the functions and indexed bases in the objects."""
    kinds = (sp.Indexed, sp.core.function.AppliedUndef)
    entries = {entry for item in objects if isinstance(item, sp.Basic) for entry in item.atoms(*kinds)}
    entries = {entry for entry in entries if not entry.has(sp.ImmutableDenseNDimArray)}
    indices = {i for item in objects if isinstance(item, sp.Basic) for i in item.free_symbols if isinstance(i, sp.Idx)}
    labels = {entry.base.label for entry in entries if isinstance(entry, sp.Indexed)}
    terms = [*(symbol for symbol in symbols.values() if symbol not in labels), *sorted(entries | indices, key=str)]
    return tuple(fact for term in terms for fact in _assumed(term))


def _assumed(term: Any) -> Iterator[Node]:
    x, real = from_sympy(term), term.is_extended_real
    if isinstance(term, sp.MatrixSymbol):
        rows, columns = map(from_sympy, term.shape)
        yield make("in", x, REALS ** (rows if columns == num(1) else make("cartesian", rows, columns)))
        return
    if isinstance(term, sp.Idx):
        ends = zip(("ge", "le"), (term.lower, term.upper), strict=True)
        yield from (make(op, x, from_sympy(end)) for op, end in ends if end is not None and end.is_finite is not False)
        return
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
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        return sym(name_of(expr))
    if str(type(expr).__module__).startswith("sympy.stats"):
        from symverify.syntax.sympy_stats import written_out

        return from_sympy(written_out(expr))
    if (form := _FORMS.get(type(expr).__name__)) is not None and (node := form(expr)) is not None:
        return node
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


def _entry(matrix: Any, *places: Any) -> Node:
    """SymPy counts from 0."""
    if matrix.shape == (1, 1):
        return from_sympy(matrix)
    return make("index", from_sympy(matrix), *[from_sympy(i + 1) for i in places[: 1 if matrix.shape[1] == 1 else 2]])


def _property(name: str, matrix: Any) -> Node | None:
    if name == "fullrank" and matrix.is_Matrix:
        return make("eq", make("rank", from_sympy(matrix)), from_sympy(sp.Min(*matrix.shape)))
    if name in ("positive_definite", "symmetric", "invertible"):
        return make("in", from_sympy(matrix), Node("text", name=name.replace("_", " ")))
    return None


def _unrolled(total: Any) -> Node | None:
    """A sum or a product over the entries of an explicit array."""
    k, low, high = (*total.limits[-1], sp.nan, sp.nan)[:3]
    if not total.has(sp.ImmutableDenseNDimArray, sp.ImmutableMatrix) or not (low.is_Integer and high.is_Integer):
        return None
    body = total.func(total.function, *total.limits[:-1]) if total.limits[1:] else total.function
    parts = [from_sympy(body.subs(k, i)) for i in range(low, high + 1)]
    return make("add", 0, *parts) if isinstance(total, sp.Sum) else make("mul", 1, *parts)


def _substituted(expr: Any) -> Node:
    if len(expr.variables) > 1:
        return substitute(
            from_sympy(expr.expr), dict(zip(*[map(from_sympy, part) for part in expr.args[1:]], strict=True))
        )
    return make("at", from_sympy(expr.expr), from_sympy(expr.variables[0]), from_sympy(expr.point[0]))


def _members(body: Any, x: Any, base: Any, condition: Any = sp.true) -> Node:
    """The set of the values of the body, as x ranges over the part of the base in which the condition holds."""
    if isinstance(base, sp.ConditionSet):
        return _members(body, x, base.base_set, sp.Lambda((base.sym,), base.condition)(x) & condition)
    is_whole = base == sp.S.Reals or (isinstance(base, sp.ProductSet) and set(base.sets) == {sp.S.Reals})
    within = [] if is_whole else [make("in", from_sympy(x), from_sympy(base))]
    return make("setof", from_sympy(body), from_sympy(x), all_of([*within, from_sympy(condition)]))


def _of_a_real(expr: Any, value: Any) -> Node | None:
    """Every symbol is real here, which SymPy did not know."""
    return (
        from_sympy(value) if isinstance(expr.args[0], sp.Symbol | sp.Indexed | sp.core.function.AppliedUndef) else None
    )


_FORMS: dict[str, Callable[[Any], Node | None]] = {
    "Idx": lambda i: from_sympy(i.label),
    "Subs": _substituted,
    "Sum": _unrolled,
    "Product": _unrolled,
    "re": lambda z: _of_a_real(z, z.args[0]),
    "im": lambda z: _of_a_real(z, sp.S.Zero),
    "conjugate": lambda z: _of_a_real(z, z.args[0]),
    # SymPy makes this of beta(a, a + 1), as in the density of Student's t.
    "catalan": lambda c: from_sympy(c.rewrite(sp.gamma)),
    "UnevaluatedExpr": lambda x: from_sympy(x.args[0]),
    "MatAdd": lambda m: make("add", *map(from_sympy, m.args)),
    "MatMul": lambda m: make("mul", *map(from_sympy, m.args)),
    "MatPow": lambda m: from_sympy(m.base) ** from_sympy(m.exp),
    "Inverse": lambda m: from_sympy(m.base) ** -1,
    "Transpose": lambda m: make("transpose", from_sympy(m.arg)),
    "Trace": lambda m: make("trace", from_sympy(m.arg)),
    "Determinant": lambda m: make("det", from_sympy(m.arg)),
    "Identity": lambda m: make("index", sym("I"), from_sympy(m.rows)),
    "ZeroMatrix": lambda _: num(0),
    "MatrixElement": lambda entry: _entry(*entry.args),
    "AppliedPredicate": lambda q: _property(q.function.name, q.arguments[0]),
    "ConditionSet": lambda s: _members(s.sym, s.sym, s.base_set, s.condition),
    "ImageSet": lambda s: _members(
        s.lamda.expr,
        *((s.lamda.signature, sp.ProductSet(*s.base_sets)) if s.base_sets[1:] else (*s.lamda.signature, s.base_set)),
    ),
    "Root": lambda root: make("zero", *map(from_sympy, (root.args[0].expr, *root.args[0].variables, *root.args[1:]))),
}


def as_meant(item: Any) -> Any:
    """With each float that is no short decimal as the simple fraction that it rounds, or else with all its digits."""

    def meant(number: Any) -> Any:
        value = Fraction(*map(int, sp.Rational(number).as_numer_denom()))
        with suppress(InputError):
            short_decimal(value, number._prec)
            return number
        simple = value.limit_denominator(10**4)
        is_simple = abs(simple - value) * 2 ** (number._prec - 2) <= abs(value)
        return (
            sp.Rational(*simple.as_integer_ratio())
            if is_simple
            else sp.Rational(repr(float(number)) if number._prec == 53 else str(number))
        )

    item = sp.Float(item) if isinstance(item, float) and math.isfinite(item) else item
    return (
        item.xreplace({x: meant(x) for x in item.atoms(sp.Float)})
        if isinstance(item, sp.Basic | sp.MatrixBase)
        else item
    )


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
    if isinstance(expr, sp.core.function.AppliedUndef) and not type(expr).__name__:
        return make("opaque", *args, name=_RANK)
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
    if any(getattr(arg, "is_Matrix", False) for arg in args) and op in _OF_MATRICES:
        found = _OF_MATRICES[op](*args)
        return MatrixElement(found, 0, 0) if getattr(found, "shape", None) == (1, 1) else found
    if op == "index" and node.args[0] == sym("I") and any(x.is_Matrix for x in (symbols or {}).values()):
        return sp.Identity(args[1])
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
        return sp.Function(head)(*args[1:]) if op == "call" else sp.IndexedBase(args[0])[tuple(args[1:])]
    if node.name == _RANK:
        # With no name, it prints as the (k) of an order statistic.
        return sp.Function("")(*args)
    return sp.Function(node.name or op)(*args) if args else sp.Symbol(node.name or op)


def matrix_symbols(facts: Facts, symbols: Mapping[str, Any]) -> dict[str, Any]:
    """For the symbols that are declared to be vectors or matrices."""
    sizes = {
        x.name: space.args[1] for x, space in (f.args for f in facts if f.op == "in") if space.args[:1] == (REALS,)
    }
    shapes = {name: size.args if size.op == "cartesian" else (size, num(1)) for name, size in sizes.items()}
    return {name: sp.MatrixSymbol(name, *[to_sympy(n, symbols) for n in shape]) for name, shape in shapes.items()}


def _set_of(body: Any, x: Any, condition: Any) -> Any:
    if isinstance(condition, sp.Contains) and condition.args[0] == x and body != x:
        return sp.ImageSet(sp.Lambda(x, body), condition.args[1])
    space = sp.ProductSet(*[sp.S.Reals] * len(x)) if isinstance(x, sp.Tuple) else sp.S.Reals
    members = sp.ConditionSet(x, condition, space)
    return members if body == x else sp.ImageSet(sp.Lambda((x,), body), members)


_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "pow": operator.pow,
    "transpose": sp.transpose,
    "trace": sp.Trace,
    "det": sp.Determinant,
    "setof": lambda x, _, condition: sp.ConditionSet(x, condition),
}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **{op: getattr(sp, name) for name, op in _CONTAINERS.items() if op not in ("index", "tuple")},
    "tuple": sp.Tuple,
    "mul": sp.Mul,
    "betainc": lambda a, b, x: sp.betainc(a, b, 0, x),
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
