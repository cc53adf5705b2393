"""The equation that a value is given as the solution of: "setting f'(x) = 0 gives x^* = 2"."""

from collections.abc import Iterator, Sequence

from symverify.notes.context.lines import Line
from symverify.notes.names import FOREIGN, is_derivative, is_variable, mentions, undecorated
from symverify.notes.prose.grammar import Mood, pattern
from symverify.notes.tasks import Posed
from symverify.syntax.tree import INEQUALITIES, Node, make

_SOLUTION = pattern(r"\b(?:solution|solv|roots?\b)")
_STATIONARY = pattern(r"\b(?:vanish|zero|to 0|stationary|critical|(?:min|max)imi[sz]e[rd]|(?:min|max|opt)imum)")
_EQUALITY = pattern(r"\bequality\b")
_SINGLED_OUT = pattern(r"\b(?:unique|only|positive|negative|larger|smaller|(?:min|max)im)")


def solved_by(link: Node, mood: Mood, words: str, recent: Sequence[Line]) -> tuple[Posed, Line] | None:
    """`words` are those of the sentence up to the link, and `recent` the last lines, the latest first."""
    name, value = link.args
    if link.op != "eq" or not is_variable(name) or mood in (Mood.DEFINE, Mood.SUPPOSE, Mood.CHOOSE, Mood.WHERE):
        return None
    unknowns = [x for x in dict.fromkeys((name, undecorated(name))) if not mentions(value, x)]
    for line in recent:
        for equation in _offered(line, mood, words):
            for x in unknowns:
                if mentions(equation, x) and equation.args[0] != x:
                    return Posed(equation, x, bool(_SINGLED_OUT.search(words))), line
    return None


def _offered(line: Line, mood: Mood, words: str) -> Iterator[Node]:
    relation = line.formula
    if not relation.ops.isdisjoint(FOREIGN):
        return
    if relation.op in INEQUALITIES and _EQUALITY.search(words):
        yield make("eq", *relation.args)
    elif relation.op == "eq" and is_derivative(relation.args[0]) and relation.args[1].free:
        yield from [make("eq", relation.args[1], 0)] * bool(_STATIONARY.search(words))
    elif relation.op == "eq" and line.posed and (mood is Mood.ASSERT or _SOLUTION.search(words)):
        yield relation
