"""The relation that a sign stands for."""

from symverify.syntax.latex.display_data import Sign
from symverify.syntax.latex.formula_tokens import Token

_RELATIONS = {
    "defined": ("define", "reversed"),
    "supset": ("subset", "reversed"),
    "equiv": ("eq", ""),
    "from_above": ("to", "+"),
    "from_below": ("to", "-"),
    **{order: ("definite", order) for order in ("succ", "succeq", "prec", "preceq")},
}


def sign_of(token: Token) -> Sign:
    if token.text.startswith("\\"):
        word, name = "opaque", f"#1 {token.text} #2"
    else:
        word, _, name = token.text.partition(" ")
        word, name = _RELATIONS.get(word, (word, name))
    note = "equiv" if token.text == "equiv" else "" if token.note in ("<", ">", ">=") else token.note
    return Sign(word, (token.start, token.end), name, note)
