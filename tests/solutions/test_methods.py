"""Solutions by a textbook's methods: their usual lines, and what `symverify check` makes of them."""

import pytest

import symverify as sv
from symverify.cli.main import main
from symverify.solutions.methods.working import Inapplicable, Working, eq
from symverify.syntax.errors import InputError
from symverify.syntax.plain import parse

SAMPLE = [r"X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Poisson}(\lambda)", r"\lambda > 0", r"n \in \mathbb{N}"]
MEAN = r"\bar X := \frac{1}{n} \sum_{i=1}^n X_i"
MODEL = [r"X \in \mathbb{R}^{n \times d}", r"\beta \in \mathbb{R}^d", r"\operatorname{rank}(X) = d", r"\sigma > 0"]
MODEL += [r"\varepsilon \sim N(0, \sigma^2 I_n)", r"y := X \beta + \varepsilon", r"\hat\beta := (X^T X)^{-1} X^T y"]
CASES = {
    "minimum": (
        r"\arg\min_{u} (p e^{-u} + (1-p) e^u) = \frac12 \log\frac{p}{1-p}",
        ["0 < p < 1"],
        [r"e^{2u} = \frac{p}{1 - p}", "R''(u)", "convex"],
    ),
    "inequality": ("exp(x) >= 1 + x + x^2/2", ["x >= 0"], ["h'(x)", "h(0) = 0"]),
    "delta": (
        r"\sqrt{n} (\sqrt{\bar X} - \sqrt\lambda) \xrightarrow{d} N(0, 1/4)",
        [*SAMPLE, MEAN],
        ["central limit theorem", r"g'(u) &= \frac{1}{2\sqrt{u}}"],
    ),
    "square": (
        r"n (\bar X - \lambda)^2 / \lambda \xrightarrow{d} \mathrm{ChiSquared}(1)",
        [*SAMPLE, MEAN],
        ["central limit theorem", "continuous mapping theorem"],
    ),
    "recursion": (
        r"e_T \le q^T e_0 + \frac{b}{1 - q}",
        ["0 < q < 1", "b > 0", r"e_{t+1} \le q e_t + b \quad \forall t \ge 0", r"T \in \mathbb{N}"],
        ["apply the recursion", "geometric sum"],
    ),
    "hat": (r"E[\|X \hat\beta - X \beta\|^2] = \sigma^2 d", MODEL, ["hat matrix", r"\operatorname{tr}(H)"]),
    "hierarchy": (
        r"\mathrm{Var}(X) = 4",
        [r"Y \sim \mathrm{Gamma}(2, 1)", r"X \mid Y \sim \mathrm{Poisson}(Y)"],
        ["law of total variance"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_solution_has_its_usual_lines_and_passes_the_check(name, tmp_path):
    claim, facts, lines = CASES[name]
    sv.check(claim, facts).write(path := tmp_path / "a.tex")
    text = path.read_text()
    assert [line for line in lines if line not in text] == [] and "Z3" not in text
    assert main(["check", str(path), "--no-cache", "--jobs", "1"]) == 0


def test_a_false_line_is_not_written():
    working = Working(sv.check("x^2 >= 0").verdict)
    working.chain(parse("(x + 1)^2"), eq(parse("x^2 + 2*x + 1")))
    with pytest.raises(Inapplicable):
        working.chain(parse("(x + 1)^2"), eq(parse("x^2 + 1")))
    assert len(working.blocks) == 1


def test_a_method_can_be_asked_for(tmp_path):
    result = sv.check(r"E[X] = \lambda", [r"X \sim \mathrm{Poisson}(\lambda)", r"\lambda > 0"])
    for method, is_used in (("generating-function", True), ("integral", False)):
        result.write(tmp_path / "a.md", method=method)
        assert ("generating function" in (tmp_path / "a.md").read_text()) == is_used
    for method, message in (("delta", "gave no solution"), ("guess", "The methods are")):
        with pytest.raises(InputError, match=message):
            result.write(tmp_path / "a.md", method=method)


@pytest.mark.parametrize(
    ("risk", "lines"),
    [
        (("exp(t) - 2*t", "t"), ["falls from", r"R(\log 2 - \epsilon) - R^*", "Taylor", "grows too slowly"]),
        (("t^2*exp(-t)", "t"), ["No. The minimizer is unique", r"\Delta(\epsilon) &= 0"]),
        (("(t^2 - 1)^2", "t"), ["not identified", r"d(t) &:= \min"]),
        (("t^2/2 + log(1 + exp(-t))", "t"), [r"t^* \approx 0.40106"]),
        (("sqrt(1 - cos(t))", "t", ["-1 <= t", "t <= 2"]), [r"t < 2,\ t \ne 0"]),
        (("1 - (1 - Min(t^2, 1))^3", "t"), ["stays at"]),
        (("a^2 + a*b + b^2 - 3*a", ["a", "b"]), ["Hessian", "least eigenvalue"]),
    ],
)
def test_an_analysis_is_one_argument(risk, lines, tmp_path):
    sv.write(sv.Risk(*risk).analysis(), path := tmp_path / "a.md")
    text = path.read_text()
    assert [line for line in lines if line not in text] == [] and "Case 1" not in text
    assert main(["check", str(path), "--no-cache", "--jobs", "1"]) == 0
