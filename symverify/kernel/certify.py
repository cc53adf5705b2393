"""The checker's verdict on a proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symverify.budget import before_the_end, share, within
from symverify.core.proof import Audit, Proof
from symverify.core.rules import Definitions
from symverify.kernel import inferences, monotone_pieces, one_variable
from symverify.kernel.abbreviations import Abbreviations
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.implicit_roots import named_roots
from symverify.kernel.obligations import Invalid, Replay
from symverify.kernel.semantics import Unreadable, needs, normal
from symverify.syntax.tree import Facts, Node, conjuncts, substitute

__all__ = ["Invalid", "certify"]

_CHECKS = inferences.CHECKS | one_variable.CHECKS | monotone_pieces.CHECKS
_REAL = "that the symbols are real numbers"


def certify(proof: Proof, claim: Node, facts: Facts, seconds: float) -> Proof:
    """The proof, marked with what had to be taken on trust. Raises Invalid.

    With nothing trusted, the claim is defined and true for all real values at which the facts hold. The steps that
    are not reached within so many nominal seconds are trusted.
    """
    tools = set[str]()
    mentioned = [node for step in proof.walk() for node in (step.statement, *step.given)]
    names, equations = share(1 / 3, lambda: named_roots((claim, *facts, *mentioned), tools)) or ({}, ())
    if not names:
        return proof.audited(_audit(proof, claim, facts, seconds, tools))
    named = partial(substitute, values=names)
    return proof.audited(_audit(proof.map(named), named(claim), (*map(named, facts), *equations), seconds, tools))


def _audit(proof: Proof, claim: Node, facts: Facts, seconds: float, tools: set[str]) -> Audit:
    stated = conjuncts(*facts)
    abbreviations = Abbreviations(tuple(fact for fact in stated if fact.op == "define"))
    # The prover may have read the name x_1 as an entry, of which a hypothesis or a definition of x_i speaks.
    is_respelt = any("_" in x.name for node in (claim, *facts) for x in node.free) and (
        bool(abbreviations.heads) or any("index" in step.statement.ops for step in proof.walk())
    )
    replay = Replay(_CHECKS, abbreviations, proof, is_strict=not is_respelt)
    known = Hypotheses(tuple(_expanded(fact, abbreviations) for fact in stated if fact.op != "define"), tools)
    known.unread += abbreviations.unread
    if not before_the_end(0.7, lambda: within(seconds, lambda: _is_of_the_claim(replay, proof, claim, known))):
        replay.doubted.add(id(proof))
    unreplayed = set(_unreplayed(replay, proof))
    if not unreplayed and any(fact.free & claim.free for fact in known.unread):
        unreplayed.add(_REAL)
    return Audit(frozenset(unreplayed - {""}), frozenset(tools))


def _expanded(fact: Node, abbreviations: Abbreviations) -> Node:
    try:
        return abbreviations.expand(fact)
    except Unreadable:
        return Node("opaque", (fact,))


def _is_of_the_claim(replay: Replay, proof: Proof, claim: Node, known: Hypotheses) -> bool:
    with suppress(Unreadable, RecursionError, ArithmeticError):
        expanded = replay.abbreviations.expand
        is_as_written = isinstance(proof.rule, Definitions) and proof.statement == claim
        known = replay.use(proof, claim if is_as_written else expanded(claim), known)
        if replay.doubted and replay.has_checks(proof):
            for condition in (c for part in conjuncts(normal(expanded(claim))) for c in needs(part)):
                replay.reject_if_false(known, condition)
        return True
    return False


def _unreplayed(replay: Replay, step: Proof) -> Iterator[str]:
    """The side conditions of a step that has no check are trusted as a part of it."""
    if id(step) not in replay.done or id(step) in replay.doubted:
        yield from (step.name, step.cites)
    for part in step.premises if replay.check_of(step) is None else (*step.premises, *step.conditions):
        yield from _unreplayed(replay, part)
    if replay.check_of(step) is None and id(step) not in replay.done:
        yield from (name for condition in step.conditions for name in condition.cited)
