"""Equations in notation that has no meaning here. Equal arguments still give equal terms, whatever the operator."""

from symverify.notes.conventions import MATRIX_OPERATORS, arrays
from symverify.notes.names import MOMENTS
from symverify.syntax.tree import BINDERS, Facts, Node, fresh, make, ordered, substitute, sym

STAND_IN = "term"
_UNINTERPRETED = frozenset({"opaque", "text", "argmin", "argmax"})


def essential(claim: Node, facts: Facts) -> Node:
    """An equation that implies this one and has less of such notation, or else the claim itself."""
    claim = _without_array_arguments(claim, facts)
    if claim.op != "eq" or claim.ops.isdisjoint(_UNINTERPRETED):
        return claim
    mentioned = frozenset().union(*(fact.free for fact in facts))
    inner = make("eq", *_differing(claim.args[0], claim.args[1], mentioned))
    if inner.ops.isdisjoint(_UNINTERPRETED):
        return inner
    # An unknown term that is built from matrices need not commute.
    averages = {part.name for part in claim.walk() if part.op == "opaque"}
    return claim if arrays(claim, facts) or (len(averages) == 1 and "E" in averages.pop()) else _named(claim, {})


def _without_array_arguments(claim: Node, facts: Facts) -> Node:
    """A vector that only goes into unknown functions, as x does in y f(x), may as well be a number."""
    if "call" not in claim.ops or claim.ops & (MATRIX_OPERATORS | BINDERS | {"derivative"}):
        return claim
    calls = [part for part in claim.walk() if part.op == "call"]
    outside = substitute(claim, {call: call.args[0] for call in calls}).free
    tied = frozenset().union(*(fact.free for fact in facts if fact.op != "in"))
    vectors = arrays(claim, facts)
    if len(vectors) != 1 or vectors & (outside | tied):
        return claim
    return substitute(claim, {x: fresh("x", claim, *facts) for x in vectors})


def _differing(left: Node, right: Node, mentioned: frozenset[Node]) -> tuple[Node, Node]:
    """The one place in which two terms differ. A fact must not be applied to a bound variable of the same name."""
    alike = (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args))
    places = [i for i, pair in enumerate(zip(left.args, right.args, strict=False)) if pair[0] != pair[1]]
    if not alike or len(places) != 1 or (left.ops | right.ops).isdisjoint(_UNINTERPRETED):
        return left, right
    is_head = left.op in ("call", "index") and places[0] == 0
    if (
        is_head
        or left.op in ("derivative", "gradient")
        or (left.bound and (places[0] > 0 or not mentioned.isdisjoint(left.bound)))
    ):
        return left, right
    return _differing(left.args[places[0]], right.args[places[0]], mentioned)


def _named(node: Node, names: dict[Node, Node]) -> Node:
    """Each unknown term as an unknown function of its symbols."""
    if node.op in ("opaque", "text"):
        name = names.setdefault(node, sym(f"{STAND_IN}{len(names) + 1}"))
        return make("call", name, *ordered(node.free)) if node.free else name
    keep = node.op in MOMENTS or node.op in ("P", "call", "index") or node.ops.isdisjoint(_UNINTERPRETED)
    return node if keep else node.map(lambda arg: _named(arg, names))
