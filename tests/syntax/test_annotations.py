"""What a display says beside its mathematics: labels, citations, braces and properties."""

import pytest

from symverify.syntax import latex, printer
from symverify.syntax.errors import FormulaError, UnpairedBracket


def test_each_row_keeps_its_labels_and_citations():
    source = (
        r"a &= b \label{one} \\ &\overset{(a)}{\le} c && \text{by \eqref{e:x} and (3)} \\ &= d \tag{Jensen} \\"
        r"&\stackrel{\eqref{k}}{=} x \tag{4} \\ &\overset{(d)}{=} y \quad (5)"
    )
    assert [(sign.op, sign.labels, sign.cites, sign.words) for sign in latex.read(source)[0].signs] == [
        ("eq", ("one",), (), ()),
        ("le", (), ("e:x", "(a)", "(3)"), ("by [ref] and (3)",)),
        ("eq", (), (), ("Jensen",)),
        ("eq", ("(4)",), ("k",), ()),
        ("eq", ("(5)",), ("(d)",), ()),
    ]


def test_a_label_outside_a_split_names_all_its_rows():
    (chain,) = latex.read(r"\begin{split} a &= b \\ &= c \end{split} \label{all}")
    assert [sign.labels for sign in chain.signs] == [("all",), ("all",)]


def test_braces():
    source = r"\underbrace{a + b}_{= 1} + \overbrace{c}^{=: C} + \underbrace{d^2}_{\text{bias}} + \underbrace{e}"
    found = latex.braces(source)
    assert [source[slice(*brace.span)] for brace in found] == ["a + b", "c", "d^2"]
    assert [repr(brace.claim or brace.label) for brace in found] == ["eq(add(a, b), 1)", "define(C, c)", "bias"]


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        (r"f \text{ convex}", "property[convex](f)"),
        (r"f \text{ is convex and } L\text{-smooth}", "and(property[convex](f), property[smooth](f, L))"),
        (r"\text{$f$ is $\mu$-strongly convex}", "property[strongly convex](f, mu)"),
        (r"X_i \text{ is } \sigma^2\text{-sub-Gaussian}", "property[sub-Gaussian](index(X, i), pow(sigma, 2))"),
        (r"a < b \text{ if } f \text{ is } G\text{-Lipschitz}", "implies(property[Lipschitz](f, G), lt(a, b))"),
        (r"D_{\mathrm{KL}}[N(0, 1) \,\|\, q(z|x)]", "call(KL, law[Normal](0, 1), call(q, given(z, x)))"),
        (r"a + \text{const.} + \mathrm{constant}", "add(a, const, const)"),
    ],
)
def test_trees_are_read_back(source, tree):
    assert repr(latex.parse(source)) == tree
    assert latex.parse(printer.latex(latex.parse(source))) == latex.parse(source)


@pytest.mark.parametrize("source", [r"f \text{ is not convex}", r"f \text{ is almost } L\text{-smooth}"])
def test_a_qualified_property_is_not_read(source):
    with pytest.raises(FormulaError):
        latex.parse(source)


def test_a_bracket_with_no_partner_keeps_its_place():
    error = latex.read("a = (b + c")[0].sides[1].error
    assert isinstance(error, UnpairedBracket) and error.span == (4, 5)
