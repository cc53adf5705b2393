"""The moments and probabilities of `sympy.stats`, as integrals and sums against the laws of their variables."""

from typing import Any

import sympy as sp
from sympy import stats
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.drv import SingleDiscretePSpace
from sympy.stats.frv import SingleFinitePSpace
from sympy.stats.rv import RandomSymbol

from symverify.syntax.errors import InputError


def written_out(expr: Any) -> Any:
    """An Expectation, Variance, Covariance or Probability without random symbols. The variables are independent."""
    if isinstance(expr, stats.Variance | stats.Covariance):
        left, right, *given = (expr.args[0], *expr.args) if isinstance(expr, stats.Variance) else expr.args
        return _mean(left * right, *given) - _mean(left, *given) * _mean(right, *given)
    if isinstance(expr, stats.Probability):
        return _mean(_indicator(expr.args[0]), *expr.args[1:])
    if isinstance(expr, stats.Expectation):
        return _mean(*expr.args)
    raise InputError(f"{expr} is random: put it under an Expectation, a Variance or a Probability")


def _indicator(event: Any) -> Any:
    return sp.Piecewise((1, event), (0, True))


def _mean(body: Any, given: Any = None) -> Any:
    if given is not None:
        return _mean(body * _indicator(given)) / _mean(_indicator(given))
    moments = (stats.Expectation, stats.Variance, stats.Covariance, stats.Probability)
    body = body.replace(lambda part: isinstance(part, moments), written_out)
    for x in sorted(body.atoms(RandomSymbol), key=str):
        space = x.pspace
        kinds = SingleContinuousPSpace | SingleDiscretePSpace | SingleFinitePSpace
        if not isinstance(space, kinds) or space.distribution.has(RandomSymbol):
            raise InputError(f"{x} needs a law of its own, in one dimension, whose parameters are not random")
        law = space.distribution
        if isinstance(space, SingleFinitePSpace) and not law.is_symbolic:
            body = sp.Add(*[mass * body.xreplace({x: sp.sympify(value)}) for value, mass in law.dict.items()])
            continue
        is_whole = not isinstance(space, SingleContinuousPSpace)
        taken = {s.name for part in (body.xreplace({x: sp.Dummy()}), law) for s in part.atoms(sp.Symbol)}
        y = (sp.Dummy if x.symbol.name in taken else sp.Symbol)(x.symbol.name, real=True, integer=is_whole or None)
        is_finite = isinstance(space, SingleFinitePSpace)
        weight, ends = (law.pmf(y), (law.low, law.high)) if is_finite else (law.pdf(y), (law.set.inf, law.set.sup))
        body = (sp.Sum if is_whole else sp.Integral)(body.xreplace({x: y}) * weight, (y, *ends))
    return body
