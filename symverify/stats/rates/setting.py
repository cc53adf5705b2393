"""What moves as n tends to infinity, and what the hypotheses say of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.functions import TABLE
from symverify.core.logic import elementary, negation
from symverify.core.parts import counting, free_in, subterms
from symverify.elaboration.symbols import OPERATORS, has_operator, letter
from symverify.prover.limits import eventually, infinite
from symverify.prover.provisos import NoMethod, Provisos
from symverify.stats.random.roles import roles_of
from symverify.stats.rates.statements import INDEX, Rate, as_arrow, is_asymptotic, rate_of
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    INFINITY,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    substitute,
    sym,
)

_ARITHMETIC = {"add", "neg", "mul", "div", "pow", "piecewise", "indicator", "in", "interval"}
_TRANSPARENT = _ARITHMETIC | set(TABLE) | COMPARISONS | CONNECTIVES
_DECLARATIONS = ("sim", "iid", "indep", "random")
_ESTIMATE = re.compile(r"\\(hat|bar|tilde)\b")
_OFTEN_CONSTANT = re.compile(r"(?!(var)?epsilon|xi|zeta|[u-z](?![a-z]))[a-z]")
_ONE_SIDED = {"#1^{+}": (1,), "#1^{-}": (-1,)}
COUNTING = counting(INDEX)


class Unclear(Exception):
    """It cannot be told what tends where. The arguments are a template and its terms, as for `say`."""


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
            raise Unclear(r"Say what tends where, by a hypothesis such as x \to 0, or index the sequences by n.")
    if any(arrow.args[0] == INDEX and arrow.args[1] != INFINITY for arrow in arrows):
        raise Unclear("The index n can only tend to infinity.")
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
    symbols = free_in(claim, *facts)
    estimates = frozenset(x for x in symbols if _ESTIMATE.match(x.name))
    indexed = {part.args[0] for part in subterms(claim, *facts) if part.op == "index"}
    setting = Setting(plain, (), estimates | {INDEX}, _random(plain), estimates - indexed)
    rates = {fact: _hypothesis(fact, setting) for fact in stated}
    setting = replace(
        setting, rates=tuple(filter(None, rates.values())), unread=tuple(f for f in stated if not rates[f])
    )
    for rate in setting.rates:
        setting = _tied(setting, rate.formula.args[0], certain=True)
    for fact in plain:
        if fact.free != {INDEX} and INDEX in _unlisted(fact).free:
            setting = _tied(setting, _subject(fact), certain=fact.op in ("eq", "sim"))
        elif fact.free == {INDEX} and not _lets_n_grow(fact):
            raise Unclear("The hypothesis {} does not hold for all large n.", fact)
    return setting


def _lets_n_grow(fact: Node) -> bool:
    return all(part in COUNTING or holds_eventually(part, ()) for part in conjuncts(elementary(fact)))


def _subject(fact: Node) -> Node:
    """What a hypothesis is about. `S = X_1 + ... + X_n` is about S, whereas the mu of `E X_n = mu` is a constant."""
    if fact.op == "eq" and not has_operator(fact):
        (left, right), names = fact.args, fact.free - {INDEX}
        return left if left in names else right if right in names and left.op != "index" else fact
    return fact.args[0] if fact.op == "sim" else fact


def _random(facts: Facts) -> frozenset[Node]:
    if not any(map(_probabilistic, facts)):
        return frozenset()
    roles = roles_of(TRUE, facts)
    return frozenset(sym(letter(family)) for family in roles.random | roles.doubtful) - {INDEX}


def _hypothesis(fact: Node, setting: Setting) -> Rate | None:
    """A limit in distribution is a law or a constant, and a limit does not move."""
    if fact.op == "to" and not setting.moving.isdisjoint(fact.args[1].free):
        return None
    if fact.op == "to" and fact.name == "d" and fact.args[1].op != "law":
        if (law := law_of_symbol(fact.args[1], setting.facts)) is not None:
            return rate_of(fact.with_args([fact.args[0], law]))
        if not all(_OFTEN_CONSTANT.match(x.name) and x not in setting.random for x in fact.args[1].free):
            return None
    return rate_of(fact)


def law_of_symbol(variable: Node, facts: Facts) -> Node | None:
    laws = (fact.args[1] for fact in facts if fact.op == "sim" and fact.args[0] == variable)
    return next((law for law in laws if law.op == "law"), None)


def _unlisted(fact: Node) -> Node:
    """Without the n that only counts the members of a sample."""
    if fact.op in ("tuple", "set") and "dots" in fact.ops:
        return _unlisted(fact.args[0])
    return _unlisted(fact.args[0]) if fact.op == "forall" else fact.map(_unlisted)


def _tied(setting: Setting, subject: Node, *, certain: bool) -> Setting:
    """A hypothesis on how something depends on n makes it a sequence, though it is written without its index."""
    subject = _unlisted(subject.args[0] if subject.op == "limit" else subject)
    if any(part != INDEX and not part.free.isdisjoint(setting.moving) for part in _named(subject)):
        return setting
    symbols = (subject.free & setting.random) or (subject.free - {INDEX})
    suspected = frozenset() if certain and len(symbols) == 1 else symbols
    return replace(setting, moving=setting.moving | symbols, suspected=setting.suspected | suspected)


def _named(node: Node) -> Iterator[Node]:
    return (part for part in node.walk() if part.op in ("sym", "index", "call") or part.bound)
