"""Where brackets go. A notation says how each operator is spelt."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar, NamedTuple

from symverify.syntax.printing.written_shapes import as_written
from symverify.syntax.tree import TRUE, Node


class Level(IntEnum):
    """How closely a piece of text holds together. OPEN ends in a body that would swallow a further factor."""

    QUANTIFIED = 0
    IMPLIES = 1
    OR = 2
    AND = 3
    RELATION = 4
    SETS = 5
    SUM = 6
    SIGNED = 7
    OPEN = 8
    PRODUCT = 9
    POWER = 10
    ATOM = 11


class Text(NamedTuple):
    text: str
    level: Level = Level.ATOM


_INFIX = {
    **dict.fromkeys(("implies", "iff"), Level.IMPLIES),
    **dict.fromkeys(("union", "intersection", "setminus", "cartesian"), Level.SETS),
    **dict.fromkeys(("eq", "ne", "lt", "le", "gt", "ge", "approx", "define", "propto"), Level.RELATION),
    **dict.fromkeys(("sim", "to", "in", "notin", "subset", "indep"), Level.RELATION),
    "or": Level.OR,
    "and": Level.AND,
}


def is_chain(node: Node) -> bool:
    """Whether an `and` can be written as `a < b = c`."""
    links = node.args
    related = node.op == "and" and all(_INFIX.get(link.op) == Level.RELATION and len(link.args) == 2 for link in links)
    return related and all(one.args[1] == other.args[0] for one, other in pairwise(links))


def digits(value: int) -> str:
    """`str` refuses very long integers, and nobody would read them."""
    if value.bit_length() < 14_000:
        return str(value)
    dropped = int(value.bit_length() * 0.30103) - 20
    return f"{value // 10**dropped}..."


@lru_cache(maxsize=1 << 12)
def _remembered(printer: "Printer", identity: int, node: Node) -> Text:
    """A form may try an argument in two ways, which doubles the work at each level. Equal nodes can differ in style."""
    return printer.composed(node)


class Printer(ABC):
    SIGNS: ClassVar[dict[str, str]]

    def __call__(self, node: Node, level: Level = Level.QUANTIFIED) -> str:
        """The node as text, in brackets if it holds together less closely than `level`."""
        text = self.text(node)
        return text.text if text.level >= level else self.bracket(text.text)

    def text(self, node: Node) -> Text:
        return _remembered(self, id(node), node)

    def composed(self, node: Node) -> Text:
        node = as_written(node)
        special = getattr(self, f"_{node.op}", None)
        if special is not None and (text := special(node)) is not None:
            return Text(text) if isinstance(text, str) else Text(*text)
        return self.infix(node) if node.op in _INFIX else self.applied(node)

    @abstractmethod
    def bracket(self, text: str, pair: str = "()") -> str: ...

    @abstractmethod
    def applied(self, node: Node) -> Text:
        """An operator that has no form of its own."""

    @abstractmethod
    def words(self, phrase: str) -> str: ...

    def sign(self, node: Node) -> str:
        return self.SIGNS.get(f"{node.op} {node.name}") or self.SIGNS[node.op]

    def listed(self, nodes: Sequence[Node]) -> str:
        return ", ".join(map(self, nodes))

    def infix(self, node: Node) -> Text:
        level = _INFIX[node.op]
        if len(node.args) == 1:
            return Text(self.side(node.args[0]) + self.words(" independent") * (node.op == "indep"), level)
        if node.op == "in" and node.args[1].op == "text":
            return Text(self.side(node.args[0]) + self.words(f" is {node.args[1].name}"), level)
        parts = [self.side(arg) if level == Level.RELATION else self(arg, Level(level + 1)) for arg in node.args]
        return Text(f" {self.sign(node)} ".join(parts), level)

    def side(self, node: Node) -> str:
        listed = node.op == "tuple" and (node.style == "list" or any(arg.op == "dots" for arg in node.args))
        return self.listed(node.args) if listed else self(node, Level.RELATION if node.op == "given" else Level.SETS)

    def _and(self, node: Node) -> Text | None:
        if len(node.args) == 1:
            return self.text(node.args[0])
        if not node.args or not is_chain(node):
            return None
        links = "".join(f" {self.sign(link)} {self.side(link.args[1])}" for link in node.args)
        return Text(self.side(node.args[0].args[0]) + links, Level.RELATION)

    def _add(self, node: Node) -> Text:
        return Text(" ".join(self.summands(node)), Level.SUM)

    def summands(self, node: Node) -> list[str]:
        """Each term with the sign before it."""
        terms = as_written(node).args
        parts = [self(terms[0], Level.SUM)]
        for term in map(as_written, terms[1:]):
            if term.op == "neg":
                parts.append(f"- {self(term.args[0], Level.OPEN)}")
            elif term.op == "opaque" and term.name.startswith((r"\pm", r"\mp")):
                parts.append(self(term))
            else:
                parts.append(f"+ {self(term, Level.OPEN)}")
        return parts

    def _neg(self, node: Node) -> Text:
        return Text("-" + self(node.args[0], Level.OPEN), Level.SIGNED)

    def _tuple(self, node: Node) -> str:
        return self.bracket(self.listed(node.args))

    def _set(self, node: Node) -> str | None:
        return self.bracket(self.listed(node.args), "{}") if node.args else self.SIGNS["empty"]

    def _interval(self, node: Node) -> str:
        return self.bracket(self.listed(node.args), node.name)

    def _given(self, node: Node) -> Text:
        subject, *conditions = node.args
        shown = self.side(subject) if subject.op == "tuple" else self(subject)
        return Text(f"{shown} {self.SIGNS['given']} {self.listed(conditions)}", Level.RELATION)

    def _text(self, node: Node) -> str:
        return self.words(node.name)

    def _dots(self, node: Node) -> str:
        return self.SIGNS["dots"]

    def _const(self, node: Node) -> str:
        return self.SIGNS.get(node.name, node.name)

    def _iid(self, node: Node) -> Text:
        return Text(self.side(node.args[0]) + self.words(" i.i.d."), Level.RELATION)

    def _property(self, node: Node) -> Text:
        subject, *parameters = node.args
        if not parameters:
            return Text(self.side(subject) + self.words(f" is {node.name}"), Level.RELATION)
        adjective = self(parameters[0], Level.POWER) + self.words(f"-{node.name}")
        return Text(self.side(subject) + self.words(" is ") + adjective, Level.RELATION)

    def _random(self, node: Node) -> Text:
        return Text(self.side(node.args[0]) + self.words(" random"), Level.RELATION)

    def _constant(self, node: Node) -> Text:
        return Text(self.side(node.args[0]) + self.words(" constant"), Level.RELATION)

    def _maps(self, node: Node) -> Text:
        function, domain, codomain = map(self.side, node.args)
        return Text(f"{function} : {domain} {self.SIGNS['to']} {codomain}", Level.RELATION)

    def _factorial(self, node: Node) -> Text:
        return Text(self(node.args[0], Level.ATOM) + "!", Level.POWER)

    def _prime(self, node: Node) -> Text:
        base = node.args[0]
        return Text(self(base, Level.POWER if base.op == "prime" else Level.ATOM) + "'", Level.POWER)

    def _setof(self, node: Node) -> str:
        body, _, condition = node.args
        return self.bracket(f"{self(body)} : {self.conditions(condition)}", "{}")

    def conditions(self, node: Node) -> str:
        separate = node.op == "and" and not is_chain(node)
        return self.SIGNS[","].join(map(self.conditions, node.args)) if separate else self(node)

    def region(self, node: Node) -> str:
        """What a binder ranges over. The variable is named unless the condition opens with it."""
        _, variable, condition = node.args
        name = self.listed(node.bound)
        if condition == TRUE:
            return name
        first = condition.args[0] if condition.op == "and" else condition
        subject = first.args[condition.op == "and" and is_chain(condition)] if len(first.args) == 2 else first
        leading = next((part for part in subject.walk() if part.op == "sym"), None)
        evident = leading == variable and (subject.free == {variable} or subject.op == "abs")
        return self.conditions(condition) if evident else f"{name} : {self.conditions(condition)}"

    def _forall(self, node: Node) -> Text:
        quantifier = self.SIGNS[node.op]
        return Text(f"{self(node.args[0], Level.IMPLIES)} {quantifier} {self.region(node)}", Level.QUANTIFIED)

    _exists = _forall

    def filled(self, node: Node) -> Text:
        """An opaque node, whose name has a place `#1`, `#2`, ... for each argument."""
        if node.name == "#1":
            return self.text(node.args[0])

        def argument(place: re.Match[str]) -> str:
            enclosed = re.search(r"[({\[,] ?$", node.name[: place.start()])
            return self(node.args[int(place[1]) - 1], Level.QUANTIFIED if enclosed else Level.PRODUCT)

        text = re.sub(r"#([0-9]+)", argument, node.name)
        return Text(text, Level.SUM if re.search(r"^#1 | #[0-9]+$", node.name) else Level.POWER)
