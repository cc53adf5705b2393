"""Samples, and the estimators that are made from them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symverify.api.claims import listed
from symverify.api.kept_input import Setting
from symverify.api.result import Result
from symverify.core.parts import free_in
from symverify.core.verdict import Verdict
from symverify.elaboration.law_notation import named_term
from symverify.engine import estimators
from symverify.stats.random.description import Copies, Description, independent_samples, size_of
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INFINITY, Node, fresh, make, substitute, sym


class Sample:
    """X[1], ..., X[n]. A statistic is a SymPy expression in them, such as `mean`, `variance()` or `sample[1]`.

    It may also use other samples, which are independent of this one and of each other.
    """

    def __init__(self, description: Description, setting: Setting, n: object) -> None:
        from symverify.api.sample_labels import SampleLabel

        setting, (size,) = setting.read(n)
        self._copies = Copies(description, fresh("X", size, *description.facts, *setting.facts), size)
        self._label = SampleLabel(self._copies.name.name, self)
        self._setting = setting.read(self._label, assuming=[size_of(size)])[0]

    def __getitem__(self, i: object) -> Any:
        setting, (subscript,) = self._setting.read(i)
        return setting.sympy(self._copies.entry(subscript))

    # Without this, Python would iterate over __getitem__ for ever.
    __iter__ = None

    @property
    def mean(self) -> Any:
        return self._setting.sympy(self._copies.mean)

    def order_statistic(self, rank: object) -> Any:
        """The least observation for the rank 1, and the largest for the size of the sample."""
        setting, (node,) = self._setting.read(rank)
        return setting.sympy(self._copies.order_statistic(node))

    def variance(self, divisor: object = None) -> Any:
        """The sum of squares about the mean, over n - 1 unless another divisor is given."""
        copies = self._copies
        setting, (below,) = self._setting.read(copies.size - 1 if divisor is None else divisor)
        return setting.sympy(copies.total(lambda x: (x - copies.mean) ** 2) / below)

    def sum(self, expr: object, x: object) -> Any:
        """The total of `expr` as `x` runs over the sample."""
        from symverify.api.sample_labels import labels_in

        if any(label.sample is not self for label in labels_in(expr)):
            raise InputError("a sum over one sample cannot hold a statistic of another: combine them outside it")
        setting, (body, variable) = self._setting.read(expr, x)
        return setting.sympy(self._copies.total(lambda entry: substitute(body, {variable: entry})))

    def mle(self, theta: object) -> Result:
        """The maximum likelihood estimator of a parameter, or of a list of them, as a statistic."""
        return self._estimate("MLE", theta)

    def method_of_moments(self, theta: object) -> Result:
        """The estimator of a parameter, or of a list of them, that matches the lowest moments."""
        return self._estimate("MoM", theta)

    def _estimate(self, method: str, theta: object) -> Result:
        self._copies.description.require_law()
        setting, parameters = self._setting.read(*listed(theta))
        stated = independent_samples((self._copies,), *parameters, *setting.facts)
        return setting.read(assuming=stated)[0].ask(estimators.determined, named_term(method, *parameters))

    def _posterior(self, theta: object, prior: Description, own: Setting) -> Result:
        copies = self._copies
        copies.description.require_law()
        setting, (parameter,) = self._setting.joined(own).read(theta)
        if parameter.op != "sym" or parameter not in free_in(*copies.description.facts) - free_in(*prior.facts):
            raise InputError("the parameter must be a symbol of the sample's law, and not of its prior")
        stated = (
            *prior.about(parameter, *setting.facts, *copies.description.facts),
            *copies.given(parameter, *setting.facts, *prior.facts),
        )
        term = named_term("Law", make("given", parameter, *copies.members.args))
        return setting.read(assuming=stated)[0].ask(estimators.determined, term)

    def estimator(self, statistic: object, target: object, assuming: object = ()) -> Estimator:
        from symverify.api.sample_labels import labels_in, relabelled

        assumed, samples, names, setting = listed(assuming), [self._copies], {}, self._setting
        others = [label for label in labels_in(statistic, target, *assumed) if label.sample is not self]
        for label in others:
            own = label.sample._setting
            setting = setting.read(*(x for x in own.symbols.values() if x is not label), assuming=own.facts)[0]
        written = [x for item in (statistic, target) for x in getattr(item, "free_symbols", ())]
        for label in others:
            taken = [*(sym(str(x)) for x in (*written, *setting.symbols)), *(copies.name for copies in samples)]
            samples.append(
                label.sample._copies._replace(name=fresh("Y", *taken, *label.sample._copies.description.facts))
            )
            names[label] = samples[-1].name.name
        statistic, target, *assumed = (relabelled(item, names, self._label) for item in (statistic, target, *assumed))
        setting, (rule, aim) = setting.read(statistic, target, assuming=assumed)
        if any(copies.name in aim.free for copies in samples):
            raise InputError("the target of an estimator is a constant, not a statistic")
        return Estimator(tuple(samples), (self, *(label.sample for label in others)), setting, rule, aim)


class Estimator:
    """A statistic of a sample, and what it estimates. `Sample.estimator` makes one."""

    def __init__(
        self, copies: tuple[Copies, ...], samples: tuple[Sample, ...], setting: Setting, statistic: Node, target: Node
    ) -> None:
        self._copies, self._samples, self._setting = copies, samples, setting
        self._statistic, self._target = statistic, target
        self._error = statistic - target

    def _ask(self, question: Callable[..., Verdict], *terms: object, also: Setting | None = None) -> Result:
        setting, nodes = self._setting.joined(also or self._setting).read(*terms)
        return setting.read(assuming=independent_samples(self._copies, *nodes))[0].ask(question, *nodes)

    def bias(self) -> Result:
        return self._ask(estimators.determined, make("E", self._statistic) - self._target)

    def variance(self) -> Result:
        return self._ask(estimators.determined, make("Var", self._statistic))

    def standard_error(self) -> Result:
        return self._ask(estimators.determined, make("sqrt", make("Var", self._statistic)))

    def mse(self) -> Result:
        return self._ask(estimators.determined, make("E", self._error**2))

    def efficiency(self, other: Estimator) -> Result:
        """The other's mean squared error over this one's: above 1 where this one is better."""
        if not isinstance(other, Estimator) or (other._samples, other._copies) != (self._samples, self._copies):
            raise InputError("efficiency compares two estimators made from the same sample")
        ratio = make("E", other._error**2) / make("E", self._error**2)
        return self._ask(estimators.determined, ratio, also=other._setting)

    def tail_bound(self, eps: object) -> Result:
        """Markov's bound on the chance of an error of `eps` or more. If there is no bias, it is Chebyshev's."""
        return self._ask(estimators.tail_bound, self._error, eps)

    def consistent(self) -> Result:
        """Whether it tends to its target in probability."""
        return self._ask(estimators.consistency, self._statistic, self._target, self._symbolic_size())

    def distribution(self) -> Result:
        """Its sampling law: a named one if it is that, and otherwise its density or masses."""
        return self._ask(estimators.determined, named_term("Law", self._statistic))

    def limit_law(self, rate: object = None) -> Result:
        """The law to which its error tends when it is multiplied by the rate, which is sqrt(n) unless it is given."""
        n = self._symbolic_size()
        scale = make("sqrt", n) if rate is None else self._setting.read(rate)[1][0]
        return self._ask(estimators.determined, make("limit", named_term("Law", scale * self._error), n, INFINITY))

    def sample_size(self, standard_error: object) -> Result:
        """The least size at which the standard error is no more than this."""
        return self._ask(estimators.sample_size, self._statistic, self._symbolic_size(), standard_error)

    def _symbolic_size(self) -> Node:
        if self._copies[0].size.op != "sym":
            raise InputError("this question is about a sample whose size is a symbol")
        return self._copies[0].size
