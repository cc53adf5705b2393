"""Counterexamples from laws that move with n. A term whose kurtosis is bounded is as large as its second moment."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from symverify.core.algebra import canonical
from symverify.core.named_laws import law_of
from symverify.core.parts import before_bar, equations, free_in
from symverify.core.proof import joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.variation import INDEX
from symverify.numeric.evaluate import holds
from symverify.prover.limits import limit
from symverify.stats.random.compute import compute
from symverify.stats.rates.known_expansions import Rules
from symverify.stats.rates.moving_symbols import Setting, holds_eventually
from symverify.stats.rates.statements import Rate
from symverify.stats.rates.witnesses import examples
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, make, substitute

_MOST_EXAMPLES = 3


def by_moments(rate: Rate, setting: Setting) -> Verdict | None:
    """By Paley and Zygmund, such a term exceeds half its root mean square with a probability that stays positive."""
    setting = replace(setting, facts=tuple(fact for fact in setting.facts if fact.op != "constant"))
    chance = tuple(fact for fact in setting.facts if not fact.free.isdisjoint(setting.random))
    is_given = all(known.formula.free.isdisjoint(setting.random) for known in setting.rates) and not setting.unread
    if rate.law or rate.diverges or len(rate.bounds) != 1 or not is_given or (laws := _with_laws(chance)) is None:
        return None
    valid = [c for fact in laws if fact.op == "sim" and (law := law_of(fact.args[1])) for c in law.valid]
    others = [fact for fact in (*setting.facts, *valid) if fact.free.isdisjoint(setting.random)]
    rules = Rules(replace(setting, facts=tuple(others), moving=setting.moving - setting.random, random=frozenset()))
    for values in islice(examples(rules), _MOST_EXAMPLES):
        rest = free_in(rate.formula, *laws) - setting.random - setting.moving - free_in(*values)
        values |= {x: ONE for x in rest if x.name not in tuple("ijk")}
        facts = tuple(substitute(fact, values) for fact in (*laws, *others) if fact in laws or fact.free == {INDEX})
        term = substitute(rate.term / rate.bounds[0].scale, values)
        second, fourth = (_mean(term**order, facts) for order in (2, 4))
        if second is None or fourth is None or (kurtosis := _end(fourth / second**2)) in (None, INFINITY):
            continue
        size = _end(second)
        if kurtosis and size and (size == INFINITY or (rate.bounds[0].small and holds(make("gt", size, 0)))):
            chosen = [(fact.args[0], substitute(fact.args[1], values)) for fact in laws if fact not in chance]
            lead = [say("With {},", make("sim", *pair)) for pair in chosen] + [
                say("With {},", equations(values.items()))
            ] * bool(values)
            template = "the mean square of {} is {}, which tends to {}, and its kurtosis stays bounded."
            reason = joined([*lead, say(template, term, second, size)])
            return Verdict(Status.REFUTED, reason, witness=(*chosen, *values.items()))
    return None


def _with_laws(facts: Facts) -> Facts | None:
    """The hypotheses, if they are laws, or definitions by them. A mean and a variance are those of a normal law."""
    moments = {fact.args[0]: fact.args[1] for fact in facts if fact.op == "eq" and fact.args[0].op in ("E", "Var")}
    subjects = [before_bar(fact.args[0]) for fact in facts if fact.op == "sim"]
    normal = list(_normal_laws(moments))
    subjects += [fact.args[0] for fact in normal]
    rest = [fact for fact in facts if fact.args[0] not in moments]
    subjects += [fact.args[0] for fact in rest if fact.op == "eq" and fact.args[0].op == "sym"]
    heads = [x.free - {INDEX} for x in subjects]
    if len(moments) != 2 * len(normal) or sum(map(len, heads)) != len(frozenset().union(*heads)):
        return None
    is_law = (fact.op in ("iid", "indep") or (fact.op in ("sim", "eq") and not has_operator(fact)) for fact in rest)
    is_defined = all(fact.args[0].op == "sym" for fact in rest if fact.op == "eq")
    return (*rest, *normal) if all(is_law) and is_defined else None


def _normal_laws(moments: dict[Node, Node]) -> Iterator[Node]:
    for moment, mean in moments.items():
        if moment.op == "E" and (x := moment.args[0]).op in ("sym", "index") and make("Var", x) in moments:
            yield make("sim", x, make("law", mean, moments[make("Var", x)], name="Normal"))


def _mean(term: Node, facts: Facts) -> Node | None:
    verdict = compute(make("E", term), facts)
    if verdict.value is None or not verdict.value.free <= {INDEX}:
        return None
    presupposed = [fact for fact in verdict.facts if fact not in facts and fact.op != "in"]
    return verdict.value if all(holds_eventually(fact, ()) for fact in presupposed) else None


def _end(term: Node) -> Node | None:
    found = limit(term, INDEX, INFINITY, "", ())
    return None if found is None else canonical(found.value)
