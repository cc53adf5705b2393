"""Where in a Python file an argument was written."""

import ast
import inspect
import linecache
from functools import lru_cache
from types import FrameType

from symverify.engine.step import Step
from symverify.syntax.tree import Node


def place_of(formula: Node, source: object, position: int = 0, skipped: int = 0) -> Step:
    """The place of the user's current call, narrowed to one argument and, where it can be found, to the sign.

    `source` is what was read as the formula, and `skipped` the number of characters that were put before it.
    """
    frame = _caller()
    file, text = frame.f_code.co_filename, source if isinstance(source, str) else str(source)
    lines = linecache.getlines(file, frame.f_globals)
    span = inspect.getframeinfo(frame, context=0).positions
    call = _calls("".join(lines)).get((span.end_lineno, span.end_col_offset)) if span else None
    if call is None or position >= len(call.args):
        return Step(file, frame.f_lineno, 1, frame.f_lineno, frame.f_lineno, True, text)
    argument = call.args[position]
    line = lines[argument.lineno - 1]
    column = len(line.encode()[: argument.col_offset].decode())
    if (start := line.find(text, column)) >= 0:
        column = start + _sign(formula, text, skipped)
    return Step(file, argument.lineno, column + 1, argument.lineno, argument.end_lineno or argument.lineno, True, text)


def _sign(formula: Node, text: str, skipped: int) -> int:
    if formula.op == "and":
        return _sign(formula.args[0], text, skipped)
    end = formula.args[0].span[1] - skipped if formula.args and formula.args[0].span else 0
    return len(text) - len(text[max(end, 0) :].lstrip())


def _caller() -> FrameType:
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("symverify."):
        frame = frame.f_back
    return frame


@lru_cache(maxsize=8)
def _calls(source: str) -> dict[tuple[int | None, int | None], ast.Call]:
    """Each call by where it ends. A notebook cell may not be Python as it stands."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return {}
    return {(node.end_lineno, node.end_col_offset): node for node in ast.walk(tree) if isinstance(node, ast.Call)}
