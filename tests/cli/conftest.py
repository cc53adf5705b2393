import json
from pathlib import Path
from typing import NamedTuple

import pytest

from symverify.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Author:
    """Writes files in an empty project, and runs the command line there."""

    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def run(self, *arguments):
        try:
            status = main(list(arguments))
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *self._capsys.readouterr())

    def check(self, *arguments):
        return self.run("check", *arguments)

    def steps(self, *arguments):
        steps = json.loads(self.check("--format", "json", *arguments).out)["steps"]
        return [f"{step['file']}:{step['line']} {step['status']}" for step in steps]


@pytest.fixture
def author(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "my notes é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    return Author(capsys)
