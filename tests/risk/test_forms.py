"""Roots in the constants, vectors of symbolic size, curves as targets, and what users of SymPy and NumPy write."""

import numpy as np
import pytest
import sympy as sp
from sympy import Eq, Rational, exp, log, sqrt, stats

import symverify as sv

t, a, b, c, mu = sp.symbols("t a b c mu", real=True)
eps, lam = sp.symbols("eps lam", positive=True)
n, p = sp.symbols("n p", integer=True, positive=True)
X, y, w = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", p, 1)
RIDGE = (y - X * w).T * (y - X * w) + lam * w.T * w


def risk(*args, **options):
    return sv.Risk(*args, timeout=40, **options)


def value(result):
    assert result.status == "proved", result.message
    return result.value


@pytest.mark.parametrize(
    "expr", [lam * t**2 / 2 + log(1 + exp(-t)), lam * t**2 + sqrt(1 + (t - 3) ** 2), t**6 + lam * t**2 + t]
)
def test_a_minimizer_is_the_root_of_its_equation(expr):
    found = risk(expr, t).minimizers()
    (root,) = value(found)
    for weight in (Rational(1, 1000), 1, sp.pi):
        assert abs(expr.diff(t).subs({t: root.subs(lam, weight).evalf(40), lam: weight}).evalf(40)) < 1e-35
    curve = sp.lambdify(lam, root)(np.array([1, 1.000001]))
    assert curve[0] == pytest.approx(float(root.subs(lam, 1)))
    assert np.diff(curve)[0] * 1e6 == pytest.approx(float(root.diff(lam).subs(lam, 1)), 1e-4)
    assert "root" in sp.latex(root) and "is the only solution of" in found.latex()


def test_a_root_on_a_half_line():
    (root,) = value(risk(sp.loggamma(t) - mu * t, t, [t > 0]).minimizers())
    assert abs(sp.digamma(root.subs(mu, -50).evalf(30)).evalf(30) + 50) < 1e-25


def test_a_ridge_term_is_the_best_constant_about_a_root():
    ridge = risk(lam * t**2 / 2 + log(1 + exp(-t)), t)
    assert value(ridge.best_constant(2)) == lam / 2
    # Here the loss is curved in both limits too.
    assert risk(lam * t**2 / 2 + t**2 + log(1 + exp(-t)), t).best_constant(2).value == lam / 2 + 1


def test_ridge_in_any_size_agrees_with_one_size():
    design, data = sp.Matrix([[1, 2], [0, 1], [1, 1]]), sp.Matrix([1, 0, 3])

    def there(term):
        sized = term.subs({n: 3, p: 2, lam: 2})
        return sized.subs({sp.MatrixSymbol("X", 3, 2): design, sp.MatrixSymbol("y", 3, 1): data}).doit()

    residual = data - design * sp.Matrix([a, b])
    general, special = risk(RIDGE, w), risk(residual.dot(residual) + 2 * (a**2 + b**2), [a, b])
    assert tuple(there(*value(general.minimizers())).as_explicit()) == tuple(*value(special.minimizers()))
    for ask in (sv.Risk.infimum, lambda own: own.gap(3), lambda own: own.best_constant(2)):
        assert sp.simplify(there(value(ask(general))) - value(ask(special))) == 0
    assert (general.power_gap(lam, 2).status, general.power_gap(2 * lam, 2).status) == ("proved", "undecided")


def test_a_quadratic_form_needs_its_matrix_to_be_definite():
    def form(*facts):
        return risk(r"(w - v)^T \Sigma (w - v)", "w", assuming=[r"\Sigma \in \mathbb{R}^{d \times d}", *facts])

    found = {title: own.status for title, own in form(r"\Sigma \succ 0").analysis()}
    assert len(found) == 7 and set(found.values()) == {"proved"}
    assert str(value(form(r"\Sigma \succ 0").gap(eps))) == "eps**2*LeastEigenvalue(Sigma)"
    assert form().minimizers().status == form(r"\Sigma \succeq 0").separated("v").status == "undecided"
    assert (
        risk(r"\|y - X w\|^2", "w", assuming=[r"X \in \mathbb{R}^{n \times p}"]).best_constant(2).status == "undecided"
    )
    assert risk(r"\|w\|^2 + \|w\|", "w", assuming=[r"w \in \mathbb{R}^d"]).infimum().status == "undecided"
    with pytest.raises(sv.InputError, match="not always a minimizer"):
        form(r"\Sigma \succ 0").gap(1, target="$2 v$")


def test_a_vector_risk_written_with_entries():
    i, j = sp.symbols("i j", integer=True)

    def summed(rows):
        return sp.Sum((y[i, 0] - (X * w)[i, 0]) ** 2, (i, 0, rows - 1)) + lam * sp.Sum(w[j, 0] ** 2, (j, 0, p - 1))

    want = value(risk(RIDGE, w).minimizers())
    assert value(risk(RIDGE[0, 0], w).minimizers()) == value(risk(summed(n), w).minimizers()) == want
    assert risk(summed(n - 1), w).minimizers().status == "undecided"


def test_full_rank_is_enough_only_for_a_tall_design():
    tall, wide = (risk((y - X * w).T * (y - X * w), w, assuming=[sp.Q.fullrank(X), own]) for own in (n >= p, n <= p))
    assert str(value(tall.best_constant(2))) == "LeastEigenvalue(X.T*X)"
    assert wide.best_constant(2).status == "undecided"


def test_entries_are_not_taken_for_constants():
    with pytest.raises(sv.InputError, match="has no w but only"):
        risk("w_1^2 + w_2^2", "w")
    assert str(value(risk("(w - w_0)^2", "w").minimizers())) == "{w_0}"


def test_a_subspace_as_the_target():
    design = risk((a + b - 1) ** 2 + (2 * a + 2 * b + c - 3) ** 2 + c**2, [a, b, c])
    line = value(design.minimizers())
    assert value(design.best_constant(2, line)).equals(6 - 2 * sqrt(6))
    assert (design.separated(line).status, design.separated().status) == ("proved", "refuted")
    assert value(risk((a - b) ** 2, [a, b]).gap(eps, Eq(a, b))) == 2 * eps**2
    # This risk changes along its line of minimizers.
    assert risk((a - b) ** 2 / (1 + a**2), [a, b]).gap(1, Eq(a, b)).value in (0, None)


def test_a_curve_as_the_target():
    product = risk((a * b - 1) ** 2, [a, b], digits=15)
    assert abs(product.gap(1, Eq(a * b, 1)).value - (1 - (1 - 1 / sqrt(2)) ** 2) ** 2) < 1e-14
    assert abs(product.best_constant(2, product.minimizers().value).value - Rational(1, 2)) < 1e-14
    assert value(product.excess(Eq(a * b, 1))) == (a * b - 1) ** 2
    assert product.separated(Eq(a * b, 1)).status == "numeric"
    # Near (1, 1) this one is flatter than any parabola.
    pinched = risk((b - a**2) ** 2 * ((a - 1) ** 2 + (b - 1) ** 2), [a, b], digits=15)
    assert pinched.best_constant(2, Eq(b, a**2)).value in (0, None)
    assert value(risk((a**2 + b**2 - 1) ** 2, [a, b]).best_constant(2, Eq(a**2 + b**2, 1))) == 1
    with pytest.raises(sv.InputError, match="not a minimizer"):
        product.gap(1, Eq(a * b, 2))


@pytest.mark.parametrize(
    ("expr", "want"),
    [
        (stats.Expectation((stats.Normal("X", mu, 2) - t) ** 2), mu),
        (stats.Expectation(abs(stats.Exponential("t", 2) - t)), log(2) / 2),
        (stats.Expectation((stats.Poisson("K", 3) - t) ** 2), 3),
        (stats.Variance(t * stats.Normal("X", 1, 2) + (1 - t) * stats.Die("D")), Rational(35, 83)),
        (stats.Expectation(((u := stats.Uniform("U", 0, 4)) - t) ** 2, u > 2), 3),
        (sp.Subs(sp.Derivative(a**3, a), a, t - 1), 1),
    ],
)
def test_expectations_and_substitutions(expr, want):
    assert value(risk(expr, t).minimizers()) == sp.FiniteSet(want)


def test_students_law():
    spread = stats.Expectation((stats.StudentT("T", 3) - t) ** 2)
    assert float(risk(spread, t, digits=15).infimum().value) == pytest.approx(3, abs=1e-13)


def test_arrays_of_data():
    rng = np.random.default_rng(0)
    design, data, weights = rng.normal(size=(12, 2)), rng.normal(size=12), sp.MatrixSymbol("w", 2, 1)
    residual = sp.Matrix(data) - sp.Matrix(design) * weights
    by_numpy = risk(((data - design @ np.array([a, b])) ** 2).mean(), np.array([a, b]))
    for own in (by_numpy, risk(residual.T * residual, weights)):
        assert list(map(float, *value(own.minimizers()))) == pytest.approx(np.linalg.lstsq(design, data)[0])


def test_indexed_parameters_and_numbers_of_numpy():
    i, v = sp.Idx("i", 2), sp.IndexedBase("v")
    fit = risk(sp.Sum((v[i] - sp.Array([1, 5])[i]) ** 2, i), [v[0], v[1]], digits=np.int64(9))
    assert fit.infimum().witness == {v[0]: 1, v[1]: 5}
    assert value(fit.gap(np.float32(0.1), np.array([1, 5]))) == Rational(1, 100)


M, N, z = sp.MatrixSymbol("M", 2, 2), sp.MatrixSymbol("N", 2, 2), sp.Symbol("z")


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (sp.Trace(M * N), sp.Trace(N * M), sp.Trace(M) * sp.Trace(N)),
        (sp.Trace(M), M[0, 0] + M[1, 1], M[0, 0] + M[0, 1]),
        (M * N + M * M, M * (N + M), (N + M) * M),
        (stats.Probability(stats.Exponential("T", 1) < log(2)), Rational(1, 2), 0),
        (sp.Abs(exp(z)), exp(z), exp(-z)),
    ],
)
def test_claims_about_sympy_objects(left, right, wrong):
    assert [sv.check(Eq(left, side, evaluate=False)).status for side in (right, wrong)] == ["proved", "refuted"]
