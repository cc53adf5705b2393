"""What is known at one place in a proof, and the view of it that the scalar prover gets."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from symverify.budget import memo, spend
from symverify.core.algebra import canonical, split_constant
from symverify.core.parts import ARITHMETIC, NAMES, replaced
from symverify.elaboration.symbols import OPERATORS
from symverify.prover.region import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, ZERO_SIGN, Region, mirrored, product_signs
from symverify.prover.signs import possible_signs
from symverify.reasoning import array_products, binder_forms, event_forms  # noqa: F401  (they register their forms)
from symverify.reasoning.clauses import Clause, clauses
from symverify.reasoning.monomials import SCALAR, at, atoms, kind
from symverify.reasoning.normal_form import Form
from symverify.reasoning.patterns import Captured, Values, instance
from symverify.reasoning.ranges import bounds, orientation
from symverify.reasoning.typed_step import Sorts
from symverify.syntax.tree import (
    COMPARISONS,
    FALSE,
    INTEGERS,
    TRUE,
    ZERO,
    Facts,
    Node,
    conjuncts,
    is_formula,
    make,
    sym,
)

_LOGIC = COMPARISONS | {"and", "or"}
_STATING = {POSITIVE: "gt", NONNEGATIVE: "ge", NEGATIVE: "lt", mirrored(NONNEGATIVE): "le", ZERO_SIGN: "eq"}


class Context:
    """`assumed` are normal formulas that narrow the values of the symbols: hypotheses, cases and ranges.

    `general` are the hypotheses with variables, and `local` the clauses of the cases and ranges. `opened` are the
    variables of the binders that have been entered.
    """

    def __init__(self, sorts: Sorts, parent: Context | None = None, added: Facts = ()) -> None:
        self.sorts, self.parent, self.added = sorts, parent, added
        self.assumed: Facts = (*parent.assumed, *added) if parent else added
        self.general: tuple[Clause, ...] = parent.general if parent else ()
        self.local: tuple[Clause, ...] = parent.local if parent else ()
        self.opened: tuple[Node, ...] = parent.opened if parent else ()
        self.means: tuple[tuple[Node, Clause], ...] = parent.means if parent else ()
        self.names: dict[Node, Node] = parent.names if parent else {}
        self.is_pointwise = False
        self._forms = (Form(self, False), Form(self, True))
        self._children: dict[tuple[Facts, int], Context] = {}
        self._signs: dict[Node, int] = {}
        self._about: dict[Node, Facts] = {}
        self._abstract: dict[Node, Node] = parent._abstract if parent else {}

    def form(self, expands: bool = False) -> Form:
        return self._forms[expands]

    def assuming(self, *formulas: Node, opens: Facts = ()) -> Context:
        """What it says of a random variable holds for this outcome only."""
        added = conjuncts(*map(self.form(), formulas))
        if (added, len(opens)) not in self._children:
            child = self._children[added, len(opens)] = Context(self.sorts, self, added)
            child.opened += opens
            child.is_pointwise = any(map(self.sorts.is_random, added))
            child.local += tuple(
                clause for fact in added if not is_range(fact, self.sorts) for clause in clauses(fact, self.sorts)
            )
        return self._children[added, len(opens)]

    def entering(self, binder: Node) -> tuple[Node, Node, Context]:
        """A new variable for that of the binder, its normal condition, and the context in which that holds."""
        x = sym(f"${len(self.opened)}")
        condition = self.assuming(opens=(x,)).form()(at(binder, x, 2))
        is_upwards = self.shows(orientation(condition))
        return x, condition, self.assuming(*(bounds(condition) if is_upwards else ()), opens=(x,))

    @cached_property
    def _sure(self) -> Context:
        if self.parent is None or (self.parent._sure is self.parent and not self.is_pointwise):
            return self
        kept = [fact for fact in self.added if not self.sorts.is_random(fact)]
        return self.parent._sure.assuming(*kept, opens=self.opened[len(self.parent.opened) :])

    def almost_surely(self) -> Context:
        """The context under a mean, without what is assumed of one outcome."""
        return self._sure

    def with_means(self, stated: list[Clause]) -> Context:
        """The context whose normal form puts in the values that these equations give to means."""
        child = Context(self.sorts, self)
        stated = [_of_square(c) for c in stated if c.formula.args[1].ops.isdisjoint(OPERATORS)]
        pairs = [(self.form()(c.formula.args[0]), c) for c in stated]
        child.means = tuple(pair for pair in pairs if pair[0].op == "E")
        return child if child.means else self

    def value_of(self, mean: Node) -> Node:
        for pattern, clause in self.means:
            for values in clause.matcher(self.form()).match(pattern, mean, {}):
                if (found := self._instance(clause, values)) is not None and self._is_stated(pattern, values, mean):
                    return found.args[1]
        return mean

    def _is_stated(self, pattern: Node, values: Values, mean: Node) -> bool:
        return not values or canonical(instance(pattern, values, self.sorts.is_random)) == canonical(mean)

    def _instance(self, clause: Clause, values: Values) -> Node | None:
        """If its conditions are plain."""
        with suppress(Captured):
            fact, *conditions = (
                instance(x, values, self.sorts.is_random) for x in (clause.formula, *clause.conditions)
            )
            sure = self.almost_surely() if clause.has_chance else self
            return fact if values.keys() == clause.variables and all(map(sure.shows, conditions)) else None
        return None

    def outside(self, node: Node) -> Context:
        """The context just outside, if this one only gives the range of a variable that the term does not have."""
        parent = self.parent
        is_apart = parent is not None and len(self.opened) > len(parent.opened) and self.opened[-1] not in node.free
        return parent if parent is not None and is_apart else self

    def lies_in(self, other: Context) -> bool:
        return self is other or (self.parent is not None and self.parent.lies_in(other))

    def beyond(self, outer: Context) -> Facts:
        """What is assumed here and not there."""
        return tuple(fact for fact in self.assumed if fact not in outer.assumed and fact.args)

    # The scalar prover sees each atom as a symbol.

    def abstract(self, node: Node) -> Node:
        if node not in self._abstract:
            self._abstract[node] = self._abstracted(node)
        return self._abstract[node]

    def _abstracted(self, node: Node) -> Node:
        if node.op in SCALAR or node in (TRUE, FALSE):
            return canonical(node.map(self.abstract)) if node.args else node
        if node.op == "holds":
            return canonical(make("indicator", self.abstract(node.args[0])))
        if is_scalar(node):
            return node.map(self.abstract) if node.op != "in" else make("in", self.abstract(node.args[0]), INTEGERS)
        name = self.names.setdefault(node, sym(f"#{len(self.names)}"))
        return make("gt", name, 0) if is_formula(node) or node.op in ("range", "has") else name

    def concrete(self, node: Node) -> Node:
        return replaced(node, {name: atom for atom, name in self.names.items()})

    @cached_property
    def _scalar_facts(self) -> list[tuple[Node, frozenset[Node]]]:
        own = [(fact, unknowns(fact)) for fact in self.added if is_scalar(fact)]
        return [*(self.parent._scalar_facts if self.parent else ()), *own]

    @cached_property
    def bounded(self) -> frozenset[Node]:
        """The unknowns of which more than a lower bound is assumed."""
        told = [own for fact, own in self._scalar_facts if fact.op != "in" and not _is_floor(fact)]
        return frozenset().union(*told)

    def region(self, *nodes: Node) -> Region:
        """Of the assumptions that are tied to these terms, with the signs and the stated bounds of their atoms."""
        reached: dict[Node, None] = {}
        facts: dict[Node, None] = {}
        waiting = list(nodes)
        spend(30)
        while waiting:
            node = waiting.pop()
            for x in sorted(unknowns(node).difference(reached), key=lambda x: x.key):
                reached[x] = None
                found = [*(fact for fact, own in self._scalar_facts if x in own), *self.about(x)]
                waiting += [fact for fact in found if fact not in facts]
                facts.update(dict.fromkeys(found))
        return Region.of(tuple(sorted(map(self.abstract, facts), key=lambda x: x.key)))

    def about(self, atom: Node) -> Facts:
        """Its sign, and what the hypotheses with variables say of it alone."""
        if atom.op == "sym" or kind(atom):
            return ()
        if (outer := self.outside(atom)) is not self:
            return outer.about(atom)
        if atom not in self._about:
            self._about[atom] = ()
            stated = [fact for clause in (*self.general, *self.local) for fact in self._bounds(clause, atom)]
            op = _STATING.get(self._structural_signs(atom))
            is_chance = atom.op == "E" and atom.args[0].op == "holds"
            stated += [make(op, atom, 0)] if op else []
            self._about[atom] = (*stated, *([make("le", atom, 1)] if is_chance else []))
        return self._about[atom]

    def _bounds(self, clause: Clause, atom: Node) -> Facts:
        if not clause.variables or clause.constants.isdisjoint(atom.free) or not is_scalar(clause.formula):
            return ()
        form = self.form()
        own = [x for x in atoms(form(clause.formula)) if x.free & clause.variables]
        for values in clause.matcher(form).match(own[0], atom, {}) if len(own) == 1 else ():
            if (fact := self._instance(clause, values)) is not None:
                return tuple(filter(is_scalar, conjuncts(form(fact))))
        return ()

    def _structural_signs(self, atom: Node) -> int:
        if atom.op == "norm":
            return NONNEGATIVE
        if atom.op == "E":
            return self.almost_surely().signs(atom.args[0])
        if atom.op not in ("sum_over", "integral_over", "product_over", "sup"):
            return ANY
        x, condition, inside = self.entering(atom)
        signs = inside.signs(at(atom, x))
        if atom.op == "product_over":
            return ANY if signs & NEGATIVE else signs | POSITIVE
        if not self.shows(orientation(condition)):
            return ANY
        is_filled = condition.op == "range" and self.shows(make("le", *condition.args[1:]))
        return signs if is_filled or (atom.op == "sup" and signs == POSITIVE) else signs | ZERO_SIGN

    def signs(self, node: Node) -> int:
        """The signs that a normal scalar may have, as far as they can be read off."""
        if node.op == "num":
            return POSITIVE if node.value > 0 else NEGATIVE if node.value else ZERO_SIGN
        if node not in self._signs:
            self._signs[node] = ANY
            signs = POSITIVE if node.op in ("mul", "exp") else NONNEGATIVE if node.op == "holds" else ANY
            for factor in node.args if node.op == "mul" else ():
                signs = product_signs(signs, self.signs(factor))
            if signs == ANY and node.op != "mul" and not kind(node):
                signs = self.region(node).signs(self.abstract(node))
            self._signs[node] = signs
        return self._signs[node]

    def proven_signs(self, node: Node) -> int:
        """As `signs`, with a short call to Z3 for each factor that is in doubt."""
        signs = self.signs(node)
        if node.op == "mul" and signs not in (POSITIVE, NEGATIVE):
            signs = POSITIVE
            for factor in node.args:
                signs = product_signs(signs, self.proven_signs(factor))
        elif signs not in (POSITIVE, NEGATIVE) and (node.op == "add" or ("add" in node.ops and node.op in SCALAR)):
            signs &= possible_signs(self.abstract(node), self.region(node))
        return signs

    def shows(self, formula: Node) -> bool:
        """Whether it is plain from the assumptions and the signs."""
        formula = self.form()(formula)
        if formula == TRUE or formula in self.assumed:
            return True
        if formula.op in ("and", "range"):
            return all(map(self.shows, bounds(formula)))
        return is_scalar(formula) and self.region(formula).shows(self.abstract(formula))


def _of_square(clause: Clause) -> Clause:
    """The variance of a named number gives the mean of its square."""
    moment, value = clause.formula.args
    if moment.op != "Var" or moment.args[0].op not in NAMES:
        return clause
    x, scope = moment.args
    return replace(clause, formula=make("eq", make("E", x**2, scope), value + make("E", x, scope) ** 2))


def is_range(fact: Node, sorts: Sorts) -> bool:
    """Whether it only narrows constants, or gives a sign. Such a fact is for the scalar prover alone."""
    is_explicit = is_scalar(fact) and fact.op != "eq" and all(x.ops <= ARITHMETIC for x in fact.args)
    return is_explicit and (not sorts.is_random(fact) or (ZERO in fact.args and len(fact.free) == 1))


def _is_floor(fact: Node) -> bool:
    return (
        fact.op in ("ge", "gt") and split_constant(fact.args[0])[1].op == "sym" and split_constant(fact.args[0])[0] <= 0
    )


def is_scalar(formula: Node) -> bool:
    """Whether the scalar prover can read it, once its atoms are symbols."""
    if formula.op == "in":
        return formula.args[1] == INTEGERS
    return formula.op in _LOGIC and (formula.op in ("and", "or") or not any(map(kind, formula.args)))


@memo
def unknowns(node: Node) -> frozenset[Node]:
    """The atoms, and the symbols outside them."""
    if node.op in SCALAR or node.op == "holds" or is_scalar(node):
        return frozenset([node]) if node.op == "sym" else frozenset().union(*map(unknowns, node.args))
    return frozenset([node])
