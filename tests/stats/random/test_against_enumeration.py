"""Values, lemmas and counterexamples, checked by summing over the outcomes of small probability spaces."""

import random
from fractions import Fraction
from itertools import product

import pytest
from flint import arb

from symverify.core.parts import coordinates
from symverify.elaboration.symbols import operands
from symverify.elaboration.typed_problem import elaborate
from symverify.engine.decide import decide
from symverify.numeric.evaluate import evaluate, holds
from symverify.stats.random.compute import compute
from symverify.stats.random.moment_inequalities import convexity, covariances, norms
from symverify.stats.random.moment_search import Argument
from symverify.stats.random.stated import expectations_under
from symverify.stats.random.tails import exponential_tails, polynomial_tails
from symverify.syntax.latex import parse
from symverify.syntax.tree import make, sym

X, Y, Z = map(sym, "XYZ")


def enumerating(space):
    """The evaluator's hook for E, Var, Cov and P on a list of masses and outcomes, straight from the definitions."""

    def value(node, point):
        args, given = operands(node)
        here = [(p, {**point, **w}) for p, w in space if p and all(w[x] == point[x] for x in given)]

        def mean(function):
            return sum(function(w) * p for p, w in here) / sum(p for p, _ in here)

        bodies = [make("indicator", args[0])] if node.op == "P" else args
        first, last = (lambda w, body=body: evaluate(body, w, operators=value) for body in (bodies[0], bodies[-1]))
        if node.op in ("E", "P"):
            return mean(first)
        a, b = mean(first), mean(last)
        return mean(lambda w: (first(w) - a) * (last(w) - b))

    return value


def ball(x):
    return x if isinstance(x, arb) else arb(x.numerator) / x.denominator


def law(rng, low=-3, high=3):
    weights = [rng.randint(1, 6) for _ in range(3)]
    return [(Fraction(rng.randint(2 * low, 2 * high), 2), Fraction(w, sum(weights))) for w in weights]


def joint(rng, low=-3, high=3):
    weights = [rng.randint(1, 9) for _ in range(5)]
    return [(Fraction(w, sum(weights)), {x: Fraction(rng.randint(low, high)) for x in (X, Y, Z)}) for w in weights]


def sample(atoms, n):
    members = [make("index", X, i + 1) for i in range(n)]
    space = []
    for row in product(atoms, repeat=n):
        mass = Fraction(1)
        for _, own in row:
            mass *= own
        space.append((mass, {x: value for x, (value, _) in zip(members, row, strict=True)}))
    return space


def expression(rng, leaves, depth):
    if depth == 0:
        return rng.choice(leaves)
    a, b = expression(rng, leaves, depth - 1), expression(rng, leaves, rng.randrange(depth))
    forms = ["({}) + 2 ({})", "({}) - ({})", "({}) ({})", "({}) ({})"]
    if "X" in leaves:
        forms += [r"\max({}, {})", r"|{}| + ({})", r"E[{} \mid X] ({})", r"E[{} \mid X, Z] + ({})"]
        forms += [r"\mathbf{{1}}\{{{} \ge {}\}}", r"\mathbf{{1}}\{{{} < 1\}} ({})", r"({}) - E[{}]"]
    return rng.choice(forms).format(a, b)


SUMS = [r"\sum_{i=1}^n X_i", r"\sum_{i=1}^n X_i^2", r"\sum_{i=2}^n i X_i", r"\sum_{i=1}^{n-1} X_i", "X_1", "X_n", "1"]
BOUNDED = tuple(
    map(parse, [r"-3 \le X \le 3", r"-3 \le Y \le 3", r"-3 \le Z \le 3", r"E[X] < \infty", r"E[Y] < \infty"])
)


@pytest.mark.parametrize("seed", range(25))
def test_a_sample_of_any_size_agrees_with_small_ones(seed):
    rng = random.Random(seed)
    atoms = law(rng)
    members = parse(r"X_1, \dots, X_n \text{ iid}").args[0]
    named = make("law", *(make("tuple", *atom) for atom in atoms), name="Finite")
    term = parse(f"E[{expression(rng, SUMS, 2)}]")
    value = compute(term, (make("sim", members, named, name="iid"), parse(r"n \ge 2"))).value
    for n in (2, 3):
        assert evaluate(value, {sym("n"): n}) == evaluate(term, {sym("n"): n}, operators=enumerating(sample(atoms, n)))


@pytest.mark.parametrize("seed", range(60))
def test_a_reduced_term_has_the_same_value_under_any_joint_law(seed):
    rng = random.Random(seed)
    term = parse(rng.choice(["E[{}]", r"\mathrm{{Var}}({})"]).format(expression(rng, ["X", "Y", "Z", "1"], 2)))
    value = compute(term, BOUNDED).value
    for _ in range(3):
        hook = enumerating(joint(rng))
        assert evaluate(value, operators=hook) == evaluate(term, operators=hook)


@pytest.mark.parametrize(
    "text",
    [
        r"P(|X - 1| \ge 2) + P(X + Y > 1) + P(Y \le 2) + E[X^3]",
        r"P(1 < X < 3) + E[|X - Y|] + E[(X - Y)^4] + \mathrm{Cov}(X, Z)",
        r"E[1/X] + E[X^2 Y] + P(X \ge 3) + E[\max(X, 2)]",
        r"E[Y^2 \mid X] + \mathrm{Var}(E[Y \mid X]) + E[|Y - 2| \mid X]",
    ],
)
def test_every_lemma_holds_under_any_joint_law(text):
    term, facts = parse(text), tuple(parse(rf"1 \le {x} \le 4") for x in "XYZ")
    facts = tuple(part for fact in facts for part in fact.args)
    lemmas = Argument(term, expectations_under(term, facts, elaborate(term, (*facts, make("random", X, Y, Z))))).lemmas
    sources = (polynomial_tails, exponential_tails, convexity, norms, covariances)
    statements = [
        lemmas.engine.unknowns.written(each.proof.statement) for each in (*lemmas.basic, *lemmas.of(*sources))
    ]
    assert len(statements) > 20
    rng = random.Random(text)
    for space in (joint(rng, 1, 4) for _ in range(3)):
        for statement in statements:
            assert holds(statement, space[0][1], enumerating(space)) is not False, statement


@pytest.mark.parametrize(
    ("text", "given"),
    [
        (r"\mathrm{Var}(X + Y) = 2", [r"\mathrm{Var}(X) = 1", r"\mathrm{Var}(Y) = 1"]),
        (r"\mathrm{Var}(X) \le (b - a)^2 / 12", [r"a \le X \le b", "E[X] = m"]),
        (r"P(|X| \ge k) \le 1 / (2 k^2)", ["E[X] = 0", "E[X^2] = 1", "k > 1"]),
        (r"E[X^2 Y] = E[X^2] E[Y]", [r"\mathrm{Cov}(X, Y) = 0"]),
        (r"E[X^4] \le 2", ["E[X] = 0", "E[X^2] = 1", "E[X^3] = 0"]),
        (r"\mathrm{Var}(Y) = 1", [r"E[Y \mid X] = 2X", r"\mathrm{Var}(Y \mid X) = 1", "E[X] = 3"]),
    ],
)
def test_a_witness_meets_every_hypothesis_and_breaks_the_claim(text, given):
    claim, facts = parse(text), tuple(map(parse, given))
    witness = decide(claim, facts).witness
    space = [(Fraction(1), {x: evaluate(value) for x, value in witness if value.op != "law"})]
    for x, named in (pair for pair in witness if pair[1].op == "law"):
        space = [
            (
                p * evaluate(atom.args[1]),
                w | dict(zip(coordinates(x), map(evaluate, coordinates(atom.args[0])), strict=True)),
            )
            for p, w in space
            for atom in named.args
        ]
    assert sum(p for p, _ in space) == 1
    accepted = [True]
    if any(isinstance(x, arb) for _, w in space for x in w.values()):
        # Balls can show that an equation fails, but not that it holds.
        space, accepted = [(ball(p), {x: ball(value) for x, value in w.items()}) for p, w in space], [True, None]
    assert all(holds(fact, w, enumerating(space)) in accepted for fact in facts for p, w in space if p)
    assert holds(claim, space[0][1], enumerating(space)) is False
