"""The value of a definite integral."""

from collections.abc import Callable, Iterable
from functools import partial

from symverify.core import calculus_rules as rules
from symverify.core.algebra import add, at, canonical, divide, mul, negate, power, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities
from symverify.prover.calculus.antiderivative import antiderivative
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import line, powers_of, spread, tidy
from symverify.prover.calculus.convergence import require_convergent, worst
from symverify.prover.calculus.families import classical
from symverify.prover.calculus.incomplete import incomplete_primitives
from symverify.prover.calculus.pieces import Nonexistent, Piece, pieces
from symverify.prover.limits import MINUS_INFINITY, approach, cluster_points, infinite
from symverify.prover.normal_forms import factor, is_zero
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import INFINITY, ZERO, Node, fresh, make, substitute

Method = Callable[[Piece, Provisos], Node]


def total(parts: Iterable[Callable[[], Node]]) -> Node:
    """The sum over the pieces of a range, all of which must exist."""
    values, failures = [], []
    for part in parts:
        try:
            values.append(part())
        except NoMethod as failure:
            failures.append(failure)
    if failures:
        raise worst(failures)
    return add(*values)


def first_of(methods: Iterable[Method], piece: Piece, given: Provisos) -> Node:
    """The value by the first method that gives one. Only its steps are kept."""
    doubt = None
    for method in methods:
        steps = given.aside()
        try:
            value = method(piece, steps)
        except Nonexistent:
            raise
        except Unsettled as unsettled:
            doubt = doubt or (unsettled if unsettled.cases[0].free <= piece.over.operator(piece.body).free else None)
        except NoMethod:
            continue
        else:
            for step in steps.steps:
                given.cite(step)
            return value
    raise doubt or NoMethod


def orientation(over: Range, given: Provisos) -> int:
    """1 if the range runs forwards, -1 if backwards, and 0 if its ends meet."""
    if over.finite:
        return given.sign(over.length)
    if not (direction := infinite(over.high) - infinite(over.low)):
        raise NoMethod
    return 1 if direction > 0 else -1


def integral(body: Node, over: Range, given: Provisos) -> Node:
    """The closed form of the integral. Raises Nonexistent if it has no value, and else NoMethod if none is found."""
    try:
        sign = orientation(over, given)
    except Unsettled:
        # For a function that is smooth on the whole line, the order of the ends does not matter.
        if not all(given.aside().holds(condition) for condition in smoothness(body, over.x)):
            raise
        return first_of((_either_way,), Piece(canonical(body), over, given), given)
    if sign < 0:
        try:
            return negate(integral(body, over.between(over.high, over.low), given))
        except Nonexistent as failure:
            raise Nonexistent(failure.why) from None
    return total([partial(_on_piece, piece, given) for piece in pieces(body, over, given)])


def by_primitive(primitive: Node, body: Node, over: Range, given: Provisos) -> Node:
    """The integral, from a proposal for an antiderivative. Raises NoMethod if that is not one."""
    if orientation(over, given) <= 0:
        raise NoMethod
    method = partial(_between, primitive)
    return total([partial(first_of, (method,), piece, given) for piece in pieces(body, over, given)])


def _on_piece(piece: Piece, given: Provisos) -> Node:
    methods = (*_direct(piece), _term_by_term, divergence, _by_parts, _by_symmetry, _by_sinh, _incomplete)
    return first_of(methods, piece, given)


def _direct(piece: Piece) -> tuple[Method, ...]:
    return (_elementary, classical) if piece.over.finite else (classical, _elementary)


def divergence(piece: Piece, given: Provisos) -> Node:
    """Gives no value, but may show that there is none."""
    require_convergent(piece, given)
    raise NoMethod


def _term_by_term(piece: Piece, given: Provisos) -> Node:
    x = piece.over.x
    if len(combination := spread(tidy(piece.body, x, piece.given), x)) < 2:
        raise NoMethod
    try:
        return add(
            *[mul(c, first_of(_direct(piece), piece._replace(body=part), given)) for part, c in combination.items()]
        )
    except Nonexistent:
        raise NoMethod from None


def _by_parts(piece: Piece, given: Provisos) -> Node:
    """x^s g(x), where g' is simpler than g: Frullani's integrals, sin^2(x)/x^2 and log(1 + x)/x."""
    x, over = piece.over.x, piece.over
    s = powers_of(piece.body).get(x, ZERO)
    g = divide(piece.body, power(x, s))
    if x in s.free or not all(map(piece.given.aside().holds, smoothness(g, x))):
        raise NoMethod
    primitive = next(pieces(antiderivative(power(x, s), x, piece.given.aside()), over, given)).body
    rest = piece._replace(body=negate(mul(primitive, derivative(g, x))))
    try:
        ends = total([partial(_at_end, mul(primitive, g), over, sign, given) for sign in (1, -1)])
        again = (_by_parts,) if s.op == "num" and s.value < -1 else ()
        value = given.simplify(add(ends, first_of((*_direct(rest), *again), rest, given)))
    except Nonexistent:
        raise NoMethod from None
    given.steps[:] = [given.conclude(rules.IntegrationByParts(g), make("eq", over.operator(piece.body), value))]
    return value


def _by_symmetry(piece: Piece, given: Provisos) -> Node:
    """The part of the integrand that is odd about the middle of the range adds nothing, if the integral converges."""
    x, over = piece.over.x, piece.over
    if not over.finite and not (infinite(over.low) and infinite(over.high)):
        raise NoMethod
    even = factor((piece.body + at(piece.body, x, 2 * over.middle - x)) / 2, piece.given.facts)
    if even.size > 2 * piece.body.size or is_zero(even - piece.body, piece.given.facts):
        raise NoMethod
    require_convergent(piece, given)
    value = first_of(_direct(piece), piece._replace(body=even), given)
    given.steps[:] = [given.conclude(rules.Symmetry(over.middle, even), make("eq", over.operator(piece.body), value))]
    return value


def _by_sinh(piece: Piece, given: Provisos) -> Node:
    """An inverse sinh of a linear term becomes the variable."""
    x, low, high, _ = piece.over
    inverse = next((part for part in piece.body.walk() if part.op == "asinh" and x in part.free), None)
    if inverse is None or (inner := line(inverse.args[0], x)) is None or not given.holds(make("gt", inner[0], 0)):
        raise NoMethod
    written = piece.over.operator(piece.body)
    u = fresh("u", written, *given.facts)
    place = canonical((make("sinh", u) - inner[1]) / inner[0])
    body = given.simplify(mul(at(substitute(piece.body, {inverse: u}), x, place), derivative(place, u)))
    if any(part.op == "asinh" and u in part.free for part in body.walk()):
        raise NoMethod
    over = piece.over._replace(x=u).between(*(end if infinite(end) else at(inverse, x, end) for end in (low, high)))
    value = integral(body, over, given)
    statement = equalities(written, over.operator(body), value)
    given.steps[:] = [given.conclude(rules.Substitution(x, place), statement)]
    return value


def _incomplete(piece: Piece, given: Provisos) -> Node:
    if (primitive := next(incomplete_primitives(piece), None)) is None:
        raise NoMethod
    return _between(primitive, piece, given)


def _elementary(piece: Piece, given: Provisos) -> Node:
    return _between(antiderivative(piece.body, piece.over.x, piece.given.aside()), piece, given)


def _either_way(piece: Piece, given: Provisos) -> Node:
    x, low, high, _ = piece.over
    try:
        primitive = antiderivative(piece.body, x, given.aside())
        if all(map(given.holds, smoothness(primitive, x))) and is_zero(
            derivative(primitive, x) - piece.body, given.facts
        ):
            return _conclude(piece, primitive, subtract(at(primitive, x, high), at(primitive, x, low)), given)
    except Unsettled:
        raise
    except NoMethod:
        pass
    given.sign(piece.over.length)
    raise NoMethod


def _between(primitive: Node, piece: Piece, given: Provisos) -> Node:
    """The fundamental theorem, on each part of the range where the proposal is smooth and has the right derivative."""
    x = piece.over.x
    try:
        parts = list(pieces(primitive, piece.over, given))
    except Nonexistent:
        raise NoMethod from None
    for formula, _, inside in parts:
        facts = inside.facts + piece.given.facts
        if not all(Provisos(facts).holds(condition) for condition in smoothness(formula, x)):
            raise NoMethod
        if not is_zero(derivative(formula, x) - piece.body, facts):
            raise NoMethod
    ends = [(formula, over, sign) for formula, over, _ in parts for sign in (1, -1)]
    value = total([partial(_at_end, *end, given) for end in ends])
    return _conclude(piece, parts[0].body if len(parts) == 1 else primitive, value, given)


def _at_end(primitive: Node, over: Range, sign: int, given: Provisos) -> Node:
    point, side = (over.high, "-") if sign > 0 else (over.low, "+")
    try:
        value, proof = approach(primitive, over.x, point, side, given)
    except NoMethod:
        if not primitive.ops.isdisjoint(("sin", "cos")) and oscillates(
            cluster_points(primitive, over.x, point, side, given), given
        ):
            raise Nonexistent("oscillates without a limit") from None
        raise
    if direction := infinite(value):
        raise Nonexistent("diverges", INFINITY if direction == sign else MINUS_INFINITY)
    if isinstance(proof.rule, rules.Continuity):
        given.plain[proof] = None
    else:
        given.cite(proof)
    return value if sign > 0 else negate(value)


def oscillates(points: list[Node], given: Provisos) -> bool:
    """Whether two of the cluster points differ."""
    if len({infinite(point) for point in points}) > 1:
        return True
    return not infinite(points[0]) and any(given.holds(make("ne", points[0], point)) for point in points[1:])


def _conclude(piece: Piece, primitive: Node, value: Node, given: Provisos) -> Node:
    value = given.simplify(value)
    statement = make("eq", piece.over.operator(piece.body), value)
    given.steps[:] = [given.conclude(rules.Antiderivative(primitive), statement)]
    return value
