"""An event as a range of one variable, or as a region of the plane."""

from symverify.core.algebra import canonical, terms
from symverify.core.proof import Phrase, framed, joined, say
from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.blocks import listed
from symverify.solutions.methods.densities import density, model_of
from symverify.solutions.methods.evaluations import range_of, value_of
from symverify.solutions.methods.variations import ends_of
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.syntax.tree import INEQUALITIES, Node, make, ordered, substitute


def is_double(term: Node) -> bool:
    """Whether it is a double integral, or a sum of them."""
    return all(part.op == "integral" == part.args[0].op for part in terms(term))


def described(w: Working, term: Node) -> Phrase:
    """The words that lead to a double integral."""
    parts = [listed(w.bounds(map(w.tidy, (*range_of(part), *range_of(part.args[0]))))) for part in terms(term)]
    if not parts[1:]:
        return framed("The event is the region where ", parts[0], ". Integrate the joint density over it:")
    where = joined((joined(parts[:-1], "; one where "), parts[-1]), "; and one where ")
    return framed("Split the event into parts: one where ", where, ". Integrate the joint density over each:")


def as_bound(w: Working, event: Node, x: Node, *given: Node) -> Node:
    """An inequality about numbers, solved for x."""
    need(event.op in INEQUALITIES)
    for root in candidate_zeros(canonical(event.args[0] - event.args[1]), x, w.region(*given)):
        for side in "lg":
            bound = make(side + event.op[1], x, w.tidy(root, *given))
            if w.holds(make("iff", event, bound), *given):
                return bound
    raise Inapplicable


def conditioned(w: Working, probability: Node, value: Node) -> tuple[Phrase, list[Node]]:
    """For two independent variables: the words, and the integral of the probability given one of them."""
    event = w.expanded(probability.args[0])
    variables = [x for x in ordered(event.free) if w.law(x)]
    need(len(variables) == 2 and w.holds(make("indep", *variables)))
    for inner, outer in (variables, variables[::-1]):
        with w.optionally():
            x, y = w.unused(inner.name.lower(), "s"), w.unused(outer.name.lower(), "r")
            one, other = density(w, inner, x), density(w, outer, y)
            bound = as_bound(w, substitute(event, {inner: x, outer: y}), x, *one.support, *other.support)
            chance = make("P", substitute(bound, {x: inner}))
            known = w.value(chance, *other.support)
            need(known.ops.isdisjoint(("piecewise", "min", "max")) and y in known.free)
            ends = ends_of(y, other.support)
            steps = [make("integral", w.product(part, other.formula), y, *ends) for part in (chance, known)]
            need(w.are_equal(value_of(w, steps[1]), value))
            words = "Given {}, the event {} is {}, which by independence has the probability {}."
            shown = (make("eq", outer, y), event, chance.args[0], known, outer)
            lead = say(words + " Integrate this against the density of {}:", *shown)
            parts = terms(normal_forms.expand(steps[1].args[0], w.region(*other.support)))
            return lead, [
                *steps,
                steps[1].with_args((w.sum(*sorted(map(w.tidy, parts), key=lambda part: part.op == "neg")), y, *ends)),
            ]
    raise Inapplicable


def solved_event(w: Working, probability: Node, operator: Node) -> Node:
    """The probability that the one variable lies between the ends of the integral."""
    model = model_of(w)
    atoms = [x for x in probability.free if model.factor_of(x)]
    need(operator.op == "integral" and len(atoms) == 1)
    (variable,), (x, low, high) = atoms, operator.args[1:]
    ends = {canonical(side) for fact in density(w, variable, x).support for side in fact.args}
    bounds = [
        make(op, variable, w.tidy(end))
        for op, end in (("ge", low), ("le", high))
        if canonical(end) not in ends and not infinite(end)
    ]
    need(bounds)
    return make("P", w.bounds(bounds)[0])
