"""Reading a list of hypotheses into a model."""

from collections.abc import Iterator
from itertools import combinations

from symverify.core.algebra import add, canonical
from symverify.core.logic import elementary
from symverify.core.named_laws import Law, finite, law_of
from symverify.core.no_method import NoMethod
from symverify.core.parts import INDEX_LETTERS, free_in, subterms
from symverify.elaboration.named_events import SET_OPERATORS, is_event, named_events, names_in, relation_of
from symverify.elaboration.running_subscripts import is_list, listed
from symverify.elaboration.symbols import (
    ANY,
    assign,
    entry,
    family,
    has_operator,
    is_symbol,
    position,
    subscripts,
    symbols,
)
from symverify.numeric.evaluate import holds
from symverify.stats.random.indexed_sums import ends_of
from symverify.stats.random.random_variables import Model, Sample, Stated, Variables
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import (
    COMPARISONS,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)


def read_model(claim: Node, facts: Facts, random: Variables) -> Model:
    model = Model(random, named_events((claim, *facts)), hypotheses=facts)
    reader = _Reader(model, _running_letters(model, facts))
    for fact in _with_mass_functions(facts):
        try:
            reader.read(fact)
        except NoMethod:
            model.unread += (fact,)
    reader.finish(claim)
    return model


def _running_letters(model: Model, facts: Facts) -> dict[Node, tuple[Node, ...]]:
    """The letters that run over a whole sequence, as in E X_i = mu, each with its range if one is given."""
    scalar = conjuncts(*(elementary(f) for f in facts if not model.variables(f) and f.op != "forall"))
    sizes = free_in(*(end for node in subterms(*facts) for end in listed(node)[1]))
    ranges = {i: _range(i, [fact for fact in scalar if i in symbols(fact)]) for i in INDEX_LETTERS - sizes}
    return {i: ends for i, ends in ranges.items() if ends is not None}


def _range(i: Node, conditions: list[Node]) -> tuple[Node, ...] | None:
    """The ends of 1 <= i <= n, () if nothing limits i, and None for any other restriction."""
    ends = ends_of(i, (c for c in conditions if c.op != "ne" or not INDEX_LETTERS.issuperset(c.args)))
    return None if ends and (ends[0].op != "num" or not INDEX_LETTERS.isdisjoint(ends[-1].free)) else ends


def _with_mass_functions(facts: Facts) -> Iterator[Node]:
    """P(X = 1) = p and P(X = -1) = 1 - p, which leave no mass for other values, are a finite law."""
    masses: dict[Node, dict[Node, Node]] = {}
    for fact in facts:
        event = fact.args[0].args[0] if fact.op == "eq" and fact.args[0].op == "P" else TRUE
        is_point = event.op == "eq" and is_symbol(event.args[0]) and canonical(event.args[1]).op == "num"
        if is_point and not has_operator(fact.args[1]) and len(fact.args[0].args) == 1:
            masses.setdefault(event.args[0], {})[canonical(event.args[1])] = fact.args[1]
    described = {family(x) for fact in facts if fact.op == "sim" for x in symbols(fact.args[0])}
    for x, atoms in masses.items():
        if family(x) not in described and add(*map(canonical, atoms.values())) == ONE:
            yield make("sim", x, finite(*atoms.items()))
    yield from facts


class _Reader:
    def __init__(self, model: Model, running: dict[Node, tuple[Node, ...]]) -> None:
        self.model, self.running = model, running

    def read(self, fact: Node) -> None:
        model, op = self.model, fact.op
        if op == "constant" or (op == "in" and fact.args[1] in (REALS, Node("text", name="scalar"))):
            return
        if op == "random":
            self.members(make("set", *(item for item in fact.args if "dots" in item.ops)))
        elif not model.variables(fact) and not has_operator(fact):
            model.scalar += (fact,)
        elif op in ("forall", "implies") and (inner := self.quantified(fact)) is not None:
            for part in conjuncts(fact.args[0 if op == "forall" else 1]):
                inner.read(part)
        elif op == "sim":
            self.law(*fact.args)
            if fact.name == "iid":
                self.independence(fact.args[:1], identical=fact.args[1].free.isdisjoint(self.running))
        elif op in ("iid", "indep"):
            self.independence(fact.args, identical=op == "iid")
        elif has_operator(fact):
            model.stated += (Stated(fact, self.indices(fact)),)
        else:
            self.almost_surely(fact)

    def quantified(self, fact: Node) -> "_Reader | None":
        """A reader for what holds for all i in a range, or for all distinct i and j."""
        conditions = conjuncts(elementary(fact.args[2 if fact.op == "forall" else 0]))
        bound = {*fact.bound, *(i for part in conditions for i in part.free if i in self.running)}
        used = {i for x in self.model.variables(fact.args[0 if fact.op == "forall" else 1]) for i in subscripts(x)}
        ranges = {i: _range(i, [part for part in conditions if i in part.free]) for i in bound}
        if not bound or not used >= bound or any(part.free.isdisjoint(bound) for part in conditions):
            return None
        known = {i: ends for i, ends in ranges.items() if ends is not None}
        return _Reader(self.model, self.running | known) if len(known) == len(bound) else None

    def indices(self, fact: Node) -> tuple[Node, ...]:
        """The running letters of a hypothesis. Their ranges are noted on the way."""
        found: set[Node] = set()
        for x in ordered(self.model.variables(fact)):
            for i in subscripts(x):
                if i in self.running:
                    found.add(i)
                    self.cover(family(x), self.running[i])
                elif not INDEX_LETTERS.isdisjoint(i.free):
                    self.model.unread += (fact,)
        return tuple(ordered(found))

    def cover(self, key: Node, ends: tuple[Node, ...]) -> None:
        if not ends:
            return
        wide, narrow = sorted((self.model.ranges.get(key, ends), ends), key=len)
        if narrow[: len(wide)] != wide:
            raise NoMethod
        self.model.ranges[key] = narrow
        whole = [make("in", end, INTEGERS) for end in ends if end.op != "num"]
        needed = [*whole, make("le", *ends)] if whole and ends[1:] else whole
        self.model.scalar += tuple(fact for fact in needed if fact not in self.model.scalar)

    def members(self, node: Node) -> list[Node]:
        """The variables of a list, with the entry at ANY for a whole sequence."""
        families, ends = listed(node)
        if families and "dots" in node.ops:
            for key in families:
                self.cover(key, ends)
            return [entry(key, ANY) for key in families]
        if node.op in ("tuple", "set"):
            return [x for item in node.args for x in self.members(item)]
        if not is_symbol(node):
            raise NoMethod
        return [entry(node, ANY) if self.indices(node) and position(node) in self.running else node]

    def law(self, subject: Node, law: Node) -> None:
        model = self.model
        subject, *conditions = subject.args if subject.op == "given" else (subject,)
        if any(is_event(item) or family(item) in model.events for item in conditions):
            raise NoMethod
        letters = {i for x in symbols(law) for i in subscripts(x) if i in self.running and "dots" in subject.ops}
        general = dict.fromkeys({*self.indices(subject), *letters}, ANY)
        law = substitute(law, general)
        described, variables = law_of(law), self.members(subject)
        parents = frozenset(x for item in conditions for x in self.members(item)) | model.variables(law)
        is_vector = subject.op == "tuple" and (subject.args[0].op == "tuple" or not is_list(subject))
        if described is None or len(general) > 1 or is_vector or not self.lineage(parents).isdisjoint(variables):
            raise NoMethod
        if any(family(x) == family(y) and (x == y or ANY in x.free | y.free) for x in variables for y in model.laws):
            self.second_law(variables, described, parents)
            raise NoMethod
        for x in variables:
            model.laws[x], model.parents[x] = law, parents
        for condition in described.valid:
            if not condition.free and holds(condition) is False:
                raise InputError(f"the law {plain(law)} needs {plain(condition)}, which contradicts its parameters")
            if model.variables(condition):
                model.sure += (condition,)
            elif canonical(condition) != TRUE:
                model.scalar += (substitute(condition, {ANY: next(iter(general), sym("i"))}),)

    def second_law(self, variables: list[Node], law: Law, parents: Variables) -> None:
        """Only its first moments are used, which is enough to see that most pairs of laws differ."""
        if not parents and law.has_all_moments:
            for x in variables:
                first = self.model.law(x)
                if first is not None and not self.model.given(x) and first.discrete != law.discrete:
                    raise InputError(f"the hypotheses contradict each other: {plain(x)} has two different laws")
                moments = [(k, law.moment(k)) for k in range(1, 5) if ANY not in x.free]
                self.model.stated += tuple(Stated(make("eq", make("E", x**k), value)) for k, value in moments if value)

    def lineage(self, variables: Variables) -> Variables:
        """These variables and all that their laws are conditional on."""
        return variables.union(*(self.lineage(self.model.parents.get(x, frozenset())) for x in variables))

    def independence(self, items: tuple[Node, ...], *, identical: bool) -> None:
        model = self.model
        if len(items) == 1:
            families, ends = listed(items[0])
            row = items[0].args if items[0].op == "tuple" and not is_list(items[0]) else items
            if not families and all(is_symbol(x) and position(x) in self.running for x in row):
                families = tuple(family(x) for x in self.members(items[0]))
            if families:
                for key in families:
                    self.cover(key, ends)
                model.samples.append(Sample(frozenset(families), identical))
                return
            items = items[0].args if items[0].op == "tuple" else ()
        rows = [self.members(item) for item in items]
        groups = tuple(
            frozenset(family(x) if ANY in x.free and "dots" in item.ops else x for x in row)
            for item, row in zip(items, rows, strict=True)
        )
        if len(groups) < 2 or any(a & b for a, b in combinations(groups, 2)) or self.row_by_row(items):
            raise NoMethod
        model.independent.append(groups)
        if identical and all(len(row) == 1 and ANY not in row[0].free and row[0] not in model.copies for row in rows):
            model.copies |= {row[0]: rows[0][0] for row in rows[1:]}
        elif identical:
            raise NoMethod

    def row_by_row(self, items: tuple[Node, ...]) -> bool:
        """X_i independent of Y_i says nothing of X_1 and Y_2."""
        return any(self.running.keys() & a.free & b.free for a, b in combinations(items, 2))

    def almost_surely(self, fact: Node) -> None:
        model = self.model
        if "given" in fact.ops:
            raise NoMethod
        is_about_events = fact.op == "subset" or (fact.op == "eq" and fact.args[0].op in SET_OPERATORS)
        if is_about_events and (relation := relation_of(fact)) is not None:
            model.events |= {family(x) for arg in fact.args for x in names_in(arg)}
            fact = relation
        if fact.op in COMPARISONS | {"in"} and fact.args[0].op == "tuple" and is_list(fact.args[0]):
            model.sure += tuple(fact.with_args([x, fact.args[1]]) for x in self.members(fact.args[0]))
        elif len(indices := self.indices(fact)) > 1:
            raise NoMethod
        else:
            model.sure += (substitute(fact, dict.fromkeys(indices, ANY)),)

    def finish(self, claim: Node) -> None:
        """Copies share their law and their bounds, and a free subscript of the claim is in range."""
        model = self.model
        self.drop_conditional_independence()
        for fact in model.sure:
            if len(variables := ordered(model.variables(fact))) == 1:
                model.sure += tuple(assign(fact, variables[0], x) for x in self.copies_of(variables[0]))
        for x, law in list(model.laws.items()):
            for y in self.copies_of(x):
                if model.parents[x] or model.laws.setdefault(y, law) != law:
                    self.second_law([y], law_of(law) or Law(law), model.parents[x])
                    model.unread += (make("sim", y, law),)
        for x in ordered(model.variables(claim)):
            if position(x) in self.running:
                model.scalar += model.within_range(x)
        model.scalar = tuple(dict.fromkeys(model.scalar))

    def drop_conditional_independence(self) -> None:
        """Variables whose laws share a random parameter are at best independent given that parameter."""
        model = self.model

        def ancestors(group: Variables) -> Variables:
            return frozenset(y for x, own in model.parents.items() if {x, family(x)} & group for y in own)

        samples = [s for s in model.samples if all(family(y) in s.families for y in ancestors(s.families))]
        independent = [
            g for g in model.independent if not any(ancestors(a) & ancestors(b) for a, b in combinations(g, 2))
        ]
        if (samples, independent) != (model.samples, model.independent):
            model.samples, model.independent = samples, independent
            model.unread += (make("indep", *ordered(model.parents)),)

    def copies_of(self, x: Node) -> list[Node]:
        model = self.model
        if position(x) not in (None, ANY) and model.has_identical_rows(frozenset([family(x)])):
            return [entry(x, ANY)]
        first = model.copies.get(x, x)
        return [y for y in (first, *(y for y in model.copies if model.copies[y] == first)) if y != x]
