"""What Z3 is told about the terms that it cannot read. Each lemma holds wherever its terms are defined."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from symverify.core.algebra import add, canonical, leading_coefficient, scale
from symverify.core.functions import POWER_BOUNDS, TABLE, instance, power_order
from symverify.numeric.intervals import enclose
from symverify.prover.region import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO_SIGN, Region
from symverify.syntax.tree import Node, all_of, make, substitute

_COMPARISON = {
    POSITIVE: "gt",
    NEGATIVE: "lt",
    ZERO_SIGN: "eq",
    NONZERO: "ne",
    ANY - NEGATIVE: "ge",
    ANY - POSITIVE: "le",
}


def _implies(hypotheses: Sequence[Node], conclusion: Node) -> Node:
    return make("implies", all_of(hypotheses), conclusion)


def _outward(end: float, direction: int) -> Fraction:
    """A short rational just beyond a double. Long ones slow Z3 down."""
    exact = Fraction(end)
    if exact.denominator <= 1024:
        return exact
    unit = Fraction(10) ** (max(math.floor(math.log10(abs(end))), -40) - 11)
    return direction * math.ceil(direction * exact / unit) * unit


def ranges(atom: Node, region: Region) -> Iterator[Node]:
    if (signs := region.signs(atom)) != ANY:
        yield make(_COMPARISON[signs], atom, 0)
    low, high = enclose(atom, region.box)
    if abs(low) < 1e40:
        yield make("ge", atom, _outward(low, -1))
    if abs(high) < 1e40:
        yield make("le", atom, _outward(high, 1))


def bounds(atom: Node) -> Iterator[Node]:
    if atom.op == "zero":
        body, x, low, high = atom.args
        yield all_of([make("eq", substitute(body, {x: atom}), 0), make("le", low, atom), make("le", atom, high)])
    elif atom.free:
        templates = POWER_BOUNDS if atom.op == "pow" else TABLE[atom.op].bounds if atom.op in TABLE else ()
        yield from (instance(template, *atom.args) for template in templates)


def comparisons(a: Node, b: Node) -> Iterator[Node]:
    """Equal arguments give equal values, and a monotone function keeps or reverses their order."""
    if a.op != b.op or a.name != b.name or len(a.args) != len(b.args):
        return
    if a.op in ("call", "index") and a.args[0] != b.args[0]:
        return
    if a.op in TABLE or a.op in ("call", "index", "pow"):
        pairs = [(u, v) for u, v in zip(a.args, b.args, strict=True) if u != v]
        if not any(u.op == v.op == "num" for u, v in pairs):
            yield _implies([make("eq", u, v) for u, v in pairs], make("eq", a, b))
    for f, g in ((a, b), (b, a)):
        if a.op == "pow":
            yield from power_order(f, g)
        elif a.op in TABLE and (row := TABLE[a.op]).trend:
            regular = [instance(row.regular, *h.args) for h in (f, g)]
            yield _implies([*regular, make("lt", f.args[0], g.args[0])], make("lt" if row.trend > 0 else "gt", f, g))


def exponential_laws(atoms: Sequence[Node]) -> Iterator[tuple[list[Node], list[Node]]]:
    """Pairs of lists of exponentials whose products are equal."""
    powers = {atom.args[0]: atom for atom in atoms if atom.op == "exp"}
    for (u, f), (v, g) in combinations(powers.items(), 2):
        ratio = leading_coefficient(u) / leading_coefficient(v)
        p, q = ratio.as_integer_ratio()
        if abs(p) + q <= 8 and scale(ratio, v) == u:
            yield [f] * q + [g] * -p, [g] * p
        elif (both := powers.get(canonical(add(u, v)))) is not None:
            yield [f, g], [both]
