"""Claims about unspecified classes: proved from instances, refuted by a small explicit class."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import permutations, zip_longest

from symverify.budget import memo
from symverify.core.parts import INDEX_LETTERS, NAMES, bound_in, free_in, subterms
from symverify.core.proof import Proof, say
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.stats.classes.argument import Argument
from symverify.stats.classes.events import samplewise
from symverify.stats.classes.finiteness import predicate
from symverify.stats.classes.formulas import BOUND_OF, EMPTY, QUANTIFIERS, Language, slots
from symverify.stats.classes.search import UNIVERSES, counterexample, has_model
from symverify.stats.errors import Uncovered
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    EXTREMA,
    INFINITY,
    ONE,
    REALS,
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
    sym,
)

_MATRIX_OPERATORS = ("transpose", "trace", "det", "matrix", "gradient", "inner", "prime")


def applies(claim: Node, facts: Facts) -> bool:
    """Whether something ranges over a named set, or over the arguments of an unknown function or sequence."""
    parts = list(subterms(claim, *facts))
    if any(part.op in _MATRIX_OPERATORS or (part.op == "pow" and part.args[1].op == "cartesian") for part in parts):
        return False
    if not claim.ops.isdisjoint(("P", "E")):
        return samplewise(claim, facts) is not None and any(part.op in EXTREMA and _is_abstract(part) for part in parts)
    if not claim.ops.isdisjoint(("sum", "product", "integral", "limit", "derivative", "Var", "Cov")):
        return any(part.op in EXTREMA and _is_abstract(part) for part in parts)
    return any(map(_is_abstract, parts))


def _is_abstract(node: Node) -> bool:
    if node.op in EXTREMA or node.op in QUANTIFIERS:
        places = [point for part in node.walk() for _, point in slots(part) if part.op != "in" or _is_abstract(part)]
        return any(not point.free.isdisjoint(node.bound) for point in places)
    return node.op == "maps" or (node.op in ("in", "subset") and node.args[1].op in NAMES)


def decide(claim: Node, facts: Facts) -> Verdict:
    facts = _for_every_subscript(claim, conjuncts(*facts))
    try:
        if claim.ops.isdisjoint(("P", "E")):
            return _decide(*_with_minimizers_named(claim, facts), refuting=True)
        return _on_every_sample(claim, facts)
    except Uncovered as error:
        return undecided("The rules for unspecified classes do not cover {}.", error.args[0])


def _loose_subscripts(claim: Node, facts: Facts) -> set[Node]:
    """The free subscripts of which nothing else is said, in families of which other members are spoken of."""
    everything = all_of((claim, *facts))
    members = [part for part in everything.walk() if part.op == "index"]
    loose = everything.free - substitute(everything, dict.fromkeys(members, ONE)).free - (claim.free - INDEX_LETTERS)
    bound = bound_in(everything)
    several = {a.args[0] for a in members for b in members if a.args[0] == b.args[0] and a != b}
    return {i for a in members for i in a.args[1:] if i in loose and (i in bound or a.args[0] in several)}


def _for_every_subscript(claim: Node, facts: Facts) -> Facts:
    """A hypothesis on a_i is one on every member. With other letters that is in doubt, and nothing is refuted."""
    general = _loose_subscripts(claim, facts) & INDEX_LETTERS
    return tuple(reduce(lambda body, i: make("forall", body, i, TRUE), ordered(general & f.free), f) for f in facts)


def _on_every_sample(claim: Node, facts: Facts) -> Verdict:
    if (sure := samplewise(claim, facts)) is None:
        raise Uncovered(claim)
    verdict = _decide(*_with_minimizers_named(sure, facts), refuting=False)
    if verdict.proof is None:
        return verdict
    reason = say("The statement above holds on every sample, and {} is monotone.", "P" if "P" in claim.ops else "E")
    trusted = "monotonicity of probability and expectation, for measurable events and integrable terms"
    return proved(Proof("monotone", claim, reason, (verdict.proof,), rests_on=trusted))


def _with_minimizers_named(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """R(argmin ...) is R at the point that a definition has named the minimizer."""
    formulas = (claim, *facts)
    free = free_in(*formulas)
    for part in subterms(*formulas):
        for _, point in slots(part):
            if point.op in ("argmin", "argmax") and point.free <= free and len(point.bound) == 1:
                name = fresh(f"\\hat{{{point.bound[0].name}}}", *formulas)
                renamed = [substitute(formula, {point: name}) for formula in formulas]
                return _with_minimizers_named(renamed[0], (*renamed[1:], make("eq", name, point)))
    return claim, facts


def _decide(claim: Node, facts: Facts, *, refuting: bool) -> Verdict:
    language = Language(claim, facts)
    hypotheses = _hypotheses(facts, language)
    argument = Argument(claim, hypotheses, language)
    if proof := argument.proof(rounds=1):
        return _unless_vacuous(proof, facts)
    strays = list(_strays(claim, facts, language))
    ambiguous = _mixes_ranges(claim, facts, language) or _loose_subscripts(claim, facts) - claim.free
    refuting = refuting and len(hypotheses) == len(facts) and not ambiguous
    searches = (UNIVERSES[:1], UNIVERSES[1:2], (), UNIVERSES[2:])
    attempts: list[Callable[[], Proof | None]] = [partial(argument.proof, 2), argument.proof, argument.nonlinear_proof]
    for universes, attempt in zip_longest(searches, attempts):
        if refuting and (verdict := _refuted(claim, (*facts, *strays), universes)) is not None:
            return verdict
        if attempt and (proof := attempt()):
            return _unless_vacuous(proof, facts)
    return _conditional(claim, facts, language, strays)


def _unless_vacuous(proof: Proof, facts: Facts) -> Verdict:
    if _has_model(facts):
        return proved(proof)
    return undecided("No class was found that satisfies all the hypotheses; they may contradict each other.")


@memo
def _has_model(facts: Facts) -> bool:
    claim, facts = _on_the_line(TRUE, facts)
    language = Language(claim, facts)
    return has_model(_with_large_sizes(_hypotheses(facts, language), language), language)


def _with_large_sizes(hypotheses: Facts, language: Language) -> Facts:
    """A set of three points or more stands for any larger one, in which some points are repeated."""
    sizes = ordered({part for part in subterms(*hypotheses) if part.op == "abs" and part.args[0] in language.sets})
    names = {size: sym(f"#size{i}") for i, size in enumerate(sizes) if size.free <= free_in(*hypotheses)}
    rules = [
        any_of([make("eq", name, size), all_of([make("ge", size, 3), make("ge", name, size)])])
        for size, name in names.items()
    ]
    inclusions = [
        make("le", names[part], names[whole])
        for part, whole in permutations(names, 2)
        if language.formula(make("subset", *part.args, *whole.args)) in hypotheses
    ]
    return (*(substitute(hypothesis, names) for hypothesis in hypotheses), *rules, *inclusions)


def _conditional(claim: Node, facts: Facts, language: Language, strays: list[Node]) -> Verdict:
    """Name the fewest side conditions with which the claim can be proved."""
    conditions = [c for c in dict.fromkeys([*strays, *_provisos(claim, facts, language)]) if c not in facts]
    if conditions and _provable(claim, (*facts, *conditions)):
        for condition in list(conditions):
            if (others := [c for c in conditions if c != condition]) and _provable(claim, (*facts, *others)):
                conditions = others
        return conditional("It holds provided that {}, which is not among the hypotheses.", all_of(conditions))
    return undecided("No proof was found, and no class of up to four points is a counterexample.")


def _hypotheses(facts: Facts, language: Language) -> Facts:
    """Those that can be read. Leaving one out weakens a proof but forbids a counterexample."""
    read = []
    for fact in facts:
        with suppress(Uncovered):
            read.append(language.formula(fact))
    return tuple(read)


def _refuted(claim: Node, facts: Facts, universes: tuple[tuple[Fraction, ...], ...]) -> Verdict | None:
    claim, facts = _on_the_line(claim, facts)
    language = Language(claim, facts)
    with suppress(Uncovered):
        hypotheses = tuple(map(language.formula, facts))
        for universe in universes:
            if (verdict := counterexample(claim, hypotheses, language, universe)) is not None:
                return verdict
    return None


def _on_the_line(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """A counterexample in one dimension is a counterexample."""

    def flat(node: Node) -> Node:
        if node.op == "pow" and node.args[0] == REALS:
            return REALS
        return make("abs", flat(node.args[0])) if node.op == "norm" else node.map(flat)

    sizes = [part.args[1] for part in subterms(claim, *facts) if part.op == "pow" and part.args[0] == REALS]
    return flat(claim), (*map(flat, facts), *[make("eq", size, ONE) for size in sizes])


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
        for slot, point in slots(part) if part.op == "call" else ():
            if point.op in NAMES and point.free <= everything.free and point not in placed:
                declared = [members for x, members in language.arguments(part) if x == point]
                yield from (make("in", point, members) for members in declared or [m for s, m in homes if s == slot])


def _mixes_ranges(claim: Node, facts: Facts, language: Language) -> bool:
    """Whether a bare sup_h may be short for the sup over a class that is named elsewhere."""
    binders = [part for part in subterms(claim, *facts) if part.op in EXTREMA or part.op in QUANTIFIERS]
    bare = [b for b in binders if "in" not in b.args[2].ops and "call" in b.ops and not language.domains]
    return bool(bare) and any(map(_ranges, binders))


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
