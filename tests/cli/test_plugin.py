import os
import subprocess
import sys
from pathlib import Path

import pytest

import symverify as sv

FILES = {
    "notes/a.md": "We get $2 + 2 = 4$ and $0.5 + 1 = 2.5$.\n\nLet $x := 1$.",
    "derivations/d.py": 'import symverify as sv\n\nd = sv.Derivation("T")\nd.claim("1 < 2")\nd.claim("2 < 1")\n',
}


def run_pytest(*arguments, plugins=()):
    loaded = [f"-p{name}" for name in ("symverify.pytest_plugin", *plugins)]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    command = [sys.executable, "-m", "pytest", *loaded, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment).stdout


def test_each_step_is_a_test(author):
    author.write(FILES)
    out = run_pytest("--symverify", "notes", "derivations", "-v")
    assert "2 failed, 2 passed in" in out
    assert "notes/a.md::1:33 0.5 + 1 = 2.5 FAILED" in out
    assert "the left side is 1.5" in out


def test_selection_and_xdist(author):
    author.write(FILES)
    assert "1 failed, 1 passed in" in run_pytest(
        "--symverify", "notes", "derivations", "-k", "a.md", "-n2", plugins=["xdist.plugin"]
    )


def test_a_baseline_and_a_broken_note(author):
    author.write({"a.md": FILES["notes/a.md"]})
    author.check("--write-baseline")
    author.write({"b.ipynb": "{"})
    out = run_pytest("--symverify", "--continue-on-collection-errors")
    assert "1 passed, 1 xfailed, 1 error" in out
    assert "not valid JSON" in out


def test_it_is_free_unless_asked_for(author):
    author.write(FILES | {"test_it.py": "import sys\ndef test(): assert 'symverify.cli' not in sys.modules"})
    assert "1 passed in" in run_pytest()
    assert not Path(".symverify_cache").exists()


def test_the_assertion_helpers():
    assert sv.assert_proved("x^2 > x", assuming="x > 1").status == "proved"
    assert sv.assert_refuted("x^2 > 0").status == "refuted"
    with pytest.raises(AssertionError, match=r"refuted, and not proved: x\^2 > 0\n.*x = 0"):
        sv.assert_proved("x^2 > 0")
    with pytest.raises(AssertionError, match="proved, and not refuted"):
        sv.assert_refuted("x^2 >= 0")


def test_a_doubt_is_a_warning_unless_strict(author):
    author.write({"a.md": "$$\nm = \\int_0^1 g(u)\n$$"})
    assert "1 skipped, 1 warning" in run_pytest("--symverify")
    assert "[wrong-differential]" in run_pytest("--symverify-strict").partition("FAILURES")[2]


def test_last_failed_finds_a_step_with_square_brackets(author):
    author.write({"a.md": "We get $2[1 + 1] = 5$ and $1 + 1 = 3$ and $1 + 1 = 2$."})
    assert "2 failed, 1 passed in" in run_pytest("--symverify", plugins=["pytest_lsp.plugin"])
    assert "2 failed" in run_pytest("--symverify", "--lf")
