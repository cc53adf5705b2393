"""What the author's commands mean, and for how long."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from symverify.documents.size_limits import Refusal
from symverify.documents.tokens import Stream, Token, Tokens
from symverify.syntax.latex import is_standard

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    """`marks` are the brackets of an optional argument, a flag such as `*`, or the delimiter of a `\\def`."""

    kind: Literal["required", "optional", "flag", "delimited", "script"]
    marks: tuple[str, ...] = ()
    default: tuple[str, ...] = ()

    def read(self, stream: Stream, call: Token) -> Tokens:
        if self.kind == "required":
            return stream.argument()
        if self.kind == "delimited":
            return stream.until(self.marks)
        if self.kind == "flag":
            return [call.spelled(TRUE if stream.accept(self.marks[0]) else FALSE)]
        if self.kind == "script":
            given = stream.argument() if stream.accept(self.marks[0]) else None
        else:
            given = stream.optional("".join(self.marks))
        return [call.spelled(text) for text in self.default] if given is None else given


REQUIRED = Parameter("required")


@dataclass(frozen=True, slots=True)
class Macro:
    """`prefix` must follow the name in a call. A `primitive` macro is a `\\let` to a command that TeX provides."""

    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    primitive: bool = False
    problem: str = ""

    def call(self, token: Token, stream: Stream) -> list[Token]:
        """Read the arguments. They keep their places in the source; the rest points at the whole call."""
        if self.problem:
            raise Refusal(self.problem)
        stream.reached = token.end
        if not all(map(stream.accept, self.prefix)):
            raise Refusal(f"{token.text} is not used as it was defined")
        arguments = {f"#{n}": parameter.read(stream, token) for n, parameter in enumerate(self.parameters, 1)}
        start, end, depth = token.start, max(token.end, stream.reached), token.depth + 1
        result: list[Token] = []
        for text in self.body:
            if text in arguments:
                result += arguments[text]
            else:
                result.append(Token(text[1:] if text[:2] == "##" else text, start, end, depth))
        return result


class Macros:
    """Commands by name, and environments as `\\begin name` and `\\end name`. A group undoes its definitions."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.switches: dict[str, bool] = {}
        self.theorems: dict[str, str] = {}
        self.verbatim: set[str] = set()
        # A preamble's braces are nearly always arguments, as of \AtBeginDocument, and not groups.
        self.in_preamble = False
        self.lender: Callable[[str], Macro | None] = lambda command: None
        self.state = 0  # a hash of all that has changed the meaning of a formula
        self._asked: set[str] = set()
        self._groups: list[dict[str, Macro | None]] = []

    def copy(self) -> "Macros":
        copy = Macros()
        copy.table, copy.switches, copy.theorems = dict(self.table), dict(self.switches), dict(self.theorems)
        copy.verbatim, copy.state = set(self.verbatim), self.state
        return copy

    def changed(self, name: str, meaning: Macro | bool | None) -> None:
        self.state = hash((self.state, name, meaning))

    def set_switch(self, name: str, value: bool) -> None:
        self.switches[name] = value
        self.changed(name, value)

    def in_formula(self, command: str) -> Macro | None:
        """A command that neither the note nor LaTeX defines may be defined elsewhere in the project."""
        if command not in self.table and command not in self._asked:
            self._asked.add(command)
            if (
                re.fullmatch(r"\\(?:[a-zA-Z]+|\d)", command)
                and not is_standard(command)
                and (macro := self.lender(command))
            ):
                self.table[command] = macro
            if not is_standard(command):
                self.changed(command, self.table.get(command))
        return self.table.get(command)

    def define(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        if everywhere:
            for group in self._groups:
                group.pop(name, None)
        elif self._groups and not self.in_preamble:
            self._groups[-1].setdefault(name, self.table.get(name))
        self.table[name] = macro
        self.changed(name, macro)

    def begin_group(self) -> None:
        self._groups.append({})

    def end_group(self) -> None:
        for name, earlier in self._groups.pop().items() if self._groups else ():
            self.changed(name, earlier)
            if earlier is None:
                self.table.pop(name, None)
            else:
                self.table[name] = earlier
