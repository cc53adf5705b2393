"""The rules that move one variable and hold the others fixed: descent, concavity and induction."""

from __future__ import annotations

from symverify.core import rules
from symverify.core.proof import Proof
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.inferences import comparison
from symverify.kernel.leading_terms import Approach
from symverify.kernel.obligations import Check, Replay
from symverify.kernel.regularity import continuity, derivative, moves, smoothness
from symverify.kernel.semantics import Unreadable, conditions, infinite, put
from symverify.syntax.tree import INTEGERS, Facts, Node, make

_BEYOND, _WITHIN = {1: "gt", -1: "lt"}, {1: "le", -1: "ge"}


def _base(replay: Replay, x: Node, facts: Facts, points: Facts, known: Hypotheses) -> Hypotheses:
    """Hypotheses that go on holding as x moves, under which the points are defined."""
    replay.expect(x.op in ("sym", "index") and not any(moves(node, x) for node in (*facts, *points)))
    base = Hypotheses(facts, known.tools)
    base.unread += known.unread
    replay.require(known, *base.facts)
    replay.require(base, *[condition for point in points if not infinite(point) for condition in conditions(point)])
    return base


def _beyond(x: Node, point: Node, side: int) -> Facts:
    return () if infinite(point) else (make(_BEYOND[side], x, point),)


class _End:
    """The function f of x, as x comes to a point from one side through an open interval on which f is defined."""

    def __init__(self, f: Node, x: Node, point: Node, side: int, interval: Facts) -> None:
        self.f, self.x, self.point, self.side, self.interval = f, x, point, side, interval

    def check(self, replay: Replay, source: Proof, start: Proof, op: str, base: Hypotheses, known: Hypotheses) -> None:
        """Check that its limit compares with 0 by `op`, and that its value does if x can be the point."""
        f, x, point = self.f, self.x, self.point
        replay.expect(source.statement.op == "eq" and infinite(point) != self.side)
        value = source.statement.args[1]
        if isinstance(source.rule, rules.Value):
            replay.expect(not infinite(point))
            there = replay.use(source, make("eq", put(f, {x: point}), value), base)
            replay.require(there, *[put(condition, {x: point}) for condition in continuity(f, x)])
        else:
            replay.require(known, make("ne", x, point))
            try:
                replay.require(base, make("eq", Approach(x, point, self.side, base, self.interval).limit(f), value))
                replay.done.update(id(part) for part in source.walk())
            except Unreadable:
                replay.doubted.add(id(source))
        replay.use(start, make(op, value, 0), base)


def _descent(replay: Replay, step: Proof, rule: rules.Descent, known: Hypotheses) -> None:
    x, anchor = rule.variable, rule.anchor
    f, op = comparison(replay, step, 3 * len(rule.sides))
    replay.expect(rule.sides and set(rule.sides) <= {1, -1})
    base = _base(replay, x, rule.base, (anchor,), known)
    replay.require(known, *continuity(f, x))
    replay.require(known, *[make(_WITHIN[side], x, anchor) for side in (1, -1) if side not in rule.sides])
    for i, side in enumerate(rule.sides):
        source, start, deriv = step.premises[3 * i : 3 * i + 3]
        inner = _beyond(x, anchor, side)
        outer = [fact for fact in deriv.given if fact.op == _BEYOND[-side] and fact.args[0] == x]
        for end in (fact.args[1] for fact in outer):
            replay.expect(not moves(end, x))
            if not known.is_plain(reached := make(_WITHIN[side], x, end)):
                replay.require(known.assuming(*inner), reached)
        by_derivative = op == "gt" and start.statement.op != "gt"
        if by_derivative:
            replay.require(known, make("ne", x, anchor))
        rises = make("gt" if by_derivative else "ge", side * derivative(f, x), 0)
        replay.require(replay.use(deriv, rises, base, *inner, *outer), *smoothness(f, x))
        _End(f, x, anchor, side, (*inner, *outer)).check(
            replay, source, start, "ge" if by_derivative else op, base, known
        )


def _concavity(replay: Replay, step: Proof, rule: rules.Concavity, known: Hypotheses) -> None:
    x, low, high, falling = rule.variable, rule.low, rule.high, rule.falling
    f, op = comparison(replay, step, 5)
    base = _base(replay, x, rule.base, (low, high), known)
    replay.require(known, *continuity(f, x), make("ge", x, low), make("le", x, high))
    interval = (*_beyond(x, low, 1), *_beyond(x, high, -1))
    inside = replay.use(step.premises[4], make("le", derivative(falling, x), 0), base, *interval)
    replay.require(inside, *smoothness(f, x), *smoothness(falling, x))
    replay.require(inside, make("eq", derivative(f, x), rule.cofactor * falling), make("ge", rule.cofactor, 0))
    for i, (point, side) in enumerate(((low, 1), (high, -1))):
        _End(f, x, point, side, interval).check(replay, step.premises[2 * i], step.premises[2 * i + 1], op, base, known)


def _induction(replay: Replay, step: Proof, rule: rules.Induction, known: Hypotheses) -> None:
    n, start, ratio = rule.variable, rule.start, rule.ratio
    f, op = comparison(replay, step, 2)
    moves(f, n)
    base, counts = _base(replay, n, rule.base, (start,), known), (make("in", n, INTEGERS), make("ge", n, start))
    replay.require(known, *counts, make("in", start, INTEGERS))
    replay.use(step.premises[0], make(op, f, 0), base, make("eq", n, start))
    grows = make("ge", put(f, {n: n + 1}), ratio * f)
    replay.require(replay.use(step.premises[1], grows, base, *counts), make(op, ratio, 0))


CHECKS: dict[type[rules.Rule], Check] = {
    rules.Descent: _descent,
    rules.Concavity: _concavity,
    rules.Induction: _induction,
}
