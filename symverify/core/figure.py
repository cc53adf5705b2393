"""A figure as plain data, so that it can travel with a derivation and be drawn later."""

from dataclasses import dataclass
from typing import Literal

from symverify.core.proof import Phrase


@dataclass(frozen=True, slots=True)
class Mark:
    """One series. A "band" shades the whole height between each pair of `xs`, and has no `ys`."""

    kind: Literal["curve", "dashed", "points", "bars", "highlight", "band"]
    label: Phrase
    xs: tuple[float, ...]
    ys: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Figure:
    """`ticks` names the places 0, 1, 2, ... of the horizontal axis. `log` makes both axes logarithmic."""

    caption: Phrase
    x_label: Phrase
    y_label: Phrase
    marks: tuple[Mark, ...]
    log: bool = False
    ticks: tuple[Phrase, ...] = ()
