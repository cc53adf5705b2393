"""Definitions and hypotheses, entered in the context in place of the facts that they end."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, MIRRORED
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import MEANINGS, Context, Record
from symverify.notes.names import (
    FOREIGN,
    MOMENTS,
    bounded,
    contains,
    family,
    head,
    is_capital,
    is_closed,
    is_quantity,
    is_signature,
    is_variable,
    members,
    mentions,
    moment_of,
    name_of,
)
from symverify.notes.prose.descriptions import OBJECTIVE, Description
from symverify.notes.prose.grammar import Mood, Usage
from symverify.notes.prose.lexicon import has
from symverify.notes.support import Origin
from symverify.notes.tasks import Kind, Source
from symverify.syntax.latex.display_data import is_list
from symverify.syntax.tree import (
    BINDERS,
    EXTREMA,
    INFINITY,
    INTEGERS,
    NATURALS,
    ONE,
    REALS,
    TRUE,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    ordered,
    substitute,
    sym,
)

RANGES = ("low", "high", "whole", "set")
_SIDES = {"gt": "low", "ge": "low", "lt": "high", "le": "high"}
_FAMILY_LETTERS = INDEX_LETTERS | {sym("m"), sym("n")}
# By custom p(x) and p(y) are different functions.
_DENSITIES = frozenset({"p", "P", "q", "Q", "pi"})
_PARAMETERS = frozenset({"theta", "lambda", "mu", "beta", "tau", "phi"})
# Each law with the nouns for the reciprocal of its last parameter.
_RECIPROCAL = {"Exponential": ("mean", "scale"), "Gamma": ("scale",), "Normal": ("precision",)}
_POSITIVE_LAWS = ("Poisson", "Exponential", "Gamma", "Beta", "ChiSquared", "StudentT")
_OF_OBJECTIVES = ("strongly convex", "smooth", "convex")
_NO_MATRIX = re.compile(r"Delta|[A-Z]{2}")
_MATRIX = re.compile(r"[ABCQVW]|Sigma|Lambda|Omega")


@dataclass(frozen=True, slots=True)
class Recorder:
    """Records what one formula or one description says."""

    context: Context
    usage: Usage
    source: Source = Source.FORMULA
    origin: Origin = Origin()  # noqa: RUF009
    until: Lifetime | None = None

    @property
    def lifetime(self) -> Lifetime:
        scopes, usage = self.context.scopes, self.usage
        if self.until is not None:
            return self.until
        if usage.standing and usage.mood is not Mood.LOCAL:
            return scopes.document
        is_local = usage.mood in (Mood.LOCAL, Mood.POSE) and not scopes.in_theorem
        return scopes.sentence if is_local else scopes.passage

    def _add(self, formula: Node, kind: Kind, name: Node, slot: object = None, limit: Lifetime | None = None) -> Record:
        lifetime, scopes = self.lifetime, self.context.scopes
        if self.usage.qualified and kind is Kind.HYPOTHESIS:
            kind = Kind.QUALIFIED
        if limit is None and (lifetime is scopes.sentence or lifetime is self.until or kind is Kind.QUALIFIED):
            limit = scopes.passage
        return self.context.add(
            formula, kind, name, lifetime, source=self.source, slot=slot, origin=self.origin, limit=limit
        )

    def custom(self, formula: Node, name: Node, slot: object = "custom") -> None:
        replace(self, source=Source.CONVENTION, usage=self.usage._replace(qualified=False), origin=Origin())._add(
            formula, Kind.HYPOTHESIS, name, slot
        )

    def nature(self, formula: Node) -> None:
        self._add(formula, Kind.NATURE, formula.args[0], limit=self.context.scopes.section)

    def describe(self, description: Description) -> None:
        context = self.context
        for subject in description.subjects:
            name = name_of(subject)
            if description.anew:
                context.rebind(name, self.lifetime, _is_sort if self.usage.mood is Mood.LOCAL else lambda _: False)
            if description.role:
                self._add(has(subject, description.role), Kind.NATURE, name, "role", context.scopes.chapter)
            for fact in (fact for fact in description.customs if contains(fact, subject)):
                self.custom(fact, name, "custom" if is_quantity(subject) else fact)
        for nature in description.natures:
            subject, quality = nature.args[0], nature.args[1].name if nature.op == "in" else ""
            if quality in ("function", "its own"):
                context.name_as(subject, function=quality == "function" or subject.op == "sym")
            elif quality not in ("a label", "a matrix"):
                self.nature(nature)
            if quality in ("a matrix", "an operator") and not any(map(_is_sort, context.about(subject))):
                self.custom(has(subject, "matrix"), subject, "array")
        for fact in description.facts:
            if fact.op == "define":
                self.define(fact.args)
            elif OBJECTIVE not in fact.free:
                self.suppose(fact)
            else:
                self._of_objective(fact, is_its_own=description.is_attached)

    def _of_objective(self, fact: Node, *, is_its_own: bool) -> None:
        """What is minimized may be that function with a penalty or a constraint, unless the sentence says it is not."""
        records = [record for record in self.context.latest if _is_objective(record)]
        if len({record.name for record in records}) == 1:
            is_said = is_its_own and records[-1].sentence is self.context.scopes.sentence
            recorder = self if is_said else replace(self, source=Source.CONVENTION)
            recorder.suppose(substitute(fact, {OBJECTIVE: records[0].name}))

    def suppose(self, hypothesis: Node) -> None:
        for formula in (meant for written in conjuncts(hypothesis) for meant in self._spelt_out(written)):
            subjects = members(formula.args[0]) if formula.args else ()
            if (
                formula.op == "lt"
                and formula.args[1] == INFINITY
                and subjects
                and not self.context.meaning(subjects[0])
            ):
                continue
            if formula.op in ("sim", "iid", "random", "constant") or _moment_in(formula) or _is_sample(formula):
                self._law(formula)
            elif subjects and (
                formula.op in ("maps", "property") or (formula.op == "in" and _is_shape(formula.args[1]))
            ):
                self._sort(formula, subjects)
            elif bounds := list(_bounds(formula)):
                for name, slot, bound in bounds:
                    self._range(name, slot, bound)
            else:
                is_local = self.lifetime is self.context.scopes.sentence
                limit = self.context.scopes.paragraph if is_local else None
                usage = self.usage._replace(
                    qualified=self.usage.qualified or (self.usage.rivalled and formula.op == "indep")
                )
                replace(self, usage=usage)._add(formula, Kind.HYPOTHESIS, formula, limit=limit)

    def _spelt_out(self, formula: Node) -> Iterator[Node]:
        """A subgradient gives a plane below its function, which is no steeper than that."""
        slope, where = (formula.args[0], formula.args[-1]) if formula.op == "in" else (TRUE, TRUE)
        if where.name != "\\partial #1" or where.args[0].op != "call" or len(where.args[0].args) != 2:
            yield formula
            return
        (f, x), y = where.args[0].args, fresh("y", formula)
        yield has(slope, "vector")
        yield make("forall", make("le", where.args[0] + make("inner", slope, y - x), make("call", f, y)), y, TRUE)
        for record in self.context.known(f, ("sort", "Lipschitz")):
            yield make("le", make("norm", slope), record.formula.args[1])

    def _reuse(self, name: Node) -> Lifetime | None:
        """What is supposed of a symbol is not about its value in an example, or its meaning in another passage."""
        sentence, passage = self.context.scopes.sentence, self.context.scopes.passage

        def ends(old: Record) -> bool:
            is_outer = old.inherited or (old.lifetime is not passage and not passage.section)
            is_own = old.name in (name, family(name)) and old.sentence is not sentence
            return is_own and old.kind in MEANINGS and (old.kind is Kind.VALUE or is_outer)

        if self.origin.standing != "stated":
            return None
        if any(map(ends, self.context.about(name))):
            self.context.renew(name)
        return self.context.end(name, self.lifetime, ends)

    def _range(self, name: Node, slot: object, bound: Node) -> None:
        context = self.context
        limit = None if INFINITY in bound.args else self._reuse(name)
        limit = context.end(name, self.lifetime, lambda old: _is_superseded(old, bound)) or limit
        for other in filter(is_variable, bound.args[1:]):
            context.end(other, self.lifetime, lambda old: old.inherited and old.formula.args == bound.args[::-1])
        self._add(bound, Kind.HYPOTHESIS, name, slot, limit).is_arbitrary = self.usage.arbitrary
        context.name_as(name, function=False)
        # After 0 < a < b, b is positive in steps that do not mention a.
        if bound.op in ("lt", "le") and all(map(is_variable, bound.args)):
            small, large = bound.args
            lows = context.known(small, "low")
            if any(low.formula == make("gt", small, 0) and low.sentence is context.scopes.sentence for low in lows):
                self._add(make("gt", large, 0), Kind.HYPOTHESIS, large, "low")

    def _sort(self, formula: Node, subjects: tuple[Node, ...]) -> None:
        quality = formula.name or (formula.args[1].name if formula.args[1].op == "text" else "size")
        for x in subjects:
            limit = self._reuse(x) if quality in ("size", "vector") or formula.op == "property" else None
            if quality in ("size", "vector", "matrix"):
                self.context.end(x, self.lifetime, lambda old: old.slot in (*RANGES, "custom", "array"))
            self._add(formula, Kind.HYPOTHESIS, _running(x), ("sort", quality), limit)
            self.context.name_as(x, function=formula.op == "maps" or (formula.op == "property" and not is_capital(x)))
        for size in filter(is_variable, formula.args[1:] if formula.op == "property" else ()):
            self.custom(make("gt", size, 0), size)
            self.context.name_as(size, function=False)
        if formula.op == "in" or (formula.op == "maps" and _is_shape(formula.args[1])):
            for n in ordered(formula.args[1].free):
                self.custom(make("in", n, NATURALS), n)
                if n.name == "d":
                    self.context.name_as(n, function=False)

    def _law(self, formula: Node) -> None:
        context, moment = self.context, _moment_in(formula)
        doubting = replace(self, usage=self.usage._replace(qualified=True))
        recorder = doubting if self.usage.rivalled and "given" not in formula.ops else self
        subject = moment[0] if moment else formula.args[0].args[0] if formula.args[0].op == "given" else formula.args[0]
        if formula.op == "sim" and subject in formula.args[1].args:
            # It is drawn anew from its old value, or the words gave the law to something else.
            context.rebind(_running(subject), self.lifetime)
            return
        law = self._as_called(formula.args[1]) if formula.op == "sim" else None
        if formula.op == "sim":
            rivals = [
                r for x in members(subject) for r in context.known(x, "law") if r.sentence is context.scopes.sentence
            ]
            if law is None or any(rival.formula.args[0] == formula.args[0] for rival in rivals):
                recorder = doubting
            formula = formula.with_args([formula.args[0], law or formula.args[1]])
            for name, bound in _admissible(formula.args[1]):
                self.custom(bound, name)
        for x in members(subject):
            name, limit = _running(x), None
            if formula.op == "sim" and self.origin.standing == "stated":
                limit = context.rebind(
                    name, self.lifetime, lambda old: not old.inherited and (_is_sort(old) or old.slot in RANGES)
                )
            elif moment and formula.op == "eq" and self.origin.standing == "stated":
                limit = context.end(
                    name, self.lifetime, lambda old: old.slot == "law" and old.sentence is not context.scopes.sentence
                )
            slot = "law" if formula.op == "sim" else ("moment", formula.op, formula.args[0] if moment else None)
            recorder._add(formula, Kind.HYPOTHESIS, name, slot, limit)
            if recorder.usage.qualified and formula.op != "constant":
                self._add(has(name, "random"), Kind.NATURE, name)
                if formula.op == "sim" and self.usage.modelled and law is not None:
                    self._add(formula, Kind.NATURE, name, "density")
            context.name_as(x, function=False)

    def _as_called(self, law: Node) -> Node | None:
        """The law in its usual parameters, if the text calls its last one a scale or the like. None if unclear."""
        if law.op != "law" or not law.args:
            return law
        *others, last = law.args
        roles = self.context.known(last, "role") if is_variable(last) else []
        role = roles[-1].formula.args[1].name if roles else ""
        if role in _RECIPROCAL.get(law.name, ()):
            return None if roles[-1].inherited else law.with_args([*others, 1 / last])
        if law.name == "Normal" and role == "standard deviation":
            return law.with_args([*others, last**2])
        return None if law.name in ("Normal", "LogNormal") and last == sym("sigma") and not role else law

    def define(self, forms: tuple[Node, ...]) -> Record | None:
        """`forms` are a name or a term, and all that it is said to equal. None if it cannot serve as a definition."""
        context, left = self.context, forms[0]
        if is_variable(left) and is_list(forms[1]) and all(map(is_closed, forms[1].args)):
            self.suppose(make("in", left, make("set", *forms[1].args)))
            return None
        position = _preferred(context, forms)
        body, rows = forms[position], self.origin.rows[:position]
        given = rows[:1] if self.origin.standing == "stated" else ()
        recorder = replace(self, origin=Origin(rows, "claimed" if position > 1 else self.origin.standing, given))
        if moment_of(body) and "given" not in body.ops and is_quantity(left) and not context.meaning(body.args[0]):
            context.end(name_of(left), self.lifetime, lambda old: old.kind in MEANINGS and old.name == name_of(left))
            recorder.suppose(make("eq", body, left))
            return None
        kind, scopes = self._kind(left, body), context.scopes
        name = left if kind is Kind.TERM else _key(left, body)
        if kind is Kind.VALUE:
            # A value is that of one example, unless it belongs to a theorem.
            is_lasting = scopes.in_theorem or not (scopes.passage.section or self.usage.mood is Mood.LOCAL)
            until = scopes.passage if is_lasting else scopes.sentence if self.usage.conditional else scopes.paragraph
            recorder, limit = replace(recorder, until=self.until or until), None
        else:
            # "If m(p) = p" leaves m as it was, but "for x > 0, f(x) = x" defines f.
            is_passing = self.usage.mood is Mood.LOCAL and context.meaning(name) is not None
            recorder = recorder if is_passing else replace(recorder, usage=self.usage._replace(mood=Mood.DEFINE))
            # "Take a = 1/n" picks one of the values for which all so far was said.
            is_chosen = self.usage.mood is Mood.CHOOSE and not context.about(name)
            is_new = kind is Kind.DEFINITION and self.origin.standing == "stated" and not is_chosen
            limit = context.rebind(name, recorder.lifetime, lambda old: _stays(old, name)) if is_new else None
            context.name_as(name, function=left.op == "call") if kind is Kind.DEFINITION else None
        if _is_circular(context, name, left, body, kind):
            context.end(name, recorder.lifetime, lambda old: old.kind is Kind.VALUE)
            return None
        record = recorder._add(
            make("define", left, body), kind, name, "value" if kind is Kind.VALUE else "meaning", limit
        )
        if kind is Kind.DEFINITION:
            record.domain = self._domain(left, body)
            for parameter in left.args[1:] if left.op == "call" else ():
                recorder._add(TRUE, Kind.NATURE, parameter, "parameter")
        return record

    def _domain(self, left: Node, body: Node) -> Node | None:
        """The ranges that the sentence gives to the arguments. Those of the other symbols stay with the definition."""
        scopes, bounds = self.context.scopes, []
        for symbol in ordered(body.free):
            for record in self.context.records(symbol):
                if record.sentence is not scopes.sentence or record.kind is not Kind.HYPOTHESIS:
                    continue
                if left.op == "call" and record.name in left.args[1:]:
                    bounds += [record.formula] * (record.source is not Source.CONVENTION and not _is_sort(record))
                if record.lifetime is scopes.sentence and record.slot in RANGES:
                    record.lifetime, record.limit = scopes.passage, scopes.chapter
        bounds = [bound for bound in bounds if bound.op in (*MIRRORED, "in") and bound.ops.isdisjoint(MOMENTS)]
        return all_of(bounds) if bounds else None

    def is_value(self, equation: Node) -> bool:
        return equation.op == "eq" and not is_signature(equation.args[0]) and self._kind(*equation.args) is Kind.VALUE

    def _kind(self, left: Node, body: Node) -> Kind:
        if is_signature(left):
            uses_all = all(contains(body, parameter) for parameter in left.args[1:])
            overloaded = left.args[0].name in _DENSITIES and not body.ops.isdisjoint({"call", "opaque", "P", "law"})
            is_picked = self.usage.particular or not self.context.scopes.pinned.isdisjoint(left.args[1:])
            if is_picked and self.usage.mood in (Mood.NONE, Mood.ASSERT, Mood.WHERE, Mood.SUPPOSE):
                return Kind.TERM
            # The p(θ) of a prior is not the p(y) of the data.
            overloaded |= left.args[0].name == "p" and left.args[1].name in _PARAMETERS
            earlier = self.context.meaning(left.args[0], Kind.DEFINITION)
            if (
                earlier is not None
                and earlier.sentence is self.context.scopes.sentence
                and earlier.formula.args[0] != left
            ):
                # Side by side, f(x) and f(y) are two functions.
                earlier.kind, earlier.name, overloaded = Kind.TERM, earlier.formula.args[0], True
            return Kind.DEFINITION if uses_all and not overloaded and head(left) not in body.free else Kind.TERM
        if not is_quantity(left) or head(left) in body.free or "prime" in left.ops:
            return Kind.TERM
        if (is_closed(body) and body.ops.isdisjoint(BINDERS)) or body.op in ("set", "setof", "tuple", "interval"):
            return Kind.VALUE
        if self.usage.mood is Mood.DEFINE or head(left) in self.context.newcomers:
            return Kind.DEFINITION
        name = name_of(left)
        is_unknown = any(not record.inherited for record in self.context.known(name, *RANGES, "parameter"))
        is_alias = is_variable(body) and body.op == left.op
        return Kind.VALUE if is_unknown or is_alias or self.usage.mood in (Mood.LOCAL, Mood.POSE) else Kind.DEFINITION

    def notice_arrays(self, term: Node, *, among_matrices: bool) -> None:
        """Capitals are matrices if they are transposed, or are multiplied or inverted in a text about matrices."""
        for part in term.walk():
            suspects: list[Node] = []
            if part.op in ("transpose", "trace", "det", "rank"):
                suspects = [part.args[0]]
            elif among_matrices and part.op == "pow" and part.args[1] == -ONE and _MATRIX.fullmatch(part.args[0].name):
                suspects = [x for x in part.args[:1] if not self.context.about(x)]
            elif among_matrices and part.op == "mul":
                factors = (arg.args[0] if arg.op == "pow" else arg for arg in part.args)
                letters = (
                    x for x in factors if is_variable(x) and is_capital(x) and not _NO_MATRIX.search(head(x).name)
                )
                unknown = ordered({x for x in letters if all(r.slot == "array" for r in self.context.about(x))})
                suspects = unknown if len(unknown) > 1 else []
            for x in suspects:
                if is_variable(x) and is_capital(x) and not any(map(_is_sort, self.context.about(x))):
                    self.custom(has(x, "matrix"), x, "array")


def _is_objective(record: Record) -> bool:
    is_current = (
        record.visible and not record.inherited and (record.formula.name != "convex" or record.name.name == "f")
    )
    return is_current and record.formula.op == "property" and record.formula.name in _OF_OBJECTIVES


def _is_sort(record: Record) -> bool:
    return record.is_sort


def _stays(old: Record, name: Node) -> bool:
    """A symbol that is described in this passage and then defined keeps its size, and its law."""
    return not old.inherited and old.name == name and (old.slot in (("sort", "size"), ("sort", "vector"), "array"))


def _running(x: Node) -> Node:
    return family(x) if x.op == "index" and x.args[-1].op == "sym" and x.args[-1] in _FAMILY_LETTERS else x


def _is_sample(formula: Node) -> bool:
    return formula.op == "indep" and len(formula.args) == 1


def _moment_in(formula: Node) -> tuple[Node, int] | None:
    if formula.op not in ("eq", "lt") or not formula.args[1].ops.isdisjoint(MOMENTS) or len(formula.args[0].args) > 1:
        return None
    return moment_of(formula.args[0])


def _is_shape(region: Node) -> bool:
    return region.op == "text" or (region.op == "pow" and region.args[0] == REALS)


def _admissible(law: Node) -> Iterator[tuple[Node, Node]]:
    """The parameters of a law keep their ranges in steps that do not mention the variable."""
    for parameter in filter(is_variable, law.args if law.op == "law" else ()):
        if law.name in _POSITIVE_LAWS:
            yield parameter, make("gt", parameter, 0)
        elif law.name in ("Bernoulli", "Binomial", "Geometric") and parameter is law.args[-1]:
            yield parameter, make("in", parameter, make("interval", 0, 1, name="()"))


def _bounds(formula: Node) -> Iterator[tuple[Node, object, Node]]:
    """Each variable that the formula confines, with the slot of the bound and the bound."""
    if formula.op in (*MIRRORED, "ne") and (x := bounded(formula)) is not None and "call" not in formula.ops:
        if not contains(formula.args[0], name_of(x)) and formula.args[0].op != "tuple":
            formula = make(MIRRORED.get(formula.op, "ne"), *formula.args[::-1])
        side, other = formula.args
        bound = formula.with_args([x, other]) if side.op == "tuple" else formula
        if is_closed(other) and side.op not in ("abs", "pow"):
            yield name_of(x), _SIDES.get(formula.op, bound), bound
        else:
            yield name_of(x), ("bound", formula.op, side, None if is_closed(other) else other), bound
    elif formula.op in ("in", "notin"):
        where = formula.args[1]
        for x in members(formula.args[0]):
            member = formula.with_args([x, where])
            if where == REALS:
                yield from ((name_of(x), "low", member), (name_of(x), "high", TRUE))
            elif where.op == "interval" and formula.op == "in":
                yield name_of(x), "high", TRUE
                yield from (bound for part in conjuncts(elementary(member)) for bound in _bounds(part))
            else:
                slot = "whole" if where in (INTEGERS, NATURALS) else "best" if where.op in EXTREMA else "set"
                yield name_of(x), slot, member


def _is_superseded(old: Record, bound: Node) -> bool:
    """A new bound ends those that it contradicts, and the ranges of another passage."""
    is_range = old.slot in RANGES or (isinstance(old.slot, tuple) and old.slot[0] == "bound")
    return is_range and (old.inherited or excludes(old.formula, bound))


def excludes(first: Node, second: Node) -> bool:
    """Whether two bounds, each with its variable on the left, leave no value."""
    if first.op in ("lt", "le"):
        first, second = second, first
    if first.op not in ("gt", "ge") or second.op not in ("lt", "le") or first.args[0] != second.args[0]:
        return False
    room = canonical(second.args[1] - first.args[1])
    return room.op == "num" and (room.value < 0 or (room.value == 0 and (first.op, second.op) != ("ge", "le")))


def _key(left: Node, body: Node) -> Node:
    """The name under which a definition is found: x_j = j speaks of every subscript, and x_0 = 1 of one."""
    name = name_of(left)
    letters = name.args[1:] if name.op == "index" else ()
    general = letters and all(x in body.free and (x in _FAMILY_LETTERS or not is_quantity(left)) for x in letters)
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
