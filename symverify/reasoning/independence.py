"""Means that independence splits, and those that identical or symmetric laws make equal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.algebra import factors, mul, terms
from symverify.core.parts import coordinates, replaced
from symverify.core.proof import Proof, by
from symverify.core.reasoning_rules import Lemma, Replacement
from symverify.elaboration.running_subscripts import listed
from symverify.elaboration.symbols import entry, family, is_symbol, position
from symverify.prover.region import ZERO_SIGN
from symverify.reasoning.clauses import Clause
from symverify.reasoning.contexts import Context
from symverify.reasoning.goals import Citing, Goal, Knowledge, Move
from symverify.reasoning.monomials import UNCONDITIONAL, at, bare, collected, parts, weight
from symverify.reasoning.monotonicity import Place, places
from symverify.reasoning.ranges import is_finite
from symverify.reasoning.typed_step import inputs
from symverify.syntax.tree import Node, make


class _Member(NamedTuple):
    """A random symbol, with the context in which its subscript is meant."""

    symbol: Node
    context: Context


def _members(node: Node, context: Context) -> Iterator[_Member]:
    """The random symbols of a term. An entry of a random vector counts as that vector."""
    sorts = context.sorts
    if not sorts.is_random(node):
        return
    if sorts.is_source(node) or node.op in ("E", "unread", "opaque"):
        yield _Member(node, context)
    if node.bound:
        x, condition, context = context.entering(node)
        node = make("tuple", at(node, x), condition)
    for arg in inputs(node) if node.op not in ("E", "prime") else ():
        yield from _members(arg, context)


class _Laws:
    """The stated groups of independent things. A part of a group is one symbol, a tuple, or a list with dots."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.groups: list[tuple[Clause, tuple[Node, ...]]] = []
        for clause in knowledge.clauses:
            fact = clause.formula
            is_group = fact.op in ("indep", "iid") or (fact.op == "sim" and fact.name == "iid")
            if is_group and not clause.variables and not clause.conditions and "given" not in fact.ops:
                self.groups.append((clause, tuple(map(bare, fact.args[: 1 if fact.op == "sim" else None]))))

    def apart(self, first: list[_Member], second: list[_Member]) -> Clause | None:
        """The fact by which these two collections are independent."""
        for clause, group in self.groups:
            pieces = group if len(group) > 1 or "dots" in group[0].ops else coordinates(group[0])
            if len(pieces) > 1:
                own = [[next((x for x in pieces if _lies_in(m, x)), None) for m in side] for side in (first, second)]
                if None not in (*own[0], *own[1]) and {*own[0]}.isdisjoint(own[1]):
                    return clause
            elif all(_lies_in(m, group[0]) for m in (*first, *second)) and all(
                _differ(a, b) for a in first for b in second
            ):
                return clause
        return None

    def sample(self, members: list[_Member], *, identical: bool = False) -> tuple[Clause, Node] | None:
        """The fact by which these are all of one member of a list of independent things, and where the list starts."""
        if len({position(m.symbol) for m in members}) != 1:
            return None
        for clause, group in self.groups:
            is_enough = len(group) == 1 and (clause.formula.op != "indep" or not identical) and listed(group[0])[0]
            if is_enough and all(_lies_in(m, group[0]) for m in members):
                return clause, listed(group[0])[1][0]
        return None


def _lies_in(member: _Member, piece: Node) -> bool:
    keys, ends = listed(piece)
    if not keys:
        return member.symbol in coordinates(piece)
    i = position(member.symbol) if is_symbol(member.symbol) else None
    if i is None or family(member.symbol) not in keys or member.context.sorts.is_random(i):
        return False
    return all(map(member.context.shows, (make("ge", i, ends[0]), *(make("le", i, end) for end in ends[1:]))))


def _differ(a: _Member, b: _Member) -> bool:
    inner = a if a.context.lies_in(b.context) else b
    if not (inner.context.lies_in(a.context) and inner.context.lies_in(b.context)):
        return False
    gap = inner.context.form()((position(a.symbol) or a.symbol) - (position(b.symbol) or b.symbol))
    return not inner.context.proven_signs(gap) & ZERO_SIGN


def _pieces(body: Node) -> list[Node]:
    return [
        y for x in factors(body) for y in ([make("exp", term) for term in terms(x.args[0])] if x.op == "exp" else [x])
    ]


def _equals(mean: Node, context: Context, laws: _Laws) -> Iterator[tuple[Node, Clause, str]]:
    body, scope = mean.args
    sure = context.almost_surely()
    members = list(_members(body, sure))
    if scope != UNCONDITIONAL:
        given = [m for x in scope.args for m in _members(x, sure)]
        if not scope.name and given and (clause := laws.apart(members, given)):
            yield make("E", body, UNCONDITIONAL), clause, "independence"
        return
    pieces = _pieces(body)
    splits = [(x, mul(*[y for y in pieces if y is not x]), "mul") for x in pieces] if len(pieces) > 1 else []
    for a, b, op in splits + ([(body.args[0], body.args[1], "inner")] if body.op == "inner" else []):
        if clause := laws.apart(list(_members(a, sure)), list(_members(b, sure))):
            yield make(op, make("E", a, scope), make("E", b, scope)), clause, "independence"
            break
    if (
        (running := _as_product(pieces)) is not None
        and is_finite(running.args[2])
        and not sure.sorts.is_random(running.args[2])
    ):
        x, condition, inside = sure.entering(running)
        own = list(_members(at(running, x), inside))
        if all(position(m.symbol) == x for m in own if is_symbol(m.symbol)) and (found := laws.sample(own)):
            yield make("product_over", make("E", at(running, x), scope), x, condition), found[0], "independence"
    if all(m.context is sure for m in members) and (found := laws.sample(members, identical=True)):
        first = {m.symbol: entry(m.symbol, found[1]) for m in members}
        yield make("E", replaced(body, first), scope), found[0], "identical laws"


def _as_product(pieces: list[Node]) -> Node | None:
    """The factors as one running product, if all are such products or exponentials of sums, over one range."""
    bodies, binders = [], []
    for piece in pieces:
        inner = factors(piece.args[0]) if piece.op == "exp" else (piece,)
        own = [x for x in inner if x.op == ("sum_over" if piece.op == "exp" else "product_over")]
        if len(own) != 1:
            return None
        binders.append(own[0])
        body = make("mul", *(at(x, binders[0].args[1]) if x is own[0] else x for x in inner))
        bodies.append(make("exp", body) if piece.op == "exp" else body)
    is_one_range = all(at(x, binders[0].args[1], 2) == binders[0].args[2] for x in binders)
    return make("product_over", make("mul", *bodies), *binders[0].args[1:]) if is_one_range else None


def _flipped(mean: Node, context: Context, knowledge: Knowledge, laws: _Laws) -> Iterator[tuple[Node, Clause, str]]:
    """Independent random signs may all change, if they are independent of the rest."""
    members = list(_members(mean.args[0], context.almost_surely()))
    for clause, group in laws.groups if mean.args[1] == UNCONDITIONAL else ():
        if clause.formula.op == "sim" and clause.formula.args[1].name == "Rademacher":
            signs = [m for m in members if _lies_in(m, group[0])]
            others = [m for m in members if m not in signs]
            keys = {family(m.symbol) for m in signs}
            if (
                signs
                and keys.isdisjoint(family(m.symbol) for m in others)
                and (not others or laws.apart(signs, others))
            ):
                changed = {x: -x for x in mean.walk() if x.op == "index" and family(x) in keys}
                yield replaced(mean, changed), clause, "the symmetry of the signs"


def by_laws(goal: Goal, knowledge: Knowledge) -> Iterator[Move]:
    laws = _Laws(knowledge)
    for place in places(Place(goal.value, goal.context)) if laws.groups and "E" in goal.value.ops else ():
        for mean in (x for x in parts(place.value) if x.op == "E"):
            found = (*_equals(mean, place.context, laws), *_flipped(mean, place.context, knowledge, laws))
            for value, clause, title in found:
                coefficient, rest = collected(place.value, mean)
                left = goal.about(place.replaced(coefficient * value + rest, is_equal=True)[0])
                if left.formula != goal.formula:
                    cited = Citing(
                        Clause(clause.formula, sources=(Lemma(title), *clause.sources)),
                        make("eq", mean, value),
                        (),
                        place.context,
                        (),
                    )
                    is_helpful = title == "independence" or weight(left.value) < weight(goal.value)
                    yield Move(0.2 if is_helpful else 0.6, Replacement(mean, True), (left,), (cited,))


def independent(goal: Goal, knowledge: Knowledge) -> Proof | None:
    """That two terms are independent, or that the terms g(X_1), ..., g(X_n) are, or are also alike in law."""
    fact, context = goal.formula, goal.context.almost_surely()
    if fact.op not in ("indep", "iid") or "given" in fact.ops:
        return None
    laws, clause = _Laws(knowledge), None
    if len(fact.args) == 2:
        first_side, second_side = (list(_members(x, context)) for x in fact.args)
        clause = laws.apart(first_side, second_side) if first_side and second_side else None
    elif len(fact.args[0].args) == 3 and fact.args[0].args[1].op == "dots":
        first, _, last = fact.args[0].args
        members = list(_members(last, context))
        found = laws.sample(members, identical=fact.op == "iid") if all(m.context is context for m in members) else None
        if found and context.form()(replaced(last, {m.symbol: entry(m.symbol, found[1]) for m in members})) == first:
            clause = found[0]
    return (
        None
        if clause is None
        else by(Lemma("independence"), fact).provided(*(by(x, clause.formula) for x in clause.sources))
    )
