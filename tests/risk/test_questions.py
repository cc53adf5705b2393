import pytest
import sympy as sp
from sympy import Abs, FiniteSet, Interval, Max, Piecewise, Rational, cos, exp, log, oo, pi, sqrt

import symverify as sv

t, a, b, c, mu = sp.symbols("t a b c mu", real=True)
eps, lam = sp.symbols("eps lam", positive=True)
k = sp.Symbol("k", integer=True)
HALF = Rational(1, 2)
QUARTIC = (t - 0.3) ** 2 + 0.2 * (t - 0.3) ** 4, t, Interval(-1, 1)
BERNOULLI = -log(t**2) / 4 - 3 * log(1 - t**2) / 4, t, Interval(-1, 1)
LOGISTIC = t**2 / 2 + log(1 + exp(-t)), t
SIMPLEX = [a > 0, b > 0, c > 0, sp.Eq(a + b + c, 1)]
HUBER = Piecewise((t**2 / 2, Abs(t) <= 1), (Abs(t) - HALF, True))


def risk(*args, **options):
    return sv.Risk(*args, timeout=30, **options)


def value(result):
    assert result.status == "proved", result.message
    return result.value


def near(got, want, digits=25):
    return abs(sp.N(got - sp.sympify(want), 50)) < 10**-digits


@pytest.mark.parametrize(
    ("problem", "members"),
    [
        (QUARTIC, FiniteSet(Rational(3, 10))),
        (BERNOULLI, FiniteSet(-HALF, HALF)),
        ((Abs(t**2 - 1) + t / 2, t), FiniteSet(-1)),
        ((Abs(t) + Abs(t - 1), t), Interval(0, 1)),
        ((Piecewise((HALF, t < 0), (0, t < 1), (1, True)), t), Interval.Ropen(0, 1)),
        ((t * exp(-t), t, [t >= 0]), FiniteSet(0)),
        ((exp(-t) * cos(t), t, [t >= 0]), FiniteSet(3 * pi / 4)),
        (((1 + t**2) * (1 - exp(-(10**16) * (t - 3) ** 2)), t), FiniteSet(3)),
        (((t - 1) ** 2, t, FiniteSet(0, 2, 5)), FiniteSet(0, 2)),
        (((k - Rational(5, 2)) ** 2, k), FiniteSet(2, 3)),
        ((log(1 + exp(-t)), t), sp.EmptySet),
        (((1 - a) ** 2 + 100 * (b - a**2) ** 2, [a, b]), FiniteSet((1, 1))),
        ((a**2 + a * b + b**2 - 3 * a - b + Abs(a) + Abs(b), [a, b]), FiniteSet((1, 0))),
        ((3 * a + 4 * b, [a, b], [a**2 + b**2 <= 1]), FiniteSet((-Rational(3, 5), -Rational(4, 5)))),
        ((a**4 + b**4 - 4 * a * b, [a, b]), FiniteSet((1, 1), (-1, -1))),
        (
            (-log(a) / 2 - log(b) / 3 - log(c) / 6, [a, b, c], SIMPLEX),
            FiniteSet((HALF, Rational(1, 3), Rational(1, 6))),
        ),
        (((a - HALF / 2) ** 2 + (a + b - 1.75) ** 2, [a, b], sp.Integers**2), FiniteSet((0, 2))),
        ((sp.Integral(Abs(t - c), (c, 0, 1)), t), FiniteSet(HALF)),
    ],
)
def test_the_whole_set_of_minimizers(problem, members):
    assert value(risk(*problem).minimizers()) == members


def test_periodic_minimizers_and_lines_of_them():
    turns = value(risk(1 - cos(t), t).minimizers())
    assert -4 * pi in turns and pi not in turns
    line = value(risk((a + b - 1) ** 2, [a, b]).minimizers())
    assert sum(line.lamda(7)) == 1


def test_ties_with_no_closed_form_are_told_from_near_ties():
    wells = -exp(-(t**2)) - exp(-((t - 4) ** 2))
    assert len(value(risk(wells, t).minimizers())) == 2
    (only,) = value(risk(wells - exp(-((t - 4) ** 2)) / 10**18, t).minimizers())
    assert only > 3


def test_all_four_minima_of_himmelblau():
    assert len(value(risk((a**2 + b - 11) ** 2 + (a + b**2 - 7) ** 2, [a, b]).minimizers())) == 4


@pytest.mark.parametrize(("y", "want"), [(3, 2), (HALF, 0), (1, 0), (-1, 0), (-3, -2)])
def test_the_soft_threshold_is_piecewise_in_the_constants(y, want):
    assert value(risk((t - mu) ** 2 / 2 + lam * Abs(t), t).minimizers()).subs({mu: y, lam: 1}) == FiniteSet(want)


@pytest.mark.parametrize(
    ("problem", "want"),
    [
        ((t, t, Interval.open(0, 1)), 0),
        ((Piecewise((t, t > 0), (1, True)), t), 0),
        ((log(1 + t**2) - t / 10**12, t), -oo),
        ((a**2 + (a * b - 1) ** 2, [a, b]), 0),
        ((1 / k, k, [k >= 1]), 0),
    ],
)
def test_an_unattained_infimum_comes_with_a_sequence(problem, want):
    result = risk(*problem).infimum()
    assert (value(result), result.attained) == (want, False)
    (n,) = sp.Tuple(*result.witness.values()).free_symbols
    far = problem[0].subs({x: along.subs(n, 10**20) for x, along in result.witness.items()})
    assert far < -1e6 if want == -oo else 0 < far < 1e-15


def test_an_infimum_over_part_of_the_domain():
    assert value(risk(*QUARTIC).infimum(over=Interval(HALF, 3))) == Rational(126, 3125)
    empty = risk(*QUARTIC).infimum(over=[t > 1])
    assert value(empty) == oo and "empty" in empty.message


def test_the_gap_as_a_function_of_epsilon():
    gap = value(risk(*QUARTIC).gap(eps))
    assert [gap.subs(eps, at) for at in (HALF, Rational(13, 10), 2)] == [Rational(21, 80), Rational(113061, 50000), oo]
    assert value(risk(lam + (t - mu) ** 2, t).gap(eps)) == eps**2
    assert value(risk(3 * a + 4 * b, [a, b], [a**2 + b**2 <= 1]).gap(eps)).subs(eps, 1) == Rational(5, 2)


def test_poles_count_as_infinite():
    result = risk(*BERNOULLI).gap(eps, target=-HALF)
    assert value(result).subs(eps, 1) == 0 and "+∞" in result.message
    assert near(result.value.subs(eps, Rational(5, 4)), log(Rational(768, 343)) / 4)


@pytest.mark.parametrize(("q", "want"), [(1, 0), (2, 1), (4, Rational(669, 845))])
def test_best_constants_of_the_quartic(q, want):
    result = risk(*QUARTIC).best_constant(q)
    assert (value(result), result.attained) == (want, q == 4)


@pytest.mark.parametrize(("metric", "want"), [("l2", HALF), ("l1", Rational(1, 4)), ("linf", Rational(3, 4))])
def test_metrics(metric, want):
    assert value(risk(a**2 + a * b + b**2, [a, b], metric=metric).best_constant(2)) == want


def test_a_metric_of_the_user():
    scale = risk(lam - log(lam), lam, metric=lambda x, y: Abs(log(x / y)))
    assert value(scale.gap(1)) == exp(-1)


@pytest.mark.parametrize(
    "problem",
    [
        QUARTIC,
        (t**2 / (1 + t**2), t),
        (t**2 / (1 + t**4), t, Interval(-3, 3)),
        ((1 - a) ** 2 + 100 * (b - a**2) ** 2, [a, b]),
        (Abs(a - 1) + 2 * Abs(b), [a, b]),
        (HUBER + b**2, [t, b]),
        (log(b) + (1 + (a - mu) ** 2) / (2 * b**2), [a, b], [b > 0]),
    ],
)
def test_separated(problem):
    assert risk(*problem).separated().status == "proved"


@pytest.mark.parametrize(
    ("problem", "kind"),
    [
        ((t**2 / (1 + t**4), t), "escaping"),
        ((Piecewise((t * (1 - t), t < 1), (1, True)), t, Interval(0, 1)), "escaping"),
        ((t**2, t, Interval(-3, -1) | Interval.open(1, 2)), "escaping"),
        ((a**2 + b**2 / (1 + b**4), [a, b]), "escaping"),
        ((Piecewise((t**2 * (1 - t), t < 1), (1, True)) + b**2, [t, b], [t >= 0, t <= 1]), "escaping"),
        (BERNOULLI, "rival"),
        ((t**4 - mu * t**2, t), "rival"),
    ],
)
def test_not_separated(problem, kind):
    result = risk(*problem).separated()
    assert result.status == "refuted" and kind in result.message
    assert set(result.witness) == problem[0].free_symbols


def test_a_set_as_the_target():
    assert risk(*BERNOULLI).separated(target={-HALF, HALF}).status == "proved"
    median = risk(Abs(t) + Abs(t - 1), t)
    assert value(median.gap(eps, target=Interval(0, 1))) == 2 * eps
    assert median.separated(target=Interval(0, HALF)).status == "refuted"


@pytest.mark.parametrize(
    ("problem", "good", "bad"),
    [
        (((t - 1) ** 2 * ((t + 1) ** 2 + 0.1), t), 0.1, 0.1001),
        ((t * log(4 * t) + (1 - t) * log(4 * (1 - t) / 3), t, Interval.open(0, 1)), 2.197, 2.198),
        ((1 - cos(t), t, Interval(-pi, pi)), 2 / pi**2, 0.2027),
        ((a**2 + a * b + b**2, [a, b]), 0.5, 0.50001),
        ((a * log(a) + b * log(b) + c * log(c), [a, b, c], SIMPLEX), 1, 2),
        (LOGISTIC, 0.5, 0.51),
    ],
)
def test_a_power_gap_and_its_false_twin(problem, good, bad):
    assert [risk(*problem).power_gap(constant, 2).status for constant in (good, bad)] == ["proved", "refuted"]


def test_a_bound_that_holds_only_near_the_target():
    huber = risk(HUBER, t)
    assert value(huber.radius(0.25, 2)) == 2 + sqrt(2)
    assert (value(huber.growth_exponent()), value(huber.best_constant(2))) == (2, 0)
    assert huber.parameter_rate("1/n").status == "undecided"
    assert value(risk(4 * t**2, t).parameter_rate(lam)).equals(sqrt(lam) / 2)


def test_growth_exponents():
    assert value(risk(a**2 + b**4, [a, b]).growth_exponent()) == 4
    assert value(risk(Piecewise((0, sp.Eq(t, 0)), (exp(-1 / t**2), True)), t).growth_exponent()) == oo


def test_digits_where_there_is_no_closed_form():
    result = risk(*LOGISTIC, digits=50).minimizers()
    (point,), (low, high) = value(result), result.enclosure
    assert near(point, "0.40105813754154703565062537500645662909560698650460", 48) and 0 < high - low < 1e-49
    assert (low * (1 + exp(low)) - 1).evalf(80) < 0 < (high * (1 + exp(high)) - 1).evalf(80)


def test_a_certified_minimum_in_the_plane():
    expr = log(1 + exp(-a - b)) + log(1 + exp(a - 2 * b)) + (a**2 + b**2) / 2
    (point,) = value(risk(expr, [a, b]).minimizers())
    assert all(near(expr.diff(x).subs({a: point[0], b: point[1]}), 0) for x in (a, b))


def test_without_a_certificate_the_status_is_numeric():
    result = risk(sp.Integral(1 - exp(-((t - c**2) ** 2)), (c, 0, 1)), t).infimum()
    assert result.status == "numeric" and result.enclosure is None
    assert near(result.value, sp.Integral(1 - exp(-((result.witness[t] - c**2) ** 2)), (c, 0, 1)).evalf(35))


def test_an_integral_with_no_closed_form():
    result = risk(sp.Integral(sqrt(1 + (t - c**2) ** 2), (c, 0, 1)), t).infimum()
    assert near(value(result), sp.Integral(sqrt(1 + (result.witness[t] - c**2) ** 2), (c, 0, 1)).evalf(35))


def test_a_quadratic_in_fifty_parameters():
    xs = sp.symbols("x:50", real=True)
    chain = risk(sum((x - y) ** 2 for x, y in zip((1, *xs), (*xs, 0), strict=True)), xs)
    assert value(chain.infimum()) == Rational(1, 51)
    assert near(value(chain.best_constant(2)), 2 - 2 * cos(pi / 51))


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: risk(sqrt(t), t).infimum(), r"not a real number for t in \(-oo, 0\)"),
        (lambda: risk(t * log(t), t, Interval(0, 1)).infimum(), "not a real number at t = 0"),
        (lambda: risk(log(mu) + t**2, t).infimum(), "mu > 0"),
        (lambda: risk((t - 1) ** 2, t).gap(1, target=0), "not a minimizer: at t = 1"),
        (lambda: risk(t**2, t, [t >= 0]).gap(1, target=-1), "outside the domain"),
        (lambda: risk(*BERNOULLI).gap(1), "give one"),
        (lambda: risk(exp(t), t).separated(), "no minimizer"),
        (lambda: risk(Abs(t) + Abs(t - 1), t).gap(1, target=Interval(0, 2)), "not minimizers"),
        (lambda: risk(Max(t, mu), t, assuming=[mu > 1, mu < 0]).infimum(), "contradict"),
        (lambda: risk(t**2, t).gap(0), "positive"),
        (lambda: risk(t**2, t).parameter_rate(-1), "not negative"),
        (lambda: risk(t**2, t, metric="l3"), "metric"),
        (lambda: risk(t**2, [t, t]), "different symbols"),
        (lambda: risk((t - mu) ** 2, t).plot(), "values for mu"),
    ],
)
def test_bad_questions_are_refused(ask, words):
    with pytest.raises(sv.InputError, match=words):
        ask()


def test_plots():
    figure = risk((t - mu) ** 2, t).figure(eps=1, at={mu: 2})
    marks = {str(mark.label): mark for mark in figure.marks}
    assert marks["target"].xs == (2,) and marks["least risk plus the gap"].ys == (1, 1)
    axes = risk((a - 1) ** 2 + 2 * b**2, [a, b]).plot(eps=1).axes[0]
    assert [list(place) for place in axes.lines[0].get_xydata()] == [[1, 0]]


def test_a_bound_on_an_oscillating_ratio_names_its_range():
    assert value(risk(t**2 / 10 + 1 - sp.cos(3 * t), t).best_constant(2)) == sp.Rational(1, 10)
