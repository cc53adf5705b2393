"""The part that each link plays: a definition, a hypothesis, an equation to be solved, or a claim."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from symverify.notes.context.store import Context
from symverify.notes.names import (
    DECLARING,
    EVALUATED,
    MOMENTS,
    bounded,
    contains,
    family,
    head,
    is_closed,
    is_derivative,
    is_quantity,
    is_signature,
    is_variable,
    members,
    mentions,
    moment_of,
    name_of,
    unbarred,
    variables,
)
from symverify.notes.prose.grammar import SUPPOSING, Mood
from symverify.notes.tasks import Kind, Stance
from symverify.syntax.tree import COMPARISONS, EULER, INFINITY, PI, ZERO, Node


class Keep(Enum):
    """What later steps may make of a link."""

    NOTHING = auto()
    LINE = auto()
    EQUATION = auto()  # a line that is there to be solved
    DEFINITION = auto()
    HYPOTHESIS = auto()
    INSTANCE = auto()  # a line that is supposed at one value of its subscript or argument


class Role(NamedTuple):
    """A link without a `stance` is assumed, as what `reason` says."""

    keep: Keep
    stance: Stance | None = None
    reason: str = ""


DEFINITION = Role(Keep.DEFINITION, reason="a definition")
HYPOTHESIS = Role(Keep.HYPOTHESIS, reason="a hypothesis")
EQUATION = Role(Keep.EQUATION, reason="an equation or a condition to be solved")
INSTANCE = Role(Keep.INSTANCE, reason="a hypothesis")
REMARK = Role(Keep.NOTHING, reason="a hypothesis")
BOUND = Role(Keep.LINE, Stance.TENTATIVE)  # on a defined name: a claim, or else a condition
_TENTATIVE = Role(Keep.EQUATION, Stance.TENTATIVE)


def role(context: Context, link: Node, mood: Mood, *, later: bool) -> Role:
    """`later` links follow an equality or a claim in their chain."""
    if link.op == "define":
        return DEFINITION
    if link.op in DECLARING:
        return _declaration(context, link, mood, later)
    if link.op not in COMPARISONS and link.op != "approx":
        is_regime = link.op == "to" and mood is Mood.SINCE  # "as n → ∞"
        if link.op == "to" and mood is Mood.SUPPOSE and link.args[0].op != "sym" and not later:
            return HYPOTHESIS
        return (
            REMARK
            if (mood in SUPPOSING or is_regime) and not later
            else Role(Keep.LINE, Stance.LINK if later else Stance.PLAIN)
        )
    left, right = link.args
    if left in (EULER, PI):  # may well be a residual or a proportion
        return Role(Keep.NOTHING, Stance.TENTATIVE)
    if is_closed(link) and INFINITY not in link.args:
        return Role(Keep.NOTHING, Stance.LINK if later else Stance.ASSERTED)
    if link.op == "approx":
        is_unknown = is_quantity(left) and not has_meaning(context, left)
        return Role(Keep.NOTHING, reason="a value") if is_unknown else Role(Keep.NOTHING, Stance.PLAIN)
    if link.op != "eq" and (INFINITY in link.args or -INFINITY in link.args):
        return HYPOTHESIS
    if link.op != "eq" and (x := bounded(link)) is not None and not later:
        return _range(context, x, right, mood)
    if later:
        is_posed = mood in (Mood.POSE, Mood.SUPPOSE, Mood.LOCAL) and (link.op != "eq" or is_closed(right))
        return _TENTATIVE if is_posed or (left == ZERO and link.op == "eq") else Role(Keep.LINE, Stance.LINK)
    if link.op == "eq" and right == ZERO and is_derivative(left) and mood in (*SUPPOSING, Mood.POSE):
        return EQUATION
    if link.op == "eq" and (naming := _naming(context, left, right, mood)) is not None:
        return naming
    is_worked_out = (left.op in MOMENTS or left.op in ("derivative", "gradient")) and right.free
    return _statement(Mood.NONE if mood is Mood.POSE and is_worked_out and link.op == "eq" else mood)


def _statement(mood: Mood) -> Role:
    if mood is Mood.POSE:
        return _TENTATIVE
    if mood in (Mood.SUPPOSE, Mood.LOCAL):
        return HYPOTHESIS
    if mood in (Mood.DEFINE, Mood.CHOOSE, Mood.WHERE):
        return Role(Keep.LINE, Stance.TENTATIVE)
    return Role(Keep.LINE, Stance.PLAIN if mood is Mood.NONE else Stance.ASSERTED)


def _declaration(context: Context, link: Node, mood: Mood, later: bool) -> Role:
    if (mood in SUPPOSING and not later) or link.op in ("and", "maps"):
        return HYPOTHESIS
    subjects = members(link.args[0])
    is_derived = (
        not subjects or has_meaning(context, subjects[0]) or (context.scopes.in_theorem and mood is Mood.ASSERT)
    )
    if not is_derived:
        return HYPOTHESIS
    if link.op in ("sim", "property", "indep"):
        return Role(Keep.LINE, Stance.PLAIN)
    return Role(Keep.NOTHING, reason="a statement that is taken on trust")


def _range(context: Context, x: Node, bound: Node, mood: Mood) -> Role:
    """A bound on a defined name is a claim. So is one that the text derives, and it is then a fact about the name."""
    if mood in SUPPOSING:
        return HYPOTHESIS
    if mood is Mood.POSE:
        return EQUATION
    earlier = context.meaning(name_of(x), Kind.DEFINITION)
    is_derived = mood is Mood.ASSERT and (bound.free or context.scopes.in_theorem) and not is_quantity(bound)
    if has_meaning(context, x) and not (earlier is not None and earlier.inherited and mood is Mood.NONE):
        return Role(Keep.LINE, Stance.ASSERTED) if mood is Mood.ASSERT else BOUND
    return Role(Keep.LINE, Stance.ASSERTED) if is_derived else HYPOTHESIS


def has_meaning(context: Context, term: Node) -> bool:
    name, kinds = name_of(term), (Kind.DEFINITION, Kind.TERM)
    return context.is_declared(name) or (context.meaning(term, *kinds) or context.meaning(name, *kinds)) is not None


def _naming(context: Context, left: Node, right: Node, mood: Mood) -> Role | None:
    """The role of an equation whose left side is a name, a moment or an unknown term."""
    if moment := moment_of(left):
        return _moment(context, left, right, mood, *moment)
    if not (is_quantity(left) or is_signature(left) or _is_unknown_term(context, left)):
        return None
    if left.op in ("P", "opaque") and any(part.op == left.op and part.name == left.name for part in right.walk()):
        return None if mood in (Mood.NONE, Mood.ASSERT, Mood.SINCE) else DEFINITION
    if mentions(right, name_of(left)) and (is_quantity(left) or contains(right, left)):
        return None if mood is Mood.ASSERT or has_meaning(context, left) else _TENTATIVE
    if is_quantity(left) and mood not in SUPPOSING and _depends_on(context, right, name_of(left)):
        return None
    base = context.meaning(left.args[0], Kind.DEFINITION) if left.op == "pow" else None
    if base is not None and base.formula.args[0] != left and not base.inherited:
        return None
    if is_signature(left) and _is_applied(context, left):
        return None
    if mood is Mood.POSE and not is_quantity(left):
        return EQUATION
    if mood in SUPPOSING or mood is Mood.POSE or not has_meaning(context, left):
        return DEFINITION
    earlier = context.meaning(left) or context.meaning(name_of(left))
    if earlier is None:  # a directive defines it
        return None
    if earlier.formula.args == (left, right):
        return Role(Keep.DEFINITION if earlier.inherited else Keep.NOTHING, reason="a definition, repeated")
    if left.op == "index" and earlier.name == family(left) != left and not earlier.inherited:
        return None  # one entry of a sequence that is defined
    # f(x) = 0 asks where a known function vanishes.
    if left.op == "call" and earlier.kind is Kind.DEFINITION and is_closed(right):
        return _TENTATIVE
    return Role(Keep.DEFINITION, Stance.RESTATED)


def _moment(context: Context, left: Node, right: Node, mood: Mood, x: Node, order: int) -> Role | None:
    if x.free <= right.free and mood is Mood.DEFINE:
        return Role(Keep.NOTHING, reason="a definition")
    if not right.ops.isdisjoint(EVALUATED) and (x.free <= right.free or mood not in SUPPOSING):
        return None
    if mood in (Mood.SUPPOSE, Mood.LOCAL) and not has_meaning(context, x):
        return HYPOTHESIS
    return None if _is_determined(context, left, x, order) else HYPOTHESIS


def _is_applied(context: Context, call: Node) -> bool:
    """Whether f(a) is the value of a known function at a known point, and no new definition of it."""
    record = context.meaning(call.args[0])
    if record is None or record.formula.args[0].op != "call":
        return False
    signature, body = record.formula.args
    points = [x for x in call.args[1:] if x not in signature.args[1:]]
    return any(context.meaning(x) or contains(body, x) or x.op != "sym" or not x.name.isalpha() for x in points)


def _is_unknown_term(context: Context, term: Node) -> bool:
    """Such as p(y | x), P(A), log L(t) and x_{t+1}: nothing says what it is, so an equation does."""
    inner = term.args[0] if term.op in ("log", "neg", "derivative", "gradient") else term
    if inner is not term:
        is_named = inner.op in ("call", "log", "opaque", "derivative")
        return is_named and _is_unknown_term(context, inner) and not has_meaning(context, inner)
    if term.op == "P":
        return not any(context.known(x, "law") or has_meaning(context, x) for x in variables(term))
    if term.op == "call":
        function = term.args[0].args[0] if term.args[0].op == "prime" else term.args[0]
        record = context.meaning(function) or context.meaning(head(term))
        return (record is None or record.formula.args[0].op != "call") and not context.is_declared(function)
    return term.op in ("opaque", "text", "index")


def _depends_on(context: Context, term: Node, name: Node) -> bool:
    """Whether the term is already known in terms of this name, as E[X] is in terms of its mean."""
    records = [record for x in term.free for record in context.records(x) if not record.inherited]
    bodies = [record.formula.args[1] for record in records if record.kind is Kind.DEFINITION and record.name != name]
    if not term.ops.isdisjoint(MOMENTS):
        bodies += [
            r.formula for r in records if r.slot == "law" or (isinstance(r.slot, tuple) and r.slot[0] == "moment")
        ]
    return any(mentions(formula, name) for formula in bodies)


def _is_determined(context: Context, term: Node, x: Node, order: int) -> bool:
    """Whether what is known of a random variable already settles this moment."""
    known = [r.formula for r in context.about(x) if r.kind is Kind.HYPOTHESIS or r.slot == "law"]
    known += [formula for formula, lifetime in context.declared if not lifetime.over and head(x) in formula.free]
    is_mean = unbarred(head(x)) != head(x) and context.records(unbarred(head(x)))
    if is_mean or has_meaning(context, x) or any(fact.op == "sim" for fact in known):
        others = [y for y in term.args[1:] if is_variable(y) and not y.free <= x.free and not has_meaning(context, y)]
        return not others and "given" not in term.ops
    stated = [fact.args[0] for fact in known if fact.op == "eq" and "given" not in fact.ops]
    orders = {moment[1] for each in stated if len(each.args) == 1 and (moment := moment_of(each))}
    is_settled = any("given" in fact.ops for fact in known) or orders >= set(range(1, order + 1))
    return is_settled and len(term.args) == 1 and "given" not in term.ops and term not in stated
