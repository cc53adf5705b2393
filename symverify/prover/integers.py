"""Integer variables: listing values, and induction."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.core import rules
from symverify.core.algebra import at, canonical, terms
from symverify.core.domain import conditions
from symverify.core.proof import Proof
from symverify.numeric.floats import compile_float
from symverify.prover.conditions import side_conditions
from symverify.prover.extent import extent
from symverify.prover.goal import Goal, Prover
from symverify.prover.normal_forms import factor
from symverify.prover.region import Region
from symverify.prover.sampling import fails_somewhere
from symverify.prover.unknowns_solved import unknowns
from symverify.syntax.tree import INTEGERS, ONE, Node, make, num

_MAX_LISTED = 60


def _ranges(goal: Goal) -> Iterator[tuple[Node, int, int | None]]:
    for n in unknowns([goal.value]):
        if n.op == "sym" and n in goal.region.integers and (floor := goal.region.floor(n)) is not None:
            ceiling = goal.region.floor(goal.about(-n).value)
            yield n, int(floor.value), None if ceiling is None else -int(ceiling.value)


def by_listing(goal: Goal, prove: Prover) -> Proof | None:
    """Take small values one by one: all of them, or those below which the claim fails between the integers."""
    for n, low, high in _ranges(goal):
        last = high if high is not None and high - low < _MAX_LISTED else _last_exception(goal, n, low)
        if last is None:
            continue
        values = map(num, range(low, last + 1))
        subgoals = [Goal(at(goal.value, n, k), goal.op, goal.region.at(n, k), (make("eq", n, k),)) for k in values]
        if last != high:
            subgoals.append(goal.about(goal.value, make("ge", n, last + 1)))
        if proof := goal.follows(rules.CasesOfValue(n, num(last)), subgoals, prove):
            return proof
    return None


def _last_exception(goal: Goal, n: Node, low: int) -> int | None:
    if unknowns([goal.value]) == (n,):
        function = compile_float(goal.value, [n])
        return max(
            (k for k in range(low, low + _MAX_LISTED) for i in range(8) if function([k + i / 8]) < -1e-12), default=None
        )
    relaxed = Region.of(tuple(fact for fact in goal.region.facts if fact != make("in", n, INTEGERS))).given(
        make("ge", n, low)
    )
    failing = [
        k
        for k in range(low, low + 3)
        if fails_somewhere(goal.value, relaxed.given(make("gt", n, k), make("lt", n, k + 1)))
    ]
    return max(failing) if failing and max(failing) < low + 2 else None


def by_induction(goal: Goal, prove: Prover) -> Proof | None:
    """If f(n + 1) >= r f(n) with r >= 0, the sign of f is passed on."""
    f = goal.value
    counters = [(n, extent(goal.region, n, f)) for n in unknowns([f]) if n.op == "sym" and n in goal.region.integers]
    for n, base, end in ((n, span.base, end) for n, span in counters for end in span.lows):
        if not base.is_integer(end.value):
            continue
        low = canonical(end.value + int(end.strict))
        steps = (make("in", n, INTEGERS), make("ge", n, low))
        region, following = base.given(*steps), at(f, n, n + 1)
        if (defined := side_conditions(conditions(f), region)) is None:
            continue
        ratios = [factor(at(term, n, n + 1) / term, region) for term in terms(f) if n in term.free]
        for r in dict.fromkeys([ONE, *ratios[:4]]):
            if (signed := side_conditions((*conditions(r), make(goal.op, r, 0)), region)) is None:
                continue
            start = Goal(at(f, n, low), goal.op, base, (make("eq", n, low),))
            step = Goal(factor(following - r * f, region), "ge", region, steps)
            if proof := goal.follows(rules.Induction(n, low, r, base.facts), [start, step], prove):
                return replace(proof, premises=(proof.premises[0], proof.premises[1].provided(*defined, *signed)))
    return None
