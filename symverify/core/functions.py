"""The one table of functions. Each row is written in plain notation, in the arguments x, y and z."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from symverify.budget import memo, uncounted
from symverify.syntax.plain import parse
from symverify.syntax.tree import Node, all_of, make, substitute, sym

ARGUMENTS = (sym("x"), sym("y"), sym("z"))


@cache
def template(text: str) -> Node:
    """A formula of a table, which is parsed once in a process."""
    with uncounted():
        return parse(text)


@memo
def instance(text: str, *args: Node) -> Node:
    """A formula of the table, at these arguments."""
    return substitute(template(text), dict(zip(ARGUMENTS, args, strict=False)))


@dataclass(frozen=True, slots=True)
class Function:
    """A row holds wherever `domain` does.

    `definition` reduces the function to others. `derivative` is in the last argument and is right where `smooth`
    holds; the function is continuous on its domain but for where `continuous` fails. `trend` and `curvature` are the
    strict sign of the first and second derivative where `regular` holds, and `parity` is f(-x)/f(x); 0 means none.
    `image` is a closed interval that holds every value, and `at_infinity` the finite limit of an odd function.
    `inverse` names the inverse of an increasing function, and `range` has the ends of its values.
    `bounds` are classical inequalities, for Z3. `ball` works on an Arb ball, and `floating` on a float.
    `units` is the work of `ball` for each 64 bits, where that is far more than a node's.
    """

    domain: str = "True"
    definition: str = ""
    derivative: str = ""
    smooth: str = "True"
    continuous: str = "True"
    regular: str = "True"
    trend: int = 0
    curvature: int = 0
    parity: int = 0
    image: tuple[float, float] = (-math.inf, math.inf)
    at_infinity: str = ""
    inverse: str = ""
    range: tuple[str, str] = ("-oo", "oo")
    values: Mapping[str, str] = field(default_factory=dict)
    bounds: tuple[str, ...] = ()
    ball: Callable[..., Any] | None = None
    floating: Callable[..., float] | None = None
    units: int = 0


def _polygamma(order: Any, x: Any) -> Any:
    from flint import acb

    return acb(x).polygamma(acb(order)).real


# Where the binomial coefficient is continuous.
BINOMIAL = "gamma(x + 1)/gamma(y + 1)/gamma(x - y + 1)"
_NO_POLE = "x > 0 or not x in Integers"
_HALF_PI = math.nextafter(math.pi / 2, 2)

# fmt: off
TABLE: dict[str, Function] = {
    "exp": Function(
        derivative="exp(x)", trend=1, curvature=1, image=(0, math.inf), values={"0": "1"},
        inverse="log", range=("0", "oo"), bounds=("exp(x) > 0", "exp(x) > 1 + x or x == 0", "exp(x)*(1 - x) <= 1"),
        ball=lambda x: x.exp(), floating=math.exp),
    "log": Function(
        domain="x > 0", derivative="1/x", trend=1, curvature=-1, values={"1": "0", "E": "1"}, inverse="exp",
        bounds=("log(x) < x - 1 or x == 1", "x*log(x) > x - 1 or x == 1"),
        ball=lambda x: x.log(), floating=math.log),
    "sqrt": Function(domain="x >= 0", definition="x^(1/2)"),
    "root": Function(
        domain="y > 0 and (x >= 0 or (y - 1)/2 in Integers)", definition="sign(x)*abs(x)^(1/y)"),
    "abs": Function(derivative="sign(x)", smooth="x != 0", parity=1, image=(0, math.inf), floating=abs),
    "sign": Function(
        derivative="0", smooth="x != 0", continuous="x != 0", parity=-1, image=(-1, 1),
        floating=lambda x: (x > 0) - (x < 0)),
    "floor": Function(
        derivative="0", smooth="not x in Integers", continuous="not x in Integers",
        bounds=("floor(x) <= x < floor(x) + 1",), floating=math.floor),
    "ceil": Function(definition="-floor(-x)"),
    "mod": Function(domain="y != 0", definition="x - y*floor(x/y)"),
    "min": Function(floating=lambda *xs: min(xs)),
    "max": Function(floating=lambda *xs: max(xs)),
    "sin": Function(
        derivative="cos(x)", parity=-1, image=(-1, 1), values={"0": "0"},
        bounds=("sin(x)^2 + cos(x)^2 == 1", "sin(x)^2 < x^2 or x == 0", "sin(x) > 0 or x <= 0 or x >= pi",
                "sin(x) < 0 or x >= 0 or x <= -pi", "sin(x) == 0 or x != pi and x != -pi"),
        ball=lambda x: x.sin(), floating=math.sin),
    "cos": Function(
        derivative="-sin(x)", parity=1, image=(-1, 1), values={"0": "1"},
        bounds=("-1 <= cos(x) <= 1", "cos(x) > 1 - x^2/2 or x == 0", "cos(x) > 0 or 2*x >= pi or 2*x <= -pi",
                "cos(x) == 0 or 2*x != pi and 2*x != -pi"),
        ball=lambda x: x.cos(), floating=math.cos),
    "tan": Function(domain="cos(x) != 0", definition="sin(x)/cos(x)", parity=-1),
    "cot": Function(domain="sin(x) != 0", definition="cos(x)/sin(x)", parity=-1),
    "sec": Function(domain="cos(x) != 0", definition="1/cos(x)", parity=1),
    "csc": Function(domain="sin(x) != 0", definition="1/sin(x)", parity=-1),
    "asin": Function(
        domain="-1 <= x <= 1", derivative="1/sqrt(1 - x^2)", smooth="-1 < x < 1", trend=1, parity=-1,
        image=(-_HALF_PI, _HALF_PI), inverse="sin", range=("-pi/2", "pi/2"),
        values={"0": "0", "1/2": "pi/6", "sqrt(2)/2": "pi/4", "sqrt(3)/2": "pi/3", "1": "pi/2"},
        bounds=("-pi <= 2*asin(x) <= pi",), ball=lambda x: x.asin(), floating=math.asin),
    "acos": Function(
        domain="-1 <= x <= 1", definition="pi/2 - asin(x)", trend=-1, image=(0, 2 * _HALF_PI), values={"1": "0"},
        ball=lambda x: x.acos(), floating=math.acos),
    "atan": Function(
        derivative="1/(1 + x^2)", trend=1, parity=-1, image=(-_HALF_PI, _HALF_PI), at_infinity="pi/2",
        values={"0": "0", "sqrt(3)/3": "pi/6", "1": "pi/4", "sqrt(3)": "pi/3"}, inverse="tan", range=("-pi/2", "pi/2"),
        bounds=("-pi < 2*atan(x) < pi", "atan(x)^2 <= x^2"), ball=lambda x: x.atan(), floating=math.atan),
    "sinh": Function(
        definition="(exp(x) - exp(-x))/2", derivative="cosh(x)", trend=1, parity=-1, values={"0": "0"},
        inverse="asinh", ball=lambda x: x.sinh(), floating=math.sinh),
    "cosh": Function(
        definition="(exp(x) + exp(-x))/2", derivative="sinh(x)", curvature=1, parity=1, image=(1, math.inf),
        values={"0": "1"}, ball=lambda x: x.cosh(), floating=math.cosh),
    "tanh": Function(
        definition="(exp(2*x) - 1)/(exp(2*x) + 1)", derivative="1 - tanh(x)^2", trend=1, parity=-1, image=(-1, 1),
        values={"0": "0"}, inverse="atanh", range=("-1", "1"), ball=lambda x: x.tanh(), floating=math.tanh),
    "coth": Function(domain="x != 0", definition="1/tanh(x)", parity=-1),
    "sech": Function(definition="1/cosh(x)", parity=1),
    "asinh": Function(
        definition="log(x + sqrt(x^2 + 1))", derivative="1/sqrt(x^2 + 1)", trend=1, parity=-1, values={"0": "0"},
        inverse="sinh", ball=lambda x: x.asinh(), floating=math.asinh),
    "acosh": Function(domain="x >= 1", definition="log(x + sqrt(x^2 - 1))"),
    "atanh": Function(domain="-1 < x < 1", definition="(log(1 + x) - log(1 - x))/2", parity=-1),
    "erf": Function(
        derivative="2*exp(-x^2)/sqrt(pi)", trend=1, parity=-1, image=(-1, 1), at_infinity="1", values={"0": "0"},
        inverse="erfinv", range=("-1", "1"), bounds=("-1 < erf(x) < 1",), ball=lambda x: x.erf(), floating=math.erf),
    "erfc": Function(
        definition="1 - erf(x)", derivative="-2*exp(-x^2)/sqrt(pi)", trend=-1, image=(0, 2), values={"0": "1"},
        ball=lambda x: x.erfc(), floating=math.erfc),
    "erfinv": Function(
        domain="-1 < x < 1", derivative="sqrt(pi)*exp(erfinv(x)^2)/2", trend=1, parity=-1, values={"0": "0"},
        inverse="erf", ball=lambda x: x.erfinv(), units=15),
    "gamma": Function(
        domain=_NO_POLE, derivative="gamma(x)*digamma(x)", regular="x > 0", curvature=1, values={"1/2": "sqrt(pi)"},
        bounds=("gamma(x) != 0", "x <= 0 or gamma(x) > 22/25"), ball=lambda x: x.gamma(), floating=math.gamma),
    "factorial": Function(domain="x > -1 or not x in Integers", definition="gamma(x + 1)"),
    "beta": Function(domain="x > 0 and y > 0", definition="gamma(x)*gamma(y)/gamma(x + y)"),
    "lowergamma": Function(
        domain="x > 0 and y >= 0", derivative="y^(x - 1)*exp(-y)", smooth="y > 0", image=(0, math.inf),
        bounds=("lowergamma(x, y) < gamma(x)", "y == 0 or lowergamma(x, y) > 0"),
        ball=lambda s, x: x.gamma_lower(s), units=15),
    "uppergamma": Function(
        domain="y >= 0 and (y > 0 or x > 0)", derivative="-y^(x - 1)*exp(-y)", smooth="y > 0", image=(0, math.inf),
        bounds=("uppergamma(x, y) > 0", "x <= 0 or uppergamma(x, y) <= gamma(x)"),
        ball=lambda s, x: x.gamma_upper(s), units=15),
    "betainc": Function(
        domain="x > 0 and 0 <= z <= 1 and (y > 0 or z < 1)", derivative="z^(x - 1)*(1 - z)^(y - 1)", smooth="0 < z < 1",
        image=(0, math.inf),
        bounds=("z == 0 or betainc(x, y, 0, z) > 0", "y <= 0 or betainc(x, y, 0, z) <= beta(x, y)",
                "y <= 0 or z == 1 or betainc(x, y, 0, z) < beta(x, y)"),
        ball=lambda a, b, x: x.beta_lower(a, b), units=150),
    "binomial": Function(
        domain="y in Integers or (x > -1 and y > -1 and x - y > -1)", continuous="x > -1 and y > -1 and x - y > -1",
        bounds=("binomial(x, y) > 0 or x <= -1 or y <= -1 or x - y <= -1",
                "binomial(x, y) <= 2^x or x < 0 or not x in Integers or not y in Integers")),
    "loggamma": Function(
        domain="x > 0", derivative="digamma(x)", curvature=1, values={"1": "0", "2": "0"},
        bounds=("1/(12*x + 1 + 1/x) < loggamma(x) - (x - 1/2)*log(x) + x - log(2)/2 - log(pi)/2 < 1/(12*x)",),
        ball=lambda x: x.lgamma(), floating=math.lgamma),
    "digamma": Function(
        domain=_NO_POLE, derivative="polygamma(1, x)", regular="x > 0", trend=1, curvature=-1,
        bounds=("x <= 0 or log(x) - 1/x < digamma(x) < log(x) - 1/(2*x)",
                "x <= 0 or digamma(x) > log(x) - 1/(2*x) - 1/(12*x^2)"),
        ball=lambda x: x.digamma()),
    "polygamma": Function(
        domain="x in Integers and x >= 0 and (y > 0 or not y in Integers)", derivative="polygamma(x + 1, y)",
        bounds=("x != 1 or y <= 0 or 1/y + 1/(2*y^2) < polygamma(x, y) < 1/y + 1/(2*y^2) + 1/(6*y^3)",
                "x != 1 or y <= 0 or 1/y + 1/(2*y^2) + 1/(6*y^3) - 1/(30*y^5) < polygamma(x, y) < 1/y + 1/y^2",
                "x != 2 or y <= 0 or 1/y^2 + 1/y^3 < -polygamma(x, y) < 1/y^2 + 1/y^3 + 1/(2*y^4)"),
        ball=_polygamma),
    "harmonic": Function(domain="x > -1 or not x in Integers", definition="digamma(x + 1) - digamma(1)"),
    "zeta": Function(
        domain="x != 1", regular="x > 1", trend=-1, curvature=1,
        values={"2": "pi^2/6", "4": "pi^4/90", "6": "pi^6/945", "8": "pi^8/9450"},
        bounds=("x <= 1 or 1 < zeta(x) and 1/(x - 1) < zeta(x) < x/(x - 1)",), ball=lambda x: x.zeta()),
    "LambertW": Function(
        domain="x >= -1/E", derivative="exp(-LambertW(x))/(1 + LambertW(x))", smooth="x > -1/E", trend=1,
        curvature=-1, image=(-1, math.inf), values={"0": "0", "E": "1"},
        bounds=("LambertW(x) >= -1", "LambertW(x)*exp(LambertW(x)) == x"), ball=lambda x: x.lambertw()),
}
# fmt: on

# f(x + 1) from f(x), and f(x) from f(x + 1).
RECURRENCES = {
    "gamma": ("x*gamma(x)", "gamma(x + 1)/x"),
    "loggamma": ("log(x) + loggamma(x)", "loggamma(x + 1) - log(x)"),
    "digamma": ("1/x + digamma(x)", "digamma(x + 1) - 1/x"),
    "polygamma": tuple(
        f"polygamma(y, x{at}) {sign} (-1)^y*factorial(y)/x^(y + 1)" for at, sign in (("", "+"), (" + 1", "-"))
    ),
}
INCOMPLETE = frozenset({"lowergamma", "uppergamma", "betainc"})
# An incomplete function where it is a complete or an elementary one, by the place and the value of an argument.
INCOMPLETE_VALUES = {
    "lowergamma": ((1, "0", "0"), (0, "1", "1 - exp(-y)"), (0, "1/2", "sqrt(pi)*erf(sqrt(y))")),
    "betainc": ((2, "0", "0"), (2, "1", "beta(x, y)"), (1, "1", "z^x/x"), (0, "1", "(1 - (1 - z)^y)/y")),
}
# The same function from the one whose parameter in that place is less by 1, and from the one where it is more by 1.
INCOMPLETE_RECURRENCES = {
    ("lowergamma", 0): ("(x - 1)*lowergamma(x - 1, y) - y^(x - 1)*exp(-y)", "(lowergamma(x + 1, y) + y^x*exp(-y))/x"),
    ("betainc", 0): (
        "((x - 1)*betainc(x - 1, y, 0, z) - z^(x - 1)*(1 - z)^y)/(x + y - 1)",
        "((x + y)*betainc(x + 1, y, 0, z) + z^x*(1 - z)^y)/x",
    ),
    ("betainc", 1): (
        "((y - 1)*betainc(x, y - 1, 0, z) + z^x*(1 - z)^(y - 1))/(x + y - 1)",
        "((x + y)*betainc(x, y + 1, 0, z) - z^x*(1 - z)^y)/y",
    ),
}
# sin(k*pi/12)
SINES = ("0", "(sqrt(6) - sqrt(2))/4", "1/2", "sqrt(2)/2", "sqrt(3)/2", "(sqrt(6) + sqrt(2))/4", "1")
AT_INVERSE = {
    "sin asin": "x",
    "cos asin": "sqrt(1 - x^2)",
    "sin atan": "x/sqrt(1 + x^2)",
    "cos atan": "1/sqrt(1 + x^2)",
}
# Of x^y, wherever it is defined.
POWER_BOUNDS = (
    "x <= 0 or x^y > 0",
    "x != 0 or y <= 0 or x^y == 0",
    "x != 1 and y != 0 or x^y == 1",
    "y != 1 or x^y == x",
    "x <= 0 or (x - 1)*y <= 0 or x^y > 1",
    "x <= 0 or (x - 1)*y >= 0 or x^y < 1",
    "x <= 0 or (x - 1)*(y - 1) <= 0 or x^y > x",
    "x <= 0 or (x - 1)*(y - 1) >= 0 or x^y < x",
)


def unfolded(node: Node) -> Node | None:
    """The same term by its definition, if it has one."""
    if node.op == "log" and len(node.args) == 2:
        return instance("log(x)/log(y)", *node.args)
    row = TABLE.get(node.op)
    return instance(row.definition, *node.args) if row and row.definition else None


def inverse_of(op: str) -> tuple[str, Node, Node] | None:
    """Of an increasing function: its inverse, and the two ends of its range, which may be infinite."""
    row = TABLE.get(op)
    return (row.inverse, template(row.range[0]), template(row.range[1])) if row and row.inverse else None


def power_order(first: Node, second: Node) -> list[Node]:
    """How two powers with the same exponent, or the same base, compare where both are defined."""
    (x, p), (y, q) = first.args, second.args
    rising, falling = make("lt", first, second), make("gt", first, second)
    by_base = [
        make("implies", all_of([make("ge", x, 0), make("lt", x, y), make("gt", p, 0)]), rising),
        make("implies", all_of([make("gt", x, 0), make("lt", x, y), make("lt", p, 0)]), falling),
    ]
    by_exponent = make("implies", all_of([make("gt", x, 0), make("gt", (x - 1) * (q - p), 0)]), rising)
    return by_base * (p == q) + [by_exponent] * (x == y)
