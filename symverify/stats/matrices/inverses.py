"""Inverses, square roots, determinants and ranks of polynomials in words."""

from collections.abc import Callable, Iterator

from symverify.core.algebra import add, divide, mul, power
from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import INVERTIBLE, SCALAR, SEMIDEFINITE, has, shape, transposed, written
from symverify.stats.matrices.qualities import Qualities
from symverify.stats.matrices.words import Algebra, Polynomial, flipped, identity, order, rotations_of, scalar
from symverify.syntax.tree import HALF, MINUS_ONE, ONE, ZERO, Node, make


class Inverses:
    """An inverse is a new letter K with the rules KM = MK = I. `doubts` gathers the properties taken on trust."""

    def __init__(self, algebra: Algebra, polynomial: Callable[[Node], Polynomial]) -> None:
        self._algebra, self._polynomial = algebra, polynomial
        self.qualities = Qualities(algebra, polynomial)
        self.doubts: dict[Node, None] = {}
        self.cited: dict[str, None] = {}
        self._checked: set[Node] = set()

    def monic(self, p: Polynomial) -> tuple[Node, Polynomial]:
        """A factor that is not zero, and the rest."""
        weight = p.terms.get(max(p.terms, key=order, default=""), ONE)
        weight = weight if self._algebra.nonzero(weight) else ONE
        return weight, self._algebra.tidy(p.scaled(power(weight, MINUS_ONE)))

    def inverse(self, x: Node, needs: dict[Node, None]) -> Polynomial:
        p = self._algebra.tidy(self._polynomial(x))
        # The check comes before the rules of the new letter, from which anything about x might follow.
        if x not in self._checked and not self.qualities.injective(x):
            update = self._rank_one(p)
            if update is not None or list(p.terms) == [""]:
                needs[make("ne", p.value if update is None else update[1], 0)] = None
                return self._inverse(p)
            self.doubts[has(x, INVERTIBLE)] = None
        self._checked.add(x)
        self.qualities.state(has(x, INVERTIBLE))
        return self._inverse(p)

    def _inverse(self, p: Polynomial) -> Polynomial:
        """Of a matrix that is invertible."""
        algebra = self._algebra
        if len(p.terms) == 1:
            ((word, c),) = p.terms.items()
            parts = [self._of_word(part) for part in reversed(list(self._square_parts(word)))]
            return algebra.times(identity(p.shape.rows), *parts).scaled(power(c, MINUS_ONE))
        if (update := self._rank_one(p)) is not None:
            rest, denominator, outer = update
            known = self._inverse(rest)
            self.cited["the Sherman-Morrison formula"] = None
            return known.minus(algebra.times(known, outer, known).scaled(power(denominator, MINUS_ONE)))
        weight, unit = self.monic(p)
        return self._letter(unit).scaled(power(weight, MINUS_ONE))

    def _square_parts(self, word: str) -> Iterator[str]:
        """The word cut into the shortest square pieces."""
        start = 0
        for end in range(1, len(word) + 1):
            rows, columns = self._algebra.shape(word[start:end])
            if rows == columns:
                yield word[start:end]
                start = end

    def _of_word(self, word: str) -> Polynomial:
        if (inner := self._inverted(word)) is not None:
            return inner
        return self._letter(Polynomial(self._algebra.shape(word), {word: ONE}))

    def _inverted(self, word: str) -> Polynomial | None:
        """M, if the word is the letter for the inverse of M."""
        letter = self._algebra.letters[ord(word[0]) & ~1]
        if len(word) > 1 or letter.op != "inverse":
            return None
        return self._polynomial(transposed(letter.args[0]) if ord(word) & 1 else letter.args[0])

    def _letter(self, p: Polynomial) -> Polynomial:
        algebra = self._algebra
        node, mirror = (make("inverse", algebra.node(q)) for q in (p, algebra.tidy(algebra.transpose(p))))
        if node != mirror and mirror in algebra.letters:
            return algebra.word(flipped(algebra.letter(mirror)))
        if node not in algebra.letters:
            letter = algebra.letter(node)
            if node == mirror:
                algebra.rule(flipped(letter), {letter: ONE})
            for product in (algebra.times(algebra.word(letter), p), algebra.times(p, algebra.word(letter))):
                algebra.relate(product.minus(identity(p.shape.rows)))
        return algebra.word(algebra.letter(node))

    def _rank_one(self, p: Polynomial) -> tuple[Polynomial, Node, Polynomial] | None:
        """A, 1 + v' A^-1 u and uv', if the matrix is A + uv' and A is known to be invertible."""
        algebra = self._algebra
        outer = Polynomial(p.shape, {w: c for w, c in p.terms.items() if any(ONE in algebra.shape(x) for x in w)})
        rest = p.minus(outer)
        if not outer.terms or not rest.terms or not self.qualities.injective(algebra.node(rest)):
            return None
        # The words are products u_k v_l'. They add up to one product if their coefficients form a matrix of rank 1.
        cut = {w: next(i for i, x in enumerate(w, 1) if algebra.shape(x).columns == ONE) for w in outer.terms}
        table = {(w[: cut[w]], w[cut[w] :]): c for w, c in outer.terms.items()}
        for (u, v), c in table.items():
            for (s, t), d in table.items():
                crossed = mul(table.get((u, t), ZERO), table.get((s, v), ZERO))
                if not algebra.equal(scalar(mul(c, d)), scalar(crossed)):
                    return None
        return rest, add(ONE, algebra.trace(algebra.times(self._inverse(rest), outer))), outer

    def root(self, x: Node) -> Polynomial:
        """The symmetric positive semidefinite square root."""
        algebra, p = self._algebra, self._algebra.tidy(self._polynomial(x))
        if not self.qualities.positivity(x):
            self.doubts[has(x, SEMIDEFINITE)] = None
        node = make("half", algebra.node(p))
        if node not in algebra.letters:
            letter = algebra.letter(node)
            algebra.rule(flipped(letter), {letter: ONE})
            algebra.relate(algebra.word(letter * 2).minus(p))
        return algebra.word(algebra.letter(node))

    def determinant(self, x: Node) -> Node:
        return self._determinant(self._algebra.tidy(self._polynomial(x)))

    def _determinant(self, p: Polynomial) -> Node:
        algebra = self._algebra
        if not p.terms or p.shape == SCALAR:
            return p.value
        if len(p.terms) == 1:
            ((word, c),) = p.terms.items()
            return mul(power(c, p.shape.rows), *map(self._determinant_of_word, self._square_parts(word)))
        if (update := self._rank_one(p)) is not None:
            self.cited["the matrix determinant lemma"] = None
            return mul(self._determinant(update[0]), update[1])
        if len(p.terms) == 2 and "" in p.terms and algebra.nonzero(p.value):
            return mul(power(p.value, p.shape.rows), self._sylvester(p))
        weight, unit = self.monic(p)
        return mul(power(weight, p.shape.rows), self._atom("det", unit))

    def _sylvester(self, p: Polynomial) -> Node:
        """det(I + AB) = det(I + BA), so one rotation of the word stands for all."""
        algebra, word = self._algebra, max(p.terms, key=order)
        c = divide(p.terms[word], p.value)
        rotations = rotations_of(word)
        options = [algebra.tidy(identity(algebra.shape(w).rows).plus(algebra.word(w).scaled(c))) for w in rotations]
        best = min(options, key=lambda q: order(max(q.terms, key=order, default="")))
        if len(word) > 1:
            self.cited["Sylvester's determinant identity"] = None
        return power(best.value, best.shape.rows) if set(best.terms) <= {""} else self._atom("det", best)

    def _determinant_of_word(self, word: str) -> Node:
        if (inner := self._inverted(word)) is not None:
            return power(self._determinant(self._algebra.tidy(inner)), MINUS_ONE)
        if len(word) == 1 and (letter := self._algebra.letters[ord(word)]).op == "half":
            return power(self.determinant(letter.args[0]), HALF)
        return self._atom("det", Polynomial(self._algebra.shape(word), {word: ONE}))

    def _atom(self, op: str, p: Polynomial) -> Node:
        algebra = self._algebra
        views = [algebra.node(p), algebra.node(algebra.tidy(algebra.transpose(p)))]
        return algebra.atom(make(op, min(views, key=lambda node: node.key)))

    def rank(self, x: Node) -> Node:
        algebra, p = self._algebra, self._algebra.tidy(self._polynomial(x))
        rows, columns = shape(x)
        if self.qualities.injective(x) or self.qualities.injective(transposed(x)):
            return columns if self.qualities.injective(x) else rows
        if rows == columns and algebra.equal(algebra.times(p, p), p):
            self.cited["the rank of an idempotent matrix is its trace"] = None
            return algebra.trace(p)
        word = next(iter(p.terms), "")
        if (
            p.terms == {word: ONE}
            and word
            and algebra.equal(p, algebra.word(flipped(half := word[len(word) // 2 :]) + half))
        ):
            self.cited["X'X has the rank of X"] = None
            p = algebra.word(half)
        if p.shape == SCALAR:
            raise Uncovered(make("rank", written(x)))
        return self._atom("rank", p) if p.terms else ZERO
