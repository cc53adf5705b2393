"""The working behind each value, as steps of a proof."""

from dataclasses import replace

from symverify.core.algebra import canonical
from symverify.core.proof import Proof, say
from symverify.elaboration.symbols import operands
from symverify.prover.normal import factor, simplify
from symverify.stats.random.expectation import Expectations, Step
from symverify.syntax.tree import Node, make

_MOST_PREMISES = 8
_DEFINITIONS = {
    "E": "",
    "P": "A probability is the expectation of an indicator. ",
    "Var": "A variance is the mean of the square less the square of the mean. ",
    "Cov": "A covariance is the mean of the product less the product of the means. ",
    "Corr": "A correlation is the covariance over the two standard deviations. ",
}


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
        if statement.args[0] != statement.args[1]:
            parts.append(Proof("moment", statement, found.reason, rests_on=found.rests_on))
    statement = make("eq", step.term, value)
    given = tuple(fact for fact in step.scope.facts if not fact.free.isdisjoint(step.scope.bound))
    if len(step.parts) == len(parts) == 1 and step.term.op in ("E", "P") and not operands(step.term)[1]:
        return replace(parts[0], statement=statement, given=given)
    trusted = next((part.rests_on for part in parts if part.rests_on), "")
    reason = say(_DEFINITIONS[step.term.op] + "Multiply out and use linearity.")
    return Proof("expectation", statement, reason, tuple(parts) if len(parts) <= _MOST_PREMISES else (), given, trusted)
