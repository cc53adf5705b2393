"""A quadratic risk in a vector of symbolic size. All its geometry is that of the least eigenvalue of its matrix.

The form w'Aw - 2b'w + c is only proposed here. The rules for matrices prove it, and that A is definite.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from symverify.core import risk_rules as rules
from symverify.core.algebra import add, canonical, mul, negate, split_coefficient
from symverify.core.no_method import NoMethod
from symverify.core.parts import counting, multiplied, summed
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.elaboration import array_terms
from symverify.elaboration.array_terms import DEFINITE, SCALAR, SEMIDEFINITE, shape
from symverify.elaboration.typed_problem import elaborate
from symverify.engine.decide import decide
from symverify.prover.conditions import evident
from symverify.risk.case_verdicts import question
from symverify.risk.problem import Problem, extremum, separation_claim
from symverify.risk.space import positive
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import (
    HALF,
    INFINITY,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Facts,
    Node,
    conjuncts,
    make,
    num,
    substitute,
    sym,
)

# Each product of arrays, in order, with its coefficient.
Word = tuple[Node, ...]
Polynomial = dict[Word, Node]
_NEEDS = "this needs the hypothesis that {}"
_LEAST = sym(r"lambda_\text{min}")


def is_vector_risk(problem: Problem) -> bool:
    return elaborate(problem.risk, problem.domain + problem.facts).sort_of(problem.params[0]).kind == "array"


def _collected(pairs: Iterable[tuple[Word, Node]]) -> Polynomial:
    found: Polynomial = {}
    for word, weight in pairs:
        found[word] = add(found.get(word, ZERO), weight)
    return {word: weight for word, weight in found.items() if weight != ZERO}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    return _collected((u + v, mul(a, b)) for u, a in left.items() for v, b in right.items())


class _Quadratic:
    def __init__(self, problem: Problem) -> None:
        readings = elaborate(problem.risk, problem.domain + problem.facts).readings
        if len(readings) != 1 or shape(readings[0].claim) != SCALAR:
            raise NoMethod("the shapes do not fit, or it is not clear which symbols are vectors: declare them")
        blocks = list(dict.fromkeys(part for part in readings[0].claim.walk() if part.op == "block"))
        self.w = next(part for part in blocks if part.args[0] == problem.params[0])
        if (
            problem.metric != "l2"
            or shape(self.w).columns != ONE
            or any(c.op != "in" or c.args[1].args[:1] != (REALS,) for c in problem.domain)
        ):
            raise NoMethod("a vector of symbolic size ranges over the whole space, with the Euclidean distance")
        names = {
            size: sym(f"d_{i}" if i else "d")
            for i, size in enumerate(dict.fromkeys(s for b in blocks for s in b.args[1:] if s.name.startswith("#")))
        }
        if not problem.risk.free.union(*[fact.free for fact in problem.facts]).isdisjoint(names.values()):
            raise NoMethod("declare the size of {}", problem.params[0])
        spaces = [
            REALS ** (rows if columns == ONE else make("cartesian", rows, columns))
            for _, rows, columns in (b.args for b in blocks)
        ]
        declared = [
            make("in", part.args[0], substitute(space, names)) for part, space in zip(blocks, spaces, strict=True)
        ]
        self.facts, self.names = tuple(dict.fromkeys((*declared, *problem.facts))), names
        self.signs = (*self.facts, *counting(*[size for part in blocks for size in part.args[1:] if size.op == "sym"]))
        equations = [fact.args for fact in conjuncts(*readings[0].facts) if fact.op == "eq"]
        self.symmetric = {side for pair in equations for side in pair if make("transpose", side) in pair}
        parts: list[list[tuple[Word, Node]]] = [[], [], []]
        for word, weight in self._expanded(readings[0].claim).items():
            degree, rest = self._without_w(word)
            parts[degree] += [(rest, weight)] if not degree else [(self._flipped(rest), mul(negate(HALF), weight))]
        self.constant, self.b = map(_collected, parts[:2])
        self.a = _collected((own, negate(weight)) for word, weight in parts[2] for own in (word, self._flipped(word)))

    def _flipped(self, word: Word) -> Word:
        return tuple(
            letter if letter in self.symmetric else array_terms.transposed(letter) for letter in reversed(word)
        )

    def _expanded(self, node: Node) -> Polynomial:
        op, args = node.op, node.args
        if op == "identity" or node.ops.isdisjoint(("block", "identity")):
            return {(): ONE if op == "identity" else canonical(node)}
        if op in ("add", "neg"):
            return _collected(
                (w, negate(c) if op == "neg" else c) for arg in args for w, c in self._expanded(arg).items()
            )
        if op == "transpose":
            return {self._flipped(word): weight for word, weight in self._expanded(args[0]).items()}
        if op == "pow" and args[1] == num(2) and args[0].op == "sqrt":
            return self._expanded(args[0].args[0])
        if op == "pow" and args[1] == num(2):
            is_length = args[0].op == "norm" and args[0].name == "2" and shape(args[0].args[0]).columns == ONE
            op, args = ("inner", args[0].args * 2) if is_length else ("mul", args[:1] * 2)
        if op in ("mul", "inner") or (op == "div" and "block" not in args[1].ops):
            found: Polynomial = {(): ONE}
            for factor in (
                (make("transpose", args[0]), args[1])
                if op == "inner"
                else (args[0], 1 / args[1])
                if op == "div"
                else args
            ):
                found = _times(found, self._expanded(factor))
            return found
        if node != self.w and self.w in node.walk():
            raise NoMethod(
                "a risk in a vector of symbolic size must be quadratic, and {} is not", array_terms.written(node)
            )
        return {(node,): ONE}

    def _without_w(self, word: Word) -> tuple[int, Word]:
        """How often w occurs, and the row r of r w or the matrix M of w' M w."""
        w, row, start = self.w, array_terms.transposed(self.w), 0
        scalars: list[Word] = []
        sides: list[Word] = []
        for end in range(1, len(word) + 1):
            if shape(make("mul", *(part := word[start:end]))) != SCALAR:
                continue
            start, part = end, part if part[-1] == w else self._flipped(part) if part[0] == row else part
            sides += [part[1:-1], ()] if part[0] == row else ([part[:-1]] if part[-1] == w else [])
            if part[-1] != w:
                scalars.append(part)
        if len(sides) > 2:
            raise NoMethod("a risk in a vector of symbolic size must be quadratic")
        return len(sides), sum(scalars, ()) + (self._flipped(sides[1]) if sides[1:] else ()) + (
            sides[0] if sides else ()
        )

    def written(self, polynomial: Polynomial, *, is_matrix: bool = False) -> Node:
        identity = make("index", sym("I"), substitute(shape(self.w).rows, self.names))
        parts = []
        for word, weight in sorted(polynomial.items(), key=lambda item: -len(item[0])):
            is_negative = split_coefficient(weight)[0] < 0
            letters = [substitute(array_terms.written(letter), self.names) for letter in word]
            if is_matrix and not letters:
                letters.append(identity)
            factors = [part for part in (negate(weight) if is_negative else weight, *letters) if part != ONE] or [ONE]
            product = multiplied(factors)
            parts.append(-product if is_negative else product)
        return summed(parts)

    def proof(self, claim: Node) -> Proof | None:
        verdict = decide(claim, self.facts)
        return verdict.proof if verdict.status == Status.PROVED else None

    def centre(self) -> Polynomial | None:
        """A solution of A w = b that needs no inverse."""
        guesses: list[Polynomial] = [{}, *[{word[-1:]: sign} for word in self.b for sign in (ONE, negate(ONE))]]
        return next((guess for guess in guesses if _times(self.a, guess) == self.b), None)

    def minimizer(self) -> Node:
        if (centre := self.centre()) is not None:
            return self.written(centre)
        weight = self.a[max(self.a, key=len)]
        share: Polynomial = {(): canonical(1 / weight) if evident(make("gt", weight, 0), self.signs) else ONE}
        return self.written(_times(self.a, share), is_matrix=True) ** -1 * self.written(_times(self.b, share))

    def minimum(self) -> Node:
        """c - b'w at the minimizer."""
        row = {self._flipped(word): negate(weight) for word, weight in self.b.items()}
        if (centre := self.centre()) is not None:
            return self.written(_collected((*self.constant.items(), *_times(row, centre).items())))
        drop = -(make("transpose", self.written(self.b)) * self.minimizer())
        return self.written(self.constant) + drop if self.constant else drop

    def least_eigenvalue(self) -> Node:
        """With a multiple of the identity, and a positive factor, taken out."""
        rest = {word: weight for word, weight in self.a.items() if word}
        weight = next(iter(rest.values()), ONE)
        factor = weight if len(rest) == 1 and evident(make("gt", weight, 0), self.signs) else ONE
        inner = make("call", _LEAST, self.written(_times(rest, {(): canonical(1 / factor)})))
        parts = [inner if factor == ONE else factor * inner] if rest else []
        if () in self.a:
            parts.append(self.a[()])
        return summed(parts)


def _with_rank(fact: Node, facts: Facts) -> Node:
    """A full rank, min(n, p), as whichever size is known to be the smaller."""
    if fact.op != "eq" or [side.op for side in fact.args] != ["rank", "min"]:
        return fact
    sizes = fact.args[1].args
    least = (size for size in sizes if all(evident(make("le", size, other), facts) for other in sizes))
    return make("eq", fact.args[0], next(least, fact.args[1]))


def _is(matrix: Node, quality: str) -> Node:
    return make("in", matrix, Node("text", name=quality))


class _Questions:
    """Those of `Risk`, by the same names."""

    def __init__(self, problem: Problem) -> None:
        problem = replace(problem, facts=tuple(_with_rank(fact, problem.facts) for fact in problem.facts))
        form = self.form = _Quadratic(problem)
        self.problem, self.w = replace(problem, domain=()), problem.params[0]
        self.a, self.b = form.written(form.a, is_matrix=True), form.written(form.b)
        parts = [make("mul", make("transpose", self.w), self.a, self.w)]
        parts += [-(2 * make("transpose", self.b) * self.w)] if form.b else []
        if not (square := form.proof(make("eq", problem.risk, make("add", *parts, form.written(form.constant))))):
            raise NoMethod("the risk was not shown to be a quadratic form")
        # Either property includes symmetry.
        definite = form.proof(_is(self.a, DEFINITE))
        if (shown := definite or form.proof(_is(self.a, SEMIDEFINITE))) is None:
            raise NoMethod(_NEEDS, _is(self.a, DEFINITE))
        self.is_definite = definite is not None
        quality = by(rules.Definiteness(), _is(self.a, DEFINITE if self.is_definite else SEMIDEFINITE))
        self.premises, self.least = [square, quality.provided(shown)], form.least_eigenvalue()

    def _require_definite(self, *, unless: bool = False) -> None:
        if not (self.is_definite or unless):
            raise NoMethod(_NEEDS, _is(self.a, DEFINITE))

    def _proved(self, claim: Node, rule: rules.QuadraticForm, value: Node | None = None, **fields: Any) -> Verdict:
        claim = claim if value is None else make("eq", claim, value)
        proof = by(rule, claim, *self.premises)
        return replace(proved(proof), value=value, claim=claim, facts=self.form.facts, **fields)

    def _about(self, target: Node | None) -> tuple[Node, Node, rules.RayleighQuotient]:
        """The excess risk, the distance, and why the one bounds the other."""
        self._require_definite(unless=target is not None)
        if target is not None:
            verdict = decide(stationary := make("eq", self.a * target, self.b), self.form.facts)
            if verdict.status == Status.REFUTED:
                raise InputError(f"the target is not always a minimizer: that needs {plain(stationary)}")
            if verdict.status != Status.PROVED or verdict.proof is None:
                raise NoMethod("the target was not shown to satisfy {}", stationary)
            self.premises.append(verdict.proof)
        step = self.w if (point := target or self.form.minimizer()) == ZERO else self.w - point
        excess, distance = make("mul", make("transpose", step), self.a, step), make("norm", step)
        return excess, distance, rules.RayleighQuotient(excess, self.least * distance**2)

    def _over(self, body: Node, *conditions: Node) -> Node:
        return extremum("inf", body, self.problem, *conditions)

    def minimizers(self) -> Verdict:
        stationary, written = make("eq", self.a * self.w, self.b), extremum("argmin", self.problem.risk, self.problem)
        why = rules.NormalEquations(stationary)
        if self.is_definite:
            return self._proved(written, why, make("set", self.form.minimizer()), attained=TRUE)
        return self._proved(written, why, make("setof", self.w, self.w, stationary))

    def infimum(self, over: Facts) -> Verdict:
        if over:
            raise NoMethod("a vector of symbolic size ranges over the whole space")
        self._require_definite(unless=self.form.centre() is not None)
        witness = (self.w, self.form.minimizer())
        why = rules.CompletedSquare(make("eq", *witness))
        return self._proved(self._over(self.problem.risk), why, self.form.minimum(), attained=TRUE, witness=(witness,))

    def excess(self, target: Node | None) -> Verdict:
        written = self.problem.risk - self._over(self.problem.risk)
        return self._proved(written, rules.CompletedSquare(None), self._about(target)[0])

    def gap(self, eps: Node, target: Node | None) -> Verdict:
        excess, distance, why = self._about(target)
        scalar = replace(self.problem, facts=tuple(fact for fact in self.problem.facts if fact.free <= eps.free))
        self.form.facts += positive(scalar, eps, "eps").facts[len(scalar.facts) :]
        return self._proved(self._over(excess, make("ge", distance, eps)), why, self.least * eps**2, attained=TRUE)

    def separated(self, target: Node | None) -> Verdict:
        self._require_definite()
        excess, distance, why = self._about(target)
        return self._proved(separation_claim(self.problem, excess, distance), why)

    def growth_exponent(self, target: Node | None) -> Verdict:
        self._require_definite()
        return self._proved(sym("q"), self._about(target)[2], num(2))

    def best_constant(self, q: Node, target: Node | None) -> Verdict:
        excess, distance, why = self._about(target)
        written = self._over(excess / distance**q, make("gt", distance, 0))
        if (power := canonical(q)) == num(2):
            return self._proved(written, why, self.least, attained=TRUE)
        if power.op != "num" or power.value <= 0:
            raise NoMethod("in a vector of symbolic size, q must be a positive number")
        return self._proved(written, rules.QuadraticScaling(), ZERO)

    def power_gap(self, c: Node, q: Node, target: Node | None) -> Verdict:
        """The eigenvalue of a semidefinite matrix is an unknown that is not negative."""
        (excess, distance, why), form, bound = self._about(target), self.form, make("le", c, self.least)
        names = {part: sym("#eigenvalue") for part in self.least.walk() if part.args[:1] == (_LEAST,)}
        signs = [make("ge", new, 0) for old, new in names.items() if form.proof(_is(old.args[1], SEMIDEFINITE))]
        shifted = _is(self.a - c * form.written({(): ONE}, is_matrix=True), SEMIDEFINITE)
        is_plain = evident(substitute(bound, names), (*form.signs, *signs)) is not None
        proof = None if is_plain else form.proof(shifted)
        if canonical(q) != num(2) or not (is_plain or proof):
            raise NoMethod("this needs q = 2 and {}", bound)
        self.premises.append(by(rules.BelowEigenvalue(c), bound, *filter(None, [proof])))
        return self._proved(make("ge", excess, c * distance**2), why)

    def radius(self, c: Node, q: Node, target: Node | None) -> Verdict:
        (_, distance, why), holds = self._about(target), self.power_gap(c, q, target).claim or TRUE
        return self._proved(self._over(distance, make("not", holds)), why, INFINITY)

    def parameter_rate(self, rate: Node, q: Node, target: Node | None) -> Verdict:
        self._require_definite()
        if canonical(q) != num(2):
            raise NoMethod("no rate follows: the best constant for the power {} is 0", q)
        (excess, distance, why), value = self._about(target), make("sqrt", rate / self.least)
        self.form.facts += (make("le", excess, rate),)
        return replace(self._proved(make("le", distance, value), why), value=value)


@question
def answer(name: str, problem: Problem, *args: object) -> Verdict:
    """To the question of `Risk` with this name."""
    verdict: Verdict = getattr(_Questions(problem), name)(*args)
    return verdict
