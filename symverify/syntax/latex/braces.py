r"""What an `\underbrace` or an `\overbrace` says of the term that it marks."""

from __future__ import annotations

import re

from symverify.syntax.latex.display import read
from symverify.syntax.latex.display_data import Brace, Notation, Statement, relate
from symverify.syntax.latex.scanner import Scanner
from symverify.syntax.tree import Span

_BRACE = re.compile(r"\\(under|over)brac(?:e|ket)(?![a-zA-Z])")
_MAX_BRACES = 30
_PLAIN = Notation()


def braces(source: str, notation: Notation = _PLAIN) -> tuple[Brace, ...]:
    """Each brace of a display that has a label and marks one term that can be read."""
    found = []
    for match in list(_BRACE.finditer(source))[:_MAX_BRACES]:
        scanner = Scanner(source, match.end(), len(source), 0, {})
        span = scanner.verbatim()
        if scanner.ahead() != ("_" if match[1] == "under" else "^"):
            continue
        scanner.verbatim()
        marked, said = _part(source, span, notation), _part(source, label := scanner.verbatim(), notation)
        if len(marked) != 1 or marked[0].signs or (term := marked[0].node) is None:
            continue
        brace = Brace(span, term, source[slice(*label)])
        sides, signs = (said[0].sides, said[0].signs) if len(said) == 1 else ((), ())
        if len(sides) == 1:
            brace = brace._replace(label=sides[0].node)
        elif signs and sides[0].span[0] >= sides[0].span[1] and sides[1].node is not None:
            # Under a brace, both `:= A` and `=: A` give the term a name.
            name = "reversed" if signs[0].op == "define" else signs[0].name
            brace = brace._replace(claim=relate(signs[0].op, name, term, sides[1].node))
        found.append(brace)
    return tuple(found)


def _part(source: str, span: Span, notation: Notation) -> tuple[Statement, ...]:
    """The spaces keep the offsets."""
    return read(" " * span[0] + source[slice(*span)], notation)
