"""The geometry of a risk: its infimum and minimizers, and the price of being far from them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from symverify.api.claims import listed
from symverify.api.kept_input import require_formulas
from symverify.api.result import Result
from symverify.core.algebra import canonical
from symverify.core.figure import Figure
from symverify.core.parts import bundled, free_in
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine import worker
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.risk import gaps, growth, infimum, power, separation
from symverify.risk.pictures import Picture, picture
from symverify.risk.problem import METRICS, Problem, partner
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.reading import Reading, read_together
from symverify.syntax.tree import (
    INTEGERS,
    Facts,
    Node,
    conjuncts,
    fresh,
    is_formula,
    make,
    num,
    ordered,
    substitute,
    sym,
)

_SETS = frozenset({"interval", "set", "union", "intersection", "setminus", "cartesian", "setof", "const", "pow"})
_METRIC_NAMES = {"euclidean": "l2", "manhattan": "l1", "max": "linf", "sup": "linf", "loo": "linf"}
_MAX_DIGITS = 10_000
_PLACES = range(-1000, 1001)


def region_items(given: object) -> list[object]:
    """A SymPy set is one item, though it can be iterated."""
    return [given] if hasattr(given, "is_subset") else listed(given)


def _scalar(node: Node) -> Node:
    """In a risk, a name such as beta_0 is one symbol."""
    if node.op == "index" and not node.name and node.args[0].op == "sym" and all(i.op == "num" for i in node.args[1:]):
        return sym(f"{node.args[0].name}_{','.join(map(plain, node.args[1:]))}")
    if "index" not in node.ops:
        return node
    if node.op == "sum" and all(
        (end := canonical(limit)).op == "num" and end.value in _PLACES for limit in node.limits
    ):
        low, high = (int(canonical(limit).value) for limit in node.limits)
        return make("add", 0, *[_scalar(substitute(node.body, {node.variable: num(k)})) for k in range(low, high + 1)])
    return node.map(_scalar)


def _entrywise(expr: Any, params: Any) -> tuple[object, list[object]]:
    """The risk as one number, and the parameters one by one: an array of known size stands for its entries."""
    if "sympy" in sys.modules and not isinstance(expr, str):
        import sympy as sp

        from symverify.syntax.sympy_bridge import as_meant

        if isinstance(params, sp.MatrixSymbol) and all(size.is_Integer for size in params.shape):
            names = {
                x: sp.Matrix(*x.shape, sp.symbols(f"{x.name}_:{x.rows * x.cols}")) for x in expr.atoms(sp.MatrixSymbol)
            }
            expr, params = expr.subs(names).doit(), names.get(params, params)
        elif isinstance(params, sp.MatrixSymbol) and isinstance(expr, sp.Expr) and expr.has(sp.Sum):
            from symverify.api.entry_sums import as_products

            expr = as_products(expr)
        if getattr(expr, "shape", None) in ((), (1,), (1, 1)) and not isinstance(expr, sp.MatrixSymbol):
            expr = expr.item() if hasattr(expr, "item") else expr[0, 0] if isinstance(expr, sp.MatrixBase) else expr
        expr, params = as_meant(expr), list(params) if isinstance(params, sp.MatrixBase) else params
    return expr, listed(params) if not hasattr(params, "is_Matrix") else [params]


def _read_together(items: Sequence[object]) -> Reading:
    reading = read_together(items)
    return reading._replace(nodes=tuple(map(_scalar, reading.nodes)))


def _in_digits(coordinate: Any) -> object:
    """A target may be a minimizer as it was shown."""
    if isinstance(coordinate, float) or hasattr(coordinate, "atoms"):
        from symverify.syntax.sympy_bridge import as_meant

        return as_meant(coordinate)
    return coordinate


class Risk:
    """A function of the parameters, to be minimized over the domain. Its other symbols are constants.

    `domain` is a set or a list of relations, and `assuming` holds relations between the constants. `metric` is "l2",
    "l1", "linf", or a function of two points that returns their distance. Each question has `timeout` seconds.
    A target is a minimizer, or a set of them; by default it is the only minimizer.
    """

    def __init__(
        self,
        expr: object,
        params: object,
        domain: object = (),
        assuming: object = (),
        metric: str | Callable[[Any, Any], object] | None = None,
        timeout: float = 5,
        digits: int = 30,
    ) -> None:
        if not isinstance(digits, Integral) or not 1 <= digits <= _MAX_DIGITS:
            raise InputError(f"digits must be a whole number from 1 to {_MAX_DIGITS}")
        (expr, names), region = _entrywise(expr, params), region_items(domain)
        self._symbols: dict[str, Any]
        (risk, *rest), declared, self._symbols = _read_together([expr, *names, *region, *listed(assuming)])
        variables, rest = tuple(rest[: len(names)]), rest[len(names) :]
        if not variables or any(x.op != "sym" for x in variables) or len(set(variables)) < len(variables):
            raise InputError("the parameters must be one or more different symbols")
        for x in variables:
            entries = ordered(own for own in risk.free - {*variables} if own.name.startswith(f"{x.name}_"))
            if entries and x not in risk.free:
                listing = ", ".join(map(plain, entries))
                raise InputError(f"the risk has no {plain(x)} but only {listing}: list those that are parameters")
        if is_formula(risk) or risk.op in ("tuple", "matrix", "set", "interval"):
            raise InputError(f"a risk is a real expression, and {plain(risk)} is not")
        require_formulas(rest[len(region) :])
        bounds, others = self._conditions(rest[: len(region)], variables), conjuncts(*declared, *rest[len(region) :])
        own = tuple(fact for fact in others if not fact.free.isdisjoint(variables))
        facts = tuple(fact for fact in others if fact not in own)
        self.problem: Problem = Problem(risk, variables, own + bounds, facts, digits=int(digits))
        self.problem = replace(self.problem, metric=self._metric(metric))
        self.timeout: float = timeout.item() if hasattr(timeout, "item") else timeout
        self._entries: dict[str, Any] = {
            x.name: own for x, own in zip(variables, names, strict=True) if type(own).__name__ == "Indexed"
        }

    @staticmethod
    def _conditions(parts: list[Node], params: tuple[Node, ...]) -> Facts:
        for part in parts:
            if not is_formula(part) and part.op not in _SETS:
                raise InputError(f"a region is a set or a list of relations, and {plain(part)} is neither")
        return conjuncts(*[part if is_formula(part) else make("in", bundled(params), part) for part in parts])

    def _metric(self, metric: str | Callable[[Any, Any], object] | None) -> str | Node:
        if not callable(metric):
            name = str(metric or "l2").lower()
            if (name := _METRIC_NAMES.get(name, name)) not in METRICS:
                raise InputError(f"the metric must be {', '.join(METRICS)} or a function of two points, not {metric!r}")
            return name
        import sympy as sp

        params = self.problem.params
        first = [self._symbols.get(x.name, sp.Symbol(x.name)) for x in params]
        second = [sp.Symbol(partner(x).name, **own.assumptions0) for x, own in zip(params, first, strict=True)]
        distance = metric(first[0], second[0]) if len(params) == 1 else metric(sp.Tuple(*first), sp.Tuple(*second))
        self.problem, self._symbols, (node,) = self._read(distance)
        facts = tuple(fact for fact in self.problem.facts if fact.free.isdisjoint(map(partner, params)))
        self.problem = replace(self.problem, facts=facts)
        return node

    def _read(self, *items: object) -> tuple[Problem, dict[str, Any], tuple[Node, ...]]:
        """With the problem, extended by what any new symbols assume of themselves."""
        problem, context = self.problem, (self.problem.risk, *self.problem.params, *self.problem.facts)
        nodes, declared, symbols = _read_together([*items, *context, *self._symbols.values()])
        new = tuple(fact for fact in declared if fact not in problem.facts + problem.domain)
        return replace(problem, facts=problem.facts + new) if new else problem, symbols, nodes[: len(items)]

    def _read_with_target(self, numbers: Sequence[object], target: object) -> tuple[Problem, dict[str, Any], list[Any]]:
        """The numbers and then the target: a value, a tuple or a set of either. None stays None."""
        members = [] if target is None else sorted(target, key=str) if isinstance(target, set | frozenset) else [target]
        is_listed = [isinstance(member, list | tuple) or getattr(member, "ndim", 0) == 1 for member in members]
        points = [
            list(map(_in_digits, listed(own) if many else [own])) for own, many in zip(members, is_listed, strict=True)
        ]
        problem, symbols, nodes = self._read(
            *[item for part in (numbers, *points) for item in part if item is not None]
        )
        entries = iter(nodes)
        found = [None if number is None else next(entries) for number in numbers]
        written = [bundled([next(entries) for _ in point]) for point in points]
        aim = make("set", *written) if isinstance(target, set | frozenset) else written[0] if written else None
        return problem, symbols, [*found, aim]

    def _ask(self, question: Callable[..., Verdict], *numbers: object, target: object = None) -> Result:
        problem, symbols, args = self._read_with_target(numbers, target)
        return self._run(question, problem, symbols, *args)

    def _run(
        self, question: Callable[..., Verdict], problem: Problem, symbols: dict[str, Any], *args: object
    ) -> Result:
        nodes = (problem.risk, *problem.domain)
        if len(problem.params) == 1 and any(not node.ops.isdisjoint(("transpose", "norm", "inner")) for node in nodes):
            from symverify.api import vector_risks

            if vector_risks.is_vector_risk(problem):
                verdict = worker.ask(vector_risks.answer, question.__name__, problem, *args, timeout=self.timeout)
                return Result(verdict, symbols, arrays=verdict.facts)
        verdict = worker.ask(question, problem, *args, timeout=self.timeout)
        return Result(verdict, symbols | self._entries, problem.digits)

    def infimum(self, over: object = None) -> Result:
        """Over the domain, or its part in the region `over`. The witness is a minimizer or a minimizing sequence."""
        problem, symbols, parts = self._read(*(() if over is None else region_items(over)))
        return self._run(infimum.infimum, problem, symbols, self._conditions(list(parts), problem.params))

    def minimizers(self) -> Result:
        """The whole set, which may be empty."""
        return self._run(infimum.minimizers, self.problem, self._symbols)

    def excess(self, target: object = None) -> Result:
        """The risk less its value at the target."""
        return self._ask(infimum.excess, target=target)

    def gap(self, eps: object, target: object = None) -> Result:
        """The infimum of the excess risk at distances of at least `eps`, which may be a symbol."""
        return self._ask(gaps.gap, eps, target=target)

    def separated(self, target: object = None) -> Result:
        """Whether the gap is positive for every eps. The witness is a rival minimizer or an escaping sequence."""
        return self._ask(separation.separated, target=target)

    def power_gap(self, c: object, q: object, target: object = None) -> Result:
        """Whether the excess risk is at least c d^q everywhere, where d is the distance to the target."""
        return self._ask(power.power_gap, c, q, target=target)

    def best_constant(self, q: object, target: object = None) -> Result:
        """The largest c for which the power gap holds. The witness is where it binds."""
        return self._ask(growth.best_constant, q, target=target)

    def radius(self, c: object, q: object, target: object = None) -> Result:
        """The largest r such that the power gap holds at distances less than r."""
        return self._ask(power.radius, c, q, target=target)

    def growth_exponent(self, target: object = None) -> Result:
        """The power of the distance with which the excess risk grows near the target."""
        return self._ask(growth.growth_exponent, target=target)

    def parameter_rate(self, excess_rate: object, q: object = 2, target: object = None) -> Result:
        """The bound on the distance that follows from a bound on the excess risk, if a power gap is proved."""
        return self._ask(growth.parameter_rate, excess_rate, q, target=target)

    def analysis(self, target: object = None) -> list[tuple[str, Result]]:
        """The usual questions in order, with titles. With several minimizers and no target, it is all of them."""
        found = [("Infimum", self.infimum()), ("Minimizers", minimizers := self.minimizers())]
        members, aim = minimizers.verdict.value, target
        if target is None and (members is None or not members.args):
            return found
        if target is None and members is not None and (members.op != "set" or members.args[1:]):
            found, aim = [*found, ("Separation", self.separated())], members
            if "piecewise" in members.ops or INTEGERS in members.walk() or minimizers.arrays:
                return found
        eps = fresh("epsilon", self.problem.risk, *self.problem.params, *self.problem.facts, *self.problem.domain)
        found.append(("Excess risk", excess := self.excess(aim)))
        # An answer in decimals is no formula in eps.
        is_exact = excess.verdict.claim is None or excess.verdict.claim.op != "approx"
        is_exact = is_exact and (gap := self.gap(eps, aim)).status != Status.UNDECIDED
        found.append(("Gap", gap) if is_exact else ("Gap at distance 1", self.gap(1, aim)))
        found.append(("Separation" if aim is target else "Separation from all minimizers", self.separated(aim)))
        found.append(("Growth exponent", exponent := self.growth_exponent(aim)))
        q = exponent.verdict.value
        return [
            *found,
            ("Best constant", self.best_constant(q if q and q.op == "num" and q.value > 0 else num(2), aim)),
        ]

    def _picture(
        self, at: Mapping[object, object] | None, over: object, target: object, *numbers: object
    ) -> tuple[Picture, Node | None]:
        """With eps, which is the first of the numbers eps, c and q."""
        pairs = [item for pair in (at or {}).items() for item in pair]
        _, _, nodes = self._read(*pairs)
        values = dict(zip(nodes[::2], nodes[1::2], strict=True))
        problem, _, given = self._read_with_target(numbers, target)
        terms = [node and substitute(node, values) for node in given]
        risk, *domain = (substitute(node, values) for node in (problem.risk, *problem.domain))
        if constants := free_in(risk, *domain, *filter(None, terms)) - {*problem.params}:
            raise InputError(f"a plot needs values for {', '.join(map(plain, ordered(constants)))}: give them with at=")
        if not all(holds(substitute(fact, values)) for fact in problem.facts if fact.free <= values.keys()):
            raise InputError("the values given with at= do not satisfy the assumptions")
        fixed = replace(problem, risk=risk, domain=tuple(domain), facts=())
        try:
            found = worker.run(picture, fixed, *terms, timeout=3 * self.timeout)
        except worker.Overrun as overrun:
            raise InputError(f"the plot could not be worked out: {overrun}") from None
        if over is not None:
            ends = [approximate(node) for node in self._read(*[end for span in _spans(over) for end in span])[2]]
            found = found._replace(ranges=list(zip(ends[::2], ends[1::2], strict=True)))
        return found, terms[0]

    def figure(
        self,
        eps: object = None,
        c: object = None,
        q: object = 2,
        target: object = None,
        at: Mapping[object, object] | None = None,
        over: object = None,
    ) -> Figure:
        """What `plot` draws for one parameter, as data that a derivation can show."""
        from symverify.api.risk_plots import curve

        if len(self.problem.params) > 1:
            raise InputError("a figure for a document needs one parameter; use plot() for two")
        found, radius = self._picture(at, over, target, eps, c, q)
        return curve(found, self.problem.params[0], radius)

    def plot(
        self,
        eps: object = None,
        c: object = None,
        q: object = 2,
        target: object = None,
        at: Mapping[object, object] | None = None,
        over: object = None,
    ) -> Any:
        """A Matplotlib figure of the risk, its minimizers, the region within `eps`, the gap and the minorant c d^q.

        `c` defaults to the best constant, `at` gives values to the constants, and `over` is a range for each parameter.
        """
        from symverify.api.risk_plots import contours
        from symverify.solutions.figures import draw

        if len(self.problem.params) > 2:
            raise InputError("a plot needs one or two parameters")
        if len(self.problem.params) == 1:
            return draw(self.figure(eps, c, q, target, at, over))
        found, radius = self._picture(at, over, target, eps, c, q)
        return contours(found, self.problem.params, radius)


def _spans(over: object) -> list[list[object]]:
    """One range may stand for a list of one."""
    parts = listed(over)
    return [listed(part) for part in parts] if isinstance(parts[0], list | tuple) else [parts]
