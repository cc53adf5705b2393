"""Small numbers for the sizes of a problem, and its formulas at those sizes."""

from random import Random

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import INEQUALITIES, bound_in, free_in
from symverify.numeric.evaluate import holds
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.entries import count
from symverify.stats.matrices.problem import Problem
from symverify.stats.matrices.shapes import is_anonymous
from symverify.stats.matrices.typed import Shape, block, symbols, written
from symverify.syntax.tree import INTEGERS, Node, all_of, conjuncts, make, num, ordered, substitute, sym

_LONGEST = 4
_ARRAYS = ("block", "identity", "zeros", "ones", "matrix", "has", "sum")
_COUNTS = frozenset(map(sym, "ndpkmqrvN"))


def small_sizes(problem: Problem, attempt: int, random: Random) -> dict[Node, Node] | None:
    """Numbers that satisfy the hypotheses on the sizes alone."""
    lengths = lengths_of(problem)
    # Where a trace shows a size that has no name, any count in the claim may be meant as its name.
    tied = any(map(is_anonymous, lengths - problem.narrow)) and not problem.claim.ops.isdisjoint(
        ("trace", "det", "ones")
    )
    lengths |= _COUNTS.intersection(symbols(problem.claim)) if tied else set()
    own = about_sizes(problem, lengths)
    first = (2,) if attempt % 4 < 2 else (2, 3) if attempt % 8 < 7 else (1, 2, 3)
    for options in (first, *[(2, 3)] * 10, *[(1, 2, 3, _LONGEST)] * 40):
        options = (random.choice(options),) if tied else options
        sizes = {x: num(1 if x in problem.narrow else random.choice(options)) for x in ordered(lengths)}
        if holds(own, sizes):
            return sizes
    return None


def lengths_of(problem: Problem) -> frozenset[Node]:
    """The symbols that need a number before the problem can be written out."""
    return free_in(*problem.sizes) | _places(problem)


def about_sizes(problem: Problem, lengths: frozenset[Node]) -> Node:
    return all_of(fact for fact in problem.facts if fact.free <= lengths and fact.ops.isdisjoint(_ARRAYS))


def _places(problem: Problem) -> set[Node]:
    """The free subscripts of entries, and of the members of a family that is summed over."""
    everything = all_of((problem.claim, *problem.facts))
    subscripted = [part for part in everything.walk() if part.op in ("index", "entry")]
    bound = bound_in(everything)
    summed = {part.args[0] for part in subscripted if part.op == "entry" or bound.intersection(part.args[1:])}
    subscripts = [i for part in subscripted if part.args[0] in summed for i in part.args[1:]]
    return {x for i in subscripts for x in i.free & everything.free}


def unrolled(node: Node, sizes: dict[Node, Node]) -> Node:
    """With numbers for the sizes, and sums and `for all i` written out."""
    op, args = node.op, node.args
    if node in sizes:
        return sizes[node]
    if op == "block":
        name = unrolled(args[0], sizes) if args[0].op == "index" else args[0]
        return block(name, Shape(*[canonical(unrolled(size, sizes)) for size in args[1:]]))
    if op == "index":
        return node.with_args([args[0], *[canonical(substitute(i, sizes)) for i in args[1:]]])
    if op == "sum":
        steps = range(1, count(unrolled(args[3], sizes)) + 1)
        return make("add", *[unrolled(args[0], {**sizes, args[1]: num(i)}) for i in steps])
    if op == "forall":
        return all_of(unrolled(args[0], {**sizes, args[1]: i}) for i in _range(node, sizes))
    return node.map(lambda arg: unrolled(arg, sizes))


def _range(binder: Node, sizes: dict[Node, Node]) -> list[Node]:
    """The integers between the bounds of the variable, if they are few."""
    _, i, condition = binder.args
    bounds = [part for part in conjuncts(elementary(condition)) if part != make("in", i, INTEGERS)]
    plain = all(part.op in INEQUALITIES and i in part.args for part in bounds)
    tried = [num(k) for k in range(-1, 2 * _LONGEST)]
    inside = [holds(unrolled(condition, {**sizes, i: k})) for k in tried]
    whole = len(bounds) < len(conjuncts(elementary(condition)))
    if not (plain and whole and any(inside)) or None in inside or inside[0] or inside[-1]:
        raise Uncovered(written(binder))
    return [k for k, kept in zip(tried, inside, strict=True) if kept]
