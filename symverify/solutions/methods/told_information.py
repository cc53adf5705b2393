"""The lines of a calculation that find an entropy, a divergence or the Fisher information."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import method_rules as rules
from symverify.core.parts import outermost, replaced
from symverify.core.proof import Proof
from symverify.prover import normal_forms
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods
from symverify.solutions.methods.densities import Density, combination, density, logarithm
from symverify.solutions.methods.teller import Teller
from symverify.solutions.methods.working import Working, call, need, shown_chain
from symverify.syntax.tree import ONE, ZERO, Node, all_of, make, substitute, sym


def tell_information(teller: Teller, step: Proof) -> None:
    w = teller.w
    curvature = likelihood_methods.information(w, step)
    if curvature == ZERO:
        teller.steps([own for own in step.premises if own.name not in ("log-density", "score")])
        return
    sought, value = step.statement.args
    means = {part: make("E", part) for part in _random_parts(w, curvature)}
    values = {mean: teller.anew().justify(mean) for mean in means.values()}
    weights = _weights(w, curvature, list(means))
    linear = combination(w, {means.get(part, ONE): c for part, c in weights.items()})
    need(w.are_equal(replaced(linear, values), value))
    w.say("Hence" if means else "It does not depend on the observation, so")
    teller.chain([sought, linear, value], tidied=True)


def tell_entropy(teller: Teller, step: Proof) -> None:
    w, (sought, value) = teller.w, step.statement.args
    need("given" not in sought.ops)
    found = [own for own in step.premises if isinstance(own.rule, rules.Method)]
    variable = teller.subject
    source = found[-1].statement.args[1] if found and found[-1].statement.op == "sim" else variable
    one = density(w, source, w.unused(variable.name.lower(), "x", "u"))
    one = density(w, source, w.unused("k", "j")) if one.discrete else one
    teller.steps(found)
    weights = {f: w.tidy(-c) for f, c in logarithm(w, one.formula, one.x, *one.support).items()}
    family = one.law.node.name if one.law else ""
    if family and family in teller.families:
        w.say("The same calculation for {} gives", variable)
        teller.chain([sought, value])
        return
    teller.families.add(family)
    name = w.unused("p", "g") if one.discrete else make("index", sym("f"), variable)
    meaning = make("eq", sought, make("E", -make("log", call(name, variable))))
    w.say(f"By definition {{}}, where {{}} is the {one.word} of {{}}. Here", meaning, name, variable)
    logged = (-make("log", term) for term in (call(name, one.x), one.formula))
    w.lines(Line(shown_chain(*logged, combination(w, weights)), given=one.support), checked=False)
    _tell_averaged(teller, sought, weights, one, variable, value)


def tell_divergence(teller: Teller, step: Proof) -> None:
    w, (sought, value) = teller.w, step.statement.args
    x, variable = w.unused("x", "k", "u"), sought.args[1] if sought.args[1].op != "law" else w.unused("X", "Y", "Z")
    p, q = (density(w, side, x) for side in sought.args[1:])
    weights = logarithm(w, p.formula / q.formula, x, *p.support)
    names = w.unused("p", "f"), w.unused("q", "g")
    w.say("The two mass functions are" if p.discrete else "The two densities are")
    pairs = zip(names, (p, q), strict=True)
    w.lines(*(Line(w.define(call(name, x), own.formula), given=own.support) for name, own in pairs))
    w.say("The logarithm of their ratio is")
    w.lines(
        Line(make("eq", make("log", call(names[0], x) / call(names[1], x)), combination(w, weights)), given=p.support)
    )
    laws = [make("sim", variable, sought.args[1])] if variable != sought.args[1] else []
    mean = make("E", make("log", call(names[0], variable) / call(names[1], variable)))
    w.say("By definition the divergence is {}" + (", where {}." if laws else "."), mean, *laws)
    w.assume(*laws)
    _tell_averaged(teller, sought, weights, p, variable, value)


def _tell_averaged(
    teller: Teller, sought: Node, weights: dict[Node, Node], one: Density, variable: Node, value: Node
) -> None:
    """The mean of a combination of functions of the variable."""
    w, means, values, simple = teller.w, {}, {}, []
    for function, weight in weights.items():
        mean = make("E", substitute(function, {one.x: variable})) if function != ONE else ONE
        means[mean] = weight
        if function != ONE and one.law is not None and normal_forms.coefficients(function, one.x) is not None:
            values[mean] = w.value(mean)
            simple.append(make("eq", mean, values[mean]))
        elif function != ONE:
            values[mean] = teller.anew().justify(mean)
    if simple:
        is_square = any("pow" in own.ops for own in simple)
        w.say("From the mean and the variance of {}," if is_square else "The mean of {} is", variable)
        w.lines(Line(all_of(simple)))
    total = combination(w, means, values)
    need(w.are_equal(total, value))
    w.say("Hence")
    teller.chain([sought, combination(w, means), total, value], tidied=True)


def _random_parts(w: Working, term: Node) -> list[Node]:
    """The powers of the one observation in a polynomial."""
    entries = list(dict.fromkeys(outermost(term, ("index",))))
    weights = _coefficients(w, term, entries[0]) if entries else []
    return [entries[0] ** k if k > 1 else entries[0] for k, c in enumerate(weights) if k and c != ZERO]


def _coefficients(w: Working, term: Node, entry: Node) -> list[Node]:
    u = w.unused("u")
    return normal_forms.coefficients(replaced(term, {entry: u}), u, w.region()) or []


def _weights(w: Working, term: Node, parts: Sequence[Node]) -> dict[Node, Node]:
    if not parts:
        return {ONE: term}
    entry = next(outermost(term, ("index",)))
    found = _coefficients(w, term, entry)
    return {
        entry**k if k > 1 else entry if k else ONE: w.tidy(c) for k, c in reversed(list(enumerate(found))) if c != ZERO
    }
