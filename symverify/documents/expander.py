"""Expands the author's macros as TeX would, within limits. Nothing is ever run."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from symverify.documents import size_limits
from symverify.documents.conditionals import Conditionals, choose
from symverify.documents.definitions import DEFINERS
from symverify.documents.latex_commands import DISPLAYS, DRAWING, FRAMES, LAYOUT, MATHS, STRUCTURE, TABLES
from symverify.documents.loops import LOOPS, unrolled
from symverify.documents.macros import Macro, Macros
from symverify.documents.size_limits import Refusal
from symverify.documents.tokens import Stream, Token, Tokens, spell

# An environment comes out as one token, with one of these before its name. The author's own come out as both
# their expansion and a pair of the second kind around it.
BEGIN, END, ENTER, LEAVE = r"\begin ", r"\end ", r"\enter ", r"\leave "
SILENT = frozenset({r"\relax", r"\protect", r"\xspace", r"\long", r"\ignorespaces", r"\unskip", r"\noexpand"})
_BARE_ENVIRONMENT = re.compile(rf"\\(end)?((?:{DISPLAYS})\*?)")
_COST_OF_A_CALL = 10


class Expander:
    """`maths` is set by the reader while it is inside a formula. `refuse` is told of each part that is left out."""

    def __init__(self, tokens: Iterable[Token], macros: Macros, refuse: Callable[[Token, str], None]) -> None:
        self.stream, self.macros, self.refuse = Stream(tokens), macros, refuse
        self.maths = False
        self._conditionals = Conditionals(self.stream, macros)
        self._fuel = size_limits.MACRO_TOKENS
        self._global = False

    def next(self) -> Token | None:
        """The next token that is not a macro, a definition or a conditional."""
        while (token := self.stream.take()) is not None and token.text[0] == "\\":
            try:
                if (result := self._reduce(token)) is not None:
                    return result
            except Refusal as refusal:
                self.refuse(token, str(refusal))
        return token

    def expanded(self, tokens: Tokens) -> list[Token]:
        """For a name or a title. Only macros without arguments are replaced."""
        result: list[Token] = []
        pending = list(reversed(tokens))
        while pending:
            token = pending.pop()
            macro = self.macros.table.get(token.text)
            if macro is None or macro.parameters or macro.primitive:
                result.append(token)
            else:
                self._spend(token, len(macro.body))
                pending += map(token.spelled, reversed(macro.body))
        return result

    def _reduce(self, token: Token) -> Token | None:
        name, stream = token.text, self.stream
        if (macro := self.macros.in_formula(name) if self.maths else self.macros.table.get(name)) is not None:
            if not macro.primitive:
                self._call(token, macro)
                return None
            self._spend(token, 1)
            token = token.spelled(name := macro.body[0])
        if name in (r"\begin", r"\end"):
            return self._environment(token)
        if bare := _BARE_ENVIRONMENT.fullmatch(name):
            return Token((END if bare[1] else BEGIN) + bare[2], *token[1:])
        if name in DEFINERS:
            self._define(name)
        elif name == r"\global":
            self._global = True
        elif name == r"\ensuremath" and self.maths:
            stream.push(stream.argument())
        elif name in LOOPS and self.macros.in_preamble:
            for body in reversed(unrolled(token, stream, self.expanded)):
                self._spend(token, len(body))
                stream.push(body)
        elif (chosen := choose(token, stream, self.macros)) is not None:
            stream.push(chosen)
        elif not (name in SILENT or self._branch(name) or self._construct(token)):
            return token
        return None

    def _spend(self, token: Token, size: int) -> None:
        earned, self.stream.fresh = self.stream.fresh * size_limits.MACRO_TOKENS_EARNED, 0
        self._fuel = min(self._fuel + earned, size_limits.MACRO_TOKENS) - size - _COST_OF_A_CALL
        if token.depth <= size_limits.MACRO_DEPTH and self._fuel >= 0:
            return
        self.stream.abandon(token)
        if self._fuel >= 0:
            raise Refusal(
                f"{token.text} calls itself: macros are nested deeper than the limit of {size_limits.MACRO_DEPTH}"
            )
        self._fuel = 0
        raise Refusal(f"{token.text} expands past the limit of {size_limits.MACRO_TOKENS:,} tokens")

    def _call(self, token: Token, macro: Macro) -> None:
        result = macro.call(token, self.stream)
        self._spend(token, len(result))
        self.stream.push(result)

    def _environment(self, token: Token) -> Token | None:
        name = spell(self.expanded(self.stream.argument()))
        end = max(token.end, self.stream.reached)
        token = Token(f"{token.text} {name}", token.start, end, token.depth)
        if (macro := self.macros.table.get(token.text)) is None:
            return token
        if token.text.startswith(END):
            self.stream.push([token.spelled(LEAVE + name)])
        self._call(token, macro)
        return token.spelled(ENTER + name) if token.text.startswith(BEGIN) else None

    def _define(self, definer: str) -> None:
        everywhere, self._global = self._global or definer in (r"\gdef", r"\xdef"), False
        for name, macro in DEFINERS[definer](self.stream, self.macros):
            earlier = self.macros.table.get(name)
            if _is_structure(name) or (earlier and definer.lower().startswith(r"\provide")):
                continue
            if definer in (r"\edef", r"\xdef"):
                body = self.expanded([Token(text, -1, -1) for text in macro.body])
                macro = replace(macro, body=tuple(token.text for token in body))
            if not DRAWING.isdisjoint(macro.body) and " " not in name:
                macro = earlier or Macro((r"\perp" if r"\perp" in macro.body else name,), primitive=True)
            elif self._conditionals.uncertain and earlier not in (None, macro):
                macro = Macro((), problem=f"the meaning of {name} depends on a condition that only TeX can evaluate")
            self.macros.define(name, macro, everywhere=everywhere)

    def _branch(self, name: str) -> bool:
        if name == r"\else":
            self._conditionals.otherwise()
        elif name == r"\fi":
            self._conditionals.end()
        elif self._conditionals.starts(name):
            self._conditionals.begin(name, maths=self.maths)
        elif name.endswith(("true", "false")):
            switch = r"\if" + re.sub("(true|false)$", "", name[1:])
            if switch in self.macros.switches:
                self.macros.set_switch(switch, name.endswith("true"))
        else:
            return False
        return True

    def _construct(self, token: Token) -> bool:
        """`\\csname` and `\\expandafter`: the way to define a family of macros."""
        if token.text not in (r"\expandafter", r"\csname"):
            return False
        first = self.stream.argument() if token.text == r"\expandafter" else ()
        if token.text == r"\csname" or self.stream.accept(r"\csname"):
            name = re.sub(r"\\string\\?| ", "", spell(self.expanded(self.stream.until([r"\endcsname"]))))
            self._spend(token, 1)
            self.stream.push([token.spelled("\\" + name)])
        elif (second := self.stream.take()) is not None:
            self._spend(token, 1)
            if second.text in (r"\fi", r"\else"):
                self._branch(second.text)
            elif (macro := self.macros.table.get(second.text)) is not None and not macro.primitive:
                self._call(second, macro)
            elif self.maths:
                raise Refusal(r"this use of \expandafter is not supported in a formula")
            else:
                self.stream.push([second])
        self.stream.push(first)
        return True


def _is_structure(name: str) -> bool:
    if name.startswith((BEGIN, END)):
        environment = name.partition(" ")[2]
        return environment == "proof" or any(kind.fullmatch(environment) for kind in (MATHS, FRAMES, TABLES, LAYOUT))
    return name in STRUCTURE or name in DEFINERS or not name.startswith("\\")
