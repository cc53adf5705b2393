"""Reading a note from start to end: a row for each relation sign, and a task for each claim."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from symverify.core.status import Status
from symverify.engine.step import Notice
from symverify.notes import cues, recording
from symverify.notes.context import Context, Kind, excludes
from symverify.notes.cues import Mood
from symverify.notes.descriptions import describe
from symverify.notes.directives import Directives
from symverify.notes.documents.model import Close, Document, Formula, Open
from symverify.notes.links import Link, Loose, is_missing, links, loose_end, read
from symverify.notes.names import members
from symverify.notes.roles import SUPPOSING, Keep, Role, bounded, is_plain, role
from symverify.notes.rounding import got_by_rounding
from symverify.notes.scopes import THEOREMS, Life
from symverify.notes.sentences import Sentence, sentences
from symverify.notes.tasks import Entry, Plan, Stance, Task, Wording
from symverify.notes.triage import hopeless
from symverify.syntax.latex import QUALIFIERS, Statement
from symverify.syntax.printer import plain
from symverify.syntax.tree import EULER, Node, make, num

_HEADING = re.compile(rf"^({'|'.join(THEOREMS)}|proof|example|definition|remark)\b[^.:,]{{0,40}}[.:]")
_NATURAL = re.compile(r"natural log|\bnats\b|log\w* (?:is|are) natural")
_BINARY = re.compile(r"\bin bits\b|base[ -](?:2|two)\b|binary log")
_JOINT = re.compile(r"[ ,]*(?:and|with)?[ ,]*(?:all|any|every|each)? ?")


def plan(document: Document) -> Plan:
    reader = _Reader()
    events = [*sentences(document.blocks), None]
    for event, following in pairwise(events):
        if isinstance(event, Open):
            reader.open(event)
        elif isinstance(event, Close):
            reader.context.scopes.close()
        elif event is not None:
            reader.sentence(event, following.text if isinstance(following, Sentence) else "")
    files = {document.file} | {block.source.file for block in document.blocks if isinstance(block, Formula)}
    reader.directives.finish(files)
    return Plan(tuple(reader.entries), tuple(reader.directives.notices))


@dataclass(slots=True)
class _Tone:
    """What the words of a sentence, and of those before it, mean for all its formulas."""

    sentence: Sentence
    disowned: bool
    solving: bool
    standing: bool
    tending: Node | None


class _Reader:
    def __init__(self) -> None:
        self.context = Context()
        self.directives = Directives(self.context)
        self.entries: list[Entry] = []
        self.loose: Loose | None = None
        self.previous = ""
        self.base: Node | None = None
        self.rounded: set[Node] = set()
        self.warned = self.hedged = Life(over=True)

    def open(self, scope: Open) -> None:
        self.context.scopes.open(scope)
        if scope.kind == "section":
            self.loose = None

    def sentence(self, sentence: Sentence, following: str) -> None:
        tone = self.tone(sentence, following)
        rows: dict[int, list[Entry]] = {}
        ruled = self.obey(sentence, 0, rows)
        terms = [_subject(read(formula, self.context.notation)) for formula in sentence.formulas]
        for description in describe(sentence.text, terms) if self.directives.off is None else ():
            mood = cues.mood_at(sentence.text, description.position, plain=True)
            recording.describe(self.context, description, self.life(mood, tone))
        # Directives speak of the next formula as written, so conditions move forward only where there are none.
        for number in range(len(terms)) if ruled else self.conditions_first(sentence):
            formula = sentence.formulas[number]
            covered = self.directives.covers(formula)
            rows.setdefault(number, []).extend(self.formula(number, tone) if covered is None else covered)
            self.obey(sentence, number + 1, rows)
        self.entries += [entry for number in sorted(rows) for entry in rows[number]]
        self.previous = sentence.text

    def obey(self, sentence: Sentence, number: int, rows: dict[int, list[Entry]]) -> bool:
        for before, directive in sentence.directives:
            if before == number:
                rows.setdefault(number - 1, []).extend(self.directives.obey(directive))
        return bool(sentence.directives or self.directives.pending)

    def tone(self, sentence: Sentence, following: str) -> _Tone:
        scopes, text = self.context.scopes, sentence.text
        if sentence.opens_paragraph:
            scopes.next_paragraph()
        scopes.next_sentence()
        if heading := _HEADING.match(text):
            scopes.begin(heading[1])
        self.base = EULER if _NATURAL.search(text) else num(2) if _BINARY.search(text) else self.base
        if cues.hints_at_structure(text):
            self.hedged = scopes.paragraph
        if cues.announces_mistake(text):
            self.warned = scopes.paragraph
        if not sentence.formulas:
            return _Tone(sentence, False, False, False, None)
        disowned = not self.warned.over or cues.shows_mistake(text, following) or any(map(cues.is_warning, scopes.titles))
        nodes = [s.node for formula in sentence.formulas if "to" in formula.text or "arrow" in formula.text for s in read(formula, self.context.notation)]
        tending = next((n for n in nodes if n is not None and n.op == "to" and n.args[0].op == "sym"), None)
        return _Tone(sentence, disowned, cues.is_solving(self.previous), cues.is_standing(text), tending)

    def life(self, mood: Mood, tone: _Tone) -> Life:
        scopes = self.context.scopes
        if tone.standing and mood is not Mood.LOCAL:
            return scopes.document
        return scopes.sentence if mood in (Mood.LOCAL, Mood.FOR, Mood.ASSERT) else scopes.passage

    def conditions_first(self, sentence: Sentence) -> list[int]:
        """The order in which to read the formulas: "F for x > 0, where c = 2" gives its conditions before F."""
        order: list[int] = []
        claim: int | None = None
        for number, formula in enumerate(sentence.formulas):
            nodes = [link for s in read(formula, self.context.notation) for i in range(len(s.signs)) if (link := s.step(i))]
            gap = sentence.text[sentence.position(number - 1) + 1 : sentence.position(number)] if number else ""
            is_condition = all(is_plain(node) or node.args[0].op == "call" for node in nodes)
            if claim is not None and is_condition and (cues.trails(gap) or (order[-1] != number - 1 and _JOINT.fullmatch(gap))):
                order.insert(order.index(claim), number)
            else:
                order.append(number)
                claim = number if nodes else claim if _JOINT.fullmatch(gap) else None
        return order

    def formula(self, number: int, tone: _Tone) -> list[Entry]:
        formula = tone.sentence.formulas[number]
        statements = read(formula, self.context.notation)
        found = list(links(formula, statements, self.loose))
        if formula.display or found:
            self.loose = loose_end(formula, statements) if formula.display or self.loose is None or any(s.signs and is_missing(s.sides[0]) for s in statements) else self.loose
        logical = any(statement.link in ("implies", "iff", "or", "label", "exists") for statement in statements)
        rows: list[tuple[int, Entry]] = []
        for statement in statements:
            chain = [link for link in found if link.statement is statement]
            if statement.link in QUALIFIERS:
                entries = [_final(link, Status.ASSUMED, "a condition") for link in chain]
                if not any(statement in other.conditions for other in statements):
                    self.condition(statement, self.context.scopes.sentence)
            else:
                entries = self.chain(statement, chain, number, tone, logical)
            rows += zip((statement.signs[link.position].span[0] for link in chain), entries, strict=True)
        return [entry for _, entry in sorted(rows, key=lambda row: row[0])]

    def condition(self, statement: Statement, life: Life) -> None:
        node = statement.node
        if node is None or not statement.signs:
            return
        if node.op in ("eq", "define") and role(self.context, node, Mood.WITH, later=False, solving=False).keep is Keep.DEFINITION:
            recording.define(self.context, node.args, Mood.WITH if statement.link == "where" else Mood.LOCAL)
        else:
            recording.suppose(self.context, node, self.context.scopes.passage if statement.link == "where" else life)

    def chain(self, statement: Statement, chain: list[Link], number: int, tone: _Tone, logical: bool) -> list[Entry]:
        context, text, place = self.context, tone.sentence.text, tone.sentence.position(number)
        local = Life()
        for condition in statement.conditions:
            self.condition(condition, local)
        if not chain and statement.node is not None and statement.node.op == "iid":
            recording.suppose(context, statement.node, context.scopes.passage)
        solving = logical or tone.solving or cues.is_solving(text[:place])
        hedged = self.hedged in (context.scopes.paragraph, context.scopes.last_paragraph) or any(
            c.node is None for c in statement.conditions
        ) or any(cues.hints_at_structure(w.lower()) or cues.trails(w.lower()) for w in statement.words)
        first = next((link.node for link in chain if link.node is not None), None)
        mood = cues.mood_at(text, place, plain=first is not None and is_plain(first)) if chain else Mood.NONE
        mood = Mood.SOLVE if statement.link == "label" and mood is not Mood.ASSERT and first is not None and is_plain(first) else mood
        later = bool(chain) and is_missing(statement.sides[0])
        roles: list[Role | None] = []
        for link in chain:
            found = None if link.node is None else role(context, link.node, mood, later=later, solving=solving)
            roles.append(found)
            later = later or found is None or found.stance is not None or statement.signs[link.position].op in ("eq", "define", "approx")
        entries = [self.entry(link, found, tone, hedged) for link, found in zip(chain, roles, strict=True)]
        local.over = True
        self.remember(chain, roles, mood, tone)
        return entries

    def entry(self, link: Link, found: Role | None, tone: _Tone, hedged: bool) -> Entry:
        if link.node is None or found is None:
            return _final(link, Status.UNREAD, link.problem)
        if found.stance is None:
            return _final(link, Status.ASSUMED, found.reason)
        claim = _as_limit(link.node, tone.tending)
        stance = Stance.DISOWNED if tone.disowned else found.stance
        snapshot, notation = self.context.snapshot(claim), self.context.notation
        if reason := hopeless(claim, snapshot):
            status = {Stance.DISOWNED: Status.IGNORED, Stance.TENTATIVE: Status.ASSUMED, Stance.RESTATED: Status.ASSUMED}.get(stance, Status.UNDECIDED)
            return _final(link, status, reason if status is Status.UNDECIDED else stance.value)
        names = {part.name + tail for part in claim.walk() if part.op == "sym" for tail in ("", "_")}
        wording = Wording(link.text, tuple(sorted(notation.functions & names)), tuple(sorted(notation.values & names)))
        rounded = tuple(dict.fromkeys(part for part in claim.walk() if part.op == "num" and part in self.rounded))
        self.rounded.update(got_by_rounding(claim))
        task = Task(claim, stance, snapshot, wording, hedged, rounded, self.base if "log" in claim.ops else None)
        return Entry(link.step, task, claim)

    def remember(self, chain: list[Link], roles: list[Role | None], mood: Mood, tone: _Tone) -> None:
        context = self.context
        limit = None if mood in SUPPOSING else context.scopes.conclusion
        for i, (link, found) in enumerate(zip(chain, roles, strict=True)):
            if link.node is None or found is None or (tone.disowned and found.stance is not None):
                continue
            if found.keep is Keep.DEFINITION:
                recording.define(context, _equal_sides(chain[i:]), Mood.DEFINE if link.node.op == "define" else mood, limit)
            elif found.keep is Keep.HYPOTHESIS:
                hypothesis = link.node
                if hypothesis.op == "eq" and len(sides := _equal_sides(chain[i:])) > 2:
                    hypothesis = make("eq", sides[0], sides[-1])
                self.suppose(link, hypothesis, self.life(mood, tone), limit)
            elif found.keep is Keep.DOUBT:
                recording.doubt(context, link.node)
            if link.node.op == "approx" and link.node.args[1].op == "num":
                self.rounded.add(link.node.args[1])

    def suppose(self, link: Link, hypothesis: Node, life: Life, limit: Life | None) -> None:
        context = self.context
        recording.suppose(context, hypothesis, life, limit)
        x = bounded(hypothesis) if hypothesis.op in ("lt", "le", "gt", "ge") and life is not context.scopes.sentence else None
        bounds = context.known(x, Kind.RANGE, context.scopes.sentence) if x is not None else []
        if clash := next((bound for bound in bounds[:-1] if excludes(bound, bounds[-1])), None):
            message = f"the text supposes both {plain(clash)} and {plain(bounds[-1])}; the later one is used"
            self.directives.notices.append(Notice(link.step.file, link.step.line, link.step.column, message))


def _final(link: Link, status: Status, message: str) -> Entry:
    return Entry(replace(link.step, status=status, message=message), None, None if status is Status.UNREAD else link.node)


def _equal_sides(chain: list[Link]) -> tuple[Node, ...]:
    sides: list[Node] = []
    for link in chain:
        if link.node is None or link.node.op not in ("eq", "define"):
            break
        sides += link.node.args[1:] if sides else link.node.args
    return tuple(sides)


def _as_limit(link: Node, tending: Node | None) -> Node:
    """With "as n \\to \\infty" beside it, an arrow is a limit."""
    if link.op != "to" or link.name or tending is None or tending.args[0] not in link.args[0].free or link == tending:
        return link
    return make("eq", make("limit", link.args[0], *tending.args), link.args[1])


def _subject(statements: tuple[Statement, ...]) -> Node | None:
    """The term that words beside this formula speak of: p in "probability 0 < p < 1"."""
    if not statements:
        return None
    sides = [side.node for side in statements[0].sides]
    return next((side for side in sides[:2] if side is not None and members(side)), sides[0])
