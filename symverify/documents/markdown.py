"""Reads Markdown in the dialects of GitHub, MyST, Jekyll, Quarto and R Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token as Element

from symverify.documents import limits
from symverify.documents.formulas import read_directive
from symverify.documents.islands import MARK, Island, Lifter, is_bare_formula
from symverify.documents.latex import read_macros, read_maths
from symverify.documents.limits import Refusal
from symverify.documents.macros import REQUIRED, Macro
from symverify.documents.model import Break
from symverify.documents.scanning import Scanning
from symverify.documents.source import Source
from symverify.documents.tokens import Token, tokenize

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=(?:#[^\n]*\n|\n)*+(?:[\w-]+ *:|---)).*?^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_YAML_MACRO = re.compile(r"""^\s+['"]?(\\[a-zA-Z]+)['"]?\s*:\s*'(.*)'\s*$""", re.MULTILINE)
_YAML_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def|Declare\w+)\b.*\}")
_YAML_FILE = re.compile(r"(?<![\w./-])[\w./-]+\.(?:tex|sty)\b")
_ALERT = re.compile(r"\[!(\w+)\][+-]?")
_ATTRIBUTES = re.compile(r"\{[#.:-][^{}]*\}")
# What authors type to get a formula past Markdown, and the percent sign that they forget to escape.
_ESCAPES = re.compile(r"&(?:lt|gt|amp);|(?<!\\)\\[_*]|(?<=\d)%|\(\\#[\w:./-]+\)")
_INLINE_ESCAPES = re.compile(_ESCAPES.pattern + r"|(?<!\\)\\\\[{}|]")
_UNESCAPED = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "%": r"\%"}
_BREAKS = {
    **dict.fromkeys(
        ["paragraph_close", "heading_close", "bullet_list_close", "ordered_list_close"], Break("paragraph")
    ),
    **dict.fromkeys(["td_open", "th_open", "table_close"], Break("cell")),
    "list_item_open": Break("item"),
    "hardbreak": Break("line"),
}


@cache
def _parser() -> MarkdownIt:
    """A footnote that holds only a formula would be taken for a link's definition, so those are left as text."""
    return (
        MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING})
        .enable(["table", "strikethrough"])
        .disable("reference")
    )


def read_markdown(source: Source, scanning: Scanning) -> None:
    _Reader(source, scanning).run()


class _Reader:
    def __init__(self, source: Source, scanning: Scanning) -> None:
        self._source, self._scanning, self._outline = source, scanning, scanning.outline
        self._suffix = Path(source.file).suffix.lower()
        self._lifter = Lifter(source.text, myst_fences=self._suffix not in (".qmd", ".rmd"))
        self._quotes: list[str] = []
        self._jekyll = False

    def run(self) -> None:
        front = _FRONT_MATTER.match(self._source.text)
        header = front[0] if front else ""
        self._header_macros(header)
        marked = self._lifted(len(header))
        single_dollars = any(island.kind == "inline" for island in self._lifter.islands)
        self._jekyll = self._suffix in (".md", ".markdown") and ("\nlayout:" in header or not single_dollars)
        elements = _parser().parse(marked)
        if any(element.level >= limits.MARKDOWN_NESTING - 1 for element in elements):
            message = (
                f"quotes or lists are nested deeper than the limit of {limits.MARKDOWN_NESTING}, and were not read"
            )
            self._scanning.warn(self._source, 0, message)
        for index, element in enumerate(elements):
            self._block(element, elements[index + 1 : index + 3])

    def _header_macros(self, header: str) -> None:
        for name in _YAML_FILE.findall(header):
            if (path := self._scanning.locate([name], self._source)) is not None:
                self._scanning.read(path, read_macros)
        for match in _YAML_DEFINITION.finditer(header):
            read_macros(self._source, self._scanning, *match.span())
        for name, body in _YAML_MACRO.findall(header):
            count = max(map(int, re.findall(r"#(\d)", body)), default=0)
            self._scanning.macros.define(
                name, Macro(tuple(token.text for token in tokenize(body)), (REQUIRED,) * count)
            )

    def _lifted(self, position: int) -> str:
        """In plain text, a paragraph that is nothing but a formula is a display."""
        text, parts = self._source.text, []
        paragraphs = re.finditer(r"(?m)^[^\n]*\S(?:[^\S\n]*\n[^\n]*\S)*", text) if self._suffix == ".txt" else ()
        for match in paragraphs:
            if match.start() >= position and is_bare_formula(match[0]) and not re.search(r"[$`]|\\[\[(]|<!", match[0]):
                parts.append(self._lifter.lift(position, match.start()))
                if (position := self._lifter.reached) <= match.start():
                    parts.append(self._lifter.mark("display", *match.span()))
                    position = match.end()
        return "".join([*parts, self._lifter.lift(position, len(text))])

    def _block(self, element: Element, following: Sequence[Element]) -> None:
        outline, kind = self._outline, element.type
        if kind in _BREAKS:
            outline.add(_BREAKS[kind])
        elif kind == "inline":
            self._inline(element.children or ())
        elif kind == "html_block":
            self._inline(_parser().parseInline(element.content)[0].children or ())
            outline.add(Break("paragraph"))
        elif kind == "heading_open":
            label = re.search(r"\{#([\w:.-]+)[^{}]*\}\s*$", following[0].content)
            outline.open("section", _words(following[0]), int(element.tag[1]), label[1] if label else "")
        elif kind == "blockquote_open":
            alert = _ALERT.match(following[-1].content)
            self._quotes.append(alert[1].lower() if alert else "quote")
            outline.open(self._quotes[-1])
        elif kind == "blockquote_close":
            outline.close(self._quotes.pop())
        elif kind == "code_block":
            self._indented(element.content)

    def _indented(self, content: str) -> None:
        """Indented text is code, but a fence or a directive that was indented with its list still counts."""
        for number in MARK.findall(content):
            if (island := self._lifter.islands[int(number)]).kind in ("open", "close", "comment"):
                self._island(island)

    def _inline(self, elements: Sequence[Element]) -> None:
        target = ""
        for element in elements:
            if element.type == "text":
                for index, part in enumerate(MARK.split(element.content)):
                    if index % 2 == 0:
                        self._outline.write(_ATTRIBUTES.sub("", _ALERT.sub("", part)))
                    elif int(part) < len(self._lifter.islands):
                        self._island(self._lifter.islands[int(part)])
            elif element.type == "image":
                self._inline(element.children or ())
            elif element.type == "link_open":
                target = str(element.attrs.get("href"))
            elif element.type == "link_close" and target.startswith("#"):
                self._outline.write(" ")
                self._outline.refer(target[1:])
            elif element.type == "s_open":
                self._outline.open("mistake")
            elif element.type == "s_close":
                self._outline.close("mistake")
            elif element.type in _BREAKS:
                self._outline.add(_BREAKS[element.type])
            elif element.type == "softbreak" or element.content.startswith(("<br", "<td", "<li", "<p")):
                self._outline.write(" ")

    def _island(self, island: Island) -> None:
        source, scanning, kind = self._source, self._scanning, island.kind
        if kind == "comment":
            read_directive(source, island.start, island.end, scanning)
        elif kind == "macros":
            read_macros(source, scanning, island.start, island.end)
        elif kind == "include":
            self._include(island)
        elif kind == "unclosed":
            scanning.warn(source, island.start, f"this {source.text[island.start : island.end]} is never closed")
        elif kind == "reference":
            self._outline.refer(island.label)
        elif kind == "open" and island.name:
            self._outline.open(island.name, island.title, label=island.label)
            self._outline.write(island.title)
        elif kind == "close":
            self._outline.close(island.name)
        elif kind != "open":
            display = kind == "display" or (kind == "dollars" and not self._jekyll)
            read_maths(self._tokens(island), island.start, source, scanning, display=display)

    def _include(self, island: Island) -> None:
        reader = read_macros if island.name.endswith((".tex", ".sty")) else read_markdown
        try:
            self._scanning.include([island.name], self._source, reader)
        except Refusal as refusal:
            self._scanning.warn(self._source, island.start, str(refusal))

    def _tokens(self, island: Island) -> Iterator[Token]:
        """The formula without Markdown's escapes, and without the `>` of the quotes that it is in."""
        text, position = self._source.text, island.start
        escapes = (
            _INLINE_ESCAPES if island.kind == "inline" and r"\begin" not in text[position : island.end] else _ESCAPES
        )
        if self._quotes:
            escapes = re.compile(rf"{escapes.pattern}|(?<=\n)(?:[ \t]*>){{1,{len(self._quotes)}}}")
        for match in escapes.finditer(text, position, island.end):
            yield from tokenize(text, position, match.start())
            found, position = match[0], match.end()
            if found.startswith("(\\#"):
                yield from _label(found[3:-1], *match.span())
            else:
                yield Token(_UNESCAPED.get(found) or (found[1:] if found[0] == "\\" else " "), *match.span(), 1)
        yield from tokenize(text, position, island.end)
        if island.label:
            yield from _label(island.label, island.end - 1, island.end)


def _label(label: str, start: int, end: int) -> list[Token]:
    return [Token(text, start, end, 1) for text in (r"\label", "{", re.sub(r"[\\{}%$]", "-", label), "}")]


def _words(inline: Element) -> str:
    text = "".join(child.content for child in inline.children or () if child.type == "text")
    return _ATTRIBUTES.sub("", MARK.sub("", text))
