"""Numbers, brackets, fractions and tables."""

from __future__ import annotations

import re
from collections.abc import Callable

from symverify.syntax.latex import argument_lists, binders, calculus, cases_and_matrices, operators
from symverify.syntax.latex.characters import value_of
from symverify.syntax.latex.decorations import bare
from symverify.syntax.latex.formula_tokens import OPERANDS, Token, holds, spelt
from symverify.syntax.latex.parser import Parser, slots
from symverify.syntax.tree import COMPARISONS, INFINITY, INTEGERS, ZERO, Node, make

_EXPONENT = re.compile(r"[eE]([-+]?[0-9]{1,3})(?![0-9.])")
_BIG = {"union": r"\bigcup", "intersection": r"\bigcap", "forall": r"\forall", "exists": r"\exists"}
_FENCES = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}


def text_name(phrase: str) -> str:
    return r"\text{" + re.sub(r"\\[a-zA-Z]+|[\\{}$^_#%&~]", "", phrase) + "}"


def atom(parser: Parser) -> Node:
    token = parser.next
    if token.kind in ("times", "mark") and parser.peek(1).kind == "end" and parser.at == 0:
        return parser.node("opaque", (), parser.take().start, r"\cdot" if token.text != r"\bullet" else token.text)
    if token.kind in ("setop", "link") and parser.peek(1).kind == "_" and token.text in _BIG:
        return binders.unknown(parser, parser.take(), _BIG[token.text], *argument_lists.scripts(parser))
    if token.kind not in _READERS:
        parser.unexpected()
    return _READERS[token.kind](parser, parser.take())


def _number(parser: Parser, token: Token) -> Node:
    digits, following = token.text, parser.next
    if following.kind == "num":
        parser.fail("two numbers stand side by side", following)
    if (
        digits == "1"
        and following.kind in ("_", "group")
        and not following.spaced
        and (indicator := operators.indicator(parser, token))
    ):
        return indicator
    if token.note.count(",") == 1 and "." not in digits and not token.note.endswith("000"):
        digits = digits if parser.guess("number", token) else f"{digits[:-3]}.{digits[-3:]}"
    value = value_of(digits)
    if following.kind == "%":
        return Node("num", value=value / 100, style=digits + "%", span=(token.start, parser.take().end))
    node = Node("num", value=value, style=digits, span=(token.start, token.end))
    if "." in digits and following.kind == "dots":
        parser.take()
        return parser.node("opaque", (node,), token.start, r"#1\ldots")
    if following.kind == "accent" and "." in digits:
        parser.fail("a repeating decimal is not read", following)
    if following.kind == "text" and parser.starts_factor():  # A unit: 1 foot is 12 inches.
        return parser.node("opaque", (node,), token.start, "#1 " + text_name(" " + parser.take().text))
    if following.kind == "frac" and _is_mixed(token, following):
        alone = parser.peek(1).kind not in OPERANDS
        if alone == parser.guess("number", following):
            return parser.node("add", (node, atom(parser)), token.start)
    return _scientific(parser, token, node) if following.text in ("e", "E") else node


def _is_mixed(whole: Token, fraction: Token) -> bool:
    parts = [part[0].text for part in fraction.parts if len(part) == 1 and part[0].text.isdecimal()]
    return whole.text.isdecimal() and len(parts) == 2 and not fraction.spaced and int(parts[0]) < int(parts[1])


def _scientific(parser: Parser, token: Token, mantissa: Node) -> Node:
    """`1e-3` is a number, and `2e-1` is more likely 2e - 1."""
    match = _EXPONENT.match(parser.source, token.end)
    if not match or (token.text == "1" or "." in token.text or len(match[1]) > 2) != parser.guess("number", token):
        return mantissa
    while parser.next.kind != "end" and parser.next.end <= match.end():
        parser.take()
    power = make("pow", 10, int(match[1]))
    return parser.node("mul", (mantissa, power), token.start, style="times")


def _constant(parser: Parser, token: Token) -> Node:
    r"""With a script, a set of numbers may be cut off below: `\mathbb{Z}_{\ge 2}`, `\mathbb{N}_0`, `\mathbb{R}_+`."""
    node, script = parser.node("const", (), token.start, token.text), parser.next
    if token.text == "oo" or script.kind not in ("_", "^") or parser.peek(1).kind in ("_", "^"):
        return node
    low, bound = ZERO, spelt(script.items[:1])
    if bound in ("gt", "ge"):
        low, closed = parser.within(script.items[1:], script), bound == "ge"
    elif spelt(script.items) == "+":
        closed = not parser.guess("constant", script, token.text)
    elif (token.text, script.kind, spelt(script.items)) == ("Naturals", "_", "0"):
        closed = True
    else:
        return node
    parser.take()
    ray = parser.node("interval", (low, INFINITY), token.start, "[)" if closed else "()")
    if token.text == "Reals":
        return ray
    whole = INTEGERS if token.text == "Naturals" and low.op == "num" else node
    return parser.node("intersection", (whole, ray), token.start)


def _fraction(parser: Parser, token: Token) -> Node:
    if token.kind == "frac" and (derivative := calculus.leibniz(parser, token)) is not None:
        return derivative
    if token.kind == "binom" and holds(token.parts[1], ",", ";"):
        parts = [parser.within(token.parts[0], token), *parser.items(token.parts[1], token)]
        return parser.node("opaque", parts, token.start, rf"\binom{{#1}}{{{slots(2, len(parts))}}}")
    parts = [parser.within(part, token) for part in token.parts]
    return parser.node("div" if token.kind == "frac" else "binomial", parts, token.start, style=token.text)


def _root(parser: Parser, token: Token) -> Node:
    degree, body = token.parts
    parts = [parser.within(part, token) for part in ((body, degree) if degree else (body,))]
    return parser.node("root" if degree else "sqrt", parts, token.start)


def _accent(parser: Parser, token: Token) -> Node:
    accent = {r"\hat": r"\widehat", r"\bar": r"\overline", r"\tilde": r"\widetilde"}.get(token.text, token.text)
    return parser.node("opaque", (argument_lists.contents(parser, token),), token.start, accent + "{#1}")


def _text(parser: Parser, token: Token) -> Node:
    if token.text == r"\#" and parser.starts_factor():
        return parser.node("opaque", (parser.factor(),), token.start, r"\operatorname{card} #1")
    name = token.text if token.text.isalpha() and len(token.text) > 1 else text_name(token.text)
    node = parser.node("sym", (), token.start, name)
    if parser.next.is_group("()", "[]") and not parser.next.spaced:
        return parser.node("call", (node, *argument_lists.arguments(parser, parser.take())), token.start)
    return node


def _group(parser: Parser, token: Token) -> Node:
    brackets, items = token.text, token.items
    if brackets == "{}":
        return _braces(parser, token)
    if brackets == "‖‖":
        return _norm(parser, token)
    if brackets in _FENCES:
        inside = parser.within(items, token)
        determinant = brackets == "||" and (
            inside.op == "matrix" or (_may_be_matrix(inside) and not parser.guess("determinant", token))
        )
        return parser.node("det" if determinant else _FENCES[brackets], (inside,), token.start)
    if holds(items, "gap") and not parser.guess("gap", token):
        token = Token("group", brackets, token.start, token.end, [item for item in items if item.kind != "gap"])
    parts = argument_lists.arguments(parser, token)
    if brackets == "<>" and len(parts) != 2:
        return parser.node("opaque", parts, token.start, rf"\langle {slots(1, len(parts))} \rangle")
    if brackets == "<>":
        return parser.node("inner", parts, token.start)
    if len(parts) == 2 and (brackets != "()" or INFINITY in parts or -INFINITY in parts):
        return parser.node("interval", parts, token.start, brackets)
    if brackets not in ("()", "[]"):
        parser.fail("these brackets do not match", token)
    return parser.node("tuple", parts, token.start) if parts[1:] else _bracketed(parser, token, parts[0])


def _may_be_matrix(node: Node) -> bool:
    return any(bare(symbol.name) in ("Sigma", "Lambda", "A", "V", "P", "K") for symbol in node.free)


def _bracketed(parser: Parser, token: Token, inside: Node) -> Node:
    """Square brackets may also be an indicator, or take limits."""
    if token.text == "[]" and inside.op in COMPARISONS:
        return parser.node("indicator", (inside,), token.start)
    if token.text == "[]" and {parser.next.kind, parser.peek(1).kind} == {"_", "^"} and inside.op != "index":
        return binders.evaluated(parser, inside, token)
    return Node(inside.op, inside.args, inside.name, inside.value, inside.style, (token.start, token.end))


def _norm(parser: Parser, token: Token) -> Node:
    inside = parser.within(token.items, token)
    power = parser.take() if parser.next.kind == "^" and parser.peek(1).kind == "_" else None
    order = []
    if parser.next.kind == "_":
        script = parser.take()
        order = [
            parser.within(script.items, script)
            if len(script.items) != 1 or script.items[0].kind != "name"
            else Node("sym", name=bare(script.items[0].text))
        ]
    norm = parser.node("norm", (inside, *order), token.start)
    return parser.node("pow", (norm, parser.within(power.items, power)), token.start) if power else norm


def _braces(parser: Parser, token: Token) -> Node:
    """Braces round one compound term only group it; elsewhere they make a set."""
    items = token.items
    if not items:
        return parser.node("set", (), token.start)
    if (builder := binders.set_builder(parser, token)) is not None:
        return builder
    parts = parser.items(items, token)
    alone = parser.at == 1 and parser.next.kind in ("end", "sign")
    beside = parser.next.kind in ("setop", "_") or parser.tokens[parser.at - 2].kind in ("setop", "sign")
    if len(parts) == 1 and (parts[0].op in COMPARISONS or not (alone or beside)):
        return parts[0]
    return parser.node("set", parts, token.start)


def _prescript(parser: Parser, token: Token) -> Node:
    parts = argument_lists.contents(parser, token), parser.factor()
    return parser.node("opaque", parts, token.start, f"{{}}{token.text}{{#1}}#2")


_READERS: dict[str, Callable[[Parser, Token], Node]] = {
    "num": _number,
    "const": _constant,
    "empty": lambda parser, token: parser.node("set", (), token.start),
    "dots": lambda parser, token: parser.node("dots", (), token.start),
    "frac": _fraction,
    "binom": _fraction,
    "root": _root,
    "accent": _accent,
    "text": _text,
    "group": _group,
    "table": cases_and_matrices.table,
    "prescript": _prescript,
    "unknown": lambda parser, token: parser.node("opaque", (), token.start, text_name(f"[{token.text}]")),
    "op": lambda parser, token: operators.operator(parser, token),
}
