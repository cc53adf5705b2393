"""Functions and the operators of probability, and how far each reaches when it has no brackets."""

from __future__ import annotations

from collections.abc import Callable

from symverify.syntax.latex import argument_lists, binders, calculus
from symverify.syntax.latex.formula_tokens import Token, holds, spelt, split
from symverify.syntax.latex.parser import Parser
from symverify.syntax.latex.vocabulary import TRANSPOSES
from symverify.syntax.tree import EULER, FUNCTIONS, Node, all_of, is_formula, num

_BRACKETS = ("()", "[]", "{}")
_INVERSES = {name: f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")} | {"erf": "erfinv"}
_INDICATORS = (r"\mathbf{1}", r"\mathbb{1}", r"\mathbb{I}", r"\mathbf{I}", r"\mathrm{I}", r"\mathcal{I}", "I")
_MOMENTS = {"E": "E", r"\mathbf{E}": "E", "P": "P", r"\mathbf{P}": "P", r"\mathrm{V}": "Var", r"\mathsf{V}": "Var"}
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


def special(parser: Parser, token: Token) -> Node | None:
    """A letter in its usual meaning, unless the notation or its use says that it is a plain name."""
    name = token.text
    if name in _INDICATORS and (node := indicator(parser, token)) is not None:
        return node
    if name in ("d", r"\mathrm{d}") and (node := calculus.slashed(parser, token)) is not None:
        return node
    if name in parser.notation.values or name in parser.notation.functions:
        return None
    if (
        name == r"\mathrm{d}"
        or token.note in ("dx", "dy", "dz", "du", "dt")
        or (name == "d" and _marks_differentials(parser))
    ):
        return calculus.differential(parser, token)
    if name in ("e", r"\mathrm{e}", "pi") and _is_constant(parser, token):
        return parser.node("const", (), token.start, "pi" if name == "pi" else "e")
    if name in _MOMENTS and _is_moment(parser, token):
        return _moment(parser, token, _MOMENTS[name])
    if name == r"\mathbf{V}" and parser.next.is_group("[]"):
        return _moment(parser, token, "Var")
    if name in _SPECIAL_FUNCTIONS and _is_special_function(parser, token):
        return parser.node(_SPECIAL_FUNCTIONS[name], argument_lists.arguments(parser, parser.take()), token.start)
    if name in ("o", "O", r"\mathcal{O}"):
        return _order(parser, token)
    return None


def _is_special_function(parser: Parser, token: Token) -> bool:
    group, (count, _) = parser.next, FUNCTIONS[_SPECIAL_FUNCTIONS[token.text]]
    if not group.is_group("()") or holds(group.items, ";", "mid") or len(split(group.items, ",")) != count:
        return False
    return token.text == "Gamma" or parser.guess("constant", token, token.text)


def _marks_differentials(parser: Parser) -> bool:
    usage = "" if parser.notation.literal else parser.usage().get("d")
    return usage == "differential" or (usage == "prefix" and "d" not in parser.notation.values)


def _is_constant(parser: Parser, token: Token) -> bool:
    following = parser.next
    labelled = following.kind == "^" and len(following.items) == 1 and following.items[0].kind in ("mark", "times")
    if following.kind in ("_", "'") or labelled or (following.kind == "^" and parser.peek(1).kind == "_"):
        return False
    if token.text != "pi" and following.kind == "^":
        exponent = following.items
        if len(exponent) == 1 and exponent[0].is_group("()") and len(exponent[0].items) == 1:
            return not parser.guess("constant", token, "e")
        return spelt(exponent) not in TRANSPOSES
    called = following.is_group("()") and not following.spaced and not holds(following.items[1:], "+", "-")
    staged = following.kind == "^" and len(following.items) == 1 and following.items[0].is_group("()", "[]")
    return (not called and not staged) == parser.guess("constant", token, token.text)


def _is_moment(parser: Parser, token: Token) -> bool:
    group = parser.peek(1) if parser.next.kind == "_" else parser.next
    if group.spaced > 3 and not holds(group.items, "sign", "mid"):
        return False
    if not group.is_group(*_BRACKETS):
        # Where matrices are bold, so is what they multiply.
        is_light = group.kind == "op" or (group.kind == "name" and "\\mathbf" not in group.text)
        if token.text == r"\mathbf{E}" and group is parser.next and is_light:
            return parser.guess("constant", token, token.text)
        return group.is_group("||", "‖‖") and token.text == "E" and parser.guess("constant", token, "E")
    if holds(group.items, "sign") or token.text not in ("P", r"\mathbf{P}"):
        return True
    return group is parser.next and not holds(group.items, "+", "-") and parser.guess("constant", token, token.text)


def _order(parser: Parser, token: Token) -> Node | None:
    script = parser.next.items if parser.next.kind == "_" else ()
    group = parser.peek(len(script) and 1)
    if not group.is_group("()") or spelt(script).lower() not in ("", "p"):
        return None
    parser.at += 2 if script else 1
    name = ("o" if token.text == "o" else "O") + "_p" * len(script)
    return parser.node("order", (argument_lists.contents(parser, group),), token.start, name)


def indicator(parser: Parser, token: Token) -> Node | None:
    r"""`\mathbf{1}\{x > 0\}`, `1_{x > 0}`, `I(x > 0)` and `\mathbf{1}_A(x)`."""
    following = parser.next
    items = following.items
    if following.kind == "_" and len(items) == 1 and items[0].is_group(*_BRACKETS):
        items = items[0].items if holds(items[0].items, "sign") else items
    if (following.kind == "_" or following.is_group(*_BRACKETS)) and holds(items, "sign") and not holds(items, "mid"):
        parser.take()
        return parser.node("indicator", (all_of(parser.conditions(items, following)),), token.start)
    if following.kind == "_" and "1" in token.text and parser.peek(1).is_group("()") and len(parser.peek(1).items) == 1:
        region = parser.within(parser.take().items, following)
        member = Node("in", (argument_lists.contents(parser, parser.take()), region))
        return parser.node("indicator", (member,), token.start)
    return None


def _moment(parser: Parser, token: Token, op: str) -> Node:
    """A subscript names a law, so with one this is not the operator that the hypotheses speak of."""
    below, above = argument_lists.scripts(parser)
    style = parser.next.text if parser.next.kind == "group" else ""
    operands = _conditioned_last(op, _moment_operands(parser, token, op))
    operands = [Node("sym", name="e", span=each.span) if each == EULER else each for each in operands]  # an error term
    if not below and 1 <= len(operands) <= (2 if op in ("Cov", "Corr") else 1):
        return _raised(parser, parser.node(op, operands, token.start, style=style), token, above)
    name = rf"\mathbb{{{op}}}" if len(op) == 1 else rf"\operatorname{{{op}}}"
    node = argument_lists.unknown(
        parser, token, name + "@" + r"\left[#\right]" * bool(operands), (below, None), operands
    )
    return _raised(parser, node, token, above)


def _raised(parser: Parser, node: Node, token: Token, above: Token | None) -> Node:
    return parser.node("pow", (node, parser.within(above.items, above)), token.start) if above else node


def _moment_operands(parser: Parser, token: Token, op: str) -> list[Node]:
    bracketed = parser.next.is_group(*_BRACKETS)
    if not parser.starts_factor() or (op == "P" and not bracketed):
        return []
    if not bracketed:
        return [parser.term() if parser.next.kind == "op" else _unbracketed(parser, token, _ends_moment)]
    if op == "E" and _reaches_past(parser, token):
        return [parser.juxtaposed(_ends_moment)]
    return argument_lists.arguments(parser, parser.take())


def _conditioned_last(op: str, operands: list[Node]) -> list[Node]:
    """`P(A, B | C)` is about one event, and `Cov(X, Y | Z)` has its condition on the last operand."""
    conditional = len(operands) == 1 and operands[0].op == "given"
    subjects, conditions = ([operands[0].args[0]], operands[0].args[1:]) if conditional else (operands, ())
    if conditional and subjects[0].op == "tuple":
        subjects = list(subjects[0].args)
    if op == "P" and subjects[1:]:
        subjects = [
            all_of(subjects) if all(map(is_formula, subjects)) else Node("tuple", tuple(subjects), style="list")
        ]
    return [*subjects[:-1], operands[0].with_args((subjects[-1], *conditions))] if conditional else subjects


def _ends_moment(token: Token) -> bool:
    return token.kind == "op" or token.spaced > 0 or token.text in ("E", "P")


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
    below, above = argument_lists.scripts(parser)
    op, power = {"ln": "log", "lg": "log"}.get(token.text, token.text), spelt(above.items) if above else ""
    if op in _INVERSES and power == "-1":
        op, above, power = _INVERSES[op], None, ""
    if op == "exp" and above and not parser.starts_factor():  # It is written as if it were e.
        return parser.node("exp", (parser.within(above.items, above),), token.start, style="exp")
    operands = _arguments(parser, token)
    if (below and op != "log") or (operands[1:] and op != "diag") or power.startswith("-"):
        return argument_lists.unknown(parser, token, rf"\operatorname{{{op}}}@(#)", (below, above), operands)
    if above and op == "digamma" and power == "()":
        return parser.node("polygamma", (parser.within(above.items, above), *operands), token.start)
    base = _base(parser, token, below) if op == "log" else []
    node = parser.node(op, operands + base, token.start, style=token.text if op in ("log", "exp") else "")
    return _raised(parser, node, token, above)


def _base(parser: Parser, token: Token, below: Token | None) -> list[Node]:
    if below:
        return [parser.within(below.items, below)]
    if token.text == "lg":
        return [num(2 if parser.guess("base", token) else 10)]
    return [num(2)] if token.text == "log" and not parser.guess("base", token) else []


def _arguments(parser: Parser, token: Token) -> list[Node]:
    r"""`\log(x)^2` is the square of the log, and `\log 2\pi \cdot y` is y log(2 pi)."""
    if parser.next.note == "unseen" and not parser.guess("scope", parser.next):
        parser.tokens = (*parser.tokens[: parser.at], *parser.next.items, *parser.tokens[parser.at + 1 :])
    following = parser.next
    if following.is_group(*_BRACKETS):
        raised = parser.peek(1).kind in ("^", "!", "'")
        inside = parser.peek(1).kind == "!" or (
            token.text in ("log", "ln") and spelt(parser.peek(1).items) not in ("2", "3", "-1")
        )
        if raised and inside == parser.guess("scope", token):
            return [parser.factor()]
        return argument_lists.arguments(parser, parser.take())
    if following.kind in ("+", "-"):
        return [parser.signed(type(parser).juxtaposed)]
    single = following.kind in ("frac", "group", "op") or token.text == "sqrt"
    return [
        _unbracketed(parser, token, lambda after: single or after.kind in ("op", "group", "frac") or after.spaced > 0)
    ]
