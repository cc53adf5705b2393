"""The blocks of a note after a small edit, from a scan of only the lines around it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from symverify.documents.document import Block, Directive, Document, Formula, Prose
from symverify.documents.scan import scan_excerpt
from symverify.documents.source import common_ends

_MARGINS = (0, 1, 2, 3, 5, 8, 13, 21, 34)
_LONGEST_PARAGRAPH = 30


class Splice(NamedTuple):
    """`blocks` take the place of those of the document from `start` up to `end`."""

    start: int
    end: int
    blocks: Sequence[Block]


def splice(document: Document, file: str, old: list[str], new: list[str], edited: range) -> Splice | None:
    """What the `edited` lines of `new` change in the document, in which the file had the `old` lines.

    An excerpt may begin inside a formula or a comment. So it counts only if its old lines give the document's blocks.
    """
    head, tail = common_ends(old, new)
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail]).get_matching_blocks()
    runs = [(0, 0, head), *((head + a, head + b, n) for a, b, n in middle), (len(old) - tail, len(new) - tail, tail)]
    for start, end in dict.fromkeys(_excerpts(new, edited)):
        starts, ends = ([a + at - b for a, b, size in runs if b <= at <= b + size] for at in (start, end))
        if starts and ends:
            before = scan_excerpt(document, file, old[starts[0] : ends[-1]], starts[0] + 1)
            after = scan_excerpt(document, file, new[start:end], start + 1)
            if found := _placed(document, before, after, edited):
                return found
    return None


def _excerpts(lines: list[str], edited: range) -> Iterator[tuple[int, int]]:
    """Ever wider, and in whole paragraphs where those are short."""
    for margin in _MARGINS:
        start, end = max(edited.start - margin, 0), min(edited.stop + margin, len(lines))
        above = (at for at in range(start, start - _LONGEST_PARAGRAPH, -1) if at <= 0 or not lines[at - 1].strip())
        below = (at for at in range(end, end + _LONGEST_PARAGRAPH) if at >= len(lines) or not lines[at].strip())
        yield next(above, start), next(below, end)


def _meaning(block: Block) -> object:
    if isinstance(block, Directive):
        return block.name, block.formula and block.formula.text
    return (block.text, block.display, block.problem) if isinstance(block, Formula) else block


def _content(blocks: Sequence[Block]) -> list[int]:
    """An excerpt does not see the ends of the scopes that it is in, so only these blocks are counted."""
    return [at for at, block in enumerate(blocks) if isinstance(block, Prose | Formula | Directive)]


def _placed(document: Document, before: Sequence[Block], after: Sequence[Block], edited: range) -> Splice | None:
    old, new = list(map(_meaning, before)), list(map(_meaning, after))
    # The formulas of the edited lines are replaced even if they say the same, since their columns may have changed.
    extents = ((at, block.extent) for at, block in enumerate(after) if isinstance(block, Formula))
    touched = [at for at, (start, end) in extents if start.line <= edited.stop and end.line > edited.start]
    head = min([common_ends(old, new)[0], *touched])
    tail = min([common_ends(old[head:][::-1], new[head:][::-1])[0], *(len(new) - at - 1 for at in touched)])
    # The change is widened to begin and end with content, and is found from a formula that the document has too.
    content, whole = _content(before), _content(document.blocks)
    firsts = [at for at in content if at <= head and at < len(old) - tail]
    lasts = [at for at in content if at >= len(old) - tail - 1]
    anchors = [at for at in content if isinstance(before[at], Formula)]
    if not (firsts and lasts and anchors) or head == len(old) == len(new):
        return None
    first, end = firsts[-1], lasts[0] + 1
    anchor = min(anchors, key=lambda at: abs(at - first))
    twin = next((n for n, at in enumerate(whole) if _is_same(document.blocks[at], before[anchor])), None)
    if twin is None or not 0 <= (number := twin + content.index(first) - content.index(anchor)) < len(whole):
        return None
    start = whole[number]
    if list(map(_meaning, document.blocks[start : start + end - first])) != old[first:end]:
        return None
    return Splice(start, start + end - first, after[first : len(new) - len(old) + end])


def _is_same(one: Block, other: Block) -> bool:
    return (
        isinstance(one, Formula)
        and isinstance(other, Formula)
        and one.text == other.text
        and one.extent == other.extent
    )
