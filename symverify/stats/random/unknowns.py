"""Moments that nothing determines, as symbols of their own, and the values that the hypotheses give to some."""

from itertools import permutations
from typing import NamedTuple

from symverify.core.algebra import canonical, factors, is_whole, split_power
from symverify.core.no_method import NoMethod
from symverify.core.parts import multiplied, subterms
from symverify.elaboration.symbols import assign, entry, family, operator, position, subscripts
from symverify.stats.random.indicators import is_indicator
from symverify.stats.random.random_variables import Model, Variables
from symverify.syntax.tree import ONE, Node, all_of, make, ordered, substitute, sym


class Moment(NamedTuple):
    """E(monomial | given), where the subscripts of the symbol stand for `slots`."""

    monomial: Node
    given: Variables
    slots: tuple[Node, ...]

    @property
    def degree(self) -> int:
        powers = [split_power(part)[1] for part in factors(self.monomial)]
        return sum(int(power.value) if is_whole(power) else 1 for power in powers)


class Unknowns:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.moments: dict[Node, Moment] = {}
        self._names: dict[Moment, Node] = {}
        # The value of one unknown, and that of all with one name, in terms of their subscripts.
        self.values: dict[Node, Node] = {}
        self.patterns: dict[Node, tuple[tuple[Node, ...], Node]] = {}

    def symbol(self, monomial: Node, given: Variables, bound: tuple[Node, ...]) -> Node:
        """The name of an expectation. It has a subscript for each subscript and bound variable of the monomial."""
        if given:
            if not all(x.free.isdisjoint(bound) for x in (monomial, *given)):
                raise NoMethod("a conditional expectation of {} stands under a sum or a limit", monomial)
            name = self._name(Moment(monomial, given, ()))
            self.model.random |= {name}
            return name
        monomial = self._representative(monomial)
        places = {i for x in self.model.variables(monomial) for i in subscripts(x)} | (monomial.free & {*bound})
        if len(places) > 4:
            raise NoMethod("nothing is known of the expectation of {}", monomial)
        forms = [(self._abstracted(monomial, order), order) for order in permutations(ordered(places))]
        form, order = min(forms, key=lambda pair: pair[0].key)
        name = self._name(Moment(form, given, _slots(len(order))))
        return make("index", name, *order) if order else name

    def _name(self, moment: Moment) -> Node:
        if moment not in self._names:
            self._names[moment] = sym(f"@m{len(self._names)}")
            self.moments[self._names[moment]] = moment
        return self._names[moment]

    def _representative(self, monomial: Node) -> Node:
        """The same function of the first of several copies."""
        model = self.model
        variables = model.variables(monomial)
        places, families = {position(x) for x in variables}, frozenset(map(family, variables))
        if len(places) == 1 and None not in places and model.has_identical_rows(families):
            for x in variables:
                monomial = assign(monomial, x, entry(x, model.ranges.get(min(families, key=repr), (ONE,))[0]))
        elif len(variables) == 1 and (x := next(iter(variables))) in model.copies:
            monomial = assign(monomial, x, model.copies[x])
        return canonical(monomial)

    def _abstracted(self, monomial: Node, places: tuple[Node, ...]) -> Node:
        slots = dict(zip(places, _slots(len(places)), strict=True))
        entries = {x: substitute(x, slots) for x in self.model.variables(monomial) if subscripts(x)}
        return canonical(substitute(monomial, entries | {i: slot for i, slot in slots.items() if i.op == "sym"}))

    def name_of(self, node: Node) -> Node | None:
        name = node.args[0] if node.op == "index" else node
        return name if name in self.moments else None

    def within(self, *nodes: Node) -> list[Node]:
        """The unknowns of these formulas, the highest moments first."""
        found = {part for part in subterms(*nodes) if self.name_of(part)}
        complete = [x for x in ordered(found) if x.op == "index" or not self.moments[x].slots]
        return sorted(complete, key=lambda x: -self.moment(x).degree)

    def moment(self, unknown: Node) -> Moment:
        monomial, given, slots = self.moments[unknown.args[0] if unknown.args else unknown]
        return Moment(canonical(substitute(monomial, dict(zip(slots, unknown.args[1:], strict=True)))), given, ())

    def occur_in(self, node: Node) -> bool:
        return not self.moments.keys().isdisjoint(node.free)

    def resolved(self, node: Node) -> Node:
        """With the values that the hypotheses give."""
        if not self.occur_in(node):
            return node
        if node in self.values:
            return self.resolved(self.values[node])
        if (name := self.name_of(node)) is None:
            return node.map(self.resolved)
        if name not in self.patterns or (len(node.args) > 2 and node.args[1] == node.args[2]):
            return node
        indices, value = self.patterns[name]
        return self.resolved(substitute(value, dict(zip(indices, node.args[1:], strict=True))))

    def written(self, node: Node) -> Node:
        """With each unknown as the expectation or the probability that it is."""
        if not self.occur_in(node):
            return node
        if self.name_of(node) is None:
            return node.map(self.written)
        monomial, given, _ = self.moment(node)
        return self.expectation(monomial, given)

    def expectation(self, monomial: Node, given: Variables = frozenset()) -> Node:
        parts, conditions = factors(self.written(monomial)), tuple(ordered(given))
        if not all(map(is_indicator, parts)):
            shown = [make("indicator", self._event(part.args[1])) if is_indicator(part) else part for part in parts]
            return operator("E", multiplied(shown), given=conditions)
        events = [self._event(part.args[1]) for part in parts]
        named = len(events) > 1 and all(event.op != "eq" and family(event) in self.model.events for event in events)
        return operator("P", make("intersection", *events) if named else all_of(events), given=conditions)

    def _event(self, condition: Node) -> Node:
        is_named = condition.op == "eq" and condition.args[1] == ONE and family(condition.args[0]) in self.model.events
        return condition.args[0] if is_named else condition


def _slots(size: int) -> tuple[Node, ...]:
    return tuple(sym(f"@s{i}") for i in range(size))
