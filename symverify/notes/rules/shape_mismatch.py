"""Vectors and matrices whose shapes were just declared are added or multiplied, and the shapes do not fit."""

from collections.abc import Iterator

from symverify.elaboration.typed_problem import elaborate
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.syntax.printer import latex
from symverify.syntax.tree import REALS, ZERO, Node, conjuncts

_ALGEBRA = frozenset({"sym", "num", "add", "neg", "mul", "transpose", "eq"})


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    statements = [statement for statement in passage.statements if statement.signs and statement.signs[0].op != "in"]
    shapes = (
        _declared([*neighbours.before(12)[::-1], *neighbours.in_sentence(), passage], passage.heading)
        if statements
        else {}
    )
    for statement in statements if len(shapes) > 1 else ():
        for side in statement.sides:
            for term in _known(side.node or ZERO, shapes):
                facts = tuple(fact for name, fact in shapes.items() if name in term.free)
                if misfit := elaborate(term, facts).misfit:
                    declared = " and ".join(latex(fact) for fact in facts if fact.args[0] in misfit.free)
                    yield Fault(
                        (term.span or side.span)[0], f"the shapes in {latex(misfit)} do not fit, with {declared}"
                    )


def _declared(passages: list[Passage], heading: str) -> dict[Node, Node]:
    """The latest word on each symbol. Any other membership, such as x in S, ends a shape."""
    near = (passage for passage in passages if passage.heading == heading and r"\in" in passage.formula.text)
    facts = conjuncts(*filter(None, (statement.node for passage in near for statement in passage.statements)))
    latest = {fact.args[0]: fact for fact in facts if fact.op == "in" and fact.args[0].op == "sym"}
    return {name: fact for name, fact in latest.items() if fact.args[1].op == "pow" and fact.args[1].args[0] == REALS}


def _known(node: Node, shapes: dict[Node, Node]) -> Iterator[Node]:
    """The largest terms in two or more declared symbols and no others."""
    if node.ops <= _ALGEBRA and len(node.free) > 1 and node.free <= shapes.keys():
        yield node
    elif not node.bound:
        yield from (term for arg in node.args for term in _known(arg, shapes))
