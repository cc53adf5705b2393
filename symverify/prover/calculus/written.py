"""Other ways to write a sum, a product or an integral, turned into the form with two limits.

An index set that is not given is some finite set, numbered from 1 to its size. A region of integration that is not
given is some measure space, carried by (0, oo). Their points are then the values of an unknown sequence or function.
"""

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import ascending, counting, free_in, in_range
from symverify.prover.calculus.elementwise import depends_on_entry
from symverify.syntax.tree import (
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Facts,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    ordered,
    substitute,
    sym,
)

CONDITIONED = {"sum_over": "sum", "product_over": "product", "integral_over": "integral"}
_NEUTRAL = {"sum": ZERO, "product": ONE}
# Names that no formula which a person types can hold.
_SIZE, _POINTS = r"\mathit{N}", (r"\mathit{s}", r"\mathit{r}")
# The style of a sum over k >= x, whose limits need not be integers for it to be defined.
BY_CONDITION = "condition"


def standard(node: Node) -> Node:
    """What has no such form stays as it is."""
    if node.ops.isdisjoint((*CONDITIONED, "dots", "at")):
        return node
    if node.op == "at" and "derivative" not in node.ops:
        return standard(substitute(node.body, {node.variable: node.args[2]}))
    if node.op in CONDITIONED and node.args[1].op == "tuple" and (nested := _nested(node)) is not None:
        return standard(nested)
    node = node.map(standard)
    if node.op in CONDITIONED and node.args[1].op == "sym":
        return (_integral(node) if node.op == "integral_over" else _counted(node)) or node
    return _for_each(node) or node


def _named(letter: str, name: str) -> Node:
    return sym(f"{letter}_{name}" if name else letter)


def sizes(*nodes: Node) -> Facts:
    """The sizes of the unknown index sets are positive integers."""
    return counting(*ordered(x for x in free_in(*nodes) if x.name.startswith(_SIZE)))


def has_unknown_points(node: Node) -> bool:
    return any(x.name.startswith(_POINTS) for x in node.free)


def _for_each(node: Node) -> Node | None:
    """x_1, ..., x_n > 0 says something of each entry."""
    if node.op not in (*INEQUALITIES, "in", "ne") or node.args[0].op != "tuple":
        return None
    items, other = node.args[0].args, node.args[1]
    if len(items) < 3 or items[-2].op != "dots" or other.op in ("pow", "cartesian") or "dots" in other.ops:
        return None
    first, last, i = items[0], items[-1], fresh("i", node)
    if first.op != "index" or len(first.args) != 2:
        return None

    def entry(subscript: Node) -> Node:
        return first.with_args([first.args[0], subscript])

    low = first.args[1]
    if last != entry(last.args[-1] if last.args else last) or any(
        canonical(item) != canonical(entry(low + step)) for step, item in enumerate(items[:-2])
    ):
        return None
    guard = all_of(in_range(i, low, last.args[1]))
    return make("forall", node.with_args([entry(i), other]), i, guard)


def _unknown_set(x: Node, condition: Node) -> str | None:
    """Its name, which is empty if none is written."""
    if condition == TRUE:
        return ""
    named = condition.op == "in" and condition.args[0] == x and condition.args[1].op == "sym"
    return condition.args[1].name if named else None


def _integral(node: Node) -> Node | None:
    body, x, condition = node.args
    if (name := _unknown_set(x, condition)) is not None:
        return make("integral", substitute(body, {x: make("call", _named(_POINTS[1], name), x)}), x, 0, INFINITY)
    members = condition.args[1] if condition.op == "in" and condition.args[0] == x else condition
    if members == REALS:
        return make("integral", body, x, -INFINITY, INFINITY)
    if members.op != "interval" or x in members.free:
        return None
    low, high = members.args
    ordinary = INFINITY in members.walk() or canonical(make("le", low, high)) == TRUE
    return make("integral", body, x, low, high if ordinary else make("max", low, high))


def _only_labels(node: Node, x: Node) -> bool:
    """Whether x stands only as a subscript, or in a comparison with another index."""
    if node.op == "index" or (node.op in ("eq", "ne") and all(arg.op == "sym" for arg in node.args)):
        return all(arg == x or _only_labels(arg, x) for arg in node.args)
    if node.op in ("sum", "product") and sizes(node.args[3]):
        return _only_labels(node.body, x)
    return node != x and all(_only_labels(arg, x) for arg in node.args)


def _counted(node: Node) -> Node | None:
    body, x, condition = node.args
    op = CONDITIONED[node.op]
    if condition.op == "in" and condition.args[0] == x and (members := _members(condition.args[1])) is not None:
        return make("add" if op == "sum" else "mul", _NEUTRAL[op], *(substitute(body, {x: m}) for m in members))
    if condition.op == "ne" and x in condition.args:
        body, condition = make("piecewise", body, condition, _NEUTRAL[op], TRUE), TRUE
    if (name := _unknown_set(x, condition)) is not None:
        if name or not _only_labels(body, x):
            body = substitute(body, {x: make("index", _named(_POINTS[0], name), x)})
        return make(op, body, x, 1, _named(_SIZE, name))
    if condition.op == "in" and condition.args[1].op == "interval":
        return None
    lows, highs, others = _bounds(x, elementary(condition))
    # In a sum over j > i the upper limit is understood, and need not be infinite.
    open_ended = not highs and depends_on_entry(body, x)
    if len(lows) != 1 or len(highs) > 1 or open_ended or any(other.op != "ne" for other in others):
        return None
    if others:
        body = make("piecewise", body, all_of(others), _NEUTRAL[op], TRUE)
    return Node(op, (body, x, lows[0], highs[0] if highs else INFINITY), style=BY_CONDITION)


def _members(members: Node) -> list[Node] | None:
    """The elements of a set of numbers."""
    values = [canonical(member) for member in members.args]
    numbers = members.op == "set" and all(value.op == "num" for value in values)
    return list(dict.fromkeys(values)) if numbers else None


def _bounds(x: Node, condition: Node) -> tuple[list[Node], list[Node], list[Node]]:
    lows, highs, others = [], [], []
    for part in conjuncts(condition):
        if part.op in INEQUALITIES:
            small, large = ascending(part)
            step = int(part.op[1] == "t")
            if large == x and x not in small.free:
                lows.append(canonical(small + step))
                continue
            if small == x and x not in large.free:
                highs.append(canonical(large - step))
                continue
        if part != make("in", x, INTEGERS):
            others.append(part)
    return lows, highs, others


def _nested(node: Node) -> Node | None:
    """Over all i and j, over i != j, over i < j, or over 1 <= i < j <= n."""
    body, variables, condition = node.args
    if condition == TRUE or (condition.op == "ne" and condition.args == variables.args):
        for x in reversed(variables.args):
            body, condition = node.with_args([body, x, condition]), TRUE
        return body
    links = conjuncts(condition)
    if node.op == "integral_over" or len(variables.args) != 2 or any(link.op not in ("lt", "le") for link in links):
        return None
    if len(links) == 1 and all(_only_labels(body, x) for x in variables.args):
        links = (make("le", 1, links[0].args[0]), links[0], make("le", links[0].args[1], sym(_SIZE)))
    if len(links) != 3:
        return None
    (low, i), (also_i, j), (also_j, high) = (link.args for link in links)
    if (also_i, also_j) != (i, j) or {i, j} != set(variables.args) or not {i, j}.isdisjoint(low.free | high.free):
        return None
    steps, op = [int(link.op == "lt") for link in links], CONDITIONED[node.op]
    low, high = canonical(low + steps[0]), canonical(high - steps[2])
    return Node(op, (make(op, body, j, canonical(i + steps[1]), high), i, low, high), style=BY_CONDITION)
