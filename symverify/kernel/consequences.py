"""A set of hypotheses, and what follows from it by normal forms, signs, enclosures and Z3."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import TypeVar

from flint import ctx

from symverify.core.functions import TABLE
from symverify.kernel.atomic_form import NormalForm
from symverify.kernel.encoding import Effort, Encoding
from symverify.kernel.interval_arithmetic import WHOLE, Evaluator, Interval
from symverify.kernel.quotients import Atom, Polynomial, Quotient, Restart, Ring
from symverify.kernel.semantics import ENTRIES, Unreadable, is_true_arithmetic, literal, needs, negation, normal, slack
from symverify.kernel.sign_sets import (
    ANY,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    SATISFYING,
    ZERO_SIGN,
    mirrored,
    plus,
    raised,
    sign_of,
    times,
)
from symverify.syntax.tree import COMPARISONS, FALSE, TRUE, Facts, Node, conjuncts, make

T = TypeVar("T")
_PRECISIONS = (64, 320, 2560)
_UNKNOWNS = ("sym", *ENTRIES)
# Following bounds from symbol to symbol is quadratic, so a long chain is left to Z3.
_FEW_FACTS = 24
BRIEF = Effort(0.05, lemmas=False)


class Hypotheses:
    """`facts` are normal formulas that hold. `unread` are the hypotheses that had to be left out.

    `tools` collects the libraries that answers rested on. An answer is True only if it is certain.
    """

    def __init__(self, given: Facts, tools: set[str], parent: Hypotheses | None = None) -> None:
        facts = list(parent.facts if parent else ())
        self.unread: list[Node] = list(parent.unread if parent else ())
        for fact in conjuncts(*given):
            try:
                facts += [part for stated in conjuncts(normal(fact)) for part in (*needs(stated), stated)]
            except Unreadable:
                self.unread.append(fact)
        self.facts: Facts = tuple(dict.fromkeys(facts))
        self.tools, self._parent = tools, parent
        self.solved: dict[Node, Node] = {}
        self._orders: dict[Node, int] = {}
        self._held = {TRUE, *self.facts}
        self._failed: set[Node] = set()
        self._children: dict[Facts, Hypotheses] = {}
        self._size = 16 + len({x for fact in self.facts for x in fact.free}) // 8 * 8
        self._is_ready = self._is_busy = self._is_quick = False
        # Normal forms do without Z3, until one that was left unsure of a sign has not been enough.
        self._is_thorough = self._was_unsure = False

    def assuming(self, *formulas: Node) -> Hypotheses:
        new = tuple(formula for formula in conjuncts(*formulas) if formula not in self.facts)
        if new and new not in self._children:
            self._children[new] = Hypotheses(new, self.tools, self)
        return self._children[new] if new else self

    def without(self, x: Node) -> Hypotheses:
        """Those that do not mention x."""
        root = self
        while root._parent is not None and any(x in fact.free for fact in (*root.facts, *root.unread)):
            root = root._parent
        if any(x in fact.free for fact in (*root.facts, *root.unread)):
            root = Hypotheses((), self.tools)
        return root.assuming(*[fact for fact in (*self.facts, *self.unread) if x not in fact.free])

    def in_ring(self, work: Callable[[], T]) -> T:
        """Work that uses `value`. It is done again whenever the ring has to change."""
        while not self._is_busy:
            self._is_busy = True
            try:
                with ctx.workprec(_PRECISIONS[0]):
                    if not self._is_ready:
                        self._digest()
                    return work()
            except Restart:
                self._size *= 2 if len(self.ring.atoms) == self._size else 1
                self._is_ready = False
            finally:
                self._is_busy = self._is_quick = False
        return work()

    # Taking in the hypotheses

    def _digest(self) -> None:
        self.ring = Ring(self._size)
        self.value = NormalForm(self.ring, self, self._orders, self.solved)
        # Each polynomial with its possible signs, and the hypotheses that are not of that form.
        self.learnt: list[tuple[Polynomial, int]] = []
        self.others: list[Node] = []
        self._stated: dict[str, list[tuple[Fraction, int]]] = {}
        self._integers: set[str] = set()
        self._mentioned: set[Node] = set()
        self._forget()
        for fact in sorted(self.facts, key=lambda fact: (fact.op != "in", fact.size)):
            with suppress(Unreadable):
                self._take_in(fact)
            self._mentioned |= fact.free
            self._forget()
        self.value.values.clear()
        self._is_ready = True

    def _forget(self) -> None:
        """What was worked out from fewer hypotheses."""
        self._signs: dict[str, int] = {}
        self._evaluator: Evaluator | None = None
        self._failed.clear()

    def _take_in(self, fact: Node) -> None:
        if fact.op in COMPARISONS:
            term, op = slack(fact)
            self._learn(self.value(term), SATISFYING[op])
            return
        if fact.op == "in":
            self._integers.add(str(self.value(fact.args[0])))
        if fact.op != "forall":
            self.others.append(fact)

    def _learn(self, value: Quotient, signs: int) -> None:
        if signs == ZERO_SIGN:
            self._solve(value.top)
        factors = self.ring.factors(value)[1]
        if not signs & ZERO_SIGN and (factors[1:] or any(k != 1 for _, k in factors)):
            for factor, _ in factors:
                self._record(factor, NONZERO)
        if factors[1:] and not (core := self.core(value)).is_constant():
            self._record(core, signs)
        else:
            self._record(value.top * value.bottom, signs)

    def _record(self, polynomial: Polynomial, signs: int) -> None:
        ring = self.ring
        if not polynomial.is_constant():
            size, part, offset = self.ring.split(polynomial)
            signs = signs if size > 0 else mirrored(signs)
            if signs & NONZERO in (NEGATIVE, POSITIVE) and self._is_whole(ring.whole(part)):
                side = 1 if signs & POSITIVE else -1
                offset = Fraction(
                    side * (math.floor(side * offset) if signs & ZERO_SIGN else math.ceil(side * offset) - 1)
                )
                signs |= ZERO_SIGN
            self._stated.setdefault(str(part), []).append((offset, signs))
            polynomial = part + ring.number(offset).top
        self.learnt.append((polynomial, signs))
        self._forget()
        for size, atom, rest in self._linear(polynomial, "abs"):
            # b - |u| >= 0 bounds u on both sides.
            if not signs & sign_of(size):
                for each in (size, -size):
                    self._record(rest + ring.scaled(each, atom.args[0]).top, plus(signs, ZERO_SIGN | sign_of(-size)))

    def _linear(self, polynomial: Polynomial, *kinds: str) -> Iterator[tuple[Fraction, Atom, Polynomial]]:
        """Each term that is a multiple of one atom of these kinds, and the other terms."""
        for size, powers in self.ring.terms(polynomial):
            if list(powers.values()) == [1] and self.ring.atoms[index := next(iter(powers))].kind in kinds:
                yield size, self.ring.atoms[index], polynomial - self.ring.number(size).top * self.ring.generator(index)

    def _solve(self, zero: Polynomial) -> None:
        """Eliminate an unknown, if the equation determines one."""
        ring, options = self.ring, []
        for index in {index for _, powers in ring.terms(zero) for index in powers}:
            slope, rest = map(ring.whole, divmod(zero, ring.generator(index)))
            x = ring.atoms[index].node
            if x.op in _UNKNOWNS and not any(x in ring.node(part).walk() for part in (slope, rest)):
                options.append((slope.constant is None, self.is_integer(x), -index, x, slope, rest))
        for *_, x, slope, rest in sorted(options):
            if self.holds(make("ne", ring.node(slope), 0)):
                self.solved[x] = ring.node(ring.reduced(-rest.top, slope.top))
                if x.free & self._mentioned:
                    raise Restart
                self.value.values.clear()
                return

    # Signs without search. They are those at the points where the atoms are defined.

    @property
    def evaluator(self) -> Evaluator:
        if self._evaluator is None:
            box: dict[Node, Interval] = {}
            bounds = [
                (atom.node, self.ring.node(self.ring.whole(rest)) / -size, signs if size > 0 else mirrored(signs))
                for polynomial, signs in self.learnt
                for size, atom, rest in self._linear(polynomial, *_UNKNOWNS)
            ]
            for x, bound, signs in (*bounds, *reversed([each for each in bounds if each[1].free])):
                low, high = Evaluator({y: box[y] for y in bound.walk() if y in box})(bound)
                side = Interval(WHOLE.low if signs & NEGATIVE else low, WHOLE.high if signs & POSITIVE else high)
                box[x] = box.get(x, WHOLE).within(side)
            self._evaluator = Evaluator(box)
        return self._evaluator

    def enclosures(self, term: Node) -> Iterator[Interval]:
        """Of a closed term, ever narrower."""
        self.tools.add("Arb")
        yield self.evaluator(term)
        if term.free:
            return
        for bits in _PRECISIONS[1:]:
            with ctx.workprec(bits):
                found = Evaluator({})(term)
            yield found

    def _enclosed(self, term: Node, signs: int) -> int:
        if signs in (NEGATIVE, POSITIVE, ZERO_SIGN) or (term.free and not signs & ~self.evaluator(term).signs):
            return signs
        for found in self.enclosures(term):
            if (signs := signs & found.signs) in (NEGATIVE, POSITIVE, ZERO_SIGN):
                break
        return signs

    def _looked_up(self, polynomial: Polynomial) -> int:
        size, part, offset = self.ring.split(polynomial)
        found = ANY
        for stated, signs in self._stated.get(str(part), ()):
            found &= plus(signs, sign_of(offset - stated))
        return found if size > 0 else mirrored(found)

    def _of_factor(self, factor: Polynomial) -> int:
        if (key := str(factor)) not in self._signs:
            signs = self._signs[key] = self._looked_up(factor)
            if signs not in (NEGATIVE, POSITIVE):
                atom = self.ring.as_atom(factor)
                signs &= self._of_atom(atom) if atom else reduce(plus, self._of_terms(factor))
            self._signs[key] = self._enclosed(self.ring.node(self.ring.whole(factor)), signs)
        return self._signs[key]

    def _of_terms(self, polynomial: Polynomial) -> Iterator[int]:
        for size, powers in self.ring.terms(polynomial):
            each = [raised(self._of_factor(self.ring.generator(index)), n) for index, n in powers.items()]
            yield reduce(times, each, sign_of(size))

    def _of_atom(self, atom: Atom) -> int:
        kind, ring = atom.kind, self.ring
        if kind == "sym" and len(self.learnt) <= _FEW_FACTS:
            return self._from_bounds(atom)
        if kind in ("exp", "const"):
            return POSITIVE
        if kind in ("abs", "root"):
            return POSITIVE | self.signs(atom.args[0]) & ZERO_SIGN
        if kind == "log":
            return self.signs(ring.sum([atom.args[0], ring.number(-1)]))
        if kind == "gamma":
            return POSITIVE if self.signs(atom.args[0]) == POSITIVE else NONZERO
        if kind == "pow":
            base = self.signs(atom.args[0])
            return POSITIVE | base & ZERO_SIGN | base & NEGATIVE
        return (
            self.signs(atom.args[0])
            if kind == "sign" or (kind in TABLE and TABLE[kind].parity < 0 < TABLE[kind].trend)
            else ANY
        )

    def _from_bounds(self, atom: Atom) -> int:
        """With x > b and b >= 0, x is positive, which a closed interval does not show."""
        found = ANY
        for polynomial, signs in self.learnt:
            for size, other, rest in self._linear(polynomial, "sym"):
                if other is atom and not rest.is_constant():
                    found &= times(sign_of(size), plus(signs, mirrored(self.signs(self.ring.whole(rest)))))
        return found

    def core(self, value: Quotient) -> Polynomial:
        """A polynomial with the sign of the value, and few factors."""
        constant, factors = self.ring.factors(value)
        core = self.ring.one * ((constant > 0) - (constant < 0))
        for factor, k in factors:
            signs = raised(self._of_factor(factor), k)
            core *= {POSITIVE: 1, NEGATIVE: -1}.get(signs) or factor ** (2 - k % 2)
        return core

    def signs(self, value: Quotient) -> int:
        if (constant := value.constant) is not None:
            return sign_of(constant)
        if (key := str(value)) not in self._signs:
            self._signs[key] = self._of_factors(value)
        return self._signs[key]

    def _of_factors(self, value: Quotient) -> int:
        stated = self._looked_up(value.top) if value.bottom.is_one() else ANY
        if stated in (NEGATIVE, POSITIVE):
            return stated
        constant, factors = self.ring.factors(value)
        signs = stated & reduce(times, [raised(self._of_factor(f), k) for f, k in factors], sign_of(constant))
        if signs & NONZERO == NONZERO and factors[1:] and not (core := self.core(value)).is_constant():
            signs &= self._looked_up(core)
        return signs

    def _as_written(self, term: Node) -> int:
        """Multiplying out can hide a sign that the factors or the terms show."""
        if term.op in ("mul", "div"):
            each = [
                raised(self._as_written(arg), -1 if term.op == "div" and i else 1) for i, arg in enumerate(term.args)
            ]
            signs = reduce(times, each)
        elif term.op == "neg":
            return mirrored(self._as_written(term.args[0]))
        elif term.op == "pow" and term.args[1].op == "num" and term.args[1].value.denominator == 1:
            return raised(self._as_written(term.args[0]), int(term.args[1].value))
        else:
            signs = reduce(plus, map(self._as_written, term.args)) if term.op == "add" else ANY
        return signs if signs in (NEGATIVE, POSITIVE) else signs & self.signs(self.value(term))

    def _is_whole(self, value: Quotient) -> bool:
        def is_integer(index: int) -> bool:
            atom = self.ring.atoms[index]
            return str(self.ring.whole(self.ring.generator(index))) in self._integers or atom.kind in ("floor", "sign")

        terms = self.ring.terms(value.top)
        return value.bottom.is_one() and all(size % 1 == 0 and all(map(is_integer, powers)) for size, powers in terms)

    def is_integer(self, term: Node) -> bool:
        """Wherever it is defined."""
        op, args = term.op, term.args
        if op in ("add", "neg", "mul", "abs", "min", "max", "binomial", "factorial") and all(
            map(self.is_integer, args)
        ):
            return True
        if op == "pow" and all(map(self.is_integer, args)) and not self.signs(self.value(args[1])) & NEGATIVE:
            return True
        return self._is_whole(value := self.value(term)) or str(value) in self._integers

    # Answers

    def sign(self, value: Quotient) -> int:
        """1 if the value is never negative, else -1 if it is never positive, and else 0."""
        signs = self.signs(value)
        if signs & NONZERO != NONZERO:
            return -1 if signs & NEGATIVE else 1
        self._was_unsure = True
        if not self._is_thorough or self._is_quick:
            return 0
        return next((side for side in (1, -1) if self.holds(make("ge", side * self.ring.node(value), 0))), 0)

    def settles(self, formula: Node) -> bool:
        """As `holds`, for a normal form."""
        held = self.holds(formula) if self._is_thorough else self.is_plain(formula)
        self._was_unsure |= not held
        return held

    def normal_form(self, term: Node) -> Node:
        """It equals the term wherever that is defined."""
        return self.in_ring(lambda: self.ring.node(self.value(term)))

    def holds(self, formula: Node, *efforts: Effort) -> bool:
        """Whether it is defined and true. Z3 has a brief try, or else one with each of these efforts."""
        formula = normal(formula)
        if self._was_shown(formula):
            return True
        if not efforts and formula in self._failed:
            return False
        held = is_true_arithmetic(formula) or self.in_ring(lambda: self._holds(formula, efforts))
        if held or not self._is_quick:
            (self._held if held else self._failed).add(formula)
        return held

    def _was_shown(self, formula: Node) -> bool:
        return formula in self._held or (self._parent is not None and self._parent._was_shown(formula))

    def _holds(self, formula: Node, efforts: tuple[Effort, ...]) -> bool:
        if formula.op == "and":
            return all(self.holds(part, *efforts) for part in formula.args)
        if formula.op == "or" and any(self.is_plain(part) for part in formula.args):
            return True
        if formula.op == "forall" or not all(self.holds(condition, *efforts) for condition in needs(formula)):
            return False
        if formula.op != "or" and formula != FALSE and self._is_evident(formula):
            return True
        # Only a contradiction among the hypotheses could then give it, and that is not worth a brief try.
        if self._is_quick or (not efforts and formula.op in COMPARISONS and self._is_evident(negation(formula))):
            return False
        if self._was_unsure and not self._is_thorough:
            self._is_thorough = True
            raise Restart
        return any(self.solves(formula, effort) for effort in efforts or (BRIEF,))

    def is_plain(self, formula: Node) -> bool:
        """As `holds`, without Z3."""
        return self.quickly(lambda: self.holds(formula))

    def quickly(self, work: Callable[[], T]) -> T:
        def quick() -> T:
            before, self._is_quick = self._is_quick, True
            try:
                return work()
            finally:
                self._is_quick = before

        return self.in_ring(quick)

    def _is_evident(self, formula: Node) -> bool:
        if formula.op == "in":
            return self.is_integer(formula.args[0])
        if formula.op == "notin":
            x = formula.args[0]
            return bool((self.value(x).constant or 0) % 1) or (
                not x.free and self._is_evident(make("gt", x, make("floor", x)))
            )
        term, op = slack(formula)
        if (number := literal(term)) is not None:
            return bool(sign_of(number) & SATISFYING[op])
        barred = ~SATISFYING[op]
        if op != "eq" and not term.free and not self._enclosed(term, ANY) & barred:
            return True
        if not (signs := self.signs(self.value(term))) & barred:
            return True
        return op != "eq" and not self._enclosed(term, signs & self._as_written(term)) & barred

    def solves(self, formula: Node, effort: Effort) -> bool:
        """Whether Z3 shows that a normal formula holds."""
        if held := self.quickly(lambda: Encoding(self, effort).implies(formula)):
            self.tools.add("Z3")
            self._held.add(formula)
        return held
