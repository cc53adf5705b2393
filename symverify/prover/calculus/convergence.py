"""Whether a series or an improper integral exists, by comparison with x^-p, 1/(x log^p x) and so on."""

from symverify.core import calculus_rules as rules
from symverify.core.algebra import apply, canonical, divide, mul, negate, power
from symverify.core.derivative import derivative
from symverify.core.domain import defined_and_continuous, smoothness
from symverify.core.no_method import NoMethod
from symverify.prover.asymptotics import Expansion
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import line, powers_of
from symverify.prover.calculus.pieces import Nonexistent, Piece
from symverify.prover.limits import MINUS_INFINITY, approach, cluster_points, eventually, expanded, infinite
from symverify.prover.provisos import Provisos, Unsettled
from symverify.prover.transseries import Cancelled, Monomial, Series, times
from symverify.syntax.tree import HALF, INFINITY, INTEGERS, MINUS_ONE, ONE, ZERO, Node, make, num, substitute

# 1/(x log x (log log x)^2) is integrable at infinity, and 1/(x log x log log x) is not.
_CONVERGENT: Monomial = ((0, ONE), (1, ONE), (2, num(2)))
_DIVERGENT: Monomial = ((0, ONE), (1, ONE), (2, ONE))


def _integrable(expansion: Expansion, series: Series) -> None:
    def small(monomial: Monomial) -> bool:
        return expansion.trend(times(monomial, _CONVERGENT)) <= 0

    large = Series({monomial: own for monomial, own in series.terms.items() if not small(monomial)})
    lead = expansion.leading(large._replace(errors=tuple(error for error in series.errors if not small(error))))
    if lead is None:
        return
    if expansion.trend(times(lead[0], _DIVERGENT)) < 0:
        raise NoMethod
    if not expansion.waves or expansion.given.holds(make("gt", lead[1], 0)):
        raise Nonexistent("diverges", INFINITY if expansion.given.sign(lead[1]) > 0 else MINUS_INFINITY)
    raise Cancelled


def outwards(body: Node, over: Range, end: Node) -> Node:
    """The summand or the integrand, in a variable that tends to infinity as x approaches that end."""
    x = over.x
    if direction := infinite(end):
        return canonical(substitute(body, {x: direction * x}))
    return canonical(substitute(body, {x: end + (1 / x if end == over.low else -1 / x)}) / x**2)


def regular_at(body: Node, x: Node, end: Node, given: Provisos) -> bool:
    """Whether the term is defined and continuous at a finite end."""
    needed = defined_and_continuous(body, x)
    return not infinite(end) and all(given.aside().holds(substitute(condition, {x: end})) for condition in needed)


def _test_series(term: Node, k: Node, given: Provisos) -> None:
    whole = given.under(make("in", k, INTEGERS))
    try:
        expanded(term, k, whole, _integrable)
    except Nonexistent:
        raise
    except NoMethod as failure:
        if isinstance(failure, Unsettled) and failure.cases[0].free <= term.free - {k}:
            raise
        if any(infinite(point) or not given.vanishes(point) for point in cluster_points(term, k, INFINITY, "", whole)):
            raise Nonexistent("diverges, since its terms do not tend to 0") from None
        # The terms tend to 0, so they may be taken in pairs.
        expanded(substitute(term, {k: 2 * k}) + substitute(term, {k: 2 * k + 1}), k, whole, _integrable)


def oscillation(term: Node, x: Node, whole: bool) -> tuple[Node, Node] | None:
    """g and c, where the term is g times a wave whose partial sums or integrals are at most 1/|c| in size."""
    for base, exponent in powers_of(term).items():
        if whole and base == MINUS_ONE and (turns := line(exponent, x)) and turns[0] in (ONE, MINUS_ONE):
            return mul(term, power(base, negate(exponent))), ONE
        if base.op in ("sin", "cos") and exponent == ONE and (angle := line(base.args[0], x)) and angle[0] != ZERO:
            half = mul(HALF, angle[0])
            return divide(term, base), apply("sin", half) if whole else half
    return None


def _dies_away(size: Node, frequency: Node, x: Node, given: Provisos) -> bool:
    """Dirichlet's test: the size is monotone from some point on, and tends to 0."""
    needed = (make("ne", frequency, 0), *smoothness(size, x), make("ne", derivative(size, x), 0))
    try:
        return all(eventually(c, x, given) for c in needed) and approach(size, x, INFINITY, "", given).value == ZERO
    except NoMethod:
        return False


def _test_end(piece: Piece, end: Node, given: Provisos) -> None:
    x, whole = piece.over.x, piece.over.whole
    if (whole and not infinite(end)) or regular_at(piece.body, x, end, given):
        return
    term = outwards(piece.body, piece.over, end)
    if (wave := oscillation(term, x, whole)) is not None and _dies_away(*wave, x, given):
        return
    if whole:
        _test_series(term, x, given)
    else:
        expanded(term, x, given, _integrable)


def require_convergent(piece: Piece, given: Provisos) -> None:
    """Raises Nonexistent if it diverges, and NoMethod if that is not known."""
    steps, failures = given.aside(), []
    for end in (piece.over.low, piece.over.high):
        try:
            _test_end(piece, end, steps)
        except NoMethod as failure:
            failures.append(failure)
    if failures:
        raise worst(failures)
    written = piece.over.operator(piece.body)
    if not (piece.over.whole and piece.over.finite):
        given.cite(steps.conclude(rules.Convergence(), make("lt", make("abs", written), INFINITY)))


def worst(failures: list[NoMethod]) -> NoMethod:
    """What the failures of some parts mean for the whole."""
    missing = [failure for failure in failures if isinstance(failure, Nonexistent)]
    if not missing:
        return failures[0]
    agreed = len(missing) == len(failures) and len({failure.value for failure in missing}) == 1
    return Nonexistent(missing[0].why, missing[0].value if agreed else None)
