"""The `symverify:` comments of a note."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from symverify.core.status import Status
from symverify.documents.document import Directive, Formula
from symverify.engine.step import Notice, Place
from symverify.notes.context.gathering import declared, gather
from symverify.notes.context.links import Link, links, read
from symverify.notes.context.store import Context
from symverify.notes.names import contains, is_signature, is_variable, name_of
from symverify.notes.rules.form import faults
from symverify.notes.rules.passage import Passage
from symverify.notes.tasks import Entry, Fact, Kind, Reach, Source, Stance, Task, Wording
from symverify.syntax import latex
from symverify.syntax.errors import InputError
from symverify.syntax.latex import Statement
from symverify.syntax.printer import plain
from symverify.syntax.tree import Node, conjuncts, is_formula, make

_NAMES = ("assume", "check", "expect-false", "ignore", "off", "on")
_STANCES = {"check": Stance.CHECKED, "expect-false": Stance.EXPECTED_FALSE}


class Directives:
    """`pending` waits for the next formula that has a relation sign, and `off` for an `on`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.notices: list[Notice] = []
        self.pending: Directive | None = None
        self.off: Directive | None = None
        self._silenced = 0
        self._assumed: list[tuple[Directive, tuple[Node, ...]]] = []

    def obey(self, directive: Directive) -> Iterator[Entry]:
        name, formula = directive.name, directive.formula
        if name not in _NAMES:
            close = get_close_matches(name.lower(), _NAMES, 1)
            self.warn(
                directive,
                f"unknown directive {name!r}: "
                + (f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(_NAMES)}"),
            )
        elif name == "assume" and formula is None:
            self.warn(directive, "assume needs a formula")
        elif name == "assume" and formula is not None:
            self.assume(directive, formula)
        elif name in _STANCES and formula is not None:
            yield from self.demand(directive, formula, in_text=False)
        elif name in ("off", "on"):
            self.switch(directive)
        else:
            self.finish_pending()
            self.pending = directive

    def warn(self, directive: Directive, message: str) -> None:
        self.notices.append(directive.notice(message))

    def switch(self, directive: Directive) -> None:
        if (directive.name == "on") != (self.off is not None):
            self.warn(directive, f"unused directive: checking is already {directive.name}")
            return
        if self.off is not None and not self._silenced:
            self.warn(self.off, "unused directive: there is no step between off and on")
        self.off, self._silenced = directive if directive.name == "off" else None, 0

    def assume(self, directive: Directive, formula: Formula) -> None:
        context = self.context
        try:
            facts = tuple(map(self._as_declared, conjuncts(self._parse(formula))))
        except InputError as error:
            self.warn(directive, f"the assumption cannot be read: {str(error).splitlines()[0]}")
            context.unread_assumption = context.scopes.section
            return
        if not all(map(is_formula, facts)):
            self.warn(directive, "assume needs a relation, such as x > 0")
            context.unread_assumption = context.scopes.section
            return
        for fact in facts:
            self._warn_of_dependants(directive, fact)
            self._declare(fact)
            context.declared_at[fact] = Place(directive.source.file, *directive.source.position(directive.offset))
        context.learn(latex.notation_of(facts))
        self._assumed.append((directive, facts))

    def _warn_of_dependants(self, directive: Directive, fact: Node) -> None:
        if fact.op != "define" or not self.context.is_declared(name := name_of(fact.args[0])):
            return
        for other, lifetime in self.context.declared:
            if (
                other.op == "define"
                and not lifetime.over
                and not _redefines(other, name)
                and contains(other.args[1], name)
            ):
                self.warn(directive, f"{plain(name)} is defined anew, and that changes {plain(other.args[0])} too")

    def _declare(self, fact: Node) -> None:
        context, section = self.context, self.context.scopes.section
        if fact.op == "define":
            name = name_of(fact.args[0])
            context.declared = [
                (f, lifetime) for f, lifetime in context.declared if not (_redefines(f, name) and lifetime is section)
            ]
        context.declared.append((fact, section))

    def _parse(self, formula: Formula) -> Node:
        if formula.problem:
            raise InputError(formula.problem)
        return latex.parse(formula.text, self.context.notation)

    def _as_declared(self, fact: Node) -> Node:
        if fact.op != "eq" or not (is_variable(fact.args[0]) or is_signature(fact.args[0])):
            return fact
        name, body = name_of(fact.args[0]), fact.args[1]
        general = fact.args[0].op != "call" or all(contains(body, x) for x in fact.args[0].args[1:])
        mentioned = any(
            f.op == "define" and name.free <= f.args[1].free and f.args[0].free & body.free
            for f, _ in self.context.declared
        )
        taken = self.context.is_declared(name) and fact.args[0].op != "call"
        return fact if name.free & body.free or mentioned or taken or not general else make("define", *fact.args)

    def covers(self, formula: Formula) -> list[Entry] | None:
        """The rows of a formula of the text, if a directive rules it."""
        notation = replace(self.context.notation, literal=True)
        found = list(links(formula, read(formula, notation))) if self.off or self.pending else []
        if not found:
            return None
        self._silenced += 1
        directive, self.pending = self.pending, None
        if directive is not None and directive.name in _STANCES:
            return self.demand(directive, formula, in_text=True)
        return [link.final(Status.IGNORED, "by a directive") for link in found]

    def silences(self, passage: Passage) -> bool:
        """Whether a directive rules a formula with no relation sign. One with a fault of form uses it up."""
        is_ignored = self.pending is not None and self.pending.name == "ignore"
        if (self.off or is_ignored) and any(faults([passage])):
            self._silenced, self.pending = self._silenced + 1, None if is_ignored else self.pending
            return True
        return self.off is not None

    def demand(self, directive: Directive, formula: Formula, *, in_text: bool) -> list[Entry]:
        """One row for each sign. A qualifier or a definition has none, unless it stands in the text."""
        statements = read(formula, replace(self.context.notation, literal=True))
        rows = []
        for link in links(formula, statements):
            definition = link.node if in_text and link.node and link.node.op == "define" else None
            if link.statement.link not in latex.QUALIFIERS and definition is None:
                rows.append(self._demanded(directive, formula, link, statements))
            elif in_text:
                rows.append(link.final(Status.ASSUMED, "a definition or a condition"))
            if definition is not None:
                self._declare(definition)
        if not rows:
            message = formula.problem or f"{directive.name} needs a relation, such as a = b"
            step = replace(formula.step(0, 0, len(formula.text)), status=Status.UNREAD, message=message, required=True)
            self.warn(directive, message)
            rows.append(Entry(step))
        return rows

    def _demanded(self, directive: Directive, formula: Formula, link: Link, statements: tuple[Statement, ...]) -> Entry:
        """Where the signs are not separate claims, each row stands for the whole formula."""
        context, stance, step = self.context, _STANCES[directive.name], replace(link.step, required=True)
        conditions = tuple(condition.node for condition in link.statement.conditions if condition.node is not None)
        separate = stance is Stance.CHECKED and all(
            s.link not in ("or", "implies", "iff", "exists", "forall") for s in statements
        )
        alone = link.node if separate and len(conditions) == len(link.statement.conditions) else None
        try:
            claim = alone or self._parse(formula)
        except InputError as error:
            message = link.problem or str(error).splitlines()[0]
            self.warn(directive, f"the formula to check cannot be read: {message}")
            return Entry(replace(step, status=Status.UNREAD, message=message))
        given = conjuncts(*conditions) if alone else ()
        facts = declared(context, whole := make("and", claim, *given) if given else claim)
        records = gather(context, [whole], tuple(fact.formula for fact in facts))
        facts += [Fact(condition, Kind.HYPOTHESIS, Source.DIRECTIVE, Reach.SENTENCE) for condition in given]
        facts += [record.fact(context.scopes.sentence) for record in records]
        wording = Wording(qualified=not context.unread_assumption.over)
        return Entry(step, Task(claim, stance, tuple(facts), wording), claim)

    def finish_pending(self) -> None:
        if self.pending is not None:
            self.warn(self.pending, f"unused directive: no formula follows {self.pending.name}")
        self.pending = None

    def finish(self, files: set[str]) -> None:
        """Standing assumptions come from none of the note's `files`, and need not be of use in it."""
        self.finish_pending()
        if self.off is not None and not self._silenced:
            self.warn(self.off, "unused directive: no step follows off")
        for directive, facts in self._assumed:
            if directive.source.file in files and self.context.used.isdisjoint(facts):
                self.warn(directive, "unused directive: no step in its section mentions these symbols")


def _redefines(formula: Node, name: Node) -> bool:
    return formula.op == "define" and name_of(formula.args[0]) == name
