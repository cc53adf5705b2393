"""Exercises in their author's words: the sheet that students get, and the headings that it shares with the key."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_lowercase

from symverify.core.proof import Phrase, framed, joined, say
from symverify.engine.derivation_record import Item, Section, Task
from symverify.solutions.blocks import NEW, Block, Directive, Heading, Paragraph


def numbered(derivation: Section) -> Section:
    """With its label and its points in the title of each exercise and part."""
    exercises = count(1)

    def labelled(section: Section, label: str) -> Section:
        items, parts = [], iter(ascii_lowercase)
        for item in section.items:
            if isinstance(item, Section):
                own = f"Exercise {next(exercises)}" if item.kind == "Exercise" else ""
                item = labelled(item, f"({next(parts)})" if item.kind == "Part" else own)
            items.append(item)
        if section.task is None:
            return replace(section, items=tuple(items))
        points = section.points
        worth = say("({})", "1 point" if points == 1 else f"{points:g} points") if points else None
        title = joined((joined((say(label), section.title), ": "), worth))
        return replace(section, title=title, items=tuple(items), kind="")

    return labelled(derivation, "")


def posed(task: Task) -> Iterator[Block]:
    yield from (Paragraph(paragraph, NEW) for paragraph in task.wording)
    yield from (Paragraph(hint, "Hint.") for hint in task.hints)


def has_exercises(section: Section) -> bool:
    return any(isinstance(item, Section) and (item.task or has_exercises(item)) for item in section.items)


def sheet(items: Sequence[Item], level: int = 1, in_exercise: bool = False) -> Iterator[Block]:
    """The wording, points and hints, and the prose between exercises. Nothing else is written, even in a comment."""
    for item in items:
        if isinstance(item, Phrase) and not in_exercise:
            yield Paragraph(item, NEW)
        elif isinstance(item, Section) and (item.task or (not in_exercise and has_exercises(item))):
            yield heading(item, level)
            yield from posed(item.task) if item.task else ()
            yield from sheet(item.items, level + 1, item.task is not None)


def heading(section: Section, level: int) -> Heading:
    return Heading(min(level, 3), framed(f"{section.kind}: ", section.title, "") if section.kind else section.title)


def led(blocks: Sequence[Block], lead: str) -> Iterator[Block]:
    """With a word in bold before the first that is seen, unless that is a heading."""
    first = next((block for block in blocks if not isinstance(block, Directive)), None)
    for block in blocks:
        if block is first and isinstance(block, Paragraph) and not block.lead.strip():
            yield Paragraph(block.text, lead)
            continue
        if block is first and not isinstance(block, Heading):
            yield Paragraph(Phrase(), lead)
        yield block
