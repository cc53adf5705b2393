"""Every example in the manual runs, and prints what the manual shows."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from symverify.notes.grade import GRADES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def without_times(text):
    return re.sub(r"\(\d+\.\d s\)", "", text.replace("\\", "/")).strip()


def run_session(session):
    """`$ symverify ...` lines, each followed by its output, in which `...` stands for any text."""
    for command, shown in re.findall(r"^\$ (symverify .*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        run = subprocess.run([sys.executable, "-m", *shlex.split(command)], capture_output=True, encoding="utf-8")
        assert "Traceback" not in run.stderr
        printed = without_times(run.stdout + run.stderr)
        if shown.strip():
            assert doctest.OutputChecker().check_output(without_times(shown), printed, doctest.ELLIPSIS), printed
        else:
            assert run.returncode == 0 or "pdflatex" in printed, printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONUTF8", "1")
    names = {}
    for block in MarkdownIt().parse(page.read_text("utf-8")):
        language, _, title = block.info.partition(" title=") if block.type == "fence" else ("", "", "")
        if title:
            file = Path(title.strip('"'))
            file.parent.mkdir(exist_ok=True)
            file.write_text(block.content, "utf-8")
        if language == "python":
            exec(compile(block.content, page.name, "exec"), names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block.content, names, page.name, page.name, block.map[0])
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            run_session(block.content)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inlines = [part for block in MarkdownIt().parse(page.read_text("utf-8")) for part in block.children or ()]
    links = [part.attrs["href"] for part in inlines if part.type == "link_open"]
    for name, _, anchor in (link.partition("#") for link in links if "://" not in link):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in PAGES[1:] if page.parent.name != "rules"]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_each_rule_has_a_page_and_its_grade_in_the_index():
    folder = ROOT / "docs" / "rules"
    listed = re.findall(r"^\| \[`([\w-]+)`\]\(\1\.md\) \| (\w+)", (folder / "README.md").read_text("utf-8"), re.M)
    assert dict(listed) == GRADES
    assert {page.stem for page in folder.glob("*.md")} == {"README", *GRADES}
    assert [rule for rule in GRADES if f"[{rule}]" not in (folder / f"{rule}.md").read_text("utf-8")] == []
