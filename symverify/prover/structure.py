"""Inequalities by their shape: factors, squares, and undoing a root, a logarithm or an exponential."""

from collections.abc import Iterator

from symverify.core.algebra import add, canonical, divide, factors, mul, negate, power, split_power, terms
from symverify.core.proof import Phrase, Proof, say
from symverify.prover.goal import Goal, Prover
from symverify.prover.linear import affine, contains, unknowns
from symverify.prover.normal import coefficients, expand, factor, factored
from symverify.prover.region import NEGATIVE, NOUGHT, POSITIVE, Region
from symverify.prover.sampling import fails_somewhere
from symverify.prover.signs import possible_signs
from symverify.syntax.tree import ZERO, Node, make, num

# Functions that differentiation turns into simpler ones.
_FADING = ("log", "erf", "atan", "asin", "loggamma", "digamma", "polygamma")


def core(value: Node, region: Region, *, strict: bool) -> tuple[Node, list[Node]]:
    """(sign, factors): the value has the sign of their product, or is 0 if not strict."""
    constant, powers = factored(value, region)
    sign, kept = (constant > 0) - (constant < 0), []
    for base, k in powers:
        signs = possible_signs(base, region) if k % 2 or strict else POSITIVE
        signs &= ~NOUGHT if k < 0 or not strict else signs
        if signs == NEGATIVE:
            sign *= (-1) ** (k % 2)
        elif signs != POSITIVE and not (k % 2 == 0 and signs == NEGATIVE | POSITIVE):
            kept.append(base if k % 2 else power(base, num(2)))
    return num(sign), kept


def essential(goal: Goal) -> Goal:
    """The goal without its factors of known sign."""
    sign, kept = core(goal.value, goal.region, strict=goal.op == "gt")
    return goal.about(mul(sign, *kept))


def by_dropping_factors(goal: Goal, prove: Prover) -> Proof | None:
    reduced = essential(goal)
    if reduced.value == goal.value:
        return None
    product = factor(goal.value, goal.region)
    reason = say("Write it as {}, and drop the factors whose sign is known.", product)
    return goal.follows("factor", say("Multiply out.") if product == reduced.value else reason, [reduced], prove)


def by_factors(goal: Goal, prove: Prover) -> Proof | None:
    """Settle the sign of one factor, or else split on it."""
    sign, kept = core(goal.value, goal.region, strict=goal.op == "gt")
    if len(kept) < 2:
        return None
    first = min(kept, key=lambda part: sum(1 for _ in part.walk()))
    rest = mul(sign, *[part for part in kept if part is not first])
    reason = say("It has the sign of the product of {} and {}.", first, rest)
    for a, b in ((first, rest), (negate(first), negate(rest))):
        if not fails_somewhere(a, goal.region):
            return goal.follows("factor", reason, [goal.about(a), goal.about(b)], prove)
    cases = [goal.about(rest, make("gt", first, 0)), goal.about(-rest, make("lt", first, 0))]
    if goal.op == "gt":
        cases.append(goal.about(first * first))
    return goal.follows("factor", reason, cases, prove)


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
    chain = Node("and", (make("eq", goal.value, total), make(goal.op, total, 0)), style="chain")
    return Proof("squares", chain, say("Complete the square."))


def isolations(value: Node, x: Node, region: Region) -> Iterator[tuple[Node, Node]]:
    """(c, value / c) for each c that multiplies a logarithm or the like, which then vanishes on differentiating."""
    parts = [part for part in dict.fromkeys(value.walk()) if part.op in _FADING and contains(part, x)]
    lines = (affine(value, part) for part in parts)
    for c in dict.fromkeys(line[0] for line in lines if line is not None and contains(line[0], x)):
        yield c, expand(divide(value, c), region)


def by_inverting(goal: Goal, prove: Prover) -> Proof | None:
    for reason, subgoals in _inversions(goal):
        if proof := goal.follows("monotone", reason, subgoals, prove):
            return proof
    return None


def _inversions(goal: Goal) -> Iterator[tuple[Phrase, list[Goal]]]:
    """For each awkward term K with the goal in the form c*K + rest, the goals that undo K."""
    region, parts = goal.region, terms(goal.value)
    gain = add(*[part for part in parts if not region.signs(part) & NEGATIVE])
    loss = add(gain, negate(goal.value))
    if len(parts) > 1 and _has_exponential(goal.value) and ZERO not in (gain, loss):
        yield say("Compare the logarithms of {} and {}.", gain, loss), _logarithms(goal, gain, loss)
    for k in dict.fromkeys(k for part in parts for k in factors(part)):
        base, exponent = split_power(k)
        is_root = k.op == "pow" and exponent.op == "num" and 1 < exponent.value.denominator <= 6
        line = affine(goal.value, k) if k.free and (is_root or k.op in ("log", "exp")) else None
        if line is None or (signs := possible_signs(line[0], region)) not in (POSITIVE, NEGATIVE):
            continue
        level = divide(negate(line[1]), line[0])
        if k.op == "log":
            difference = k.args[0] - make("exp", level)
            yield say("Isolate {} and exponentiate.", k), [goal.about(difference if signs == POSITIVE else -difference)]
        elif k.op == "exp":
            pair = (k, level) if signs == POSITIVE else (level, k)
            yield say("Isolate {} and take logarithms.", k), _logarithms(goal, *pair)
        else:
            q = exponent.value.denominator
            difference = base ** int(exponent.value * q) - level**q
            below = [goal.about(level, op="ge"), goal.about(-difference)]
            above = [goal.about(difference, make("ge", level, 0))]
            yield (
                say("Isolate {} and raise both sides to the power {}.", k, num(q)),
                above if signs == POSITIVE else below,
            )


def _has_exponential(value: Node) -> bool:
    return any(
        part.op in ("exp", "gamma") or (part.op == "pow" and part.args[1].op != "num")
        for part in value.walk()
        if part.free
    )


def _logarithms(goal: Goal, larger: Node, smaller: Node) -> list[Goal]:
    """If the larger side is positive, only a positive smaller side is in doubt."""
    doubts = [make("gt", side, 0) for side in (larger, smaller) if possible_signs(side, goal.region) != POSITIVE]
    logs = goal.about(make("log", larger) - make("log", smaller), *doubts)
    compared = logs._replace(value=expand(logs.value, logs.region))
    return [compared] if possible_signs(larger, goal.region) == POSITIVE else [goal.about(larger, op="gt"), compared]
