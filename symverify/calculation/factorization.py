"""The joint density of some random terms, as a product of the laws that are given. Nothing is taken as independent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, product

from symverify.calculation.iterated_integrals import Cell, stages
from symverify.calculation.joint_densities import Joint, density_name, dummy
from symverify.calculation.recognition import cells_of, named
from symverify.calculation.sample_terms import ancestry, rank_of, summand_of, support_of
from symverify.calculation.stated_laws import Factor, Model, Sample
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, mul
from symverify.core.named_laws import POINT, Law, law_of
from symverify.core.parts import bundled, counting, equalities, free_in, multiplied, replaced
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, ZERO, Node, all_of, make, substitute, sym


def joint(names: Sequence[Node], model: Model, work: Worksheet, taken: Iterable[Node] = ()) -> Joint:
    """Of these atoms and of all that their laws depend on. Its variables are none of those `taken`."""
    factors = _factors(tuple(names), model, work)
    letters: dict[Node, Node] = {}
    for name in (name for factor in factors for name in factor.names):
        letters[name] = dummy(
            name, {*taken, *model.parameters, *letters.values()}, "yzuvwst" if name.op != "sum" else "stuv"
        )
    cells = []
    for choice in product(*(factor.renamed(letters).cells for factor in factors)):
        weight = multiplied([cell.weight for cell in choice])
        cells.append(Cell(tuple(part for cell in choice for part in cell.conditions), weight, tuple(letters.values())))
    discrete = frozenset(letters[name] for factor in factors if factor.discrete for name in factor.names)
    return Joint(tuple(letters), tuple(letters.values()), discrete, tuple(cells))


def _key(name: Node, model: Model) -> Node:
    return sample.head if (sample := model.sample_of(name)) else name


def _factors(names: tuple[Node, ...], model: Model, work: Worksheet) -> list[Factor]:
    """Parents first. Each is the law of its terms given all those before it that matter."""
    for name in reversed(names):
        sample, factor = model.sample_of(name), model.factor_of(name)
        if (law := sample.one if sample else factor) is None:
            raise Obstacle("the law of {} is not given", name)
        own = [x for x in names if (model.sample_of(x) == sample if sample else x in law.names)]
        rest = tuple(x for x in names if x not in own)
        others = {_key(x, model) for x in rest if x not in law.parents}
        if not others or _independent({_key(x, model) for x in own}, others, frozenset(law.parents), model):
            earlier = _factors(tuple(dict.fromkeys((*law.parents, *rest))), model, work)
            return [*earlier, _of_statistics(own, sample, model, work) if sample else law]
    if names:
        raise Obstacle("the joint law of {} is not given", make("tuple", *names))
    return []


def _independent(own: set[Node], others: set[Node], given: frozenset[Node], model: Model) -> bool:
    return any(
        stated.given == given and own <= group and others <= frozenset().union(*stated.groups) - group
        for stated in model.independence
        for group in stated.groups
    )


def _of_statistics(atoms: list[Node], sample: Sample, model: Model, work: Worksheet) -> Factor:
    one, ranks = sample.one, [rank_of(atom) for atom in atoms]
    if all(atom.op == "index" for atom in atoms) and not any(ranks):
        places = [atom.args[1] for atom in atoms]
        work.require(*counting(*places), *(make("ne", *pair) for pair in combinations(places, 2)))
        work.require(*sample.includes(*places))
        choices = product(*(one.renamed({POINT: atom}).cells for atom in atoms))
        cells = [Cell(sum((c.conditions for c in row), ()), make("mul", *(c.weight for c in row))) for row in choices]
        return Factor(tuple(atoms), tuple(cells), one.discrete, None if atoms[1:] else one.law, one.parents)
    inside = work.knowing(*ancestry(model, one.parents))
    if all(ranks) and sample.size != INFINITY:
        return _of_order_statistics(atoms, sample, model, inside)
    sums, entries = ([atom for atom in atoms if (atom.op == "sum") == kind] for kind in (True, False))
    if one.law is not None and one.law.node.name == "Normal" and len(sums) == len(atoms) == 2:
        return _of_normal_sums(sorted(sums, key=lambda atom: atom.size), one.law, sample, inside)
    if len(sums) == 1 and entries and not any(ranks):
        return _with_the_rest(entries, sums[0], sample, model, inside)
    if atoms[1:] or atoms[0].op != "sum":
        raise Obstacle("the joint law of {} was not found", make("tuple", *atoms))
    return _of_sum(atoms[0], sample, model, inside)


def _of_normal_sums(sums: list[Node], law: Law, sample: Sample, work: Worksheet) -> Factor:
    """By Cochran's theorem, the joint law of the sum and the sum of squares."""
    (first, second), n, (mean, variance) = sums, sums[0].args[3], law.node.args
    if [summand_of(atom, sample) for atom in sums] != [POINT, canonical(POINT**2)] or second.args[3] != n:
        raise Obstacle("the joint law of {} was not found", make("tuple", *sums))
    work.require(make("ge", n, 2))
    squares = (second - first**2 / n) / variance
    parts = {first: make("law", n * mean, n * variance, name="Normal"), squares: make("law", n - 1, name="ChiSquared")}
    (a,), (b,) = (cells_of(law_of(own) or law, term) for term, own in parts.items())
    work.show("normal sample", all_of(make("sim", *pair) for pair in parts.items()))
    cell = Cell((make("gt", second, first**2 / n),), a.weight * b.weight / variance)
    return Factor((first, second), (cell,), False, None, sample.one.parents)


def _with_the_rest(entries: list[Node], whole: Node, sample: Sample, model: Model, work: Worksheet) -> Factor:
    """The law of some terms together with the sum: what is left of the sum is independent of them."""
    size, summand = whole.args[3], summand_of(whole, sample)
    work.require(*(make("le", entry.args[1], size) for entry in entries), make("gt", size, len(entries)))
    own = _of_statistics(entries, sample, model, work)
    left = whole.with_args([*whole.args[:3], canonical(size - len(entries))])
    rest = _of_sum(left, sample, model, work.blank())
    value = whole - make("add", 0, *(substitute(summand, {POINT: entry}) for entry in entries))
    if rest.discrete != own.discrete or rest.law is None:
        raise Obstacle("the joint law of {} was not found", make("tuple", *entries, whole))
    work.show("rest of the sum", make("sim", canonical(value), work.tidy(rest.law.node)), bundled(entries))
    counts = (make("in", whole, INTEGERS),) if rest.discrete else ()
    others = [
        Cell((*counts, *(c for c in cell.conditions if c.op != "in")), cell.weight)
        for cell in rest.renamed({left: value}).cells
    ]
    if rest.discrete and not work.knowing(support_of(own)).holds(make("in", value - whole, INTEGERS)):
        raise Obstacle("the joint law of {} was not found", make("tuple", *entries, whole))
    cells = (Cell(a.conditions + b.conditions, a.weight * b.weight) for a, b in product(own.cells, others))
    return Factor((*entries, whole), tuple(cells), own.discrete, None, own.parents)


def _single(sample: Sample, x: Node) -> Joint:
    cells = tuple(cell._replace(terms=(x,)) for cell in sample.one.renamed({POINT: x}).cells)
    return Joint((POINT,), (x,), frozenset([x] if sample.one.discrete else []), cells)


def _of_sum(atom: Node, sample: Sample, model: Model, work: Worksheet) -> Factor:
    summand, law = summand_of(atom, sample), sample.one.law
    x, t, sign = sym("@u"), sym("@v"), 1
    if summand != POINT or law is None:
        for sign in (1, -1):
            changed = _single(sample, x).with_variable(canonical(sign * summand), t, work.blank())
            if (law := named([piece for piece, _ in changed.marginal(t, work.blank())], work)) is not None:
                break
    if law is None or (whole := law.total(atom.args[3])) is None:
        raise Obstacle("the law of {} was not found", atom)
    each = substitute(summand, {POINT: make("index", sample.head, atom.args[1])})
    signed, each = (atom, each) if sign > 0 else (-atom, -each)
    work.show("sum of copies", make("sim", signed, work.tidy(whole.node)), each, law.node)
    return Factor((atom,), cells_of(whole, signed), whole.discrete, whole if sign > 0 else None, sample.one.parents)


def _of_order_statistics(atoms: list[Node], sample: Sample, model: Model, work: Worksheet) -> Factor:
    x = dummy(sample.head, model.parameters | model.letters | free_in(*atoms))
    u = dummy(ONE, model.parameters | model.letters | {x})
    n, own = sample.size, work.apart(x, u).blank()
    found = _single(sample, x).marginal(x, own)
    if len(found) != 1 or atoms[2:] or (atoms[1:] and sample.one.discrete):
        raise Obstacle("the law of {} was not found", make("tuple", *atoms))
    over, density = found[0][0]
    inside = own.under(*over.facts)
    steps = stages(over._replace(x=u, high=x).operator(substitute(density, {x: u})), inside)
    cdf, first = steps[-1], sample.first
    inside.show("distribution of one", equalities(make("P", make("le", first, x)), *steps))
    if atoms[1:] and not own.decides(make("lt", *(rank_of(atom) or ONE for atom in atoms))):
        atoms = atoms[::-1]
    ranks = [ZERO, *(rank_of(atom) or ONE for atom in atoms), canonical(n + 1)]
    own.require(*counting(*ranks[1:-1]), *(make("lt", *pair) for pair in pairwise(ranks)))
    if sample.one.discrete:
        weight = substitute(_extreme_mass(ranks[1], n, cdf, density), {x: atoms[0]})
    else:
        levels = [ZERO, *(substitute(cdf, {x: atom}) for atom in atoms), ONE]
        counts = [canonical(high - low - 1) for low, high in pairwise(ranks)]
        shares = [canonical((b - a) ** k) for (a, b), k in zip(pairwise(levels), counts, strict=True) if k != ZERO]
        ways = own.tidy(make("factorial", n) / mul(*(canonical(make("factorial", k)) for k in counts)))
        weight = make("mul", ways, *shares, *(substitute(density, {x: atom}) for atom in atoms))
    ordering = tuple(make("lt", *pair) for pair in pairwise(atoms))
    cell = Cell(tuple(substitute(fact, {x: atom}) for atom in atoms for fact in over.facts) + ordering, weight)
    points = dict(zip(atoms, (x, u), strict=False))
    shown = own.under(*(replaced(fact, points) for fact in cell.conditions))
    role = "order statistic" if atoms[1:] or ranks[1] not in (ONE, n) else "largest" if ranks[1] == n else "least"
    if role != "order statistic":
        event, share = ("le", cdf) if role == "largest" else ("gt", shown.tidy(1 - cdf))
        shown.show(
            role, equalities(make("P", make(event, atoms[0], x)), make("P", make(event, first, x)) ** n, share**n)
        )
    name = density_name(atoms, list(points.values()), discrete=sample.one.discrete)
    statement = equalities(name, replaced(weight, points), shown.tidy(replaced(weight, points)))
    shown.show(
        role if role == "order statistic" else "masses" if sample.one.discrete else "derivative of cdf", statement
    )
    work.add(own.conclude(rules.OrderStatistic(bundled(atoms)), statement))
    return Factor(tuple(atoms), (cell,), sample.one.discrete, None, sample.one.parents)


def _extreme_mass(rank: Node, n: Node, cdf: Node, mass: Node) -> Node:
    if rank not in (ONE, n):
        raise Obstacle("only the least and the largest term of a discrete sample have a method")
    return cdf**n - (cdf - mass) ** n if rank == n else (1 - cdf + mass) ** n - (1 - cdf) ** n
