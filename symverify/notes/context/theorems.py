"""A theorem's conclusions are claims. They rest on the lines of its proof, and serve as lemmas only outside it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symverify.core.parts import free_in
from symverify.documents.document import Open
from symverify.notes.context.claim_tasks import Claims, Draft
from symverify.notes.context.lines import Line, Lines
from symverify.notes.context.scopes import THEOREMS, Lifetime
from symverify.notes.context.store import MEANINGS, Context, Record, filed_under
from symverify.notes.support import Outline
from symverify.notes.tasks import Kind, Stance


@dataclass(slots=True, eq=False)
class _Theorem:
    """`clock` is the context's when the proof begins. It is `concluding` once its hypotheses have been given."""

    title: str
    lifetime: Lifetime
    conclusions: list[Draft] = field(default_factory=list)
    lemmas: list[Line] = field(default_factory=list)
    proof: list[Line] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    clock: int = 0
    concluding: bool = False


class Theorems:
    def __init__(self, context: Context, lines: Lines, claims: Claims) -> None:
        self.context, self.lines, self.claims = context, lines, claims
        self._by_lifetime: dict[Lifetime, _Theorem] = {}
        self._labelled: dict[str, Lifetime] = {}

    def open(self, scope: Open, references: list[str]) -> None:
        """`references` are those of its title, as in "Proof of Lemma 2"."""
        answered = next((self._labelled[key] for key in references if key in self._labelled), None)
        lifetime = self.context.scopes.open(scope, answered)
        if scope.kind in THEOREMS:
            self._by_lifetime[lifetime] = theorem = _Theorem(f"{scope.kind} {scope.title}".strip(), lifetime)
            if label := scope.label:
                self._labelled[label] = lifetime
                self.lines.label(label, theorem.lemmas)
        elif lifetime in self._by_lifetime:
            self._by_lifetime[lifetime].clock = self.context.clock

    def close(self) -> None:
        scope, lifetime = self.context.scopes.stack[-1]
        if (theorem := self._by_lifetime.get(lifetime)) is not None and scope.kind in THEOREMS:
            self.lines.add(theorem.lemmas)
            if not theorem.conclusions:
                self._set_aside_last(theorem)
        elif theorem is not None:
            for conclusion in theorem.conclusions:
                self._conclude(theorem, conclusion)
        self.context.scopes.close()

    def _set_aside_last(self, theorem: _Theorem) -> None:
        """A theorem concludes something. If all of it was read as definitions, its proof may not use the last."""
        meanings = [r for r in self.context.latest if r.lifetime is theorem.lifetime and r.kind in MEANINGS]
        for record in meanings[-1:]:
            record.kind = Kind.QUALIFIED
        self.lines.leave(lambda line: any(line.origin.rows[0] in record.origin.rows for record in meanings[-1:]))

    @property
    def _current(self) -> _Theorem | None:
        return self._by_lifetime.get(self.context.scopes.passage)

    @property
    def is_concluding(self) -> bool:
        return self._current is not None and self._current.concluding

    def begin_conclusions(self) -> None:
        if self._current is not None and self.context.scopes.in_theorem:
            self._current.concluding = True

    @property
    def start(self) -> int:
        """The context's clock when this proof began, or else 0."""
        return 0 if self._current is None else self._current.clock

    def is_concluded(self, name: object) -> bool:
        """Whether this is in the proof of a theorem that says what the name equals."""
        theorem = self._current
        return theorem is not None and any(draft.task.claim.args[0] == name for draft in theorem.conclusions)

    def state(self, drafts: list[Draft], lines: list[Line]) -> list[Line]:
        """The claims and lines of a statement. The result holds the lines that may be used at once."""
        if (theorem := self._current) is None:
            return lines
        if not self.context.scopes.in_theorem:
            theorem.rows += [draft.row for draft in drafts if draft.task.stance.is_firm]
            theorem.proof += (line for line in reversed(lines) if line.supposed_in is None)
            return lines
        theorem.conclusions += [draft for draft in drafts if draft.task.stance.is_firm]
        remarks = {draft.row for draft in drafts if draft.task.stance is Stance.TENTATIVE}
        for line in (line for line in lines if not remarks.issuperset(line.origin.claims)):
            line.lemma = True
            theorem.lemmas.append(line)
        return [line for line in lines if not line.lemma]

    def _conclude(self, theorem: _Theorem, conclusion: Draft) -> None:
        """The proof may name new things, but what it supposes is a condition of its lines."""
        claim = conclusion.task.claim
        stated = claim.free | free_in(*(record.formula for record in conclusion.records))

        def is_given(record: Record) -> bool:
            if record.number <= theorem.clock:
                return record.visible or record in conclusion.records
            is_new = record.visible and stated.isdisjoint(filed_under(record.name)[:1])
            return is_new and record.kind in (Kind.DEFINITION, Kind.VALUE)

        ranked = sorted(theorem.proof, key=lambda line: len({*line.formula.args} & {*claim.args}))[::-1]
        before = set(conclusion.facts)
        self.claims.support(conclusion, [], ranked, is_given)
        # The proof's own choices hold to its end, whatever the conclusion looks like.
        for fact in [fact for fact in conclusion.facts if fact.kind is Kind.VALUE and fact not in before]:
            conclusion.facts[replace(fact, kind=Kind.DEFINITION)] = conclusion.facts.pop(fact)

    def outlines(self) -> tuple[Outline, ...]:
        theorems = (theorem for theorem in self._by_lifetime.values() if theorem.conclusions)
        return tuple(Outline(t.title, [draft.row for draft in t.conclusions], t.rows) for t in theorems)
