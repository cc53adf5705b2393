"""Claims about unspecified classes: proved from instances."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from symverify.core.class_rules import Samplewise
from symverify.core.no_method import Uncovered
from symverify.core.parts import INDEX_LETTERS, NAMES, bound_in, free_in, subterms
from symverify.core.proof import by
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.elaboration.array_terms import SCALAR, shape
from symverify.elaboration.typed_problem import TypedProblem
from symverify.stats.classes.finiteness import predicate
from symverify.stats.classes.first_order import BOUND_OF, EMPTY, Language, slots
from symverify.stats.classes.instance_search import Argument
from symverify.stats.classes.samplewise import samplewise
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    EXTREMA,
    INFINITY,
    ONE,
    QUANTIFIERS,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    ordered,
    substitute,
)

_MATRIX_OPERATORS = ("transpose", "trace", "det", "matrix", "gradient", "inner", "prime")
_NO_PROOF = undecided("No proof was found, and no class of up to four points is a counterexample.")


def applies(problem: TypedProblem) -> bool:
    """Whether something ranges over a named set, or over the arguments of an unknown function or sequence."""
    claim, parts = problem.claim, list(subterms(problem.claim, *problem.facts))
    if any(part.op in _MATRIX_OPERATORS or (part.op == "pow" and part.args[1].op == "cartesian") for part in parts):
        return False
    typed = subterms(*(node for reading in problem.readings for node in (reading.claim, *reading.facts)))
    if problem.has_arrays and (not problem.readings or any(map(_multiplies_arrays, typed))):
        return False
    if not claim.ops.isdisjoint(("P", "E")):
        return samplewise(problem) is not None and any(part.op in EXTREMA and _is_abstract(part) for part in parts)
    if not claim.ops.isdisjoint(("sum", "product", "integral", "limit", "derivative", "Var", "Cov")):
        return any(part.op in EXTREMA and _is_abstract(part) for part in parts)
    return any(map(_is_abstract, parts))


def _multiplies_arrays(node: Node) -> bool:
    """The rules take every term for a number, or for a vector under a norm."""
    return node.op in ("inverse", "inner") or (node.op == "mul" and sum(shape(x) != SCALAR for x in node.args) > 1)


def _is_abstract(node: Node) -> bool:
    if node.op in EXTREMA or node.op in QUANTIFIERS:
        places = [point for part in node.walk() for _, point in slots(part) if part.op != "in" or _is_abstract(part)]
        return any(not point.free.isdisjoint(node.bound) for point in places)
    return node.op == "maps" or (node.op in ("in", "subset") and node.args[1].op in NAMES)


def decide(problem: TypedProblem, *, thorough: bool = True) -> Verdict:
    claim, facts = problem.claim, _for_every_subscript(problem.claim, problem.facts)
    try:
        if claim.ops.isdisjoint(("P", "E")):
            return _in_first_order(*_with_minimizers_named(claim, facts), thorough)
        return _on_every_sample(problem, facts, thorough)
    except Uncovered as error:
        return undecided("The rules for unspecified classes do not cover {}.", error.part)


def _loose_subscripts(claim: Node, facts: Facts) -> set[Node]:
    """The free subscripts of which nothing else is said, in families of which other members are spoken of."""
    everything = all_of((claim, *facts))
    members = [part for part in everything.walk() if part.op == "index"]
    loose = everything.free - substitute(everything, dict.fromkeys(members, ONE)).free - (claim.free - INDEX_LETTERS)
    bound = bound_in(everything)
    several = {a.args[0] for a in members for b in members if a.args[0] == b.args[0] and a != b}
    return {i for a in members for i in a.args[1:] if i in loose and (i in bound or a.args[0] in several)}


def _for_every_subscript(claim: Node, facts: Facts) -> Facts:
    """A hypothesis on a_i is one on every member."""
    general = _loose_subscripts(claim, facts) & INDEX_LETTERS
    return tuple(reduce(lambda body, i: make("forall", body, i, TRUE), ordered(general & f.free), f) for f in facts)


def _on_every_sample(problem: TypedProblem, facts: Facts, thorough: bool) -> Verdict:
    claim = problem.claim
    if (sure := samplewise(problem)) is None:
        raise Uncovered(claim)
    verdict = _in_first_order(*_with_minimizers_named(sure, facts), thorough)
    if verdict.proof is None:
        return verdict
    return proved(by(Samplewise("P" if "P" in claim.ops else "E"), claim, verdict.proof))


def _with_minimizers_named(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """R(argmin ...) is R at the point that a definition has named the minimizer."""
    formulas = (claim, *facts)
    free = free_in(*formulas)
    for part in subterms(*formulas):
        for _, point in slots(part):
            if point.op in ("argmin", "argmax") and point.free <= free and len(point.bound) == 1:
                name = fresh(f"\\hat{{{point.bound[0].name}}}", *formulas)
                renamed = [substitute(formula, {point: name}) for formula in formulas]
                # Under a binder of one of its letters it is another point, and keeps its form.
                if point not in subterms(*renamed):
                    return _with_minimizers_named(renamed[0], (*renamed[1:], make("eq", name, point)))
    return claim, facts


def _in_first_order(claim: Node, facts: Facts, thorough: bool) -> Verdict:
    language = Language(claim, facts)
    argument = Argument(claim, _hypotheses(facts, language), language)
    proof = argument.proof(rounds=1)
    if proof is None and thorough:
        proof = argument.proof(2) or argument.proof() or argument.nonlinear_proof()
    if proof is not None:
        return proved(proof)
    return _conditional(claim, facts, language, list(_strays(claim, facts, language))) if thorough else _NO_PROOF


def _conditional(claim: Node, facts: Facts, language: Language, strays: list[Node]) -> Verdict:
    """Name the fewest side conditions with which the claim can be proved."""
    conditions = [c for c in dict.fromkeys([*strays, *_provisos(claim, facts, language)]) if c not in facts]
    if conditions and _provable(claim, (*facts, *conditions)):
        for condition in list(conditions):
            if (others := [c for c in conditions if c != condition]) and _provable(claim, (*facts, *others)):
                conditions = others
        return conditional("It holds provided that {}, which is not among the hypotheses.", all_of(conditions))
    return _NO_PROOF


def _hypotheses(facts: Facts, language: Language) -> Facts:
    """Those that can be read. Leaving one out only weakens a proof."""
    read = []
    for fact in facts:
        with suppress(Uncovered):
            read.append(language.formula(fact))
    return tuple(read)


def _provable(claim: Node, facts: Facts) -> bool:
    language = Language(claim, facts)
    try:
        argument = Argument(claim, _hypotheses(facts, language), language)
        return (argument.proof() or argument.nonlinear_proof()) is not None
    except InputError:
        return False


def _ranges(node: Node) -> list[tuple[Node, Node]]:
    """Each variable of a binder that is kept to a named set, with that set."""
    parts = conjuncts(node.args[2]) if node.op in EXTREMA or node.op in QUANTIFIERS else ()
    return [(p.args[0], p.args[1]) for p in parts if p.op == "in" and p.args[0] in node.bound and p.args[1].op in NAMES]


def _strays(claim: Node, facts: Facts, language: Language) -> Iterator[Node]:
    """A point that is put into a function, and is nowhere placed in a set, is presumably in the function's class."""
    everything = all_of((claim, *facts))
    parts = list(everything.walk())
    placed = {part.args[0] for part in parts if part.op in ("in", "notin")}
    placed |= {side for part in parts if part.op == "eq" and "argmin" in part.ops for side in part.args}
    homes = {
        (slot, members): None
        for binder in parts
        for x, members in _ranges(binder)
        for part in binder.args[0].walk()
        for slot, point in slots(part)
        if point == x and members.free <= everything.free
    }
    for part in parts:
        if part.op == "call":
            for slot, point in slots(part):
                if point.op in NAMES and point.free <= everything.free and point not in placed:
                    declared = [members for x, members in language.arguments(part) if x == point]
                    yield from (
                        make("in", point, members) for members in declared or [m for s, m in homes if s == slot]
                    )


def _provisos(claim: Node, facts: Facts, language: Language) -> Iterator[Node]:
    """What makes the terms defined: arguments in their domains, regions that are not empty, finite bounds."""
    everything = all_of((claim, *facts))
    for part in everything.walk():
        if part.free <= everything.free:
            yield from (make("in", x, members) for x, members in language.arguments(part))
            if part.op in BOUND_OF:
                body, x, region = part.args
                lower, ranges = BOUND_OF[part.op] == "inf", _ranges(part)
                plain = ranges and region.op == "in"
                if predicate("nonempty", part, language) != TRUE:
                    yield make("ne", ranges[0][1] if plain else make("setof", x, x, region), EMPTY)
                if part.op in ("inf", "sup") and predicate("bounded", part, language) != TRUE:
                    yield make("gt", part, -INFINITY) if lower else make("lt", part, INFINITY)
                if part.op not in ("inf", "sup"):
                    yield make("ne", make("argmin" if lower else "argmax", body, x, region), EMPTY)
