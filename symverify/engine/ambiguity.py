"""Questions that an author would read otherwise than the prover, for whom all symbols are independent and real."""

import re

from symverify.budget import within
from symverify.core.parts import ARITHMETIC, bound_in, free_in, outermost, replaced, subterms
from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.numeric.complexes import seems_to_hold
from symverify.numeric.floats import compile_float
from symverify.prover import decide as scalar
from symverify.prover.entries import by_head, has_general_hypothesis
from symverify.prover.search import samples
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    EULER,
    EXTREMA,
    ZERO,
    Facts,
    Node,
    make,
    num,
    ordered,
    substitute,
    sym,
)

_DEPENDENT = frozenset(map(sym, "fghy"))
# Z and its like in another font, and the n of [n].
_NUMBERS = re.compile(r"[NZQRnmd]|\\math(bf|rm)\{[NZQR]\}.*")
_ARITHMETIC = COMPARISONS | {"add", "neg", "mul", "div", "pow"}
_COMPLEX = sym(r"\mathbb{C}")
_MOMENTS = frozenset({"E", "Var", "Cov", "Corr", "P"})
_UNITS = tuple(map(sym, ("i", "I", r"\mathrm{i}", "imath")))
_IMAGINARY = "the answer depends on whether {} is the imaginary unit, which is not covered; if it is real, say so"
_DELTA = sym("delta")
_TWO_SUBSCRIPTS = re.compile(r"delta_([i-n1-9])([i-n1-9])")
_SCALAR = ARITHMETIC | COMPARISONS | CONNECTIVES | {"index", "indicator", "sum", "product", "in", "interval"}
_SAMPLES, _SECONDS = 8, 0.5


def second_reading(claim: Node, facts: Facts) -> Phrase | None:
    """Why no verdict at all is safe."""
    if _COMPLEX in free_in(claim, *facts):
        return say("complex numbers are not covered")
    if (i := _bare_unit(claim, facts)) and _seems_true(claim, facts, i) is False and _seems_true(claim, facts):
        return say(_IMAGINARY, i)
    equations = [fact for fact in facts if fact.op == "eq"]
    for part in claim.walk():
        slope = part.op in ("derivative", "gradient") and len(part.args) == 2
        if slope and part.args[0] in _DEPENDENT and part.args[0] != part.args[1]:
            return say("it is not said how {} depends on {}; define it with :=", *part.args)
        for fact in equations:
            if _ties_slope(fact, *part.args) if slope else part.bound and _ties_bound(fact, part, claim):
                return say("it is not clear whether {} holds as {} moves; if so, state it with :=", fact, part.args[1])
            if part.op == "index" and not claim.ops.isdisjoint(_MOMENTS) and _selects(fact, part):
                return say("the subscript of {} is itself random", part)
    return None


def _selects(equation: Node, entry: Node) -> bool:
    """j = arg max X_i beside X_j."""
    return equation.args[0].op == "sym" and equation.args[0] in entry.args[1:] and entry.args[0] in equation.free


def _ties_slope(equation: Node, body: Node, x: Node) -> bool:
    """y = x^2 beside dy/dx. An equation that gives x a value only says where the derivative is taken."""
    inside = set(body.walk())
    return any(
        (y == x and x not in inside and not value.free.isdisjoint(body.free))
        or (y.op == "sym" and y in inside and x not in (y, value) and x in value.walk())
        for y, value in (equation.args, equation.args[::-1])
    )


def _ties_bound(equation: Node, binder: Node, claim: Node) -> bool:
    """p = c/n beside the limit of n p. An equation on entries, such as x_i = c, is about each of them."""
    return (
        equation.ops.isdisjoint(("index", "call"))
        and not equation.free.isdisjoint(set(binder.bound) - claim.free)
        and not equation.free.isdisjoint(binder.args[0].free.difference(binder.bound))
    )


def doubt_about_witness(claim: Node, facts: Facts) -> Phrase | None:
    """Why a counterexample may not be one to what was meant."""
    if (name := _customary_name(claim, facts)) is not None:
        return say("it fails if {} is any number; define it with :=", name)
    if (i := _bare_unit(claim, facts)) and _may_hold_if_imaginary(claim, facts, i):
        return say(_IMAGINARY, i)
    if (deltas := _kronecker_deltas(claim, facts)) and not _fails_with(deltas, claim, facts):
        return say("it fails if {} is any number; if it is Kronecker's delta, define it with :=", next(iter(deltas)))
    for part in subterms(claim, *facts):
        if part.op == "in" and _NUMBERS.fullmatch(part.args[1].name) and part.args[0] in _numbers(claim):
            return say("it fails if {} is any set; say which numbers it holds", part.args[1])
        if part.op in EXTREMA and _may_count(part):
            return say("it fails if {} is real; say so if it is an integer", part.args[1])
    for fact in facts:
        if fact.op in COMPARISONS and not fact.ops.isdisjoint(_MOMENTS) and _may_be_general(fact, claim, facts):
            return say("it fails if {} holds at one value only, but that may be meant for all", fact)
    return None


def _numbers(*nodes: Node) -> set[Node]:
    """The terms that are computed with, compared, or used as subscripts."""
    parts = (part for part in subterms(*nodes) if part.op in _ARITHMETIC or part.op == "index")
    return {arg for part in parts for arg in part.args[part.op == "index" :]}


def _may_count(extremum: Node) -> bool:
    """The k of a maximum over 1 <= k <= n."""
    body, k, condition = extremum.args
    closed = condition.op == "and" and condition.ops.isdisjoint(("in", "lt"))
    return k.name in ("i", "j", "k") and closed and not by_head([body])


def _may_be_general(fact: Node, claim: Node, facts: Facts) -> bool:
    """As P(X > t) <= exp(-t) is in a t that nothing else mentions, and E X_n = 0 is beside X_m."""
    moments = list(outermost(fact, _MOMENTS))
    outside = substitute(fact, dict.fromkeys(moments, ZERO))
    others = free_in(claim, *(other for other in facts if other is not fact and len(other.free) > 1))
    subscripts = free_in(*(i for part in subterms(*moments) if part.op == "index" for i in part.args[1:]))
    if any(x.name.islower() for x in (_numbers(*moments) & outside.free) - others - subscripts):
        return True
    return fact.free.isdisjoint(bound_in(claim).union(map(sym, "ijklt"))) and has_general_hypothesis(
        claim, tuple(moments)
    )


def _customary_name(claim: Node, facts: Facts) -> Node | None:
    """A name such as x^+, or the bar of x beside x_i, of which nothing is said."""
    for name in ordered(claim.free - free_in(*facts)):
        if name.name.endswith(("^+", "^-", "_+", "_-", "dagger")):
            return name
        if name.name.startswith(r"\bar{") and sym(name.name[5:-1]) in by_head((claim, *facts)):
            return name
    return None


def _bare_unit(claim: Node, facts: Facts) -> Node | None:
    """An i that is no subscript or limit, and of which nothing is said."""
    if claim.free.isdisjoint(_UNITS):
        return None
    counting = [arg for part in claim.walk() if part.op in ("index", "sum", "product") for arg in part.args[1:]]
    bare = claim.free - free_in(*facts, *counting)
    return next((i for i in _UNITS if i in bare), None)


def _seems_true(claim: Node, facts: Facts, unit: Node | None = None) -> bool | None:
    """At a few points, with this symbol as the imaginary unit. None if that cannot be told."""
    if not claim.ops <= ARITHMETIC | COMPARISONS | {"and"}:
        return None
    found = set()
    for point in samples(facts, [claim], _SAMPLES):
        values = {x: complex(compile_float(value, ())(())) for x, value in point.items()}
        found.add(seems_to_hold(claim, values | ({unit: 1j} if unit else {})))
    return False if False in found else True if True in found else None


def _may_hold_if_imaginary(claim: Node, facts: Facts, i: Node) -> bool:
    """Where it cannot be evaluated, as in E exp(itX), the sign of that reading is an i in an exponent of e."""
    if (seems := _seems_true(claim, facts, i)) is not None:
        return seems
    powers = (part for part in claim.walk() if part.op == "exp" or (part.op == "pow" and part.args[0] == EULER))
    return claim.op == "eq" and any(i in power.args[-1].free for power in powers)


def _kronecker_deltas(claim: Node, facts: Facts) -> dict[Node, Node]:
    """Each delta with two subscripts, with its customary value, unless a hypothesis is about it alone."""
    deltas = {}
    for part in subterms(claim, *facts):
        if (places := _two_places(part)) is not None:
            deltas[part] = make("indicator", make("eq", *places))
    described = deltas and any(fact.free <= free_in(*deltas) and deltas.keys() & fact.args for fact in facts)
    return {} if described else deltas


def _two_places(node: Node) -> tuple[Node, ...] | None:
    name = node.name
    if node.op == "index" and node.args[0] == _DELTA:
        if len(node.args) == 3:
            return node.args[1:]
        name = f"delta_{node.args[1]!r}"
    found = _TWO_SUBSCRIPTS.fullmatch(name)
    return found and tuple(num(int(i)) if i.isdecimal() else sym(i) for i in found.groups())


def _fails_with(values: dict[Node, Node], claim: Node, facts: Facts) -> bool:
    if not all(formula.ops <= _SCALAR for formula in (claim, *facts)):
        return False
    claim, *hypotheses = (replaced(formula, values) for formula in (claim, *facts))
    verdict = within(_SECONDS, lambda: scalar.decide(claim, tuple(hypotheses)))
    return verdict is not None and verdict.status == Status.REFUTED and verdict.undefined is None
