"""The statements of an argument, kept as premises for later ones."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from symverify.core.parts import INDEX_LETTERS, bound_in, bundled, free_in
from symverify.engine.prepare import expand
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import Context, Record
from symverify.notes.names import MOMENTS, family, head, is_initial, name_of
from symverify.notes.overlap import changed_summands, changed_terms, likeness, terms_of
from symverify.notes.support import Origin
from symverify.notes.tasks import Kind, Source
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INEQUALITIES, TRUE, Node, all_of, make, ordered, sym

_SIZE = sym("n")
MOST_PREMISES = 8
_RECENT_STATEMENTS, _LATEST = 2, 3
_KEPT_FOR_A_TERM, _KEPT_FOR_A_PASSAGE = 3, 40


@dataclass(eq=False)
class Line:
    """`records` were in force when it was stated, and `clock` is the context's. It holds for all its `variables`.

    A `lemma` is the conclusion of a theorem, and a `posed` equation is there to be solved, which it is in the
    sentence `solved`. A hypothesis has the sentence that it is `supposed_in`. A line is `left` with its case.
    `forms` keeps the premises that have been made of it.
    """

    formula: Node
    origin: Origin
    records: Sequence[Record]
    lifetime: Lifetime
    clock: int
    variables: frozenset[Node] = frozenset()
    lemma: bool = False
    posed: bool = False
    solved: Lifetime | None = None
    supposed_in: Lifetime | None = None
    left: bool = False
    forms: dict[object, Node | None] = field(default_factory=dict)

    @cached_property
    def names(self) -> frozenset[Node]:
        entries = [part for part in self.formula.walk() if part.op == "index"]
        return self.formula.free.union(entries, map(family, entries))

    @cached_property
    def terms(self) -> frozenset[Node]:
        return terms_of(self.formula)


class Lines:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._recent: deque[tuple[Lifetime, list[Line]]] = deque(maxlen=MOST_PREMISES)
        self._passage: deque[Line] = deque(maxlen=_KEPT_FOR_A_PASSAGE)
        self._first: dict[Node, tuple[Line]] = {}
        self._labelled: dict[str, list[Line]] = {}
        self._by_term: dict[Node, deque[Line]] = defaultdict(partial(deque, maxlen=_KEPT_FOR_A_TERM))

    def add(self, statement: list[Line]) -> None:
        """The lines of one chain, with the whole chain first."""
        if statement:
            self._recent.append((self.context.scopes.sentence, statement))
            self._passage.extend(reversed(statement))
        for line in reversed(statement):
            if line.formula.op == "eq" and is_initial(_entry(line.formula.args[0])):
                self._first[_outline(_entry(line.formula.args[0]))] = (line,)
            for side in line.formula.args:
                if side.free:
                    self._by_term[_outline(side) if line.variables or line.lemma else side].append(line)

    def leave(self, belongs: Callable[[Line], bool]) -> None:
        for line in filter(belongs, self._passage):
            line.left = True

    def label(self, label: str, lines: list[Line]) -> None:
        """A typed number such as (1) may be used again, and then means the later line."""
        self._labelled[label] = lines

    def cited(self, labels: Iterable[str]) -> list[Line]:
        return [line for label in labels for line in self._labelled.get(label, ())]

    def recent(self) -> list[Line]:
        """Those of this sentence and of the last statements before it, the latest first."""
        sentence = self.context.scopes.sentence
        own = sum(lifetime is sentence for lifetime, _ in self._recent)
        statements = list(reversed(self._recent))[: own + _RECENT_STATEMENTS]
        return [line for _, statement in statements for line in statement[:2] if not line.lifetime.over]

    def _is_definition(self, line: Line) -> bool:
        """Whether it only repeats a definition that is in force, and comes with any premise that needs it."""
        record = self.context.meaning(name_of(line.formula.args[0]), Kind.DEFINITION)
        return record is not None and record.formula.args == line.formula.args and line.origin.standing == "stated"

    def _starts(self, lines: Iterable[Line]) -> list[Line]:
        """The first entries of the sequences that these lines speak of at every subscript."""
        entries = (part for line in lines if line.variables for part in line.formula.walk() if part.op == "index")
        found = (line for key in dict.fromkeys(map(_outline, entries)) for line in self._first.get(key, ()))
        return [line for line in found if not line.lifetime.over]

    def earlier(self, claim: Node) -> list[Line]:
        """The lines of this theorem or example that have a term which the claim changes."""
        changed, passage = changed_terms(claim), self.context.scopes.passage
        lines = (line for line in reversed(self._passage) if line.lifetime is passage and not passage.section)
        return [line for line in lines if not changed.isdisjoint(line.terms)]

    def about(self, claim: Node, meanings: Iterable[Node]) -> list[Line]:
        """Those that have as a side some term which only one side of the claim has, the largest terms first.

        The entries of sequences in the `meanings` of its names count too, for the sake of their recurrences.
        """
        sides = [{part for part in side.walk() if part.free} for side in claim.args]
        changed = sides[0] ^ sides[-1] if len(sides) > 1 else set()
        changed |= changed_summands(claim)
        changed |= {part for meaning in meanings for part in meaning.walk() if part.op == "index"}
        found: list[Line] = []
        for part in sorted(changed, key=lambda part: (-part.size, part.key)):
            for key in dict.fromkeys((part, _outline(part))):
                found += reversed(self._by_term.get(key, ()))
        return [line for line in found if line.lemma or not line.lifetime.over]

    def laws(self, claim: Node) -> list[Line]:
        """The latest line with a law for each thing whose moments the claim takes, also from an earlier section."""
        subjects = dict.fromkeys(part.args[-1] for part in claim.walk() if part.op in MOMENTS and part.args)
        found = ([line for line in self._by_term.get(x, ()) if _is_law_of(line, x)][-1:] for x in subjects)
        return [line for lines in found for line in lines if line.lifetime.section or not line.lifetime.over]

    def mentions(self, name: Node) -> bool:
        return any(
            name in line.formula.walk()
            for line in (*self.recent(), *self._by_term.get(name, ()))
            if not line.lifetime.over
        )

    def premises(
        self,
        claim: Node,
        cited: Sequence[Line],
        near: Sequence[Line],
        is_given: Callable[[Record], bool],
        known: set[Node],
    ) -> dict[Node, Origin]:
        """Cited lines, then those `near`, then those on what changed, but none that is a `known` fact of the task.

        A record that `is_given` need not be made a condition.
        """
        found: dict[Node, Origin] = {}

        def is_held(record: Record) -> bool:
            return is_given(record) or (record.kind is Kind.HYPOTHESIS and record.formula in known)

        others = [line for line in near if not line.formula.free.isdisjoint(claim.free)] + self.about(
            claim, (fact.args[1] for fact in known if fact.op == "define")
        )
        others += self.earlier(claim) + self.laws(claim)
        # A link says little beside its whole chain, unless the claim shares a side with it.
        spanned = {row for line in (*cited, *others) if len(line.origin.rows) > 1 for row in line.origin.rows}
        sides = set(claim.walk())
        others = [line for line in dict.fromkeys(others) if not self._is_definition(line)]
        changed = changed_terms(claim)
        others[_LATEST:] = sorted(others[_LATEST:], key=lambda line: -likeness(changed, line.terms))
        others.sort(
            key=lambda line: (
                len(line.origin.rows) == 1 and line.origin.rows[0] in spanned and sides.isdisjoint(line.formula.args)
            )
        )
        for line in dict.fromkeys((*cited, *others[:3], *self._starts((*cited, *others[:3])), *others)):
            is_known = (line.formula in known and not line.variables) or make("define", *line.formula.args) in known
            if len(found) == MOST_PREMISES or is_known:
                continue
            if (formula := self._premise(line, line in cited, is_held, _arbitrary(line, claim))) is not None:
                # A hypothesis of a theorem may have gone unread, unless the author says that it applies.
                is_guarded = line.lemma and line not in cited
                found.setdefault(formula, line.origin._replace(standing="guarded") if is_guarded else line.origin)
        return found

    def _premise(self, line: Line, is_cited: bool, is_given: Callable[[Record], bool], free: set[Node]) -> Node | None:
        """The line as it holds now: under the hypotheses that have ended since, for all that they spoke of."""
        bound_at = self.context.bound_at
        renewed = {head(x) for x in line.names if bound_at.get(x, 0) > line.clock}
        if line.lemma and not line.lifetime.over:  # it is being proved
            return None
        if line.left and (line.supposed_in is not None or not is_cited):
            return None
        if renewed - line.variables and not (is_cited or line.lemma):
            return None
        renewed |= free
        lost = tuple(record for record in line.records if _is_supposed(record) and not is_given(record))
        if (key := (lost, frozenset(renewed))) not in line.forms:
            line.forms[key] = _generalized(line, lost, renewed)
        return line.forms[key]


def _is_law_of(line: Line, subject: Node) -> bool:
    return line.formula.op == "sim" and line.formula.args[0] == subject and line.origin.standing != "stated"


def _arbitrary(line: Line, claim: Node) -> set[Node]:
    """The parameters of a bound that its proof only gave a range, as in "fix s > 0", and that the claim lacks.

    So too a variable that the claim binds, and that had a range only in the sentence of the line.
    """
    if line.lemma or line.origin.standing != "claimed":
        return set()
    is_bound, bound = not line.lifetime.section and line.formula.op in INEQUALITIES, bound_in(claim)
    ranges = [r for r in line.records if is_bound and r.lifetime is line.lifetime and r.is_arbitrary]
    ranges += [r for r in line.records if r.name in bound and r.kind is Kind.HYPOTHESIS and r.lifetime is r.sentence]
    tied = free_in(claim, *(record.formula for record in line.records if record not in ranges and _is_supposed(record)))
    return {record.name for record in ranges} & line.formula.free - tied


def _generalized(line: Line, lost: Sequence[Record], renewed: set[Node]) -> Node | None:
    formula, supposed = line.formula, list(filter(_is_supposed, line.records))
    kept = free_in(*(record.name for record in supposed if record not in lost))
    variables = renewed | (formula.free - kept if line.lemma else frozenset())
    tied = [record for record in supposed if record in lost or not _inputs(record).isdisjoint(variables)]
    ranges = [record for record in supposed if record.kind is Kind.HYPOTHESIS and record.name in line.variables]
    definitions = tuple(record.formula for record in tied if record.kind in (Kind.DEFINITION, Kind.VALUE))
    condition = all_of(_as_condition(r) for r in dict.fromkeys(tied + ranges) if r.formula not in definitions)
    try:
        formula, condition = (
            expand(make("tuple", formula, condition), definitions).args if definitions else (formula, condition)
        )
    except InputError:
        return None
    if free := ordered((variables | line.variables) & free_in(formula, condition)):
        return make("forall", formula, bundled(free), condition)
    return formula if condition == TRUE else make("implies", condition, formula)


def _is_supposed(record: Record) -> bool:
    """What was only claimed is no condition of a line: if the line's proof used it, that proof says so."""
    is_fact = record.kind not in (Kind.NATURE, Kind.QUALIFIED) and record.source is not Source.CONVENTION
    return is_fact and record.origin.standing == "stated"


def _inputs(record: Record) -> frozenset[Node]:
    left = record.formula.args[0] if record.kind is Kind.DEFINITION else TRUE
    return record.formula.free - free_in(*left.args[1:]) if left.op == "call" else record.formula.free


def _as_condition(record: Record) -> Node:
    return make("eq", *record.formula.args) if record.kind is Kind.TERM else record.formula


def _entry(term: Node) -> Node:
    """The D_1 of D_1(i)."""
    return term.args[0] if term.op == "call" else term


def _outline(term: Node) -> Node:
    """What a term has in common with its instances: its operator, and the name of its function or sequence."""
    return Node(term.op, term.args[:1] if term.op in ("call", "index") else (), term.name) if term.args else term


def implicit_variables(formula: Node, records: Sequence[Record]) -> frozenset[Node]:
    """The running subscripts, and the arguments of a function on the left, unless the text has fixed them."""
    left = formula.args[0]
    subscripts = subscripts_of(formula) & INDEX_LETTERS
    subscripts |= {_SIZE} if _is_stepped(formula) else frozenset()
    arguments = (
        {x for x in left.args[1:] if x.op == "sym" and x in formula.args[-1].free} if left.op == "call" else set()
    )
    fixed = {r.name for r in records if r.kind in (Kind.DEFINITION, Kind.VALUE) or r.slot in ("law", "best")}
    return frozenset((subscripts | arguments) & formula.free) - fixed


def subscripts_of(formula: Node) -> frozenset[Node]:
    return free_in(*_places(formula))


def _places(formula: Node) -> set[Node]:
    return {i for part in formula.walk() if part.op == "index" for i in part.args[1:]}


def _is_stepped(formula: Node, n: Node = _SIZE) -> bool:
    """Whether it speaks of an entry at n and of the next or the last."""
    places = _places(formula)
    return n in places and not places.isdisjoint((n + 1, n - 1))


def is_recurrence(formula: Node) -> bool:
    return any(_is_stepped(formula, n) for n in subscripts_of(formula))


def joined(links: Sequence[Node]) -> Iterator[Node]:
    """What a chain of equations and inequalities says of its ends, if anything."""
    ops = {"eq" if link.op == "define" else link.op for link in links} - {"eq"}
    ends = links[0].args[0], links[-1].args[-1]
    if len(links) < 2:
        return
    if ops in (set(), {"propto"}):
        yield make(ops.pop() if ops else "eq", *ends)
    elif ops <= set(INEQUALITIES) and len({op[0] for op in ops}) == 1:
        yield make(max(ops), *ends)
    elif len(ops) == 1 and links[-1].op in ("to", "sim") and links[-2].op == "eq":
        yield links[-1].with_args(ends)
