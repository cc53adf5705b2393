"""Reading a note from start to end: a row for each relation sign, and a task for each claim."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symverify.core.parts import free_in
from symverify.core.status import Status
from symverify.documents.document import Block, Close, Document, Formula, Open
from symverify.notes.context.case_reach import Cases
from symverify.notes.context.chains import Chains, Setting
from symverify.notes.context.defining import define
from symverify.notes.context.described_symbols import notice_arrays, record_description
from symverify.notes.context.directives import Directives
from symverify.notes.context.idioms import as_definition, pointwise, relabelled
from symverify.notes.context.links import Loose, links, loose_end, read
from symverify.notes.context.recording import Recorder
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import Context
from symverify.notes.names import head, is_plain, is_signature, members
from symverify.notes.prose import grammar, lexicon
from symverify.notes.prose.descriptions import describe
from symverify.notes.prose.grammar import Mood, Parse, Shape, Usage
from symverify.notes.prose.sentences import MARK, Sentence, sentences
from symverify.notes.rules.form import faults
from symverify.notes.rules.passage import Passage
from symverify.notes.tasks import Entry, Kind, Plan, Source, Wording
from symverify.syntax import latex
from symverify.syntax.latex import QUALIFIERS, Statement
from symverify.syntax.tree import EULER, Node, make

_LAW_LIKE = re.compile(r" ?(?:[A-Z]|\\(?:math|text|operator)).*[])] ?")
_TYPED_NUMBER = re.compile(r"\(\d+(?:\.\d+)?[a-z]?\)")
# What follows spells out the hypothesis before it, and is no consequence.
_GLOSS = re.compile(r"(?:^\W*|([,;(] ?))(?:that is|i\.e\.)(?!.*\b(?:then|so|hence|thus|therefore)\b)")
_HYPOTHETICAL = (Mood.SUPPOSE, Mood.CHOOSE, Mood.LOCAL)
Parsed = list[tuple[Statement, ...]]


Event = Sentence | Open | Close


def plan(document: Document) -> Plan:
    reader = Reader()
    for event, following in events(document.blocks):
        reader.take(event, following)
    return reader.finish(document)


def events(blocks: tuple[Block, ...]) -> Iterator[tuple[Event, Sentence]]:
    """Each with the sentence that follows it, which is empty if none does."""
    for event, following in pairwise([*sentences(blocks), Sentence()]):
        yield event, following if isinstance(following, Sentence) else Sentence()


class Reader:
    """All its state can be pickled, so that reading can be resumed from a copy."""

    def __init__(self) -> None:
        self.context = Context()
        self.directives = Directives(self.context)
        self.chains = Chains(self.context)
        self.cases = Cases(self.chains)
        self.passages: list[Passage] = []
        self.heading = ""
        self.loose: Loose | None = None
        self.base: Node | None = None
        self.noise: Node | None = None
        self.among_matrices = False
        self.labelled: frozenset[Node] = frozenset()
        self.warned = Lifetime(over=True)
        self.first_row = self.first_passage = 0

    @property
    def rows(self) -> int:
        return len(self.chains.entries)

    def take(self, event: Event, following: Sentence) -> None:
        if isinstance(event, Open):
            self.heading = event.title.lower() if event.kind == "section" else self.heading
            self.chains.theorems.open(event, following.references if event.title else [])
        elif isinstance(event, Close):
            self.chains.theorems.close()
        else:
            self.sentence(event, following.text)

    def start_afresh(self) -> None:
        """Leave the rows so far out of the plan. The others keep their numbers."""
        self.first_row, self.first_passage = self.rows, len(self.passages)

    def finish(self, document: Document) -> Plan:
        files = {document.file} | {block.source.file for block in document.blocks if isinstance(block, Formula)}
        self.directives.finish(files)
        notices = (*self.directives.notices, *self.chains.notices)
        entries = (*self.chains.finish(self.first_row), *map(Entry, faults(self.passages, self.first_passage)))
        return Plan(entries, notices, self.chains.theorems.outlines())

    def sentence(self, sentence: Sentence, following: str) -> None:
        scopes, text = self.context.scopes, sentence.text
        previous = scopes.sentence
        scopes.next_sentence(new_paragraph=sentence.opens_paragraph)
        self.cases.enter(sentence)
        self.among_matrices |= "matri" in text
        is_analytic = self.base is None and any("e^" in f.text or "\\exp" in f.text for f in sentence.formulas)
        self.base = lexicon.base_of_logarithms(text, [f.text for f in sentence.formulas]) or (
            EULER if is_analytic else self.base
        )
        if not sentence.formulas and len(text) < 40 and grammar.is_warning(text):
            self.warned = scopes.paragraph
        self.obey(sentence, 0)
        if sentence.formulas:
            self.formulas(sentence, following, previous)
        self.cases.finish(sentence)

    def obey(self, sentence: Sentence, number: int) -> None:
        for directive in (directive for before, directive in sentence.directives if before == number):
            self.chains.entries += self.directives.obey(directive)

    def formulas(self, sentence: Sentence, following: str, previous: Lifetime) -> None:
        self.context.place = sentence.formulas[0].extent[0]
        parsed = [read(formula, self.context.notation) for formula in sentence.formulas]
        terms = list(map(_subject, sentence.formulas, parsed))
        parse = Parse(sentence.text, list(map(_shape, sentence.formulas, parsed)))
        sides = [s.node for each in parsed for statement in each for s in statement.sides if s.node]
        self.context.mention(free_in(*sides))
        self.noise = next((side.args[-1] for side in sides if _ends_in_noise(side)), self.noise)
        titles = (f"{scope.kind} {scope.title}" for scope, _ in self.context.scopes.stack[-2:])
        parse.reported |= grammar.is_retort(following) or not self.warned.over or any(map(grammar.is_warning, titles))
        self.chains.signs.notice(sentence)
        described = self.prose(parse, terms) if self.directives.off is None else set()
        over = frozenset(x for n in parse.quantified() if (term := terms[n]) is not None for x in members(term))
        usages = [parse.usage(sentence.position(n), described)._replace(over=over) for n in range(len(parsed))]
        if (gloss := _GLOSS.search(sentence.text)) and self._gave_property(previous if gloss[1] is None else None):
            for n in (n for n in range(len(parsed)) if sentence.position(n) > gloss.start()):
                usages[n] = usages[n]._replace(mood=Mood.SUPPOSE) if usages[n].mood is Mood.ASSERT else usages[n]
        cites = (*sentence.references, *_TYPED_NUMBER.findall(sentence.text))
        scopes = self.context.scopes
        passages = [
            Passage(
                *(formula, statements, sentence.text, sentence.position(number), self.heading),
                *(scopes.passage, scopes.in_theorem, usages[number].mood is Mood.ASSERT),
                conditional=any(clause.mood in _HYPOTHETICAL for clause in parse.clauses),
            )
            for number, (formula, statements) in enumerate(zip(sentence.formulas, parsed, strict=True))
        ]
        self.passages += passages
        # A directive speaks of the next formula as written.
        ruled = sentence.directives or self.directives.pending
        for number in range(len(parsed)) if ruled else _conditions_first(parse, usages):
            formula, usage, place = sentence.formulas[number], usages[number], sentence.position(number)
            covered = self.directives.covers(formula)
            passages[number].silenced = (
                covered is not None or self.directives.silences(passages[number]) or usage.denied
            )
            if covered is not None:
                self.chains.entries += covered
            elif parse.shapes[number] is not Shape.TERM or formula.display:
                lead, tail = sentence.text[:place], sentence.text[place + 1 :]
                after = terms[number + 1] if re.match(rf",? on {MARK}", tail) else None
                interval = after if after is not None and after.op == "interval" else None
                flags = formula.display, usage.qualified, usage.reported
                wording = Wording("", (), (), self.base, (), (), *flags, lexicon.unit(tail))
                self.formula(formula, Setting(usage, wording, lead, tail, cites, _tending(parsed), previous, interval))
            self.obey(sentence, number + 1)

    def _gave_property(self, sentence: Lifetime | None) -> bool:
        """Whether this sentence, by default the current one, supposed something such as convexity in words."""
        sentence = sentence or self.context.scopes.sentence
        return any(r.sentence is sentence and r.formula.op == "property" for r in self.context.latest)

    def prose(self, parse: Parse, terms: list[Node | None]) -> set[int]:
        """Record what the words say. The result holds the formulas of which they say something that is understood."""
        context, descriptions = self.context, list(describe(parse, terms, self.noise))
        described = {number for each in descriptions if each.facts for number in each.numbers}
        for number in parse.quantified():
            for x in members(terms[number] or EULER):
                lifetime = Recorder(context, Usage(Mood.LOCAL)).lifetime
                context.end(x, lifetime, lambda old: old.kind is Kind.VALUE)
        picked = (terms[number] for number in parse.picked())
        context.scopes.pin(frozenset(x for x in picked if x is not None and x.op == "sym"))
        for each in descriptions:
            usage = parse.usage(each.start, described, each.end)
            record_description(Recorder(context, usage, Source.PROSE), each)
            self.labelled |= free_in(*(n.args[0].args[0] for n in each.natures if n.args[1].name == "a label"))
        return described

    def _as_meant(self, link: Node) -> Node:
        return pointwise(relabelled(link, self.labelled), self.context.notation.functions)

    def formula(self, formula: Formula, setting: Setting) -> None:
        # A function that was defined earlier in this sentence may change how the formula is read.
        statements = read(formula, self.context.notation)
        found = list(links(formula, statements, self.loose if formula.display else None))
        found = [link._replace(node=link.node and self._as_meant(link.node)) for link in found]
        if formula.display:
            self.loose = loose_end(formula, statements)
        if any(map(_is_logical, statements)) and setting.usage.mood is not Mood.SUPPOSE:
            setting = replace(setting, usage=setting.usage._replace(mood=Mood.POSE))
        recorder = Recorder(self.context, Usage())
        if (mapping := as_definition(statements)) is not None:
            define(Recorder(self.context, Usage(Mood.DEFINE)), mapping)
        for statement in statements:
            chain = [link for link in found if link.statement is statement]
            for term in (side.node for side in statement.sides if side.node is not None):
                notice_arrays(recorder, term, among_matrices=self.among_matrices)
            if (
                (node := statement.node)
                and node.op == "eq"
                and is_signature(node.args[1])
                and node.args[1].args[0] == node.args[0]
            ):
                recorder.nature(make("define", *node.args))
            if statement.link not in QUALIFIERS:
                self.chains.read(statement, chain, setting)
                continue
            self.chains.entries += [link.final(Status.ASSUMED, "a condition") for link in chain]
            if not any(statement in other.conditions for other in statements):
                self.chains.condition(statement, self.context.scopes.sentence)


def _conditions_first(parse: Parse, usages: list[Usage]) -> list[int]:
    """The order in which to read the formulas: "F for x > 0, since G" gives its condition and its reason before F."""
    order: list[int] = []
    main: int | None = None
    for number, (shape, usage) in enumerate(zip(parse.shapes, usages, strict=True)):
        is_reason = usage.mood in (Mood.SINCE, Mood.LOCAL) or (
            usage.mood in grammar.SUPPOSING and shape in grammar.PLAIN
        )
        if main is not None and shape is not Shape.TERM and is_reason and parse.trails(main, number):
            order.insert(order.index(main), number)
        else:
            order.append(number)
            main = main if shape is Shape.TERM else number
    return order


def _shape(formula: Formula, statements: tuple[Statement, ...]) -> Shape:
    relations = [statement.step(i) for statement in statements for i in range(len(statement.signs))]
    if not relations:
        is_statement = any(s.node is not None and s.node.op in ("iid", "property") for s in statements)
        return Shape.RANGE if is_statement else Shape.TERM
    is_simple = all(
        link is None or is_plain(link) or (link.op == "eq" and link.args[0].op == "call") for link in relations
    )
    if formula.display or not is_simple:
        return Shape.RELATION
    return Shape.VALUE if relations[0] is not None and relations[0].op in ("eq", "define") else Shape.RANGE


def _ends_in_noise(side: Node) -> bool:
    return side.op == "add" and side.args[-1].op == "index" and head(side.args[-1]).name.endswith("epsilon")


def _is_logical(statement: Statement) -> bool:
    """An arrow between two equations means "so"."""
    signs = [sign.op for sign in statement.signs]
    return statement.link in ("implies", "iff", "or", "exists") or signs[:3] == ["eq", "to", "eq"]


def _tending(parsed: Parsed) -> Node | None:
    arrows = (s.node for statements in parsed for s in statements if s.signs and s.signs[0].op == "to")
    return next((node for node in arrows if node is not None and node.op == "to" and node.args[0].op == "sym"), None)


def _subject(formula: Formula, statements: tuple[Statement, ...]) -> Node | None:
    """The term that words beside this formula speak of: p in "probability 0 < p < 1"."""
    sides = [side.node for side in statements[0].sides] if statements else [None]
    if len(sides) == 1 and _LAW_LIKE.fullmatch(formula.text):
        drawn = latex.read(f"X \\sim {formula.text}")[0].node
        if drawn is not None and drawn.op == "sim" and drawn.args[1].op == "law":
            return drawn.args[1]
    if statements and any(sign.op == "maps" for sign in statements[0].signs[:1]) and sides[0] is not None:
        return sides[0].args[0] if sides[0].op == "tuple" else sides[0]
    is_equation = bool(statements) and any(sign.op == "eq" for sign in statements[0].signs[:1])
    return next((side for side in sides[: 1 if is_equation else 2] if side is not None and members(side)), sides[0])
