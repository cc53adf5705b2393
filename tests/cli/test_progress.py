import sys

import pytest

from symverify.cli import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_is_shown_only_in_a_terminal_and_is_wiped(capsys, monkeypatch, terminal):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.Progress("checking", 2) as bar:
        bar.advance()
    line = f"checking [{'#' * 15}{' ' * 15}] 1/2"
    assert capsys.readouterr().err == (f"{line}\r{' ' * len(line)}\r" if terminal else "")
