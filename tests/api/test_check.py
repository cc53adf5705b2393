"""sv.check, through the worker."""

import subprocess
import sys

import pytest
import sympy as sp

import symverify as sv

# A true claim, its hypotheses, and a false twin under the same ones.
TWINS = [
    ("sin(x) >= 2*x/pi", "0 <= x <= pi/2", "sin(x) >= 0.6367*x"),
    ("erfc(x) <= exp(-x^2)", "x >= 0", "erfc(x) < exp(-x^2)"),
    ("(1 + x)^n >= 1 + n*x", "x >= -1; n in Naturals", "(1 + x)^n >= 1 + n*x + x^2/10^9"),
    ("erf(x)^2 <= 1 - exp(-4*x^2/pi)", "", "erf(x)^2 <= 1 - exp(-1.273*x^2)"),
    ("sqrt(y)*sin(1) != 0", "y >= 1", "sqrt(y)*sin(1) != 1"),
    ("2^n >= n^2", "n in Integers; n >= 4", "2^n > n^2"),
    ("factorial(n) >= sqrt(2*pi*n)*(n/E)^n", "n in Naturals", "factorial(n) >= 1.0001*sqrt(2*pi*n)*(n/E)^n"),
    ("binomial(n, k) >= (n/k)^k", "n in Naturals; k in Naturals; k <= n", "binomial(n, k) > (n/k)^k"),
    ("a*b <= a^p/p + b^q/q", "a > 0; b > 0; p > 1; 1/p + 1/q == 1", "a*b <= a^p/q + b^q/p"),
    ("x >= a*log(x)", "a > 0; x > 0; x >= 2*a*log(a)", "x >= 2*a*log(x)"),
    ("floor(x) + floor(y) <= floor(x + y)", "", "floor(x) + floor(y) == floor(x + y)"),
    ("n^2 != 2", "n in Integers", "n^2 != 4"),
    ("asin(sin(x)) == x", "Abs(x) <= pi/2", "asin(sin(2*x)) == 2*x"),
    ("4*atan(1/5) - atan(1/239) == pi/4", "", "4*atan(1/5) - atan(1/238) == pi/4"),
    ("gamma(2*x) == 2^(2*x - 1)*gamma(x)*gamma(x + 1/2)/sqrt(pi)", "x > 0", "gamma(2*x) == 2*gamma(x)"),
    ("Derivative(Max(x, 0)^2, x) == 2*Max(x, 0)", "", "Derivative(Abs(x), x) == sign(x)"),
    ("(x^4 - 4)/(x^2 + 2) >= -2", "", "(x^4 - 4)/(x^2 - 2) > 0"),
    ("1/(exp(x) - x)^2 > 0", "", "1/(exp(x) - x - 2)^2 > 0"),
    ("x < 2", "exp(x) == x + 2", "x > 0"),
    ("n >= log(2/d)/(2*u^2)", "2*exp(-2*n*u^2) <= d; u > 0; d > 0", "n >= log(3/d)/(2*u^2)"),
    ("(x^2)^y == Abs(x)^(2*y)", "x != 0", "(x^2)^y == x^(2*y)"),
    ("x^(n + 1) == x*x^n", "n in Integers; n >= 0", "x^n == x*x^(n - 1)"),
    ("log(1 + exp(x)) > x", "", "log(1 + exp(x)) > x + exp(-x)"),
    ("f(x) + f(y) == f(y) + f(x)", "", "f(x + y) == f(x) + f(y)"),
    ("f(x) == f(y)", "x == y", "f(x) == f(2*y)"),
    ("g(3) == 9", "g(x) := x^2", "g(3) == 6"),
    ("x <= 0 or log(x) < x", "", "x < 0 or log(x) < x"),
]


@pytest.mark.parametrize(("true", "assuming", "false"), TWINS)
def test_twins(true, assuming, false):
    facts = assuming.split(";") if assuming else ()
    assert sv.check(true, facts, timeout=60).status == "proved"
    assert sv.check(false, facts, timeout=60).status == "refuted"


def test_a_witness_spells_every_entry_of_a_sequence_alike():
    witness = sv.check(r"B_n \le B_{n+1}").witness
    assert witness[sp.Symbol("B_n")] > witness[sp.Symbol("B_{n + 1}")] and all(key.is_Symbol for key in witness)


def test_a_witness_is_simple_and_in_the_callers_symbols():
    x = sp.Symbol("x", positive=True)
    result = sv.check(sp.log(1 + x) <= x / 2)
    assert result.witness == {x: 1}
    assert "0.693147" in result.message


def test_an_undefined_claim_names_the_missing_hypothesis():
    result = sv.check("x/x == 1")
    assert result.witness == {sp.Symbol("x"): 0}
    assert "needs the hypothesis x != 0" in result.message


def test_a_failure_in_the_thirtieth_digit_shows_the_digits():
    result = sv.check("pi == 3.14159265358979323846264338328")
    assert result.status == "refuted"
    assert "3.14159265358979323846264338327" in result.message


def test_a_result_is_not_a_boolean():
    with pytest.raises(TypeError, match="status"):
        bool(sv.check("1 < 2"))


@pytest.mark.parametrize(
    "assuming",
    [["x > 1", "x < 0"], ["exp(x) < 0"], ["log(x) > x"], ["y^2 < 0"], ["n in Integers", "0 < n < 1"], ["1 > 2"]],
)
def test_contradictory_assumptions_are_an_error(assuming):
    with pytest.raises(sv.InputError, match="contradict"):
        sv.check("x == x + 1", assuming)


def test_contradictory_assumptions_on_an_unknown_function_are_an_error():
    with pytest.raises(sv.InputError, match="contradict"):
        sv.check("f(x) == 5", ["f(x) > 0", "f(x) < 0"])


def test_an_equation_whose_sides_only_jump_past_each_other_proves_nothing():
    try:
        status = sv.check("y == y + 1", ["floor(exp(y)) + sin(y)^2/10 == 7/2"], timeout=60).status
    except sv.InputError:
        status = "refused"
    assert status in ("refused", "undecided")


def test_a_float_is_the_decimal_that_was_typed():
    t = sp.Symbol("t", real=True)
    assert sv.check(sp.Eq(0.1 * (t - 0.7), t / 10 - sp.Rational(7, 100), evaluate=False)).status == "proved"
    with pytest.raises(sv.InputError, match="Rational"):
        sv.check(t**2 + 1 / 3 > t)


def test_a_relation_that_sympy_has_already_decided_is_refused():
    with pytest.raises(sv.InputError, match="evaluate=False"):
        sv.check(sp.log(1 + sp.exp(-25)) > 0)


@pytest.mark.parametrize(
    "claim", ["oo - oo == 0", "oo + 1 > oo", "sigmoid(x) <= 1", "0*oo == 0", "True + 1 > True", "(x > 0)^2 >= 0"]
)
def test_what_has_no_clear_meaning_gets_no_verdict(claim):
    assert sv.check(claim).status == "undecided"


@pytest.mark.parametrize(
    ("claim", "cause"), [("9^9^9^9 > 0", "digits"), ("x + 1", "relation"), ("__import__('os').x > 0", "unexpected")]
)
def test_bad_claims_are_refused(claim, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.check(claim)


def test_a_script_needs_no_main_guard_and_no_particular_hash_seed(tmp_path, monkeypatch):
    script = tmp_path / "script.py"
    script.write_text("import symverify as sv\nprint(sv.check('a*b + c <= a^2 + b^2 + d^4', ['c > d']).message)\n")
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.add(subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout)
    (output,) = outputs
    assert output.count("the left side is") == 1
