"""Normal formulas as scripts for Z3. An atom is a variable, which is left free where it is undefined."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple, Protocol

from symverify.core import z3_calls
from symverify.core.functions import POWER_BOUNDS, TABLE, instance, power_order
from symverify.kernel.atomic_form import NormalForm
from symverify.kernel.interval_arithmetic import Evaluator, exactly
from symverify.kernel.quotients import Atom, Polynomial, Quotient, Ring
from symverify.kernel.semantics import ENTRIES, Unreadable, branches, conditions, needs, normal, slack
from symverify.kernel.sign_sets import ANY, SATISFYING, ZERO_SIGN
from symverify.syntax.tree import FALSE, TRUE, Facts, Node, all_of, any_of, make

_RELATIONS = {1: "<", 2: "=", 3: "<=", 4: ">", 5: "distinct", 6: ">="}
_OPERATORS = {"ge": ">=", "le": "<="}
_MAX_DEGREE, _MAX_PAIRED = 80, 12


class Effort(NamedTuple):
    """With `lemmas`, Z3 is told what the table says of `terms`, or else of all the functions that it meets."""

    seconds: float
    lemmas: bool = True
    terms: Facts = ()
    integers: bool = False


class Source(Protocol):
    """Hypotheses, as they were taken in."""

    ring: Ring
    value: NormalForm
    facts: Facts
    learnt: list[tuple[Polynomial, int]]
    others: list[Node]

    @property
    def evaluator(self) -> Evaluator: ...
    def holds(self, formula: Node) -> bool: ...
    def is_integer(self, term: Node) -> bool: ...
    def signs(self, value: Quotient) -> int: ...
    def core(self, value: Quotient) -> Polynomial: ...


def _number(value: Fraction) -> str:
    size = (
        f"{abs(value.numerator)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return f"(- {size})" if value < 0 else size


def _all(parts: list[str]) -> str:
    return f"(and true {' '.join(parts)})"


class Encoding:
    def __init__(self, source: Source, effort: Effort) -> None:
        self._source, self._effort, self._ring = source, effort, source.ring
        self._met: list[int] = []
        self._unknown = 0

    def implies(self, goal: Node) -> bool:
        return self._ask(goal).status == "unsat"

    def counterexample(self, goal: Node) -> dict[Node, Fraction]:
        """Values for the symbols, which are no more than a suggestion."""
        values = re.findall(r"\(v(\d+)\s+(\(-\s+)?([\d.]+)", self._ask(goal, model=True).values)
        return {self._ring.atoms[int(i)].node: Fraction(digits) * (-1 if minus else 1) for i, minus, digits in values}

    def _ask(self, goal: Node, *, model: bool = False) -> z3_calls.Reply:
        source, effort = self._source, self._effort
        said = [f"(not {self._formula(goal)})"]
        for polynomial, signs in source.learnt:
            with suppress(Unreadable):
                said.append(self._compared(polynomial, signs))
        for fact in source.others:
            with suppress(Unreadable):
                said.append(self._formula(fact))
        for terms, lemma in self._lemmas(goal):
            with suppress(Unreadable):
                said.append(self._where_defined(terms, self._formula(normal(lemma))))
        # The list grows as the definitions meet further atoms.
        for index in self._met:
            with suppress(Unreadable):
                atom = self._ring.atoms[index]
                said.append(self._where_defined((atom.node,), _all(list(self._definition(atom, index)))))
        script = "".join(
            [*map(self._declaration, self._met), *[f"(declare-const b{i} Bool)" for i in range(self._unknown)]]
        )
        script += "".join(f"(assert {text})" for text in said)
        names = " ".join(f"v{index}" for index in self._met) if model else ""
        return z3_calls.check(script, "smt" if effort.integers else z3_calls.NLSAT, effort.seconds, names)

    def _is_whole(self, index: int) -> bool:
        node = self._ring.atoms[index].node
        return self._effort.integers and node.op in ("sym", "floor", *ENTRIES) and self._source.is_integer(node)

    def _declaration(self, index: int) -> str:
        return f"(declare-const v{index} {'Int' if self._is_whole(index) else 'Real'})"

    def _variable(self, index: int) -> str:
        if index not in self._met:
            self._met.append(index)
        return f"(to_real v{index})" if self._is_whole(index) else f"v{index}"

    def _polynomial(self, polynomial: Polynomial) -> str:
        if polynomial.total_degree() > _MAX_DEGREE:
            raise Unreadable
        summands = [
            f"(* {_number(size)}{''.join(f' {self._variable(index)}' * n for index, n in powers.items())})"
            for size, powers in self._ring.terms(polynomial)
        ]
        return f"(+ 0.0 {' '.join(summands)})"

    def _compared(self, polynomial: Polynomial, signs: int) -> str:
        return (
            f"({_RELATIONS[signs]} {self._polynomial(polynomial)} 0.0)"
            if signs in _RELATIONS
            else str(signs == ANY).lower()
        )

    def _formula(self, formula: Node) -> str:
        """True exactly where a normal formula holds."""
        if formula.op in ("and", "or"):
            return f"({formula.op} {' '.join(map(self._formula, formula.args))})"
        if formula in (TRUE, FALSE):
            return formula.name
        if formula.op == "forall":
            raise Unreadable
        guards = self._open(needs(formula))
        if formula.op in ("in", "notin"):
            whole = self._integrality(formula.args[0])
            return _all([*guards, whole if formula.op == "in" else f"(not {whole})"])
        term, op = slack(formula)
        return _all([*guards, self._compared(self._source.core(self._source.value(term)), SATISFYING[op])])

    def _open(self, needed: Facts) -> list[str]:
        return [self._formula(condition) for condition in needed if not self._source.holds(condition)]

    def _where_defined(self, terms: Facts, text: str) -> str:
        return f"(=> {_all(self._open(tuple(c for term in terms for c in conditions(term))))} {text})"

    def _integrality(self, term: Node) -> str:
        value = self._source.value(term)
        if self._source.is_integer(term) or value.constant is not None:
            return str(self._source.is_integer(term)).lower()
        if self._effort.integers:
            return f"(is_int (/ {self._polynomial(value.top)} {self._polynomial(value.bottom)}))"
        self._unknown += 1
        return f"b{self._unknown - 1}"

    def _definition(self, atom: Atom, index: int) -> Iterator[str]:
        name, generator = self._variable(index), self._ring.generator(index)
        if atom.kind in ("sym", *ENTRIES):
            return
        yield self._compared(generator, self._source.signs(self._ring.whole(generator)))
        if atom.kind == "abs":
            inner = self._polynomial(atom.args[0].top)
            yield f"(= {name} (ite (< {inner} 0.0) (- {inner}) {inner}))"
        elif atom.kind == "sign":
            inner = self._polynomial(self._source.core(atom.args[0]))
            yield f"(= {name} (ite (< {inner} 0.0) (- 1.0) (ite (> {inner} 0.0) 1.0 0.0)))"
        elif atom.kind == "piecewise":
            for value, case in branches(atom.node):
                top, bottom = self._source.value(value)
                yield f"(=> {self._formula(case)} {self._compared(generator * bottom - top, SATISFYING['eq'])})"
        elif atom.kind == "floor":
            top, bottom = atom.args[0]
            yield self._compared((top - generator * bottom) * bottom, SATISFYING["ge"])
            yield self._compared(((generator + 1) * bottom - top) * bottom, SATISFYING["gt"])
        else:
            if (relation := self._ring.relations.get(index)) is not None:
                yield self._compared(relation, ZERO_SIGN)
            if atom.kind != "root":
                yield from (f"({_OPERATORS[op]} {name} {_number(bound)})" for op, bound in self._range(atom.node))

    def _range(self, term: Node) -> Iterator[tuple[str, Fraction]]:
        """Short rationals, since long ones slow Z3 down."""
        low, high = self._source.evaluator(term)
        for op, side, end in (("ge", -1, low), ("le", 1, high)):
            if end.is_finite() and abs(end) < 1e40:
                size = exactly(end) if abs(end) > 1e-40 else Fraction(side * (side * end > 0), 10**39)
                unit = Fraction(2) ** (math.frexp(size)[1] - 44)
                yield op, side * math.ceil(side * size / unit) * unit

    def _lemmas(self, goal: Node) -> Iterator[tuple[Facts, Node]]:
        """Each holds wherever the terms beside it are defined."""
        if not self._effort.lemmas:
            return
        terms = list(self._effort.terms or [part for node in (goal, *self._source.facts) for part in _functions(node)])
        atoms = [self._ring.atoms[index].node for index in self._met]
        terms += [atom for atom in atoms if atom.op in ENTRIES or (not self._effort.terms and _functions(atom))]
        terms = list(dict.fromkeys(terms))
        for term in terms:
            bounds = POWER_BOUNDS if term.op == "pow" else TABLE[term.op].bounds if term.op in TABLE else ()
            yield from (((term,), instance(bound, *term.args)) for bound in bounds if term.free)
            for place in (0, 1):
                if term.op in TABLE and (value := TABLE[term.op].values.get(str(place))) and term.free:
                    yield (term,), any_of([make("ne", *term.args, place), make("eq", term, instance(value))])
            yield from (((term,), make(op, term, bound)) for op, bound in self._range(term))
        for a, b in combinations(terms[:_MAX_PAIRED], 2):
            yield from (((a, b), lemma) for lemma in _comparisons(a, b))


def _functions(node: Node) -> list[Node]:
    """The terms in it of which the table has something to say."""
    if node.op == "forall":
        return []
    row = TABLE.get(node.op)
    own = bool(row.bounds or row.trend) and node.op != "floor" if row else node.op == "pow" and bool(node.args[1].free)
    inner = [part for arg in node.args for part in _functions(arg)]
    return [*inner, node] if own and (node.op != "log" or len(node.args) == 1) else inner


def _comparisons(a: Node, b: Node) -> Iterator[Node]:
    """Equal arguments give equal values, and a monotone function keeps or reverses their order."""
    if (a.op, a.name, len(a.args)) != (b.op, b.name, len(b.args)) or (a.op in ENTRIES and a.args[0] != b.args[0]):
        return
    same = [make("eq", u, v) for u, v in zip(a.args, b.args, strict=True) if u != v]
    yield make("implies", all_of(same), make("eq", a, b))
    for f, g in ((a, b), (b, a)):
        if a.op == "pow":
            yield from power_order(f, g)
        elif a.op in TABLE and (row := TABLE[a.op]).trend:
            ordered = [instance(row.regular, *f.args), instance(row.regular, *g.args), make("lt", *f.args, *g.args)]
            yield make("implies", all_of(ordered), make("lt" if row.trend > 0 else "gt", f, g))
