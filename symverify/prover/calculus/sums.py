"""The value of a sum or a series."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations, product

from symverify.core import calculus_rules as rules
from symverify.core.algebra import add, apply, at, canonical, divide, factors, is_whole, mul, negate, subtract, terms
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities, multiplied, summed
from symverify.core.polynomials import assemble, polynomial_in, separate
from symverify.core.proof import by
from symverify.core.rules import Rule
from symverify.numeric.balls import Undefined, Unknown
from symverify.numeric.evaluate import evaluate
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import Combination, collect, line, powers_of, spread, tidy
from symverify.prover.calculus.elementwise import instances
from symverify.prover.calculus.hypergeometric import Term, gosper
from symverify.prover.calculus.integrals import divergence, first_of, total
from symverify.prover.calculus.pieces import Nonexistent, Piece, pieces, require_defined
from symverify.prover.calculus.rational import is_rational, partial_fractions
from symverify.prover.calculus.series import classical_sum
from symverify.prover.limits import MINUS_INFINITY, approach, infinite
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import INFINITY, INTEGERS, MINUS_ONE, ONE, ZERO, Node, fresh, make, num, substitute

SHORT, LONG = 12, 200
_MAX_SHIFT = 3


def listed(body: Node, over: Range, most: int) -> list[Node] | None:
    """The terms as written, if there are no more than so many."""
    if not over.finite or not is_whole(over.length) or over.length.value > most:
        return None
    return [substitute(body, {over.x: canonical(over.low + i)}) for i in range(int(over.length.value))]


def combined(op: str, parts: Iterable[Node]) -> Node:
    """The sum or the product of the terms, as written."""
    return summed(list(parts)) if op == "sum" else multiplied(list(parts))


def written_out(op: str, parts: list[Node], whole: Node, given: Provisos) -> Node:
    """The value of `whole`, which is the sum or the product of these parts, each shown to be defined."""
    given = given.under(*instances(parts, given))
    for part in parts:
        require_defined(part, given)
    value = canonical(combined(op, parts))
    given.cite(by(rules.WrittenOut(numbers=False), make("eq", whole, value)))
    return value


def by_arithmetic(whole: Node, given: Provisos) -> Node | None:
    """The value, if exact arithmetic on fractions gives it."""
    try:
        value = evaluate(whole) if not whole.free and whole.ops.isdisjoint(("exp", "log", "sqrt", "const")) else None
    except Undefined:
        raise Nonexistent("is undefined") from None
    except Unknown:
        return None
    if not isinstance(value, Fraction):
        return None
    given.cite(by(rules.WrittenOut(numbers=True), make("eq", whole, value)))
    return num(value)


def summation(body: Node, over: Range, given: Provisos) -> Node:
    """The closed form of the sum. Raises Nonexistent if it has no value, and else NoMethod if none is found."""
    k, low, high, _ = over
    if infinite(low) > 0 or infinite(high) < 0:
        raise NoMethod
    if infinite(low):
        middle = ZERO if infinite(high) else high
        below = partial(summation, substitute(body, {k: -k}), over.between(-middle, INFINITY), given)
        above = partial(summation, body, over.between(ONE, high), given)
        return total([below, above] if infinite(high) else [below])
    whole = over.operator(body)
    if over.finite and (value := by_arithmetic(whole, given)) is not None:
        return value
    if (parts := listed(body, over, SHORT)) is not None:
        return written_out("sum", parts, whole, given)
    try:
        return total([partial(_on_piece, piece, given) for piece in pieces(body, over, given)])
    except Nonexistent:
        raise
    except NoMethod:
        if whole.free and (parts := listed(body, over, LONG)) is not None:
            return written_out("sum", parts, whole, given)
        raise


def _on_piece(piece: Piece, given: Provisos) -> Node:
    whole, length = piece.over.operator(piece.body), piece.over.length
    if (parts := listed(piece.body, piece.over, SHORT)) is not None:
        return written_out("sum", parts, whole, given)
    if not piece.over.finite:
        return first_of((_term_by_term, divergence, _by_partial_sums), piece, given)
    try:
        return first_of((_term_by_term, _telescoping), piece, given)
    except NoMethod as failure:
        if type(failure) is NoMethod and length.free and given.holds(make("le", length, SHORT)):
            raise Unsettled(make("eq", length, 1), *(make("eq", length, i) for i in range(2, SHORT + 1))) from None
        raise


def _conclude(piece: Piece, summand: Node, value: Node, rule: Rule, given: Provisos) -> Node:
    """`summand` is the form in which the terms were summed."""
    value = given.simplify(value)
    statement = equalities(piece.over.operator(piece.body), piece.over.operator(summand), value)
    given.steps[:] = [given.conclude(rule, statement)]
    return value


def _logs_apart(node: Node, k: Node, given: Provisos) -> Node:
    if node.op == "log" and k in node.free:
        return tidy(node, k, given)
    return canonical(node.map(lambda arg: _logs_apart(arg, k, given))) if "log" in node.ops else node


def _combination(piece: Piece) -> Combination:
    return spread(_logs_apart(piece.body, piece.over.x, piece.given), piece.over.x)


def _term_by_term(piece: Piece, given: Provisos) -> Node:
    combination = _combination(piece)
    value, names = _sum_of(combination, piece, given)
    if is_rational(piece.body, piece.over.x):
        combination = _with_partial_fractions({piece.body: ONE}, piece.over.x, given)
    return _conclude(piece, assemble(combination), value, rules.Summation(tuple(names)), given)


def _sum_of(combination: Combination, piece: Piece, given: Provisos) -> tuple[Node, list[str]]:
    k = piece.over.x
    rational = {part: own for part, own in combination.items() if is_rational(part, k)}
    parts = [(part, own) for part, own in combination.items() if part not in rational]
    if rational:
        parts.append((assemble(rational), ONE))
    found = [(own, *_one(part, piece, given)) for part, own in parts]
    return add(*[mul(own, value) for own, value, _ in found]), list(dict.fromkeys(name for _, _, name in found))


def _one(part: Node, piece: Piece, given: Provisos) -> tuple[Node, str]:
    over, k = piece.over, piece.over.x
    if is_rational(part, k):
        return classical_sum(Term(k, piece.given, part), over, given)
    if special := _logarithms(part, over, given) or _dirichlet(part, over, given) or _wave(part, piece, given):
        return special
    try:
        return classical_sum(Term.of(part, k, piece.given), over, given)
    except NoMethod as failure:
        if not over.finite:
            raise
        try:
            return gosper(part, over, piece.given, given)[0], "Gosper's method"
        except NoMethod as second:
            raise failure if isinstance(failure, Unsettled) else second from None


def _logarithms(part: Node, over: Range, given: Provisos) -> tuple[Node, str] | None:
    if part.op != "log" or not over.finite or (found := line(part.args[0], over.x)) is None:
        return None
    slope = found[0]
    start = over.low if (sign := given.sign(slope)) > 0 else over.high
    given.require(make("ne", slope, 0))
    z = given.simplify(canonical(at(part.args[0], over.x, start) / (sign * slope)))
    value = over.length * make("log", sign * slope) + make("loggamma", z + over.length) - make("loggamma", z)
    return canonical(value), "the recurrence of the gamma function"


def _dirichlet(part: Node, over: Range, given: Provisos) -> tuple[Node, str] | None:
    """k^-s, perhaps with alternating signs, where s is no integer literal."""
    k, powers = over.x, powers_of(part)
    s, signs = negate(powers.pop(k, ZERO)), powers.pop(MINUS_ONE, ZERO)
    if powers or over.finite or is_whole(s) or k in s.free or not is_whole(over.low) or not 0 < over.low.value <= SHORT:
        return None
    if (turns := line(signs, k)) is None or turns[0] not in (ZERO, ONE, MINUS_ONE):
        return None
    given.require(*(make("gt", s, 0), make("ne", s, 1)) if signs != ZERO else (make("gt", s, 1),))
    size = mul(at(part, k, ONE), canonical(1 - num(2) ** (1 - s))) if signs != ZERO else ONE
    head = add(*[at(part, k, num(j)) for j in range(1, int(over.low.value))])
    return subtract(mul(size, apply("zeta", s)), head), "the series of the zeta function"


def _wave(part: Node, piece: Piece, given: Provisos) -> tuple[Node, str] | None:
    """t(k) = r^k cos(a k + b) has t(k + 2) = 2 r cos(a) t(k + 1) - r^2 t(k), and so has the sine."""
    over, k = piece.over, piece.over.x
    wave = next((factor for factor in factors(part) if factor.op in ("sin", "cos")), None)
    if wave is None or (angle := line(wave.args[0], k)) is None:
        return None
    term = Term.of(divide(part, wave), k, piece.given)
    if term.tops or term.bottoms or k in term.rational.free:
        return None
    r, cosine = term.ratio(given), apply("cos", angle[0])
    bottom = canonical(1 - 2 * r * cosine + r**2)
    given.require(make("ne", bottom, 0) if over.finite else make("lt", make("abs", r), 1))

    def tail(start: Node) -> Node:
        return canonical(((1 - 2 * r * cosine) * at(part, k, start) + at(part, k, start + 1)) / bottom)

    return subtract(tail(over.low), tail(over.high + 1) if over.finite else ZERO), "the geometric series"


def _with_partial_fractions(combination: Combination, k: Node, given: Provisos) -> Combination:
    pairs = []
    for part, own in combination.items():
        rational = canonical(mul(*[base**e for base, e in powers_of(part).items() if is_rational(base**e, k)]))
        whole, poles = partial_fractions(rational, k, given)
        fractions = [
            canonical(polynomial_in(k, top) / polynomial_in(k, bottom) ** order) for top, bottom, order in poles
        ]
        for fraction in (*terms(polynomial_in(k, whole)), *fractions):
            size, moving = separate(mul(fraction, divide(part, rational)), k)
            pairs.append((moving, mul(own, size)))
    return collect(pairs)


def _forms(piece: Piece, given: Provisos) -> Iterator[Combination]:
    """The summand as written, multiplied out, and in partial fractions."""
    k = piece.over.x
    yield collect(separate(term, k)[::-1] for term in terms(piece.body))
    yield _combination(piece)
    yield _with_partial_fractions(_combination(piece), k, given)


def _telescoping(piece: Piece, given: Provisos) -> Node:
    for form in _forms(piece, given):
        ends, rest = _cancelled(form, piece)
        with suppress(NoMethod):
            if ends != ZERO:
                value = add(ends, _sum_of(spread(assemble(rest), piece.over.x), piece, given)[0])
                return _conclude(piece, assemble(form), value, rules.Telescoping(), given)
    raise NoMethod


def _cancelled(combination: Combination, piece: Piece) -> tuple[Node, Combination]:
    """Each part that is a shift of another is traded for that one. What is left over at the ends, and the rest."""
    k, low, high, _ = piece.over
    rest, ends = dict(combination), []
    if len(rest) > SHORT:
        raise NoMethod
    for d, (early, late) in product(range(_MAX_SHIFT, 0, -1), permutations(combination, 2)):
        if early not in rest or late not in rest or k not in early.free or _kind(early) != _kind(late):
            continue
        if k not in (ratio := piece.given.simplify(divide(late, at(early, k, k + d)))).free:
            piece.given.require(*conditions(ratio))
            size = mul(rest.pop(late), ratio)
            rest[early] = piece.given.simplify(add(rest[early], size))
            ends += [mul(size, subtract(at(early, k, high + 1 + i), at(early, k, low + i))) for i in range(d)]
    return add(*ends), rest


def _kind(part: Node) -> frozenset[str]:
    """What a shift does not change."""
    return part.ops - {"add", "mul", "pow", "num"}


def _by_partial_sums(piece: Piece, given: Provisos) -> Node:
    whole = piece.over.operator(piece.body)
    n = fresh("N", whole, *given.facts)
    far = given.under(make("in", n, INTEGERS), make("ge", n, piece.over.low + SHORT))
    partial_sum = _on_piece(piece._replace(over=piece.over.between(piece.over.low, n)), far)
    value, proof = approach(partial_sum, n, INFINITY, "", given.under(make("in", n, INTEGERS)))
    if infinite(value):
        raise Nonexistent("diverges", INFINITY if infinite(value) > 0 else MINUS_INFINITY)
    given.cite(proof)
    return _conclude(piece, piece.body, value, rules.PartialSums(), given)
