"""Hypotheses, entered in the context in place of the facts that they end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symverify.core.parts import INDEX_LETTERS
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.stated_ranges import RANGES, bounds_in, is_superseded
from symverify.notes.context.store import MEANINGS, Context, Record
from symverify.notes.names import (
    MOMENTS,
    family,
    is_capital,
    is_closed,
    is_variable,
    members,
    moment_of,
)
from symverify.notes.prose.grammar import Mood, Usage
from symverify.notes.prose.lexicon import has
from symverify.notes.support import Origin
from symverify.notes.tasks import Kind, Source
from symverify.syntax.tree import (
    INEQUALITIES,
    INFINITY,
    NATURALS,
    REALS,
    TRUE,
    Node,
    conjuncts,
    fresh,
    make,
    ordered,
    sym,
)

FAMILY_LETTERS = INDEX_LETTERS | {sym("m"), sym("n")}
# Each law with the nouns for the reciprocal of its last parameter.
_RECIPROCAL = {"Exponential": ("mean", "scale"), "Gamma": ("scale",), "Normal": ("precision",)}
_POSITIVE_LAWS = ("Poisson", "Exponential", "Gamma", "Beta", "ChiSquared", "StudentT")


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

    def add(self, formula: Node, kind: Kind, name: Node, slot: object = None, limit: Lifetime | None = None) -> Record:
        lifetime, scopes = self.lifetime, self.context.scopes
        if self.usage.qualified and kind is Kind.HYPOTHESIS:
            kind = Kind.QUALIFIED
        if limit is None and (lifetime is scopes.sentence or lifetime is self.until or kind is Kind.QUALIFIED):
            limit = scopes.passage
        return self.context.add(
            formula, kind, name, lifetime, source=self.source, slot=slot, origin=self.origin, limit=limit
        )

    def custom(self, formula: Node, name: Node, slot: object = "custom") -> None:
        replace(self, source=Source.CONVENTION, usage=self.usage._replace(qualified=False), origin=Origin()).add(
            formula, Kind.HYPOTHESIS, name, slot
        )

    def nature(self, formula: Node) -> None:
        self.add(formula, Kind.NATURE, formula.args[0], limit=self.context.scopes.section)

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
            elif bounds := list(bounds_in(formula)):
                for name, slot, bound in bounds:
                    self._range(name, slot, bound)
            else:
                self._end_value_of_term(formula)
                is_local = self.lifetime is self.context.scopes.sentence
                limit = self.context.scopes.paragraph if is_local else None
                usage = self.usage._replace(
                    qualified=self.usage.qualified or (self.usage.rivalled and formula.op == "indep")
                )
                replace(self, usage=usage).add(formula, Kind.HYPOTHESIS, formula, limit=limit)

    def _end_value_of_term(self, formula: Node) -> None:
        """After "suppose f(a) ≠ 0", an earlier f(a) = 0 was another case."""
        term, sentence = formula.args[0] if formula.op in (*INEQUALITIES, "ne") else None, self.context.scopes.sentence

        def ends(old: Record) -> bool:
            is_value = old.kind is Kind.TERM and old.name == term and is_closed(old.formula.args[1])
            return is_value and old.sentence is not sentence

        if term is not None and self.origin.standing == "stated":
            self.context.end(term, self.lifetime, ends)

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
        limit = context.end(name, self.lifetime, lambda old: is_superseded(old, bound)) or limit
        for other in filter(is_variable, bound.args[1:]):
            context.end(other, self.lifetime, lambda old: old.inherited and old.formula.args == bound.args[::-1])
        self.add(bound, Kind.HYPOTHESIS, name, slot, limit).is_arbitrary = self.usage.arbitrary
        context.name_as(name, function=False)
        # After 0 < a < b, b is positive in steps that do not mention a.
        if bound.op in ("lt", "le") and all(map(is_variable, bound.args)):
            small, large = bound.args
            lows = context.known(small, "low")
            if any(low.formula == make("gt", small, 0) and low.sentence is context.scopes.sentence for low in lows):
                self.add(make("gt", large, 0), Kind.HYPOTHESIS, large, "low")

    def _sort(self, formula: Node, subjects: tuple[Node, ...]) -> None:
        quality = formula.name or (formula.args[1].name if formula.args[1].op == "text" else "size")
        for x in subjects:
            limit = self._reuse(x) if quality in ("size", "vector") or formula.op == "property" else None
            if quality in ("size", "vector", "matrix"):
                self.context.end(x, self.lifetime, lambda old: old.slot in (*RANGES, "custom", "array"))
            self.add(formula, Kind.HYPOTHESIS, _running(x), ("sort", quality), limit)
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
                    name, self.lifetime, lambda old: not old.inherited and (is_sort(old) or old.slot in RANGES)
                )
            elif moment and formula.op == "eq" and self.origin.standing == "stated":
                limit = context.end(
                    name, self.lifetime, lambda old: old.slot == "law" and old.sentence is not context.scopes.sentence
                )
            slot = "law" if formula.op == "sim" else ("moment", formula.op, formula.args[0] if moment else None)
            recorder.add(formula, Kind.HYPOTHESIS, name, slot, limit)
            if recorder.usage.qualified and formula.op != "constant":
                self.add(has(name, "random"), Kind.NATURE, name)
                if formula.op == "sim" and self.usage.modelled and law is not None:
                    self.add(formula, Kind.NATURE, name, "density")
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


def is_sort(record: Record) -> bool:
    return record.is_sort


def _running(x: Node) -> Node:
    return family(x) if x.op == "index" and x.args[-1].op == "sym" and x.args[-1] in FAMILY_LETTERS else x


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
