"""What is known of a law, said of one variable or of a sample, with every other symbol a constant."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical, is_whole
from symverify.core.named_laws import Law, law_of
from symverify.core.parts import free_in, subterms
from symverify.elaboration.law_notation import INVERSE
from symverify.stats.random.indexed_sums import new_index
from symverify.syntax.errors import InputError
from symverify.syntax.tree import NATURALS, ONE, Facts, Node, fresh, make, ordered, substitute, sym

# The random variable, and the point at which its density is stated.
VARIABLE, PLACE = sym("@X"), sym("@p")


class Description(NamedTuple):
    """Hypotheses about VARIABLE: its law, its density or masses, or some moments and bounds."""

    facts: Facts

    @property
    def law(self) -> Law | None:
        """The named or finite law, if it is one."""
        return next((law_of(fact.args[1]) for fact in self.facts if fact.op == "sim"), None)

    @property
    def is_stated(self) -> bool:
        """By a formula for its density or its masses."""
        return any(PLACE in fact.free for fact in self.facts)

    def require_law(self) -> None:
        if self.law is None and not self.is_stated:
            raise InputError("this needs a law, and moments alone do not give one")

    def feasible(self, parameters: tuple[Node, ...]) -> Facts:
        """What it takes of these parameters for some law to have the moments and the bounds."""
        if self.is_stated:
            return ()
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

    def about(self, x: Node, *terms: Node) -> Facts:
        """A density is stated at a point that is no symbol of the terms."""
        names = {VARIABLE: x, PLACE: fresh("u", x, *self.facts, *terms)}
        return tuple(substitute(fact, names) for fact in self.facts)

    def of_variable(self, x: Node, *terms: Node) -> Facts:
        return (*(self.about(x, *terms) or (make("random", x),)), *_constants({x}, *self.facts, *terms))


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

    def order_statistic(self, rank: Node) -> Node:
        return self.entry(make("opaque", rank, name="(#1)"))

    def given(self, parameter: Node, *terms: Node) -> Facts:
        """The hypotheses on the sample, if a parameter of its law is random."""
        members = make("given", self.members, parameter)
        return tuple(f.with_args([members, f.args[1]]) if f.op == "sim" else f for f in self.hypotheses(*terms))

    def hypotheses(self, *terms: Node) -> Facts:
        if self.description.is_stated:
            return (
                *self.description.about(self.name, self.size, *terms),
                make("sim", self.members, self.name, name="iid"),
            )
        named = tuple(make("sim", self.members, f.args[1], name="iid") for f in self.description.facts if f.op == "sim")
        return named or (make("iid", self.members), *self.description.about(self.entry(ONE)))


def independent_samples(samples: tuple[Copies, ...], *terms: Node) -> Facts:
    """The hypotheses on these samples, with every other symbol of theirs and of the terms a constant."""
    stated = [fact for sample in samples for fact in sample.hypotheses(*terms)]
    apart = [make("indep", *(sample.members for sample in samples))] if samples[1:] else []
    described = [fact for sample in samples for fact in sample.description.facts]
    return (*stated, *apart, *_constants({sample.name for sample in samples}, *described, *terms))


def size_of(n: Node) -> Node:
    """The hypothesis that n is the size of a sample."""
    size = canonical(n)
    if size.op != "sym" and not (is_whole(size) and size.value >= 1):
        raise InputError("the size of a sample is a symbol or a positive whole number")
    return make("in", size, NATURALS)


def _heads(*nodes: Node) -> frozenset[Node]:
    """The f of f_X(x) and the H of H(X), which are no numbers."""
    calls = (part.args[0] for part in subterms(*nodes) if part.op == "call" or part.name == INVERSE)
    return frozenset(head.args[0] if head.args else head for head in calls)


def _constants(random: set[Node], *nodes: Node) -> Facts:
    others = free_in(*nodes) - {*random, VARIABLE, PLACE} - _heads(*nodes)
    return (make("constant", make("tuple", *ordered(others))),) if others else ()
