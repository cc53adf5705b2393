"""Random risks with several local minima, against an oracle of NumPy alone: a fine grid, refined about its dips.

An answer may be undecided, but none may miss a lower point or be lower than the risk gets. RISKS=300 runs more.
"""

import os
import random

import numpy as np
import pytest
import sympy as sp
from sympy import exp, log

import symverify as sv

a, b, x = sp.symbols("a b x", real=True)
LOSSES = [
    lambda r: log(1 + r**2),
    lambda r: 1 - exp(-(r**2)),
    lambda r: r**2 / (1 + r**2),
    lambda r: sp.Min(r**2, 2),
    lambda r: sp.Abs(r) / (1 + sp.Abs(r)),
    lambda r: sp.sin(r) + r**2 / 30,
]
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(150)


def tenths(rng, low, high):
    return sp.Rational(rng.randint(10 * low, 10 * high), 10)


def empirical(rng):
    loss, scale = rng.choice(LOSSES), rng.choice([1, 2, 5])
    model = rng.choice(
        [lambda u: a + b * u, lambda u: a * sp.tanh(b * u), lambda u: a * sp.sin(b + u), lambda u: a * exp(b * u / 4)]
    )
    expr = sum(loss(scale * (tenths(rng, -4, 4) - model(tenths(rng, -3, 3)))) for _ in range(rng.randint(4, 9)))
    expr += (a**2 + 2 * b**2 + a + b) / 50
    return expr, [a, b], sp.lambdify([a, b], expr, "numpy")


def population(rng):
    params, loss = rng.choice([[a], [a, b]]), rng.choice([*LOSSES[:3], LOSSES[5]])
    parts = [
        (rng.randint(1, 4), tenths(rng, -5, 5), sp.Rational(rng.randint(1, 4), 10)) for _ in range(rng.randint(2, 3))
    ]
    body = loss(x - a) if len(params) == 1 else loss(x - a - sp.sin(b * x / 2)) + (b - 1) ** 2 / 40
    density = sum(w * exp(-((x - m) ** 2) / (2 * s**2)) / s for w, m, s in parts)
    f = sp.lambdify([x, *params], body, "numpy")
    rule = [(float(m + s * z), w * h) for w, m, s in parts for z, h in zip(NODES, WEIGHTS, strict=True) if h > 1e-15]
    return sp.Integral(body * density, (x, -sp.oo, sp.oo)), params, lambda *p: sum(h * f(y, *p) for y, h in rule)


def lowest(f, size, side):
    """On the box [-6, 6]. It is a value of f, so it is at least the minimum."""
    axis = np.linspace(-6, 6, side)
    grid = np.array(np.meshgrid(*[axis] * size, indexing="ij"))
    values = np.pad(f(*grid), 1, constant_values=np.inf)
    inner = (slice(1, -1),) * size
    dips = np.all([values <= np.roll(values, step, i) for i in range(size) for step in (1, -1)], axis=0)[inner]
    points = grid[:, dips][:, np.argsort(values[inner][dips])[:12]]
    steps = np.array(np.meshgrid(*[np.linspace(-1, 1, 9)] * size)).reshape(size, 1, -1)
    for width in 12 / side * 0.6 ** np.arange(35):
        near = np.clip(points[:, :, None] + width * steps, -6, 6)
        points = near[:, np.arange(points.shape[1]), f(*near).argmin(axis=1)]
    return f(*points).min()


@pytest.mark.parametrize("kind", [empirical, population])
def test_no_lower_point_is_missed(kind):
    count, answered = int(os.environ.get("RISKS", 6)), 0
    for seed in range(count):
        expr, params, f = kind(random.Random(seed))
        found = sv.Risk(expr, params, [abs(p) <= 6 for p in params], digits=12, timeout=30).infimum()
        if found.status != "undecided":
            answered += 1
            there = f(*[np.float64(found.witness[p]) for p in params])
            assert there == pytest.approx(float(found.value), rel=1e-7, abs=1e-9), (seed, expr)
            assert float(found.value) <= lowest(f, len(params), 601 if kind is empirical else 151) + 1e-7, (seed, expr)
    print(f"{kind.__name__}: {answered} of {count} answered")
    assert answered >= 0.8 * count
