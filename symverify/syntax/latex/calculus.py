"""Integrals and derivatives, where `d` is not a factor."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.syntax.latex import argument_lists, binders
from symverify.syntax.latex.decorations import bare
from symverify.syntax.latex.formula_tokens import Token, holds, spelt
from symverify.syntax.latex.parser import Parser, is_differential, slots
from symverify.syntax.latex.vocabulary import TRANSPOSES
from symverify.syntax.letters import FUNCTION_LETTERS
from symverify.syntax.tree import INFINITY, ONE, REALS, Node, all_of, is_formula, make

_MAX_ORDER = 8


def _is_d(token: Token) -> bool:
    return token.text in ("d", r"\mathrm{d}") or (token.kind == "op" and token.text == "partial")


def integral(parser: Parser, token: Token) -> Node:
    below, above = argument_lists.scripts(parser)
    parser.integrals += 1
    body = _integrand(parser)
    parser.integrals -= 1
    for remaining in reversed(range({"iint": 2, "iiint": 3}.get(token.text, 1))):
        while parser.next.kind in ("times", "dots") and parser.peek(1).kind != "end":
            parser.take()
        if not is_differential(parser.tokens, parser.at):
            node = argument_lists.unknown(parser, token, r"\int@ #", (below, above), [body])
            return parser.node("opaque", node.args, token.start, node.name, "unmeasured")
        parser.take()
        called = parser.next.kind == "name" and parser.peek(1).kind == "group"
        variable = _measure(parser) if called else parser.factor()
        last = not remaining
        if parser.starts_factor() and body == ONE and last:  # The integrand comes after the differential.
            body = parser.term()
        elif parser.starts_factor() and body.op.startswith("integral") and body.args[0] == ONE:
            parser.fail("it is not clear what is integrated: put the integrand before the differentials", token)
        body = _integral(parser, token, body, variable, below if last else None, above if last else None)
    return body


def _measure(parser: Parser) -> Node:
    """`dF(x)` is one thing, but in `dx (a + b)` the integral has ended."""
    name = parser.take()
    head = parser.node("sym", (), name.start, name.text)
    if name.text in "xyztuvsr" or parser.next.spaced:
        return head
    return parser.node("call", (head, *argument_lists.arguments(parser, parser.take())), name.start)


def _integrand(parser: Parser) -> Node:
    """A differential in a numerator is moved behind its fraction."""
    fraction = parser.next
    top, bottom = fraction.parts if fraction.kind == "frac" else ((), ())
    if len(top) > 1 and is_differential(top, len(top) - 2) and not any(map(_is_d, bottom[:1])):
        moved = Token("frac", fraction.text, fraction.start, fraction.end)
        moved.parts = (top[:-2] or [Token("num", "1", top[0].start, top[0].start)], bottom)
        parser.tokens = (*parser.tokens[: parser.at], moved, *top[-2:], *parser.tokens[parser.at + 1 :])
    return ONE if is_differential(parser.tokens, parser.at) else parser.sum()


def _integral(parser: Parser, token: Token, body: Node, x: Node, below: Token | None, above: Token | None) -> Node:
    if not binders.is_variable(x) or (above and not below) or (below and token.text != "integral"):
        return argument_lists.unknown(
            parser, token, r"\int@ #", (below, above), [make("opaque", body, x, name=r"#1 \, d#2")]
        )
    limits = [argument_lists.mark(parser, script) for script in (below, above) if script]
    if len(limits) == 2:
        ends = [limit.args[1] if limit.op == "eq" and limit.args[0] == x else limit for limit in limits]
        return binders.bind(parser, "integral", token.start, body, [x], *ends)
    if limits == [REALS]:
        return binders.bind(parser, "integral", token.start, body, [x], -INFINITY, INFINITY)
    regions = [limit if is_formula(limit) else make("in", x, limit) for limit in limits if limit != x]
    return binders.bind(parser, "integral_over", token.start, body, [x], all_of(regions))


def _order(script: Token) -> int | None:
    text = spelt(script.items)
    return int(text) if len(text) == 1 and text.isdecimal() and 0 < int(text) <= _MAX_ORDER else None


def _variables(parser: Parser, tokens: Sequence[Token], place: Token) -> list[Node] | None:
    r"""The variables of `\partial x^2 \partial y`, each as often as its order."""
    starts = [i for i, token in enumerate(tokens) if _is_d(token) and not (i and _is_d(tokens[i - 1]))]
    if not starts or starts[0] or len(tokens) < 2 or holds(tokens, "+", "-", "^" if len(tokens) == 2 else ""):
        return None
    found: list[Node] = []
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True):
        piece, order = list(tokens[start + 1 : end]), None
        if piece and piece[0].kind == "^":
            order = _order(piece.pop(0))
        if not piece or piece[0].kind in ("_", "times"):
            return None
        variable = parser.within(piece, place)
        found += [variable] * (order or 1)
    return found


def leibniz(parser: Parser, fraction: Token) -> Node | None:
    r"""`\frac{d}{dx} f` and `\frac{\partial^2 f}{\partial x \partial y}`."""
    top, bottom = fraction.parts
    if not top or not _is_d(top[0]) or not (variables := _variables(parser, bottom, fraction)):
        return None
    raised = len(top) > 1 and top[1].kind == "^"
    order, rest = _order(top[1]) if raised else 1, top[1 + raised :]
    if rest and rest[0].kind in ("+", "-", "_", "times"):
        return None
    if top[0].text == "d" and not rest and not parser.starts_factor() and parser.next.kind != "-":
        return None
    body = parser.within(rest, fraction) if rest else _operand(parser, fraction)
    if order is not None and len(variables) < order:
        variables = [each for variable in variables for each in _repeated(variable)]
    if top[0].text == "d" and "d" in parser.notation.values and rest and not binders.mentions(body, variables[0]):
        return None
    if len(variables) != order or not all(map(binders.is_variable, variables)):
        below = slots(2, len(variables) + 1, r" \partial ")
        name = rf"\frac{{\partial^{{{order or 'k'}}} #1}}{{\partial {below}}}"
        return parser.node("opaque", (body, *variables), fraction.start, name)
    style = "partial" if top[0].kind == "op" else ""
    if rest and binders.is_variable(body) and _is_evaluated(parser, body, bool(style)):
        return _evaluated(parser, fraction, body, variables, style)
    return _derivative(parser, fraction, body, variables, style)


def _is_evaluated(parser: Parser, function: Node, is_partial: bool) -> bool:
    r"""Whether the bracket after `\frac{df}{dx}` holds the point at which it is taken, and is no factor."""
    group = parser.next
    if not group.is_group("()") or not group.items:
        return False
    if holds(group.items, ",", ";", "mid"):
        return True
    name = function.name if function.op == "sym" else ""
    is_function = name in parser.notation.functions or (bare(name) in FUNCTION_LETTERS and not is_partial)
    likely = parser.peek(1).kind != "^" and (is_function or not holds(group.items[1:], "+", "-"))
    return likely == parser.guess("call" if likely else "product", group, name)


def _evaluated(parser: Parser, token: Token, function: Node, variables: list[Node], style: str) -> Node:
    point = argument_lists.arguments(parser, parser.take())
    arguments = {part for each in point for part in (each.args if each.op == "given" else (each,))}
    if all(map(binders.is_variable, arguments)) and arguments.issuperset(variables):
        return _derivative(parser, token, parser.node("call", (function, *point), token.start), variables, style)
    if len(point) == len(set(variables)) == 1 and variables[0].op == "sym" and not style:
        derivative = _derivative(parser, token, make("call", function, variables[0]), variables, style)
        return binders.bind(parser, "at", token.start, derivative, variables[:1], point[0])
    derivative = _derivative(parser, token, function, variables, style)
    return parser.node("opaque", (derivative, *point), token.start, f"#1({slots(2, len(point) + 1)})")


def _repeated(variable: Node) -> list[Node]:
    if variable.op == "pow" and variable.args[1].op == "num" and variable.args[1].value in range(2, _MAX_ORDER + 1):
        return [variable.args[0]] * int(variable.args[1].value)
    return [variable]


def _derivative(parser: Parser, token: Token, body: Node, variables: Sequence[Node], style: str) -> Node:
    for variable in reversed(variables):
        if body.free and not binders.mentions(body, variable):
            parser.guess("dependence", token)
        body = parser.node("derivative", (body, variable), token.start, style=style)
    return body


def _operand(parser: Parser, token: Token) -> Node:
    """The whole product that follows, though the first factor alone may be meant."""
    mark = parser.at
    body = parser.signed(lambda parser: parser.term(evaluates=False))
    several = body.op == "mul" and parser.at > mark + 1 and parser.tokens[mark].kind not in ("num", "frac")
    if several and not parser.guess("scope", token):
        parser.at = mark
        return parser.factor()
    return body


def slashed(parser: Parser, token: Token) -> Node | None:
    r"""`dy/dx`, `d/dx` and `\partial f / \partial x`."""
    length = 0
    while parser.peek(length).kind in ("name", "_", "group") and length < 4:
        length += 1
    slash, d, name = (parser.peek(length + i) for i in range(3))
    if slash.kind != "/" or d.text != token.text or name.kind != "name":
        return None
    top = parser.tokens[parser.at : parser.at + length]
    parser.at += length + 2
    variable = parser.within([parser.take(), *([parser.take()] if parser.next.kind == "_" else [])], token)
    body = parser.within(top, token) if top else _operand(parser, token)
    return _derivative(parser, token, body, [variable], "partial" if token.kind == "op" else "")


def _applied(parser: Parser) -> Node | None:
    r"""In `\nabla f(x)^T v` the call is the operand, and the transpose is that of the gradient."""
    length = 1
    while parser.peek(length).kind == "_":
        length += 1
    group, after = parser.peek(length), parser.peek(length + 1)
    transposed = after.kind == "^" and spelt(after.items) in TRANSPOSES
    if parser.next.kind != "name" or not group.is_group("()") or (after.kind == "^" and not transposed):
        return None
    node = parser.within(parser.tokens[parser.at : parser.at + length + 1], group)
    if node.op != "call":
        return None
    parser.at += length + 1
    return node


def differentiated(parser: Parser, token: Token) -> Node:
    r"""`\partial_x f`, `\nabla f` and `\nabla_x^2 f`."""
    if token.text == "partial" and (node := slashed(parser, token)) is not None:
        return node
    below, above = argument_lists.scripts(parser)
    marks = [argument_lists.contents(parser, below)] if below else []
    is_named = marks and marks[0].name not in ("i", "j", "k")  # These number a coordinate.
    order = _order(above) if above else 1
    if token.text == "nabla" and parser.next.kind in ("end", "times", "'"):  # alone, a divergence or a transpose
        sign = "" if parser.next.kind == "end" else parser.source[parser.next.start : parser.take().end]
        return argument_lists.unknown(
            parser, token, rf"\nabla@{sign} #", (below, above), [parser.term()] if sign else []
        )
    applied = _applied(parser) if token.text == "nabla" else None
    body = applied or _operand(parser, token)
    if order is None or not all(map(binders.is_variable, marks)) or (token.text == "partial" and not is_named):
        return argument_lists.unknown(parser, token, rf"\{token.text}@ #", (below, above), [body])
    if token.text == "partial":
        return _derivative(parser, token, body, marks * order, "partial")
    for _ in range(order):
        body = parser.node("gradient", (body, *marks), token.start)
    return body


def is_differentiated(token: Token) -> bool:
    """Whether a `d` before this could be a differential. `d(x, y)` is a distance."""
    return (
        token.kind in ("name", "op")
        or token.is_group("<>", "‖‖")
        or (token.kind == "group" and not holds(token.items, ","))
    )


def differential(parser: Parser, token: Token) -> Node | None:
    """`dx` outside an integral, as in a change of variable."""
    if not is_differentiated(parser.next) or (token.text == "d" and not parser.guess("word", token, token.note)):
        return None
    return parser.node("opaque", (parser.factor(),), token.start, r"\mathrm{d}#1")
