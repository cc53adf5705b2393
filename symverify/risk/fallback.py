"""How the exact methods and the numerical ones share the work on a risk that has no constants."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Concatenate, ParamSpec

from symverify.budget import OutOfTime, remaining, within
from symverify.core.algebra import terms
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.core.verdict import Verdict
from symverify.prover.smt import is_algebraic
from symverify.risk import parameter_cases
from symverify.risk.problem import Problem, is_rounded
from symverify.risk.space import space_of
from symverify.syntax.errors import InputError
from symverify.syntax.tree import Node

P = ParamSpec("P")
Question = Callable[Concatenate[Problem, P], Verdict]
# The exact methods have so long at first, and a search needs at least so long.
_PATIENCE, _LEAST = 0.7, 0.2


def _is_fit(problem: Problem) -> bool:
    """Many transcendental terms in several parameters, as in a fit to data, seldom lead to a closed form."""
    f = space_of(problem).goal.f
    mixed = sum(len(term.free) > 1 or "pow" in term.ops for term in terms(f))
    return len(problem.params) > 1 and mixed > 3 and not is_algebraic(f)


def _attempt(seconds: float, work: Callable[[], Verdict]) -> Verdict | None:
    """A second turn. If the clock ends it, what is in hand still stands."""
    with suppress(NoMethod, OutOfTime):
        return within(seconds, work)
    return None


def or_numerically(exact: Question[P]) -> Question[P]:
    """Where the exact methods are stuck or slow, the question goes to its namesake in `numerical.replies`."""

    @wraps(exact)
    def ask(problem: Problem, /, *args: P.args, **kwargs: P.kwargs) -> Verdict:
        first, given = partial(exact, problem, *args, **kwargs), (*args, *kwargs.values())
        asked = [
            part for arg in given for part in (arg if isinstance(arg, tuple) else (arg,)) if isinstance(part, Node)
        ]
        metric = problem.distance(problem.params) if isinstance(problem.metric, Node) else problem.risk
        if not free_in(problem.risk, metric, *problem.domain, *asked) <= {*problem.params} or remaining() < _LEAST:
            return first()
        # To the exact methods, a target that was rounded is no minimizer.
        is_stuck = is_inexact = bool(given) and isinstance(given[-1], Node) and is_rounded(given[-1])
        before, seconds = remaining(), min(_PATIENCE / (10 if _is_fit(problem) else 1), remaining() / 5)
        try:
            if (found := within(seconds, first)) is not None:
                return found
        except NoMethod:
            # Methods share the time by halves. If they give up late they may have lacked it, and start again.
            is_stuck = is_inexact or before - remaining() < seconds / 2
            if not is_stuck:
                parameter_cases.given(problem.facts).results.clear()
        except InputError:
            if not is_inexact:
                raise
        from symverify.risk.numerical import replies

        try:
            guess, is_final = replies.reply(exact.__name__, problem, *given)
        except NoMethod:
            if is_stuck or (found := _attempt(0.9 * remaining(), first)) is None:
                raise
            return found
        seconds = max(min(2 * _PATIENCE, 0.7 * remaining()), remaining() / 8)
        return guess if is_stuck or is_final or (found := _attempt(seconds, first)) is None else found

    return ask
