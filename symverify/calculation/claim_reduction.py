"""A claim about laws, limits or independence, as an equivalent formula about numbers."""

from __future__ import annotations

from functools import partial

from symverify.calculation import limit_laws
from symverify.calculation.conditioning import Distribution, Evidence, independence, observing
from symverify.calculation.expected_values import first_of
from symverify.calculation.generating_functions import law_of_term
from symverify.calculation.recognition import density_of
from symverify.calculation.statistical_terms import Evaluator
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.named_laws import law_of
from symverify.core.parts import free_in
from symverify.elaboration.law_notation import head_of, split_given
from symverify.elaboration.symbols import operator
from symverify.prover.calculus.bound_ranges import Range
from symverify.syntax.tree import FALSE, TRUE, Node, all_of, any_of, fresh, make, substitute


def reduced(claim: Node, evaluator: Evaluator, work: Worksheet) -> Node:
    """A formula about numbers, and about the values of random terms, that holds exactly if the claim does."""
    model = evaluator.model
    if claim.op == "to" and claim.name in ("p", "a.s."):
        term, target = evaluator.random_term(claim.args[0], work), evaluator.value(claim.args[1], work)
        if model.atoms(target) or limit_laws.growing_size(term, model, work) in target.free:
            raise Obstacle("the limit {} is not a constant", target)
        methods = [limit_laws.limit_in_probability]
        if claim.name == "p":
            methods.append(limit_laws.limit_in_mean_square)
        found = first_of(work, *(partial(method, term, model) for method in methods))
        return make("eq", found, target)
    if claim.op == "to" and claim.name == "d" and claim.args[1].op == "law":
        found, stated = evaluator.limit_law(claim.args[0], work), claim.args[1].map(lambda x: evaluator.value(x, work))
        moves = model.atoms(stated) or limit_laws.growing_size(claim.args[0], model, work) in stated.free
        if moves or (found.name, len(found.args)) != (stated.name, len(stated.args)):
            raise Obstacle("the limit is {}, which was not compared with {}", found, stated)
        return all_of(map(partial(make, "eq"), found.args, stated.args))
    if claim.op == "propto":
        return _proportional(claim, evaluator, work)
    if claim.op == "indep" and len(claim.args) == 2 and claim.ops.isdisjoint(("given", "tuple")):
        first, second = (evaluator.random_term(side, work) for side in claim.args)
        return independence(first, second, model, work)
    if claim.op == "sim" and not claim.name:
        (term,), given = split_given((evaluator.random_term(claim.args[0], work),))
        stated = claim.args[1].map(lambda x: evaluator.value(x, work))

        def compare(seen: Evidence, own: Worksheet) -> Node:
            return _has_law(law_of_term(term, seen, model, own, stated), stated, own)

        if (
            "tuple" in term.ops
            or not stated.free & model.letters <= free_in(*given)
            or (stated.free & term.free & model.letters and not given)
        ):
            raise Obstacle("{} was not understood", claim)
        asked = operator("tuple", make("tuple", term, *(stated.free - model.letters)), given=given)
        return observing(asked, given, model, work, compare)
    value = evaluator.value(claim, work)
    if value.op == "eq" and value.args[0].op == value.args[1].op and value.args[0].op in ("matrix", "tuple"):
        return _entrywise(*value.args)
    return value


def _proportional(claim: Node, evaluator: Evaluator, work: Worksheet) -> Node:
    """A density is a multiple of the other side, as a function of its point, on the range that the hypotheses give."""
    density = claim.args[0]
    points = split_given(density.args[1:])[0] if density.op == "call" and head_of(density)[0] in "fp" else ()
    if len(points) != 1 or (x := points[0]).op != "sym" or not head_of(density)[1]:
        raise Obstacle("it is not clear what varies in {}", claim)
    left, right = (evaluator.value(side, work) for side in claim.args)
    y = fresh(x.name, left, right, *work.facts)
    there = all_of(substitute(fact, {x: y}) for fact in work.facts if x in fact.free)
    same = make("eq", left * substitute(right, {x: y}), substitute(left, {x: y}) * right)
    return make("and", make("ne", right, 0), make("implies", there, same))


def _entrywise(left: Node, right: Node) -> Node:
    if left.op not in ("matrix", "tuple") and right.op not in ("matrix", "tuple"):
        return make("eq", left, right)
    if (left.op, len(left.args)) != (right.op, len(right.args)):
        raise Obstacle("{} and {} do not have one shape", left, right)
    return all_of(map(_entrywise, left.args, right.args))


def _has_law(found: Distribution, stated: Node, work: Worksheet) -> Node:
    """The density or the masses agree wherever the true ones are positive, and so everywhere."""
    law = law_of(stated)
    x = fresh(found.x.name, stated, *work.facts, *(piece.formula for piece in found.pieces), found.x)
    if law is None or (density := density_of(law, x)) is None:
        raise Obstacle("there is no law {} with a density", stated)
    if found.law is not None and (found.law.node.name, len(found.law.node.args)) == (stated.name, len(stated.args)):
        same = all_of(map(partial(make, "eq"), found.law.node.args, stated.args))
        # A discrete law on one point has many parameters.
        if not law.discrete or not any(end.free for end in law.ends) or work.holds(make("gt", *found.law.ends[::-1])):
            return same
        return any_of([same, all_of(make("eq", end, found.law.ends[0]) for end in (*law.ends, found.law.ends[1]))])
    if law.discrete != found.discrete:
        return FALSE
    inside, parts = all_of(Range(x, *law.ends, law.discrete).facts), list(law.valid)
    for over, formula in found.pieces:
        there, value = all_of(over._replace(x=x).facts), substitute(formula, {found.x: x})
        parts.append(make("implies", all_of([there, inside]), make("eq", value, density)))
        if inside != TRUE:
            parts.append(make("implies", there, any_of([inside, make("eq", value, 0)])))
    return all_of(parts)
