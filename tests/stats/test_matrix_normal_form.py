"""The normal form of a random term has the value of the term, entry by entry."""

import re
from random import Random

import pytest

from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import is_internal
from symverify.elaboration.typed_problem import elaborate
from symverify.models.model_search import ModelSearch
from symverify.stats.matrices.matrix_problem import problem_of
from symverify.stats.matrices.matrix_proofs import Prover
from symverify.syntax.reading import read_together
from symverify.syntax.tree import make

FACTS = [
    *[rf"{name} \in \mathbb{{R}}^{{n \times n}}" for name in "ASQK"],
    *[rf"{name} \in \mathbb{{R}}^n" for name in "xym"],
    r"X \in \mathbb{R}^{n \times p}",
    r"S \succ 0",
    "Q^T Q = I",
    "K^2 = K",
    "c > 0",
    r"z \sim \mathcal{N}(m, S)",
]


def term(kind, depth, random, noisy=False):
    """A scalar (s), a vector (v) or a square matrix (M)."""
    leaves = {"s": ["c", "2"], "v": ["x", "y", *["z"] * 2 * noisy], "M": ["A", "S", "Q", "K", "X X^T"]}
    forms = {
        "s": ["(v)^T (v)", r"\operatorname{tr}(M)", r"\det(M)", r"\|v\|^2", "(s) (s)", "s - (s)", "E"],
        "v": ["(M) (v)", "(s) (v)", "v + (v)", "E", r"\nabla_x (s)"],
        "M": ["(M) (M)", "(M)^T", "(M)^{-1}", "(v) (v)^T", "M - (M)", "(s) I + M", r"(S + (v) (v)^T)^{-1}", "E"],
    }
    if not depth:
        return random.choice(leaves[kind])
    form = random.choice(forms[kind])
    if form == "E":
        # With no z in it, a mean would make x or y random.
        inner = term(kind, depth - 1, random, True)
        return rf"\mathbb{{E}}[{inner}]" if "z" in inner else inner
    pieces = [
        term(piece, depth - 1 if i < 2 else random.randrange(depth), random, noisy) if piece in forms else piece
        for i, piece in enumerate(re.split(r"\b([svM])\b", form))
    ]
    return "(" + "".join(pieces) + ")"


def differs(text):
    *facts, claim = read_together([f"${formula}$" for formula in (*FACTS, f"{text} = {text}")]).nodes
    typed = elaborate(claim, tuple(facts))
    (reading,) = typed.readings
    problem = problem_of(typed, reading)
    prover, side = Prover(problem), problem.claim.args[0]
    prover.normalizer.polynomial(side)
    prover.algebra.complete()
    prover.normalizer.known.clear()
    normal = prover.algebra.node(prover.algebra.tidy(prover.normalizer.polynomial(side)))
    if is_internal(normal):
        raise Uncovered(normal)
    readings = [reading._replace(claim=make("eq", side, other)) for other in (normal, normal + normal)]
    return [ModelSearch(typed, each, {}).audit() is not None for each in readings]


@pytest.mark.parametrize("kind", "svM")
def test_the_normal_form_keeps_the_value(kind):
    random, told_apart = Random(kind), 0
    for _ in range(25):
        text = term(kind, 3, random)
        try:
            wrong, doubled = differs(text)
        except Uncovered:
            continue
        assert not wrong, text
        told_apart += doubled
    assert told_apart > 10
