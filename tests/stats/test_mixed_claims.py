"""Claims that mix the theories: none gets a wrong verdict, and most get the right one.

The written cases are in mixed.txt, in the form of random/*.txt, and in cases/verdicts.jsonl. The random ones have their
truth from SymPy or from enumeration, and are also put to the rules alone, with no model to audit them.
"""

import json
import os
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random

import pytest
import sympy as sp

from symverify.budget import afresh
from symverify.elaboration.typed_problem import elaborate
from symverify.engine.questions import decide
from symverify.engine.theories import by_theories
from symverify.syntax.errors import InputError
from symverify.syntax.reading import read_together

HERE = Path(__file__).parent
EXAMPLES = int(os.environ.get("EXAMPLES", 12))
RIGHT = {"true": "proved", "false": "refuted", "error": "error", "open": "undecided"}


def outcome(texts, ask=decide, seconds=3):
    claim, *facts = read_together([f"${text.strip('$')}$" for text in texts]).nodes
    try:
        verdict = afresh(60 if ask is by_rules else seconds, lambda: ask(claim, tuple(facts)))
    except InputError:
        return "error"
    return str(verdict.status) if verdict is not None and verdict.decided else "undecided"


def by_rules(claim, facts):
    problem = elaborate(claim, facts)
    return None if problem.doubt else by_theories(problem, thorough=False)


def share_right(cases, ask=decide, seconds=3):
    found = [(kind, texts, outcome(texts, ask, seconds)) for kind, texts in cases]
    assert [case for case in found if case[2] not in (RIGHT[case[0]], "undecided")] == []
    return sum(status == RIGHT[kind] for kind, _, status in found) / len(found)


def sections():
    found = {}
    for line in (HERE / "mixed.txt").read_text("utf-8").splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "#":
            cases = found[rest] = []
        elif kind == "given":
            given = [part for part in rest.split(" ; ") if part]
        else:
            cases.append((kind, (rest, *given)))
    return found


@pytest.mark.parametrize("title", sections())
def test_written_cases(title):
    assert share_right(sections()[title]) >= 0.5


def test_claims_that_invite_a_wrong_verdict():
    cases = map(json.loads, (HERE.parent / "cases" / "verdicts.jsonl").read_text("utf-8").splitlines())
    kinds = {True: "true", False: "false", None: "error"}
    posed = [(kinds[case["truth"]], (case["claim"], *case["assume"])) for case in cases]
    assert share_right(posed, seconds=5) >= 0.85


v, t = sp.symbols("v t", positive=True)
# The first three moments.
LAWS = {
    "N(v, 1)": (v, v**2 + 1, v**3 + 3 * v),
    "N(1, v)": (1, 1 + v, 1 + 3 * v),
    r"\mathrm{Poisson}(v)": (v, v + v**2, v + 3 * v**2 + v**3),
    r"\mathrm{Uniform}(0, v)": (v / 2, v**2 / 3, v**3 / 4),
}
TIES = [(["v = 2 t"], 2 * t), (["v = w + 1", "w = t"], t + 1), (["v - t = 3"], t + 3), (["v = t^2"], t**2)]
OPERATORS = [
    (r"\frac{d}{dt} %s", lambda f: sp.diff(f, t), ["t > 0"]),
    (r"\int_1^2 %s \, dt", lambda f: sp.integrate(f, (t, 1, 2)), []),
    (r"\sum_{t=1}^3 %s", lambda f: sum(f.subs(t, k) for k in (1, 2, 3)), []),
    (r"\min_{1 \le t \le 2} %s", lambda f: f.subs(t, 1), []),
    (r"\lim_{t \to \infty} \frac{1}{%s}", lambda f: sp.limit(1 / f, t, sp.oo), []),
]


def moving_law(random):
    """An operator on a mean whose law is tied to its variable. The twin takes the mean for a constant."""
    law, (ties, value) = random.choice(list(LAWS)), random.choice(TIES)
    text, operator, facts = random.choice(OPERATORS)
    weights = [random.randint(0, 2), random.randint(1, 3), random.randint(0, 1)]
    mean = sum(weight * moment for weight, moment in zip(weights, LAWS[law], strict=True))
    left, given = text % "E[{} X + {} X^2 + {} X^3]".format(*weights), (rf"X \sim {law}", *ties, *facts)
    for kind, right in (("true", operator(mean.subs(v, value))), ("false", operator(mean))):
        yield kind, (f"{left} = {sp.latex(sp.expand(right))}", *given)


def entries_and_arrays(random):
    """A quadratic that is written partly in entries. The twin takes those for constants."""
    a, b = random.randint(1, 3), random.randint(1, 3)
    square = random.choice([r"\sum_{i=1}^d x_i^2", r"\sum_{j=1}^d x_j x_j"])
    body, given = rf"(\|x - c\|^2 + {a} {square} + {b} \sum_{{i=1}}^d c_i x_i)", [r"x, c \in \mathbb{R}^d"]
    if random.random() < 0.5:
        body, given = rf"E[\|Z\|^2 + {body}]", [*given, r"Z \sim N(c, I_d)"]
    left, true, false = random.choice(
        [
            (r"\nabla_x", f"{2 + 2 * a} x + ({b - 2}) c", "2 x - 2 c"),
            (r"\arg\min_x", rf"\frac{{{2 - b}}}{{{2 + 2 * a}}} c", "c"),
        ]
    )
    yield from ((kind, (f"{left} {body} = {right}", *given)) for kind, right in (("true", true), ("false", false)))


def conditioning(random):
    """Given an event that holds another variable. The twin forgets the condition."""
    p, q, r = (Fraction(random.randint(1, 4), 5) for _ in range(3))
    masses = {
        (x, y): (p if x else 1 - p) * ((q if x else r) if y else 1 - (q if x else r))
        for x, y in product((0, 1), repeat=2)
    }
    events = {"X = Y": lambda x, y: x == y, "Y = 1": lambda x, y: y == 1, "X + Y > 0": lambda x, y: x + y > 0}
    text, happens = random.choice(list(events.items()))
    inside = {point: mass for point, mass in masses.items() if happens(*point)}
    value = sum((x + 2 * y) * mass for (x, y), mass in inside.items()) / sum(inside.values())
    given = (rf"X \sim \mathrm{{Bernoulli}}({p})", rf"Y \mid X \sim \mathrm{{Bernoulli}}({r} + ({q - r}) X)")
    for right in (value, sum((x + 2 * y) * mass for (x, y), mass in masses.items())):
        yield "true" if right == value else "false", (rf"E[X + 2 Y \mid {text}] = {right}", *given)


def null_sets(random):
    """A term vanishes at one value, which a law with a density never takes and a discrete law may."""
    law, is_discrete = random.choice([("N(0, 1)", 0), (r"\mathrm{Exp}(1)", 0), (r"\mathrm{Poisson}(1)", 1)])
    point = random.choice(["1", "2", "1/2"])
    claim = random.choice(["(X - %s)^2 > 0", "|X - %s| > 0", r"X \ne %s"]) % point
    yield "false" if is_discrete and point != "1/2" else "true", (claim, rf"X \sim {law}")
    yield "false", (f"(X - {point})^2 > 1/2", rf"X \sim {law}")


@pytest.mark.parametrize("family", [moving_law, entries_and_arrays, conditioning, null_sets])
def test_random_claims(family):
    cases = [case for seed in range(EXAMPLES) for case in family(Random(seed))]
    assert share_right(cases) >= 0.8
    share_right(cases, by_rules)
