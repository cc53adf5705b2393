"""What the reader is told about a note's notation, and what it makes of a display."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from symverify.syntax.errors import FormulaError
from symverify.syntax.tree import INFINITY, ZERO, Node, Span, all_of, sym

Doubt: TypeAlias = Literal[
    "call",  # f(x) was read as a call, not a product
    "product",  # p(1-q) was read as a product, not a call
    "slash",  # how far the denominator of a/bc or a/b·c goes
    "scope",  # how far \log, E, \sum, \prod or d/dx reaches
    "base",  # \log was read as natural; overruled, it has base 2
    "superscript",  # a power or a label: x^i, x^{(n-1)}, A^T, A^c
    "subscript",  # x_{2k} as one index or as two
    "constant",  # e, \pi, \Gamma, B, E, P or O in its usual meaning, not as a plain letter
    "word",  # a run of letters as one name, not a product
    "number",  # 1,250 and 1e-3 as one number
    "bound",  # which variable a binder binds
    "determinant",  # |A| was read as an absolute value
    "dependence",  # dy/dx where y does not mention x; it cannot be overruled
    "gap",  # a row or a space between two terms was read as a product, or between brackets as a row of entries
]
Link: TypeAlias = Literal["", "and", "or", "implies", "iff", "label", "forall", "exists", "for", "if", "where", "since"]
QUALIFIERS = frozenset({"forall", "exists", "for", "if", "where", "since"})


@dataclass(frozen=True, slots=True)
class Guess:
    """A place that has two readings. `name` is the symbol concerned, if there is one."""

    kind: Doubt
    span: Span
    name: str = ""


@dataclass(frozen=True, slots=True)
class Notation:
    """Names as in `sym`, with a final `_` for the subscripted family: `p_` is p_i, and says nothing of p.

    A name in either set loses any usual meaning (e, pi, Gamma, E, P, T). Each guess in `overruled` is taken the
    other way, so a caller can try every reading of the same source. A `literal` formula was written to be checked, so
    `X^0` in it is a power, and a value before a bracket is a factor.
    """

    functions: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()
    overruled: frozenset[Guess] = frozenset()
    literal: bool = False

    def overruling(self, *guesses: Guess) -> Notation:
        return replace(self, overruled=self.overruled.union(guesses))


@dataclass(frozen=True, slots=True)
class Side:
    """A term, or the reason why it was not read. A list, as in `a, b > 0`, is a tuple.

    A side that is missing, as when a display opens with `=`, has an empty span and an error.
    """

    span: Span
    node: Node | None
    error: FormulaError | None = None
    guesses: tuple[Guess, ...] = ()


@dataclass(frozen=True, slots=True)
class Sign:
    r"""A top-level relation sign. `op` and `name` are those of its node; `note` is what `\overset` puts above it.

    `f : A \to B` has the op "maps", and the left side tuple(f, A). A sign with no meaning here (`\ll`, `\mapsto`)
    has the op "opaque". `=:` and `\supset` are named "reversed", and `\succeq` has the op "definite".

    `labels` are the names of its row: "k" for `\label{k}`, and "(3)" for `\tag{3}`. `cites` are the names that stand
    above the sign or in the remarks on its row, and `words` are those remarks.
    """

    op: str
    span: Span
    name: str = ""
    note: str = ""
    labels: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Brace(NamedTuple):
    r"""A term under a brace. `words` is the LaTeX of the label: a `claim` if it is like `= 1`, or else a `label`."""

    span: Span
    term: Node
    words: str
    claim: Node | None = None
    label: Node | None = None


@dataclass(frozen=True, slots=True)
class Statement:
    r"""A chain, with one more side than it has signs. It may have no sign at all.

    `link` says what introduces it: a connective, a label (`H_0:`), or one of the QUALIFIERS, which make it a
    condition on its neighbours and no claim. `\quad i = 1, \dots, n` and `\quad (x > 0)` have the link "for".
    `conditions` holds the qualifiers of this statement, and `words` the prose that stands beside it.
    """

    sides: tuple[Side, ...]
    signs: tuple[Sign, ...] = ()
    link: Link = ""
    words: tuple[str, ...] = ()
    conditions: tuple[Statement, ...] = ()

    @property
    def span(self) -> Span:
        return self.sides[0].span[0], self.sides[-1].span[1]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for sign in self.signs for label in sign.labels))

    def step(self, position: int) -> Node | None:
        """The relation made by one sign, or None if one of its sides was not read."""
        left, right, sign = self.sides[position].node, self.sides[position + 1].node, self.signs[position]
        if left is None or right is None:
            return None
        return relate(sign.op, sign.name, left, right, listed=self.link in QUALIFIERS)

    @property
    def node(self) -> Node | None:
        """The whole chain, without its conditions, or None if any side was not read."""
        if not self.signs:
            return self.sides[0].node
        steps = [step for position in range(len(self.signs)) if (step := self.step(position)) is not None]
        return chain(steps) if len(steps) == len(self.signs) else None


def is_list(node: Node) -> bool:
    """Whether this is `a, b` rather than the point `(a, b)`."""
    return node.op == "tuple" and node.style == "list"


def relate(op: str, name: str, left: Node, right: Node, listed: bool = False) -> Node:
    r"""One relation. `a, b > 0` speaks of each, and `i = 1, \dots, n` is a range, as is any list if `listed`."""
    span = (left.span[0], right.span[1]) if left.span and right.span else None
    if op == "maps":
        return Node(op, (*left.args, right), span=span)
    if op == "eq" and is_list(right) and not is_list(left) and (listed or "dots" in right.ops):
        return Node("in", (left, Node("set", right.args, span=right.span)), style="range", span=span)
    if op != "sim" and is_list(left) and not is_list(right) and "dots" not in left.ops:
        return all_of(relate(op, name, each, right) for each in left.args)
    if op != "sim" and op != "eq" and is_list(right) and "dots" not in right.ops and not is_list(left):
        return all_of(relate(op, name, left, each) for each in right.args)
    if op in ("in", "notin") and right.op == "tuple" and len(right.args) == 2 and not is_list(right):
        right = Node("interval", right.args, "()", span=right.span)
    if op == "indep" and right.op == "given":
        return Node("opaque", (left, right), r"#1 \perp {#2}", span=span)
    if name in ("+", "-"):
        sided = right if INFINITY in right.walk() else Node("opaque", (right,), f"#1^{{{name}}}", span=right.span)
        return Node(op, (left, sided), span=span)
    if op == "in" and right.op == "intersection" and right.args[0].op == "const":
        return all_of(relate(op, name, left, part) for part in right.args)
    if name == "reversed":
        return Node(op, (right, left), style=name, span=span)
    if op == "definite":
        left, right = (right, left) if name.startswith("prec") else (left, right)
        matrix = left if right in (ZERO, sym(r"\mathbf{0}")) else left - right
        kind = "positive semidefinite" if name.endswith("eq") else "positive definite"
        return Node("in", (matrix, Node("text", name=kind)), span=span)
    return Node(op, (left, right), name, span=span)


def chain(steps: list[Node]) -> Node:
    if len(steps) == 1:
        return steps[0]
    return all_of(steps) if any(step.op == "and" for step in steps) else Node("and", tuple(steps), style="chain")
