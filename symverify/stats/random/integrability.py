"""Which expectations exist.

The load of a term is 1/p if its p-th moment is known to be finite, so by Hölder's inequality loads add in a product,
and a term is integrable if its load is at most 1.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from symverify.core.algebra import apply, at, canonical, factors, is_whole, power, split_power
from symverify.core.domain import conditions, continuity
from symverify.core.functions import TABLE
from symverify.core.named_laws import TILT
from symverify.core.no_method import NoMethod
from symverify.core.parts import in_range
from symverify.elaboration.symbols import (
    ANY,
    OPERATORS,
    assign,
    entry,
    family,
    has_operator,
    is_symbol,
    operands,
    position,
    subscripts,
)
from symverify.prover.conditions import all_evident, evident
from symverify.stats.random.indexed_sums import index_range
from symverify.stats.random.indicators import is_indicator
from symverify.stats.random.random_monomials import Expander
from symverify.stats.random.random_variables import Model
from symverify.stats.random.unknowns import Unknowns
from symverify.syntax.tree import INFINITY, Facts, Node, make, num, ordered, substitute, sym

BOUNDED, LIGHT, HEAVY = Fraction(0), Fraction(1, 10**6), Fraction(10**6)
_ORDERS = (8, 6, 4, 3, 2, 1)


class Integrability:
    """`conditional(x, k)` gives each closed form that there is for a conditional k-th moment of x."""

    def __init__(self, model: Model, unknowns: Unknowns, conditional: Callable[[Node, int], Iterator[Node]]) -> None:
        self.model, self.unknowns, self.conditional = model, unknowns, conditional
        self.orders: dict[Node, Fraction] = {}
        self.finite: set[Node] = set()
        self._open: set[Node] = set()

    def grant(self, formula: Node, indices: tuple[Node, ...]) -> None:
        """A hypothesis about an expectation says that it exists."""
        if formula.op in ("eq", "ge") and INFINITY in formula.args:
            return
        for body in _presupposed(formula):
            own = body.free.intersection(indices)
            with suppress(NoMethod):
                self._grant(canonical(substitute(body, dict.fromkeys(own, ANY)) if len(own) == 1 else body))

    def _grant(self, body: Node) -> None:
        model = self.model
        base, exponent = split_power(body)
        if base.op == "abs" and exponent.op == "num" and exponent.value > 0:
            self.finite.add(self._general(body))
            body, strength = base.args[0], exponent.value
        else:
            strength = Fraction(1)
        facts = model.scalar + model.surely(model.variables(body))
        polynomial = Expander(lambda node: bool(model.variables(node)), facts)(body)
        heavy = [m for m in polynomial if strength * self.load(m, facts) > 1]
        powers = [split_power(m) for m in heavy]
        if len({x for x, _ in powers}) == 1 and all(k.op == "num" and k.value > 0 for _, k in powers):
            heavy = [max(heavy, key=lambda m: split_power(m)[1].value)]
        if len(heavy) != 1 or not evident(make("ne", polynomial[heavy[0]], 0), model.scalar):
            return
        x, k = split_power(heavy[0])
        if k.op == "num" and k.value > 0:
            self.orders[self._general(x)] = max(k.value * strength, self.orders.get(self._general(x), Fraction(0)))
        elif strength >= 1:
            self.finite.add(self._general(heavy[0]))

    def _general(self, node: Node) -> Node:
        """The same for all the copies of a variable."""
        model = self.model
        if len(variables := model.variables(node)) != 1:
            return node
        (x,) = variables
        if position(x) is not None and model.has_identical_rows(frozenset([family(x)])):
            return canonical(assign(node, x, entry(x, ANY)))
        return canonical(assign(node, x, model.copies.get(x, x)))

    def _forms(self, node: Node) -> set[Node]:
        """A hypothesis may be about this very term, or about all with its form."""
        variables = self.model.variables(node)
        places = {i for x in variables for i in subscripts(x)}
        shared = dict.fromkeys(places if len(places) == 1 else (), ANY)
        entries = {x: substitute(x, shared) for x in variables}
        general = substitute(node, entries | {i: ANY for i in shared if i.op == "sym"})
        return {self._general(node), canonical(general)}

    def load(self, node: Node, facts: Facts) -> Fraction:
        variables = self.model.variables(node)
        if not variables or is_indicator(node):
            return BOUNDED
        if variables == {node}:
            return self._of_variable(node, facts)
        found = self._by_structure(node, facts)
        if found > BOUNDED and node.op not in ("add", "mul") and self._is_bounded(node, facts):
            return BOUNDED
        found = min([found, *(1 / self.orders[form] for form in self._forms(node) if form in self.orders)])
        stated = self.finite and not self.finite.isdisjoint(self._forms(node) | self._forms(apply("abs", node)))
        return min(found, Fraction(1)) if stated else found

    def _by_structure(self, node: Node, facts: Facts) -> Fraction:
        op, args = node.op, node.args
        if op in ("add", "abs", "min", "max", "floor", "ceil"):
            return max(self.load(arg, facts) for arg in args)
        if op == "piecewise":
            return max(self.load(arg, facts) for arg in args[::2])
        if op == "mul":
            return sum((self.load(arg, facts) for arg in args), BOUNDED)
        if op == "pow" and args[1].op == "num" and args[1].value > 0:
            return self._of_power(args[0], args[1].value, facts)
        if (ends := index_range(node)) is not None and not self.model.variables(make("tuple", *ends)):
            each = self.load(args[0], facts + in_range(args[1], *ends))
            return HEAVY if op == "product" and each > BOUNDED else each
        if op == "exp" and evident(make("le", args[0], 0), facts + self.model.surely(self.model.variables(node))):
            return BOUNDED
        if op == "log" and self.load(args[0], facts) < HEAVY:
            return LIGHT if self._stays_from_zero(args[0], facts) else HEAVY
        return BOUNDED if op in TABLE and all(abs(end) < HEAVY for end in TABLE[op].image) else HEAVY

    def _stays_from_zero(self, node: Node, facts: Facts) -> bool:
        sure = facts + self.model.surely(self.model.variables(node))
        return bool(evident(make("ge", node, 1), sure)) or self.load(power(node, num(-1)), facts) < HEAVY

    def _of_power(self, base: Node, exponent: Fraction, facts: Facts) -> Fraction:
        load = self.load(base, facts)
        return HEAVY if load >= HEAVY else exponent * load

    def _is_bounded(self, node: Node, facts: Facts) -> bool:
        """A continuous function is bounded on a compact box."""
        box: list[Node] = []
        variables = ordered(self.model.variables(node))
        for x in variables:
            low, high = self.model.bounds(x, facts) if x.op == "sym" else (None, None)
            if low is None or high is None:
                return False
            box += [make("ge", x, low), make("le", x, high)]
        needed = (*conditions(node), *(part for x in variables for part in continuity(node, x)))
        scalar = tuple(fact for fact in facts if not self.model.variables(fact))
        return "call" not in node.ops and all_evident(needed, (*scalar, *box))

    def _of_variable(self, x: Node, facts: Facts) -> Fraction:
        if x in self.unknowns.moments:
            load = self.load(self.unknowns.moments[x].monomial, facts)
            return load if load <= 1 else HEAVY
        if None not in self.model.bounds(x, facts):
            return BOUNDED
        law = self.model.law(x)
        if law is not None and not self.model.given(x):
            exists = law.formula("orders")
            if exists is None or evident(exists, (*facts, make("ge", TILT, 0))):
                return LIGHT
            return next((Fraction(1, k) for k in _ORDERS if evident(at(exists, TILT, num(k)), facts)), HEAVY)
        order = max(self._conditional_order(x, facts), *(self.orders.get(y, Fraction(0)) for y in self._forms(x)))
        return 1 / order if order else HEAVY

    def _conditional_order(self, x: Node, facts: Facts) -> Fraction:
        """The tower rule holds for a term that is not negative, whether or not its mean is finite."""
        if x in self._open:
            return Fraction(0)
        self._open.add(x)
        try:
            for k in _ORDERS:
                if any(self.load(moment, facts) <= 1 for moment in self.conditional(x, k)) and (
                    k % 2 == 0 or evident(make("ge", x, 0), facts + self.model.surely([x]))
                ):
                    return Fraction(k)
        finally:
            self._open.discard(x)
        return Fraction(0)

    def wanted(self, monomial: Node, facts: Facts) -> list[Node]:
        """Hypotheses that would make a monomial integrable, in the terms that a textbook would use."""
        if self.load(monomial, facts) <= 1:
            return []
        powers = [split_power(part) for part in factors(monomial) if self.load(part, facts)]
        powers = [(self._source(x.args[0] if x.op == "abs" else x), k) for x, k in powers]
        if all(is_symbol(x) and is_whole(k) and k.value > 0 for x, k in powers):
            degree = sum(k.value for _, k in powers)
            bodies = [power(apply("abs", x), num(degree)) for x, _ in powers if degree * self.load(x, facts) > 1]
        else:
            bodies = [apply("abs", self.unknowns.written(monomial))]
        letters = {i: sym("i") for body in bodies for x in self.model.variables(body) for i in _letters(x)}
        return [make("lt", make("E", substitute(body, letters)), INFINITY) for body in bodies]

    def _source(self, x: Node) -> Node:
        return self.unknowns.moments[x].monomial if x in self.unknowns.moments else x


def strongest(conditions: list[Node]) -> list[Node]:
    """Without each finite moment that follows from a higher one."""

    def moment(condition: Node) -> tuple[Node, Fraction]:
        base, exponent = split_power(condition.args[0].args[0]) if INFINITY in condition.args else (condition, INFINITY)
        return (base.args[0] if base.op == "abs" else base), exponent.value

    orders = [moment(c) if c.args and c.args[0].op == "E" else (c, Fraction(0)) for c in conditions]
    return [c for c, (x, k) in zip(conditions, orders, strict=True) if not any(x == y and 0 < k < j for y, j in orders)]


def _letters(x: Node) -> list[Node]:
    i = position(x)
    return [i] if i is not None and i.op == "sym" and i.name in tuple("jkl") else []


def _presupposed(node: Node) -> Iterator[Node]:
    """The terms that must be integrable for a formula to have a meaning."""
    if node.op in OPERATORS - {"P"}:
        args, given = operands(node)
        x, y = (_without_operators(arg) for arg in (args[0], args[-1]))
        if "given" not in x.ops | y.ops and all(item.op != "eq" and not item.args[1:] for item in given):
            yield from (x, y)
            if not given and node.op != "E":
                yield from (x * y, *([x**2, y**2] if node.op == "Corr" else []))
    if node.op not in ("or", "implies", "not", "iff", "forall", "exists", "piecewise"):
        for arg in filter(has_operator, node.args):
            yield from _presupposed(arg)


def _without_operators(node: Node) -> Node:
    """An inner expectation is just some constant."""
    if node.op in OPERATORS and not operands(node)[1]:
        return sym(f"@{node!r}")
    return node.map(_without_operators) if has_operator(node) else node
