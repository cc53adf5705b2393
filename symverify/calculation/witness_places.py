"""A counterexample to a claim about laws: a place at which its formula about numbers fails, and that can occur."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symverify.calculation.law_settings import Setting
from symverify.calculation.sample_terms import ancestry, rank_of, standard_form
from symverify.calculation.stated_laws import Model
from symverify.calculation.worksheet import Obstacle
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.named_laws import POINT
from symverify.core.parts import free_in, made_strict
from symverify.core.proof import Proof, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, undecided
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    COMPARISONS,
    INFINITY,
    ONE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    num,
    substitute,
    sym,
)

_JUMPS = frozenset({"sign", "floor", "ceil", "mod"})
_SMALL_SIZES = (2, 3, 5)


def refutation(claim: Node, rest: Node, setting: Setting, first: Verdict, decide: Decider) -> Verdict:
    """The counterexample must be a place that can occur, and at which the values are no matter of choice."""
    model, work = setting.model, setting.work
    is_random = bool(rest.free & model.letters)
    open_ = undecided("it comes to {}, and no counterexample was found that is sure to occur", rest)
    if is_random and (claim.op not in ("eq", "le", "ge", "sim", "propto") or _jumps(rest, model)):
        return open_
    verdict = first
    if is_random or work.generic:
        verdict = open_
        guarded = make("implies", all_of(work.provisos), rest) if work.provisos else rest
        for instance, facts in _instances(guarded, setting):
            try:
                verdict = decide(instance, conjuncts(*facts, *work.generic))
            except InputError:
                continue
            if verdict.status == Status.REFUTED:
                break
    if verdict.status != Status.REFUTED or (verdict.undefined is not None and is_random):
        return open_
    values = [say("{}:", line.statement) for line in work.lines if line.statement.op in ("eq", "sim", "to")]
    shown: Proof = work.conclude(rules.Calculation(claim), make("iff", claim, rest))
    return replace(verdict, reason=joined([*values[-2:], verdict.reason]), proof=shown)


def _jumps(node: Node, model: Model) -> bool:
    """Whether it may fail for a single value of a variable that has a density, and hold near it."""
    atoms = [x for x in model.letters if any(not law.discrete and x in free_in(*law.names) for law in model.factors)]
    atoms += [sample.head for sample in model.samples if not sample.one.discrete]
    return any(part.op in _JUMPS and not part.free.isdisjoint(atoms) for part in node.walk())


def _off_the_seams(node: Node, moving: frozenset[Node]) -> Iterator[Node]:
    """That no comparison in a case distinction is a tie, so that the same case holds near the point."""
    for part in (part for part in node.walk() if part.op in ("piecewise", "indicator")):
        tests = (test for arg in part.args for test in arg.walk() if test.op in COMPARISONS)
        yield from (make("ne", *test.args) for test in tests if test.free & moving)


def _instances(rest: Node, setting: Setting) -> Iterator[tuple[Node, Facts]]:
    """With small samples written out, and with each variable at a place where its density is positive."""
    model, work = setting.model, setting.work
    rest = standard_form(rest, model, work)
    samples = [sample for sample in model.samples if sample.head in rest.free]
    if any(
        sample.size == INFINITY
        or model.factor_of(sample.head) in {model.factor_of(x) for x in model.atoms(rest)} - {None}
        for sample in samples
    ):
        return
    sizes = free_in(*(sample.size for sample in samples))
    for size in _SMALL_SIZES if sizes else (1,):
        counts = dict.fromkeys(sizes, num(size))
        node, facts = substitute(rest, counts), [substitute(fact, counts) for fact in work.facts]
        factors = []
        for sample in samples:
            last = canonical(substitute(sample.size, counts)).value
            entries = [sym(f"{sample.head.name}_{i}") for i in range(1, int(last) + 1)]
            factors += [sample.one.renamed({POINT: entry, **counts}) for entry in entries]
            node = _written_out(node, sample.head, entries)
        names = [x for x in model.letters if x in node.free] + [x for factor in factors for x in factor.parents]
        factors += [
            factor
            for factor in model.factors
            if free_in(*factor.names) & free_in(*names, *ancestry(model, tuple(names)))
        ]
        for factor in factors:
            facts.append(any_of(all_of([*cell.conditions, make("gt", cell.weight, 0)]) for cell in factor.cells))
        drawn = free_in(*(x for factor in factors if not factor.discrete for x in factor.names))
        facts += (made_strict(condition) for condition in conditions(node) if condition.free & drawn)
        facts += _off_the_seams(node, drawn)
        yield node, (*facts, *(make("eq", *pair) for pair in counts.items()))


def _written_out(node: Node, head: Node, entries: list[Node]) -> Node:
    if node.op == "sum" and head in node.free:
        body, i, _, last = node.args
        terms = (substitute(body, {make("index", head, i): entry}) for entry in entries[: int(canonical(last).value)])
        return make("add", 0, *terms)
    if node.op != "index" or node.args[0] != head:
        return node.map(lambda arg: _written_out(arg, head, entries))
    place = rank_of(node) or canonical(node.args[1])
    if place.op != "num" or not 1 <= place.value <= len(entries) or (rank_of(node) and 1 < place.value < len(entries)):
        raise Obstacle("no counterexample was found")
    return make("min" if place == ONE else "max", *entries) if rank_of(node) else entries[int(place.value) - 1]
