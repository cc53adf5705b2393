"""What a law, a sample or an estimator keeps of the caller's input from one question to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from symverify.api.claims import listed
from symverify.api.result import Result
from symverify.core.verdict import Verdict
from symverify.engine import worker
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.reading import read_together
from symverify.syntax.tree import Facts, Node, conjuncts, is_formula


def require_formulas(assumptions: Iterable[Node]) -> None:
    for node in assumptions:
        if not is_formula(node):
            raise InputError(f"the assumption {plain(node)} needs a relation sign, such as > or in")


@dataclass(frozen=True, slots=True)
class Setting:
    """The hypotheses on the constants, the caller's own SymPy symbols, and the time for each question."""

    timeout: float
    facts: Facts = ()
    symbols: Mapping[str, Any] = field(default_factory=dict)

    def read(self, *items: object, assuming: object = ()) -> tuple[Setting, tuple[Node, ...]]:
        """The items, and this setting with the assumptions and with what any new symbols assume of themselves."""
        assumed = listed(assuming)
        nodes, declared, symbols = read_together([*items, *assumed, *self.facts, *self.symbols.values()])
        stated = nodes[len(items) : len(items) + len(assumed)]
        require_formulas(stated)
        facts = tuple(dict.fromkeys(conjuncts(*self.facts, *declared, *stated)))
        return replace(self, facts=facts, symbols=symbols), nodes[: len(items)]

    def joined(self, other: Setting) -> Setting:
        """With the symbols and the hypotheses of both."""
        return self.read(*other.symbols.values(), assuming=other.facts)[0]

    def ask(self, question: Callable[..., Verdict], *args: object) -> Result:
        """The hypotheses are the question's last argument. That the constants are constant goes without saying."""
        verdict = worker.ask(question, *args, self.facts, timeout=self.timeout)
        shown = tuple(fact for fact in verdict.facts if fact.op != "constant")
        return Result(replace(verdict, facts=shown), self.symbols)

    def sympy(self, node: Node) -> Any:
        from symverify.syntax.sympy_bridge import to_sympy

        return to_sympy(node, self.symbols)
