"""Sums and expectations as matrix products.

Both work on scalars, so a matrix M is first closed to a'Mb with two new vectors, the probes, and opened afterwards.
In a sum, x_i is X e_i, where X has the x_i as its columns, and the sum of g_i e_i e_i' is a diagonal matrix.
In an expectation, x is its mean plus a centred vector, and the mean of a product of those is a sum over pairings.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from symverify.core.algebra import add, apply, canonical, factors, is_whole, mul, split_power, terms
from symverify.core.derivative import derivative
from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import SCALAR, Shape, block, transposed, written
from symverify.prover.normal_forms import expand
from symverify.stats.matrices.words import Algebra, Polynomial, flipped, order, scalar
from symverify.syntax.tree import ONE, Node, make, substitute, sym

_MOST_FACTORS = 8


def probe(algebra: Algebra, size: Shape) -> Node:
    """A matrix of which nothing is known."""
    return block(sym(f"#p{len(algebra.letters)}"), size)


def opened(algebra: Algebra, value: Node, vector: Node) -> Polynomial:
    """The matrix G for which the value, linear in the probe V, is the inner product of G and V."""
    letter, parts = algebra.letter(vector), []
    for atom in sorted(value.free, key=lambda x: x.key):
        word = algebra.words.get(atom, "")
        word = flipped(word) if flipped(letter) in word else word
        before, found, after = word.partition(letter)
        others = (
            [algebra.letters[ord(other)] for other in before + after] if word else [algebra.meanings.get(atom, atom)]
        )
        if any(vector in other.walk() for other in others):
            raise Uncovered(sym("such a sum"))
        if found:
            parts.append((flipped(after + before), derivative(value, atom)))
    return algebra.polynomial(algebra.shape(letter), parts)


def entrywise(algebra: Algebra, p: Polynomial, operator: Callable[[Node], Node]) -> Polynomial:
    """A linear operator on scalars, applied to each entry of a matrix."""
    if p.shape == SCALAR:
        return scalar(operator(p.value))
    if ONE in p.shape:
        vector = probe(algebra, p.shape)
        return opened(algebra, operator(algebra.inner(algebra.word(algebra.letter(vector)), p)), vector)
    left = algebra.word(algebra.letter(probe(algebra, Shape(p.shape.rows, ONE))))
    row = entrywise(algebra, algebra.times(algebra.transpose(left), p), operator)
    return without_left_probe(algebra, row, left, p.shape)


def without_left_probe(algebra: Algebra, row: Polynomial, left: Polynomial, size: Shape) -> Polynomial:
    """M, from a'M."""
    (letter,) = left.terms
    parts = []
    for word, coefficient in row.terms.items():
        if word.startswith(flipped(letter)):
            parts.append(algebra.polynomial(size, [(word[1:], coefficient)]))
        else:
            column = opened(algebra, coefficient, algebra.letters[ord(letter)])
            parts.append(algebra.times(column, algebra.word(word)))
    if any(algebra.letters[ord(letter)] in algebra.node(part).walk() for part in parts):
        raise Uncovered(sym("such a sum"))
    return Polynomial(size, {}).plus(*parts)


def _monomials(algebra: Algebra, value: Node, moves: Callable[[Node], bool]) -> Iterator[tuple[Node, list[Node]]]:
    """Each term as the part that does not move and a list of the other factors, with powers of atoms written out."""
    for term in terms(expand(value, algebra.region)):
        fixed, moving = [], []
        for factor in factors(term):
            base, exponent = split_power(factor)
            if not moves(algebra.spelled(factor)):
                fixed.append(factor)
            elif base.op == "sym" and is_whole(exponent) and 0 < exponent.value <= _MOST_FACTORS:
                moving += [base] * int(exponent.value)
            else:
                moving.append(factor)
        yield mul(*fixed), moving


def summed(algebra: Algebra, value: Node, i: Node, count: Node) -> Node:
    """The sum of the value over i = 1, ..., count."""
    basis, ones = unit_vector(algebra, make("basis", i, count)), unit_vector(algebra, make("ones", count))
    total = []
    for fixed, moving in _monomials(algebra, value, lambda node: i in node.free):
        legs = [(leg, atom) for atom in moving if (leg := _leg(algebra, atom, basis, i))]
        # Probes must stay in sight; of the rest, the shortest go into the diagonal.
        legs.sort(key=lambda pair: ("#p" in repr(algebra.spelled(pair[1])), order(pair[0])))
        for _, atom in legs[-2:]:
            moving.remove(atom)
        if not legs and (loop := next((x for x in moving if _loop(algebra, x, basis, i)), None)):
            moving.remove(loop)
            word = _loop(algebra, loop, basis, i) + (_diagonal(algebra, mul(*moving), i, count) if moving else "")
            total.append(mul(fixed, algebra.trace(algebra.word(word))))
            continue
        first, second = [flipped(ones), flipped(ones), *[leg for leg, _ in legs]][-2:]
        middle = _diagonal(algebra, mul(*moving), i, count) if moving else ""
        total.append(mul(fixed, algebra.word(first + middle + flipped(second)).value))
    return add(*total)


def _leg(algebra: Algebra, atom: Node, basis: str, i: Node) -> str:
    """The row u', if the atom is u' e_i and u does not depend on i."""
    word = algebra.words.get(atom, "")
    word = word if word.endswith(basis) else flipped(word)
    plain = word.endswith(basis) and not any(i in algebra.letters[ord(letter)].free for letter in word[:-1])
    return word[:-1] if plain else ""


def _loop(algebra: Algebra, atom: Node, basis: str, i: Node) -> str:
    """The matrix M, if the atom is e_i' M e_i and M does not depend on i."""
    word = algebra.words.get(atom, "")
    closed = word.startswith(flipped(basis)) and word.endswith(basis)
    return word[1:-1] if closed and not any(i in algebra.letters[ord(letter)].free for letter in word[1:-1]) else ""


def _diagonal(algebra: Algebra, entry: Node, i: Node, count: Node) -> str:
    k = sym("#k")
    basis = make("basis", k, count)
    body = make("mul", substitute(algebra.spelled(entry), {i: k}), basis, transposed(basis))
    letter = algebra.letter(make("sum", body, k, ONE, count))
    if flipped(letter) not in algebra.rules:
        algebra.rule(flipped(letter), {letter: ONE})
    return letter


def unit_vector(algebra: Algebra, node: Node) -> str:
    """The letter for a vector of ones or a coordinate vector, with its inner products."""
    count = node.args[-1]
    letter, ones = algebra.letter(node), algebra.letter(make("ones", count))
    products = {flipped(letter) + letter: ONE, flipped(letter) + ones: ONE, flipped(ones) + letter: ONE}
    for word, value in {**products, flipped(ones) + ones: count}.items():
        if word not in algebra.rules:
            algebra.rule(word, {"": value})
    return letter


class Averaging:
    """Means of polynomials in centred random vectors, each a `centred` block, or an atom if it is a scalar."""

    def __init__(
        self,
        algebra: Algebra,
        covariance: Callable[[Node, Node], Polynomial],
        pairs_off: Callable[[Counter[Node]], bool],
    ) -> None:
        self._algebra, self._covariance, self._pairs_off = algebra, covariance, pairs_off

    def mean(self, value: Node) -> Node:
        total = []
        for fixed, moving in self._terms(value):
            if moving and all(factor.op == "exp" for factor in moving):
                total.append(mul(fixed, self._generating(add(*[factor.args[0] for factor in moving]))))
                continue
            degrees = Counter(x for atom in moving for x in self._ends(atom))
            if degrees.total() > _MOST_FACTORS or not self._pairs_off(degrees):
                raise Uncovered(make("E", written(self._algebra.spelled(mul(*moving)))))
            total.append(mul(fixed, self._paired(moving)))
        return add(*total)

    def _generating(self, exponent: Node) -> Node:
        """E exp(Z) = exp(E Z + Var Z / 2), where Z is an affine function of independent Gaussian vectors."""
        ends = [[x for atom in moving for x in self._ends(atom)] for _, moving in self._terms(exponent)]
        if max(map(len, ends)) > 1 or not self._pairs_off(Counter({x: _MOST_FACTORS for xs in ends for x in xs})):
            raise Uncovered(make("E", written(self._algebra.spelled(apply("exp", exponent)))))
        centre = self.mean(exponent)
        return apply("exp", canonical(centre + self.mean(canonical((exponent - centre) ** 2)) / 2))

    def _terms(self, value: Node) -> Iterator[tuple[Node, list[Node]]]:
        return _monomials(self._algebra, value, _is_random)

    def _ends(self, atom: Node) -> list[Node]:
        """The random vectors in the atom, which can stand only at the ends of its word."""
        algebra = self._algebra
        if (meaning := algebra.meanings.get(atom, atom)).op == "centred":
            return [meaning.args[0]]
        letters = [algebra.letters[ord(letter) & ~1] for letter in algebra.words.get(atom, "")]
        if not letters or any(_is_random(x) and (x.op != "block" or x.args[0].op != "centred") for x in letters):
            raise Uncovered(make("E", written(algebra.spelled(atom))))
        return [x.args[0].args[0] for x in letters if _is_random(x)]

    def _cuts(self, atom: Node) -> Iterator[tuple[Node, Polynomial]]:
        """Each way to write the atom as a row times a centred vector."""
        algebra = self._algebra
        if atom not in algebra.words:
            yield algebra.meanings[atom].args[0], scalar(ONE)
            return
        for word in (algebra.words[atom], flipped(algebra.words[atom])):
            if _is_random(last := algebra.letters[ord(word[-1])]):
                yield last.args[0].args[0], algebra.word(word[:-1])

    def _paired(self, atoms: list[Node]) -> Node:
        """Pair the first centred vector with each other one in turn."""
        if not atoms:
            return ONE
        algebra, (x, row), rest = self._algebra, next(self._cuts(atoms[0])), atoms[1:]
        total = []
        for i, other in enumerate(rest):
            for y, partner in self._cuts(other):
                joined = algebra.times(row, self._covariance(x, y), algebra.transpose(partner))
                total.append(mul(joined.value, *rest[:i], *rest[i + 1 :]))
        if len(ends := self._ends(atoms[0])) == 2:
            # The atom is y' M x, and E[y' M x] is the trace of M Cov(x, y).
            middle = algebra.words[atoms[0]][1:-1]
            spread = self._covariance(ends[1], ends[0])
            total.append(mul(algebra.trace(algebra.times(algebra.word(middle), spread) if middle else spread), *rest))
        return add(*[mul(fixed, self._paired(moving)) for fixed, moving in self._terms(add(*total))])


def _is_random(node: Node) -> bool:
    return "centred" in node.ops
