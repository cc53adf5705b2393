from pathlib import Path

import pytest
from outlines import formulas_of

from symverify.documents.project import Project, roots_of
from symverify.documents.scan import scan


@pytest.fixture
def scanned(tmp_path, monkeypatch):
    """Write the files in a project, and scan the first."""
    (tmp_path / "project").mkdir()
    (tmp_path / "outside.tex").write_text(r"\def\secret{1}$secret$")
    monkeypatch.chdir(tmp_path / "project")

    def run(files, macros=()):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        document = scan(Path(next(iter(files))), Project(roots_of([])), macros)
        return [f"{formula.source.file}: {formula.text}" for formula in formulas_of(document)], document.notices

    return run
