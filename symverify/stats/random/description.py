"""What is known of a law, said of one variable or of a sample, with every other symbol a constant."""

from collections.abc import Callable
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

    def about(self, x: Node) -> Facts:
        return tuple(substitute(fact, {VARIABLE: x}) for fact in self.facts)

    def of_variable(self, x: Node, *terms: Node) -> Facts:
        return (*(self.about(x) or (make("random", x),)), *_constants(x, *self.facts, *terms))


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

    def hypotheses(self, *terms: Node) -> Facts:
        members, facts = make("tuple", self.entry(ONE), Node("dots"), self.entry(self.size)), self.description.facts
        named = tuple(make("sim", members, fact.args[1], name="iid") for fact in facts if fact.op == "sim")
        stated = named or (make("iid", members), *self.description.about(self.entry(ONE)))
        return (*stated, *_constants(self.name, *facts, *terms))


def size_of(n: Node) -> Node:
    """The hypothesis that n is the size of a sample."""
    size = canonical(n)
    if size.op != "sym" and not (is_whole(size) and size.value >= 1):
        raise InputError("the size of a sample is a symbol or a positive whole number")
    return make("in", size, NATURALS)


def _constants(x: Node, *nodes: Node) -> Facts:
    others = free_in(*nodes) - {x, VARIABLE}
    return (make("constant", make("tuple", *ordered(others))),) if others else ()
