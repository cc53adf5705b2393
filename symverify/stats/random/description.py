"""What is known of a law, said of one variable or of a sample, with every other symbol a constant."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical, is_whole
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import free_in
from symverify.stats.random.sums import new_index
from symverify.syntax.errors import InputError
from symverify.syntax.tree import NATURALS, ONE, Facts, Node, make, ordered, substitute, sym

VARIABLE = sym("@X")


class Description(NamedTuple):
    """Hypotheses about VARIABLE: its law, or some moments and bounds."""

    facts: Facts

    @property
    def law(self) -> Law:
        named = [law_of(fact.args[1]) for fact in self.facts if fact.op == "sim"]
        if not named or named[0] is None:
            raise InputError("this needs a named or a finite law, and moments alone do not give one")
        return named[0]

    def feasible(self, parameters: tuple[Node, ...]) -> Facts:
        """What it takes of these parameters for some law to have the moments and the bounds."""
        given = {
            fact.op if fact.args[0] == VARIABLE else fact.args[0].op: fact.args[1] for fact in reversed(self.facts)
        }
        moving = [fact for fact in self.facts if fact.op != "sim" and not fact.free.isdisjoint(parameters)]
        if moving and any("pow" in fact.args[0].ops for fact in self.facts):
            raise InputError("a law with higher moments cannot depend on the parameters of a risk")
        mean, variance, low, high = map(given.get, ("E", "Var", "ge", "le"))
        needed = [make("le", a, b) for a, b in pairwise(x for x in (low, mean, high) if x is not None)]
        if variance is not None:
            needed.append(make("ge", variance, 0))
            if low is not None and high is not None:
                centre = (low + high) / 2 if mean is None else mean
                needed.append(make("le", variance, (high - centre) * (centre - low)))
            elif mean is not None and (end := high if low is None else low) is not None:
                needed.append(make("or", make("ne", mean, end), make("eq", variance, 0)))
        return tuple(fact for fact in needed if not fact.free.isdisjoint(parameters))

    def about(self, x: Node) -> Facts:
        return tuple(substitute(fact, {VARIABLE: x}) for fact in self.facts)

    def of_variable(self, x: Node, *terms: Node) -> Facts:
        return (*(self.about(x) or (make("random", x),)), *_constants({x}, *self.facts, *terms))


class Copies(NamedTuple):
    """An i.i.d. sample."""

    description: Description
    name: Node
    size: Node

    def entry(self, i: Node) -> Node:
        return make("index", self.name, i)

    def total(self, summand: Callable[[Node], Node]) -> Node:
        i = new_index(*summand(self.name).walk(), self.size, *self.description.facts)
        return make("sum", summand(self.entry(i)), i, 1, self.size)

    @property
    def mean(self) -> Node:
        return self.total(lambda x: x) / self.size

    @property
    def members(self) -> Node:
        return make("tuple", self.entry(ONE), Node("dots"), self.entry(self.size))

    @property
    def hypotheses(self) -> Facts:
        named = tuple(make("sim", self.members, f.args[1], name="iid") for f in self.description.facts if f.op == "sim")
        return named or (make("iid", self.members), *self.description.about(self.entry(ONE)))


def independent_samples(samples: tuple[Copies, ...], *terms: Node) -> Facts:
    """The hypotheses on these samples, with every other symbol of theirs and of the terms a constant."""
    stated = [fact for sample in samples for fact in sample.hypotheses]
    apart = [make("indep", *(sample.members for sample in samples))] if samples[1:] else []
    described = [fact for sample in samples for fact in sample.description.facts]
    return (*stated, *apart, *_constants({sample.name for sample in samples}, *described, *terms))


def size_of(n: Node) -> Node:
    """The hypothesis that n is the size of a sample."""
    size = canonical(n)
    if size.op != "sym" and not (is_whole(size) and size.value >= 1):
        raise InputError("the size of a sample is a symbol or a positive whole number")
    return make("in", size, NATURALS)


def _constants(random: set[Node], *nodes: Node) -> Facts:
    others = free_in(*nodes) - {*random, VARIABLE}
    return (make("constant", make("tuple", *ordered(others))),) if others else ()
