import statistics
from fractions import Fraction
from itertools import product

import pytest
import sympy as sp

import symverify as sv

mu, theta, x = sp.symbols("mu theta x", real=True)
sigma, eps, rate = sp.symbols("sigma epsilon lambda", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
p = sp.Symbol("p")


def same(result, expected):
    return result.status == "proved" and sp.simplify(result.value - expected) == 0


def test_compute():
    assert same(sv.compute(r"\mathrm{Var}(3X + b)", [r"\mathrm{Var}(X) = 4"]), 36)
    missing = sv.compute("E(X^3)", ["E(X) == 1"])
    assert missing.status == "undecided"
    assert "E[Abs(X)^3] < oo" in missing.message


def test_a_mean_and_a_variance_give_the_squared_risk():
    risk = sv.Law.moments(mu, sigma**2).risk((x - theta) ** 2, x, theta)
    assert risk.minimizers().value == {mu}
    assert same(risk.infimum(), sigma**2)
    assert same(risk.gap(eps), eps**2)


def test_the_domain_of_a_risk_shapes_its_formula():
    risk = sv.Law("Uniform", 0, 1).risk(abs(x - theta), x, theta, domain=sp.Interval(sp.Rational(3, 4), 1))
    assert same(risk.infimum(), sp.Rational(5, 16))


def test_moments_do_not_answer_what_depends_on_the_law():
    assert sv.Law.moments(mu, sigma**2).expect(abs(x), x).status == "undecided"
    assert sv.Law("Cauchy", 0, 1).mean().status == "undecided"


def test_the_mean_is_consistent_and_the_first_observation_is_not():
    sample = sv.Law.moments(mu, sigma**2).sample(n)
    mean, first = sample.estimator(sample.mean, mu), sample.estimator(sample[1], mu)
    assert same(mean.standard_error(), sigma / sp.sqrt(n))
    assert same(mean.tail_bound(eps), sigma**2 / (n * eps**2))
    assert same(mean.efficiency(first), n)
    assert same(first.bias(), 0)
    assert (mean.consistent().status, first.consistent().status) == ("proved", "refuted")
    assert sample.estimator(sample.mean + 1, mu).consistent().status != "proved"


def test_both_variance_estimators():
    sample = sv.Law("Normal", mu, sigma**2).sample(n)
    assert same(sample.estimator(sample.variance(n), sigma**2).mse(), (2 * n - 1) * sigma**4 / n**2)
    assert same(sample.estimator(sample.variance(), sigma**2, n >= 2).mse(), 2 * sigma**4 / (n - 1))
    assert sample.estimator(sample.variance(), sigma**2).mse().status == "undecided"


def test_sample_size():
    sample = sv.Law("Bernoulli", 0.5).sample(n)
    assert [sample.estimator(sample.mean, 0.5).sample_size(s).value for s in (0.005, 0.3)] == [10000, 3]


@pytest.mark.parametrize(
    ("law", "parameter", "information"),
    [
        (("Bernoulli", p), p, 1 / (p * (1 - p))),
        (("Poisson", rate), rate, 1 / rate),
        (("Normal", mu, sigma**2), sigma, 2 / sigma**2),
        (("Laplace", mu, sigma), mu, 1 / sigma**2),
        (("Cauchy", mu, 1), mu, sp.S.Half),
    ],
)
def test_information(law, parameter, information):
    assert same(sv.Law(*law).fisher_information(parameter), information)
    assert same(sv.Law(*law).cramer_rao(parameter, n), 1 / (n * information))


def test_maximum_likelihood():
    assert same(sv.Law("Normal", mu, sigma**2).score(mu, x), (x - mu) / sigma**2)
    waits = sv.Law("Exponential", rate).sample(n)
    assert same(waits.mle(rate), 1 / waits.mean)
    normal = sv.Law("Normal", mu, sigma**2).sample(n)
    centre, spread = normal.mle([mu, sigma]).value
    assert centre == normal.mean
    assert same(normal.estimator(spread**2, sigma**2).bias(), -(sigma**2) / n)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (lambda: sv.Proportion(9, 0.5).miss(0.1), 65 / 128),
        (lambda: sv.Proportion(10, 0.5).coverage(), 57 / 64),
        (lambda: sv.Proportion(100, 0.01).coverage(), 0.633433),
        (lambda: sv.Proportion(100, 0.5).coverage(2, "true"), 0.964800),
        (lambda: sv.Proportion(100, 0.6).power(0.5), 0.462093),
        (lambda: sv.Proportion(10000, 0.52).power(0.5), 0.978886),
        (lambda: sv.Proportion(10, 0.5).gaussian_miss(), 0.062195),
        (lambda: sv.Proportion(10, 0.5).gaussian_distance(), 63 / 512),
        (lambda: sv.Proportion(100, 0.01).law.skewness(), 0.984937),
        (lambda: sv.Law("Normal", 0, 1).quantile(0.975), 1.959964),
    ],
)
def test_exact_values(result, expected):
    low, high = result().enclosure
    assert expected - 1e-6 < low <= high < expected + 1e-6


def test_the_bootstrap_law_counts_every_resample():
    data = [1, 2, 2, 7]
    medians = [Fraction(statistics.median(resample)) for resample in product(data, repeat=4)]
    law = sv.bootstrap(data, statistics.median)
    assert law.masses == {sp.Rational(m): sp.Rational(medians.count(m), 256) for m in medians}
    assert same(sv.bootstrap(data).variance(), sp.Rational(11, 8))
    assert law.quantile(0.5).value == 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: sv.Law("Weibull", 1, 2), "there is no law"),
        (lambda: sv.Law("Normal", 0, -1), "needs -1 > 0"),
        (lambda: sv.Law.finite({0: 0.5, 1: 0.6}), "11/10 = 1"),
        (lambda: sv.Law.moments(0, -1).mean(), "contradict"),
        (lambda: sv.Law.moments(0, 1).quantile(0.5), "moments alone"),
        (lambda: sv.Law("Normal", 0, 1).expect(sigma**2, sigma), "no assumptions"),
        (lambda: sv.Law.from_density(x, x + 1), "symbol for its values"),
        (lambda: sv.Law("Normal", 0, 1).kl(3), "one Law to another"),
        (lambda: sv.Law("Normal", 0, 1).posterior(theta, sv.Law("Normal", mu, 1).sample(n)), "sample's law"),
        (lambda: sv.Law("Normal", 0, 1).sample(2.5), "whole number"),
        (lambda: sv.Proportion(10**9, 0.5), "trials"),
        (lambda: sv.bootstrap(range(11)), "observations"),
    ],
)
def test_bad_input(mistake, message):
    with pytest.raises(sv.InputError, match=message):
        mistake()


def test_a_law_from_its_density():
    power = sv.Law.from_density(rate * x ** (rate - 1), x, [x > 0, x < 1])
    assert same(power.expect(x**2, x), rate / (rate + 2))
    assert same(power.cdf(sp.S.Half), 2**-rate)
    assert same(power.density(2), 0)
    assert same(power.median(), 2 ** (-1 / rate))
    assert same(power.entropy(), 1 - 1 / rate - sp.log(rate))
    assert same(power.kl(sv.Law("Uniform", 0, 1)), sp.log(rate) - 1 + 1 / rate)
    assert same(power.fisher_information(rate), rate**-2)
    assert str(power.transform(-sp.log(x), x).value) == "Exponential(lambda)"
    sample = power.sample(n)
    assert same(sample.mle(rate), -n / sample.sum(sp.log(x), x))
    assert same(sample.method_of_moments(rate), sample.mean / (1 - sample.mean))
    assert sample.estimator(sample.mean, rate / (rate + 1)).consistent().status == "proved"
    assert sv.Law.from_density(x, x, [x > 0, x < 1]).mean().status == "undecided"


def test_a_law_from_its_masses():
    k = sp.Symbol("k", integer=True, positive=True)
    halving = sv.Law.from_masses(2**-k, k)
    assert same(halving.variance(), 2)
    assert same(halving.mode(), 1)
    assert same(halving.mgf(-sp.log(2)), sp.Rational(1, 3))


def test_the_largest_observation():
    uniform = sv.Law("Uniform", 0, sigma)
    sample = uniform.sample(n)
    largest = sample.estimator(sample.mle(sigma).value, sigma)
    assert sample.mle(sigma).value == sample.order_statistic(n)
    assert same(largest.bias(), -sigma / (n + 1))
    assert str(sample.estimator(sigma - sample.order_statistic(n), 0).limit_law(n).value) == "Exponential(1/sigma)"
    assert "support" in uniform.fisher_information(sigma).message


def test_sampling_laws_and_posteriors():
    counts = sv.Law("Poisson", rate).sample(n)
    assert str(counts.estimator(n * counts.mean, 0).distribution().value) == "Poisson(lambda*n)"
    assert str(counts.estimator(sp.sqrt(counts.mean), sp.sqrt(rate)).limit_law().value) == "Normal(0, 1/4)"
    posterior = sv.Law("Gamma", 2, 3).posterior(rate, counts).value
    assert (posterior.func.name, posterior.args) == ("Gamma", (n * counts.mean + 2, n + 3))
    assert sv.Law("Normal", mu, sigma**2).fisher_information([mu, sigma]).value == sp.diag(1, 2) / sigma**2


def test_the_likelihood_of_a_finite_law():
    genes = sv.Law.finite({0: (1 - p) ** 2, 1: 2 * p * (1 - p), 2: p**2}, assuming=[p > 0, p < 1])
    assert same(genes.fisher_information(p), 2 / (p * (1 - p)))
    sample = genes.sample(4)
    estimate = sample.mle(p).value.doit()
    assert estimate.subs({sample[i]: value for i, value in enumerate((0, 1, 2, 2), 1)}) == sp.Rational(5, 8)


def test_a_value_may_be_a_matrix():
    given = [r"A \in \mathbb{R}^{d \times d}", r"Z \sim N(0, I_d)"]
    a = sp.MatrixSymbol("A", *sp.symbols("d d", real=True))
    assert str(sv.compute(r"\mathrm{Var}(A Z)", given).value) == str(a * a.T)
    assert sv.compute(r"\det(A)", given).status == "undecided"


def test_two_samples_are_independent():
    first, second = sv.Law("Normal", 0, 1).sample(n), sv.Law("Normal", 5, 1).sample(n)
    assert same(first.estimator(first.mean - second.mean, 0).variance(), 2 / n)
    assert same(first.estimator(first.mean - first.mean, 0).variance(), 0)
    assert same(first.estimator(second.mean, 0).bias(), 5)
    law = sv.Law.moments(mu, sigma**2)
    a, b, c = (law.sample(size) for size in (2, 3, n))
    assert same(a.estimator(a.mean + b.mean - c[1], 0).variance(), 11 * sigma**2 / 6)


def test_a_law_may_move_with_the_size_of_its_sample():
    v = sp.Symbol("v", positive=True)
    for variance, ties, statistic, status in [
        (1 / n, [], lambda sample: sample[1], "proved"),
        (v, [sp.Eq(v * n, 1)], lambda sample: sample[1], "proved"),
        (v, [sp.Eq(v, n)], lambda sample: sample.mean, "refuted"),
        (v, [v <= n], lambda sample: sample.mean, "proved"),
    ]:
        sample = sv.Law("Normal", mu, variance, assuming=ties).sample(n)
        assert sample.estimator(statistic(sample), mu).consistent().status == status
    sample = sv.Law("Normal", mu, v, assuming=[v >= n]).sample(n)
    assert sample.estimator(sample.mean, mu).consistent().status != "proved"


def test_a_law_confines_the_parameters_of_a_risk():
    m, z = sp.symbols("m z", real=True)
    assert sv.Law.moments(mean=m, between=(0, 1)).risk(z, z, m).infimum().value == 0
    assert sv.Law.moments(mean=m, variance=m).risk(z, z, m).infimum().value == 0
    assert sv.Law.moments(mean=m, variance=1).risk(z, z, m).infimum().value == -sp.oo


def test_there_is_no_score_at_a_kink():
    m = sp.Symbol("m", real=True)
    assert sv.Law("Normal", abs(m), 1).fisher_information(m).status == "undecided"
    assert same(sv.Law("Normal", abs(m), 1, assuming=m > 0).fisher_information(m), 1)


def test_a_sample_size_meets_the_hypotheses():
    sample = sv.Law("Normal", mu, 1).sample(n)
    estimator = sample.estimator(sample.mean, mu, assuming=[n >= 30])
    assert [estimator.sample_size(error).value for error in (1, 0.1)] == [30, 100]


def test_a_question_is_not_its_own_value():
    normal = [r"X \sim N(0, 1)"]
    for term in (r"\operatorname{median}(Y)", "$H(Y)$", r"E[\tanh(X + 1)]", "$f_Y(0)$", "$g(X)$", "MLE(a)", "$Q_X(1)$"):
        assert sv.compute(term, normal).status == "undecided"
    assert same(sv.compute("$E[Y]$", [*normal, "$Y := X^2$"]), 1)
