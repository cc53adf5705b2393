"""Each line of the text files is a claim under the hypotheses of the `given` line before it.

It is `true`, `false`, `open` (a verdict would rest on a guess, or is out of reach), `needs` a condition that is not
stated, or has hypotheses that are an `error`.
"""

from pathlib import Path

import pytest

from symverify.budget import within
from symverify.engine.decide import decide
from symverify.solutions.reasons import reason
from symverify.syntax.errors import InputError
from symverify.syntax.latex import notation_of, parse
from symverify.syntax.tree import conjuncts

HERE = Path(__file__).parent


def cases():
    for path in sorted(HERE.glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            kind, _, rest = line.partition(" ")
            if kind == "given":
                given = [part for part in rest.split(" ; ") if part]
            elif kind != "#":
                yield pytest.param(kind, rest, given, id=f"{path.stem}-{number}")


@pytest.mark.parametrize(("kind", "text", "given"), list(cases()))
def test_verdict(kind, text, given):
    notation = notation_of(map(parse, given))
    claim, facts = parse(text, notation), tuple(parse(fact, notation) for fact in given)
    if kind == "error":
        with pytest.raises(InputError, match="contradict"):
            decide(claim, facts)
        return
    verdict = within(0.4 if kind == "open" else 20, lambda: decide(claim, facts))
    if kind == "open":
        assert verdict is None or not verdict.decided
    elif kind == "needs":
        assert verdict.status == "undecided"
        assert decide(claim, facts + conjuncts(verdict.undefined)).status == "proved"
    else:
        assert verdict.status == {"true": "proved", "false": "refuted"}[kind]
        shown = (
            [verdict.reason, *(part for step in verdict.proof.walk() for part in (step.statement, reason(step)))]
            if verdict.proof
            else [verdict.reason, verdict.witness]
        )
        assert "@" not in " ".join(map(str, shown))
