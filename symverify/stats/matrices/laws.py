"""Which symbols are random, and what the hypotheses say of their means, covariances and independence."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from symverify.core.parts import NAMES, subterms
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.shapes import sizes, special
from symverify.stats.matrices.typed import (
    SCALAR,
    SEMIDEFINITE,
    Shape,
    block,
    has,
    letter,
    name_of,
    shape,
    symbols,
    transposed,
    zeros,
)
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, make, sym

MOMENTS = ("E", "Var", "Cov")
AVERAGES = ("E", "Cov", "normal")
_DATA_LETTERS = ("x", "y", "z", "e", "u", "epsilon", "varepsilon", "eta", "xi", "zeta")


class Law(NamedTuple):
    mean: Node
    covariance: Node
    gaussian: bool = False


class Randomness(NamedTuple):
    """`stated` have a law or a moment of their own; `presumed` stand only under E and look like data."""

    stated: frozenset[Node]
    presumed: frozenset[Node]
    square_integrable: frozenset[Node]


def randomness(claim: Node, facts: Facts) -> Randomness:
    """Read from the formulas as they are written."""
    parts = list(subterms(claim, *facts))
    subjects = [arg for part in parts if part.op in (*MOMENTS, "indep", "random", "iid") for arg in part.args]
    subjects += [part.args[0] for part in parts if part.op == "sim"]
    subjects += [arg for part in subjects if part.op in ("tuple", "given") for arg in part.args]
    constants = {fact.args[0] for fact in facts if fact.op == "constant"}
    stated = {x for x in subjects if x.op in NAMES} - constants
    fixed = constants.union(*map(_outside_moments, (claim, *facts)))
    declared = {fact.args[0] for fact in facts if fact.op == "in"}
    presumed = set()
    for moment in (part for part in parts if part.op in MOMENTS):
        inside = {x for x in symbols(moment) if x not in fixed and not special(x)}
        data = {x for x in inside - declared if _looks_like_data(x)}
        presumed |= data if data or stated.intersection(symbols(moment)) else inside
    finite = {x for x in stated | presumed for fact in facts if bounds_second_moment(fact, x)}
    return Randomness(frozenset(stated), frozenset(presumed - stated), frozenset(finite))


def _looks_like_data(x: Node) -> bool:
    decorated = any(mark in part.name for part in x.walk() for mark in ("hat", "bar", "tilde"))
    return decorated or letter(x) in _DATA_LETTERS or (len(letter(x)) == 1 and letter(x).isupper())


def _outside_moments(node: Node) -> Iterator[Node]:
    """A declaration of shape does not count as a use."""
    if node.op in NAMES:
        yield node
    elif node.op == "in" and (sizes(node.args[1]) or node.args[1].op == "text"):
        yield from node.args[1].free
    elif node.op not in MOMENTS:
        for arg in node.args:
            yield from _outside_moments(arg)


def bounds_second_moment(fact: Node, x: Node) -> bool:
    squares = [make("norm", x) ** 2, make("norm", x, 2) ** 2, make("transpose", x) * x, x**2, make("abs", x) ** 2]
    moments = [make("Var", x), *[make("E", square) for square in squares]]
    return fact.op == "lt" and fact.args[1] == INFINITY and fact.args[0] in moments


class Laws:
    """A moment that no hypothesis gives is a new symbol, and `unstated` maps it to the condition that it exists."""

    def __init__(self, everything: Node, random: Randomness) -> None:
        self.of: dict[Node, Law] = {}
        self.cross: dict[tuple[Node, Node], Node] = {}
        self.independent: list[set[Node]] = []
        self.unstated: dict[Node, Node] = {}
        self.presumed = {x for x in symbols(everything) if name_of(x) in random.presumed}
        if everything.ops.isdisjoint(AVERAGES):
            return
        for x in _variables(everything, random):
            name, rows = name_of(x), shape(x).rows
            self.of[x] = Law(block(_named("E", name), shape(x)), block(_named("Cov", name), Shape(rows, rows)))
            if name not in random.square_integrable:
                finite = make("lt", make("E", make("norm" if shape(x) != SCALAR else "abs", name) ** 2), INFINITY)
                self.unstated.update(dict.fromkeys(self.of[x][:2], finite))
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

    def doubtful_spreads(self) -> list[Node]:
        """The covariances of what may be a constant. A counterexample takes them to be 0."""
        return [
            self.covariance(*pair)
            for pair in (*zip(self.of, self.of, strict=True), *self.cross)
            if self.presumed & set(pair)
        ]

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
        if moment.op not in MOMENTS or not set(moment.args) <= self.of.keys() or not self._is_constant(value):
            return False
        x, y = moment.args[0], moment.args[-1]
        law = self.of[x]
        if not is_open(law.mean if moment.op == "E" else self.cross.get((y, x), None) or self.covariance(x, y)):
            return False
        if moment.op == "E":
            self.of[x] = law._replace(mean=value)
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


def _variables(everything: Node, random: Randomness) -> list[Node]:
    """The random scalars and vectors. A matrix that merely stands under E beside one of them is a fixed design."""
    names = random.stated | random.presumed
    names |= {name_of(x.args[0]) for x in everything.walk() if x.op == "entry" and _as_index(x) in names}
    found = [x for x in symbols(everything) if name_of(x) in names]
    variables = [x for x in found if shape(x).columns == ONE]
    for x in found:
        if (x not in variables and name_of(x) in random.stated) or (name_of(x).args and "sum" in everything.ops):
            raise Uncovered(name_of(x))
    for moment in (part for part in everything.walk() if part.op in MOMENTS):
        inside = set(symbols(moment))
        if not variables or (inside.isdisjoint(variables) and not inside.isdisjoint(found)):
            raise Uncovered(make("E", *map(name_of, symbols(moment)[:1])))
    return variables


def _as_index(entry: Node) -> Node:
    return make("index", name_of(entry.args[0]), *entry.args[1:])


def _named(op: str, *names: Node) -> Node:
    return sym(f"{op}({', '.join(map(repr, names))})")


def is_open(moment: Node) -> bool:
    """Whether it is a new symbol, since no hypothesis gives it."""
    return name_of(moment).name.startswith(("E(", "Cov("))
