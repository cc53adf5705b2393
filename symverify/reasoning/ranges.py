"""Where a bound variable runs."""

from symverify.core.logic import elementary, involves_infinity
from symverify.core.parts import ascending, in_range
from symverify.syntax.tree import INEQUALITIES, INFINITY, INTEGERS, Facts, Node, all_of, conjuncts, make

_COUNTED = ("sum_over", "product_over")


def with_condition(node: Node) -> Node:
    """A binder with limits as one with a condition, and a condition that gives integer limits as a range."""
    body, x, *where = node.args
    if node.op in ("sum", "product", "integral"):
        return make(f"{node.op}_over", body, x, make("between" if node.op == "integral" else "range", x, *where))
    stated = conjuncts(elementary(where[0]))
    whole = make("in", x, INTEGERS)
    is_subscript = any(part.op in ("index", "entry") and x in part.args[1:] for part in body.walk())
    if node.op == "integral_over" or not (whole in stated or node.op in _COUNTED or is_subscript):
        return node
    pairs = {ascending(fact): int(fact.op in ("lt", "gt")) for fact in stated if fact.op in INEQUALITIES}
    lows = [low + gap for (low, high), gap in pairs.items() if high == x and x not in low.free]
    highs = [high - gap for (low, high), gap in pairs.items() if low == x and x not in high.free]
    if len(lows) != 1 or len(highs) > 1 or len(stated) != 1 + len(highs) + (whole in stated):
        return node
    return node.with_args([body, x, make("range", x, lows[0], *(highs or [INFINITY]))])


def bounds(condition: Node) -> Facts:
    """What the condition of a binder says of its variable."""
    if condition.op == "range":
        return tuple(fact for fact in in_range(*condition.args) if not involves_infinity(fact))
    if condition.op != "between":
        return conjuncts(condition)
    x, low, high = condition.args
    return tuple(fact for fact in (make("gt", x, low), make("lt", x, high)) if not involves_infinity(fact))


def orientation(condition: Node) -> Node:
    """What must hold for an integral to run upwards."""
    is_doubtful = condition.op == "between" and not involves_infinity(condition)
    return make("le", *condition.args[1:]) if is_doubtful else all_of(())


def is_finite(condition: Node) -> bool:
    """Of a sum. One over a set, or with no range, is taken to be finite, unless it runs over all integers."""
    return not involves_infinity(condition) and not any(x.args[1:] == (INTEGERS,) for x in conjuncts(condition))


def measure(op: str, x: Node, condition: Node) -> Node | None:
    """The number of terms of a sum or a product, or the length of an interval, if it is finite and has a name."""
    if condition.op in ("range", "between") and not involves_infinity(condition):
        return condition.args[2] - condition.args[1] + (condition.op == "range")
    is_member = condition.op == "in" and x in (member := condition.args[0], *member.args[: member.op == "array"])
    return (
        make("abs", condition.args[1])
        if op in _COUNTED and is_member and condition.args[1].op in ("sym", "index")
        else None
    )
