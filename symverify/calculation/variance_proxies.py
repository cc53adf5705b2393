"""Bounds on the generating function of a linear term in variables that are sub-Gaussian or bounded.

Each variable's generating function is at most that of a normal one. A product of such bounds is a bound, so the rules
for means are asked about those normal variables, which are only as independent as the hypotheses say.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.logic import elementary
from symverify.core.named_laws import law_of
from symverify.core.parts import INDEX_LETTERS, ascending, coordinates, free_in, subterms
from symverify.elaboration.symbols import has_operator
from symverify.prover.limits import infinite
from symverify.stats.random.compute import compute
from symverify.syntax.tree import INEQUALITIES, ZERO, Facts, Node, conjuncts, make, ordered, substitute

SUB_GAUSSIAN = "sub-Gaussian"


class Proxy(NamedTuple):
    """E exp(sX) <= exp(s mean + s^2 variance / 2) for all s, where X is the `subject`. `role` says why."""

    subject: Node
    mean: Node
    variance: Node
    role: str


def proxies(claim: Node, letters: frozenset[Node], facts: Facts, work: Worksheet) -> list[Proxy]:
    """One for each of these letters, which are variables or heads of sequences."""
    found = []
    for letter in ordered(letters):
        if (described := next(_described(letter, facts), None)) is None:
            raise Obstacle("{} is not known to be bounded or sub-Gaussian", letter)
        subject, variance, role = described
        work.require(make("gt", variance, 0))
        found.append(Proxy(subject, _mean(subject, role, claim, facts, letters), variance, role))
    return found


def _member(subject: Node, letter: Node) -> Node | None:
    """X or X_i, if the subject is that or a whole sample."""
    if subject.op == "tuple" and "dots" in subject.ops and subject.args[0].args[:1] == (letter,):
        return make("index", letter, ordered(INDEX_LETTERS - subject.free)[0])
    is_any = subject.op == "index" and subject.args[0] == letter and {*subject.args[1:]} <= INDEX_LETTERS
    return subject if subject == letter or (is_any and len(subject.args) == 2) else None


def _described(letter: Node, facts: Facts) -> Iterator[tuple[Node, Node, str]]:
    for fact in facts:
        x = _member(fact.args[0], letter) if fact.op in ("property", "sim") else None
        law = law_of(fact.args[1]) if x is not None and fact.op == "sim" else None
        if x is not None and fact.name == SUB_GAUSSIAN and fact.args[1:]:
            yield x, fact.args[1], "sub-Gaussian"
        elif x is not None and law is not None and law.node.name == "Normal":
            yield x, law.node.args[1], "normal generating function"
        elif x is not None and law is not None:
            points = [point for point, _ in law.atoms]
            ends = law.ends if law.row else (canonical(make("min", *points)), canonical(make("max", *points)))
            if not any(map(infinite, ends)):
                yield x, (ends[1] - ends[0]) ** 2 / 4, "Hoeffding's lemma"
    bounds = [ascending(part) for part in conjuncts(*map(elementary, facts)) if part.op in INEQUALITIES]
    bounds += [pair for x, top in bounds if x.op == "abs" for pair in ((-top, x.args[0]), (x.args[0], top))]
    for low, x in (pair for pair in bounds if _member(pair[1], letter) == pair[1]):
        yield from ((x, (high - low) ** 2 / 4, "Hoeffding's lemma") for y, high in bounds if y == x)


def _mean(x: Node, role: str, claim: Node, facts: Facts, letters: frozenset[Node]) -> Node:
    """A sub-Gaussian variable is centred, unless its mean or its law is spoken of."""
    head = x.args[0] if x.args else x
    means = (part.args[0] for part in subterms(claim, *facts) if part.op == "E")
    is_mentioned = any(head in term.free and is_linear(term, letters) for term in means)
    others = (fact for fact in facts if head in fact.free and fact.op not in ("property", "iid", "indep"))
    if role == "sub-Gaussian" and not is_mentioned and not any(others):
        return ZERO
    found = compute(make("E", x), tuple(fact for fact in facts if fact.op != "property"))
    if found.value is None or has_operator(found.value) or found.value.free & letters:
        raise Obstacle("the mean of {} is not given", x)
    return found.value


def is_linear(node: Node, letters: frozenset[Node]) -> bool:
    if node.free.isdisjoint(letters) or node.op in ("sym", "index"):
        return node.op != "index" or free_in(*node.args[1:]).isdisjoint(letters)
    moving = [arg for arg in node.args if arg.free & letters]
    is_scaled = node.op == "mul" or (node.op in ("div", "sum") and moving[0] == node.args[0])
    return (node.op in ("add", "neg") or (is_scaled and not moving[1:])) and all(is_linear(a, letters) for a in moving)


def _stand_in(proxy: Proxy, facts: Facts) -> Node:
    """A normal law for just those variables that the hypotheses speak of."""
    law = make("law", proxy.mean, proxy.variance, name="Normal")
    stated = (fact for fact in facts if fact.op in ("sim", "property") and "dots" in fact.args[0].ops)
    whole = next((fact for fact in stated if proxy.subject.args[:1] == fact.args[0].args[0].args[:1]), None)
    if whole is None:
        return make("sim", proxy.subject, law)
    return make("sim", whole.args[0], law, name=whole.name if whole.op == "sim" else "")


def generating_bound(term: Node, s: Node, known: list[Proxy], facts: Facts, work: Worksheet) -> Node:
    """An upper bound on E exp(s term), for every real s."""
    letters = frozenset(proxy.subject.args[0] if proxy.subject.args else proxy.subject for proxy in known)
    parameters = free_in(*(node for proxy in known for node in (proxy.mean, proxy.variance)))
    if not is_linear(term, letters) or parameters & letters:
        raise Obstacle("{} is not linear in the random variables", term)
    # A common law is more than is needed, and the stand-ins would have to share it.
    apart = [Node("indep", fact.args[:1]) for fact in facts if fact.op == "iid" or fact.name == "iid"]
    apart = [fact for fact in (*apart, *(f for f in facts if f.op == "indep")) if "given" not in fact.ops]
    laws = [_stand_in(proxy, facts) for proxy in known]
    heads = free_in(*(x.args[0] if x.args else x for f in apart for arg in f.args for x in coordinates(arg)[:1]))
    constants = ordered(free_in(term, s, *parameters, *work.facts) - letters - heads - INDEX_LETTERS | {s})
    hypotheses = (*laws, *apart, *work.facts, make("constant", make("tuple", *constants)))
    found = compute(make("E", make("exp", s * term)), hypotheses)
    for x, mean, variance, role in known:
        own = make("exp", work.tidy(s**2 * variance / 2))
        work.show(role, make("le", make("E", make("exp", s * (x if mean == ZERO else x - mean))), own), x)
    if found.value is None or has_operator(found.value):
        return _by_holder(term, s, known, work)
    work.require(*(fact for fact in found.facts if fact not in hypotheses))
    return found.value


def _by_holder(term: Node, s: Node, known: list[Proxy], work: Worksheet) -> Node:
    """Whatever the dependence, the square roots of the proxies add up."""
    if any(proxy.subject.op != "sym" for proxy in known):
        raise Obstacle("the terms of {} are not known to be independent", term)
    mean = substitute(term, {proxy.subject: proxy.mean for proxy in known})
    scales = (make("abs", derivative(term, proxy.subject)) * make("sqrt", proxy.variance) for proxy in known)
    bound = make("exp", work.tidy(s * mean + s**2 * make("add", 0, *scales) ** 2 / 2))
    work.show("Hölder", make("le", make("E", make("exp", s * term)), bound))
    return bound
