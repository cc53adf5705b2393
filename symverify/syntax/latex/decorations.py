"""Fonts and accents become part of a name, in one spelling. Words above a sign may change its meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache

from symverify.syntax.latex.formula_tokens import Token
from symverify.syntax.latex.vocabulary import BIG_OPERATORS, CONSTANTS, OPERATORS, STYLED
from symverify.syntax.letters import LETTERS

_MODES = {
    "to": {
        "p": "p",
        "pr": "p",
        "prob": "p",
        "d": "d",
        "l": "d",
        "dist": "d",
        "as": "a.s.",
        "": "",
        "ntoinfty": "",
        "nrightarrowinfty": "",
    },
    "sim": {"iid": "iid", "ind": "", "indep": "", "": ""},
}
_EQUALITIES = {
    **dict.fromkeys(("def", "defn", "df", "delta", "triangle", "vartriangle", "hat", "widehat"), "define"),
    **dict.fromkeys(("d", "l", "dist", "law"), r"\overset{d}{=}"),
    **dict.fromkeys(("dot", "cdot", ".", "sim", "approx"), "approx"),
    **dict.fromkeys(("c", "+", "const", "cst"), r"\overset{c}{=}"),
}


@lru_cache(maxsize=1 << 10)
def bare(name: str) -> str:
    r"""The letter or word under the decorations: `theta` for `\hat{\mathbf{theta}}_\text{new}`."""
    return re.sub(r"\\[a-z]+\{|\}", "", re.split(r"[_^]", name, maxsplit=1)[0])


def is_worded(token: Token) -> bool:
    """Whether this is a word, upright or as a run of italic letters that are not in the order of the alphabet."""
    if token.kind != "name":
        return token.kind == "text"
    upright = len(token.text) > 1 and token.text.isalpha() and token.text not in LETTERS
    run = token.note
    return upright or (len(run) > 2 and not set(run) <= set("ijklmnt") and list(run) != sorted(run))


def word_token(word: str, start: int, end: int) -> Token:
    """An upright word is an operator or a name. It must not be taken for a Greek or an italic letter."""
    if word in OPERATORS:
        return Token("op", OPERATORS[word], start, end, note=word)
    if f"\\{word}" in BIG_OPERATORS:
        return Token("op", f"\\{word}", start, end)
    if word.lower().rstrip(".") in CONSTANTS:
        return Token("name", "const", start, end)
    return Token("name", rf"\mathrm{{{word}}}" if len(word) == 1 or word in LETTERS else word, start, end)


def in_font(font: str, tokens: list[Token], start: int, end: int) -> list[Token]:
    styled: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        word = token.note if token.kind == "name" and font in (r"\mathrm", r"\mathit", r"\mathsf", r"\mathcal") else ""
        position += len(word) or 1
        if word and font == r"\mathcal":
            token = Token("name", f"{font}{{{word}}}", token.start, tokens[position - 1].end)
        elif word:
            token = word_token(word, token.start, tokens[position - 1].end)
        elif font and (token.kind == "name" or (token.kind == "num" and len(tokens) == 1)):
            token = _letter_in_font(font, token)
        styled.append(token)
    if styled:
        styled[0].start, styled[-1].end = start, end
    return styled


def _letter_in_font(font: str, token: Token) -> Token:
    if token.kind == "num" and not (token.text in "01" and font in (r"\mathbf", r"\mathbb")):
        return token
    is_upright = token.text in LETTERS or (len(token.text) > 1 and token.text.isalpha() and token.text not in OPERATORS)
    if font == r"\mathit" or "\\math" in token.text or (font == r"\mathrm" and is_upright):
        return token
    if font == r"\mathrm" and token.text in OPERATORS:
        return word_token(token.text, token.start, token.end)
    name = re.sub(r"[^\\{}]+(?=\}*$)", lambda letter: f"{font}{{{letter[0]}}}", token.text, count=1)
    return Token(*STYLED.get(name, ("name", name)), token.start, token.end)


def accented(accent: str, tokens: Sequence[Token], start: int, end: int) -> Sequence[Token]:
    r"""`\hat{\theta_n}` is `\hat\theta_n`. Over anything longer, an accent is an operator of its own."""
    if tokens and len(tokens) == len(tokens[0].note) > 2 and tokens[0].kind == "name":
        tokens = [word_token(tokens[0].note, start, end)]
    if tokens and tokens[0].kind in ("name", "op") and all(token.kind == "_" for token in tokens[1:]):
        marked = [Token("name", f"{accent}{{{tokens[0].text}}}", start, tokens[0].end), *tokens[1:]]
        marked[-1].end = end
        return marked
    return [Token("accent", accent, start, end, tokens)]


def scripted_sign(sign: Token, script: str, note: str, end: int) -> Token:
    r"""`\to_p` and `=^d` are read as if the script stood above the sign, but `\le_{st}` is another relation."""
    marked = marked_sign(sign, note, sign.start, end)
    if marked.text == sign.text and sign.text not in _MODES and not (script == "^" and note.startswith("(")):
        marked.text = rf"\mathrel{{{sign.text}{script}{{{note.replace('#', '')}}}}}"
    return marked


def marked_sign(sign: Token, note: str, start: int, end: int) -> Token:
    """The sign with words set above it. On `=` or `<` they are a comment, but on an arrow they change the meaning."""
    letters = re.sub(r"\\(text|math)[a-z]*|\\(rm|tiny|small)|[^a-zA-Z0-9]", "", note).lower() or note.strip()[:1]
    text = sign.text
    if text == "eq" and "(" not in note:  # (d) is the number of a step
        text = _EQUALITIES.get(letters, text)
    elif text in _MODES and letters in _MODES[text]:
        text = f"{text} {_MODES[text][letters]}".strip()
    elif text in _MODES:
        text = rf"\overset{{\mathrm{{{letters if letters.isalnum() else '.'}}}}}{{\{text}}}"
    return Token(sign.kind, text, start, end, note=note.strip())
