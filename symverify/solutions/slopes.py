"""The sign of a derivative, interval by interval, as a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symverify.core.proof import Phrase, Proof, say
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Grid, Paragraph
from symverify.solutions.displays import Line, display
from symverify.solutions.widths import LINE, prose_width
from symverify.solutions.wording import bounded, rounded, size
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import Facts, Node

_TRENDS = {"lt": ("negative", "decreasing"), "gt": ("positive", "increasing"), "eq": ("zero", "constant")}


def slope_of(proof: Proof) -> Node | None:
    """The equation that gives the derivative, if this step tells its sign on an interval."""
    statement = proof.statement
    if proof.premises or not is_chain(statement) or len(statement.args) != 2 or _interval(proof) is None:
        return None
    equation, sign = statement.args
    return equation if equation.args[0].op == "derivative" and sign.op in _TRENDS else None


def _interval(proof: Proof) -> Node | None:
    return next((term for term in proof.reason.terms if isinstance(term, Node) and term.op == "interval"), None)


def sign_table(steps: Sequence[Proof], given: Facts) -> Iterator[Block]:
    """For steps that share one derivative. Its formula is stated on the whole stretch if the intervals touch."""
    equation = steps[0].statement.args[0]
    x = equation.args[0].args[1]
    intervals = [interval for step in steps if (interval := _interval(step))]
    touching = all(one.args[1] == other.args[0] for one, other in pairwise(intervals))
    ends = [fact for fact in steps[0].given if fact.op in ("gt", "ge")] + [
        fact for fact in steps[-1].given if fact.op in ("lt", "le")
    ]
    yield Paragraph(say("Differentiate:"))
    yield display([Line(equation, given=bounded((*given, *(ends if touching else ()))))])
    yield Paragraph(say("The sign of the derivative tells where the function falls and where it rises."))
    columns = [(say("{}", x), say("derivative"), say("function"))]
    for step, interval in zip(steps, intervals, strict=True):
        columns.append((_shown(interval), *map(say, _TRENDS[step.statement.args[1].op])))
    across = sum(max(map(prose_width, column)) + 1.2 for column in columns) <= LINE
    yield Grid(tuple(zip(*columns, strict=True)) if across else tuple(columns))


def _shown(interval: Node) -> Phrase:
    if all(end.free or size(end) < 16 for end in interval.args):
        return say("{}", interval)
    return say("about {}", interval.map(lambda end: end if end.free or size(end) < 16 else rounded(approximate(end))))
