"""What the hypotheses say of the means, the covariances and the independence of random vectors."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

from symverify.core.no_method import Uncovered
from symverify.core.parts import NAMES
from symverify.elaboration.array_terms import (
    SCALAR,
    SEMIDEFINITE,
    Shape,
    block,
    has,
    name_of,
    shape,
    symbols,
    transposed,
    written,
    zeros,
)
from symverify.elaboration.symbols import family
from symverify.elaboration.symbols import symbols as names
from symverify.elaboration.typed_problem import TypedProblem
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, make, substitute, sym

MOMENTS = ("E", "Cov")
AVERAGES = (*MOMENTS, "normal")


class Law(NamedTuple):
    mean: Node
    covariance: Node
    gaussian: bool = False


def bounded_variable(fact: Node) -> Node | None:
    """The vector whose second moment the hypothesis says to be finite."""
    if fact.op != "lt" or fact.args[1] != INFINITY or fact.args[0].op not in MOMENTS:
        return None
    for x in symbols(fact.args[0])[:1]:
        squares = [make("norm", x, name="2") ** 2, transposed(x) * x, x**2, make("abs", x) ** 2]
        if fact.args[0] in (make("Cov", x, x), *[make("E", square) for square in squares]):
            return x
    return None


class Laws:
    """A moment that no hypothesis gives is a new symbol, and `unstated` maps it to the condition that it exists.

    `moving` are the symbols whose laws move with a variable of the claim.
    """

    def __init__(self, everything: Node, problem: TypedProblem, finite: set[Node], held: set[Node]) -> None:
        self.of: dict[Node, Law] = {}
        self.cross: dict[tuple[Node, Node], Node] = {}
        self.independent: list[set[Node]] = []
        self.unstated: dict[Node, Node] = {}
        self.moving = frozenset().union(*(found.symbols for found in problem.variations.values()))
        if everything.ops.isdisjoint(AVERAGES):
            return
        for x in _variables(everything, problem.roles.possibly - held):
            name, rows = name_of(x), shape(x).rows
            self.of[x] = Law(block(_named("E", name), shape(x)), block(_named("Cov", name), Shape(rows, rows)))
            if x not in finite:
                exists = make("lt", make("E", make("norm" if shape(x) != SCALAR else "abs", name) ** 2), INFINITY)
                self.unstated.update(dict.fromkeys(self.of[x][:2], exists))
        for x, y in combinations(self.of, 2):
            self.cross[x, y] = block(_named("Cov", name_of(x), name_of(y)), Shape(shape(x).rows, shape(y).rows))

    def covariance(self, x: Node, y: Node) -> Node:
        if x == y:
            return self.of[x].covariance
        return self.cross[x, y] if (x, y) in self.cross else transposed(self.cross[y, x])

    def are_independent(self, variables: set[Node]) -> bool:
        return len(variables) == 1 or any(variables <= group for group in self.independent)

    def pair_off(self, degrees: Counter[Node]) -> bool:
        """Whether a mean is a sum over pairings: the vectors are independent, and Gaussian or at most squared."""
        fitting = all(degree <= 2 or self.of[x].gaussian for x, degree in degrees.items())
        return degrees.total() <= 2 or (fitting and self.are_independent(set(degrees)))

    @property
    def implied(self) -> Facts:
        spreads = [law.covariance for law in self.of.values()]
        symmetric = [make("eq", transposed(spread), spread) for spread in spreads if shape(spread) != SCALAR]
        return (*symmetric, *[has(spread, SEMIDEFINITE) for spread in spreads])

    def is_certain(self, node: Node) -> bool:
        """Whether nothing random is left outside the moments."""
        if node.op in ("normal", "indep"):
            return False
        if node.op in ("block", *NAMES):
            return node not in self.of
        return node.op in MOMENTS or all(map(self.is_certain, node.args))

    def absorb(self, fact: Node) -> bool:
        """Record the hypothesis if it gives independence, a law, a mean or a covariance that was still open."""
        if fact.op == "indep":
            return self._absorb_independence(set(fact.args)) if len(set(fact.args)) == len(fact.args) else False
        if fact.op == "normal":
            return self._absorb_law(fact)
        return fact.op == "eq" and (self._absorb_moment(*fact.args) or self._absorb_moment(*fact.args[::-1]))

    def _absorb_independence(self, group: set[Node]) -> bool:
        pairs = [pair for pair in self.cross if set(pair) <= group]
        if not pairs or not group <= self.of.keys() or not all(is_open(self.cross[pair]) for pair in pairs):
            return False
        self.cross.update({pair: zeros(shape(self.cross[pair])) for pair in pairs})
        self.independent.append(group)
        return True

    def _absorb_law(self, fact: Node) -> bool:
        x, mean, spread = fact.args
        if x.op == "entry" and fact.name == "iid" and x.args[1].free.isdisjoint(mean.free | spread.free):
            x, size = x.args[0], shape(x.args[0]).rows
            mean, spread = mean * make("ones", size), spread * make("identity", size)
        if x not in self.of or not all(map(is_open, self.of[x][:2])) or not self._is_constant(mean * spread):
            return False
        self.of[x] = Law(mean, spread, gaussian=True)
        return True

    def _absorb_moment(self, moment: Node, value: Node) -> bool:
        for x, law in self.of.items():
            if moment == make("E", x * transposed(x)) and is_open(law.covariance) and self._is_constant(value):
                self.of[x] = law._replace(covariance=value - law.mean * transposed(law.mean))
                self.unstated.pop(law.mean, None)
                return True
        if moment.op not in MOMENTS or not set(moment.args) <= self.of.keys() or not self._is_constant(value):
            return False
        x, y = moment.args[0], moment.args[-1]
        law = self.of[x]
        if not is_open(law.mean if moment.op == "E" else self.cross.get((y, x), None) or self.covariance(x, y)):
            return False
        if moment.op == "E":
            self.of[x] = law._replace(mean=value, covariance=substitute(law.covariance, {law.mean: value}))
        elif x == y:
            self.of[x] = law._replace(covariance=value)
            self.unstated.pop(law.mean, None)
        elif (x, y) in self.cross:
            self.cross[x, y] = value
        else:
            self.cross[y, x] = transposed(value)
        return True

    def _is_constant(self, node: Node) -> bool:
        return node.ops.isdisjoint(MOMENTS) and self.of.keys().isdisjoint(symbols(node))


def _variables(everything: Node, random: frozenset[Node]) -> list[Node]:
    """The random scalars and vectors."""
    found = [x for x in symbols(everything) if not random.isdisjoint(map(family, names(x)))]
    for x in found:
        name = name_of(x)
        members = [name_of(y) for y in found if family(name_of(y)) == family(name) and name.op == "index"]
        # X_i may be X_1.
        is_aliased = members and ("sum" in everything.ops or (members[1:] and name.args[-1].op != "num"))
        if shape(x).columns != ONE or is_aliased:
            raise Uncovered(written(name))
    for part in everything.walk():
        if part.op in ("entry", "index") and not random.isdisjoint(make("tuple", *part.args[1:]).free):
            raise Uncovered(name_of(part.args[0]))
        if part.op in MOMENTS and not found:
            raise Uncovered(make("E", *map(name_of, symbols(part)[:1])))
    return found


def _named(op: str, *names: Node) -> Node:
    return sym(f"{op}({', '.join(map(repr, names))})")


def is_open(moment: Node) -> bool:
    """Whether it is a new symbol, since no hypothesis gives it."""
    return name_of(moment).name.startswith(("E(", "Cov("))
