"""Lifts formulas, comments and fences out of Markdown, leaving a numbered mark for each.

Markdown's own rules would take a formula's `_`, `*` and leading `-` or `>` for markup, and they keep no columns.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from symverify.documents.definitions import DEFINITION, definition_end
from symverify.documents.latex_commands import DISPLAYS, ONLY_MATHS

MARK = re.compile("\ue000(\\d+)\ue001")
Kind = Literal[
    "inline",
    "display",
    "dollars",
    "comment",
    "macros",
    "include",
    "open",
    "close",
    "unclosed",
    "reference",
    "script",
    "stray",
    "target",
]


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
    "hyp": "hypothesis",
}
_THEOREM_CHUNKS = (*_SHORT_NAMES.values(), "proof")
_START = re.compile(
    rf"""
      ^(?P<margin>[ \t>]*+(?:(?:[-+*]|\d+[.)])[ \t]+)?)(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}|:{{3,}})(?P<info>[^\n]*)
    | ^[ \t]*+(?P<percent>%[^\n]*)
    | \\input\{{(?P<input>[^{{}}\n]+?)(?:\.tex)?\}}
    | (?P<macros>{DEFINITION.pattern})
    | (?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS}|aligned|gathered|split|cases|array|[pbv]matrix)\*?)\}})
    | (?: \\@ref\( | (?P<set>\$)?\\(?:eq|auto|[cC])?ref\{{
        | \{{(?:eq|ref|numref|prf:ref|math:numref)\}}`(?:[^`<\n]*<)? )
          (?P<reference>[^(){{}}`<>\n]{{1,200}}) >?[)}}`] (?(set)\$)
    | (?<![\w/])(?P<square>\[)?-?@
          (?P<cited>(?i:eq|sec|fig|tbl|alg|{"|".join(_SHORT_NAMES)})-[\w-]*\w)(?(square)\])
    | \\(?P<boundary>begin|end)\{{(?P<scope>{"|".join(_THEOREM_CHUNKS)})\*?\}}
    | (?P<tagged> \{{%-?\s*(?:math|m|katex(?:\ display)?)\s*-?%\}} | \{{\{{<\s*katex[^>\n]{{0,80}}>\}}\}}
        | <script\ type=["']math/tex[^>\n]{{0,80}}> )
    | (?P<bracket>\\{{1,2}}[(\[])
    | (?P<comment><!--)
    | (?P<hidden><(?P<tag>pre|code|script|style)\b[^>\n]{{0,200}}>|\{{%-?\s*(?P<liquid>highlight|comment)\b)
    | (?:\{{\{{<\s*include|\{{%\s*include_relative)\s+(?P<include>[^\s>%]+)\s*(?:>\}}\}}|%\}})
    | ^[ \t]*-+8<-+\ +["'](?P<snippet>[^"'\n]+)["']
    | ^\((?P<target>[\w:.-]+)\)=[ \t]*$
    | \\(?P<stray>{"|".join(sorted(name[1:] for name in ONLY_MATHS))})(?![a-zA-Z])
    | (?P<template>\{{%[^$\n]{{0,500}}?%\}}|\{{\{{<[^$\n]{{0,500}}?>\}}\}}|[\ue000\ue001])
    | (?:\{{math\}}`|\$`)(?P<role>[^`]{{1,2000}})`\$?
    | (?P<code>`+)
    | (?P<dollars>(?:(?<=[*+.-]\ )\\)?\$\$)
    | (?<=\d)\$(?=[\s.,;)])
    | (?P<dollar>\$)
    | \\.
    """,
    re.VERBOSE | re.MULTILINE,
)
_END_TAG = re.compile(r"\{%-?\s*(?:endmath|em|endkatex)\s*-?%\}|\{\{<\s*/katex\s*>\}\}|</script>")
_CHILD = re.compile(r"""\bchild *[=:] *(?:c\()?["']?([\w./ -]+\.[Rrq]?md)""")
_INCLUDED = re.compile(r"\s*\{\{<\s*include\s+([^\s>]+)\s*>\}\}\s*")
_BLANK_LINE = re.compile(r"\n[ \t>]*+\n")
_BLOCK_END = re.compile(r"\n[ \t>]*+(?:```|~~~|\#{1,6} )")
_INLINE = re.compile(
    r"(?:\\(?:text\w*|mbox)\{[^{}\n]*\}|\\.|[^$\\`\n]|`(?:r|\{\w+\}) [^`\n]*`|\n(?![ \t>]*+\n)){1,5000}+\$"
)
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
    r"code.*|sourcecode|literalinclude|eval-rst|mermaid|toctree|bibliography|graphviz|dot|r|python|julia|ojs|bash|sql"
    r"|sh|stan|tikz|verbatim|cat|embed|js|css|rcpp|comment"
)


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
            end = definition_end(self._text, start)
            return self.mark("macros", start, end), end
        if name := match["include"] or match["snippet"]:
            return self.mark("include", start, after, name.strip("\"'")), after
        if match["input"]:
            return self.mark("include", start, after, match["input"] + ".tex" * ("." not in match["input"][-4:])), after
        if match["boundary"]:
            return self.mark("open" if match["boundary"] == "begin" else "close", start, after, match["scope"]), after
        if match["stray"]:
            return self.mark("stray", start, after), after
        if match["target"]:
            return self._alone("", self.mark("target", start, after, label=match["target"])), after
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
        if match["tagged"]:
            if (tag := _END_TAG.search(self._text, after, after + 5000)) is None:
                return self.mark("unclosed", start, after), after
            display = "display" in match[0] or "endmath" in tag[0]
            return self.mark("display" if display else "inline", after, tag.start()), tag.end()
        if match["hidden"]:
            closing = f"</{match['tag']}>" if match["tag"] else f"end{match['liquid']}"
            if (end := self._find(closing, after)) >= 0:
                return (self.mark("script", start, end) if match["tag"] == "script" else " "), end + len(closing)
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
        if included := _INCLUDED.fullmatch(content):  # Quarto's way to share macros
            return self.mark("include", start, end, included[1].strip("\"'")), end + 2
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

    def _fence(self, match: re.Match[str]) -> tuple[str, int]:
        margin, fence, info = match["margin"], match["fence"], match["info"].strip().rstrip(":").strip()
        text, body = self._text, min(match.end() + 1, len(self._text))
        if not info and self._fences and fence.startswith(self._fences[-1][0]):
            return self._alone(margin, self.mark("close", *match.span(), self._fences.pop()[1])), match.end()
        name, title = _container(info, fence, self._myst_fences)
        options = _OPTIONS.match(text, body)
        content = options.end() if options else body
        label = _label_of(info, text[body:content], name)
        if name not in ("math", "code", "include", "raw", "unknown"):
            self._fences.append((":::" if fence[0] == ":" else fence, name))
            return self._alone(margin, self.mark("open", *match.span(), name, title, label)), max(
                content - 1, match.end()
            )
        closer = re.compile(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE).search(text, body)
        end, resume = closer.span() if closer else (len(text), len(text))
        if closer is None:
            return self._alone(margin, self.mark("unclosed", *match.span("fence"))), resume
        if name == "math":
            first = text.index("}", match.end("fence")) + 1 if title and "}" in info else min(content, end)
            return margin + "".join(
                self.mark("display", *span, label=label) for span in self._equations(first, end)
            ), resume
        child = (
            _CHILD.search(text, match.start(), content + 200 * text.startswith("#|", content))
            if info[:2] == "{r"
            else None
        )
        if name == "include" or child:
            return self._alone(margin, self.mark("include", *match.span(), child[1] if child else title)), resume
        if name == "unknown" and re.search(r"\$\$|\\begin\{", text[body:end]):
            return self._alone(margin, self.mark("stray", *match.span("info"), name)), resume
        return self._alone(margin, self.mark("script", body, end) if name == "raw" else ""), resume

    def _equations(self, start: int, end: int) -> list[tuple[int, int]]:
        """In a fence, a blank line starts another equation, unless it stands inside an environment."""
        gaps = [] if r"\begin" in self._text[start:end] else list(_BLANK_LINE.finditer(self._text, start, end))
        cuts = [start, *(gap.end() - 1 for gap in gaps), end]
        return [span for span in pairwise(cuts) if self._text[slice(*span)].strip(" \t\n>")]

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
    """The kind and the title of a fenced block: "code", "math", "include", "raw", a scope, or "" for layout.

    A chunk for an engine that is not known is "unknown".
    """
    if info in ("math", "{=latex}", "{=tex}", "{=html}"):
        return ("math" if info == "math" else ""), ""
    directive = _CONTAINER.fullmatch(info)
    named = re.search(r"""(?:title|name)\s*=\s*["']([^"']*)""", info)
    title = named[1] if named else ""
    if directive and directive["name"] in ("block", "block2", "asis"):
        kind = re.search(r"""type *= *["'](\w+)""", info)
        return (kind[1].lower() if kind else ""), title
    if directive and (directive["name"] in _THEOREM_CHUNKS or fence[0] == ":" or myst_fences):
        name = directive["name"].removeprefix("prf:").lower()
        if name in _THEOREM_CHUNKS or not (directive["rest"] or _CODE_DIRECTIVES.fullmatch(name)):
            return name, directive["title"].strip() or title
        return "code", ""
    if fence[0] != ":":
        return ("unknown" if directive and not _CODE_DIRECTIVES.fullmatch(directive["name"].lower()) else "code"), ""
    for word in re.findall(r"(?:^|[.#])([a-zA-Z][\w-]*)", info):
        if word.split("-")[0] in _SHORT_NAMES:
            return _SHORT_NAMES[word.split("-")[0]], title
        if not re.match("column|hidden|content-|fragment|incremental|center|panel|fig-|tbl-|cell", word):
            return word.removeprefix("callout-").lower(), title
    return "", ""
