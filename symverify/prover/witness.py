"""Checking a suspected counterexample rigorously, on the claim as written, and making it simple."""

import random
from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from typing import NamedTuple

from symverify.budget import meter
from symverify.core.algebra import SATISFYING, canonical
from symverify.core.domain import conditions, requirements
from symverify.core.logic import elementary
from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.balls import Imprecise, Real, Undefined, Unknown, ends
from symverify.numeric.evaluate import PRECISIONS, Operators, Point, enclosure, evaluate, holds, truth
from symverify.prover.entries import ENTRIES, by_head, has_general_hypothesis
from symverify.prover.normal_forms import factor, is_zero, simplify
from symverify.prover.sampling import SIMPLE, Sampler
from symverify.prover.unknowns_solved import unknowns
from symverify.syntax.numbers import to_digits, typed
from symverify.syntax.tree import COMPARISONS, Facts, Node, all_of, make, num, ordered, substitute

# A witness with hundreds of values is not worth more work than this.
_SHRINKING_UNITS = 40_000


class Failure(NamedTuple):
    """`point` is the whole witness: the sampled values, and those of any entries that the claim looked up."""

    point: dict[Node, Node]
    undefined: bool


def settled(formula: Node, point: dict[Node, Node], operators: Operators | None = None) -> bool | None:
    """As `holds`, but two sides that no precision tells apart are compared by algebra."""
    found = holds(formula, point, operators, PRECISIONS[:2])
    formula = elementary(formula)
    if found is None and formula.op in ("and", "or"):
        parts, decisive = [settled(part, point, operators) for part in formula.args], formula.op == "or"
        return decisive if decisive in parts else None if None in parts else not decisive
    if found is None and formula.op in COMPARISONS and (sign := _exact_sign(formula, point)) is not None:
        return sign in SATISFYING[formula.op]
    return holds(formula, point, operators, PRECISIONS[2:]) if found is None else found


def _exact_sign(comparison: Node, point: dict[Node, Node]) -> int | None:
    """Of left - right, where it is zero or, like 1 - tanh(1000), too small for ball arithmetic."""
    difference = substitute(comparison.args[0] - comparison.args[1], point)
    if not difference.ops.isdisjoint(("sum", "product", "integral", "limit", "derivative")) or unknowns([difference]):
        return None
    if not all(settled(condition, {}) for condition in conditions(difference)):
        return None
    if is_zero(difference) or any(_is_equation_of(part, difference) for part in difference.walk() if part.op == "zero"):
        return 0
    product = factor(difference)
    return next((sign for sign in (1, -1) if holds(make("gt", sign * product, 0), None, None, PRECISIONS[:1])), None)


def _is_equation_of(zero: Node, difference: Node) -> bool:
    """Whether a closed term is a multiple of the term that defines this zero."""
    body, x, low, high = zero.args
    general, near = substitute(difference, {zero: x}), (make("ge", x, low), make("le", x, high))
    multiple = simplify(general / body, near)
    return is_zero(general - multiple * body, near) and all(holds(c, {x: zero}) for c in conditions(multiple))


def is_interpretable(unknown: Node) -> bool:
    """A named function such as sigmoid is some particular one, so a table of arbitrary values says nothing of it."""
    if unknown.op == "call":
        head = unknown.args[0]
        return head.op in ("sym", "index") and all(len(part.name) < 2 or part.name in _LETTERS for part in head.walk())
    return unknown.op in ("sym", "index")


_LETTERS = ("ell", "psi", "rho", "varphi", "eta", "mu", "lambda", "tau", "theta", "alpha")


class Examiner:
    def __init__(self, claim: Node, facts: Facts, operators: Operators | None) -> None:
        self.claim, self.facts, self.operators = claim, facts, operators
        families = by_head((claim, *facts)).values()
        self.usable = all(is_interpretable(entries[0]) for entries in families) and not has_general_hypothesis(
            claim, facts
        )
        # Two entries of one sequence are the same number when their arguments are.
        self.linked = [entry for entries in families if entries[1:] for entry in entries]

    def failure(self, sampled: dict[Node, Node], *, exact: bool = True) -> Failure | None:
        """Whether every hypothesis holds at the point and the claim does not. `exact` also settles ties."""
        point = self._consistent(sampled)
        if point is None:
            return None

        def operators(node: Node, values: Point) -> Real:
            if node.op in ENTRIES:
                drawn = random.Random(repr((node, list(sampled.values())))).choice(SIMPLE[:7])
                return point.setdefault(node, num(drawn)).value
            if self.operators is None:
                raise Unknown
            return self.operators(node, values)

        try:
            if truth(self.claim, point, operators, PRECISIONS[:2]):
                return None
            undefined = False
        except Undefined:
            undefined = True
        except Unknown as doubt:
            if not exact or not isinstance(doubt, Imprecise):
                return None
            undefined = self.claim.op in COMPARISONS and self._missing(point, operators) is not None
            if not undefined and settled(self.claim, point, operators) is not False:
                return None
        return Failure(point, undefined) if all(settled(fact, point, operators) for fact in self.facts) else None

    def _consistent(self, sampled: dict[Node, Node]) -> dict[Node, Node] | None:
        point = dict(sampled)
        try:
            # A suggested value such as log(0) is no number, and must not make the claim look undefined.
            for value in point.values():
                evaluate(value)
        except ArithmeticError:
            return None
        for entry in (entry for entry in self.linked if entry in sampled):
            try:
                arguments = [evaluate(argument, sampled) for argument in entry.args[1:]]
            except ArithmeticError:
                return None
            if any(type(argument) is not Fraction for argument in arguments):
                return None
            if (
                point.setdefault(entry.with_args([entry.args[0], *map(num, arguments)]), sampled[entry])
                != sampled[entry]
            ):
                return None
        return point

    def _missing(self, point: dict[Node, Node], operators: Operators | None) -> tuple[Node, Node] | None:
        """The first condition of the domain that fails, and the term that needs it."""
        for condition, term in requirements(self.claim):
            if not (found := settled(condition, point, operators)):
                return None if found is None else (condition, term)
        return None

    def shrunk(self, sampled: dict[Node, Node], failure: Failure, sampler: Sampler) -> Failure:
        """Replace one value at a time by a simpler one at which the claim fails in the same way."""
        enough = meter.spent + _SHRINKING_UNITS
        for x in (*sampler.variables, *sampler.variables[: len(sampler.variables) - 1]):
            if meter.spent > enough:
                break
            for value in _simpler(sampled[x]):
                moved = sampler.moved(sampled, x, num(value))
                if moved is None or _cost(moved.point) >= _cost(sampled):
                    continue
                if (
                    found := self.failure(moved.point, exact=self.claim.op != "eq")
                ) and found.undefined == failure.undefined:
                    sampled, failure = moved.point, found
                    break
        return failure

    def verdict(self, failure: Failure) -> Verdict:
        witness = tuple((x, failure.point[x]) for x in ordered(failure.point))
        place = say("at {}, ", all_of(make("eq", *pair) for pair in witness)) if witness else Phrase()

        def refuted(template: str, *terms: Node | str) -> Verdict:
            return Verdict(Status.REFUTED, Phrase(place.template + template, (*place.terms, *terms)), witness=witness)

        if failure.undefined:
            missing = self._missing(failure.point, self.operators)
            if missing is None:
                return replace(refuted("the claim is undefined"), undefined=self.claim)
            return replace(
                refuted("{} is undefined: it needs the hypothesis {}", missing[1], missing[0]), undefined=missing[0]
            )
        links = self.claim.args if self.claim.op == "and" else (self.claim,)
        broken = next(
            (link for link in links if link.op in COMPARISONS and not settled(link, failure.point, self.operators)),
            None,
        )
        sides = () if broken is None else shown_values(broken.args, failure.point, self.operators)
        if not sides:
            return refuted("the claim fails")
        return replace(refuted("the left side is {} and the right side is {}", *sides), sides=sides)


def shown_values(
    terms: tuple[Node, ...], point: dict[Node, Node], operators: Operators | None = None
) -> tuple[Node, ...]:
    """Exact values if they are short, and else decimals with enough digits to tell them apart."""
    try:
        middles = [sum(ends(evaluate(term, point, 400, operators)), Fraction(0)) / 2 for term in terms]
    except ArithmeticError:
        return ()
    gap, size = abs(middles[0] - middles[-1]), max(map(abs, middles))
    digits = 6 if gap * 10**100 <= size else max(6, min(len(str(int(size / gap))) + 2, 100))
    if gap * 10**100 <= size and any(middle.denominator > 10**6 for middle in middles):
        return tuple(canonical(substitute(term, point)) for term in terms)
    return tuple(num(m) if max(abs(m.numerator), m.denominator) < 10**7 else rounded(m, digits) for m in middles)


def rounded(value: Fraction, digits: int) -> Node:
    """A decimal that stands for the value. Its style shows that it is cut short."""
    decimal = to_digits(value, digits)
    if abs(decimal.adjusted()) < 7:
        return typed(decimal)
    return rounded(value / Fraction(10) ** decimal.adjusted(), digits) * num(10) ** decimal.adjusted()


def _cost(point: dict[Node, Node]) -> float:
    return sum(map(_complexity, point.values()))


def _complexity(node: Node) -> float:
    if node.op != "num":
        return 6 + sum(map(_complexity, node.args))
    if node.value in _RANKS:
        return _RANKS[node.value] / len(_RANKS)
    return (
        sum(len(str(n).rstrip("0")) + len(str(n)) / 4 for n in node.value.as_integer_ratio())
        if abs(node.value.numerator) + node.value.denominator < 10**900
        else 1e4
    )


_RANKS = {value: rank for rank, value in enumerate(dict.fromkeys((Fraction(0), *SIMPLE)))}


def _simpler(node: Node) -> Iterator[Fraction]:
    yield from list(_RANKS)[: _RANKS.get(node.value) if node.op == "num" else None]
    if node.op == "num" and node.value in _RANKS:
        return
    try:
        value = enclosure(node, 40)[0]
    except ArithmeticError:
        return
    yield from dict.fromkeys(roundings(value))


def roundings(value: Fraction) -> Iterator[Fraction]:
    """Ever closer to the value."""
    for digits in (*range(1, 13), 16, 20, 30, 38):
        yield value.limit_denominator(10**digits)
        for mode in (ROUND_FLOOR, ROUND_CEILING):
            yield Fraction(to_digits(value, digits, mode))
