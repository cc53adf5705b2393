"""Inequalities by their shape: factors, squares, and undoing a root, a logarithm or an exponential."""

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core import rules
from symverify.core.algebra import (
    add,
    canonical,
    divide,
    factors,
    mul,
    negate,
    power,
    split_coefficient,
    split_power,
    subtract,
    terms,
)
from symverify.core.functions import TABLE
from symverify.core.proof import Proof, by
from symverify.prover.goal import Goal, Prover
from symverify.prover.normal_forms import coefficients, expand, factor, factored, simplify
from symverify.prover.region import NEGATIVE, NONZERO, POSITIVE, ZERO_SIGN, Region
from symverify.prover.sampling import fails_somewhere
from symverify.prover.signs import possible_signs
from symverify.prover.smt import is_algebraic
from symverify.prover.unknowns_solved import affine, contains, root_of, unknowns
from symverify.syntax.tree import ONE, PI, Node, make, num

# Functions that differentiation turns into simpler ones.
_FADING = ("log", "erf", "atan", "asin", "loggamma", "digamma", "polygamma")


class Core(NamedTuple):
    """A term is `sign` times the product of `kept` times `cofactor`, which is not negative."""

    sign: Node
    kept: list[Node]
    dropped: list[tuple[Node, int]]

    @property
    def term(self) -> Node:
        return mul(self.sign, *self.kept)

    @property
    def cofactor(self) -> Node:
        return mul(*[power(base, num(k)) for base, k in self.dropped])


def core(value: Node, region: Region, *, strict: bool) -> Core:
    """The factors whose sign is open. If `strict`, the cofactor is positive wherever they are not 0."""
    constant, powers = factored(value, region)
    sign, kept, dropped = (constant > 0) - (constant < 0), [], [(num(abs(constant) or 1), 1)]
    for base, k in powers:
        signs = possible_signs(base, region) if k % 2 or strict else POSITIVE
        signs &= ~ZERO_SIGN if k < 0 or not strict else signs
        if signs == NEGATIVE:
            sign *= (-1) ** (k % 2)
            dropped.append((negate(base), k))
        elif signs != POSITIVE and not (k % 2 == 0 and signs == NEGATIVE | POSITIVE):
            kept.append(base if k % 2 else power(base, num(2)))
            dropped.append((base, k - 2 + k % 2))
        else:
            dropped.append((base, k))
    return Core(num(sign), kept, dropped)


def essential(goal: Goal) -> Core:
    """The `core` of the goal: what is left to prove once the factors of known sign are dropped."""
    return core(goal.value, goal.region, strict=goal.op == "gt")


def difficulty(value: Node, region: Region) -> int:
    """A rough measure of the work in a term: the size of the factors whose sign is open, Z3's share counting less."""
    powers = [base for base, k in factored(value, region).powers if k % 2 and region.signs(base) & NONZERO == NONZERO]
    whole = sum(base.size // (3 if is_algebraic(base) else 1) for base in powers)
    return min(whole, 2 * value.size)


def by_dropping_factors(goal: Goal, prove: Prover) -> Proof | None:
    """Divide by the factors whose sign is known."""
    found = essential(goal)
    reduced = goal.about(found.term)
    if reduced.value == goal.value or reduced.value.size > 2 * goal.value.size:
        return None
    return goal.follows(rules.Multiple(found.cofactor, reduced.value), [reduced], prove)


def by_factors(goal: Goal, prove: Prover) -> Proof | None:
    """Settle the sign of one factor, or else split on it."""
    found = essential(goal)
    if len(found.kept) < 2:
        return None
    first = min(found.kept, key=lambda part: part.size)
    rest = mul(found.sign, *[part for part in found.kept if part is not first])
    for a, b in ((first, rest), (negate(first), negate(rest))):
        if not fails_somewhere(a, goal.region):
            return goal.follows(rules.Product(found.cofactor, a, b), [goal.about(a), goal.about(b)], prove)
    cases = [goal.about(rest, make("gt", first, 0)), goal.about(-rest, make("lt", first, 0))]
    if goal.op == "gt":
        cases.append(goal.about(first * first))
    return goal.follows(rules.CasesOfFactor(found.cofactor, first, rest), cases, prove)


def by_squares(goal: Goal) -> Proof | None:
    """Complete the square in one unknown after another."""
    parts, rest = [], goal.value
    for x in unknowns([goal.value]):
        quadratic = coefficients(rest, x, goal.region)
        if (
            quadratic is not None
            and len(quadratic) == 3
            and goal.region.signs(a := factor(quadratic[2], goal.region)) == POSITIVE
        ):
            c, b = quadratic[:2]
            parts.append(a * (x + expand(b / (2 * a), goal.region)) ** 2)
            rest = expand(c - b * b / (4 * a), goal.region)
    total = canonical(make("add", factor(rest, goal.region), *parts))
    if not parts or not goal.region.shows(make(goal.op, total, 0)):
        return None
    return by(rules.SumOfSquares(total), goal.statement)


def isolations(value: Node, x: Node, region: Region) -> Iterator[tuple[Node, Node]]:
    """(c, value / c) for each c that multiplies a logarithm or the like, which then vanishes on differentiating."""
    parts = [part for part in dict.fromkeys(value.walk()) if split_power(part)[0].op in _FADING and contains(part, x)]
    parts.sort(key=lambda part: -split_power(part)[1].value)
    found = {
        line[0]: part + line[1] / line[0] for part in parts if (line := affine(value, part)) and contains(line[0], x)
    }
    for c, quotient in found.items():
        # With one such part, the quotient can keep its shape.
        yield c, canonical(quotient) if len(parts) == 1 else expand(quotient, region)
    # If every term has an exponential, dividing by the rarest leaves a part that differentiation wears away.
    growths = [next((k for k in factors(term) if k.op == "exp" and contains(k, x)), None) for term in terms(value)]
    if not parts and all(growths) and (rarest := min(growths, key=growths.count)) is not None:
        yield rarest, add(*[divide(term, rarest) for term in terms(value)])


def is_best_inverted(value: Node) -> bool:
    """Whether differentiating gains nothing: it is algebraic, or has a root or an exponential of a function."""
    outer = [k for term in terms(value) for k in factors(term) if _is_root(k) or k.op == "exp"]
    inner = (part for k in outer for part in k.args[0].walk())
    return is_algebraic(value) or any(part.op in TABLE and part.free and not is_algebraic(part) for part in inner)


def _is_root(k: Node) -> bool:
    return k.op == "pow" and k.args[1].op == "num" and 1 < k.args[1].value.denominator <= 6


def by_inverting(goal: Goal, prove: Prover) -> Proof | None:
    """Isolate a root, a logarithm or an exponential, and undo it."""
    for rule, subgoals in _inversions(goal):
        if proof := goal.follows(rule, subgoals, prove):
            return proof
    return None


def by_logarithms(goal: Goal, prove: Prover) -> Proof | None:
    """One product against another, with an exponential among the factors: logarithms can only simplify that."""
    found = essential(goal)
    for value in dict.fromkeys([goal.value, canonical(found.term)]):
        pair = sorted(terms(value), key=lambda part: goal.region.signs(part) == POSITIVE)
        if len(pair) == 2 and any(map(_is_exponential, pair)) and goal.region.signs(pair[1]) == POSITIVE:
            rule = rules.Logarithms(ONE if value == goal.value else found.cofactor, pair[1], negate(pair[0]))
            return goal.follows(rule, _logarithms(goal, rule.larger, rule.smaller), prove)
    return None


def by_angles(goal: Goal, prove: Prover) -> Proof | None:
    """An equation for an inverse sine or tangent: the other side has the right sine, and lies on the right branch."""
    value = expand(goal.value, goal.region)
    inverses = [k for part in terms(value) for k in factors(part) if k.op in ("asin", "atan")]
    for k in sorted(inverses, key=lambda k: -k.size)[:2]:
        if (line := affine(value, k)) is not None and line[0].op == "num":
            angle = -line[1] / line[0]
            sine, cosine = make("sin", angle), make("cos", angle)
            subgoals = [
                goal.about(sine - k.args[0] * (cosine if k.op == "atan" else 1)),
                goal.about(cosine, op="gt" if k.op == "atan" else "ge"),
                *(goal.about(3 * PI / 2 + side * angle, op="gt") for side in (1, -1)),
            ]
            if proof := goal.follows(rules.Angle(k, canonical(angle)), subgoals, prove):
                return proof
    return None


def _is_exponential(term: Node) -> bool:
    bases = [split_power(part) for part in factors(term) if part.free]
    return any(exponent.free or base.op in ("gamma", "factorial", "binomial") for base, exponent in bases)


def _inversions(goal: Goal) -> Iterator[tuple[rules.Rule, list[Goal]]]:
    """For each awkward term K with the goal in the form c*K + rest, the goals that undo K."""
    region, parts = goal.region, terms(goal.value)
    for part in filter(_is_exponential, parts):
        rest = subtract(goal.value, part)
        pair = (rest, negate(part)) if not region.signs(part) & POSITIVE else (part, negate(rest))
        if region.signs(part) & NONZERO != NONZERO and len(terms(rest)) <= 4:
            yield rules.Logarithms(ONE, *pair), _logarithms(goal, *pair)
    for k in dict.fromkeys(k for part in parts for k in factors(part)):
        base, exponent = split_power(k)
        is_root = _is_root(k)
        line = affine(goal.value, k) if k.free and (is_root or k.op == "log") else None
        if line is None or (signs := possible_signs(line[0], region)) not in (POSITIVE, NEGATIVE):
            continue
        level = root_of(line)
        sides = (line[0], k, level) if signs == POSITIVE else (negate(line[0]), level, k)
        if is_root:
            q = exponent.value.denominator
            difference = base ** int(exponent.value * q) - level**q
            below = [goal.about(level, op="ge"), goal.about(-difference)]
            above = [goal.about(difference, make("ge", level, 0))]
            yield rules.Powers(*sides, q), above if signs == POSITIVE else below
        elif all(split_coefficient(term)[1].op == "log" for term in terms(expand(level, region)) if "log" in term.ops):
            difference = simplify(k.args[0] - make("exp", level), region)
            yield rules.Exponentials(*sides), [goal.about(difference if signs == POSITIVE else -difference)]
            return


def _logarithms(goal: Goal, larger: Node, smaller: Node) -> list[Goal]:
    """If the larger side is positive, only a positive smaller side is in doubt."""
    doubts = [make("gt", side, 0) for side in (larger, smaller) if possible_signs(side, goal.region) != POSITIVE]
    logs = goal.about(make("log", larger) - make("log", smaller), *doubts)
    compared = logs._replace(value=expand(logs.value, logs.region))
    return [compared] if possible_signs(larger, goal.region) == POSITIVE else [goal.about(larger, op="gt"), compared]
