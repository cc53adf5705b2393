"""One ground problem in Z3, asked several questions."""

import math
import time
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from symverify.budget import memo, note_cut, spend
from symverify.core import z3_calls
from symverify.core.algebra import add, canonical, factors, scale, split_coefficient, split_constant, split_power, terms
from symverify.core.parts import ARITHMETIC
from symverify.prover.normal_forms import expand
from symverify.prover.region import Region
from symverify.prover.smt import Encoder
from symverify.stats.classes.first_order import PREDICATES, identity
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, INTEGERS, Node, all_of, make, sym

_PIECEWISE_LINEAR = {"num", "sym", "const", "add", "neg", "piecewise", "indicator", "abs", "min", "max"}
# The operators of terms that Z3 is shown as they are.
UNDERSTOOD = _PIECEWISE_LINEAR | ARITHMETIC


@memo
def _context() -> Any:
    """One for each question, since what Z3 counts depends on what a context has seen."""
    import z3

    spend(3_000)
    return z3.Context()


class Solver:
    """Each term or literal that is not arithmetic is an unknown of its own; if `linear`, so is each product."""

    def __init__(self, *, linear: bool = False, integers: bool = False) -> None:
        import z3

        self._z3, self._solver = z3, z3.SimpleSolver(ctx=_context())
        self._linear, self.is_exact = linear, True
        self._encoder = Encoder(Region.of(()), integers=integers)
        self._abstracted: dict[Node, Node] = {}
        self._unknowns: dict[Node, Node] = {}
        self._signs: list[Node] = []
        self._sent: set[str] = set()
        self._switches: dict[Node, Any] = {}

    def _abstract(self, node: Node) -> Node:
        if node not in self._abstracted:
            literal = node.op in (*PREDICATES, "forall", "exists") or (node.op == "in" and node.args[1] != INTEGERS)
            if node.op == "notin":
                result = make("not", self._abstract(make("in", *node.args)))
            elif node.op == "in" and not literal and (shift := split_constant(canonical(node.args[0])))[0] % 1 == 0:
                result = make("in", self._abstract(shift[1]), INTEGERS)
            elif node.op == "pow" and canonical(node.args[1]).op != "num" and canonical(node).op == "pow":
                result = self._unknown(node)
            elif not literal and (node.op in UNDERSTOOD or node.op in COMPARISONS | CONNECTIVES or node.op == "in"):
                result = node.map(self._abstract)
                if self._linear and node.op in UNDERSTOOD - _PIECEWISE_LINEAR:
                    result = add(*map(self._monomial, terms(expand(result) if node.op == "mul" else canonical(result))))
            else:
                result = make("holds", self._unknown(node)) if literal else self._unknown(node)
            self._abstracted[node] = result
        return self._abstracted[node]

    def _monomial(self, term: Node) -> Node:
        weight, rest = split_coefficient(term)
        if rest.op in _PIECEWISE_LINEAR:
            return term
        self.is_exact = False
        if identity(rest) not in self._unknowns:
            self._signs += self._signs_of(self._unknown(rest), [split_power(part) for part in factors(rest)])
        return scale(weight, self._unknown(rest))

    def _signs_of(self, product: Node, powers: list[tuple[Node, Node]]) -> list[Node]:
        """A product of powers is positive if the bases are, and likewise not negative."""
        if any(exponent.op != "num" for _, exponent in powers) or powers[0][0] in self._unknowns:
            return []
        bases = [(self._abstract(base), exponent.value) for base, exponent in powers]
        positive = all_of(make("gt", base, 0) for base, _ in bases)
        weakly = all_of(make("ge" if exponent > 0 else "gt", base, 0) for base, exponent in bases)
        return [make("implies", positive, make("gt", product, 0)), make("implies", weakly, make("ge", product, 0))]

    def _unknown(self, node: Node) -> Node:
        return self._unknowns.setdefault(identity(node), sym(f"#u{len(self._unknowns)}"))

    def _send(self, formulas: Iterable[Node], *, switched: bool) -> None:
        texts = []
        for formula in formulas:
            text = self._encoder.formula(self._abstract(formula))
            if switched and formula not in self._switches:
                name = f"s{len(self._switches)}"
                self._switches[formula] = self._z3.Bool(name, self._solver.ctx)
                texts.append(f"(declare-const {name} Bool)(assert (=> {name} {text}))")
            elif not switched:
                texts.append(f"(assert {text})")
        while self._signs:
            texts.append(f"(assert {self._encoder.formula(self._signs.pop())})")
        sides = [f"(assert {text})" for text in self._encoder.side_conditions()]
        new = [line for line in dict.fromkeys([*self._encoder.declarations, *texts, *sides]) if line not in self._sent]
        self._sent.update(new)
        spend(sum(map(len, new)))
        self._solver.from_string("".join(new))

    def add(self, formulas: Iterable[Node]) -> None:
        self._send(formulas, switched=False)

    def check(self, formulas: Sequence[Node], seconds: float) -> str:
        """Whether these formulas and all that were added can hold together: sat, unsat or unknown."""
        if new := [formula for formula in formulas if formula not in self._switches]:
            self._send(new, switched=True)
        z3, switches = self._z3, [self._switches[formula].as_ast() for formula in formulas]
        array, start, before = (z3.Ast * len(switches))(*switches), time.monotonic(), self._resources()
        limit = z3_calls.resource_limit(seconds)
        backstop = z3_calls.backstop(limit)
        self._solver.set(rlimit=limit, timeout=math.ceil(1000 * backstop))
        answer = z3.Z3_solver_check_assumptions(self._solver.ctx.ref(), self._solver.solver, len(switches), array)
        is_cut = answer == z3.Z3_L_UNDEF and time.monotonic() - start >= backstop
        if is_cut:
            note_cut()
        spend(1_000)
        z3_calls.charge(limit if is_cut else self._resources() - before, limit)
        return str(z3.CheckSatResult(answer))

    def _resources(self) -> int:
        statistics = self._solver.statistics()
        return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118

    def core(self, formulas: Sequence[Node]) -> list[Node]:
        """Those of the formulas that the last answer of unsat used."""
        used = {switch.get_id() for switch in self._solver.unsat_core()}
        return [formula for formula in formulas if self._switches[formula].get_id() in used]

    def model(self, symbols: Iterable[Node]) -> dict[Node, Fraction]:
        """The values in the last answer of sat. An irrational value is rounded."""
        model, values = self._solver.model(), {}
        for x in symbols:
            value = model.eval(self._z3.Real(self._encoder.atoms.get(x, "unused"), model.ctx), model_completion=True)
            values[x] = (value.approx(6) if self._z3.is_algebraic_value(value) else value).as_fraction()
        return values
