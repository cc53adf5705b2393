"""A display as statements, each side read on its own, and a single statement as one tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import dropwhile

from symverify.syntax.errors import FormulaError
from symverify.syntax.latex import binders, scripted_names
from symverify.syntax.latex.citations import NUMBER, cited
from symverify.syntax.latex.command_table import scan
from symverify.syntax.latex.display_data import QUALIFIERS, Notation, Side, Sign, Statement, is_list
from symverify.syntax.latex.formula_parser import FormulaParser
from symverify.syntax.latex.formula_tokens import ENDINGS, Token, holds, split
from symverify.syntax.latex.layout import Draft, drafts
from symverify.syntax.latex.parser import Parser
from symverify.syntax.latex.relation_signs import sign_of
from symverify.syntax.latex.vocabulary import LINKS, WIDE, words
from symverify.syntax.tree import APPLICATIONS, BINDERS, PROBABILITY, RELATIONS, TRUE, Node, all_of, any_of, make

MAX_STATEMENTS = 500
_MAX_HEIGHT = 120
_PLAIN = Notation()
_ANNOTATED = re.compile(r"\\(?:label|tag|overset|stackrel|underset|xlongequal)")
_IID = re.compile(r"(are |is )?i\.? ?i\.? ?d\.?")
_IDLE = ("if and only if", "a.s", "almost surely")
_PROPERTY = re.compile(r"(?:is |are )?(?:an? )?([a-z -]+)")
_PROPERTIES = words("scalar vector matrix square symmetric invertible orthogonal idempotent projection diagonal finite")
_PROPERTIES |= {"positive definite", "positive semidefinite", "full column rank", "full row rank"}
_LETTERS = {"gamma": {"Gamma"}, "beta": {"B", r"\mathrm{B}"}, "zeta": {"zeta"}}
# A formula for one of them has one of the first operators, and none of the second.
_CLASSICAL = BINDERS | {*_LETTERS, "factorial", "binomial", "dots", "opaque"}
_PARTICULAR = APPLICATIONS | PROBABILITY


def read(source: str, notation: Notation = _PLAIN) -> tuple[Statement, ...]:
    """Every statement of a display, in written order. What cannot be read is reported on its side, never raised."""
    statements = _read(source, notation)
    if own := _redefined(statements, ("define",) if notation.literal else ("define", "eq")):
        return _read(source, replace(notation, functions=notation.functions | own))
    return statements


def _redefined(statements: Sequence[Statement], signs: tuple[str, ...]) -> set[str]:
    """The letters of Γ, B and ζ that are defined here by something that no formula for these functions is like."""
    names = set()
    for statement in statements:
        if len(statement.sides) > 1 and statement.signs[0].op in signs:
            left, right = statement.sides[0].node, statement.sides[1].node
            if left is None or right is None or left.op not in _LETTERS:
                continue
            is_signature = len(right.free & set(left.args)) == len(left.args)
            if is_signature and (right.ops.isdisjoint(_CLASSICAL) or right.ops & _PARTICULAR):
                names |= _LETTERS[left.op]
    return names


def _read(source: str, notation: Notation) -> tuple[Statement, ...]:
    tokens = scan(source)
    usage = cache(partial(scripted_names.usage, tokens))
    found = drafts(tokens)
    statements = [_statement(FormulaParser(source, notation, usage), draft) for draft in found]
    if _ANNOTATED.search(source) or any(draft.words for draft in found):
        statements = (
            cited(statements[:MAX_STATEMENTS], [draft.words for draft in found], source) + statements[MAX_STATEMENTS:]
        )
    if any(statement.link in QUALIFIERS for statement in statements):
        return _qualified(statements, found)
    return tuple(statements)


def _statement(parser: Parser, draft: Draft) -> Statement:
    tokens = _conditioned(draft.tokens)
    marks = [token for token in tokens if token.kind == "sign"]
    signs = [sign_of(mark) for mark in marks]
    pieces = split(tokens, ("sign",))
    if any(token.kind == ":" for token in pieces[0]) and signs:
        signs[0] = replace(signs[0], op="maps")
    for number, piece in enumerate(pieces[1:]):
        if signs[number].op == "to" and _is_no_limit(piece):
            signs[number] = replace(signs[number], op="opaque", name=r"#1 \to #2")
    places = [*marks[:1], *marks] or tokens
    sides: list[Side] = []
    for piece, place, sign in zip(pieces, places, [None, *signs], strict=False):
        parser.guesses, parser.depth = {}, 0
        for gap in [*draft.gaps, *_spaces(piece if sign and len(sides) < len(signs) else ())]:
            if piece and piece[0].start < gap.start < piece[-1].end and not parser.guess("gap", gap):
                piece = [Token("bad", "it is not clear how these terms are joined", piece[0].start, piece[-1].end)]
        if sign is None and len(piece) > 1 and piece[0].kind == "+" and piece[1].kind not in ("num", "const"):
            piece = [Token("bad", "this continues a formula that stands elsewhere", piece[0].start, piece[-1].end)]
        defined = sign is None and signs and (signs[0].op, signs[0].name) == ("define", "")
        parser.defined = piece[-1] if defined and piece and piece[0].kind == "name" else None
        sides.append(_side(parser, piece, place, sign))
    return Statement(tuple(sides), tuple(signs), draft.link, tuple(word.text for word in draft.words))


def _is_no_limit(side: Sequence[Token]) -> bool:
    r"""`f(x) \to \min` states a problem, and `A \to \mathbb{R}` gives the type of a function."""
    first = side[0].text if side else ""
    is_goal = first in ("min", "max", "inf", "sup") and all(token.kind in ("_", "^") for token in side[1:])
    return is_goal or (holds(side[:1], "const") and first != "oo")


def _spaces(side: Sequence[Token]) -> list[Token]:
    r"""Between two signs, as in `a = 1 \; b = 2`, one space may part two statements."""
    rest = list(dropwhile(lambda token: token.kind in ("_", "^", "'", "group"), reversed(side)))
    is_apart = len(rest) > 1 and 5 <= rest[0].spaced < WIDE and rest[0].kind == "name" and rest[1].kind in ENDINGS
    return rest[:1] if is_apart else []


def _conditioned(tokens: list[Token]) -> list[Token]:
    r"""In `Y \mid X = x \sim N(x, 1)` the equation belongs to the condition."""
    law = next((i for i, token in enumerate(tokens) if token.kind == "sign" and token.text.startswith("sim")), 0)
    bar = next((i for i, token in enumerate(tokens[:law]) if token.kind == "mid"), 0)
    if not bar or holds(tokens[:bar], "sign") or not holds(tokens[bar:law], "sign"):
        return tokens
    return [Token("group", "()", tokens[0].start, tokens[law - 1].end, tokens[:law]), *tokens[law:]]


def _side(parser: Parser, tokens: Sequence[Token], place: Token, after: Sign | None) -> Side:
    edge = place.end if after else place.start
    span = (tokens[0].start, max(tokens[0].start, tokens[-1].end)) if tokens else (edge, edge)
    try:
        if len(halves := split(tokens, ":")) == 2:
            node = Node(
                "tuple", tuple(_as_set(parser.within(half, place, Parser.listing)) for half in halves), span=span
            )
        elif after is not None and after.op in ("sim", "to", "opaque", "approx"):
            node = parser.within(tokens, place, lambda parser: parser.right_of(after.op, after.name))
        else:
            node = parser.within(tokens, place, Parser.side)
        if span[1] - span[0] > _MAX_HEIGHT and _is_too_tall(node):
            raise RecursionError
    except FormulaError as error:
        return Side(span, None, error)
    except RecursionError:
        return Side(span, None, FormulaError("this is nested too deeply", parser.source, span))
    return Side(span, node, None, tuple(parser.guesses))


def _is_too_tall(node: Node) -> bool:
    """Brackets and runs of quotients are each limited, but one may stand inside the other."""
    level = [node]
    for _ in range(_MAX_HEIGHT):
        level = [arg for each in level for arg in each.args]
    return bool(level)


def _as_set(node: Node) -> Node:
    return Node("cartesian", node.args, span=node.span) if node.op == "mul" and node.style == "times" else node


def _qualified(statements: list[Statement], found: list[Draft]) -> tuple[Statement, ...]:
    """A qualifier bears on the statements of its row. Alone on a row, it bears on those above that have none yet."""
    conditions: dict[int, list[Statement]] = {i: [] for i, draft in enumerate(found) if draft.link not in QUALIFIERS}
    targets: list[int] = []
    for position, draft in enumerate(found[:MAX_STATEMENTS]):
        if draft.link in QUALIFIERS:
            beside = [i for i in conditions if found[i].row <= draft.row <= found[i].last_row]
            above = [i for i in conditions if i < position and not conditions[i]]
            targets = beside or above or targets or list(conditions)
            for i in targets:
                conditions[i].append(statements[position])
    return tuple(replace(each, conditions=tuple(conditions.get(i, ()))) for i, each in enumerate(statements))


def parse(source: str, notation: Notation = _PLAIN) -> Node:
    """A term or a formula. All of the source must be understood, its prose included."""
    statements = read(source, replace(notation, literal=True))
    for statement in statements:
        for side in statement.sides:
            if side.error is not None:
                raise side.error
            for node in side.node.walk() if side.node else ():
                if node.style == "unmeasured" and node.span:
                    raise FormulaError("this integral has no differential such as dx", source, node.span)
    mains = [statement for statement in statements if statement.link not in QUALIFIERS]
    if not mains or len(statements) > MAX_STATEMENTS:
        raise FormulaError("one formula was expected here", source, (0, len(source)))
    shared = [each for each in mains[0].conditions if all(each in main.conditions for main in mains)]
    own = [replace(main, conditions=tuple(each for each in main.conditions if each not in shared)) for main in mains]
    return _under(_connected(own, source), shared, source)


def _under(body: Node, qualifiers: Sequence[Statement], source: str) -> Node:
    for qualifier in reversed(_merged(qualifiers, source)):
        body = _quantified(body, *qualifier)
    return body


def _meaning(statement: Statement, source: str) -> Node:
    node = statement.node
    assert node is not None
    for phrase in statement.words:
        phrase = phrase.strip(" ,.").lower()
        subjects = node.args if is_list(node) else (node,)
        described = _PROPERTY.fullmatch(phrase)
        if _IID.fullmatch(phrase) and node.op == "sim":
            node = Node("sim", node.args, "iid", span=node.span)
        elif _IID.fullmatch(phrase) and not statement.signs:
            node = make("iid", node)
        elif described and not statement.signs and described[1] == "independent" and len(subjects) > 1:
            node = make("indep", *subjects) if "dots" not in node.ops else make("indep", node)
        elif described and not statement.signs and described[1] in _PROPERTIES:
            node = all_of(make("in", subject, Node("text", name=described[1])) for subject in subjects)
        elif phrase not in LINKS and phrase + "." not in LINKS and phrase not in _IDLE and not NUMBER.fullmatch(phrase):
            place = max(source.lower().find(phrase), 0)
            raise FormulaError(f'the words "{phrase}" are not understood', source, (place, place + len(phrase)))
    return node


def _is_property(statement: Statement) -> bool:
    return statement.node is not None and "property" in statement.node.ops


def _connected(statements: Sequence[Statement], source: str) -> Node:
    """`and` binds closest, then `or`, `implies` and `iff`."""
    for link in ("iff", "implies", "or"):
        cuts = [i for i, statement in enumerate(statements) if i and statement.link == link]
        if cuts:
            parts = [
                _connected(statements[a:b], source) for a, b in zip([0, *cuts], [*cuts, len(statements)], strict=True)
            ]
            return any_of(parts) if link == "or" else all_of(map(partial(make, link), parts, parts[1:]))
    if len(statements) > 1 and (
        bare := [each for each in statements if not (each.signs or each.words or _is_property(each))]
    ):
        raise FormulaError("this is not a relation, so it cannot be joined to one", source, bare[0].span)
    meanings = [_under(_meaning(each, source), each.conditions, source) for each in statements]
    return meanings[0] if len(meanings) == 1 else Node("and", tuple(meanings))


def _merged(qualifiers: Sequence[Statement], source: str) -> list[tuple[str, list[Node], Node]]:
    """Each run of qualifiers of one kind, as the variables that it binds and its condition."""
    merged: list[tuple[str, list[Node], Node]] = []
    for statement in qualifiers:
        meaning = _meaning(statement, source)
        if statement.signs or statement.words[1:] or _is_property(statement):
            bound, condition = binders.bound_by(meaning), meaning
        else:
            bound, condition = binders.variables(meaning), TRUE
        kind = "forall" if statement.link == "for" and meaning.style == "range" else statement.link
        if merged and merged[-1][0] == kind:
            _, earlier, before = merged.pop()
            bound, condition = list(dict.fromkeys(earlier + bound)), all_of((before, condition))
        merged.append((kind, bound, condition))
    return merged


def _quantified(body: Node, kind: str, bound: list[Node], condition: Node) -> Node:
    if kind in ("forall", "exists") and bound:
        return binders.binding(kind, body, bound, condition)
    if kind == "since":
        return all_of((condition, body))
    if condition.op == "to" and body.op == "to" and condition.args[0].op == "sym" and not body.name:
        if "opaque" in condition.ops | body.args[1].ops:
            return make("implies", condition, body)
        return make("eq", make("limit", body.args[0], *condition.args), body.args[1])
    return make("implies", condition, body)


def notation_of(formulas: Iterable[Node]) -> Notation:
    """What formulas that are already read say of their names: which are functions, and which are given a value."""
    functions: set[str] = set()
    values: set[str] = set()
    for formula in formulas:
        for node in formula.walk():
            if node.op not in RELATIONS and node.op != "maps":
                continue
            subjects = node.args[0].args if node.args[0].op == "tuple" else node.args[:1]
            for subject in subjects:
                if node.op == "maps" or (subject.op == "call" and node.op == "define"):
                    functions.add(scripted_names.key_of(subject.args[0] if subject.op == "call" else subject))
                elif binders.is_variable(subject) and (node.op != "in" or _is_numeric(node.args[1])):
                    values.add(scripted_names.key_of(subject))
    return Notation(frozenset(functions), frozenset(values - functions))


def _is_numeric(region: Node) -> bool:
    return region.op in ("const", "interval", "pow", "set", "text")
