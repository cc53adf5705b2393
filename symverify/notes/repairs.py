"""Small edits of a failing step, among which to look for what the author meant."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from symverify.core.parts import MIRRORED
from symverify.notes.names import is_capital, is_variable
from symverify.syntax.tree import BINDERS, FUNCTIONS, Node, make, num, ordered, substitute

_CONFUSED = {"sum": "product", "product": "sum", "E": "Var", "Var": "E", "sin": "cos", "cos": "sin"}
_COMPLEMENT = "#1^{c}"
_FEW_LETTERS = 5
_STRUCTURAL = frozenset({"tuple", "given", "cartesian", "text", "dots", "const", "set", "interval", "law", "and", "or"})


class Repair(NamedTuple):
    """`claim` is the step with `old` replaced by `new` at some `place` on one `side`.

    A `slight` edit changes one sign or digit.
    """

    claim: Node
    side: int
    old: Node
    new: Node
    slight: bool
    place: int = -1


def repairs(
    claim: Node, *, strays: frozenset[Node] = frozenset(), sound: frozenset[Node] = frozenset()
) -> Iterator[Repair]:
    """The likeliest come first. Each does away with the `strays` or repeats them, and none is inside a `sound` part."""
    seen = {claim}
    places = [
        (side, *place) for side in (1, 0) for place in _places(claim.args[side], claim, lambda whole: whole, sound)
    ]
    for edit, slight in (
        (_signs, True),
        (_digits, True),
        (_powers, True),
        (_matrices, False),
        (_copies, False),
        (_letters, False),
        (_factors, False),
    ):
        for place, (side, part, parent, put) in enumerate(() if slight and strays else places):
            for new in edit(part, parent, claim):
                if not strays or strays <= part.free ^ new.free:
                    sides = (claim.args[0], put(new)) if side else (put(new), claim.args[1])
                    if (repaired := claim.with_args(sides)) not in seen:
                        seen.add(repaired)
                        yield Repair(repaired, side, part, new, slight, place)
    if claim.op in MIRRORED:
        reverse = make(MIRRORED[claim.op], *claim.args)
        yield Repair(reverse, 1, claim, reverse, True)


def _places(
    node: Node, parent: Node, put: Callable[[Node], Node], sound: frozenset[Node]
) -> Iterator[tuple[Node, Node, Callable[[Node], Node]]]:
    """Each part, with a function that gives the whole term with something else in its place."""
    if node.op not in _STRUCTURAL:
        yield node, parent, put
    for position, arg in enumerate(() if node in sound else node.args):
        is_head = node.op in ("call", "index", "prime") and position == 0
        if not is_head and not (position == 1 and (node.op in BINDERS or node.op == "derivative")):

            def inner(new: Node, position: int = position) -> Node:
                return put(node.with_args([*node.args[:position], new, *node.args[position + 1 :]]))

            places = _places(arg, node, inner, sound)
            yield from ((p, node, put_p) for p, _, put_p in places if not p.args) if _is_label(arg, node) else places


def _is_label(part: Node, parent: Node) -> bool:
    """A subscript or the limit of a sum, in which only a digit or a letter is ever wrong."""
    return parent.op == "index" or (parent.op in BINDERS and part is not parent.args[0])


def _signs(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    if part.op == "neg":
        yield part.args[0]
    elif parent is claim and claim.op not in ("eq", "approx"):
        return  # a minus sign before its smaller side mends almost any bound
    elif parent.op not in ("neg", "mul") and not (
        parent.op in ("div", "pow") and part is parent.args[parent.op == "div"]
    ):
        yield from (-part,) * (not _is_label(part, parent) or part.op == "const")


def _digits(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    if _is_label(part, parent) and part.op == "sym" and part in claim.free:
        yield from (part + 1, part - 1)
    if part.op != "num":
        return
    typed = part.style or str(part.value)
    if not typed.replace(".", "").isdigit() or len(typed) > 8:
        return
    edits = [typed[:i] + digit + typed[i + 1 :] for i in range(len(typed)) if typed[i] != "." for digit in "1234567890"]
    values = {
        Fraction(text): text for text in edits if Fraction(text) or parent.op not in ("mul", "pow", "div", "add", "neg")
    }
    values |= {
        value: ""
        for value in (2 * part.value, part.value / 2)
        if value not in values and value.denominator == 1 and value
    }
    for value in sorted(values, key=lambda value: abs(value - part.value)):
        # A sum that starts far too late is empty, and makes much true.
        is_late = parent.op in ("sum", "product") and part is parent.args[2] and value > 2
        if (parent.op != "pow" or value != 1) and not is_late:
            yield Node("num", value=value, style=values[value])


def _powers(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    if part.op in ("pow", "sqrt"):
        yield part.args[0]
    elif (
        part.op not in ("num", "neg", "mul")
        and not _is_label(part, parent)
        and not (parent.op == "pow" and part is parent.args[0])
    ):
        yield part**2


def _factors(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    """A factor too many or too few, a fraction upside down, or the wrong operation, or two things changing places."""
    if _is_label(part, parent):
        return
    args = part.args
    if part.op in ("mul", "add"):
        for i in range(len(args)):
            yield _joined(part.op, [*args[:i], *args[i + 1 :]])
        for i in range(1, len(args)):
            if part.op == "mul":
                first, second = _joined("mul", args[:i]), _joined("mul", args[i:])
                yield from (first + second, first - second)
            else:
                yield _joined("add", [*args[: i - 1], args[i - 1] * args[i], *args[i + 1 :]])
    if "P" in claim.ops and parent.op in ("P", "given", "union", "intersection"):
        yield args[0] if part.name == _COMPLEMENT else make("opaque", part, name=_COMPLEMENT)
    if part.op == "div":
        yield from (args[1] / args[0], args[0])
    if part.op in FUNCTIONS and len(args) == 1:
        yield args[0]
    if part.op == "add" and (last := args[-1].args[0] if args[-1].op == "neg" else args[-1]).op == "pow":
        yield substitute(part, {last: last.args[0]}) ** last.args[1]
    if part.op == "add" and len(args) == 2 and args[1].op == "neg":
        yield args[1].args[0] - args[0]
    if parent.op not in ("mul", "pow") and part.op not in ("num", "neg"):
        yield from (2 * part, make("div", 1, 2) * part)
    if parent.op in ("add", "div", "eq") and len(claim.free) <= _FEW_LETTERS:
        yield from (letter * part for letter in ordered(claim.free - part.free))
    if parent.op in ("sum", "product") and part is parent.args[0]:
        entries = {p for p in claim.walk() if p.op == "index" and parent.args[1] in p.free}
        yield from (entry * part for entry in ordered(entries))
    if part.op in _CONFUSED and (part.op not in ("E", "Var") or len(args) == 1):
        yield Node(_CONFUSED[part.op], args)
    if part.op in ("add", "mul") and len(part.free) <= _FEW_LETTERS:
        yield from (substitute(part, {x: y, y: x}) for x, y in combinations(ordered(part.free), 2))
    if part.op not in ("num", "neg", "pow", "sqrt") and (part.op != "mul" or parent.op == "mul"):
        yield from (make("sqrt", part), part ** -num(1))


def _matrices(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    """Factors in the wrong order, or a transpose too many or too few."""
    args = part.args
    if part.op == "mul" and sum(any(map(is_capital, arg.free)) or "transpose" in arg.ops for arg in args) > 1:
        yield from (_joined("mul", [*args[:i], args[i + 1], args[i], *args[i + 2 :]]) for i in range(len(args) - 1))
        yield _joined("mul", args[::-1])
    if part.op == "transpose":
        yield args[0]
    elif "transpose" in claim.ops and is_variable(part) and "transpose" not in (parent.op, *part.ops):
        yield make("transpose", part)


def _joined(op: str, args: list[Node] | tuple[Node, ...]) -> Node:
    return args[0] if len(args) == 1 else Node(op, tuple(args))


def _letters(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    """One letter or subscript for another, once or all through a term."""
    if not (is_variable(part) or part.op == "call" or parent.op == "add" or parent.op in BINDERS):
        return
    # The name of a sequence is no number.
    heads = {p.args[0] for p in claim.walk() if p.op == "index"}
    letters = list(dict.fromkeys(p for p in claim.walk() if p.op == "sym" and not (part.op == "sym" and p in heads)))
    for old in dict.fromkeys(p for p in part.walk() if p.op == "sym" and p in part.free):
        if is_variable(part) or part.op == "call" or old.name in "ijkl":
            yield from (substitute(part, {old: new}) for new in letters if (new.name in "ijkl") == (old.name in "ijkl"))
    labels = {arg for p in part.walk() if p.op in ("index", "call") for arg in p.args[1:] if arg.op == "num"}
    if len(labels) == 1 and part.size > 3:
        label = labels.pop()
        yield from (_relabelled(part, label, num(label.value + step)) for step in (1, -1))


def _relabelled(node: Node, old: Node, new: Node) -> Node:
    if node.op in ("index", "call"):
        return node.map(lambda arg: new if arg == old else arg)
    return node.map(lambda arg: _relabelled(arg, old, new))


def _copies(part: Node, parent: Node, claim: Node) -> Iterator[Node]:
    """A sum or product that was copied from the other side with one piece lost."""
    if part.op in ("add", "mul"):
        for model in claim.walk():
            if model.op == part.op and len(model.args) == len(part.args) + 1 and set(part.args) < set(model.args):
                yield model
