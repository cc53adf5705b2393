"""Plain notation, for terminals. Scalar formulas can be read back."""

import re
from typing import ClassVar

from symverify.syntax.printing.base import Level, Printer, Text, digits
from symverify.syntax.printing.symbol_names import plain_name
from symverify.syntax.printing.written_shapes import as_written
from symverify.syntax.tree import CONDITIONED_BINDERS, EULER, Node

_NAMES = {"abs": "Abs", "ceil": "ceiling", "mod": "Mod", "root": "real_root", "derivative": "Derivative"}


class Plain(Printer):
    SIGNS: ClassVar = {
        "eq": "=",
        "ne": "!=",
        "lt": "<",
        "le": "<=",
        "gt": ">",
        "ge": ">=",
        "approx": "≈",
        "define": ":=",
        "propto": "∝",
        "sim": "~",
        "sim iid": "~iid",
        "to": "->",
        "to p": "->p",
        "to d": "->d",
        "to a.s.": "->a.s.",
        "in": "in",
        "notin": "not in",
        "subset": "⊆",
        "indep": "⊥",
        "and": "and",
        "or": "or",
        "implies": "=>",
        "iff": "<=>",
        "union": "∪",
        "intersection": "∩",
        "setminus": "\\",
        "cartesian": "×",
        "empty": "{}",
        "given": "|",
        "dots": "...",
        ",": ", ",
        "forall": "for all",
        "exists": "for some",
        "true": "True",
        "false": "False",
    }

    def bracket(self, text: str, pair: str = "()") -> str:
        return pair[0] + text + pair[1]

    def words(self, phrase: str) -> str:
        return phrase

    def applied(self, node: Node) -> Text:
        if node.op in CONDITIONED_BINDERS:
            return Text(f"{node.op.removesuffix('_over')}({self(node.body)} over {self.region(node)})")
        if node.op in ("sum", "product", "integral"):
            return Text(f"{node.op.title()}({self(node.body)}, ({self.listed(node.args[1:])}))")
        name = node.name if node.op in ("law", "order") else "ln" if node.style == "ln" else node.op
        return Text(_NAMES.get(name, name) + self.bracket(self.listed(node.args), "[]" if name == "E" else "()"))

    def _num(self, node: Node) -> str:
        return node.style or digits(node.value.numerator)

    def _sym(self, node: Node) -> str:
        return plain_name(node.name)

    def _mul(self, node: Node) -> Text:
        first, *rest = node.args
        parts = [self(first, Level.OPEN), *(self(factor, Level.PRODUCT) for factor in rest)]
        return Text("*".join(parts), Level.OPEN if as_written(first).op == "div" else Level.PRODUCT)

    def _div(self, node: Node) -> Text:
        return Text(f"{self(node.args[0], Level.OPEN)}/{self(node.args[1], Level.POWER)}", Level.OPEN)

    def _pow(self, node: Node) -> Text:
        if node.args[0] == EULER:
            return Text(f"exp({self(node.args[1])})")
        return Text(f"{self(node.args[0], Level.ATOM)}^{self(node.args[1], Level.ATOM)}", Level.POWER)

    def _not(self, node: Node) -> Text:
        return Text(f"not {self(node.args[0], Level.SETS)}", Level.RELATION)

    def _index(self, node: Node) -> str:
        base, below = self(node.args[0], Level.ATOM), self.listed(node.args[1:])
        if node.name:
            return f"{base}^{self.bracket(below, '()' if node.name == 'super' else '[]')}"
        return f"{base}_{below}" if below.isalnum() else f"{base}[{below}]"

    def _call(self, node: Node) -> str:
        return f"{self(node.args[0], Level.POWER)}({self.listed(node.args[1:])})"

    def _betainc(self, node: Node) -> str:
        return f"betainc({self.listed(node.args[:2])}, 0, {self(node.args[2])})"

    def _transpose(self, node: Node) -> Text:
        return Text(self(node.args[0], Level.ATOM) + "^T", Level.POWER)

    def _limit(self, node: Node) -> str:
        infinite = any(part.name == "oo" for part in node.args[2].walk())
        side = "" if node.name == "+" or infinite else f", '{node.name or '+-'}'"
        return f"Limit({self.listed(node.args)}{side})"

    def _at(self, node: Node) -> str:
        body, x, value = map(self, node.args)
        return f"({body} at {x} = {value})"

    def _zero(self, node: Node) -> str:
        body, x, low, high = map(self, node.args)
        return f"(the {x} in [{low}, {high}] with {body} = 0)"

    def _piecewise(self, node: Node) -> str:
        branches = (f"({self.listed(node.args[i : i + 2])})" for i in range(0, len(node.args), 2))
        return f"Piecewise({', '.join(branches)})"

    def _matrix(self, node: Node) -> str:
        return "[" + ", ".join(f"[{self.listed(row.args)}]" for row in node.args) + "]"

    def _opaque(self, node: Node) -> Text:
        if node.args and "#" not in node.name:
            return Text(f"{node.name}({self.listed(node.args)})")
        text = self.filled(node)
        return text._replace(
            text=re.sub(r"\\(left|right|,)|\\(?:text|operatorname|mathbb)\{([^{}]*)\}", r"\2", text.text)
        )
