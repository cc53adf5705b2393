"""What a display calls its rows, and what its steps cite."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from symverify.syntax.latex.display_data import Sign, Statement
from symverify.syntax.latex.formula_tokens import Token
from symverify.syntax.latex.vocabulary import REFERENCE
from symverify.syntax.tree import Span

NUMBER = re.compile(r"\((?:\d+(?:\.\d+)*[a-z]?|[a-z]|[ivx]+|[A-Z]\.?\d+|\*+|(?:\\(?:star|ast|dagger) ?)+)\)")
_LABEL = re.compile(r"\\(label|tag)\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_LAYOUT = re.compile(r"\\(?:begin|end)\b|\\.|[{}]")
_DEPTHS = {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}
_MARKUP = re.compile(r"\\(?:text[a-z]*|mathrm|mbox)\b|[{}$]")


def cited(statements: Sequence[Statement], words: Sequence[Sequence[Token]], source: str) -> list[Statement]:
    """The statements, with labels, citations and words on their signs. `words` holds the prose of each."""
    labels, remarks = _labels(source)
    return [
        replace(statement, signs=_signs(statement, prose, labels, remarks, source)) if statement.signs else statement
        for statement, prose in zip(statements, words, strict=False)
    ]


def _signs(
    statement: Statement, prose: Sequence[Token], labels: list[tuple[Span, str]], remarks: list[Token], source: str
) -> tuple[Sign, ...]:
    signs = []
    for number, sign in enumerate(statement.signs):
        start = sign.span[0] if number else statement.span[0]
        end = statement.sides[number + 1].span[1]
        limit = statement.signs[number + 1].span[0] if number + 1 < len(statement.signs) else len(source)
        row_end = min(limit, (source + r"\\").find(r"\\", end))
        said = [token for token in prose if (not number or start <= token.start) and token.start < limit]
        phrases = [token.text for token in (*said, *(tag for tag in remarks if start <= tag.start < row_end))]
        typed = [phrase for phrase in phrases if NUMBER.fullmatch(phrase)]
        phrases = [phrase for phrase in phrases if phrase not in typed]
        stretch = source[sign.span[0] : max([row_end, *(token.end for token in said)])]
        keys = [key.strip() for match in REFERENCE.finditer(stretch) for key in match[1].split(",")]
        keys += NUMBER.findall(" ".join([_MARKUP.sub("", sign.note), *phrases]))
        own = [label for (low, high), label in labels if low < end and start < high]
        signs.append(replace(sign, labels=(*own, *typed), cites=tuple(dict.fromkeys(keys)), words=tuple(phrases)))
    return tuple(signs)


def _labels(source: str) -> tuple[list[tuple[Span, str]], list[Token]]:
    """Each label with the stretch that it names, and each tag that is a remark and no number."""
    found = list(_LABEL.finditer(source))
    outer, inner, depth = [0], [0], 0
    for match in _LAYOUT.finditer(source) if found else ():
        depth += _DEPTHS.get(match[0], 0)
        if match[0] == r"\\":
            inner.append(match.end())
            outer += [match.end()] * (not depth)
    rows = [(match[1], bisect_right(outer, match.start())) for match in found]
    labels, remarks = [], []
    for match, row in zip(found, rows, strict=True):
        # LaTeX numbers an `aligned` as one row, but MathJax lets each of its rows have a label.
        starts = [*(outer if rows.count(row) == 1 else inner), len(source)]
        number = bisect_right(starts, match.start())
        text = _MARKUP.sub("", REFERENCE.sub("[ref]", match[2])).strip()
        tag = f"({text.strip('()')})"
        if match[1] == "tag" and not NUMBER.fullmatch(tag):
            remarks.append(Token("text", text, *match.span()))
        else:
            labels.append(((starts[number - 1], starts[number]), match[2].strip() if match[1] == "label" else tag))
    return labels, remarks
