"""What SymPy's names mean, for plain notation and for SymPy objects alike."""

from collections.abc import Callable, Sequence
from functools import partial

from symverify.syntax.tree import FUNCTIONS, INFINITY, TRUE, ZERO, Node, make

CONSTANTS = {"pi": "pi", "E": "e", "oo": "oo", "True": "true", "False": "false"}
CONSTANTS |= {name: name for name in ("Reals", "Integers", "Naturals", "Rationals")}
# Names that would otherwise pass for variables, and what to write for them.
MISSPELT = dict.fromkeys(("inf", "infinity", "Infinity", "zoo"), "oo") | {"EulerGamma": "-digamma(1)"}
MISSPELT |= {"GoldenRatio": "(1 + sqrt(5))/2", "Naturals0": "Integers, with a bound such as n >= 0"}
MISSPELT_SETS = {"N": "Naturals", "Z": "Integers", "Q": "Rationals", "R": "Reals"}

# SymPy's name for each operator that it spells differently.
SYMPY_NAMES = {"abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "mod": "Mod", "root": "real_root"}
SYMPY_NAMES |= {op: op.title() for op in ("eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "implies")}
SYMPY_NAMES |= {"iff": "Equivalent", "in": "Contains", "pow": "Pow", "union": "Union", "set": "FiniteSet"}

_OPERATORS = {name: op for op, name in SYMPY_NAMES.items()} | {op: op for op in FUNCTIONS}
_OPERATORS |= {"ln": "log", "arctan": "atan", "arcsin": "asin", "arccos": "acos", "Rational": "div"}
_OPERATORS |= {op: op for op in ("E", "P", "Var", "Cov", "Corr")}
_ARITY = FUNCTIONS | dict.fromkeys(("and", "or", "union", "set"), (1, 10_000))
_ARITY |= dict.fromkeys(("not", "E", "P", "Var"), (1, 1))


class SpellingError(ValueError):
    """A known name has the wrong arguments."""


def application(name: str, args: Sequence[Node]) -> Node | None:
    """The meaning of name(args), or None for an unknown function."""
    if name in _FORMS:
        return _FORMS[name](*args)
    if name not in _OPERATORS:
        return None
    op = _OPERATORS[name]
    least, most = _ARITY.get(op, (2, 2))
    if not least <= len(args) <= most:
        raise SpellingError(f"{name} cannot take {len(args)} argument{'s' * (len(args) != 1)}")
    return Node(op, tuple(args), style="ln" if name == "ln" else "")


def _ranged(op: str) -> Callable[..., Node]:
    def build(body: Node, *ranges: Node) -> Node:
        if not ranges or any(r.op != "tuple" or len(r.args) != 3 or r.args[0].op != "sym" for r in ranges):
            raise SpellingError(f"write {op.title()}(f, (k, low, high))")
        for limits in ranges:
            body = make(op, body, *limits.args)
        return body

    return build


def _limit(*args: Node) -> Node:
    side = args[3].name if len(args) == 4 else "+"
    if len(args) not in (3, 4) or args[1].op != "sym" or side not in ("+", "-", "+-"):
        raise SpellingError("write Limit(f, x, point), with '+', '-' or '+-' after it for the side")
    return make("limit", *args[:3], name="" if side == "+-" or INFINITY in args[2].walk() else side)


def _derivative(body: Node, *variables: Node) -> Node:
    parts = [part for item in variables for part in (item.args if item.op == "tuple" else (item,))]
    if not parts or parts[0].op != "sym":
        raise SpellingError("write Derivative(f, x) or Derivative(f, (x, order))")
    for before, part in zip([TRUE, *parts], parts, strict=False):
        if part.op == "sym":
            body = make("derivative", body, part)
        elif part.op == "num" and before.op == "sym" and part.value in range(1, 21):
            for _ in range(int(part.value) - 1):
                body = make("derivative", body, before)
        else:
            raise SpellingError("the order of a derivative is a whole number from 1 to 20")
    return body


def _piecewise(*branches: Node) -> Node:
    if any(branch.op != "tuple" or len(branch.args) != 2 for branch in branches):
        raise SpellingError("write Piecewise((value, condition), ...)")
    return make("piecewise", *(part for branch in branches for part in branch.args))


def _betainc(*args: Node) -> Node:
    # With three arguments it is regularized in SciPy and MATLAB, and not in the handbooks.
    if len(args) != 4:
        raise SpellingError("write betainc(a, b, 0, x), or betainc_regularized(a, b, 0, x) for the one that ends at 1")
    a, b, low, high = args
    return make("betainc", a, b, high) if low == ZERO else make("betainc", a, b, high) - make("betainc", a, b, low)


def _short(name: str, count: int, build: Callable[..., Node]) -> tuple[str, Callable[..., Node]]:
    def checked(*args: Node) -> Node:
        if len(args) != count:
            raise SpellingError(f"{name} takes {count} argument{'s' * (count != 1)}")
        return build(*args)

    return name, checked


_FORMS: dict[str, Callable[..., Node]] = {
    **{op.title(): _ranged(op) for op in ("sum", "product", "integral")},
    "Limit": _limit,
    "Derivative": _derivative,
    "diff": _derivative,
    "Piecewise": _piecewise,
    "betainc": _betainc,
    "betainc_regularized": lambda *args: _betainc(*args) / make("beta", *args[:2]),
    **dict(
        [
            *(_short(name, 1, partial(make, "order", name=name)) for name in ("O", "o", "O_p", "o_p")),
            _short("S", 1, lambda x: x),
            _short("Integer", 1, lambda x: x),
            _short("Interval", 2, lambda low, high: make("interval", low, high, name="[]")),
            _short("Heaviside", 1, lambda x: (1 + make("sign", x)) / 2),
            _short("frac", 1, lambda x: x - make("floor", x)),
            _short("trigamma", 1, lambda x: make("polygamma", 1, x)),
            _short("cbrt", 1, lambda x: x ** make("div", 1, 3)),
            _short("log2", 1, lambda x: make("log", x, 2)),
            _short("log10", 1, lambda x: make("log", x, 10)),
            _short("log1p", 1, lambda x: make("log", 1 + x)),
            _short("expm1", 1, lambda x: make("exp", x) - 1),
        ]
    ),
}
