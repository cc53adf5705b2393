"""How a method gives up."""

from symverify.core.proof import Phrase
from symverify.syntax.tree import Node


class NoMethod(Exception):
    """This method cannot go on, which says nothing about the answer. The arguments say why, as those of `say` do."""

    reason = Phrase("no closed form was found")

    def __init__(self, template: str = "", *terms: Node | str) -> None:
        if template:
            self.reason = Phrase(template, terms)


class Uncovered(NoMethod):
    """A theory has no rule for this part of a claim."""

    def __init__(self, part: Node) -> None:
        super().__init__("there is no rule for {}", part)
        self.part = part
