"""Finite and countable classes, the tie example and sieves."""

import random
from fractions import Fraction

import pytest
import sympy as sp

import symverify as sv
from symverify.syntax.reading import read

Q = sp.Rational


def names(result):
    return sorted(str(member) for member in result.value)


def test_a_table_is_exact_where_floats_are_not():
    table = sv.FiniteClass([0.40, 0.42], [19, 20], sample_size=50)
    assert table.deviation().value == table.excess("h_2").value == table.tolerance("h_2").value == Q(1, 50)
    assert names(table.minimizers()) == ["h_1"]
    assert names(table.minimizers(0.02)) == ["h_1", "h_2"]
    assert names(table.minimizers(0.0199)) == ["h_1"]
    assert (table.bound(0.02).value, table.slack("h_2").value) == (Q(3, 50), Q(1, 25))


def test_a_selected_minimizer_may_be_better_than_the_worst():
    tied = sv.FiniteClass([0, 0.1, 0.3], [0.05, 0.05, 0.3], names=["ridge", "lasso", "1-NN"])
    assert names(tied.minimizers()) == ["lasso", "ridge"]
    assert (tied.excess("ridge").value, tied.worst_excess().value, tied.slack("lasso").value) == (0, Q(1, 10), 0)
    assert tied.excess("1-NN").value == Q(3, 10)


def test_a_worked_solution_states_the_data():
    assert r"\frac{19}{50}" in sv.FiniteClass([0.4], [0.38]).best_risk().latex()
    assert r"\frac{m}{6}" in sv.Sieve("1/m", "m/6").total(2).latex()


def test_the_bound_holds_on_random_tables():
    rng = random.Random(0)
    for _ in range(40):
        true, seen = ([Fraction(rng.randint(0, 6), 6) for _ in range(4)] for _ in range(2))
        eta, table = Fraction(rng.randint(0, 2), 6), sv.FiniteClass(true, seen)
        worst = max(r for r, e in zip(true, seen, strict=True) if e <= min(seen) + eta) - min(true)
        assert table.worst_excess(eta).value == worst <= table.bound(eta).value
        assert table.deviation().value == max(abs(r - e) for r, e in zip(true, seen, strict=True))


def test_an_infimum_that_no_member_attains():
    n = sp.Symbol("n", integer=True, positive=True)
    endless = sv.CountableClass("1/k", "1/k")
    assert (endless.best_risk().value, endless.best_risk().attained) == (0, False)
    assert endless.minimizers().value == sp.EmptySet
    assert endless.worst_excess().status == "undecided"
    assert endless.excess(n).value == endless.tolerance(n).value == 1 / n
    assert endless.slack(n).value == 0
    assert endless.worst_excess(0.15).value == Q(1, 7)
    assert 7 in endless.minimizers(0.15).value and 6 not in endless.minimizers(0.15).value


def test_a_countable_class_with_a_tie():
    family = sv.CountableClass("1/k", "(k - 2)*(k - 3)/k^2")
    assert family.minimizers().value == sp.FiniteSet(2, 3)
    assert (family.worst_excess().value, family.deviation().value) == (Q(1, 2), 1)


@pytest.mark.parametrize(
    "sample",
    [
        [0],
        [1],
        [random.Random(k).random() for k in range(20)],
        [0.5, 0.5],
        ["1/3", "2/3", 0.25, 0.999],
        [k / 8 for k in range(9)],
    ],
)
def test_the_bad_minimizer_misses_any_sample(sample):
    tied = sv.TieExample(sample)
    cells = tied.bad_set().value
    assert cells.measure == Q(1, 2)
    assert not any(cells.contains(Q(str(point))) for point in sample)
    assert names(tied.minimizers()) == ["h_0", "h_A"]
    assert (tied.excess("h_0").value, tied.worst_excess().value) == (0, Q(1, 2))


def test_the_benchmark_keeps_every_tie():
    sieve = sv.Sieve([0.90, 0.40, 0.15], [0.10, 0.25, 0.50])
    assert (sieve.benchmark().value, sieve.oracle().value) == (Q(13, 20), sp.FiniteSet(2, 3))
    assert sieve.total(1).value == 1
    assert sv.Sieve("1/m", "m/6").oracle().value == sp.FiniteSet(2, 3)
    assert sv.Sieve("1/m", "m/6", assuming="m <= 1").oracle().value == sp.FiniteSet(1)
    assert sv.Sieve("1/m", 0).benchmark().attained is False


@pytest.mark.parametrize(
    ("approximation", "estimation", "rate"),
    [
        ("m^(-2*s)", "m/n", "n^(-2*s/(2*s + 1))"),
        ("1/m^4", "m/n", "n^(-4/5)"),
        ("1/m", "sqrt(m/n)", "n^(-1/3)"),
        ("exp(-m)", "m/n", "log(n)/n"),
        ("1/m^2", "m*log(n)/n", "(log(n)/n)^(2/3)"),
        (0, "m/n", "1/n"),
    ],
)
def test_the_rate_of_the_benchmark(approximation, estimation, rate):
    found = sv.Sieve(approximation, estimation, assuming=["s > 0", "n >= 2"]).rate()
    assert found.status == "proved"
    assert (
        sv.check(found.verdict.claim.with_args([found.verdict.value, read(rate)]), ["s > 0", "n >= 2"]).status
        == "proved"
    )


def test_a_rate_is_not_claimed_for_sizes_that_are_ruled_out():
    assert sv.Sieve("1/m", "m/n", assuming="m <= 10").rate().status == "undecided"


def test_nested_regions_split_the_excess_risk():
    risk = sv.Risk("(a - 2)^2 + (b - 1)^2", ["a", "b"])
    nested = sv.NestedClasses(risk, [["a == 0", "b == 0"], "b == 0", "b <= 5"])
    assert [nested.approximation(m).value for m in (1, 2, 3)] == [5, 1, 0]
    assert (nested.estimation(2, (2.5, 0)).value, nested.decomposition(2, (2.5, 0)).value) == (Q(1, 4), Q(5, 4))
    assert nested.sieve([0, 1, 2]).oracle().value == sp.FiniteSet(2, 3)
    with pytest.raises(sv.InputError, match="not known to be a member"):
        nested.estimation(2, (2, 1))


def test_nested_lists_split_the_excess_risk():
    nested = sv.NestedClasses(sv.FiniteClass([0.5, 0.3, 0.1], [0, 0, 0]), [["h_1"], ["h_1", "h_2"]])
    assert (nested.approximation(2).value, nested.estimation(2, "h_1").value) == (Q(1, 5), Q(1, 5))
    assert nested.decomposition(2, "h_1").value == Q(2, 5)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sv.FiniteClass([0.1, 0.2], [0.1]), "one entry for each"),
        (lambda: sv.FiniteClass([], []), "rational numbers"),
        (lambda: sv.FiniteClass(["pi"], [1]), "rational numbers"),
        (lambda: sv.FiniteClass([1 / 3], [1]), "rounded float"),
        (lambda: sv.FiniteClass([0, 1], [0, 1], names="aa"), "different names"),
        (lambda: sv.FiniteClass([0], [0]).excess("h_2"), "not one of"),
        (lambda: sv.FiniteClass([0], [0]).minimizers(-1), "must not be negative"),
        (lambda: sv.CountableClass("1/k", "1/k").excess(0.5), "not known to be a member"),
        (lambda: sv.TieExample([1.5]), r"\[0, 1\]"),
        (lambda: sv.TieExample([0.1, 0.6], cells=2), "4 cells are enough"),
        (lambda: sv.Sieve("1/k", "k/n"), "called m"),
        (lambda: sv.Sieve([1, 0], [0, 1]).rate(), "formulas in m and n"),
        (lambda: sv.NestedClasses(sv.Risk("t^2", "t"), ["t >= 1", "t >= 2"]).approximation(1), "not nested"),
    ],
)
def test_bad_input_is_refused(ask, message):
    with pytest.raises(sv.InputError, match=message):
        ask()
