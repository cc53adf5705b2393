"""Z3 on the real-algebraic part of a claim.

Any other term becomes a fresh variable, tied down by `lemmas`. That only adds models, so `unsat` is a proof, whereas
a model is no more than a suggestion. Z3's own division and powers are never used: they give values to 1/0 and sqrt(-1).
"""

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from symverify.core import z3_calls
from symverify.core.algebra import canonical, is_whole, power
from symverify.core.domain import conditions
from symverify.core.functions import TABLE, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.parts import branches_of
from symverify.prover import function_lemmas
from symverify.prover.region import Region
from symverify.syntax.tree import CONNECTIVES, FALSE, INTEGERS, RELATIONS, TRUE, Node, num

MAX_DEGREE = 40
_MAX_PAIRED = 12
_OPERATORS = {"add": "+", "mul": "*", "eq": "=", "ne": "distinct", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_ALGEBRAIC = RELATIONS | CONNECTIVES | {"num", "sym", "add", "mul", "pow", "abs", "min", "max", "sign", "piecewise"}


class Answer(NamedTuple):
    """`status` is sat, unsat or unknown. The model gives each symbol and opaque term to 40 decimal places."""

    status: str
    model: dict[Node, Fraction]


def is_algebraic(node: Node) -> bool:
    """Whether Z3 sees the whole of a canonical term."""
    return node.ops <= _ALGEBRAIC and all(part.args[1].op == "num" for part in node.walk() if part.op == "pow")


def implies(region: Region, goal: Node, seconds: float = 0.2, *, integers: bool = False) -> bool:
    """Whether the goal holds at every point of the region at which it is defined."""
    return terms_used(region, goal, seconds, integers=integers) is not None


def terms_used(region: Region, goal: Node, seconds: float, *, integers: bool = False) -> tuple[Node, ...] | None:
    """As `implies`, with the values of functions that Z3 was told about. None if the goal is not shown."""
    encoder = Encoder(region, integers=integers)
    if _check(encoder, [negation(elementary(goal))], seconds).status != "unsat":
        return None
    return tuple(term for term in encoder.opaque if term.op in TABLE or term.op == "pow")


def satisfiable(
    region: Region, formulas: Iterable[Node], seconds: float = 0.2, *, integers: bool = False
) -> bool | None:
    """As `solve`, and quicker for giving no point. None if Z3 cannot tell."""
    return {"sat": True, "unsat": False}.get(_check(Encoder(region, integers=integers), formulas, seconds).status)


def solve(region: Region, formulas: Iterable[Node], seconds: float = 0.2, *, integers: bool = False) -> Answer:
    """Look for a point of the region that satisfies the formulas. Integers count as reals unless asked for."""
    encoder = Encoder(region, integers=integers)
    reply = _check(encoder, formulas, seconds, with_model=True)
    values = re.findall(r"\(v\d+\s+(\(-\s+)?([\d.]+)", reply.values)
    numbers = [-Fraction(digits) if minus else Fraction(digits) for minus, digits in values]
    is_whole_model = len(numbers) == len(encoder.atoms)
    return Answer(reply.status, dict(zip(encoder.atoms, numbers, strict=True)) if is_whole_model else {})


def _check(encoder: "Encoder", formulas: Iterable[Node], seconds: float, *, with_model: bool = False) -> z3_calls.Reply:
    assertions = [encoder.formula(formula) for formula in (*encoder.region.facts, *formulas)]
    assertions += encoder.side_conditions()
    script = "".join(encoder.declarations) + "".join(f"(assert {text})" for text in assertions)
    names = " ".join(f"v{i}" for i in range(len(encoder.atoms))) if with_model else ""
    return z3_calls.check(script, "smt" if encoder.integers else z3_calls.NLSAT, seconds, names)


def _number(value: Fraction) -> str:
    size = (
        f"{abs(value.numerator)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return f"(- {size})" if value < 0 else size


class Encoder:
    """Formulas as SMT-LIB text. A term that is undefined at a point is left free there."""

    def __init__(self, region: Region, *, integers: bool = False) -> None:
        self.region, self.integers = region, integers
        self.declarations: list[str] = []
        self.atoms: dict[Node, str] = {}
        self._definitions: list[str] = []
        self._texts: dict[Node, str] = {}
        self.opaque: list[Node] = []

    def formula(self, node: Node) -> str:
        node = elementary(node)
        op = node.op
        if op in ("and", "or", "not"):
            return f"({op} {' '.join(map(self.formula, node.args))})"
        if op in _OPERATORS:
            return f"({_OPERATORS[op]} {' '.join(self.term(canonical(side)) for side in node.args)})"
        if node in (TRUE, FALSE):
            return node.name
        if op == "notin":
            return f"(not {self.formula(negation(node))})"
        if op == "in" and node.args[1] == INTEGERS:
            if self.region.is_integer(value := canonical(node.args[0])):
                return "true"
            if self.integers or value.op == "num":
                return f"(is_int {self.term(value)})" if self.integers else str(is_whole(value)).lower()
        if node not in self._texts:
            self._texts[node] = f"b{len(self.declarations)}"
            self.declarations.append(f"(declare-const {self._texts[node]} Bool)")
        return self._texts[node]

    def term(self, node: Node) -> str:
        if node not in self._texts:
            self._texts[node] = self._term(node)
        return self._texts[node]

    def _term(self, node: Node) -> str:
        op, args = node.op, node.args
        if op == "num":
            return _number(node.value)
        if op in ("add", "mul"):
            return f"({_OPERATORS[op]} {' '.join(map(self.term, args))})"
        if op == "pow" and args[1].op == "num" and sum(map(abs, args[1].value.as_integer_ratio())) <= MAX_DEGREE:
            return self._power(node, args[0], args[1].value)
        if op in ("abs", "sign"):
            x = self.term(args[0])
            return (
                f"(ite (< {x} 0.0) (- {x}) {x})"
                if op == "abs"
                else f"(ite (< {x} 0.0) (- 1.0) (ite (> {x} 0.0) 1.0 0.0))"
            )
        if op in ("min", "max"):
            name, values = self._variable(node), [self.term(arg) for arg in args]
            self._definitions += [f"({'<=' if op == 'min' else '>='} {name} {value})" for value in values]
            self._definitions.append(f"(or {' '.join(f'(= {name} {value})' for value in values)})")
            return name
        if op == "piecewise":
            branches = [f"(ite {self.formula(c)} {self.term(v)}" for v, c in branches_of(node)]
            return f"{' '.join(branches)} 0.0{')' * len(branches)}"
        if (definition := unfolded(node)) is not None:
            return self.term(canonical(definition))
        if op != "sym":
            self.opaque.append(node)
        return self._variable(node)

    def _variable(self, node: Node) -> str:
        name = f"v{len(self.atoms)}"
        # An opaque term is an integer only where it is defined, but elsewhere any value will do.
        whole = self.integers and node.op in ("sym", "floor", "index") and self.region.is_integer(node)
        self.declarations.append(f"(declare-const {name} {'Int' if whole else 'Real'})")
        self.atoms[node] = f"(to_real {name})" if whole else name
        return self.atoms[node]

    def _power(self, node: Node, base: Node, exponent: Fraction) -> str:
        top, bottom = exponent.as_integer_ratio()
        if top == -1:
            inner = self.term(power(base, num(-exponent)))
            name = self._variable(node)
            self._definitions.append(f"(or (= {inner} 0.0) (= (* {inner} {name}) 1.0))")
            return name
        if top == 1:
            inner, name = self.term(base), self._variable(node)
            self._definitions += [f"(>= {name} 0.0)", f"(or (< {inner} 0.0) (= (*{f' {name}' * bottom}) {inner}))"]
            return name
        unit = self.term(power(base, num(exponent / abs(top))))
        return f"(*{f' {unit}' * abs(top)})"

    def side_conditions(self) -> list[str]:
        """What is known of the fresh variables. Call it after encoding all the formulas."""
        said = [
            self._where_defined(lemma, atom) for atom in list(self.opaque) for lemma in function_lemmas.bounds(atom)
        ]
        atoms = list(self.opaque)
        said += [
            self._where_defined(lemma, atom) for atom in atoms for lemma in function_lemmas.ranges(atom, self.region)
        ]
        for a, b in combinations(atoms[:_MAX_PAIRED], 2):
            said += [self._where_defined(lemma, a, b) for lemma in function_lemmas.comparisons(a, b)]
        for sides in function_lemmas.exponential_laws(atoms[:_MAX_PAIRED]):
            left, right = (f"(* 1.0 {' '.join(map(self.term, side))})" for side in sides)
            said.append(f"(=> {self._defined(*sides[0], *sides[1])} (= {left} {right}))")
        return said + self._definitions

    def _defined(self, *atoms: Node) -> str:
        open_conditions = [c for atom in atoms for c in conditions(atom) if not self.region.shows(c)]
        return f"(and true {' '.join(map(self.formula, open_conditions))})"

    def _where_defined(self, lemma: Node, *atoms: Node) -> str:
        return f"(=> {self._defined(*atoms)} {self.formula(lemma)})"
