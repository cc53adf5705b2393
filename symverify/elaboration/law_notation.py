"""How a density or masses are stated, and the customary names of what is derived from a law."""

import re
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.parts import free_in
from symverify.elaboration.symbols import operands
from symverify.syntax.tree import TRUE, Node, conjuncts, make, sym

_SUBSCRIPTED = re.compile(r"([fpFMG])_([A-Z])")
OF_A_PARAMETER = ("MLE", "MoM", "Fisher", "Score")
OF_A_MODEL = (*OF_A_PARAMETER, "KL")
_OF_A_VARIABLE = ("H", "I", "SD", "median", "mode", "Law")
INVERSE = "#1^{-1}(#2)"


class Statement(NamedTuple):
    """A density, masses or a distribution function (`kind` is f, P or F), as it was written."""

    kind: str
    names: tuple[Node, ...]
    points: tuple[Node, ...]
    given: tuple[tuple[Node, Node], ...]
    formula: Node
    support: Node | None

    @property
    def is_formula(self) -> bool:
        """Whether it covers a range of values, and so is meant as the whole law."""
        return any(x.op == "sym" for x in self.points)


def named_term(name: str, *arguments: Node) -> Node:
    """Such as H(X) or MLE(theta)."""
    return make("call", sym(name), *arguments)


def head_of(call: Node) -> tuple[str, tuple[Node, ...]]:
    """The letter and the subscripts of f_X(x). Those of H(X) are H and none."""
    head = call.args[0]
    if head.op == "sym" and (found := _SUBSCRIPTED.fullmatch(head.name)):
        return found[1], (sym(found[2]),)
    return (head.args[0].name, head.args[1:]) if head.op == "index" else (head.name, ())


def split_given(items: tuple[Node, ...]) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What stands before a bar, and what stands after it."""
    if not items or items[-1].op != "given":
        return items, ()
    return (*items[:-1], items[-1].args[0]), items[-1].args[1:]


def is_variable(node: Node) -> bool:
    """X, X_1, or the X_n of a sequence of laws."""
    place = node.args[1] if node.op == "index" and len(node.args) == 2 else None
    return node.op == "sym" or (place is not None and (place.op == "num" or place == sym("n")))


def statement_of(fact: Node) -> Statement | None:
    support = fact.args[0] if fact.op == "implies" else fact.condition if fact.op == "forall" else None
    equation = fact.args[1] if fact.op == "implies" else fact.body if fact.op == "forall" else fact
    if equation.op not in ("eq", "define") or (left := equation.args[0]).op not in ("call", "P"):
        return None
    if left.op == "call":
        kind, subscripts = head_of(left)
        (names, parents), (points, values) = split_given(subscripts), split_given(left.args[1:])
        if kind not in ("f", "p", "F") or not names or (len(names), len(parents)) != (len(points), len(values)):
            return None
        kind, given = kind.replace("p", "P"), tuple(zip(parents, values, strict=True))
        # The subscript of f_n(x) = n x is a parameter.
        if free_in(equation.args[1], support or TRUE) & {*names} - {*points}:
            return None
        if support is None and not any(name.name[:1].isupper() or name.name[1:] or name.args for name in names):
            return None
    else:
        events, conditions = operands(left)
        parts, sources = conjuncts(*events), conjuncts(*conditions)
        if any(part.op != "eq" for part in parts) or any(part.op not in ("eq", "sym") for part in sources):
            return None
        kind, names, points = "P", tuple(part.args[0] for part in parts), tuple(part.args[1] for part in parts)
        given = tuple((part.args[0], part.args[1]) if part.args else (part, part) for part in sources)
    is_plain = all(map(is_variable, (*names, *(name for name, _ in given))))
    is_plain &= all(x.op == "sym" or canonical(x).op == "num" for _, x in given)
    is_plain &= all(x.op == "sym" or (kind == "P" and canonical(x).op == "num") for x in points)
    return Statement(kind, names, points, given, equation.args[1], support) if is_plain else None


def is_statistical_term(node: Node, random: frozenset[Node]) -> bool:
    """MLE(theta), KL(P || Q), or one of H(X), f_X(x), X_(k) and their like for a random X."""
    if node.op == "index":
        return node.args[0] in random and node.args[1].name == "(#1)"
    if node.op != "call" and node.name != INVERSE:
        return False
    kind, subscripts = head_of(node)
    if subscripts:
        return kind in ("f", "p", "F", "M", "G") and not random.isdisjoint(free_in(*subscripts))
    if kind in OF_A_MODEL:
        return bool(random) or "law" in node.ops or (kind == "KL" and all(a.op == "call" for a in node.args[1:]))
    return kind in _OF_A_VARIABLE and not random.isdisjoint(node.free)
