r"""Properties in words: `f \text{ is convex and } L\text{-smooth}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from symverify.syntax.latex.formula_tokens import Token, holds
from symverify.syntax.latex.vocabulary import LINKS
from symverify.syntax.tree import PROPERTIES

_BREAKS = frozenset({"row", "&", "quad", ",", ";", ".", ":", "link"})
_SPELLINGS = {re.sub("[- ]", "", name.lower()): name for name in PROPERTIES} | {"lipschitzcontinuous": "Lipschitz"}
_VERB = re.compile(r"^ ?(?:is|are|be) (?:an? )?| functions?\b|[ .,]+$")
_ADJECTIVE = re.compile(r"(§ ?-)?([a-z -]+)")


def with_properties(tokens: Sequence[Token]) -> Sequence[Token]:
    """The tokens, with each such adjective as a token of the kind "property", which holds its parameter."""
    if not any(map(_is_phrase, tokens)):
        return tokens
    done: list[Token] = []
    for _, group in groupby(tokens, _is_break):
        run = list(group)
        start = next((i for i in range(1, len(run)) if _is_phrase(run[i]) and not _is_phrase(run[i - 1])), 0)
        found = _adjectives(run[start:]) if start and not holds(run, "sign") else []
        done += [*run[:start], *found] if found else run
    return done


def _is_break(token: Token) -> bool:
    return token.kind in _BREAKS or (token.kind == "text" and token.text in LINKS)


def _is_phrase(token: Token) -> bool:
    return token.kind == "text" or (token.kind == "name" and token.text.lower() in _SPELLINGS)


def _adjectives(tokens: Sequence[Token]) -> list[Token]:
    """Nothing unless every word is understood."""
    phrase = ""
    parameters: list[list[Token]] = []
    for token in tokens:
        if _is_phrase(token):
            phrase += f" {token.text.lower()}"
        elif phrase.endswith("§"):
            parameters[-1].append(token)
        else:
            phrase += " §"
            parameters.append([token])
    found = []
    for part in re.split(r",? and |, ", _VERB.sub("", phrase).strip()):
        match = _ADJECTIVE.fullmatch(part)
        name = _SPELLINGS.get(re.sub("[- ]", "", match[2])) if match else None
        if match is None or name is None or (match[1] and not PROPERTIES[name]):
            return []
        found.append(Token("property", name, tokens[0].start, tokens[-1].end, parameters.pop(0) if match[1] else ()))
    return found
