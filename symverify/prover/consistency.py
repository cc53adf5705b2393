"""Whether hypotheses can hold together. From ones that cannot, anything would follow."""

from functools import partial
from typing import NamedTuple

from symverify.budget import within
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation
from symverify.core.parts import subterms
from symverify.core.proof import say
from symverify.prover import smt
from symverify.prover.counterexample_search import CounterexampleSearch
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    COMPARISONS,
    FALSE,
    INTEGERS,
    ONE,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
    substitute,
)


class Example(NamedTuple):
    """`values` is empty if the point has no exact form, as for a root of several polynomial equations."""

    exists: bool
    values: tuple[tuple[Node, Node], ...] = ()


def example(facts: Facts) -> Example:
    """A point at which hypotheses about real numbers hold. Raises InputError if it is proved that there is none."""
    searcher = CounterexampleSearch(FALSE, facts)
    # The first samples are simple already, so they are not shrunk.
    for point, _ in searcher.sampler.samples(12):
        if searcher.usable and (failure := searcher.examiner.failure(point)):
            return Example(True, tuple((x, failure.point[x]) for x in ordered(failure.point)))
    if not (is_solved := _is_solved(facts)):
        if (found := within(0.2, lambda: searcher.examine(searcher.crossings(), 4))) is not None:
            return Example(True, found.witness)
        if _contradictory(facts):
            raise _contradiction(facts)
    found = within(0.1 if is_solved else 0.5, searcher.thorough_search)
    return Example(is_solved) if found is None else Example(True, found.witness)


def is_explicit(fact: Node) -> bool:
    """Whether it can be tested at a point: it has no unknown function or set, and nothing that was not read."""
    return fact.ops.isdisjoint(("call", "maps", "opaque", "text", "define", "sum_over", "integral_over")) and all(
        part.args[1] == INTEGERS for part in elementary(fact).walk() if part.op in ("in", "notin") and not part.bound
    )


def _is_solved(facts: Facts) -> bool:
    """By Z3, where it sees the whole of each hypothesis."""
    region = Region.of(facts)
    whole = not region.integers and all(smt.is_algebraic(canonical(fact)) for fact in region.facts)
    return whole and smt.satisfiable(_in_squares(region), ()) is True


def _in_squares(region: Region) -> Region:
    """With x for x^2, where a symbol occurs in no other way. That has a point exactly if the region does."""
    squares = {part: part.args[0] for part in subterms(*region.facts) if part.op == "pow" and part.args[1].value == 2}
    rest = all_of(substitute(fact, dict.fromkeys(squares, ONE)) for fact in region.facts)
    inner = {x for base in squares.values() if base.op != "sym" for x in base.free}
    names = {square: x for square, x in squares.items() if x.op == "sym" and x not in rest.free | inner}
    facts = (*(substitute(fact, names) for fact in region.facts), *(make("ge", x, 0) for x in names.values()))
    return Region.of(facts) if names else region


def refuse_contradiction(facts: Facts) -> None:
    """For hypotheses that no sample can confirm, such as those on unknown functions."""
    if facts and smt.implies(Region.of(facts), FALSE, 0.05):
        raise _contradiction(facts)


def _contradiction(facts: Facts) -> InputError:
    return InputError(str(say("the assumptions contradict each other: {}", all_of(facts))))


def _contradictory(facts: Facts) -> bool:
    region = Region.of(facts)
    if smt.implies(region, FALSE, 0.5) or (region.integers and smt.implies(region, FALSE, 0.5, integers=True)):
        return True
    parts = conjuncts(*map(elementary, facts))
    for fact in parts:
        others = (*conditions(fact), *(other for other in parts if other is not fact))
        proof = within(0.3, partial(prove, negation(fact), others, rounds=3)) if fact.op in COMPARISONS else None
        if proof is not None:
            return True
    return False
