"""The symbols and binders of a statement, taken from its tokens so that one which cannot be parsed has them too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeAlias

from symverify.budget import memo, spend
from symverify.syntax.latex import QUALIFIERS, Statement
from symverify.syntax.latex.decorations import bare, is_worded
from symverify.syntax.latex.formula_tokens import Token, descend, holds, split
from symverify.syntax.letters import LETTERS

Tokens: TypeAlias = Sequence[Token]

SUMS = frozenset({"sum", "product", r"\bigcup", r"\bigcap"})
EXTREMA = frozenset({"min", "max", "inf", "sup", "argmin", "argmax"})
INTEGRALS = frozenset({"integral", "iint", "iiint", r"\oint"})
_BINDERS = SUMS | EXTREMA | INTEGRALS | {"lim", r"\limsup", r"\liminf"}
_SCRIPTS = ("_", "^", "'")
_STOPS = ("sign", "link", ",", ";")

letter_of = memo(bare)


def flat(tokens: Tokens) -> Iterator[Token]:
    return (token for inner in descend(tokens) for token in inner)


def letters(tokens: Tokens) -> set[str]:
    """The names at any depth, without their fonts and accents."""
    return {letter_of(token.text) for token in flat(tokens) if token.kind == "name"}


def spelling(tokens: Tokens) -> str:
    """The same for two stretches that look the same on the page."""
    return " ".join(
        token.text + "".join(f"{token.kind}{{{spelling(part)}}}" for part in (token.items, *token.parts) if part)
        for token in tokens
    )


class Atom(NamedTuple):
    """A token with the scripts and primes that follow it."""

    head: Token
    scripts: Tokens

    @property
    def tokens(self) -> Tokens:
        return [self.head, *self.scripts]

    @property
    def span(self) -> tuple[int, int]:
        return self.head.start, self.tokens[-1].end

    def script(self, kind: str) -> Tokens:
        return next((token.items for token in self.scripts if token.kind == kind), ())

    @property
    def letter(self) -> str:
        """Empty unless it is one letter, which may be Greek."""
        letter = letter_of(self.head.text) if self.head.kind == "name" else ""
        return letter if len(letter) == 1 or letter in LETTERS else ""

    @property
    def indices(self) -> Tokens:
        """The subscript, and a superscript in brackets."""
        above = self.script("^")
        return [*self.script("_"), *(token for token in above[:1] if token.is_group("()", "[]"))]


def atoms(tokens: Tokens) -> list[Atom]:
    found: list[Atom] = []
    for token in tokens:
        if found and token.kind in _SCRIPTS:
            found[-1] = Atom(found[-1].head, (*found[-1].scripts, token))
        else:
            found.append(Atom(token, ()))
    return found


def only_letter(tokens: Tokens) -> str:
    """The letter of x, \\hat x or x_i. Empty for anything more."""
    run = atoms(tokens)
    return run[0].letter if len(run) == 1 else ""


def joined(run: Sequence[Atom]) -> list[Token]:
    return [token for atom in run for token in atom.tokens]


@dataclass(eq=False)
class Binder:
    """`term` is what follows it up to a plus or a minus, and `rest` goes on to the next relation sign or comma."""

    atom: Atom
    variables: list[Atom]
    term: Tokens
    rest: Tokens
    outer: tuple[Binder, ...]
    side: int

    @property
    def sign(self) -> str:
        return self.atom.head.text

    @property
    def at(self) -> int:
        return self.atom.head.start

    @cached_property
    def letters(self) -> set[str]:
        return letters(joined(self.variables))

    def spans(self, at: int) -> bool:
        """Whether that offset lies in its term."""
        return bool(self.term) and self.term[0].start <= at < self.term[-1].end


@dataclass(eq=False)
class Use:
    """A name on the `side` of that number. If it stands in an index, `owner` is what has the index."""

    atom: Atom
    letter: str
    binders: tuple[Binder, ...]
    owner: Atom | None
    side: int

    @property
    def at(self) -> int:
        return self.atom.head.start

    @property
    def is_index(self) -> bool:
        """Whether it is a small letter in an index, and no part of a word or a label such as `\\mathrm{e}`."""
        head = self.atom.head
        is_letter = head.text == "ell" or (len(head.text) == 1 and head.text.islower())
        return self.owner is not None and is_letter and not any(map(_is_word, flat(self.owner.indices)))

    @cached_property
    def is_free(self) -> bool:
        return not any(self.letter in binder.letters for binder in self.binders)


@dataclass
class Outline:
    """It is `whole` if no command in it is unknown, since one that is could stand for any symbol."""

    statement: Statement
    sides: list[Tokens]
    binders: list[Binder] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    whole: bool = True

    @property
    def equations(self) -> list[int]:
        """The number of each side that an equals sign follows, if the statement is no condition."""
        is_main = self.whole and self.statement.link not in QUALIFIERS
        return [number for number, sign in enumerate(self.statement.signs) if is_main and sign.op in ("eq", "define")]

    def letters_of(self, side: int) -> set[str]:
        return {use.letter for use in self.uses if use.side == side}

    def free(self) -> list[Use]:
        return [use for use in self.uses if use.is_free]

    def walk(self, tokens: Tokens, outer: tuple[Binder, ...], owner: Atom | None, side: int) -> None:
        """A binder reaches over a plus, as far as the next binder."""
        run, open_here, crossed = atoms(tokens), outer, False
        for position, atom in enumerate(run):
            head = atom.head
            self.whole &= head.kind != "bad"
            if head.kind in _STOPS:
                open_here = outer
            crossed |= head.kind in ("+", "-") and run[position - 1].head.kind != "op"
            if head.kind == "op" and head.text in _BINDERS:
                spend(len(self.binders) * len(run))  # The rules compare each binder with the others.
                open_here, crossed = outer if crossed else open_here, False
                rest = list(takewhile(lambda each: each.head.kind not in _STOPS, run[position + 1 :]))
                term = rest[:1] + list(takewhile(lambda each: each.head.kind not in ("+", "-"), rest[1:]))
                measured = differentials(joined(rest)) if head.text in INTEGRALS else []
                variables = [variable for _, variable in measured] or _variables(atom.script("_"), head.text)
                self.binders.append(Binder(atom, variables, joined(term), joined(rest), open_here, side))
                open_here = (*open_here, self.binders[-1])
            inside = open_here
            if head.kind in ("group", "name") and holds(atom.script("_"), "sign"):  # such as (x_i)_{i=1}^n
                inside = (*inside, Binder(atom, _variables(atom.script("_"), ""), (), (), inside, side))
            if head.kind == "name":
                self.uses.append(Use(atom, letter_of(head.text), inside, owner, side))
            for part in filter(None, (head.items, *head.parts)):
                self.walk(part, inside, owner, side)
            for script in atom.scripts:
                is_index = head.kind != "op" and (script.kind == "_" or holds(atom.indices[-1:], "group"))
                self.walk(script.items, inside, atom if is_index else owner, side)


def _is_word(token: Token) -> bool:
    """An upright word, or a run of letters that are not all usual indices."""
    return is_worded(token) or (token.kind == "name" and len(token.note) > 1 and bool(token.note.strip("ijklmnrst")))


def _variables(subscript: Tokens, sign: str) -> list[Atom]:
    """The i and j of `i, j = 1`, `i < j` and `1 <= i <= n`. A word, or a lone subscript of an integral, is a range."""
    pieces = split(split(subscript, (":", "mid"))[0], ("sign",))
    if len(pieces) == 1 and (sign in INTEGRALS or any(map(_is_word, pieces[0]))):
        return []
    chosen = pieces[1] if len(pieces) > 1 and not letters(pieces[0]) else pieces[0]
    further = [split(piece, (",",))[-1] for piece in pieces[1:-1]]
    found = atoms([*chosen, *(token for piece in further for token in piece if piece is not chosen)])
    inner = (each for atom in found for each in (atoms(atom.head.items) if atom.head.kind == "group" else [atom]))
    return [atom for atom in inner if atom.head.kind == "name"]


def differentials(tokens: Tokens) -> Iterator[tuple[Atom, Atom]]:
    """Each d at any depth, with its variable. That of a measure, as in dF(x), is the bracket."""
    for run in map(atoms, descend(tokens)):
        for position, (d, after) in enumerate(pairwise(run)):
            if d.letter == "d" and not d.script("_") and after.head.kind in ("name", "op", "group"):
                yield d, next((atom for atom in run[position + 2 : position + 3] if atom.head.is_group("()")), after)


def outline(statement: Statement, tokens: Tokens) -> Outline:
    spans = [side.span for side in statement.sides]
    seen = [token for token in tokens if token.kind not in ("&", "row", "quad")]
    found = Outline(statement, [[token for token in seen if low <= token.start < high] for low, high in spans])
    for number, side in enumerate(found.sides):
        found.walk(side, (), None, number)
    return found
