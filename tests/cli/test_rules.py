"""Doubts, the names of rules, and turning rules off."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from symverify.cli.baseline import Baseline
from symverify.cli.cache import Cache
from symverify.cli.checker import Checker
from symverify.cli.formats import data, github
from symverify.cli.formats.page import page
from symverify.cli.formats.text import text
from symverify.cli.report import Report
from symverify.cli.settings import Settings
from symverify.core.status import Status
from symverify.engine.step import Step

DOUBT = Step("a.md", 1, 3, 1, 1, True, "x = y", Status.DOUBTFUL, "it looks wrong", rule="some-rule")


@pytest.mark.parametrize("strict", [False, True])
def test_a_doubt_is_shown_in_every_format_and_fails_only_if_strict(author, strict):
    author.write({"a.md": "x = y"})
    report = Report(["a.md"], [DOUBT], [], strict)
    assert report.exit_status == strict
    assert text(report, concise=True) == "a.md:1:3: doubtful: it looks wrong [some-rule]\n"
    assert github.annotations(report).startswith("::error" if strict else "::warning")
    assert "| doubtful |" in github.summary(report)
    (result,) = json.loads(data.sarif(report))["runs"][0]["results"]
    assert (result["ruleId"], result["level"], result["properties"]["rule"]) == ("doubtful", "warning", "some-rule")
    assert (
        "[some-rule]" in ElementTree.fromstring(data.junit(report)).find(".//failure" if strict else ".//skipped").text
    )
    assert json.loads(data.as_json(report))["summary"]["doubtful"] == 1
    assert '<div class="finding doubtful"' in page(report, Checker([Path()], Settings(Path()), Cache(None)))


@pytest.mark.parametrize(
    ("then", "now", "excused"),
    [
        ("doubtful", "doubtful", True),
        ("suspect", "doubtful", True),
        ("doubtful", "suspect", True),
        ("undecided", "doubtful", False),
    ],
)
def test_a_baseline_outlasts_a_change_of_grade(author, then, now, excused):
    author.write({"a.md": "x = y"})
    Baseline(Path("b.json")).write(Report(["a.md"], [replace(DOUBT, status=Status(then))], [], then == "undecided"))
    report = Baseline(Path("b.json")).apply(Report(["a.md"], [replace(DOUBT, status=Status(now))], []))
    assert (report.steps[0].status == "ignored", not report.notices) == (excused, excused)


def test_a_rule_is_named_and_can_be_turned_off_whatever_is_cached(author):
    author.write({"a.md": "We get $7 \\cdot 8 = 54$ and $1 + 1 = 2$."})
    for _ in ("cold", "warm"):
        assert [step["rule"] for step in json.loads(author.check("--format", "json").out)["steps"]] == [
            "arithmetic",
            "",
        ]
        assert author.steps("--disable", "counterexample,arithmetic") == ["a.md:1 undecided", "a.md:1 proved"]
    author.write({"symverify.toml": 'disable = ["arithmetic"]'})
    assert author.check().status == 0


def test_what_a_directive_asks_for_is_not_turned_off(author):
    author.write({"a.tex": "% symverify: check x^2 > x\n"})
    assert author.steps("--disable", "counterexample") == ["a.tex:1 refuted"]


def test_an_unknown_rule_is_refused(author):
    author.write({"a.md": "$1 = 1$"})
    status, _, error = author.check("--disable", "aritmetic")
    assert (status, "unknown rule 'aritmetic'. Did you mean 'arithmetic'?" in error) == (2, True)
    author.write({"symverify.toml": 'disable = ["zzz"]'})
    status, _, error = author.check()
    assert (status, "symverify.toml: unknown rule 'zzz'. The rules are arithmetic, " in error) == (2, True)


def test_a_fault_of_form_takes_over_its_step_until_it_is_turned_off(author):
    author.write({"a.md": "Let $s = \\sum_k w_j$, and take $\\log(1 + x$."})
    assert author.steps() == ["a.md:1 suspect"] * 2
    assert author.steps("--disable", "unused-index,unpaired-bracket") == ["a.md:1 assumed"]


def test_a_doubt_warns_until_it_is_in_the_baseline(author):
    author.write({"a.md": "$$\nm = \\int_0^1 g(u)\n$$"})
    for _ in ("cold", "warm"):
        status, out, _ = author.check()
        assert (status, "doubtful: this integral has no differential [wrong-differential]" in out) == (0, True)
    assert author.check("--strict").status == 1
    author.check("--write-baseline")
    assert author.steps() == ["a.md:2 ignored"]
