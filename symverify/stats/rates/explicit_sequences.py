"""A formula about sequences with its expectations and explicit sums worked out, and its sample sums taken apart."""

from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof
from symverify.core.status import Status
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX
from symverify.prover.calculus.closed_values import closed_form
from symverify.prover.calculus.linearity import normal_form
from symverify.prover.conditions import evident
from symverify.stats.random import random_claims as random
from symverify.stats.random.compute import compute
from symverify.syntax.tree import INTEGERS, ONE, Facts, Node, make

_CALCULUS = ("sum", "product", "integral")


def evaluated(formula: Node, facts: Facts, *, chance: bool) -> tuple[Node, tuple[Proof, ...]]:
    """Also the proofs of the values. Expectations are only looked into if `chance` is set."""
    proofs: list[Proof] = []

    def worked(node: Node) -> Node:
        if node.op in OPERATORS:
            verdict = compute(node, facts) if chance else None
            if verdict is None or verdict.status is not Status.PROVED or verdict.value is None:
                return node
            if has_operator(verdict.value) or verdict.proof is None or "sum" in verdict.value.ops:
                return node
            proofs.append(verdict.proof)
            return verdict.value
        if node.op in _CALCULUS and not has_operator(node):
            if not node.ops.isdisjoint(("index", "call")):
                _require_terms_defined(node, facts)
                return normal_form(node, facts)
            if (found := closed_form(node, facts)) is not None:
                proofs.append(found.proof)
                return found.value
        return node if node.op in ("index", "call") or (node.bound and node.op != "limit") else node.map(worked)

    return worked(formula), tuple(proofs)


def _require_terms_defined(total: Node, facts: Facts) -> None:
    """Almost surely. The algebra that follows would cancel X_i/X_i."""
    for part in total.walk():
        if part.op in _CALCULUS:
            for condition in conditions(part.args[0]):
                inside = (*facts, make("ge", part.args[1], part.args[2]))
                certain = make("eq", make("P", condition), 1)
                sampled = part.args[2:] == (ONE, INDEX) and INDEX not in condition.free
                if not evident(condition, inside) and not (
                    sampled
                    and random.decide(elaborate(certain, (*inside, *_counts(part.args[1])))).status is Status.PROVED
                ):
                    raise NoMethod("The terms of {} need {}, which was not shown.", total, condition)


def _counts(i: Node) -> Facts:
    return make("in", i, INTEGERS), make("le", i, INDEX)
