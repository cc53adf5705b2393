"""Runs a note through the reader and the judge, in this process."""

import pickle
from dataclasses import replace
from functools import partial

from symverify.budget import afresh
from symverify.documents.scan import scan_text
from symverify.notes.judge import judge
from symverify.notes.steps import plan
from symverify.syntax import sharing

VERIFIED = ("proved", "conditional")
FLAGGED = ("suspect", "refuted")


def planned(text, file="note.tex"):
    return plan(scan_text(text, file))


def steps(text, file="note.tex"):
    rows = []
    for entry in planned(text, file).entries:
        found = afresh(60, partial(judge, sharing.loads(pickle.dumps(entry.task)))) if entry.task else entry.step
        rows.append(replace(entry.step, status=found.status, message=found.message, details=found.details))
    return rows


def statuses(text, file="note.tex"):
    return [str(step.status) for step in steps(text, file)]


def last(text, file="note.tex"):
    return steps(text, file)[-1]
