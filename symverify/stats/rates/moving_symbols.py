"""What moves as n tends to infinity, and what the hypotheses say of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.functions import TABLE
from symverify.core.logic import elementary, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import counting, free_in, subterms
from symverify.elaboration.randomness import is_estimate, may_be_variable
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX, Motion, variation
from symverify.prover.limits import eventually, infinite
from symverify.prover.provisos import Provisos
from symverify.stats.rates.statements import Rate, as_arrow, is_asymptotic, rate_of
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    INFINITY,
    OPERATIONS,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    substitute,
)

_ARITHMETIC = {*OPERATIONS, "piecewise", "indicator", "in", "interval"}
_TRANSPARENT = _ARITHMETIC | set(TABLE) | COMPARISONS | CONNECTIVES
_DECLARATIONS = ("sim", "iid", "indep", "random")
_ONE_SIDED = {"#1^{+}": (1,), "#1^{-}": (-1,)}
COUNTING = counting(INDEX)


@dataclass(frozen=True)
class Setting:
    """`facts` hold for all large n, and `rates` are the asymptotic hypotheses.

    A symbol is fixed unless it is `moving`. One that is only `suspected` to move is a sequence in a proof, and it rules
    out any counterexample, as an `unread` hypothesis does.
    """

    facts: Facts
    rates: tuple[Rate, ...] = ()
    moving: frozenset[Node] = frozenset({INDEX})
    random: frozenset[Node] = frozenset()
    suspected: frozenset[Node] = frozenset()
    unread: Facts = ()

    def varies(self, node: Node) -> bool:
        """With n, or by chance. A sum whose range is not written may well run to n."""
        if not node.free.isdisjoint(self.moving) or not node.ops.isdisjoint(("sum_over", "product_over")):
            return True
        if node.op in OPERATORS or node.free.isdisjoint(self.random):
            return False
        return not has_operator(node) or any(map(self.varies, node.args))

    def sequences(self, node: Node) -> list[Node]:
        """The largest parts that vary and are no formula in n."""
        return list(dict.fromkeys(self._sequences(node)))

    def _sequences(self, node: Node) -> Iterator[Node]:
        if node == INDEX or not self.varies(node):
            return
        if node.op not in _TRANSPARENT:
            yield node
            return
        for arg in node.args:
            yield from self._sequences(arg)

    @cached_property
    def scalar(self) -> Facts:
        """The hypotheses that the methods for real numbers can read."""
        return tuple(fact for fact in self.facts if fact.op in _TRANSPARENT or fact.op == "notin")

    @cached_property
    def explicit(self) -> Facts:
        return tuple(fact for fact in self.scalar if not self.sequences(fact))

    @cached_property
    def mentioned(self) -> frozenset[Node]:
        return frozenset(part for fact in self.facts for part in canonical(fact).walk())

    @cached_property
    def by_chance(self) -> bool:
        return any(map(_probabilistic, self.facts))


def _probabilistic(fact: Node) -> bool:
    return has_operator(fact) or not fact.ops.isdisjoint(_DECLARATIONS)


class Approach(NamedTuple):
    """A question in which n tends to infinity. `path` gives the claim's own variable in n, if it has another."""

    claim: Node
    facts: Facts
    path: tuple[tuple[Node, Node], ...] = ()


def approaches(claim: Node, facts: Facts) -> list[Approach]:
    """One, or one for each side if a hypothesis such as `h -> 0` names the variable."""
    arrows = [fact for fact in facts if fact.op == "to" and not fact.name and fact.args[0].op == "sym"]
    question, *hypotheses = map(as_arrow, (claim, *facts))
    if all(INDEX not in formula.free for formula in (question, *hypotheses)):
        if len(arrows) == 1 and arrows[0].args[1].op != "law":
            return list(_sides(arrows[0], claim, tuple(fact for fact in facts if fact not in arrows)))
        if question.args[0].free and not any(map(is_asymptotic, hypotheses)) and not any(map(_probabilistic, facts)):
            raise NoMethod(r"Say what tends where, by a hypothesis such as x \to 0, or index the sequences by n.")
    if any(arrow.args[0] == INDEX and arrow.args[1] != INFINITY for arrow in arrows):
        raise NoMethod("The index n can only tend to infinity.")
    return [Approach(claim, conjuncts(*(fact for fact in facts if fact != make("to", INDEX, INFINITY)), *COUNTING))]


def _sides(arrow: Node, claim: Node, facts: Facts) -> Iterator[Approach]:
    x, point = arrow.args
    steps = _ONE_SIDED.get(point.name, ()) if point.op == "opaque" else (1, -1)
    point = point.args[0] if len(steps) == 1 else point
    for path in [infinite(point) * INDEX] if infinite(point) else [point + step / INDEX for step in steps]:
        along = {x: canonical(path)}
        moved = tuple(substitute(fact, along) for fact in facts)
        if not any(holds_eventually(negation(fact), ()) for fact in moved):
            yield Approach(substitute(claim, along), (*moved, make("ge", INDEX, 1)), tuple(along.items()))


def holds_eventually(formula: Node, facts: Facts) -> bool:
    """For a formula in n and constants."""
    try:
        return not is_asymptotic(formula) and eventually(formula, INDEX, Provisos(facts))
    except NoMethod:
        return False


def setting_of(claim: Node, facts: Facts) -> Setting:
    stated = [fact for fact in facts if is_asymptotic(as_arrow(fact))]
    plain = tuple(fact for fact in facts if fact not in stated)
    indexed = {p.args[0] for p in subterms(claim, *facts) if p.op == "index"}
    estimates = frozenset(filter(is_estimate, free_in(claim, *facts)))
    random = elaborate(TRUE, plain).roles.letters - {INDEX}
    found = variation(Motion(INDEX, claim, "limit"), facts, random)
    moving, suspected = estimates | found.symbols | {INDEX}, (estimates - indexed) | found.perhaps
    setting = Setting(plain, (), moving, random, suspected)
    rates = {fact: _hypothesis(fact, setting) for fact in stated}
    setting = replace(
        setting, rates=tuple(filter(None, rates.values())), unread=tuple(f for f in stated if not rates[f])
    )
    for fact in plain:
        if fact.free == {INDEX} and not _lets_n_grow(fact):
            raise NoMethod("The hypothesis {} does not hold for all large n.", fact)
    return setting


def _lets_n_grow(fact: Node) -> bool:
    return all(part in COUNTING or holds_eventually(part, ()) for part in conjuncts(elementary(fact)))


def _hypothesis(fact: Node, setting: Setting) -> Rate | None:
    """A limit in distribution is a law or a constant, and a limit does not move."""
    if fact.op == "to" and not setting.moving.isdisjoint(fact.args[1].free):
        return None
    if fact.op == "to" and fact.name == "d" and fact.args[1].op != "law":
        if (law := law_of_symbol(fact.args[1], setting.facts)) is not None:
            return rate_of(fact.with_args([fact.args[0], law]))
        if any(may_be_variable(x) or x in setting.random for x in fact.args[1].free):
            return None
    return rate_of(fact)


def law_of_symbol(variable: Node, facts: Facts) -> Node | None:
    laws = (fact.args[1] for fact in facts if fact.op == "sim" and fact.args[0] == variable)
    return next((law for law in laws if law.op == "law"), None)
