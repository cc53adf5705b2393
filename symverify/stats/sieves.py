"""Sieves: approximation against estimation error, the oracle benchmark, and its rate."""

from dataclasses import dataclass, replace

from symverify.core import class_rules as rules
from symverify.core.algebra import canonical
from symverify.core.logic import negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, computed
from symverify.elaboration.typed_problem import elaborate
from symverify.elaboration.variation import INDEX
from symverify.prover.limits import leading_term
from symverify.prover.provisos import Provisos
from symverify.prover.real_claims import decide_real
from symverify.risk.case_verdicts import question
from symverify.stats import rates
from symverify.stats.finite import HYPOTHESIS, RISK
from symverify.stats.indexed import Formulas, Found, Indexed, Listed, answer, finite, worked
from symverify.stats.rates.moving_symbols import COUNTING, holds_eventually
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import TRUE, Facts, Node, conjuncts, make, num, substitute, sym

SIZE = sym("m")
APPROXIMATION, ESTIMATION = make("index", sym("A"), SIZE), make("index", sym("U"), SIZE)
TOTAL = APPROXIMATION + ESTIMATION


@question
def total(sieve: Indexed, size: Node) -> Verdict:
    errors = TOTAL.map(lambda error: sieve.at(error, size))
    return answer(sieve, worked(sieve, substitute(TOTAL, {SIZE: size}), errors, rules.TotalError()))


@question
def benchmark(sieve: Indexed) -> Verdict:
    return answer(sieve, sieve.least(TOTAL))


@question
def oracle(sieve: Indexed) -> Verdict:
    return answer(sieve, sieve.lowest(TOTAL))


def _in_the_end(term: Node, facts: Facts) -> Node:
    """The branch that holds for all large n."""
    if term.op == "setof" and term.condition.op != "const":
        raise NoMethod("the best size has no closed form")
    if term.op != "piecewise":
        return term.map(lambda arg: _in_the_end(arg, facts))
    for value, condition in branches_of(term):
        if condition == TRUE or holds_eventually(condition, facts):
            return _in_the_end(value, facts)
        if not holds_eventually(negation(condition), facts):
            break
    raise NoMethod("the answer for large n depends on the constants: say more about them")


def _require_allowed(sieve: Formulas, size: Node) -> None:
    """The assumptions on m must in the end admit this size, and the next whole one."""
    limits = [bound for bound in sieve.domain if substitute(bound, {SIZE: INDEX}) not in COUNTING]
    ends = [substitute(bound, {SIZE: size + step}) for bound in limits for step in (0, 1)]
    if not all(holds_eventually(end, sieve.facts) for end in ends):
        raise NoMethod("the best real size {} was not shown to meet the assumptions on m", size)


def _relaxed(sieve: Indexed) -> tuple[Found, Found]:
    """The best real size for large n, and the total there."""
    if not isinstance(sieve, Formulas) or INDEX not in sieve.problem(TOTAL).risk.free:
        raise InputError("this needs errors that are formulas in m and n")
    for edge in (make("gt", SIZE, 0), make("ge", SIZE, 1)):
        real = replace(sieve, domain=(edge,))
        sizes = real.lowest(TOTAL)
        if (members := _in_the_end(sizes.value, sieve.facts)).op == "set" and len(members.args) == 1:
            _require_allowed(sieve, members.args[0])
            least = real.least(TOTAL)
            return Found(members.args[0], sizes.proof), least._replace(value=_in_the_end(least.value, sieve.facts))
    raise NoMethod("no single real size is best for large n")


@question
def best_size(sieve: Indexed) -> Verdict:
    return answer(sieve, _relaxed(sieve)[0], sym("m^*"))


@question
def rate(sieve: Indexed) -> Verdict:
    """No whole size beats the best real one, and rounding that one up costs at most a constant factor."""
    size, least = _relaxed(sieve)
    assert isinstance(sieve, Formulas)
    try:
        constant, order = map(canonical, leading_term(finite(least), INDEX, given := Provisos(sieve.facts)))
        given.require(make("gt", constant, 0))
    except NoMethod:
        raise NoMethod("the order of {} was not found", least.value) from None
    rounded = make("index", SIZE, INDEX)
    near = make("eq", rounded, size.value + make("order", 1, name="O"))
    errors = substitute(sieve.problem(TOTAL).risk, {SIZE: rounded})
    facts = (*sieve.facts, near, make("ge", rounded, 1))
    upper = rates.decide(elaborate(make("eq", errors, make("order", order, name="O")), facts))
    if upper.proof is None:
        raise NoMethod("a whole size near {} was not shown to do as well", size.value)
    claim = make("eq", make("inf", TOTAL, SIZE, sieve.range), make("order", order, name="O"))
    proof = by(rules.RoundedSize(size.value), claim, size.proof, least.proof, replace(upper.proof, given=(near,)))
    return computed(order, proof.provided(*given.steps, *given.plain), sieve.data)


@dataclass(frozen=True, slots=True)
class Nested:
    """Class m is the part of the ambient class where condition m holds. Sizes count from 1."""

    ambient: Indexed
    classes: tuple[Node, ...]

    def condition(self, size: Node) -> Node:
        if size not in map(num, range(1, len(self.classes) + 1)):
            raise InputError(f"the classes are numbered 1 to {len(self.classes)}, so there is no class {plain(size)}")
        return self.classes[int(size.value) - 1]

    def check(self) -> None:
        for size, (small, large) in enumerate(zip(self.classes, self.classes[1:], strict=False), 1):
            if isinstance(self.ambient, Listed):
                status = Status.PROVED if set(small.args[1].args) <= set(large.args[1].args) else Status.REFUTED
            else:
                status = decide_real(large, (*self.ambient.facts, *self.ambient.domain, *conjuncts(small))).status
            if status is Status.REFUTED:
                raise InputError(f"the classes are not nested: class {size} is not inside class {size + 1}")

    def approximation(self, size: Node) -> Found:
        inside, best = self.ambient.least(RISK, self.condition(size)), self.ambient.least(RISK)
        name = substitute(APPROXIMATION, {SIZE: size})
        return worked(self.ambient, name, finite(inside) - finite(best), rules.ApproximationError(), inside, best)

    def estimation(self, size: Node, member: Node) -> Found:
        inside = self.ambient.least(RISK, self.condition(size))
        name = substitute(RISK, {HYPOTHESIS: member}) - make("inf", RISK, self.ambient.variable, self.condition(size))
        risk = self.ambient.at(RISK, member, self.condition(size))
        return worked(self.ambient, name, risk - finite(inside), rules.EstimationError(), inside)


@question
def approximation(nested: Nested, size: Node) -> Verdict:
    nested.check()
    return answer(nested.ambient, nested.approximation(size))


@question
def estimation(nested: Nested, size: Node, member: Node) -> Verdict:
    return answer(nested.ambient, nested.estimation(size, member))


@question
def decomposition(nested: Nested, size: Node, member: Node) -> Verdict:
    """The excess risk, as the sum of the two errors."""
    parts = nested.approximation(size), nested.estimation(size, member)
    name = substitute(RISK, {HYPOTHESIS: member}) - sym("R^*")
    rule = rules.ErrorDecomposition()
    return answer(nested.ambient, worked(nested.ambient, name, parts[0].value + parts[1].value, rule, *parts))
