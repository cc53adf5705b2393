"""A density is taken at another point than its own, or a function ignores one of several arguments."""

from collections.abc import Iterator

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import Atom, Tokens, atoms, flat, only_letter
from symverify.syntax.latex.formula_tokens import holds, split


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """Most functions that seem to ignore an argument have it inside another symbol, so little else is evidence."""
    for outline in passage.outlines:
        for side in outline.equations:
            (arguments, _), value = _signature(outline.sides[side]), outline.sides[side + 1]
            used = {letter.lower() for letter in outline.letters_of(side + 1)} if arguments else set()
            lost = [passage.quote(*argument.span) for argument in arguments if argument.letter not in used]
            if len(lost) != 1:
                continue
            points, has_parameters = _signature(value)
            if len(points) == len(arguments) == 1 and has_parameters and outline.sides[side][0].text in ("p", "q", "f"):
                yield Fault(
                    value[0].start, f"the density at {lost[0]} is given as one at {passage.quote(*points[0].span)}"
                )
            elif len(arguments) > 2 and not side and not holds(list(flat(value)), "text", "dots"):
                yield Fault(value[0].start, f"the right side has every argument but {lost[0]}", weak=True)


def _signature(side: Tokens) -> tuple[list[Atom], bool]:
    """The x and y of f(x, y; a), if they are small letters that name no special value, and whether there is an a."""
    run = atoms(side)
    if len(run) != 2 or run[0].head.kind != "name" or not run[1].head.is_group("()") or run[1].scripts:
        return [], False
    variables, *parameters = split(run[1].head.items, ("mid", ";"))
    pieces = split(variables, (",",))
    is_general = all(only_letter(piece).islower() and "hat" not in piece[0].text for piece in pieces)
    is_general &= not holds(list(flat(variables)), "num", "mark", "times")
    return [atoms(piece)[0] for piece in pieces if is_general], bool(parameters)
