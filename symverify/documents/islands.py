"""Lifts formulas, comments and fences out of Markdown, leaving a numbered mark for each.

Markdown's own rules would take a formula's `_`, `*` and leading `-` or `>` for markup, and they keep no columns.
"""

import re
from dataclasses import dataclass
from typing import Literal

from symverify.documents.definitions import DEFINERS
from symverify.documents.vocabulary import DISPLAYS

MARK = re.compile("\ue000(\\d+)\ue001")
Kind = Literal["inline", "display", "dollars", "comment", "macros", "include", "open", "close", "unclosed", "reference"]


@dataclass(frozen=True, slots=True)
class Island:
    """`dollars` is `$$...$$` within a line, which is inline in Jekyll and a display elsewhere."""

    kind: Kind
    start: int
    end: int
    name: str = ""
    title: str = ""
    label: str = ""


_SHORT_NAMES = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
}
_DEFINER = "|".join(name[1:] for name in DEFINERS)
_START = re.compile(
    rf"""
      ^(?P<margin>[ \t>]*+(?:(?:[-+*]|\d+[.)])[ \t]+)?)(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}|:{{3,}})(?P<info>[^\n]*)
    | ^[ \t]*+(?P<percent>%[^\n]*)
    | (?P<macros>\\(?:{_DEFINER})(?![a-zA-Z]))
    | (?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS}|aligned)\*?)\}})
    | (?: \\@ref\( | (?P<set>\$)?\\(?:eq|auto|[cC])?ref\{{
        | \{{(?:eq|ref|numref|prf:ref|math:numref)\}}`(?:[^`<\n]*<)? )
          (?P<reference>[^(){{}}`<>\n]{{1,200}}) >?[)}}`] (?(set)\$)
    | (?<![\w/])(?P<square>\[)?-?@
          (?P<cited>(?i:eq|sec|fig|tbl|alg|{"|".join(_SHORT_NAMES)})-[\w-]*\w)(?(square)\])
    | (?P<bracket>\\{{1,2}}[(\[])
    | \\.
    | (?P<comment><!--)
    | (?P<hidden><(?P<tag>pre|code|script|style)\b[^>\n]{{0,200}}>|\{{%-?\s*(?P<liquid>highlight|comment)\b)
    | (?:\{{\{{<\s*include|\{{%\s*include_relative)\s+(?P<include>[^\s>%]+)\s*(?:>\}}\}}|%\}})
    | (?P<template>\{{%[^$\n]{{0,500}}?%\}}|\{{\{{<[^$\n]{{0,500}}?>\}}\}}|[\ue000\ue001])
    | (?:\{{math\}}`|\$`)(?P<role>[^`]{{1,2000}})`\$?
    | (?P<code>`+)
    | (?P<dollars>\$\$)
    | (?<=\d)\$(?=[\s.,;)])
    | (?P<dollar>\$)
    """,
    re.VERBOSE | re.MULTILINE,
)
_BLANK_LINE = re.compile(r"\n[ \t>]*+\n")
_BLOCK_END = re.compile(r"\n[ \t>]*+(?:```|~~~|\#{1,6} )")
_INLINE = re.compile(r"(?:\\(?:text\w*|mbox)\{[^{}\n]*\}|\\.|[^$\\`\n]|`r [^`\n]*`|\n(?![ \t>]*+\n)){1,5000}+\$")
_DOUBLE_DOLLAR = re.compile(r"(?<!\\)(?:\\\\)*+(\$\$)")
_EQUATION_LABEL = re.compile(r"[ \t]*(?:\{#([^\s}]*)[^}\n]*\}|\(([\w:.-]+)\)(?=[ \t]*$))", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")
_MATHEMATICAL = re.compile(r"[\\^_=<>≤≥≈≠]")
_COMMAND = re.compile(r"\\(?:text|math|operatorname|begin|end|label|tag|mbox)\w*\{[^{}]*\}|\\[a-zA-Z]+|[_^]\{[^{}]*\}")
# Letters are a name or a product, and not a word, if they are capitals or stand beside an operator.
_WORD = re.compile(
    r"(?<![=+*/^_<>])(?<![=+*/<>] )\b(?![A-Z]+\b)(?:[^\W\d_]{3,}|or|to|is|at|in|of|if)\b(?![(_^]| ?[=+*/<>])"
)
_SENTENCE = re.compile(r"\b[^\W\d_]{2,} [^\W\d_]{2,} [^\W\d_]{2,}")
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:[^\n]*\n)+|[ \t]*---\n(?:[^\n]*\n){0,20}?[ \t]*---\n|")
_CONTAINER = re.compile(r"\s*\{(?P<name>[\w:-]+)(?P<rest>[^}]*)\}(?P<title>.*)")
_CODE_DIRECTIVES = re.compile(
    r"code.*|sourcecode|literalinclude|eval-rst|raw|mermaid|toctree|bibliography|graphviz|dot|r|python|julia|ojs|bash|sql"
)
_THEOREM_CHUNKS = frozenset({*_SHORT_NAMES.values(), "proof"})


def has_words(text: str) -> bool:
    return bool(_WORD.search(_COMMAND.sub(" ", text)))


def _has_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(_COMMAND.sub("0", text)))


def is_bare_formula(text: str) -> bool:
    return bool(_MATHEMATICAL.search(text)) and not has_words(text)


class Lifter:
    def __init__(self, text: str, *, myst_fences: bool) -> None:
        self.islands: list[Island] = []
        self.reached = 0
        self._text, self._myst_fences = text, myst_fences
        self._fences: list[tuple[str, str]] = []
        self._absent: set[str] = set()

    def lift(self, position: int, end: int) -> str:
        """The text from `position` to `end`, with marks. A construct that starts there is taken whole."""
        parts = []
        while (match := _START.search(self._text, position, end)) is not None:
            replacement, resume = self._replace(match)
            parts += [self._text[position : match.start()], replacement]
            position = resume
        self.reached = max(position, end)
        return "".join([*parts, self._text[position:end]])

    def mark(self, kind: Kind, start: int, end: int, name: str = "", title: str = "", label: str = "") -> str:
        self.islands.append(Island(kind, start, end, name, title, label))
        return f"\ue000{len(self.islands) - 1}\ue001"

    def _find(self, closer: str, start: int) -> int:
        """Remembers a failure, so that many openers without a closer do not take quadratic time."""
        found = -1 if closer in self._absent else self._text.find(closer, start)
        if found < 0:
            self._absent.add(closer)
        return found

    def _replace(self, match: re.Match[str]) -> tuple[str, int]:
        """What stands for the construct that starts at `match`, and where it ends."""
        start, after = match.span()
        if match["fence"]:
            return self._fence(match)
        if match["percent"]:
            return self.mark("comment", *match.span("percent")), after
        if match["macros"]:
            end = self._definition_end(start)
            return self.mark("macros", start, end), end
        if match["include"]:
            return self.mark("include", start, after, match["include"].strip("\"'")), after
        if match["reference"] or match["cited"]:
            label = match["reference"] or match["cited"][0].lower() + match["cited"][1:]
            return self.mark("reference", start, after, label=label), after
        if match["role"]:
            return self.mark("inline", *match.span("role")), after
        if match["template"]:
            return "", after
        return self._paired(match) or (match[0], after)

    def _paired(self, match: re.Match[str]) -> tuple[str, int] | None:
        start, after = match.span()
        if match["dollar"]:
            return self._dollar(after)
        if match["dollars"]:
            return self._dollars(after)
        if match["bracket"]:
            return self._bracket(match[0], after)
        if match["code"]:
            closer = re.compile(rf"(?<!`){match[0]}(?!`)").search(self._text, after, after + 2000)
            return (" ", closer.end()) if closer and not _BLANK_LINE.search(self._text, after, closer.end()) else None
        if match["comment"] and (end := self._find("-->", after)) >= 0:
            return self.mark("comment", after, end), end + 3
        if match["environment"]:
            closing = rf"\end{{{match['name']}}}"
            if (end := self._find(closing, after)) < 0:
                return self.mark("unclosed", start, after), after
            return self.mark("display", start, end + len(closing)), end + len(closing)
        if match["hidden"]:
            closing = f"</{match['tag']}>" if match["tag"] else f"end{match['liquid']}"
            return (" ", end + len(closing)) if (end := self._find(closing, after)) >= 0 else None
        return None

    def _dollar(self, start: int) -> tuple[str, int] | None:
        """A pair of dollars holds a formula unless it looks like two prices."""
        match = _INLINE.match(self._text, start)
        if match is None:
            return None
        content, following = match[0][:-1], self._text[match.end() : match.end() + 1]
        tight = content == content.strip() and not following.isdigit()
        price = content[0].isdigit() and (content[-1] in "([/-–" or has_words(content)) and "\\" not in content
        padded = content[0] == content[-1] == " " and not has_words(content) and not following.isdigit()
        if (tight and not price) or padded or is_bare_formula(content):
            return self.mark("inline", start, match.end() - 1), match.end()
        return None

    def _dollars(self, start: int) -> tuple[str, int]:
        text = self._text
        own_line = not self._margin(start - 2).strip(" \t>")
        closer = _DOUBLE_DOLLAR.search(text, start)
        end = closer.start(1) if closer else start
        content = text[start:end]
        runs_on = _BLANK_LINE.search(content) and (not own_line or _BLOCK_END.search(content) or _has_sentence(content))
        if closer is None or runs_on:
            return self.mark("unclosed", start - 2, start), start
        label = _EQUATION_LABEL.match(text, end + 2)
        resume = label.end() if label else end + 2
        alone = (own_line and _REST_OF_LINE.match(text, resume)) or content.lstrip(" ").startswith("\n")
        kind: Kind = "display" if alone or label or r"\begin" in content else "dollars"
        return self.mark(kind, start, end, label=(label[1] or label[2] or "") if label else ""), resume

    def _bracket(self, opener: str, start: int) -> tuple[str, int] | None:
        """`\\[1\\]` is also how Markdown escapes plain brackets."""
        closer = opener[:-1] + (")" if opener[-1] == "(" else "]")
        end = self._text.find(closer, start, start + 5000)
        content = self._text[start:end] if end >= 0 else ""
        plain = (opener[-1] == "[" or has_words(content)) and not _MATHEMATICAL.search(content)
        if not content or plain or _BLANK_LINE.search(content):
            return None
        return self.mark("inline" if opener[-1] == "(" else "display", start, end), end + len(closer)

    def _margin(self, position: int) -> str:
        return self._text[max(position - 200, 0) : position].rpartition("\n")[2]

    def _definition_end(self, start: int) -> int:
        """The end of the line on which the braces balance."""
        depth = 0
        for match in re.compile(r"\\.|[{}\n]").finditer(self._text, start, start + 5000):
            depth += (match[0] == "{") - (match[0] == "}")
            if match[0] == "\n" and depth <= 0:
                return match.start()
        return min(start + 5000, len(self._text))

    def _fence(self, match: re.Match[str]) -> tuple[str, int]:
        margin, fence, info = match["margin"], match["fence"], match["info"].strip().rstrip(":").strip()
        text, body = self._text, min(match.end() + 1, len(self._text))
        if not info and self._fences and fence.startswith(self._fences[-1][0]):
            return self._alone(margin, self.mark("close", *match.span(), self._fences.pop()[1])), match.end()
        name, title = _container(info, fence, self._myst_fences)
        options = _OPTIONS.match(text, body)
        content = options.end() if options else body
        label = _label_of(info, text[body:content], name)
        if name not in ("math", "code", "include"):
            self._fences.append((":::" if fence[0] == ":" else fence, name))
            return self._alone(margin, self.mark("open", *match.span(), name, title, label)), max(
                content - 1, match.end()
            )
        closer = re.compile(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE).search(text, body)
        end, resume = closer.span() if closer else (len(text), len(text))
        if closer is None:
            return self._alone(margin, self.mark("unclosed", *match.span("fence"))), resume
        if name == "math":
            return margin + self.mark("display", min(content, end), end, label=label), resume
        return self._alone(margin, self.mark("include", *match.span(), title) if name == "include" else ""), resume

    @staticmethod
    def _alone(margin: str, mark: str) -> str:
        """A thematic break ends the paragraph before it and after it, and keeps a list or a quote going."""
        continued = re.sub(r"[^>\s]", " ", margin)
        return f"{margin}___\n{continued}{mark}\n{continued}___"


def _label_of(info: str, options: str, kind: str) -> str:
    """The name by which a fenced block is cited. Bookdown puts its own prefix before it."""
    if option := re.search(r"^[ \t>]*:?(?:label|name): *(\S+)", options, re.MULTILINE):
        return option[1].strip("\"'")
    found = re.search(r"""#([\w:.-]+)|label *= *["']([^"']+)|^\{\w+[, ] *([\w-]+) *[,}]""", info)
    label = found[found.lastindex or 0] if found else ""
    prefix = next((short for short, name in _SHORT_NAMES.items() if name == kind), "")
    return f"{prefix}:{label}" if label and prefix and not label.startswith(f"{prefix}-") else label


def _container(info: str, fence: str, myst_fences: bool) -> tuple[str, str]:
    """The kind and the title of a fenced block: "code", "math", "include", a scope, or nothing for mere layout."""
    if info in ("math", "{=latex}", "{=tex}"):
        return ("math" if info == "math" else ""), ""
    directive = _CONTAINER.fullmatch(info)
    named = re.search(r"""(?:title|name)\s*=\s*["']([^"']*)""", info)
    title = named[1] if named else ""
    if directive and (directive["name"] in _THEOREM_CHUNKS or fence[0] == ":" or myst_fences):
        name = directive["name"].removeprefix("prf:").lower()
        if name in _THEOREM_CHUNKS or not (directive["rest"] or _CODE_DIRECTIVES.fullmatch(name)):
            return name, directive["title"].strip() or title
        return "code", ""
    if fence[0] != ":":
        return "code", ""
    for word in re.findall(r"(?:^|[.#])([a-zA-Z][\w-]*)", info):
        if word.split("-")[0] in _SHORT_NAMES:
            return _SHORT_NAMES[word.split("-")[0]], title
        if not re.match("column|hidden|content-|fragment|incremental|center|panel|fig-|tbl-|cell", word):
            return word.removeprefix("callout-").lower(), title
    return "", ""
