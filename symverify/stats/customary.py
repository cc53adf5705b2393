"""A term as a textbook writes it: p(1 - p), log(a/b), Φ(z), n!, and the sample mean by its name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm, log10

from symverify.budget import within
from symverify.core import algebra
from symverify.core.algebra import canonical, factors, is_whole, negate, split_coefficient, split_power, terms
from symverify.core.parts import free_in, multiplied, outermost, replaced
from symverify.elaboration.customary_names import PHI, with_normal_cdf
from symverify.elaboration.typed_problem import elaborate
from symverify.prover import normal_forms
from symverify.prover.conditions import evident
from symverify.syntax.letters import LETTERS
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    EULER,
    FUNCTIONS,
    HALF,
    INFINITY,
    INTEGERS,
    ONE,
    OPERATIONS,
    Facts,
    Node,
    conjuncts,
    make,
    num,
    ordered,
)

_ARITHMETIC = {*OPERATIONS, *FUNCTIONS}
_CONTAINERS = {"set", "interval", "union", "tuple", "law", "piecewise", "in", *COMPARISONS, *CONNECTIVES}
_SCALAR = _ARITHMETIC | _CONTAINERS | {"num", "sym", "const", "index"}
_COSTS = {
    "add": 0.0,
    "mul": 0.0,
    "neg": 1.2,
    "div": 0.8,
    "pow": 0.1,
    "call": 0.0,
    "erf": 30.0,
    "erfc": 30.0,
    "log": 2.0,
}
_SECONDS = 0.5
_MOST_TERMS = 8

_Powers = Sequence[tuple[Node, Node]]


def customary(term: Node, facts: Facts = ()) -> Node:
    """A term that equals this one wherever the facts hold and this one is defined. It is for display.

    Sets, laws and formulas are rewritten member by member. A term with arrays in it is left as it is.
    """
    if term.op in _CONTAINERS:
        return term.map(lambda part: customary(part, facts))
    if not term.args or INFINITY in term.walk():
        return term
    if (problem := elaborate(term, facts)).has_arrays and any(
        problem.sort_of(part).kind in ("array", "unknown") for part in term.walk()
    ):
        return term
    return within(_SECONDS, lambda: _Writer(facts).checked(term)) or term


def factorized(term: Node, facts: Facts = ()) -> Node:
    """As `customary`, but always a product, from which the sign can be read."""
    return _Writer(facts).factored(canonical(term))


def about_numbers(facts: Facts) -> Facts:
    return tuple(fact for fact in conjuncts(*facts) if fact.ops <= _SCALAR)


def cost(term: Node) -> float:
    """How much there is to read."""
    if term.op == "num":
        return 1 + max(0.0, log10(abs(term.value.numerator) * term.value.denominator or 1) - 1.5)
    if term.op == "add" and term.args[0] == ONE and len(term.args) == 2 and term.args[1].size <= 2:
        return 1.7  # A complement such as 1 - p is read at a glance.
    if term.op == "add":
        later = (part.args[0] if part.op == "neg" else part for part in term.args[1:])
        return cost(term.args[0]) + sum(cost(part) + 0.8 for part in later)
    brackets = sum(part.op == "add" for part in term.args) if term.op in ("mul", "neg", "pow") else 0
    nested = term.op == "div" and any(part.op == "div" for side in term.args for part in (side, *side.args))
    nested = nested or (term.op == "pow" and term.args[0].op == "mul" and is_whole(term.args[1]))
    return _COSTS.get(term.op, 1.0) + 0.4 * brackets + 2 * nested + sum(map(cost, term.args))


class _Writer:
    """It tries the usual rearrangements of a term, and keeps the one that is shortest to read."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.region = normal_forms.region_of(about_numbers(facts))
        self.known: dict[Node, Node] = {}

    def checked(self, term: Node) -> Node | None:
        pairs = [(self.best(form), form) for form in self.notations(canonical(term))]
        best, form = min(pairs, key=lambda pair: cost(pair[0]))
        return (
            best if canonical(best) == form or normal_forms.is_zero(with_normal_cdf(best - form), self.region) else None
        )

    def notations(self, term: Node) -> Iterator[Node]:
        """The term with the names that the facts define, and with Φ for the error function."""
        for fact in self.facts:
            if fact.op == "define" and fact.args[0].op in ("sym", "index"):
                body = canonical(fact.args[1])
                for total in (part for part in factors(body) if part.op == "sum"):
                    scale = algebra.divide(total, body)
                    if not scale.free or evident(make("ne", algebra.divide(body, total), 0), self.region):
                        term = canonical(replaced(term, {total: fact.args[0] * scale}))
        yield term
        errors = list(outermost(term, ("erf", "erfc")))
        if errors and PHI not in free_in(*self.facts):
            for side in (1, -1):
                yield canonical(replaced(term, {error: self.by_phi(error, side) for error in errors}))

    def by_phi(self, error: Node, side: int) -> Node:
        point = normal_forms.simplify(side * make("sqrt", 2) * error.args[0], self.region)
        erf = side * (2 * make("call", PHI, point) - 1)
        return erf if error.op == "erf" else 1 - erf

    def best(self, term: Node) -> Node:
        """Of a canonical term."""
        if term not in self.known:
            self.known[term] = term  # A rearrangement may lead back here.
            self.known[term] = min(self.forms(term), key=cost)
        return self.known[term]

    def forms(self, term: Node) -> Iterator[Node]:
        if term.op not in ("add", "mul", "pow", "exp"):
            yield self.function(term)
            return
        yield _sum([self.monomial(part) for part in terms(term)])
        yield from self.under_one_root(term)
        if "add" not in term.ops and sum(part.op == "pow" for part in factors(term)) < 2:
            return
        yield self.factored(term)
        spread = algebra.add(
            *(normal_forms.factor(part, self.region) for part in terms(normal_forms.expand(term, self.region)))
        )
        for total in dict.fromkeys((term, spread)):
            if total.op == "add":
                yield _sum([self.monomial(part) for part in total.args])
                yield from self.collected(total)
        yield from self.squares(spread)

    def under_one_root(self, term: Node) -> Iterator[Node]:
        """2^(3/5) / (2 n^(1/5)) is 1 / (4n)^(1/5), and √2 / √π is √(2/π)."""
        coefficient, rest = split_coefficient(term)
        roots = {part: split_power(part) for part in factors(rest) if split_power(part)[1].value.denominator > 1}
        numbers = [(base.value, k.value) for base, k in roots.values() if base.op == "num"]
        others = {base: k.value for base, k in roots.values() if base.op != "num"}
        if len(numbers) != 1 or len(others) != 1 or not self.is_negative(negate(*others)):
            return
        ((number, own),), ((base, exponent),) = numbers, others.items()
        outside = algebra.mul(*(part for part in factors(rest) if part not in roots))
        for k in (k for k in (-2, -1, 1, 2) if (own - k * exponent).denominator == 1):
            weight = self.best(algebra.scale(coefficient * number ** int(own - k * exponent), outside))
            sign = 1 if exponent > 0 or k < 0 else -1
            turn = num(sign if exponent > 0 else -sign)
            inside = self.best(algebra.power(algebra.scale(number**k, base), turn))
            root = make("sqrt", inside) if abs(exponent) == HALF.value else inside ** num(abs(exponent))
            size = weight.args[0] if weight.op == "neg" else weight
            parts = sorted([*factors(size), root], key=lambda part: part.op == "exp") if size != ONE else [root]
            whole = size / root if sign < 0 else _product(parts)
            yield -whole if weight.op == "neg" else whole

    def function(self, term: Node) -> Node:
        if term.op == "num":
            return make("neg", num(-term.value)) if term.value < 0 else term
        if term.op == "gamma" and self.is_integer(term.args[0]):
            return make("factorial", self.best(algebra.subtract(term.args[0], ONE)))
        if term.op == "abs":
            return make("abs", min(self.best(term.args[0]), self.best(negate(term.args[0])), key=cost))
        return term.map(self.best) if term.op in FUNCTIONS or term.op in _CONTAINERS or term.op == "call" else term

    def collected(self, total: Node) -> Iterator[Node]:
        """By its functions, with logarithms joined, and by each factor that several terms have."""
        groups: dict[Node, list[Node]] = {}
        for part in total.args:
            function = algebra.mul(*(f for f in factors(part) if f.op not in ("num", "sym", "const", "pow", "add")))
            groups.setdefault(function, []).append(algebra.divide(part, function))
        weights = {function: algebra.add(*parts) for function, parts in groups.items()}
        if list(weights) != [ONE]:
            for weighted in (weights, self.with_logs_joined(weights)):
                yield _sum([self.times(weight, function) for function, weight in weighted.items()])
        counts = Counter(f for part in total.args for f in factors(part) if f.op != "num")
        for common in ordered(f for f, count in counts.items() if 1 < count < len(total.args) <= _MOST_TERMS):
            having = [part for part in total.args if common in factors(part)]
            weight = algebra.add(*(algebra.divide(part, common) for part in having))
            yield _sum([self.times(weight, common), self.best(algebra.subtract(total, algebra.add(*having)))])

    def squares(self, total: Node) -> Iterator[Node]:
        """With the square completed in one of its letters."""
        for x in ordered(total.free):
            weights = normal_forms.coefficients(total, x, self.region) if 3 < len(terms(total)) <= _MOST_TERMS else None
            if weights is not None and len(weights) == 3 and weights[1].free and weights[2].op != "add":
                constant, linear, leading = weights
                shift = normal_forms.simplify(linear / (2 * leading), self.region)
                rest = normal_forms.expand(constant - leading * shift**2, self.region)
                if len(terms(rest)) < len(terms(constant)):
                    yield _sum([self.times(leading, algebra.power(algebra.add(x, shift), num(2))), self.best(rest)])

    def with_logs_joined(self, weights: dict[Node, Node]) -> dict[Node, Node]:
        """Logarithms whose weights are small multiples of one term become one logarithm."""
        joined = {function: weight for function, weight in weights.items() if function.op != "log"}
        alike: dict[Node, list[tuple[Node, Fraction]]] = {}
        for function, weight in weights.items():
            if function.op == "log":
                multiple = algebra.leading_coefficient(weight)
                alike.setdefault(algebra.scale(1 / multiple, weight), []).append((function.args[0], multiple))
        for weight, logs in alike.items():
            unit = Fraction(gcd(*(k.numerator for _, k in logs)), lcm(*(k.denominator for _, k in logs)))
            if max(abs(k / unit) for _, k in logs) > 2:
                joined |= {make("log", inside): algebra.scale(k, weight) for inside, k in logs}
                continue
            if all(k < 0 for _, k in logs) or (any(k < 0 for _, k in logs) and self.is_negative(weight)):
                unit = -unit
            inside = algebra.mul(*(algebra.power(inside, num(k / unit)) for inside, k in logs))
            joined[make("log", inside)] = algebra.scale(unit, weight)
        return joined

    def times(self, weight: Node, factor: Node) -> Node:
        return self.best(weight) if factor == ONE else self.factored(weight, *factors(factor))

    def factored(self, term: Node, *others: Node) -> Node:
        coefficient, parts = normal_forms.factored(term, self.region)
        powers = [(base, algebra.scale(Fraction(k), e)) for part, k in parts for base, e in [split_power(part)]]
        return self.product(coefficient, [*powers, *map(split_power, others)])

    def monomial(self, term: Node) -> Node:
        coefficient, rest = split_coefficient(term)
        return self.product(coefficient, [split_power(part) for part in factors(rest) if part != ONE])

    def product(self, coefficient: Fraction, powers: _Powers) -> Node:
        """One quotient, with the sign in front and with brackets that are positive where their sign is known."""
        coefficient, powers = self.oriented(coefficient, self.with_factorials(_merged(powers)))
        coefficient, powers = _with_root_below(coefficient, powers)
        above, below, trailing = [], [], []
        growth = algebra.add(*(exponent for base, exponent in powers if base == EULER))
        for base, exponent in [*((b, e) for b, e in powers if b != EULER), (EULER, growth)]:
            if split_coefficient(exponent)[0] < 0 and (base != EULER or exponent.op == "num"):
                below.append(self.power(base, negate(exponent)))
            elif exponent.value or exponent.op != "num":
                above.append(self.power(base, exponent))
        above, below = self.in_order(above), self.in_order(below)
        top, bottom = abs(coefficient).as_integer_ratio()
        if below or bottom > 1:
            apart = ("sum",) if below else ("sum", "log")
            trailing = [part for part in above if part.op in apart or (part.op != "sym" and "div" in part.ops)]
            above = [part for part in above if part not in trailing]
        quotient = _product([num(top)] * (top != 1) + above)
        if below or bottom > 1:
            quotient = _product([make("div", quotient, _product([num(bottom)] * (bottom > 1) + below)), *trailing])
        return make("neg", quotient) if coefficient < 0 else quotient

    def oriented(self, coefficient: Fraction, powers: _Powers) -> tuple[Fraction, _Powers]:
        turned, free = list(powers), []
        for position, (base, exponent) in enumerate(powers):
            if base.op != "add" or not is_whole(exponent) or self.is_negative(negate(base)):
                continue
            if self.is_negative(base) or cost(self.best(negate(base))) < cost(self.best(base)):
                turned[position] = (negate(base), exponent)
                coefficient *= (-1) ** abs(int(exponent.value))
            if exponent.value % 2 and not self.is_negative(base) and self.best(negate(turned[position][0])).op == "add":
                free.append(position)
        for position in free:
            base, exponent = turned[position]
            if coefficient < 0 and self.best(negate(base)).args[0].op != "neg":
                turned[position], coefficient = (negate(base), exponent), -coefficient
        return coefficient, turned

    def with_factorials(self, powers: _Powers) -> _Powers:
        """n Γ(n) is Γ(n + 1)."""
        for base, exponent in powers:
            if base.op == "gamma" and (base.args[0], exponent) in powers:
                rest = [pair for pair in powers if pair not in ((base, exponent), (base.args[0], exponent))]
                return self.with_factorials([*rest, (make("gamma", algebra.add(base.args[0], ONE)), exponent)])
        return powers

    def power(self, base: Node, exponent: Node) -> Node:
        if base == EULER:
            return base if exponent == ONE else make("exp", self.rate(exponent))
        shown = self.best(base)
        return shown if exponent == ONE else make("sqrt", shown) if exponent == HALF else shown ** self.best(exponent)

    def rate(self, exponent: Node) -> Node:
        """A product shows how fast an exponential falls."""
        best, product = self.best(exponent), self.factored(exponent)
        return product if cost(product) <= cost(best) + 1.5 else best

    def in_order(self, parts: Sequence[Node]) -> list[Node]:
        """With all the square roots under one sign."""
        roots = sorted((own for part in parts if part.op == "sqrt" for own in factors(part.args[0])), key=self.rank)
        others = [part for part in parts if part.op != "sqrt"]
        return sorted([*others, make("sqrt", _product(roots))] if roots else others, key=self.rank)

    def rank(self, factor: Node) -> tuple[int, float, str]:
        """Numbers, counts, Greek, Latin and capital letters, then roots, brackets and functions."""
        base = factor.args[0] if factor.op == "pow" and factor.args[1].op == "num" else factor
        if base.op in ("sym", "index"):
            name = (base.args[0] if base.args else base).name
            capital = name.rpartition("{")[2][:1].isupper()
            return (4 if capital else 2 if name in LETTERS else 1 if self.is_integer(base) else 3), 0, name
        if base.op == "sqrt":
            return (0 if base.args[0].op == "num" or self.is_integer(base.args[0]) else 5), 0, ""
        return {"num": 0, "const": 0, "add": 6, "pow": 7, "exp": 9}.get(base.op, 8), cost(base), ""

    def is_negative(self, term: Node) -> bool:
        return self.region.shows(canonical(make("le", term, 0)))

    def is_integer(self, term: Node) -> bool:
        return self.region.shows(make("in", term, INTEGERS))


def _merged(powers: _Powers) -> _Powers:
    """With each base once."""
    exponents: dict[Node, Node] = {}
    for base, exponent in powers:
        exponents[base] = algebra.add(exponents[base], exponent) if base in exponents else exponent
    return [(base, exponent) for base, exponent in exponents.items() if exponent.value or exponent.op != "num"]


def _with_root_below(coefficient: Fraction, powers: _Powers) -> tuple[Fraction, _Powers]:
    """√2 / (2 √π) is 1 / √(2π)."""
    for base, exponent in powers:
        is_divided = base.op == "num" and exponent == HALF and coefficient.denominator % base.value == 0
        if is_divided and any(other == negate(HALF) for _, other in powers):
            return coefficient * base.value, [(b, negate(e) if b == base else e) for b, e in powers]
    return coefficient, powers


def _product(parts: Sequence[Node]) -> Node:
    flat = [factor for part in parts for factor in factors(part)]
    return multiplied(flat)


def _sum(parts: Sequence[Node]) -> Node:
    """What is added comes first. A number comes last, but for the 1 of 1 - p and of 1 + exp(u)."""
    flat = [term for part in parts for term in terms(part)]

    def place(term: Node) -> tuple[bool, bool, Fraction]:
        size = term.args[0] if term.op == "neg" else term
        top = factors(size.args[0] if size.op == "div" else size)
        degree = sum((split_power(f)[1].value for f in top if split_power(f)[0].op == "sym"), Fraction(0))
        leads = term == ONE and len(flat) == 2 and not {"exp", "div"}.isdisjoint(flat[0].ops | flat[1].ops)
        return not leads, size.op == "num", -degree if len(free_in(*flat)) == 1 and is_polynomial else Fraction(0)

    below = (part.args[1] for term in flat for part in term.walk() if part.op in ("div", "pow"))
    is_polynomial = all(term.ops <= {"num", "sym", "mul", "neg", "pow", "div"} for term in flat) and not free_in(*below)
    flat = sorted(sorted(flat, key=cost) if all(term.op == "neg" for term in flat) else flat, key=place)
    first = next((term for term in flat if term.op != "neg"), flat[0])
    flat.remove(first)
    return make("add", first, *flat) if flat else first
