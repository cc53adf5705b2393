"""Random formulas, and an evaluator for them that shares no code with symverify.

A formula is a nested tuple. Set EXAMPLES to run the property tests for longer than CI does.
"""

import os
import random
from fractions import Fraction

import mpmath
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

mp = mpmath.mp.clone()
mp.dps = 120
DOUBT = mp.mpf(10) ** -70


def examples(count):
    return settings(
        max_examples=int(os.environ.get("EXAMPLES", count)),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )


class Undefined(Exception):
    pass


class Unclear(Exception):
    """Too close to an edge, or too large, for the oracle to say."""


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def minus(a, b):
    return a - b if isinstance(a, Fraction) and isinstance(b, Fraction) else real(a) - real(b)


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < DOUBT:
        raise Unclear
    return (x > 0) - (x < 0)


def need(condition):
    if not condition:
        raise Undefined


def is_integer(x):
    return sign(minus(x, Fraction(int(mp.nint(real(x)))))) == 0


def floor(x):
    return x if is_integer(x) else Fraction(int(mp.floor(real(x))))


def power(x, y):
    if abs(y) > 200:
        raise Unclear
    if isinstance(y, Fraction) and y.denominator == 1:
        need(y >= 0 or sign(x))
        return x ** int(y)
    need(sign(x) > 0 or (sign(x) == 0 and sign(y) > 0) or is_integer(y))
    return real(x) ** real(y) if sign(x) else x


def guarded(function, domain=lambda x: True):
    def apply(x):
        if abs(x) > 150:
            raise Unclear
        need(domain(x))
        return function(real(x))

    return apply


def no_pole(x):
    return sign(x) > 0 or not is_integer(x)


def inside(x):
    return sign(minus(abs(x), Fraction(1)))


UNARY = {
    "Abs": abs,
    "sign": lambda x: Fraction(sign(x)),
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    **{name: guarded(getattr(mp, name)) for name in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "sech")},
    **{name: guarded(getattr(mp, name)) for name in ("asinh", "erf", "erfc")},
    **{name: guarded(getattr(mp, name), lambda x: sign(x) > 0) for name in ("log", "loggamma")},
    **{name: guarded(getattr(mp, name), lambda x: sign(mp.cos(real(x)))) for name in ("tan", "sec")},
    **{name: guarded(getattr(mp, name), lambda x: sign(x) and sign(mp.sin(real(x)))) for name in ("cot", "csc")},
    **{name: guarded(getattr(mp, name), lambda x: inside(x) <= 0) for name in ("asin", "acos")},
    **{name: guarded(getattr(mp, name), lambda x: inside(x) < 0) for name in ("atanh", "erfinv")},
    **{name: guarded(getattr(mp, name), no_pole) for name in ("gamma", "digamma")},
    **{name: guarded(getattr(mp, name), lambda x: no_pole(x + 1)) for name in ("factorial", "harmonic")},
    "coth": guarded(mp.coth, sign),
    "acosh": guarded(mp.acosh, lambda x: sign(x - 1) >= 0),
    "zeta": guarded(mp.zeta, lambda x: sign(x - 1)),
    "LambertW": guarded(lambda x: mp.lambertw(x).real, lambda x: sign(real(x) + 1 / mp.e) > 0),
}


def quotient(x, y):
    need(sign(y))
    return x / y if isinstance(x, Fraction) and isinstance(y, Fraction) else real(x) / real(y)


def times(x, y):
    return x * y if isinstance(x, Fraction) and isinstance(y, Fraction) else real(x) * real(y)


BINARY = {
    "+": lambda x, y: minus(x, -y),
    "-": minus,
    "*": times,
    "/": quotient,
    "^": power,
    "Min": lambda x, y: x if minus(x, y) < 0 else y,
    "Max": lambda x, y: x if minus(x, y) > 0 else y,
}
RELATIONS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def value(formula, point):
    if isinstance(formula, str):
        return point[formula] if formula in point else {"pi": mp.pi, "E": mp.e}.get(formula) or Fraction(formula)
    head, *args = formula
    if head == "if":
        return value(args[1 if value(args[0], point) else 2], point)
    values = [value(arg, point) for arg in args]
    if head in RELATIONS:
        return sign(minus(*values)) in RELATIONS[head]
    result = (UNARY.get(head) or BINARY[head])(*values)
    if abs(result) > 1e30 or 0 < abs(result) < 1e-30:
        raise Unclear
    return result


def text(formula):
    if isinstance(formula, str):
        return formula if formula.isalnum() else f"({formula})"
    head, *args = formula[0], *map(text, formula[1:])
    if head == "if":
        return f"Piecewise(({args[1]}, {args[0]}), ({args[2]}, True))"
    if head[0].isalpha():
        return f"{head}({', '.join(args)})"
    return f"{args[0]} {head} {args[1]}" if head in RELATIONS else f"({args[0]} {head} {args[1]})"


_COMMON = ["exp", "log", "sqrt", "Abs"] * 6 + ["sin", "cos", "tanh", "gamma", "floor", "erf"] * 2 + list(UNARY)
_NUMBERS = ["0", "1", "1", "2", "2", "3", "-1", "-2", "1/2", "-1/2", "1/3", "3/2", "pi", "E"]
_RANGES = ["{} > 0", "{} >= 0", "{} < 0", "{} <= 0", "{} >= 1", "{} > -1", "{} <= 1", "{} < 1", "{} != 0", "{} <= 2"]
_VALUES = [
    Fraction(v)
    for v in [
        "0",
        "1",
        "-1",
        "2",
        "-2",
        "3",
        "1/2",
        "-1/2",
        "1/3",
        "3/2",
        "-3/2",
        "7/10",
        "1/100",
        "-1/100",
        "99/100",
        "5",
        "-7",
        "13/4",
        "20",
    ]
]


def term(rng, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["x", "x", "x", "y", "y", "n"] if rng.random() < 0.65 else _NUMBERS)
    kind = rng.random()
    if kind < 0.3:
        return rng.choice(_COMMON), term(rng, depth - 1)
    if kind < 0.48:
        return "^", term(rng, depth - 1), rng.choice([*_NUMBERS, "n", "y", ("-", "n", "1"), ("*", "2", "n")])
    if kind < 0.51:
        return "if", (rng.choice(list(RELATIONS)), term(rng, 1), term(rng, 0)), term(rng, depth - 1), term(rng, 1)
    return rng.choice([*"++--***//", "Min", "Max"]), term(rng, depth - 1), term(rng, depth - 1)


def hypotheses(rng):
    """Comparisons, beside the standing one that n is an integer."""
    ranges = [rng.choice(_RANGES).format(x).split() for x in "xxyyn" if rng.random() < 0.6]
    return [(op, x, bound) for x, op, bound in ranges] + [("<=", "x", "y")] * (rng.random() < 0.15)


def stated(facts):
    return ["n in Integers", *map(text, facts)]


def points(rng, facts, count=60):
    for _ in range(count):
        point = {"x": rng.choice(_VALUES), "y": rng.choice(_VALUES), "n": Fraction(rng.randint(-3, 5))}
        if all(value(fact, point) for fact in facts):
            yield point


def defined_values(formula, rng, facts):
    for point in points(rng, facts):
        try:
            yield point, value(formula, point)
        except (Undefined, Unclear):
            continue


def claim(rng, facts):
    """A random comparison, often one that holds at the few points looked at: those are the hard ones."""
    left = term(rng, rng.choice([2, 2, 3]))
    right = term(rng, 2) if rng.random() < 0.5 else mutated(rng, left)
    signs = {(v > 1e-60) - (v < -1e-60) for _, v in list(defined_values(("-", left, right), rng, facts))[:6]}
    plausible = [op for op, allowed in RELATIONS.items() if signs <= set(allowed)]
    return rng.choice(plausible or list(RELATIONS)), left, right


def mutated(rng, formula):
    if isinstance(formula, str) or formula[0] == "if" or rng.random() < 0.3:
        return rng.choice([term(rng, 1), ("Abs", formula), ("sqrt", ("^", formula, "2")), ("exp", ("log", formula))])
    i = rng.randrange(1, len(formula))
    return (*formula[:i], mutated(rng, formula[i]), *formula[i + 1 :])


# Hypothesis picks the seed. Its own shrinking would spend minutes in the prover.
generators = st.integers(0, 2**48).map(random.Random)
