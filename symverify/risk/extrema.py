"""Claims about the infima, suprema, minima and minimizers of explicit formulas.

Each such operator is replaced by its value, case by case in the other symbols, and what is left is a scalar claim.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symverify.core.algebra import SATISFYING, canonical, factors, negate, split_power
from symverify.core.domain import conditions
from symverify.core.logic import negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC, ascending, bound_in, equations, replaced, sole_member, subterms
from symverify.core.proof import Proof, by, joined, say
from symverify.core.risk_rules import Extremum, InnerExtremum, Optimizers, PointwiseBound, ValuesOfExtrema
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.prover.real_claims import decide_real
from symverify.risk.case_verdicts import by_cases, in_cases, question, with_indices
from symverify.risk.minimize import survey
from symverify.risk.parameter_cases import Case, given, in_each_case
from symverify.risk.problem import Problem
from symverify.risk.sets import as_set
from symverify.risk.space import space_of
from symverify.risk.survey import Goal, Survey, is_explicit, least, winners
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    BY_CASES,
    COMPARISONS,
    CONNECTIVES,
    EXTREMA,
    FALSE,
    INFINITY,
    ONE,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    fresh,
    make,
    ordered,
    substitute,
)

_ARITHMETIC = ARITHMETIC | BY_CASES
_SETS = {"in", "notin", "interval", "set", "dots", "tuple", "union", "intersection", "setminus", "cartesian"}
_EXPLICIT = _ARITHMETIC | _SETS | COMPARISONS | CONNECTIVES
MAXIMA = ("sup", "max_over", "argmax")
_PLACES = ("argmin", "argmax")


def applies(claim: Node, facts: Facts) -> bool:
    return not claim.ops.isdisjoint(EXTREMA) and _with_symbols(claim, facts) is not None


def _with_symbols(claim: Node, facts: Facts) -> dict[Node, Node] | None:
    """A symbol for each name such as x_0, if the claim is otherwise explicit and about real numbers."""
    names: dict[Node, Node] = {}
    bound = bound_in(claim)
    for entry in ordered({part for part in subterms(claim, *facts) if part.op == "index"}):
        if entry in bound or entry.free.isdisjoint(bound - {entry.args[0]}):
            names[entry] = fresh("u", claim, *facts, *names.values())
    plain = replaced(claim, names)
    if not plain.ops <= _EXPLICIT | EXTREMA or any(x.op != "sym" for part in plain.walk() for x in part.bound):
        return None
    return None if any("\\" in part.name for part in plain.walk() if part.op == "sym") else names


@question
def decide_extrema(claim: Node, facts: Facts) -> Verdict:
    names = _with_symbols(claim, facts) or {}
    written = [replaced(fact, names) for fact in facts]
    usable = tuple(fact for fact in written if fact.ops <= _EXPLICIT)
    verdict = _by_values(replaced(claim, names), usable)
    heads = [entry.args[0] for entry in names if any(part.free for part in entry.args[1:])]
    linked = any(entry.args[0] == head for head in heads for entry in names if len(names) > 1)
    if verdict.status == Status.REFUTED and (len(usable) < len(facts) or linked):
        return undecided("it fails for some values, but not all the hypotheses could be checked there")
    wider = _rebound(replaced(claim, names), usable) if verdict.status == Status.REFUTED else None
    if wider and _by_values(wider, usable).status != Status.REFUTED:
        return undecided("it is not clear which symbols the extremum is taken over")
    return verdict.map(partial(replaced, values={new: old for old, new in names.items()})) if names else verdict


def evaluated(node: Node, facts: Facts) -> tuple[Node, Proof]:
    """The value of one extremum, by cases if need be. Several minimizers are a set. Raises NoMethod."""
    if _with_symbols(node, facts) != {}:
        raise NoMethod("there is no method for {}", node)
    usable = tuple(fact for fact in facts if fact.ops <= _EXPLICIT)
    for condition in _needs(node):
        if not prove(condition, usable, rounds=1):
            raise NoMethod("it has a value only if {}", condition)

    def find(case: Case) -> tuple[Node, Proof]:
        steps: list[Proof] = []
        if node.op in _PLACES:
            value = _places(node, case, steps)[1]
            if value.op == "set" and not value.args:
                raise NoMethod("the extremum in {} is not attained", node)
            value = sole_member(value)
        else:
            value, attained = _value(node, case, steps)
            if attained != TRUE:
                raise NoMethod("{} was not shown to be attained; ask for the infimum or the supremum", node)
        return value, replace(steps[-1], premises=(*steps[:-1], *steps[-1].premises))

    found = in_each_case(given(usable), find)
    value = by_cases([(case, value) for case, (value, _) in found])
    return value, in_cases(make("eq", node, value), [(case, proof) for case, (_, proof) in found])


def _rebound(claim: Node, facts: Facts) -> Node | None:
    """The other reading of a subscript such as x^2 + y^2 <= 1, in which y is not mentioned anywhere else."""
    for node in (part for part in claim.walk() if part.op in EXTREMA):
        elsewhere = substitute(claim, {node: ONE}).free.union(*[fact.free for fact in facts])
        if loose := ordered((node.free & node.args[0].free & node.args[2].free) - elsewhere):
            return substitute(
                claim, {node: node.with_args([node.args[0], make("tuple", *node.bound, *loose), node.args[2]])}
            )
    return None


def _by_values(claim: Node, facts: Facts) -> Verdict:
    for condition in _needs(claim):
        if (verdict := decide_real(condition, facts)).status == Status.REFUTED:
            return replace(verdict, reason=say("it is undefined unless {}", condition), undefined=condition, sides=())
    try:
        found = in_each_case(given(facts), lambda case: _reduced(claim, case))
    except (NoMethod, InputError) as error:
        if proof := _by_bound(claim, facts):
            return proved(proof)
        raise error if isinstance(error, NoMethod) else NoMethod("{}", str(error)) from None
    verdicts = [(case, _judged(claim, rest, steps, case)) for case, (rest, steps) in found]
    for status in (Status.REFUTED, Status.UNDECIDED, Status.NUMERIC):
        for _, verdict in verdicts:
            if verdict.status == status:
                return verdict
    return proved(in_cases(claim, [(case, verdict.proof) for case, verdict in verdicts if verdict.proof]))


def _needs(node: Node, bound: frozenset[Node] = frozenset()) -> Facts:
    """What the bodies ask of the other symbols alone."""
    inner = bound.union(node.bound)
    own = [c for c in conditions(node.body) if c.op in COMPARISONS] if node.op in EXTREMA else []
    parts = [
        make("ne", split_power(p)[0], 0) for c in own if c.op == "ne" for p in factors(canonical(c.args[0] - c.args[1]))
    ]
    found = [c for c in (*[c for c in own if c.op != "ne"], *parts) if c.free and c.free.isdisjoint(inner)]
    return tuple(dict.fromkeys((*found, *[c for arg in node.args for c in _needs(arg, inner)])))


def _judged(claim: Node, rest: Node, steps: tuple[Proof, ...], case: Case) -> Verdict:
    """`rest` is the claim with the values put in."""
    if rest == TRUE:
        return proved(by(ValuesOfExtrema(), claim, *steps))
    constants = claim.free - rest.free
    verdict = decide_real(rest, case.facts)
    if verdict.status == Status.PROVED and verdict.proof:
        return proved(by(ValuesOfExtrema(), claim, *steps, verdict.proof))
    if verdict.status != Status.REFUTED:
        return verdict
    witness = {**dict.fromkeys(ordered(constants), ONE), **dict(verdict.witness)}
    found = [say("{}:", step.statement) for step in steps]
    return replace(verdict, reason=joined([*found, verdict.reason]), witness=tuple(witness.items()))


def _reduced(claim: Node, case: Case) -> tuple[Node, tuple[Proof, ...]]:
    steps: list[Proof] = []
    exists: list[Node] = []

    def value(node: Node) -> Node:
        if node.op in ("eq", "in") and any(side.op in _PLACES for side in node.args):
            return _about_places(node, case, steps)
        if node.op in ("ne", "notin") and any(side.op in _PLACES for side in node.args):
            return make("not", value(negation(node)))
        if node.op not in EXTREMA:
            return _finite(node.map(value)) if node.ops & EXTREMA else node
        found, attained = _value(node, case, steps)
        exists.append(attained)
        return found

    rest = value(claim)
    if rest.ops & EXTREMA or not is_explicit(rest):
        raise NoMethod("the value of an extremum in {} has no closed form", claim)
    return all_of([*exists, rest]), tuple(steps)


def _finite(node: Node) -> Node:
    """An infinite value can be compared, but not computed with."""
    if node.op in SATISFYING and any(map(infinite, node.args)):
        left, right = map(infinite, node.args)
        finite = [side for side in node.args if not infinite(side)]
        if not any(INFINITY in side.walk() for side in finite):
            holds = (left > right) - (left < right) in SATISFYING[node.op]
            return all_of(c for side in finite for c in conditions(side)) if holds else FALSE
    if any(infinite(arg) for arg in node.args) and node.op not in ("neg", "interval"):
        raise NoMethod("an extremum in {} is infinite", node)
    return node


def _surveyed(node: Node, case: Case, steps: list[Proof]) -> tuple[Goal, Survey]:
    """Of the body, or of its negative for a maximum."""
    body, _, condition = node.args
    if any(x in fact.free for x in node.bound for fact in case.facts):
        names = {x: fresh(x.name, node, *case.facts) for x in node.bound}
        return _surveyed(node.with_args(substitute(arg, names) for arg in node.args), case, steps)
    region = conjuncts(condition)
    if body.ops & EXTREMA:
        body = _inner_values(body, case.facts + region, steps)
    if condition == TRUE and not all(prove(c, case.facts, rounds=1) for c in conditions(body)):
        raise NoMethod("{} is not defined everywhere: say what {} ranges over", body, node.args[1])
    goal = space_of(Problem(-body if node.op in MAXIMA else body, node.bound, region, case.facts)).goal
    return goal, survey(goal, case)


def _inner_values(body: Node, facts: Facts, steps: list[Proof]) -> Node:
    if body.op not in EXTREMA:
        return body.map(lambda arg: _inner_values(arg, facts, steps))
    found = in_each_case(given(facts), lambda case: _value(body, case, []))
    if any(infinite(value) or attained != TRUE for _, (value, attained) in found):
        raise NoMethod("{} is not always finite and defined", body)
    value = by_cases([(case, value) for case, (value, _) in found])
    steps.append(by(InnerExtremum(), make("eq", body, value), given=facts))
    return value


def _value(node: Node, case: Case, steps: list[Proof]) -> tuple[Node, Node]:
    """With the condition under which it exists."""
    _, found = _surveyed(node, case, steps)
    attained: Node | None
    if node.op in _PLACES:
        members = _members(found, case)
        if members.op != "set" or len(members.args) != 1:
            raise NoMethod("{} is not a single point", node)
        value, attained = members.args[0], TRUE
    else:
        best = least(found, case)
        value, attained = best.value, TRUE if node.op in ("inf", "sup") else best.attained
        value = _negated(value) if node.op in MAXIMA else value
    if attained is None:
        raise NoMethod("{} was not shown to be attained", node)
    statement = make("eq", node if attained != FALSE else Node("sup" if node.op in MAXIMA else "inf", node.args), value)
    steps.append(by(Extremum(attained != FALSE), statement, *found.steps))
    return value, attained


def _negated(value: Node) -> Node:
    return make("max", *map(negate, value.args)) if value.op == "min" else negate(value)


def _members(found: Survey, case: Case) -> Node:
    if found.partial:
        raise NoMethod("not all the points at which the extremum is attained were found")
    return with_indices([as_set([c for c in winners(found, case) if c.attained], case)], *case.facts)[0]


def _places(node: Node, case: Case, steps: list[Proof]) -> tuple[Goal, Node]:
    goal, found = _surveyed(node, case, steps)
    members = _members(found, case)
    steps.append(by(Optimizers(), make("eq", node, members), *found.steps))
    return goal, members


def _about_places(relation: Node, case: Case, steps: list[Proof]) -> Node:
    """`x in argmin` or `argmin = x`, which means {x}, as a scalar formula."""
    other, node = relation.args
    if other.op in _PLACES and relation.op == "eq":
        node, other = other, node
    if node.op not in _PLACES:
        raise NoMethod("{} was not understood", relation)
    goal, members = _places(node, case, steps)
    if other.op in _PLACES and relation.op == "eq":
        other = _members(_surveyed(other, case, steps)[1], case)
    if relation.op == "in" and members.op != "setof" and len(node.bound) == 1:
        return make("in", other, members)
    stated = other if other.op in ("set", "interval") and relation.op == "eq" else make("set", other)
    if members.op == stated.op == "interval":
        ends = [_finite(make("eq", *pair)) for pair in zip(members.args, stated.args, strict=True)]
        return all_of(ends) if members.name == stated.name else FALSE
    finite = stated.op == "set" and stated.ops <= _ARITHMETIC | {"set", "tuple"}
    if (
        not finite
        or members.op not in ("set", "interval")
        or any(p.op == "const" and p.name[0].isupper() for p in stated.args)
    ):
        raise NoMethod("{} could not be compared with {}", members, other)
    if members.op == "interval":
        return FALSE
    listed = [any_of(_same(p, q, len(goal.variables)) for q in members.args) for p in stated.args]
    if relation.op == "in" or len(members.args) == len(stated.args) == 1:
        return all_of(listed)
    return all_of([*listed, *[any_of(_same(p, q, len(goal.variables)) for p in stated.args) for q in members.args]])


def _same(stated: Node, member: Node, size: int) -> Node:
    if size == 1 and stated.op != "tuple":
        return make("eq", member, stated)
    if stated.op != "tuple" or len(stated.args) != size:
        raise NoMethod("{} is not a point with the right number of coordinates", stated)
    return equations(zip(member.args, stated.args, strict=True))


def _by_bound(claim: Node, facts: Facts) -> Proof | None:
    """A bound on every value is a bound on the infimum or supremum, whatever that is."""
    if claim.op not in ("le", "ge"):
        return None
    small, large = ascending(claim)
    node, other = (small, large) if small.op == "sup" else (large, small)
    if not (small.op == "sup" or large.op == "inf") or (other.ops | node.args[0].ops) & EXTREMA:
        return None
    if any(x in outer.free for x in node.bound for outer in (other, *facts)):
        return None
    region = conjuncts(node.args[2])
    each = decide_real(make("le" if node.op == "sup" else "ge", node.args[0], other), facts + region)
    if (
        each.status != Status.PROVED
        or each.proof is None
        or not all(prove(c, facts, rounds=1) for c in conditions(other))
    ):
        return None
    return by(PointwiseBound(), claim, replace(each.proof, given=region))
