"""A claim and its hypotheses with definitions put in, shapes, and the law of each random vector."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.domain import conditions
from symverify.core.parts import INDEX_LETTERS, NAMES, counting, free_in, in_range, subterms
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.laws import MOMENTS, Laws, Randomness, bounds_second_moment, randomness
from symverify.stats.matrices.optimum import as_definiteness
from symverify.stats.matrices.readings import Reading, may_be_related, readings
from symverify.stats.matrices.shapes import sizes, special
from symverify.stats.matrices.typed import shape
from symverify.syntax.tree import ONE, Facts, Node, all_of, conjuncts, make, ordered, substitute, sym

_MAX_READINGS = 4


class Problem(NamedTuple):
    """`refutable` says that every hypothesis is here and no convention is in doubt; `merged` that sizes were equated.

    `narrow` are sizes that may well be meant to be 1.
    """

    claim: Node
    facts: Facts
    laws: Laws
    sizes: tuple[Node, ...]
    refutable: bool
    merged: bool
    narrow: frozenset[Node]


def problems(claim: Node, facts: Facts) -> list[Problem]:
    """One for each reading of the undeclared symbols."""
    while claim.op == "implies" or (claim.op == "forall" and free_in(*facts).isdisjoint(claim.bound)):
        premise, claim = claim.args if claim.op == "implies" else (claim.args[2], claim.args[0])
        facts = (*facts, premise)
    formulas = [claim, *conjuncts(*facts)]
    # Beside a written transpose, a prime is only part of a name.
    spellings = (False,) if "prime" not in all_of(formulas).ops else (False, True)["transpose" in claim.ops :]
    for named in spellings:
        if found := _problems([_spelled_out(formula, named) for formula in (*formulas, *_namesakes(formulas) * named)]):
            return found
    return []


def _namesakes(formulas: list[Node]) -> Facts:
    """If x' is no transpose, it is another thing of the shape of x."""
    primed = {part.args[0]: part for part in subterms(*formulas) if part.op == "prime"}
    declared = {fact.args[0] for fact in formulas[1:] if fact.op == "in"}
    return tuple(
        make("in", primed[fact.args[0]], fact.args[1])
        for fact in formulas[1:]
        if fact.op == "in" and fact.args[0] in primed and primed[fact.args[0]] not in declared
        if sizes(fact.args[1]) or fact.args[1].name in ("vector", "matrix")
    )


def _problems(formulas: list[Node]) -> list[Problem]:
    claim, *rest = _without_definitions(_unconditioned(formulas))
    given = [part for fact in conjuncts(*rest) for part in _one_by_one(fact)]
    random = randomness(claim, tuple(given))
    given = [fact for fact in given if not _is_about_randomness(fact, random)]
    readable = list(filter(_is_readable, given))
    declarations = [fact for fact in readable if fact.op == "in" and fact.args[0].op in NAMES]
    for kept, merging in ((readable, False), (readable, True), (declarations, False)):
        if found := list(islice(readings((*kept, claim), merging=merging), _MAX_READINGS + 1)):
            return [_problem(reading, random, kept == given) for reading in found] if not found[_MAX_READINGS:] else []
    return []


def _spelled_out(node: Node, named: bool) -> Node:
    """With each prime as a transpose or as part of a name, and a subscript on any term as an index."""
    if node.op == "call" and node.args[0].op == "prime":
        return node
    if node.op == "opaque" and node.name in ("#1_{#2}", "#1_{#2, #3}"):
        node = make("index", *node.args)
    if node.op == "gradient" and len(node.args) == 1 and node.args[0].op == "gradient":
        node = make("gradient", *node.args, *node.args[0].args[1:])
    if node.op != "prime":
        return node.map(lambda arg: _spelled_out(arg, named))
    inner = _spelled_out(node.args[0], named)
    if named and inner.op in NAMES:
        return (
            sym(f"{inner.name}'")
            if inner.op == "sym"
            else inner.with_args([sym(f"{inner.args[0].name}'"), *inner.args[1:]])
        )
    return make("transpose", inner)


def _unconditioned(formulas: list[Node]) -> list[Node]:
    """If every moment and law is conditional on the same symbols, these are constants."""
    parts = [part for part in subterms(*formulas) if part.op in (*MOMENTS, "sim", "indep")]
    subjects = [part.args[0 if part.op == "sim" else -1] for part in parts]
    if len({x.args[1:] if x.op == "given" else () for x in subjects}) != 1 or subjects[0].op != "given":
        return formulas
    if any(condition.op not in NAMES for condition in subjects[0].args[1:]):
        return formulas
    constants = [make("constant", condition) for condition in subjects[0].args[1:]]
    return [*[substitute(formula, {x: x.args[0] for x in subjects}) for formula in formulas], *constants]


def _without_definitions(formulas: list[Node]) -> list[Node]:
    """A hypothesis `symbol = term` is put into the rest. That the term is defined stays a hypothesis."""
    parts = list(subterms(*formulas))
    for i, fact in enumerate(formulas):
        for x, value in (fact.args, fact.args[::-1]) if i and fact.op == "eq" else ():
            if _defines(x, value, parts):
                values = {**{part: part for part in parts if part.op == "index" and part.args[0] == x}, x: value}
                rest = [substitute(other, values) for other in (*formulas[:i], *formulas[i + 1 :])]
                return _without_definitions([*rest, make("eq", value, value)] if conditions(value) else rest)
    return formulas


def _defines(x: Node, value: Node, parts: list[Node]) -> bool:
    if x.op not in NAMES or special(x) or x in value.walk() or not value.ops.isdisjoint(MOMENTS):
        return False
    if any(x in size.free for part in parts for size in sizes(part)):
        return value.ops <= {"sym", "num", "add", "neg"}
    moving = any(part.op in ("gradient", "derivative") and part.args[1:] == (x,) for part in parts)
    running = INDEX_LETTERS.union(*[part.bound for part in parts])
    base = x.args[0] if x.args else x
    members = [part for part in parts if part.op == "index" and part.args[0] == base and part != x]
    # The entries of x, and the other members of a family, would lose their tie to the value.
    tied = any(running & set(part.args[1:]) or (part.args[1].value > 0 and x == base) for part in members)
    tied = tied or (x != base and any(base in part.args[part.op == "index" :] for part in parts))
    return not moving and not tied and not (x.args and members and running & set(x.args[1:]))


def _one_by_one(fact: Node) -> Iterator[Node]:
    """x_1, ..., x_n in S says x_i in S, and so does a declaration of shape under `for all i`."""
    if fact.op == "forall" and fact.args[0].op == "in":
        member, space = fact.args[0].args
        if member.args[1:] == fact.bound and (sizes(space) or space.name in ("vector", "scalar", "Reals")):
            fact = make("in", member.with_args([member.args[0], sym("i")]), space)
    if fact.op == "sim" and fact.args[0].op == "tuple" and fact.args[0].style == "list" and "dots" not in fact.ops:
        yield from (make("sim", member, fact.args[1]) for member in fact.args[0].args)
        yield from [make("indep", *fact.args[0].args)] if fact.name == "iid" else []
    elif fact.op not in ("in", "random", "constant") or fact.args[0].op != "tuple":
        yield fact
    elif "dots" in fact.args[0].ops and fact.args[0].args[0].op == "index":
        yield fact.with_args([make("index", fact.args[0].args[0].args[0], sym("i")), *fact.args[1:]])
    elif fact.op == "in" and fact.args[0].style != "list":
        yield fact
    else:
        yield from (fact.with_args([member, *fact.args[1:]]) for member in fact.args[0].args)


def _is_about_randomness(fact: Node, random: Randomness) -> bool:
    """Whether `random` holds all that the hypothesis says."""
    return fact.op in ("random", "constant") or any(bounds_second_moment(fact, x) for x in random.square_integrable)


@memo
def _is_readable(fact: Node) -> bool:
    try:
        return next(readings((fact,), merging=True), None) is not None
    except Uncovered:
        return False


def _problem(reading: Reading, random: Randomness, complete: bool) -> Problem:
    *facts, claim = reading.formulas
    everything = all_of(reading.formulas)
    laws = Laws(everything, random)
    others = [as_definiteness(fact) for fact in conjuncts(*facts, *reading.merged) if not laws.absorb(fact)]
    kept = [_for_each_member(fact, everything) for fact in others if laws.is_certain(fact)]
    parts = list(subterms(everything, *laws.implied))
    lengths = {size for part in parts for size in (part.args[3:] if part.op == "sum" else shape(part))}
    named = tuple(ordered(size for size in lengths if size.op != "num"))
    # Authors lay out the derivative in a matrix in two ways.
    doubtful = any(
        part.op == "call" or (part.name == "derivative" and ONE not in shape(part.args[1])) for part in parts
    )
    refutable = (
        complete
        and len(kept) == len(others)
        and not doubtful
        and not _speaks_of_others(facts, claim)
        and not may_be_related(reading.formulas)
    )
    known = conjuncts(*kept, *laws.implied, *counting(*named))
    return Problem(claim, known, laws, named, refutable, bool(reading.merged), reading.narrow)


def _speaks_of_others(facts: list[Node], claim: Node) -> bool:
    """Whether a hypothesis on x_i, which may be meant for every i, stands beside another member outside any sum."""
    given = all_of(facts)
    general = [
        x for x in given.walk() if x.op == "index" and (INDEX_LETTERS | (given.free - claim.free)) & set(x.args[1:])
    ]
    members = [y for y in claim.walk() if y.op == "index" and y.free <= claim.free]
    return any(x.args[0] == y.args[0] and x != y and x.free <= given.free for x in general for y in members)


def _for_each_member(fact: Node, everything: Node) -> Node:
    """A hypothesis on an entry x_i, or on a member of a family that is summed over, is also one on each of them."""
    sums = [part for part in everything.walk() if part.op == "sum"]
    counts: dict[Node, list[Node]] = {}
    for part in fact.walk():
        for i, size in zip(part.args[1:], shape(part.args[0]), strict=False) if part.op == "entry" else ():
            counts.setdefault(i, []).append(size)
        for total in sums if part.op == "index" else ():
            if any(x.op == "index" and x.args[0] == part.args[0] and total.args[1] in x.free for x in total.walk()):
                counts.update({i: [*counts.get(i, ()), total.args[3]] for i in part.args[1:]})
    every = fact
    for i in ordered(fact.free & counts.keys()):
        every = make("forall", every, i, all_of(in_range(i, 1, make("max", *counts[i]))))
    return fact if every is fact else all_of([fact, every])
