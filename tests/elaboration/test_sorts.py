"""What each symbol is, what it varies with, and which formulas have no typing."""

import pytest

from symverify.elaboration.typed_problem import OUTCOME, elaborate
from symverify.syntax.printer import plain
from symverify.syntax.reading import read_together
from symverify.syntax.tree import sym

DESIGN = r"X \in \mathbb{R}^{n \times p} ; y \in \mathbb{R}^n ; b \in \mathbb{R}^p"


def typed(claim, given="", term="0"):
    texts = [term, claim, *filter(None, given.split(" ; "))]
    node, statement, *facts = read_together([f"${text}$" for text in texts]).nodes
    return elaborate(statement, tuple(facts)), node


def described(sort):
    sizes = ["?" if size.name.startswith("#") else plain(size) for size in sort.shape]
    return " x ".join(sizes) if sort.kind == "array" else sort.kind


@pytest.mark.parametrize(
    ("claim", "given", "term", "expected"),
    [
        ("y = X b", DESIGN, "X^T X", "p x p"),
        ("y = X b", DESIGN, "y - X b", "n x 1"),
        ("y = X b", DESIGN, "b^T b", "real"),
        ("y = X b", DESIGN, "b_j", "real"),
        ("y = X b", DESIGN, "n p + 1", "integer"),
        ("y = X b", DESIGN, "b + y", "unknown"),
        (r"\|y - A c\|^2 \ge 0", r"y \in \mathbb{R}^n", "A", "n x ?"),
        (r"x^T \nabla f(x) \ge 0", r"x \in \mathbb{R}^d", r"\nabla f(x)", "d x 1"),
        (r"x^T \nabla f(x) \ge 0", r"x \in \mathbb{R}^d", "f", "function"),
        (r"\|g(x)\| \ge 0", r"g : \mathbb{R}^d \to \mathbb{R}^k", "g(x)", "k x 1"),
        (r"\|g(x)\| \ge 0", r"g : \mathbb{R}^d \to \mathbb{R}^k", "x", "d x 1"),
        (r"y = \exp(X b)", DESIGN, r"\exp(X b)", "n x 1"),
        (r"y = (X \otimes X) b", DESIGN, r"X \otimes X", "n x p"),
        ("A B = B A", r"A \in GL(n) ; B \in SO(n)", "A B", "n x n"),
        ("A B = B A", r"A \in \mathcal{M} ; B \in \mathcal{M}", "A", "unknown"),
        (r"x \cdot y \ge 0", r"x \in [0, 1]^n ; y \in \{0, 1\}^n", "y", "n x 1"),
        (r"P(A \cap B) \le P(A)", "", r"A \cap B", "event"),
        (r"R(h) \ge 0", r"R : H \to [0, 1] ; h \in H", "H", "set"),
        ("E[X] = 0", r"X \sim F", "F", "law"),
    ],
)
def test_the_sort_of_a_term(claim, given, term, expected):
    problem, node = typed(claim, given, term)
    assert described(problem.sort_of(node)) == expected
    assert problem.misfit is None


@pytest.mark.parametrize(
    ("claim", "part"),
    [
        ("X^T y = X^T (X + b)", "X + b"),
        (r"\|y - b\|^2 = 0", "y - b"),
        ("X X b = y", "X*X*b"),
        (r"\operatorname{tr}(X) = 1", "trace(X)"),
    ],
)
def test_a_formula_with_no_typing_names_the_part_that_does_not_fit(claim, part):
    assert plain(typed(claim, DESIGN)[0].misfit) == part


@pytest.mark.parametrize(
    ("claim", "given", "term", "random"),
    [
        ("E[Z_1^2] = 1", r"Z \sim N(0, I_d)", "Z_1", True),
        ("E[b^T Z] = 0", r"Z \sim N(0, I_d) ; b \in \mathbb{R}^d", "b", False),
        ("E[b^T Z] = 0", r"Z \sim N(0, I_d) ; b - Z = 0", "b", True),
        ("E[W Z] = 0", r"Z \sim N(0, I_d) ; W \in \mathbb{R}^{d \times d}", "W", False),
        ("E[W Z] = 0", r"Z \sim N(0, I_d) ; W \in \mathbb{R}^{d \times d} ; W_{ij} \sim N(0, 1)", "W", True),
        (r"E[X] \le b", r"a \le X \le b", "b", False),
        (r"E[X] \le b", r"a \le X \le b", "E[X]", False),
        ("E[X_k] = 0", r"E[X_i] = 0 ; k \in \arg\max_j X_j", "k", True),
        ("E[Y] = a", "Y = a + b X ; E[X] = 0", "a + b", False),
    ],
)
def test_randomness_is_closed_over_the_hypotheses(claim, given, term, random):
    problem, node = typed(claim, given, term)
    assert (OUTCOME in problem.varies_with(node)) == random


@pytest.mark.parametrize(
    ("claim", "given", "term", "variable", "moves"),
    [
        (r"\frac{d}{dm} E[X] = 0", r"X \sim N(m, s)", "E[X]", "m", True),
        (r"\frac{d}{dm} E[X] = 0", r"X \sim N(m, s)", "s", "m", False),
        (r"\frac{d}{dm} s = 0", r"E[X] = m ; \mathrm{Var}(X) = s", "s", "m", False),
        (r"\lim_{n \to \infty} z/n = 0", r"z \ge y ; y \ge n", "z", "n", True),
        (r"\lim_{n \to \infty} z/n = 0", r"z \le n", "z", "n", False),
        (r"U = O_p(1)", r"U \mid T \sim N(T, 1) ; T \sim N(0, n)", "U", "n", True),
        (r"X_n \to m", r"X_1, \dots, X_n \overset{iid}{\sim} N(m, 1)", "m", "n", False),
    ],
)
def test_a_symbol_is_constant_only_if_the_hypotheses_let_it_be(claim, given, term, variable, moves):
    problem, node = typed(claim, given, term)
    assert (sym(variable) in problem.varies_with(node)) == moves


def test_an_equation_that_ties_a_symbol_to_a_bound_variable_is_put_in():
    problem, expected = typed(r"\sum_{k=1}^n z = 0", "z = 2 y ; y = k", r"\sum_{k=1}^n 2 k = 0")
    assert problem.claim == expected
