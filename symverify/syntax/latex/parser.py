"""Precedence parsing, from lists and relations down to factors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NoReturn

from symverify.syntax.errors import FormulaError, UnpairedBracket
from symverify.syntax.latex.display_data import Doubt, Guess, Notation, chain, is_list, relate
from symverify.syntax.latex.ellipses import close_ellipsis
from symverify.syntax.latex.formula_tokens import MAX_DEPTH, OPERANDS, Token, holds, split
from symverify.syntax.latex.relation_signs import sign_of
from symverify.syntax.tree import CONNECTIVES, RELATIONS, Node, all_of

_END = Token("end", "", 0, 0)
_FORMULAS = RELATIONS | CONNECTIVES


class Parser(ABC):
    """A cursor over one list of tokens. `within` moves it into a group and back."""

    def __init__(self, source: str, notation: Notation, usage: Callable[[], dict[str, str]]) -> None:
        self.source, self.notation, self.usage = source, notation, usage
        self.guesses: dict[Guess, None] = {}
        self.defined: Token | None = None  # The last token of what stands before a `:=`.
        self.tokens: Sequence[Token] = (_END,)
        self.at = self.depth = self.integrals = 0
        self.patience = 20 * len(source) + 100

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def peek(self, distance: int) -> Token:
        return self.tokens[min(self.at + distance, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def node(self, op: str, args: Sequence[Node], start: int, name: str = "", style: str = "") -> Node:
        """A node that runs from `start` to the last token taken."""
        return Node(op, tuple(args), name, style=style, span=(start, self.tokens[self.at - 1].end))

    def fail(self, message: str, token: Token) -> NoReturn:
        raise FormulaError(message, self.source, (token.start, token.end))

    def unexpected(self) -> NoReturn:
        token = self.next
        if token.kind == "end":
            self.fail("a term is missing after this", self.tokens[self.at - 1])
        if token.kind == "bad":
            self.fail(token.text, token)
        typed = self.source[token.start : token.end]
        if token.kind in ("open", "close", "bar"):
            raise UnpairedBracket(f"{typed} has no partner", self.source, (token.start, token.end))
        self.fail(f"{typed[:40]} was not expected here", token)

    def guess(self, kind: Doubt, token: Token, name: str = "") -> bool:
        """Record a doubtful reading, and say whether it stands."""
        guess = Guess(kind, (token.start, token.end), name)
        self.guesses[guess] = None
        return guess not in self.notation.overruled

    def within(self, tokens: Sequence[Token], place: Token, rule: Callable[[Parser], Node] | None = None) -> Node:
        """All of the tokens, read by the rule. `place` is blamed if there are none."""
        if not tokens:
            self.fail("a term is missing here", place)
        outer = self.tokens, self.at, self.integrals
        self.tokens, self.at, self.integrals = (*tokens, _END), 0, 0
        if len(tokens) == 1 and tokens[0].kind in ("name", "num") and rule in _OF_TERMS:
            rule = Parser.factor  # Every one of these rules would come down to this.
        try:
            node = (rule or Parser.sets)(self)
            if self.next is not _END:
                self.unexpected()
        finally:
            self.tokens, self.at, self.integrals = outer
        return node

    def items(self, tokens: Sequence[Token], place: Token) -> list[Node]:
        """Terms or formulas between commas and semicolons."""
        if (quantified := self.quantified(tokens, place)) is not None:
            return [quantified]
        return [self.within(piece, place, Parser.formula) for piece in split(tokens, ",;")]

    def conditions(self, tokens: Sequence[Token], place: Token) -> list[Node]:
        """Formulas between commas, where `a, b > 0` and `i = 1, 2` are one each."""
        if (quantified := self.quantified(tokens, place)) is not None:
            return [quantified]
        pieces: list[list[Token]] = []
        related = holds(tokens, "sign")
        for piece in split(tokens, ",;"):
            if pieces and related and _is_one_list(pieces[-1], piece):
                pieces[-1] += [Token(",", ",", place.start, place.end), *piece]
            else:
                pieces.append(piece)
        return [self.within(piece, place, Parser.formula) for piece in pieces]

    def formula(self) -> Node:
        left = self.connected("or")
        if self.next.kind == "link" and self.next.text in ("implies", "iff"):
            op = self.take().text
            return self.node(op, (left, self.deeper(Parser.formula)), _start(left))
        return left

    def connected(self, op: str) -> Node:
        parts = [self.connected("and") if op == "or" else self.relation()]
        while self.next.kind in ("wedge", "text") and self.next.text == op:
            self.take()
            parts.append(self.connected("and") if op == "or" else self.relation())
        if len(parts) == 1:
            return parts[0]
        if all(part.op in _FORMULAS for part in parts):
            return self.node(op, parts, _start(parts[0]))
        return infix(self, rf"\text{{ {op} }}", parts)

    def relation(self) -> Node:
        if self.next.kind == "not":
            start = self.take().start
            return self.node("not", (self.deeper(Parser.relation),), start)
        left = self.listing()
        steps = []
        while self.next.kind == "sign":
            sign = sign_of(self.take())
            right = self.right_of(sign.op, sign.name)
            steps.append(relate(sign.op, sign.name, left, right, listed=True))
            left = right
        return chain(steps) if steps else left

    def right_of(self, op: str, name: str) -> Node:
        """The side after a sign, which may call for a law."""
        return (self.law() if op == "sim" or name in ("d", r"#1 \rightsquigarrow #2") else None) or self.side()

    def listing(self) -> Node:
        parts = [self.sets()]
        while self.next.kind == "," or (parts[-1].op == "dots" and self.next.kind in OPERANDS):
            self.at += self.next.kind == ","
            parts.append(self.sets())
        return parts[0] if len(parts) == 1 else self.node("tuple", parts, _start(parts[0]), style="list")

    def side(self) -> Node:
        """One side of a top-level sign, which may be conditioned: `Y | X`."""
        node = self.listing()
        if self.next.kind == "property":
            return self._properties(node)
        if self.next.kind == "mid":
            self.take()
            given = self.listing()
            return self.node("given", (node, *(given.args if is_list(given) else (given,))), _start(node))
        if self.next.kind == "wedge":
            return infix(self, rf"\l{self.take().text}", (node, self.deeper(Parser.side)))
        return node

    def _properties(self, subjects: Node) -> Node:
        found = []
        while self.next.kind == "property":
            token = self.take()
            parameters = [self.within(token.items, token)] if token.items else []
            for subject in subjects.args if is_list(subjects) and "dots" not in subjects.ops else (subjects,):
                found.append(self.node("property", (subject, *parameters), _start(subjects), token.text))
        return all_of(found)

    def sets(self) -> Node:
        node, length = self.sum(), 0
        while self.next.kind == "setop":
            op, right, length = self.take().text, self.sum(), self.longer(length)
            joined = node.op == op != "setminus" and node.style == "joined"
            node = self.node(op, (*(node.args if joined else (node,)), right), _start(node), style="joined")
        return node

    def sum(self) -> Node:
        start = self.next.start
        terms = [self.signed()]
        if self.next.kind in ("+", "-") and self.peek(1) is _END and self.depth:  # a limit from one side, f(x-)
            return self.node("opaque", terms, start, f"#1{self.take().text}")
        while self.next.kind in ("+", "-", "pm"):
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else close_ellipsis(self.node("add", terms, start))

    def signed(self, rule: Callable[[Parser], Node] | None = None) -> Node:
        if self.next.kind not in ("+", "-", "pm"):
            return (rule or Parser.term)(self)
        sign = self.take()
        if self.at == 1 and self.next is _END and self.depth:
            return self.node("text", (), sign.start, sign.text)  # The outcome of a test, as in P(ill | +).
        operand = self.deeper(lambda parser: parser.signed(rule))
        if sign.kind == "pm":
            return self.node("opaque", (operand,), sign.start, f"{sign.text} #1")
        return self.node("neg", (operand,), sign.start) if sign.kind == "-" else operand

    def term(self, evaluates: bool = True) -> Node:
        """Products and quotients, from left to right. A bar with limits is left alone unless it `evaluates`."""
        start = self.next.start
        factors, style, length = [self.factor()], "", 0
        while True:
            token = self.next
            if self.starts_factor():
                factors.append(self.factor())
            elif token.kind == "times":
                style = self.take().text
                if not (self.next.kind == "times" and self.next.text == style):  # The sign is repeated on a new row.
                    factors.append(self.signed(Parser.factor))
            elif token.kind in ("/", "mod", "binary") or (evaluates and self._at_evaluation()):
                left, length = self._product(factors, start, style), self.longer(length)
                factors, style = [self._operation(left, start)], ""
            else:
                return self._product(factors, start, style)

    def _at_evaluation(self) -> bool:
        return self.next.kind == "mid" and self.next.text == "|" and self.peek(1).kind in ("_", "^")

    def _operation(self, left: Node, start: int) -> Node:
        token = self.take()
        if token.kind == "mid":
            if start > self.tokens[0].end and not self.guess("scope", token):
                self.fail("it is not clear how much is evaluated here: add brackets", token)
            return self.evaluated(left, token)
        if token.kind == "binary":
            return infix(self, token.text, (left, self.juxtaposed()))
        if token.kind == "mod":
            return self.node("mod", (left, self.juxtaposed()), start)
        return self.node("div", (left, self._denominator(left, token)), start, style="slash")

    def _denominator(self, numerator: Node, slash: Token) -> Node:
        r"""`a/bc` and `1/2n` divide by both, but `1/2 x` is x/2 and `n/2 \log x` is (n/2) log x."""
        first = self.signed(Parser.factor)
        if self.next.kind == "times" and not self.guess("slash", slash, "times"):
            self.take()
            return self.node("mul", (first, *_factors(self.juxtaposed())), _start(first))
        if not self.starts_factor():
            return first
        joined = self.next.kind != "op" and not self.next.spaced
        if numerator.op == first.op == "num":
            joined &= self.next.kind == "name" and self.next.start == self.peek(-1).end and self.peek(1).kind != "^"
        if joined != self.guess("slash", slash):
            return first
        return self.node("mul", (first, *_factors(self.juxtaposed())), _start(first))

    def juxtaposed(self, stop: Callable[[Token], bool] = lambda token: False) -> Node:
        start = self.next.start
        factors = [self.factor()]
        while self.starts_factor() and not stop(self.next):
            factors.append(self.factor())
        return self._product(factors, start, "")

    def _product(self, factors: list[Node], start: int, style: str) -> Node:
        if len(factors) == 1:
            return factors[0]
        if style == "times" and any(map(_is_set, factors)):
            return self.node("cartesian", factors, start)
        return close_ellipsis(self.node("mul", factors, start, style=style))

    def starts_factor(self) -> bool:
        token = self.next
        if token.kind not in OPERANDS or (token.kind == "text" and token.text in ("and", "or")):
            return False
        return not (self.integrals and is_differential(self.tokens, self.at))

    def factor(self) -> Node:
        self.depth = self.longer(self.depth)
        self.patience -= 1
        if self.patience < 0:
            self.fail("this has too many readings: add brackets", self.tokens[0])
        node = self.primary()
        self.depth -= 1
        return node

    def deeper(self, rule: Callable[[Parser], Node]) -> Node:
        self.depth = self.longer(self.depth)
        node = rule(self)
        self.depth -= 1
        return node

    def longer(self, length: int) -> int:
        """One more link in something that deepens the tree."""
        if length >= MAX_DEPTH:
            self.fail(f"a formula may be nested at most {MAX_DEPTH} deep", self.tokens[self.at - 1])
        return length + 1

    @abstractmethod
    def primary(self) -> Node:
        """A name, a number, a group or an operator, with its scripts."""

    @abstractmethod
    def law(self) -> Node | None: ...

    @abstractmethod
    def quantified(self, tokens: Sequence[Token], place: Token) -> Node | None: ...

    @abstractmethod
    def evaluated(self, body: Node, bar: Token) -> Node: ...

    @abstractmethod
    def set_builder(self, group: Token) -> Node | None: ...


_OF_TERMS = (None, Parser.formula, Parser.side, Parser.listing)


def _is_one_list(before: Sequence[Token], after: Sequence[Token]) -> bool:
    if not holds(before, "sign"):
        return all(token.text != "eq" for token in after)
    return not holds(after, "sign") and (holds(after[:1], "num", "dots") or holds(before, "dots"))


def _start(node: Node) -> int:
    return node.span[0] if node.span else _start(node.args[0])


def _factors(node: Node) -> Sequence[Node]:
    return node.args if node.op == "mul" else (node,)


def _is_set(node: Node) -> bool:
    if node.op in ("pow", "index"):
        return _is_set(node.args[0])
    named = node.op == "sym" and (node.name.startswith(r"\mathcal") or node.name in ("Theta", "Omega"))
    return named or node.op in ("interval", "set") or (node.op == "const" and node.name[0].isupper())


def slots(first: int, last: int, separator: str = ", ") -> str:
    """Places for the arguments in the name of an opaque node."""
    return separator.join(f"#{i}" for i in range(first, last + 1))


def infix(parser: Parser, sign: str, parts: Sequence[Node]) -> Node:
    span = (parts[0].span[0], parts[-1].span[1]) if parts[0].span and parts[-1].span else None
    return Node("opaque", tuple(parts), slots(1, len(parts), f" {sign} "), span=span)


def is_differential(tokens: Sequence[Token], position: int) -> bool:
    following = tokens[position + 1 : position + 2]
    if tokens[position].text == r"\mathrm{d}":
        return holds(following, "name", "group")
    return tokens[position].kind == "name" and tokens[position].text == "d" and holds(following, "name")
