"""What the hypotheses say of the random variables: their laws, given which others, their samples and independence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.calculation.iterated_integrals import Cell, smooth_cells
from symverify.calculation.recognition import cells_of
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.logic import elementary
from symverify.core.named_laws import POINT, Law, law_of
from symverify.core.parts import INDEX_LETTERS, coordinates, counting, free_in, replaced
from symverify.elaboration.law_notation import Statement, is_variable, split_given, statement_of
from symverify.elaboration.running_subscripts import listed
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, TRUE, ZERO, Facts, Node, all_of, make, sym

_CONDITIONAL_INDEPENDENCE = r"#1 \perp {#2}"


class Factor(NamedTuple):
    """The law of some random terms, given its parents. The cells are written in the terms themselves."""

    names: tuple[Node, ...]
    cells: tuple[Cell, ...]
    discrete: bool
    law: Law | None = None
    parents: tuple[Node, ...] = ()
    # Where a distribution function was stated, its formulas.
    cumulative: tuple[Cell, ...] = ()
    # Whether it is said to be 0 elsewhere. Masses at a few points need not be all that there are.
    is_whole: bool = False

    def renamed(self, names: dict[Node, Node]) -> Factor:
        def change(node: Node) -> Node:
            return replaced(node, names)

        cells, cumulative = (
            tuple(Cell(tuple(map(change, cell.conditions)), change(cell.weight)) for cell in own)
            for own in (self.cells, self.cumulative)
        )
        law = self.law and law_of(change(self.law.node))
        own, parents = (tuple(map(change, nodes)) for nodes in (self.names, self.parents))
        return self._replace(names=own, cells=cells, law=law, parents=parents, cumulative=cumulative)

    @property
    def formulas(self) -> list[Node]:
        return [node for cell in self.cells for node in (*cell.conditions, cell.weight)]


class Sample(NamedTuple):
    """X_1, ..., X_n, where `head` is X and `one` is the law of each, as that of POINT."""

    head: Node
    size: Node
    one: Factor

    @property
    def first(self) -> Node:
        """X_1. A sample of size 0 stands for the one observation that is its head."""
        return self.head if self.size == ZERO else make("index", self.head, 1)

    def includes(self, *places: Node) -> Facts:
        """That the sample goes on as far as these subscripts."""
        return () if self.size == INFINITY else tuple(make("le", i, self.size) for i in places)


class Independence(NamedTuple):
    """Between groups of variables and heads of samples."""

    groups: tuple[frozenset[Node], ...]
    given: frozenset[Node]


@dataclass(slots=True)
class Model:
    """`rest` has the hypotheses that say none of this, and `statements` those that give named laws.

    `known` parameters are not estimated. `undescribed` symbols are random, and have no law.
    """

    factors: list[Factor] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    independence: list[Independence] = field(default_factory=list)
    definitions: dict[Node, Node] = field(default_factory=dict)
    rest: list[Node] = field(default_factory=list)
    statements: list[Node] = field(default_factory=list)
    known: frozenset[Node] = frozenset()
    undescribed: frozenset[Node] = frozenset()

    @property
    def laws(self) -> list[Factor]:
        return [*self.factors, *(sample.one for sample in self.samples)]

    @property
    def parameters(self) -> frozenset[Node]:
        """The constants on which the laws depend."""
        nodes = (*(node for law in self.laws for node in law.formulas), *(sample.size for sample in self.samples))
        return free_in(*nodes) - self.letters - {POINT}

    @property
    def letters(self) -> frozenset[Node]:
        heads = (name.args[0] if name.args else name for law in self.factors for name in law.names)
        return frozenset((*heads, *(sample.head for sample in self.samples)))

    def sample_of(self, node: Node) -> Sample | None:
        """The sample of which this is an entry, an order statistic or a sum."""
        if node.op == "sum":
            heads = {part.args[0] for part in node.args[0].walk() if part.op == "index"}
            return next((sample for sample in self.samples if sample.head in heads), None)
        return next((s for s in self.samples if node.op == "index" and node.args[0] == s.head), None)

    def factor_of(self, node: Node) -> Factor | None:
        return next((factor for factor in self.factors if node in factor.names), None)

    def atoms(self, *nodes: Node) -> tuple[Node, ...]:
        """The random terms that cannot be taken apart."""
        return tuple(dict.fromkeys(atom for node in nodes for atom in self._atoms(node)))

    def _atoms(self, node: Node) -> Iterator[Node]:
        if self.factor_of(node) or self.sample_of(node):
            yield node
        elif node.op == "sym" and node in self.letters:
            raise Obstacle("the law of {} is not given", node)
        elif not self.letters.isdisjoint(node.free):
            if node.bound or node.op in ("index", "call", "opaque"):
                raise Obstacle("there is no method for {}", node)
            yield from (atom for arg in node.args for atom in self._atoms(arg))

    def label(self, term: Node) -> Node:
        """The name that the term was given, if any."""
        return next((name for name, body in self.definitions.items() if body == term), term)


def read(facts: Facts) -> Model:
    """Raises Obstacle if a law is not understood, or is given twice."""
    model = Model()
    stated = {fact: found for fact in facts if (found := statement_of(fact))}
    for names in dict.fromkeys(found.names for found in stated.values()):
        model.factors.append(_stated([found for found in stated.values() if found.names == names], facts))
    copies = sorted((fact for fact in facts if fact.op == "sim"), key=lambda fact: fact.args[1].op != "law")
    lists = [fact for fact in facts if fact.op in ("iid", "indep") and len(fact.args) == 1]
    labelled = [fact for fact in copies if _is_at_a_value(fact)]
    for subject in dict.fromkeys(fact.args[0].args[0] for fact in labelled):
        model.factors.append(_by_values([fact for fact in labelled if fact.args[0].args[0] == subject], model))
    for fact in (fact for fact in copies if fact not in labelled):
        _declare(model, fact, lists)
    for fact in facts:
        if fact.op == "constant":
            model.known |= fact.free
        elif fact.op == "indep" or fact.name == _CONDITIONAL_INDEPENDENCE:
            model.independence.append(_independence(model, fact))
        elif fact.op in ("eq", "define") and fact.args[0].op == "sym" and _defines(model, *fact.args):
            model.definitions.setdefault(fact.args[0], fact.args[1])
        elif fact not in stated and fact.op != "sim" and not (fact in lists and fact.free & model.letters):
            model.rest.append(fact)
    if any(fact.op == "iid" and fact.args[0].free.isdisjoint(s.head for s in model.samples) for fact in lists):
        raise Obstacle("the law of the sample is not given")
    for _ in range(len(model.definitions)):
        model.definitions = {name: replaced(body, model.definitions) for name, body in model.definitions.items()}
    model.statements = [fact for fact in facts if fact.op in ("sim", "iid", "indep")]
    singles, heads = [name for factor in model.factors for name in factor.names], [s.head for s in model.samples]
    if len({*singles}) < len(singles) or len({*heads}) < len(heads) or any(map(model.sample_of, singles)):
        raise Obstacle("a variable has more than one statement of its law")
    model.factors = [_with_parents(model, factor) for factor in model.factors]
    model.samples = [sample._replace(one=_with_parents(model, sample.one)) for sample in model.samples]
    return model


def _defines(model: Model, name: Node, body: Node) -> bool:
    is_new = name not in model.letters | model.parameters | body.free and name not in model.definitions
    return is_new and not body.free.isdisjoint(model.letters | {*model.definitions}) and _is_pointwise(body)


def _is_pointwise(node: Node) -> bool:
    return node.ops.isdisjoint(("E", "Var", "Cov", "Corr", "P", "call"))


def _with_parents(model: Model, factor: Factor) -> Factor:
    """A law whose parameter is random is the law given that parameter."""
    own = dict.fromkeys((*factor.names, POINT), ONE)
    parents = tuple(dict.fromkeys((*factor.parents, *model.atoms(*(replaced(node, own) for node in factor.formulas)))))
    for parent in parents:
        if model.factor_of(parent) is None or parent in factor.names:
            raise Obstacle("the law of {} is not given", parent)
    if not all(map(_is_pointwise, factor.formulas)) or free_in(*factor.formulas) & {*model.definitions}:
        raise Obstacle("the law of {} is not explicit", factor.names[0])
    return factor._replace(parents=parents)


def _stated(pieces: list[Statement], facts: Facts) -> Factor:
    first, cells = pieces[0], list[Cell]()
    discrete = any(piece.kind == "P" or INTEGERS in elementary(piece.support or TRUE).walk() for piece in pieces)
    for piece in pieces:
        letters = [x for x in piece.points if x.op == "sym"]
        is_mixed = (piece.kind == "F") != (first.kind == "F") or (piece.kind == "F" and (discrete or piece.names[1:]))
        if is_mixed or len({*letters}) < len(letters) or dict(piece.given).keys() != dict(first.given).keys():
            raise Obstacle("the law of {} was not understood", first.names[0])
        nearby = (fact for fact in facts if fact.op != "sim" and _is_pointwise(fact) and fact.free & {*letters})
        support = elementary(piece.support or (TRUE if "piecewise" in piece.formula.ops else all_of(nearby)))
        pairs = list(zip(piece.names, piece.points, strict=True))
        fixed = [make("eq", name, x) for name, x in (*piece.given, *pairs) if x.op != "sym"]
        is_whole = discrete and all(canonical(x).value.denominator == 1 for x in piece.points)
        whole = tuple(make("in", name, INTEGERS) for name in piece.names if is_whole)
        names = {x: name for name, x in (*pairs, *piece.given) if x.op == "sym"}
        cells += Cell(whole, replaced(piece.formula, names)).restricted(all_of([replaced(support, names), *fixed]))
    factor = Factor(first.names, tuple(cells), discrete, None, tuple(name for name, _ in first.given))
    is_ranged = all(piece.is_formula and (piece.support or "piecewise" in piece.formula.ops) for piece in pieces)
    return _differentiated(factor) if first.kind == "F" else factor._replace(is_whole=is_ranged)


def _differentiated(factor: Factor) -> Factor:
    """That the derivative gives the distribution function back is shown with the other conditions on a law."""
    (x,), work = factor.names, Worksheet(())
    cumulative = tuple(part for cell in factor.cells for part in smooth_cells(cell, [x], work))
    cells = [cell._replace(weight=canonical(derivative(cell.weight, x))) for cell in cumulative]
    return factor._replace(cells=tuple(cell for cell in cells if cell.weight != ZERO), cumulative=cumulative)


def _by_values(facts: list[Node], model: Model) -> Factor:
    """From X | Y = 0 ~ ... and X | Y = 1 ~ ..., the one law of X given Y."""
    cells, kinds = list[Cell](), set[tuple[Node, Node, bool]]()
    for fact in facts:
        (x,), (condition,) = split_given(fact.args[:1])
        if (law := law_of(fact.args[1])) is None or not is_variable(x):
            raise Obstacle("{} was not understood", fact)
        cells += [cell._replace(conditions=(condition, *cell.conditions)) for cell in cells_of(law, x)]
        kinds.add((x, condition.args[0], law.discrete))
        model.rest += law.valid
    if len(kinds) > 1:
        raise Obstacle("the laws of {} are not of one kind", x)
    return Factor((x,), tuple(cells), law.discrete if law else False, None, (condition.args[0],))


def _is_at_a_value(fact: Node) -> bool:
    given = split_given(fact.args[:1])[1] if fact.op == "sim" and not fact.name else ()
    return len(given) == 1 and given[0].op == "eq" and canonical(given[0].args[1]).op == "num"


def _declare(model: Model, fact: Node, lists: list[Node]) -> None:
    (subject,), given = split_given(fact.args[:1])
    values = {part.args[1]: part.args[0] for part in given if part.op == "eq" and part.args[1].op == "sym"}
    parents = tuple(part.args[0] if part.op == "eq" and part.args[1] in values else part for part in given)
    if (law := law_of(replaced(fact.args[1], values))) is not None:
        one = Factor((POINT,), cells_of(law, POINT), law.discrete, law, parents)
    elif (source := model.factor_of(fact.args[1])) and len(source.names) == 1 and source.parents in (parents, ()):
        one = source.renamed({fact.args[1]: POINT})._replace(parents=parents)
        if model.letters & free_in(*one.formulas) - free_in(*parents):
            raise Obstacle("it is not clear what the copies of {} share", fact.args[1])
    else:
        raise Obstacle("there is no law {}", fact.args[1])
    is_iid = fact.name == "iid"
    if subject.op == "index" and not free_in(*one.formulas) & subject.args[1].free:
        is_any = subject.args[1] in INDEX_LETTERS
        whole = next((f.args[0] for f in lists if subject.args[0] in f.free and (is_any or f.op == "iid")), None)
        if whole is not None:
            subject, is_iid = whole, True
        elif is_iid and is_any:
            subject = make("tuple", *(subject.with_args([subject.args[0], i]) for i in (ONE, ONE + 1)), Node("dots"))
    families, ends = listed(subject)
    if is_iid and len(families) == 1 and families[0].args[0].op == "sym" and ends[0] == ONE:
        places = free_in(*(i for part in fact.args[1].walk() if part.op == "index" for i in part.args[1:]))
        if places or sym("i") in fact.args[1].free:
            raise Obstacle("the terms of {} do not have one law", subject)
        model.samples.append(Sample(families[0].args[0], ends[1] if ends[1:] else INFINITY, one))
        model.rest += counting(*(end for end in ends[1:] if end.free))
        return
    members = coordinates(subject)
    if not all(map(is_variable, members)) or not fact.ops.isdisjoint(("matrix", "transpose")):
        raise Obstacle("the law of {} was not understood", subject)
    model.factors += [one.renamed({POINT: member}) for member in members]
    if is_iid:
        model.independence.append(Independence(tuple(frozenset([x]) for x in members), frozenset(parents)))


def _independence(model: Model, fact: Node) -> Independence:
    items, given = split_given(fact.args)
    if len(items) == 1:
        items = () if model.sample_of(coordinates(items[0])[0]) else coordinates(items[0])
    groups = []
    for item in items:
        members = [x for x in coordinates(item) if x.op != "dots"]
        sample = model.sample_of(members[0]) if members else None
        is_whole = sample and listed(item)[1] == (ONE, sample.size)
        if not is_whole and ("dots" in item.ops or not all(map(model.factor_of, members))):
            raise Obstacle("{} was not understood", fact)
        groups.append(frozenset([sample.head] if sample else members))
    return Independence(tuple(groups), frozenset(given))
