"""Polynomials in matrices that do not commute, reduced by the equations that the matrices satisfy.

A word is a string with one character for each factor. A word that is 1 x 1, and the trace of any other, is an atom:
a scalar symbol of its own. Equations are oriented from longer words to shorter, and completed as far as is needed.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import add, mul, negate, power
from symverify.core.no_method import Uncovered
from symverify.core.parts import summed
from symverify.core.polynomials import collected
from symverify.elaboration.array_terms import SCALAR, Shape, shape, zeros
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.prover.region import Region
from symverify.syntax.tree import MINUS_ONE, ONE, ZERO, Node, make, substitute, sym

Terms: TypeAlias = dict[str, Node]
_LONGEST_RULE = 8
_MOST_RULES = 80
_MOST_TERMS = 4000


class Polynomial(NamedTuple):
    """The coefficient of each word. The empty word is the identity, and the only word of a scalar."""

    shape: Shape
    terms: Terms

    @property
    def value(self) -> Node:
        return self.terms.get("", ZERO)

    def scaled(self, factor: Node) -> "Polynomial":
        return Polynomial(self.shape, collected((word, mul(factor, c)) for word, c in self.terms.items()))

    def plus(self, *others: "Polynomial") -> "Polynomial":
        return Polynomial(self.shape, collected(term for part in (self, *others) for term in part.terms.items()))

    def minus(self, other: "Polynomial") -> "Polynomial":
        return self.plus(other.scaled(MINUS_ONE))


def scalar(value: Node) -> Polynomial:
    return Polynomial(SCALAR, {} if value == ZERO else {"": value})


def identity(size: Node) -> Polynomial:
    return Polynomial(Shape(size, size), {"": ONE})


def order(word: str) -> tuple[int, str]:
    return len(word), word


def flipped(word: str) -> str:
    """The transpose. A letter and its transpose differ in the last bit."""
    return "".join([chr(ord(letter) ^ 1) for letter in reversed(word)])


def rotations_of(word: str) -> list[str]:
    """And those of its transpose. They all have one trace."""
    return [w[i:] + w[:i] for w in (word, flipped(word)) for i in range(len(word))]


class Algebra:
    """`region` holds what is known of the scalars. A rule divides only by what is not zero there."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.letters: list[Node] = []
        self.meanings: dict[Node, Node] = {}
        self.words: dict[Node, str] = {}
        self.rules: dict[str, Terms] = {}
        self._shapes: list[Shape] = []
        self._atoms: dict[Node, Node] = {}
        self._reduced: dict[str, Terms] = {}
        self._rewritten: dict[str, Terms] = {}
        self._cyclic: dict[str, Node] = {}
        self._overlapped: set[tuple[str, str]] = set()

    def letter(self, node: Node) -> str:
        if node not in self.letters:
            self.letters += [node, make("transpose", node)]
            self._shapes += [shape(node), shape(node).transposed]
        return chr(self.letters.index(node))

    def atom(self, meaning: Node) -> Node:
        if meaning not in self._atoms:
            self._atoms[meaning] = sym(f"#a{len(self._atoms)}")
            self.meanings[self._atoms[meaning]] = meaning
        return self._atoms[meaning]

    def shape(self, word: str) -> Shape:
        return Shape(self._shapes[ord(word[0])].rows, self._shapes[ord(word[-1])].columns)

    def word(self, word: str) -> Polynomial:
        return Polynomial(self.shape(word), self.reduced(word))

    def polynomial(self, size: Shape, terms: Iterable[tuple[str, Node]]) -> Polynomial:
        reduced = ((short, mul(c, weight)) for word, c in terms for short, weight in self.reduced(word).items())
        return Polynomial(size, collected(reduced))

    def times(self, left: Polynomial, *factors: Polynomial) -> Polynomial:
        for right in factors:
            if len(left.terms) * len(right.terms) > _MOST_TERMS:
                raise Uncovered(sym("so long a product"))
            pairs = ((u + v, mul(a, b)) for u, a in left.terms.items() for v, b in right.terms.items())
            left = self.polynomial(left.shape.times(right.shape), pairs)
        return left

    def transpose(self, p: Polynomial) -> Polynomial:
        return self.polynomial(p.shape.transposed, ((flipped(word), c) for word, c in p.terms.items()))

    def trace(self, p: Polynomial) -> Node:
        return add(*[mul(c, self._closed(word) if word else p.shape.rows) for word, c in p.terms.items()])

    def inner(self, p: Polynomial, q: Polynomial) -> Node:
        return self.trace(self.times(self.transpose(p), q))

    def tidy(self, p: Polynomial) -> Polynomial:
        """With current rules applied, and coefficients in a form that is zero only if it is written so."""
        terms = self.polynomial(p.shape, p.terms.items()).terms.items()
        return Polynomial(p.shape, collected((w, c if c.op == "num" else simplify(c, self.region)) for w, c in terms))

    def equal(self, p: Polynomial, q: Polynomial) -> bool:
        return p.shape == q.shape and not self.tidy(p.minus(q)).terms

    def nonzero(self, value: Node) -> bool:
        return value != ZERO and (value.op == "num" or evident(make("ne", value, 0), self.region) is not None)

    def node(self, p: Polynomial) -> Node:
        """Back to the typed tree."""
        parts = [self._term(word, p.terms[word], p.shape) for word in sorted(p.terms, key=order, reverse=True)]
        return summed(parts) if parts else zeros(p.shape)

    def spelled(self, value: Node) -> Node:
        return substitute(value, {x: self.meanings[x] for x in value.free if x in self.meanings})

    def _term(self, word: str, coefficient: Node, size: Shape) -> Node:
        factors = [self.letters[ord(letter)] for letter in word] or [make("identity", size.rows)][: size != SCALAR]
        if coefficient != ONE or not factors:
            factors.insert(0, self.spelled(coefficient))
        return factors[0] if len(factors) == 1 else make("mul", *factors)

    def reduced(self, word: str) -> Terms:
        """With no rule left to apply, and each 1 x 1 run taken out as a scalar."""
        if word not in self._reduced:
            terms = self.rewritten(word).items()
            self._reduced[word] = collected(term for short, c in terms for term in self._without_scalars(short, c))
        return self._reduced[word]

    def _without_scalars(self, word: str, coefficient: Node) -> Iterator[tuple[str, Node]]:
        start = None
        for i, letter in enumerate(word):
            size = self._shapes[ord(letter)]
            start = i if size.rows == ONE else start
            if start is not None and size.columns == ONE:
                value = mul(coefficient, self._closed(word[start : i + 1]))
                yield from ((rest, mul(value, c)) for rest, c in self.reduced(word[:start] + word[i + 1 :]).items())
                return
        yield word, coefficient

    def rewritten(self, word: str) -> Terms:
        if word not in self._rewritten:
            left = next((left for left in self.rules if left in word), None)
            if left is None:
                self._rewritten[word] = {word: ONE}
            else:
                before, _, after = word.partition(left)
                parts = [(self.rewritten(before + middle + after), c) for middle, c in self.rules[left].items()]
                self._rewritten[word] = collected((w, mul(c, d)) for terms, c in parts for w, d in terms.items())
        return self._rewritten[word]

    def _closed(self, word: str) -> Node:
        """The trace, by way of any rotation or transpose that reduces to smaller words."""
        if word not in self._cyclic:
            self._cyclic[word] = self._least_rotation(word)
        return self._cyclic[word]

    def _least_rotation(self, word: str) -> Node:
        rotations = rotations_of(word)
        through_vector = [w for w in rotations if self.shape(w) == SCALAR]
        if through_vector and (word not in through_vector or len(through_vector) > 2):
            return self.reduced(through_vector[0]).get("", ZERO)
        for rotation in through_vector or rotations:
            terms = dict(self.rewritten(rotation))
            own = terms.pop(word, ZERO)
            if own != ONE and own.op == "num" and all(order(other) < order(word) for other in terms):
                rest = self.trace(Polynomial(self.shape(rotation), terms))
                return mul(rest, power(add(ONE, negate(own)), MINUS_ONE))
        product = self._term(word, ONE, self.shape(word))
        atom = self.atom(product if through_vector else make("trace", product))
        self.words[atom] = word
        return atom

    def relate(self, zero: Polynomial) -> None:
        """Take it as known that this matrix, and so its transpose, is zero."""
        pending = [self.transpose(zero), zero]
        while pending:
            p = self.tidy(pending.pop())
            left = max(p.terms, key=order, default="")
            if not left or len(left) > _LONGEST_RULE or not self.nonzero(p.terms[left]):
                continue
            rest = p.scaled(negate(power(p.terms[left], MINUS_ONE))).terms
            outdated = [old for old in self.rules if left in old]
            pending += [Polynomial(self.shape(old), {**self.rules.pop(old), old: MINUS_ONE}) for old in outdated]
            self.rule(left, {word: simplify(c, self.region) for word, c in rest.items() if word != left})
            pending += self._other_side(left)

    def rule(self, left: str, right: Terms) -> None:
        self.rules[left] = right
        self._reduced, self._rewritten, self._cyclic = {}, {}, {}

    def _other_side(self, left: str) -> list[Polynomial]:
        """If AB = cI for square A and B and c is not zero, then BA = cI."""
        right, size = self.rules[left], self.shape(left)
        if list(right) != [""] or size == SCALAR or not self.nonzero(right[""]):
            return []
        cuts = [i for i in range(1, len(left)) if self.shape(left[:i]) == size]
        return [Polynomial(size, {left[i:] + left[:i]: MINUS_ONE, **right}) for i in cuts]

    def complete(self) -> bool:
        """Add what follows where two rules overlap. False if that is nothing."""
        before = set(self.rules)
        for first in list(self.rules):
            for second in list(self.rules):
                if len(self.rules) < _MOST_RULES and (first, second) not in self._overlapped:
                    self._overlapped.add((first, second))
                    self._overlap(first, second)
        return set(self.rules) != before

    def _overlap(self, first: str, second: str) -> None:
        for shared in range(1, min(len(first), len(second))):
            if first[-shared:] == second[:shared] and first in self.rules and second in self.rules:
                size = self.shape(first + second)
                one = self.polynomial(size, ((w + second[shared:], c) for w, c in self.rules[first].items()))
                other = self.polynomial(size, ((first[:-shared] + w, c) for w, c in self.rules[second].items()))
                self.relate(one.minus(other))
