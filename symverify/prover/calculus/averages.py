"""Limits of sums that have no closed form: Riemann sums, and the theorem of Stolz and Cesàro."""

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, divide, factors, is_whole, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, defined_and_continuous, smoothness
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC
from symverify.core.proof import by
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import approach, eventually, infinite
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, ZERO, Node, fresh, make, substitute


def limit_of_sum(body: Node, n: Node, given: Provisos) -> Node:
    """The limit of c(n) times a sum, as an integral or as a number."""
    sums = {part for part in body.walk() if part.op == "sum"}
    if len(sums) != 1 or not (written := sums.pop()).args[0].ops <= ARITHMETIC:
        raise NoMethod
    total, far = canonical(written), given.binding(written.args[1]).under(make("in", n, INTEGERS), make("ge", n, 2))
    size, over = divide(canonical(body), total), Range.of(total)
    if total not in factors(canonical(body)) or not size.ops <= ARITHMETIC or not is_whole(over.low) or over.x == n:
        raise NoMethod
    far.require(*conditions(body))
    over.inside(far).require(*conditions(written.args[0]))
    riemann = n in total.args[0].free
    value = _riemann(size * total.args[0], over, n, far) if riemann else _stolz(size, total.args[0], over, n, far)
    statement = make("eq", make("limit", body, n, INFINITY), value)
    given.cite(by(rules.RiemannSums() if riemann else rules.StolzCesaro(), statement))
    return value


def _riemann(term: Node, over: Range, n: Node, given: Provisos) -> Node:
    """The terms are f(k/n)/n, where f is continuous on [0, 1]."""
    t = fresh("t", term, n, *given.facts)
    unit = given.under(make("ge", t, 0), make("le", t, 1))
    f = unit.simplify(n * substitute(term, {over.x: n * t}))
    if n in f.free or over.low not in (ZERO, ONE) or subtract(n, over.high) not in (ZERO, ONE):
        raise NoMethod
    unit.require(*defined_and_continuous(f, t))
    return make("integral", f, t, 0, 1)


def _stolz(size: Node, term: Node, over: Range, n: Node, given: Provisos) -> Node:
    """The sum is divided by something that increases to infinity."""
    divisor = divide(ONE, size)
    rising = (*smoothness(divisor, n), make("gt", derivative(divisor, n), 0))
    if not is_whole(subtract(over.high, n)) or infinite(approach(divisor, n, INFINITY, "", given).value) <= 0:
        raise NoMethod
    if not all(eventually(condition, n, given) for condition in rising):
        raise NoMethod
    value, proof = approach(at(term, over.x, over.high) / (divisor - at(divisor, n, n - 1)), n, INFINITY, "", given)
    if infinite(value):
        raise NoMethod
    given.cite(proof)
    return value
