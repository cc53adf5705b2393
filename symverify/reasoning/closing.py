"""The end of a proof: the normal form, the signs of the atoms, and the scalar prover on what is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symverify.budget import share, within
from symverify.core import rules
from symverify.core.algebra import factors, split_power, terms
from symverify.core.parts import NAMES, free_in, subterms
from symverify.core.proof import Proof, all_proved, by
from symverify.core.reasoning_rules import Assumption, Combination, EarlierResult, Expansion, Presumption
from symverify.core.status import Status
from symverify.elaboration.symbols import family
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import is_zero
from symverify.prover.prove import prove
from symverify.prover.region import ALLOWED, NEGATIVE, Region
from symverify.prover.sampling import is_violated
from symverify.prover.smt import is_algebraic
from symverify.reasoning.contexts import Context, is_scalar, unknowns
from symverify.reasoning.goals import EASY, Attempt, Citing, Goal, Knowledge, Solver, goal_of
from symverify.reasoning.monomials import COLUMN, kind, parts
from symverify.reasoning.written_form import with_letters, written
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INFINITY, TRUE, ZERO, Facts, Node, conjuncts, make, ordered, substitute

_THEORIES = frozenset({"Cov", "word", "trace", "det", "inverse", "entry", "derivative", "gradient", "grad"})
_THEORIES |= {"sum_over", "product_over", "integral_over", "limit", "matrix"}
_MOST_QUESTIONS, _MOST_EQUATIONS, _ENGINE_SECONDS = 3, 3, 0.15
_SAMPLES = 24
_CLOSING_SECONDS, _SEARCH_SECONDS = 0.03, 0.25


def at_sight(goal: Goal, _: Knowledge) -> Proof | None:
    formula, context = goal.formula, goal.context
    if formula == TRUE:
        return by(rules.Algebra(), formula)
    if formula.op == "finite":
        return by(Presumption(), make("lt", formula.args[0], INFINITY))
    if formula in context.assumed:
        return by(Assumption(), formula)
    if goal.is_comparison and not context.signs(goal.value) & ~ALLOWED[formula.op]:
        return by(rules.Signs(), formula)
    if not goal.is_comparison and context.shows(formula):
        return by(rules.Signs(), formula)
    return None


def is_false(goal: Goal) -> bool:
    """Whether the signs alone show that it fails everywhere."""
    return goal.is_comparison and not kind(goal.value) and not goal.context.signs(goal.value) & ALLOWED[goal.formula.op]


def by_algebra(goal: Goal, knowledge: Knowledge) -> Proof | None:
    """As it stands, and multiplied out."""
    if not goal.is_comparison:
        return _scalar(goal.formula, goal.context) if is_scalar(goal.formula) and goal.formula.op != "and" else None
    whole = goal_of(goal.formula, goal.context, True)
    if whole.formula != goal.formula and (found := at_sight(whole, knowledge)) is not None:
        return by(Expansion(), goal.formula, found)
    for each in (each for each in dict.fromkeys((whole.formula, goal.formula)) if each.args):
        if not has_stray(each, goal.context) and (found := _scalar(each, goal.context)) is not None:
            return found if each == goal.formula else by(Expansion(), goal.formula, found)
    return None


def has_stray(comparison: Node, context: Context, facts: Facts = ()) -> bool:
    """Whether a term can spoil the comparison by an unknown that stands nowhere else, and that nothing bounds."""
    found = {term: unknowns(term) for term in terms(comparison.args[0])}
    counts = Counter(x for own in found.values() for x in own)
    told = context.bounded.union(*map(unknowns, facts))
    for term in found:
        for base, exponent in map(split_power, factors(term)):
            is_free = counts[base] == 1 and base not in told and exponent.value > 0
            is_free = is_free and all(fact.args == (base, ZERO) for fact in context.about(base))
            if is_free and (comparison.op == "eq" or context.signs(term) & NEGATIVE):
                return True
    return False


def _scalar(formula: Node, context: Context, facts: Facts = ()) -> Proof | None:
    abstract = context.abstract(formula.args[0]) if formula.op == "eq" else None
    if abstract is not None and kind(formula.args[0]):
        return by(rules.Algebra(), formula) if is_zero(abstract, Region.of(())) else None
    region = context.region(formula, *facts)
    region = region.given(*map(context.abstract, facts)) if facts else region
    claim = context.abstract(formula)
    found = within(_CLOSING_SECONDS, partial(evident, claim, region))
    return found and found.map(context.concrete)


def by_search(goal: Goal, _: Knowledge) -> Iterator[Attempt]:
    """The scalar prover's costlier methods, where Z3 has not seen the whole and samples give hope."""
    context = goal.context
    if not goal.is_comparison or kind(goal.value) or is_algebraic(claim := context.abstract(goal.formula)):
        return
    if not has_stray(goal.formula, context) and not is_violated(
        claim, region := context.region(goal.formula), _SAMPLES
    ):
        search = partial(within, _SEARCH_SECONDS, partial(prove, claim, region, rounds=2))
        yield Attempt(0.45, lambda _: (found := share(1 / 3, search)) and found.map(context.concrete))


def together(goal: Goal, cited: list[Citing], solve: Solver) -> Proof | None:
    """A proof from some of these comparisons, none of which can be spared."""
    if has_stray(goal.formula, goal.context, tuple(citing.statement for citing in cited)):
        return None
    needed = {citing: proofs for citing in cited if (proofs := all_proved(map(solve, citing.conditions))) is not None}
    facts = tuple(citing.statement for citing in needed)
    if not facts or (found := _scalar(goal.formula, goal.context, facts)) is None:
        return None
    for fact in reversed(facts) if len(facts) > 1 else ():
        fewer = tuple(other for other in facts if other != fact)
        if (proof := _scalar(goal.formula, goal.context, fewer)) is not None:
            found, facts = proof, fewer
    used = [citing.proof(goal.context, *proofs) for citing, proofs in needed.items() if citing.statement in facts]
    return by(Combination(), goal.formula, *used, replace(found, given=facts + found.given))


def by_engine(goal: Goal, knowledge: Knowledge) -> Iterator[Attempt]:
    """What is left may lie within one theory: of laws, of matrices, of sums and integrals."""
    is_new = goal.context is not knowledge.root or goal.formula != goal.context.form()(knowledge.claim)
    has_laws = "E" in goal.value.ops and any(fact.op in ("sim", "iid", "indep") for fact in knowledge.hypotheses)
    has_theory = has_laws or not goal.value.ops.isdisjoint(_THEORIES)
    has_theory = has_theory and (goal.formula.op == "eq" or goal.value.ops.isdisjoint(("sup", "call", "holds")))
    if is_new and has_theory and not goal.expands and not _has_lone_symbol(goal.value, knowledge):
        yield Attempt(0.8, lambda _: _decided(goal, knowledge))


def by_matrix_equations(goal: Goal, knowledge: Knowledge) -> Iterator[Attempt]:
    """An earlier equation for a product, such as D X = 0, may be needed in the middle of a longer one."""
    if goal.formula.op != "eq" or goal.expands or "array" not in goal.value.ops:
        return
    form = knowledge.root.form()
    lines = [
        Citing(clause, clause.formula, (), goal.context, ())
        for clause in knowledge.clauses
        if clause.formula.op == "eq" and not clause.variables and not clause.conditions
        if any(isinstance(source, EarlierResult) for source in clause.sources) and "scope" not in clause.formula.ops
        if any(_is_product(form(side)) and side.free <= goal.value.free for side in clause.formula.args)
        if (formula := goal_of(clause.formula, knowledge.root, True).formula).args and formula != goal.formula
    ]

    def proof(_: Solver) -> Proof | None:
        for chosen in dict.fromkeys((*((line,) for line in lines[:_MOST_EQUATIONS]), (*lines[:_MOST_EQUATIONS],))):
            if found := _decided(goal, knowledge, tuple(line.statement for line in chosen)):
                return by(Combination(), goal.formula, *(line.proof(goal.context) for line in chosen), found)
        return None

    yield from [Attempt(EASY, proof)] * (bool(lines) and goal.context is knowledge.root)


def _is_product(value: Node) -> bool:
    return bool(kind(value)) and any(x.op == "word" for x in parts(value))


def _has_lone_symbol(value: Node, knowledge: Knowledge) -> bool:
    """One that stands just once, and in no hypothesis, can seldom drop out."""
    counts = Counter(x for x in value.walk() if x.op == "sym")
    return any(counts[x] == 1 for x in value.free - free_in(*knowledge.hypotheses) if x.name[0] != "$")


def _decided(goal: Goal, knowledge: Knowledge, equations: Facts = ()) -> Proof | None:
    if knowledge.questions >= _MOST_QUESTIONS + bool(equations) * _MOST_EQUATIONS:
        return None
    knowledge.questions += 1
    sorts = goal.context.sorts
    local = goal.context.almost_surely().beyond(knowledge.root)
    # The smaller question must not be read with other sorts.
    arrays = {x.args[0]: x.name for x in goal.value.walk() if x.op == "array" and x.args[0].op in NAMES}
    shapes = [
        make("in", x, Node("text", name="vector" if shape == COLUMN else "matrix")) for x, shape in arrays.items()
    ]
    names = dict.fromkeys(x for x in goal.value.walk() if x.op in NAMES and family(x) in sorts.random)
    declared = [x for x in (*shapes, *(make("random", x) for x in names)) if not any(y.name[0] == "@" for y in x.free)]
    letters = with_letters(goal.formula, *local, *knowledge.hypotheses)
    claim, *facts = (substitute(x, letters) for x in (goal.formula, *local, *declared, *equations))
    found = asked(claim, (*knowledge.hypotheses, *facts), knowledge)
    return found and by(rules.Rearrangement(), goal.formula, found, given=equations)


def asked(claim: Node, facts: Facts, knowledge: Knowledge) -> Proof | None:
    """The proof that one theory gives. It is granted that means are finite, and that what is inverted can be."""
    inverted = {x.args[0] for x in subterms(claim, *facts) if x.op == "inverse"}
    facts += tuple(make("has", x, name="invertible") for x in ordered(inverted) if x.free <= claim.free)
    claim, *stated = (written(x, knowledge.root.sorts.marks) for x in (claim, *facts))
    granted: Facts = ()
    for _ in range(2):
        try:
            found = share(
                1 / 2, partial(within, _ENGINE_SECONDS, partial(knowledge.decide, claim, (*stated, *granted)))
            )
        except InputError:
            return None
        if found is None or found.status is not Status.UNDECIDED or found.undefined is None:
            break
        granted = tuple(x for x in conjuncts(found.undefined) if x.op == "lt" and x.args[1] == INFINITY)
    if found is None or found.proof is None or found.status is not Status.PROVED:
        return None
    return found.proof.provided(*(by(Presumption(), x) for x in granted))
