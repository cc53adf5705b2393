"""The laws of random variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from symverify.api.claims import listed
from symverify.api.kept_input import Setting, require_formulas
from symverify.api.result import Result
from symverify.api.risk import Risk
from symverify.api.samples import Sample
from symverify.core import named_laws as laws
from symverify.core.algebra import canonical
from symverify.core.status import Status
from symverify.elaboration.law_notation import INVERSE, named_term
from symverify.elaboration.spaces import sizes
from symverify.engine import estimators
from symverify.engine.questions import compute as computed
from symverify.stats.random.description import PLACE, VARIABLE, Description, size_of
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, INTEGERS, REALS, Node, all_of, fresh, is_formula, make, substitute, sym

_HIGHEST_MOMENT = 8


def compute(term: object, assuming: object = (), timeout: float = 5) -> Result:
    """The value of a term in closed form, under hypotheses as for `check`. It is undecided if none is found."""
    setting, (node,) = Setting(timeout).read(term, assuming=assuming)
    if is_formula(node):
        raise InputError("compute() takes a term; use check() for a claim")
    result = setting.ask(computed, node)
    return replace(
        result, arrays=tuple(f for f in setting.facts if f.op == "in" and f.args[0].op == "sym" and sizes(f.args[1]))
    )


class Law:
    """The law of one real random variable: `Law("Normal", mu, sigma**2)`, or one of the class methods."""

    def __init__(self, name: str, *parameters: object, assuming: object = (), timeout: float = 5) -> None:
        self._setting, nodes = Setting(timeout).read(*parameters, assuming=assuming)
        self._description = _named(make("law", *nodes, name=str(name)))

    @classmethod
    def _of(cls, description: Description, setting: Setting) -> Law:
        law = cls.__new__(cls)
        law._description, law._setting = description, setting
        return law

    @classmethod
    def finite(cls, masses: Mapping[Any, object], assuming: object = (), timeout: float = 5) -> Law:
        """From each value's probability."""
        if not isinstance(masses, Mapping) or not masses:
            raise InputError("a finite law is a dictionary from values to their probabilities")
        setting, nodes = Setting(timeout).read(*masses, *masses.values(), assuming=assuming)
        return cls._of(_named(laws.finite(*zip(nodes[: len(masses)], nodes[len(masses) :], strict=True))), setting)

    @classmethod
    def from_density(
        cls, density: object, x: object, support: object = (), assuming: object = (), timeout: float = 5
    ) -> Law:
        """The law with this density in x where the relations of the `support` hold, and 0 elsewhere."""
        return cls._stated(density, x, support, assuming, timeout, REALS)

    @classmethod
    def from_masses(
        cls, mass: object, k: object, support: object = (), assuming: object = (), timeout: float = 5
    ) -> Law:
        """The law with this mass at each integer k at which the relations of the `support` hold."""
        return cls._stated(mass, k, support, assuming, timeout, INTEGERS)

    @classmethod
    def _stated(
        cls, formula: object, x: object, support: object, assuming: object, timeout: float, values: Node
    ) -> Law:
        setting, (body, point, *bounds) = Setting(timeout).read(formula, x, *listed(support), assuming=assuming)
        require_formulas(bounds)
        if point.op != "sym" or is_formula(body):
            raise InputError("a law is stated by a term, and by the symbol for its values")
        # What the symbol assumes of itself is part of the support.
        own = [fact for fact in setting.facts if point in fact.free and fact != make("in", point, REALS)]
        left = make("P", make("eq", VARIABLE, point)) if values == INTEGERS else _at("f", VARIABLE, point)
        stated = make("implies", all_of([make("in", point, values), *own, *bounds]), make("eq", left, body))
        others = {name: symbol for name, symbol in setting.symbols.items() if name != point.name}
        setting = replace(setting, facts=tuple(f for f in setting.facts if point not in f.free), symbols=others)
        return cls._of(Description((substitute(stated, {point: PLACE}),)), setting)

    @classmethod
    def moments(
        cls,
        mean: object = None,
        variance: object = None,
        central: Mapping[int, object] | None = None,
        between: tuple[object, object] | None = None,
        assuming: object = (),
        timeout: float = 5,
    ) -> Law:
        """Any law with this mean, variance, central moments by order, and bounds. Answers hold for all of them."""
        x, ends, central = VARIABLE, listed(between or (None, None)), central or {}
        if len(ends) != 2 or not all(isinstance(k, int) and 2 <= k <= _HIGHEST_MOMENT for k in central):
            raise InputError(f"the bounds are a pair, and central moments have orders from 2 to {_HIGHEST_MOMENT}")
        rows = [("eq", make("E", x), mean), ("eq", make("Var", x), variance), ("ge", x, ends[0]), ("le", x, ends[1])]
        rows += [("eq", make("E", (x - make("E", x)) ** k), value) for k, value in central.items()]
        rows = [row for row in rows if row[2] is not None]
        setting, values = Setting(timeout).read(*(row[2] for row in rows), assuming=assuming)
        facts = tuple(make(op, term, value) for (op, term, _), value in zip(rows, values, strict=True))
        return cls._of(Description(facts), setting)

    @property
    def masses(self) -> dict[Any, Any]:
        """The probability of each value of a finite law."""
        if (law := self._description.law) is None or not (atoms := law.atoms):
            raise InputError("this law is not a finite one")
        return {self._setting.sympy(value): self._setting.sympy(mass) for value, mass in atoms}

    def __repr__(self) -> str:
        return f"<Law: {', '.join(map(plain, self._description.about(self._unused())))}>"

    def _unused(self, *nodes: Node) -> Node:
        return fresh("X", *self._description.facts, *self._setting.facts, *nodes)

    def _where(self, x: Node, setting: Setting, *terms: Node) -> Setting:
        """x has this law, and every other symbol is a constant."""
        if x.op != "sym" or any(x in fact.free for fact in (*setting.facts, *self._description.facts)):
            raise InputError(f"{plain(x)} cannot stand for the random variable: use a new symbol with no assumptions")
        return setting.read(assuming=self._description.of_variable(x, *terms, *setting.facts))[0]

    def _value(self, build: Callable[[Node], Node]) -> Result:
        x = self._unused()
        return self._where(x, self._setting).ask(estimators.determined, build(x))

    def mean(self) -> Result:
        return self._value(lambda x: make("E", x))

    def variance(self) -> Result:
        return self._value(lambda x: make("Var", x))

    def skewness(self) -> Result:
        return self._value(lambda x: make("E", (x - make("E", x)) ** 3) / make("Var", x) ** Fraction(3, 2))

    def expect(self, expr: object, x: object, assuming: object = ()) -> Result:
        """The mean of `expr` when `x` has this law."""
        setting, (body, variable) = self._setting.read(expr, x, assuming=assuming)
        if is_formula(body):
            raise InputError("expect() takes a term; use probability() for an event")
        return self._where(variable, setting, body).ask(estimators.determined, make("E", body))

    def probability(self, event: object, x: object, assuming: object = ()) -> Result:
        setting, (formula, variable) = self._setting.read(event, x, assuming=assuming)
        if not is_formula(formula):
            raise InputError("an event needs a relation sign, such as > or ==")
        return self._where(variable, setting, formula).ask(estimators.determined, make("P", formula))

    def _of_law(self, build: Callable[..., Node], *items: object, assuming: object = ()) -> Result:
        """The value of the term that is built from a variable with this law, and from the items."""
        self._description.require_law()
        setting, nodes = self._setting.read(*items, assuming=assuming)
        x = self._unused(*nodes, *setting.facts)
        return self._where(x, setting, *nodes).ask(estimators.determined, build(x, *nodes))

    def density(self, point: object, assuming: object = ()) -> Result:
        """The density at a point, or for a discrete law the mass there."""
        return self._of_law(partial(_at, "f"), point, assuming=assuming)

    def cdf(self, point: object, assuming: object = ()) -> Result:
        return self._of_law(partial(_at, "F"), point, assuming=assuming)

    def mgf(self, t: object, assuming: object = ()) -> Result:
        """The moment generating function at t."""
        return self._of_law(partial(_at, "M"), t, assuming=assuming)

    def quantile(self, level: object) -> Result:
        """The least x with P(X <= x) >= level."""
        self._description.require_law()
        setting, (node,) = self._setting.read(level)
        x = self._unused(node)
        term = make("opaque", make("index", sym("F"), x), node, name=INVERSE)
        return self._where(x, setting, node).ask(estimators.quantile, term, node)

    def median(self) -> Result:
        """Undecided unless there is only one."""
        return self._of_law(partial(named_term, "median"))

    def mode(self) -> Result:
        return self._of_law(partial(named_term, "mode"))

    def entropy(self) -> Result:
        """In nats."""
        return self._of_law(partial(named_term, "H"))

    def kl(self, other: Law) -> Result:
        """The Kullback-Leibler divergence KL(self || other), in nats."""
        if not isinstance(other, Law):
            raise InputError("a divergence is from one Law to another")
        for law in (self, other):
            law._description.require_law()
        setting = self._setting.joined(other._setting)
        x = self._unused(*setting.facts, *other._description.facts)
        y = fresh("Y", x, *setting.facts, *self._description.facts, *other._description.facts)
        stated = (
            *self._description.about(x, *setting.facts, *other._description.facts),
            *other._description.about(y, *setting.facts, *self._description.facts),
        )
        return setting.read(assuming=stated)[0].ask(estimators.determined, named_term("KL", x, y))

    def transform(self, expr: object, x: object, assuming: object = ()) -> Result:
        """The law of `expr` when `x` has this law: a named one if it is that, and otherwise its density or masses."""
        self._description.require_law()
        setting, (body, variable) = self._setting.read(expr, x, assuming=assuming)
        return self._where(variable, setting, body).ask(estimators.determined, named_term("Law", body))

    def risk(
        self, loss: object, y: object, params: object, domain: object = (), assuming: object = (), **options: Any
    ) -> Risk:
        """The mean loss as a function of the parameters. The other arguments are those of `Risk`."""
        problem = Risk(0, params, domain, assuming).problem
        setting = self._setting.read(*listed(params), assuming=(*problem.domain, *problem.facts))[0]
        setting, (body, variable) = setting.read(loss, y)
        mean = self._where(variable, setting, body).ask(estimators.determined, make("E", body))
        if mean.status != Status.PROVED:
            raise InputError(f"the mean of this loss was not found: {mean.message}")
        known = (*problem.domain, *problem.facts)
        constants = [f for f in mean.verdict.facts if variable not in f.free and f.op != "constant" and f not in known]
        # What the law presupposes of a parameter confines that parameter.
        confining = [fact for fact in constants if not fact.free.isdisjoint(problem.params)]
        region = [*listed(domain), *confining, *self._description.feasible(problem.params)]
        others = [*listed(assuming), *(fact for fact in constants if fact not in confining)]
        return Risk(mean.value, list(map(setting.sympy, problem.params)), region, others, **options)

    def score(self, theta: object, x: object) -> Result:
        """The derivative of the log-density at x."""
        self._description.require_law()
        setting, (parameter, variable) = self._setting.read(theta, x)
        return self._where(variable, setting).ask(estimators.determined, named_term("Score", parameter))

    def fisher_information(self, theta: object) -> Result:
        """Of one observation. For a list of parameters it is a matrix."""
        return self._of_law(lambda _, *parameters: named_term("Fisher", *parameters), *listed(theta))

    def cramer_rao(self, theta: object, n: object = 1) -> Result:
        """The lower bound on the variance of an unbiased estimator from n observations."""
        counts = [size_of(self._setting.read(n)[1][0])]
        return self._of_law(lambda _, x, size: 1 / (size * named_term("Fisher", x)), theta, n, assuming=counts)

    def posterior(self, theta: object, sample: Sample) -> Result:
        """With this law as the prior of a parameter, its law given the sample."""
        if not isinstance(sample, Sample):
            raise InputError("a posterior is given a Sample, whose law has the parameter")
        self._description.require_law()
        return sample._posterior(theta, self._description, self._setting)

    def sample(self, n: object) -> Sample:
        """n independent copies, where n is a whole number or a symbol."""
        return Sample(self._description, self._setting, n)


def _at(letter: str, x: Node, point: Node) -> Node:
    return make("call", make("index", sym(letter), x), point)


def _named(node: Node) -> Description:
    if (law := laws.law_of(node)) is None:
        raise InputError(f"there is no law {node.name} with {len(node.args)} parameters; there are {laws.catalogue()}")
    for condition in law.valid:
        if canonical(condition) == FALSE:
            raise InputError(f"the law {node.name} needs {plain(condition)}, which is false")
    return Description((make("sim", VARIABLE, node),))
