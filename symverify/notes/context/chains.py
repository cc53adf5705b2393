"""One chain of a formula: the role of each link, its task if it is a claim, and what later steps learn from it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symverify.core.status import Status
from symverify.engine.step import Notice
from symverify.notes.context.claim_tasks import Claims, Draft
from symverify.notes.context.defining import define, is_value
from symverify.notes.context.gathering import gather
from symverify.notes.context.idioms import as_limit, by_partials, without_dots
from symverify.notes.context.induction import is_instance, is_of_one_value
from symverify.notes.context.lines import Line, Lines, implicit_variables, joined, subscripts_of
from symverify.notes.context.links import Link, is_missing
from symverify.notes.context.recording import Recorder
from symverify.notes.context.redefined_signs import Signs
from symverify.notes.context.roles import BOUND, DEFINITION, HYPOTHESIS, INSTANCE, REMARK, Keep, Role, role
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.solved_equations import solved_by
from symverify.notes.context.stated_ranges import excludes
from symverify.notes.context.store import Context, Record
from symverify.notes.context.theorems import Theorems
from symverify.notes.densities.density_notation import density_of
from symverify.notes.judge.rounding import got_by_rounding
from symverify.notes.names import (
    MOMENTS,
    PROBABILITY_OPERATORS,
    bounded,
    head,
    is_closed,
    is_initial,
    is_plain,
    is_quantity,
    is_signature,
    name_of,
)
from symverify.notes.prose.grammar import SUPPOSING, Mood, Usage
from symverify.notes.support import Origin, Standing
from symverify.notes.tasks import Entry, Kind, Stance, Task, Wording
from symverify.syntax.latex import Statement
from symverify.syntax.printer import plain
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, Node, all_of, make, ordered

_CLAIMS = COMPARISONS | {"approx", "propto", "sim", "to", "property", "indep"}
# In a long book every short decimal has come from rounding somewhere.
_RECENT_ROUNDINGS = 8
# Books give these laws different parameters, and say which in words.
_UNSETTLED_LAWS = ("Exponential", "Gamma", "Geometric", "NegativeBinomial", "Uniform", "Bernoulli")
_PARAMETRISING = re.compile(r"densit|trials|failures|discrete|integers|coded")


@dataclass(frozen=True, slots=True)
class Setting:
    """How a formula is used. `lead` holds the words of its sentence up to it, and `tail` those after it.

    `cites` are the references of the sentence, and `tending` is an arrow such as n → ∞ beside it. `previous` is
    the sentence before, and `interval` is the one in "F on [0, 1]".
    """

    usage: Usage
    wording: Wording
    lead: str
    tail: str
    cites: tuple[str, ...]
    tending: Node | None
    previous: Lifetime
    interval: Node | None = None


class Chains:
    """`entries` holds the rows so far. Those of claims are filled in from their drafts at the end."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.lines = Lines(context)
        self.claims = Claims(context, self.lines)
        self.theorems = Theorems(context, self.lines, self.claims)
        self.signs = Signs(context.scopes)
        self.entries: list[Entry] = []
        self.notices: list[Notice] = []
        self._rounded: deque[Node] = deque(maxlen=_RECENT_ROUNDINGS)

    def finish(self, first_row: int) -> list[Entry]:
        for draft in (draft for draft in self.claims.drafts if draft.row >= first_row):
            self.entries[draft.row] = draft.entry()
        return self.entries[first_row:]

    def read(self, statement: Statement, chain: list[Link], setting: Setting) -> None:
        local = Lifetime()
        for condition in statement.conditions:
            self.condition(condition, local)
        if not chain and statement.node is not None and statement.node.op in ("iid", "property"):
            Recorder(self.context, setting.usage).suppose(statement.node)
        setting = _within(statement, setting)
        if setting.usage.denied:
            self.entries += [link.final(Status.IGNORED, "its sentence denies it") for link in chain]
        elif chain:
            self._chain(statement, chain, setting)
        local.over = True

    def condition(self, statement: Statement, lifetime: Lifetime) -> None:
        """A qualifier inside a formula. What "where" brings in outlasts it."""
        node, lasts = statement.node, statement.link == "where"
        if node is None or not statement.signs:
            return
        usage = Usage(Mood.WHERE if lasts else Mood.LOCAL, qualified=statement.link == "exists")
        recorder = Recorder(self.context, usage, until=None if lasts else lifetime)
        if role(self.context, node, Mood.WHERE, later=False).keep is Keep.DEFINITION:
            define(recorder, node.args)
        else:
            recorder.suppose(node)

    def _chain(self, statement: Statement, chain: list[Link], setting: Setting) -> None:
        first, roles = len(self.entries), self._roles(statement, chain, setting)
        drafts: list[Draft] = []
        lines: list[Line] = []
        for position, (link, found) in enumerate(zip(chain, roles, strict=True)):
            row = first + position
            if link.node is None or found is None:
                self.entries.append(link.final(Status.UNREAD, link.problem))
                continue
            self.entries.append(link.final(Status.ASSUMED, found.reason))
            draft = self._draft(chain, position, found, setting, lines)
            drafts += [draft] if draft is not None else []
            is_fact_only = found.keep is Keep.HYPOTHESIS and is_plain(link.node)
            if found.keep is Keep.DEFINITION and not is_initial(link.node.args[0]):
                is_fact_only = is_value(Recorder(self.context, setting.usage), link.node)
            if found.keep is not Keep.NOTHING and not is_fact_only:
                lines += self._line(link.node, row, found, draft, setting)
        self.claims.drafts += drafts
        # Nothing is recorded until now, so that no link is proved from a later one.
        for position, found in enumerate(roles):
            if found is not None and (node := chain[position].node) is not None:
                standing: Standing = next(
                    (line.origin.standing for line in lines if first + position in line.origin.rows), "stated"
                )
                self._record(
                    node,
                    chain[position:],
                    found,
                    setting,
                    Origin(range(first + position, first + len(chain)), standing),
                )
        self._keep(chain, drafts, lines, first)

    def _keep(self, chain: list[Link], drafts: list[Draft], links: list[Line], first: int) -> None:
        for line in links:  # what the chain itself has bound is not bound anew
            line.clock = self.context.clock
        lines = self.theorems.state(drafts, [*_whole(links), *reversed(links)])
        self.lines.add(lines)
        labelled: dict[str, list[Line]] = {}
        for position, link in enumerate(chain):
            for label in link.statement.signs[link.position].labels:
                upto = [line for line in links if line.origin.rows[0] <= first + position]
                labelled[label] = [*_whole(upto), *upto[-1:]]
        for label, found in labelled.items():
            self.lines.label(label, found)

    def _roles(self, statement: Statement, chain: list[Link], setting: Setting) -> list[Role | None]:
        mood, is_shown = setting.usage.mood, setting.wording.display
        scopes = self.context.scopes
        later, in_theorem = is_missing(statement.sides[0]), scopes.in_theorem
        is_concluded = in_theorem and (
            mood is Mood.ASSERT or (mood in (Mood.NONE, Mood.SINCE) and is_shown and self.theorems.is_concluding)
        )
        roles: list[Role | None] = []
        for link in chain:
            op = statement.signs[link.position].op
            found = None if link.node is None else role(self.context, link.node, mood, later=later)
            # A theorem displays a bound, a probability or a mean only to conclude it, unless it says otherwise.
            is_result = (
                in_theorem and is_shown and mood is Mood.NONE and link.node is not None and _is_result(link.node)
            )
            if found is not None and found.stance is None and op != "define":
                if statement.link == "label":  # after H_0:, "m = 0" is one of several cases
                    found = REMARK
                elif found.keep in (Keep.DEFINITION, Keep.HYPOTHESIS) and (is_concluded or is_result):
                    found = Role(Keep.LINE, Stance.ASSERTED)
                elif link.node is not None and is_instance(link.node, setting.usage, scopes):
                    found = INSTANCE
            elif (
                found is not None and in_theorem and (found.stance is Stance.RESTATED or (is_shown and found is BOUND))
            ):
                found = Role(Keep.LINE, Stance.ASSERTED)
            elif found is not None and found.stance in (Stance.PLAIN, Stance.TENTATIVE) and scopes.in_definition:
                found = Role(found.keep, reason="a part of a definition")
            roles.append(found)
            # In 0 < x < 1 and in a supposed a <= b <= c, the second link is no more a claim than the first.
            later = later or not (found is not None and found.stance is None and op in INEQUALITIES)
        return roles

    def _draft(
        self, chain: list[Link], position: int, found: Role, setting: Setting, earlier: list[Line]
    ) -> Draft | None:
        """None if the link is no claim. `earlier` are the links before it."""
        link, row, usage = chain[position], len(self.entries) - 1, setting.usage
        assert link.node is not None
        stance, posed = found.stance, None
        if found is DEFINITION and not usage.reported:
            # The sentence that gives the solutions of an equation is the last about it.
            sentence = self.context.scopes.sentence
            unsolved = [line for line in self.lines.recent() if line.solved in (None, sentence)]
            if solved := solved_by(link.node, usage.mood, setting.lead, unsolved):
                solved[1].solved = sentence
                stance, posed = Stance.SOLVED, solved[0]
            elif link.node.op == "eq" and usage.mood not in SUPPOSING and self._may_follow(link.node):
                stance = Stance.NAMING
        elif found is HYPOTHESIS and usage.mood not in SUPPOSING and self._has_derived_law(link.node):
            stance = Stance.TENTATIVE
        if stance is None:
            self._rounded += link.node.args[1:] if link.node.op == "approx" else ()
            return None
        claim = as_limit(without_dots(by_partials(link.node)), setting.tending)
        sign = self.signs.own_in(link.text)
        if sign or claim.op not in _CLAIMS:
            reason = f"the text gives {sign} a meaning of its own" if sign else "this sign has no meaning here"
            self.entries[row] = link.final(*stance.unproved(reason))
            return None
        before, after = (chain[i].node if 0 <= i < len(chain) else None for i in (position - 1, position + 1))
        task = Task(
            claim, stance, (), self._wording(link, claim, setting, is_last=link is chain[-1]), before, after, posed
        )
        draft = self.claims.draft(row, link.step, task)
        stated = {record.formula for record in draft.records if record.kind is not Kind.QUALIFIED}
        if (
            claim.free
            and not stated.isdisjoint((claim, make("define", *claim.args[:2])))
            and not self.context.scopes.in_theorem
        ):
            self.entries[row] = link.final(Status.ASSUMED, "a hypothesis, repeated")
            return None
        self._rounded += got_by_rounding(claim)
        if not any("log" in formula.ops for formula in (claim, *(fact.formula for fact in draft.facts))):
            draft.task = replace(task, wording=replace(task.wording, base=None))
        if posed is None and not is_closed(claim):
            cites = (*link.statement.signs[link.position].cites, *setting.cites)
            cited = self.lines.cited(cites)
            own = [
                replace(line, origin=line.origin._replace(standing=_guarded(line)))
                for line in (*_whole(earlier), *earlier[-1:])
            ]
            self.claims.support(draft, cited, [*self.lines.recent(), *own], _is_in_force)
        return draft

    def _may_follow(self, equation: Node) -> bool:
        """Whether an equation that could be a definition has anything to be proved from."""
        left, right = equation.args
        if right.op == "matrix" and is_quantity(left) and left.free <= right.free:  # it names its own blocks
            return False
        is_name = is_quantity(left) or is_signature(left)
        return not is_name or self.lines.mentions(left) or (not is_quantity(left) and head(left).free <= right.free)

    def _has_derived_law(self, link: Node) -> bool:
        """Whether it gives a moment of something that an earlier line has a law for."""
        return link.op == "eq" and link.args[0].op in MOMENTS and bool(self.lines.laws(link.args[0]))

    def _wording(self, link: Link, claim: Node, setting: Setting, *, is_last: bool) -> Wording:
        notation, names = (
            self.context.notation,
            {p.name + tail for p in claim.walk() if p.op == "sym" for tail in ("", "_")},
        )
        return replace(
            setting.wording,
            text=link.text,
            functions=tuple(sorted(notation.functions & names)),
            values=tuple(sorted(notation.values & names)),
            rounded=tuple(dict.fromkeys(part for part in claim.walk() if part.op == "num" and part in self._rounded)),
            variables=_variables_of(link.statement.sides[0].node),
            unit=setting.wording.unit if is_last else "",
        )

    def _line(self, node: Node, row: int, found: Role, draft: Draft | None, setting: Setting) -> list[Line]:
        context, usage = self.context, setting.usage
        node = make("eq", *node.args) if node.op == "define" else node
        if node.op not in _CLAIMS or len(node.args) != 2:
            return []
        is_supposed = found.keep in (Keep.HYPOTHESIS, Keep.INSTANCE)
        is_stated = (is_supposed or found.keep is Keep.DEFINITION) and (draft is None or draft.task.posed is not None)
        if found.keep is Keep.DEFINITION and usage.mood not in SUPPOSING:
            is_new_name = is_quantity(node.args[0]) or is_signature(node.args[0])
            is_stated = (
                is_stated
                and not self.theorems.is_concluded(node.args[0])
                and (is_new_name or usage.mood is not Mood.ASSERT)
            )
        is_loose = (usage.qualified and found.keep is not Keep.DEFINITION) or usage.reported
        origin = Origin((row,), "guarded" if is_loose else "stated" if is_stated else "claimed")
        records = draft.records if draft is not None else gather(context, [node])
        records = [record for record in records if not record.inherited]
        is_posed = found.keep is Keep.EQUATION
        variables = frozenset() if is_posed else implicit_variables(node, records)
        scopes, lifetime = context.scopes, context.scopes.passage
        if found is INSTANCE:
            scopes.pin(variables, briefly=not scopes.in_proof)
        elif found.keep is Keep.HYPOTHESIS and is_of_one_value(node, usage, scopes):
            scopes.pin(variables if scopes.in_proof else variables & subscripts_of(node), briefly=not scopes.in_proof)
        if found.keep is not Keep.DEFINITION or node.args[0].op == "call":
            variables = frozenset() if usage.particular else variables - scopes.pinned
        if found.keep is Keep.LINE:
            variables |= node.free & usage.over
        elif found.keep is Keep.DEFINITION:
            records = [record for record in records if record.name != name_of(node.args[0])]
            # "Take x = x_k" speaks of one k.
            variables &= node.args[0].free
        if found.keep is Keep.HYPOTHESIS:
            lifetime = Recorder(context, usage).lifetime
            # "If f(x) > 0" speaks of one x.
            variables = frozenset() if usage.mood is Mood.LOCAL and not context.scopes.in_theorem else variables
            variables |= node.free & usage.over if usage.universal else frozenset()
            records = [record for x in ordered(variables) for record in self._ranges(x)]
        line = Line(node, origin, [] if is_posed else records, lifetime, context.clock, variables, posed=is_posed)
        line.supposed_in = scopes.sentence if is_supposed else None
        return [line]

    def _ranges(self, x: Node) -> list[Record]:
        """What this sentence supposes of a variable."""
        sentence = self.context.scopes.sentence
        return [
            r
            for r in self.context.records(x)
            if r.sentence is sentence and r.kind is Kind.HYPOTHESIS and r.formula.op != "forall"
        ]

    def _record(self, node: Node, rest: list[Link], found: Role, setting: Setting, origin: Origin) -> None:
        context, usage, sides = self.context, setting.usage, _equal_sides(rest)
        if usage.reported and usage.mood not in SUPPOSING:
            return
        if found.keep is Keep.DEFINITION:
            usage = usage._replace(mood=Mood.DEFINE) if node.op == "define" else usage
            record = define(Recorder(context, usage, origin=origin), sides)
            if record is not None and setting.interval is not None and is_signature(sides[0]):
                record.domain = make("in", sides[0].args[1], setting.interval)
        elif found.keep is Keep.HYPOTHESIS:
            hypothesis = make("eq", sides[0], sides[-1]) if len(sides) > 2 else node
            if (
                node.op == "sim"
                and node.args[1].name in _UNSETTLED_LAWS
                and _PARAMETRISING.search(setting.lead + setting.tail)
            ):
                usage = usage._replace(qualified=True)
            variables = hypothesis.free & usage.over if usage.universal and not is_plain(node) else frozenset()
            for x in ordered(variables):
                ranges = (record.formula for record in self._ranges(x) if record.name == x)
                hypothesis = make("forall", hypothesis, x, all_of(ranges))
            Recorder(context, usage, origin=Origin(origin.rows[:1])).suppose(hypothesis)
            self._warn_of_clash(rest[0], hypothesis, usage)
        if found.keep in (Keep.DEFINITION, Keep.HYPOTHESIS):
            self.claims.afterthought(node, origin.rows[0], (context.scopes.sentence, setting.previous))

    def _warn_of_clash(self, link: Link, hypothesis: Node, usage: Usage) -> None:
        x = bounded(hypothesis) if hypothesis.op in INEQUALITIES and usage.mood is Mood.SUPPOSE else None
        sentence = self.context.scopes.sentence
        bounds = [
            r.formula for r in self.context.latest if r.sentence is sentence and x is not None and r.name == name_of(x)
        ]
        for bound in (bound for bound in bounds[:-1] if excludes(bound, bounds[-1]) and not usage.qualified):
            message = f"the text supposes both {plain(bound)} and {plain(bounds[-1])}; the later one is used"
            self.notices.append(Notice(link.step.file, link.step.line, link.step.column, message))


def _within(statement: Statement, setting: Setting) -> Setting:
    """In the light of what the formula itself says of this statement."""
    usage, wording = setting.usage, setting.wording
    if any(condition.node is None for condition in statement.conditions) or statement.link == "or":
        usage, wording = usage._replace(qualified=True), replace(wording, qualified=True)
    if any(condition.link == "forall" for condition in statement.conditions):
        usage = usage._replace(universal=True)
    return replace(setting, usage=usage, wording=wording)


def _is_result(link: Node) -> bool:
    return link.op in INEQUALITIES or (link.op == "eq" and link.args[0].op in PROBABILITY_OPERATORS)


def _is_in_force(record: Record) -> bool:
    """A range whose sentence has ended is a condition again. An inherited meaning is still the meaning."""
    return record.visible and not (record.lifetime.over and record.kind in (Kind.HYPOTHESIS, Kind.VALUE))


def _guarded(line: Line) -> Standing:
    """An earlier link with a slip would carry a false one after it."""
    return "stated" if line.origin.standing == "stated" else "guarded"


def _whole(links: Sequence[Line]) -> list[Line]:
    """What the last unbroken run of links says of its ends."""
    start = len(links) - 1
    while start > 0 and links[start - 1].formula.args[1] == links[start].formula.args[0]:
        start -= 1
    run = links[max(start, 0) :]
    standings = {line.origin.standing for line in run}
    given = [line.origin.rows[0] for line in run if line.origin.standing == "stated"]
    origin = Origin([line.origin.rows[0] for line in run], "guarded" if "guarded" in standings else "claimed", given)
    records = list(dict.fromkeys(record for line in run for record in line.records))
    variables = frozenset().union(*(line.variables for line in run))
    return [
        replace(run[-1], formula=formula, origin=origin, records=records, variables=variables & formula.free, forms={})
        for formula in (joined([line.formula for line in run]) if run else ())
    ]


def _variables_of(start: Node | None) -> tuple[Node, ...]:
    """The t of l(t), p(t | y) and log p(t | y)."""
    while start is not None and start.op in ("log", "neg"):
        start = start.args[0]
    density = density_of(start) if start is not None else None
    values = (slot.args[-1] for slot in density.subjects if slot.args and slot.key[0] != "(") if density else ()
    return tuple(x for x in values if x.op == "sym")


def _equal_sides(chain: list[Link]) -> tuple[Node, ...]:
    sides: list[Node] = []
    for link in chain:
        if link.node is None or link.node.op not in ("eq", "define"):
            break
        sides += link.node.args[1:] if sides else link.node.args
    return tuple(sides)
