"""Whether some laws meet the hypotheses. From hypotheses that none meet, anything would follow."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from symverify.budget import memo, within
from symverify.core.algebra import canonical
from symverify.core.parts import free_in, subterms
from symverify.core.proof import Phrase
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.symbols import has_operator, position
from symverify.prover.consistency import is_explicit, is_met
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.model import Model, Variables
from symverify.stats.random.stated import expectations_under
from symverify.stats.random.witness import Search
from symverify.syntax.tree import COMPARISONS, INFINITY, Facts, Node, any_of, make, ordered, substitute

_SECONDS = (0.4, 1.5)
_DECLARATIONS = ("sim", "iid", "indep", "random", "constant")
_MOST_CUTS = 6


class _Search(Search):
    def __init__(self, never: Node, engine: Expectations) -> None:
        super().__init__(never, (), engine, allowed=True)
        # A name such as sigma_X may mean more than is stated. That rules out a counterexample, but not a model.
        self.is_possible = not engine.model.unread

    def solve(self) -> Verdict | None:
        """A model need not be shown, so Z3's word will do where its numbers have no short form."""
        found = Verdict(Status.REFUTED, Phrase())
        return self._first(lambda candidate: found if is_met(candidate.facts) else None, 2)


_STAGES = (_Search.glance, _Search.solve, _Search.probe, _Search.scour)


def has_model(model: Model, claim: Node) -> bool:
    """Of the hypotheses that were read, and that a law can be tested against."""
    if not model.stated and not model.sure:
        return True
    tested = (fact for fact in model.hypotheses if fact.op in (*_DECLARATIONS, "subset") or is_explicit(fact))
    # What is said of all pairs of entries may hold for two, and fail for as many as the claim has.
    coupled = any(stated.indices[1:] for stated in model.stated)
    entries = [x for x in ordered(model.variables(claim)) if coupled and (i := position(x)) and i.op == "num"]
    never = any_of(make("gt", make("P", make("lt", x, x)), 0) for x in entries)
    return _refutes(never, tuple(fact for fact in tested if fact not in model.unread), model.random)


@memo
def _refutes(never: Node, facts: Facts, random: Variables) -> bool:
    """Any model of the hypotheses is a counterexample to what is never true."""
    engine = expectations_under(never, facts := _without_definitions(facts, random), random)
    model = engine.model
    if not model.sure and all(_is_finiteness(stated.formula) and not model.laws for stated in model.stated):
        return True
    engines = list(_engines(engine, never))
    waiting = [partial(_finds, stage, never, each) for stage in _STAGES for each in engines]
    # A stage that was cut short, perhaps only by a busy machine, starts afresh with more time.
    for seconds in _SECONDS:
        unfinished = []
        for attempt in waiting:
            if found := within(seconds, attempt):
                return True
            unfinished += [attempt] if found is None else []
        waiting = unfinished
    return False


def _finds(stage: Callable[[_Search], Verdict | None], never: Node, engine: Expectations) -> bool:
    return stage(_Search(never, engine)) is not None


def _is_finiteness(formula: Node) -> bool:
    """That a moment exists, as every moment of a finite law does."""
    return formula.op == "lt" and formula.args[1] == INFINITY


def _without_definitions(facts: Facts, random: Variables) -> Facts:
    """Y = g(X) is met by putting it in, if Y has no law or independence of its own."""
    declared = free_in(*(fact for fact in facts if fact.op in _DECLARATIONS[:3]))
    for fact in facts:
        for y, value in (fact.args, fact.args[::-1]) if fact.op == "eq" and not has_operator(fact) else ():
            if y in random and y not in declared | value.free:
                rest = (other for other in facts if other is not fact and other != make("random", y))
                return _without_definitions(tuple(substitute(other, {y: value}) for other in rest), random)
    return facts


def _engines(engine: Expectations, never: Node) -> Iterator[Expectations]:
    """The hypotheses as they are, and then in forms that the small laws of the search can meet."""
    yield engine
    model = engine.model
    if grids := tuple(_grids(model)):
        yield expectations_under(never, model.hypotheses + grids, model.random)
    if _strains_a_law(model):
        yield expectations_under(never, tuple(_with_moments_for_laws(engine)), model.random)


def _grids(model: Model) -> Iterator[Node]:
    """A variable that is only compared with numbers need take one value at each and one in each gap."""
    cuts: dict[Node, set[Node]] = {}
    for part in subterms(*(stated.formula for stated in model.stated)):
        lawless = part.op in COMPARISONS and part.args[0] in model.random and not model.law(part.args[0])
        if lawless and (cut := canonical(part.args[1])).op == "num":
            cuts.setdefault(part.args[0], set()).add(cut)
    for x, found in cuts.items():
        points = sorted(cut.value for cut in found)
        gaps = [points[0] - 1, *((a + b) / 2 for a, b in pairwise(points)), points[-1] + 1]
        if 1 < len(points) <= _MOST_CUTS:
            yield make("in", x, make("set", *sorted(points + gaps)))


def _strains_a_law(model: Model) -> bool:
    """The search draws named laws independently, and cannot see that a density gives no mass to a point."""
    formulas = (*model.sure, *(stated.formula for stated in model.stated))
    for formula in formulas:
        variables = model.variables(formula)
        laws = [law for x in variables if (law := model.law(x))]
        if laws and (len(variables) > 1 or (formula.op == "ne" and not any(law.discrete for law in laws))):
            return True
    return False


def _with_moments_for_laws(engine: Expectations) -> Iterator[Node]:
    """Only the mean, the variance and the range of each named law. A deeper contradiction goes unseen."""
    model = engine.model
    for fact in model.hypotheses:
        x = fact.args[0] if fact.op == "sim" else fact
        if (law := model.law(x)) is None or model.given(x):
            yield fact
            continue
        yield from [make("in", x, make("set", *dict(law.atoms)))] if law.atoms else law.support(x)
        moments = (make(op, x) for op in ("E", "Var"))
        yield from (make("eq", moment, value) for moment in moments if (value := engine.quietly(moment)) is not None)
