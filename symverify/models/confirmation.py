"""A suspected counterexample, evaluated exactly and shown with all its values."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from symverify.core.algebra import add, canonical
from symverify.core.named_laws import finite
from symverify.core.parts import bundled
from symverify.core.proof import Phrase
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.array_terms import block, written
from symverify.elaboration.symbols import entry, family
from symverify.elaboration.unification import is_anonymous
from symverify.models.declared_laws import Source
from symverify.models.finite_model import VALUE, FiniteModel, Slot, squeezed
from symverify.models.number_systems import OUTCOME, TERMS, UNDEFINED, Array, constant
from symverify.models.solving import Solver
from symverify.models.value_ranges import Range
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import COMPARISONS, ONE, ZERO, Node, conjuncts, make, num, ordered, sym

Pair = tuple[Node, Node]


def confirmed(solver: Solver, rounded: Callable[[], dict[Slot, Node]], claim: Node) -> Verdict | None:
    """The refutation, if every hypothesis holds almost surely and the claim fails with a positive probability."""
    values = rounded()

    def unknown(slot: Slot, own: Range) -> Array:
        drawn = num(Fraction(solver.draws(slot, own)[0]).limit_denominator(1000))
        return constant(TERMS, values.get(slot, drawn))

    try:
        model = FiniteModel(solver.joint, TERMS, unknown, solver.moved)
        failures = _outcomes(model, solver.joint.claim, ZERO)
        if not failures or _outcomes(model, solver.joint.claim, UNDEFINED):
            return None
        if any(_outcomes(model, fact, wrong) for fact in solver.facts for wrong in (ZERO, UNDEFINED)):
            return None
        return _shown(model, failures[0], is_weakened=solver.joint.claim.args != claim.args)
    except Unknown:
        return None


def _outcomes(model: FiniteModel, formula: Node, truth: Node) -> list[int]:
    """Those that can happen at which the formula has this truth value."""
    values = model.root.value(formula).ravel()
    if any(value.op != "num" and value is not UNDEFINED for value in values):
        raise Unknown
    possible = model.chances(model.root, 2).ravel() if len(values) > 1 else [ONE]
    if any(flag is UNDEFINED for flag in possible):
        raise Unknown
    return [k for k, value in enumerate(values) if value == truth and possible[k % len(possible)] != ZERO]


def _at(values: Array, outcome: int = 0) -> Node:
    rows = np.take(values, outcome % values.shape[OUTCOME], OUTCOME).reshape(values.shape[-2:])
    cells = [[canonical(x) if x is not UNDEFINED else x for x in row] for row in rows]
    return cells[0][0] if rows.size == 1 else make("matrix", *[make("tuple", *row) for row in cells])


def _shown(model: FiniteModel, outcome: int, *, is_weakened: bool) -> Verdict:
    claim = model.joint.claim
    claim = claim.args[1] if is_weakened and claim.op == "implies" else claim
    claim = next((part for part in conjuncts(claim) if _outcomes(model, part, ZERO)), claim)
    is_compared = claim.op in COMPARISONS and not model.compares_sets(claim)
    arrays = [model.root.value(side) for side in claim.args] if is_compared else []
    sides = tuple(_at(values, outcome) for values in arrays)
    laws = list(_laws(model))
    pairs = [*((x, k) for x, k in model.plan.sizes.items() if not is_anonymous(x)), *_constants(model)]
    pairs += [(written(x), written(source.twin)) for x, source in model.joint.sources.items() if source.twin]
    drawn = [
        (written(x), _at(model.drawn(model.root, source)[0], outcome))
        for x, source in model.joint.sources.items()
        if model.root.value(model.joint.claim).size > 1
    ]
    facts = [make("sim", *pair) for pair in laws] + [make("eq", *pair) for pair in pairs]
    template = "with " + ", ".join("{}" for _ in facts) + ", " if facts else ""
    template += "and no other dependence, " * (len(laws) > 1 or (len(model.joint.sources) > 1 and not laws))
    template += "each function being elsewhere as at the first point, " * _is_extended(model)
    template += "where " + " and ".join("{}" for _ in drawn) + ", " if drawn else ""
    terms = (*facts, *(make("eq", *pair) for pair in drawn))
    if is_weakened and is_compared:
        reason = Phrase(template + "it would follow that {}, but these are {} and {}", (*terms, written(claim), *sides))
    else:
        ending = "the left side is {} and the right side is {}" if sides else "the claim fails"
        reason = Phrase(template + ending, (*terms, *sides))
    witness = (*laws, *pairs, *(pair for pair in drawn if not laws))
    return Verdict(Status.REFUTED, reason, witness=witness, sides=() if is_weakened else sides)


def _is_extended(model: FiniteModel) -> bool:
    return not model.words.sets and any(key.op == "call" for key in model.words.tables)


def _constants(model: FiniteModel) -> Iterator[Pair]:
    """The sets, then the values of the functions, then the rest."""
    seen = {name: _at(values) for name, values in model.seen.items()}
    members = [name for name in seen if name.op == "in"]
    for space in ordered({name.args[1] for name in members}):
        yield space, make("set", *(name.args[0] for name in members if name.args[1] == space and seen[name] == ONE))
    for name in sorted(ordered(seen), key=lambda name: name.op != "call"):
        if name.op == "call" and len(name.args) == 1:
            yield _function(model, name)
        elif name.op != "in":
            yield name, seen[name]


def _function(model: FiniteModel, head: Node) -> Pair:
    """The polynomial, in the entries of its arguments."""
    rows, columns = map(model.root.size, model.words.shapes.get(head, (ONE, ONE)))
    count = (model.seen[head].shape[-1] // columns - 1) // 2
    inputs = [sym("u")] if count == 1 else [make("index", sym("u"), k + 1) for k in range(count)]
    value = model.seen[head].reshape(rows, -1, columns)
    powers = [ONE, *inputs, *(x**2 for x in inputs)]
    cells = np.empty((1, 1, rows, columns), object)
    for i, j in np.ndindex(rows, columns):
        cells[0, 0, i, j] = squeezed(
            add(*(canonical(c * x) for c, x in zip(value[i, :, j], powers, strict=True))), model.words.ranges.of(head)
        )
    return head.with_args([head.args[0], *inputs]), _at(cells)


def _laws(model: FiniteModel) -> Iterator[Pair]:
    """The joint law of each set of related variables that the hypotheses do not give."""
    joint = model.joint
    stated = {part for fact in model.words.reading.facts for part in fact.walk() if part.op == "law"}
    for source in joint.sources.values():
        if source.law is not None and not any(law.name == source.law.name for law in stated):
            yield written(source.name), written(source.law)
    own = [source for source in joint.sources.values() if source.law is None]
    blocks: list[list[Source]] = []
    for source in own:
        if any(map(joint.is_infinite, source.parents)):
            yield _affine_law(model, source)
        elif source.original is None or family(source.name) not in model.words.tables:
            members = [*joint.finite_ancestors(source), source]
            related = [each for each in blocks if any(other in each for other in members)]
            members = [
                other for other in joint.sources.values() if other in members or any(other in each for each in related)
            ]
            blocks = [each for each in blocks if each not in related] + [members]
    copied = {source.original for source in own if family(source.name) in model.words.tables}
    for members in blocks:
        drawn = [model.drawn(model.root, source) for source in members]
        atoms: dict[tuple[int, ...], Pair] = {}
        for outcome in range(joint.outcomes):
            if (key := tuple(int(source.branches[0].flat[outcome]) for source in members)) not in atoms:
                mass = canonical(make("mul", ONE, *(_at(weights, outcome) for _, weights, _ in drawn)))
                atoms[key] = bundled([_at(values, outcome) for values, _, _ in drawn]), mass
        names = [entry(s.name, sym("i")) if s.name in copied else written(s.name) for s in members]
        yield bundled(names), _merged(list(atoms.values()))


def _affine_law(model: FiniteModel, source: Source) -> Pair:
    parents = [x if x.op == "entry" else block(x, model.words.shape_of(x)) for x in source.parents]
    inputs = []
    for x in parents:
        size = model.root.value(x).shape[-2]
        inputs += [written(x)] if size == 1 else [make("index", written(x), k + 1) for k in range(size)]
    rows, columns = map(model.root.size, model.words.shape_of(source.name))
    weights, atoms = model.drawn(model.root, source)[1], []
    for k in range(source.sizes[0]):
        cells = np.empty((1, 1, rows, columns), object)
        for i, j in np.ndindex(rows, columns):
            slots = [Slot(VALUE, source.original or source.name, (-place, k, i, j)) for place in range(len(inputs) + 1)]
            cells[0, 0, i, j] = add(
                *(canonical(model.unknown(s, Range()).item() * x) for s, x in zip(slots, [ONE, *inputs], strict=True))
            )
        atoms.append((_at(cells), _at(weights, int(np.argmax(source.branches[0].ravel() == k)))))
    return make("given", written(source.name), *map(written, parents)), _merged(atoms)


def _merged(atoms: list[Pair]) -> Node:
    masses: dict[Node, Node] = {}
    for value, mass in atoms:
        masses[value] = add(masses.get(value, ZERO), mass)
    return finite(*((value, mass) for value, mass in masses.items() if mass != ZERO))
