"""Commands that arrange a formula: spaces, overlays, what is set above or below something, and environments."""

from __future__ import annotations

import re

from symverify.syntax.latex import vocabulary as known
from symverify.syntax.latex.decorations import is_worded, marked_sign
from symverify.syntax.latex.formula_tokens import ENDINGS, Token, holds, nest, spelt, split
from symverify.syntax.latex.scanner import Scanner

_OVERLAY = re.compile(r"<([0-9+,|. -]*)>")
_LENGTH = re.compile(rf"\s*(-?(?:\d{{1,9}}(?:\.\d{{0,9}})?|\.\d{{1,9}}))\s*({'|'.join(known.UNITS)})")
_BLANK = re.compile(r"(?:\s*\\_)*")
_POSITION = re.compile(r"\[[tbclr]\]")
_CLOSING_BRACE = re.compile(r"\s*\\right\s*(?:\\\}|\\rbrace)")
_NO_BRACE = re.compile(r"\s*\\right\s*\.")


def skip(scanner: Scanner, command: str, start: int) -> None:
    if scanner.ahead() == "{":
        length = _LENGTH.match(scanner.raw())
    elif length := _LENGTH.match(scanner.source, scanner.at, scanner.end):
        scanner.at = length.end()
    if command != r"\vskip":
        scanner.spaced += round(float(length[1]) * known.UNITS[length[2]]) if length else known.WIDE


def markup(scanner: Scanner, command: str, start: int) -> None:
    overlay = scanner.skip(_OVERLAY)
    if known.MARKUP[command] or command in (r"\smash", r"\bbox", r"\MoveEqLeft", r"\num"):
        scanner.optional()
    for _ in range(known.MARKUP[command]):
        scanner.verbatim()
    if command == r"\substack":
        scanner.emit(*[Token(",", ",", t.start, t.end) if t.kind == "row" else t for t in scanner.argument()])
    elif command in (r"\only", r"\alt") and overlay and not _stays(overlay[1], scanner.source):
        scanner.verbatim()
    elif command == r"\alt":
        scanner.emit(*scanner.argument())
        scanner.verbatim()


def _stays(slides: str, source: str) -> bool:
    """Whether this is shown on the formula's last slide. What came before it is not shown beside it."""
    last = max(map(int, re.findall(r"\d{1,3}", " ".join(_OVERLAY.findall(source)))), default=0)
    return slides.strip().endswith("-") or last in map(int, re.findall(r"\d{1,3}", slides)) or not last


def annotated(scanner: Scanner, command: str, start: int) -> None:
    r"""The label of an `\underbrace` is a comment on the formula, and no part of it."""
    scanner.emit(*scanner.argument())
    if scanner.ahead() == ("_" if "under" in command else "^"):
        scanner.verbatim()
        scanner.verbatim()


def stacked(scanner: Scanner, command: str, start: int) -> None:
    above = scanner.verbatim()
    note, base = scanner.source[slice(*above)], scanner.argument()
    kinds = [token.kind for token in base if token.kind != "quad"]
    if kinds in (["sign"], ["link"]):
        scanner.emit(marked_sign(next(token for token in base if token.kind != "quad"), note, start, scanner.at))
    elif set(kinds) == {"op"}:
        base[0].start = start
        script = "_" if command == r"\underset" else "^"
        scanner.emit(*base, Token(script, "", start, scanner.at, nest(scanner.inside(*above))))
    elif "sign" in kinds:  # two conditions under a sum
        scanner.emit(*scanner.inside(*above), Token(",", ",", above[1], above[1]), *base)
    elif not holds(base, *ENDINGS) or r"\times" in note or note.lstrip().startswith(r"\text") or is_worded(base[0]):
        scanner.emit(*base)  # The note gives the shape of a matrix, or is a remark.
    else:
        scanner.emit(Token("accent", f"{command}{{{note.replace('#', '')}}}", start, scanner.at, nest(base)))


def arrow(scanner: Scanner, command: str, start: int) -> None:
    below = spelt(scanner.optional())
    note = scanner.raw() + ("" if below in ("", "ntooo") else " under a limit")
    scanner.emit(marked_sign(Token(*known.SYMBOLS[ARROWS[command]], start, scanner.at), note, start, scanner.at))


ARROWS = {
    r"\xrightarrow": r"\to",
    r"\xlongrightarrow": r"\to",
    r"\xlongequal": "=",
    **{
        rf"\x{name}": rf"\{name}"
        for name in ("leftarrow", "leftrightarrow", "Rightarrow", "Leftarrow", "Leftrightarrow", "mapsto")
    },
}


def general_fraction(scanner: Scanner, command: str, start: int) -> None:
    left, _, rule, _ = (scanner.raw().strip() for _ in range(4))
    if (left, rule) in (("", ""), ("(", "0pt")):
        scanner.fraction(r"\binom" if left else r"\frac", start)
    else:
        scanner.emit(*scanner.argument(), Token(",", ",", scanner.at, scanner.at), *scanner.argument())


def norm(scanner: Scanner, command: str, start: int) -> None:
    if scanner.ahead() in ("[", "(", "*", "_"):
        scanner.unusual(command, start)
        return
    items = nest(scanner.argument())
    scanner.emit(Token("group", "‖‖", start, scanner.at, items))


def blank(scanner: Scanner, command: str, start: int) -> None:
    """A value that the source does not show: one to be filled in, or the output of code."""
    if command == "?" and scanner.last is not None and scanner.last.kind in ENDINGS:
        scanner.emit(Token(".", ".", start, scanner.at))
        return
    shown = f"output at {scanner.raw()}" if command == r"\Sexpr" else f"blank {start}"
    scanner.skip(_BLANK)
    scanner.emit(Token("unknown", shown, start, scanner.at))


def negated(scanner: Scanner, command: str, start: int) -> None:
    sign = scanner.argument()
    if len(sign) != 1 or sign[0].kind not in ("sign", "link"):
        scanner.emit(Token("bad", r"\not needs a sign after it", start, scanner.at))
    else:
        opposite = {"eq": "ne", "in": "notin"}.get(sign[0].text, scanner.source[start : scanner.at])
        scanner.emit(Token("sign", opposite, start, scanner.at))


PLAIN_ENVIRONMENTS = {r"\matrix": "matrix", r"\pmatrix": "pmatrix", r"\cases": "cases", r"\eqalign": "aligned"}


def environment(scanner: Scanner, command: str, start: int) -> None:
    is_plain = command in PLAIN_ENVIRONMENTS
    name, before = PLAIN_ENVIRONMENTS[command] if is_plain else scanner.raw().rstrip("*"), scanner.last
    is_inside = scanner.brackets > 0 and before is not None and before.kind in (":", "mid", "bar")
    if name in known.ALIGNMENTS or name in known.MATRICES:
        scanner.skip(_POSITION)
    if name.endswith(("array", "at")) and name != "eqnarray":
        scanner.verbatim()
    scanner.last = None
    tokens = scanner.argument() if is_plain else scanner.run(r"\end")
    if not is_plain:
        scanner.verbatim()
    rows = [nest(row, rows=True) for row in split(tokens, ("row",)) if set(spelt(row)) - {"&"} or holds(row, *ENDINGS)]
    is_bracketed = before is not None and (before.kind == "open" or (before.kind, before.note) == ("bar", "open"))
    if name in (*known.ALIGNMENTS, "array") and is_inside and not is_bracketed and holds(tokens, "sign"):
        lines = [Token(",", ",", t.start, t.end) if t.kind == "row" else t for t in tokens]  # the conditions of a set
        scanner.emit(*lines[: -1 if holds(lines[-1:], ",", ".") else None])
    elif name in known.ALIGNMENTS and not is_bracketed:
        scanner.emit(*tokens)
        scanner.skip(_CLOSING_BRACE)
    elif _is_system(scanner, name, before, rows):
        scanner.emit(Token("row", "", start, start), *tokens, Token("row", "", scanner.at, scanner.at))
    else:
        table = Token("table", "array" if name in known.ALIGNMENTS else name, start, scanner.at)
        table.parts = rows
        scanner.emit(table)


def _is_system(scanner: Scanner, name: str, before: Token | None, rows: list[list[Token]]) -> bool:
    """Whether the rows are statements of their own. A brace that gathers them is dropped."""
    is_braced = before is not None and before.text == "{" and scanner.out[-1:] == [before]
    if not any(holds(row, "sign") for row in rows) or name not in (*known.CASES, *known.ALIGNMENTS, "array"):
        return False
    if name == "array" and not (before and before.kind in ("open", "bar")):
        scanner.skip(_CLOSING_BRACE)
        return True
    earlier = scanner.out[-2:-1] if is_braced else [before] if before else []
    if earlier and not holds(earlier, "row", "quad", "link", "text", ":", ","):
        return False
    if not all(holds(split(row, (",", "text"))[0], "sign") for row in rows):
        return False
    if is_braced and scanner.skip(_NO_BRACE) and scanner.lefts:
        del scanner.out[-1], scanner.lefts[-1]
        scanner.brackets -= 1
        return True
    return name in known.CASES
