"""Signs of terms in the constants. Where a sign depends on them, the work is done again in each case."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial, wraps
from typing import NamedTuple, ParamSpec, TypeAlias, TypeVar, cast

from symverify.budget import memo, within
from symverify.core.algebra import (
    SATISFYING,
    add,
    at,
    canonical,
    factors,
    is_whole,
    leading_coefficient,
    scale,
    split_power,
    subtract,
    terms,
)
from symverify.core.domain import conditions
from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.numeric import balls
from symverify.numeric.evaluate import evaluate, holds
from symverify.prover import witness
from symverify.prover.conditions import evident
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import factor, is_zero, simplify
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.prover.sampling import sampler_for
from symverify.prover.unknowns_solved import affine, root_of
from symverify.prover.zeros import candidate_zeros
from symverify.risk.numbers.algebraic import is_nought, shortened
from symverify.risk.numbers.exact_relations import vanishes_by_its_zeros
from symverify.syntax.tree import FALSE, INTEGERS, TRUE, ZERO, Facts, Node, make, ordered, substitute

P = ParamSpec("P")
T = TypeVar("T")
Signs: TypeAlias = frozenset[int]
ANY, ZERO_SIGN = frozenset((-1, 0, 1)), frozenset((0,))
_RELATION = {frozenset(signs): op for op, signs in SATISFYING.items()}
_PROOF_SECONDS = 0.4
_MAX_CASES = 400


class Choice(NamedTuple):
    """The sign of `term` is among `signs`."""

    term: Node
    signs: Signs

    @property
    def formula(self) -> Node:
        left = add(*[term for term in terms(self.term) if leading_coefficient(term) > 0 and term.free])
        return make(_RELATION[self.signs], left, subtract(left, self.term))


class _Fork(BaseException):
    """Not an Exception, so that only `in_each_case` catches it."""

    def __init__(self, term: Node, *groups: Signs) -> None:
        self.choices = [Choice(term, signs) for signs in groups if signs]


def _flipped(signs: Iterable[int]) -> Signs:
    return frozenset(-sign for sign in signs)


def _monic(term: Node) -> tuple[Node, bool]:
    lead = leading_coefficient(term)
    return scale(1 / lead, term), lead < 0


class Case:
    """Facts about the constants: those given, and the choices that led here."""

    def __init__(self, facts: Facts, parent: Case | None = None, choice: Choice | None = None) -> None:
        self.facts, self.region = facts, Region.of(facts)
        self.path: tuple[Choice, ...] = (*parent.path, choice) if parent and choice else ()
        self.parent = parent
        self.results: dict[tuple[object, ...], object] = {}
        self.known: dict[Node, Signs] = {}
        self.values: dict[Node, Node] = dict(parent.values) if parent else {}
        if parent:
            self.known = {term: signs for term, signs in parent.known.items() if len(signs) == 1}
        self.known.update(self.path)
        if parent and choice and choice.signs == ZERO_SIGN:
            self._eliminate(choice.term, parent)

    def _eliminate(self, term: Node, parent: Case) -> None:
        """Solve term = 0 for a constant."""
        if solved := next(self._solutions(term, parent), None):
            x, value = solved[0], parent.simplify(solved[1])
            self.values = {old: at(new, x, value) for old, new in self.values.items()} | {x: value}

    def _solutions(self, term: Node, parent: Case) -> Iterator[tuple[Node, Node]]:
        for x in ordered(term.free):
            if (line := affine(term, x)) and 0 not in parent.possible(line[0]):
                yield x, root_of(line)
        if len(term.free) != 1:
            return
        for x in term.free:
            for root in candidate_zeros(term, x, parent.region):
                if all(holds(c) for c in conditions(root)) and evident(make("eq", x, root), self.facts):
                    yield x, root

    @property
    def conditions(self) -> Facts:
        return tuple(choice.formula for choice in self.path)

    @cached_property
    def _unpinned(self) -> Region:
        return Region.of(tuple(map(self.pinned, self.facts))) if self.values else self.region

    def _samples(self, *nodes: Node, wanted: int = 10) -> Iterator[dict[Node, Node]]:
        for sample in sampler_for(self._unpinned, *nodes, *self.values.values()).samples(wanted):
            yield sample.point | {x: canonical(substitute(value, sample.point)) for x, value in self.values.items()}

    def examples(self, *nodes: Node) -> Iterator[dict[Node, Node]]:
        """Values of the constants, and of the symbols of these nodes, that certainly satisfy the facts."""
        points = self._samples(*nodes, *ordered(free_in(*self.facts)), wanted=30)
        return (point for point in points if all(witness.settled(fact, point) for fact in self.facts))

    def pinned(self, node: Node) -> Node:
        return canonical(substitute(node, self.values) if self.values else node)

    def simplify(self, term: Node) -> Node:
        term = self.pinned(term)
        if not term.args or infinite(term):
            return term
        return simplify(term, self.facts) if term.free else shortened(simplify(shortened(term)))

    def seen(self, term: Node) -> Signs:
        """The signs that the term is found to take."""
        found = set()
        for point in self._samples(term) if term.free else [{}]:
            try:
                found.add(balls.sign(evaluate(term, point, 80)))
            except ArithmeticError:
                continue
        return frozenset(found)

    def vanishes(self, term: Node) -> bool:
        """Whether the term is shown to be 0."""
        term = self.pinned(term)
        if term == ZERO or not self.seen(term) <= ZERO_SIGN:
            return term == ZERO
        return is_zero(term, self.facts) if term.free else settled(lambda: _closed(term)) == ZERO_SIGN

    def possible(self, term: Node) -> Signs:
        """The signs that are not ruled out."""
        term = self.pinned(term)
        if term.op == "num":
            return frozenset((balls.sign(term.value),))
        term, flip = _monic(term)
        if term not in self.known:
            self.known[term] = self._product(term) if term.free else _closed(term)
        return _flipped(self.known[term]) if flip else self.known[term]

    def _factors(self, term: Node) -> Sequence[Node]:
        return factors(term if term.op in ("mul", "sym") else canonical(factor(term, self.facts)))

    def _product(self, term: Node) -> Signs:
        plain = frozenset(sign for sign in ANY if self.region.signs(term) >> (sign + 1) & 1)
        return plain if len(plain) == 1 else plain & (self._between_ends(term) or self._by_factors(term)) or plain

    @cached_property
    def _ends(self) -> dict[Node, list[tuple[str, Node, int]]]:
        """For each constant that is only compared with numbers: the relation, the number, and the side it is on."""
        found: dict[Node, list[tuple[str, Node, int]]] = {}
        tied: set[Node] = set()
        for fact in self.region.facts:
            line = affine(fact.args[0], *fact.free) if len(fact.free) == 1 and fact.op in ("gt", "ge") else None
            if line and line[0].op == "num" and line[0].value:
                end = (fact.op, root_of(line), 1 if line[0].value < 0 else -1)
                found.setdefault(ordered(fact.free)[0], []).append(end)
            else:
                tied |= fact.free
        return {x: ends for x, ends in found.items() if x not in tied}

    def _between_ends(self, term: Node) -> Signs | None:
        """The signs of x - c, where c is a number and x ranges over an interval."""
        x = ordered(term.free)[0]
        if len(term.free) > 1 or x not in self._ends or (point := subtract(x, term)).free:
            return None
        signs = set(ANY)
        for op, end, side in self._ends[x]:
            if (beyond := side * self.compare(point, end)) >= 0:
                signs -= {side, 0} if beyond or op == "gt" else {side}
        return frozenset(signs)

    def _by_factors(self, term: Node) -> Signs:
        parts = self._factors(term)
        if len(parts) == 1 and parts[0].op not in ("pow", "num", "exp"):
            return self._proved(term)
        signs = frozenset((1,))
        for part in parts:
            signs = frozenset(a * b for a in signs for b in self._power(part, term))
        return signs

    def _power(self, part: Node, whole: Node) -> Signs:
        base, exponent = split_power(part)
        if part.op in ("exp", "num"):
            return frozenset((1,)) if part.op == "exp" else self.possible(part)
        if part.op != "pow":
            return self._proved(part) if _monic(part)[0] == whole else self.possible(part)
        signs = self.possible(base)
        if exponent.op != "num":
            return signs if signs == {1} else self._proved(part)
        if exponent.value < 0:
            signs = signs - ZERO_SIGN or signs
        return signs if is_whole(exponent) and exponent.value % 2 else frozenset(map(abs, signs))

    def _proved(self, term: Node) -> Signs:
        """Samples say which signs are worth trying to rule out."""
        seen = self.seen(term)
        if seen == ANY:
            return ANY
        if seen <= ZERO_SIGN and is_zero(term, self.facts):
            return ZERO_SIGN
        options = [signs for signs in _RELATION if seen <= signs]
        for signs in sorted(options, key=lambda signs: (len(signs), 0 not in signs, sum(signs))):
            claim = make(_RELATION[signs], term, 0)
            proof = evident(claim, self.facts)
            if proof is None and seen and not {-1, 1} <= signs:
                proof = within(_PROOF_SECONDS, partial(prove, claim, self.facts))
            if proof is not None:
                return signs
        return ANY

    def sign(self, term: Node) -> int:
        """1, -1 or 0. If it depends on the constants, `in_each_case` does the work again for each sign."""
        signs = self.possible(term)
        if len(signs) == 1:
            return next(iter(signs))
        term = _monic(self.pinned(term))[0]
        bases = [part.args[0] if part.op == "pow" else part for part in self._factors(term)]
        unsettled = [base for base in bases if len(self.possible(base)) > 1]
        pivot = _monic(unsettled[0])[0] if unsettled else term
        raise _Fork(pivot, *[frozenset((sign,)) for sign in sorted(self.possible(pivot), reverse=True)])

    def compare(self, left: Node, right: Node) -> int:
        """The sign of left - right, where either may be infinite."""
        if left == right:
            return 0
        if infinite(left) or infinite(right):
            return balls.sign(infinite(left) - infinite(right))
        if left.op == "zero" and left.free:
            return self._place(left, right)
        if right.op == "zero" and right.free:
            return -self._place(right, left)
        return self.sign(subtract(left, right))

    def _place(self, zero: Node, point: Node) -> int:
        """A zero that depends on the constants is written with a body that rises through it."""
        body, x, low, high = zero.args
        if self.compare(point, low) <= 0:
            return 1
        return -1 if self.compare(point, high) >= 0 else -self.sign(at(body, x, point))

    def knows(self, formula: Node) -> bool:
        """Whether the formula is shown to hold, with no new cases."""
        try:
            return self.holds(formula)
        except (_Fork, NoMethod):
            return False

    def holds(self, formula: Node) -> bool:
        """The formula must be defined."""
        formula = self.pinned(elementary(formula))
        op, args = formula.op, formula.args
        if formula in (TRUE, FALSE):
            return formula == TRUE
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self.holds, args))
        if op in ("in", "notin") and args[1] == INTEGERS:
            whole = evident(make("in", *args), self.facts) or not self.sign(args[0] - make("floor", args[0]))
            return bool(whole) == (op == "in")
        if op not in SATISFYING:
            raise NoMethod("the condition {} is not a comparison", formula)
        wanted, signs = frozenset(SATISFYING[op]), self.possible(difference := subtract(*args))
        return signs <= wanted or (not signs.isdisjoint(wanted) and self.sign(difference) in wanted)

    def defines(self, node: Node) -> bool:
        return all(map(self.holds, conditions(node)))

    def branch(self, choice: Choice) -> Case:
        return _branch(self, choice)


@memo
def _branch(case: Case, choice: Choice) -> Case:
    return Case((*case.facts, choice.formula), case, choice)


@memo
def given(facts: Facts) -> Case:
    """The one case in which only these facts are known."""
    return Case(facts)


@memo
def _closed(term: Node) -> Signs:
    for bits in (96, 400, 4000):
        try:
            return frozenset((balls.sign(evaluate(term, bits=bits)),))
        except balls.Imprecise:
            if (bits == 96 and (vanishes_by_its_zeros(term) or is_nought(term) or is_zero(term))) or (
                bits == 400 and evident(make("eq", term, 0), ())
            ):
                return ZERO_SIGN
        except ArithmeticError:
            break
    raise NoMethod("the sign of {} could not be told", term)


def inherited(work: Callable[P, T]) -> Callable[P, T]:
    """Remember the result in the case that is the last argument. It holds in all the narrower cases too."""

    @wraps(work)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        key, case = (work, *args[:-1]), cast(Case, args[-1])
        wider: Case | None = case
        while wider is not None and key not in wider.results:
            wider = wider.parent
        if wider is None:
            wider, case.results[key] = case, work(*args, **kwargs)
        return cast(T, wider.results[key])

    return remembered


def in_each_case(case: Case, work: Callable[[Case], T]) -> list[tuple[Case, T]]:
    """Cases that cover this one and do not overlap, each with the result of the work there."""
    found: list[tuple[Case, T]] = []
    waiting = [case]
    for _ in range(_MAX_CASES):
        if not waiting:
            return found
        current = waiting.pop()
        try:
            found.append((current, work(current)))
        except _Fork as fork:
            waiting += [current.branch(choice) for choice in reversed(fork.choices)]
    raise NoMethod("the answer falls into too many cases")


def settled(work: Callable[[], T]) -> T | None:
    """The result, unless the work needs new cases or gets stuck."""
    try:
        return work()
    except (_Fork, NoMethod):
        return None
