"""From the results in each case of the constants to one verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import wraps
from itertools import groupby
from typing import ParamSpec

from symverify.core.algebra import canonical, subtract
from symverify.core.domain import conditions
from symverify.core.extremum_rules import CasesOfConstants
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of, piecewise, replaced, subterms
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.prover.conditions import all_evident, evident
from symverify.prover.limits import infinite
from symverify.risk.line.analytic_cells import resolved
from symverify.risk.parameter_cases import ZERO_SIGN, Case, Choice, settled
from symverify.syntax.numbers import typed
from symverify.syntax.tree import TRUE, Facts, Node, all_of, any_of, fresh, is_formula, make

P = ParamSpec("P")


def question(ask: Callable[P, Verdict]) -> Callable[P, Verdict]:
    """Being stuck is an answer: undecided, with the reason."""

    @wraps(ask)
    def answered(*args: P.args, **kwargs: P.kwargs) -> Verdict:
        try:
            verdict = ask(*args, **kwargs)
        except NoMethod as stuck:
            return Verdict(Status.UNDECIDED, stuck.reason)
        return replace(verdict, reason=verdict.reason.map(rounded))

    return answered


def rounded(node: Node) -> Node:
    """For a message: each number that has no closed form as its first digits."""
    if "zero" not in node.ops:
        return node
    if node.free or math.isnan(near := approximate(node)):
        return node if node.op == "zero" else node.map(rounded)
    return typed(Decimal(f"{near:.10g}"))


def by_cases(found: Sequence[tuple[Case, Node]]) -> Node:
    """One term, piecewise where it must be."""
    case = found[0][0]
    return _flattened(_nested(found, 0), case.facts[: len(case.facts) - len(case.path)])


def _flattened(node: Node, facts: Facts) -> Node:
    """Where a condition implies the next, as eps < 1 does eps < 2, it needs no nesting and no value twice."""
    if node.op != "piecewise":
        return node

    def implies(narrow: Node, wide: Node) -> bool:
        return all_evident((*conditions(narrow), *conditions(wide)), facts) and bool(evident(wide, (*facts, narrow)))

    branches: list[tuple[Node, Node]] = []
    for value, condition in branches_of(node):
        inner = _flattened(value, facts)
        own = [*branches_of(inner)] if inner.op == "piecewise" else []
        flat = own and all(implies(c, condition) for _, c in own[:-1])
        for branch in [*own[:-1], (own[-1][0], condition)] if flat else [(inner, condition)]:
            if branches and branches[-1][0] == branch[0] and implies(branches[-1][1], branch[1]):
                branches.pop()
            branches.append(branch)
    return piecewise(branches) if branches[1:] else branches[0][0]


def _nested(found: Sequence[tuple[Case, Node]], depth: int) -> Node:
    """A boundary case joins a neighbour whose formula covers it."""
    if len({value for _, value in found}) == 1:
        return found[0][1]
    groups = [list(group) for _, group in groupby(found, lambda entry: entry[0].path[depth])]
    term = found[0][0].path[depth].term
    branches: dict[Node, frozenset[int]] = {}
    for group in sorted(groups, key=lambda group: group[0][0].path[depth].signs == ZERO_SIGN):
        signs = group[0][0].path[depth].signs
        covering = (v for v in branches if signs == ZERO_SIGN and all(_agrees(v, own, case) for case, own in group))
        value = next(covering, None) or _nested(group, depth + 1)
        branches[value] = branches.get(value, frozenset()) | signs
    *first, last = sorted(branches, key=lambda value: (value.op == "piecewise", min(branches[value])))
    if not first:
        return last
    tail = last.args if last.op == "piecewise" else (last, TRUE)
    return make(
        "piecewise", *[part for value in first for part in (value, Choice(term, branches[value]).formula)], *tail
    )


def _agrees(general: Node, special: Node, case: Case) -> bool:
    if general == special:
        return True
    if general.op == "piecewise":
        pairs = branches_of(general)
        branch = settled(lambda: next(value for value, c in pairs if case.defines(c) and case.holds(c)))
        return branch is not None and _agrees(branch, special, case)
    if general.op in ("set", "tuple"):
        alike = general.op == special.op and len(general.args) == len(special.args)
        return alike and all(_agrees(a, b, case) for a, b in zip(general.args, special.args, strict=True))
    if any(infinite(node) or not _is_number(node) for node in (general, special)):
        return False
    defined = all(case.knows(condition) for condition in conditions(general))
    return defined and bool(settled(lambda: case.vanishes(resolved(subtract(general, special), case))))


def _is_number(node: Node) -> bool:
    return not is_formula(node) and node.op not in ("set", "tuple", "interval", "union", "setof")


def as_formula(node: Node) -> Node:
    """A piecewise of formulas, as a formula."""
    if node.op != "piecewise":
        return node
    value, condition, rest = as_formula(node.args[0]), node.args[1], node.args[2:]
    if condition == TRUE:
        return value
    otherwise = as_formula(node.with_args(rest))
    return canonical(any_of([all_of([condition, value]), all_of([make("not", condition), otherwise])]))


def in_cases(claim: Node, found: Sequence[tuple[Case, Proof]]) -> Proof:
    """The proof of the claim from those in each case."""
    if len(found) == 1 and not found[0][0].path:
        return replace(found[0][1], statement=claim)
    parts = tuple(replace(proof, given=case.conditions) for case, proof in found)
    return by(CasesOfConstants(), claim, *parts)


def with_indices(nodes: Sequence[Node], *context: Node) -> list[Node]:
    """With readable names for the indices of sequences and families."""
    names: dict[Node, Node] = {}
    for part in subterms(*nodes):
        if part.op == "sym" and part.name.startswith("#") and part not in names:
            stems = (stem for stem in "nkmj" if fresh(stem, *nodes, *context, *names.values()).name == stem)
            names[part] = fresh(next(stems, "n"), *nodes, *context, *names.values())
    return [replaced(node, names) for node in nodes]
