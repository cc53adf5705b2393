"""A proof as indented lines of plain text."""

from collections.abc import Iterator

from symverify.core.proof import Proof
from symverify.solutions.passages import Passage, passage
from symverify.syntax.printer import plain

_DEEPEST = 6


def proof_lines(proof: Proof, depth: int = 1) -> Iterator[str]:
    return _lines(passage(proof), depth)


def _lines(step: Passage, depth: int) -> Iterator[str]:
    given = f"given {', '.join(map(plain, step.given))}, " if step.given else ""
    cited = f" [{step.cites}]" if step.cites else ""
    yield f"{'  ' * depth}{given}{plain(step.statement)}: {step.reason}{cited}"
    if depth < _DEEPEST:
        for premise in step.premises:
            yield from _lines(premise, depth + 1)
    elif step.premises:
        yield f"{'  ' * (depth + 1)}..."
