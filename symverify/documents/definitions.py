"""The commands that define commands. Each reader takes its arguments from the stream and yields what they define."""

import re
from collections.abc import Callable, Iterator

from symverify.documents import size_limits
from symverify.documents.macros import NO_VALUE, REQUIRED, Macro, Macros, Parameter
from symverify.documents.size_limits import Refusal
from symverify.documents.tokens import PARAGRAPH, Stream, Text, Tokens, spell
from symverify.syntax.latex import is_standard

Definitions = Iterator[tuple[str, Macro]]
_BRACKETS = ("[", "]")


def texts(tokens: Tokens) -> tuple[str, ...]:
    return tuple([token.text for token in tokens if token.text[0] != "%"])


def title_among(options: Tokens) -> Tokens:
    """The title in `[colback=red, title={Wrong}]`, or all of `[Bayes]`."""
    words = [token for token in options if token.text != " "]
    if len(words) < 2 or words[1].text != "=" or len(words[0].text) < 2:
        return options
    stream = Stream([*options, options[-1].spelled(",")])
    while (token := stream.take()) is not None:
        if token.text in ("title", "frametitle", "name") and stream.accept("="):
            return stream.until([","])
    return ()


def _name(stream: Stream) -> str:
    stream.accept("*")
    stream.overlay()
    return spell(stream.argument())


def _counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    """`[2][default]`"""
    count = spell(stream.optional() or ()) or "0"
    default = stream.optional()
    if count not in tuple("0123456789"):
        raise Refusal("a macro takes from 0 to 9 arguments")
    parameters = (REQUIRED,) * int(count)
    return parameters if default is None else (Parameter("optional", _BRACKETS, texts(default)), *parameters[1:])


def _specified_parameters(stream: Stream) -> tuple[Parameter, ...] | None:
    """`{s O{default} m}`, or None if it asks for a rarer kind of argument."""
    specification, parameters = Stream(stream.argument()), []
    while letter := spell(specification.argument()):
        if letter == "m":
            parameters.append(REQUIRED)
        elif letter in ("s", "t"):
            parameters.append(Parameter("flag", ("*" if letter == "s" else spell(specification.argument()),)))
        elif letter in ("o", "O", "g"):
            default = texts(specification.argument()) if letter == "O" else (NO_VALUE,)
            parameters.append(Parameter("optional", ("{", "}") if letter == "g" else _BRACKETS, default))
        elif letter in ("d", "D", "r", "R"):
            brackets = (spell(specification.argument()), spell(specification.argument()))
            default = texts(specification.argument()) if letter.isupper() else (NO_VALUE,)
            if any(len(bracket) != 1 for bracket in brackets):
                return None
            parameters.append(Parameter("optional", brackets, default))
        elif letter == "e":
            parameters += [Parameter("script", (mark,), (NO_VALUE,)) for mark in texts(specification.argument())]
        elif letter not in ("+", "!"):
            return None
    return tuple(parameters)


def _macro(name: str, parameters: tuple[Parameter, ...] | None, body: tuple[str, ...]) -> Macro:
    if parameters is None:
        return Macro((), problem=f"{name} takes a kind of argument that is not supported")
    return Macro(body, parameters)


def _command(stream: Stream, macros: Macros) -> Definitions:
    name = _name(stream)
    yield name, _macro(name, _counted_parameters(stream), texts(stream.argument()))


def _document_command(stream: Stream, macros: Macros) -> Definitions:
    name = _name(stream)
    yield name, _macro(name, _specified_parameters(stream), texts(stream.argument()))


def _def(stream: Stream, macros: Macros) -> Definitions:
    name = spell(stream.argument())
    delimiters: list[list[str]] = [[]]
    while stream.peek() not in ("{", "}", "", PARAGRAPH) and (token := stream.character()) is not None:
        if token.text[0] == "#":
            delimiters.append([])
        elif token.text != " ":
            delimiters[-1].append(token.text)
    if len(delimiters) > 10 or max(map(len, delimiters)) > size_limits.DELIMITER_TOKENS:
        raise Refusal(f"the parameters of {name} are too many or too long")
    parameters = tuple(Parameter("delimited", tuple(marks)) if marks else REQUIRED for marks in delimiters[1:])
    yield name, Macro(texts(stream.argument()), parameters, tuple(delimiters[0]))


def _let(stream: Stream, macros: Macros) -> Definitions:
    name = spell(stream.argument())
    stream.accept("=")
    meaning = spell(stream.argument()) or r"\relax"
    yield name, macros.table.get(meaning) or Macro((meaning,), primitive=True)


def _operator(stream: Stream, macros: Macros) -> Definitions:
    name = _name(stream)
    yield name, Macro((r"\operatorname", "{", *texts(stream.argument()), "}"))


def _alphabet(stream: Stream, macros: Macros) -> Definitions:
    name, _, _, series, _ = _name(stream), *(spell(stream.argument()) for _ in range(4))
    if not is_standard(name):
        yield name, Macro((r"\mathbf" if series.startswith("b") else r"\mathscr",))


def _named(stream: Stream, macros: Macros) -> Definitions:
    """`\\csdef{name}` is `\\def` for a name that is put together."""
    name = stream.argument()
    stream.push([*Text(r"\expandafter\gdef\csname"), *name, *Text(r"\endcsname")])
    yield from ()


def _paired_delimiter(
    stream: Stream, macros: Macros, *, with_body: bool = False, with_ends: bool = False
) -> Definitions:
    name = _name(stream)
    parameters = _counted_parameters(stream) if with_body else (REQUIRED,)
    before = texts(stream.argument()) if with_ends else ()
    left, right = texts(stream.argument()) or (".",), texts(stream.argument()) or (".",)
    after = texts(stream.argument()) if with_ends else ()
    inside = texts(stream.argument()) if with_body else ("#1",)
    # The star and the size come first, so the author's arguments move up by two.
    shifted = {f"#{n}": f"#{n + 2}" for n in range(1, 10)} | {r"\delimsize": " "}
    sizing = (Parameter("flag", ("*",)), Parameter("optional", _BRACKETS))
    body = (*before, r"\left", *left, *inside, r"\right", *right, *after)
    yield name, Macro(tuple(shifted.get(text, text) for text in body), (*sizing, *parameters))


def _halves(
    name: str, parameters: tuple[Parameter, ...] | None, opening: tuple[str, ...], closing: tuple[str, ...]
) -> Definitions:
    yield rf"\begin {name}", _macro(name, parameters, opening)
    yield rf"\end {name}", Macro(closing)


def _environment(stream: Stream, macros: Macros) -> Definitions:
    return _halves(_name(stream), _counted_parameters(stream), texts(stream.argument()), texts(stream.argument()))


def _document_environment(stream: Stream, macros: Macros) -> Definitions:
    return _halves(_name(stream), _specified_parameters(stream), texts(stream.argument()), texts(stream.argument()))


def _environ(stream: Stream, macros: Macros) -> Definitions:
    name, parameters, body = _name(stream), _counted_parameters(stream), texts(stream.argument())
    if r"\BODY" in body:
        cut = body.index(r"\BODY")
        yield from _halves(name, parameters, body[:cut], body[cut + 1 :])


def _coloured_box(stream: Stream, macros: Macros) -> Definitions:
    stream.optional()
    name, parameters, options = _name(stream), _counted_parameters(stream), texts(stream.argument())
    box = ("{", "tcolorbox", "}")
    return _halves(name, parameters, (r"\begin", *box, "[", *options, "]"), (r"\end", *box))


def _declared_theorem(stream: Stream, macros: Macros) -> Definitions:
    title = title_among(stream.optional() or ())
    name = _name(stream)
    macros.theorems[name] = spell(title).lower() or name
    yield from ()


def _theorem(stream: Stream, macros: Macros) -> Definitions:
    name = _name(stream)
    stream.optional()
    words = [token.text for token in stream.argument() if token.text.isalpha()]
    stream.optional()
    macros.theorems[name] = " ".join(words).lower() or name
    yield from ()


def _boxed_theorem(stream: Stream, macros: Macros) -> Definitions:
    stream.optional()
    name, kind, _, prefix = _name(stream), *(spell(stream.argument()) for _ in range(3))
    macros.theorems[name] = kind.lower()
    opening = (r"\label", "{", prefix or " ", ":", "#3", "}", "#2", PARAGRAPH)
    return _halves(name, (Parameter("optional", _BRACKETS), REQUIRED, REQUIRED), opening, ())


def _switch(stream: Stream, macros: Macros) -> Definitions:
    macros.set_switch(_name(stream), False)
    yield from ()


def _verbatim(stream: Stream, macros: Macros) -> Definitions:
    macros.verbatim.add(_name(stream))
    yield from ()


_READERS: dict[str, Callable[[Stream, Macros], Definitions]] = {
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd": _command,
    "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand": _document_command,
    "NewExpandableDocumentCommand DeclareExpandableDocumentCommand": _document_command,
    "def gdef edef xdef": _def,
    "let LetLtxMacro NewCommandCopy RenewCommandCopy": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired_delimiter,
    "DeclarePairedDelimiterX": lambda stream, macros: _paired_delimiter(stream, macros, with_body=True),
    "DeclarePairedDelimiterXPP": lambda stream, macros: _paired_delimiter(
        stream, macros, with_body=True, with_ends=True
    ),
    "DeclareMathAlphabet": _alphabet,
    "csdef csgdef @namedef": _named,
    "newtcbtheorem": _boxed_theorem,
    "newenvironment renewenvironment": _environment,
    "NewDocumentEnvironment RenewDocumentEnvironment": _document_environment,
    "NewEnviron RenewEnviron": _environ,
    "newtcolorbox": _coloured_box,
    "declaretheorem": _declared_theorem,
    "newtheorem newmdtheoremenv spnewtheorem": _theorem,
    "newif": _switch,
    "lstnewenvironment DefineVerbatimEnvironment excludecomment": _verbatim,
}
DEFINERS = {"\\" + name: reader for names, reader in _READERS.items() for name in names.split()}
# Where a definition starts in text that is not TeX.
DEFINITION = re.compile(rf"\\(?:{'|'.join(name[1:] for name in DEFINERS)}|usepackage|input(?=\{{))(?![a-zA-Z])")
_DEFINITION_PART = re.compile(r"\\.|[{}]|\n(?![ \t]*[{\[])")


def definition_end(text: str, start: int) -> int:
    """The end of the line on which the braces balance."""
    depth = 0
    for match in _DEFINITION_PART.finditer(text, start, start + 5000):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] == "\n" and depth <= 0:
            return match.start()
    return min(start + 5000, len(text))
