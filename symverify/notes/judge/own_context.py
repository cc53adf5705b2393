"""A step without the meanings that its names had in earlier passages, which are often out of date."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.core.parts import free_in
from symverify.elaboration.array_readings import has_arrays
from symverify.elaboration.array_terms import EITHER
from symverify.elaboration.spaces import sizes
from symverify.notes.names import PROBABILITY_OPERATORS, head, is_capital, is_variable
from symverify.notes.prose.lexicon import has
from symverify.notes.tasks import Fact, Kind, Reach, Source, Task
from symverify.syntax.tree import Node, make


def inherited_meanings(task: Task) -> list[Fact]:
    return [f for f in task.facts if f.reach is Reach.INHERITED and f.kind in (Kind.DEFINITION, Kind.TERM)]


def in_own_context(task: Task) -> Task:
    """Such a name is an unknown. It may still be an array, be random, and move with what its formula had."""
    meanings = inherited_meanings(task)
    kept = [fact for fact in task.facts if fact not in meanings]
    spoken = free_in(task.claim, *(f.formula for f in kept if f.kind in (Kind.LINE, Kind.DEFINITION, Kind.TERM)))
    facts = [_unsized(f) for f in kept if f.reach is not Reach.INHERITED or _subject(f).free <= spoken]
    facts += [fact for meaning in meanings if _subject(meaning).free <= spoken for fact in _traces(meaning, task)]
    return replace(task, facts=tuple(dict.fromkeys(facts)))


def _subject(fact: Fact) -> Node:
    return head(fact.formula.args[0]) if fact.formula.args else fact.formula


def _unsized(fact: Fact) -> Fact:
    """The size of another passage need not fit here."""
    formula = fact.formula
    if fact.reach is not Reach.INHERITED or formula.op != "in" or not is_capital(formula.args[0]):
        return fact
    is_shape = sizes(formula.args[1]) or formula.args[1].name == "vector"
    return replace(fact, formula=has(formula.args[0], "matrix"), source=Source.CONVENTION) if is_shape else fact


def _traces(meaning: Fact, task: Task) -> Iterator[Fact]:
    name, body = meaning.formula.args
    others = [fact.formula for fact in task.facts if fact.kind is not Kind.LINE]

    def trace(formula: Node) -> Fact:
        return Fact(formula, Kind.HYPOTHESIS, Source.CONVENTION, Reach.INHERITED, direct=meaning.direct)

    yield replace(meaning, kind=Kind.NATURE)
    is_sorted = any(f.op == "in" and f.args[0] == name and has_arrays(f) for f in others)
    if not is_sorted and (is_variable(name) or name.op == "call") and any(map(has_arrays, others)):
        yield trace(has(name, EITHER))
    is_averaged = not task.claim.ops.isdisjoint(PROBABILITY_OPERATORS | {"opaque"})
    if (
        is_averaged
        and is_variable(name)
        and body.free
        and (body.op not in PROBABILITY_OPERATORS or "given" in body.ops)
    ):
        yield trace(make("random", name))
