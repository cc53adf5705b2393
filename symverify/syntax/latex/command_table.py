"""What each command of LaTeX does to the scanner."""

from __future__ import annotations

from symverify.syntax.latex import characters, lettering, markup
from symverify.syntax.latex import vocabulary as known
from symverify.syntax.latex.formula_tokens import MAX_DEPTH, Token, nest, refused
from symverify.syntax.latex.scanner import Handler, Scanner, TooDeep

MAX_LENGTH = 50_000

_HANDLERS: dict[str, Handler] = {
    "{": Scanner.braces,
    "^": Scanner.script,
    "_": Scanner.script,
    r"\sqrt": Scanner.root,
    r"\genfrac": markup.general_fraction,
    r"\norm": markup.norm,
    **dict.fromkeys((r"\begin", *markup.PLAIN_ENVIRONMENTS), markup.environment),
    **dict.fromkeys((r"\not", r"\centernot"), markup.negated),
    **dict.fromkeys(("?", r"\_", r"\Sexpr"), markup.blank),
    **dict.fromkeys(known.SKIPS, markup.skip),
    r"\operatorname *": lettering.font,
    **dict.fromkeys((r"\\", r"\cr", r"\newline", r"\tabularnewline"), Scanner.row),
    **dict.fromkeys((r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"), markup.annotated),
    **dict.fromkeys((r"\overset", r"\stackrel", r"\underset"), markup.stacked),
    **dict.fromkeys(markup.ARROWS, markup.arrow),
    **dict.fromkeys(known.FRACTIONS, Scanner.fraction),
    **dict.fromkeys(known.SIZES, Scanner.size),
    **dict.fromkeys(known.MARKUP, markup.markup),
    **dict.fromkeys([accent for accent in known.ACCENTS if accent[0] == "\\"], Scanner.accent),
    **dict.fromkeys(known.FONTS, lettering.font),
    **dict.fromkeys(known.TEXTS, lettering.text),
    **dict.fromkeys(known.words(r"\ref \eqref \cref \Cref \autoref \cite"), lettering.reference),
}


def scan(source: str) -> list[Token]:
    if len(source) > MAX_LENGTH:
        return refused(source, f"a formula may have at most {MAX_LENGTH} characters")
    try:
        return nest(Scanner(characters.respelt(source), 0, len(source), 0, _HANDLERS).run(""), rows=True)
    except TooDeep:
        return refused(source, f"a formula may be nested at most {MAX_DEPTH} deep")


def is_standard(command: str) -> bool:
    """Whether LaTeX or a common package gives this command the meaning that it has here."""
    is_known = command in known.SYMBOLS or command in known.SPACES or command in known.UNSEEN or command in _HANDLERS
    return (is_known or command == r"\end") and command not in known.CUSTOMARY
