"""A typed claim and its hypotheses in the operators that the rules know, with the law of each random vector."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.no_method import Uncovered
from symverify.core.parts import INDEX_LETTERS, NAMES, counting, subterms
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.array_terms import SCALAR, block, name_of, shape, symbols, written
from symverify.elaboration.symbols import family
from symverify.elaboration.typed_problem import TypedProblem
from symverify.stats.matrices.differential import at_point
from symverify.stats.matrices.quadratic_extrema import as_definiteness, optimum, stationary
from symverify.stats.matrices.random_vectors import MOMENTS, Laws, bounded_variable
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    EXTREMA,
    FUNCTIONS,
    INFINITY,
    ONE,
    OPERATIONS,
    REALS,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)

_RING = {*OPERATIONS, "transpose", "inverse", "half", "diag", "matrix", "tuple"}
_KNOWN = _RING | {"trace", "det", "rank", "inner", "norm", "grad", "E", "Cov", "has", "indep", "forall"}
_KNOWN |= COMPARISONS | CONNECTIVES | set(FUNCTIONS)
_LEAVES = ("num", "const", "sym", "index", "call", "identity", "zeros", "ones")


class Problem(NamedTuple):
    claim: Node
    facts: Facts
    laws: Laws


def problem_of(typed: TypedProblem, reading: Reading) -> Problem:
    """A hypothesis that has no rule is left out. Raises Uncovered for the claim."""
    formulas, held = _unconditioned([reading.claim, *conjuncts(*reading.facts)])
    claim, *given = _without_definitions(formulas)
    lowering, facts = _Lowering(typed, reading), list[Node]()
    finite = {x for fact in given if (x := bounded_variable(fact)) is not None}
    for fact in (part for each in given if bounded_variable(each) is None for part in _separately(each)):
        with suppress(Uncovered):
            facts += conjuncts(lowering(fact))
    everything = all_of([claim := lowering(claim), *facts])
    laws = Laws(everything, typed, finite, held)
    others = [as_definiteness(fact) for fact in facts if not laws.absorb(fact)]
    parts = subterms(everything, *laws.implied)
    lengths = {size for part in parts for size in (part.args[3:] if part.op == "sum" else shape(part))}
    named = ordered(size for size in lengths if size.op != "num")
    return Problem(claim, conjuncts(*filter(laws.is_certain, others), *laws.implied, *counting(*named)), laws)


class _Lowering:
    def __init__(self, typed: TypedProblem, reading: Reading) -> None:
        self.typed, self.reading = typed, reading

    def __call__(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in _LEAVES or (op == "block" and args[0].op in _LEAVES):
            return node
        if op == "block" and args[0].op in EXTREMA:
            return self(args[0])
        if op in EXTREMA:
            return optimum(op, *self._objective(node))
        if op == "in" and (space := name_of(args[1])).op in ("argmin", "argmax"):
            return stationary(space.op, *self._objective(space), self(args[0]))
        if op == "in" and shape(args[0]) == SCALAR:
            return node.with_args([self(args[0]), args[1]])
        if op == "sim" and args[1].name == "Normal" and len(args[1].args) == 2 and args[0].op != "tuple":
            return make("normal", *map(self, (args[0], *args[1].args)), name=node.name)
        if op == "sum" and canonical(args[2]) == ONE and args[3] != INFINITY and not self._moves_a_law(node):
            return _whole_sum(make(op, self(args[0]), args[1], ONE, canonical(args[3])))
        if op == "at" and not self._moves_a_law(node):
            return at_point(self(args[0]), self._variable(args[1]), self(args[2]))
        if op == "entry":
            return node.with_args([self(args[0]), *args[1:]])
        if op == "forall":
            return node.with_args([self(args[0]), self._variable(args[1]), self(args[2])])
        if op not in _KNOWN or node.name.startswith("unknown"):
            raise Uncovered(written(node))
        return node.map(self)

    def _variable(self, x: Node) -> Node:
        if x.op == "tuple" or (typed := self.reading.typed(x)) is None:
            raise Uncovered(x)
        return typed

    def _moves_a_law(self, binder: Node) -> bool:
        moved = self.typed.moving_with(binder.variable)
        return any(part.op in MOMENTS and not moved.isdisjoint(part.free) for part in binder.body.walk())

    def _objective(self, node: Node) -> tuple[Node, Node]:
        """The body of an extremum over all vectors of some size, and its variable under a name of its own."""
        body, x, region = node.args
        typed = self._variable(x)
        if region not in (TRUE, make("in", x, REALS)) or shape(typed).columns != ONE or self._moves_a_law(node):
            raise Uncovered(written(node))
        if any(part.op in ("call", "index") and any(x in arg.free for arg in part.args[1:]) for part in body.walk()):
            raise Uncovered(written(node))
        own = block(sym(f"#{x.name}"), shape(typed))
        members = {part: part for part in body.walk() if part.op == "index"}
        return substitute(self(body), members | {typed: own}), own


def _whole_sum(total: Node) -> Node:
    """A sum over entries must run over all of them."""
    for part in total.args[0].walk():
        places = zip(part.args[1:], shape(part.args[0]), strict=False) if part.op == "entry" else ()
        if any(total.args[1] in i.free and (i, size) != (total.args[1], total.args[3]) for i, size in places):
            raise Uncovered(written(total))
    return total


def _separately(fact: Node) -> Iterator[Node]:
    """A law of several variables, as one for each. That of all the entries of a vector is one for any entry."""
    if fact.op != "sim" or fact.args[0].op != "tuple":
        yield fact
        return
    first, *_, last = members = fact.args[0].args
    if "dots" not in fact.ops:
        yield from (make("sim", member, fact.args[1]) for member in members)
        yield from [make("indep", *members)] if fact.name == "iid" else []
    elif first.op == last.op == "entry" and (first.args[1], last.args[1]) == (ONE, shape(first.args[0]).rows):
        yield fact.with_args([first.with_args([first.args[0], sym("i")]), fact.args[1]])


def _unconditioned(formulas: list[Node]) -> tuple[list[Node], set[Node]]:
    """If every moment and law is conditional on the same symbols, these are constants."""
    parts = [part for part in subterms(*formulas) if part.op in (*MOMENTS, "sim", "indep")]
    subjects = [part.args[0 if part.op == "sim" else -1] for part in parts]
    if len({x.args[1:] if x.op == "given" else () for x in subjects}) != 1 or subjects[0].op != "given":
        return formulas, set()
    if any(name_of(condition).op not in NAMES for condition in subjects[0].args[1:]):
        return formulas, set()
    held = {family(name_of(condition)) for condition in subjects[0].args[1:]}
    return [substitute(formula, {x: x.args[0] for x in subjects}) for formula in formulas], held


def _without_definitions(formulas: list[Node]) -> list[Node]:
    """A hypothesis `symbol = term` is put into the rest. That the term is defined stays a hypothesis."""
    parts = list(subterms(*formulas))
    for i, fact in enumerate(formulas):
        if i and fact.op == "eq":
            for x, value in (fact.args, fact.args[::-1]):
                if _defines(x, value, parts):
                    names = {part: part for part in parts if part.op == "index" and part.args[0] == x}
                    rest = [substitute(other, names | {x: value}) for other in (*formulas[:i], *formulas[i + 1 :])]
                    is_partial = conditions(value) or "inverse" in value.ops
                    return _without_definitions([*rest, make("eq", value, value)] if is_partial else rest)
    return formulas


def _defines(x: Node, value: Node, parts: list[Node]) -> bool:
    name = name_of(x)
    if name.op not in NAMES or name in symbols(value) or x in value.walk() or not value.ops.isdisjoint(MOMENTS):
        return False
    if any(x in size.free for part in parts for size in shape(part)):
        return value.ops <= {"sym", "num", "add", "neg"} and value != ONE
    if any(name in part.bound or (part.op == "grad" and part.args[1] == x) for part in parts):
        return False
    # The other members of a family would lose their tie to the value.
    running = INDEX_LETTERS.union(*[part.bound for part in parts])
    members = [part for part in parts if part.op == "index" and part.args[:1] == name.args[:1] and part != name]
    return not any(running & {*part.args[1:]} for part in (*members, *[name] * bool(members)))
