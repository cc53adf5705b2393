"""Reads the text of a LaTeX file: articles, books and slides."""

import re
from collections.abc import Callable, Hashable, Iterable
from pathlib import PurePosixPath

from symverify.documents import latex_commands as known
from symverify.documents import size_limits
from symverify.documents.definitions import title_among
from symverify.documents.document import Break, Formula
from symverify.documents.expander import BEGIN, END, ENTER, LEAVE, Expander
from symverify.documents.formulas import FormulaReader, read_directive
from symverify.documents.packages import load
from symverify.documents.recall import recall, remember
from symverify.documents.scanning import Scanning
from symverify.documents.size_limits import Refusal
from symverify.documents.source import Source
from symverify.documents.tokens import PARAGRAPH, Text, Token, Tokens, spell
from symverify.syntax.tree import Span

STRAY = "{} stands outside any formula, so what is around it was not checked: put it between $ signs or in a display"
_CLOSERS = {r"\(": r"\)", r"\[": r"\]"}
_GROUP_ENDS = ("}", r"\endgroup", r"\egroup")
_LENGTH = r"-?\d*\.?\d+(?: ?(?:pt|em|ex|cm|mm|fil+)\b|in\b)?"
_MEASURE = re.compile(rf"(?: ?=)?(?: ?{_LENGTH}(?: ?(?:plus|minus) ?{_LENGTH})*=?)?")
_GROUP_STARTS = ("{", r"\begingroup", r"\bgroup")


def read_latex(source: Source, scanning: Scanning) -> None:
    _Reader(source, scanning, Text(source.text)).run()


def read_macros(source: Source, scanning: Scanning, start: int = 0, end: int | None = None) -> None:
    with scanning.for_definitions():
        _Reader(source, scanning, Text(source.text, start, end)).run()


def read_maths(
    tokens: Iterable[Token], span: Span, source: Source, scanning: Scanning, *, display: bool, style: Hashable
) -> None:
    """For a formula whose end is already known. `style` is what decides its tokens, besides its text."""
    start, end = span
    key = source.text[start:end], display, style
    if formula := recall(key, start, source, scanning.macros):
        scanning.outline.add(formula)
    else:
        _Reader(source, scanning, tokens).formula(Token("$", start, start + 1), "", display, key, span)


def _reach(pattern: str) -> Callable[[str, int, int], int]:
    match = re.compile(pattern).match
    return lambda text, start, end: found.end() if (found := match(text, start, end)) else start


_prose = _reach(r"(?:[^\\{}$%&~<#\s]++|[ \n](?![\s<]))++")
_drawing = _reach(r"(?:[^\\%]++|\\(?!end|begin|verb).)++")


def _spellings(name: str) -> list[str]:
    return [name, f"{name[:-4]}.Rnw"] if name.endswith(".tex") else [f"{name}.tex", name, f"{name}.Rnw"]


class _Reader:
    def __init__(self, source: Source, scanning: Scanning, tokens: Iterable[Token], *, nested: bool = False) -> None:
        self._source, self._scanning, self._outline, self._macros = source, scanning, scanning.outline, scanning.macros
        self._expander = Expander(tokens, scanning.macros, self._warn)
        self._stream = self._expander.stream
        self._tables, self._nested = 0, nested

    def run(self) -> None:
        write = self._outline.write
        while (token := self._stream.run(_prose) or self._expander.next()) is not None:
            if token.text[0] not in "\\{}$%&~":
                write(token.text)
                continue
            try:
                self._markup(token)
            except Refusal as refusal:
                self._warn(token, str(refusal))

    def _warn(self, token: Token, message: str) -> None:
        self._scanning.warn(self._source, token.start, message)

    def _markup(self, token: Token) -> None:
        text, stream, outline = token.text, self._stream, self._outline
        if text in _GROUP_STARTS:
            self._macros.begin_group()
        elif text in _GROUP_ENDS:
            self._macros.end_group()
        elif text == PARAGRAPH:
            outline.add(Break("paragraph"))
        elif text in known.WORDS:
            outline.write(known.WORDS[text])
        elif text == "&":
            outline.add(Break("cell"))
        elif text == "$":
            self._dollar(token)
        elif text in _CLOSERS:
            self._delimited(token, _CLOSERS[text], display=text == r"\[")
        elif text == r"\ensuremath":
            stream.push([token.spelled(r"\("), *stream.argument(), token.spelled(r"\)")])
        elif text[0] == "%":
            read_directive(self._source, token.start, token.end, self._scanning, typed=not token.depth)
        elif " " in text:
            self._boundary(token)
        elif not (self._structure(token) or self._load(token)):
            self._decoration(token)

    def _dollar(self, token: Token) -> None:
        following = self._stream.take()
        display = following is not None and following.text == "$"
        self._stream.push([following] if following and not display else [])
        self._delimited(token, "$$" if display else "$", display=display)

    def _delimited(self, opener: Token, closer: str, *, display: bool) -> None:
        text, start = self._source.text, opener.end + (closer == "$$")
        typed = rf"\end{{{closer.removeprefix(END)}}}" if closer.startswith(END) else closer
        end = text.find(typed, start, start + size_limits.FORMULA_CHARACTERS) + len(typed)
        key = (closer, text[start:end]) if end > start and not opener.depth and self._stream.is_at(start) else None
        if key and (formula := recall(key, start, self._source, self._macros)):
            self._outline.add(formula)
            self._stream.jump(end)
        else:
            self.formula(opener, closer, display, key, (start, end))

    def formula(self, opener: Token, closer: str, display: bool, key: Hashable, span: Span) -> None:
        """Add a formula, and the prose that stands inside it. Only MathJax lets its definitions last."""
        is_group, state = self._scanning.root.suffix.lower() in known.TEX_SUFFIXES, self._macros.state
        if is_group:
            self._macros.begin_group()
        parts = FormulaReader(self._expander, self._source, self._scanning, closer).read(opener, display=display)
        is_whole = key and len(parts) == 1 and (not closer or self._stream.is_at(span[1]))
        has_comment = self._source.text.find("%", *span) >= 0  # It may be a directive.
        for part in parts:
            if isinstance(part, Formula):
                if is_whole and not has_comment and state == self._macros.state:
                    remember(key, span[0], part, state)
                self._outline.add(part)
            elif self._nested:
                self._warn(opener, "text inside a formula inside such text was not read")
            else:
                _Reader(self._source, self._scanning, part, nested=True).run()
        if is_group:
            self._macros.end_group()

    def _structure(self, token: Token) -> bool:
        text, stream, outline = token.text, self._stream, self._outline
        if text in known.SECTIONS:
            self._skip("so")
            self._open(token, "section", stream.argument(), known.SECTIONS[text])
        elif text in (r"\item", r"\question", r"\bibitem"):
            stream.overlay()
            outline.add(Break("item"))
            stream.push([*(stream.optional() or ()), token.spelled(" ")])
        elif text in (r"\\", r"\newline", r"\tabularnewline"):
            self._skip("so")
            outline.add(Break("cell" if self._tables else "line"))
        elif text == r"\frametitle":
            self._skip("o")
            outline.retitle(self._title(token, stream.argument()))
        elif text == r"\frame" or text in known.STRUCK_OUT:
            kind = "frame" if text == r"\frame" else "mistake"
            self._skip("o")
            stream.push([token.spelled(ENTER + kind), *stream.argument(), token.spelled(LEAVE + kind)])
        elif text == r"\endinput":
            stream.stop()
        else:
            return False
        return True

    def _decoration(self, token: Token) -> None:
        """Any other command is dropped, and its arguments are read as text unless it is known that they are not."""
        text, stream = token.text, self._stream
        if text in known.SETTINGS:
            self._skip(known.SETTINGS[text])
        elif text in known.REFERENCES:
            self._skip("s")
            for number, label in enumerate(spell(self._expander.expanded(stream.argument())).split(",")):
                self._outline.write(", " if number else "")
                self._outline.refer(label)
        elif text in known.CITATIONS:
            self._skip("soom")
            self._outline.refer("")
        elif text == r"\label":
            self._skip("o")
            self._outline.label(spell(self._expander.expanded(stream.argument())))
        elif text in known.ONLY_MATHS:
            self._scanning.stray(self._source, token.start, STRAY.format(text))
        elif text == r"\qed":
            self._outline.end_run_in()
        elif text == r"\footnote":
            self._skip("o")
            stream.push([token.spelled(" ("), *stream.argument(), token.spelled(")")])
        elif text == r"\texorpdfstring":
            shown, _ = stream.argument(), stream.argument()
            stream.push(shown)
        elif text in known.MEASURED or (token.depth and ("@" in text or stream.peek() == "=")):
            stream.drop(_MEASURE)
            self._skip("mm" if text == r"\setbox" else "")

    def _skip(self, signature: str) -> None:
        self._stream.overlay()
        for letter in signature:
            if letter == "s":
                self._stream.accept("*")
            elif letter == "o":
                self._stream.optional()
            else:
                self._stream.argument()

    def _boundary(self, token: Token) -> None:
        name = token.text.partition(" ")[2]
        if token.text.startswith((END, LEAVE)):
            self._end(name)
        elif token.text.startswith(ENTER):
            self._macros.begin_group()
            self._open(token, self._kind(name), ())
        elif known.MATHS.fullmatch(name):
            self._delimited(token, END + name, display=name != "math")
        elif known.NOT_MATHS.fullmatch(name) or name in self._macros.verbatim:
            self._pass_over(name)
        elif name == "document":
            if self._macros.in_preamble:
                self._outline.clear()
            self._macros.in_preamble = False
        elif token.text.startswith(BEGIN):
            self._begin(token, name)

    def _begin(self, token: Token, name: str) -> None:
        stream = self._stream
        self._macros.begin_group()
        stream.overlay()
        option = stream.optional() or ()
        if known.TABLES.fullmatch(name):
            self._tables += 1
            self._skip("mom" if name in ("tabularx", "tabulary", "tabular*") else "m")
            self._outline.add(Break("cell"))
        elif known.LAYOUT.fullmatch(name):
            self._skip(known.LAYOUT_ARGUMENTS.get(name.rstrip("*"), ""))
        elif known.TITLED_IN_BRACES.fullmatch(name):
            title = stream.optional("{}") or (title_among(option) if "title" in spell(option) else ())
            self._open(token, self._kind(name), title)
        else:
            self._open(token, self._kind(name), title_among(option))

    def _end(self, name: str) -> None:
        if name == "document":
            self._stream.stop()
            return
        self._macros.end_group()
        if known.TABLES.fullmatch(name):
            self._tables = max(self._tables - 1, 0)
        if name.startswith(("itemize", "enumerate", "description", "tabular", "column", "figure", "table")):
            self._outline.add(Break("paragraph"))
        self._outline.close(self._kind(name))

    def _kind(self, name: str) -> str:
        if known.FRAMES.fullmatch(name):
            return "frame"
        return self._macros.theorems.get(name) or name.rstrip("*").lower().replace("quotation", "quote")

    def _open(self, token: Token, kind: str, title: Tokens, level: int = 0) -> None:
        self._outline.open(kind, self._title(token, title), level)

    def _title(self, token: Token, title: Tokens) -> str:
        """Its words. It is also put back to be read as text, for the sake of its formulas."""
        self._stream.push([*title, token.spelled(PARAGRAPH)])
        texts = (token.text for token in self._expander.expanded(title))
        return "".join(known.WORDS.get(text, "" if text[0] in "\\{}$%" else text) for text in texts)

    def _pass_over(self, name: str) -> None:
        closers = {name, *(key[len(END) :] for key, macro in self._macros.table.items() if name in macro.body)}
        while (token := self._stream.run(_drawing) or self._stream.take()) is not None:
            if token.text == r"\end" and (closer := spell(self._stream.argument())) in closers:
                if closer != name:  # the author's environment, which hides its content in this one
                    self._end(closer)
                return
        raise Refusal(rf"\end{{{name}}} is missing, so the rest of the file is hidden")

    def _load(self, token: Token) -> bool:
        text = token.text
        if text in known.PACKAGES:
            self._package(text)
        elif text == r"\IfFileExists":
            found = self._scanning.locate(_spellings(self._file_name()), self._source)
            present, absent = self._stream.argument(), self._stream.argument()
            self._stream.push(present if found else absent)
        elif text in known.INCLUDES or text in known.IMPORTS:
            self._include(text)
        else:
            return False
        return True

    def _include(self, command: str) -> None:
        scanning = self._scanning
        self._skip("so")
        folder = self._file_name() if command in known.IMPORTS else ""
        name = str(PurePosixPath(folder, self._file_name()))
        path = scanning.locate(names := _spellings(name), self._source)
        if path is None and command == r"\InputIfFileExists":
            return
        outer = scanning.imports
        if path is not None and (command in known.IMPORTS or command.startswith(r"\subfile")):
            scanning.imports = [*outer, path.parent]
        try:
            scanning.include(names, self._source, read_macros if name.endswith((".sty", ".cls")) else read_latex)
        finally:
            scanning.imports = outer

    def _package(self, command: str) -> None:
        self._skip("o")
        if command == r"\documentclass" and not self._scanning.has_class:
            self._macros.in_preamble = self._scanning.has_class = True
        for name in self._file_name().split(","):
            path = self._scanning.locate([known.PACKAGES[command].format(name.strip())], self._source)
            if path is None:
                load(name.strip(), self._macros)
            elif path not in self._scanning.packages:
                self._scanning.packages.add(path)
                self._scanning.read(path, read_macros)

    def _file_name(self) -> str:
        tokens = self._stream.optional("{}")
        if tokens is None:
            tokens = []
            while (token := self._stream.take()) is not None and (token.text not in (" ", PARAGRAPH) or not tokens):
                tokens += [token] * (token.text != " ")
        return spell(token for token in self._expander.expanded(tokens) if token.text[0] != "%").strip('"')
