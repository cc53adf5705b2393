"""Other ways to write a sum, a product or an integral, turned into the form with two limits."""

from symverify.core.algebra import at, canonical, is_whole, subtract
from symverify.core.logic import elementary
from symverify.prover.normal import is_zero
from symverify.syntax.tree import (
    INFINITY,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    num,
    substitute,
)

_PLAIN = {"sum_over": "sum", "product_over": "product", "integral_over": "integral"}
_NEUTRAL = {"sum": ZERO, "product": ONE}
_LISTS = ("add", "mul", "tuple")


def standard(node: Node) -> Node:
    """What has no such form, such as a sum over an unknown set, stays as it is."""
    if node.ops.isdisjoint((*_PLAIN, "dots")):
        return node
    if node.op in ("add", "mul"):
        node = node.with_args(_flat(node))
    node = node.map(standard)
    if node.op in _PLAIN:
        return _limited(node) or node
    if node.op in ("add", "mul") and (run := _ellipsis(node)) is not None:
        return run
    if len(node.args) == 2 and node.args[0].op == "tuple" and (found := progression(node.args[0].args)) is not None:
        (before, (entry, i, low, high), after), other = found, node.args[1]
        if node.op in ("in", "lt", "le", "gt", "ge", "ne") and not before and not after and "dots" not in other.ops:
            guard = all_of([make("in", i, INTEGERS), make("ge", i, low), make("le", i, high)])
            return make("forall", node.with_args([entry, other]), i, guard) if i not in other.free else node
    return node


def _flat(node: Node) -> list[Node]:
    return [part for arg in node.args for part in (_flat(arg) if arg.op == node.op and "dots" in arg.ops else [arg])]


def _ellipsis(node: Node) -> Node | None:
    if (found := progression(node.args)) is None:
        return None
    before, run, after = found
    parts = [*before, make("sum" if node.op == "add" else "product", *run), *after]
    return parts[0] if len(parts) == 1 else standard(node.with_args(parts))


def progression(items: tuple[Node, ...]) -> tuple[tuple[Node, ...], tuple[Node, ...], tuple[Node, ...]] | None:
    """The items before a run a_1, a_2, ..., a_n; its general term, index and two limits; and the items after it.

    The general term is read from the last item, and is accepted only if it gives the items before the dots.
    """
    place = next((i for i, item in enumerate(items) if item.op == "dots"), 0)
    if not 0 < place < len(items) - 1 or "dots" in items[place + 1].ops:
        return None
    previous, last, i = items[place - 1], items[place + 1], fresh("i", *items)
    readings = []
    for general, high in _generalizations(previous, last, i):
        for start in (start for start in _starts(previous) if _same(at(general, i, start), previous)):
            count = 1
            while count < place and _same(at(general, i, start - count), items[place - 1 - count]):
                count += 1
            readings.append((count, general, canonical(start - count + 1), high))
    if not readings:
        return None
    count, general, low, high = max(readings, key=lambda reading: reading[0])
    # Without a subscript, one item does not show the step, and an item left over suggests another rule.
    if "index" not in general.ops and "call" not in general.ops and count < place:
        return None
    if any(item.free & general.free and item.op == general.op for item in (*items[: place - count], *items[place + 2 :])) and "dots" not in make("tuple", *items[place + 2 :]).ops:
        return None
    return items[: place - count], (general, i, low, high), items[place + 2 :]


def _same(first: Node, second: Node) -> bool:
    return is_zero(first - second)


def _starts(item: Node) -> list[Node]:
    subscripts = [canonical(part.args[-1]) for part in item.walk() if part.op in ("index", "call")]
    return list(dict.fromkeys([*subscripts, *map(num, (1, 2, 3, 4, 5, 0))]))


def _generalizations(previous: Node, last: Node, i: Node) -> list[tuple[Node, Node]]:
    """The last item with i for one of its subscripts, or for a symbol that the earlier item lacks."""
    subscripts = [part.args[-1] for part in last.walk() if part.op in ("index", "call")]

    def replaced(node: Node, subscript: Node) -> Node:
        if node.op in ("index", "call"):
            return node.with_args([i if arg == subscript else arg for arg in node.args])
        return node.map(lambda arg: replaced(arg, subscript))

    found = [(replaced(last, subscript), canonical(subscript)) for subscript in dict.fromkeys(subscripts)]
    new = sorted(last.free - previous.free, key=lambda symbol: symbol.name)
    return found + [(substitute(last, {n: i}), n) for n in new]


def _limited(node: Node) -> Node | None:
    body, x, condition = node.args
    op = _PLAIN[node.op]
    if x.op == "tuple":
        return _nested(node) if op != "integral" else None
    if op == "integral":
        members = condition.args[1] if condition.op == "in" and condition.args[0] == x else condition
        if members == REALS:
            return make(op, body, x, -INFINITY, INFINITY)
        closed = members.op == "interval" and x not in members.free
        return make(op, body, x, members.args[0], make("max", *members.args) if _may_cross(members) else members.args[1]) if closed else None
    if condition.op == "in" and condition.args[0] == x and (members := _members(condition.args[1])) is not None:
        return make("add" if op == "sum" else "mul", _NEUTRAL[op], *(substitute(body, {x: m}) for m in members))
    if condition.op == "in" and condition.args[1].op == "interval":
        return None
    lows, highs, others = _bounds(x, elementary(condition))
    if len(lows) != 1 or len(highs) > 1 or any(other.op != "ne" for other in others):
        return None
    if others:
        body = make("piecewise", body, all_of(others), _NEUTRAL[op], TRUE)
    return make(op, body, x, lows[0], highs[0] if highs else INFINITY)


def _may_cross(interval: Node) -> bool:
    length = canonical(interval.args[1] - interval.args[0])
    return INFINITY not in interval.walk() and not (length.op == "num" and length.value >= 0)


def _members(members: Node) -> list[Node] | None:
    """The elements of a set of distinct numbers."""
    values = [canonical(member) for member in members.args]
    return list(dict.fromkeys(values)) if members.op == "set" and all(value.op == "num" for value in values) else None


def _bounds(x: Node, condition: Node) -> tuple[list[Node], list[Node], list[Node]]:
    lows, highs, others = [], [], []
    for part in conjuncts(condition):
        if part.op in ("lt", "le", "gt", "ge") and x in part.args:
            small, large = part.args if part.op[0] == "l" else part.args[::-1]
            step = int(part.op[1] == "t")
            if large == x and x not in small.free:
                lows.append(canonical(small + step))
                continue
            if x not in large.free:
                highs.append(canonical(large - step))
                continue
        if part != make("in", x, INTEGERS):
            others.append(part)
    return lows, highs, others


def _nested(node: Node) -> Node | None:
    """Over 1 <= i < j <= n."""
    body, variables, condition = node.args
    links = conjuncts(condition)
    if len(variables.args) != 2 or len(links) != 3 or any(link.op not in ("lt", "le") for link in links):
        return None
    (low, i), (also_i, j), (also_j, high) = (link.args for link in links)
    if (also_i, also_j) != (i, j) or {i, j} != set(variables.args) or not {i, j}.isdisjoint(low.free | high.free):
        return None
    steps = [int(link.op == "lt") for link in links]
    low, high, op = canonical(low + steps[0]), canonical(high - steps[2]), _PLAIN[node.op]
    return make(op, make(op, body, j, canonical(i + steps[1]), high), i, low, high)
