"""The part that each link plays: a definition, a hypothesis, an equation to be solved, or a claim."""

from enum import Enum, auto
from typing import NamedTuple

from symverify.notes.context import Context, Kind, parameters
from symverify.notes.cues import Mood
from symverify.notes.names import (
    EVALUATED,
    MOMENTS,
    contains,
    head,
    is_abstract,
    is_closed,
    is_quantity,
    is_signature,
    is_variable,
    members,
    mentions,
    name_of,
    unbarred,
)
from symverify.notes.tasks import Stance
from symverify.syntax.tree import BINDERS, COMPARISONS, EULER, INFINITY, PI, ZERO, Node, make

SUPPOSING = frozenset({Mood.DEFINE, Mood.GIVEN, Mood.LOCAL, Mood.WITH, Mood.FOR})
_DECLARING = frozenset({"sim", "in", "notin", "subset", "indep", "maps", "iid", "and"})


class Keep(Enum):
    """What later steps may make of a link."""

    NOTHING = auto()
    DEFINITION = auto()
    HYPOTHESIS = auto()
    DOUBT = auto()


class Role(NamedTuple):
    """A link without a `stance` is assumed, as what `reason` says."""

    keep: Keep
    stance: Stance | None = None
    reason: str = ""


DEFINITION = Role(Keep.DEFINITION, reason="a definition")
HYPOTHESIS = Role(Keep.HYPOTHESIS, reason="a hypothesis")
EQUATION = Role(Keep.DOUBT, reason="an equation or a condition to be solved")
REMARK = Role(Keep.NOTHING, reason="a hypothesis")


def is_plain(link: Node) -> bool:
    """Whether this only names something or gives its range, as x = 2, x > 0 and X ~ N(0, 1) do."""
    if link.op == "eq" and is_signature(link.args[0]) and not is_closed(link.args[1]):
        return True
    return link.op in _DECLARING or (link.op in COMPARISONS and bounded(link) is not None)


def bounded(link: Node) -> Node | None:
    """The variable in x > 0, 0 < |x| and x = a + b."""
    for side, other in (link.args, link.args[::-1]):
        found = members(side.args[0] if side.op == "abs" else side)
        if found and not mentions(other, name_of(found[0])) and (side is link.args[0] or is_closed(other)):
            return found[0]
    return None


def moment_of(term: Node) -> tuple[Node, int] | None:
    """The variable and the order of E[X], Var(X), E[(X - m)^4], E[Y | X] and the like."""
    if term.op not in MOMENTS or not term.args:
        return None
    inside, order = term.args[0], 1 if term.op == "E" else 2
    inside = inside.args[0] if inside.op == "given" else inside
    if term.op == "E" and inside.op == "pow" and inside.args[1].op == "num":
        inside, order = inside.args[0], int(inside.args[1].value)
        inside = inside.args[0] if inside.op in ("add", "abs") and order > 2 else inside
    return (inside, order) if is_variable(inside) else None


def role(context: Context, link: Node, mood: Mood, *, later: bool, solving: bool) -> Role:
    """`later` links follow an equality or a claim in their chain; `solving` says that equations are under way."""
    if link.op == "define":
        return DEFINITION
    if link.op in _DECLARING:
        return _declaration(context, link, mood)
    if link.op not in COMPARISONS and link.op != "approx":
        return REMARK if mood in SUPPOSING else Role(Keep.NOTHING, Stance.PLAIN)
    left, right = link.args
    if left in (EULER, PI):  # may well be a residual or a proportion
        return Role(Keep.NOTHING, Stance.TENTATIVE)
    if is_closed(link) and INFINITY not in link.args:
        firm = mood not in (Mood.SOLVE, Mood.GIVEN) or later or not link.ops.isdisjoint({"add", "mul", "div", "pow"})
        return Role(Keep.NOTHING, Stance.LINK if later else Stance.ASSERTED if firm else Stance.TENTATIVE)
    if link.op == "approx":
        unknown = is_quantity(left) and not _has_meaning(context, left)
        return Role(Keep.NOTHING, reason="a value") if unknown else Role(Keep.NOTHING, Stance.PLAIN)
    if link.op != "eq" and (INFINITY in link.args or -INFINITY in link.args):
        return HYPOTHESIS
    if link.op != "eq" and (x := bounded(link)) is not None and not (later and not is_closed(right)):
        derived = mood is Mood.ASSERT and right.free and not is_quantity(right) and context.is_constrained(x)
        earlier = context.meaning(name_of(x))
        is_reused = mood is not Mood.ASSERT and is_closed(right) and earlier is not None and earlier.section.over
        if mood in SUPPOSING or is_reused or not (derived or _has_meaning(context, x)):
            return EQUATION if mood in (Mood.SOLVE, Mood.WISH) else HYPOTHESIS
        return Role(Keep.DOUBT, Stance.ASSERTED if mood is Mood.ASSERT and ZERO in link.args else Stance.TENTATIVE)
    if later and not (is_quantity(left) and not _has_meaning(context, left)):
        doubtful = mood in (Mood.SOLVE, Mood.WISH, Mood.GIVEN, Mood.LOCAL)
        doubtful = (doubtful and link.op != "eq") or ((doubtful or solving) and is_closed(right))
        return Role(Keep.DOUBT, Stance.TENTATIVE) if doubtful else Role(Keep.NOTHING, Stance.LINK)
    if link.op == "eq" and (naming := _naming(context, left, right, mood)) is not None:
        return naming
    return _statement(context, link, mood, solving)


def _declaration(context: Context, link: Node, mood: Mood) -> Role:
    derived = mood not in SUPPOSING and link.op != "and" and not members(link.args[0])
    if derived or (link.op == "sim" and mood not in SUPPOSING and _has_meaning(context, link.args[0])):
        return Role(Keep.NOTHING, reason="a statement that is taken on trust")
    return HYPOTHESIS


def _has_meaning(context: Context, term: Node) -> bool:
    name = name_of(term)
    fact = context.meaning(term) or context.meaning(name)
    return context.is_declared(name) or (fact is not None and fact.kind is not Kind.VALUE)


def _naming(context: Context, left: Node, right: Node, mood: Mood) -> Role | None:
    """The role of an equation whose left side is a name or a moment."""
    if moment := moment_of(left):
        x, order = moment
        if mood is Mood.DEFINE and x.free <= right.free:
            return Role(Keep.NOTHING, reason="a definition")
        if x.free <= right.free and not right.ops.isdisjoint(MOMENTS):
            return None
        supposed = mood in (Mood.GIVEN, Mood.LOCAL) and not _has_meaning(context, x)
        return HYPOTHESIS if supposed or not _is_determined(context, left, x, order) else None
    if not (is_quantity(left) or is_signature(left) or _is_unknown_term(context, left)):
        return None
    if mentions(right, name_of(left)) and (is_quantity(left) or contains(right, left)):
        return None if mood is Mood.ASSERT or _has_meaning(context, left) else Role(Keep.DOUBT, Stance.TENTATIVE)
    if is_quantity(left) and _depends_on(context, right, name_of(left)):
        return None
    if left.op == "pow" and (base := context.meaning(left.args[0], Kind.DEFINITION)) and base.formula.args[0] != left:
        return Role(Keep.NOTHING, Stance.RESTATED) if base.section.over else None
    if is_signature(left) and _is_applied(context, left):
        return None
    if mood is Mood.SOLVE and not is_quantity(left):
        return EQUATION
    if mood in SUPPOSING or mood is Mood.SOLVE or not _has_meaning(context, left):
        return DEFINITION
    earlier = context.meaning(left) or context.meaning(name_of(left))
    if earlier is not None and (earlier.formula.args == (left, right) or right in earlier.chain):
        return Role(Keep.NOTHING, reason="a definition, repeated")
    # f(x) = 0 asks where a known function vanishes.
    if left.op == "call" and left.free.isdisjoint(right.free) and left.args[1:] and is_closed(right):
        return Role(Keep.DOUBT, Stance.TENTATIVE)
    # Only a general definition has special forms. One explicit formula after another is a new example.
    body = earlier.formula.args[1] if earlier is not None else right
    general = not body.ops.isdisjoint(EVALUATED) or (_uses_definition(context, body) and "call" in body.ops)
    special = (general and right.ops.isdisjoint(EVALUATED)) or (
        is_quantity(left) and (is_closed(right) or _uses_definition(context, right))
    )
    return Role(
        Keep.DEFINITION, Stance.PLAIN if (mood is Mood.ASSERT and special) or earlier is None else Stance.RESTATED
    )


def _uses_definition(context: Context, term: Node) -> bool:
    return any(fact.kind is Kind.DEFINITION for fact in context.meanings_in(term))


def _is_applied(context: Context, call: Node) -> bool:
    """Whether f(a) is the value of a known function at a known point, and no new definition of it."""
    fact = context.meaning(call.args[0])
    if fact is None or fact.formula.args[0].op != "call":
        return False
    signature, body = fact.formula.args
    points = [x for x in call.args[1:] if x not in signature.args[1:]]
    return any(context.meaning(x) or contains(body, x) or x.op != "sym" or not x.name.isalpha() for x in points)


def _is_unknown_term(context: Context, term: Node) -> bool:
    """Such as p(y | x), P(A), log L(t) and x_{t+1}: nothing says what it is, so an equation does."""
    if term.op in ("log", "neg", "derivative", "gradient") and term.args[0].op in (
        "call",
        "log",
        "opaque",
        "derivative",
    ):
        return _is_unknown_term(context, term.args[0]) and not _has_meaning(context, term.args[0])
    if term.op == "P":
        return not any(context.known(x, Kind.LAW) or _has_meaning(context, x) for x in _variables(term))
    if term.op == "call":
        function = term.args[0].args[0] if term.args[0].op == "prime" else term.args[0]
        fact = context.meaning(function) or context.meaning(head(term))
        return (fact is None or fact.formula.args[0].op != "call") and not context.is_declared(function)
    return term.op in ("opaque", "text", "index")


def _has_unknown(context: Context, term: Node) -> bool:
    return any(context.meaning(x) is None for x in term.free)


def _variables(term: Node) -> list[Node]:
    return [part for part in term.walk() if is_variable(part)]


def _depends_on(context: Context, term: Node, name: Node) -> bool:
    """Whether the term is already known in terms of this name, as E[X] is in terms of its mean."""
    bodies = [fact.formula.args[1] for fact in context.meanings_in(term) if fact.kind is Kind.DEFINITION]
    laws = [law for x in _variables(make("tuple", term, *bodies)) for law in context.known(x, Kind.LAW)]
    applies = not term.ops.isdisjoint(MOMENTS)
    return any(contains(formula, name) and name.free <= formula.free for formula in bodies + laws * applies)


def _is_determined(context: Context, term: Node, x: Node, order: int) -> bool:
    """Whether what is known of a random variable already settles this moment."""
    laws = context.known(x, Kind.LAW) + [f for f, life in context.declared if not life.over and head(x) in f.free]
    is_mean = unbarred(head(x)) != head(x) and context.current(unbarred(head(x)), Kind.LAW)
    if is_mean or _has_meaning(context, x) or any(law.op == "sim" for law in laws):
        others = [y for y in term.args[1:] if not y.free <= x.free and not _has_meaning(context, y)]
        return not others and "given" not in term.ops
    stated = [law.args[0] for law in laws if law.op == "eq" and "given" not in law.ops]
    orders = {moment[1] for each in stated if len(each.args) == 1 and (moment := moment_of(each))}
    conditional = any("given" in law.ops for law in laws)
    return (
        len(term.args) == 1
        and "given" not in term.ops
        and term not in stated
        and (conditional or orders >= set(range(1, order + 1)))
    )


def _statement(context: Context, link: Node, mood: Mood, solving: bool) -> Role:
    """The role of a relation between two terms, neither of which is being named."""
    left, right = link.args
    worked = not left.ops.isdisjoint(EVALUATED) or _uses_definition(context, left)
    if mood is Mood.SOLVE:
        return EQUATION
    is_qualifier = mood in (Mood.WITH, Mood.FOR) and not worked and left.free != right.free
    # "Our estimate satisfies" says what is known of unknown functions.
    is_premise = (
        mood is Mood.WISH and link.op != "eq" and is_abstract(link) and not _uses_variable_definition(context, link)
    )
    if mood in (Mood.GIVEN, Mood.LOCAL) or is_qualifier or is_premise:
        return HYPOTHESIS
    # What is solved for is a free variable, such as the point at which a derivative vanishes.
    is_evaluation = bool(left.ops & (BINDERS | MOMENTS)) and (
        left.free <= right.free or not _has_unknown(context, left)
    )
    open_ended = not worked or (is_closed(right) and not left.ops & (BINDERS | MOMENTS) and _has_unknown(context, left))
    is_wished = mood in (Mood.WISH, Mood.DEFINE) and not is_evaluation and _has_unknown(context, link)
    if is_wished or ((solving or mood in SUPPOSING) and open_ended):
        return Role(Keep.DOUBT, Stance.TENTATIVE)
    return Role(Keep.DOUBT, Stance.ASSERTED if mood is Mood.ASSERT else Stance.PLAIN)


def _uses_variable_definition(context: Context, term: Node) -> bool:
    return any(fact.kind is Kind.DEFINITION and not parameters(fact) for fact in context.meanings_in(term))
