"""How a display divides into statements."""

import pytest

from symverify.syntax import latex
from symverify.syntax.printer import plain


def outline(source):
    return [f"{each.link} {plain(each.node)}".strip() for each in latex.read(source)]


@pytest.mark.parametrize(
    ("source", "statements"),
    [
        (r"\begin{split} a &= b \label{x} \\ &\overset{(1)}{\le} c \; . \end{split}", ["a = b <= c"]),
        (r"a &=& b, \\ c &=& d", ["a = b", "c = d"]),
        (r"a &= b & c &= d \\ &= f & &= g", ["a = b = f", "c = d = g"]),
        (r"a = 1, \qquad b = 2 \text{ and } c = 3", ["a = 1", "b = 2", "and c = 3"]),
        (r"a = 1 \Rightarrow b &= 2 \\ &= c", ["a = 1", "implies b = 2 = c"]),
        (r"a &= b \quad \text{(by parts)} \\ &\quad + c \\ &- d", ["a = b + c - d"]),
        (r"x + y &= 1 \\ -x + y &= 2", ["x + y = 1", "-x + y = 2"]),
        (r"a = 2 & \left[ b + \right. \\ & \left. c \right]", ["a = 2*(b + c)"]),
        (r"a &= b && \text{since } x = 1 \\ &= c", ["a = b = c", "since x = 1"]),
        (r"a &= b && x \text{ is small} \\ &= c \\ &= d", ["a = b = c = d", "x"]),
        (r"a &= b \\ &\quad \text{for } -1 < x", ["a = b", "for -1 < x"]),
        (r"&a = b, \\ &-c \le d", ["a = b", "-c <= d"]),
        (r"x_i = 0, \quad i = 1, \dots, n", ["x_i = 0", "for i in {1, ..., n}"]),
        (r"x^3 > 0 \quad (x > 0)", ["x^3 > 0", "for x > 0"]),
        (r"H_0: p = 0.5 \qquad H_A: p \neq 0.5", ["H_0", "label p = 0.5", "H_A", "label p != 0.5"]),
        (r"c = 1, a, b > 0", ["c = 1", "a > 0 and b > 0"]),
        (r"a = b \quad | \cdot 2", ["a = b"]),
        (r"\boxed{a = \textcolor{red}{b}}", ["a = b"]),
        (r"Z = \frac{\text{point estimate}}{SE}", ["Z = point estimate/SE"]),
    ],
)
def test_statements(source, statements):
    assert outline(source) == statements


def test_only_top_level_signs_are_steps():
    source = r"\sum_{i=1}^n P(X = i) = \begin{cases} 1 & n > 0 \\ 0 & n = 0 \end{cases} \le |\{x : x < 1\}|"
    (statement,) = latex.read(source)
    assert [source[slice(*sign.span)] for sign in statement.signs] == ["=", r"\le"]


def test_one_unread_side_leaves_the_others():
    source = r"a &= (b \\ &= c \\ &= d"
    (statement,) = latex.read(source)
    assert [statement.step(i) is not None for i in range(3)] == [False, False, True]
    assert source[slice(*statement.sides[1].error.span)] == "("


@pytest.mark.parametrize("source", ["= a", "+ b = a"])
def test_a_continuation_has_no_left_side(source):
    left, right = latex.read(source)[0].sides
    assert left.node is None and right.node is not None


def test_a_qualifier_bears_on_its_own_row():
    first, condition, second = latex.read(r"a &= 1 \quad \forall h \in H \\ b &= 2")
    assert first.conditions == (condition,) and not second.conditions


def test_each_row_keeps_its_own_condition():
    source = r"a &> 0 \\ &\quad \text{if } x > 0, \\ b &> 0 \quad \text{if } y > 0"
    assert plain(latex.parse(source)) == "(x > 0 => a > 0) and (y > 0 => b > 0)"


def test_a_formula_past_a_limit_keeps_its_sign():
    (statement,) = latex.read("{" * 10_000 + "x" + "}" * 10_000 + " = 1")
    assert len(statement.signs) == 1 and "nested at most" in statement.sides[0].error.message


def test_a_word_of_scale_is_not_dropped():
    assert latex.read(r"1200000 = 1.2 \text{ million}")[0].sides[1].node.op == "opaque"
