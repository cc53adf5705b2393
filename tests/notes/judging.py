"""Runs a note through the reader and the judge, in this process."""

import pickle
import re
from dataclasses import replace
from functools import cache, partial

from symverify.budget import afresh
from symverify.cli.checker import once_each
from symverify.documents.scan import scan_text
from symverify.notes.judge.examine import judge
from symverify.notes.plan import plan
from symverify.notes.support import grounds, resolved, theorem
from symverify.syntax import sharing

VERIFIED = ("proved", "conditional")
FLAGGED = ("suspect", "refuted")
RAISED = (*FLAGGED, "doubtful")


def planned(text, file="note.tex"):
    return plan(scan_text(text, file))


@cache
def outcome(task):
    """A note and its twin with a slip share most of their tasks."""
    return afresh(60, partial(judge, sharing.loads(task)))


def judged(entries):
    rows, used = {}, {}
    for number, entry in enumerate(entries):
        rows[number] = entry.step
        if entry.task:
            found = outcome(pickle.dumps(entry.task))
            rows[number] = replace(
                entry.step, status=found.status, message=found.message, details=found.details, rule=found.rule
            )
            used[number] = grounds(entry.origins, found.used, restates=found.restates)
    return resolved(rows, used)


def steps(text, file="note.tex"):
    return sorted(once_each(judged(planned(text, file).entries).values()), key=lambda step: step.place)


def theorems(text, file="note.tex"):
    found = planned(text, file)
    rows = judged(found.entries)
    return [theorem(outline, rows) for outline in found.outlines]


def statuses(text, file="note.tex"):
    return [str(step.status) for step in steps(text, file)]


def last(text, file="note.tex"):
    return steps(text, file)[-1]


def version(note, side):
    """«right|wrong» marks the place of a slip. Side 1 is the right text, and side 2 the wrong one."""
    return re.sub("«(.*?)\\|(.*?)»", lambda match: match[side], note)
