"""Reading a note from start to end: a row for each relation sign, and a task for each claim."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symverify.core.status import Status
from symverify.documents.model import Close, Document, Formula, Open
from symverify.notes import cues, phrases, recording
from symverify.notes.chains import Chains, Setting
from symverify.notes.context import Context, Kind
from symverify.notes.descriptions import both, describe, minimizers
from symverify.notes.directives import Directives
from symverify.notes.glosses import Glosses
from symverify.notes.links import Loose, is_missing, links, loose_end, read
from symverify.notes.names import is_signature, members
from symverify.notes.nouns import dependent, functions, lapsed, natures, nouns
from symverify.notes.roles import EQUATION, is_plain
from symverify.notes.rules.form import faults
from symverify.notes.rules.passage import Passage
from symverify.notes.sentences import Sentence, sentences
from symverify.notes.tasks import Entry, Plan, Stance
from symverify.notes.tone import Narration, Tone
from symverify.notes.turns import Turns
from symverify.syntax import latex
from symverify.syntax.latex import QUALIFIERS, Statement
from symverify.syntax.tree import ZERO, Node

_LAW_LIKE = re.compile(r" ?(?:[A-Z]|\\(?:math|text|operator)).*[])] ?")
_NEW_CLAUSE = re.compile(r"\b(?:note|notice|observe|recall|so|then|hence|thus)\b")
# So many lines on, a formula no longer reads as the correction of another.
_RETRACTION = 5
_JOINT = re.compile(r"[ ,]*(?:and|with)?[ ,]*(?:all|any|every|each)? ?")


def plan(document: Document) -> Plan:
    reader = _Reader()
    for event, following in pairwise([*sentences(document.blocks), None]):
        if isinstance(event, Open):
            reader.turns.section(event.title)
            reader.heading = event.title.lower() if event.kind == "section" else reader.heading
            if event.kind == "section":
                reader.context.nouns |= lapsed(reader.context.nouns)
            reader.context.scopes.open(event)
        elif isinstance(event, Close):
            reader.context.scopes.close()
        elif event is not None:
            reader.sentence(event, following.text if isinstance(following, Sentence) else "")
    files = {document.file} | {block.source.file for block in document.blocks if isinstance(block, Formula)}
    reader.directives.finish(files)
    entries = (*_retracted(reader.entries), *map(Entry, faults(reader.passages)))
    return Plan(entries, (*reader.directives.notices, *reader.chains.notices))


def _retracted(entries: list[Entry]) -> Iterator[Entry]:
    """A claim may be a mistake on show, if the next few lines start afresh from the same left side."""
    for number, entry in enumerate(entries):
        task = entry.task
        if task is not None and any(_corrects(later, entry) for later in entries[number + 1 : number + 4]):
            entry = replace(entry, task=replace(task, stance=Stance.DISOWNED))
        yield entry


def _corrects(later: Entry, entry: Entry) -> bool:
    tasks = [task for task in (entry.task, later.task) if task and task.stance in (Stance.PLAIN, Stance.ASSERTED)]
    if len(tasks) < 2 or later.step.file != entry.step.file:
        return False
    first, second = (task.claim for task in tasks)
    is_near = 0 < later.step.first_line - entry.step.last_line <= _RETRACTION
    is_rival = first.op == second.op == "eq" and first.args[0] == second.args[0] and first != second
    return is_near and is_rival and first.args[0].size > 3 and second.args[1] != ZERO


class _Reader:
    def __init__(self) -> None:
        self.context = Context()
        self.narration = Narration(self.context.scopes)
        self.directives = Directives(self.context)
        self.chains = Chains(self.context)
        self.turns = Turns(self.context)
        self.glosses = Glosses(self.context.scopes)
        self.entries: list[Entry] = []
        self.passages: list[Passage] = []
        self.heading = ""
        self.loose: Loose | None = None

    def sentence(self, sentence: Sentence, following: str) -> None:
        tone = self.narration.tone(sentence, following)
        rows = {-1: self.obey(sentence, 0)}
        parsed = [read(formula, self.context.notation) for formula in sentence.formulas]
        terms = list(map(_subject, sentence.formulas, parsed))
        self.turns.enter(sentence, terms)
        self.chains.scenarios.enter(sentence)
        self.chains.supports.notice(tone.text, terms)
        if parsed and self.directives.off is None:
            self.prose(tone, terms)
            stated = (s.node for statements in parsed for s in statements if s.node is not None)
            for fact in (*natures(tone.text, terms), *dependent(stated)):
                section = self.context.scopes.section
                self.context.add(fact, Kind.NATURE, fact.args[0], section, limit=section)
        self.glosses.notice(sentence, terms)
        tending = _tending(parsed)
        # A directive speaks of the next formula as written.
        ruled = sentence.directives or self.directives.pending
        passages = [
            Passage(formula, statements, sentence.text, sentence.position(number), self.heading)
            for number, (formula, statements) in enumerate(zip(sentence.formulas, parsed, strict=True))
        ]
        self.passages += passages
        for number in range(len(parsed)) if ruled else _conditions_first(sentence, parsed):
            formula = sentence.formulas[number]
            covered = self.directives.covers(formula)
            passages[number].silenced = covered is not None or self.directives.silences(passages[number])
            if covered is None:
                covered = self.formula(formula, Setting(tone, sentence.position(0), sentence.position(number), tending))
                covered = self.glosses.review(covered, sentence, number, following)
            rows[number] = covered + self.obey(sentence, number + 1)
        self.entries += [entry for number in sorted(rows) for entry in rows[number]]

    def obey(self, sentence: Sentence, number: int) -> list[Entry]:
        due = [directive for before, directive in sentence.directives if before == number]
        return [entry for directive in due for entry in self.directives.obey(directive)]

    def prose(self, tone: Tone, terms: list[Node | None]) -> None:
        self.context.nouns.update(nouns(tone.text, terms))
        for name in functions(tone.text, terms):
            self.context.name_as(name, function=True)
        for description in (*describe(tone.text, terms), *both(tone.text, terms), *minimizers(tone.text, terms)):
            mood = cues.mood_at(tone.text, description.position, plain=True)
            recording.describe(self.context, description, tone.life(mood, self.context.scopes))

    def formula(self, formula: Formula, setting: Setting) -> list[Entry]:
        # A function that was defined earlier in this sentence may change how the formula is read.
        statements = read(formula, self.context.notation)
        found = list(links(formula, statements, self.loose))
        if formula.display or (found and is_missing(found[0].statement.sides[0])):
            self.loose = loose_end(formula, statements)
        elif found:
            self.loose = None
        setting, entries = replace(setting, logical=any(map(_is_logical, statements))), []
        for statement in statements:
            chain = [link for link in found if link.statement is statement]
            recording.notice_arrays(self.context, statement, among_matrices=self.narration.among_matrices)
            if statement.link not in QUALIFIERS:
                rows, roles = self.chains.read(statement, chain, setting)
                entries += rows
                self.narration.after_equation |= any(
                    found is EQUATION and sign.op == "eq" for found, sign in zip(roles, statement.signs, strict=True)
                )
                continue
            entries += [link.final(Status.ASSUMED, "a condition") for link in chain]
            if not any(statement in other.conditions for other in statements):
                self.chains.condition(statement, self.context.scopes.sentence)
        return entries


def _conditions_first(sentence: Sentence, parsed: list[tuple[Statement, ...]]) -> list[int]:
    """The order in which to read the formulas: "F for x > 0, where c = 2" gives its conditions before F."""
    order: list[int] = []
    claim: int | None = None
    for number, statements in enumerate(parsed):
        gap = sentence.text[sentence.position(number - 1) + 1 : sentence.position(number)] if number else ""
        relations = [link for s in statements for i in range(len(s.signs)) if (link := s.step(i)) is not None]
        is_condition = all(is_plain(link) or (link.op == "eq" and link.args[0].op == "call") for link in relations)
        follows = phrases.TRAILING.match(gap) or (bool(order) and order[-1] != number - 1 and _JOINT.fullmatch(gap))
        is_about_claim = claim is not None and _uses_name(relations, parsed[claim])
        if claim is not None and is_condition and follows and not is_about_claim and not _NEW_CLAUSE.search(gap):
            order.insert(order.index(claim), number)
        else:
            order.append(number)
            claim = number if relations else None
    return order


def _is_logical(statement: Statement) -> bool:
    """An arrow between two equations means "so"."""
    signs = [sign.op for sign in statement.signs]
    return statement.link in ("implies", "iff", "or", "exists") or signs[:3] == ["eq", "to", "eq"]


def _uses_name(relations: list[Node], statements: tuple[Statement, ...]) -> bool:
    """Whether this is "f(t) = ..., with f'(t) = ...", where the second formula follows from the first."""
    left = statements[0].sides[0].node
    slopes = (part for link in relations for part in link.args[0].walk() if part.op == "prime")
    return left is not None and is_signature(left) and any(slope.args[0] == left.args[0] for slope in slopes)


def _tending(parsed: list[tuple[Statement, ...]]) -> Node | None:
    arrows = (s.node for statements in parsed for s in statements if s.signs and s.signs[0].op == "to")
    return next((node for node in arrows if node is not None and node.op == "to" and node.args[0].op == "sym"), None)


def _subject(formula: Formula, statements: tuple[Statement, ...]) -> Node | None:
    """The term that words beside this formula speak of: p in "probability 0 < p < 1"."""
    sides = [side.node for side in statements[0].sides] if statements else [None]
    if len(sides) == 1 and _LAW_LIKE.fullmatch(formula.text):
        drawn = latex.read(f"X \\sim {formula.text}")[0].node
        if drawn is not None and drawn.op == "sim" and drawn.args[1].op == "law":
            return drawn.args[1]
    is_equation = bool(statements) and any(sign.op == "eq" for sign in statements[0].signs[:1])
    return next((side for side in sides[: 1 if is_equation else 2] if side is not None and members(side)), sides[0])
