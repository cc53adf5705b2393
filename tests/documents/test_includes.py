from pathlib import Path

import pytest

from symverify.documents import size_limits


def test_packages_and_chapters(scanned):
    main = r"\documentclass{own}\usepackage[x]{amsmath, my}\def\d{ch}\begin{document}\include{\d/a}\input ch/b.tex $\c$"
    files = {
        "main.tex": main,
        "own.cls": r"\def\c{3}\renewcommand\section{\@startsection}",
        "my.sty": r"\RequirePackage{my}\newcommand\a{1}$no$",
        "ch/a.tex": r"$\a$\input{near}\endinput $no$",
        "ch/near.tex": r"\def\b{2}",
        "ch/b.tex": r"\documentclass[../main]{subfiles}\begin{document}$\b$\end{document}",
    }
    assert scanned(files) == (["ch/a.tex: 1", "ch/b.tex: 2", "main.tex: 3"], ())


def test_markdown_includes(scanned):
    files = {
        "a.qmd": "---\ninclude-in-header: m.tex\n---\n{{< include _b.qmd >}}\n\n$\\b$",
        "m.tex": r"\def\a{1}",
        "_b.qmd": "$\\def\\b{2}\\a$",
    }
    assert scanned(files) == (["_b.qmd: 1", "a.qmd: 2"], ())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (r"\input{missing}", "not found"),
        (r"\input{../outside}", "outside the project"),
        (r"\input{a}", "includes itself"),
        (r"\input{b}", "includes itself"),
    ],
)
def test_a_bad_include_is_a_warning(scanned, command, cause):
    found, (notice,) = scanned({"a.tex": command + " $x$", "b.tex": r"\input{a}"})
    assert found == ["a.tex: x"]
    assert cause in notice.message
    assert not notice.fatal


def test_a_link_does_not_lead_out_of_the_project(scanned, tmp_path):
    try:
        Path("link.tex").symlink_to(tmp_path / "outside.tex")
    except OSError:
        pytest.skip("no symbolic links here")
    found, (notice,) = scanned({"a.tex": r"\input{link}"})
    assert found == []
    assert "outside the project" in notice.message


def test_the_project_is_the_whole_repository(scanned, tmp_path):
    (tmp_path / ".git").mkdir()
    assert len(scanned({"a.tex": r"\input{../outside}"})[0]) == 1


def test_includes_that_double_are_refused(scanned):
    _, notices = scanned({f"f{n}.tex": rf"\input{{f{n + 1}}}" * 2 for n in range(25)})
    assert any(notice.fatal and "limit" in notice.message for notice in notices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("$x$".encode("utf-16-le"), "UTF-8"),
        (b" " * (size_limits.NOTE_BYTES + 1), "5 MB"),
    ],
    ids=["utf-16", "large"],
)
def test_a_file_that_cannot_be_read_is_fatal(scanned, content, cause):
    _, (notice,) = scanned({"a.tex": content})
    assert notice.fatal
    assert cause in notice.message


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_windows_and_old_macs(scanned, name, ending):
    assert scanned({name: "\ufeff$$a\u00a0=\nb$$\n".replace("\n", ending)}) == ([f"{name}: a = b"], ())
