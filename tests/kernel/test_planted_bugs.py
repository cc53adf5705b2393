"""With a bug in one of its rules the prover finds proofs of false claims, and the checker withdraws each."""

import inspect
import textwrap
from dataclasses import replace

import pytest

from symverify.budget import afresh
from symverify.core import algebra, derivative, domain
from symverify.engine.questions import checked
from symverify.prover import (
    case_splits,
    descent,
    enclosures,
    function_lemmas,
    integers,
    kernels,
    region,
    sampling,
    structure,
)
from symverify.prover.scalar_claims import _Question
from symverify.syntax.plain import parse

# The function, the text that is changed in it, and a false claim with its hypotheses.
BUGS = {
    "a derivative": (
        derivative._derivative,
        (
            "mul(canonical(instance(TABLE[op].derivative, *args)), _derivative(args[-1], x))",
            "canonical(instance(TABLE[op].derivative, *args))",
        ),
        ("atan(x/2) >= x - x^3/3", "x >= 0"),
    ),
    "a domain": (domain.own_condition, ('make("ne", args[1], 0)', "TRUE"), ("x/x == 1",)),
    "a power of a power": (algebra.power, ("if is_whole(exponent) or (", "if True or ("), ("sqrt(x^2) == x",)),
    "a size": (kernels.Rewriter._size, ('else apply("abs", f)', "else f"), ("abs(x*y) == x*y",)),
    "a sign": (region.Region._structural, ("canonical(args[0] - 1)", "args[0]"), ("log(x) > 0", "x > 0")),
    "a lemma": (function_lemmas.comparisons, ("row.trend > 0", "row.trend < 0"), ("erf(x) > erf(y)", "x < y")),
    "a missing case": (
        case_splits._cases_of,
        (', Case((make("lt", args[0], 0),), -args[0])', ""),
        ("abs(x) <= exp(x) - 1 - x^2/2",),
    ),
    "a side of a descent": (
        descent._from_anchor,
        ("for side in (1, -1)", "for side in (1,)"),
        ("exp(x) >= 1 + x + x^2/2",),
    ),
    "a kink": (
        descent._from_anchor,
        ("side_conditions(smoothness(f, x), region)", "()"),
        ("tan(x) >= x", "x >= 0", "cos(x) != 0"),
    ),
    "the start of an induction": (
        integers.by_induction,
        ("Goal(at(f, n, low),", "Goal(at(f, n, low + 5),"),
        ("factorial(n) >= 2^n", "n in Naturals"),
    ),
    "squaring": (
        structure._inversions,
        ('[goal.about(level, op="ge"), goal.about(-difference)]', "[goal.about(-difference)]"),
        ("sqrt(1 + x) <= -exp(x)", "x >= 0"),
    ),
    "an enclosure": (
        enclosures.by_enclosures,
        ("positive_on(goal.value, box,", "positive_on(goal.value + 1, box,"),
        ("sin(x*y) + cos(x + y) > 0", "0 <= x <= 1", "0 <= y <= 2"),
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_forges_no_proof(bug, monkeypatch):
    function, (old, new), (claim, *hypotheses) = BUGS[bug]
    function, facts = inspect.unwrap(function), tuple(map(parse, hypotheses))
    source = textwrap.dedent(inspect.getsource(function)).replace("@memo\n", "")
    assert old in source
    scope = {}
    exec(f"from __future__ import annotations\n{source.replace(old, new)}", dict(function.__globals__), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)
    # Samples would steer the search away from a false claim.
    monkeypatch.setattr(sampling.Sampler, "samples", lambda *_: iter(()))
    forged = afresh(5, lambda: _Question(parse(claim), facts).by_search(4))
    assert forged is not None and forged.status == "proved"
    verdict = afresh(5, lambda: checked(replace(forged, claim=parse(claim), facts=facts)))
    assert verdict.status == "undecided" and "the checker rejected" in str(verdict.reason)
