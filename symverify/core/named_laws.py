"""The one table of named laws. Rows are in plain notation, in the parameters and the reserved letters x, t, k and n."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

from symverify.budget import memo
from symverify.core.algebra import add, at, canonical, is_whole, mul
from symverify.core.functions import template
from symverify.core.logic import elementary
from symverify.syntax.tree import (
    INTEGERS,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    any_of,
    conjuncts,
    make,
    num,
    substitute,
    sym,
)

MAX_ATOMS = 2000
# No formula of a user can hold these names.
POINT, TILT, ORDER, _SIZE, _LAST, _BEFORE_LAST = (sym(f"@{name}") for name in ("x", "t", "k", "n", "M1", "M2"))
_RESERVED = {sym(node.name[1:]): node for node in (POINT, TILT, ORDER, _SIZE, _LAST, _BEFORE_LAST)}


@dataclass(frozen=True, slots=True)
class Family:
    """`support` is a range of x, in which `density` is the density, or the mass of each integer, and `cdf` holds.

    `moment` gives the k-th moment from the two before it, M1 and M2; for a discrete law these are factorial moments.
    `mgf` is E exp(tX) where `tilts` holds, and `mellin` is E X^t where `orders` holds. A sum of n copies has the law
    `total`, and `quantile` inverts `cdf` at t. Where books differ, `convention` says which meaning this is, and
    `rival` is the law that the other one would give.
    """

    parameters: str
    valid: str
    support: str
    density: str
    moment: str = ""
    orders: str = "True"
    mgf: str = ""
    tilts: str = "True"
    mellin: str = ""
    cdf: str = ""
    quantile: str = ""
    total: str = ""
    rival: str = ""
    convention: str = ""
    discrete: bool = False


# fmt: off
LAWS: dict[str, Family] = {
    "Binomial": Family(
        "m p", "m in Integers and m >= 0 and 0 <= p <= 1", "x in [0, m]", "binomial(m, x)*p^x*(1 - p)^(m - x)",
        moment="(m - k + 1)*p*M1", mgf="(1 - p + p*exp(t))^m", total="Binomial(n*m, p)", discrete=True,
    ),
    "Poisson": Family(
        "r", "r > 0", "x in [0, oo)", "exp(-r)*r^x/factorial(x)",
        moment="r*M1", mgf="exp(r*(exp(t) - 1))", total="Poisson(n*r)", discrete=True,
    ),
    "Geometric": Family(
        "p", "0 < p <= 1", "x in [1, oo)", "p*(1 - p)^(x - 1)",
        moment="Piecewise((1/p, k == 1), (k*(1 - p)/p*M1, True))", mgf="p*exp(t)/(1 - (1 - p)*exp(t))",
        tilts="(1 - p)*exp(t) < 1", cdf="1 - (1 - p)^x", rival="NegativeBinomial(1, p)", discrete=True,
        convention="which counts the trials",
    ),
    "NegativeBinomial": Family(
        "r p", "r > 0 and 0 < p <= 1", "x in [0, oo)", "binomial(x + r - 1, x)*p^r*(1 - p)^x",
        moment="(r + k - 1)*(1 - p)/p*M1", mgf="(p/(1 - (1 - p)*exp(t)))^r", tilts="(1 - p)*exp(t) < 1",
        total="NegativeBinomial(n*r, p)", rival="Trials(r, p)", discrete=True, convention="which counts the failures",
    ),
    "Trials": Family(
        "r p", "r in Integers and r >= 1 and 0 < p <= 1", "x in [r, oo)", "binomial(x - 1, r - 1)*p^r*(1 - p)^(x - r)",
        mgf="(p*exp(t)/(1 - (1 - p)*exp(t)))^r", tilts="(1 - p)*exp(t) < 1", total="Trials(n*r, p)", discrete=True,
    ),
    "DiscreteUniform": Family(
        "a b", "a in Integers and b in Integers and a <= b", "x in [a, b]", "1/(b - a + 1)",
        cdf="(x - a + 1)/(b - a + 1)", discrete=True,
    ),
    "Uniform": Family(
        "a b", "a < b", "x in (a, b)", "1/(b - a)",
        moment="(k*a*M1 + b^k)/(k + 1)", cdf="(x - a)/(b - a)", quantile="a + t*(b - a)",
    ),
    "Normal": Family(
        "m v", "v > 0", "x in (-oo, oo)", "exp(-(x - m)^2/(2*v))/sqrt(2*pi*v)",
        moment="m*M1 + (k - 1)*v*M2", mgf="exp(m*t + v*t^2/2)", cdf="(1 + erf((x - m)/sqrt(2*v)))/2",
        quantile="m + sqrt(2*v)*erfinv(2*t - 1)", total="Normal(n*m, n*v)",
    ),
    "Exponential": Family(
        "r", "r > 0", "x in (0, oo)", "r*exp(-r*x)",
        moment="k/r*M1", mgf="r/(r - t)", tilts="t < r", mellin="gamma(t + 1)/r^t", orders="t > -1",
        cdf="1 - exp(-r*x)", quantile="-log(1 - t)/r", total="Gamma(n, r)",
    ),
    "Gamma": Family(
        "a r", "a > 0 and r > 0", "x in (0, oo)", "r^a*x^(a - 1)*exp(-r*x)/gamma(a)",
        moment="(a + k - 1)/r*M1", mgf="(r/(r - t))^a", tilts="t < r", mellin="gamma(a + t)/(gamma(a)*r^t)",
        orders="t > -a", cdf="lowergamma(a, r*x)/gamma(a)", total="Gamma(n*a, r)", rival="Gamma(a, 1/r)",
        convention="with a shape and a rate",
    ),
    "ChiSquared": Family(
        "d", "d > 0", "x in (0, oo)", "x^(d/2 - 1)*exp(-x/2)/(2^(d/2)*gamma(d/2))",
        moment="(d + 2*k - 2)*M1", mgf="(1 - 2*t)^(-d/2)", tilts="t < 1/2", mellin="2^t*gamma(d/2 + t)/gamma(d/2)",
        orders="t > -d/2", cdf="lowergamma(d/2, x/2)/gamma(d/2)", total="ChiSquared(n*d)",
    ),
    "Beta": Family(
        "a b", "a > 0 and b > 0", "x in (0, 1)", "x^(a - 1)*(1 - x)^(b - 1)/beta(a, b)",
        moment="(a + k - 1)/(a + b + k - 1)*M1", mellin="gamma(a + t)*gamma(a + b)/(gamma(a)*gamma(a + b + t))",
        orders="t > -a", cdf="betainc_regularized(a, b, 0, x)",
    ),
    "Laplace": Family(
        "m b", "b > 0", "x in (-oo, oo)", "exp(-Abs(x - m)/b)/(2*b)",
        moment="m^k + k*(k - 1)*b^2*M2", mgf="exp(m*t)/(1 - b^2*t^2)", tilts="b^2*t^2 < 1",
        cdf="(1 + sign(x - m)*(1 - exp(-Abs(x - m)/b)))/2", quantile="m - b*sign(2*t - 1)*log(1 - Abs(2*t - 1))",
    ),
    "LogNormal": Family(
        "m v", "v > 0", "x in (0, oo)", "exp(-(log(x) - m)^2/(2*v))/(x*sqrt(2*pi*v))",
        moment="exp(k*m + k^2*v/2)", mellin="exp(m*t + v*t^2/2)",
        cdf="(1 + erf((log(x) - m)/sqrt(2*v)))/2", quantile="exp(m + sqrt(2*v)*erfinv(2*t - 1))",
    ),
    "StudentT": Family(
        "d", "d > 0", "x in (-oo, oo)", "(1 + x^2/d)^(-(d + 1)/2)/(sqrt(d)*beta(1/2, d/2))",
        moment="Piecewise((0, k == 1), (d*(k - 1)/(d - k)*M2, True))", orders="t < d",
        cdf="(1 + sign(x)*betainc_regularized(1/2, d/2, 0, x^2/(d + x^2)))/2",
    ),
    "Cauchy": Family(
        "m s", "s > 0", "x in (-oo, oo)", "s/(pi*(s^2 + (x - m)^2))", orders="t < 1", cdf="1/2 + atan((x - m)/s)/pi",
        quantile="m + s*tan(pi*(t - 1/2))",
    ),
}
# fmt: on

_FORMULAS = [field.name for field in fields(Family) if field.name not in ("parameters", "discrete", "convention")]


@dataclass(frozen=True, slots=True)
class Law:
    """A law as it is written, with its row filled in. A finite law has only its `atoms`, each a value and its mass."""

    node: Node
    row: tuple[tuple[str, Node], ...] = ()
    discrete: bool = True
    atoms: tuple[tuple[Node, Node], ...] = ()

    def formula(self, name: str) -> Node | None:
        return dict(self.row).get(name)

    @property
    def valid(self) -> Facts:
        """What naming the law presupposes of its parameters."""
        if (stated := self.formula("valid")) is not None:
            return conjuncts(stated)
        masses = [mass for _, mass in self.atoms]
        needed = [*(make("ge", mass, 0) for mass in masses), make("eq", add(*masses), 1)]
        return tuple(condition for condition in needed if canonical(condition) != TRUE)

    @property
    def has_all_moments(self) -> bool:
        return (self.formula("orders") or TRUE).op != "lt"

    @property
    def ends(self) -> tuple[Node, Node]:
        low, high = dict(self.row)["support"].args[1].args
        return canonical(low), canonical(high)

    @property
    def is_bounded(self) -> bool:
        support = self.formula("support")
        return support is None or not any(part.name == "oo" for part in support.walk())

    def support(self, x: Node) -> Facts:
        """What is almost surely true of a variable with this law."""
        if (stated := self.formula("support")) is None:
            return (any_of(make("eq", x, value) for value, _ in self.atoms),)
        whole = make("in", x, INTEGERS) if self.discrete else TRUE
        return conjuncts(whole, elementary(substitute(stated, {POINT: x})))

    def total(self, size: Node) -> Law | None:
        """The law of a sum of independent copies."""
        stated = self.formula("total")
        return None if stated is None else law_of(_named(at(stated, _SIZE, size)))

    def moment(self, order: int) -> Node | None:
        """E X^order, if the row has a recurrence. That it exists is for the caller to check."""
        recurrence = self.formula("moment")
        if recurrence is None:
            return None
        found = [ZERO, ONE]
        for k in range(1, order + 1):
            found.append(canonical(substitute(recurrence, {ORDER: num(k), _LAST: found[-1], _BEFORE_LAST: found[-2]})))
        if self.discrete:
            return add(*[mul(num(_stirling(order, k)), found[k + 1]) for k in range(order + 1)])
        return found[-1]


@memo
def _stirling(n: int, k: int) -> int:
    return int(n == k) if k in (0, n) else k * _stirling(n - 1, k) + _stirling(n - 1, k - 1)


@memo
def _template(text: str) -> Node:
    return substitute(template(text), _RESERVED)


def _named(call: Node) -> Node:
    return Node("law", call.args[1:], call.args[0].name)


def finite(*atoms: tuple[Node | int, Node | int]) -> Node:
    return make("law", *(make("tuple", *atom) for atom in atoms), name="Finite")


@memo
def law_of(node: Node) -> Law | None:
    """None if the name or the number of parameters is not in the table."""
    if node.op != "law":
        return None
    plain = _plain(node)
    if plain.name == "Finite" and plain.args and all(a.op == "tuple" and len(a.args) == 2 for a in plain.args):
        return Law(node, atoms=tuple((canonical(atom.args[0]), canonical(atom.args[1])) for atom in plain.args))
    family = LAWS.get(plain.name)
    if family is None or len(family.parameters.split()) != len(plain.args):
        return None
    values = dict(zip(map(sym, family.parameters.split()), plain.args, strict=True))
    texts = {name: getattr(family, name) for name in _FORMULAS}
    row = tuple((name, substitute(_template(text), values)) for name, text in texts.items() if text)
    return _listed(Law(node, row, family.discrete))


def _plain(node: Node) -> Node:
    """The shorter ways to write a law, in terms of the table."""
    name, args = node.name, node.args
    if name == "Bernoulli" and len(args) == 1:
        return make("law", 1, args[0], name="Binomial")
    if name == "Rademacher" and not args:
        return finite((-1, ONE / 2), (1, ONE / 2))
    if name != "Uniform" or len(args) != 1:
        return node
    members = args[0].args
    if args[0].op == "interval":
        return make("law", *members, name="Uniform")
    if args[0].op == "set" and "dots" not in node.ops and all(canonical(x).op == "num" for x in members):
        values = list(dict.fromkeys(map(canonical, members)))
        return finite(*((value, ONE / len(values)) for value in values))
    bounds = conjuncts(elementary(make("in", POINT, args[0])))
    if [bound.op for bound in bounds] == ["in", "ge", "le"]:
        return make("law", bounds[1].args[1], bounds[2].args[1], name="DiscreteUniform")
    return node


def _listed(law: Law) -> Law:
    """A discrete law between two numbers is a finite one too."""
    low, high = law.ends
    if not (law.discrete and is_whole(low) and is_whole(high) and high.value - low.value < MAX_ATOMS):
        return law
    mass = dict(law.row)["density"]
    values = map(num, range(int(low.value), int(high.value) + 1))
    return replace(law, atoms=tuple((value, at(mass, POINT, value)) for value in values))


def catalogue() -> str:
    rows = [f"{name}({', '.join(row.parameters.split())})" for name, row in LAWS.items()]
    return ", ".join(["Bernoulli(p)", "Rademacher()", *rows])


def rival(node: Node) -> Node:
    """The formula with each law that has two conventions read in the other one."""
    if node.op != "law":
        return node.map(rival) if "law" in node.ops else node
    other = law.formula("rival") if (law := law_of(node)) else None
    return node if other is None else _named(other)


def extreme(law: Law, size: Node, op: str) -> Law | None:
    """The law of the largest or the least of `size` independent copies of a continuous variable."""
    cdf, density = law.formula("cdf"), law.formula("density")
    if law.discrete or cdf is None or density is None:
        return None
    side = cdf if op == "max" else 1 - cdf
    row = {name: formula for name, formula in law.row if name in ("valid", "support")}
    row["density"] = size * side ** (size - 1) * density
    row["cdf"] = side**size if op == "max" else 1 - side**size
    row["orders"] = dict(law.row)["orders"]
    return Law(make(op, law.node, size), tuple(row.items()), discrete=False)
