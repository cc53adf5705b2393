"""Reads a formula or a directive from tokens, keeping the way back to the source."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from symverify.documents import size_limits
from symverify.documents.document import Directive, Formula
from symverify.documents.expander import BEGIN, END, ENTER, LEAVE, SILENT, Expander
from symverify.documents.latex_commands import (
    INTERTEXTS,
    MATHS,
    MATHS_ARGUMENTS,
    MATHS_WITH_ARGUMENT,
    OVERLAYS,
    SECTIONS,
)
from symverify.documents.packages import load
from symverify.documents.scanning import Scanning
from symverify.documents.size_limits import Refusal
from symverify.documents.source import Origin, Source
from symverify.documents.tokens import OUTPUT, PARAGRAPH, Text, Token, Tokens, spell
from symverify.syntax.latex import is_standard

_DIRECTIVE = re.compile(r"[%\s]*(?P<tool>\w+)\s*(?P<colon>:?)\s*(?P<name>[^\s$\\:]*):?\s*")
_FRAGILE = ("$", "$$", r"\)")  # a new paragraph shows that one of these was left out
_NEVER_IN_MATHS = frozenset({*SECTIONS, r"\item", END + "document", END + "frame"})
_PIECE = re.compile(r"(?:[^\\$%\s]++| (?!\s))*+(\\(?:[a-zA-Z@]++|\S))?")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}+\}){0,200}+\}"
_BRACED = {"m": re.compile(r"\{"), "mm": re.compile(_GROUP + r"\{")}
_ESCAPE, _LAST_COMMAND = re.compile(r"\\."), re.compile(r"\\[a-zA-Z@]+$")
_ACTED_ON = {
    *OVERLAYS,
    *INTERTEXTS,
    *SILENT,
    OUTPUT,
    *[r"\begin", r"\end", r"\footnote", r"\pause", r"\ensuremath", r"\(", r"\)", r"\[", r"\]"],
}


@lru_cache(maxsize=1 << 10)
def _is_plain(command: str) -> bool:
    return is_standard(command) and command not in _ACTED_ON


class FormulaReader:
    """Reads one formula, up to `closer`: a token, `$$`, or nothing for all the tokens that there are."""

    def __init__(self, expander: Expander, source: Source, scanning: Scanning, closer: str = "") -> None:
        self._expander, self._stream, self._source, self._scanning = expander, expander.stream, source, scanning
        self._closer = closer
        self._tokens: list[Token] = []
        self._footnotes: list[Token] = []
        self._done: list[tuple[Tokens, Tokens]] = []
        self._environment = self._problem = ""
        self._depth = self._environments = 0

    def read(self, opener: Token, *, display: bool) -> list[Formula | Tokens]:
        r"""The formula, in parts where an `\intertext` cuts it, with the tokens of that text and of its footnotes."""
        expander, refuse = self._expander, self._expander.refuse
        expander.maths, expander.refuse = True, self._refuse
        self._stream.push([opener] if opener.text.startswith(BEGIN) else [])
        while (token := self._next()) is not None and not self._ends(token, opener):
            try:
                self._take(token)
            except Refusal as refusal:
                self._refuse(token, str(refusal))
        if token is None and self._closer:
            self._refuse(opener, "the formula is never closed")
        expander.maths, expander.refuse = False, refuse
        parts: list[Formula | Tokens] = []
        for tokens, prose in [*self._done, (self._tokens, self._footnotes)]:
            text, origins = _assemble(tokens)
            if len(text) > size_limits.FORMULA_CHARACTERS:
                self._refuse(
                    opener, f"the formula is longer than the limit of {size_limits.FORMULA_CHARACTERS:,} characters"
                )
            if text:
                parts.append(
                    Formula(text, display, self._environment, self._source, origins, self._problem, bool(parts))
                )
            if prose:
                parts.append(prose)
        return parts

    def _next(self) -> Token | None:
        deepest = self._depth
        if run := self._stream.run(self._plain):
            self._tokens.append(run)
            text = _ESCAPE.sub("", run.text) if "\\" in run.text else run.text
            opened = text.count("{")
            if opened > size_limits.NESTING:
                deepest += max(accumulate((sign == "{") - (sign == "}") for sign in text))
            self._depth += opened - text.count("}")
        if deepest > size_limits.NESTING:
            self._refuse(self._tokens[-1], f"braces are nested deeper than the limit of {size_limits.NESTING}")
        return self._expander.next()

    def _plain(self, text: str, start: int, end: int) -> int:
        """How far the text goes on with single spaces, and with no command that is expanded or acted on."""
        at, table = start, self._scanning.macros.table
        while text[start : start + 1] != " " and (piece := _PIECE.match(text, at, end)):
            command = piece[1]
            if not command or command in table or not _is_plain(command):
                at = piece.start(1) if command else piece.end()
                break
            if command in MATHS_ARGUMENTS and not _BRACED[MATHS_ARGUMENTS[command]].match(text, piece.end(), end):
                at = piece.start(1)
                break
            at = piece.end()
        return at - (at > start and text[at - 1] == " ")

    def _refuse(self, token: Token, message: str) -> None:
        if not self._problem:
            self._problem = message
            self._scanning.warn(self._source, token.start, message)

    def _ends(self, token: Token, opener: Token) -> bool:
        text, closer = token.text, self._closer
        if text == "$":  # inside braces it belongs to a \text
            return self._depth <= 0 and (closer == "$" or (closer == "$$" and self._stream.accept("$")))
        if text == closer:
            return True
        if closer and (
            text in _NEVER_IN_MATHS or (text == PARAGRAPH and closer in _FRAGILE and not self._environments)
        ):
            self._stream.push([token])
            self._refuse(opener, "the formula is never closed")
            return True
        return False

    def _take(self, token: Token) -> None:
        text = token.text
        if text[0] == "\\":
            self._command(token)
        elif text[0] == "%":
            read_directive(self._source, token.start, token.end, self._scanning, typed=not token.depth)
        else:
            self._tokens.append(token)
            self._depth += (text == "{") - (text == "}")

    def _command(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text.startswith((BEGIN, END)):
            self._boundary(token)
        elif text in OVERLAYS:
            stream.overlay()
            if not self._tokens or not self._tokens[-1].text.endswith(("^", "_")):
                stream.push(stream.optional("{}") or ())
        elif text in INTERTEXTS and self._environment:
            self._done.append((self._tokens, [*self._footnotes, token.spelled(" "), *stream.argument()]))
            self._tokens, self._footnotes = [], []
        elif text == r"\footnote":
            stream.optional()
            self._footnotes += [token.spelled(" ("), *stream.argument(), token.spelled(")")]
        elif (
            text == OUTPUT
        ):  # Its place tells it from any other output, since even the same code may print another value.
            line, column = self._source.position(token.start)
            self._tokens.append(token.spelled(f"{OUTPUT}{{{line}:{column}}}"))
        elif text == r"\require":
            load(spell(stream.argument()), self._scanning.macros)
        elif text == r"\pause":
            stream.optional()
        elif text == PARAGRAPH:
            self._tokens.append(token.spelled(" "))
        elif not text.startswith((ENTER, LEAVE)):
            self._tokens.append(token)
            if text in MATHS_ARGUMENTS and not self._problem:
                self._brace_macros(len(MATHS_ARGUMENTS[text]))

    def _boundary(self, token: Token) -> None:
        command, _, name = token.text.partition(" ")
        if not MATHS.fullmatch(name):
            self._tokens.append(Token(f"{command}{{{name}}}", *token[1:]))
            self._environments += 1 if token.text.startswith(BEGIN) else -1
        elif token.text.startswith(BEGIN):
            if self._environment:
                self._tokens.append(token.spelled(r"\\"))
            self._environment = name.rstrip("*")
            if self._environment in MATHS_WITH_ARGUMENT:
                self._stream.optional()
                self._stream.argument()

    def _brace_macros(self, count: int) -> None:
        stream = self._stream
        arguments: list[Token] = []
        try:
            for remaining in reversed(range(count)):
                following = stream.peek()
                macro = self._scanning.macros.in_formula(following)
                if macro is not None and not macro.parameters:
                    (call,) = stream.argument()
                    arguments += [call.spelled("{"), call, call.spelled("}")]
                elif remaining and following == "{":
                    arguments += stream.group()
                elif remaining:
                    arguments += stream.argument()
        finally:
            stream.push(arguments)


def _assemble(tokens: Tokens) -> tuple[str, tuple[Origin, ...]]:
    parts: list[str] = []
    origins: list[Origin] = []
    size, previous = 0, " "
    for text, start, end, depth in tokens:
        if text == previous == " ":
            continue
        if text[0].isalpha() and "\\" in previous and _LAST_COMMAND.search(previous[-40:]):
            parts.append(" ")
            origins.append(origins[-1]._replace(offset=size, start=origins[-1].end - 1, typed=False))
            size += 1
        typed = not depth and len(text) == end - start
        last = origins[-1] if origins else None
        if last and typed and last.typed and last.end == start:
            origins[-1] = Origin(last.offset, last.start, end, True)
        elif not last or typed or last[1:] != (start, end, False):
            origins.append(Origin(size, start, end, typed))
        parts.append(previous := text)
        size += len(text)
    return "".join(parts[:-1] if previous == " " else parts), tuple(origins)


def read_directive(source: Source, start: int, end: int, scanning: Scanning, *, typed: bool = True) -> None:
    """Add the comment at `start:end` to the document, if it is a directive."""
    match = _DIRECTIVE.match(source.text, start, end) if typed else None
    if match is None or SequenceMatcher(None, match["tool"].lower(), "symverify").ratio() < 0.8:
        return
    if match["tool"].lower() != "symverify" or not match["colon"]:
        if match["colon"] or match["name"] in ("assume", "check", "expect-false", "ignore", "off", "on"):
            scanning.warn(source, start, "this comment is not a directive, since it does not start with 'symverify:'")
        return
    tokens = [token for token in Text(source.text, match.end(), end) if token.text[0] != "%"]
    expander = Expander(
        _undelimited(tokens), scanning.macros, lambda token, message: scanning.warn(source, token.start, message)
    )
    parts = FormulaReader(expander, source, scanning).read(Token("$", start, start + 1), display=True)
    formula = next((part for part in parts if isinstance(part, Formula)), None)
    scanning.outline.add(Directive(match["name"], formula, source, start))


def _undelimited(tokens: Tokens) -> Iterable[Token]:
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth or token.text not in ("$", r"\(", r"\)", r"\[", r"\]"):
            yield token
