"""Which step of one revision became which step of another, though it was moved, respaced, renamed or edited."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from symverify.engine.step import Step
from symverify.syntax.latex.vocabulary import ACCENTS, FONTS, SIZES, SPACES, SYMBOLS, UNSEEN

Tokens = tuple[str, ...]
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_ANNOTATION = re.compile(r"(?:\\label|\\tag\*?|^\\overset|^\\stackrel)\{(?:[^{}]|\{[^{}]*\})*\}")
_LAYOUT = {*SIZES, *SPACES, *UNSEEN, "&", r"\\", r"\quad", r"\qquad"}
# How alike two steps must be to count as one that was edited: in the same place, and anywhere else.
_ALIKE_HERE, _ALIKE_ELSEWHERE = 0.5, 0.8
_MOST_CANDIDATES = 20


class Spelling(NamedTuple):
    """A step without its layout. `right` starts with the sign."""

    file: str
    left: Tokens
    right: Tokens

    @property
    def tokens(self) -> Tokens:
        return self.left + self.right


def tokens_of(formula: str) -> Tokens:
    """A letter with its fonts and accents is one token, and braces around one token are none."""
    found: list[str] = []
    for token in _TOKEN.findall(formula):
        if token == "}" and found[-2:-1] == ["{"]:
            token = found.pop()
            found.pop()
        if found and (found[-1] in ACCENTS or found[-1] in FONTS) and _is_name(token):
            token = f"{found.pop()} {token}"
        if token not in _LAYOUT:
            found.append(token)
    return tuple(found)


def _is_name(token: str) -> bool:
    letter = token.rpartition(" ")[2]
    return letter.isalpha() or SYMBOLS.get(letter, ("",))[0] == "name"


def _spelling(step: Step) -> Spelling:
    sides = step.sides if any(step.sides) else ("", step.text)
    return Spelling(step.file, *(tokens_of(_ANNOTATION.sub("", side)) for side in sides))


class Pairing:
    """`later` leads from the number of an old step to that of the new one. The `recut` ones were split or merged.

    `renamed` holds, for each file, the names that were replaced throughout it.
    """

    def __init__(self, old: Sequence[Step], new: Sequence[Step]) -> None:
        self._old, self._new = list(map(_spelling, old)), list(map(_spelling, new))
        self._pair()
        self.renamed = self._renamings()
        if any(self.renamed.values()):
            self._old = [
                Spelling(file, self.rename(file, left), self.rename(file, right)) for file, left, right in self._old
            ]
            self._pair()

    def is_edited(self, old: int) -> bool:
        return old in self.later and self._old[old].tokens != self._new[self.later[old]].tokens

    def rename(self, file: str, tokens: Tokens) -> Tokens:
        names = self.renamed.get(file, {})
        return tuple(part for token in tokens for part in names.get(token, (token,)))

    def _pair(self) -> None:
        self.later: dict[int, int] = {}
        self.recut: set[int] = set()
        self._free = set(range(len(self._new)))
        self._pair_in_place()
        self._pair_moved()
        for olds, news in list(self._gaps()):
            self._find_recut(olds, news)
            near = ((i, j) for at, i in enumerate(olds) for j in _near(news, at, len(olds)))
            self._pair_alike(near, _ALIKE_HERE)
        # A small edit leaves one side as it was.
        by_side = defaultdict[Tokens, list[int]](list)
        for j in sorted(self._free):
            for side in self._new[j].left, self._new[j].right:
                by_side[side].append(j)
        sides = ((i, side) for i in self._unpaired() for side in (self._old[i].left, self._old[i].right))
        self._pair_alike(((i, j) for i, side in sides for j in by_side[side][:_MOST_CANDIDATES]), _ALIKE_ELSEWHERE)

    def _link(self, old: int, new: int) -> None:
        self.later[old] = new
        self._free.remove(new)

    def _unpaired(self) -> list[int]:
        return [i for i in range(len(self._old)) if i not in self.later and i not in self.recut]

    def _pair_in_place(self) -> None:
        new_files = _by_file(self._new)
        for file, olds in _by_file(self._old).items():
            news = new_files.get(file, [])
            before, after = [self._old[i] for i in olds], [self._new[j] for j in news]
            for a, b, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
                for shift in range(size):
                    self._link(olds[a + shift], news[b + shift])

    def _pair_moved(self) -> None:
        waiting = defaultdict[Tokens, list[int]](list)
        for j in sorted(self._free, reverse=True):
            waiting[self._new[j].tokens].append(j)
        for i in self._unpaired():
            if same := waiting[self._old[i].tokens]:
                self._link(i, same.pop())

    def _gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """Each run of unpaired old steps, with the unpaired new ones that stand beside its neighbours."""
        ends = self.later | {-1: -1, len(self._old): len(self._new)}
        for _, run in groupby(enumerate(self._unpaired()), lambda counted: counted[1] - counted[0]):
            olds, news = [i for _, i in run], set()
            for j, direction in (ends[olds[0] - 1], 1), (ends[olds[-1] + 1], -1):
                while (j := j + direction) in self._free:
                    news.add(j)
            yield olds, sorted(news)

    def _find_recut(self, olds: list[int], news: list[int]) -> None:
        """`a = c` has become `a = b = c`, or the other way round."""
        if len(olds) != len(news):
            before, after = {i: self._old[i] for i in olds}, {j: self._new[j] for j in news}
            for whole, parts in _spanned(before, after):
                self.recut.add(whole)
                self._free.difference_update(parts)
            for whole, parts in _spanned(after, before):
                self.recut.update(parts)
                self._free.discard(whole)

    def _pair_alike(self, candidates: Iterable[tuple[int, int]], least: float) -> None:
        scored = []
        for i, j in candidates:
            matcher = SequenceMatcher(None, self._old[i].tokens, self._new[j].tokens, autojunk=False)
            if i not in self.recut and matcher.quick_ratio() >= least and matcher.ratio() >= least:
                scored.append((-matcher.ratio(), i, j))
        for _, i, j in sorted(scored):
            if i not in self.later and j in self._free:
                self._link(i, j)

    def _renamings(self) -> dict[str, dict[str, Tokens]]:
        """One changed letter is an edit. A name is renamed if it always became the same new name, at least twice."""
        became = defaultdict[tuple[str, str], set[Tokens]](set)
        times = Counter[tuple[str, Tokens]]()
        for i, j in self.later.items():
            for name, replacement in _replacements(self._old[i].tokens, self._new[j].tokens):
                became[self._old[i].file, name].add(replacement)
                times[name, replacement] += 1
        renamed = defaultdict[str, dict[str, Tokens]](dict)
        for (file, name), (replacement, *others) in became.items():
            is_taken = len(replacement) == 1 and replacement in became.get((file, replacement[0]), ())
            if not others and not is_taken and times[name, replacement] > 1 and _is_name(replacement[0]):
                renamed[file][name] = replacement
        return renamed


def _by_file(steps: list[Spelling]) -> dict[str, list[int]]:
    return {file: list(numbers) for file, numbers in groupby(range(len(steps)), lambda number: steps[number].file)}


def _near(news: list[int], at: int, count: int) -> set[int]:
    """Those that are about as far from the start of a gap, or from its end, as number `at` of `count`."""
    middles = at, len(news) - count + at
    return {j for m in middles for j in news[max(m - _MOST_CANDIDATES // 2, 0) : max(m + _MOST_CANDIDATES // 2, 0)]}


def _spanned(wholes: dict[int, Spelling], parts: dict[int, Spelling]) -> Iterator[tuple[int, range]]:
    """The steps that begin as one of `parts` does, and end as a later one does."""
    spans = {
        (parts[first].left, parts[last].right[1:]): range(first, last + 1)
        for first in parts
        for last in range(first + 1, first + _MOST_CANDIDATES)
        if last in parts
    }
    for number, whole in wholes.items():
        if span := spans.get((whole.left, whole.right[1:])):
            yield number, span


def _replacements(old: Tokens, new: Tokens) -> Iterator[tuple[str, Tokens]]:
    """What each name became, if that is plain to see."""
    pairs: list[tuple[str, Tokens]]
    if len(old) == len(new):
        pairs = [(name, (other,)) for name, other in zip(old, new, strict=True)]
    else:
        changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        pairs = [(old[a], new[c:d]) for kind, a, b, c, d in changes if kind == "replace" and b == a + 1]
        pairs += [(name, (name,)) for kind, a, b, _, _ in changes if kind == "equal" for name in old[a:b]]
    return ((name, replacement) for name, replacement in pairs if _is_name(name))
