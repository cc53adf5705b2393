"""Sentences gathered into paragraphs that fit the page, and that a checker does not take for steps."""

from collections.abc import Iterable, Iterator
from string import Formatter

from symverify.core.proof import Phrase, joined
from symverify.solutions.blocks import Block, Directive, Heading, Paragraph
from symverify.solutions.displays import Line, display
from symverify.solutions.widths import LINE, width
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node, is_formula


def composed(blocks: Iterable[Block]) -> list[Block]:
    """With each run of sentences as one paragraph, and its directives before it."""
    merged: list[Block] = []
    for block in _directives_first(blocks):
        if merged and isinstance(last := merged[-1], Paragraph) and isinstance(block, Paragraph) and not block.lead:
            merged[-1] = Paragraph(joined((last.text, block.text)), last.lead)
        elif block != Paragraph(Phrase()):
            merged.append(block)
    return [part for block in merged for part in _fenced(block)]


def _directives_first(blocks: Iterable[Block]) -> list[Block]:
    """A comment would cut a Markdown paragraph in two, so hypotheses move to the head of theirs."""
    ordered: list[Block] = []
    head = 0
    for block in blocks:
        if isinstance(block, Directive) and block.formula is not None:
            ordered.insert(head, block)
            head += 1
            continue
        ordered.append(block)
        if not isinstance(block, Paragraph) or block.lead:
            head = len(ordered) - 1 if isinstance(block, Paragraph) else len(ordered)
    return ordered


def _fenced(block: Block) -> Iterator[Block]:
    """A formula in a sentence or a heading is a choice or a reminder ("take x = 1"), and is not asserted."""
    words = block.text if isinstance(block, Paragraph) else block.title if isinstance(block, Heading) else Phrase()
    parts = _split(block) if isinstance(block, Paragraph) else (block,)
    if any(isinstance(term, Node) and is_formula(term) for term in words.terms):
        yield from (Directive("off"), *parts, Directive("on"))
    else:
        yield from parts


def _split(paragraph: Paragraph) -> Iterator[Block]:
    """The paragraph, with each term that is too wide for a line of text displayed."""
    terms, lead = iter(paragraph.text.terms), paragraph.lead
    text, wide = Phrase(), None
    for words, field, _, _ in Formatter().parse(paragraph.text.template):
        if wide is not None:
            stop = words[:1] if words[:1] in (".", ",") else ""
            yield from (Paragraph(text, lead), *display(Line(wide), stop=stop))
            text, lead, wide, words = Phrase(), "", None, words.removeprefix(stop).lstrip()
        text = Phrase(text.template + words.replace("{", "{{").replace("}", "}}"), text.terms)
        term = next(terms) if field is not None else None
        if isinstance(term, Node) and width(latex(term)) > 0.7 * LINE:
            wide = term
        elif term is not None:
            text = Phrase(text.template + "{}", (*text.terms, term))
    if text.template or lead:
        yield Paragraph(text, lead)
    if wide is not None:
        yield from display(Line(wide), stop="")
