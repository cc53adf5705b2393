"""The answer to a question, in the caller's own SymPy symbols."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any, NoReturn, TypedDict, Unpack

from symverify.core.parts import sole_member
from symverify.core.proof import Proof
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import FALSE, FUNCTIONS, OPERATIONS, TRUE, Facts, Node, sym

_NUMBERS = {*OPERATIONS, *FUNCTIONS, "zero"}


class Options(TypedDict, total=False):
    """How a document is written."""

    title: str
    exercise: bool
    fragment: bool
    templates: str | PathLike[str] | None
    method: str


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Compare `status` with "proved", "refuted", "numeric" or "undecided". A result is never a boolean."""

    verdict: Verdict
    symbols: Mapping[str, Any] = field(default_factory=dict)
    digits: int = 30
    arrays: Facts = ()

    def __bool__(self) -> NoReturn:
        raise TypeError('a result is not a boolean, since it may be undecided: test result.status == "proved"')

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def message(self) -> str:
        """Why it has this status."""
        return str(self.verdict.reason)

    @property
    def proof(self) -> Proof | None:
        return self.verdict.proof

    @cached_property
    def value(self) -> Any:
        """What was computed, or None. A number with no closed form is a Float."""
        return None if self.verdict.value is None else self._sympy(self.verdict.value)

    @property
    def attained(self) -> Any:
        """Whether an infimum is reached: True, False, a condition on the constants, or None."""
        attained = self.verdict.attained
        return None if attained is None else attained == TRUE if attained in (TRUE, FALSE) else self._sympy(attained)

    @property
    def witness(self) -> dict[Any, Any] | None:
        """The counterexample, or the point or sequence that a computed value rests on."""
        pairs = {self._sympy(self._named(x)): self._sympy(self._named(value)) for x, value in self.verdict.witness}
        return pairs if pairs or self.status == Status.REFUTED else None

    @property
    def enclosure(self) -> tuple[Any, Any] | None:
        """Rationals on either side of a proved value that is one number."""
        ends, value = self.verdict.enclosure, self.verdict.value
        if ends is None and value is not None and self.status == Status.PROVED:
            ends = self._ends(sole_member(value))
        if ends is None:
            return None
        import sympy as sp

        return sp.Rational(*ends[0].as_integer_ratio()), sp.Rational(*ends[1].as_integer_ratio())

    def latex(self) -> str:
        """The worked solution, as a fragment of LaTeX."""
        from symverify.solutions.documents import fragment

        return fragment(self.verdict)

    def write(self, path: str | PathLike[str], **options: Unpack[Options]) -> None:
        """The worked solution, in the form that the file's ending names: .tex, .pdf, .md or .html."""
        from symverify.solutions import documents

        documents.write(self.verdict, path, **options)

    def __repr__(self) -> str:
        shown = self.message if self.verdict.value is None else f"{self.value}"
        claim = "" if self.verdict.claim is None or self.verdict.value is not None else f" {plain(self.verdict.claim)}:"
        return f"<{self.status}:{claim} {shown}>"

    def _repr_latex_(self) -> str | None:
        formula = self.verdict.value if self.verdict.claim is None else self.verdict.claim
        return None if formula is None else rf"$\displaystyle {latex(formula)} \qquad \text{{({self.status})}}$"

    def _named(self, term: Node) -> Node:
        """The entry x_n is the symbol x_n, unless the caller wrote it x[n]. Under a binder, the index must stay one."""
        if self.arrays:
            return term
        if term.op != "index" or term.name or term.args[0].op != "sym":
            return term if term.bound else term.map(self._named)
        head, *places = term.args
        if type(self.symbols.get(head.name)).__name__ == "IndexedBase":
            return term
        return sym("_".join((head.name, *(f"{{{plain(i)}}}" if i.args else plain(i) for i in places))))

    def _ends(self, node: Node) -> tuple[Fraction, Fraction] | None:
        from symverify.numeric.evaluate import enclosure

        try:
            return enclosure(node, self.digits + 2)
        except ArithmeticError:
            return None

    def _sympy(self, node: Node) -> Any:
        from symverify.syntax.sympy_bridge import matrix_symbols, to_sympy

        return to_sympy(node, {**matrix_symbols(self.arrays, self.symbols), **self.symbols}, self._decimal)

    def _decimal(self, node: Node) -> Any:
        import sympy as sp

        claim = self.verdict.claim
        is_rounded = self.status == Status.NUMERIC or (claim is not None and claim.op == "approx")
        if node.op == "num" and is_rounded and ("." in node.style or node.value.denominator > 10**12):
            return sp.Float(sp.Rational(*node.value.as_integer_ratio()), self.digits)
        if node.op == "zero" and node.free:
            from symverify.api.sympy_values import Root

            body, x, *interval = map(self._sympy, node.args)
            return Root(sp.Lambda(x, body), *interval)
        if node.args[:1] == (sym(r"lambda_\text{min}"),):
            from symverify.api.sympy_values import LeastEigenvalue

            return LeastEigenvalue(self._sympy(node.args[1]))
        if "zero" not in node.ops or node.free or node.op not in _NUMBERS or (ends := self._ends(node)) is None:
            return None
        return sp.Float(sp.Rational(*((ends[0] + ends[1]) / 2).as_integer_ratio()), self.digits)


def write(
    results: Mapping[str, Result] | Iterable[tuple[str, Result]], path: str | PathLike[str], **options: Unpack[Options]
) -> None:
    """Several worked solutions in one document, each under its title. `Risk.analysis()` gives such a list."""
    from symverify.solutions import documents

    parts = list(results.items() if isinstance(results, Mapping) else results if isinstance(results, Iterable) else ())
    if not parts or not all(map(_is_titled, parts)):
        raise InputError('give one or more results with their titles, as in {"A bound": result}')
    documents.write([(title, result.verdict) for title, result in parts], path, **options)


def _is_titled(part: object) -> bool:
    return isinstance(part, tuple) and len(part) == 2 and isinstance(part[0], str) and isinstance(part[1], Result)
