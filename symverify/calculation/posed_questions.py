"""A term to compute or a claim to decide, under hypotheses that give laws."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symverify.calculation import limit_laws
from symverify.calculation.conditioning import Distribution, Evidence, independence, observing
from symverify.calculation.expected_values import first_of
from symverify.calculation.functionals import as_law
from symverify.calculation.generating_functions import law_of_term
from symverify.calculation.proper_laws import require_proper, total_mass
from symverify.calculation.recognition import density_of
from symverify.calculation.sample_terms import Numbers, ancestry, rank_of, standard_form
from symverify.calculation.stated_laws import Factor, Model, read
from symverify.calculation.statistical_terms import Evaluator
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, factors
from symverify.core.domain import conditions
from symverify.core.logic import elementary, involves_infinity
from symverify.core.named_laws import POINT, law_of
from symverify.core.no_method import NoMethod
from symverify.core.parts import (
    ARITHMETIC,
    INDEX_LETTERS,
    NAMES,
    bound_in,
    equalities,
    free_in,
    in_range,
    made_strict,
    outermost,
    replaced,
    subterms,
)
from symverify.core.proof import Proof, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, computed, conditional, proved, undecided
from symverify.elaboration.customary_names import PHI, with_normal_cdf
from symverify.elaboration.law_notation import OF_A_MODEL, head_of, split_given, statement_of
from symverify.elaboration.symbols import OPERATORS, has_operator, operator
from symverify.elaboration.typed_problem import elaborate
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import infinite
from symverify.prover.provisos import Unsettled
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    INFINITY,
    ONE,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    fresh,
    is_formula,
    make,
    num,
    ordered,
    substitute,
    sym,
)

_EXPLICIT = (
    ARITHMETIC | COMPARISONS | CONNECTIVES | {"piecewise", "indicator", "in", "notin", "index", "set", "interval"}
)
_JUMPS = frozenset({"sign", "floor", "ceil", "mod"})
_SETS = ("set", "interval", "union", "setof")
_RANGES = COMPARISONS | {"interval", "neg"}
# Euler's constant, where no hypothesis has the letter and the calculation has given the digamma function.
_EULER = sym("gamma")
_SMALL_SIZES = (2, 3, 5)


class Setting(NamedTuple):
    """The laws, and a sheet with all that is known of the constants. `solved` has the normalizing constants."""

    model: Model
    work: Worksheet
    solved: dict[Node, Node]
    presupposed: Facts


def _undescribed(node: Node, facts: Facts, model: Model) -> frozenset[Node]:
    """The symbols that may be random, and have no law."""
    calls = [part for part in subterms(node) if part.op == "call" and part.args[0].name not in OF_A_MODEL]
    subjects = [x for call in calls for x in head_of(call)[1] or call.args[1:] if call.args[0] != PHI]
    subjects += [*model.definitions.values(), *(part.args[0] for part in subterms(node) if part.op in ("sim", "to"))]
    probe = make("add", *outermost(node, OPERATORS), *(make("E", x) for x in subjects if "given" not in x.ops), 0)
    stated = [make("random", name) for factor in model.factors if factor.law is None for name in factor.names]
    defining = [fact for fact in facts if fact.op in ("eq", "define") and fact.args[0] in model.definitions]
    others = tuple(fact for fact in facts if statement_of(fact) is None and fact not in defining)
    estimates = [part for part in subterms(node) if part.op == "call" and part.args[0].name in OF_A_MODEL]
    probe = replaced(replaced(probe, model.definitions), dict.fromkeys(estimates, ONE))
    # All that is conditioned on would count as random, the constants of a statistic too.
    statistics = [x for part in probe.walk() if part.op == "given" for x in part.args[1:] if x.op not in NAMES]
    statistics = [x for x in statistics if x.free & model.letters and not is_formula(x)]
    probe = make("add", _unconditioned(probe, statistics), *(make("E", x) for x in statistics))
    problem = elaborate(probe, (*stated, *others))
    if problem.has_arrays:
        raise Obstacle("terms with vectors or matrices are not computed")
    return problem.roles.letters - model.letters - bound_in(node)


def _unconditioned(node: Node, dropped: list[Node]) -> Node:
    if node.op != "given":
        return node.map(lambda arg: _unconditioned(arg, dropped))
    kept = [_unconditioned(arg, dropped) for arg in (node.args[0], *(x for x in node.args[1:] if x not in dropped))]
    return node.with_args(kept) if kept[1:] else kept[0]


def _setting(node: Node, facts: Facts) -> Setting:
    facts = conjuncts(*facts)
    try:
        model = read(facts)
        loose = _undescribed(node, facts, model)
    except Obstacle:
        if any(map(statement_of, facts)) or not has_operator(node):
            raise
        model, loose = Model(), _undescribed(node, facts, Model())
    if loose:
        # Only the rules for means can use what is said of these variables.
        loose |= model.letters
        numeric = [fact for fact in facts if fact.free.isdisjoint(loose) and not has_operator(fact)]
        model = Model(statements=[fact for fact in facts if fact not in numeric], undescribed=loose)
        return Setting(model, Worksheet(conjuncts(*map(elementary, numeric))), {}, ())
    random = model.letters | {*model.definitions}
    numeric = [fact for fact in model.rest if fact.free.isdisjoint(random) and not has_operator(fact)]
    work = Worksheet(conjuncts(*map(elementary, numeric)))
    needed = dict.fromkeys(c for c in _presupposed(node, model) if c.free.isdisjoint(random) and not work.holds(c))
    work = work.knowing(*needed)
    solved = _normalizing_constants(model, work)
    if solved:
        model.factors = [factor.renamed(solved) for factor in model.factors]
        model.samples = [sample._replace(one=sample.one.renamed(solved)) for sample in model.samples]
        work = replace(work, facts=tuple(substitute(fact, solved) for fact in work.facts))
    require_proper(model, work)
    for fact in (replaced(fact, solved) for fact in model.rest if fact not in numeric):
        value, numbers = Evaluator(model, is_whole=True).value(fact, work), Numbers(model, work)
        if value.free.isdisjoint(model.letters):
            work = work.knowing(elementary(value))
        elif not work.holds(plain := numbers.plain(value)) and not work.knowing(*numbers.facts()).holds(plain):
            raise Obstacle("the hypothesis {} does not follow from the laws", fact)
    return Setting(model, work, solved, tuple(needed))


def _presupposed(node: Node, model: Model) -> Iterator[Node]:
    """What naming a law says of its parameters, and naming X_i of i."""
    for factor in model.laws:
        yield from factor.law.valid if factor.law else ()
    for part in subterms(node):
        if part.op == "call" and part.args[0].name in ("Fisher", "Score"):
            # The likelihood is smooth only inside the range of its parameters.
            valid = (condition for factor in model.laws if factor.law for condition in factor.law.valid)
            yield from (made_strict(condition) for condition in valid if condition.free & part.free)
        if part.op == "call" and part.args[0].name == "KL":
            laws = filter(None, (law_of(as_law(side)) for side in part.args[1:]))
            yield from (condition for law in laws for condition in law.valid if condition.free <= node.free)
        sample = model.sample_of(part) if part.op == "index" else None
        if sample and sample.size != INFINITY and part.args[1] in INDEX_LETTERS & node.free - sample.size.free:
            yield from in_range(part.args[1], 1, sample.size)


def _normalizing_constants(model: Model, work: Worksheet) -> dict[Node, Node]:
    """The value of each c in a density c g(x) whose integral is not 1 whatever c is."""
    solved: dict[Node, Node] = {}
    for factor in (factor.renamed(solved) for factor in model.factors if factor.law is None and not factor.parents):
        if not factor.is_whole:
            continue
        common = (
            set.intersection(*({*factors(canonical(cell.weight))} for cell in factor.cells)) if factor.cells else set()
        )
        for c in (c for c in ordered(common & model.parameters) if c not in free_in(*_without(factor, c).formulas)):
            steps = total_mass(_without(factor, c), model, work)
            work.require(make("gt", steps[-1], 0))
            solved[c], own = work.tidy(1 / steps[-1]), work.blank()
            own.show("total mass", equalities(ONE, *(c * step for step in steps)))
            own.show("hence", make("eq", c, solved[c]))
            work.add(own.conclude(rules.Normalization(c), make("eq", c, solved[c])))
            break
    return solved


def _without(factor: Factor, c: Node) -> Factor:
    return factor._replace(cells=tuple(cell._replace(weight=canonical(cell.weight / c)) for cell in factor.cells))


def _prepared(node: Node, facts: Facts, setting: Setting) -> Node:
    node = with_normal_cdf(node) if PHI not in free_in(*facts) else node
    return substitute(node, setting.solved) if setting.solved else node


def _answering(ask: Callable[[], Verdict]) -> Verdict:
    """Being stuck is an answer: undecided, with the reason."""
    try:
        return ask()
    except Obstacle as obstacle:
        return Verdict(Status.UNDECIDED, obstacle.reason, undefined=obstacle.needs)
    except Unsettled as doubt:
        return undecided("it was not settled whether {}", doubt.cases[0])
    except NoMethod as obstacle:
        return Verdict(Status.UNDECIDED, obstacle.reason)


def compute(term: Node, facts: Facts, decide: Decider) -> Verdict:
    """The facts of the verdict include what the laws presuppose, and where an estimator exists."""
    return _answering(partial(_computed, term, facts, decide))


def from_densities(term: Node, facts: Facts, decide: Decider) -> Verdict:
    """As `compute`, without the short cut of the rules for means, so that the proof has each integral."""
    return _answering(partial(_computed, term, facts, decide, by_rules=False))


def _computed(term: Node, facts: Facts, decide: Decider, by_rules: bool = True) -> Verdict:
    setting = _setting(term, facts)
    model, work = setting.model, setting.work
    model.statements *= by_rules
    value = Evaluator(model, is_whole=True).value(_prepared(term, facts, setting), work)
    numbers = Numbers(model, work)
    plain, provisos = numbers.plain(value), [numbers.plain(proviso) for proviso in work.provisos]
    there = work.knowing(*numbers.facts(), *provisos)
    if (
        not plain.ops <= _EXPLICIT | {"law", "tuple", "matrix", "define", "call", "P", "given"}
        or plain.free & model.undescribed
    ):
        return undecided("no closed form was found: it comes to {}", value)
    if plain.op != "define" and not plain.ops.isdisjoint(("call", "P")):
        return undecided("no closed form was found: it comes to {}", value)
    if any(not part.bound and part.op not in _RANGES and any(map(infinite, part.args)) for part in plain.walk()):
        return undecided("it comes to {}, which computes with infinity", value)
    if any(part.op in ARITHMETIC and any(arg.op in _SETS for arg in part.args) for part in plain.walk()):
        return undecided("it comes to {}, which computes with a set", value)
    if missing := [c for c in conditions(plain) if not involves_infinity(c) and not there.holds(c)]:
        return conditional("it has a value only if {}", numbers.written(all_of(missing)))
    # This raises InputError if the hypotheses contradict each other.
    if work.facts and decide(work.facts[0], work.facts).status != Status.PROVED:
        return undecided("no values were found that satisfy all the hypotheses")
    value = value if value.op == "define" else numbers.written(there.tidy(plain))
    claim = make("eq", term, value)
    if value.op in ("law", "define") and term.op == "call":
        claim = make("sim", term.args[1], value) if value.op == "law" else make("eq", *value.args)
    proof = work.conclude(rules.Calculation(term), claim)
    return computed(claim.args[1], proof, (*facts, *setting.presupposed, *work.provisos))


def judge(claim: Node, facts: Facts, decide: Decider) -> Verdict:
    """`decide` judges the claim about numbers that is left. It raises InputError if the hypotheses cannot hold."""
    return _answering(partial(_judged, claim, facts, decide))


def _judged(claim: Node, facts: Facts, decide: Decider) -> Verdict:
    setting = _setting(claim, facts)
    model, work, prepared = setting.model, setting.work, _prepared(claim, facts, setting)
    if model.undescribed:
        return undecided("the law of {} is not given", ordered(model.undescribed)[0])
    while prepared.op == "implies" and prepared.args[0].ops <= _EXPLICIT | {"dots"}:
        if not prepared.args[0].free.isdisjoint(model.letters | {*model.definitions}):
            break
        work, prepared = work.under(elementary(prepared.args[0])), prepared.args[1]
    if prepared.op == "eq" and prepared.args[0].op == "call":
        # An estimator that mentions a parameter takes it as known.
        model.known |= prepared.args[1].free
    evaluator = Evaluator(model, is_whole=False, solves_extrema=claim.op in COMPARISONS and "set" not in claim.ops)
    rest = all_of(_reduced(part, evaluator, work) for part in conjuncts(prepared))
    if _EULER in rest.free - free_in(*facts) and "digamma" in rest.ops - claim.ops:
        rest = substitute(rest, {_EULER: -make("digamma", 1)})
    numbers = Numbers(model, work)
    plain, provisos = numbers.plain(rest), [numbers.plain(proviso) for proviso in work.provisos]
    if not plain.ops <= _EXPLICIT | BINDERS | {"derivative", "dots", "tuple"}:
        return undecided("it comes to {}, for which there is no method", rest)
    if work.provisos and claim.op != "eq":
        return undecided("the estimator in it exists only if {}", all_of(work.provisos))
    verdict = decide(plain, conjuncts(*work.facts, *numbers.facts(), *provisos))
    if verdict.status == Status.PROVED and verdict.proof is not None:
        proof = work.conclude(rules.Calculation(claim), claim)
        last = replace(verdict.proof.map(numbers.written), given=work.local)
        if claim.op in ("sim", "to", "eq"):
            return proved(proof.provided(last))
        return proved(replace(proof, premises=(*proof.premises, last)))
    if verdict.status == Status.REFUTED:
        return _refuted(claim, rest, setting._replace(work=work), verdict, decide)
    return verdict.map(numbers.written) if verdict.status == Status.UNDECIDED else undecided("it comes to {}", rest)


def _reduced(claim: Node, evaluator: Evaluator, work: Worksheet) -> Node:
    """A formula about numbers, and about the values of random terms, that holds exactly if the claim does."""
    model = evaluator.model
    if claim.op == "to" and claim.name in ("p", "a.s."):
        term, target = evaluator.random_term(claim.args[0], work), evaluator.value(claim.args[1], work)
        if model.atoms(target) or limit_laws.growing_size(term, model, work) in target.free:
            raise Obstacle("the limit {} is not a constant", target)
        methods = [limit_laws.limit_in_probability, *[limit_laws.limit_in_mean_square] * (claim.name == "p")]
        found = first_of(work, *(lambda own, method=method: [method(term, model, own)] for method in methods))[0]
        return make("eq", found, target)
    if claim.op == "to" and claim.name == "d" and claim.args[1].op == "law":
        found, stated = evaluator.limit_law(claim.args[0], work), claim.args[1].map(lambda x: evaluator.value(x, work))
        moves = model.atoms(stated) or limit_laws.growing_size(claim.args[0], model, work) in stated.free
        if moves or (found.name, len(found.args)) != (stated.name, len(stated.args)):
            raise Obstacle("the limit is {}, which was not compared with {}", found, stated)
        return all_of(map(partial(make, "eq"), found.args, stated.args))
    if claim.op == "propto":
        return _proportional(claim, evaluator, work)
    if claim.op == "indep" and len(claim.args) == 2 and claim.ops.isdisjoint(("given", "tuple")):
        first, second = (evaluator.random_term(side, work) for side in claim.args)
        return independence(first, second, model, work)
    if claim.op == "sim" and not claim.name:
        (term,), given = split_given((evaluator.random_term(claim.args[0], work),))
        stated = claim.args[1].map(lambda x: evaluator.value(x, work))

        def compare(seen: Evidence, own: Worksheet) -> Node:
            return _has_law(law_of_term(term, seen, model, own, stated), stated, own)

        if (
            "tuple" in term.ops
            or not stated.free & model.letters <= free_in(*given)
            or (stated.free & term.free & model.letters and not given)
        ):
            raise Obstacle("{} was not understood", claim)
        return observing(
            operator("tuple", make("tuple", term, *(stated.free - model.letters)), given=given),
            given,
            model,
            work,
            compare,
        )
    value = evaluator.value(claim, work)
    if value.op == "eq" and value.args[0].op == value.args[1].op and value.args[0].op in ("matrix", "tuple"):
        return _entrywise(*value.args)
    return value


def _proportional(claim: Node, evaluator: Evaluator, work: Worksheet) -> Node:
    """A density is a multiple of the other side, as a function of its point, on the range that the hypotheses give."""
    density = claim.args[0]
    points = split_given(density.args[1:])[0] if density.op == "call" and head_of(density)[0] in "fp" else ()
    if len(points) != 1 or (x := points[0]).op != "sym" or not head_of(density)[1]:
        raise Obstacle("it is not clear what varies in {}", claim)
    left, right = (evaluator.value(side, work) for side in claim.args)
    y = fresh(x.name, left, right, *work.facts)
    there = all_of(substitute(fact, {x: y}) for fact in work.facts if x in fact.free)
    same = make("eq", left * substitute(right, {x: y}), substitute(left, {x: y}) * right)
    return make("and", make("ne", right, 0), make("implies", there, same))


def _entrywise(left: Node, right: Node) -> Node:
    if left.op not in ("matrix", "tuple") and right.op not in ("matrix", "tuple"):
        return make("eq", left, right)
    if (left.op, len(left.args)) != (right.op, len(right.args)):
        raise Obstacle("{} and {} do not have one shape", left, right)
    return all_of(map(_entrywise, left.args, right.args))


def _has_law(found: Distribution, stated: Node, work: Worksheet) -> Node:
    """The density or the masses agree wherever the true ones are positive, and so everywhere."""
    law = law_of(stated)
    x = fresh(found.x.name, stated, *work.facts, *(piece.formula for piece in found.pieces), found.x)
    if law is None or (density := density_of(law, x)) is None:
        raise Obstacle("there is no law {} with a density", stated)
    if found.law is not None and (found.law.node.name, len(found.law.node.args)) == (stated.name, len(stated.args)):
        same = all_of(map(partial(make, "eq"), found.law.node.args, stated.args))
        # A discrete law on one point has many parameters.
        if not law.discrete or not any(end.free for end in law.ends) or work.holds(make("gt", *found.law.ends[::-1])):
            return same
        return any_of([same, all_of(make("eq", end, found.law.ends[0]) for end in (*law.ends, found.law.ends[1]))])
    if law.discrete != found.discrete:
        return FALSE
    inside, parts = all_of(Range(x, *law.ends, law.discrete).facts), list(law.valid)
    for over, formula in found.pieces:
        there, value = all_of(over._replace(x=x).facts), substitute(formula, {found.x: x})
        parts.append(make("implies", all_of([there, inside]), make("eq", value, density)))
        parts += [make("implies", there, any_of([inside, make("eq", value, 0)]))] * (inside != TRUE)
    return all_of(parts)


def _refuted(claim: Node, rest: Node, setting: Setting, first: Verdict, decide: Decider) -> Verdict:
    """The counterexample must be a place that can occur, and at which the values are no matter of choice."""
    model, work = setting.model, setting.work
    is_random = bool(rest.free & model.letters)
    open_ = undecided("it comes to {}, and no counterexample was found that is sure to occur", rest)
    if is_random and (claim.op not in ("eq", "le", "ge", "sim", "propto") or _jumps(rest, model)):
        return open_
    verdict = first
    if is_random or work.generic:
        verdict = open_
        for instance, facts in _instances(
            all_of([make("implies", all_of(work.provisos), rest)]) if work.provisos else rest, setting
        ):
            try:
                verdict = decide(instance, conjuncts(*facts, *work.generic))
            except InputError:
                continue
            if verdict.status == Status.REFUTED:
                break
    if verdict.status != Status.REFUTED or (verdict.undefined is not None and is_random):
        return open_
    values = [say("{}:", line.statement) for line in work.lines if line.statement.op in ("eq", "sim", "to")]
    shown: Proof = work.conclude(rules.Calculation(claim), make("iff", claim, rest))
    return replace(verdict, reason=joined([*values[-2:], verdict.reason]), proof=shown)


def _jumps(node: Node, model: Model) -> bool:
    """Whether it may fail for a single value of a variable that has a density, and hold near it."""
    atoms = [x for x in model.letters if any(not law.discrete and x in free_in(*law.names) for law in model.factors)]
    atoms += [sample.head for sample in model.samples if not sample.one.discrete]
    return any(part.op in _JUMPS and not part.free.isdisjoint(atoms) for part in node.walk())


def _off_the_seams(node: Node, moving: frozenset[Node]) -> Iterator[Node]:
    """That no comparison in a case distinction is a tie, so that the same case holds near the point."""
    for part in (part for part in node.walk() if part.op in ("piecewise", "indicator")):
        tests = (test for arg in part.args for test in arg.walk() if test.op in COMPARISONS)
        yield from (make("ne", *test.args) for test in tests if test.free & moving)


def _instances(rest: Node, setting: Setting) -> Iterator[tuple[Node, Facts]]:
    """With small samples written out, and with each variable at a place where its density is positive."""
    model, work = setting.model, setting.work
    rest = standard_form(rest, model, work)
    samples = [sample for sample in model.samples if sample.head in rest.free]
    if any(
        sample.size == INFINITY
        or model.factor_of(sample.head) in {model.factor_of(x) for x in model.atoms(rest)} - {None}
        for sample in samples
    ):
        return
    sizes = free_in(*(sample.size for sample in samples))
    for size in _SMALL_SIZES if sizes else (1,):
        counts = dict.fromkeys(sizes, num(size))
        node, facts = substitute(rest, counts), [substitute(fact, counts) for fact in work.facts]
        factors = []
        for sample in samples:
            last = canonical(substitute(sample.size, counts)).value
            entries = [sym(f"{sample.head.name}_{i}") for i in range(1, int(last) + 1)]
            factors += [sample.one.renamed({POINT: entry, **counts}) for entry in entries]
            node = _written_out(node, sample.head, entries)
        names = [x for x in model.letters if x in node.free] + [x for factor in factors for x in factor.parents]
        factors += [
            factor
            for factor in model.factors
            if free_in(*factor.names) & free_in(*names, *ancestry(model, tuple(names)))
        ]
        for factor in factors:
            facts.append(any_of(all_of([*cell.conditions, make("gt", cell.weight, 0)]) for cell in factor.cells))
        drawn = free_in(*(x for factor in factors if not factor.discrete for x in factor.names))
        facts += (made_strict(condition) for condition in conditions(node) if condition.free & drawn)
        facts += _off_the_seams(node, drawn)
        yield node, (*facts, *(make("eq", *pair) for pair in counts.items()))


def _written_out(node: Node, head: Node, entries: list[Node]) -> Node:
    if node.op == "sum" and head in node.free:
        body, i, _, last = node.args
        terms = (substitute(body, {make("index", head, i): entry}) for entry in entries[: int(canonical(last).value)])
        return make("add", 0, *terms)
    if node.op != "index" or node.args[0] != head:
        return node.map(lambda arg: _written_out(arg, head, entries))
    place = rank_of(node) or canonical(node.args[1])
    if place.op != "num" or not 1 <= place.value <= len(entries) or (rank_of(node) and 1 < place.value < len(entries)):
        raise Obstacle("no counterexample was found")
    return make("min" if place == ONE else "max", *entries) if rank_of(node) else entries[int(place.value) - 1]
