import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from symverify.cli.planning import Ruling
from symverify.core.status import Status
from symverify.engine import worker

CACHE = Path(".symverify_cache/cache-1.sqlite")
NOTES = {
    "a.tex": "\\usepackage{my}\\input{given}\nWe get $\\two + 1 = 3$.\n% symverify: check c + 1 = 2\nSo $3 + 3 = 6$.",
    "my.sty": r"\def\two{2}",
    "given.tex": "% symverify: assume c := 1",
}
PROVED = ["a.tex:2 proved", "a.tex:3 proved", "a.tex:4 proved"]


@pytest.fixture(autouse=True)
def notes(author):
    author.write(NOTES)


@pytest.fixture
def judged(monkeypatch):
    """The tasks that were sent to be judged."""
    tasks, run_all = [], worker.run_all

    def spy(function, items, **limits):
        tasks.extend(items if function.__name__ == "judge_task" else ())
        return run_all(function, items, **limits)

    monkeypatch.setattr(worker, "run_all", spy)
    return tasks


def test_an_unchanged_note_is_neither_parsed_nor_sent_to_a_worker(author):
    author.check()
    script = "import sys; from symverify.cli.main import main; main(['check']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "3 proved" in out
    assert not {"symverify.engine.worker", "symverify.syntax.tree", "markdown_it", "sympy"} & set(out.split())


def test_only_the_edited_step_is_judged_again(author, judged):
    author.check()
    judged.clear()
    author.write({"a.tex": "\n" + NOTES["a.tex"].replace("= 6", "= 7")})
    assert author.steps() == ["a.tex:3 proved", "a.tex:4 proved", "a.tex:5 refuted"]
    assert len(judged) == 1


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"my.sty": r"\def\two{3}"}, 2),
        ({"given.tex": "% symverify: assume c := 2"}, 3),
    ],
)
def test_a_change_elsewhere_is_noticed(author, change, line):
    assert author.steps("a.tex") == PROVED
    author.write(change)
    assert f"a.tex:{line} refuted" in author.steps("a.tex")


def test_a_file_that_appears_is_noticed(author):
    Path("my.sty").unlink()
    assert author.steps("a.tex") != PROVED
    author.write(NOTES)
    assert author.steps("a.tex") == PROVED


def test_new_settings_are_noticed(author):
    author.write({"b.tex": "% symverify: check |y| = y"})
    assert author.steps("b.tex") == ["b.tex:1 refuted"]
    author.write({"symverify.toml": "assume = ['y > 0']"})
    assert author.steps("b.tex") == ["b.tex:1 proved"]


@pytest.mark.parametrize("late", [worker.Overrun("late"), Ruling(Status.UNDECIDED, "late", final=False)])
def test_a_time_out_is_not_remembered(author, monkeypatch, late):
    run_all = worker.run_all

    def slow(function, items, **limits):
        return iter([late] * len(items)) if function.__name__ == "judge_task" else run_all(function, items, **limits)

    with monkeypatch.context() as patch:
        patch.setattr(worker, "run_all", slow)
        assert "a.tex:3 undecided" in author.steps("a.tex")
    assert author.steps("a.tex") == PROVED


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"rubbish" * 1000,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"proved"', b'"unread"'),
        lambda data: data.replace(b'"proved"', b"\xff" * 8),
    ],
    ids=["empty", "rubbish", "cut", "altered", "not text"],
)
def test_a_damaged_cache_is_rebuilt(author, judged, damage):
    author.check()
    CACHE.write_bytes(damage(CACHE.read_bytes()))
    assert author.steps("a.tex") == PROVED
    judged.clear()
    assert (author.steps("a.tex"), judged) == (PROVED, [])


def test_a_cache_that_cannot_be_written(author):
    author.write({"file": ""})
    assert author.steps("a.tex", "--cache-dir", "file/cache") == PROVED


def test_a_cache_that_another_run_has_locked(author):
    author.check()
    with closing(sqlite3.connect(CACHE)) as other:
        other.execute("begin exclusive")
        assert author.steps("a.tex") == PROVED
    assert CACHE.exists()


def test_no_cache(author):
    assert author.steps("a.tex", "--no-cache") == PROVED
    assert not CACHE.parent.exists()
