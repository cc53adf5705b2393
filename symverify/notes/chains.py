"""One chain of a formula: the role of each link, its task if it is a claim, and what the context learns from it."""

from collections import deque
from dataclasses import dataclass, replace

from symverify.core.parts import coordinates
from symverify.core.status import Status
from symverify.engine.step import Notice
from symverify.notes import cues, mistakes, phrases, recording
from symverify.notes.context import Context, Kind, excludes
from symverify.notes.conventions import variables
from symverify.notes.cues import Mood
from symverify.notes.equations import Equations
from symverify.notes.idioms import as_limit, by_partials, without_dots
from symverify.notes.links import Link, is_missing
from symverify.notes.names import CHANCE
from symverify.notes.nouns import is_parametrised_otherwise
from symverify.notes.roles import DEFINITION, REMARK, SUPPOSING, Keep, Role, bounded, is_plain, role
from symverify.notes.rounding import got_by_rounding
from symverify.notes.scenarios import Scenarios
from symverify.notes.scopes import Life
from symverify.notes.snapshots import snapshot
from symverify.notes.supports import Supports
from symverify.notes.tasks import Entry, Snapshot, Stance, Task, Wording
from symverify.notes.tone import Tone
from symverify.notes.triage import hopeless
from symverify.syntax.latex import Statement
from symverify.syntax.printer import plain
from symverify.syntax.tree import Node, make

_ORDERS = frozenset({"lt", "le", "gt", "ge"})
# In a long book every short decimal has come from rounding somewhere.
_RECENT_ROUNDINGS = 8


@dataclass(frozen=True, slots=True)
class Setting:
    """A formula stands at `place` in a sentence whose first one stands at `start`.

    It is `logical` if its statements are joined by ⇒, ⇔ or "or". `tending` is an arrow such as n → ∞ beside it.
    """

    tone: Tone
    start: int
    place: int
    tending: Node | None
    logical: bool = False


class Chains:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.notices: list[Notice] = []
        self.scenarios, self.supports = Scenarios(context), Supports(context)
        self._equations = Equations(context.scopes)
        self._rounded: deque[Node] = deque(maxlen=_RECENT_ROUNDINGS)

    def read(self, statement: Statement, chain: list[Link], setting: Setting) -> tuple[list[Entry], list[Role | None]]:
        context = self.context
        local = Life()
        for condition in statement.conditions:
            self.condition(condition, local)
        if not chain and statement.node is not None and statement.node.op == "iid":
            recording.suppose(context, statement.node, context.scopes.passage)
        mood = _mood(statement, chain, setting)
        roles = self._roles(statement, chain, mood, setting)
        # Every task is made before anything is recorded, so that no link is proved from another of its own chain.
        entries = [self._entry(link, found, setting) for link, found in zip(chain, roles, strict=True)]
        if roles[:1] == [DEFINITION] and not setting.tone.disowned:
            entries[0] = self._solution(chain[0], mood, setting) or entries[0]
        for link, found in zip(chain[:1], roles, strict=False):
            if link.node is not None and found is not None and not setting.tone.disowned:
                self._equations.notice(link.node, is_equation=found.keep in (Keep.DOUBT, Keep.HYPOTHESIS))
        is_open = cues.is_left_open(setting.tone.text, setting.place)
        for position, found in enumerate(roles):
            if found is not None and not (setting.tone.disowned and found.stance is not None) and not is_open:
                self._remember(chain[position:], found, mood, setting.tone)
        local.over = True
        return entries, roles

    def condition(self, statement: Statement, life: Life) -> None:
        """A qualifier inside a formula. What "where" brings in outlasts it."""
        context, node, lasts = self.context, statement.node, statement.link == "where"
        if node is None or not statement.signs:
            return
        if role(context, node, Mood.WITH, later=False, solving=False).keep is Keep.DEFINITION:
            recording.define(context, node.args, Mood.WITH if lasts else Mood.LOCAL, life)
        else:
            recording.suppose(context, node, context.scopes.passage if lasts else life)

    def _roles(self, statement: Statement, chain: list[Link], mood: Mood, setting: Setting) -> list[Role | None]:
        announced = setting.logical or bool(phrases.SOLVING.search(setting.tone.text, 0, setting.place))
        solving = announced or (setting.tone.solving and any(sign.op == "eq" for sign in statement.signs[:1]))
        later = bool(chain) and is_missing(statement.sides[0])
        roles: list[Role | None] = []
        for link in chain:
            found = None if link.node is None else role(self.context, link.node, mood, later=later, solving=solving)
            # After a label such as H_0:, "m = 0" is one of several cases.
            found = (
                REMARK
                if found is not None
                and found.stance is None
                and statement.link == "label"
                and statement.signs[link.position].op != "define"
                else found
            )
            roles.append(found)
            # In 0 < x < 1 and in a supposed a <= b <= c, the second link is no more a claim than the first.
            is_range = found is not None and found.stance is None and statement.signs[link.position].op in _ORDERS
            later = later or not is_range
        return roles

    def _entry(self, link: Link, found: Role | None, setting: Setting) -> Entry:
        if link.node is None or found is None:
            return link.final(Status.UNREAD, link.problem)
        if link.node.op == "approx" and found.stance is None:
            self._rounded.append(link.node.args[1])
        if found.stance is None:
            return link.final(Status.ASSUMED, found.reason)
        claim, stance = (
            as_limit(without_dots(by_partials(link.node)), setting.tending),
            _stance(found.stance, link, setting),
        )
        context, notation = snapshot(self.context, claim), self.context.notation
        if context.values and setting.tone.has_numbers(setting.start, setting.place):
            context = replace(context, values_are_near=False)
        said = (*context.stated, *context.presumed, *context.rewrites)
        if claim.free and (claim in said or (claim.op == "eq" and make("define", *claim.args) in said)):
            return link.final(Status.ASSUMED, "a hypothesis, repeated")
        if (
            reason := hopeless(claim, context)
            or self.scenarios.doubt(claim, context)
            or self.supports.doubt(claim, context)
        ):
            return link.final(*stance.unproved(reason))
        names = {part.name + tail for part in claim.walk() if part.op == "sym" for tail in ("", "_")}
        wording = Wording(link.text, tuple(sorted(notation.functions & names)), tuple(sorted(notation.values & names)))
        rounded = tuple(dict.fromkeys(part for part in claim.walk() if part.op == "num" and part in self._rounded))
        self._rounded.extend(got_by_rounding(claim))
        logarithms = any("log" in formula.ops for formula in (claim, *context.stated, *context.declared))
        base = setting.tone.base if logarithms else None
        hedged = _is_hedged(claim, context, setting.tone.hints)
        in_a_case = claim.op == "eq" and stance is not Stance.LINK and phrases.SPECIAL_CASE.match(setting.tone.text)
        restricted = setting.tone.restricted or bool(in_a_case)
        customs, arguments = setting.tone.customs, _variables_of(link.statement.sides[0].node)
        task = Task(claim, stance, context, wording, hedged, rounded, base, restricted, customs, arguments)
        return Entry(link.step, task, claim)

    def _solution(self, link: Link, mood: Mood, setting: Setting) -> Entry | None:
        node = link.node
        if node is None or (posed := self._equations.solved_by(node, mood, setting.tone.text[: setting.place])) is None:
            return None
        context = snapshot(self.context, posed.at(node.args[1]))
        singled_out = bool(phrases.SINGLED_OUT.search(setting.tone.text, 0, setting.place))
        return Entry(link.step, Task(node, Stance.SOLVED, context, restricted=singled_out, posed=posed), node)

    def _remember(self, rest: list[Link], found: Role, mood: Mood, tone: Tone) -> None:
        context, node, sides = self.context, rest[0].node, _equal_sides(rest)
        life = tone.life(mood, context.scopes)
        limit = None if mood in SUPPOSING else context.scopes.conclusion
        if node is not None and found.keep is Keep.DEFINITION:
            recording.define(context, sides, Mood.DEFINE if node.op == "define" else mood, life, limit)
        elif node is not None and found.keep is Keep.DOUBT:
            recording.doubt(context, node)
        elif node is not None and found.keep is Keep.HYPOTHESIS:
            if node.op == "sim" and is_parametrised_otherwise(node.args[1], tone.text, context.nouns):
                node = make("random", node.args[0])
            hypothesis = make("eq", sides[0], sides[-1]) if len(sides) > 2 else node
            universal = phrases.UNIVERSAL.search(tone.text) or any(
                c.link == "forall" for c in rest[0].statement.conditions
            )
            recording.suppose(context, recording.for_all(context, hypothesis) if universal else hypothesis, life, limit)
            if not context.scopes.is_brief(life):
                self._warn_of_clash(rest[0], hypothesis)

    def _warn_of_clash(self, link: Link, hypothesis: Node) -> None:
        x = bounded(hypothesis) if hypothesis.op in _ORDERS else None
        bounds = self.context.known(x, Kind.RANGE, self.context.scopes.sentence) if x is not None else []
        for bound in (bound for bound in bounds[:-1] if excludes(bound, bounds[-1])):
            message = f"the text supposes both {plain(bound)} and {plain(bounds[-1])}; the later one is used"
            self.notices.append(Notice(link.step.file, link.step.line, link.step.column, message))


def _variables_of(start: Node | None) -> tuple[Node, ...]:
    """The t of l(t), p(t | y) and log p(t | y)."""
    while start is not None and start.op in ("log", "neg"):
        start = start.args[0]
    arguments = start.args[1:] if start is not None and start.op == "call" and start.args[0].op != "prime" else ()
    firsts = (argument.args[0] if argument.op == "given" else argument for argument in arguments)
    return tuple(x for first in firsts for x in coordinates(first) if x.op == "sym")


def _mood(statement: Statement, chain: list[Link], setting: Setting) -> Mood:
    first = next((link.node for link in chain if link.node is not None), None)
    if first is None:
        return Mood.NONE
    mood = cues.mood_at(setting.tone.text, setting.place, plain=is_plain(first))
    return Mood.WISH if statement.link == "label" and mood is not Mood.ASSERT else mood


def _stance(stance: Stance, link: Link, setting: Setting) -> Stance:
    if setting.tone.disowned or mistakes.denies(setting.tone.text, setting.place):
        return Stance.DISOWNED
    statement = link.statement
    words = [setting.tone.text[: setting.place + 30], *(word.lower() for word in statement.words)]
    unread = any(condition.node is None for condition in statement.conditions) or any(
        map(phrases.TRAILING.match, words[1:])
    )
    loose = (
        link.node is not None
        and bool(variables(link.node))
        and (unread or setting.tone.inexact or any(map(phrases.INEXACT.search, words)))
    )
    return Stance.TENTATIVE if loose and stance is not Stance.RESTATED else stance


def _equal_sides(chain: list[Link]) -> tuple[Node, ...]:
    sides: list[Node] = []
    for link in chain:
        if link.node is None or link.node.op not in ("eq", "define"):
            break
        sides += link.node.args[1:] if sides else link.node.args
    return tuple(sides)


def _is_hedged(claim: Node, context: Snapshot, hints: frozenset[str]) -> bool:
    """Whether the text hints at a hypothesis that could bear on the claim and is not in its context."""
    facts = context.stated + context.declared
    if not claim.ops & CHANCE or any(fact.op in ("indep", "iid") or fact.name == "iid" for fact in facts):
        hints -= {"independence"}
    if any(fact.op == "in" and fact.args[1].name == "symmetric" for fact in facts):
        hints -= {"symmetry"}
    return bool(hints)
