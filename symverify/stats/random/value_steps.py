"""The working behind each value, as steps of a proof."""

from symverify.core.algebra import canonical
from symverify.core.probability_rules import LinearityOfMean
from symverify.core.proof import Proof, by
from symverify.elaboration.symbols import operands
from symverify.prover.normal_forms import factor, simplify
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.moment_table import Step
from symverify.syntax.tree import Node, make


def tidy(engine: Expectations, value: Node) -> Node:
    """The shorter of the expanded and the factored form."""
    value, facts = engine.unknowns.resolved(value), engine.scope.facts
    if value.op == "piecewise":
        return value.with_args(arg if i % 2 else tidy(engine, arg) for i, arg in enumerate(value.args))
    return min(factor(value, facts), simplify(value, facts), key=lambda form: form.size)


def working(engine: Expectations, steps: list[Step], cited: list[Proof]) -> tuple[Proof, ...]:
    """One proof for each operator that has a value other than itself."""
    proofs = (_of_step(engine, step) for step in {step.term: step for step in steps}.values())
    return (*(proof for proof in proofs if proof is not None), *dict.fromkeys(cited))


def _of_step(engine: Expectations, step: Step) -> Proof | None:
    written = engine.unknowns.written
    value = written(tidy(engine, step.value))
    if canonical(value) == canonical(step.term):
        return None
    parts = []
    for key in step.parts:
        found = engine.found[key][0]
        statement = make("eq", engine.unknowns.expectation(key[0], key[1].given), written(tidy(engine, found.value)))
        parts.append(by(found.rule, statement))
    given = tuple(fact for fact in step.scope.facts if not fact.free.isdisjoint(step.scope.bound))
    rule = LinearityOfMean(step.term.op, bool(operands(step.term)[1]))
    return by(rule, make("eq", step.term, value), *parts, given=given)
