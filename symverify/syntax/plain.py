"""Plain notation: SymPy's spelling, with `==`, `^`, chains and `in`. It is parsed, never run."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, NoReturn

from symverify.syntax.errors import FormulaError
from symverify.syntax.spelling import CONSTANTS, MISSPELT, MISSPELT_SETS, SpellingError, application
from symverify.syntax.tree import OPERATIONS, Node

MAX_DEPTH = 80
MAX_DIGITS = 4000
MAX_LENGTH = 200_000

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)
    |(?P<name>[^\W\d⁰¹²³⁴⁵⁶⁷⁸⁹][^\W⁰¹²³⁴⁵⁶⁷⁸⁹]*)
    |(?P<text>'[^']*'|"[^"]*")
    |(?P<sign>\*\*|[=!<>:]=|\S))""",
    re.VERBOSE,
)
_ALIASES = {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}
_ALIASES |= {"∈": "in", "&": "and", "|": "or", "~": "not", "∞": "oo", "ℝ": "Reals", "ℤ": "Integers", "ℕ": "Naturals"}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "in": "in", ":=": "define"}
_WORDS = frozenset({"in", "and", "or", "not"})


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def parse(text: str) -> Node:
    """The tree of one formula, or a FormulaError that points at the place."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"the formula is longer than {MAX_LENGTH} characters", text, (0, 1))
    parser = _Parser(text)
    node = parser.disjunction()
    if parser.next.kind != "end":
        parser.unexpected()
    if "call" in node.ops:
        _refuse_products(node, text)
    return node


def _refuse_products(node: Node, text: str) -> None:
    """In p(1 - p) the name is also a number, so it is no function."""
    numbers = {arg for part in node.walk() if part.op in OPERATIONS for arg in part.args}
    for part in node.walk():
        if part.op == "call" and len(part.args) == 2 and part.args[0] in numbers:
            message = f"{part.args[0].name} is used as a number and as a function; a product needs *"
            raise FormulaError(message, text, part.span or (0, 1))


def spell(name: str) -> str:
    """θ is theta, and θ₀ is theta_0."""
    if name.isascii():
        return name
    name = unicodedata.normalize("NFKC", re.sub("(?<![_₀-₉])(?=[₀-₉])", "_", name))
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(name[0], "")):
        letter = greek[2].lower().replace("lamda", "lambda")
        return (letter if greek[1] == "SMALL" else letter.title()) + name[1:]
    return name


def _tokens(source: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(source.rstrip()):
        kind = str(match.lastgroup)
        text = _ALIASES.get(match[kind], match[kind])
        if kind in ("name", "sign") and (kind == "name" or text.isalpha()):
            kind, text = ("sign", text) if text in _WORDS else ("name", spell(text))
        tokens.append(_Token(kind, text, *match.span(str(match.lastgroup))))
    return [*tokens, _Token("end", "", len(source), len(source) + 1)]


class _Parser:
    def __init__(self, source: str) -> None:
        self.source, self.tokens, self.position, self.depth = source, _tokens(source), 0, 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *signs: str) -> str:
        return self.take().text if self.next.kind == "sign" and self.next.text in signs else ""

    def fail(self, message: str, token: _Token | None = None) -> NoReturn:
        token = token or self.next
        raise FormulaError(message, self.source, (token.start, token.end))

    def unexpected(self) -> NoReturn:
        token = self.next
        if token.kind in ("name", "number") or token.text == "(":
            self.fail("an operator is missing here; a product needs *")
        if token.text == "or":
            self.fail("| means 'or'; write Abs(x) for an absolute value")
        self.fail("the formula ends too soon" if token.kind == "end" else f"unexpected {token.text}")

    def node(self, first: _Token, op: str, *args: Node, name: str = "", style: str = "") -> Node:
        return Node(op, args, name, style=style, span=(first.start, self.tokens[self.position - 1].end))

    def nested(self, rule: Callable[[], Node], steps: int = 1) -> Node:
        self.depth += steps
        if self.depth > MAX_DEPTH:
            self.fail(f"the formula is nested more than {MAX_DEPTH} deep")
        node = rule()
        self.depth -= steps
        return node

    def joined(self, word: str, rule: Callable[[], Node]) -> Node:
        first, parts = self.next, [rule()]
        while self.accept(word):
            parts.append(rule())
        return self.node(first, word, *parts) if parts[1:] else parts[0]

    def disjunction(self) -> Node:
        return self.joined("or", lambda: self.joined("and", self.chain))

    def chain(self) -> Node:
        if self.accept("not"):
            return self.node(self.tokens[self.position - 1], "not", self.nested(self.chain))
        opening = first = self.next
        left, links = self.sum(), []
        while sign := self.accept(*_RELATIONS):
            start, right = self.next, self.sum()
            links.append(self.node(first, _RELATIONS[sign], left, right))
            first, left = start, right
        return self.node(opening, "and", *links, style="chain") if links[1:] else links[0] if links else left

    def sum(self) -> Node:
        first, terms = self.next, [self.product()]
        while sign := self.accept("+", "-"):
            token, term = self.tokens[self.position - 1], self.product()
            terms.append(term if sign == "+" else self.node(token, "neg", term))
        return self.node(first, "add", *terms) if terms[1:] else terms[0]

    def product(self) -> Node:
        first = self.next
        if sign := self.accept("+", "-"):
            term = self.nested(self.product)
            return term if sign == "+" else self.node(first, "neg", term)
        factors, divisions = [self.power()], 0
        while sign := self.accept("*", "/"):
            factor = self.nested(self.signed, divisions)
            if sign == "*":
                factors.append(factor)
            else:
                top = self.node(first, "mul", *factors) if factors[1:] else factors[0]
                factors, divisions = [self.node(first, "div", top, factor)], divisions + 1
        return self.node(first, "mul", *factors) if factors[1:] else factors[0]

    def signed(self) -> Node:
        first = self.next
        if sign := self.accept("+", "-"):
            term = self.nested(self.signed)
            return term if sign == "+" else self.node(first, "neg", term)
        return self.power()

    def power(self) -> Node:
        first, base = self.next, self.primary()
        if self.accept("!"):
            base = self.node(first, "factorial", base)
        if self.next.kind == "power":
            token = self.take()
            digits = unicodedata.normalize("NFKC", token.text)
            size = self.number(token._replace(text=digits.lstrip("−")))
            return self.node(first, "pow", base, -size if digits.startswith("−") else size)
        if not self.accept("^"):
            return base
        if self.next.text == "{":
            self.fail("an exponent goes in round brackets; for LaTeX, put the formula between $ signs")
        return self.node(first, "pow", base, self.nested(self.signed))

    def number(self, token: _Token) -> Node:
        exponent = token.text.lower().partition("e")[2]
        if len(token.text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            self.fail(f"a number may have at most {MAX_DIGITS} digits", token)
        style = "" if exponent else token.text
        return Node("num", value=Fraction(token.text), style=style, span=(token.start, token.end))

    def items(self, *closers: str) -> tuple[list[Node], str]:
        opening, items = self.tokens[self.position - 1], [self.nested(self.disjunction)]
        while self.accept(","):
            items.append(self.nested(self.disjunction))
        if not (closer := self.accept(*closers)):
            if self.next.kind == "end":
                self.fail("this bracket is never closed", opening)
            self.unexpected()
        return items, closer

    def primary(self) -> Node:
        first = self.next
        if first.kind == "number":
            return self.number(self.take())
        if first.kind == "text":
            return self.node(first, "text", name=self.take().text[1:-1])
        if first.kind == "name":
            return self.named(self.take())
        if self.accept("{"):
            return self.node(first, "set", *self.items("}")[0])
        if not (opener := self.accept("(", "[")):
            self.unexpected()
        after_in = self.position > 1 and self.tokens[self.position - 2].text == "in"
        items, closer = self.items(")", "]")
        if len(items) == 2 and (after_in or opener + closer != "()"):
            return self.node(first, "interval", *items, name=opener + closer)
        if opener + closer not in ("()", "[]"):
            self.fail("the brackets do not match", self.tokens[self.position - 1])
        return self.node(first, "tuple", *items) if items[1:] else items[0]

    def named(self, first: _Token) -> Node:
        name = first.text
        if not (opener := self.accept("(", "[")):
            if name in CONSTANTS:
                return self.node(first, "const", name=CONSTANTS[name])
            after_in = self.position > 1 and self.tokens[self.position - 2].text == "in"
            if meant := MISSPELT.get(name) or (after_in and MISSPELT_SETS.get(name)):
                self.fail(f"{name} is not known here: write {meant}", first)
            return self.node(first, "sym", name=name)
        head = Node("sym", name=name, span=(first.start, first.end))
        items = self.items(")" if opener == "(" else "]")[0]
        try:
            known = application(name, items) if opener == "(" or name in ("E", "P", "Var", "Cov") else None
        except SpellingError as error:
            self.fail(str(error), first)
        if known is None:
            return self.node(first, "call" if opener == "(" else "index", head, *items)
        return Node(known.op, known.args, known.name, known.value, known.style, self.node(first, "").span)
