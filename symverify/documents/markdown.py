"""Reads Markdown in the dialects of GitHub, MyST, Jekyll, Quarto and R Markdown."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token as Element
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from symverify.documents import size_limits
from symverify.documents.document import Break
from symverify.documents.escapes import tokens_of
from symverify.documents.formulas import read_directive
from symverify.documents.islands import MARK, Island, Lifter, is_bare_formula
from symverify.documents.latex import STRAY, read_latex, read_macros, read_maths
from symverify.documents.scanning import Scanning
from symverify.documents.sites import FRONT_MATTER, read_definitions, read_page, read_yaml
from symverify.documents.size_limits import Refusal
from symverify.documents.source import Source

_ALERT = re.compile(r"\[!(\w+)\][+-]?")
_ATTRIBUTES = re.compile(r"\{[#.:-][^{}]*\}")
# Pandoc's further kinds of list marker, and the tabs of MkDocs.
_MARKER = re.compile(
    r"( *)(\(?(?:[a-zA-Z]|[ivx]{2,4}|#|@\w*)\)|\(\d+\)|(?:[a-z]|[ivx]{2,4}|#)\.|[A-Z]\.(?=  )) +(?=\S)"
)
# In plain text, a heading is a short line with capitals and no stop.
_CAPITALIZED = r"[A-Z][\w'’\u0300-\u036f-]*"
_TITLE = re.compile(rf"{_CAPITALIZED}(?:[:,]? (?:{_CAPITALIZED}|[a-z]{{1,4}})){{0,11}}[:,]? {_CAPITALIZED}")
_TAB = re.compile(r'^( *)===[+!]? (?=")', re.MULTILINE)
_BREAKS = {
    **dict.fromkeys(
        ["paragraph_close", "heading_close", "bullet_list_close", "ordered_list_close", "admonition_title_close"],
        Break("paragraph"),
    ),
    **dict.fromkeys(["td_open", "th_open", "table_close"], Break("cell")),
    **dict.fromkeys(["list_item_open", "dt_open"], Break("item")),
    "dd_open": Break("line"),
    "hardbreak": Break("line"),
}


@cache
def _parser() -> MarkdownIt:
    """A line such as `[1]: formula` would be taken for a link's definition, so those are left as text."""
    return (
        MarkdownIt("commonmark", {"maxNesting": size_limits.MARKDOWN_NESTING})
        .enable(["table", "strikethrough"])
        .disable("reference")
        .use(admon_plugin)
        .use(deflist_plugin)
        .use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    )


def read_markdown(source: Source, scanning: Scanning) -> None:
    _Reader(source, scanning).run()


_READERS = {".tex": read_latex, **dict.fromkeys((".sty", ".html", ".js"), read_definitions)}


class _Reader:
    def __init__(self, source: Source, scanning: Scanning) -> None:
        self._source, self._scanning, self._outline = source, scanning, scanning.outline
        self._suffix = Path(source.file).suffix.lower()
        self._lifter = Lifter(source.text, myst_fences=self._suffix not in (".qmd", ".rmd"))
        self._quotes: list[str] = []
        self._admonitions: list[str] = []
        self._footnotes: dict[str, Sequence[Element]] = {}
        self._jekyll = self._in_table = False
        self._target = ""

    def run(self) -> None:
        front = FRONT_MATTER.match(self._source.text)
        header = front[0] if front else ""
        if front:
            read_yaml(self._source, self._scanning, *front.span(1))
        marked = _as_commonmark(self._lifted(len(header)))
        single_dollars = any(island.kind == "inline" for island in self._lifter.islands)
        self._jekyll = self._suffix in (".md", ".markdown") and ("\nlayout:" in header or not single_dollars)
        elements = _parser().parse(marked)
        if any(element.level >= size_limits.MARKDOWN_NESTING - 1 for element in elements):
            message = (
                f"quotes or lists are nested deeper than the limit of {size_limits.MARKDOWN_NESTING}, and were not read"
            )
            self._scanning.warn(self._source, 0, message)
        elements = self._without_short_footnotes(elements, marked)
        for index, element in enumerate(elements):
            self._block(element, elements[index + 1 : index + 3])

    def _without_short_footnotes(self, elements: list[Element], text: str) -> list[Element]:
        """A footnote of one paragraph is read where it is called, as in LaTeX."""
        kept: list[Element] = []
        for element in elements:
            kept.append(element)
            if element.type == "footnote_reference_close" and kept[-5:][0].type == "footnote_reference_open":
                label = kept[-5:][0].meta["label"]
                if len(kept) >= 5 and kept[-3].children and text.count(f"[^{label}]") > 1:
                    self._footnotes[label] = kept[-3].children
                    del kept[-5:]
        return kept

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
        if kind in ("table_open", "table_close"):
            self._in_table = kind == "table_open"
        if kind in _BREAKS:
            outline.add(_BREAKS[kind])
        elif kind == "admonition_open":
            self._admonitions.append(element.meta["tag"])
            outline.open(self._admonitions[-1], MARK.sub("", element.content))
        elif kind == "admonition_close":
            outline.close(self._admonitions.pop())
        elif kind == "inline":
            self._inline(element.children or ())
        elif kind == "html_block":
            self._inline(_parser().parseInline(element.content)[0].children or ())
            outline.add(Break("paragraph"))
        elif kind == "heading_open":
            label = re.search(r"\{#([\w:.-]+)[^{}]*\}\s*$", following[0].content)
            outline.open("section", _words(following[0]), int(element.tag[1]), label[1] if label else self._target)
            self._target = ""
        elif kind == "paragraph_open" and self._suffix == ".txt" and _TITLE.fullmatch(following[0].content):
            outline.open("section", following[0].content, 1)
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
            if (island := self._lifter.islands[int(number)]).kind in ("open", "close", "comment", "macros", "script"):
                self._island(island)
            elif island.kind == "display":
                message = "this display is indented, which makes it code, so it was not checked: indent it less"
                self._scanning.stray(self._source, island.start, message)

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
            elif element.type == "footnote_ref" and (note := self._footnotes.pop(element.meta["label"], None)):
                self._outline.write(" (")
                self._inline(note)
                self._outline.write(")")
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
        elif kind == "script":
            read_page(source, scanning, island.start, island.end)
        elif kind == "stray":
            typed = source.text[island.start : island.end]
            chunk = f"the chunk {typed} was taken for code, so its formulas were not checked: make it a ::: block"
            scanning.stray(source, island.start, chunk if island.name else STRAY.format(typed))
        elif kind == "target":
            self._target = island.label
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
            # Pandoc finds formulas before it looks for the bars between cells, so it needs no escapes there.
            in_table = self._in_table and self._suffix not in (".qmd", ".rmd")
            tokens = tokens_of(island, source.text, quotes=len(self._quotes), in_table=in_table)
            style = kind, island.label, len(self._quotes), in_table
            read_maths(tokens, (island.start, island.end), source, scanning, display=display, style=style)

    def _include(self, island: Island) -> None:
        name, site = island.name, self._scanning.site
        reader = _READERS.get(Path(name).suffix.lower(), read_markdown)
        names = [str(site / name[1:])] if name[:1] == "/" and site else [name.lstrip("/")]
        try:
            self._scanning.include(names, self._source, reader)
        except Refusal as refusal:
            self._scanning.warn(self._source, island.start, str(refusal))


def _as_commonmark(text: str) -> str:
    """With the lists of other dialects as plain ones, so that what is indented under them is not taken for code."""
    lines: list[str] = []
    may_start = True
    for line in _TAB.sub(r"\1!!! tab ", text).split("\n"):
        if not line.strip():
            lines += [""] * (lines[-1:] != [""])  # Two blank lines would end an admonition.
            may_start = True
        elif may_start and (marker := _MARKER.match(line)):
            lines.append(marker[1] + "-".ljust(min(marker.end() - marker.end(1), 4)) + line[marker.end() :])
        else:
            lines.append(line)
            may_start = may_start and lines[-2:-1] not in ([], [""])
    return "\n".join(lines)


def _words(inline: Element) -> str:
    text = "".join(child.content for child in inline.children or () if child.type == "text")
    return _ATTRIBUTES.sub("", MARK.sub("", text))
