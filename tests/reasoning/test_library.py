"""A lemma is believed without proof, so each is held against the finite models."""

import pytest

from symverify.budget import afresh
from symverify.core.parts import free_in
from symverify.elaboration.typed_problem import elaborate
from symverify.models.model_search import ModelSearch
from symverify.reasoning.library import subjects
from symverify.syntax import latex
from symverify.syntax.tree import conjuncts, make, ordered

LEMMAS = {f"{subject}-{k}": lemma for subject, (_, own) in subjects().items() for k, lemma in enumerate(own, 1)}
SPACES = {"vectors": r"\mathbb{R}^d", "matrices": r"\mathbb{R}^{d \times d}"}


def is_refuted(lemma, claim):
    facts = [*lemma.formulas("from"), *lemma.formulas("if")]
    free, functions = free_in(claim, *facts), lemma.symbols("functions")
    for sort, space in SPACES.items():
        facts += [make("in", x, latex.parse(space)) for x in ordered(lemma.symbols(sort) & free - functions)]
    facts += [make("random", x) for x in ordered(lemma.symbols("random") & free - functions)]

    def search():
        problem = elaborate(claim, tuple(facts))
        searches = (ModelSearch(problem, reading, {}) for reading in problem.readings[:1])
        return any(each.counterexample(range(12), range(12)) is not None for each in searches)

    return afresh(5, search)


@pytest.mark.parametrize("name", LEMMAS)
def test_no_model_breaks_a_lemma(name):
    assert not any(is_refuted(LEMMAS[name], claim) for claim in conjuncts(*LEMMAS[name].formulas("then")))


def test_the_models_break_the_twins_that_they_can_interpret():
    """They have no convex function, sub-Gaussian variable, limit law or integral."""
    assert sum(is_refuted(lemma, *lemma.formulas("false")) for lemma in LEMMAS.values()) >= 75
