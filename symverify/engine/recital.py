"""A proof as indented lines of plain text."""

from collections.abc import Iterator

from symverify.core.proof import Proof
from symverify.syntax.printer import plain

_DEEPEST = 6


def proof_lines(proof: Proof, depth: int = 1) -> Iterator[str]:
    given = f"given {', '.join(map(plain, proof.given))}, " if proof.given else ""
    cited = f" [{proof.rests_on}]" if proof.rests_on else ""
    yield f"{'  ' * depth}{given}{plain(proof.statement)}: {proof.reason}{cited}"
    if depth < _DEEPEST:
        for premise in proof.premises:
            yield from proof_lines(premise, depth + 1)
    elif proof.premises:
        yield f"{'  ' * (depth + 1)}..."
