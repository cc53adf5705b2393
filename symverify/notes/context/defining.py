"""What an equation defines: a name, a whole term, or the value in one example."""

from __future__ import annotations

from dataclasses import replace

from symverify.core.parts import MIRRORED
from symverify.notes.context.recording import FAMILY_LETTERS, Recorder, is_sort
from symverify.notes.context.stated_ranges import RANGES
from symverify.notes.context.store import MEANINGS, Context, Record
from symverify.notes.names import (
    FOREIGN,
    MOMENTS,
    contains,
    family,
    head,
    is_closed,
    is_quantity,
    is_signature,
    is_variable,
    mentions,
    moment_of,
    name_of,
)
from symverify.notes.prose.grammar import Mood
from symverify.notes.support import Origin
from symverify.notes.tasks import Kind, Source
from symverify.syntax.latex.display_data import is_list
from symverify.syntax.tree import (
    BINDERS,
    TRUE,
    Node,
    all_of,
    make,
    ordered,
)

# By custom p(x) and p(y) are different functions.
_DENSITIES = frozenset({"p", "P", "q", "Q", "pi"})
_PARAMETERS = frozenset({"theta", "lambda", "mu", "beta", "tau", "phi"})


def define(recorder: Recorder, forms: tuple[Node, ...]) -> Record | None:
    """`forms` are a name or a term, and all that it is said to equal. None if it cannot serve as a definition."""
    context, left = recorder.context, forms[0]
    if is_variable(left) and is_list(forms[1]) and all(map(is_closed, forms[1].args)):
        recorder.suppose(make("in", left, make("set", *forms[1].args)))
        return None
    position = _preferred(context, forms)
    body, rows = forms[position], recorder.origin.rows[:position]
    given = rows[:1] if recorder.origin.standing == "stated" else ()
    scoped = replace(recorder, origin=Origin(rows, "claimed" if position > 1 else recorder.origin.standing, given))
    if moment_of(body) and "given" not in body.ops and is_quantity(left) and not context.meaning(body.args[0]):
        context.end(name_of(left), recorder.lifetime, lambda old: old.kind in MEANINGS and old.name == name_of(left))
        scoped.suppose(make("eq", body, left))
        return None
    kind, scopes = _kind(recorder, left, body), context.scopes
    name = left if kind is Kind.TERM else _key(left, body)
    if kind is Kind.VALUE:
        # A value is that of one example, unless it belongs to a theorem.
        is_lasting = scopes.in_theorem or not (scopes.passage.section or recorder.usage.mood is Mood.LOCAL)
        until = scopes.passage if is_lasting else scopes.sentence if recorder.usage.conditional else scopes.paragraph
        scoped, limit = replace(scoped, until=recorder.until or until), None
    else:
        # "If m(p) = p" leaves m as it was, but "for x > 0, f(x) = x" defines f.
        is_passing = recorder.usage.mood is Mood.LOCAL and context.meaning(name) is not None
        scoped = scoped if is_passing else replace(scoped, usage=recorder.usage._replace(mood=Mood.DEFINE))
        # "Take a = 1/n" picks one of the values for which all so far was said.
        is_chosen = recorder.usage.mood is Mood.CHOOSE and not context.about(name)
        is_new = kind is Kind.DEFINITION and recorder.origin.standing == "stated" and not is_chosen
        limit = context.rebind(name, scoped.lifetime, lambda old: _stays(old, name)) if is_new else None
        context.name_as(name, function=left.op == "call") if kind is Kind.DEFINITION else None
    if _is_circular(context, name, left, body, kind):
        context.end(name, scoped.lifetime, lambda old: old.kind is Kind.VALUE)
        return None
    record = scoped.add(make("define", left, body), kind, name, "value" if kind is Kind.VALUE else "meaning", limit)
    if kind is Kind.DEFINITION:
        record.domain = _domain(recorder, left, body)
        for parameter in left.args[1:] if left.op == "call" else ():
            scoped.add(TRUE, Kind.NATURE, parameter, "parameter")
    return record


def is_value(recorder: Recorder, equation: Node) -> bool:
    return equation.op == "eq" and not is_signature(equation.args[0]) and _kind(recorder, *equation.args) is Kind.VALUE


def _kind(recorder: Recorder, left: Node, body: Node) -> Kind:
    if is_signature(left):
        uses_all = all(contains(body, parameter) for parameter in left.args[1:])
        overloaded = left.args[0].name in _DENSITIES and not body.ops.isdisjoint({"call", "opaque", "P", "law"})
        is_picked = recorder.usage.particular or not recorder.context.scopes.pinned.isdisjoint(left.args[1:])
        if is_picked and recorder.usage.mood in (Mood.NONE, Mood.ASSERT, Mood.WHERE, Mood.SUPPOSE):
            return Kind.TERM
        # The p(θ) of a prior is not the p(y) of the data.
        overloaded |= left.args[0].name == "p" and left.args[1].name in _PARAMETERS
        earlier = recorder.context.meaning(left.args[0], Kind.DEFINITION)
        if (
            earlier is not None
            and earlier.sentence is recorder.context.scopes.sentence
            and earlier.formula.args[0] != left
        ):
            # Side by side, f(x) and f(y) are two functions.
            earlier.kind, earlier.name, overloaded = Kind.TERM, earlier.formula.args[0], True
        return Kind.DEFINITION if uses_all and not overloaded and head(left) not in body.free else Kind.TERM
    if not is_quantity(left) or head(left) in body.free or "prime" in left.ops:
        return Kind.TERM
    if (is_closed(body) and body.ops.isdisjoint(BINDERS)) or body.op in ("set", "setof", "tuple", "interval"):
        return Kind.VALUE
    if recorder.usage.mood is Mood.DEFINE or head(left) in recorder.context.newcomers:
        return Kind.DEFINITION
    name = name_of(left)
    is_unknown = any(not record.inherited for record in recorder.context.known(name, *RANGES, "parameter"))
    is_alias = is_variable(body) and body.op == left.op
    return Kind.VALUE if is_unknown or is_alias or recorder.usage.mood in (Mood.LOCAL, Mood.POSE) else Kind.DEFINITION


def _domain(recorder: Recorder, left: Node, body: Node) -> Node | None:
    """The ranges that the sentence gives to the arguments. Those of the other symbols stay with the definition."""
    scopes, bounds = recorder.context.scopes, []
    for symbol in ordered(body.free):
        for record in recorder.context.records(symbol):
            if record.sentence is not scopes.sentence or record.kind is not Kind.HYPOTHESIS:
                continue
            if left.op == "call" and record.name in left.args[1:]:
                bounds += [record.formula] * (record.source is not Source.CONVENTION and not is_sort(record))
            if record.lifetime is scopes.sentence and record.slot in RANGES:
                record.lifetime, record.limit = scopes.passage, scopes.chapter
    bounds = [bound for bound in bounds if bound.op in (*MIRRORED, "in") and bound.ops.isdisjoint(MOMENTS)]
    return all_of(bounds) if bounds else None


def _stays(old: Record, name: Node) -> bool:
    """A symbol that is described in this passage and then defined keeps its size, and its law."""
    return not old.inherited and old.name == name and (old.slot in (("sort", "size"), ("sort", "vector"), "array"))


def _key(left: Node, body: Node) -> Node:
    """The name under which a definition is found: x_j = j speaks of every subscript, and x_0 = 1 of one."""
    name = name_of(left)
    letters = name.args[1:] if name.op == "index" else ()
    general = letters and all(x in body.free and (x in FAMILY_LETTERS or not is_quantity(left)) for x in letters)
    return family(name) if general else name


def _preferred(context: Context, forms: tuple[Node, ...]) -> int:
    """The first form, since a slip may follow it, unless a later one is more explicit."""

    def is_explicit(form: Node) -> bool:
        unknown = any(part.op == "call" and context.meaning(part.args[0]) is None for part in form.walk())
        return not unknown and form.ops.isdisjoint(FOREIGN | MOMENTS | {"P"})

    return 1 if is_explicit(forms[1]) else next((i for i in range(len(forms) - 1, 1, -1) if is_explicit(forms[i])), 1)


def _is_circular(context: Context, name: Node, left: Node, body: Node, kind: Kind) -> bool:
    if kind is Kind.TERM:
        return mentions(body, left) if left.op == "sym" else contains(body, left)
    seen, pending = set[Node](), list(body.free)
    while pending:
        for record in context.records(pending.pop()):
            if record.kind in (Kind.DEFINITION, Kind.VALUE) and record.name != name:
                inputs = record.formula.args[1].free - record.formula.args[0].free - seen
                seen |= inputs
                pending += inputs
    return head(name) in seen
