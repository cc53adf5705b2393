"""Functions and the operators of probability, and how far each reaches when it has no brackets."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symverify.syntax.latex import atoms, binders, calculus
from symverify.syntax.latex.tokens import Token, holds
from symverify.syntax.tree import FUNCTIONS, Node, all_of, num

if TYPE_CHECKING:
    from symverify.syntax.latex.parser import Parser

_BRACKETS = ("()", "[]", "{}")
_INVERSES = {name: f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")} | {"erf": "erfinv"}
_INDICATORS = (r"\mathbf{1}", r"\mathbb{1}", r"\mathbb{I}", r"\mathbf{I}", r"\mathrm{I}", r"\mathcal{I}", "I")
_MOMENTS = {"E": "E", r"\mathbf{E}": "E", "P": "P", r"\mathbf{P}": "P", r"\mathrm{V}": "Var"}
_SPECIAL_FUNCTIONS = {"Gamma": "gamma", r"\mathrm{B}": "beta", "B": "beta", "zeta": "zeta"}


def operator(parser: Parser, token: Token) -> Node:
    if token.text in ("E", "Var", "Cov", "Corr", "P"):
        return _moment(parser, token, token.text)
    if token.text in ("integral", "iint", "iiint"):
        return calculus.integral(parser, token)
    if token.text in ("partial", "nabla"):
        return calculus.differentiated(parser, token)
    if token.text in binders.OPERATORS:
        return binders.binder(parser, token)
    return _function(parser, token)


def scripts(parser: Parser) -> tuple[Token | None, Token | None]:
    """The subscript and the superscript of an operator, in either order."""
    found: dict[str, Token] = {}
    while parser.next.kind in ("_", "^") and parser.next.kind not in found:
        found[parser.peek(0).kind] = parser.next
        parser.take()
    return found.get("_"), found.get("^")


def special(parser: Parser, token: Token) -> Node | None:
    """A letter in its usual meaning, unless the notation or its use says that it is a plain name."""
    name, following = token.text, parser.next
    if name in _INDICATORS and (node := indicator(parser, token)) is not None:
        return node
    if name in ("d", r"\mathrm{d}") and (node := calculus.slashed(parser, token)) is not None:
        return node
    if name in parser.notation.values or name in parser.notation.functions:
        return None
    if name == r"\mathrm{d}" or token.note in ("dx", "dy", "dz", "du", "dt"):
        return calculus.differential(parser, token)
    if name in ("e", r"\mathrm{e}", "pi"):
        return (
            parser.node("const", (), token.start, "pi" if name == "pi" else "e")
            if _is_constant(parser, token)
            else None
        )
    if name in _MOMENTS and _is_moment(parser, token):
        return _moment(parser, token, _MOMENTS[name])
    if name in _SPECIAL_FUNCTIONS and following.is_group("()"):
        op = _SPECIAL_FUNCTIONS[name]
        fits = sum(item.kind == "," for item in following.items) + 1 == FUNCTIONS[op][0] and not holds(
            following.items, ";", "mid"
        )
        if fits and (name == "Gamma" or parser.guess("constant", token, name)):
            return parser.node(op, atoms.arguments(parser, parser.take()), token.start)
    if name in ("o", "O", r"\mathcal{O}"):
        return _order(parser, token)
    return None


def _is_constant(parser: Parser, token: Token) -> bool:
    following = parser.next
    labelled = following.kind == "^" and len(following.items) == 1 and following.items[0].kind in ("mark", "times")
    if following.kind in ("_", "'") or labelled or (following.kind == "^" and parser.peek(1).kind == "_"):
        return False
    if token.text != "pi" and following.kind == "^":
        exponent = following.items
        if len(exponent) == 1 and exponent[0].is_group("()") and len(exponent[0].items) == 1:
            return not parser.guess("constant", token, "e")
        return len(exponent) != 1 or exponent[0].text not in ("T", r"\mathrm{T}", r"\mathsf{T}")
    called = following.is_group("()") and not following.spaced and not holds(following.items[1:], "+", "-")
    staged = following.kind == "^" and len(following.items) == 1 and following.items[0].is_group("()", "[]")
    return (not called and not staged) == parser.guess("constant", token, token.text)


def _is_moment(parser: Parser, token: Token) -> bool:
    group = parser.peek(1) if parser.next.kind == "_" else parser.next
    if group.spaced and not holds(group.items, "sign", "mid"):
        return False
    if not group.is_group(*_BRACKETS):
        return group.is_group("||", "‖‖") and token.text == "E" and parser.guess("constant", token, "E")
    if holds(group.items, "sign") or token.text not in ("P", r"\mathbf{P}"):
        return True
    return group is parser.next and not holds(group.items, "+", "-") and parser.guess("constant", token, token.text)


def _order(parser: Parser, token: Token) -> Node | None:
    script = parser.next.items if parser.next.kind == "_" else ()
    group = parser.peek(len(script) and 1)
    if not group.is_group("()") or [item.text.lower() for item in script] not in ([], ["p"]):
        return None
    parser.at += 2 if script else 1
    name = ("o" if token.text == "o" else "O") + "_p" * len(script)
    return parser.node("order", (atoms.contents(parser, group),), token.start, name)


def indicator(parser: Parser, token: Token) -> Node | None:
    r"""`\mathbf{1}\{x > 0\}`, `1_{x > 0}`, `I(x > 0)` and `\mathbf{1}_A(x)`."""
    following = parser.next
    items = following.items
    if following.kind == "_" and len(items) == 1 and items[0].is_group(*_BRACKETS):
        items = items[0].items if holds(items[0].items, "sign") else items
    if (following.kind == "_" or following.is_group(*_BRACKETS)) and holds(items, "sign"):
        parser.take()
        return parser.node("indicator", (all_of(parser.conditions(items, following)),), token.start)
    if following.kind == "_" and "1" in token.text and parser.peek(1).is_group("()") and len(parser.peek(1).items) == 1:
        region = parser.within(parser.take().items, following)
        member = Node("in", (atoms.contents(parser, parser.take()), region))
        return parser.node("indicator", (member,), token.start)
    return None


def _moment(parser: Parser, token: Token, op: str) -> Node:
    below, above = scripts(parser)
    following = parser.next
    if not parser.starts_factor() or (op == "P" and not following.is_group(*_BRACKETS)):
        arguments = []
    elif not following.is_group(*_BRACKETS):
        arguments = [parser.term() if following.kind == "op" else _unbracketed(parser, token, _ends_moment)]
    elif op == "E" and _reaches_past(parser, token):
        arguments = [parser.juxtaposed(_ends_moment)]
    else:
        arguments = atoms.arguments(parser, parser.take())
    if op == "P" and len(arguments) > 1:
        arguments = [_event(Node("tuple", tuple(arguments), style="list"))]
    elif op == "P" and arguments and arguments[0].op == "given":
        arguments = [arguments[0].with_args((_event(arguments[0].args[0]), *arguments[0].args[1:]))]
    elif op in ("Cov", "Corr") and len(arguments) == 1 and arguments[0].op == "given":
        subject, *given = arguments[0].args
        if subject.op == "tuple":
            arguments = [*subject.args[:-1], arguments[0].with_args((subject.args[-1], *given))]
    if below or not 1 <= len(arguments) <= (2 if op in ("Cov", "Corr") else 1):
        node = _unknown_moment(parser, token, op, below, arguments)
    else:
        node = parser.node(op, arguments, token.start, style=following.text if following.kind == "group" else "")
    return parser.node("pow", (node, parser.within(above.items, above)), token.start) if above else node


def _unknown_moment(parser: Parser, token: Token, op: str, below: Token | None, arguments: list[Node]) -> Node:
    """A subscript names the law, so this is not the operator that the hypotheses speak of."""
    name = rf"\mathbb{{{op}}}" if len(op) == 1 else rf"\operatorname{{{op}}}"
    law = [atoms.contents(parser, below)] if below else []
    name += "_{#1}" * len(law) + (
        rf"\left[{atoms.slots(len(law) + 1, len(law + arguments))}\right]" if arguments else ""
    )
    return parser.node("opaque", law + arguments, token.start, name)


def _event(node: Node) -> Node:
    return (
        all_of(node.args)
        if node.op == "tuple"
        and all(arg.args[1:] for arg in node.args)
        and "index" not in {arg.op for arg in node.args}
        else node
    )


def _ends_moment(token: Token) -> bool:
    return token.kind == "op" or token.spaced or token.text in ("E", "P")


def _reaches_past(parser: Parser, token: Token) -> bool:
    """`E(Y - t)^2` is a mean square, while `E(Y)^2` and `E[Y - t]^2` are squares of means."""
    group, after = parser.next, parser.peek(1)
    if holds(group.items, "mid") or not holds(group.items[1:], "+", "-"):
        return False
    if after.kind != "^" and not (after.is_group("()") and group.text == "()" and not after.spaced):
        return False
    return (group.text != "[]") == parser.guess("scope", token)


def _unbracketed(parser: Parser, token: Token, stop: Callable[[Token], bool]) -> Node:
    """The factors up to the stop. Overruled, the operator takes one factor if it took several, or else all."""
    mark = parser.at
    body = parser.juxtaposed(stop)
    several = body.op == "mul" and parser.tokens[mark].kind != "group"
    more = parser.next.kind == "/" or (parser.starts_factor() and parser.next.kind != "op")
    if (several or more) and not parser.guess("scope", token):
        parser.at = mark
        return parser.term() if more else parser.factor()
    return body


def _function(parser: Parser, token: Token) -> Node:
    below, above = scripts(parser)
    op = {"ln": "log", "lg": "log"}.get(token.text, token.text)
    if above and op in _INVERSES and [item.text for item in above.items] == ["-", "1"]:
        op, above = _INVERSES[op], None
    arguments = _arguments(parser, token)
    if op == "digamma" and above and not below and len(arguments) == 1 and above.items[0].is_group("()"):
        return parser.node("polygamma", (parser.within(above.items, above), *arguments), token.start)
    base = _base(parser, token, below) if op == "log" else []
    if (
        op == "arg"
        or (below and not base)
        or (len(arguments) > 1 and op != "diag")
        or (above and above.items[:1] and above.items[0].kind == "-")
    ):
        marks = [atoms.contents(parser, script) for script in (below, above) if script]
        name = rf"\operatorname{{{op}}}" + "_{#1}" * bool(below) + f"^{{#{len(marks)}}}" * bool(above)
        return parser.node(
            "opaque", marks + arguments, token.start, f"{name}({atoms.slots(len(marks) + 1, len(marks + arguments))})"
        )
    node = parser.node(op, arguments + base, token.start, style=token.text if op in ("log", "exp") else "")
    return parser.node("pow", (node, parser.within(above.items, above)), token.start) if above else node


def _base(parser: Parser, token: Token, below: Token | None) -> list[Node]:
    if below:
        return [parser.within(below.items, below)]
    if token.text == "lg":
        return [num(2 if parser.guess("base", token) else 10)]
    return [num(2)] if token.text == "log" and not parser.guess("base", token) else []


def _arguments(parser: Parser, token: Token) -> list[Node]:
    r"""`\log(x)^2` is the square of the log, and `\log 2\pi \cdot y` is y log(2 pi)."""
    following = parser.next
    if following.is_group(*_BRACKETS):
        raised = parser.peek(1).kind in ("^", "!", "'")
        power = [item.text for item in parser.peek(1).items]
        inside = parser.peek(1).kind == "!" or (token.text in ("log", "ln") and power not in (["2"], ["3"], ["-", "1"]))
        if raised and inside == parser.guess("scope", token):
            return [parser.factor()]
        return atoms.arguments(parser, parser.take())
    if following.kind in ("+", "-"):
        return [parser.signed(type(parser).juxtaposed)]
    single = following.kind in ("frac", "group", "op") or token.text == "sqrt"
    return [_unbracketed(parser, token, lambda after: single or after.kind in ("op", "group", "frac") or after.spaced)]
