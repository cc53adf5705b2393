"""Proposals for an antiderivative by the incomplete gamma and beta functions. The caller differentiates each."""

from collections.abc import Iterator
from contextlib import suppress

from symverify.core.algebra import add, at, canonical, mul, negate
from symverify.core.functions import instance
from symverify.core.no_method import NoMethod
from symverify.prover.calculus.combinations import line, spread, tidy
from symverify.prover.calculus.families import Integrand, vertex
from symverify.prover.calculus.pieces import Piece
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import TRUE, ZERO, Node, fresh, make, substitute


def incomplete_primitives(piece: Piece) -> Iterator[Node]:
    """Each is the integral from a centre, about which every term is a power times a gamma or a beta kernel."""
    x, given = piece.over.x, piece.given.aside()
    bases = (part.args[0] for part in piece.body.walk() if part.op == "pow" and x in part.args[0].free)
    lines = (found for base in bases if (found := line(base, x)) and given.holds(make("ne", found[0], 0)))
    roots = [given.simplify(canonical(-intercept / slope)) for slope, intercept in lines]
    for centre in dict.fromkeys((ZERO, *roots, vertex(piece.body, x, given))):
        sides = [side for side in (1, -1) if not given.holds(make("le", side * (x - centre), 0))]
        with suppress(NoMethod):
            halves = [_half(piece, centre, side) for side in sides]
            if len(halves) == 2:
                yield make("piecewise", halves[0], make("gt", x, centre), halves[1], TRUE)
            else:
                yield from halves


def _half(piece: Piece, centre: Node, side: int) -> Node:
    x, ends = piece.over.x, [end for end in piece.over[1:3] if not infinite(end)]
    u = fresh("u", piece.body, x, *ends, *piece.given.facts)
    place = canonical(centre + side * u)
    given = Provisos((*(substitute(fact, {x: place}) for fact in piece.given.facts), make("gt", u, 0)))
    combination = spread(tidy(at(piece.body, x, place), u, given), u)
    total = add(*[mul(own, _from_nought(Integrand(part, u, given))) for part, own in combination.items()])
    return at(side * total, u, side * (x - centre))


def _from_nought(f: Integrand) -> Node:
    """Only the integrals that are complete at the far end, as those of a density are."""
    if len(f.decay) == 1 and not f.rest:
        ((p, size),) = f.decay.items()
        value, needed = make("lowergamma", f.s / p, size * f.u**p), []
    else:
        size, p, t, logs = f.binomial()
        if f.decay or f.rest or logs or t == ZERO:
            raise NoMethod
        if f.given.holds(make("lt", size, 0)):
            size, second = negate(size), t + 1
            end = size * f.u**p
        else:
            second, end = -t - f.s / p, instance("x/(1 + x)", size * f.u**p)
        value, needed = make("betainc", f.s / p, second, end), [second]
    if not all(f.given.holds(make("gt", term, 0)) for term in (p * p, size, f.s / p, *needed)):
        raise NoMethod
    return canonical(value * size ** (-f.s / p) / p)
