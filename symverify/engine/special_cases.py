"""Counterexamples among the standard members of a class: quadratics, normal and two-point laws, geometric sequences.

Each case replaces some hypotheses by stronger, explicit ones. What is false there is false.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symverify.budget import share
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.named_laws import finite
from symverify.core.parts import free_in, replaced, subterms
from symverify.core.proof import joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.spaces import sizes
from symverify.elaboration.symbols import has_operator
from symverify.engine.prepare import prepare
from symverify.engine.property_examples import of_quadratic
from symverify.engine.theories import ELEMENTARY
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    EXTREMA,
    FALSE,
    HALF,
    INEQUALITIES,
    INTEGERS,
    ONE,
    REALS,
    ZERO,
    Facts,
    Node,
    fresh,
    make,
    ordered,
    substitute,
    sym,
)


class _Case(NamedTuple):
    """`choices` say what was chosen."""

    claim: Node
    facts: Facts
    choices: Facts


def in_special_cases(claim: Node, facts: Facts, decide: Callable[[Node, Facts], Verdict]) -> Verdict | None:
    """A refutation."""
    if all(fact.op not in ("property", "forall") for fact in (claim, *facts)):
        return None
    claim, facts = prepare(claim, facts)
    for case in (case for cases in (_laws, _quadratics, _sequences) for case in cases(claim, facts)):
        try:
            found = share(1 / 2, partial(decide, case.claim, case.facts))
        except InputError:
            continue
        if found is not None and found.status == Status.REFUTED and found.undefined is None:
            reason = joined([*(say("with {},", choice) for choice in case.choices), found.reason])
            return replace(
                found,
                reason=reason,
                proof=None,
                witness=(*((c.args[0], c.args[1]) for c in case.choices), *found.witness),
            )
    return None


def _laws(claim: Node, facts: Facts) -> Iterator[_Case]:
    """Both have mean 0, so they are sub-Gaussian whether or not that is part of the word's meaning."""
    stated = [fact for fact in facts if fact.name == "sub-Gaussian" and fact.args[1:]]
    claims = [claim]
    if claim.name == "sub-Gaussian" and claim.args[1:]:
        # What follows from it, whichever its meaning.
        (x, proxy), s = claim.args, fresh("s", claim, *facts)
        centred = make("E", make("exp", s * (x - make("E", x))))
        claims = [make("le", make("Var", x), proxy), make("le", centred, make("exp", s**2 * proxy / 2))]
        facts = (*facts, make("in", s, REALS))
        yield from (_Case(weaker, facts, ()) for weaker in claims if not stated)

    def two_points(variance: Node) -> Node:
        size = canonical(make("sqrt", variance))
        return finite((-size, HALF), (size, HALF))

    for law in (lambda variance: make("law", 0, variance, name="Normal"), two_points) if stated else ():
        choices = tuple(make("sim", fact.args[0], law(fact.args[1])) for fact in stated)
        kept = (*(fact for fact in facts if fact not in stated), *(make("gt", fact.args[1], 0) for fact in stated))
        yield from (_Case(weaker, (*kept, *choices), choices) for weaker in claims)


def _quadratics(claim: Node, facts: Facts) -> Iterator[_Case]:
    """For one function on the whole of a space, which is taken to be the line."""
    stated = [fact for fact in facts if fact.op == "property"]
    if len({fact.args[0] for fact in stated}) != 1 or (f := stated[0].args[0]).op != "sym":
        return
    maps = [fact for fact in facts if fact.op == "maps" and fact.args[0] == f]
    if not maps or any(m.args[2] != REALS or REALS not in (m.args[1], *m.args[1].args[:1]) for m in maps):
        return
    a, b, u = (fresh(name, claim, *facts) for name in "abu")
    needs, formula = [of_quadratic(fact, a, b) for fact in stated], a * u**2 / 2 + b * u
    dimensions = {size for part in subterms(*facts) for size in sizes(part)}

    def put_in(node: Node) -> Node:
        call = node.body if node.op == "gradient" and len(node.args) == 1 else node
        if call.op == "call" and len(call.args) == 2 and call.args[0] in (f, make("prime", f)):
            is_derivative = call is not node or call.args[0] != f
            return substitute(a * u + b if is_derivative else formula, {u: put_in(call.args[1])})
        if node.op == "pow" and node.args[0] == REALS:
            return REALS
        if node.op == "norm" and all(order.op in ("num", "const") for order in node.args[1:]):
            return make("abs", put_in(node.args[0]))
        if node.op in ("inner", "transpose"):
            return make("mul", ONE, *map(put_in, node.args))
        return node.map(put_in)

    claim, *rest = map(put_in, (claim, *(fact for fact in facts if fact not in (*stated, *maps))))
    # The identity and the vector of ones are no numbers that can be chosen.
    is_special = any(x in (f, sym("I")) or "1" in x.name.partition("{")[2] for x in free_in(claim, *rest))
    is_plain = all(node.ops <= ELEMENTARY | EXTREMA | {"forall"} for node in (claim, *rest))
    if is_plain and not is_special and FALSE not in needs and all(size.op == "sym" for size in dimensions):
        ones = [make("eq", size, 1) for size in ordered(dimensions)]
        yield _Case(claim, (*rest, *needs, *ones), (*ones, make("eq", make("call", f, u), formula)))


def _sequences(claim: Node, facts: Facts) -> Iterator[_Case]:
    """For one sequence that is bounded by its last term: a constant plus a geometric one."""
    general = [fact for fact in facts if fact.op == "forall" and "index" in fact.ops]
    heads = {part.args[0] for part in subterms(*general) if part.op == "index"}
    if len(heads) != 1 or any(map(has_operator, (claim, *facts))):
        return
    (head,), (a, b, r, t) = heads, (fresh(name, claim, *facts) for name in ("A", "B", "r", "m"))
    formula, needs = a * r**t + b, [make("gt", r, 0), make("le", r, 1)]

    def put_in(node: Node) -> Node:
        is_entry = node.op == "index" and node.args[0] == head and len(node.args) == 2
        return substitute(formula, {t: node.args[1]}) if is_entry else node.map(put_in)

    for fact in general:
        body, i, condition = fact.args
        # r^i lies in (0, 1], so a comparison that is linear in it holds if it does at 0 and at 1.
        starts = condition.op in ("ge", "gt") and condition.args[0] == i and condition.args[1].op == "num"
        if body.op not in ("le", "ge", "eq") or not starts or condition.args[1].value < 0:
            return
        power = fresh("p", claim, *facts)
        entries = {e: a * r ** canonical(e.args[1] - i) * power + b for e in body.walk() if e.op == "index"}
        gap = canonical(replaced(body.args[0] - body.args[1], entries))
        if i in gap.free or power in derivative(gap, power).free or not gap.ops.isdisjoint(("abs", "max", "min")):
            return
        needs += [make(body.op, substitute(gap, {power: end}), 0) for end in (ZERO, ONE)]
    claim, *rest = map(put_in, (claim, *(fact for fact in facts if fact not in general)))
    places = [make("in", part.args[1], INTEGERS) for part in claim.walk() if part.op == "pow" and part.args[0] == r]
    if head not in free_in(claim, *rest) and claim.op in (*INEQUALITIES, "eq"):
        yield _Case(claim, (*rest, *needs, *places), (make("eq", make("index", head, t), formula),))
