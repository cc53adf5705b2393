"""Functions of several variables through one statistic whose law is known: a total, an extreme or a sum of squares."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.algebra import add, canonical, divide, factors, mul, negate, split_power, subtract
from symverify.core.named_laws import POINT, Law, extreme, law_of
from symverify.core.parts import in_range
from symverify.core.polynomials import assemble
from symverify.core.probability_rules import UnderLaw
from symverify.elaboration.symbols import family, position
from symverify.prover.conditions import all_evident, evident
from symverify.prover.normal_forms import is_zero, simplify
from symverify.stats.random.independent_sums import row_of
from symverify.stats.random.indexed_sums import count, index_range, new_index, term_at
from symverify.stats.random.integration import integral_under
from symverify.stats.random.moment_table import MomentTable
from symverify.stats.random.random_monomials import Polynomial, plus, scaled
from symverify.stats.random.scope import Found, Scope
from symverify.syntax.tree import ONE, ZERO, Node, make, num, ordered, substitute


def by_statistic(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    variables = engine.model.variables(monomial)
    if scope.given or (len(variables) == 1 and engine.model.law(next(iter(variables)))):
        return None
    forms = {part: engine.expand(part, scope) for part in _linear_parts(engine, monomial)}
    first = {m: size for m, size in next(iter(forms.values()), {}).items() if m != ONE}
    if not first:
        return None
    squares = _sum_of_squares(engine, first, scope)
    statistic = squares[0] if squares else dict.fromkeys(first, ONE) if len(set(first.values())) == 1 else first
    values = {part: _in_terms_of(statistic, form) for part, form in forms.items()}
    body = canonical(substitute(monomial, {part: value for part, value in values.items() if value is not None}))
    if engine.model.variables(body):
        return None
    law = squares[1] if squares else _law_of_statistic(engine, statistic, scope)
    if law is None or (mean := integral_under(engine, body, law, scope)) is None:
        return None
    return Found(mean, UnderLaw(assemble(statistic), law.node, bool(law.atoms)))


def _in_terms_of(statistic: Polynomial, form: Polynomial) -> Node | None:
    """The form as an affine function of POINT, which stands for the statistic."""
    pivot = ordered(statistic.keys() - {ONE})[0]
    size = simplify(divide(form.get(pivot, ZERO), statistic[pivot]))
    rest = plus([form, scaled(negate(size), statistic)])
    shift = simplify(rest.pop(ONE, ZERO))
    return add(mul(size, POINT), shift) if all(map(is_zero, rest.values())) else None


def _squared(node: Node) -> bool:
    return node.op == "sum" and split_power(node.body)[1] == num(2)


def _sum_of_squares(engine: MomentTable, form: Polynomial, scope: Scope) -> tuple[Polynomial, Law] | None:
    """Of a Gaussian sample about its true or its own mean: a multiple of a chi-squared variable, by Cochran."""
    k = new_index(assemble(form), *scope.facts, *scope.bound)
    total = next((m for m in form if _squared(m)), None)
    if total is None:
        return None
    x, ends = split_power(term_at(total, k))[0], (total.args[2], total.args[3])
    law, size = _common_law(engine, x, k, ends, scope), count(*ends, scope.facts)
    if law is None or law.node.name != "Normal":
        return None
    mean, variance = law.node.args
    for centre, freedom in ((mean, size), (make("sum", x, k, *ends) / size, size - 1)):
        squares = engine.expand(canonical(make("sum", (x - centre) ** 2, k, *ends)), scope)
        gamma = law_of(canonical(make("law", freedom / 2, 1 / (2 * variance), name="Gamma")))
        if gamma and _in_terms_of(squares, form) is not None and evident(make("ge", freedom, 1), scope.facts):
            return squares, gamma
    return None


def _common_law(engine: MomentTable, x: Node, k: Node, ends: tuple[Node, Node], scope: Scope) -> Law | None:
    """Of the entries x of a sequence as k runs between the ends, if they are independent and share it."""
    model, inner = engine.model, scope.binding(k).assuming(*in_range(k, *ends))
    law = model.law(x) if position(x) == k and not model.given(x) else None
    if law is None or k in law.node.free or not model.has_independent_rows(frozenset([family(x)])):
        return None
    return law if all_evident(model.within_range(x), inner.facts) and evident(make("le", *ends), scope.facts) else None


def _linear_parts(engine: MomentTable, node: Node) -> Iterator[Node]:
    """The largest parts of a term that are linear in variables, sums and extremes, or that may be a sum of squares."""
    if not engine.model.variables(node):
        return
    if _is_linear(engine, node):
        yield node
    elif node.op != "product":
        for arg in node.args:
            yield from _linear_parts(engine, arg)


def _is_linear(engine: MomentTable, node: Node) -> bool:
    moving = [arg for arg in node.args if engine.model.variables(arg)]
    if node.op == "add" and any(_squared(part) for term in moving for part in factors(term)):
        return True
    if node.op == "add" or (node.op == "mul" and len(moving) == 1):
        return all(_is_linear(engine, arg) for arg in moving)
    return node.op in ("sum", "max_over", "min_over") or engine.model.variables(node) == {node}


def _law_of_statistic(engine: MomentTable, statistic: Polynomial, scope: Scope) -> Law | None:
    total = assemble(statistic)
    k = new_index(total, *scope.facts, *scope.bound)
    ends = index_range(total) if total.op != "product" else None
    if ends is not None and (law := _common_law(engine, term_at(total, k), k, ends, scope)) is not None:
        size = count(*ends, scope.facts)
        return law.total(size) if total.op == "sum" else extreme(law, size, total.op[:3])
    if not is_gaussian(engine, statistic, scope):
        return _law_of_total(engine, statistic, scope)
    mean = engine.expect(total, scope)
    variance = simplify(subtract(engine.expect(mul(total, total), scope), mul(mean, mean)), scope.facts)
    engine.require(make("gt", variance, 0), scope)
    return law_of(make("law", simplify(mean, scope.facts), variance, name="Normal"))


def _law_of_total(engine: MomentTable, statistic: Polynomial, scope: Scope) -> Law | None:
    """In a family that is closed under sums, the first parameters add up if the others agree."""
    model = engine.model
    laws = [None if size != ONE or model.given(x) else model.law(x) for x, size in statistic.items()]
    totals = [total.node for law in laws if law is not None and (total := law.total(ONE)) is not None]
    if (
        len(totals) < len(laws)
        or len({(node.name, node.args[1:]) for node in totals}) != 1
        or totals[0].name == "Normal"
    ):
        return None
    if not model.are_mutually_independent(frozenset(statistic), scope.facts):
        return None
    return law_of(totals[0].with_args([add(*[node.args[0] for node in totals]), *totals[0].args[1:]]))


def is_gaussian(engine: MomentTable, statistic: Polynomial, scope: Scope) -> bool:
    """Linear in Gaussian variables that are mutually independent, or the same."""
    model, k = engine.model, new_index(assemble(statistic), *scope.facts, *scope.bound)
    members = [row.monomial if m.op == "sum" and (row := row_of(engine, m, k, scope)) else m for m in statistic]
    laws = [model.law(x) if model.variables(x) == {x} and not model.given(x) else None for x in members]
    if not all(law is not None and law.node.name == "Normal" for law in laws):
        return False
    variables = {family(x) if model.has_independent_rows(frozenset([family(x)])) else x for x in members}
    return all(k not in x.free for x in variables) and model.are_mutually_independent(frozenset(variables), scope.facts)
