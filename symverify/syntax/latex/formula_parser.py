"""The parser, with the rules for what is read without regard to precedence."""

from collections.abc import Sequence

from symverify.syntax.latex import atoms, binders, law_names, scripted_names
from symverify.syntax.latex.formula_tokens import Token
from symverify.syntax.latex.parser import Parser
from symverify.syntax.tree import Node


class FormulaParser(Parser):
    def primary(self) -> Node:
        start = self.next.start
        node = scripted_names.named(self) if self.next.kind == "name" else atoms.atom(self)
        return scripted_names.postfixed(self, node, start) if self.next.kind in ("^", "_", "'", "!", "%") else node

    def law(self) -> Node | None:
        return law_names.law(self)

    def quantified(self, tokens: Sequence[Token], place: Token) -> Node | None:
        return binders.quantified(self, tokens, place)

    def evaluated(self, body: Node, bar: Token) -> Node:
        return binders.evaluated(self, body, bar)

    def set_builder(self, group: Token) -> Node | None:
        return binders.set_builder(self, group)
