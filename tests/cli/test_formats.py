import json
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from symverify.cli.formats import github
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


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.panels, self.steps, self._inside = set(), set(), {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        if tag == "aside":
            self.panels.add("#" + attributes["id"])
        if attributes.get("class", "").startswith("step "):
            self._inside = self.steps.setdefault(attributes["href"], [attributes["title"]])

    def handle_data(self, data):
        if self._inside is not None:
            self._inside.append(data)
            self._inside = None


def test_html(author):
    cell = {"cell_type": "markdown", "source": ["é\n", r"We get $\frac12 + 1 = 1.5$."]}
    author.write({"b.ipynb": json.dumps({"cells": [cell]})})
    page = Page(author.check("--format", "html").out)
    assert "script" not in page.tags
    assert set(page.steps) == page.panels
    assert list(page.steps.values()) == [
        ["proved", "1 + 1 = 2"],
        ["refuted", "= 3"],
        ["refuted", "2 + 2", "  = 5"],
        ["unread", r"2 + \mystery{2} < 4"],
        ["proved", r"\frac12 + 1 = 1.5"],
    ]
