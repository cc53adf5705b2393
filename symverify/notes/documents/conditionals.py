"""TeX's `\\if ... \\else ... \\fi`. Where the condition is unknown, both branches are read."""

from symverify.notes.documents.limits import Refusal
from symverify.notes.documents.macros import Macros
from symverify.notes.documents.tokens import Stream, spell

_UNDEFINED = (r"\undefined", r"\@undefined", r"\relax")


class Conditionals:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream, self._macros = stream, macros
        self._known: list[bool] = []

    @property
    def uncertain(self) -> bool:
        return not all(self._known)

    def starts(self, name: str) -> bool:
        """Tests such as `\\ifthenelse` take braces, and have no `\\fi`."""
        if name in (r"\iffalse", r"\iftrue", r"\ifmmode") or name in self._macros.switches:
            return True
        return name[:3] == r"\if" and name != r"\iff" and name not in self._macros.table and self._stream.peek() != "{"

    def begin(self, name: str, *, maths: bool) -> None:
        value = self._value(name, maths)
        if value is not False or self._skip() == r"\else":
            self._known.append(value is not None)
        if value is None and maths:
            raise Refusal(f"the formula depends on {name}, which only TeX can evaluate")

    def otherwise(self) -> None:
        if self._known and self._known[-1]:
            self.end()
            self._skip()

    def end(self) -> None:
        del self._known[-1:]

    def _value(self, name: str, maths: bool) -> bool | None:
        stream, macros = self._stream, self._macros
        if name in macros.switches:
            # Text behind a switch, such as the solutions of a sheet, is printed in some edition.
            return macros.switches[name] if maths or macros.in_preamble else None
        if name == r"\ifdefined":
            return spell(stream.argument()) in macros.table
        if name == r"\ifx":
            first, second = spell(stream.argument()), spell(stream.argument())
            if first in _UNDEFINED or second in _UNDEFINED:
                return macros.table.get(first) == macros.table.get(second) and first[:1] == second[:1]
        if name == r"\if" and stream.accept("0"):
            return False
        return {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": maths}.get(name)

    def _skip(self) -> str:
        """Pass over a branch, and say what ended it."""
        depth = 0
        while (token := self._stream.take()) is not None:
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            depth += self.starts(token.text) - (token.text == r"\fi")
        raise Refusal(r"a \fi is missing, so the rest of the file is hidden")
