"""Each line of the text files is a question under the hypotheses of the `given` line before it.

A claim is `true` or `false`, or `open` if a verdict would rest on a guess. One that is `nottrue` must not be proved,
and one that is `notfalse` not refuted. `find` has a term and its value, and `none` a term that has no value.
"""

from pathlib import Path

import pytest

from symverify.budget import afresh
from symverify.core.algebra import canonical
from symverify.elaboration.symbols import has_operator
from symverify.engine import questions
from symverify.solutions.reasons import reason
from symverify.syntax.reading import read_together
from symverify.syntax.tree import make


def cases(folder=Path(__file__).parent):
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            kind, _, rest = line.partition(" ")
            if kind == "given":
                given = rest.split(" ; ")
            elif kind != "#":
                yield pytest.param(kind, rest.split(" ; "), given, id=f"{path.stem}-{number}")


def answer(question, node, facts, seconds=5):
    verdict = afresh(seconds, lambda: questions.with_check(question, node, facts))
    if verdict is not None and verdict.proof is not None:
        steps = list(verdict.proof.walk())
        assert "@" not in " ".join(f"{step.statement} {reason(step)}" for step in steps)
    return verdict


def status(claim, facts, seconds=5):
    verdict = answer(questions.decide, claim, facts, seconds)
    return "undecided" if verdict is None else verdict.status


@pytest.mark.parametrize(("kind", "texts", "given"), list(cases()))
def test_answer(kind, texts, given):
    nodes = read_together([f"${text}$" for text in (*texts, *given)]).nodes
    asked, facts = nodes[: len(texts)], nodes[len(texts) :]
    if kind == "none":
        found = answer(questions.compute, asked[0], facts, 0.5)
        assert found is None or found.value is None
    elif kind == "find":
        found = answer(questions.compute, asked[0], facts)
        assert found.status == "proved", found.reason
        assert not has_operator(found.value)
        assert found.value.ops.isdisjoint(("call", "integral", "limit"))
        if canonical(found.value) != canonical(asked[1]):
            assert status(make("eq", found.value, asked[1]), facts) == "proved", found.value
        assert status(make("eq", asked[0], asked[1] + 1), facts) == "refuted"
    elif kind in ("true", "false"):
        assert status(asked[0], facts) == ("proved" if kind == "true" else "refuted")
    else:
        wrong = {"nottrue": ["proved"], "notfalse": ["refuted"], "open": ["proved", "refuted"]}[kind]
        assert status(asked[0], facts, 0.5) not in wrong
