"""Classes of hypotheses that are listed or counted, and sieves."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symverify.api.claims import listed
from symverify.api.result import Result
from symverify.api.risk import Risk, region_items
from symverify.core.algebra import canonical
from symverify.core.figure import Figure
from symverify.core.verdict import Verdict
from symverify.elaboration.variation import INDEX
from symverify.engine import worker
from symverify.engine.derivation_record import Table
from symverify.solutions import plots
from symverify.stats import finite, sieves, ties
from symverify.stats.finite import EMPIRICAL, HYPOTHESIS, RISK
from symverify.stats.indexed import Formulas, Indexed, Listed
from symverify.stats.rates.moving_symbols import COUNTING
from symverify.stats.sieves import APPROXIMATION, ESTIMATION, SIZE, TOTAL, Nested
from symverify.syntax.errors import InputError
from symverify.syntax.numbers import to_digits, typed
from symverify.syntax.printer import plain
from symverify.syntax.reading import read, read_together
from symverify.syntax.tree import Facts, Node, all_of, conjuncts, is_formula, make, num, substitute, sym


def _entries(items: object) -> list[object]:
    """An array's entries as Python's own numbers."""
    return listed(items.tolist() if hasattr(items, "tolist") else items)


def _point(item: object) -> object:
    """A random draw is no short decimal, so it is taken with all its printed digits."""
    return Fraction(repr(float(item))) if isinstance(item, float) and math.isfinite(item) else item


def _numbers(items: object, what: str) -> tuple[Node, ...]:
    numbers = tuple(canonical(read(item)) for item in _entries(items))
    if not numbers or any(number.op != "num" for number in numbers):
        raise InputError(f"{what} must be one or more rational numbers, such as 0.35 or '1/3'")
    return numbers


def _table(variable: Node, members: tuple[Node, ...], columns: dict[Node, tuple[Node, ...]]) -> Listed:
    if any(len(column) != len(members) for column in columns.values()) or len(set(members)) < len(members):
        raise InputError("every list must have one entry for each member, and the members different names")
    return Listed(variable, members, columns)


def _decimal(number: Node) -> Node:
    """In decimals, if they end soon."""
    short = (number.value * 10**6).denominator == 1 and abs(number.value) <= 10**6
    return typed(to_digits(number.value, 13)) if short else number


def _tabulated(table: Indexed, *terms: Node) -> Table:
    if not isinstance(table, Listed):
        raise InputError("only what is given by a table can be shown as one")
    rows = tuple((member, *[_decimal(table.at(term, member)) for term in terms]) for member in table.members)
    return Table((table.variable, *terms), rows)


class _Questions:
    """A table is worked out here and now, and anything else in a worker, within `timeout` seconds."""

    def __init__(self, family: Any, symbols: dict[str, Any], timeout: float) -> None:
        self._family, self._symbols, self.timeout = family, symbols, timeout

    def _ask(self, question: Callable[..., Verdict], *items: object) -> Result:
        family = self._family.ambient if isinstance(self._family, Nested) else self._family
        given = [make("tuple", *map(read, item)) if isinstance(item, list | tuple) else item for item in items]
        if isinstance(family, Listed):
            names = {member.name: member for member in family.members}
            nodes = [names[item] if isinstance(item, str) and item in names else read(item) for item in given]
            return Result(question(self._family, *[canonical(node) for node in nodes]))
        reading = read_together([*given, *self._symbols.values()])
        new = tuple(fact for fact in reading.declared if fact not in family.facts + family.domain)
        extended = replace(family, facts=family.facts + new)
        subject = replace(self._family, ambient=extended) if isinstance(self._family, Nested) else extended
        verdict = worker.ask(question, subject, *reading.nodes[: len(given)], timeout=self.timeout)
        return Result(verdict, reading.symbols)


def _formulas(
    index: object, columns: dict[Node, object], assuming: object, always: Facts = ()
) -> tuple[Formulas, dict[str, Any]]:
    """Terms in an index that counts from 1. Assumptions that mention the index restrict it."""
    (k, *nodes), declared, symbols = read_together([index, *columns.values(), *listed(assuming)])
    terms, stated = nodes[: len(columns)], nodes[len(columns) :]
    if k.op != "sym" or any(map(is_formula, terms)) or not all(map(is_formula, stated)):
        raise InputError("give a symbol as the index, expressions in it, and relations as the assumptions")
    counted = substitute(all_of(COUNTING), {INDEX: k})
    facts = tuple(dict.fromkeys(conjuncts(counted, *always, *declared, *stated)))
    domain = tuple(fact for fact in facts if k in fact.free and fact != make("gt", k, 0))
    constants = tuple(fact for fact in facts if k not in fact.free)
    return Formulas((k,), domain, dict(zip(columns, terms, strict=True)), constants), symbols


class _Class(_Questions):
    def best_risk(self) -> Result:
        """The infimum of the population risk. `attained` says whether some member has it."""
        return self._ask(finite.best_risk)

    def deviation(self) -> Result:
        """D, the supremum of the distance between empirical and population risk."""
        return self._ask(finite.deviation)

    def minimizers(self, eta: object = 0) -> Result:
        """Every member whose empirical risk is within `eta` of the infimum."""
        return self._ask(finite.minimizers, eta)

    def excess(self, member: object) -> Result:
        """The member's population risk, less the best risk."""
        return self._ask(finite.excess, member)

    def worst_excess(self, eta: object = 0) -> Result:
        """The supremum of the excess risk over `minimizers(eta)`."""
        return self._ask(finite.worst_excess, eta)

    def tolerance(self, member: object) -> Result:
        """The least eta for which the member is an approximate minimizer."""
        return self._ask(finite.tolerance, member)

    def bound(self, eta: object = 0) -> Result:
        """2D + eta."""
        return self._ask(finite.bound, eta)

    def slack(self, member: object) -> Result:
        """The bound at the member's own tolerance, less its excess risk."""
        return self._ask(finite.slack, member)


class FiniteClass(_Class):
    """Hypotheses h_1, h_2, ..., or with other `names`, and their two risks as exact rationals.

    If `sample_size` is given, `empirical` holds total losses, which are divided by it.
    """

    def __init__(
        self, population: object, empirical: object, names: Iterable[str] | None = None, sample_size: int = 1
    ) -> None:
        if not isinstance(sample_size, int) or sample_size < 1:
            raise InputError("the sample size must be a positive whole number")
        risks, totals = _numbers(population, "the population risks"), _numbers(empirical, "the empirical risks")
        members = tuple(sym(str(name)) for name in names or (f"h_{k}" for k in range(1, len(risks) + 1)))
        columns = {RISK: risks, EMPIRICAL: tuple(num(total.value / sample_size) for total in totals)}
        super().__init__(_table(HYPOTHESIS, members, columns), {}, 0)

    def table(self) -> Table:
        return _tabulated(self._family, RISK, EMPIRICAL, EMPIRICAL - RISK)

    def figure(self) -> Figure:
        return plots.ties(self._family.members, *self._family.columns.values())


class CountableClass(_Class):
    """Hypotheses numbered 1, 2, ... by the symbol `index`, with a formula for each of their two risks."""

    def __init__(
        self, population: object, empirical: object, index: object = "k", assuming: object = (), timeout: float = 5
    ) -> None:
        super().__init__(*_formulas(index, {RISK: population, EMPIRICAL: empirical}, assuming), timeout)


class TieExample(FiniteClass):
    """For a sample from the uniform law on [0, 1], a good hypothesis h_0 and a bad one h_A that fit it equally well.

    The loss is the hypothesis's own value. h_0 is 0, and h_A is 1 on half of `cells` equal cells that miss the sample.
    """

    def __init__(self, sample: object, cells: int | None = None) -> None:
        self._points = points = [point.value for point in _numbers(map(_point, _entries(sample)), "the sample")]
        self._cells = ties.avoiding_cells(points, cells)
        super().__init__(*ties.risks_of_indicator(self._cells, points), names=("h_0", "h_A"))

    def bad_set(self) -> Result:
        """The cells on which h_A is 1."""
        return Result(ties.bad_set(self._cells, self._points))


class Sieve(_Questions):
    """The approximation error A_m and a bound U_m on the estimation error, for the classes m = 1, 2, ...

    Give two lists, or two formulas in m and, for a rate, the sample size n. A list may start at another `first` size.
    """

    def __init__(
        self, approximation: object, estimation: object, assuming: object = (), first: int = 1, timeout: float = 5
    ) -> None:
        if isinstance(approximation, Iterable) and not isinstance(approximation, str):
            errors = _numbers(approximation, "the approximation errors"), _numbers(estimation, "the estimation errors")
            sizes = tuple(num(first + k) for k in range(len(errors[0])))
            super().__init__(_table(SIZE, sizes, {APPROXIMATION: errors[0], ESTIMATION: errors[1]}), {}, timeout)
            return
        columns = {APPROXIMATION: approximation, ESTIMATION: estimation}
        family, symbols = _formulas(SIZE, columns, assuming)
        if not any(SIZE in term.free for term in family.columns.values()):
            raise InputError("the size of a class must be called m in the formulas")
        if any(INDEX in term.free for term in family.columns.values()):
            family, symbols = _formulas(SIZE, columns, assuming, COUNTING)
        super().__init__(family, symbols, timeout)

    def total(self, m: object) -> Result:
        """A_m + U_m."""
        return self._ask(sieves.total, m)

    def benchmark(self) -> Result:
        """The infimum of the total. `attained` says whether some class has it."""
        return self._ask(sieves.benchmark)

    def oracle(self) -> Result:
        """Every size that attains the benchmark."""
        return self._ask(sieves.oracle)

    def best_size(self) -> Result:
        """For large n, the size that is best if it need not be whole."""
        return self._ask(sieves.best_size)

    def rate(self) -> Result:
        """The exact order of the benchmark as n grows."""
        return self._ask(sieves.rate)

    def table(self) -> Table:
        return _tabulated(self._family, APPROXIMATION, ESTIMATION, TOTAL)

    def figure(self, sizes: Iterable[int] = range(1, 21)) -> Figure:
        """The two errors and their sum: for every class of a table, or else at these sizes."""
        family = self._family
        members = family.members if isinstance(family, Listed) else [num(size) for size in sizes]
        return plots.tradeoff(members, *[[family.at(error, m) for m in members] for error in TOTAL.args])


def _region(region: object, point: Node) -> Node:
    parts = map(read, region_items(region))
    return all_of(part if is_formula(part) else make("in", point, part) for part in parts)


class NestedClasses(_Questions):
    """Classes 1, 2, ... inside an ambient one: regions of a `Risk`, or lists of names from a `FiniteClass`."""

    def __init__(self, ambient: Risk | FiniteClass, classes: Sequence[object]) -> None:
        if isinstance(ambient, FiniteClass):
            table = ambient._family
            members = [make("set", *[sym(str(name)) for name in listed(names)]) for names in classes]
            if stranger := next((x for each in members for x in each.args if x not in table.members), None):
                raise InputError(f"{plain(stranger)} is not in the ambient class")
            super().__init__(Nested(table, tuple(make("in", HYPOTHESIS, each) for each in members)), {}, 0)
            return
        problem = ambient.problem
        family = Formulas(problem.params, problem.domain, {RISK: problem.risk}, problem.facts)
        regions = tuple(_region(region, family.variable) for region in classes)
        super().__init__(Nested(family, regions), ambient._symbols, ambient.timeout)

    def approximation(self, m: int) -> Result:
        """The best risk in class m, less the best risk of all."""
        return self._ask(sieves.approximation, m)

    def estimation(self, m: int, member: object) -> Result:
        """The member's risk, less the best risk in class m."""
        return self._ask(sieves.estimation, m, member)

    def decomposition(self, m: int, member: object) -> Result:
        """The member's excess risk, as the sum of those two."""
        return self._ask(sieves.decomposition, m, member)

    def sieve(self, estimation: object) -> Sieve:
        """With these bounds on the estimation errors. The approximation errors must come out as rational numbers."""
        results = [self.approximation(m) for m in range(1, len(self._family.classes) + 1)]
        if failures := [result.message for result in results if result.verdict.value is None]:
            raise InputError(f"an approximation error was not found: {failures[0]}")
        return Sieve([result.verdict.value for result in results], estimation)
