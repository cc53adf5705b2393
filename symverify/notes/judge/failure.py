"""A step that was not proved, with what the rules of evidence ask about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product

from symverify.budget import spend
from symverify.core.parts import free_in
from symverify.core.verdict import Verdict
from symverify.notes.judge.content import keeps_content
from symverify.notes.judge.edits import RENAMING, SLIGHT, Edit, edits
from symverify.notes.judge.effort import LOOK, unmatched
from symverify.notes.judge.readings import CONSTANT
from symverify.notes.judge.rewritings import relation_of, rewritings
from symverify.notes.judge.setting import Attempt, Setting
from symverify.notes.tasks import Fact, Kind, Reach, Source, Stance, Task
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex
from symverify.syntax.tree import FALSE, INEQUALITIES, Node, make, ordered

_SHORT = 36
_MOST_PROOFS = 2
_BY_CASES = frozenset({"min", "max", "abs", "sign", "piecewise", "indicator"})


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a rule has against a step. It is `certain` if the step is false whatever the text says."""

    weak: bool = False
    verdict: Verdict | None = None
    used: tuple[Fact, ...] = ()
    hint: str = ""
    certain: bool = False
    message: str = ""
    repair: Edit | None = None


@dataclass(frozen=True)
class Failure:
    """`setting` has all that the text says in general, and `evaluated` the values of its example too, if they apply."""

    task: Task
    setting: Setting
    attempt: Attempt
    evaluated: tuple[Setting, Attempt] | None = None
    _guesses: dict[tuple[str, int], list[Edit]] = field(default_factory=dict)
    _proved: dict[Node, bool] = field(default_factory=dict)
    _views: dict[tuple[Node, Node], list[Setting]] = field(default_factory=dict)

    @cached_property
    def fails(self) -> bool:
        """Whether it fails in the models, if perhaps only for want of a hypothesis."""
        seems = self.setting.sieve.holds(self.setting.expanded)
        return seems is False or (
            seems is None and self.attempt.verdict.undefined == FALSE and bool(self.setting.needs)
        )

    @cached_property
    def inherits(self) -> bool:
        """Whether what it says in full depends on a meaning or a law from another passage, or in other parameters."""
        signatures = [fact.formula.args[0] for fact in self.setting.facts if fact.formula.op == "define"]
        if any(_is_reparametrized(part, signature) for signature in signatures for part in self.task.claim.walk()):
            return True
        inherited = [fact for fact in self.setting.facts if fact.reach is Reach.INHERITED]
        if self.task.wording.qualified and not self.setting.expanded.ops.isdisjoint(_BY_CASES):
            return any(fact.source is not Source.CONVENTION for fact in inherited)
        return any(fact.formula.op in ("define", "sim", "eq") for fact in inherited)

    @cached_property
    def holds_in_another_letter(self) -> bool:
        """Whether it is true up to a constant in a letter of its right side other than those it was read in."""
        claim, wording = self.setting.claim, self.setting.wording
        if claim.op != "propto" and CONSTANT not in claim.free:
            return False
        letters = ordered(claim.args[1].free - {CONSTANT, *wording.variables})
        others = (Setting(claim, self.setting.facts, replace(wording, variables=(x,))) for x in letters)
        return any(other.sieve.holds(other.expanded) for other in others)

    @cached_property
    def relations(self) -> list[tuple[Fact, Node]]:
        """Each line that is a comparison, and that comparison without its conditions."""
        found = [(fact, relation_of(fact.formula)) for fact in self.task.facts if fact.kind is Kind.LINE]
        return [(line, relation) for line, relation in found if relation.op in ("eq", *INEQUALITIES)]

    @cached_property
    def explaining_lines(self) -> list[Fact]:
        """One line with which the step holds in the models, or else all, if it holds with them together."""
        claim, usable = (
            self.setting.claim,
            [(line, r) for line, r in self.relations if r.op == "eq" or self.task.claim.op != "eq"],
        )
        for line, relation in usable:
            if any(other.sieve.holds(other.expanded) for other in self.under(relation)):
                return [line]
        parts = set(claim.walk())
        together = [
            r.args if r.args[0] in parts or r.args[1] not in parts else r.args[::-1] for _, r in usable if r.op == "eq"
        ]
        together = [(old, new) for old, new in together if old.free and old not in new.walk()]
        other = (
            self.with_terms(claim, together[::-1])
            if sum(old in parts for old, _ in together) and len(together) > 1
            else None
        )
        return [line for line, _ in usable] if other is not None and other.sieve.holds(other.expanded) else []

    def under(self, relation: Node, claim: Node | None = None) -> list[Setting]:
        """The step with one side of the relation in place of the other, or with the relation solved for a letter."""
        if (key := (relation, claim or self.setting.claim)) not in self._views:
            found = (self.with_terms(key[1], [pair]) for pair in rewritings(*key))
            self._views[key] = [setting for setting in found if setting is not None]
        return self._views[key]

    def with_terms(self, claim: Node, pairs: Sequence[Sequence[Node]]) -> Setting | None:
        """The claim with the second term of each pair in place of the first."""
        replaced = {old for old, _ in pairs}
        facts = [
            f
            for f in self.setting.facts
            if f.kind is not Kind.TERM and (f.formula.op != "define" or f.formula.args[0] not in replaced)
        ]
        terms = [Fact(make("define", *pair), Kind.TERM, Source.FORMULA, Reach.ARGUMENT) for pair in pairs]
        try:
            return Setting(claim, facts + terms, self.setting.wording)
        except InputError:
            return None

    def seems(self, link: Node | None) -> bool | None:
        """Whether another relation between the terms of this chain holds in the models."""
        other = None if link is None else self.setting.varied(link)
        return None if other is None else other.sieve.holds(other.expanded)

    def to_offer(self, repair: Edit) -> Edit | None:
        """The repair of the side that is wrong, if that can be told. Each side is worked out from the one before it."""
        before = self.task.before
        if before is None or self.seems(before):
            return repair if repair.side or before is None else None
        if not repair.side or (other := next(self.guesses(SLIGHT, sides=(0,)), None)) is None:
            return repair
        mends_both = self.seems(before.with_args([before.args[0], other.claim.args[0]]))
        return self.repair(SLIGHT, sides=(0,)) if mends_both else None

    def mends(
        self, kinds: Sequence[str], setting: Setting | None = None, sides: Sequence[int] = (1, 0)
    ) -> Iterator[Edit]:
        """The edits that seem to make the step hold, and keep its content."""
        setting = setting or self.setting
        claim = setting.claim
        if lone := len(unmatched(setting.expanded)):
            kinds = [kind for kind in kinds if kind in RENAMING and lone <= 2]
        for edit in edits(claim, kinds, _copied(claim), sides, setting.expanded):
            spend(20)
            if edit.claim.args[0] != edit.claim.args[1] and setting.sieve.holds(full := setting.in_full(edit.claim)):
                is_vacuous = all(side.free for side in claim.args) and not any(
                    abs(a) > 1e-12 for a, _ in setting.sieve.sides(full)
                )
                if not is_vacuous and keeps_content(claim, edit, self._known):
                    yield edit

    @cached_property
    def _known(self) -> frozenset[Node]:
        """The symbols of which the text says something. A step that it only mentions may bring in any."""
        is_asserted = self.task.stance in (Stance.LINK, Stance.ASSERTED)
        return free_in(*(fact.formula for fact in self.task.facts), *[self.task.claim] * (not is_asserted))

    def guesses(self, kinds: Sequence[str], sides: Sequence[int] = (1, 0)) -> Iterator[Edit]:
        """The likeliest edits that seem to mend the step: slight ones first, and the right side first."""
        groups = [[kind for kind in kinds if (kind in SLIGHT) == slight] for slight in (True, False)]
        for group, side in product(groups, sides):
            for kind in group:
                if (kind, side) not in self._guesses:
                    self._guesses[kind, side] = list(islice(self.mends([kind], sides=[side]), _MOST_PROOFS))
                yield from self._guesses[kind, side]

    def repair(self, kinds: Sequence[str], sides: Sequence[int] = (1, 0)) -> Edit | None:
        """The likeliest edit after which the step is proved. What stops one proof mostly stops them all."""
        for edit in islice(self.guesses(kinds, sides), _MOST_PROOFS):
            if edit.claim not in self._proved:
                self._proved[edit.claim] = self.proves(edit.claim).proved
            if self._proved[edit.claim]:
                return edit
        return None

    def proves(self, claim: Node, lines: Sequence[Fact] = ()) -> Attempt:
        return self.setting.varied(claim).attempt(2 * LOOK, lines)


def _is_reparametrized(call: Node, signature: Node) -> bool:
    """After l(m, s) = ..., authors write l(m, s^2) for the same function of the variance."""
    is_same = call.op == signature.op == "call" and call.args[0] == signature.args[0] and len(call.args) > 2
    return is_same and any(a == p**2 for a, p in zip(call.args[1:], signature.args[1:], strict=False))


def _copied(claim: Node) -> frozenset[Node]:
    """What stands on both sides of a long step alike is no place to look."""
    left, right = (Counter(part for part in side.walk() if part.size > 2 and part.op != "neg") for side in claim.args)
    return frozenset(part for part in left if claim.size > _SHORT and left[part] == right[part])


def how_it_fails(claim: Node, verdict: Verdict | None = None) -> str:
    if verdict is not None and verdict.undefined is not None:
        return "a term is undefined"
    if claim.op in ("eq", "approx"):
        return "the two sides differ"
    if claim.op == "propto":
        return "the two sides are not proportional"
    return "the inequality fails" if claim.op in ("lt", "le", "gt", "ge") else "this is false"


def hint(edit: Edit | None) -> str:
    """The corrected side, or the smallest part of a long one that shows where the edit is."""
    if edit is None:
        return ""
    shown = edit.claim if edit.new == edit.claim else edit.claim.args[edit.side]
    if shown.size > _SHORT:
        around = [p for p in shown.walk() if p.size > edit.new.size + 2 and any(q is edit.new for q in p.walk())]
        shown = min(around, key=lambda part: part.size, default=shown)
    return f"did you mean {latex(shown)}{' on the left' * (not edit.side)}? With that the step is proved."
