"""Statistics of a sample, written in its order statistics and in sums of single products."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symverify.calculation.iterated_integrals import is_null
from symverify.calculation.stated_laws import Factor, Model, Sample
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import add, canonical, mul
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.logic import negation
from symverify.core.named_laws import POINT
from symverify.core.parts import counting, replaced
from symverify.elaboration.sample_notation import with_samples_spelt_out
from symverify.prover.calculus.written import standard
from symverify.stats.random.random_monomials import Expander
from symverify.syntax.tree import INTEGERS, ONE, ZERO, Facts, Node, all_of, any_of, conjuncts, fresh, make, substitute


def order_statistic(sample: Sample, rank: Node) -> Node:
    return make("index", sample.head, make("opaque", canonical(rank), name="(#1)"))


def rank_of(atom: Node) -> Node | None:
    """k, if the atom is the order statistic X_(k)."""
    return canonical(atom.args[1].args[0]) if atom.op == "index" and atom.args[1].name == "(#1)" else None


def total_of(sample: Sample, monomial: Node, size: Node) -> Node:
    """The sum of a term in POINT over the first so many observations."""
    i = fresh("i", monomial, size)
    return make("sum", substitute(monomial, {POINT: make("index", sample.head, i)}), i, 1, size)


def summand_of(atom: Node, sample: Sample) -> Node:
    """What is added up, in POINT."""
    return substitute(atom.args[0], {make("index", sample.head, atom.args[1]): POINT})


def support_of(factor: Factor) -> Node:
    """That the random terms lie in one of the cells."""
    return any_of(all_of(cell.conditions) for cell in factor.cells)


def ancestry(model: Model, names: tuple[Node, ...]) -> Facts:
    """What is almost surely true of these variables and of those on which their laws depend."""
    factors = dict.fromkeys(filter(None, map(model.factor_of, names)))
    return tuple(fact for factor in factors for fact in (*ancestry(model, factor.parents), support_of(factor)))


def within(sample: Sample, model: Model, work: Worksheet) -> Worksheet:
    """With POINT for any one observation."""
    return work.knowing(*ancestry(model, sample.one.parents), support_of(sample.one))


def monomials(term: Node, work: Worksheet, x: Node = POINT) -> dict[Node, Node]:
    """The term as a sum of products in x, each with its coefficient."""
    return Expander(lambda node: x in node.free, work.facts)(canonical(term))


def standard_form(node: Node, model: Model, work: Worksheet) -> Node:
    """The same term, whose random parts are atoms."""
    if node.free.isdisjoint(sample.head for sample in model.samples):
        return node
    if (rank := rank_of(node)) is not None:
        return node.with_args([node.args[0], node.args[1].with_args([rank])])
    if node.op in ("opaque", "max_over", "min_over", "sum_over"):
        node = with_samples_spelt_out(node, tuple(model.statements))[0]
    if node.op in ("max_over", "min_over"):
        return _extreme(node, model, work)
    if node.op == "product" and (sample := model.sample_of(Node("sum", node.args))):
        if within(sample, model, work).holds(make("gt", summand_of(node, sample), 0)):
            return make("exp", standard_form(make("sum", make("log", node.args[0]), *node.args[1:]), model, work))
        return node
    node = node.map(lambda arg: standard_form(arg, model, work))
    if node.op != "sum" or (sample := model.sample_of(node)) is None:
        return node
    body, size = summand_of(node, sample), canonical(node.args[3])
    if node.args[1] in body.free or canonical(node.args[2]) != ONE or model.atoms(size):
        raise Obstacle("{} is not a sum of like terms over the sample", node)
    work.require(*counting(size), *sample.includes(size))
    _require_defined(node, body, sample, within(sample, model, work))
    others = Numbers(model, work)
    body = replaced(body, {atom: others.symbol(atom) for atom in model.atoms(body)})
    found = monomials(body, within(sample, model, work).knowing(*others.facts()))
    parts = {others.written(monomial): others.written(weight) for monomial, weight in found.items()}
    if any(model.atoms(monomial) for monomial in parts):
        raise Obstacle("{} is not a sum of like terms over the sample", node)
    return add(*[mul(c, size if m == ONE else total_of(sample, m, size)) for m, c in parts.items()])


def _require_defined(total: Node, summand: Node, sample: Sample, inside: Worksheet) -> None:
    """Algebra may cancel a hole of the summand, on which the law has mass."""
    discrete = frozenset([POINT] if sample.one.discrete else [])
    for condition in conditions(summand):
        if POINT in condition.free and not inside.holds(condition):
            holes = [part for cell in sample.one.cells for part in cell.restricted(negation(condition))]
            if not is_null(holes, [POINT], discrete, inside.apart(POINT)):
                raise Obstacle("{} was not shown to be defined almost surely", total)


def _extreme(node: Node, model: Model, work: Worksheet) -> Node:
    """A monotone function of the observations is largest at one end of them, and so is a convex one."""
    body, i, condition = node.args
    over = standard(make("sum_over", body, i, condition))
    sample = model.sample_of(over) if over.op == "sum" else None
    if sample is None or i in (each := summand_of(over, sample)).free or model.atoms(each):
        raise Obstacle("there is no method for {}", node)
    if tuple(map(canonical, over.args[2:])) != (ONE, sample.size):
        raise Obstacle("{} is not taken over the whole sample", node)
    least, largest = (substitute(each, {POINT: order_statistic(sample, rank)}) for rank in (ONE, sample.size))
    if sign := _direction(each, sample, within(sample, model, work), "e"):
        return largest if (sign > 0) == (node.op == "max_over") else least
    if node.op == "max_over" and each.op == "abs" and POINT not in canonical(derivative(each.args[0], POINT)).free:
        return make("max", least, largest)
    raise Obstacle("there is no method for {}", node)


def _direction(function: Node, sample: Sample, inside: Worksheet, strictness: str) -> int:
    """1 or -1 if it was shown to rise or to fall with the observation, strictly for "t" and weakly for "e"."""
    if function == POINT or len(sample.one.cells) != 1:
        return int(function == POINT)
    # Between two values of a discrete law the function has to be smooth too.
    between = replace(inside, facts=tuple(fact for fact in inside.facts if fact != make("in", POINT, INTEGERS)))
    if not all(map(between.holds, smoothness(function, POINT))):
        return 0
    deriv = derivative(function, POINT)
    return next((sign for sign in (1, -1) if between.holds(make("g" + strictness, sign * deriv, 0))), 0)


class Numbers:
    """Symbols for random terms, with what is almost surely true of them, so that they can be treated as numbers."""

    def __init__(self, model: Model, work: Worksheet) -> None:
        self.model, self.work = model, work
        self.symbols: dict[Node, Node] = {}

    def symbol(self, term: Node) -> Node:
        if term not in self.symbols:
            self.symbols[term] = term if term.op == "sym" else fresh("@s", *self.work.facts, *self.symbols.values())
        return self.symbols[term]

    def plain(self, node: Node) -> Node:
        node = standard_form(node, self.model, self.work)
        return replaced(node, {atom: self.symbol(atom) for atom in self.atoms(node)})

    def atoms(self, node: Node) -> Iterator[Node]:
        """Also under an extremum, or another binder whose variable is not random."""
        if node.bound and node.op != "sum":
            yield from (atom for arg in node.args for atom in self.atoms(arg) if atom not in node.bound)
        elif node.op != "index" and not self.model.sample_of(node) and node.args:
            yield from (atom for arg in node.args for atom in self.atoms(arg))
        else:
            yield from self.model.atoms(node)

    def written(self, node: Node) -> Node:
        return replaced(node, {x: term for term, x in self.symbols.items()})

    def facts(self, unknown: frozenset[Node] = frozenset()) -> Facts:
        """None of them mentions an unknown parameter."""
        found = [replaced(fact, self.symbols) for term in self.symbols for fact in self._about(term, unknown)]
        return tuple(dict.fromkeys(fact for fact in conjuncts(*found) if fact.free.isdisjoint(unknown)))

    def _about(self, term: Node, unknown: frozenset[Node]) -> Iterator[Node]:
        sample, factor = self.model.sample_of(term), self.model.factor_of(term)
        if factor is not None:
            yield from ancestry(self.model, (term,))
        if sample is None:
            return
        inside, is_sum = within(sample, self.model, self.work), term.op == "sum"
        summand, size = (summand_of(term, sample), term.args[3]) if is_sum else (POINT, ONE)
        if inside.holds(make("in", summand, INTEGERS)):
            yield make("in", term, INTEGERS)
        for end in dict.fromkeys([ZERO, *(substitute(summand, {POINT: end}) for end in _ends(sample.one))]):
            is_usable = end.free.isdisjoint(unknown | self.model.letters) and all(map(inside.holds, conditions(end)))
            if not is_usable:
                continue
            for ops in (("gt", "ge"), ("lt", "le")):
                if op := next((op for op in ops if inside.holds(make(op, summand, end))), None):
                    yield make(op, term, canonical(size * end))
        if is_sum and _counted(summand) is not None:
            counts = [x for x in self.symbols if x.op == "sum" and self.model.sample_of(x) == sample]
            values = {_counted(summand_of(x, sample)): x for x in counts if x.args[3] == size}
            yield make("le", make("add", 0, *(x for value, x in values.items() if value is not None)), size)
        if rank_of(term) == sample.size and (least := order_statistic(sample, ONE)) in self.symbols:
            yield make("gt" if self._has_no_ties(sample, sample.size) else "ge", term, least)
        if is_sum and (squares := total_of(sample, canonical(summand**2), size)) in self.symbols:
            yield make("gt" if self._has_no_ties(sample, size) and summand == POINT else "ge", size * squares, term**2)
        if is_sum and size == sample.size:
            for rank, op in ((ONE, "g"), (sample.size, "l")):
                end = order_statistic(sample, rank)
                if end in self.symbols and _direction(summand, sample, inside, "t") > 0:
                    bound = size * substitute(summand, {POINT: end})
                    yield make(op + ("t" if self._has_no_ties(sample, size) else "e"), term, bound)

    def _has_no_ties(self, sample: Sample, size: Node) -> bool:
        return not sample.one.discrete and self.work.holds(make("ge", size, 2))


def _counted(summand: Node) -> Node | None:
    """The number of which it is the indicator."""
    events = (part for part in summand.walk() if part.op == "eq" and part.free == {POINT})
    for value in (substitute(side, {POINT: ZERO}) for event in events for side in (*event.args, -event.args[0])):
        if summand == canonical(make("indicator", make("eq", POINT, value))):
            return canonical(value)
    return None


def _ends(one: Factor) -> list[Node]:
    """The terms that the observation is compared with."""
    bounds = [part for cell in one.cells for part in cell.conditions if part.op != "in" and POINT in part.args]
    return [canonical(side) for bound in bounds for side in bound.args if POINT not in side.free]
