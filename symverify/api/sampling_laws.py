"""Exact sampling laws: that of a proportion, and the bootstrap."""

import statistics
from collections.abc import Callable, Iterable
from fractions import Fraction

from symverify.api.claims import listed
from symverify.api.result import Result
from symverify.api.statistics import Law
from symverify.core.algebra import canonical
from symverify.core.figure import Figure
from symverify.solutions import plots
from symverify.stats.random import exact_laws
from symverify.syntax.errors import InputError
from symverify.syntax.reading import read


def _number(item: object, what: str) -> Fraction:
    if (node := canonical(read(item))).op != "num":
        raise InputError(f"{what} must be a rational number, such as 0.35 or '1/3'")
    return node.value


class Proportion:
    """The exact law of the share of successes in n trials."""

    def __init__(self, n: object, p: object) -> None:
        self._counts = exact_laws.Binomial(_number(n, "the number of trials"), _number(p, "the probability"))

    @property
    def law(self) -> Law:
        own = self._counts
        return Law.finite({Fraction(k, own.n): Fraction(own.weights[k], own.whole) for k in own.compared()})

    def miss(self, eps: object) -> Result:
        """The chance that it is `eps` or more away from p."""
        return Result(self._counts.miss(_number(eps, "the distance")))

    def power(self, null: object, level: object = 0.05) -> Result:
        """Of the exact two-sided test that p is `null`, with at most half the level in each tail."""
        return Result(self._counts.power(_number(null, "the null value"), _number(level, "the level")))

    def coverage(self, z: object = 1.96, standard_error: str = "estimated") -> Result:
        """Of the closed interval of z standard errors, "estimated" or "true", on either side of the proportion."""
        if standard_error not in ("estimated", "true"):
            raise InputError('the standard error is "estimated" or "true"')
        return Result(self._counts.coverage(_number(z, "z"), estimated=standard_error == "estimated"))

    def gaussian_distance(self) -> Result:
        """The largest gap between its distribution function and the Gaussian one with its mean and variance."""
        return Result(self._counts.kolmogorov_distance())

    def gaussian_miss(self) -> Result:
        """The largest gap between a bar of its histogram and the Gaussian density."""
        return Result(self._counts.density_gap())

    def figure(self) -> Figure:
        return plots.binomial_law(self._counts.n, self._counts.p)


def bootstrap(data: Iterable[object], statistic: Callable[[list[Fraction]], object] = statistics.mean) -> Law:
    """The exact law of a statistic over all resamples. It is called with each one as a sorted list of fractions."""
    values = [Fraction(_number(item, "an observation")) for item in listed(data)]
    return Law.finite(exact_laws.resampled(values, lambda resample: _number(statistic(resample), "the statistic")))
