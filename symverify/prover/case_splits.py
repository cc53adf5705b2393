"""Case splits, and removing an unknown by an equation or a change of variable."""

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core import rules
from symverify.core.algebra import at, canonical, divide, is_whole, split_power, subtract
from symverify.core.functions import TABLE, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.proof import Proof
from symverify.prover.conditions import evident
from symverify.prover.goal import Goal, Prover
from symverify.prover.normal_forms import elimination, factored
from symverify.prover.region import NEGATIVE, POSITIVE, ZERO_SIGN, Region
from symverify.prover.signs import possible_signs
from symverify.prover.smt import is_algebraic
from symverify.prover.unknowns_solved import affine, root_of, unknowns
from symverify.syntax.tree import (
    COMPARISONS,
    INTEGERS,
    MINUS_ONE,
    ONE,
    ZERO,
    Facts,
    Node,
    all_of,
    fresh,
    make,
    substitute,
)


class Case(NamedTuple):
    facts: Facts
    value: Node


def _unguarded(node: Node) -> Iterator[Node]:
    """Inner terms first. A term inside a branch may be undefined, so it cannot be split on."""
    if node.op in TABLE or node.op in ("add", "mul", "pow") or node.op in COMPARISONS:
        for arg in node.args:
            yield from _unguarded(arg)
    yield node


def _cases_of(term: Node, whole: Node, region: Region) -> list[Case]:
    """Conditions that cover the region, and what the term is under each."""
    op, args = term.op, term.args
    if op == "abs":
        return [Case((make("ge", args[0], 0),), args[0]), Case((make("lt", args[0], 0),), -args[0])]
    if op == "sign":
        return [Case((make(c, args[0], 0),), value) for c, value in (("gt", ONE), ("eq", ZERO), ("lt", MINUS_ONE))]
    if op in ("min", "max"):
        wins = "le" if op == "min" else "ge"
        return [Case(tuple(make(wins, arg, rival) for rival in args if rival != arg), arg) for arg in args]
    if op == "piecewise":
        failed = [negation(elementary(condition)) for condition in args[1::2]]
        return [Case((*failed[:i], args[2 * i + 1]), value) for i, value in enumerate(args[::2])]
    if op == "floor":
        m = fresh("m", whole, *region.facts)
        return [Case((make("in", m, INTEGERS), make("le", m, args[0]), make("lt", args[0], m + 1)), m)]
    if op in ("ceil", "mod") and (definition := unfolded(term)) is not None:
        return [Case((), definition)]
    return _power_cases(term, region) if op == "pow" and term.args[1].op != "num" else []


def _power_cases(term: Node, region: Region) -> list[Case]:
    base, exponent = term.args
    if base == MINUS_ONE:
        half = exponent / 2
        return [Case((make("in", half, INTEGERS),), ONE), Case((make("in", half - ONE / 2, INTEGERS),), MINUS_ONE)]
    if possible_signs(base, region) == POSITIVE or (is_whole(base) and base.value > 0):
        return []
    vanishes = make("eq", base, 0)
    return [
        Case((make("gt", base, 0),), term),
        Case((vanishes, make("gt", exponent, 0)), ZERO),
        Case((vanishes, make("eq", exponent, 0)), ONE),
        Case((make("lt", base, 0), make("in", exponent, INTEGERS)), MINUS_ONE**exponent * (-base) ** exponent),
    ]


class Split(NamedTuple):
    """A goal for each case that can occur, and proofs that the others cannot."""

    rule: rules.Rule
    subgoals: list[Goal]
    impossible: list[Proof]


def _excluded(facts: Facts, region: Region) -> Proof | None:
    return evident(negation(elementary(all_of(facts))), region) if facts else None


def splits(goal: Goal) -> Split | None:
    """By the innermost term that is defined by cases."""
    for term in _unguarded(goal.value):
        if cases := _cases_of(term, goal.value, goal.region):
            names = term.op == "floor"
            excluded = [None if names else _excluded(case.facts, goal.region) for case in cases]
            kept = [case for case, proof in zip(cases, excluded, strict=True) if proof is None]
            subgoals = [goal.about(substitute(goal.value, {term: case.value}), *case.facts) for case in kept]
            if all(subgoal[:3] != goal[:3] for subgoal in subgoals):
                rule = rules.Naming(cases[0].value, term) if names else rules.CasesOfTerm(term)
                return Split(rule, subgoals, list(filter(None, excluded)))
    return None


def by_alternatives(goal: Goal, prove: Prover) -> Proof | None:
    """A hypothesis that allows several things."""
    for fact in goal.region.facts:
        if fact.free.isdisjoint(goal.value.free):
            continue
        sizes = [term for term in _unguarded(fact) if term.op == "abs"] if fact.op in COMPARISONS else []
        if fact.op == "or":
            options = list(fact.args)
        elif fact.op == "ne" and goal.region.signs(fact.args[0]) == NEGATIVE | POSITIVE:
            options = [make("gt", *fact.args), make("lt", *fact.args)]
        elif sizes and goal.region.signs(inner := sizes[0].args[0]) & NEGATIVE and goal.region.signs(inner) & POSITIVE:
            options = [all_of([make("ge", u, 0), substitute(fact, {sizes[0]: u})]) for u in (inner, -inner)]
        else:
            continue
        rest = Region.of(tuple(other for other in goal.region.facts if other is not fact))
        excluded = {option: _excluded((option,), goal.region) for option in options}
        subgoals = [Goal(goal.value, goal.op, rest.given(o), (o,)) for o in options if excluded[o] is None]
        return goal.follows(rules.CasesOfHypothesis(fact), subgoals, prove, *filter(None, excluded.values()))
    return None


def by_contraposition(goal: Goal, prove: Prover) -> Proof | None:
    """Where the goal fails, so does a hypothesis that is too awkward to be solved for an unknown."""
    denial = negation(goal.statement)
    for fact in goal.region.facts:
        if fact.op in ("gt", "ge", "eq") and fact.free & goal.value.free and not is_algebraic(fact):
            region = Region.of((*(other for other in goal.region.facts if other is not fact), denial))
            for sign in (-1, 1) if fact.op == "eq" else (-1,):
                opposite = Goal(canonical(sign * fact.args[0]), "ge" if fact.op == "gt" else "gt", region, (denial,))
                if proof := goal.follows(rules.Contraposition(fact), [opposite], prove):
                    return proof
    return None


def by_elimination(goal: Goal, prove: Prover) -> Proof | None:
    """Solve an equation among the hypotheses for an unknown, and put that in."""
    if (solved := elimination(goal.region, goal.value) or _root_given(goal)) is None:
        return None
    x, value, region = solved
    return goal.follows(rules.Elimination(x, value), [Goal(at(goal.value, x, value), goal.op, region)], prove)


def _root_given(goal: Goal) -> tuple[Node, Node, Region] | None:
    """As `elimination`, for a symbol of known sign whose power is given. Z3 does better with the equation."""
    region, equations = goal.region, [fact for fact in goal.region.facts if fact.op == "eq"]
    if not equations or is_algebraic(goal.value) or "derivative" in goal.value.ops:
        return None
    for fact in equations:
        for part in fact.args[0].walk():
            x, degree = split_power(part)
            if x not in goal.value.free or not is_whole(degree) or degree.value < 2:
                continue
            line, signs = affine(fact.args[0], part), region.signs(x)
            if line is None or x in line[0].free | line[1].free or possible_signs(line[0], region) & ZERO_SIGN:
                continue
            if not (signs & NEGATIVE and signs & POSITIVE):
                sign = MINUS_ONE if signs & NEGATIVE else ONE
                value = canonical(sign * (root_of(line) / sign**degree) ** (1 / degree))
                return x, value, region.at(x, value, without=fact)
    return None


def by_new_variable(goal: Goal, prove: Prover) -> Proof | None:
    """Name an inner term, if the goal then depends on fewer unknowns."""
    variables, t = unknowns([goal.value]), fresh("t", goal.value, *goal.region.facts)
    inner = [term.args[0] for term in _unguarded(goal.value) if term.op in TABLE or term.op == "pow"]
    inner += [
        divide(a, b) for a in variables[:3] for b in variables[:3] if a.key < b.key and goal.region.signs(b) == POSITIVE
    ]
    for u in dict.fromkeys(inner):
        if len(inside := unknowns([u])) < 2:
            continue
        for x in inside:
            line = affine(u, x) if x.op == "sym" else None
            if line is None or possible_signs(line[0], goal.region) & ZERO_SIGN:
                continue
            value = divide(subtract(t, line[1]), line[0])
            region = goal.region.at(x, value)
            product = factored(at(goal.value, x, value), region)
            open_factors = [base for base, _ in product.powers if region.signs(base) != POSITIVE]
            if len(unknowns(open_factors)) < len(variables):
                naming = make("eq", t, u)
                subgoal = Goal(canonical(product.node), goal.op, region, (naming,))
                return goal.follows(rules.Naming(t, u), [subgoal], prove)
    return None
