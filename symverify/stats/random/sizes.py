"""A question about sequences of any length, at a few small lengths and entry by entry."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

from symverify.core.algebra import canonical, is_whole
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, free_in, subterms
from symverify.elaboration.symbols import ANY, Unsupported, entry, family, is_symbol, position, subscripts, symbols
from symverify.numeric.evaluate import holds
from symverify.stats.random.hypotheses import listed
from symverify.stats.random.model import Model, Stated
from symverify.stats.random.sums import index_range, written_out
from symverify.syntax.tree import Node, all_of, conjuncts, make, num, ordered, substitute

_LONGEST = 8


class Instance(NamedTuple):
    """A claim and its model, with these values of the sizes and subscripts put in."""

    claim: Node
    model: Model
    sizes: dict[Node, Node]


def _subscripts(node: Node) -> set[Node]:
    return {i for part in node.walk() if is_symbol(part) for place in subscripts(part) for i in place.free} & node.free


def is_elementwise(fact: Node) -> bool:
    return bool(fact.ops & {"dots", "forall", "sum"}) or not INDEX_LETTERS.isdisjoint(_subscripts(fact))


def instances(claim: Node, model: Model) -> Iterator[Instance]:
    """The smallest sizes first."""
    formulas = (claim, *model.scalar, *model.sure, *(stated.formula for stated in model.stated))
    limits = [end for part in subterms(*formulas) if part.op in ("sum", "product") for end in part.args[2:]]
    limits += [end for ends in model.ranges.values() for end in ends]
    free = free_in(*formulas, *(end for ends in model.ranges.values() for end in ends))
    letters = ordered(({x for end in limits for x in symbols(end)} & free) | (_subscripts(claim) & INDEX_LETTERS))
    if len(letters) > 4 or any(model.variables(x) for x in letters) or "limit" in claim.ops:
        return
    own = [fact for fact in model.scalar if fact.free <= {*letters}]
    for values in sorted(product(range(1, _LONGEST), repeat=len(letters)), key=lambda v: (sum(v), v)):
        sizes = dict(zip(letters, map(num, values), strict=True))
        if all(holds(fact, sizes) for fact in own):
            try:
                yield _instance(claim, model, sizes)
            except Unsupported:
                return


def _spelt_out(node: Node) -> Node:
    """Without sums, lists and quantifiers over subscripts."""
    if node.op in ("sum", "product") and (explicit := written_out(node, _LONGEST)) is not None:
        return _spelt_out(explicit)
    if node.op in ("max_over", "min_over", "forall") and (ends := index_range(node)) and all(map(is_whole, ends)):
        parts = [_spelt_out(substitute(node.args[0], {node.args[1]: i})) for i in _between(*ends)]
        return all_of(parts) if node.op == "forall" else make(node.op[:3], *parts)
    keys, span = listed(node.args[0]) if node.args and "dots" in node.args[0].ops else ((), ())
    if len(keys) == 1 and len(span) == 2:
        return all_of(node.with_args([entry(keys[0], i), *node.args[1:]]) for i in _between(*span))
    node = node.map(_spelt_out)
    return node.with_args([node.args[0], *map(canonical, node.args[1:])]) if node.op == "index" else node


def _between(low: Node, high: Node) -> list[Node]:
    low, high = canonical(low), canonical(high)
    if not (is_whole(low) and is_whole(high)) or high.value - low.value > _LONGEST:
        raise Unsupported
    return [num(i) for i in range(int(low.value), int(high.value) + 1)]


def _in_range(model: Model, x: Node, sizes: dict[Node, Node]) -> bool:
    return all(holds(condition, sizes) for condition in model.within_range(x))


def _instance(claim: Node, model: Model, sizes: dict[Node, Node]) -> Instance:
    lengths = {x: value for x, value in sizes.items() if x not in INDEX_LETTERS}
    claim = _spelt_out(substitute(claim, sizes))
    specific = [_spelt_out(substitute(s.formula, sizes)) for s in model.stated if not s.indices]
    ranges = {key: [substitute(end, sizes) for end in ends] for key, ends in model.ranges.items()}
    found = {
        x for node in (claim, *specific, *model.sure, *model.laws) for x in model.variables(node) if ANY not in x.free
    }
    if any(x.op == "index" and len(x.args) == 1 for x in found):
        raise Unsupported
    if not all(_in_range(model, x, sizes) for x in found):
        raise Unsupported
    places = {i for x in found if (i := position(x)) is not None and i.op == "num"}
    places |= {i for ends in ranges.values() if len(ends) == 2 for i in _between(*ends)}

    def everywhere(fact: Node, indices: tuple[Node, ...]) -> Iterator[Node]:
        for values in permutations(ordered(places), len(indices)):
            instance = _spelt_out(substitute(fact, lengths | dict(zip(indices, values, strict=True))))
            if all(_in_range(model, x, sizes) for x in model.variables(instance)):
                yield instance

    scalar = [
        part
        for fact in model.scalar
        for running in [tuple(ordered(_subscripts(fact) & INDEX_LETTERS))]
        for part in (everywhere(fact, running) if running else [_spelt_out(substitute(fact, sizes))])
    ]
    stated = specific + [part for formula, indices in model.stated if indices for part in everywhere(formula, indices)]
    explicit = replace(
        model,
        scalar=conjuncts(*map(elementary, scalar)),
        sure=tuple(part for fact in model.sure for part in everywhere(fact, (ANY,) * (ANY in fact.free))),
        stated=tuple(map(Stated, stated)),
        ranges={},
        samples=[],
    )
    _list_entries(explicit, model, ordered(places), sizes)
    return Instance(claim, explicit, sizes)


def _list_entries(explicit: Model, model: Model, places: list[Node], sizes: dict[Node, Node]) -> None:
    """What the model says of whole sequences, said of each entry."""

    def entries(x: Node) -> list[Node]:
        if x.op != "index" or (len(x.args) > 1 and ANY not in x.free):
            return [x]
        return [entry(x, i) for i in places if _in_range(model, entry(x, i), sizes)]

    described = [(y, law) for x in model.laws for y in entries(x) if (law := model.law(y)) is not None]
    explicit.laws = {y: _spelt_out(substitute(law.node, sizes)) for y, law in described}
    explicit.parents = {y: model.given(y) for y, _ in described}
    explicit.independent = [
        tuple(frozenset(y for x in g for y in entries(x)) for g in groups) for groups in model.independent
    ]
    explicit.copies = dict(model.copies)
    for sample in model.samples:
        members = [y for key in ordered(sample.families) for y in entries(key)]
        explicit.independent.append(tuple(frozenset(y for y in members if position(y) == i) for i in places))
        if sample.identical:
            explicit.copies |= {y: next(z for z in members if family(z) == family(y)) for y in members}
