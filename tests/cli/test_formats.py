import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from symverify.cli.formats import data, github
from symverify.cli.report import Report
from symverify.core.status import Status
from symverify.engine.step import Notice, Step

NOTE = """We get $1 + 1 = 2 = 3$. <script>alert(1)</script> \x1b[31m é
$$2 + 2
  = 5$$
We get $2 + \\mystery{2} < 4$.
"""


@pytest.fixture(autouse=True)
def note(author):
    author.write({"a, b.md": NOTE})


def test_json(author):
    _, out, error = author.check("--format", "json")
    report = json.loads(out)
    step = {"file": "a, b.md", "line": 3, "column": 3, "first_line": 2, "last_line": 3, "display": True}
    assert report["steps"][2].items() >= (step | {"text": "2 + 2\n  = 5", "status": "refuted"}).items()
    assert (report["version"], report["summary"]["steps"], report["summary"]["refuted"]) == (1, 4, 2)
    assert error.startswith("4 steps in 1 file")


def test_control_characters_do_not_reach_the_terminal(author):
    assert "\x1b" not in author.check().out


def test_github(author, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd().parent))
    inline, display, totals = author.check("--format", "github").out.splitlines()
    assert "file=my notes é/a%2C b.md,line=1,endLine=1,col=19," in inline
    assert "line=2,endLine=3::2 + 2 = 5%0A" in display
    assert totals.startswith("4 steps")
    assert Path("summary").read_text("utf-8").count("| refuted |") == 2


def test_github_escapes_and_puts_failures_first():
    weak = Step("a", 1, 1, 1, 1, True, "x", Status.UNDECIDED)
    wrong = Step("a:b", 9, 1, 9, 9, True, "|`<b>", Status.SUSPECT, "5%0A\n::stop-commands::x")
    report = Report(["a"], [weak, wrong], [Notice("a", 1, 1, "missing")], strict=True)
    first, second, third = github.annotations(report).splitlines()
    assert "file=a%3Ab" in first
    assert first.endswith("5%250A%0A::stop-commands::x")
    assert "undecided" in second
    assert third.startswith("::warning")
    assert "<code>&#124;&#96;&#60;b&#62;</code>" in github.summary(report)


def test_sarif(author):
    (run,) = json.loads(author.check("--format", "sarif", "--strict").out)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["refuted", "refuted", "unread"]
    assert {result["ruleId"] for result in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    place = run["results"][1]["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "a%2C%20b.md"}, "region": {"startLine": 3, "startColumn": 3}}


def test_junit(author):
    author.write({"broken.ipynb": "{", "c.md": "We get $1 + \x01 é = 2$."})
    author.check("--format", "junit", "-o", "out/report.xml")
    root = ElementTree.parse("out/report.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["6", "2", "1"]
    assert [[child.tag for child in case] for case in root[0]] == [[], ["failure"], ["failure"], ["skipped"]]


def test_sarif_from_a_subfolder(author, monkeypatch):
    def results():
        return json.loads(author.check("--format", "sarif", "--strict").out)["runs"][0]["results"]

    author.write({".git/HEAD": "", "in/b.md": "So $1 + 1 = 3$, and $1 + 1 = 3$, and $1 = \\begin{x} 2$."})
    from_top = [result["partialFingerprints"]["primaryLocationLineHash"] for result in results()[3:]]
    monkeypatch.chdir("in")
    author.write({"b.md": "\n\n" + Path("b.md").read_text()})
    assert {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results()} == {
        "in/b.md"
    }
    assert [result["partialFingerprints"]["primaryLocationLineHash"] for result in results()] == from_top
    assert len(set(from_top)) == 3


def test_sarif_has_no_placeholders_or_links():
    step = Step("a", 1, 1, 1, 1, True, "x", Status.SUSPECT, "x^{0} [a](1) E[X]")
    (result,) = json.loads(data.sarif(Report(["a"], [step], [])))["runs"][0]["results"]
    assert result["message"]["text"] == r"x^{{0}} \[a\](1) E[X]"


def test_the_problem_matcher_of_the_manual_matches_every_finding(author):
    manual = (Path(__file__).parents[2] / "docs/editors.md").read_text("utf-8")
    (task,) = json.loads(re.search(r"```json[^\n]*\n(.*?)```", manual, re.DOTALL)[1])["tasks"]
    author.write({"b.tex": r"\input{gone}", "c.ipynb": "{"})
    found = []
    for line in author.run(*task["args"], "--strict").out.splitlines():
        for matcher in task["problemMatcher"]:
            pattern = matcher["pattern"]
            if match := re.match(pattern["regexp"], line):
                found.append((matcher["severity"], *(match[pattern[part]] for part in ("file", "line", "column"))))
                assert line.endswith(match[pattern["message"]])
    assert found == [
        ("warning", "b.tex", "1", "1"),
        ("error", "c.ipynb", "1", "1"),
        ("error", "a, b.md", "1", "19"),
        ("error", "a, b.md", "3", "3"),
        ("warning", "a, b.md", "4", "25"),
    ]
