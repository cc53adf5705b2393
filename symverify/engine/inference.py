"""Whether a claim follows from hypotheses and earlier results, and from which of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, permutations

from symverify.budget import UNITS_PER_SECOND, meter, share, within
from symverify.core.algebra import canonical
from symverify.core.parts import INEQUALITIES, ascending, free_in, subterms
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.engine.decide import decide
from symverify.engine.prepare import connected, expand
from symverify.syntax.errors import InputError
from symverify.syntax.tree import TRUE, Facts, Node, all_of, conjuncts, make, substitute

_MOST_GOALS = 6
_CHANCE = frozenset({"E", "Var", "Cov", "Corr", "P", "opaque"})
_DERIVATIVES = ("derivative", "gradient")
_LEAST_SECONDS = 0.004


@dataclass(frozen=True, slots=True)
class Inference:
    """A proved verdict holds under these `hypotheses` and the premises at these positions, without the others."""

    verdict: Verdict
    hypotheses: Facts = ()
    premises: tuple[int, ...] = ()


def follows(claim: Node, hypotheses: Facts, premises: Facts = (), presumed: Facts = ()) -> Inference:
    """Decide a claim, within the caller's limit on work. Raises InputError as `decide` does.

    `presumed` are hypotheses that the caller would rather do without: only those that the proof needs are returned.

    `premises` are earlier results, the likeliest first. Each is a relation, `implies(conditions, relation)` or
    `forall(relation, variables, conditions)`. One may be false, so they rewrite or bound a term, and never narrow the
    values of the symbols. With premises, only a proof that uses one is looked for, and nothing is refuted.
    """
    facts = hypotheses + presumed
    if not premises:
        return _decided(claim, hypotheses, presumed)
    for goal, used in islice(_reductions(claim, facts, premises), _MOST_GOALS):
        found = share(1 / 2, lambda goal=goal: _decided(goal, hypotheses, presumed))  # type: ignore[misc]
        if found is not None and found.verdict.status is Status.PROVED and found.verdict.proof is not None:
            proof = Proof("premise", claim, say("By an earlier result."), (found.verdict.proof,))
            return Inference(proved(proof), found.hypotheses, used)
        if found is not None and found.verdict.undefined is not None:
            return Inference(replace(undecided("a term may be undefined"), undefined=found.verdict.undefined))
    return Inference(undecided("it does not follow from the earlier results"))


def _decided(claim: Node, hypotheses: Facts, presumed: Facts) -> Inference:
    facts, start = hypotheses + presumed, meter.spent
    folded = _folded(claim, facts)
    verdict = share(1 / 2, lambda: decide(claim, folded)) if folded != facts else None
    if verdict is not None and verdict.status is Status.PROVED:
        facts = folded
    else:
        start, verdict = meter.spent, decide(claim, facts)
    if verdict.status is not Status.PROVED:
        return Inference(verdict, facts)
    seconds = 2 * (meter.spent - start) / UNITS_PER_SECOND + _LEAST_SECONDS
    facts = connected(free_in(*subterms(claim)), facts)
    optional = [fact for fact in presumed if fact in facts]
    for dropped in (optional, *([fact] for fact in optional if len(optional) > 1)):
        fewer = tuple(fact for fact in facts if fact not in dropped)
        if fewer != facts and all(map(_is_restriction, dropped)):
            other = within(seconds, lambda fewer=fewer: decide(claim, fewer))  # type: ignore[misc]
            if other is not None and other.status is Status.PROVED:
                facts, verdict = fewer, other
    return Inference(verdict, facts)


def _is_restriction(fact: Node) -> bool:
    """Whether it only narrows the values. Without any other fact, a symbol may be read as another sort of thing."""
    if fact.op == "in":
        return fact.args[1].op in ("const", "interval", "set")
    return fact.op in (*INEQUALITIES, "ne", "or") and fact.ops.isdisjoint(_CHANCE)


def _folded(claim: Node, facts: Facts) -> Facts:
    """Without the definitions of numbers that both sides carry along, which could hide simple algebra."""
    definitions = [fact for fact in facts if fact.op == "define"]
    if not definitions or len(claim.args) != 2:
        return facts
    parts = list(claim.walk())
    moving = free_in(*(x for part in parts for x in (part.args[1:] if part.op in _DERIVATIVES else part.bound)))
    averaged = free_in(*(part for part in parts if part.op in _CHANCE))
    shaped = free_in(*(fact.args[0] for fact in facts if fact.op == "in" and fact.args[1].op in ("pow", "text")))
    folded = []
    for fact in definitions:
        name, body = fact.args[0], expand(fact.args[1], facts)
        parameters = free_in(*name.args[1:]) if name.op in ("call", "index") else frozenset()
        letters, inputs = name.free - parameters, body.free - parameters
        is_array = bool(inputs & shaped or body.ops & {"transpose", "matrix", "tuple", "set", "gradient"})
        is_array = is_array or any("\\mathbf" in x.name for x in inputs)
        is_still = moving.isdisjoint(inputs | letters) and averaged.isdisjoint(letters)
        if is_still and not is_array and all(letters <= side.free for side in claim.args):
            folded.append(fact)
    return tuple(fact for fact in facts if fact not in folded)


def _reductions(claim: Node, facts: Facts, premises: Facts) -> Iterator[tuple[Node, tuple[int, ...]]]:
    """Goals that give the claim, each with the premises that it takes. First one premise, then two."""
    once = [
        (goal, conditions, number)
        for number, premise in enumerate(premises)
        for goal, conditions in _applied(claim, premise)
    ]
    found = [(goal, conditions, (number,)) for goal, conditions, number in once]
    for (goal, conditions, first), (_, _, second) in permutations(once[:_MOST_GOALS], 2):
        if first < second:
            found += [(g, conditions + more, (first, second)) for g, more in _applied(goal, premises[second])]  # type: ignore[misc]
    for goal, conditions, used in found:
        if _is_promising(goal, facts):
            yield all_of([*(condition for condition in conditions if condition not in facts), goal]), used


def _is_promising(goal: Node, facts: Facts) -> bool:
    """An identity has the same symbols on both sides, and an easy bound has none on its larger side alone."""
    try:
        left, right = (canonical(expand(side, facts)).free for side in goal.args)
    except InputError:
        return False
    return left == right if goal.op == "eq" else left <= right or right <= left


def _applied(claim: Node, premise: Node) -> Iterator[tuple[Node, Facts]]:
    """What is left of the claim once the premise is used, and the conditions of that use."""
    variables, condition, relation = premise.bound, TRUE, premise
    if premise.op == "forall":
        relation, _, condition = premise.args
    elif premise.op == "implies":
        condition, relation = premise.args
    if relation.op not in ("eq", *INEQUALITIES) or claim.op not in ("eq", *INEQUALITIES):
        return
    for values in _instances(claim, relation, frozenset(variables)):
        goals = _used(claim, substitute(relation, values))
        yield from ((goal, conjuncts(substitute(condition, values))) for goal in goals)


def _instances(claim: Node, relation: Node, variables: frozenset[Node]) -> Iterator[dict[Node, Node]]:
    """The relation as it stands, and with each choice of its variables that makes one side a part of the claim."""
    seen: list[dict[Node, Node]] = [{}]
    yield {}
    for side in relation.args:
        if not side.args or side.free.isdisjoint(variables):
            continue
        for part in claim.walk():
            values: dict[Node, Node] = {}
            if part.free <= claim.free and _matches(side, part, variables, values):
                values = {x: value for x, value in values.items() if x != value}
                if values not in seen and all(map(_is_plain_number, (*values, *values.values()))):
                    seen.append(values)
                    yield values


def _is_plain_number(term: Node) -> bool:
    """A capital may be random or a matrix, and a result on numbers need not hold for it."""
    return not any(x.name[:1].isupper() or "\\" in x.name for x in term.free)


def _matches(pattern: Node, term: Node, variables: frozenset[Node], values: dict[Node, Node]) -> bool:
    if pattern in variables:
        return values.setdefault(pattern, term) == term
    if pattern.bound or pattern.free.isdisjoint(variables):
        return pattern == term
    if (pattern.op, pattern.name, len(pattern.args)) != (term.op, term.name, len(term.args)):
        return False
    if pattern.op in ("call", "index") and pattern.args[0] != term.args[0]:
        return False
    return all(_matches(a, b, variables, values) for a, b in zip(pattern.args, term.args, strict=True))


def _used(claim: Node, relation: Node) -> Iterator[Node]:
    """An equation rewrites one way or the other. Any relation may be taken from the claim, side by side."""
    if relation.op == "eq":
        for old, new in (relation.args, relation.args[::-1]):
            if old.free and (goal := _rewritten(claim, old, new)) != claim:
                yield goal
    if relation.op == "eq" or claim.op != "eq":
        small, large = relation.args if relation.op == "eq" else ascending(relation)
        low, high = claim.args if claim.op == "eq" else ascending(claim)
        strict = claim.op in ("lt", "gt") and relation.op not in ("lt", "gt")
        op = "eq" if claim.op == "eq" else "lt" if strict else "le"
        if relation.op != "eq" and low == small:
            yield make(op, large, high)
        elif relation.op != "eq" and high == large:
            yield make(op, low, small)
        elif (small.free | large.free) <= claim.free:
            yield make(op, low + large, high + small)


def _rewritten(node: Node, old: Node, new: Node) -> Node:
    """An equation may hold at one point only, so it is not used under a derivative."""
    if node == old:
        return new
    if node.op in (*_DERIVATIVES, "index", "prime") or not old.free <= node.free:
        return node
    if not free_in(old, new).isdisjoint(node.bound):
        return node
    if node.op == "call":
        return node.with_args([node.args[0], *(_rewritten(arg, old, new) for arg in node.args[1:])])
    return node.map(lambda arg: _rewritten(arg, old, new))
