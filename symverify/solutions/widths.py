"""How wide the printer's LaTeX will be, in ems, and where it can be broken. The estimates err on the wide side."""

import re
from collections.abc import Iterator
from itertools import pairwise

from symverify.core.proof import Phrase
from symverify.syntax.letters import LETTERS
from symverify.syntax.printer import latex

LINE = 40.0
LETTER = 0.48

_TOKEN = re.compile(r"\\[a-zA-Z]+\*?|\\.|\S")
_RELATIONS = {"=", "<", ">", *(f"\\{name}" for name in ("le", "ge", "ne", "approx", "sim", "in", "notin", "subseteq"))}
_OPERATORS = {"+", "-", r"\pm", r"\cdot", r"\times", r"\cup", r"\cap"}
_WIDTHS = dict.fromkeys(_RELATIONS, 1.35) | dict.fromkeys(_OPERATORS, 1.25) | dict.fromkeys("0123456789/", 0.5)
_WIDTHS |= dict.fromkeys("()[]|!.", 0.38) | {",": 0.45, r"\,": 0.17, "\\ ": 0.33, r"\quad": 1.0, r"\qquad": 2.0}
_WIDTHS |= dict.fromkeys((r"\left", r"\right", r"\biggl", r"\biggr"), 0.35)
_WIDTHS |= {r"\sum": 1.6, r"\prod": 1.5, r"\int": 1.1, r"\sqrt": 1.0, r"\dots": 1.3}
_WIDTHS |= dict.fromkeys((r"\hat", r"\bar", r"\tilde", r"\mathbb", r"\mathcal", r"\mathbf", r"\mathrm"), 0.05)
_WIDTHS |= {f"\\{name}": 0.8 if name[0].isupper() else 0.58 for name in LETTERS} | {r"\infty": 1.0, r"\to": 1.6}
_WIDTHS |= {r"\operatorname": 0.17, r"\operatorname*": 0.17, "m": 0.88, r"\mid": 0.85}
_STACKED = (r"\frac", r"\tfrac", r"\binom", r"\overset")
_WITH_ARGUMENT = ("^", "_", r"\text", r"\substack", r"\operatorname*")
_LIMITS = (r"\sum", r"\prod", r"\inf", r"\sup", r"\min", r"\max", r"\lim", r"\operatorname*")


def _argument(text: str, start: int) -> tuple[str, int]:
    """What one argument contains, and where it ends."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth <= 0:
            inside = text[start : token.end()].strip()
            return inside[1:-1] if inside[0] == "{" else inside, token.end()
    return text[start:], len(text)


def _pieces(text: str) -> Iterator[tuple[str, list[str], int, int]]:
    """Each token of the main line with its arguments, its start and its end."""
    at = 0
    while token := _TOKEN.search(text, at):
        name, at, arguments = token[0], token.end(), []
        if name == "{":
            inside, at = _argument(text, token.start())
            arguments.append(inside)
        elif name == r"\begin":
            environment, at = _argument(text, at)
            end = _end_of(text, at)
            arguments, at = [environment, text[at:end]], end + len(rf"\end{{{environment}}}")
        for _ in range(2 if name in _STACKED else 1 if name in _WITH_ARGUMENT else 0):
            inside, at = _argument(text, at)
            arguments.append(inside)
        yield name, arguments, token.start(), at


def _end_of(text: str, start: int) -> int:
    depth = 1
    for mark in re.compile(r"\\begin|\\end").finditer(text, start):
        depth += 1 if mark[0] == r"\begin" else -1
        if not depth:
            return mark.start()
    return len(text)


def width(text: str, script: bool = False) -> float:
    total = under = 0.0
    for name, arguments, _, _ in _pieces(text):
        if name in ("^", "_"):
            own = 0.78 * width(arguments[0], script=True)
            total, under = total + max(0.0, own - under), max(own, under)
            continue
        own = _own_width(name, arguments, script)
        total, under = total + own, own if name in _LIMITS else 0.0
    return total


def _own_width(name: str, arguments: list[str], script: bool) -> float:
    if name in _STACKED:
        return max(width(part, script) for part in arguments) + (1.5 if name == r"\binom" else 0.3)
    if name == r"\text":
        return LETTER * len(arguments[0])
    if name == r"\substack":
        return max(width(row, script) for row in arguments[0].split(r"\\"))
    if name == r"\begin":
        rows = [[width(cell) for cell in row.split("&")] for row in arguments[1].split(r"\\")]
        return 1.2 + sum(1 + max(row[i] for row in rows if i < len(row)) for i in range(max(map(len, rows))))
    if arguments:
        return width(arguments[0], script)
    if script and (name in _RELATIONS or name in _OPERATORS):
        return 0.8
    return _WIDTHS.get(name, 0.5 * len(name) - 0.3 if len(name) > 2 else 0.76 if name.isupper() else 0.54)


def prose_width(phrase: Phrase) -> float:
    terms = (LETTER * len(term) if isinstance(term, str) else width(latex(term)) for term in phrase.terms)
    return LETTER * len(phrase.template.replace("{}", "")) + sum(terms)


def broken(text: str, room: float) -> list[str]:
    """Lines that each fit, broken before an operator that is inside as few brackets as can be."""
    if width(text) <= room:
        return [text]
    text = _flattened(text, room)
    breaks = list(_breaks(text))
    lines, start = [], 0
    while width(text[start:]) > room and (later := [place for place in breaks if place[0] > start]):
        fitting = _fitting(text, start, later, room) or later[:1]
        filled = [place for place in fitting if width(text[start : place[0]]) > room / 3] or fitting
        end = min(filled, key=lambda place: (place[1], -place[0]))[0]
        lines.append(text[start:end].strip())
        start = end
    lines.append(text[start:].strip())
    return [_unpaired(_with_operator(line, before)) for before, line in pairwise([",", *lines])]


def _fitting(text: str, start: int, places: list[tuple[int, float]], room: float) -> list[tuple[int, float]]:
    count = next((i for i, place in enumerate(places) if width(text[start : place[0]]) > room), len(places))
    return places[:count]


def _flattened(text: str, room: float) -> str:
    """A fraction or a root that is too wide is written along the line, where it can be broken."""
    parts, done = [], 0
    for name, arguments, start, end in _pieces(text):
        if name == r"\frac" and width(text[start:end]) > room - 3:
            top, bottom = (_flattened(part, room) for part in arguments)
            small = width(bottom) < room / 2
            inline = (
                rf"\frac{{1}}{{{bottom}}} \left[{top}\right]"
                if small
                else rf"\left[{top}\right] / \left[{bottom}\right]"
            )
        elif name == "{" and text.endswith(r"\sqrt", 0, start) and width(arguments[0]) > room - 4:
            start, inline = start - len(r"\sqrt"), rf"\left[{_flattened(arguments[0], room)}\right]^{{1/2}}"
        else:
            continue
        parts += [text[done:start], inline]
        done = end
    return "".join(parts) + text[done:]


def _breaks(text: str) -> Iterator[tuple[int, float]]:
    """Each place where a line may begin, and how bad it is."""
    depth, previous = 0, "("
    for name, _, start, _ in _pieces(text):
        closed = previous in (")", "]")
        if name == r"\text" and start:
            yield start, depth - 0.5
        elif name in _OPERATORS | _RELATIONS | {"/"} and previous not in {"(", "[", ",", "|", *_RELATIONS}:
            yield start, depth + (0.0 if name in "+-" else 2.0 if name in _RELATIONS else 0.5)
        elif previous == ",":
            yield start, depth - 0.1
        elif closed and name in ("(", r"\left", r"\frac"):
            yield start, depth + 0.6
        depth += (name in ("(", "[", r"\{", r"\langle")) - (name in (")", "]", r"\}", r"\rangle"))
        is_bar = name in ("|", r"\|") and previous in (r"\left", r"\right")
        depth += is_bar * (1 if previous == r"\left" else -1)
        previous = "(" if is_bar and previous == r"\left" else name


def _with_operator(line: str, before: str) -> str:
    return rf"\cdot {line}" if not before.endswith(",") and line.startswith((r"\left", "(", r"\frac")) else line


def _unpaired(line: str) -> str:
    r"""`\left` and `\right` cannot be on different lines, so there they take a fixed size."""
    opened: list[int] = []
    alone: list[int] = []
    for name, _, start, _ in _pieces(line):
        if name == r"\left":
            opened.append(start)
        elif name == r"\right" and opened:
            opened.pop()
        elif name == r"\right":
            alone.append(start)
    for start in sorted(opened + alone, reverse=True):
        line = line[:start] + re.sub(r"^\\(l)eft|^\\(r)ight", r"\\bigg\1\2", line[start:])
    return line
