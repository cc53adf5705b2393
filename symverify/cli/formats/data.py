"""For programs: our own JSON, SARIF 2.1.0 and JUnit XML."""

import json
import os
import re
from collections import Counter
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from symverify import __version__
from symverify.cli.formats.text import account, headline, one_line, printable, severity
from symverify.cli.report import Report, fails
from symverify.core.status import FLAGGED, VERIFIED, Status
from symverify.documents.project import digest, repository_of
from symverify.engine.step import Notice, Place, Step

_RULES = {
    "refuted": "The step is false at a point that satisfies every declared assumption.",
    "suspect": "The step fails as read, and the reading rests on prose or convention.",
    "doubtful": "The step fails as read, on evidence too weak to fail the run.",
    "conditional": "The step holds under conditions that the note does not state.",
    "numeric": "The step is supported numerically, but not proved.",
    "undecided": "The step was neither proved nor refuted.",
    "unread": "The formula could not be read.",
    "regression": "The step was verified before a change to it, or to what it rests on, and is not now.",
    "warning": "A part of the note was left out, or a directive had no effect.",
    "error": "The file could not be checked.",
}
_INTERNAL = ("sides", "stated_at")


def _fields(row: Step | Notice) -> dict[str, Any]:
    return {name: getattr(row, name) for name in row.__dataclass_fields__ if name not in _INTERNAL}


def _places(places: tuple[Place, ...]) -> list[dict[str, Any]]:
    return [place._asdict() for place in places]


def as_json(report: Report) -> str:
    summary = {"files": len(report.files), "steps": len(report.steps), **report.counts}
    steps = [_fields(step) | {"follows_from": _places(step.follows_from)} for step in report.steps]
    notices = [_fields(notice) for notice in report.notices]
    theorems = [
        {"title": each.title, **each.place._asdict(), "status": each.status, "open_steps": _places(each.open_steps)}
        for each in report.theorems
    ]
    content = {"version": 1, "steps": steps, "theorems": theorems, "notices": notices, "summary": summary}
    return json.dumps(content, default=asdict) + "\n"


def sarif(report: Report) -> str:
    rules = [{"id": name, "shortDescription": {"text": meaning}} for name, meaning in _RULES.items()]
    results = [_step_result(step) for step in report.findings]
    results += [_result(notice, severity(notice), severity(notice), notice.message) for notice in report.notices]
    # GitHub reads no other fingerprint. It is that of the formula, so that an alert stays the same when that moves.
    seen = Counter[str]()
    texts = [*(step.text for step in report.findings), *(notice.message for notice in report.notices)]
    for result, text in zip(results, texts, strict=True):
        key = digest(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] + "".join(text.split()))
        seen[key] += 1
        result["partialFingerprints"] = {"primaryLocationLineHash": f"{key[:16]}:{seen[key]}"}
    problems = [{"level": "error", "message": {"text": report.shortfall}}] if report.shortfall else []
    run = {
        "tool": {"driver": {"name": "symverify", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit_status < 2, "toolExecutionNotifications": problems}],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"counts": report.counts},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _step_result(step: Step) -> dict[str, Any]:
    rule = "regression" if step.was and step.status not in FLAGGED else step.status
    level = "error" if step.status in FLAGGED or step.was else "warning"
    return _result(step, rule, level, account(step)) | {"properties": {"rule": step.rule}}


def _result(row: Step | Notice, rule: str, level: str, message: str) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": _uri(row.file)}, "region": {"startLine": row.line, "startColumn": row.column}}
    # In SARIF, braces hold placeholders and square brackets hold links.
    text = re.sub(r"\[([^][]*)\](?=\()", r"\\[\1\\]", message.replace("{", "{{").replace("}", "}}"))
    return {"ruleId": rule, "level": level, "message": {"text": text}, "locations": [{"physicalLocation": place}]}


def _uri(file: str) -> str:
    """From the top of the repository, whatever the working folder."""
    path = Path(os.path.abspath(file))
    top = repository_of(path.parent) or Path.cwd()
    return quote(os.fsencode(path.relative_to(top).as_posix())) if path.is_relative_to(top) else path.as_uri()


def junit(report: Report) -> str:
    """A suite for each file. A step that neither fails nor is verified is skipped."""
    from xml.etree import ElementTree as xml

    root = xml.Element("testsuites", name="symverify")
    cases = [(step.file, f"{step.line}:{step.column} {step.text}", *_outcome(step, report)) for step in report.steps]
    cases += [
        (notice.file, "open", "error", notice.message, headline(notice)) for notice in report.notices if notice.fatal
    ]
    cases += [("symverify", "min-verified", "failure", report.shortfall, report.shortfall)] * bool(report.shortfall)
    for file, rows in groupby(sorted(cases, key=lambda case: case[0]), lambda case: one_line(case[0])):
        suite = xml.SubElement(root, "testsuite", name=file)
        for _, name, outcome, message, body in rows:
            case = xml.SubElement(suite, "testcase", classname=file, name=one_line(name)[:200], time="0")
            if outcome:
                xml.SubElement(case, outcome, message=one_line(message)).text = printable(body) or None
    for element in (root, *root):
        for name, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
            if element is not root or name != "skipped":
                element.set(name, str(len(element.findall(f".//{tag}"))))
        element.set("time", "0")
    xml.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml.tostring(root, "unicode")}\n'


def _outcome(step: Step, report: Report) -> tuple[str, str, str]:
    message, body = f"{step.status}: {step.message}", "\n".join([headline(step), step.text, *step.details])
    if fails(step, report.strict):
        return "failure", message, body
    return ("" if step.status in VERIFIED else "skipped"), message, body if step.status is Status.DOUBTFUL else ""
