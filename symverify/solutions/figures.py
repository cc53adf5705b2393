"""Drawing a figure with Matplotlib. No window is opened, and the user's own settings are left as they were."""

from __future__ import annotations

import io
import logging
import re
from contextlib import AbstractContextManager
from itertools import cycle, pairwise
from typing import TYPE_CHECKING, Any

from symverify.core.figure import Figure, Mark
from symverify.core.proof import Phrase
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import Node

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

# Told apart with any colour vision, and by their dashes in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
_DASHES = ("--", ":", "-.")
_STYLE = {
    "font.family": "STIXGeneral",
    "font.size": 11,
    "mathtext.fontset": "cm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # Poppler drops the minus sign from the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "symverify",
}
# It warns of the dates inside Matplotlib's own fonts.
logging.getLogger("fontTools").setLevel(logging.ERROR)
_UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def _styled() -> AbstractContextManager[Any]:
    import matplotlib.style

    return matplotlib.style.context(["default", _STYLE])


def draw(figure: Figure) -> matplotlib.figure.Figure:
    import matplotlib.figure

    with _styled():
        canvas = matplotlib.figure.Figure(figsize=(5.6, 3.1), layout="constrained")
        axes = canvas.add_subplot()
        colours, dashes = cycle(_COLOURS), cycle(_DASHES)
        for mark in figure.marks:
            colour = "black" if mark.kind in ("band", "highlight") else next(colours)
            _draw_mark(axes, mark, colour, next(dashes) if mark.kind == "dashed" else "-")
        axes.set(xlabel=_label(figure.x_label), ylabel=_label(figure.y_label))
        if figure.log:
            axes.set(xscale="log", yscale="log")
        if figure.ticks:
            axes.set_xticks(range(len(figure.ticks)), [_label(tick) for tick in figure.ticks])
        elif not figure.log and all(x.is_integer() for mark in figure.marks for x in mark.xs):
            axes.locator_params(axis="x", integer=True)
        if len(figure.marks) > 1:
            canvas.legend(loc="outside upper center", ncols=2 if len(figure.marks) == 4 else 3, fontsize=10)
    return canvas


def image(figure: Figure, form: str) -> bytes:
    """A "pdf" or an "svg", the same bytes on every run."""
    buffer = io.BytesIO()
    with _styled():
        draw(figure).savefig(buffer, format=form, metadata=_UNDATED[form])
    return buffer.getvalue()


def _draw_mark(axes: Axes, mark: Mark, colour: str, dashes: str) -> None:
    label = _label(mark.label)
    if mark.kind == "band":
        for position, (low, high) in enumerate(zip(mark.xs[::2], mark.xs[1::2], strict=True)):
            axes.axvspan(low, high, color=colour, alpha=0.09, linewidth=0, label=None if position else label)
    elif mark.kind == "bars":
        width = 0.8 * min((b - a for a, b in pairwise(mark.xs)), default=1)
        axes.bar(mark.xs, mark.ys, width, color=colour, alpha=0.4, label=label)
    elif mark.kind == "highlight":
        axes.plot(mark.xs, mark.ys, "o", color=colour, fillstyle="none", markersize=10, clip_on=False, label=label)
    elif mark.kind == "points":
        axes.plot(mark.xs, mark.ys, "o", color=colour, markersize=5, clip_on=False, label=label)
    else:
        axes.plot(mark.xs, mark.ys, dashes, color=colour, linewidth=1.6, label=label)


def _label(phrase: Phrase) -> str:
    return phrase.template.replace("$", r"\$").format(*map(_term, phrase.terms))


def _term(term: Node | str) -> str:
    """Matplotlib sets only some of LaTeX, so the rest is shown in plain notation."""
    from matplotlib.mathtext import MathTextParser

    if isinstance(term, str):
        return term.replace("$", r"\$")
    maths = "$" + re.sub(r"\\([lg]e)\b", r"\\\1q", latex(term)).replace(r"\tfrac", r"\frac") + "$"
    try:
        MathTextParser("path").parse(maths)
    except ValueError:
        return _term(plain(term))
    return maths
