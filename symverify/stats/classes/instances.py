"""Finitely many true instances of the hypotheses and of the definition of infimum and supremum.

An infimum is a lower bound at every point met so far, and some point comes within delta of it; if it is -oo, some
point lies below a huge negative number. Delta is chosen before those points, smaller than every gap in the claim.
"""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from symverify.core import class_rules as rules
from symverify.core.algebra import canonical, factors, mul
from symverify.core.logic import denial, negation
from symverify.core.parts import MIRRORED, bundled, disjuncts, free_in
from symverify.core.proof import Proof, by
from symverify.stats.classes.finiteness import predicate
from symverify.stats.classes.first_order import BOUND_OF, PREDICATES, RANGE, Language, identity, instance, slots
from symverify.stats.classes.powers import as_power, joined_roots, power_laws, product_laws
from symverify.syntax.tree import (
    COMPARISONS,
    FALSE,
    INTEGERS,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    fresh,
    make,
    num,
)

MAX_INSTANCES = 2500
_MARGIN = num(10**4)


class Instance(NamedTuple):
    """`statement` holds unless `escape` does. `fields` are the others of its record, which is made only if needed."""

    escape: Node
    statement: Node
    kind: type[rules.GroundFact] = rules.Bookkeeping
    fields: tuple[Node, ...] = ()

    @property
    def formula(self) -> Node:
        return any_of([self.escape, self.statement])

    @property
    def proof(self) -> Proof:
        return by(self.kind(self.escape, self.statement, *self.fields), self.formula)


class Instances:
    """Grows by rounds. A universal formula that is left in an instance stands for its own truth value."""

    def __init__(self, language: Language, hypotheses: Facts, doubt: Node, claim: Node) -> None:
        self.language, self._claim = language, claim
        self.found: list[Instance] = []
        self._names: list[Node] = [doubt, claim, *hypotheses]
        self._seen: dict[Node, None] = {}
        self._binders: dict[Node, Node] = {}
        self._done: set[object] = set()
        self._parent: dict[object, object] = {}
        self._points: dict[Node, Node] = {}
        self._chosen: dict[tuple[object, Node], Node] = {}
        self.delta = self._fresh("delta")
        self.doubt = self._ground(doubt)
        for hypothesis in hypotheses:
            self._add(TRUE, hypothesis, rules.GroundHypothesis)
        # What is chosen later may depend on delta, so delta must not depend on it.
        self._written = list(self._seen)
        self._early = free_in(*self._seen)
        self._add(TRUE, all_of([make("gt", self.delta, 0), make("lt", _MARGIN * self.delta, 1)]))

    def _fresh(self, stem: str) -> Node:
        self._names.append(fresh(stem, *self._names))
        return self._names[-1]

    def _new(self, *key: object) -> bool:
        known = key in self._done
        self._done.add(key)
        return not known

    def _add(
        self,
        guard: Node,
        statement: Node,
        kind: type[rules.GroundFact] = rules.Bookkeeping,
        *fields: Node,
        source: Node = TRUE,
    ) -> None:
        """`source` is the universal formula of which this is an instance."""
        if statement == TRUE:
            return
        escape = any_of([negation(source), self._ground(denial(guard))])
        self.found += [Instance(escape, part, kind, fields) for part in conjuncts(self._ground(statement))]

    def _ground(self, formula: Node, scope: tuple[object, ...] = ()) -> Node:
        """The formula with a name for each point that it says exists. The cases of an `or` can share their names."""
        scope = scope or (object(),)
        if formula.op == "or":
            return any_of(self._ground(part, scope) for part in formula.args)
        if formula.op == "and":
            return all_of(self._ground(part, (*scope, i)) for i, part in enumerate(formula.args))
        if formula.op == "exists":
            for x in formula.bound:
                self._chosen[scope, x] = self._chosen.get((scope, x)) or self._fresh(x.name)
            body, inside = instance(formula, [self._chosen[scope, x] for x in formula.bound])
            return self._ground(all_of([inside, body]), (*scope, "inside"))
        self._meet(formula)
        return formula

    def _meet(self, node: Node) -> None:
        if node in self._seen:
            return
        self._seen[node] = None
        if node.op == "forall" or node.op in BOUND_OF:
            self._binders.setdefault(identity(node), node)
        if node.bound:
            for part in node.walk():
                for slot, point in slots(part):
                    self._join(slot, (node, point) if not point.free <= node.free else self._point(point))
            return
        for slot, point in slots(node):
            self._join(slot, self._point(point))
        if node.op in ("eq", "ne") and any(identity(side) in self._points for side in node.args):
            self._join(*map(self._point, node.args))
        for arg in node.args:
            self._meet(arg)

    def _point(self, point: Node) -> Node:
        self._points.setdefault(identity(point), point)
        return identity(point)

    def _sort(self, item: object) -> object:
        """Places that have held the same point or variable are of one sort."""
        while item in self._parent:
            item = self._parent[item]
        return item

    def _join(self, first: object, second: object) -> None:
        if (a := self._sort(first)) != (b := self._sort(second)):
            self._parent[a] = b

    def _candidates(self, binder: Node, x: Node) -> list[Node]:
        sort = self._sort((binder, x))
        points = [point for key, point in self._points.items() if self._sort(key) == sort]
        return list(dict.fromkeys([*points, *_compared(binder, x, ("eq",))]))

    def _places(self, binder: Node) -> list[tuple[Node, ...]]:
        if binder.name != RANGE:
            return list(product(*[self._candidates(binder, x) for x in binder.bound]))
        heads = {part.args[0] for part in binder.body.walk() if part.op == "call" and part.args[1:] == binder.bound}
        calls = [node for node in self._seen if node.op == "call" and node.args[0] in heads]
        return [call.args[1:] for call in calls if len(call.args) == len(binder.bound) + 1]

    @property
    def extrema(self) -> list[Node]:
        return [binder for binder in self._binders.values() if binder.op != "forall"]

    def grow(self) -> bool:
        """One more round. False if there is nothing to add."""
        before = len(self.found)
        self._choose_witnesses()
        for binder in sorted(self._binders.values(), key=lambda binder: binder.name == RANGE):
            for points in self._places(binder):
                if len(self.found) < MAX_INSTANCES and self._new(binder, points):
                    self._instantiate(binder, points)
        self._relate_powers()
        self._relate_equals()
        self._shrink_delta()
        return len(self.found) > before

    def _instantiate(self, binder: Node, points: tuple[Node, ...]) -> None:
        body, inside = instance(binder, points)
        where = bundled(points)
        if binder.op == "forall":
            self._add(inside, body, rules.UniversalAtPoint, binder, where, source=binder)
            return
        lower = BOUND_OF[binder.op] == "inf"
        kind = rules.InfimumAtPoint if lower else rules.SupremumAtPoint
        self._add(inside, predicate("nonempty", binder, self.language))
        bounded = all_of([inside, predicate("bounded", binder, self.language)])
        self._add(bounded, make("le", binder, body) if lower else make("le", body, binder), kind, binder, where)
        if "attained" in self.doubt.ops:
            self._add(all_of([bounded, make("eq", binder, body)]), make("attained", binder))

    def _choose_witnesses(self) -> None:
        new = [binder for binder in self.extrema if self._new(binder)]
        if not new:
            return
        huge = self._fresh("Omega")
        if any(predicate("bounded", binder, self.language) != TRUE for binder in new):
            for size in dict.fromkeys([_MARGIN, *self._sizes()]):
                self.found.append(Instance(FALSE, make("gt", huge, _MARGIN * make("abs", size))))
        for binder in new:
            self._choose_witness(binder, huge)

    def _sizes(self) -> Iterator[Node]:
        """The numbers at hand, which a point of an unbounded region outgrows."""
        for node in list(self._seen):
            if node.op in ("call", "index", "num", "sym", "div", "pow", "mul") or node.op in BOUND_OF:
                yield node
        yield from self._coefficients()

    def _coefficients(self) -> Iterator[Node]:
        """What multiplies an infimum or a supremum, or the terms inside one."""
        for node in list(self._seen):
            if node.op in ("mul", "div", "pow") and not node.ops.isdisjoint(BOUND_OF):
                yield from (1 / arg if node.op == "div" and i else arg for i, arg in enumerate(node.args))
            if node.op in (*BOUND_OF, "forall"):
                for part in node.args[0].walk():
                    if part.op in ("mul", "div", "num"):
                        yield mul(*[factor for factor in factors(canonical(part)) if factor.free <= node.free])

    def _choose_witness(self, binder: Node, huge: Node) -> None:
        points = [self._fresh(x.name) for x in binder.bound]
        body, inside = instance(binder, points)
        nonempty, bounded, attained = (predicate(op, binder, self.language) for op in PREDICATES)
        self._add(TRUE, all_of(make(op, binder) for op in PREDICATES if predicate(op, binder, self.language) == TRUE))
        lower = BOUND_OF[binder.op] == "inf"
        where = bundled(points)
        near = make("le", body, binder + self.delta) if lower else make("le", binder - self.delta, body)
        self._add(nonempty, inside)
        self._add(all_of([nonempty, bounded]), near, rules.NearExtremum, binder, where, self.delta)
        self._add(attained, all_of([nonempty, bounded]))
        self._add(attained, make("eq", body, binder), rules.AttainedExtremum, binder, where)
        if bounded != TRUE:
            self._add(denial(bounded), all_of([nonempty, make("lt", body, -huge) if lower else make("gt", body, huge)]))
        if all(self._finitely_many(x, binder) for x in binder.bound):
            self._add(nonempty, attained)
        if len(binder.bound) == 1 and nonempty != TRUE:
            ends = _compared(binder, binder.bound[0], tuple(COMPARISONS))
            middles = [(a + b) / 2 for a in ends for b in ends if a != b]
            for point in (num(1), *ends, *middles, *[end + step for end in ends for step in (1, -1)]):
                if (inside := instance(binder, [point])[1]).ops.isdisjoint(("call", "index", "forall", "exists")):
                    self.found.append(Instance(denial(inside), nonempty))

    def _finitely_many(self, x: Node, binder: Node) -> bool:
        parts = conjuncts(binder.args[2])
        ends = [_compared(binder, x, ops, parts) for ops in (("ge", "gt"), ("le", "lt"))]
        return (make("in", x, INTEGERS) in parts and all(ends)) or any(
            (part.op == "in" and part.args[0] == x and part.args[1] in self.language.finite)
            or all(_compared(binder, x, ("eq",), (case,)) for case in disjuncts(part))
            for part in parts
        )

    def _relate_powers(self) -> None:
        joined = [pair for node in self._written for pair in joined_roots(node)]
        for _, root in joined:
            self._meet(root)
        powers = [power for node in self._seen if (power := as_power(node))]
        roots = [power for power in powers if power[0].free <= self._claim.free]
        for law in (*dict(joined), *power_laws(powers, roots), *product_laws(list(self._seen), self._written)):
            if self._new(law):
                self.found.append(Instance(denial(law.args[0]), law.args[1], rules.PowerLaw))

    def _relate_equals(self) -> None:
        """Where two points may be equal, so are the values of each function at them."""
        for node in list(self._seen):
            if node.op in ("eq", "ne") and all(identity(side) in self._points for side in node.args):
                for old, new in (node.args, node.args[::-1]):
                    for term in list(self._seen):
                        if any(point == old for _, point in slots(term)) and self._new(term, old, new):
                            other = term.with_args(new if arg == old else arg for arg in term.args)
                            same = "iff" if term.op in ("in", "notin") else "eq"
                            self._add(make("eq", old, new), make(same, term, other))

    def _shrink_delta(self) -> None:
        gaps = [part.args[0] - part.args[1] for part in self._comparisons() if part.free <= self._early]
        weights = [weight for weight in self._coefficients() if weight.free and weight.free <= self._early]
        for gap, weight in product(gaps, dict.fromkeys([num(1), *weights])):
            if self._new("gap", gap, weight):
                small = make("lt", _MARGIN * self.delta * make("abs", weight), make("abs", gap))
                self.found.append(Instance(make("eq", gap, 0), small))

    def _comparisons(self) -> Iterator[Node]:
        """The comparisons whose margin delta must not use up."""
        yield from _literals(self.doubt, COMPARISONS)
        for item in self.found:
            if item.kind is not rules.Bookkeeping or item.statement.op == "attained":
                yield from _literals(item.statement, ("lt", "gt", "ne"))
                yield from _literals(item.escape, ("ne",))


def _literals(formula: Node, ops: Collection[str]) -> Iterator[Node]:
    if formula.op in ("and", "or", "iff"):
        for part in formula.args:
            yield from _literals(part, ops)
    elif formula.op in ops:
        yield formula


def _compared(binder: Node, x: Node, ops: tuple[str, ...], parts: Facts | None = None) -> list[Node]:
    """The terms t, free of bound variables, for which the binder's condition has `x op t`."""
    return [
        other
        for part in (binder.args[2].walk() if parts is None else parts)
        if part.op in COMPARISONS
        for op, (side, other) in ((part.op, part.args), (MIRRORED.get(part.op, part.op), part.args[::-1]))
        if op in ops and side == x and other.free <= binder.free
    ]
