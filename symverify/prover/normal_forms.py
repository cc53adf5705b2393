"""Normal forms. Each result equals the term wherever the hypotheses hold and the term is defined."""

from fractions import Fraction

from symverify.core.algebra import add, at, canonical, divide, factors, is_whole, mul, split_power, terms
from symverify.core.domain import conditions
from symverify.prover.kernels import Rewriter, rewriter
from symverify.prover.region import ZERO_SIGN, Region
from symverify.prover.ring import Factored, Intractable
from symverify.prover.signs import possible_signs
from symverify.prover.unknowns_solved import affine, contains, root_of, unknowns
from symverify.syntax.tree import ONE, ZERO, Facts, Node


def region_of(facts: Facts | Region) -> Region:
    return facts if isinstance(facts, Region) else Region.of(tuple(facts))


def _rewriter(node: Node, facts: Facts | Region, *, thorough: bool = True) -> Rewriter:
    """Only points at which the term is defined matter, so its domain joins the hypotheses."""
    region = region_of(facts)
    unstated = [c for c in conditions(canonical(node)) if c.op in ("gt", "ge") and not region.shows(c)]
    return rewriter(region.given(*unstated) if unstated else region, thorough)


def simplify(node: Node, facts: Facts | Region = ()) -> Node:
    """An expanded numerator over a factored denominator, with nothing left to cancel."""
    try:
        return _rewriter(node, facts).simplified(canonical(node))
    except Intractable:
        return canonical(node)


def factored(node: Node, facts: Facts | Region = ()) -> Factored:
    """A constant times powers of irreducible terms. What is too large to expand is its own only factor."""
    try:
        return _rewriter(node, facts).factored(canonical(node))
    except Intractable:
        return Factored(Fraction(1), ((canonical(node), 1),))


def factor(node: Node, facts: Facts | Region = ()) -> Node:
    return factored(node, facts).node


def expand(node: Node, facts: Facts | Region = ()) -> Node:
    """A sum of monomials, each over the common denominator."""
    try:
        ratio = _rewriter(node, facts).ratio(canonical(node))
    except Intractable:
        return canonical(node)
    bottom = ratio.factored(ratio.bottom).node
    return add(*[divide(term, bottom) for term in ratio.monomials(ratio.top)])


def coefficients(node: Node, x: Node, facts: Facts | Region = ()) -> list[Node] | None:
    """Of 1, x, x^2, ... if the term is a polynomial in x, which may be any kernel. Zero has the coefficients [0]."""
    by_degree: dict[int, list[Node]] = {0: []}
    for term in terms(expand(node, facts)):
        moving = [part for part in factors(term) if contains(part, x)]
        base, degree = (x, ZERO) if not moving else (x, ONE) if moving[0] == x else split_power(moving[0])
        if moving[1:] or base != x or not is_whole(degree) or not 0 <= degree.value <= 10_000:
            return None
        by_degree.setdefault(int(degree.value), []).append(mul(*[p for p in factors(term) if p not in moving]))
    return [add(*by_degree.get(k, ())) for k in range(max(by_degree) + 1)]


def cancels(node: Node, region: Region) -> bool:
    """As `is_zero`, with no search for signs and no use of equations."""
    try:
        return bool(_rewriter(node, region, thorough=False).ratio(canonical(node)).top.is_zero())
    except Intractable:
        return False


def is_zero(node: Node, facts: Facts | Region = ()) -> bool:
    """True only if the term is zero. Hypotheses that are equations are used to eliminate unknowns."""
    region, node = region_of(facts), canonical(node)
    try:
        if node == ZERO or _rewriter(node, region).ratio(node).top.is_zero():
            return True
    except Intractable:
        return False
    solved = elimination(region, node)
    return solved is not None and is_zero(at(node, *solved[:2]), solved[2])


def elimination(region: Region, node: Node) -> tuple[Node, Node, Region] | None:
    """An unknown of the term, its value by one of the equations, and the region without it."""
    for fact in region.facts:
        if fact.op != "eq" or "derivative" in node.ops:
            continue
        options = [
            (x, line) for x in reversed(unknowns([fact])) if contains(node, x) and (line := affine(fact.args[0], x))
        ]
        for x, line in sorted(options, key=lambda o: (o[1][0].op != "num", o[0] in region.integers)):
            if not possible_signs(line[0], region) & ZERO_SIGN:
                value = root_of(line)
                return x, value, region.at(x, value, without=fact)
    return None
