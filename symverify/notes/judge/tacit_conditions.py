"""The conditions under which a step makes sense. A proof may take them for granted, and is then conditional."""

from collections.abc import Iterator, Sequence

from symverify.core.domain import requirements
from symverify.core.logic import elementary
from symverify.core.parts import made_weak
from symverify.notes.names import MATRIX_OPERATORS, arrays, head, is_abstract, is_capital, variables
from symverify.notes.tasks import Fact
from symverify.syntax.tree import (
    BINDERS,
    INFINITY,
    INTEGERS,
    NATURALS,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    num,
    substitute,
)

_FAR = num(1000)


def definedness(claim: Node, facts: Facts) -> Facts:
    """What the scalars of a claim must satisfy for it to make sense. Each family of operators reports its own."""
    skipped = arrays(claim, facts) if claim.ops.isdisjoint(MATRIX_OPERATORS) else _array_like(claim, facts)
    skipped |= {head(f.args[0]) for f in facts if f.op in ("sim", "random")}
    counts = {fact.args[0] for fact in facts if fact.op == "in" and fact.args[1] in (INTEGERS, NATURALS)}
    found = [
        c
        for c in _conditions(claim, frozenset(), counts)
        if c.free and c.free.isdisjoint(skipped) and "matrix" not in c.ops
    ]
    for part in claim.walk() if is_abstract(claim) else ():
        if part.op in ("sup", "inf") and "call" in part.ops and part.free <= claim.free:
            found.append(make("lt", part, INFINITY) if part.op == "sup" else make("gt", part, -INFINITY))
    return tuple(dict.fromkeys(found))


def _array_like(claim: Node, facts: Facts) -> set[Node]:
    return arrays(claim, facts) | {s for s in claim.free if is_capital(s)}


def _conditions(node: Node, bound: frozenset[Node], counts: set[Node]) -> Iterator[Node]:
    for condition, term in requirements(node):
        # Whether a power is defined at all is clearest from its base, unless the exponent counts something.
        if term.op == "pow" and condition.op == "or" and condition.args[0] == make("gt", term.args[0], 0):
            if set(variables(term.args[1])) <= counts | bound and not term.args[1].ops & {"div", "pow"}:
                continue
            condition = condition.args[0]
        if term.op in ("gamma", "beta") and condition.op == "or":
            condition = all_of(make("gt", arg, 0) for arg in term.args)
        yield from (part for part in conjuncts(condition) if _is_entrywise(part, bound))
    for binder in _outer_binders(node):
        yield from _conditions(binder.args[0], bound | set(binder.bound), counts)


def _outer_binders(node: Node) -> Iterator[Node]:
    if node.op in BINDERS:
        yield node
    elif node.op != "piecewise" and not node.ops.isdisjoint(BINDERS):
        for arg in node.args:
            yield from _outer_binders(arg)


def _is_entrywise(condition: Node, bound: frozenset[Node]) -> bool:
    """Whether bound variables occur only as subscripts or arguments, so that this is a condition on the entries."""
    return bound.isdisjoint(condition.free) or (
        condition.op in ("index", "call")
        or (bool(condition.args) and all(_is_entrywise(arg, bound) for arg in condition.args))
    )


def in_domains(claim: Node, functions: Sequence[Fact]) -> Facts:
    """That each function which was given on a range is used only there. The ends of the range count as in it."""
    found: list[Node] = []
    for call, binders in _calls(claim, ()):
        for fact in functions:
            signature = fact.formula.args[0]
            if fact.domain is None or (signature.args[0], len(signature.args)) != (call.args[0], len(call.args)):
                continue
            domain = all_of(map(made_weak, conjuncts(elementary(fact.domain))))
            corners = [substitute(domain, dict(zip(signature.args[1:], call.args[1:], strict=True)))]
            for binder in binders:
                ends = [substitute(end, {INFINITY: _FAR}) for end in binder.args[2:]]
                corners = [substitute(corner, {binder.args[1]: end}) for corner in corners for end in ends]
            found += [condition for condition in conjuncts(*corners) if condition.free <= claim.free]
    return tuple(dict.fromkeys(found))


def _calls(node: Node, binders: Facts) -> Iterator[tuple[Node, Facts]]:
    """Each call, with the sums and integrals around it from the inside out."""
    if node.op == "call":
        yield node, binders
    for position, arg in enumerate(node.args):
        if "call" in arg.ops:
            yield from _calls(arg, (node, *binders) if position == 0 and node.op in ("sum", "integral") else binders)
