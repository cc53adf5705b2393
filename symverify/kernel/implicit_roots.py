"""Numbers that are given as the only zero of a function between two rationals."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

from symverify.kernel.consequences import Hypotheses
from symverify.kernel.interval_arithmetic import Evaluator
from symverify.kernel.interval_signs import inside, stays_positive
from symverify.kernel.regularity import continuity, derivative, smoothness
from symverify.kernel.semantics import Unreadable, literal, put
from symverify.kernel.sign_sets import NEGATIVE, POSITIVE
from symverify.syntax.tree import Facts, Node, all_of, fresh, make, num, ordered

_BISECTIONS = 24


def named_roots(nodes: Iterable[Node], tools: set[str]) -> tuple[dict[Node, Node], Facts]:
    """A new symbol for each such number that is shown to exist, and hypotheses that determine it."""
    nodes, names, facts = tuple(nodes), dict[Node, Node](), list[Node]()
    roots = {part for node in nodes if "zero" in node.ops for part in node.walk() if part.op == "zero"}
    for root in ordered({root for root in roots if not root.free}):
        with suppress(Unreadable):
            low, high = _bracket(root, Hypotheses((), tools))
            name = names[root] = fresh("r#", *nodes, *names.values())
            facts += [*inside(name, num(low), num(high)), make("eq", put(root.args[0], {root.args[1]: name}), 0)]
    return names, tuple(facts)


def _bracket(root: Node, nothing: Hypotheses) -> tuple[Fraction, Fraction]:
    """A narrow one. The function is continuous, changes sign, and is strictly monotone."""
    g, x, *ends = root.args
    low, high = map(literal, ends)
    if low is None or high is None or not low < high:
        raise Unreadable

    def sign_at(point: Fraction) -> int:
        signs = nothing.in_ring(lambda: Evaluator({})(put(g, {x: num(point)})).signs)
        return {POSITIVE: 1, NEGATIVE: -1}.get(signs, 0)

    closed, trend = nothing.assuming(make("ge", x, low), make("le", x, high)), sign_at(high)
    if not trend or sign_at(low) != -trend or not closed.holds(all_of([*continuity(g, x), *smoothness(g, x)])):
        raise Unreadable
    if not stays_positive(trend * derivative(g, x), x, num(low), num(high), nothing):
        raise Unreadable
    for _ in range(_BISECTIONS):
        if not (sign := sign_at(middle := (low + high) / 2)):
            break
        low, high = (low, middle) if sign == trend else (middle, high)
    nothing.tools.add("Arb")
    return low, high
