"""A step in another form, which gives it: with less context, with less of its formula, or in terms of densities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symverify.core.no_method import NoMethod
from symverify.core.parts import bound_in
from symverify.engine.prepare import expand
from symverify.notes.densities.density_atoms import as_exponentials, as_written, is_joint, jensen, marginalized
from symverify.notes.densities.density_notation import with_named_densities
from symverify.notes.densities.density_reading import DensityReading
from symverify.notes.judge.rewritings import put_in
from symverify.notes.names import head
from symverify.notes.tasks import Fact, Kind, Source
from symverify.syntax.tree import INFINITY, ONE, TRUE, Facts, Node, make, substitute

_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Recast:
    """Each of the `premises` comes with its line, unless it is a theorem. The `used` facts have been put in already.

    `extra` gives the sorts that the parts left out would show. `shown` turns a term back into the note's notation.
    """

    claim: Node
    facts: tuple[Fact, ...]
    premises: tuple[tuple[Node, Fact | None], ...] = ()
    used: tuple[Fact, ...] = ()
    extra: Facts = ()
    proviso: str = "both sides are defined"
    shown: Callable[[Node], Node] = lambda node: node

    def map(self, change: Callable[[Node], Node]) -> Recast:
        return replace(self, claim=change(self.claim), premises=tuple((change(x), line) for x, line in self.premises))

    def unfolded(self, meaning: Fact) -> Recast:
        """With a definition put in. Raises NoMethod if it holds only on a range."""
        if meaning.domain is not None:
            raise NoMethod
        found = self.map(lambda node: with_meaning(node, meaning))
        return replace(found, used=(*self.used, meaning))


def with_meaning(node: Node, meaning: Fact) -> Node:
    name, body = meaning.formula.args
    return put_in(node, {name: body}) if meaning.kind is Kind.TERM else expand(node, (meaning.formula,))


def by_densities(step: Recast) -> Iterator[Recast]:
    """By the rules of probability alone, and then with what the text says of each density."""
    meanings = [fact for fact in step.facts if fact.formula.op == "define"]
    drawn = [fact for fact in step.facts if fact.formula.op == "sim"]
    others = (*(fact.formula for fact in meanings + drawn), *(premise for premise, _ in step.premises))
    named = {head(fact.formula.args[0]) for fact in meanings if fact.kind is Kind.DEFINITION}
    laws = DensityReading(step.claim, others).laws
    for fact in reversed(meanings):
        is_law = head(fact.formula.args[0]).name in (*laws, "p", "q", "P")
        if fact.kind is Kind.DEFINITION and not is_law and "call" in fact.formula.args[1].ops and not fact.domain:
            step = step if (longer := step.unfolded(fact)).claim == step.claim else longer

    def spelt(node: Node) -> Node:
        return node if any(x.name[0] == "N" for x in named & node.free) else with_named_densities(node)

    written, step = step.claim, step.map(spelt)
    reading = DensityReading(step.claim, others)
    if not reading.is_meant:
        yield from [replace(step, proviso="the laws have their usual parameters")] * (step.claim != written)
        return
    stated = [(fact.formula, fact) for fact in reversed(step.facts) if fact.direct and fact.domain is None]
    ranged = {head(fact.formula.args[0]) for fact in meanings if fact.domain is not None}
    stated += [(_unconditional(x), line) for x, line in step.premises if line is not None and not x.free & ranged]
    equations = [(x, fact) for formula, fact in stated for x in reading.equations(spelt(formula))]
    facts = tuple(f for f in step.facts if f not in meanings or head(f.formula.args[0]).name not in reading.laws)
    proviso = "the densities are positive, and those with one letter are of one law"
    step = replace(step.map(reading.read), facts=facts, proviso=proviso, shown=as_written)
    yield (plain := _finished(step))
    # A density that the step has is replaced as it stands there.
    parts = set(step.claim.walk())
    equations.sort(key=lambda pair: pair[0].args[0] not in parts)
    for _ in range(_MOST_ROUNDS):
        for equation, fact in equations:
            if (found := _with_density(step.claim, equation, bound_in(step.claim))) != step.claim:
                step = replace(step, claim=found, used=(*step.used, fact))
        equations = [pair for pair in equations if pair[1] not in step.used]
    if new := step.used[len(plain.used) :]:
        is_normal = all(
            (fact.source, fact.kind) == (Source.PROSE, Kind.DEFINITION) or _is_normal(fact.formula) for fact in new
        )
        yield _finished(step).map(_over_the_line) if is_normal else _finished(step)


def _is_normal(fact: Node) -> bool:
    return fact.op == "sim" and fact.args[1].name == "Normal"


def _over_the_line(node: Node) -> Node:
    """An integral with no limits, of normal densities alone."""
    node = node.map(_over_the_line) if "integral_over" in node.ops else node
    if node.op != "integral_over" or node.args[2] != TRUE or "call" in node.ops or "exp" not in node.ops:
        return node
    return make("integral", *node.args[:2], -INFINITY, INFINITY)


def _unconditional(premise: Node) -> Node:
    return premise.args[0] if premise.op == "forall" and premise.args[2] == TRUE else premise


def _finished(step: Recast) -> Recast:
    step = step.map(marginalized)
    theorems = tuple((x, None) for x in jensen(step.claim)) if step.claim.op in ("le", "ge") else ()
    return replace(step, premises=theorems + step.premises).map(as_exponentials)


def _with_density(node: Node, equation: Node, bound: frozenset[Node]) -> Node:
    """The equation holds at other values of those arguments that its right side has."""
    left, right = equation.args
    atom, below = left.args if left.op == "div" else (left, ONE)
    if not is_joint(atom) or not atom.args[0].free <= node.free or atom in right.walk():
        return node
    if not is_joint(node) or node.args[0] != atom.args[0]:
        return node.map(lambda arg: _with_density(arg, equation, bound))
    values = {old: new for old, new in zip(atom.args, node.args, strict=True) if old != new}
    is_general = all(old.op in ("sym", "index") and old.free and old.free <= right.free for old in values)
    is_instance = is_general and substitute(atom, values) == node and bound.isdisjoint(right.free - atom.free)
    return substitute(right * below, values) if is_instance else node
