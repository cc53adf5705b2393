"""The formulas of a step with their sorts written into them, as the normal form takes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symverify.core.parts import bound_in, free_in
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.array_terms import SCALAR, shape
from symverify.elaboration.named_events import formula_of, is_event, named_events, names_in
from symverify.elaboration.subscripted_means import subscripted, unsubscripted
from symverify.elaboration.symbols import OPERATORS, family, is_symbol, operands, operator, symbols
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.reasoning.monomials import COLUMN, MATRIX, ROW, UNCONDITIONAL, array
from symverify.reasoning.written_form import written
from symverify.syntax.printer import plain
from symverify.syntax.tree import BINDERS, ONE, TRUE, ZERO, Facts, Node, all_of, is_formula, make, sym

# The operators whose value is an array if an argument is.
_COMPOSED = frozenset({"add", "neg", "mul", "div", "transpose", "E", "given", "sum", "sum_over"})
_COMPOSED |= {"integral", "integral_over"}
_BIG_SET = re.compile(r"\\big(cup|cap)_\{#1\}(?:\^\{#2\} #3| #2)")


@dataclass(eq=False)
class Sorts:
    """One reading of a step. `random` has the families that may be random, and `marks` the subscripts of its means."""

    reading: Reading
    random: frozenset[Node]
    surely_random: frozenset[Node]
    events: frozenset[Node]
    sequences: frozenset[Node]
    marks: dict[str, Node]
    known: frozenset[Node] | None = None
    _varies: dict[Node, bool] = field(default_factory=dict)

    def typed(self, formula: Node) -> Node | None:
        """None if its shapes do not fit, or cannot be told."""
        if self.known is not None and not formula.free <= self.known:
            return None
        if any(x.op in ("add", "mul") and any(y.op == "dots" for y in x.args) for x in _outside_opaque(formula)):
            return None
        found = self.reading.typed(spelt_out(formula, self.marks))
        if found is None:
            return None
        return with_scopes(self._guarded(self._unshadowed(_with_arrays(found) if self.reading.typing else found)))

    def _unshadowed(self, node: Node) -> Node:
        """A binder of x does not bind the x_0 or the x_t that also stands outside it."""
        if node.ops.isdisjoint(BINDERS) or not self.sequences:
            return node
        node = node.map(self._unshadowed)
        for x in self.sequences.intersection(node.bound):
            if (body := _renamed(node.args[0], x, other := sym(f"{x.name}^b"))) != node.args[0]:
                rest = [_renamed(arg, x, other) if node.binds_in(i) else arg for i, arg in enumerate(node.args) if i]
                node = node.with_args([body, *rest])
        return node

    def _guarded(self, node: Node, bound: frozenset[Node] = frozenset()) -> Node:
        """With named events as formulas in a condition. A mean over a bound variable, as in P(x), is not read."""
        if node.ops.isdisjoint(OPERATORS):
            return node
        if node.op in OPERATORS and (loose := bound & symbols(node)):
            roles = elaborate(make("eq", written(node), 0)).roles
            if loose & roles.random or roles.possibly <= loose:
                return make("unread", node)
        node = node.map(lambda arg: self._guarded(arg, bound.union(node.bound)))
        if node.op not in OPERATORS or node.args[-1].op != "given":
            return node
        own, given = operands(node)
        events = [formula_of(x) if names_in(x) and {*map(family, names_in(x))} <= self.events else x for x in given]
        return operator(node.op, *own, given=tuple(events))

    def is_random(self, node: Node) -> bool:
        """Whether it may vary with the outcome. A variable of a pattern does if its name ends with a tilde."""
        if node not in self._varies:
            self._varies[node] = self._is_random(node)
        return self._varies[node]

    def _is_random(self, node: Node) -> bool:
        if node.op in OPERATORS and node.args[-1].op == "scope":
            scope = node.args[-1]
            if scope.name:
                return any(map(self.is_random, node.args))
            return not all(map(is_event, scope.args))
        if node.op == "sym":
            return node.name.endswith("~") or node in self.random
        if is_symbol(node):
            head = node.args[0]
            inside = node.args[1:] if head.op == "sym" else (*node.args[1:], *head.args[1:])
            return family(node) in self.random or head.name.endswith("~") or any(map(self.is_random, inside))
        if node.op == "call" and node.args[0].op == "nabla":
            return self.is_random(make("call", *node.args[0].args, *node.args[1:]))
        return any(map(self.is_random, node.args))

    def is_known(self, node: Node, scope: Node) -> bool:
        """Whether a mean with this scope may treat it as a constant."""
        if not self.is_random(node) or (node in scope.args and not is_formula(node)):
            return True
        if node.op == "E":
            inner = node.args[1]
            return inner.name == scope.name and set(inner.args) <= set(scope.args)
        is_own = node.op == "sym" or (is_symbol(node) and family(node) in self.random)
        return not is_own and all(self.is_known(x, scope) for x in node.args[node.op in ("call", "index") :])


def readings_of(claim: Node, hypotheses: Facts, premises: Facts) -> list[Sorts]:
    """A proof must be found in each. Premises whose shapes do not fit those of the rest are left out."""
    marks = _marks((claim, *hypotheses, *premises))
    claim, *facts = (_as_declaration(spelt_out(node, marks)) for node in (claim, *hypotheses, *premises))
    alone = whole = elaborate(claim, tuple(facts[: len(hypotheses)]))
    if premises:
        whole = elaborate(claim, tuple(facts))
    problem = whole if _is_typed(whole) else alone
    if not problem.readings:
        return []
    random = alone.roles.possibly | problem.roles.possibly | _averaged(marks.values(), claim)
    known = None if problem is whole else free_in(claim, *alone.facts)
    events, sequences = named_events((claim, *facts)), frozenset().union(*map(_sequences, (claim, *facts)))
    return [
        Sorts(reading, random, problem.roles.random, events, sequences, marks, known) for reading in problem.readings
    ]


def _outside_opaque(node: Node) -> Iterator[Node]:
    """Those parts that hold dots, which need not mean the same twice."""
    if "dots" in node.ops and node.op != "opaque":
        yield node
        for arg in node.args:
            yield from _outside_opaque(arg)


def _sequences(node: Node) -> frozenset[Node]:
    """The free symbols that have a subscript."""
    own = node.args[:1] if node.op == "index" else ()
    return (
        frozenset(own).union(*map(_sequences, node.args)).difference(node.bound) if "index" in node.ops else frozenset()
    )


def _renamed(node: Node, old: Node, new: Node) -> Node:
    if node.op == "index" and node.args[0] == old:
        return node.with_args([old, *(_renamed(arg, old, new) for arg in node.args[1:])])
    return new if node == old else node.map(lambda arg: _renamed(arg, old, new))


def _as_declaration(fact: Node) -> Node:
    """A property says nothing of the sort of its parameter."""
    if fact.op != "property":
        return fact.with_args([_as_declaration(fact.args[0]), *fact.args[1:]]) if fact.op == "forall" else fact
    return make("random", fact.args[0]) if fact.name == "sub-Gaussian" else TRUE


def _is_typed(problem: TypedProblem) -> bool:
    return bool(problem.readings) and not any(reading.unread for reading in problem.readings)


def _averaged(marks: Iterable[Node], claim: Node) -> frozenset[Node]:
    """The subscript of a mean is what it averages over, or a parameter, which also stands outside the means."""

    def outside(node: Node) -> frozenset[Node]:
        return frozenset() if node.op in OPERATORS else frozenset([node]).union(*map(outside, node.args))

    subjects = [mark.args[0] if mark.op in ("sim", "given") else mark for mark in marks]
    names = {x for subject in subjects for x in (subject.args if subject.op == "tuple" else (subject,))}
    return frozenset(family(x) for x in names if is_symbol(x) and x not in outside(claim))


def _marks(formulas: Facts) -> dict[str, Node]:
    """A mean whose subscript holds a bound variable stays opaque."""
    found = [mean.args[0] for formula in formulas for mean in subscripted(formula)]
    bound = bound_in(*formulas) if found else frozenset()
    return {plain(mark): mark for mark in found if bound.isdisjoint(mark.free)}


def spelt_out(node: Node, marks: dict[str, Node]) -> Node:
    """With the subscript of a mean as one of its conditions, and a union of many events as a quantifier."""
    if "opaque" not in node.ops:
        return node
    is_mean = node.op == "opaque" and node in subscripted(node)[:1] and plain(node.args[0]) in marks
    label = Node("text", name=plain(node.args[0]), style="mark") if is_mean else ZERO
    node = node.map(lambda arg: spelt_out(arg, marks))
    if is_mean:
        *first, last = node.args[1:]
        given = make("given", *(last.args if last.op == "given" else (last,)), label)
        return Node(unsubscripted(node.with_args([ZERO, ZERO])).op, (*first, given))
    if node.op == "opaque" and (match := _BIG_SET.fullmatch(node.name)):
        where, *top, body = node.args
        quantifier = "exists" if match[1] == "cup" else "forall"
        if top and where.op == "eq" and where.args[0].op == "sym":
            return make(quantifier, body, where.args[0], make("range", *where.args, *top))
        if not top and (where.op == "sym" or (where.op == "in" and where.args[0].op == "sym")):
            return make(quantifier, body, (*where.args, where)[0], where if where.args else all_of(()))
    return node


def _with_arrays(node: Node) -> Node:
    size = shape(node)
    if node.op == "zeros":
        return ZERO
    inner = (node.args[0] if node.op == "block" else node).map(_with_arrays)
    if size == SCALAR or node.op in _COMPOSED:
        return inner
    return array(inner, COLUMN if size.columns == ONE else ROW if size.rows == ONE else MATRIX)


def with_scopes(node: Node, default: Node = UNCONDITIONAL) -> Node:
    """With a scope as the last argument of each mean, variance and probability."""
    if node.ops.isdisjoint(OPERATORS):
        return node
    node = node.map(lambda arg: with_scopes(arg, default))
    if node.op not in OPERATORS:
        return node
    own, given = operands(node)
    labels = [x.name for x in given if x.style == "mark"]
    conditions = sorted({x for x in given if x.style != "mark"}, key=lambda x: x.key)
    return Node(node.op, (*own, Node("scope", tuple(conditions), "".join(labels)) if given else default))
