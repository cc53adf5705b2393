"""Where a literal is defined, and what it says if one of its infima or suprema is infinite."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from symverify.core.algebra import canonical, split_coefficient, terms
from symverify.core.domain import conditions
from symverify.core.logic import denial, slack
from symverify.core.parts import outermost
from symverify.stats.classes.first_order import BOUND_OF, PREDICATES, Language, identity, on_literals, unless
from symverify.syntax.tree import COMPARISONS, INFINITY, QUANTIFIERS, TRUE, Node, all_of, any_of, conjuncts, make


def extrema(node: Node) -> Iterator[Node]:
    """The outermost infima and suprema."""
    return outermost(node, BOUND_OF)


def predicate(op: str, extremum: Node, language: Language) -> Node:
    """That the region is nonempty, or the bound finite or attained: TRUE where the declarations make it plain."""
    body, _, region = extremum.args
    if op == "bounded" and _bounds(body, set(extremum.bound), language)[BOUND_OF[extremum.op] == "sup"]:
        return TRUE
    homes = [part.args for part in conjuncts(region) if part.op == "in" and part.args[1] in language.inhabited]
    plain = len(homes) == len(conjuncts(region)) == len({x for x, _ in homes} & set(extremum.bound))
    return TRUE if op == "nonempty" and plain else make(op, extremum)


def _bounds(node: Node, variables: set[Node], language: Language) -> tuple[bool, bool]:
    """Whether the term is bounded below, and above, where it is defined."""
    op, args = node.op, node.args
    if variables.isdisjoint(node.free):
        return True, True
    if op == "call":
        codomain = language.codomains.get(args[0])
        if codomain is None or codomain.op != "interval" or not variables.isdisjoint(args[0].free):
            return False, False
        return INFINITY not in codomain.args[0].walk(), INFINITY not in codomain.args[1].walk()
    if op in BOUND_OF:
        return _bounds(args[0], variables | set(node.bound), language)
    below, above = map(all, zip(*[_bounds(arg, variables, language) for arg in args], strict=True)) if args else (0, 0)
    if op in ("add", "min", "max", "neg"):
        return (bool(above), bool(below)) if op == "neg" else (bool(below), bool(above))
    fixed = op in ("div", "pow") and variables.isdisjoint(args[1].free)
    tame = op in ("mul", "abs") or (fixed and (op == "div" or canonical(args[1]).value > 0))
    return op == "abs" or bool(tame and below and above), bool(tame and below and above)


def finite(extremum: Node, language: Language) -> Node:
    needed = PREDICATES if extremum.op in ("min_over", "max_over") else PREDICATES[:2]
    return all_of(predicate(op, extremum, language) for op in needed)


def _everywhere(binder: Node, needs: Callable[[Node], Node], of_body: Node) -> Node:
    """Each part of the binder's condition is read only where those before it hold, and the body where all do."""
    x, parts = binder.variable, conjuncts(binder.args[2])
    wanted = [*[_in_order(part, needs) for part in parts], of_body]
    beyond = [all_of(need for need in conjuncts(wanted[i]) if need not in parts[:i]) for i in range(len(wanted))]
    return all_of(make("forall", need, x, all_of(parts[:i])) for i, need in enumerate(beyond) if need != TRUE)


def _in_order(formula: Node, needs: Callable[[Node], Node]) -> Node:
    """What a formula needs when it is read from the left, and only as far as its truth is open."""
    if formula.op in QUANTIFIERS:
        return _everywhere(formula, needs, _in_order(formula.body, needs))
    if formula.op not in ("and", "or"):
        return needs(formula)
    before = formula.args if formula.op == "and" else tuple(map(denial, formula.args))
    return all_of(unless(all_of(before[:i]), _in_order(part, needs)) for i, part in enumerate(formula.args))


def inner_finite(extremum: Node, language: Language) -> Node:
    """The infima and suprema inside this one are finite."""
    return _everywhere(extremum, lambda inner: all_finite(inner, language), all_finite(extremum.body, language))


def all_finite(node: Node, language: Language) -> Node:
    return all_of(
        part for extremum in extrema(node) for part in (inner_finite(extremum, language), finite(extremum, language))
    )


def in_domain(node: Node, language: Language) -> Node:
    """No division by zero or the like, and each function is applied within its domain."""
    needed = []
    for part in _outside_binders(node):
        needed += [language.member(x, members) for x, members in language.arguments(part)]
        if part.op in BOUND_OF:
            needed.append(
                _everywhere(part, lambda inner: in_domain(inner, language), in_domain(part.args[0], language))
            )
    return all_of(dict.fromkeys([*needed, *map(language.formula, conditions(node))]))


def _outside_binders(node: Node) -> Iterator[Node]:
    yield node
    if not node.bound:
        for arg in node.args:
            yield from _outside_binders(arg)


def strictly(formula: Node, language: Language) -> Node:
    """Each literal is defined, with finite terms, and true."""

    def literal(node: Node) -> Node:
        return all_of([_parts_finite(node, language), in_domain(node, language), node])

    return on_literals(formula, literal)


def as_goal(formula: Node, language: Language) -> Node:
    """Enough for the claim. An empty region, whose infimum is +oo, may make an inequality true."""

    def literal(node: Node) -> Node:
        empty = [
            all_of(
                [
                    make("not", make("nonempty", extremum)),
                    _rest_finite(node, extremum, language),
                    in_domain(node, language),
                ]
            )
            for extremum in _limited(node)
            if extremum.op in ("inf", "sup") and node.op != "eq"
        ]
        return any_of([strictly(node, language), *empty])

    return on_literals(formula, literal)


def as_hypothesis(formula: Node, language: Language) -> Node:
    """What a true formula tells us. Its infima and suprema may be infinite, but its minima and maxima exist."""

    def literal(node: Node) -> Node:
        if _is_predicate(node):
            return unless(_parts_finite(node, language), node)
        told = [finite(extremum, language) for extremum in extrema(node) if extremum.op in ("min_over", "max_over")]
        for extremum in _limited(node):
            conclusion = finite(extremum, language) if node.op == "eq" else make("bounded", extremum)
            told.append(unless(_rest_finite(node, extremum, language), conclusion))
        return all_of([*told, unless(all_finite(node, language), all_of([in_domain(node, language), node]))])

    return on_literals(formula, literal)


def _is_predicate(literal: Node) -> bool:
    return (literal.args[0] if literal.op == "not" else literal).op in PREDICATES


def _parts_finite(literal: Node, language: Language) -> Node:
    """A literal that says whether an extremum is finite needs only those inside it to be."""
    needed = inner_finite if _is_predicate(literal) else all_finite
    return all_of(needed(extremum, language) for extremum in extrema(literal))


def _rest_finite(literal: Node, extremum: Node, language: Language) -> Node:
    return all_of(
        [
            inner_finite(extremum, language),
            *[all_finite(other, language) for other in extrema(literal) if other != extremum],
        ]
    )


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
