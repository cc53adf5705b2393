import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

NOTE = r"""\section{Squares}
Let $v = 2x$.

Then $v + v = 4x$.

We get \[ (a + b)^2 = (a + b)(a + b) = a^2 + 2ab + b^2 . \]

\section{More}
We get $\sigma + 1 + 1 = \sigma + 2$, and once $2 + 2 = 5$.

Suppose that $y$ is positive.

Then $\sqrt{y^2} = y$ and $\sqrt{\sigma^2} + 1 = \sigma + 1$.
"""
SQUARES, MORE = NOTE[: NOTE.index(r"\section{More}")], NOTE[NOTE.index(r"\section{More}") :]


def git(*arguments, given=None):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, input=given).stdout.strip()


def commit():
    git("add", "--all")
    git("commit", "--message", "Notes")


@pytest.fixture(autouse=True)
def repository(author):
    author.write({"notes/a.tex": NOTE})
    git("init")
    commit()


def failures(author, *arguments):
    outcome = author.check("--since", "HEAD", "--format", "json", *arguments)
    steps = json.loads(outcome.out)["steps"]
    found = [step["text"] for step in steps if step["was"] or step["status"] in ("refuted", "suspect")]
    assert outcome.status == bool(found)
    return found


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("= 4x", r"= 4x + \zeta(x)", [r"v + v = 4x + \zeta(x)"]),
        ("= 4x", r"= \mystery x", [r"v + v = \mystery x"]),
        ("v = 2x", "v = g(x)", ["v + v = 4x"]),
        ("Let $v = 2x$.", "", ["v + v = 4x"]),
        ("is positive", "is as before", [r"\sqrt{y^2} = y"]),
        (r"\sigma + 2$", r"\tau + 2$", [r"\sigma + 1 + 1 = \tau + 2"]),
        ("2 + 2 = 5", "2 + 2 = 6", ["2 + 2 = 6"]),
        ("Then $v", "So $1 + 2 = 4$ and $v", ["1 + 2 = 4"]),
        ("Then $v + v = 4x$.", "", []),
        ("Then $v + v = 4x$.", r"Then $v + v = \mystery = 4x$.", []),
        ("Then $v + v = 4x$.", "% symverify: ignore\nThen $v + v = 5x$.", []),
        ("Then $v + v = 4x$.", r"Then $\lim_n h_n(z) \le \mystery$.", []),
        ("= (a + b)(a + b) ", "", []),
        ("= 4x", "= 3x + x", []),
        ("2 + 2 = 5", "2+2 \\,=\n5", []),
        ("Then", "It follows that", []),
        (r"\sigma", "u", []),
        (r"\sigma", r"\hat{\tau}", []),
        (NOTE, MORE + SQUARES, []),
    ],
)
def test_an_edit(author, old, new, failing):
    author.write({"notes/a.tex": NOTE.replace(old, new)})
    assert failures(author) == failing


def test_steps_are_followed_to_other_files(author):
    Path("notes/a.tex").unlink()
    author.write({"b.tex": MORE, "c/d.tex": SQUARES})
    assert failures(author) == failures(author, "b.tex") == []
    author.write({"c/d.tex": SQUARES.replace("4x", "g(x)")})
    assert failures(author) == failures(author, "c") == ["v + v = g(x)"]


def test_the_report_says_what_changed(author, monkeypatch):
    author.write({"notes/a.tex": NOTE.replace("4x", r"\mystery")})
    monkeypatch.chdir("notes")
    status, out, _ = author.check("--since", "HEAD", "--no-cache")
    assert status == 1
    assert "a.tex:4:13: unread: proved at HEAD, but no longer: " in out
    assert "it was v + v = 4x" in out
    (result,) = json.loads(author.check("--since", "HEAD", "--format", "sarif").out)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("regression", "error")
    assert author.check("--since", "HEAD", "--write-baseline").status == 2


def test_the_page_has_the_text_though_only_the_revision_had_to_be_read(author):
    author.write({"notes/a.tex": NOTE.replace("2ab", "3ab")})
    author.check()
    command = [sys.executable, "-m", "symverify", "check", "--since", "HEAD", "--format", "html", "--jobs", "1"]
    assert "Suppose that " in subprocess.run(command, capture_output=True, text=True).stdout


def test_macros_and_settings_are_those_of_the_revision(author):
    author.write({"b.md": r"We get $\two + 2 = 4$ and $|z| + 1 = z + 1$.", "old.sty": r"\def\two{2}"})
    author.write({"symverify.toml": "macros = ['old.sty']\nassume = ['z > 0']"})
    commit()
    author.write({"new.sty": r"\def\two{\mystery}", "symverify.toml": "macros = ['new.sty']\nassume = ['z > w']"})
    assert failures(author) == [r"\two + 2 = 4", "|z| + 1 = z + 1"]


def test_the_macros_of_a_site_are_read_in_the_revision(author):
    settings = 'mathjax3_config = {"tex": {"macros": {"two": r"2"}}}'
    author.write({"conf.py": settings, "b.md": r"We get $\two + 2 = 4$."})
    commit()
    author.write({"b.md": r"We get $\two + g(2) = 4$."})
    assert failures(author) == [r"\two + g(2) = 4"]


def test_a_file_that_git_ignores_is_taken_as_it_is(author):
    author.write({".gitignore": "made.tex", "made.tex": r"\def\two{2}", "b.tex": r"\input{made} So $\two + 2 = 4$."})
    commit()
    author.write({"b.tex": r"\input{made} So $\two + g(2) = 4$."})
    assert failures(author) == [r"\two + g(2) = 4"]


def test_nothing_is_changed_and_no_old_program_is_run(author):
    author.write({"derivations/d.py": f"open({os.path.abspath('ran')!r}, 'w')", ".gitattributes": "* filter=run"})
    commit()
    git("config", "filter.run.smudge", "touch ran; cat")
    author.write({"derivations/d.py": "import symverify as sv\nd = sv.Derivation('T')\nd.claim('1 < 2')"})
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert failures(author, "--no-cache", ".", "derivations") == []
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_strange_tree_writes_nothing_outside_its_copy(author, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    note, link = (git("hash-object", "-w", "--stdin", given=text) for text in ("$1 = 1$", str(scratch)))
    inner = git("mktree", given=f"100644 blob {note}\tout.tex\n120000 blob {link}\tlink\n")
    tree = git("mktree", given=f"040000 tree {inner}\t..\n120000 blob {link}\tx\n040000 tree {inner}\tx\n")
    assert author.check("--since", git("commit-tree", tree, "-m", "Strange")).status == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("name", ["missing", "--output=x", "--all", "HEAD:notes", "HEAD..HEAD", "^HEAD", ""])
def test_what_names_no_commit_is_refused(author, name):
    status, _, error = author.check(f"--since={name}")
    assert (status, "no such commit" in error, Path("x").exists()) == (2, True, False)


def test_outside_a_repository(author):
    Path(".git").rename("gone")
    assert "not a git repository" in author.check("--since", "HEAD").err


@pytest.mark.parametrize(
    ("event", "wanted", "status"), [("pull", "true", 0), ("pull", "false", 1), ("push", "true", 1)]
)
def test_the_action_on_a_shallow_clone_of_a_merge(author, tmp_path, event, wanted, status):
    base = git("rev-parse", "HEAD")
    git("switch", "--create", "change")
    author.write({"b.md": "We get $1 + 1 = 2$."})
    commit()
    merge = git("commit-tree", "HEAD^{tree}", "-p", base, "-p", "HEAD", "-m", "Merge")
    git("reset", "--hard", merge)
    git("clone", "--depth", "1", Path.cwd().as_uri(), str(tmp_path / "checkout"))
    (tmp_path / "symverify").symlink_to(sys.prefix)
    script = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {"INPUT_PATHS": "", "INPUT_ARGS": "", "INPUT_CHANGES_ONLY": wanted, "RUNNER_TEMP": str(tmp_path)}
    variables |= {"BASE": base if event == "pull" else "", "GITHUB_SHA": merge, "RUNNER_OS": "Linux"}
    run = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path / "checkout", env=os.environ | variables)
    assert run.returncode == status
