"""The sign of a derivative, interval by interval, as a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isfinite

from symverify.core.domain import smoothness
from symverify.core.proof import Phrase, framed, say
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Grid, Paragraph, listed
from symverify.solutions.displays import Line, display
from symverify.solutions.passages import Passage
from symverify.solutions.widths import LINE, prose_width, width
from symverify.solutions.wording import bounded, rounded
from symverify.syntax.printer import latex
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import ZERO, Facts, Node, make, substitute

_NEGLIGIBLE = 1e-12
_TRENDS = {"lt": ("negative", "decreasing"), "gt": ("positive", "increasing"), "eq": ("zero", "constant")}


def derivative_of(proof: Passage) -> Node | None:
    """The equation that gives the derivative, if this step tells its sign on an interval."""
    statement = proof.statement
    if proof.premises or not is_chain(statement) or len(statement.args) != 2 or proof.interval is None:
        return None
    equation, sign = statement.args
    return equation if equation.args[0].op == "derivative" and sign.op in _TRENDS else None


def sign_table(steps: Sequence[Passage], given: Facts, derived: bool) -> Iterator[Block]:
    """For steps that share one derivative, which may have been `derived` before."""
    equation = steps[0].statement.args[0]
    intervals = [step.interval for step in steps if step.interval]
    if not derived:
        touching = all(one.args[1] == other.args[0] for one, other in pairwise(intervals))
        ends = [fact for fact in steps[0].given if fact.op in ("gt", "ge")]
        ends += [fact for fact in steps[-1].given if fact.op in ("lt", "le")]
        where = (*bounded((*given, *(ends if touching else ()))), *_corners(equation, intervals))
        yield Paragraph(say("Differentiate:"))
        yield from display(Line(equation, given=where))
    if equation.args[1] == ZERO:
        yield Paragraph(framed("So the function is constant on ", listed(intervals)))
        return
    yield Paragraph(
        say("On the region in question, the derivative has these signs:" if derived else "It has these signs:")
    )
    columns: list[tuple[Phrase, ...]] = [(say("{}", equation.args[0].args[1]), say("derivative"), say("function"))]
    for step, interval in zip(steps, intervals, strict=True):
        columns.append((_shown(interval), *map(say, _TRENDS[step.statement.args[1].op])))
    across = sum(max(map(prose_width, column)) + 1.2 for column in columns) <= LINE
    yield Grid(tuple(zip(*columns, strict=True)) if across else tuple(columns))


def _corners(equation: Node, intervals: Sequence[Node]) -> Iterator[Node]:
    """The formula holds inside each interval, and where two meet only if it is plainly smooth or vanishes there."""
    x, deriv = equation.args[0].args[1], equation.args[1]
    if smoothness(deriv, x):
        for joint in (one.args[1] for one, other in pairwise(intervals) if one.args[1] == other.args[0]):
            if (there := substitute(deriv, {x: joint})).free or not abs(approximate(there)) < _NEGLIGIBLE:
                yield make("ne", x, joint)


def _shown(interval: Node) -> Phrase:
    """An end that is long to write is given in decimals."""
    long = {
        end: value
        for end in interval.args
        if not end.free and width(latex(end)) > 11 and isfinite(value := approximate(end))
    }
    return say("about {}" if long else "{}", interval.map(lambda end: rounded(long[end]) if end in long else end))
