"""What words say of a symbol, and what its use as a matrix says, entered in the context."""

from __future__ import annotations

import re
from dataclasses import replace

from symverify.notes.context.defining import define
from symverify.notes.context.recording import Recorder, is_sort
from symverify.notes.context.store import Record
from symverify.notes.names import (
    contains,
    head,
    is_capital,
    is_quantity,
    is_variable,
    name_of,
)
from symverify.notes.prose.descriptions import OBJECTIVE, Description
from symverify.notes.prose.grammar import Mood
from symverify.notes.prose.lexicon import has
from symverify.notes.tasks import Kind, Source
from symverify.syntax.tree import (
    ONE,
    Node,
    ordered,
    substitute,
)

_OF_OBJECTIVES = ("strongly convex", "smooth", "convex")
_NO_MATRIX = re.compile(r"Delta|[A-Z]{2}")
_MATRIX = re.compile(r"[ABCQVW]|Sigma|Lambda|Omega")


def record_description(recorder: Recorder, description: Description) -> None:
    context = recorder.context
    for subject in description.subjects:
        name = name_of(subject)
        if description.anew:
            context.rebind(name, recorder.lifetime, is_sort if recorder.usage.mood is Mood.LOCAL else lambda _: False)
        if description.role:
            recorder.add(has(subject, description.role), Kind.NATURE, name, "role", context.scopes.chapter)
        for fact in (fact for fact in description.customs if contains(fact, subject)):
            recorder.custom(fact, name, "custom" if is_quantity(subject) else fact)
    for nature in description.natures:
        subject, quality = nature.args[0], nature.args[1].name if nature.op == "in" else ""
        if quality in ("function", "its own"):
            context.name_as(subject, function=quality == "function" or subject.op == "sym")
        elif quality not in ("a label", "a matrix"):
            recorder.nature(nature)
        if quality in ("a matrix", "an operator") and not any(map(is_sort, context.about(subject))):
            recorder.custom(has(subject, "matrix"), subject, "array")
    for fact in description.facts:
        if fact.op == "define":
            define(recorder, fact.args)
        elif OBJECTIVE not in fact.free:
            recorder.suppose(fact)
        else:
            _of_objective(recorder, fact, is_its_own=description.is_attached)


def _of_objective(recorder: Recorder, fact: Node, *, is_its_own: bool) -> None:
    """What is minimized may be that function with a penalty or a constraint, unless the sentence says it is not."""
    records = [record for record in recorder.context.latest if _is_objective(record)]
    if len({record.name for record in records}) == 1:
        is_said = is_its_own and records[-1].sentence is recorder.context.scopes.sentence
        own = recorder if is_said else replace(recorder, source=Source.CONVENTION)
        own.suppose(substitute(fact, {OBJECTIVE: records[0].name}))


def _is_objective(record: Record) -> bool:
    is_current = (
        record.visible and not record.inherited and (record.formula.name != "convex" or record.name.name == "f")
    )
    return is_current and record.formula.op == "property" and record.formula.name in _OF_OBJECTIVES


def notice_arrays(recorder: Recorder, term: Node, *, among_matrices: bool) -> None:
    """Capitals are matrices if they are transposed, or are multiplied or inverted in a text about matrices."""
    for part in term.walk():
        suspects: list[Node] = []
        if part.op in ("transpose", "trace", "det", "rank"):
            suspects = [part.args[0]]
        elif among_matrices and part.op == "pow" and part.args[1] == -ONE and _MATRIX.fullmatch(part.args[0].name):
            suspects = [x for x in part.args[:1] if not recorder.context.about(x)]
        elif among_matrices and part.op == "mul":
            factors = (arg.args[0] if arg.op == "pow" else arg for arg in part.args)
            letters = (x for x in factors if is_variable(x) and is_capital(x) and not _NO_MATRIX.search(head(x).name))
            unknown = ordered({x for x in letters if all(r.slot == "array" for r in recorder.context.about(x))})
            suspects = unknown if len(unknown) > 1 else []
        for x in suspects:
            if is_variable(x) and is_capital(x) and not any(map(is_sort, recorder.context.about(x))):
                recorder.custom(has(x, "matrix"), x, "array")
