"""Macros are found where each tool's own build finds them."""

from pathlib import Path

import pytest

from symverify.documents.project import Project, roots_of
from symverify.documents.scan import scan

# LaTeX defines \sin, so only a configuration that the page really uses can change it.
PAGE, TEX = r"$\sin{x}$", r"\renewcommand{\sin}[1]{[#1]}"
SCRIPT = r"""window.MathJax = {tex: {macros: { // it's {ours
    sin: ["[#" + '1]', 1], other: make({sin: "no"})}}, after: {sin: "no"}};"""
SITES = {
    "quarto header": {"ch/a.qmd": PAGE, "_quarto.yml": "format:\n  pdf:\n    include-in-header: m.tex", "m.tex": TEX},
    "quarto text": {"a.qmd": PAGE, "_quarto.yml": f"include-in-header:\n  - text: |\n      {TEX}"},
    "quarto html": {"a.qmd": PAGE, "_quarto.yml": "include-before-body: [{file: m.html}]", "m.html": f"\\({TEX}\\)"},
    "quarto folder": {
        "ch/a.qmd": PAGE,
        "ch/_metadata.yml": "metadata-files: [m.yml]",
        "ch/m.yml": f"header-includes: {TEX}",
    },
    "quarto root": {"ch/a.qmd": "{{< include /_m.qmd >}}\n" + PAGE, "_quarto.yml": "", "_m.qmd": TEX, "ch/_m.qmd": ""},
    "quarto hidden": {"a.qmd": "::: {.hidden}\n$$\n{{< include m.tex >}}\n$$\n:::\n" + PAGE, "m.tex": TEX},
    "bookdown output": {
        "a.Rmd": PAGE,
        "_output.yml": "x::y:\n  includes:\n    in_header: m.tex",
        "m.tex": f"$${TEX}$$",
    },
    "bookdown index": {"a.Rmd": PAGE, "_bookdown.yml": "", "index.Rmd": f"---\ntitle: T\n---\n{TEX}\n$1$"},
    "header in a text file": {"a.qmd": PAGE, "_quarto.yml": "include-in-header: head.txt", "head.txt": TEX},
    "knitr child": {"a.Rmd": "```{r, child='m.Rmd'}\n```\n" + PAGE, "m.Rmd": TEX},
    "knitr option": {"a.qmd": "```{r}\n#| child: m.qmd\n```\n" + PAGE, "m.qmd": TEX},
    "sweave child": {"a.Rnw": "<<c, child='m.Rnw'>>=\n@\n  <<>>=\nx$y\n  @\n" + PAGE, "m.Rnw": TEX},
    "jupyter book": {
        "a.md": PAGE,
        "_config.yml": "sphinx: {config: {mathjax3_config: {tex: {macros: {sin: ['[#1]', 1]}}}}}",
    },
    "myst": {"a.md": PAGE, "myst.yml": "project:\n  math:\n    \\sin:\n      macro: '[#1]'\n      title: T"},
    "sphinx": {"a.md": PAGE, "conf.py": 'raise SystemExit\nconfig = {"macros": {"sin": [r"[#1]", 1]}}'},
    "mkdocs": {"docs/a.md": PAGE, "mkdocs.yml": "a: !!python/name:x.y\nextra_javascript: [m.js]", "docs/m.js": SCRIPT},
    "jekyll": {
        "_posts/a.md": "---\nlayout: post\n---\n" + PAGE,
        "_layouts/post.html": "---\nlayout: base\n---\n",
        "_layouts/base.html": "{% include head.html %}",
        "_includes/head.html": r'<script>render({macros: {"\\sin": "[#1]"}})</script><!-- \def\sin{no} -->',
    },
    "script in page": {"a.md": f"<script>{SCRIPT}</script>\n\n{PAGE}"},
    "raw block": {"a.md": f"```{{raw}} latex\n{TEX}\n```\n{PAGE}"},
    "theme": {"a.tex": r"\usetheme{own}" + PAGE, "beamerthemeown.sty": TEX},
    "input path": {"a.tex": r"\def\input@path{{x/}{y/}}\input{m}" + PAGE, "y/m.tex": TEX},
    "build above": {"ch/a.tex": r"\input{common/m}" + PAGE, "common/m.tex": TEX},
}


@pytest.mark.parametrize("files", SITES.values(), ids=SITES)
def test_a_site_defines_macros(scanned, files):
    assert scanned(files) == ([f"{next(iter(files))}: [x]"], ())


def test_a_file_that_no_configuration_names_changes_nothing(scanned):
    assert scanned({"a.qmd": PAGE, "_quarto.yml": "chapters: [m.tex]", "m.tex": TEX}) == ([r"a.qmd: \sin{x}"], ())


def test_mathjax_defaults(scanned):
    files = {"a.md": r"$\p{x}\p[b]{y}$", "_config.yml": "Macros:\n  p: ['#1#2', 2, a]"}
    assert scanned(files)[0] == ["a.md: axby"]


def test_an_undefined_command_is_taken_from_the_nearest_files_that_agree(scanned):
    files = {
        "x/a.md": r"$\own \near \same \clash \N \secret \generated \hidden$",
        "x/b.md": r"$\def\near{1\inner}\def\clash{1}$",
        "x/c.tex": r"\def\clash{2}\def\same{3}",
        "x/d.sty": r"\newcommand{\same}{ 3}",
        "e.js": r'macros: {near: "\\far", inner: "\\alpha", N: "\\mathcal{N}"}',
        "x/note.md": r"$\def\own{1}$ and $\own$",
        "out.html": r'<meta name="generator"> \def\generated{1}',
        "node_modules/f.tex": r"\def\hidden{1}",
    }
    assert scanned(files)[0] == [r"x/a.md: \own 1\alpha 3 \clash \mathcal{N} \secret \generated \hidden"]


def test_a_main_file_lends_only_to_a_chapter_that_it_leaves_out(scanned):
    main = {"main.tex": r"\documentclass{a}\def\x{1}\begin{document}$y$ %\input{a}"}
    assert scanned({"a.tex": r"$\x$"} | main)[0] == ["a.tex: 1"]
    assert scanned({"ch/b.tex": r"$\x$"})[0] == ["ch/b.tex: 1"]
    assert scanned({"b.tex": r"$\x$"})[0] == [r"b.tex: \x"]
    assert scanned({"a.tex": r"\documentclass{a}\begin{document}$\x$"} | main)[0] == [r"a.tex: \x"]


def test_a_new_definition_is_a_change(scanned):
    scanned({"a.md": r"$\half$", "b.md": "Text."})
    scan(Path("a.md"), project := Project(roots_of([])))
    Path("b.md").write_text("Other text.")
    assert Project(project.roots).still_has(project.seen)
    Path("b.md").write_text(r"$\def\half{0.5}$")
    assert not Project(project.roots).still_has(project.seen)


def test_a_configuration_does_not_lead_out_of_the_project(scanned):
    assert scanned({"a.qmd": r"$\secret$", "_quarto.yml": "include-in-header: ../outside.tex"})[0] == [
        r"a.qmd: \secret"
    ]


@pytest.mark.parametrize("text", ['macros:\n  a: "\\mathbb{R}"', "macros: " + "[" * 5000, "macros: \x01"])
def test_a_broken_configuration_is_a_warning(scanned, text):
    found, (notice,) = scanned({"a.md": "$x$", "_config.yml": text})
    assert found == ["a.md: x"]
    assert (notice.file, notice.fatal) == ("_config.yml", False)
    assert "YAML" in notice.message


@pytest.mark.parametrize(("name", "text"), [("m.tex", "% nothing"), ("m.js", "x = 1"), ("m.yml", "title: T")])
def test_a_file_of_macros_that_defines_none(scanned, name, text):
    _, (notice,) = scanned({"a.md": "$x$", name: text}, [name])
    assert "defines none" in notice.message
    assert scanned({"a.md": PAGE, "n.js": SCRIPT}, ["n.js"]) == (["a.md: [x]"], ())


def test_the_import_package_looks_beside_the_chapter(scanned):
    files = {"a.tex": r"\subimport{ch/}{b}\input{d}$\c$", "ch/b.tex": r"\input{d}$\c$", "ch/d.tex": r"\def\c{1}"}
    assert scanned(files | {"d.tex": r"\def\c{2}"})[0] == ["ch/b.tex: 1", "a.tex: 2"]
