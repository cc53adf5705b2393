"""The facts of a note so far, filed by symbol. A new binding of a symbol ends its old facts."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from symverify.core.parts import INDEX_LETTERS
from symverify.engine.step import Place
from symverify.notes.context.scopes import Lifetime, Scopes
from symverify.notes.names import family, head, name_of
from symverify.notes.support import Origin
from symverify.notes.tasks import Fact, Kind, Reach, Source
from symverify.syntax.latex import Notation
from symverify.syntax.tree import Node, ordered

_REMEMBERED = 30
# After so many sentences with formulas in which a symbol does not appear, the text has moved on from it.
_IDLE = 25
MEANINGS = (Kind.DEFINITION, Kind.TERM, Kind.VALUE)


@dataclass(slots=True, eq=False)
class Record:
    """A fact about `name`. Of those with one name and `slot`, the latest counts.

    It is inherited once its `lifetime` is over, and gone once its `limit` is. While `hidden` lasts, it is replaced.
    A range `is_arbitrary` if the text picks any value in it.
    """

    formula: Node
    kind: Kind
    source: Source
    name: Node
    slot: object
    lifetime: Lifetime
    limit: Lifetime
    sentence: Lifetime
    number: int
    origin: Origin
    domain: Node | None = None
    hidden: Lifetime | None = None
    lapsed: bool = False
    is_arbitrary: bool = False

    @property
    def visible(self) -> bool:
        return not self.limit.over and (self.hidden is None or self.hidden.over)

    @property
    def inherited(self) -> bool:
        return self.lifetime.over or self.lapsed

    @property
    def is_sort(self) -> bool:
        return self.slot == "array" or (isinstance(self.slot, tuple) and self.slot[0] == "sort")

    def fact(self, sentence: Lifetime) -> Fact:
        """As it is seen from this sentence."""
        reach = Reach.SENTENCE if self.sentence is sentence else Reach.INHERITED if self.inherited else Reach.ARGUMENT
        return Fact(self.formula, self.kind, self.source, reach, self.domain)


class Context:
    """`declared` holds what directives assume, and `used` those of them that some step has needed.

    `clock` counts the records. `bound_at` has its value when each symbol was last given a new meaning.
    `newcomers` are the symbols that appear for the first time in this sentence, which stands at `place`.
    """

    def __init__(self) -> None:
        self.scopes = Scopes()
        self.notation = Notation(functions=frozenset({"Pi_"}))  # a projection
        self.declared: list[tuple[Node, Lifetime]] = []
        self.declared_at: dict[Node, Place] = {}
        self.place: Place | None = None
        self.used: set[Node] = set()
        self.unread_assumption = Lifetime(over=True)
        self.latest: deque[Record] = deque(maxlen=_REMEMBERED)
        self.clock = 0
        self.bound_at: dict[Node, int] = {}
        self._records: dict[Node, deque[Record]] = defaultdict(partial(deque, maxlen=_REMEMBERED))
        self.newcomers: set[Node] = set()
        self._sentences = 0
        self._seen_at: dict[Node, int] = {}

    def add(
        self,
        formula: Node,
        kind: Kind,
        name: Node,
        lifetime: Lifetime,
        *,
        source: Source,
        slot: object = None,
        origin: Origin = Origin(),  # noqa: B008
        limit: Lifetime | None = None,
    ) -> Record:
        """Record a fact in place of the one in its slot. By default it may be inherited within its chapter."""
        scopes, slot = self.scopes, formula if slot is None else slot
        limit = self.end(name, lifetime, lambda old: old.slot == slot) or limit
        limit = limit or (lifetime if lifetime is scopes.document else scopes.chapter)
        self.clock += 1
        if not origin.rows and source is not Source.CONVENTION:
            origin = origin._replace(place=self.place)
        record = Record(formula, kind, source, name, slot, lifetime, limit, scopes.sentence, self.clock, origin)
        self.file(record)
        return record

    def file(self, record: Record) -> None:
        self.latest.append(record)
        for symbol in filed_under(record.name):
            self._records[symbol].append(record)

    def end(self, name: Node, lifetime: Lifetime, ends: Callable[[Record], bool]) -> Lifetime | None:
        """End these facts about the name. Those of a wider stretch come back after a theorem, a case or an example.

        If there are such, the result is `lifetime`, with which the new fact must go.
        """
        limit = None
        for record in self.about(name):
            if not ends(record):
                continue
            is_own = record.lifetime in (lifetime, self.scopes.sentence)
            is_general = lifetime.example and not record.lifetime.example and record.kind is Kind.DEFINITION
            if is_own or ((lifetime.section or record.inherited) and not is_general):
                record.limit = Lifetime(over=True)
            else:
                record.hidden = limit = lifetime
                # The text may go on with either meaning.
                record.lapsed = lifetime is not self.scopes.sentence and record.kind in MEANINGS
        return limit

    def rebind(
        self, name: Node, lifetime: Lifetime, keeps: Callable[[Record], bool] = lambda _: False
    ) -> Lifetime | None:
        """As `end`, for all that earlier sentences said of the name, the hypotheses that mention it included."""
        self.renew(name)
        return self.end(name, lifetime, lambda old: old.sentence is not self.scopes.sentence and not keeps(old))

    def renew(self, name: Node) -> None:
        """Earlier lines no longer speak of this name."""
        self.clock += 1
        self.bound_at[name] = self.clock

    def records(self, symbol: Node) -> list[Record]:
        return [record for record in self._records.get(symbol, ()) if record.visible]

    def about(self, name: Node) -> list[Record]:
        """The facts about the name or its family, and the hypotheses and terms in which it stands."""
        names, found = (name, family(name)), []
        for symbol in filed_under(name)[:1]:
            for record in self.records(symbol):
                is_entry = name == names[1] and family(record.name) == name
                if record.name in names or is_entry or _stands_in(name, record.name):
                    found.append(record)
        return found

    def known(self, name: Node, *slots: object) -> list[Record]:
        return [record for record in self.about(name) if record.slot in slots and record.kind is not Kind.QUALIFIED]

    def meaning(self, name: Node, *kinds: Kind) -> Record | None:
        """The latest definition or value that a name or term has, by default of any kind."""
        names = (name, family(name))
        records = (r for symbol in filed_under(name)[:1] for r in reversed(self.records(symbol)))
        return next((r for r in records if r.name in names and r.kind in (kinds or MEANINGS)), None)

    def is_declared(self, name: Node) -> bool:
        return any(
            f.op == "define" and name_of(f.args[0]) == name and not lifetime.over for f, lifetime in self.declared
        )

    def mention(self, symbols: frozenset[Node]) -> None:
        """Note the symbols of a sentence, before anything in it is recorded."""
        self._sentences += 1
        self.newcomers = {symbol for symbol in symbols if symbol not in self._seen_at}
        for symbol in symbols:
            if self._sentences - self._seen_at.get(symbol, self._sentences) > _IDLE:
                for record in self.records(symbol):
                    record.lapsed |= record.lifetime.section and record.limit is not self.scopes.document
            self._seen_at[symbol] = self._sentences

    def name_as(self, name: Node, *, function: bool) -> None:
        """Tell the parser whether brackets after this name hold an argument or a factor."""
        if (symbol := head(name)).op in ("sym", "const"):
            word = frozenset({symbol.name + ("_" if name.op == "index" else "")})
            if not word <= (self.notation.functions if function else self.notation.values):
                self.learn(Notation(functions=word) if function else Notation(values=word))

    def learn(self, notation: Notation) -> None:
        functions, values = self.notation.functions - notation.values, self.notation.values - notation.functions
        self.notation = Notation(functions | notation.functions, values | notation.values)


def filed_under(name: Node) -> list[Node]:
    """A variable's own letter, or each symbol of a longer term. A sign such as the norm has a file of its own."""
    if name.op in ("sym", "index", "prime") and head(name).op == "sym":
        return [head(name)]
    return ordered(name.free - INDEX_LETTERS or name.free) or [Node("text", name=name.op)]


def _stands_in(name: Node, term: Node) -> bool:
    if term.op in ("sym", "index") or not name.free <= term.free:
        return False
    return any(part == name for part in term.walk())
