"""Run in a worker, which has to be able to import it."""

from symverify.budget import meter
from symverify.engine.questions import decide
from symverify.syntax.plain import parse


def spent_on(text):
    claim, facts, before = parse(text), (parse("x > 0"),), meter.spent
    return decide(claim, facts).status, meter.spent - before
