"""Every infimum, gap and best constant of seeded random risks, held against dense sampling by mpmath."""

import itertools
import random

import mpmath
import pytest
import sympy as sp

import symverify as sv

t, a, b, m = sp.symbols("t a b m", real=True)
eps = sp.Symbol("eps", positive=True)
DIGITS = 40


def number(rng, low=-3, high=3):
    return sp.Rational(rng.randint(4 * low, 4 * high), 4)


def loss(rng, u):
    q = sp.Rational(rng.randint(1, 3), 4)
    return rng.choice(
        [
            u**2,
            u**4,
            abs(u),
            sp.Max(0, 1 - u),
            sp.Max(q * u, (q - 1) * u),
            sp.Piecewise((u**2 / 2, abs(u) <= 1), (abs(u) - sp.S.Half, True)),
            sp.Piecewise((q, u < 0), (0, True)),
            sp.Min(u**2, 1),
            u**2 / (1 + u**2),
            (u**2 - 1) ** 2,
            sp.log(1 + u**2),
            sp.log(1 + sp.exp(-u)),
            sp.exp(u) - u,
            1 - sp.exp(-(u**2)),
            sp.sqrt(1 + u**2),
            1 - sp.cos(2 * u),
        ]
    )


def on_a_line(rng):
    low, high = number(rng, -4, -1), number(rng, 1, 4)
    domain = rng.choice([[], [t >= low], [t > low, t <= high], [t >= low, t <= high], [(t <= low) | (t >= high)]])
    risk = sum(number(rng, 1, 2) * loss(rng, t - number(rng)) for _ in range(rng.randint(1, 3)))
    return risk, [t], domain


def in_the_plane(rng):
    lines = [a - number(rng), b - number(rng), a + rng.choice([1, -1, 2]) * b - number(rng)]
    risk = sum(rng.choice([u**2, u**2, 2 * u**2, abs(u), sp.Max(0, u)]) for u in lines) + rng.choice([0, 0, a * b / 2])
    box = [a >= -1, a <= 2, b >= -1, b <= 1]
    return risk, [a, b], rng.choice([[], box, box, [a >= 0, b >= 0, a + b <= 1], [a >= 0], [a**2 + b**2 <= 1]])


def with_a_constant(rng):
    penalty = rng.choice([abs(t), t**2, sp.Max(0, 1 - t), sp.Min(abs(t), 1), 0])
    fit = rng.choice([(t - m) ** 2, abs(t - m) * 2, (t**2 - m) ** 2, m * t + t**2, sp.Max(t - m, (m - t) / 3)])
    return fit + number(rng, 1, 2) * penalty, [t], rng.choice([[], [t >= 0], [t >= -1, t <= 2]])


def grid(size):
    if size == 1:
        far = [side * mpmath.mpf(2) ** k for k in range(3, 30, 2) for side in (1, -1)]
        return [(x,) for x in [mpmath.mpf(k) / 32 for k in range(-256, 257)] + far]
    return list(itertools.product([mpmath.mpf(k) / 4 for k in range(-16, 17)], repeat=2))


def hold(result, term, params, region, values):
    """No sample is below the value, and the witness or the samples come down to it."""
    value = sp.N(result.value.subs(values), DIGITS)
    function = sp.lambdify(params, term.subs(values), "mpmath")
    inside = sp.lambdify(params, sp.And(*region).subs(values), "mpmath")
    with mpmath.workdps(DIGITS):
        points = [point for point in grid(len(params)) if inside(*point)]
        lowest = min((function(*point) for point in points), default=mpmath.inf)
        assert lowest >= value - 1e-25
        if value == sp.oo:
            assert not points
        elif result.witness:
            place = [sp.sympify(result.witness[x]).subs(values) for x in params]
            far = {n: 10**12 for coordinate in place for n in coordinate.free_symbols}
            point = [mpmath.mpf(str(sp.N(coordinate.subs(far), 2 * DIGITS))) for coordinate in place]
            nudges = itertools.product(
                [0, *(mpmath.mpf(k) / 10**27 for k in (1, -1, 3, -3, 30, -30))], repeat=len(params)
            )
            assert any(inside(*(p + d for p, d in zip(point, nudge, strict=True))) for nudge in nudges) or not points
            height = function(*point)
            assert (
                abs(height - value) < (1e-5 if far else 1e-22) if value.is_finite else height < lowest or len(far) > 1
            )
        elif len(points) > 40 and value.is_finite:
            assert lowest < value + 0.7 * (1 + abs(value))


def examine(family, seed):
    """The number of answers that were checked."""
    rng = random.Random(f"{family.__name__} {seed}")
    expr, params, domain = family(rng)
    risk, values = sv.Risk(expr, params, domain, timeout=20), {m: number(rng)}
    answers = [(risk.infimum(), expr, domain)]
    members = risk.minimizers().value
    members = None if members is None else members.subs(values)
    if isinstance(members, sp.FiniteSet) and len(members) == 1:
        point = members.args[0] if len(params) > 1 else members.args
        excess = expr - expr.subs(dict(zip(params, point, strict=True)))
        square = sum((x - p) ** 2 for x, p in zip(params, point, strict=True))
        values[eps] = number(rng, 1, 4) / 2
        try:
            radius = eps if len(params) == 1 else values[eps]
            answers.append((risk.gap(radius), excess, [*domain, square >= values[eps] ** 2]))
            answers.append((risk.best_constant(2), excess / square, [*domain, square > 1e-50]))
        except sv.InputError:
            # For other values of the constant there is a tie.
            assert m in expr.free_symbols
    answers = [answer for answer in answers if answer[0].status != "undecided"]
    for result, term, region in answers:
        hold(result, term, params, region, values)
    return len(answers)


@pytest.mark.parametrize(("family", "count"), [(on_a_line, 7), (in_the_plane, 4), (with_a_constant, 6)])
def test_no_sample_contradicts_an_answer(family, count):
    assert sum(examine(family, seed) for seed in range(count)) >= 1.5 * count
