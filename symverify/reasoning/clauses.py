"""Hypotheses, earlier results and lemmas in one form: a formula with its variables and its conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from symverify.budget import memo
from symverify.core.algebra import terms
from symverify.core.logic import elementary
from symverify.core.parts import bound_in, free_in, in_range, replaced, subterms
from symverify.core.rules import Rule
from symverify.elaboration.running_subscripts import listed
from symverify.elaboration.symbols import OPERATORS, entry
from symverify.reasoning.monomials import bare, is_plain, original, parts
from symverify.reasoning.normal_form import Form
from symverify.reasoning.patterns import Matcher, Values, averaged, instance
from symverify.reasoning.ranges import bounds
from symverify.reasoning.typed_step import Sorts
from symverify.syntax.tree import COMPARISONS, TRUE, Facts, Node, conjuncts, make, substitute, sym

# The operators by which a lemma is thought relevant, under each of their spellings.
_NOTABLE: dict[str, tuple[str, ...]] = {
    op: (op,)
    for op in ("E", "exp", "log", "abs", "norm", "inner", "holds", "cosh", "factorial", "max", "min", "exists")
}
_NOTABLE |= {"P": ("E", "holds"), "indicator": ("holds",), "Var": ("E",), "Cov": ("E",), "transpose": ("inner",)}
_NOTABLE |= dict.fromkeys(("sup", "inf", "max_over", "min_over"), ("sup",))
_NOTABLE |= {op + end: (op,) for op in ("sum", "product", "integral") for end in ("", "_over")}


@memo
def notable(node: Node) -> frozenset[str]:
    found = frozenset(name for op in node.ops for name in _NOTABLE.get(op, ()))
    return found | {"exp"} if "const" in node.ops and Node("const", name="e") in node.walk() else found


@dataclass(frozen=True, eq=False)
class Clause:
    """For all its `variables`, the `conditions` give the `formula`. `sources` are the records that cite it.

    Only the `random` variables take random values under a mean. It is tried on atoms like those of `on`, or by default
    on its own.
    """

    formula: Node
    variables: frozenset[Node] = frozenset()
    conditions: Facts = ()
    sources: tuple[Rule, ...] = ()
    random: frozenset[Node] = frozenset()
    on: Facts = ()

    @cached_property
    def fixed(self) -> frozenset[Node]:
        """The constants: those under a mean, and those of the conditions for a result on one, as a is in a <= X."""
        under = frozenset().union(*map(averaged, (self.formula, *self.conditions)))
        return self.variables & (under | free_in(*self.conditions) if averaged(self.formula) else under) - self.random

    @cached_property
    def has_chance(self) -> bool:
        return not self.formula.ops.isdisjoint((*OPERATORS, "opaque", "unread", "sim", "to", "indep", "property"))

    @cached_property
    def constants(self) -> frozenset[Node]:
        return self.formula.free - self.variables

    @cached_property
    def needed_operators(self) -> list[frozenset[str]]:
        """For each of `on`."""
        return list(map(notable, self.on))

    @cached_property
    def _heads(self) -> frozenset[Node]:
        return (
            frozenset(x.args[0] for x in self.formula.walk() if x.op in ("call", "index"))
            if self.fixed
            else frozenset()
        )

    @cached_property
    def _numbers(self) -> frozenset[Node]:
        """The variables that stand in arithmetic. The others are points, of any shape."""
        parts = subterms(self.formula, *self.conditions)
        return frozenset(
            x for part in parts if part.op not in ("call", "in", "notin") for x in part.args if x.op == "sym"
        )

    def matcher(self, form: Form) -> Matcher:
        return Matcher(form, self.variables, self.fixed, self._heads, self._numbers, "to" in self.formula.ops)

    def triggers(self, form: Form) -> list[Node]:
        """The factors that it can replace. A symbol counts only where no other kind of factor stands beside it."""
        return _triggers(self, form)

    def at(self, values: Values, sorts: Sorts, sources: tuple[Rule, ...] = ()) -> Clause:
        """With some of its variables given values, which may bring variables of their own. Raises Captured."""
        formula, *conditions = (instance(x, values, sorts.is_random) for x in (self.formula, *self.conditions))
        on = tuple(instance(x, values, sorts.is_random) for x in self.on)
        variables = frozenset(x for x in free_in(formula, *conditions) if x.name[0] in "?!")
        return Clause(formula, variables, tuple(conditions), self.sources + sources, self.random, on)


@memo
def _triggers(clause: Clause, form: Form) -> list[Node]:
    found = []
    for value in map(form, clause.on) if clause.on else form(clause.formula).args[:1]:
        for term in terms(value):
            own = [x for x in parts(term) if not is_plain(x)] or parts(term)
            found += [x for x in own if not (is_plain(x) and x.free & clause.variables)]
    # Smoothness has a squared distance in it, but says nothing of a goal that has no value of the function.
    anchored = [x for x in found if not x.free <= clause.variables]
    is_anchored = not clause.on and not all(map(is_plain, anchored))
    return list(dict.fromkeys(anchored if is_anchored else found))


def clauses(
    formula: Node, sorts: Sorts, sources: tuple[Rule, ...] = (), random: frozenset[Node] = frozenset()
) -> list[Clause]:
    """Of a typed formula, one for each relation that it states. Only its `random` variables are random variables."""
    found = []
    for relation, variables, conditions in _relations(
        formula, frozenset(), (), lambda x: original(x) in random or sorts.is_random(x)
    ):
        used = variables & free_in(relation, *conditions)
        found.append(Clause(relation, used, conditions, sources, frozenset(x for x in used if original(x) in random)))
    return found


def _relations(
    formula: Node, variables: frozenset[Node], conditions: Facts, is_random: Callable[[Node], bool]
) -> Iterator[tuple[Node, frozenset[Node], Facts]]:
    op, args = formula.op, formula.args
    if op == "forall" and all(x.op == "sym" for x in formula.bound):
        names = {x: sym(f"!{x.name}{'~' * is_random(x)}") for x in formula.bound}
        if bound_in(args[0]).isdisjoint(names) or variables.isdisjoint(names.values()):
            body, condition = (substitute(part, names) for part in args[::2])
            yield from _relations(body, variables.union(names.values()), conditions + bounds(condition), is_random)
    elif op in ("implies", "iff"):
        for condition, result in (args, args[::-1]) if op == "iff" else (args,):
            yield from _relations(result, variables, conditions + conjuncts(condition), is_random)
    elif op == "and":
        for part in args:
            yield from _relations(part, variables, conditions, is_random)
    elif op == "eq" and (best := args[1].args[0] if args[1].op == "array" else args[1]).op in ("argmin", "argmax"):
        yield Node("in", (args[0], best)), variables, conditions
    elif op == "sim" and args[0].op == "tuple" and len((own := listed(bare(args[0])))[0]) == 1:
        yield formula, variables, conditions
        i, ends = sym("!i"), own[1]
        member = replaced(args[0].args[0], {(first := bare(args[0].args[0])): entry(first, i)})
        yield (
            make("sim", member, args[1]),
            variables | {i},
            conditions + in_range(i, ends[0], ends[-1])[: 1 + len(ends)],
        )
    elif op == "in" and args[1].op == "array":
        yield Node("in", (args[0], args[1].args[0])), variables, conditions
    elif op == "in" and (spelt := elementary(formula)) != formula:
        yield from _relations(spelt, variables, conditions, is_random)
    elif formula != TRUE:
        yield formula, variables, conditions


def is_arithmetic(clause: Clause) -> bool:
    return clause.formula.op in COMPARISONS and clause.formula.op != "ne"
