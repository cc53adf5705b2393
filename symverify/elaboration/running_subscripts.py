"""Hypotheses that are about every entry of a sequence, as x_i > 0 is, with their quantifiers put in."""

from collections.abc import Iterator
from itertools import islice, product

from symverify.core.algebra import add, canonical
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, bound_in, coordinates, free_in, in_range, subterms
from symverify.elaboration.array_terms import name_of
from symverify.elaboration.symbols import entry, family, has_operator, is_symbol, letter, position, stem, symbols
from symverify.syntax.tree import (
    COMPARISONS,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    num,
    ordered,
    substitute,
)

DECLARATIONS = ("sim", "iid", "indep", "random", "constant")
_MOST_INSTANCES = 9
_SECOND_ORDER = frozenset({"Var", "Cov", "pow", "norm", "inner", "transpose"})


def listed(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The families and the range of X_1, ..., X_n, of X_1, X_2, X_3 or of (X_1, Y_1), ..., (X_n, Y_n)."""
    if node.op not in ("tuple", "set") or len(node.args) < 2:
        return (), ()
    rows = [coordinates(item) for item in node.args if item.op != "dots"]
    places = [{position(x) if is_symbol(x) else None for x in row} for row in rows]
    if any(len(place) != 1 or None in place for place in places) or len({tuple(map(family, row)) for row in rows}) != 1:
        return (), ()
    at = [canonical(i) for place in places for i in place if i is not None]
    kinds = [item.op for item in node.args]
    head = kinds.index("dots") if "dots" in kinds else len(at)
    if not head or len(at) - head > 2 or any(at[k] != add(at[0], num(k)) for k in range(head)):
        return (), ()
    return tuple(map(family, rows[0])), (at[0],) if kinds[-1] == "dots" else (at[0], at[-1])


def is_list(node: Node) -> bool:
    """X, Y rather than the pair (X, Y)."""
    return node.op == "tuple" and (node.style == "list" or "dots" in node.ops or bool(listed(node)[0]))


def one_by_one(fact: Node) -> Facts:
    """x_1, ..., x_n > 0 is said of each x_i, and x, y > 0 of both."""
    if fact.op not in (*COMPARISONS, "in") or fact.op == "eq" or not is_list(fact.args[0]):
        return (fact,)
    if "dots" not in fact.args[0].ops:
        is_point = fact.args[0].style != "list" and fact.args[1].op in ("pow", "cartesian")
        return (fact,) if is_point else tuple(fact.with_args([x, fact.args[1]]) for x in fact.args[0].args)
    keys, ends = listed(fact.args[0])
    if len(keys) != 1:
        return (fact,)
    i = fresh("i", fact)
    condition = all_of(in_range(i, ends[0], ends[-1])[: 1 + len(ends)])
    return (make("forall", fact.with_args([entry(keys[0], i), fact.args[1]]), i, condition),)


def entries(*nodes: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The head and the subscripts of each member of a family, and of each entry of an array."""
    for part in subterms(*nodes):
        if part.op in ("index", "entry"):
            yield name_of(part.args[0]), part.args[1:]


def _letters(fact: Node) -> frozenset[Node]:
    return free_in(*(i for _, places in entries(fact) for i in places)) & fact.free


def recurrences(facts: Facts) -> Iterator[Node]:
    """The hypotheses that tie two members of a family through one letter, as a_{n+1} = 2 a_n does."""
    for fact in facts:
        places = {(head, at) for head, at in entries(fact) if len(free_in(*at) & fact.free) == 1}
        if len({(head, free_in(*at)) for head, at in places}) < len(places):
            yield fact


def _has_diagonal(fact: Node, facts: Facts) -> bool:
    """Whether another hypothesis says what this one would at i = j, as Var(X_i) = 1 does beside Cov(X_i, X_j) = c."""
    heads = {head for head, _ in entries(fact)} & fact.args[0].free
    return any(
        other.op == "eq"
        and len(_letters(other) & INDEX_LETTERS) == 1
        and heads <= other.args[0].free
        and (len(heads) > 1 or not other.args[0].ops.isdisjoint(_SECOND_ORDER))
        for other in (each.body if each.op == "forall" else each for each in facts)
    )


def diagonal_instances(facts: Facts) -> Iterator[Node]:
    """What is said of the moments of X_i and X_j, at i = j, where that is surely meant.

    It is if both are quantified, or if the value depends on them and nothing else is said of i = j.
    """
    for fact in facts:
        body, condition = (fact.body, fact.condition) if fact.op == "forall" else (fact, TRUE)
        letters = ordered(_letters(body) & (INDEX_LETTERS | {*fact.bound})) if has_operator(body) else []
        if len(letters) != 2 or body.op not in COMPARISONS:
            continue
        same = {letters[1]: letters[0]}
        guards = [part for part in conjuncts(condition, *facts) if part.free >= {*letters} and not _letters(part)]
        if any(canonical(substitute(guard, same)) != TRUE for guard in guards):
            continue
        is_formula_in_both = body.args[1].free >= {*letters} and not _has_diagonal(body, facts)
        if {*letters} <= {*fact.bound} or is_formula_in_both:
            diagonal = substitute(body, same)
            rest = all_of(substitute(part, same) for part in conjuncts(condition) if part not in guards)
            yield make("forall", diagonal, letters[0], rest) if fact.bound else diagonal


def particular_instances(claim: Node, facts: Facts) -> Iterator[Node]:
    """What is said of every member of a family, at the members that are spoken of by themselves."""
    fixed = claim.free - bound_in(claim)
    members = [(head, own[0]) for head, own in entries(claim, *facts) if len(own) == 1 and own[0].free <= fixed]
    if members:
        outside = frozenset().union(*map(symbols, facts))
        for fact in quantified(claim, facts, strict=False):
            if fact.op != "forall" or has_operator(fact) or fact.body.op not in COMPARISONS:
                continue
            heads = {head for head, places in entries(fact.body) if len(places) == 1 and places[0] in fact.bound}
            places = dict.fromkeys(place for head, place in members if head in heads)
            # A letter that is not quantified runs only if it is nothing but a subscript.
            is_about_entries = fact in facts or outside.isdisjoint(fact.bound)
            for chosen in islice(product(places, repeat=len(fact.bound)), _MOST_INSTANCES * is_about_entries):
                values = dict(zip(fact.bound, chosen, strict=True))
                is_whole = all(place.op == "num" or place in INDEX_LETTERS for place in chosen)
                if is_whole and canonical(elementary(substitute(fact.condition, values))) == TRUE:
                    yield substitute(fact.body, values)


def quantified(claim: Node, facts: Facts, *, strict: bool) -> Facts:
    """With `for all` written wherever a proof may take it to be meant or, if `strict`, wherever it may be meant."""
    facts = tuple(part for fact in facts for part in one_by_one(fact))
    formulas = (claim, *facts)
    if all(node.ops.isdisjoint(("index", "entry", "call")) for node in formulas):
        return facts
    patterns: dict[Node, set[tuple[Node, ...]]] = {}
    for head, places in entries(*formulas):
        patterns.setdefault(head, set()).add(places)
    bound = bound_in(*formulas)
    arrays = {name_of(part.args[0]) for part in subterms(*formulas) if part.op == "entry"}
    several = {x for x, own in patterns.items() if len(own) > 1 or any(free_in(*p) & bound for p in own)} | arrays
    ends = [end for part in subterms(*formulas) for end in (part.limits if part.op == "sum" else listed(part)[1])]
    sizes = free_in(*ends) - bound
    pinned = {fact.args[0] for fact in facts if fact.op in ("in", "eq") and not fact.ops.isdisjoint(("index", "call"))}
    result: list[Node] = []
    for fact in facts:
        used = free_in(*(i for head, places in entries(fact) if head in several for i in places)) & fact.free - pinned
        used -= sizes if "dots" in fact.ops or fact.op in DECLARATIONS else frozenset()
        is_on_chance = has_operator(fact) or fact.op in DECLARATIONS
        letters = {i for i in used - sizes if i not in claim.free or (is_on_chance and i in INDEX_LETTERS)}
        letters = {i for i in (used | _loose_arguments(fact, formulas) if strict else letters) if _is_plain_letter(i)}
        if letters:
            result.append(_for_all(fact, ordered(letters), facts, strict=strict))
        if not letters or (len(letters) == 1 and not letters.isdisjoint(claim.free | sizes)):
            result.append(fact)
    return tuple(result)


def _is_plain_letter(i: Node) -> bool:
    return i.name == stem(i) and i.name.islower()


def _loose_arguments(fact: Node, formulas: Facts) -> frozenset[Node]:
    """The x of f(x) >= 0, if f is used elsewhere than at x, and x is no point of a set that the claim is about."""
    parts = list(subterms(*formulas))
    uses = [part for part in parts if part.op == "call"]
    is_moved = any(part.bound or part.op in ("derivative", "gradient", "grad") for part in formulas[0].walk())
    calls = [part for part in fact.walk() if part.op == "call"]
    own = [f for f in calls if is_moved or any(letter(g) == letter(f) and g != f for g in uses)]
    points = {name_of(part.args[0]) for part in formulas[1:] if part.op == "in" and is_symbol(part.args[1])}
    return free_in(*(x for f in own for x in f.args[1:])) & fact.free - (formulas[0].free & points) - _sizes(fact)


def _sizes(node: Node) -> frozenset[Node]:
    return free_in(*(size for part in node.walk() if part.op == "block" for size in part.args[1:]))


def _for_all(fact: Node, letters: list[Node], facts: Facts, *, strict: bool) -> Node:
    """Hypotheses on the letters alone say which values are meant."""
    guards = [
        other
        for other in facts
        if other.op in (*COMPARISONS, "in")
        and not other.free.isdisjoint(letters)
        and not has_operator(other)
        and other.ops.isdisjoint(("index", "entry", "call"))
        and (other.free & INDEX_LETTERS) - {*letters} <= fact.free
    ]
    # X_i and X_j are two members, but the law of X_ij is that of X_11 too.
    is_table = all(free_in(*places).issuperset(letters) for _, places in entries(fact) if free_in(*places) & {*letters})
    is_whole = is_table and (strict or has_operator(fact) or fact.op in DECLARATIONS)
    is_apart = not strict or fact.op not in ("eq", "le", "ge") or _has_diagonal(fact, facts)
    if len(letters) == 2 and is_apart and not is_whole:
        guards.append(make("ne", *letters))
    return make("forall", fact, letters[0] if len(letters) == 1 else make("tuple", *letters), all_of(guards))
