"""Risks with no closed form. The digits are held against mpmath's own quadrature and root finding."""

import mpmath as mp
import pytest
import sympy as sp
from sympy import Abs, Integral, Max, Piecewise, Rational, Sum, cosh, exp, factorial, log, oo, pi, sqrt

import symverify as sv

t, a, b, c, x = sp.symbols("t a b c x", real=True)
k = sp.Symbol("k", integer=True)
HALF = Rational(1, 2)


def normal(mean=0, spread=1):
    return exp(-((x - mean) ** 2) / (2 * sp.S(spread) ** 2)) / (spread * sqrt(2 * pi))


def mean(body, low=-oo):
    return Integral(body, (x, low, oo))


def risk(*args, **options):
    return sv.Risk(*args, **{"timeout": 30, "digits": 20} | options)


def agrees(got, want, digits=20):
    """Every digit shown is right."""
    with mp.workdps(digits + 20):
        return abs(mp.mpf(got) - want) <= 0.6 * mp.mpf(10) ** (mp.floor(mp.log10(abs(want))) - digits + 1)


def by_mpmath(body, **values):
    with mp.workdps(32):
        function = sp.lambdify([x, *sp.symbols(list(values), real=True)], body, "mpmath")
        return mp.quad(lambda y: function(y, *values.values()), [-40, -8, -3, -1, 0, 1, 3, 8, 40])


NOISY = (9 * log(1 + exp(-t * x)) + log(1 + exp(t * x))) / 10 * normal(1)
WELLS = log(1 + (x - t) ** 2) * (normal(-3) + normal(3))
DATA = [(1, 2, 1), (-1, HALF, -1), (HALF, -1, 1), (2, -1, 1), (-2, -1, -1), (HALF, 1, -1), (0, 2, 1)]
LOGISTIC = sum(log(1 + exp(-y * (a * u + b * v))) for u, v, y in DATA) / 7


def test_a_convex_population_risk_is_proved():
    noisy = risk(mean(NOISY), t)
    found, least, gap = noisy.minimizers(), noisy.infimum(), noisy.gap(HALF)
    assert [own.status for own in (found, least, gap, noisy.separated())] == ["proved"] * 4
    with mp.workdps(32):
        point = mp.findroot(lambda u: by_mpmath(NOISY.diff(t), t=u), (1.12, 1.13))
        values = [by_mpmath(NOISY, t=point + step) for step in (0, 0.5)]
        assert (
            agrees(*found.value, point) and agrees(least.value, values[0]) and agrees(gap.value, values[1] - values[0])
        )
        assert mp.mpf(found.enclosure[0].evalf(40)) - 1e-28 < point < mp.mpf(found.enclosure[1].evalf(40)) + 1e-28


def test_the_logarithm_of_a_normal_tail_keeps_its_digits():
    # SymPy writes erfc(-z) as 2 - erfc(z).
    body = -log(sp.erfc(-t * x)) / (1 + exp(-x)) - log(sp.erfc(t * x)) / (1 + exp(x))
    (point,) = risk(Integral(body, (x, -3, 3)), t, digits=12).minimizers().value
    deriv = sp.lambdify([x, t], body.diff(t), "mpmath")
    assert agrees(point, mp.findroot(lambda u: mp.quad(lambda y: deriv(y, u), [-3, 3]), 0.4), 12)


def test_a_tie_in_an_integral_is_told_from_a_near_tie():
    wells = risk(mean(WELLS), t)
    found = wells.minimizers()
    assert found.status == "numeric" and len(found.value) == 2 and sum(found.value) == 0
    assert wells.separated().status == "refuted" and wells.separated(found.value).status == "numeric"
    assert wells.gap(1, target=max(found.value)).value == 0
    with pytest.raises(sv.InputError, match="give one"):
        wells.gap(1)
    tilted = risk(mean(WELLS) - t / (1 + t**2) / 10**18, t)
    assert min(tilted.minimizers().value) > 0
    assert tilted.separated().status == "numeric"


def test_label_switching_is_proved_by_its_symmetry():
    fit = -sum(log(c * exp(-((a - y) ** 2)) + (1 - c) * exp(-((b - y) ** 2))) for y in (-2, -1, 1, 2, 3))
    mixture = risk(fit, [a, b, c], [Abs(a) <= 4, Abs(b) <= 4, c >= 0.1, c <= 0.9])
    first, second = mixture.minimizers().value
    assert first[:2] == second[1::-1] and mixture.separated().status == "refuted"


def test_a_series_in_two_parameters():
    body = (
        (sp.loggamma(a) - sp.loggamma(k + a) - a * log(b) - k * log(1 - b)) * (exp(-1) + 6**k * exp(-6)) / factorial(k)
    )
    (point,) = risk(Sum(body, (k, 0, oo)), [a, b], [a > 0, b > 0, b < 1]).minimizers().value
    for deriv in (body.diff(a), body.diff(b)):
        assert abs(sum(deriv.subs({a: point[0], b: point[1]}).subs(k, i).evalf(25) for i in range(70))) < 1e-18


@pytest.mark.parametrize(
    ("problem", "want"),
    [
        ((mean(log(1 + (x - t) ** 2) * normal(1000, Rational(1, 100))), t), 1000),
        ((Sum(Abs(k - t) * 3**k / factorial(k), (k, 0, oo)), t), 3),
        ((mean(log(cosh(x - t)) * normal(2)), t, [t <= 1]), 1),
        ((mean(log(cosh(x - k / 3)) * normal(2)), k), 6),
        ((mean(log(cosh(x - t)) * normal(2)), t, sp.Interval(-9, 0) | sp.Interval(3, 9)), 3),
        ((mean((t**2 / 2 - log(cosh(t * x))) * normal()), t), 0),
    ],
)
def test_far_narrow_kinked_bounded_whole_and_degenerate_minimizers(problem, want):
    (point,) = risk(*problem).minimizers().value
    assert point - want == 0


def test_a_kink_is_held_only_where_it_is_the_minimum():
    deriv = -LOGISTIC.diff(b).subs(b, 0)
    ((held, zero),) = risk(LOGISTIC + (Abs(a) + Abs(b)) / 5, [a, b]).minimizers().value
    assert zero == 0 and abs(LOGISTIC.diff(a).subs({a: held, b: 0}) + Rational(1, 5)) < 1e-18
    # A penalty that is a hair too weak lets go.
    weight = Rational(str(abs(deriv.subs(a, held)).evalf(18))) - Rational(1, 10**10)
    ((_, small),) = risk(LOGISTIC + Abs(a) / 5 + weight * Abs(b), [a, b]).minimizers().value
    assert 1e-11 < abs(small) < 1e-8


@pytest.mark.parametrize(
    ("problem", "want"),
    [
        ((mean(normal(1) / (1 + exp(t * x))), t), sp.erfc(1 / sqrt(2)) / 2),
        ((mean(log(1 + exp(-t * x)) * x * exp(-x), 0), t), 0),
        ((mean(log(1 + t * x**2) * normal()) + t * log(t) ** 2, t, [t > 0]), 0),
        ((mean(sqrt(1 + (x - t) ** 2) * normal()) - 2 * t, t), -oo),
        ((mean(log(1 + exp(t * x)) * normal(-1)), t, [t < 0]), log(2)),
    ],
)
def test_an_infimum_that_is_not_attained(problem, want):
    found = risk(*problem).infimum()
    assert found.attained is False and (found.value == want or abs(found.value - want) < 1e-19)
    assert risk(*problem).minimizers().value == sp.EmptySet


def test_a_long_fall_from_a_pole_is_not_taken_for_an_endless_one():
    body = (sp.loggamma(t) - sp.loggamma(k + t) - t * log(t / (t + 3)) - k * log(3 / (t + 3))) * (1 + 5**k / 50)
    found = risk(Sum(body / factorial(k), (k, 0, oo)), t, [t > 0]).infimum()
    assert found.attained and 1 < found.witness[t] < 3


def test_a_fit_whose_parameters_differ_in_scale():
    rows = [(0.02, 76), (0.06, 97), (0.11, 123), (0.22, 159), (0.56, 191), (1.1, 207)]
    fit = risk(sum((y - a * u / (b + u)) ** 2 for u, y in rows) / 6, [a, b], [b > 0])
    assert fit.separated().status in ("proved", "numeric") and fit.gap(HALF).value > 0


def test_a_spike_makes_a_likelihood_unbounded():
    fit = -sum(log(exp(-((a - y) ** 2) / (2 * b**2)) / b + exp(-sp.S(y**2) / 8)) for y in (-3, -1, 0, 2, 5))
    assert risk(fit, [a, b], [b > 0]).infimum().value == -oo
    assert risk(fit, [a, b], [b >= HALF]).infimum().attained


def test_branch_and_bound_finds_a_well_that_no_sample_meets():
    well = 3 * exp(-(10**8) * ((a**3 - 5) ** 2 + (a * b - 3) ** 2))
    found = risk(log(cosh(a)) + log(cosh(b)) - well, [a, b]).infimum()
    assert found.status == "undecided" or found.value < -0.5


def test_the_best_constant_where_it_binds_and_a_power_gap_with_its_twin():
    noisy = risk(mean(NOISY), t, [t >= -1, t <= 4])
    best, (point,), least = noisy.best_constant(2), noisy.minimizers().value, noisy.infimum().value
    assert best.witness == {t: 4} and abs(best.value - (by_mpmath(NOISY, t=4) - least) / (4 - point) ** 2) < 1e-19
    below, above = (Rational(str(best.value.evalf(12))) + side * Rational(1, 10**9) for side in (-1, 1))
    assert (noisy.power_gap(below, 2).status, noisy.power_gap(above, 2).status) == ("numeric", "refuted")
    assert noisy.parameter_rate("1/n").status == "numeric"


def test_the_ratio_at_the_target_and_at_infinity():
    steep = risk(mean(cosh(x - t) * exp(-(x**4))), t)
    found = steep.best_constant(2)
    assert found.attained is False and agrees(found.value, by_mpmath(cosh(x) * exp(-(x**4)) / 2, t=0))
    assert steep.best_constant(1).value == 0 == risk(mean(NOISY), t).best_constant(2).value
    assert steep.growth_exponent().value == 2
    assert risk(mean((t**2 / 2 - log(cosh(t * x))) * normal()), t).growth_exponent().value == 4


def test_the_radius():
    noisy = risk(mean(NOISY), t)
    found, (point,), least = noisy.radius(0.05, 2), noisy.minimizers().value, noisy.infimum().value
    assert abs(by_mpmath(NOISY, t=point + found.value) - least - found.value**2 / 20) < 1e-18
    assert noisy.radius(1, 2).value == 0 and risk(mean(NOISY) + t**2, t).radius(HALF, 2).value == oo


@pytest.mark.parametrize("metric", ["l2", "l1", "linf"])
def test_the_gap_in_the_plane_against_a_walk_round_the_sphere(metric):
    ridge = risk(expr := LOGISTIC + (a**2 + b**2) / 20, [a, b], metric=metric)
    ((p, q),), gap, f = ridge.minimizers().value, ridge.gap(1), sp.lambdify([a, b], expr, "math")
    turns = [(mp.cos(i * mp.pi / 2000), mp.sin(i * mp.pi / 2000)) for i in range(4000)]
    norms = [mp.norm(turn, {"l2": 2, "l1": 1, "linf": mp.inf}[metric]) for turn in turns]
    walk = min(f(float(p) + u / n, float(q) + v / n) for (u, v), n in zip(turns, norms, strict=True)) - f(
        float(p), float(q)
    )
    assert -1e-12 < walk - gap.value < 1e-6 and gap.status == ("proved" if metric == "l2" else "numeric")


@pytest.mark.parametrize("penalty", [a**2 + b**2, a**2 + 3 * b**2, 2 * a**2 + 2 * a * b + 2 * b**2])
def test_the_best_constant_of_a_ridge_penalty_is_approached_at_infinity(penalty):
    ridge = risk(LOGISTIC + penalty / 20, [a, b])
    found = ridge.best_constant(2)
    assert found.attained is False and agrees(found.value, mp.mpf("0.05"), 15)
    assert (ridge.power_gap(0.05, 2).status, ridge.power_gap(0.0501, 2).status) == ("proved", "refuted")


def test_many_digits():
    (point,) = risk(LOGISTIC, [a, b], digits=200).minimizers().value
    assert abs(LOGISTIC.diff(a).subs({a: point[0], b: point[1]}).evalf(200)) < 1e-198


def test_a_valley_is_not_taken_for_a_point():
    valley = risk(mean(log(1 + (x - a * b) ** 2) * normal(2)), [a, b], [a >= 1, a <= 3], digits=12)
    assert valley.minimizers().status == "undecided" and valley.separated().status in ("refuted", "undecided")
    assert agrees(valley.infimum().value, by_mpmath(log(1 + x**2) * normal(), t=0), 12)


def test_a_jump_decides_whether_the_infimum_is_attained():
    smooth = mean(log(cosh(x - t)) * normal(2))
    assert risk(smooth + Piecewise((5, t > 1), (0, True)), t).infimum().attained is True
    assert risk(smooth + Piecewise((5, t >= 1), (0, True)), t).infimum().attained is False


@pytest.mark.parametrize(
    "problem",
    [
        (mean(log(t) * log(1 + (x - t) ** 2) * normal()), t),
        (mean(Max(x - t, 0) ** HALF * sp.cos(x) / (1 + Abs(x)) ** HALF), t),
    ],
)
def test_what_is_undefined_or_diverges_gets_no_value(problem):
    assert risk(*problem, timeout=10).infimum().status == "undecided"


def test_the_best_constant_is_not_read_off_at_a_kink_in_the_target():
    found = risk(sp.sqrt(1 - sp.cos(t)), t, domain=sp.Interval(-1, 2), timeout=5).best_constant(1)
    assert abs(found.value - sp.sqrt(1 - sp.cos(2)) / 2) < 1e-18


def test_a_target_is_checked():
    with pytest.raises(sv.InputError, match="not a minimizer"):
        risk(mean(NOISY), t).gap(1, target=1)


def test_the_analysis_and_the_plot_show_numbers():
    noisy = risk(mean(NOISY), t, [t >= -1, t <= 4], digits=10)
    found = dict(noisy.analysis())
    assert all(own.status in ("proved", "numeric") for own in found.values()) and "Gap at distance 1" in found
    assert r"\approx 0.5052938268" in found["Infimum"].latex() and r"\approx" in found["Best constant"].latex()
    marks = {str(mark.label): mark for mark in noisy.figure(eps=1).marks}
    assert marks["target"].xs[0] == pytest.approx(1.1266853) and min(marks["risk"].ys) == pytest.approx(0.50529, 1e-4)
    assert all(low <= high + 1e-9 for low, high in zip(marks["minorant"].ys, marks["risk"].ys, strict=True))
