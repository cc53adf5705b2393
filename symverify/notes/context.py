"""What the note has said so far."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import count

from symverify.core.algebra import canonical
from symverify.core.parts import INDEX_LETTERS
from symverify.notes.names import contains, family, head, is_quantity, is_signature, is_variable, name_of
from symverify.notes.scopes import Life, Scopes
from symverify.syntax.latex import Notation
from symverify.syntax.tree import TRUE, Node, make, sym

# Keeping only the latest facts about each symbol makes a step cost the same however long the note is.
_REMEMBERED = 40
_FAMILY_LETTERS = INDEX_LETTERS | {sym("m"), sym("n")}


class Kind(Enum):
    DEFINITION = auto()  # of a variable or a function; lasts until the name is reused
    REWRITE = auto()  # of a whole term
    VALUE = auto()  # of a variable, in one example
    RANGE = auto()
    CUSTOM = auto()  # a range that a noun suggests
    LAW = auto()  # a law, a moment or independence; lasts until the name is reused
    SHAPE = auto()  # likewise
    NATURE = auto()  # that it varies with something else, or is no real number
    CASE = auto()  # any other hypothesis
    DOUBT = auto()  # an equation or a statement that was not verified


@dataclass(slots=True, eq=False)
class Fact:
    """Of the facts with one `name` and `slot`, the latest counts. A fact dies with its `limit` or with its `basis`.

    Once its `life` is over, a range is only presumed and a case is only a doubt. `chain` holds every
    form in which a definition was given.
    """

    number: int
    formula: Node
    kind: Kind
    name: Node
    slot: object
    life: Life
    limit: Life
    sentence: Life
    section: Life
    basis: tuple[Fact, ...] = ()
    chain: tuple[Node, ...] = ()
    replaced: bool = False

    @property
    def alive(self) -> bool:
        return not self.replaced and not self.limit.over and all(fact.alive for fact in self.basis)


class Context:
    def __init__(self) -> None:
        self.scopes = Scopes()
        self.notation = Notation()
        self.declared: list[tuple[Node, Life]] = []
        self.used: set[Node] = set()
        self.unread_assumption = Life(over=True)
        self.latest: deque[Fact] = deque(maxlen=_REMEMBERED)
        # What the words call a symbol, where that changes how a law is read.
        self.nouns: dict[Node, str] = {}
        self._numbers = count()
        self._parameters: set[Node] = set()
        self._meanings: dict[Node, deque[Fact]] = defaultdict(partial(deque, maxlen=_REMEMBERED))
        self._about: dict[Node, deque[Fact]] = defaultdict(partial(deque, maxlen=_REMEMBERED))

    def add(
        self, formula: Node, kind: Kind, name: Node, life: Life, slot: object = None, limit: Life | None = None
    ) -> Fact:
        scopes = self.scopes
        brief = kind in (Kind.CASE, Kind.DOUBT)
        passing = brief or (kind is Kind.RANGE and scopes.is_brief(life))
        limit = limit or (scopes.section if passing else scopes.chapter if life is not scopes.document else life)
        fact = Fact(
            next(self._numbers), formula, kind, name, slot or formula, life, limit, scopes.sentence, scopes.section
        )
        self.latest.append(fact)
        self._parameters.update(parameters(fact))
        if kind in (Kind.DEFINITION, Kind.REWRITE, Kind.VALUE):
            self._meanings[name].append(fact)
        else:
            for symbol in formula.free if brief or formula.op == "indep" else (head(name),):
                self._about[symbol].append(fact)
        return fact

    def forget(self, name: Node, *kinds: Kind, spare: Life | None = None) -> None:
        """The name is reused. What the sentence or section `spare` says of it is kept."""
        for fact in (*self._meanings.get(name, ()), *self._about.get(head(name), ())):
            mine = fact.name in (name, family(name)) or (fact.formula.op == "indep" and contains(fact.formula, name))
            if mine and (fact.kind in kinds or not kinds) and spare not in (fact.sentence, fact.section):
                fact.replaced = True

    def retire(self, name: Node, ops: tuple[str, ...]) -> None:
        """A new law replaces the old one with its moments, and new moments replace the old law."""
        for fact in self._about.get(head(name), ()):
            if fact.kind is Kind.LAW and fact.name == name and fact.formula.op in ops:
                fact.replaced |= fact.sentence is not self.scopes.sentence

    def prolong(self, body: Node) -> None:
        """In "for A > 0, define f", the range stays with the definition."""
        for symbol in body.free:
            for fact in self._about.get(symbol, ()):
                if (
                    fact.kind is Kind.RANGE
                    and fact.sentence is self.scopes.sentence
                    and self.scopes.is_brief(fact.life)
                ):
                    fact.life, fact.limit = self.scopes.passage, self.scopes.chapter

    def is_parameter(self, name: Node) -> bool:
        """Whether some function was defined in terms of this variable."""
        return name in self._parameters

    def name_as(self, name: Node, *, function: bool) -> None:
        """Tell the parser whether brackets after this name hold an argument or a factor."""
        if (symbol := head(name)).op != "sym":
            return
        word = frozenset({symbol.name + ("_" if name.op == "index" else "")})
        if not word <= (self.notation.functions if function else self.notation.values):
            self.learn(Notation(functions=word) if function else Notation(values=word))

    def learn(self, notation: Notation) -> None:
        functions, values = self.notation.functions - notation.values, self.notation.values - notation.functions
        self.notation = Notation(functions | notation.functions, values | notation.values)

    def meaning(self, name: Node, kind: Kind | None = None) -> Fact | None:
        """The definition or value that a name or term has now."""
        for key in (name, family(name)) if name.op == "index" else (name,):
            for fact in reversed(self._meanings.get(key, ())):
                if fact.alive and kind in (None, fact.kind):
                    return fact
        return None

    def is_declared(self, name: Node) -> bool:
        return any(f.op == "define" and name_of(f.args[0]) == name and not life.over for f, life in self.declared)

    def is_described(self, x: Node) -> bool:
        return bool(self.meaning(x) or self.known(x, Kind.RANGE) or self.known(x, Kind.LAW))

    def is_constrained(self, x: Node) -> bool:
        """Whether some hypothesis other than a range mentions this variable."""
        return bool(self.current(head(x), Kind.CASE)) or any(x in f.free and not life.over for f, life in self.declared)

    def known(self, name: Node, kind: Kind, sentence: Life | None = None) -> list[Node]:
        """The formulas of one kind that are about this name, from the whole note or from one sentence."""
        names = (name, family(name))
        facts = [f for f in self._about.get(head(name), ()) if f.kind is kind and f.name in names and f.alive]
        return [fact.formula for fact in facts if sentence in (None, fact.sentence)]

    def meanings_in(self, *terms: Node) -> list[Fact]:
        """The definitions and values that these terms use, directly or not."""
        found: dict[Fact, None] = {}
        pending = list(terms)
        while pending:
            term = pending.pop()
            for part, arity in _uses(term):
                fact = self.meaning(part) if head(part).free <= term.free else None
                if fact and fact not in found and _fits(fact, arity) and _is_in_reach(fact, part, term):
                    found[fact] = None
                    body = fact.formula.args[1]
                    pending.append(make("forall", body, make("tuple", *parameters(fact)), TRUE))
        return list(found)

    def current(self, symbol: Node, *kinds: Kind) -> list[Fact]:
        """The latest live fact in each slot."""
        facts = self._about.get(symbol, ())
        return list({(f.kind, f.name, f.slot): f for f in facts if f.kind in kinds and f.alive}.values())

    def ranges(self, symbol: Node) -> tuple[list[Fact], list[Fact]]:
        """The bounds in force, and those that were stated for some earlier passage only."""
        facts = [fact for fact in self._about.get(symbol, ()) if fact.kind is Kind.RANGE and fact.alive]
        return _latest([f for f in facts if not f.life.over]), _latest([f for f in facts if f.life.over])


def _latest(ranges: list[Fact]) -> list[Fact]:
    """The latest bound on each side, without an older one that it contradicts or that belongs to another section."""
    chosen: dict[tuple[Node, object], Fact] = {}
    for fact in reversed(ranges):
        later = [other for other in chosen.values() if other.name == fact.name]
        if not any(
            excludes(fact.formula, other.formula) or (fact.section.over and other.section is not fact.section)
            for other in later
        ):
            chosen.setdefault((fact.name, fact.slot), fact)
    return list(reversed(chosen.values()))


def excludes(first: Node, second: Node) -> bool:
    """Whether two bounds, each with its variable on the left, leave no value."""
    if first.op in ("lt", "le"):
        first, second = second, first
    if first.op not in ("gt", "ge") or second.op not in ("lt", "le") or first.args[0] != second.args[0]:
        return False
    room = canonical(second.args[1] - first.args[1])
    return room.op == "num" and (room.value < 0 or (room.value == 0 and (first.op, second.op) != ("ge", "le")))


def parameters(fact: Fact) -> tuple[Node, ...]:
    if fact.kind is not Kind.DEFINITION or not is_signature(left := fact.formula.args[0]):
        return ()
    return tuple(parameter for parameter in left.args[1:] if parameter.op == "sym")


def _is_in_reach(fact: Fact, part: Node, term: Node) -> bool:
    """Under a sum over k, only an explicit formula for every p_k says what p_k is."""
    body = fact.formula.args[1]
    return part.free <= term.free or (part.op == "index" and fact.name == family(part) and "index" not in body.ops)


def _fits(fact: Fact, arity: int | None) -> bool:
    left = fact.formula.args[0]
    wanted = len(left.args) - 1 if fact.kind is Kind.DEFINITION and left.op == "call" else None
    return arity == wanted or (arity == -1 and wanted is not None)


def _uses(node: Node, arity: int | None = None) -> Iterator[tuple[Node, int | None]]:
    """Each part that could have a meaning, with the number of arguments that it is given (-1 for any)."""
    if node.op in ("num", "const"):
        return
    yield node, arity
    if node.op == "call":
        yield from _uses(node.args[0], len(node.args) - 1)
    elif node.op in ("prime", "gradient", "derivative") and is_variable(node.args[0]):
        yield from _uses(node.args[0], arity)
        yield from _uses(node.args[0], -1)
    elif node.op != "index":
        for arg in node.args:
            yield from _uses(arg)
    if node.op == "call":
        for arg in node.args[1:]:
            yield from _uses(arg)


def key_of(left: Node, body: Node) -> Node:
    """The name under which a definition is found: x_j = j speaks of every subscript, and x_0 = 1 of one."""
    name = name_of(left)
    letters = name.args[1:] if name.op == "index" and is_quantity(left) else ()
    general = letters and all(letter in _FAMILY_LETTERS and letter in body.free for letter in letters)
    return family(name) if general else name
