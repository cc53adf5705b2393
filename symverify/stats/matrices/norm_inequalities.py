"""What is true of the atoms because they are lengths, inner products and determinants."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, permutations

from symverify.core import matrix_rules as rules
from symverify.core.algebra import add, mul
from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import DEFINITE, SCALAR, SEMIDEFINITE, shape, transposed
from symverify.stats.matrices.qualities import STRICTLY
from symverify.stats.matrices.word_polynomials import Normalizer
from symverify.stats.matrices.words import Polynomial, flipped, identity
from symverify.syntax.tree import ONE, ZERO, Node, all_of, make, num, ordered

_MOST_VECTORS = 14


@dataclass(frozen=True, slots=True)
class Lemma:
    """`formula` is in terms of the atoms. The fact is about `arrays`, which are terms or their normal forms."""

    formula: Node
    fact: type[rules.ArrayFact]
    arrays: tuple[Node | Polynomial, ...] = field(compare=False)


class Lemmas:
    """Only lemmas about the given atoms are kept, so that the scalar problem gains no unknowns."""

    def __init__(self, normalizer: Normalizer, about: Node) -> None:
        self._normalizer, self._algebra = normalizer, normalizer.algebra
        self._qualities = normalizer.inverses.qualities
        self._atoms = ordered(x for x in about.free if x in self._algebra.meanings)
        self._others = [(x, self._algebra.meanings[x]) for x in self._atoms if x not in self._algebra.words]
        self._written = [node for node in normalizer.norms if shape(node) != SCALAR]
        self._vectors = [self._algebra.tidy(normalizer.polynomial(node)) for node in self._written]
        self._allowed = set(self._atoms)
        for _, meaning in self._others:
            self._allowed |= (
                normalizer.value(make("norm", meaning.args[0], name="2")).free if meaning.op == "norm" else set()
            )
        self._forms = [(weight, list(self._spanning(weight))) for weight in self._weights()]

    def _is_relevant(self, value: Node) -> bool:
        return all(x in self._allowed or x not in self._algebra.meanings for x in value.free)

    def _weights(self) -> Iterator[Node | None]:
        """The matrices W for which u'Wv is an inner product. None stands for the identity."""
        yield None
        letters = [letter for letter in self._algebra.letters[::2] if letter.op in ("inverse", "half")]
        stated = self._qualities.stated
        candidates = [*stated[DEFINITE], *stated[SEMIDEFINITE], *letters, *[letter.args[0] for letter in letters]]
        for weight in dict.fromkeys(candidates):
            if shape(weight) != SCALAR and self._qualities.positivity(weight):
                yield weight

    def _product(self, weight: Node | None, u: Polynomial, v: Polynomial) -> Node:
        return self._algebra.inner(
            u, v if weight is None else self._algebra.times(self._normalizer.polynomial(weight), v)
        )

    def _pieces(self) -> Iterator[Polynomial]:
        """The written vectors, the tails of the words in the atoms, and those with one more factor in front."""
        algebra = self._algebra
        yield from self._vectors
        words = [w for x in self._atoms if x in algebra.words for w in (algebra.words[x], flipped(algebra.words[x]))]
        rotated = [w[i:] + w[:i] for w in words for i in range(1 if algebra.shape(w) == SCALAR else len(w))]
        tails = list(dict.fromkeys(w[i:] for w in rotated for i in range(algebra.shape(w) == SCALAR, len(w))))
        yield from map(algebra.word, tails)
        yield from (identity(algebra.shape(w).rows) for w in words if algebra.shape(w) != SCALAR)
        for letter in map(chr, range(len(algebra.letters))):
            if ONE not in algebra.shape(letter):
                fitting = [w for w in tails if algebra.shape(letter).columns == algebra.shape(w).rows]
                yield from (algebra.word(letter + w) for w in fitting)

    def _spanning(self, weight: Node | None) -> Iterator[tuple[Polynomial, Node]]:
        seen: list[Polynomial] = []
        for u in self._pieces():
            fits = weight is None or shape(weight).columns == u.shape.rows
            is_new = u.terms and u not in seen and len(seen) < _MOST_VECTORS
            if fits and is_new and self._is_relevant(square := self._product(weight, u, u)):
                seen.append(u)
                yield u, square

    def signs(self) -> Iterator[Lemma]:
        for weight, vectors in self._forms:
            strict = weight is not None and self._qualities.positivity(weight) == STRICTLY
            for u, square in vectors:
                yield Lemma(make("ge", square, 0), rules.SquaredLength, (u,))
                if strict:
                    yield _vanish_together(u, square, self._product(None, u, u))
                elif weight is None:
                    yield from self._of_injective(u, square)
        for atom, meaning in self._others:
            yield from self._of_function(atom, meaning)

    def _of_injective(self, u: Polynomial, square: Node) -> Iterator[Lemma]:
        """Xv is 0 only if v is, where X has full column rank."""
        algebra, word = self._algebra, next(iter(u.terms))
        if u.terms == {word: ONE} and word and self._qualities.injective(algebra.letters[ord(word[0])]):
            rest = algebra.word(word[1:]) if word[1:] else identity(u.shape.columns)
            yield _vanish_together(u, square, algebra.inner(rest, rest))

    def _of_function(self, atom: Node, meaning: Node) -> Iterator[Lemma]:
        x = meaning.args[0] if meaning.args else meaning
        if meaning.op == "det":
            if positivity := self._qualities.positivity(x):
                yield Lemma(make("gt" if positivity == STRICTLY else "ge", atom, 0), rules.SignOfDeterminant, (x,))
            elif self._qualities.injective(x):
                yield Lemma(make("ne", atom, 0), rules.NonzeroDeterminant, (x,))
            square = self._normalizer.inverses.determinant(transposed(x) * x)
            yield Lemma(make("eq", atom**2, square), rules.ProductOfDeterminants, (x,))
        elif meaning.op == "rank":
            yield Lemma(
                all_of([make("ge", atom, 0), *[make("le", atom, n) for n in shape(x)]]), rules.BoundsOnRank, (x,)
            )
        elif meaning.op == "norm":
            square, count = self._normalizer.value(make("inner", x, x)), mul(*shape(x))
            low, high = (square, count * square) if meaning.name == "1" else (square / count, square)
            bounds = [make("ge", atom, 0), make("le", low, atom**2), make("le", atom**2, high)]
            yield Lemma(all_of(bounds), rules.ComparisonOfNorms, (x,))

    def squares(self) -> Iterator[Lemma]:
        """The squared lengths of sums and differences."""
        for vectors, a, b, between in self._pairs():
            for sign in (2, -2):
                yield Lemma(make("ge", add(a, b, mul(num(sign), between)), 0), rules.SquaredLength, vectors)

    def _pairs(self) -> Iterator[tuple[tuple[Polynomial, Polynomial], Node, Node, Node]]:
        for weight, vectors in self._forms:
            for (u, a), (v, b) in combinations(vectors, 2):
                if u.shape == v.shape and self._is_relevant(between := self._product(weight, u, v)):
                    yield (u, v), a, b, between

    def products(self) -> Iterator[Lemma]:
        for vectors, a, b, between in self._pairs():
            if between != ZERO:
                yield Lemma(make("le", between**2, a * b), rules.EuclideanPairing, vectors)
        matrices = [x for x in self._algebra.letters if ONE not in shape(x)]
        tails = [self._algebra.node(u) for u, _ in self._forms[0][1] if len(u.terms) == 1]
        factored = [(x, y) for x in matrices for y in tails if shape(x).columns == shape(y).rows != shape(y).columns]
        for x, y in (*permutations(self._written, 2), *factored):
            with suppress(Uncovered):
                yield from (lemma for lemma in self._between(x, y) if self._is_relevant(lemma.formula))

    def _norm(self, x: Node, kind: str) -> Node:
        return self._normalizer.value(make("norm", x, name=kind))

    def _between(self, x: Node, y: Node) -> Iterator[Lemma]:
        if shape(x).columns == shape(y).rows and ONE not in shape(x):
            for kind in ("2", "operator"):
                for outer in dict.fromkeys(("2", kind if ONE not in shape(y) else "2")):
                    bound = make("le", self._norm(x * y, outer) ** 2, (self._norm(x, kind) * self._norm(y, outer)) ** 2)
                    yield Lemma(bound, rules.NormOfProduct, (x, y))
        if shape(x) != shape(y):
            return
        for kind in ("1", "oo") if ONE in shape(x) else ("operator",):
            for combined in (x + y, x - y):
                bound = make("le", self._norm(combined, kind), self._norm(x, kind) + self._norm(y, kind))
                yield Lemma(bound, rules.NormOfSum, (x, y))
        if ONE in shape(x):
            between = make("abs", self._normalizer.value(make("inner", x, y)))
            yield Lemma(make("le", between, self._norm(x, "1") * self._norm(y, "oo")), rules.DualPairing, (x, y))

    def norms(self) -> Iterator[Lemma]:
        """How the norms of one vector compare."""
        for x in self._written:
            if ONE in shape(x) and any(meaning.op == "norm" for _, meaning in self._others):
                one, most, square = self._norm(x, "1"), self._norm(x, "oo"), self._normalizer.value(make("inner", x, x))
                bounds = [make("le", most, one), make("le", one, mul(*shape(x)) * most), make("le", square, one * most)]
                yield from (Lemma(bound, rules.ComparisonOfNorms, (x,)) for bound in bounds if self._is_relevant(bound))


def _vanish_together(u: Polynomial, a: Node, b: Node) -> Lemma:
    cases = [all_of([make(op, a, 0), make(op, b, 0)]) for op in ("gt", "eq")]
    return Lemma(make("or", *cases), rules.DefiniteForm, (u,))
