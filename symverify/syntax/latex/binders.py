"""Sums, extrema, limits and sets: which variable each binds, and where its body ends."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from symverify.syntax.latex import argument_lists
from symverify.syntax.latex.decorations import is_worded
from symverify.syntax.latex.formula_tokens import Token, holds, spelt, split
from symverify.syntax.latex.parser import Parser, slots
from symverify.syntax.latex.relation_signs import sign_of
from symverify.syntax.latex.vocabulary import BIG_OPERATORS, LINKS
from symverify.syntax.printer import plain
from symverify.syntax.tree import RELATIONS, TRUE, Node, all_of, conjuncts, is_formula, make, ordered, substitute

OPERATORS = BIG_OPERATORS | {"sum", "product", "min", "max", "inf", "sup", "arg", "argmin", "argmax", "lim"}
_QUANTIFIERS, _MAX_QUANTIFIERS = ("forall", "exists"), 8
_OVER = {"sum": "sum_over", "product": "product_over", "min": "min_over", "max": "max_over"}


def is_variable(node: Node) -> bool:
    return node.op == "sym" or (node.op in ("index", "prime") and is_variable(node.args[0]))


def variables(node: Node) -> list[Node]:
    """The symbols in written order, with `x_1` as one, and without the heads of calls."""
    if is_variable(node):
        return [node]
    parts = node.args[1:] if node.op == "call" else node.args
    return list(dict.fromkeys(variable for part in parts for variable in variables(part) if variable not in node.bound))


def mentions(node: Node, variable: Node) -> bool:
    return variable.free <= node.free and (variable.op == "sym" or variable in node.walk())


def binding(op: str, body: Node, bound: Sequence[Node], *rest: Node, name: str = "") -> Node:
    """The binder. Only a symbol can be bound, so `x_1` and `x'` are renamed to symbols that print alike."""
    renamed = {old: Node("sym", name=_flat_name(old)) for old in bound if old.op != "sym"}
    symbols = [renamed.get(variable, variable) for variable in bound]
    node = make(op, body, symbols[0] if len(symbols) == 1 else make("tuple", *symbols), *rest, name=name)
    if not renamed:
        return node
    return node.with_args(substitute(arg, renamed) if node.binds_in(i) else arg for i, arg in enumerate(node.args))


def bind(parser: Parser, op: str, start: int, body: Node, bound: Sequence[Node], *rest: Node, name: str = "") -> Node:
    return parser.node(op, binding(op, body, bound, *rest).args, start, name)


def _flat_name(variable: Node) -> str:
    if variable.op == "prime":
        return _flat_name(variable.args[0]) + "'"
    if variable.op == "sym":
        return variable.name
    below = ",".join(plain(arg) for arg in variable.args[1:])
    return _flat_name(variable.args[0]) + (f"^{{({below})}}" if variable.name else f"_{{{below}}}")


def binder(parser: Parser, token: Token) -> Node:
    command = token.text
    if command == "arg" and parser.next.kind == "op" and parser.next.text in ("min", "max"):
        command += parser.take().text
    elif command == "lim" and parser.next.kind == "op" and parser.next.text in ("inf", "sup"):
        command = r"\lim" + parser.take().text
    below, above = argument_lists.scripts(parser)
    if parser.next.kind == "end" and (command in ("min", "max", "inf", "sup") or not (below or above)):
        word = command.removeprefix("\\")
        return argument_lists.unknown(parser, token, rf"\operatorname*{{{word}}}@", (below, above), [])
    if command in ("sum", "product"):
        return _series(parser, token, below, above)
    if command == "lim" and below and not above and (limit := _limit(parser, token, below)) is not None:
        return limit
    if command in BIG_OPERATORS or above or command in ("arg", "lim"):
        return unknown(parser, token, command if command in BIG_OPERATORS else f"\\{command}", below, above)
    if below is None:
        return _without_region(parser, token, command)
    if _cannot_bind(below) or (parser.next.is_group("{}", "()") and holds(parser.next.items, ",")):
        return unknown(parser, token, rf"\operatorname*{{{command}}}", below, above)
    bound, condition = region(parser, below)
    body = parser.sum() if command.startswith("arg") else _body(parser, token, bound)
    return bind(
        parser,
        _OVER.get(command, command),
        token.start,
        body,
        _chosen(parser, below, bound, body, condition),
        condition,
    )


def _cannot_bind(script: Token) -> bool:
    r"""`x_1, \dots, x_n` cannot be bound one by one, and the word in `k \text{ odd}` is no variable."""
    if holds(list(takewhile(lambda token: token.kind != "sign", script.items)), "dots"):
        return True
    pieces = split(script.items, (",", ";", ":", "mid"))
    return any(is_worded(token) for piece in pieces if not holds(piece, "sign") for token in piece)


def unknown(parser: Parser, token: Token, command: str, below: Token | None, above: Token | None) -> Node:
    return argument_lists.unknown(parser, token, command + "@ #", (below, above), [parser.signed()])


def _without_region(parser: Parser, token: Token, op: str) -> Node:
    r"""`\max(a, b)`, `\sup\{R(h) : h \in H\}` and `\min R`."""
    group = parser.next
    if group.is_group("{}") and (builder := set_builder(parser, group)) is not None:
        parser.take()
        if builder.op == "setof":
            return parser.node(_OVER.get(op, op), builder.args, token.start)
        return parser.node("opaque", (builder,), token.start, rf"\operatorname{{{op}}} #1")
    if group.is_group("()", "[]", "{}") and holds(group.items, ",") and op in ("min", "max"):
        parts = parser.items(parser.take().items, group)
        if all(part.op != "dots" for part in parts):
            return parser.node(op, parts, token.start, style=group.text)
        return parser.node("opaque", parts, token.start, f"\\{op}({slots(1, len(parts))})")
    return parser.node("opaque", (parser.signed(),), token.start, rf"\operatorname{{{op}}} #1")


def region(parser: Parser, script: Token) -> tuple[list[Node], Node]:
    r"""The variables that `x`, `x \in S`, `0 < x < 1` or `x : f(x) > 0` binds, and the condition on them."""
    items = script.items
    if len(items) == 1 and items[0].is_group("{}"):
        items = items[0].items
    if spelt(items[:1]) in ("pi", "e") and spelt(items[1:2]) in ("", "in"):  # a policy, or an edge
        parser.notation = replace(parser.notation, values=parser.notation.values | {items[0].text})
    cut = next((i for i, item in enumerate(items) if item.kind in (":", "mid")), len(items))
    first = parser.conditions(items[:cut], script)
    further = parser.conditions(items[cut + 1 :], script) if cut < len(items) else []
    names = [part for part in first if part.op not in RELATIONS and part.op != "and"]
    condition = all_of([part for part in first if part not in names] + further)
    bound = [variable for part in names for variable in variables(part)]
    for part in first:
        if part not in names and not any(mentions(part, variable) for variable in bound):
            bound += bound_by(part)
    if not bound:
        parser.fail("no variable is bound here", script)
    return list(dict.fromkeys(bound)), condition


def bound_by(condition: Node) -> list[Node]:
    """The variables that a condition is about: those in the middle of a chain, or else those on the left."""
    if condition.op == "and" and condition.style != "chain":
        return [variable for part in condition.args for variable in bound_by(part)]
    if condition.op == "and" and condition.args[0].op == "in":
        return bound_by(condition.args[0])
    if condition.op == "and":
        middles = [link.args[1] for link in condition.args[:-1] if len(link.args) == 2]
        return [variable for middle in middles for variable in variables(middle)[:1]]
    subject = condition.args[0] if condition.args else condition
    return variables(subject) if subject.op == "tuple" else variables(condition)[:1]


def _chosen(parser: Parser, script: Token, bound: list[Node], body: Node, condition: Node) -> list[Node]:
    r"""`\sum_{i < j}` may run over both; in `\inf_{\varepsilon \le x}` the body tells which is the variable."""
    if len(bound) > 1 or condition.op not in ("lt", "le", "gt", "ge", "ne"):
        return bound
    others = [other for other in variables(condition) if other not in bound and mentions(body, other)]
    if not mentions(body, bound[0]):
        return others[:1] if others and parser.guess("bound", script) else bound
    if len(others) == 1 and set(condition.args) == {*bound, *others} and others[0].name in ("i", "j", "k", "l"):
        both = (bound[0].name < others[0].name) == parser.guess("bound", script)
        return bound + others if both else bound
    return bound


def _body(parser: Parser, token: Token, bound: Sequence[Node]) -> Node:
    """One term, and any further terms that would otherwise leave the bound variable free."""
    start = parser.next.start
    closed = parser.next.is_group("()", "[]", "{}") or (token.text == "lim" and token is not parser.tokens[0])
    terms, marks = [parser.signed()], [parser.at]
    while parser.next.kind in ("+", "-") and _leaks(parser, bound):
        terms.append(parser.signed())
        marks.append(parser.at)
    while len(terms) > 1 and not any(mentions(terms[-1], variable) for variable in bound):
        del terms[-1], marks[-1]
    if len(terms) > 1 and closed == parser.guess("scope", token):
        del terms[1:], marks[1:]
    parser.at = marks[-1]
    return terms[0] if len(terms) == 1 else parser.node("add", terms, start)


def _leaks(parser: Parser, bound: Sequence[Node]) -> bool:
    """Whether a bound name occurs further on, before a binder that takes it up again."""
    wanted = {symbol.name for variable in bound for symbol in variable.free}
    ahead = list(takewhile(lambda token: token.kind not in ("sign", ","), parser.tokens[parser.at : parser.at + 60]))
    return next(_occurrences(ahead, wanted), False)


def _occurrences(tokens: Sequence[Token], wanted: set[str]) -> Iterator[bool]:
    """In written order, True for each use of a wanted name and False for each binder of one."""
    for position, token in enumerate(tokens):
        if token.kind == "name" and token.text in wanted:
            yield True
        elif token.kind == "op" and token.text in OPERATORS and _rebinds(tokens[position + 1 : position + 3], wanted):
            yield False
        for inner in (token.items, *token.parts):
            yield from _occurrences(inner, wanted)


def _rebinds(scripts: Sequence[Token], wanted: set[str]) -> bool:
    below = [item.text for script in scripts if script.kind == "_" for item in script.items]
    return not below or not wanted.isdisjoint(below)


def _series(parser: Parser, token: Token, below: Token | None, above: Token | None) -> Node:
    op = token.text
    if below is None:
        body = parser.signed()
        if above is None and len(counters := _counters(body)) == 1 and parser.guess("bound", token):
            return bind(parser, _OVER[op], token.start, body, counters, TRUE)
        if above is not None:
            parser.fail("the lower limit is missing", token)
        return parser.node("opaque", (body,), token.start, r"\sum #1" if op == "sum" else r"\prod #1")
    if above is not None and [item.kind for item in below.items] == ["num"]:
        return _counted(parser, token, below, above)
    bound, condition = region(parser, below)
    first, *others = conjuncts(condition) or (TRUE,)
    if above and others and first.op == "eq" and bound == [first.args[0]] and all(each.op == "ne" for each in others):
        limits = make("le", first.args[1], bound[0]), make("le", bound[0], parser.within(above.items, above))
        above, condition = None, all_of((*limits, *others))
    if _cannot_bind(below) or (above is not None and condition.op != "eq"):
        return unknown(parser, token, r"\sum" if op == "sum" else r"\prod", below, above)
    body = _factors(parser, token, bound) if op == "product" else _body(parser, token, bound)
    if above is None:
        if condition.op == "eq" and is_variable(condition.args[0]) and condition.args[1].op == "num":
            return parser.node(
                "opaque", (condition, body), token.start, (r"\sum" if op == "sum" else r"\prod") + "_{#1} #2"
            )
        return bind(parser, _OVER[op], token.start, body, _chosen(parser, below, bound, body, condition), condition)
    if not is_variable(condition.args[0]):
        parser.fail("no variable is bound here", below)
    high = parser.within(above.items, above)
    for variable in reversed(bound):
        body = bind(parser, op, token.start, body, [variable], condition.args[1], high)
    return body


def _counters(body: Node) -> list[Node]:
    return ordered(body.free & {arg for part in body.walk() if part.op == "index" for arg in part.args[1:]})


def _counted(parser: Parser, token: Token, below: Token, above: Token) -> Node:
    r"""`\sum_1^n x_i` runs over its only subscript."""
    low, high, body = parser.within(below.items, below), parser.within(above.items, above), parser.signed()
    counters = [counter for counter in _counters(body) if counter not in high.free]
    if len(counters) == 1 and parser.guess("bound", token):
        return bind(parser, token.text, token.start, body, counters, low, high)
    command = r"\sum" if token.text == "sum" else r"\prod"
    return parser.node("opaque", (low, high, body), token.start, command + "_{#1}^{#2} #3")


def _factors(parser: Parser, token: Token, bound: Sequence[Node]) -> Node:
    r"""The body of `\prod`. Last factors that do not change from term to term may be meant to stand outside."""
    mark = parser.at
    body = parser.signed()
    divided = body.op == "div" and body.style == "slash" and not any(mentions(body.args[1], x) for x in bound)
    if divided and not parser.guess("scope", token):
        parser.fail("it is not clear whether each factor is divided: add brackets", token)
    if body.op != "mul" or any(mentions(body.args[-1], variable) for variable in bound):
        return body
    kept = [i for i, factor in enumerate(body.args) if any(mentions(factor, variable) for variable in bound)]
    after = body.args[kept[-1] + 1] if kept else None
    if after is None or after.span is None:
        return body
    if (after.op not in ("product", "product_over")) == parser.guess("scope", token):
        return body
    parser.at = next((i for i in range(mark, parser.at) if parser.tokens[i].start >= after.span[0]), parser.at)
    factors = body.args[: kept[-1] + 1]
    return factors[0] if len(factors) == 1 else parser.node("mul", factors, parser.tokens[mark].start, style=body.style)


def _limit(parser: Parser, token: Token, below: Token) -> Node | None:
    items = list(below.items)
    arrows = [i for i, item in enumerate(items) if item.kind == "sign"]
    if len(arrows) != 1 or sign_of(items[arrows[0]]).op != "to" or holds(items, ","):
        return None
    side = {"from_above": "+", "from_below": "-"}.get(items[arrows[0]].text, "")
    last = items[-1].items[0] if items[-1].kind in ("^", "_") and len(items[-1].items) == 1 else items[-1]
    if last.kind in ("+", "-"):
        side = last.kind
        del items[-1]
    variable = parser.within(items[: arrows[0]], below)
    if not is_variable(variable):
        return None
    point = parser.within(items[arrows[0] + 1 :], below)
    return bind(parser, "limit", token.start, _body(parser, token, [variable]), [variable], point, name=side)


def set_builder(parser: Parser, group: Token) -> Node | None:
    r"""`\{x \in S : c\}`, or `\{f(x) : x \in S\}`."""
    cut = next((i for i, item in enumerate(group.items) if item.kind == ":"), None)
    cut = cut or next((i for i, item in enumerate(group.items) if item.kind == "mid"), None)
    if cut is None:
        return None
    head = parser.within(group.items[:cut], group, type(parser).formula)
    condition = all_of(parser.conditions(group.items[cut + 1 :], group))
    if head.op == "in":
        head, condition = head.args[0], all_of((head, condition))
    bound = variables(head)
    if not all(map(is_variable, head.args if head.op == "tuple" else (head,))):
        bound = list(dict.fromkeys(variable for part in conjuncts(condition)[:2] for variable in bound_by(part)))
    if not bound or head.op in RELATIONS:
        return parser.node("opaque", (head, condition), group.start, r"\{#1 : #2\}")
    return bind(parser, "setof", group.start, head, bound, condition)


def quantified(parser: Parser, tokens: Sequence[Token], place: Token) -> Node | None:
    r"""`\forall x \in S, claim` or `claim \; \forall x \in S`, between brackets."""
    if not holds(tokens, "link", "text"):
        return None
    marks = (
        i for i, token in enumerate(tokens) if token.kind in ("link", "text") and LINKS.get(token.text) in _QUANTIFIERS
    )
    at = next(marks, None)
    if at is None or holds(tokens[at + 1 : at + 2], "_"):
        return None
    head, body = tokens[at + 1 :], tokens[: at - holds(tokens[at - 1 : at], ",", ";")]
    if not at:
        colons = [i for i, token in enumerate(head) if token.kind in (":", "text", "link")]
        cut = colons[0] if colons else max((i for i, token in enumerate(head) if token.kind in ",;"), default=0)
        head, body = head[:cut], head[cut + (not holds(head[cut : cut + 1], "link")) :]
    while holds(head[-1:], ","):
        head = head[:-1]
    if not head or sum(token.kind == "link" for token in tokens) > _MAX_QUANTIFIERS:
        parser.fail("it is not clear what this quantifier ranges over", tokens[at])
    bound, condition = region(parser, Token("_", "", place.start, place.end, head))
    node = binding(LINKS[tokens[at].text], all_of(parser.conditions(body, place)), bound, condition)
    return Node(node.op, node.args, span=(tokens[0].start, tokens[-1].end))


def evaluated(parser: Parser, body: Node, token: Token) -> Node:
    """`f |_{x = a}`, and `[F]_a^b` for F(b) - F(a)."""
    below, above = argument_lists.scripts(parser)
    if below is None:
        parser.fail("this bar has no partner", token)
    ends = [all_of(parser.conditions(script.items, script)) for script in (above, below) if script]
    start = body.span[0] if body.span else token.start
    named = [end.args[0] for end in ends if end.op == "eq" and is_variable(end.args[0])]
    candidates = named or [variable for variable in variables(body) if not any(mentions(end, variable) for end in ends)]
    if len(set(candidates)) > 1:
        candidates = [variable for variable in candidates if _integrates(parser.source, variable)]
    plain_ends = (named or above) and not any(is_formula(end) and end.op != "eq" for end in ends)
    if len(set(candidates)) != 1 or not plain_ends:
        return parser.node("opaque", (body, *ends), start, r"\left[#1\right]" + ("^{#2}_{#3}" if above else "_{#2}"))
    x = candidates[0]
    values = [_value_at(parser, start, body, x, end.args[1] if end.op == "eq" else end) for end in ends]
    return values[0] if len(values) == 1 else parser.node("add", (values[0], make("neg", values[1])), start)


def _value_at(parser: Parser, start: int, body: Node, x: Node, point: Node) -> Node:
    infinite = any(part.op == "const" and part.name == "oo" for part in point.walk())
    return bind(parser, "limit" if infinite else "at", start, body, [x], point)


def _integrates(source: str, variable: Node) -> bool:
    return re.search(rf"\bd\}}?\s*\\?{re.escape(variable.name)}\b", source) is not None and variable.op == "sym"
