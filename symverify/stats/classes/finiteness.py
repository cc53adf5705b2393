"""Where a literal is defined, and what it says if one of its infima or suprema is infinite."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from symverify.core.algebra import split_coefficient, terms
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.stats.classes.formulas import BOUND_OF, PREDICATES, Language, denial, identity, on_literals, unless
from symverify.syntax.tree import COMPARISONS, TRUE, Node, all_of, any_of, conjuncts, make


def extrema(node: Node) -> Iterator[Node]:
    """The outermost infima and suprema."""
    if node.op in BOUND_OF:
        yield node
    elif not node.ops.isdisjoint(BOUND_OF):
        for arg in node.args:
            yield from extrema(arg)


def finite(extremum: Node) -> Node:
    needed = PREDICATES if extremum.op in ("min_over", "max_over") else PREDICATES[:2]
    return all_of(make(predicate, extremum) for predicate in needed)


def _everywhere(binder: Node, body: Node, region: Node) -> Node:
    """`region` holds at every point, and `body` at every point of the binder's region."""
    x, condition = binder.args[1:]
    parts = ((region, TRUE), (body, condition))
    return all_of(make("forall", formula, x, where) for formula, where in parts if formula != TRUE)


def inner_finite(extremum: Node) -> Node:
    """The infima and suprema inside this one are finite."""
    body, _, region = extremum.args
    return _everywhere(extremum, all_finite(body), _in_order(region, all_finite))


def all_finite(node: Node) -> Node:
    return all_of(part for extremum in extrema(node) for part in (inner_finite(extremum), finite(extremum)))


def _in_order(formula: Node, needs: Callable[[Node], Node]) -> Node:
    """What a formula needs when it is read from the left, and only as far as its truth is open."""
    if formula.op in ("forall", "exists"):
        return _everywhere(formula, _in_order(formula.args[0], needs), _in_order(formula.args[2], needs))
    if formula.op not in ("and", "or"):
        return needs(formula)
    before = formula.args if formula.op == "and" else tuple(map(denial, formula.args))
    return all_of(unless(all_of(before[:i]), _in_order(part, needs)) for i, part in enumerate(formula.args))


def in_domain(node: Node, language: Language) -> Node:
    """No division by zero or the like, and each function is applied within its domain."""
    parts = [part for part in _outside_binders(node) if part.op in BOUND_OF or part.op == "call"]
    needed = [language.member(x, members) for part in parts for x, members in language.arguments(part)]
    for part in parts:
        if part.op in BOUND_OF:
            region = _in_order(part.args[2], lambda literal: in_domain(literal, language))
            needed.append(_everywhere(part, _beyond(in_domain(part.args[0], language), part.args[2]), region))
    return all_of(dict.fromkeys([*needed, *map(language.formula, conditions(node))]))


def _beyond(needed: Node, known: Node) -> Node:
    return all_of(part for part in conjuncts(needed) if part not in conjuncts(known))


def _outside_binders(node: Node) -> Iterator[Node]:
    yield node
    if not node.bound:
        for arg in node.args:
            yield from _outside_binders(arg)


def strictly(formula: Node, language: Language) -> Node:
    """Each literal is defined, with finite terms, and true."""

    def literal(node: Node) -> Node:
        terms_finite = TRUE if _is_predicate(node) else all_finite(node)
        return all_of([terms_finite, in_domain(node, language), node])

    return on_literals(formula, literal)


def as_goal(formula: Node, language: Language) -> Node:
    """Enough for the claim. An empty region, whose infimum is +oo, may make an inequality true."""

    def literal(node: Node) -> Node:
        empty = [
            all_of([make("not", make("nonempty", extremum)), _rest_finite(node, extremum), in_domain(node, language)])
            for extremum in _limited(node)
            if extremum.op in ("inf", "sup") and node.op != "eq"
        ]
        return any_of([strictly(node, language), *empty])

    return on_literals(formula, literal)


def as_hypothesis(formula: Node, language: Language) -> Node:
    """What a true formula tells us. Its infima and suprema may be infinite, but its minima and maxima exist."""

    def literal(node: Node) -> Node:
        if _is_predicate(node):
            return node
        told = [finite(extremum) for extremum in extrema(node) if extremum.op in ("min_over", "max_over")]
        for extremum in _limited(node):
            conclusion = finite(extremum) if node.op == "eq" else make("bounded", extremum)
            told.append(unless(_rest_finite(node, extremum), conclusion))
        return all_of([*told, unless(all_finite(node), all_of([in_domain(node, language), node]))])

    return on_literals(formula, literal)


def _is_predicate(literal: Node) -> bool:
    return (literal.args[0] if literal.op == "not" else literal).op in PREDICATES


def _rest_finite(literal: Node, extremum: Node) -> Node:
    return all_of([inner_finite(extremum), *[all_finite(other) for other in extrema(literal) if other != extremum]])


def _limited(literal: Node) -> Iterator[Node]:
    """The suprema that the comparison bounds above, and the infima that it bounds below."""
    if literal.op not in COMPARISONS or literal.op == "ne":
        return
    found = [identity(extremum) for extremum in extrema(literal)]
    weights = {identity(rest): weight for weight, rest in map(split_coefficient, terms(slack(literal)))}
    for extremum, key in zip(extrema(literal), found, strict=True):
        weight = weights.get(key, Fraction(0)) * (1 if key.op == "inf" else -1)
        if found.count(key) == 1 and (weight > 0 or (weight and literal.op == "eq")):
            yield extremum
