"""Small rational matrices that satisfy every hypothesis and break the claim."""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

from symverify.core.algebra import add, canonical
from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import holds
from symverify.numeric.rationals import echelon, exact
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.entries import (
    Entries,
    Matrix,
    as_node,
    count,
    flat,
    matrix,
    numbers,
    quality,
    times,
    unit,
)
from symverify.stats.matrices.laws import is_open
from symverify.stats.matrices.optimum import degree
from symverify.stats.matrices.problem import Problem
from symverify.stats.matrices.samples import candidates
from symverify.stats.matrices.shapes import is_anonymous
from symverify.stats.matrices.sizing import small_sizes, unrolled
from symverify.stats.matrices.typed import (
    SEMIDEFINITE,
    first_moments,
    has,
    letter,
    name_of,
    shape,
    symbols,
    transposed,
    written,
    zeros,
)
from symverify.syntax.tree import COMPARISONS, Facts, Node, all_of, conjuncts, make, num, substitute, sym

_COVARIANCE_LETTERS = ("Sigma", "Lambda", "Omega")
_WEIGHT_LETTERS = ("P", "V", "W")


def counterexample(problem: Problem, attempts: range) -> Verdict | None:
    for attempt in attempts:
        random = Random(attempt)
        with suppress(Uncovered):
            sizes = small_sizes(problem, attempt, random)
            if sizes is not None and (verdict := _Trial(problem, sizes, random, attempt).run()) is not None:
                return verdict
    return None


class _Trial:
    """Values are chosen one symbol at a time, so that the hypotheses that can be checked so far hold."""

    def __init__(self, problem: Problem, sizes: dict[Node, Node], random: Random, attempt: int) -> None:
        self._laws, self._sizes, self._random, self._attempt = problem.laws, sizes, random, attempt
        # A Gaussian law is refuted by its mean or its covariance.
        parts = [all_of(first_moments(part)) if part.op == "normal" else part for part in conjuncts(problem.claim)]
        self._claim = self._at_size(all_of(parts))
        constant = [make("eq", spread, zeros(shape(spread))) for spread in problem.laws.doubtful_spreads()]
        self._facts = conjuncts(*map(self._at_size, (*problem.facts, *constant, *_customary(problem.claim))))
        self._variables = {self._at_size(x): x for x in problem.laws.of}
        self._values: dict[Node, Matrix] = {}
        self._covariances: dict[tuple[Node, Node], Node] = {}

    def _at_size(self, node: Node) -> Node:
        return unrolled(node, self._sizes)

    def run(self) -> Verdict | None:
        moments = [*[part for law in self._laws.of.values() for part in law[:2]], *self._laws.cross.values()]
        own = [part for law in self._laws.of.values() for part in law[:2] if is_open(part)]
        parts = make("tuple", *self._facts, self._claim, *map(self._at_size, moments))
        unknowns = [x for x in symbols(parts) if x not in self._variables and not _is_local(x)]
        if not all(map(self._choose, sorted(unknowns, key=self._turn))) or not self._choose_laws():
            return None
        entries, outcome = Entries(self._values, self._covariances), self._outcome()
        formula = substitute(entries.formula(self._claim), outcome)
        if holds(formula) is not False or not holds(all_of(entries.needs), outcome) or not self._hold(self._facts):
            return None
        witness = [(x, size) for x, size in self._sizes.items() if not is_anonymous(x)]
        witness += [(written(x), as_node(self._values[x])) for x in unknowns if x not in map(self._at_size, own)]
        for x, original in self._variables.items():
            mean, spread = (as_node(entries.matrix(self._at_size(part))) for part in self._laws.of[original][:2])
            drawn = canonical(substitute(as_node(self._values[x]), outcome))
            seen = formula != entries.formula(self._claim)
            witness.append((written(x), drawn if seen else make("law", mean, spread, name="Normal")))
        sides = [as_node(entries.matrix(side)) for side in self._claim.args] if self._claim.op in COMPARISONS else []
        reason = say("It fails for small matrices that meet every hypothesis.")
        values = tuple(canonical(substitute(side, outcome)) for side in sides)
        return Verdict(Status.REFUTED, reason, witness=tuple(witness), sides=values)

    def _outcome(self) -> dict[Node, Node]:
        """A point that the centred vectors can come near. That refutes only a claim whose failure is an open set."""
        centred = list(dict.fromkeys(z for z, _ in self._covariances))
        if (
            not centred
            or self._claim.op not in ("eq", "le", "ge")
            or self._claim.ops & {"sign", "floor", "ceil", "rank"}
        ):
            return {}
        joint = matrix((self._covariances[y, z] for z in centred) for y in centred)
        return dict(
            zip(centred, flat(times(joint, matrix([self._random.randint(-1, 2)] for _ in centred))), strict=True)
        )

    def _turn(self, x: Node) -> int:
        """Scalars come first. Vectors and matrices take turns to be last, where there is room to fit the rest."""
        return {0: 0, 1: 1 + self._attempt % 2 * 2, 2: 2}[sum(count(size) > 1 for size in shape(x))]

    def _hold(self, facts: Facts) -> bool:
        entries = Entries(self._values, self._covariances)
        return all(holds(entries.formula(fact)) for fact in facts) and bool(holds(all_of(entries.needs)))

    def _choose(self, x: Node) -> bool:
        own = [(fact, symbols(fact)) for fact in self._facts]
        facts = tuple(
            f for f, used in own if x in used and all(y == x or y in self._values or _is_local(y) for y in used)
        )
        rows, columns = map(count, shape(x))
        for value in candidates(rows, columns, self._random, 1 + min((self._attempt + 1) // 2, 2)):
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
            return [entry.value for entry in flat(numbers(matrix([found])))]

        try:
            base, here = residual(matrix([0] * columns for _ in range(rows))), residual(start)
            slopes = [residual(unit(rows, columns, i, j)) for i, j in product(range(rows), range(columns))]
        except Uncovered:
            return False
        system = echelon(exact(matrix([*(s[k] - base[k] for s in slopes), here[k]] for k in range(len(base)))))
        values = [entry.value - (system[j][-1] if j in system else 0) for j, entry in enumerate(flat(start))]
        if len(values) in system:
            return False
        self._values[x] = matrix(values[i * columns : (i + 1) * columns] for i in range(rows))
        return True

    def _choose_laws(self) -> bool:
        """The random vectors are jointly Gaussian, if their covariances allow it."""
        entries, variables = Entries(self._values), self._variables
        centred = {x: [sym(f"#z{k}.{i}") for i in range(count(shape(x).rows))] for k, x in enumerate(variables)}
        for x, y in product(variables, repeat=2):
            spread = entries.matrix(self._at_size(self._laws.covariance(variables[x], variables[y])))
            self._covariances.update(zip(product(centred[x], centred[y]), flat(spread), strict=True))
        for x, original in variables.items():
            mean = flat(entries.matrix(self._at_size(self._laws.of[original].mean)))
            self._values[x] = matrix([add(m, z)] for m, z in zip(mean, centred[x], strict=True))
        names = [z for group in centred.values() for z in group]
        if any(cross != zeros(shape(cross)) for cross in self._laws.cross.values()):
            count(num(len(names)))
            entries.needs.append(quality(matrix((self._covariances[y, z] for z in names) for y in names), SEMIDEFINITE))
        return bool(holds(all_of(entries.needs)))


def _is_local(x: Node) -> bool:
    """The variable of a minimum, which never needs a value."""
    return name_of(x).name.startswith("#")


def _customary(claim: Node) -> Facts:
    """A square Sigma, or a V of no stated size, is nearly always a covariance, so a counterexample makes it one."""
    squares = [x for x in symbols(claim) if x.op == "block" and shape(x).rows == shape(x).columns]
    vague = [x for x in squares if letter(x) in _WEIGHT_LETTERS and is_anonymous(shape(x).rows)]
    covariances = [*vague, *[x for x in squares if letter(x) in _COVARIANCE_LETTERS]]
    return tuple(fact for x in covariances for fact in (make("eq", transposed(x), x), has(x, SEMIDEFINITE)))
