"""An equation between matrices of blocks, as one between their blocks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from symverify.core.no_method import NoMethod
from symverify.elaboration.array_terms import EITHER
from symverify.elaboration.unification import special
from symverify.notes.judge.recasting import Recast
from symverify.notes.names import IDENTITIES, is_capital, variables
from symverify.notes.prose.lexicon import has
from symverify.syntax.tree import ONE, ZERO, Node, make, sym

Blocks = list[list[Node]]
_IDENTITY = sym("I")


def by_blocks(step: Recast) -> Iterator[Recast]:
    """The step as it is, if it has no matrix whose entries may be blocks.

    Two such matrices are equal if U A V is the same for all rows of blocks U and columns of blocks V.
    """
    cells = [cell for part in step.claim.walk() if part.op == "matrix" for row in part.args for cell in row.args]
    if not any(map(_may_be_block, cells)):
        yield step
        return
    for fact in reversed(step.facts):
        if fact.formula.op == "define" and "matrix" in fact.formula.ops and fact.formula.free & step.claim.free:
            step = step.unfolded(fact)
    left, right = step.claim.args
    with suppress(NoMethod):
        if step.claim.op == "eq" and left.op == "pow" and left.args[1] == -ONE:
            first = _product(_blocks(left.args[0]), _blocks(right))
            second = [[_IDENTITY if i == j else ZERO for j in range(len(first))] for i in range(len(first))]
        else:
            first, second = _blocks(left), _blocks(right)
        if step.claim.op == "eq" and list(map(len, first)) == list(map(len, second)):
            claim = make("eq", _tested(first), _tested(second))
            shapes = tuple(has(x, EITHER) for x in variables(claim) if is_capital(x) and x not in IDENTITIES)
            yield replace(step, claim=claim, extra=(*step.extra, *shapes), proviso="the blocks fit, and are defined")


def _may_be_block(cell: Node) -> bool:
    return any(is_capital(x) and x.name not in ("N", "T") for x in variables(cell)) or "transpose" in cell.ops


def _tested(blocks: Blocks) -> Node:
    cells = [(i, j, cell) for i, row in enumerate(blocks) for j, cell in enumerate(row)]
    return _sum([make("mul", sym(f"U^{{{i}}}"), cell, sym(f"V^{{{j}}}")) for i, j, cell in cells if cell != ZERO])


def _sum(terms: list[Node]) -> Node:
    terms = [term for term in terms if term != ZERO]
    return make("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def _times(a: Node, b: Node) -> Node:
    return ZERO if ZERO in (a, b) else b if a in (ONE, _IDENTITY) else a if b in (ONE, _IDENTITY) else a * b


def _product(first: Blocks, second: Blocks) -> Blocks:
    if len(first[0]) != len(second):
        raise NoMethod
    return [[_sum(list(map(_times, row, column))) for column in zip(*second, strict=True)] for row in first]


def _cell(node: Node) -> Node:
    return {"zeros": ZERO, "identity": _IDENTITY}.get(special(node), node)


def _blocks(node: Node) -> Blocks:
    """A term with no matrix in it is one block. Raises NoMethod if the blocks do not fit."""
    op, args = node.op, node.args
    if "dots" in node.ops:
        raise NoMethod
    if "matrix" not in node.ops:
        return [[_cell(node)]]
    if op == "matrix" and len({len(row.args) for row in args}) == 1:
        return [list(map(_cell, row.args)) for row in args]
    if op in ("transpose", "prime"):
        columns = zip(*_blocks(args[0]), strict=True)
        return [[x if x in (ZERO, _IDENTITY) else make("transpose", x) for x in column] for column in columns]
    if op == "neg":
        return [[x if x == ZERO else -x for x in row] for row in _blocks(args[0])]
    if op == "add" and len({tuple(map(len, _blocks(arg))) for arg in args}) == 1:
        rows = zip(*map(_blocks, args), strict=True)
        return [[_sum(list(cells)) for cells in zip(*row, strict=True)] for row in rows]
    if op != "mul":
        raise NoMethod
    return reduce(_scaled_or_product, map(_blocks, args))


def _scaled_or_product(first: Blocks, second: Blocks) -> Blocks:
    """A factor before a matrix of several rows must be a number."""
    if len(first) == len(first[0]) == 1 < len(second) and not _may_be_block(first[0][0]):
        return [[_times(first[0][0], x) for x in row] for row in second]
    return _product(first, second)
