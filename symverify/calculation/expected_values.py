"""E, Var, Cov, Corr and P under laws that are given. Each mean is shown to exist: its integral converges absolutely."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import TypeVar

from symverify.budget import share
from symverify.calculation.conditioning import Distribution, Evidence, conditioned, distribution, normalizer, observing
from symverify.calculation.iterated_integrals import KINKS, Cell, total
from symverify.calculation.joint_densities import Joint
from symverify.calculation.sample_terms import Numbers, monomials, standard_form, summand_of
from symverify.calculation.stated_laws import Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import add, canonical, factors, is_whole, mul, split_power
from symverify.core.named_laws import POINT
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities, free_in, replaced, summed
from symverify.elaboration.symbols import has_operator, operands
from symverify.prover.calculus.combinations import polynomial
from symverify.prover.provisos import Unsettled
from symverify.stats.random.compute import compute
from symverify.stats.random.random_monomials import Expander
from symverify.syntax.tree import ONE, Node, make, num, ordered, substitute

T = TypeVar("T")
_WAVES = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "mod"})
_HIGHEST_DEGREE = 4


def first_of(work: Worksheet, *attempts: Callable[[Worksheet], T]) -> T:
    """The result of the first attempt that has one. Only its lines are kept."""
    failures = []
    for attempt in attempts:
        own = work.blank()
        try:
            result = attempt(own)
        except NoMethod as failure:
            failures.append(failure)
            continue
        work.take(own)
        return result
    hopeful = (f for f in failures if isinstance(f, Unsettled) or (isinstance(f, Obstacle) and f.needs is not None))
    raise next(hopeful, failures[0])


def moment(node: Node, model: Model, work: Worksheet, label: Node | None = None) -> Node:
    """The value of one operator, none of whose arguments has another."""
    terms, conditions = operands(node)

    def by_laws(own: Worksheet) -> Node:
        return observing(node, conditions, model, own, lambda seen, w: _moment(node.op, terms, seen, model, w, label))

    by_rules = partial(_by_rules, node, model)
    if not model.laws:
        return by_rules(work)
    if any(law.law is None for law in model.laws):
        return by_laws(work)
    own_first = conditions or label or node.op == "Var" or len(node.free & model.letters) == 1
    is_sum = "sum" in node.ops and not conditions
    return first_of(work, by_laws, by_rules) if own_first and not is_sum else first_of(work, by_rules, by_laws)


def _by_rules(node: Node, model: Model, work: Worksheet) -> Node:
    """By the rules for means, which also know independence and moments that are stated."""
    constants = ordered(free_in(node, *work.facts) - model.letters - model.undescribed)
    facts = (*model.statements, *work.facts, *([make("constant", make("tuple", *constants))] if constants else []))
    found = share(1 / 2, lambda: compute(node, facts))
    if found is None or found.value is None or found.proof is None or has_operator(found.value):
        needs = None if found is None or has_operator(found.undefined or ONE) else found.undefined
        raise Obstacle("no closed form was found for {}", node, needs=needs)
    work.require(*(fact for fact in found.facts if fact not in facts))
    work.add(found.proof)
    return found.value


def _moment(op: str, terms: Sequence[Node], seen: Evidence, model: Model, work: Worksheet, label: Node | None) -> Node:
    own, written = work.blank(), seen.of(op, *map(model.label, terms))
    first, second = terms[0], terms[-1]
    if op in ("E", "P"):
        (value,) = means([make("indicator", first) if op == "P" else first], seen, model, own)
        if label is not None:
            own.show("definition", equalities(label, seen.of(op, *terms), value))
    elif op == "Corr":
        parts = [
            _moment("Cov", terms, seen, model, own, None),
            *(_moment("Var", [t], seen, model, own, None) for t in terms),
        ]
        own.require(*(make("gt", spread, 0) for spread in parts[1:]))
        value = own.tidy(ratio := parts[0] / make("sqrt", parts[1] * parts[2]))
        own.show("correlation", equalities(written, ratio, value))
    elif op == "Var" and not seen.written and (parent := _only_parent(first, model)) is not None:
        inner = [moment(make(kind, make("given", first, parent)), model, own) for kind in ("Var", "E")]
        outer = [moment(make(kind, term), model, own) for kind, term in zip(("E", "Var"), inner, strict=True)]
        value = own.tidy(outer[0] + outer[1])
        own.show(
            "total variance",
            equalities(written, make("E", inner[0]) + make("Var", inner[1]), outer[0] + outer[1], value),
        )
    else:
        is_variance = first == second
        found = means([first, first**2] if is_variance else [first, second, first * second], seen, model, own)
        difference = found[-1] - (found[0] ** 2 if is_variance else found[0] * found[1])
        a, b = (seen.of("E", model.label(term)) for term in (first, second))
        x, y = map(model.label, (first, second))
        formula = seen.of("E", x**2) - a**2 if is_variance else seen.of("E", x * y) - a * b
        value = own.tidy(difference)
        own.show("variance" if is_variance else "covariance", equalities(written, formula, difference, value))
    work.add(own.conclude(rules.Moments(written), make("eq", written, value)))
    return value


def _only_parent(term: Node, model: Model) -> Node | None:
    factor = model.factor_of(term)
    return factor.parents[0] if factor and factor.law and len(factor.parents) == 1 else None


def means(written: Sequence[Node], seen: Evidence, model: Model, work: Worksheet) -> list[Node]:
    """The mean of each term, given the evidence."""
    terms = [replaced(standard_form(term, model, work), dict(seen.values)) for term in written]
    labels = [seen.of("P", t.args[0]) if t.op == "indicator" else seen.of("E", model.label(t)) for t in written]
    atoms = model.atoms(*terms)
    if not atoms and not seen.written:
        return [work.tidy(term) for term in terms]

    def by_one_law(own: Worksheet) -> list[Node]:
        law = distribution(atoms[0], seen, model, own, *terms)
        return [mean(law, atoms[0], term, label, own, seen) for term, label in zip(terms, labels, strict=True)]

    def by_joint_law(own: Worksheet) -> list[Node]:
        whole, inside = conditioned(terms, seen, model, own)
        size = normalizer(whole, seen, inside)
        return [integral(whole, term, label, inside, size) for term, label in zip(terms, labels, strict=True)]

    def by_own_law(own: Worksheet) -> list[Node]:
        first = next(term for term in terms if model.atoms(term))
        plain = [replaced(term, {first: POINT}) for term in terms]
        if first.op == "indicator" or first in atoms or model.atoms(*plain):
            raise NoMethod
        law = distribution(first, seen, model, own, *terms)
        return [mean(law, first, term, label, own, seen) for term, label in zip(terms, labels, strict=True)]

    def by_linearity(own: Worksheet) -> list[Node]:
        return [_by_linearity(term, label, model, own) for term, label in zip(terms, labels, strict=True)]

    factor = model.factor_of(atoms[0]) if atoms else None
    is_marginal = not seen.written and factor is not None and bool(factor.parents or factor.names[1:])
    attempts = [by_joint_law, by_own_law] if atoms else [by_joint_law]
    if len(atoms) == 1 and not is_marginal:
        attempts.insert(0, by_one_law)
    if not seen.written and (atoms[1:] or atoms[0].op == "sum"):
        is_joint = len({model.factor_of(atom) for atom in atoms}) == 1 and factor is not None
        attempts.insert(len(attempts) - 1 if is_joint else 0, by_linearity)
    return first_of(work, *attempts)


def mean(law: Distribution, name: Node, term: Node, label: Node, work: Worksheet, seen: Evidence = Evidence()) -> Node:  # noqa: B008
    """Of a term in the random term of that name: by the moments of a named law, or else by an integral."""
    x, work = law.x, work.apart(law.x)
    body = canonical(replaced(term, {name: x}))
    if law.law is not None and law.law.has_all_moments and (weights := polynomial(body, x)) is not None:
        found = {k: law.law.moment(k) for k, weight in enumerate(weights) if weight != num(0)}
        if None not in found.values() and _is_polynomial(replaced(term, {name: x}), x):
            values = {k: work.tidy(value or ONE) for k, value in found.items()}
            for k in filter(None, values):
                work.show("known moment", make("eq", seen.of("E", canonical(name**k)), values[k]), law.law.node)
            value = work.tidy(add(*(mul(weights[k], canonical(values[k])) for k in values)))
            if body not in (x, canonical(x ** (len(weights) - 1))):
                work.show("linearity", make("eq", label, value))
            return value
    return integral(law.of(name), term, label, work)


def _is_polynomial(node: Node, x: Node) -> bool:
    """As it is written, so that it is defined everywhere."""
    if node.op in ("div", "pow") and x in node.free:
        is_power = node.op == "pow" and is_whole(node.args[1]) and node.args[1].value >= 0
        return (is_power or (node.op == "div" and x not in node.args[1].free)) and _is_polynomial(node.args[0], x)
    return x not in node.free or (
        node.op in ("sym", "add", "neg", "mul") and all(_is_polynomial(a, x) for a in node.args)
    )


def integral(whole: Joint, term: Node, label: Node, work: Worksheet, size: Node = ONE) -> Node:
    """The mean under a density that integrates to `size`."""
    parts = [(cell, value) for cell, value in whole.carrying(term, work) if canonical(value) != num(0)]
    _require_absolute(parts, whole, label, work)
    steps = total(
        [Cell(cell.conditions, value * cell.weight) for cell, value in parts], whole.variables, whole.discrete, work
    )
    value = work.tidy(steps[-1] / size)
    sides = steps if size == ONE else [step / size for step in steps[:1]]
    work.show("sum" if whole.discrete == {*whole.variables} else "integral", equalities(label, *sides, value))
    return value


def _require_absolute(parts: list[tuple[Cell, Node]], whole: Joint, label: Node, work: Worksheet) -> None:
    """A term without waves keeps its sign near each end of a line. In a plane, a finite mean square will do."""

    def is_finite(cell: Cell, value: Node) -> bool:
        with suppress(NoMethod):
            total([Cell(cell.conditions, value * cell.weight)], whole.variables, whole.discrete, work.blank())
            return True
        return False

    def has_sign(cell: Cell, value: Node) -> bool:
        return any(work.knowing(*cell.conditions).holds(make(op, value, 0)) for op in ("ge", "le"))

    for cell, value in parts:
        there = work.knowing(*cell.conditions)
        moving = (p.args[0] for p in value.walk() if p.op == "pow" and not p.args[1].free.isdisjoint(whole.variables))
        is_steady = value.ops.isdisjoint(_WAVES) and all(there.holds(make("ge", base, 0)) for base in moving)
        if (is_steady and not whole.variables[1:]) or has_sign(cell, value) or there.holds(make("le", value**2, 1)):
            continue
        if is_finite(cell, value**2):
            continue
        apart = Expander(lambda node: not node.free.isdisjoint(whole.variables), there.facts)(canonical(value))
        if not all(is_finite(cell, m if has_sign(cell, m) else make("abs", m)) for m in apart):
            raise Obstacle("{} was not shown to exist", label)


def _by_linearity(term: Node, label: Node, model: Model, work: Worksheet) -> Node:
    """Of a polynomial in sums over one sample, or of a sum of terms that each have one atom."""
    numbers = Numbers(model, work)
    plain = numbers.plain(term)
    letters = frozenset(numbers.symbols.values())
    if not all(_is_polynomial(plain, x) for x in letters):
        raise NoMethod
    values = []
    expand = Expander(lambda node: not node.free.isdisjoint(letters), work.facts)
    for monomial, weight in expand(canonical(plain)).items():
        written, atoms = numbers.written(monomial), model.atoms(numbers.written(monomial))
        if atoms and all(atom.op == "sum" for atom in atoms):
            powers = [split_power(part) for part in factors(monomial)]
            value = _of_sums([numbers.written(x) for x, k in powers for _ in range(int(k.value))], model, work)
        elif canonical(plain) == monomial:
            raise NoMethod
        else:
            (value,) = means([written], Evidence(), model, work)
        values.append(value if weight == ONE else weight * value)
    value = work.tidy(make("add", 0, *values))
    work.show("linearity", make("eq", label, value))
    return value


def _of_sums(sums: list[Node], model: Model, work: Worksheet) -> Node:
    """The terms of the product are grouped by which of their subscripts agree, and the groups are independent."""
    sample, n = model.sample_of(sums[0]), sums[0].args[3]
    is_one = all(model.sample_of(other) == sample and other.args[3] == n for other in sums)
    if sample is None or sample.one.parents or not is_one or sums[_HIGHEST_DEGREE:]:
        raise NoMethod
    summands = [substitute(summand_of(other, sample), {POINT: sample.first}) for other in sums]
    groupings = [[canonical(make("mul", *block)) for block in blocks] for blocks in _partitions(summands)]
    wanted = sorted({block for blocks in groupings for block in blocks}, key=lambda block: (block.size, block.key))
    found = dict(zip(wanted, means(wanted, Evidence(), model, work), strict=True))
    ways = [prod((found[block] * (n - k) for k, block in enumerate(blocks)), start=ONE) for blocks in groupings]
    return make("add", 0, *ways)


def _partitions(items: list[Node]) -> Iterator[list[list[Node]]]:
    if not items:
        yield []
        return
    for blocks in _partitions(items[1:]):
        yield [[items[0]], *blocks]
        for i, block in enumerate(blocks):
            yield [*blocks[:i], [items[0], *block], *blocks[i + 1 :]]


def mean_by_terms(law: Distribution, name: Node, term: Node, label: Node, work: Worksheet) -> Node:
    """As `mean`, with a line for the mean of each product in the term."""
    inside = work.apart(law.x).knowing(*law.pieces[0].over.facts)
    parts = monomials(term, inside, law.x) if term.ops.isdisjoint((*KINKS, "floor", "ceil")) else {}

    def apart(own: Worksheet) -> Node:
        if not parts:
            raise NoMethod
        named = {m: substitute(m, {law.x: name}) for m in parts if m != ONE}
        found = {m: mean(law, name, written, make("E", written), own) for m, written in named.items()}
        sides = [_combined(parts, values) for values in ({m: make("E", w) for m, w in named.items()}, found)]
        own.show("collect", equalities(label, *sides, own.tidy(sides[-1])))
        return own.tidy(sides[-1])

    return first_of(work, apart, partial(mean, law, name, substitute(term, {law.x: name}), label))


def _combined(weights: dict[Node, Node], values: dict[Node, Node]) -> Node:
    return summed([c if m == ONE else values[m] if c == ONE else c * values[m] for m, c in weights.items()])
