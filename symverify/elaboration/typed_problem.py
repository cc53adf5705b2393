"""A claim and its hypotheses, with the sort of each symbol and what it may vary with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.logic import elementary
from symverify.core.named_laws import rival
from symverify.core.no_method import NoMethod
from symverify.core.parts import INDEX_LETTERS, NAMES, free_in, replaced, subterms
from symverify.core.proof import Phrase, say
from symverify.elaboration import customary_names
from symverify.elaboration.array_readings import Reading, has_arrays, readings
from symverify.elaboration.array_terms import EITHER, SCALAR, Shape, name_of, shape
from symverify.elaboration.imaginary_unit import complex_reading
from symverify.elaboration.named_events import named_events
from symverify.elaboration.randomness import Roles, roles_of
from symverify.elaboration.running_subscripts import (
    DECLARATIONS,
    diagonal_instances,
    one_by_one,
    particular_instances,
    quantified,
)
from symverify.elaboration.sample_notation import with_samples_spelt_out
from symverify.elaboration.spaces import sizes, with_spaces_spelt_out
from symverify.elaboration.subscripted_means import as_regression, subscripted, without_subscripts
from symverify.elaboration.symbols import OPERATORS, family, has_operator, is_symbol, stem, symbols
from symverify.elaboration.variation import (
    Motion,
    Variation,
    hidden_dependence,
    motions,
    over_its_entries,
    variation,
    with_bound_entries,
    with_ties_put_in,
)
from symverify.syntax.tree import (
    INTEGERS,
    NATURALS,
    ONE,
    TRUE,
    Facts,
    Node,
    all_of,
    conjuncts,
    is_formula,
    make,
    ordered,
    substitute,
    sym,
)

# What a random term varies with.
OUTCOME = sym("@outcome")
_COMPLEX = (sym(r"\mathbb{C}"), Node("text", name="complex"))
_SETS = ("set", "interval", "setof", "union", "intersection", "setminus", "cartesian")
_DEVIATION = sym("SD")
_SCALES = ("theta", "s", "sigma")


class Kind(StrEnum):
    REAL = "real"
    INTEGER = "integer"
    ARRAY = "array"
    FUNCTION = "function"
    SET = "set"
    EVENT = "event"
    LAW = "law"
    FORMULA = "formula"
    UNKNOWN = "unknown"


class Sort(NamedTuple):
    """A size of the shape whose name starts with # has no name in the problem."""

    kind: Kind
    shape: Shape = SCALAR


class Alternative(NamedTuple):
    """Another natural meaning. A counterexample must be one to it too; if it `binds_proofs`, so must a proof."""

    reason: Phrase
    claim: Node
    facts: Facts
    binds_proofs: bool = False


@dataclass(frozen=True, eq=False)
class TypedProblem:
    """`claim` and `facts` are as written, but for what `elaborate` has spelt out. The rest is found on demand.

    `obstacle` says why no verdict is safe, and `loss` why no counterexample is, as far as that showed on the way.
    """

    claim: Node
    facts: Facts
    obstacle: Phrase | None = None
    loss: Phrase | None = None

    @cached_property
    def has_arrays(self) -> bool:
        return any(map(has_arrays, (self.claim, *self.facts)))

    @cached_property
    def _shapes(self) -> tuple[list[Reading], Node | None]:
        if not self.has_arrays:
            return [Reading(self.claim, self.facts)], None
        return readings(self.claim, tuple(part for fact in self.facts for part in one_by_one(fact)))

    @property
    def readings(self) -> list[Reading]:
        """The typed formulas, once for each natural choice of shapes. None at all if there are too many, or none."""
        return self._shapes[0]

    @property
    def misfit(self) -> Node | None:
        """A part of the formulas whose shapes cannot fit, whatever the undeclared symbols are."""
        return self._shapes[1]

    @cached_property
    def has_chance(self) -> bool:
        return any(has_operator(x) or not x.ops.isdisjoint(DECLARATIONS[:4]) for x in (self.claim, *self.facts))

    @cached_property
    def roles(self) -> Roles:
        """Which families are random. A proof takes the doubtful ones to be, and a counterexample does not."""
        if not self.has_chance:
            return Roles()
        typed = self.readings[0] if self.readings else Reading(self.claim, self.facts)
        return roles_of(typed.claim, conjuncts(*typed.facts, *typed.unread), typed.declared)

    @cached_property
    def variations(self) -> dict[Motion, Variation]:
        """For each variable that moves in the claim, what moves with it."""
        return {motion: variation(motion, self.facts, self.roles.letters) for motion in motions(self.claim)}

    def moving_with(self, variable: Node) -> frozenset[Node]:
        """The other symbols that may move, or whose laws may, when this variable of the claim does."""
        return frozenset().union(*(found.symbols for m, found in self.variations.items() if m.variable == variable))

    def varies_with(self, term: Node) -> frozenset[Node]:
        """Those that the term may vary with, of OUTCOME, its subscripts and the variables that move in the claim."""
        moving = {m.variable for m in self.variations if term.free & (m.variable.free | self.moving_with(m.variable))}
        places = free_in(*(i for part in term.walk() if part.op == "index" for i in part.args[1:])) & term.free
        is_random = self._is_random(self.readings[0].typed(term) or term if self.readings else term)
        return frozenset({*moving, *places, *([OUTCOME] if is_random else [])})

    def _is_random(self, term: Node) -> bool:
        if term.op in OPERATORS:
            return term.args[-1].op == "given" and any(map(self._is_random, term.args[-1].args[1:]))
        if has_operator(term):
            return any(map(self._is_random, term.args))
        return not self.roles.possibly.isdisjoint(map(family, symbols(term)))

    def sort_of(self, term: Node) -> Sort:
        """Of any term in these symbols. It is unknown where the readings differ, or the shapes do not fit."""
        if is_formula(term) or term.op == "law":
            return Sort(Kind.LAW if term.op == "law" else Kind.FORMULA)
        if term.op in _SETS or sizes(term) or (term.op == "const" and term.name[0].isupper()):
            return Sort(Kind.EVENT if not self._events.isdisjoint(map(family, symbols(term))) else Kind.SET)
        if is_symbol(term) and (kind := self._kinds.get(term) or self._kinds.get(family(term))):
            return Sort(kind)
        found = {
            None if typed is None else shape(typed) for typed in (reading.typed(term) for reading in self.readings)
        }
        if len(found) != 1 or (size := found.pop()) is None:
            return Sort(Kind.UNKNOWN)
        return Sort(Kind.ARRAY, size) if size != SCALAR else Sort(Kind.INTEGER if self._is_whole(term) else Kind.REAL)

    @cached_property
    def _events(self) -> frozenset[Node]:
        return named_events((self.claim, *self.facts))

    @cached_property
    def _kinds(self) -> dict[Node, Kind]:
        kinds: dict[Node, Kind] = {}
        for part in subterms(self.claim, *self.facts):
            if part.op in ("call", "maps"):
                kinds[part.args[0]] = Kind.FUNCTION
            if part.op in ("in", "notin", "subset", "maps", "sim") and part.args[1].op in NAMES:
                kinds[part.args[1]] = Kind.LAW if part.op == "sim" else Kind.SET
            if part.op == "subset":
                kinds[part.args[0]] = Kind.SET
            if part.op == "in" and part.args[1] in (*_COMPLEX, Node("text", name=EITHER)):
                kinds[part.args[0]] = Kind.UNKNOWN
        return kinds | dict.fromkeys(self._events, Kind.EVENT)

    @cached_property
    def _integers(self) -> frozenset[Node]:
        parts = list(subterms(self.claim, *self.facts))
        stated = [p.args[0] for p in conjuncts(*map(elementary, self.facts)) if p.op == "in" and p.args[1] == INTEGERS]
        counts = [x for p in parts for x in (p.args[1:] if p.op in ("sum", "product") else sizes(p)) if x.op == "sym"]
        places = [i for part in parts if part.op == "index" for i in part.args[1:] if i in INDEX_LETTERS]
        return frozenset((*stated, *counts, *places))

    def _is_whole(self, term: Node) -> bool:
        if term.op in ("add", "mul", "neg"):
            return all(map(self._is_whole, term.args))
        is_count = term.op in ("floor", "ceil", "rank", "indicator") or term in self._integers
        return is_count or (term.op == "num" and term.value.denominator == 1)

    def hypotheses(self, reading: Reading, *, strict: bool) -> Facts:
        """Typed and quantified: all that a proof may use or, if `strict`, that a counterexample must meet."""
        facts = conjuncts(*reading.facts, *reading.merged)
        customs = customary_names.customs(reading) if strict and self.has_arrays else ()
        return (*quantified(reading.claim, facts, strict=strict), *customs)

    @cached_property
    def doubt(self) -> Phrase | None:
        """Why no verdict at all is safe."""
        if self.obstacle is not None:
            return self.obstacle
        if any(part in _COMPLEX for part in subterms(self.claim, *self.facts)):
            return say("complex numbers are not covered")
        for motion, found in self.variations.items():
            is_rate = motion.body is self.claim
            if not is_rate and (why := hidden_dependence(self._untied(motion), found, self.roles.letters)):
                return why
        return self.doubt_of_laws or complex_reading(self.claim, self.facts, refuted=False)

    @cached_property
    def doubt_of_laws(self) -> Phrase | None:
        """Why it is not known under which law a mean is taken."""
        valued = {fact.args[0] for fact in self.facts if fact.op == "eq"}
        for (variable, body, kind), found in self.variations.items():
            is_hidden = variable not in body.free and not found.symbols
            is_unclear = is_hidden if kind in ("derivative", "partial") else not found.symbols.isdisjoint(body.free)
            values = free_in(*(fact.args[1] for fact in self.facts if fact.op == "eq" and fact.args[0] == variable))
            laws = (fact.args[1] for fact in self.facts if fact.op == "sim" and fact.args[0].free & body.free)
            is_unclear |= kind in ("derivative", "partial") and not values.isdisjoint(free_in(*laws))
            if variable in valued and has_operator(body) and is_unclear:
                return say("it is not clear whether a law moves with {}, which has been given a value", variable)
        return None

    def _untied(self, motion: Motion) -> Motion:
        """An entry of an array moves with it, and the rules know how."""
        if not self.has_arrays or not self.readings or (typed := self.readings[0].typed(motion.body)) is None:
            return motion
        loose = {part for part in typed.walk() if part.op == "index"}
        x = self.readings[0].typed(motion.variable) or motion.variable
        own = [part for part in motion.body.walk() if part.op == "index" and part.args[0] == name_of(x)]
        if shape(x).columns != ONE and (rows := [part for part in own if part in loose]):
            return motion._replace(body=rows[0])
        return motion._replace(body=replaced(motion.body, {part: motion.variable for part in own if part not in loose}))

    @cached_property
    def objection(self) -> Phrase | None:
        """Why a counterexample may not be one to what was meant."""
        found = self.loss or customary_names.objection(self.claim, self.facts, self.roles)
        if self.has_arrays:
            for reading in self.readings:
                found = found or customary_names.array_objection(reading)
                found = found or customary_names.bars_beside_norms(self.claim, reading)
                found = found or (say("the shapes in {} do not fit", reading.unread[0]) if reading.unread else None)
        return found or complex_reading(self.claim, self.facts, refuted=True)

    def alternatives(self) -> Iterator[Alternative]:
        claim, facts = self.claim, self.facts
        if deltas := customary_names.kronecker_deltas(claim, facts):
            why = say("it fails if {} is any number; if it is Kronecker's delta, define it with :=", next(iter(deltas)))
            yield Alternative(why, replaced(claim, deltas), tuple(replaced(fact, deltas) for fact in facts))
        for event in customary_names.possible_events(claim, facts):
            why = say("the answer depends on whether {} is an event or a random variable", event)
            yield Alternative(why, claim, (*facts, make("gt", make("P", event), 0)), binds_proofs=True)
        if (other := other_convention(claim, facts)) is not None:
            yield other


def other_convention(claim: Node, facts: Facts) -> Alternative | None:
    """The question as those books would read it that give a law's parameters another meaning."""
    if not (laws := [part for part in subterms(claim, *facts) if part.op == "law" and rival(part) != part]):
        return None
    why = say("the answer depends on the convention for {}; state its moments or its density instead", laws[0])
    is_scale = any(law.name == "Gamma" and law.args[-1].name in _SCALES for law in laws)
    return Alternative(why, rival(claim), tuple(map(rival, facts)), is_scale)


@memo
def elaborate(claim: Node, facts: Facts = ()) -> TypedProblem:
    """The typed problem of a claim, or of a term, whose definitions have been put in. It never raises."""
    facts, loss = conjuncts(*facts), None
    if "opaque" in claim.ops and subscripted(claim):
        try:
            claim, facts, is_literal = without_subscripts(claim, facts)
        except NoMethod as obstacle:
            return TypedProblem(claim, facts, obstacle.reason)
        loss = None if is_literal else say("the subscript of the mean may say more about its law")
    claim, *others = map(_with_variances, (claim, *facts))
    facts = tuple(others)
    if any(fact.op == "in" for fact in facts):
        facts = conjuncts(*with_spaces_spelt_out(claim, facts))
    if customary_names.PHI in claim.free - free_in(*facts) and any(x.name == "Normal" for x in subterms(*facts)):
        claim = customary_names.with_normal_cdf(claim)
    if customary_names.MGF in claim.free - free_in(*facts):
        claim = customary_names.with_generating_functions(claim, frozenset(f.args[0] for f in facts if f.op == "sim"))
    if has_operator(claim) or not all_of(facts).ops.isdisjoint(DECLARATIONS):
        claim, facts = with_samples_spelt_out(claim, facts)
        # Whether the natural numbers start at 0 is for a law to say.
        counts = [make("in", fact.args[0], NATURALS) for fact in facts if fact.op == "sim"]
        facts = tuple(fact for fact in facts if fact not in counts)
    if "given" in all_of(facts).ops:
        facts = tuple(map(as_regression, facts))
    if "index" in all_of(facts).ops:
        facts = tuple(dict.fromkeys((*facts, *diagonal_instances(facts), *particular_instances(claim, facts))))
    claim = with_bound_entries(over_its_entries(claim, facts))
    problem = TypedProblem(claim, facts, None, loss)
    if any(found.surely for found in problem.variations.values()):
        claim, facts = with_ties_put_in(claim, facts, problem.roles.letters)
        return TypedProblem(claim, tuple(fact for fact in facts if fact != TRUE), None, loss)
    return problem


def _with_variances(node: Node) -> Node:
    """Cov(X) is Var(X), and SD(X) is its root."""
    if "Cov" not in node.ops and _DEVIATION not in node.free:
        return node
    node = node.map(_with_variances)
    if node.op == "call" and node.args[0] == _DEVIATION and len(node.args) == 2 and stem(node.args[1])[:1].isupper():
        return make("sqrt", make("Var", node.args[1]))
    return Node("Var", node.args) if node.op == "Cov" and len(node.args) == 1 else node


def in_one_dimension(problem: TypedProblem) -> tuple[TypedProblem, list[tuple[Node, Node]]] | None:
    """The problem about numbers that it is if all its sizes are 1, and those sizes."""
    ones = dict.fromkeys(ordered(free_in(*(n for part in subterms(*problem.facts) for n in sizes(part)))), ONE)
    flat = elaborate(substitute(problem.claim, ones), tuple(substitute(fact, ones) for fact in problem.facts))
    if not ones or len(flat.readings) != 1 or flat.misfit is not None or flat.doubt is not None:
        return None
    scalar = elaborate(flat.readings[0].claim, conjuncts(*flat.readings[0].facts))
    parts = list(subterms(scalar.claim, *scalar.facts))
    is_scalar = not scalar.has_arrays and all(part.op not in ("block", "index", "has", "grad") for part in parts)
    return (scalar, list(ones.items())) if is_scalar else None
