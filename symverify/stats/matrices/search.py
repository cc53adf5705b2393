"""Small rational matrices that satisfy every hypothesis and break the claim."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

from symverify.core.algebra import canonical
from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import holds
from symverify.stats.matrices.entries import Entries, Matrix, as_node, count, flat, matrix, quality, rational, unit
from symverify.stats.matrices.optimum import degree
from symverify.stats.matrices.problem import Problem
from symverify.stats.matrices.samples import candidates
from symverify.stats.matrices.shapes import is_anonymous
from symverify.stats.matrices.typed import SEMIDEFINITE, Unsupported, block, name_of, shape, symbols, written
from symverify.syntax.tree import COMPARISONS, Facts, Node, all_of, conjuncts, make, num, ordered, substitute, sym

_LONGEST = 4
_ARRAYS = ("block", "identity", "zeros", "ones", "matrix", "has", "sum")


def counterexample(problem: Problem, attempts: range) -> Verdict | None:
    lengths = ordered({x for size in problem.sizes for x in size.free} | _places(problem))
    own = all_of(fact for fact in problem.facts if fact.free <= set(lengths) and fact.ops.isdisjoint(_ARRAYS))
    for attempt in attempts:
        random = Random(attempt)
        sizes = next((sizes for sizes in _sizes(problem, lengths, attempt, random) if holds(own, sizes)), None)
        with suppress(Unsupported):
            if sizes is not None and (verdict := _Trial(problem, sizes, random, 1 + min(attempt // 2, 2)).run()):
                return verdict[0]
    return None


def _places(problem: Problem) -> set[Node]:
    """The free subscripts of entries, and of the members of a family that is summed over."""
    everything = all_of((problem.claim, *problem.facts))
    subscripted = [part for part in everything.walk() if part.op in ("index", "entry")]
    bound = {x for part in everything.walk() for x in part.bound}
    summed = {part.args[0] for part in subscripted if part.op == "entry" or bound.intersection(part.args[1:])}
    return {
        x for part in subscripted if part.args[0] in summed for i in part.args[1:] for x in i.free & everything.free
    }


def _sizes(problem: Problem, lengths: list[Node], attempt: int, random: Random) -> Iterator[dict[Node, Node]]:
    choices = (2,) if attempt % 4 < 2 else (2, 3) if attempt % 8 < 7 else (1, 2, 3)
    for options in (choices, *[(2, 3)] * 10, *[(1, 2, 3, _LONGEST)] * 40):
        yield {x: num(1 if x in problem.narrow else random.choice(options)) for x in lengths}


def unrolled(node: Node, sizes: dict[Node, Node]) -> Node:
    """With numbers for the sizes, and sums and `for all i` written out."""
    if node in sizes:
        return sizes[node]
    if node.op == "block":
        return block(
            _subscripted(node.args[0], sizes),
            type(shape(node))(*[canonical(unrolled(n, sizes)) for n in node.args[1:]]),
        )
    if node.op == "index":
        return _subscripted(node, sizes)
    if node.op == "sum":
        steps = range(1, count(unrolled(node.args[3], sizes)) + 1)
        return make("add", *[unrolled(node.args[0], {**sizes, node.args[1]: num(i)}) for i in steps])
    if node.op == "forall":
        cases = [{**sizes, node.args[1]: num(i)} for i in range(-1, 2 * _LONGEST)]
        inside = [holds(unrolled(node.args[2], case)) for case in cases]
        if (
            None in inside
            or inside[0]
            or inside[-1]
            or holds(unrolled(node.args[2], {**sizes, node.args[1]: num(Fraction(3, 2))}))
        ):
            raise Unsupported(written(node))
        return all_of(unrolled(node.args[0], case) for case, kept in zip(cases, inside, strict=True) if kept)
    return node.map(lambda arg: unrolled(arg, sizes))


def _subscripted(name: Node, sizes: dict[Node, Node]) -> Node:
    return (
        name.with_args([name.args[0], *[canonical(substitute(i, sizes)) for i in name.args[1:]]])
        if name.op == "index"
        else name
    )


class _Trial:
    """Values are chosen one symbol at a time, so that the hypotheses that can be checked so far hold."""

    def __init__(self, problem: Problem, sizes: dict[Node, Node], random: Random, spread: int) -> None:
        self._problem, self._sizes, self._random, self._spread = problem, sizes, random, spread
        self._claim = unrolled(problem.claim, sizes)
        self._facts = conjuncts(*[unrolled(fact, sizes) for fact in problem.facts])
        self._laws = {unrolled(x, sizes): x for x in problem.laws.of}
        self._values: dict[Node, Matrix] = {}
        self._covariances: dict[tuple[Node, Node], Node] = {}

    def run(self) -> list[Verdict]:
        problem = self._problem
        moments = [*[part for law in problem.laws.of.values() for part in law[:2]], *problem.laws.cross.values()]
        parts = make("tuple", *self._facts, self._claim, *[unrolled(moment, self._sizes) for moment in moments])
        unknowns = [x for x in symbols(parts) if x not in self._laws and not name_of(x).name.startswith("#")]
        if not all(map(self._choose, sorted(unknowns, key=_rank))) or not self._choose_laws():
            return []
        entries = Entries(self._values, self._covariances)
        if (
            not self._hold(self._facts)
            or holds(entries.formula(self._claim)) is not False
            or not holds(all_of(entries.needs))
        ):
            return []
        witness = [(x, size) for x, size in self._sizes.items() if not is_anonymous(x)]
        witness += [(written(x), as_node(self._values[x])) for x in unknowns]
        for x, original in self._laws.items():
            mean, spread = (
                as_node(entries.matrix(unrolled(part, self._sizes))) for part in problem.laws.of[original][:2]
            )
            witness.append((written(x), make("law", mean, spread, name="Normal")))
        sides = [as_node(entries.matrix(side)) for side in self._claim.args] if self._claim.op in COMPARISONS else []
        reason = say("It fails for small matrices that meet every hypothesis.")
        return [Verdict(Status.REFUTED, reason, witness=tuple(witness), sides=tuple(sides))]

    def _hold(self, facts: Facts) -> bool:
        entries = Entries(self._values, self._covariances)
        formulas = (entries.formula(fact) for fact in facts)
        return all(holds(all_of([*entries.needs, formula])) and _is_closed(formula) for formula in formulas)

    def _choose(self, x: Node) -> bool:
        known = {*self._values, x}
        facts = tuple(fact for fact in self._facts if x in (own := symbols(fact)) and _settled(own, known))
        rows, columns = map(count, shape(x))
        for value in candidates(rows, columns, self._random, self._spread):
            self._values[x] = value
            if self._hold(facts) or (self._repair(x, facts) and self._hold(facts)):
                return True
        return False

    def _repair(self, x: Node, facts: Facts) -> bool:
        """Solve the hypotheses that are linear equations in x, changing as few of its entries as that takes."""
        gaps = [fact.args[0] - fact.args[1] for fact in facts if fact.op == "eq"]
        if not (gaps := [gap for gap in gaps if degree(gap, {x}) == 1]):
            return False
        start, (rows, columns) = self._values[x], map(count, shape(x))

        def residual(value: Matrix) -> list[Fraction]:
            entries = Entries({**self._values, x: value})
            found = [entry for gap in gaps for entry in flat(entries.matrix(gap))]
            rational(matrix([found]))
            return [entry.value for entry in found]

        try:
            base, here = residual(matrix([0] * columns for _ in range(rows))), residual(start)
            slopes = [residual(unit(rows, columns, i, j)) for i, j in product(range(rows), range(columns))]
        except Unsupported:
            return False
        reduced, rank = rational(matrix([*(s[k] - base[k] for s in slopes), here[k]] for k in range(len(base)))).rref()
        values = [entry.value for entry in flat(start)]
        for row in reduced.tolist()[:rank]:
            if (pivot := next(j for j, entry in enumerate(row) if entry)) == len(values):
                return False
            values[pivot] -= Fraction(int(row[-1].p), int(row[-1].q))
        self._values[x] = matrix(values[i * columns : (i + 1) * columns] for i in range(rows))
        return True

    def _choose_laws(self) -> bool:
        """The random vectors are jointly Gaussian, if their covariances allow it."""
        entries, problem = Entries(self._values), self._problem
        centred = {x: [sym(f"#z{k}.{i}") for i in range(count(shape(x).rows))] for k, x in enumerate(self._laws)}
        for x, y in product(self._laws, repeat=2):
            spread = entries.matrix(unrolled(problem.laws.covariance(self._laws[x], self._laws[y]), self._sizes))
            self._covariances.update(zip(product(centred[x], centred[y]), flat(spread), strict=True))
        for x, original in self._laws.items():
            mean = flat(entries.matrix(unrolled(problem.laws.of[original].mean, self._sizes)))
            self._values[x] = matrix([canonical(m + z)] for m, z in zip(mean, centred[x], strict=True))
        everything = [z for names in centred.values() for z in names]
        joint = matrix((self._covariances[y, z] for z in everything) for y in everything)
        related = any(cross.op not in ("zeros", "num") or cross.value for cross in problem.laws.cross.values())
        return bool(holds(all_of([*entries.needs, *([quality(joint, SEMIDEFINITE)] if related else [])])))


def _settled(own: list[Node], known: set[Node]) -> bool:
    return all(x in known or name_of(x).name.startswith("#") for x in own)


def _is_closed(formula: Node) -> bool:
    return not formula.free


def _rank(x: Node) -> int:
    """Scalars, then vectors, then matrices: a matrix has the most room to fit the rest."""
    return sum(count(size) > 1 for size in shape(x))
