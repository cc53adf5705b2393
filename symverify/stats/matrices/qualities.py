"""Definiteness, full rank and invertibility, read from the structure of a term and from the hypotheses."""

from collections.abc import Callable

from symverify.core.algebra import mul
from symverify.elaboration.array_terms import (
    DEFINITE,
    DIAGONAL,
    INJECTIVE,
    INVERTIBLE,
    PRIMITIVE,
    SCALAR,
    SEMIDEFINITE,
    shape,
    transposed,
)
from symverify.prover.conditions import evident
from symverify.stats.matrices.words import Algebra, Polynomial, order
from symverify.syntax.tree import Node, make

UNKNOWN, WEAKLY, STRICTLY = 0, 1, 2


class Qualities:
    """Each answer is about points where the term is defined. Definite matrices are symmetric."""

    def __init__(self, algebra: Algebra, polynomial: Callable[[Node], Polynomial]) -> None:
        self._algebra, self._polynomial = algebra, polynomial
        self.stated: dict[str, dict[Node, Polynomial]] = {quality: {} for quality in PRIMITIVE}

    def state(self, fact: Node) -> None:
        self.stated[fact.name][fact.args[0]] = self._polynomial(fact.args[0])

    def shows(self, claim: Node) -> bool:
        x = claim.args[0]
        if claim.name in (DEFINITE, SEMIDEFINITE):
            return self.positivity(x) >= (STRICTLY if claim.name == DEFINITE else WEAKLY)
        return self._is_stated(x, DIAGONAL) if claim.name == DIAGONAL else self.injective(x)

    def _is_stated(self, x: Node, *qualities: str, multiple: str = "gt") -> bool:
        """Whether x is a positive multiple, or another that is not zero, of a matrix in the hypotheses."""
        algebra = self._algebra
        p = algebra.tidy(self._polynomial(x))
        for q in [
            algebra.tidy(y) for quality in qualities for y in self.stated[quality].values() if y.shape == p.shape
        ]:
            if p.terms and p.terms.keys() == q.terms.keys():
                a, b = (r.terms[max(p.terms, key=order)] for r in (p, q))
                if p == q or (algebra.equal(p.scaled(b), q.scaled(a)) and self._sign(mul(a, b), multiple)):
                    return True
        return False

    def _sign(self, value: Node, op: str) -> bool:
        return evident(make(op, value, 0), self._algebra.region) is not None

    def positivity(self, x: Node, *, expanded: bool = False) -> int:
        algebra = self._algebra
        if shape(x) == SCALAR:
            value = self._polynomial(x).value
            return STRICTLY if self._sign(value, "gt") else self._sign(value, "ge") or self._by_structure(x)
        found = STRICTLY if self._is_stated(x, DEFINITE) else self._by_structure(x) or self._is_stated(x, SEMIDEFINITE)
        p = algebra.tidy(self._polynomial(x))
        if found < STRICTLY and not expanded:
            found = max(found, self._by_structure(algebra.node(p)))
        if not found and not expanded and algebra.equal(algebra.times(algebra.transpose(p), p), p):
            found = WEAKLY
        return STRICTLY if found and self._is_stated(x, INVERTIBLE, INJECTIVE, multiple="ne") else found

    def _by_structure(self, x: Node) -> int:
        op, args = x.op, x.args
        if op in ("identity", "zeros"):
            return STRICTLY if op == "identity" else WEAKLY
        if op == "add":
            parts = [self.positivity(arg, expanded=True) for arg in args]
            return max(parts) if min(parts) else UNKNOWN
        if op in ("transpose", "half", "inverse"):
            inner = self.positivity(args[0], expanded=op != "inverse")
            return STRICTLY if inner and op == "inverse" else inner
        if op == "div":
            return self.positivity(args[0], expanded=True) if self.positivity(args[1], expanded=True) else UNKNOWN
        if op == "mul":
            return self._of_product(x)
        if op == "sum" and shape(x) != SCALAR and args[0].ops.isdisjoint(("inverse", "sum", "det")):
            return min(self._by_structure(args[0]), WEAKLY)
        return WEAKLY if op == "Cov" and args[0] == args[1] else UNKNOWN

    def _of_product(self, x: Node) -> int:
        """c B' M B, where c and M are positive."""
        scalars, chain = _split(x)
        found = min((self.positivity(c, expanded=True) for c in scalars), default=STRICTLY)
        while found and len(chain) > 1:
            first, *chain, last = chain
            if not self._algebra.equal(self._polynomial(transposed(first)), self._polynomial(last)):
                return UNKNOWN
            found = min(found, STRICTLY if self.injective(last, definite=False) else WEAKLY)
        return min(found, self.positivity(chain[0], expanded=True)) if found and chain else found

    def injective(self, x: Node, *, definite: bool = True) -> bool:
        """Whether x has full column rank, which for a square matrix is to be invertible."""
        algebra, (rows, columns) = self._algebra, shape(x)
        if shape(x) == SCALAR:
            return algebra.nonzero(self._polynomial(x).value)
        known = (INVERTIBLE, INJECTIVE, DEFINITE)
        views = [x, transposed(x) * x, *([transposed(x)] if rows == columns else [])]
        if any(self._is_stated(view, *known, multiple="ne") for view in views) or x.op in ("identity", "inverse"):
            return True
        if x.op in ("neg", "div", "half") or (x.op == "transpose" and rows == columns):
            return self.injective(x.args[0])
        if x.op == "mul" and all(self.injective(factor) for part in _split(x) for factor in part):
            return True
        gram = algebra.tidy(self._polynomial(transposed(x) * x))
        if list(gram.terms) == [""] and algebra.nonzero(gram.value):
            return True
        return definite and rows == columns and self.positivity(x) == STRICTLY


def _split(product: Node) -> tuple[list[Node], list[Node]]:
    """The scalar factors, and the others in order."""
    scalars, chain = [], []
    for factor in product.args:
        if shape(factor) == SCALAR:
            scalars.append(factor)
        else:
            inner = _split(factor) if factor.op == "mul" else ([], [factor])
            scalars += inner[0]
            chain += inner[1]
    return scalars, chain
