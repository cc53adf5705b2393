"""Typed formulas in the forms that a finite model can be tested against."""

from symverify.core.named_laws import law_of
from symverify.core.parts import ARITHMETIC, NAMES, free_in, subterms
from symverify.elaboration.array_terms import Shape, block, name_of, shape
from symverify.elaboration.spaces import arguments_of
from symverify.elaboration.symbols import has_operator
from symverify.models.bound_variables import is_quadratic
from symverify.syntax.tree import (
    COMPARISONS,
    EXTREMA,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    num,
    substitute,
)

_LARGEST = 4
_OVER_POINTS = EXTREMA | {"forall", "exists", "sum_over", "product_over"}


def weakened(claim: Node, facts: Facts, random: frozenset[Node]) -> Node:
    """The claim, or what follows: two moments of a law, or of an extremum over a continuum, one other point."""
    if claim.op == "sim" and claim.args[0].op not in ("given", "tuple") and (law := law_of(claim.args[1])):
        x = claim.args[0]
        if not law.node.free.isdisjoint(random):
            return claim
        if law.node.name == "Normal":
            return all_of([make("eq", make("E", x), law.node.args[0]), make("eq", make("Cov", x, x), law.node.args[1])])
        moments = [(k, law.moment(k)) for k in (1, 2)] if law.has_all_moments else []
        return all_of(make("eq", make("E", x**k), value) for k, value in moments if value) if moments else claim
    if claim.op not in ("eq", "le", "ge", "lt", "gt", "in"):
        return claim
    for place, side in enumerate(map(name_of, claim.args)):
        if side.op not in EXTREMA or is_quadratic(side) or side.variable.op != "sym" or "call" in side.ops:
            continue
        (body, x, condition), other = side.args, claim.args[1 - place]
        is_discrete = any(part.op in ("index", "entry") and x in part.args[1:] for part in body.walk())
        if (
            is_discrete
            or (has_operator(body) and x in free_in(*facts))
            or any(part.op == "in" and part.args[1].op in NAMES for part in condition.walk())
        ):
            continue
        rival, is_least = fresh(x.name, claim, *facts), side.op in ("inf", "min_over", "argmin")
        there, allowed = substitute(body, {x: rival}), substitute(condition, {x: rival})
        if side.op in ("argmin", "argmax") and claim.op in ("eq", "in"):
            bound = make("at", body, x, other)
        elif claim.op == "eq" or (claim.op in ("ge", "gt")) == (is_least != bool(place)):
            bound = other
        else:
            continue
        weaker = make("le" if is_least else "ge", bound, there)
        return weaker if allowed == TRUE else make("implies", allowed, weaker)
    return claim


def existence(claim: Node, facts: Facts) -> Node:
    """That the first few entries which the claim names exist, of the sequences whose entries the hypotheses tie."""
    pairwise = (fact for fact in facts if fact.op == "forall" and (fact.bound[1:] or fact.body.op == "forall"))
    tied = {part.args[0] for part in subterms(*pairwise) if part.op == "index"}
    named = [part for part in claim.walk() if part.op == "index" and part.args[0] in tied]
    return all_of(make("eq", x, x) for x in named if all(i.op == "num" and i.value <= _LARGEST for i in x.args[1:]))


def as_normal(facts: Facts) -> Facts:
    """Stronger hypotheses, which need no solving: a vector of which only two moments are known has a normal law."""
    stated = {fact.args[0]: fact for fact in facts if fact.op == "eq"}
    for mean in [term for term in stated if term.op == "E" and term.args[0].op == "block"]:
        x = mean.args[0]
        own = [stated[mean], stated.get(make("Cov", x, x), TRUE)]
        others = tuple(fact for fact in facts if fact not in own)
        if TRUE not in own and name_of(x).op == "sym" and name_of(x) not in free_in(*others):
            law = make("law", *(fact.args[1] for fact in own), name="Normal")
            facts = facts if has_operator(law) or name_of(x) in law.free else (*others, make("sim", x, law))
    return facts


def made_explicit(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """A variable that is given no set ranges over the domain of the functions that it is put into, and a point that is
    put into one lies in its domain, or else in a class over which the function is spoken of.
    """
    parts = list(subterms(claim, *facts))
    if not any(part.op == "call" for part in parts):
        return claim, facts
    domains = {fact.args[0]: arguments_of(fact.args[1]) for fact in facts if fact.op == "maps"}
    homes = {
        (head, k): space for head, spaces in domains.items() for k, space in enumerate(spaces) if space.op != "pow"
    }
    declared = set(homes)
    for binder in (part for part in parts if part.op in _OVER_POINTS):
        for member in conjuncts(binder.args[2]):
            if member.op == "in" and member.args[1].op in NAMES and member.args[1].free <= free_in(claim, *facts):
                homes = dict.fromkeys(_places(binder, member.args[0]), member.args[1]) | homes

    def ranged(node: Node) -> Node:
        node = node.map(ranged)
        if node.op not in _OVER_POINTS:
            return node
        placed = {part.args[0] for part in conjuncts(node.args[2]) if part.op == "in"}
        own = [make("in", x, homes[p]) for x in node.bound if x not in placed for p in _places(node, x) if p in homes]
        return node.with_args([*node.args[:2], all_of([*dict.fromkeys(own), node.args[2]])]) if own else node

    free, placed = free_in(claim, *facts), {fact.args[0] for fact in facts if fact.op in ("in", "notin")}
    strays = [
        make("in", x, homes[part.args[0], k])
        for part in parts
        for k, x in enumerate(part.args[1:] if part.op == "call" else [])
        if (part.args[0], k) in (declared if x in placed else homes) and x.free <= free
    ]
    return ranged(claim), (*map(ranged, facts), *dict.fromkeys(strays))


def _places(node: Node, x: Node) -> list[tuple[Node, int]]:
    calls = [part for part in node.walk() if part.op == "call"]
    return [(call.args[0], k) for call in calls for k, arg in enumerate(call.args[1:]) if name_of(arg) == x]


def shrunk(facts: Facts) -> Facts:
    """With small sizes, in the same order, for large ones, and without the hypotheses that a size is large."""
    parts = list(subterms(*facts))
    sizes = {size for part in parts for size in _sizes(part)}
    large = sorted({size.value for size in sizes if size.op == "num" and size.value > _LARGEST})
    smaller = {num(value): num(min(_LARGEST + k, 2 * _LARGEST)) for k, value in enumerate(large)}

    def shrink(node: Node) -> Node:
        own = set(_sizes(node))
        if node.op == "block":
            return block(node.args[0], Shape(*(smaller.get(size, size) for size in shape(node))))
        if node.op == "tuple" and "dots" in node.ops:
            return node.map(lambda item: substitute(item, smaller))
        return node.map(lambda arg: smaller.get(arg, arg) if arg in own else shrink(arg))

    counts = free_in(*sizes) | {part.args[1] for part in parts if part.op in ("in", "maps")}
    return tuple(shrink(fact) for fact in facts if not _says_large(fact, counts))


def _sizes(node: Node) -> tuple[Node, ...]:
    if node.op in ("block", "identity", "zeros", "ones"):
        return tuple(shape(node))
    if node.op == "tuple" and "dots" in node.ops:
        return tuple(part.args[-1] for part in node.args[-1].walk() if part.op in ("index", "entry"))
    return node.args[3:] if node.op in ("sum", "product") else ()


def _says_large(fact: Node, counts: frozenset[Node]) -> bool:
    is_plain = fact.op in COMPARISONS and fact.ops <= ARITHMETIC | COMPARISONS and not fact.free.isdisjoint(counts)
    return is_plain and any(part.op == "num" and part.value > _LARGEST for part in fact.walk())
