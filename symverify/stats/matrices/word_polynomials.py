"""Typed terms as polynomials in words, with a record of what must hold for them to be defined."""

from itertools import permutations

from symverify.core.algebra import apply, canonical, divide, mul, power
from symverify.core.domain import own_condition
from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import (
    DEFINITE,
    DIAGONAL,
    SCALAR,
    SEMIDEFINITE,
    Shape,
    as_mean,
    block,
    is_internal,
    name_of,
    shape,
    symbols,
    transposed,
    written,
)
from symverify.prover.normal_forms import simplify
from symverify.stats.matrices.contraction import (
    Averaging,
    entrywise,
    opened,
    probe,
    summed,
    unit_vector,
    without_left_probe,
)
from symverify.stats.matrices.differential import at_point, directional_derivative
from symverify.stats.matrices.inverses import Inverses
from symverify.stats.matrices.random_vectors import MOMENTS, Laws, is_open
from symverify.stats.matrices.words import Algebra, Polynomial, flipped, identity, scalar
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    FUNCTIONS,
    HALF,
    MINUS_ONE,
    ONE,
    TRUE,
    Node,
    conjuncts,
    make,
    substitute,
    sym,
)


class Normalizer:
    """`needs` gathers scalar conditions, inner ones first; `norms` the vectors whose length or angle is written."""

    def __init__(self, algebra: Algebra, laws: Laws, averaged: bool) -> None:
        self.algebra, self.laws, self._averaged = algebra, laws, averaged
        self.inverses = Inverses(algebra, self.polynomial)
        self.needs: dict[Node, None] = {}
        self.moments: dict[Node, None] = {}
        self.norms: dict[Node, None] = {}
        self.known: dict[Node, Polynomial] = {}
        self._counts: dict[Node, Node] = {}
        self._averaging = Averaging(algebra, self._covariance, laws.pair_off)

    def value(self, node: Node) -> Node:
        return self.polynomial(node).value

    def formula(self, node: Node) -> Node:
        """As a formula about scalars. Matrices are equal if their difference has length 0."""
        op, args = node.op, node.args
        if op in CONNECTIVES or op == "const":
            return node.map(self.formula)
        if op in ("eq", "ne") and shape(args[0]) != SCALAR:
            return make(op, self.value(make("norm", args[0] - args[1], name="2") ** 2), 0)
        if op in COMPARISONS:
            return node.map(self.value)
        if op == "in":
            return make(op, self.value(args[0]), args[1])
        if op == "has" and shape(args[0]) == SCALAR and node.name != DIAGONAL:
            sign = {DEFINITE: "gt", SEMIDEFINITE: "ge"}.get(node.name, "ne")
            return make(sign, self.value(args[0]), 0)
        raise Uncovered(written(node))

    def polynomial(self, node: Node) -> Polynomial:
        if node not in self.known:
            self.known[node] = self._polynomial(node)
        return self.known[node]

    def _polynomial(self, node: Node) -> Polynomial:
        op, args, algebra = node.op, node.args, self.algebra
        if op in ("num", "const", "sym", "index", "call", "block"):
            return self._symbol(node)
        if op in ("identity", "zeros"):
            return identity(args[0]) if op == "identity" else Polynomial(shape(node), {})
        if op in ("ones", "basis"):
            return algebra.word(unit_vector(algebra, node))
        if op in ("add", "neg", "mul", "transpose", "div"):
            return self._ring(node)
        if op in ("inverse", "half"):
            return self.inverses.inverse(args[0], self.needs) if op == "inverse" else self.inverses.root(args[0])
        if op in ("sum", "diag"):
            return self._sum(node)
        if op == "E":
            return entrywise(algebra, self.polynomial(args[0]), self._averaging.mean)
        if op == "Cov":
            return self.polynomial(as_mean(node))
        if op == "matrix":
            return self._explicit(node)
        if op == "grad":
            return self._gradient(node)
        if op == "provided":
            self._require(args[1])
            return self.polynomial(args[0])
        return scalar(self._scalar(node))

    def _ring(self, node: Node) -> Polynomial:
        first, *others = map(self.polynomial, node.args)
        if node.op == "mul":
            if shape(node) == SCALAR and shape(node.args[-1]) != SCALAR:
                self.norms.update(dict.fromkeys([transposed(node.args[0]), node.args[-1]]))
            return self.algebra.times(first, *others)
        if node.op == "div":
            self.needs[make("ne", others[0].value, 0)] = None
            return first.scaled(divide(ONE, others[0].value))
        if node.op == "transpose":
            return self.algebra.transpose(first)
        return first.plus(*others) if node.op == "add" else first.scaled(MINUS_ONE)

    def _scalar(self, node: Node) -> Node:
        op, args, algebra = node.op, node.args, self.algebra
        if op == "trace":
            return algebra.trace(self.polynomial(args[0]))
        if op in ("inner", "norm"):
            return self._length(node)
        if op in ("det", "rank"):
            return self.inverses.determinant(args[0]) if op == "det" else self.inverses.rank(args[0])
        if op == "entry":
            row, *column = [make("basis", i, size) for i, size in zip(args[1:], shape(args[0]), strict=False)]
            return self.value(make("mul", transposed(row), args[0], *column))
        if op not in (*FUNCTIONS, "pow"):
            raise Uncovered(written(node))
        values = [self.value(arg) if arg.op != "const" else arg for arg in args]
        function = node.with_args(simplify(v, algebra.region) if op != "pow" and v.free else v for v in values)
        self.needs.update(dict.fromkeys(conjuncts(own_condition(function))))
        return canonical(function)

    def _length(self, node: Node) -> Node:
        algebra = self.algebra
        self.norms.update(dict.fromkeys(node.args))
        first, last = self.polynomial(node.args[0]), self.polynomial(node.args[-1])
        if node.op == "inner":
            return algebra.inner(first, last)
        if first.shape == SCALAR:
            return apply("abs", first.value)
        if node.name == "2":
            return power(simplify(algebra.inner(first, first), algebra.region), HALF)
        # The other norms are atoms, of the vector with its leading coefficient taken out.
        weight, unit = self.inverses.monic(algebra.tidy(first))
        return (
            mul(apply("abs", weight), algebra.atom(node.with_args([algebra.node(unit)]))) if unit.terms else first.value
        )

    def _symbol(self, node: Node) -> Polynomial:
        algebra, name = self.algebra, name_of(node)
        if self._averaged and node in self.laws.of:
            mean = self.polynomial(self.laws.of[node].mean)
            return mean.plus(self._plain(block(make("centred", node), shape(node))))
        if node in self.laws.unstated:
            self.moments[self.laws.unstated[node]] = None
        if name.op == "call" and not name.free.isdisjoint(name_of(x) for x in self.laws.of):
            raise Uncovered(written(name))
        running = [i for i in name.args[1:] if i in self._counts] if name.op == "index" else []
        if not running or len(running) != len(name.args) - 1 or len(running) + sum(s != ONE for s in shape(node)) > 2:
            return self._plain(node)
        # The members of a family are the entries, or the columns, of one matrix.
        bases = [make("basis", i, self._counts[i]) for i in running]
        if shape(node).columns != ONE:
            return algebra.transpose(self._symbol(block(name, shape(node).transposed)))
        rows = [transposed(basis) for basis in bases[:-1]]
        size = Shape(bases[0].args[1] if rows else shape(node).rows, bases[-1].args[1])
        return self.polynomial(make("mul", *rows, block(make("stack", name.args[0]), size), bases[-1]))

    def _plain(self, node: Node) -> Polynomial:
        if node.op == "block":
            return self.algebra.word(self.algebra.letter(node))
        return scalar(self.algebra.atom(node) if node.op in ("centred", "call") else canonical(node))

    def _explicit(self, node: Node) -> Polynomial:
        """The sum of m_ij e_i e_j', where the e_i e_i' add up to the identity."""
        rows, columns = (self._coordinates(size) for size in shape(node))
        cells = [
            (u, x, v) for u, row in zip(rows, node.args, strict=True) for x, v in zip(row.args, columns, strict=True)
        ]
        return self.polynomial(make("add", *[make("mul", x, u, transposed(v)) for u, x, v in cells]))

    def _coordinates(self, size: Node) -> list[Node]:
        if size == ONE:
            return [ONE]
        basis = [make("basis", i + 1, size) for i in range(int(size.value))]
        for u, v in permutations([unit_vector(self.algebra, e) for e in basis], 2):
            self.algebra.rule(flipped(u) + v, {})
        self.algebra.relate(self.polynomial(make("add", *[e * transposed(e) for e in basis]) - make("identity", size)))
        return basis

    def _sum(self, node: Node) -> Polynomial:
        count = node.args[3] if node.op == "sum" else shape(node).rows
        i = sym(f"#i{len(self._counts)}:{count}")
        if node.op == "sum":
            body = substitute(node.body, {node.variable: i})
        else:
            basis = make("basis", i, count)
            body = make("mul", make("entry", node.args[0], i), basis, transposed(basis))
        if count == ONE or not count.free.isdisjoint(self._counts):
            raise Uncovered(written(node))
        self._counts[i] = count
        summand = self.polynomial(body)
        del self._counts[i]
        return entrywise(self.algebra, summand, lambda value: summed(self.algebra, value, i, count))

    def _gradient(self, node: Node) -> Polynomial:
        algebra, (body, x, point) = self.algebra, node.args
        self.polynomial(at_point(body, x, point))
        if x in self.laws.of and not body.ops.isdisjoint(("E", "Cov")):
            raise Uncovered(written(node))
        if not body.ops.isdisjoint(MOMENTS) and not body.free.isdisjoint(self.laws.moving):
            # The law moves with the variable, so the means come first.
            body = algebra.node(algebra.tidy(self.polynomial(body)))
            if is_internal(body) or any(map(is_open, symbols(body))):
                raise Uncovered(written(node))
            node = node.with_args([body, x, point])
        if shape(x) == SCALAR:
            return self.polynomial(directional_derivative(node, ONE))
        if shape(body) != SCALAR:
            return self._hessian(node)
        algebra.letter(direction := probe(algebra, shape(x)))
        return opened(algebra, self.value(directional_derivative(node, direction)), direction)

    def _hessian(self, node: Node) -> Polynomial:
        """The derivative of a vector, where it is symmetric, so that the layout does not matter."""
        algebra, body = self.algebra, node.args[0]
        left = algebra.word(algebra.letter(weights := probe(algebra, shape(body))))
        row = algebra.transpose(self._gradient(node.with_args([transposed(weights) * body, *node.args[1:]])))
        jacobian = without_left_probe(algebra, row, left, shape(node))
        if body.op != "grad" and not algebra.equal(jacobian, algebra.transpose(jacobian)):
            raise Uncovered(written(node))
        return jacobian

    def _require(self, condition: Node) -> None:
        for part in conjuncts(condition):
            if part.op != "has" or shape(part.args[0]) == SCALAR:
                self.needs[self.formula(part)] = None
            elif not self.inverses.qualities.shows(part):
                self.inverses.doubts[part] = None
        self.needs.pop(TRUE, None)

    def _covariance(self, x: Node, y: Node) -> Polynomial:
        if not self.laws.are_independent({x, y}):
            # The cross-covariance exists if the two covariances do.
            for z in (x, y):
                self.polynomial(self.laws.covariance(z, z))
        return self.polynomial(self.laws.covariance(x, y))
