"""Finite sums, products and extremes over a subscript."""

from collections.abc import Iterable

from symverify.core.algebra import add, apply, at, canonical, is_whole, mul, negate, subtract
from symverify.core.logic import elementary
from symverify.core.parts import ascending, free_in, in_range
from symverify.core.polynomials import separate
from symverify.elaboration.symbols import subscripts, symbols
from symverify.prover.conditions import evident
from symverify.stats.random.indicators import is_indicator, settled
from symverify.syntax.tree import INTEGERS, ONE, ZERO, Facts, Node, all_of, conjuncts, fresh, make, num, substitute, sym

FEW_TERMS = 12


def new_index(*nodes: Node) -> Node:
    taken = free_in(*nodes)
    return next((i for i in map(sym, "ijkl") if i not in taken), None) or fresh("i", *nodes)


def _subscripts(node: Node) -> frozenset[Node]:
    return free_in(*(i for x in symbols(node) for i in subscripts(x)))


def index_range(binder: Node) -> tuple[Node, Node] | None:
    """The first and the last subscript that a sum, a maximum or a minimum runs over."""
    if binder.op in ("sum", "product"):
        return binder.args[2], binder.args[3]
    if binder.op not in ("max_over", "min_over", "forall") or binder.variable not in _subscripts(binder.body):
        return None
    ends = ends_of(binder.variable, conjuncts(elementary(binder.condition)))
    return (ends[0], ends[1]) if ends is not None and len(ends) == 2 else None


def ends_of(i: Node, conditions: Iterable[Node]) -> tuple[Node, ...] | None:
    """The first and the last value that the conditions allow a subscript; just the first, or neither, if it is free."""
    firsts, lasts = list[Node](), list[Node]()
    for condition in conditions:
        if condition.op in ("le", "ge") and i in condition.args:
            small, large = ascending(condition)
            (lasts if small == i else firsts).append(canonical(large if small == i else small))
        elif condition != make("in", i, INTEGERS):
            return None
    if lasts and not firsts:
        return None
    return tuple(apply(op, *ends) for op, ends in (("max", firsts), ("min", lasts)) if ends)


def term_at(binder: Node, i: Node) -> Node:
    return at(binder.body, binder.variable, i)


def written_out(node: Node, most: int) -> Node | None:
    """A sum or a product between two numbers, if it has at most so many terms."""
    body, k, low, high = node.args
    low, high = canonical(low), canonical(high)
    if not (is_whole(low) and is_whole(high)) or high.value - low.value >= most:
        return None
    parts = [substitute(body, {k: num(i)}) for i in range(int(low.value), int(high.value) + 1)]
    op, empty = ("add", ZERO) if node.op == "sum" else ("mul", ONE)
    return make(op, *parts) if parts[1:] else parts[0] if parts else empty


def count(low: Node, high: Node, facts: Facts) -> Node:
    size = add(high, negate(low), ONE)
    return size if evident(make("ge", size, 0), facts) else apply("max", size, ZERO)


def summation(term: Node, k: Node, low: Node, high: Node, facts: Facts) -> Node:
    """The sum of a constant term. The indicator of k = j picks out one value."""
    if k not in term.free:
        return mul(count(low, high, facts), term)
    for part in term.walk():
        sides = part.args[1].args if is_indicator(part) and part.args[1].op == "eq" else ()
        if k in sides and k not in (j := sides[sides[0] == k]).free and j.free <= term.free:
            off, on = (canonical(substitute(term, {part: value})) for value in (ZERO, ONE))
            if off != term:
                picked = mul(settled(all_of(in_range(j, low, high)), facts), at(subtract(on, off), k, j))
                return add(summation(off, k, low, high, facts), picked)
    if (explicit := written_out(make("sum", term, k, low, high), FEW_TERMS)) is not None:
        return canonical(explicit)
    outer, inner = separate(term, k)
    return mul(outer, with_first_letter("sum", inner, k, low, high))


def with_first_letter(op: str, body: Node, k: Node, low: Node, high: Node) -> Node:
    """With the first letter that is free, so that equal sums are written alike."""
    i = new_index(make(op, body, k, low, high))
    return make(op, at(body, k, i), i, low, high)
