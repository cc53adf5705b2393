"""The name of a symbol, set in each notation."""

import re
from functools import cache

from symverify.syntax.letters import LETTERS

_ALIASES = {"eps": "varepsilon", "lam": "lambda", "lamda": "lambda"}
_PLAIN_NAME = re.compile(r"([^\W\d_]+?)_?(hat|bar|tilde)?(?:_?(star))?(?:_?([0-9]+)|_(\w+))?")
_COMMANDS = (
    "text|math(?:rm|it|bf|bb|cal|scr|frak|sf)|hat|bar|tilde|vec|d?dot|check|breve|underline|mathring|acute|grave"
)
_DECORATION = re.compile(rf"\\(?:{_COMMANDS})(?=\{{)|\\(?=(?:dagger|bullet|circ|cdot|perp|top|{'|'.join(LETTERS)})\b)")
_PIECE = re.compile(r"\\text\{[^{}]*\}|\\mathrm\{[^{}]*\}|\\[a-zA-Z]+|[^\W\d_][^\W_]*")
# \mathbf leaves a small Greek letter as it is.
_BOLD_GREEK = re.compile(r"\\mathbf(?=\{\\[a-z]+\})")


@cache
def latex_name(name: str) -> str:
    r"""`theta_hat_0` and `\hat{theta}_0` are both `\hat{\theta}_{0}`."""
    if name in LETTERS:
        return _word(name)
    if not _is_harmless(name):
        return _upright(name)
    if not (match := _PLAIN_NAME.fullmatch(name)):
        text = _PIECE.sub(lambda piece: _word(piece[0]), name if re.search(r"[\\^{']|_\*", name) else _upright(name))
        return _BOLD_GREEK.sub(r"\\boldsymbol", text)
    stem, accent, star, number, label = match.groups()
    text = f"\\{accent}{{{_word(stem)}}}" if accent else _word(stem)
    below = number or (label and (label if re.fullmatch("[ijk]{2}", label) else _word(label)))
    return text + (f"_{{{below}}}" if below else "") + "^*" * bool(star)


def _is_harmless(name: str) -> bool:
    """A symbol may be given any name, and only decorations may reach TeX as commands."""
    bare = _DECORATION.sub("", name)
    for _ in range(bare.count("{")):
        bare = re.sub(r"\{([^{}]*)\}", r"\1", bare)
    return re.fullmatch(r"[\w^*+,.()' -]+", bare) is not None and "^^" not in name


def _word(word: str) -> str:
    word = _ALIASES.get(word, word)
    return f"\\{word}" if word in LETTERS else word if word[0] == "\\" or len(word) == 1 else _upright(word)


def _upright(word: str) -> str:
    return r"\mathrm{" + re.sub(r"[^\w.-]", "", word).replace("_", r"\_") + "}"


@cache
def plain_name(name: str) -> str:
    r"""`\hat{\mathbf{beta}}` is `beta_hat`."""
    name = re.sub(r"\\(?:text|math[a-z]+)\{([^{}]*)\}", r"\1", name)
    for _ in range(name.count("{")):
        name = re.sub(r"\\([a-z]+)\{([^{}]*)\}", r"\2_\1", name)
    return re.sub(r"[{}\\]", "", name.replace("^*", "_star").replace("_*", "_star"))
