import json
import os
from pathlib import Path

import pytest

GOOD, BAD, UNREAD = "We get $2 + 2 = 4$.\n", "We get $2 + 2 = 5$.\n", "We get $2 + \\mystery{2} = 4$.\n"
DERIVATION = 'import symverify as sv\n\nd = sv.Derivation("Sums")\nprint("hello")\nd.claim("2 + 2 == {}")\n'


def book(*chapters, preamble=r"\def\two{2}"):
    return "\n".join([r"\documentclass{book}", preamble, r"\begin{document}", *chapters, r"\end{document}"])


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (GOOD, ["--strict"], 0),
        (BAD, [], 1),
        (UNREAD, [], 0),
        (UNREAD, ["--strict"], 1),
        ("% symverify: check\n" + UNREAD, [], 1),
        (GOOD + "\\input{missing}", [], 0),
        (GOOD, ["--min-verified", "1"], 0),
        (GOOD, ["--min-verified", "2"], 1),
    ],
)
def test_exit_status(author, text, options, status):
    author.write({"a.tex": text})
    assert author.check(*options).status == status


def test_the_text_report(author):
    author.write({"a.tex": GOOD + "\t" + BAD})
    first, source, caret, *_, totals = author.check().out.splitlines()
    assert first.startswith("a.tex:2:16: refuted: ")
    assert source[caret.index("^")] == "="
    assert totals.startswith("2 steps in 1 file: 1 proved, 1 refuted (")
    assert len(author.check("--format", "concise", "--verbose").out.splitlines()) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no notes"),
        (["missing"], "no such file"),
        (["a.pdf"], "not a note"),
        (["--timeout", "0"], "seconds"),
        (["--explain", "a.txt"], "a file and a line"),
        (["a.txt", "--baseline", "missing.json"], "no such baseline"),
        (["a.txt", "-o", "b.tex"], "ending of a note"),
        (["a.txt", "-o", "a.txt"], "is being checked"),
    ],
)
def test_it_could_not_run(author, arguments, cause):
    author.write({"a.pdf": "", "a.txt": GOOD})
    status, _, error = author.check(*arguments)
    assert status == 2
    assert cause in error


def test_a_bad_file_hides_no_other(author):
    author.write({"a.tex": "é".encode("utf-16"), "b.ipynb": "{", "c.md": BAD, "derivations/d.py": "\n1/0"})
    status, out, _ = author.check(".", "derivations")
    assert status == 2
    for expected in ("a.tex:1:1: error", "b.ipynb:1:1: error", "c.md:1:15: refuted", "derivations/d.py:2:1: error"):
        assert expected in out


def test_what_a_search_finds(author):
    skipped = [".git/a.md", "node_modules/a.md", "env/a.md", "a.txt"]
    scripts = ["setup.py", "derivations/deep/a.py", "derivations/_helpers.py"]
    author.write(dict.fromkeys(skipped, BAD) | dict.fromkeys(scripts, "open('ran', 'w')"))
    author.write({"env/pyvenv.cfg": "", "a/b.Rmd": GOOD, "derivations/d.py": DERIVATION.format(4)})
    assert author.steps(".", "derivations") == ["a/b.Rmd:1 proved", "derivations/d.py:5 proved"]
    assert not Path("ran").exists()


def test_a_program_runs_only_if_it_was_asked_for(author):
    author.write({"notes/a.md": GOOD, "notes/kim/derivations/d.py": "open('ran', 'w')"})
    author.write({"notes/derivations/d.py": DERIVATION.format(4)})
    assert "left out 2 Python derivations" in author.check("notes").err
    author.write({"symverify.toml": 'paths = ["notes", "notes/derivations"]'})
    assert author.steps("notes") == author.steps() == ["notes/a.md:1 proved", "notes/derivations/d.py:5 proved"]
    assert "left out 1 Python derivation," in author.check().err
    assert not Path("ran").exists()


def test_named_files(author):
    author.write({"a.txt": GOOD, "other.py": DERIVATION.format(5)})
    assert author.steps("a.txt", "other.py", "./a.txt") == ["a.txt:1 proved", "other.py:5 refuted"]


def test_each_file_of_a_book_is_reported_once(author):
    author.write({"main.tex": book(r"\include{ch/a}", r"\input{ch/a}"), "ch/a.tex": r"We get $\two + 1 = 3$."})
    assert author.steps() == author.steps("main.tex") == ["ch/a.tex:1 proved"]


def test_a_chapter_finds_its_book(author):
    author.write(
        {
            "another.tex": book(r"\input{ch/b}", preamble=r"\def\two{7}"),
            "main.tex": book(BAD, r"\chap{a}", r"\chap{b}", preamble=r"\def\two{2}\def\chap#1{\include{ch/#1}}"),
            "ch/a.tex": "We get $\\two + 1 = 3$.\n\\input{ch/part}",
            "ch/b.tex": BAD,
            "ch/part.tex": GOOD,
        }
    )
    assert author.steps("ch/a.tex") == ["ch/a.tex:1 proved", "ch/part.tex:1 proved"]


@pytest.mark.parametrize("pointer", ["% !TeX root = ../main.tex", r"\documentclass[../main]{subfiles}"])
def test_a_chapter_that_is_not_yet_in_its_book_takes_the_preamble_that_it_names(author, pointer):
    author.write({"main.tex": book(r"\def\two{3}", BAD), "ch/a.tex": pointer + "\nWe get $\\two + 1 = 3$."})
    assert author.steps("ch") == ["ch/a.tex:2 proved"]


def test_unrelated_notes_share_nothing(author):
    author.write({"a.tex": book("% symverify: assume x = 2"), "b.tex": "% symverify: check x = 2\n$\\two = 2$"})
    assert author.steps()[-2:] == ["b.tex:1 refuted", "b.tex:2 unread"]


def test_files_that_include_each_other(author):
    author.write({"a.tex": GOOD + r"\input{b}", "b.tex": BAD + r"\input{a}"})
    assert author.steps() == ["a.tex:1 proved", "b.tex:1 refuted"]
    assert "includes itself" in author.check().out


def test_a_link_out_of_the_project_is_not_followed(author, tmp_path):
    author.write({"a.md": GOOD, "../secret.md": BAD})
    try:
        os.symlink(tmp_path / "secret.md", "link.md")
    except OSError:
        pytest.skip("no symbolic links here")
    assert author.steps() == ["a.md:1 proved"]
    assert "outside the project" in author.check().out


def test_explain(author):
    author.write({"a.tex": "% symverify: assume x > 0\n% symverify: check \\sqrt{x^2} = x\n\n" + BAD})
    status, out, _ = author.check("--explain", "a.tex:2")
    assert status == 0
    assert "x > 0" in out
    assert author.check("--explain", "a.tex:4:15:").status == 1
    assert "nearest is on line 4" in author.check("--explain", "a.tex:9").err


@pytest.mark.parametrize("name", ["symverify.toml", "pyproject.toml"])
def test_settings(author, monkeypatch, name):
    settings = r"""
        paths = ["notes"]
        exclude = ["drafts", "notes/*-old.md"]
        macros = ["macros.tex"]
        assume = ['\s > 0']
        min-verified = 3
    """
    author.write({name: "\ufeff" + "[tool.symverify]" * (name == "pyproject.toml") + settings, ".git/HEAD": ""})
    author.write({"macros.tex": r"\def\s{\sigma}", "notes/a.md": r"<!-- symverify: check |\sigma| = \s -->"})
    author.write({"notes/drafts/b.md": BAD, "notes/c-old.md": BAD, "d.md": GOOD})
    assert author.steps() == ["notes/a.md:1 proved"]
    assert "min-verified asks for 3" in author.check().out
    assert author.check("d.md").status == 0
    assert author.check("notes/c-old.md").status == 1
    assert author.check("notes/c-old.md", "--force-exclude").status == 0
    monkeypatch.chdir("notes")
    assert author.steps() == ["a.md:1 proved"]


def test_the_settings_beside_the_notes_are_found(author):
    author.write({"course/symverify.toml": "strict = true", "course/a.md": UNREAD, "b.md": UNREAD})
    assert author.check("course/a.md").status == 1
    assert author.check("course/a.md", "b.md").status == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("min_verified = 1", "Did you mean 'min-verified'"),
        ("[other]", "unknown key"),
        ('paths = "notes"', "a list"),
        ("timeout = -1", "seconds"),
        ("min-verified = true", "whole number"),
        (r'assume = ["\sigma > 0"]', "single quotes"),
        (r'assume = ["\theta > 0"]', "single quotes"),
        ("assume = ['x >']", "assume"),
        ("macros = ['missing.tex']", "missing.tex"),
        ("paths = [", "not valid TOML"),
    ],
)
def test_bad_settings_are_refused(author, settings, cause):
    author.write({"symverify.toml": settings, "a.md": GOOD})
    status, out, error = author.check()
    assert status == 2
    assert cause in out + error


def test_a_baseline_follows_the_formula_and_excuses_nothing_else(author):
    author.write({"a.md": BAD, "b.md": BAD})
    assert author.check("--write-baseline").status == 0
    author.write({"a.md": "New text.\n\n" + BAD.replace("2 + 2", "2+2")})
    assert author.steps() == ["a.md:3 ignored", "b.md:1 ignored"]
    author.write({"a.md": BAD + BAD + BAD.replace("5", "6")})
    assert author.steps("a.md") == ["a.md:1 ignored", "a.md:2 refuted", "a.md:3 refuted"]
    author.write({"a.md": GOOD})
    assert "matches no failing step" in author.check().out
    author.check("a.md", "--write-baseline")
    assert [step["file"] for step in json.loads(Path("symverify-baseline.json").read_text())["steps"]] == ["b.md"]


def test_a_run_from_a_subfolder_finds_the_baseline_and_the_cache(author, monkeypatch):
    author.write({".git/HEAD": "", "week/a.md": BAD})
    author.check("--write-baseline")
    monkeypatch.chdir("week")
    assert author.check().status == 0
    assert [path.name for path in Path().iterdir()] == ["a.md"]
    author.write({".git/HEAD": ""})
    assert author.check().status == 1


def test_a_baseline_of_version_1_opens(author):
    entries = '[{"file": "../a.md", "formula": "2 + 2 = 5", "status": "refuted"}]'
    author.write({"a.md": BAD, "ci/known.json": f'{{"version": 1, "steps": {entries}}}'})
    assert author.check("--baseline", "ci/known.json").status == 0
    author.write({"ci/known.json": Path("ci/known.json").read_text().replace("refuted", "undecided")})
    assert author.check("--baseline", "ci/known.json").status == 1


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "steps": []}', '{"version": 1, "steps": [{"file": 1}]}'])
def test_a_bad_baseline_is_refused_and_kept(author, text):
    author.write({"a.md": BAD, "symverify-baseline.json": text})
    status, _, error = author.check("--write-baseline")
    assert (status, Path("symverify-baseline.json").read_text()) == (2, text)
    assert "baseline" in error


def test_an_undefined_macro_is_named_once(author):
    author.write({f"{name}.md": "$$\\half = 1 = \\half = 2$$" for name in "ab"})
    outcome = author.check()
    assert (outcome.out + outcome.err).count("6 steps are unread for want of a definition of \\half") == 1
    author.write({"_layouts/a.html": "\\(\\def\\half{1}\\)"})
    assert "a.md:1 unread" not in author.steps()


def test_a_checked_claim_has_powers_and_products(author):
    claims = ("X^0 + X^1 = 1 + X", r"X^{k+1} \ge X^k", "a(X) + a[X] = 2aX", "X^1 = 2X")
    directives = [*(f"assume {fact}" for fact in ("X > 1", "a > 0", "k > 0")), *(f"check {claim}" for claim in claims)]
    author.write({"a.tex": "".join(f"% symverify: {directive}\n" for directive in directives)})
    assert [step.split()[1] for step in author.steps()] == ["proved", "proved", "proved", "refuted"]
