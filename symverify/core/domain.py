"""Where a formula is defined, continuous and differentiable."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.algebra import canonical, is_whole
from symverify.core.derivative import may_depend
from symverify.core.functions import TABLE, instance, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.parts import branches_of
from symverify.syntax.tree import (
    BINDERS,
    BY_CASES,
    COMPARISONS,
    EULER,
    FALSE,
    INTEGERS,
    PI,
    REALS,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
)

DIFFERENTIABLE = Node("text", name="differentiable")


class Requirement(NamedTuple):
    """`term` is defined only if `condition` holds."""

    condition: Node
    term: Node


def own_condition(node: Node) -> Node:
    """What this operator asks of its arguments, once they are defined."""
    op, args = node.op, node.args
    if op in ("add", "mul", "exp"):
        return TRUE
    if op == "div":
        return make("ne", args[1], 0)
    if op == "pow" and args[0] != REALS:
        return _power_condition(*args)
    if op == "log" and len(args) == 2:
        return all_of([make("gt", args[0], 0), make("gt", args[1], 0), make("ne", args[1], 1)])
    return elementary(instance(TABLE[op].domain, *args)) if op in TABLE else TRUE


def _power_condition(base: Node, exponent: Node) -> Node:
    value = canonical(exponent)
    if base in (EULER, PI):
        return TRUE
    if is_whole(value):
        return TRUE if value.value >= 0 else make("ne", base, 0)
    if value.op == "num":
        return make("ge" if value.value > 0 else "gt", base, 0)
    whole = make("in", exponent, INTEGERS)
    return any_of(
        [
            make("gt", base, 0),
            all_of([make("ge", exponent, 0), make("ge", base, 0)]),
            all_of([whole, any_of([make("ge", exponent, 0), make("ne", base, 0)])]),
        ]
    )


def _gather(node: Node, own: Callable[[Node], Node]) -> Iterator[Requirement]:
    """Inner terms first, so each condition is defined once those before it hold."""
    if node.op in ("piecewise", "or", "implies", "and"):
        yield from _guarded(node, own)
    elif node.op in BINDERS:
        # What a binder asks of its body is for the layer that owns it.
        for position, arg in enumerate(node.args):
            if not node.binds_in(position):
                yield from _gather(arg, own)
    else:
        for arg in node.args:
            if arg.args:
                yield from _gather(arg, own)
    if node.args:
        yield from (Requirement(part, node) for part in conjuncts(own(node)) if not _plainly_true(part))


def _plainly_true(condition: Node) -> bool:
    return condition.op in COMPARISONS and not condition.free and canonical(condition) == TRUE


def _guarded(node: Node, own: Callable[[Node], Node]) -> Iterator[Requirement]:
    """A branch need only be defined under its condition, and the rest of an `or` only if the first parts fail."""
    escapes: list[Node] = []

    def under(part: Node, *extra: Node) -> Iterator[Requirement]:
        for condition, term in _gather(part, own):
            yield Requirement(any_of([*escapes, *extra, condition]), term)

    if node.op == "piecewise":
        for value, condition in branches_of(node):
            yield from under(condition)
            yield from under(value, negation(elementary(condition)))
            escapes.append(elementary(condition))
        if TRUE not in escapes:
            yield Requirement(any_of(escapes), node)
        return
    for part in node.args:
        yield from under(part)
        escapes.append(elementary(part) if node.op == "or" else negation(elementary(part)))


def requirements(node: Node) -> tuple[Requirement, ...]:
    """The node is defined exactly where all of these hold. The bodies of binders are not looked into."""
    first: dict[Node, Requirement] = {}
    for requirement in _gather(node, own_condition):
        first.setdefault(requirement.condition, requirement)
    return tuple(first.values())


@memo
def conditions(node: Node) -> Facts:
    return tuple(requirement.condition for requirement in requirements(node))


@memo
def smoothness(node: Node, x: Node) -> Facts:
    """Enough, but not necessary, for the term to be defined and differentiable in x with its formal derivative."""
    return _regularity(node, x, differentiable=True)


@memo
def continuity(node: Node, x: Node) -> Facts:
    """Enough for the term to be continuous in x, within its domain, at a point where it is defined."""
    return _regularity(node, x, differentiable=False)


def defined_and_continuous(node: Node, x: Node) -> Facts:
    """Conditions under which the term is defined, and continuous in x."""
    return (*conditions(node), *continuity(node, x))


def _regularity(node: Node, x: Node, *, differentiable: bool) -> Facts:
    def own(part: Node) -> Node:
        defined = own_condition(part) if differentiable else TRUE
        return all_of([defined, _own_regularity(part, x, differentiable)]) if may_depend(part, x) else defined

    return tuple(dict.fromkeys(requirement.condition for requirement in _gather(node, own)))


def _own_regularity(node: Node, x: Node, differentiable: bool) -> Node:
    op, args = node.op, node.args
    if op in ("add", "mul", "neg", "div", "and", "or", "not") or (op == "index" and x.op == "index"):
        return TRUE
    if op == "pow":
        return _power_regularity(args[0], canonical(args[1]), x, differentiable)
    if op in COMPARISONS:
        # Away from the edge of its condition, a branch is the function on a whole neighbourhood.
        return all_of([make("ne", *args), *(c for arg in args for c in smoothness(arg, x))])
    if op in BY_CASES:
        return TRUE
    if op in ("min", "max"):
        pairs = [(a, b) for i, a in enumerate(args) for b in args[:i] if may_depend(a, x) or may_depend(b, x)]
        return all_of(make("ne", a, b) for a, b in pairs) if differentiable else TRUE
    if (definition := unfolded(node)) is not None:
        return all_of(_regularity(definition, x, differentiable=differentiable))
    if op in ("call", "derivative"):
        return make("in", node, DIFFERENTIABLE)
    if op not in TABLE or (TABLE[op].derivative and any(may_depend(arg, x) for arg in args[:-1])):
        return FALSE
    row = TABLE[op]
    return elementary(
        instance(row.smooth, *args) if differentiable and row.derivative else instance(row.continuous, *args)
    )


def _power_regularity(base: Node, exponent: Node, x: Node, differentiable: bool) -> Node:
    positive = TRUE if base == EULER else make("gt", base, 0)
    if is_whole(exponent):
        return TRUE
    if may_depend(exponent, x):
        return (
            positive if differentiable else any_of([positive, all_of([make("ge", base, 0), make("gt", exponent, 0)])])
        )
    if not differentiable:
        return TRUE
    whole = all_of([make("in", exponent, INTEGERS), any_of([make("ge", exponent, 1), make("ne", base, 0)])])
    return positive if exponent.op == "num" else any_of([positive, whole])
