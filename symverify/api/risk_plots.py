"""A risk as a curve for one parameter, and as contours for two."""

from dataclasses import replace
from typing import Any

from symverify.core.figure import Figure, Mark
from symverify.core.proof import say
from symverify.numeric.floats import approximate
from symverify.risk.pictures import Picture
from symverify.solutions.plots import at_points, risk_with_gap, sampled
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node

_SIDE = 100


def curve(picture: Picture, x: Node, eps: Node | None) -> Figure:
    centre = picture.target[0] if picture.target else None
    figure = risk_with_gap(picture.risk, x, *picture.ranges[0], centre, eps, picture.gap, picture.minorant)
    rivals = tuple(place[0] for place in picture.minimizers if place != picture.target)
    marks = [Mark("points", say("other minimizers"), rivals, sampled(picture.risk, x, rivals))] if rivals else []
    return replace(figure, marks=(*figure.marks, *marks))


def contours(picture: Picture, params: tuple[Node, ...], eps: Node | None) -> Any:
    """The dashed line is where the minorant reaches the gap, and the thick one where the excess risk does."""
    import matplotlib.figure

    xs, ys = ([low + (high - low) * i / _SIDE for i in range(_SIDE + 1)] for low, high in picture.ranges)

    def heights(term: Node) -> list[list[float]]:
        return [at_points(term, {params[0]: xs, params[1]: [y] * len(xs)}) for y in ys]

    canvas = matplotlib.figure.Figure(figsize=(5.2, 4.2), layout="constrained")
    axes, risk = canvas.add_subplot(), heights(picture.risk)
    canvas.colorbar(axes.contour(xs, ys, risk, 16, linewidths=0.8), label="risk")
    if picture.target and picture.distance and eps:
        axes.contourf(xs, ys, heights(picture.distance), [-1, approximate(eps)], colors="black", alpha=0.12)
        if picture.gap and 0 < (gap := approximate(picture.gap)) < float("inf"):
            (floor,) = at_points(picture.risk, {x: [p] for x, p in zip(params, picture.target, strict=True)})
            axes.contour(xs, ys, risk, [floor + gap], colors="black", linewidths=1.6)
            if picture.minorant:
                axes.contour(xs, ys, heights(picture.minorant), [gap], colors="black", linestyles="dashed")
    if picture.is_curve and picture.distance:
        axes.contourf(xs, ys, heights(picture.distance), [-1, max(xs[1] - xs[0], ys[1] - ys[0])], colors="black")
    if picture.minimizers:
        axes.plot(*zip(*picture.minimizers, strict=True), "ko")
    axes.set(xlabel=f"${latex(params[0])}$", ylabel=f"${latex(params[1])}$")
    return canvas
