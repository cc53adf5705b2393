"""What holds almost surely, beyond the range of each law."""

from collections.abc import Iterator

from symverify.core.algebra import canonical
from symverify.core.logic import slack
from symverify.core.parts import outermost
from symverify.elaboration.symbols import OPERATORS, has_operator
from symverify.prover.conditions import evident
from symverify.prover.unknowns_solved import affine
from symverify.stats.random.expectation import Expectations
from symverify.syntax.tree import BINDERS, COMPARISONS, INFINITY, Node, make, ordered, substitute

_CONTINUOUS = {"le", "ge", "eq", "num", "sym", "add", "neg", "mul", "abs", "min", "max", "exp"}


def nonzero_terms(claim: Node, engine: Expectations) -> Iterator[Node]:
    """A term that is affine in a variable with a density, which is independent of the rest of it, is not 0."""
    model, facts = engine.model, engine.scope.facts
    hidden = {part for outer in outermost(claim, OPERATORS | BINDERS) for part in outer.walk()}
    variables = ordered(x for x in model.variables(claim) if model.law(x))[:6]
    terms = [slack(part) if part.op in COMPARISONS else part for part in claim.walk() if part not in hidden]
    terms += [x - y for x in variables for y in variables if x.key < y.key]
    for term in dict.fromkeys(canonical(term) for term in terms if not has_operator(term)):
        for x in model.variables(term).intersection(variables):
            law, others = model.law(x), model.variables(term) - {x}
            if law is None or law.discrete or (line := affine(term, x)) is None or model.variables(line[0]):
                continue
            is_free = others <= model.given(x) or model.are_independent(frozenset([x]), others, facts)
            if is_free and all(evident(c, facts) for c in (make("ne", line[0], 0), *model.within_range(x))):
                yield make("ne", term, 0)
                break


def on_supports(engine: Expectations) -> Iterator[Node]:
    """A closed condition on independent variables holds for any values of their supports.

    So one of them may be put at an end of its range, or at the value of a copy of it.
    """
    model = engine.model
    for fact in model.sure:
        variables = model.variables(fact)
        if fact.op not in ("le", "ge", "eq") or not fact.ops <= _CONTINUOUS or any(x.args for x in variables):
            continue
        for x in ordered(variables):
            if model.given(x) or not model.are_independent(frozenset([x]), variables - {x}, engine.scope.facts):
                continue
            law = model.law(x)
            ends = [end for end in law.ends if INFINITY not in end.walk()] if law and not law.discrete else []
            copies = [y for y in ordered(variables - {x}) if model.copies.get(y, y) == model.copies.get(x, x)]
            yield from (substitute(fact, {x: value}) for value in (*ends, *copies))
