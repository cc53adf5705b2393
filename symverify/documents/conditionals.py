"""TeX's `\\if ... \\else ... \\fi`. Where the condition is unknown, both branches are read."""

import re

from symverify.documents.macros import FALSE, NO_VALUE, Macros
from symverify.documents.size_limits import Refusal
from symverify.documents.tokens import Stream, Token, Tokens, spell

_XPARSE_TEST = re.compile(r"\\If(NoValue|Value|Boolean)(TF|T|F)")
_EMPTINESS = re.compile(r"(?:\\isempty|\\equal(?=.*\{\}$))\{([^{}]*)\}(?:\{\})?")
_UNKNOWN = r"\if..."
_UNDEFINED = frozenset({r"\undefined", r"\@undefined"})


def choose(token: Token, stream: Stream, macros: Macros) -> Tokens | None:
    """The branch that one of LaTeX's tests picks. These take their branches as arguments, and have no `\\fi`."""
    name, letters = token.text, "TF"
    value: bool | None
    if test := _XPARSE_TEST.fullmatch(name):
        value, letters = (spell(stream.argument()) in (NO_VALUE, FALSE)) == (test[1] == "NoValue"), test[2]
    elif name in (r"\@ifundefined", r"\ifcsundef", r"\ifcsdef", r"\ifundef", r"\ifdef"):
        value = ("\\" + spell(stream.argument()).lstrip("\\") in macros.table) != ("undef" in name)
    elif name in (r"\ifstrempty", r"\ifblank", r"\@ifmtarg", r"\notblank"):
        value = bool(spell(stream.argument())) == (name == r"\notblank")
    elif name == r"\ifstrequal":
        value = spell(stream.argument()) == spell(stream.argument())
    elif name in (r"\ifthenelse", r"\iftoggle", r"\ifbool"):
        emptiness = _EMPTINESS.fullmatch(spell(stream.argument()))
        value = emptiness and not emptiness[1]
    elif name in (r"\@ifstar", r"\@ifnextchar"):
        wanted = "*" if name == r"\@ifstar" else spell(stream.argument())
        yes, no = stream.argument(), stream.argument()
        return yes if (stream.accept("*") if name == r"\@ifstar" else stream.peek() == wanted) else no
    else:
        return None
    branches = {letter == "T": stream.argument() for letter in letters}
    if value is None:
        start, otherwise, end = map(token.spelled, (_UNKNOWN, r"\else", r"\fi"))
        return [start, *branches[True], otherwise, *branches[False], end]
    return branches.get(value, ())


class Conditionals:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream, self._macros = stream, macros
        self._known: list[bool] = []

    @property
    def uncertain(self) -> bool:
        return not all(self._known)

    def starts(self, name: str) -> bool:
        """An unknown `\\if...` that is followed by a brace takes arguments, and has no `\\fi`."""
        if name in (r"\iffalse", r"\iftrue", r"\ifmmode", _UNKNOWN) or name in self._macros.switches:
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
            return self._same(spell(stream.argument()), spell(stream.argument()))
        if name in (r"\ifhmode", r"\ifvmode", r"\ifinner", r"\if@display") and maths:  # They only choose a layout.
            return False
        if name == r"\ifcat" and stream.accept(r"\noexpand"):  # Is the argument a command, such as a Greek letter?
            return spell(stream.until([r"\relax"])).startswith("\\")
        if name == r"\if" and stream.accept("0"):
            return False
        if name == r"\if" and stream.accept(r"\relax") and stream.accept(r"\detokenize"):  # a test for emptiness
            return not spell(stream.until([r"\relax"]))
        return {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": maths}.get(name)

    def _same(self, first: str, second: str) -> bool:
        """A command that the author did not define is taken for undefined."""
        table = self._macros.table
        if first in table or second in table:
            return table.get(first) == table.get(second)
        return first == second or (first[:1] == second[:1] == "\\" and not _UNDEFINED.isdisjoint([first, second]))

    def _skip(self) -> str:
        """Pass over a branch, and say what ended it."""
        depth = 0
        while (token := self._stream.take()) is not None:
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            depth += self.starts(token.text) - (token.text == r"\fi")
        raise Refusal(r"a \fi is missing, so the rest of the file is hidden")
