"""Counterexamples to claims about unknown sequences and functions: few terms, and simple functions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from symverify.core.algebra import canonical
from symverify.core.logic import elementary, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import equations, free_in, subterms
from symverify.core.proof import joined, say
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import Operators, holds
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS
from symverify.prover.calculus.elementwise import entries
from symverify.prover.calculus.existence import is_abstract, operators
from symverify.prover.calculus.sums import SHORT, combined, listed
from symverify.prover.conditions import evident
from symverify.prover.counterexample_search import CounterexampleSearch
from symverify.prover.entries import ENTRIES, by_head
from symverify.prover.witness import is_interpretable
from symverify.syntax.tree import INTEGERS, Facts, Node, all_of, conjuncts, make, num, ordered, substitute, sym

_SIZES = (1, 2, 3, 0, *range(4, SHORT))
_MAX_TRIES = 12
_X = sym("x")


def _unrolled(node: Node) -> Node:
    if node.op in OPERATORS and any(part.op in OPERATORS and is_abstract(part) for part in node.walk()):
        parts = listed(node.body, Range.of(node), 4 * SHORT) if node.op in ("sum", "product") else None
        if parts is None:
            raise NoMethod
        return combined(node.op, map(_unrolled, parts))
    return canonical(node) if node.op in ENTRIES and not any(operators(node)) else node.map(_unrolled)


def _everywhere(fact: Node, places: list[Node]) -> Node:
    """A universal hypothesis at these places. The entries elsewhere can copy those at one place, so it then holds."""
    if fact.op != "forall":
        return _unrolled(fact)
    body, x, guard = fact.args
    if x.op != "sym" or _mentions(body, x):
        return _over_range(fact, places)
    met = [place for place in places if holds(substitute(guard, {x: place})) is not False]
    return all_of(_everywhere(substitute(body, {x: place}), places) for place in met or places[:1])


def _mentions(node: Node, x: Node) -> bool:
    """Whether x occurs other than as a whole argument of an entry."""
    return node == x or any(_mentions(arg, x) for arg in node.args if not (node.op in ENTRIES and arg == x))


def _over_range(fact: Node, places: list[Node]) -> Node:
    body, x, guard = fact.args
    reach = 4 * SHORT
    outside = make("and", guard, make("or", make("lt", x, 0), make("gt", x, reach), make("notin", x, INTEGERS)))
    if guard.free != {x} or evident(negation(elementary(outside))) is None:
        raise NoMethod
    met = [num(i) for i in range(reach + 1) if holds(guard, {x: i}) is not False]
    return all_of(_everywhere(substitute(body, {x: place}), places) for place in met)


def _counts(claim: Node, facts: Facts) -> tuple[list[Node], list[Node]]:
    """The symbols in the limits of the sums, and the other free subscripts."""
    totals = [part for part in subterms(claim, *facts) if part.op in ("sum", "product")]
    free = free_in(claim, *facts)
    limits = {x for total in totals for end in total.args[2:] for x in end.free} & free
    subscripts = {x for part in claim.walk() if part.op == "index" for arg in part.args[1:] for x in arg.free}
    return ordered(limits), ordered((subscripts & claim.free) - limits)


def _choices(limits: list[Node], subscripts: list[Node], facts: Facts) -> Iterator[dict[Node, Node]]:
    """Small sizes first, and empty sums last."""

    def allowed(point: dict[Node, Node]) -> bool:
        return all(holds(fact, point) for fact in facts if fact.free <= point.keys() and fact.op != "forall")

    options = [[size for size in _SIZES if allowed({n: num(size)})][:4] for n in limits]
    for sizes in sorted(islice(product(*options), 300), key=lambda sizes: (0 in sizes, sum(sizes))):
        # A free subscript is meant to be one of those that are summed over.
        for places in product(range(1, min((2, *sizes)) + 1), repeat=len(subscripts)):
            if allowed(point := dict(zip((*limits, *subscripts), map(num, (*sizes, *places)), strict=True))):
                yield point


def with_few_terms(claim: Node, facts: Facts, operator_at: Operators, *, thorough: bool) -> Verdict | None:
    for point in islice(_choices(*_counts(claim, facts), facts), _MAX_TRIES if thorough else 3):
        try:
            instance, hypotheses = _instance(claim, facts, point)
        except NoMethod:
            return None
        searcher = CounterexampleSearch(instance, hypotheses, operator_at)
        if (verdict := searcher.wider_search() if thorough else searcher.quick_search()) is not None:
            return _with(verdict, tuple(point.items()))
    return None


def _instance(claim: Node, facts: Facts, point: dict[Node, Node]) -> tuple[Node, Facts]:
    instance, facts = _unrolled(substitute(claim, point)), tuple(substitute(fact, point) for fact in facts)
    particular = [instance, *(_unrolled(fact) for fact in facts if fact.op != "forall")]
    places = ordered({arg for node in particular for entry in entries(node) for arg in entry.args[1:]}) or [num(1)]
    stated = conjuncts(*(elementary(_everywhere(fact, places)) for fact in facts))
    return instance, tuple(fact for fact in stated if fact.free or not holds(fact))


def with_simple_functions(claim: Node, facts: Facts, operator_at: Operators) -> Verdict | None:
    """For integrals over finite ranges, where a polynomial converges."""
    calls = by_head((claim, *facts))
    plain = all(c.op == "call" and len(c.args) == 2 and is_interpretable(c) for own in calls.values() for c in own)
    finite = all(part.op == "integral" and Range.of(part).finite for part in claim.walk() if part.op in OPERATORS)
    if plain and finite and len(calls) < 4:
        for formulas in product((num(1), _X, _X**2 + 1), repeat=len(calls)):
            meaning = dict(zip(calls, formulas, strict=True))
            instance, *hypotheses = (_applied(node, meaning) for node in (claim, *facts))
            # f(x) = x^2 is meant for every x, so one point cannot confirm it.
            general = [
                new for new, old in zip(hypotheses, facts, strict=True) if any(e.args[1].free for e in entries(old))
            ]
            verdict = (
                CounterexampleSearch(instance, tuple(hypotheses), operator_at).quick_search()
                if all(map(evident, general))
                else None
            )
            if verdict is not None and verdict.undefined is None:
                return _with(verdict, tuple((make("call", head, _X), formula) for head, formula in meaning.items()))
    return None


def _applied(node: Node, meaning: dict[Node, Node]) -> Node:
    node = node.map(lambda arg: _applied(arg, meaning))
    return substitute(meaning[node.args[0]], {_X: node.args[1]}) if node.op == "call" else node


def _with(verdict: Verdict, pairs: tuple[tuple[Node, Node], ...]) -> Verdict:
    if not pairs:
        return verdict
    reason = joined([say("with {},", equations(pairs)), verdict.reason])
    return replace(verdict, witness=(*pairs, *verdict.witness), reason=reason)
