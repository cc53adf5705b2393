import json

import pytest
from outlines import formulas, outline, signs, warnings

from symverify.documents.scan import scan_text
from symverify.syntax.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Let** $x_1*y_2*z$ be [a link](u), `code`.", "Let [x_1*y_2*z] be a link, ."),
        ("$a$ then $$b$$ and\n$$\nc\n- d\n=\ne\n$$ {#eq-c}", "[a] then [[b]] and [[c - d = e \\label{eq-c}]]"),
        ("---\nlayout: post\n---\nLet $$a$$ be\n\n$$b$$", "Let [a] be [[b]]"),
        (r"\(a\) \\(b\\) \[c=1\] \[1\] $`d`$ {math}`e`", "[a] [b] [[c=1]] [1] [d] [e]"),
        ("```math\na\n```\n```{math}\n:label: x\n\nb\n```", "[[a]] [[b \\label{x}]]"),
        ("\\begin{align}\na &= b\n\\end{align}", "[[a &= b]]"),
        ("$$\n\\begin{align}\na\n\n= b\\end{align}\n$$", "[[a = b]]"),
        ("$ x = 1 $ and $ y $", "[x = 1] and [y]"),
        (r"$x \text{ if $y$}$", r"[x \text{ if $y$}]"),
        (r"$x\_1 &lt; \\{a\\} = 5%$", r"[x_1 < \{a\} = 5\%]"),
        ("> $$\n> a\n> > b\n> $$", "<quote> [[a > b]] </quote>"),
        ("> [!WARNING]\n> $a$", "<warning> [a] </warning>"),
        ("1. a\n\n    $$x$$\n2. b\n   ```math\n   y\n   ```", "* a [[x]] * b [[y]]"),
        ("| a | b |\n|---|---|\n| $|x|$ | 2 |", "| a | b | [|x|] | 2 |"),
        ("# A {#a}\nb\n\nC\n---\n# D", "<section:A> A b <section:C> C </section> </section> <section:D> D </section>"),
        (
            "::: {#thm-a}\n$a$\n:::\n::: {.callout-warning title='T'}\nb\n:::",
            "<theorem> [a] </theorem> <warning:T> T b </warning>",
        ),
        (":::: {.columns}\n::: {.proof}\na\n:::\n::::\nb", "<proof> a </proof> b"),
        ("````{prf:theorem} T\n:label: t\n$a$\n```python\n$b$\n```\n````\nc", "<theorem:T> T [a] </theorem> c"),
        (":::{tip}\n$a$\n:::", "<tip> [a] </tip>"),
        ("a[^1]\n\n[^1]: $b$", "a ( [b] )"),
        ("---\nSo $a$\n\n---", "So [a]"),
        ("~~$1=2$~~", "<mistake> [1=2] </mistake>"),
        ("<div>\nLet $a$ be\n</div>", "Let [a] be"),
        ("<!-- symverify: assume $x > 0$ -->\n$a$\n\n% symverify: ignore", "!assume(x > 0) [a] !ignore()"),
        ("$$\\newcommand{\\R}{\\mathbb{R}}$$\n$\\def\\a{1}$ $\\R\\a$", r"[\mathbb{R}1]"),
        ("\\newcommand{\\a}[1]{\n  #1+1}\n\n$\\a x$", "[x+1]"),
        ("---\nheader-includes:\n  - \\newcommand{\\a}{1}\nmath:\n  '\\b': '#1+2'\n---\n$\\a\\b x$", "[1x+2]"),
    ],
)
def test_structure(text, expected):
    assert outline(text, "note.md") == expected
    assert not warnings(text, "note.md")


@pytest.mark.parametrize(
    "text",
    [
        "It is $12 at the shop, or $8 used.",
        "From $5-$10, or US$3/US$4, or 5$ or 6$.",
        "It costs $5, when n = 3, and",
        "It costs $5 (",
        r"\$1 = \$2",
        "`$1=2$` and ``a ` $1=2$``",
        "```r\nx$a = y$b\n\n$$\n```\n",
        "```{r setup, echo=FALSE}\nx$a = y$b\n```\n",
        "```{code-cell} ipython3\n$1=2$\n```\n",
        "```{python}\n'$1=2$'\n```\n",
        "~~~\n$1=2$\n~~~\n",
        "text\n\n    $1=2$\n\n",
        "<!-- $1=2$\n\n$$3=4$$ -->",
        "<pre>$1=2$</pre>",
        "{% highlight r %}x$a=y$b{% endhighlight %}",
        "---\ntitle: $1=2$\n---\n",
    ],
)
def test_what_is_not_maths(text):
    assert formulas(text + "$z$", "note.md") == ["z"]


def test_a_theorem_chunk_is_prose_and_other_chunks_are_code():
    text = "```{theorem, name='T'}\n$a$\n```\n```{stata}\n$b$\n```"
    assert outline(text, "note.Rmd") == "<theorem:T> T [a] </theorem>"


def test_an_open_display_is_reported_and_hides_nothing():
    text = "Hence $$a = b\n\nand so on.\n\n$$c = d$$"
    assert formulas(text, "note.md") == ["c = d"]
    assert warnings(text, "note.md") == ["this $$ is never closed"]


def test_deep_quotes_are_reported():
    assert "nested deeper" in warnings("> " * 300 + "$a$", "note.md")[0]


def test_plain_text_may_have_bare_displays():
    text = "The risk is R = 1 here.\n\nR(c) = \\tfrac12 c^2 \\text{ for all } c.\n\nSo $a$.\n\n$$\n\nb = c\n\n$$"
    assert (
        outline(text, "a.txt")
        == r"The risk is R = 1 here. [[R(c) = \tfrac12 c^2 \text{ for all } c.]] So [a] . [[b = c]]"
    )
    assert formulas("MSE = npq", "a.txt") == ["MSE = npq"]
    assert formulas("x = y", "a.md") == []


def test_positions():
    (step,) = signs("---\na: b\n---\n\n> - é `c` $$x +\n>   y = z$$", "note.md")
    assert (step.line, step.column, step.first_line) == (6, 7, 5)


@pytest.mark.parametrize("layout", [{"indent": 1}, {"ensure_ascii": False}])
def test_a_notebook_is_placed_in_its_own_file(layout):
    cells = [
        {"cell_type": "markdown", "source": "$\\def\\a{\\alpha}$\n```"},
        {"cell_type": "code", "source": ["'$1=2$'"], "outputs": [{"source": ["$3=4$"]}]},
        {"source": ['"é😀"\r\n', "so $\\a \\beta = 1$"], "cell_type": "markdown"},
        {"cell_type": "markdown", "source": []},
    ]
    text = json.dumps({"cells": cells}, **layout)
    (step,) = signs(text, "note.ipynb")
    assert step.text == r"\a \beta = 1"
    assert text.split("\n")[step.line - 1][step.column - 1 :].startswith("= 1$")


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": 3}', '{"cells": [{"cell_type": "markdown", "source": 1}]}'])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(InputError, match="notebook"):
        scan_text(text, "note.ipynb")
