"""Definitions, hypotheses and descriptions, entered in the context with the lifetime that each should have."""

import re
from collections.abc import Iterator

from symverify.core.logic import elementary
from symverify.notes.context import Context, Kind, key_of
from symverify.notes.cues import Mood
from symverify.notes.descriptions import Description
from symverify.notes.names import (
    FOREIGN,
    MOMENTS,
    contains,
    family,
    head,
    is_capital,
    is_closed,
    is_quantity,
    is_signature,
    is_variable,
    members,
    name_of,
)
from symverify.notes.nouns import as_called
from symverify.notes.roles import SUPPOSING, bounded, moment_of
from symverify.notes.scopes import Life
from symverify.syntax.latex import Statement
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    EXTREMA,
    INFINITY,
    INTEGERS,
    NATURALS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
)

_MIRROR = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "ne": "ne"}
_ARRAY_OPERATORS = frozenset({"transpose", "trace", "det", "rank"})
_NO_MATRIX = re.compile(r"Delta|[A-Z]{2}")
_MATRIX = re.compile(r"[ABCQVW]|Sigma|Lambda|Omega")
_SLOTS = {"gt": "low", "ge": "low", "lt": "high", "le": "high"}
# By custom p(x) and p(y) are different functions.
_DENSITIES = frozenset({"p", "P", "q", "Q", "pi"})


def describe(context: Context, description: Description, life: Life) -> None:
    for subject in description.subjects:
        name = name_of(subject)
        if description.anew:
            context.forget(name, spare=context.scopes.sentence)
        for fact in description.presumed:
            if contains(fact, subject):
                context.add(fact, Kind.CUSTOM, name, life, "custom")
    for fact in description.facts:
        if fact.op == "define":
            define(context, fact.args, Mood.DEFINE, life)
        else:
            suppose(context, fact, life)


def suppose(context: Context, hypothesis: Node, life: Life, limit: Life | None = None) -> None:
    for formula in conjuncts(hypothesis):
        subjects = members(formula.args[0]) if formula.args else ()
        if formula.op == "lt" and formula.args[1] == INFINITY and subjects and not context.meaning(subjects[0]):
            continue
        if context.scopes.is_brief(life) and _is_joint(formula):
            # "If X and Y are independent" is one case, and what follows it may well be general.
            context.add(formula, Kind.CASE, formula, life, limit=limit)
        elif formula.op in ("sim", "iid", "indep", "random", "constant") or _moment_in(formula):
            _law(context, formula, life, limit)
        elif formula.op == "maps" or (formula.op == "in" and subjects and _is_shape(formula.args[1])):
            _shape(context, formula, life, limit)
        elif bounds := list(_bounds(formula)):
            for name, slot, bound in bounds:
                _reuse_as_variable(context, name)
                context.add(bound, Kind.RANGE, name, life, slot, limit)
            _pass_on_sign(context, formula, life, limit)
        else:
            lasting = life is context.scopes.passage
            context.add(formula, Kind.CASE, formula, context.scopes.slide if lasting else life, limit=limit)


def _is_joint(formula: Node) -> bool:
    if formula.op == "indep":
        return "dots" not in formula.ops and len(formula.args) > 1
    return formula.op == "eq" and formula.args[0].op in ("Cov", "Corr") and formula.args[1] == ZERO


def _pass_on_sign(context: Context, bound: Node, life: Life, limit: Life | None) -> None:
    """After 0 < a < b, b is positive in steps that do not mention a."""
    if bound.op in ("lt", "le") and all(map(is_variable, bound.args)):
        small, large = bound.args
        if make("gt", small, 0) in context.known(small, Kind.RANGE, context.scopes.sentence):
            context.add(make("gt", large, 0), Kind.RANGE, large, life, "low", limit)


def for_all(context: Context, hypothesis: Node) -> Node:
    """The hypothesis for every member of the sets over which this sentence lets its variables range."""
    for x in ordered(hypothesis.free) if "call" in hypothesis.ops else ():
        ranges = context.known(x, Kind.RANGE, context.scopes.sentence)
        if ranges and x.name.isalpha() and any(part.op == "call" and x in part.args[1:] for part in hypothesis.walk()):
            hypothesis = make("forall", hypothesis, x, all_of(ranges))
    return hypothesis


def notice_arrays(context: Context, statement: Statement, *, among_matrices: bool) -> None:
    """Capitals are matrices if they are ever transposed, or are multiplied or inverted in a text about matrices."""
    for part in (part for side in statement.sides if side.node is not None for part in side.node.walk()):
        factors = [arg.args[0] if arg.op == "pow" else arg for arg in part.args] if part.op == "mul" else []
        letters = (x for x in factors if is_variable(x) and is_capital(x) and not _NO_MATRIX.search(head(x).name))
        unknown = {x for x in letters if not context.is_described(x)}
        if part.op == "pow" and part.args[1] == -ONE and is_variable(x := part.args[0]) and _MATRIX.fullmatch(x.name):
            unknown = set() if context.is_described(x) else {x}
        suspects = ordered(unknown) if among_matrices and len(unknown) > (part.op == "mul") else []
        for x in part.args[:1] if part.op in _ARRAY_OPERATORS else suspects:
            if is_variable(x) and is_capital(x) and not context.known(x, Kind.SHAPE):
                matrix = make("in", x, Node("text", name="matrix"))
                context.add(matrix, Kind.CUSTOM, x, context.scopes.passage, "array", context.scopes.section)


def doubt(context: Context, formula: Node) -> None:
    if formula.op in COMPARISONS and formula.ops.isdisjoint(FOREIGN):
        context.add(formula, Kind.DOUBT, formula, context.scopes.sentence)


def _moment_in(formula: Node) -> tuple[Node, int] | None:
    return (
        moment_of(formula.args[0]) if formula.op in ("eq", "lt") and formula.args[1].ops.isdisjoint(MOMENTS) else None
    )


def _is_shape(members: Node) -> bool:
    return members.op == "text" or (members.op == "pow" and members.args[0] == REALS)


def _law(context: Context, formula: Node, life: Life, limit: Life | None) -> None:
    if formula.op == "sim":
        formula = formula.with_args([formula.args[0], as_called(formula.args[1], context.nouns)])
    moment = _moment_in(formula)
    subject = moment[0] if moment else formula.args[0].args[0] if formula.args[0].op == "given" else formula.args[0]
    for x in members(subject):
        name = family(x) if x.op == "index" and x.args[-1].op == "sym" else x
        slot: object = (formula.op, formula.args[0]) if moment else formula if formula.op == "indep" else formula.op
        if formula.op == "sim":
            context.forget(name, Kind.DEFINITION, Kind.VALUE, spare=context.scopes.sentence)
            context.retire(name, ("sim", "eq", "lt"))
        elif moment and formula.op == "eq":
            context.retire(name, ("sim",))
        context.add(formula, Kind.LAW, name, life, slot, limit)
        context.name_as(x, function=False)
    for name, bound in _admissible(formula.args[-1]) if formula.op == "sim" else ():
        context.add(bound, Kind.CUSTOM, name, life, "custom", limit)


def _admissible(law: Node) -> Iterator[tuple[Node, Node]]:
    """The parameters of a law keep their ranges in steps that do not mention the variable."""
    for position, parameter in enumerate(law.args) if law.op == "law" else ():
        if is_variable(parameter) and law.name in ("Poisson", "Exponential", "Gamma", "Beta", "ChiSquared", "StudentT"):
            yield parameter, make("gt", parameter, 0)
        elif (
            is_variable(parameter)
            and law.name in ("Bernoulli", "Binomial", "Geometric")
            and position == len(law.args) - 1
        ):
            yield parameter, make("in", parameter, make("interval", 0, 1, name="()"))


def _shape(context: Context, formula: Node, life: Life, limit: Life | None) -> None:
    quality = formula.args[1].name if formula.args[1].op == "text" else "size"
    for x in members(formula.args[0]):
        if quality in ("size", "vector", "matrix"):
            context.forget(x, Kind.RANGE, Kind.VALUE, Kind.CUSTOM)
        context.add(formula, Kind.SHAPE, x, life, quality, limit)
        context.name_as(x, function=formula.op == "maps")
    for n in ordered(formula.args[1].free) if formula.op == "in" else ():
        context.add(make("in", n, NATURALS), Kind.CUSTOM, n, life, "size")


def _bounds(formula: Node) -> Iterator[tuple[Node, object, Node]]:
    """Each variable that the formula confines, with the slot of the bound and the bound."""
    if formula.op in _MIRROR and (x := bounded(formula)) is not None and "call" not in formula.ops:
        if not contains(formula.args[0], name_of(x)) and formula.args[0].op != "tuple":
            formula = make(_MIRROR[formula.op], *formula.args[::-1])
        side, other = formula.args
        direct = is_closed(other) and side.op != "abs" and side.op != "pow"
        bound = formula.with_args([x, other]) if side.op == "tuple" else formula
        yield (
            name_of(x),
            _SLOTS.get(formula.op, bound) if direct else (formula.op, side, None if is_closed(other) else other),
            bound,
        )
    elif formula.op in ("in", "notin"):
        where = formula.args[1]
        for x in members(formula.args[0]):
            member = formula.with_args([x, where])
            if where == REALS:
                yield from ((name_of(x), "low", member), (name_of(x), "high", TRUE))
            elif where.op == "interval" and formula.op == "in":
                yield name_of(x), "high", TRUE
                yield from (bound for part in conjuncts(elementary(member)) for bound in _bounds(part))
            else:
                yield (
                    name_of(x),
                    "whole" if where in (INTEGERS, NATURALS) else "best" if where.op in EXTREMA else "set",
                    member,
                )


def _reuse_as_variable(context: Context, name: Node) -> None:
    """A range frees a name from the value of an earlier example, and from what another section made of it."""
    context.forget(name, Kind.VALUE, spare=context.scopes.sentence)
    fact = context.meaning(name)
    if fact is not None and (fact.section.over or is_signature(fact.formula.args[0])):
        context.forget(name, Kind.DEFINITION)
    context.name_as(name, function=False)


def define(context: Context, chain: tuple[Node, ...], mood: Mood, life: Life, limit: Life | None = None) -> None:
    """`chain` is the name and all the terms that it is said to equal. A value is in force for `life` at most."""
    left, body = chain[0], _preferred(context, chain[1:])
    if moment_of(body) and is_quantity(left) and not context.meaning(body.args[0]):
        suppose(context, make("eq", body, left), context.scopes.passage, limit)
        return
    kind = _kind(context, left, body, mood)
    name = left if kind is Kind.REWRITE else key_of(left, body)
    earlier = context.meaning(name)
    if _is_circular(context, name, left, body, kind):
        return
    # A special form of a general definition lasts as long as the choices that it was worked out from.
    general = earlier is not None and kind is Kind.DEFINITION and mood not in SUPPOSING
    basis = tuple(context.meanings_in(earlier.formula.args[1])) if earlier is not None and general else ()
    # "It makes no difference when m(p) = p" leaves m as it was.
    if earlier is not None and left.op == "call" and mood is Mood.LOCAL and life is context.scopes.sentence:
        limit = life
    elif kind is not Kind.VALUE and not basis:
        context.forget(name, Kind.DEFINITION, Kind.REWRITE, Kind.VALUE)
        context.forget(name, Kind.RANGE, Kind.LAW, Kind.SHAPE, Kind.CUSTOM, spare=context.scopes.section)
    elif kind is Kind.VALUE:
        context.forget(name, Kind.VALUE)
        limit = limit or context.scopes.slide
    life = context.scopes.example if life is context.scopes.passage or mood is Mood.ASSERT else life
    fact = context.add(make("define", left, body), kind, name, life, limit=limit)
    fact.basis, fact.chain = tuple(b for b in basis if b.kind is Kind.DEFINITION), chain[1:]
    if body is not chain[1] and kind is Kind.DEFINITION and len(chain) > 2:
        context.add(make("define", left, chain[1]), Kind.DOUBT, name, context.scopes.sentence)
    if kind is Kind.DEFINITION and earlier is None:
        context.prolong(body)
    if kind is not Kind.REWRITE:
        context.name_as(name, function=left.op == "call")


def _preferred(context: Context, forms: tuple[Node, ...]) -> Node:
    """The first form, since a slip may follow it, unless a later one is more explicit."""

    def is_explicit(form: Node) -> bool:
        unknown = any(part.op == "call" and context.meaning(part.args[0]) is None for part in form.walk())
        return not unknown and form.ops.isdisjoint(FOREIGN | MOMENTS | {"P"})

    return forms[0] if is_explicit(forms[0]) else next((f for f in reversed(forms) if is_explicit(f)), forms[0])


def _kind(context: Context, left: Node, body: Node, mood: Mood) -> Kind:
    if is_signature(left):
        uses_all = all(contains(body, parameter) for parameter in left.args[1:])
        overloaded = left.args[0].name in _DENSITIES and not body.ops.isdisjoint({"call", "opaque", "P", "law"})
        return Kind.DEFINITION if uses_all and not overloaded and head(left) not in body.free else Kind.REWRITE
    if not is_quantity(left) or head(left) in body.free or "prime" in left.ops:
        return Kind.REWRITE
    name = name_of(left)
    if body.op == "setof" and left.op == "sym":
        return Kind.VALUE
    ranged = bool(context.known(name, Kind.RANGE)) and mood is not Mood.DEFINE
    in_passing = mood in (Mood.LOCAL, Mood.FOR, Mood.SOLVE) or (name.op == "sym" and context.is_parameter(name))
    return (
        Kind.VALUE
        if (is_closed(body) and body.ops.isdisjoint(BINDERS))
        or body.op in ("set", "tuple", "interval")
        or (is_variable(body) and mood is not Mood.DEFINE and body.op == left.op)
        or ranged
        or (in_passing and mood is not Mood.DEFINE)
        else Kind.DEFINITION
    )


def _is_circular(context: Context, name: Node, left: Node, body: Node, kind: Kind) -> bool:
    used = [fact for fact in context.meanings_in(body) if fact.name != name]
    if kind is Kind.REWRITE:
        return contains(body, left)
    return any(head(name) in fact.formula.args[1].free - fact.formula.args[0].free for fact in used)
