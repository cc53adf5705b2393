"""Edits of one token of a step, among which to look for what the author meant. None of them drops a term."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symverify.core.parts import INDEX_LETTERS, MIRRORED, free_in
from symverify.notes.judge.readings import TWIN
from symverify.notes.judge.rewritings import put_in
from symverify.notes.names import EVALUATED, is_capital, is_variable, variables
from symverify.syntax.tree import BINDERS, FUNCTIONS, ONE, ZERO, Node, make, num, ordered, substitute

_CONFUSED = {"sum": "product", "product": "sum", "E": "Var", "Var": "E", "sin": "cos", "cos": "sin"}
_COMPLEMENT = "#1^{c}"
_FEW_LETTERS = 6
_STRUCTURAL = frozenset({"tuple", "given", "cartesian", "text", "dots", "const", "set", "interval", "law", "and", "or"})


class Edit(NamedTuple):
    """`claim` is the step with `old` replaced by `new` on one `side`. `kind` names the token that changes."""

    claim: Node
    side: int
    old: Node
    new: Node
    kind: str


class _Place(NamedTuple):
    """`put` gives the whole side with something else in place of `part`."""

    part: Node
    parent: Node
    put: Callable[[Node], Node]

    @property
    def is_label(self) -> bool:
        """A subscript or the limit of a sum, in which only a digit or a letter is ever wrong."""
        return _is_label(self.part, self.parent)


def edits(
    claim: Node,
    kinds: Sequence[str],
    copied: frozenset[Node] = frozenset(),
    sides: Sequence[int] = (1, 0),
    full: Node | None = None,
) -> Iterator[Edit]:
    """Of each kind in turn. Nothing inside a `copied` part is touched.

    A letter that is put in may come from the `full` claim, which has the meanings of the names.
    """
    seen = {claim}
    places = [(side, place) for side in sides for place in _places(claim.args[side], claim, lambda new: new, copied)]
    for kind in kinds:
        if kind == "direction":
            reverse = make(MIRRORED[claim.op], *claim.args)
            yield from [Edit(reverse, 1, claim, reverse, kind)] * (1 in sides)
            continue
        for side, place in places:
            for new in _KINDS[kind](place, (full or claim) if kind == "letter" else claim):
                for changed in _made(claim.args[side], place, new, kind):
                    edited = claim.with_args((claim.args[0], changed) if side else (changed, claim.args[1]))
                    if edited not in seen:
                        seen.add(edited)
                        yield Edit(edited, side, place.part, new, kind)


def _made(side: Node, place: _Place, new: Node, kind: str) -> Iterator[Node]:
    """In this place, and then in all: a wrong letter or power is often copied along its line."""
    yield place.put(new)
    is_copied = kind == "letter" or (kind == "power" and place.part.op == "pow" and new == place.part.args[0])
    if is_copied and place.part.size <= 5:
        yield put_in(side, {place.part: new})


def _places(node: Node, parent: Node, put: Callable[[Node], Node], copied: frozenset[Node]) -> Iterator[_Place]:
    if node.op not in _STRUCTURAL:
        yield _Place(node, parent, put)
    for position, arg in enumerate(() if node in copied else node.args):
        is_name = (position == 0 and node.op in ("call", "index", "prime")) or (
            position == 1 and (node.op in BINDERS or node.op == "derivative")
        )
        if is_name:
            continue

        def inner(new: Node, position: int = position) -> Node:
            return put(node.with_args([*node.args[:position], new, *node.args[position + 1 :]]))

        for place in _places(arg, node, inner, copied):
            if not _is_label(arg, node):
                yield place
            elif not place.part.args:
                yield place._replace(parent=node)


def _is_label(part: Node, parent: Node) -> bool:
    return parent.op == "index" or (parent.op in BINDERS and part is not parent.args[0])


def _joined(op: str, args: Sequence[Node]) -> Node:
    return args[0] if len(args) == 1 else Node(op, tuple(args))


def _signs(place: _Place, claim: Node) -> Iterator[Node]:
    part, parent, _ = place
    is_base = parent.op in ("div", "pow") and part is parent.args[parent.op == "div"]
    if part.op == "neg":
        yield part.args[0]
    elif parent.op not in ("neg", "mul") and not is_base and not place.is_label:
        yield -part
    if part.op == "add" and len(part.args) == 2 and part.args[1].op == "neg":
        yield part.args[1].args[0] - part.args[0]


def _digits(place: _Place, claim: Node) -> Iterator[Node]:
    part, parent, _ = place
    typed = part.style or str(part.value)
    if part.op != "num" or parent.op == "index" or not typed.replace(".", "").isdigit() or len(typed) > 8:
        return
    retyped = [
        typed[:i] + digit + typed[i + 1 :] for i in range(len(typed)) if typed[i] != "." for digit in "1234567890"
    ]
    values = {Fraction(text): text for text in retyped if Fraction(text) or place.is_label}
    values |= {v: "" for v in (2 * part.value, part.value / 2) if v not in values and v.denominator == 1 and v}
    for value in sorted(values, key=lambda value: abs(value - part.value)):
        # A sum that starts far too late is empty, and makes much true.
        is_late = parent.op in ("sum", "product") and part is parent.args[2] and value > 2
        if not is_late and not (value == 1 and (parent.op in ("pow", "mul") or _is_bottom(part, parent))):
            yield Node("num", value=value, style=values[value])


def _is_bottom(part: Node, parent: Node) -> bool:
    return parent.op == "div" and part is parent.args[1]


def _powers(place: _Place, claim: Node) -> Iterator[Node]:
    part, parent, _ = place
    is_base = parent.op == "pow" and part is parent.args[0]
    if part.op == "sqrt" or (part.op == "pow" and not part.args[1].free and not part.args[1].ops & {"const"}):
        yield part.args[0]
    elif part.op not in ("num", "neg", "mul", "pow") and not place.is_label and not is_base:
        yield from (part**2, make("sqrt", part), _inverted(part) if part.op == "div" else part ** -num(1))
    if part.op == "div" and is_base:
        yield _inverted(part)


def _inverted(fraction: Node) -> Node:
    top, bottom = fraction.args
    return bottom if top == ONE else bottom / top


def _coefficients(place: _Place, claim: Node) -> Iterator[Node]:
    """A number too many or too few."""
    part, parent, _ = place
    if part.op == "mul" and not part.args[0].free and part.args[0].ops <= {"num", "div"}:
        yield _joined("mul", part.args[1:])
    if part.op == "div" and part.args[1].op == "num":
        yield part.args[0]
    if parent.op not in ("mul", "pow") and part.op not in ("num", "neg") and not place.is_label:
        yield from (2 * part, make("div", 1, 2) * part)


def _operations(place: _Place, claim: Node) -> Iterator[Node]:
    """A sum for a product, a square on the wrong side of a bracket, or a function too many or too few."""
    part, parent, _ = place
    args = part.args
    for i in range(1, len(args)) if part.op in ("mul", "add") else ():
        if part.op == "mul":
            first, second = _joined("mul", args[:i]), _joined("mul", args[i:])
            yield from (first + second, first - second)
        elif args[i].op != "neg":
            yield _joined("add", [*args[: i - 1], args[i - 1] * args[i], *args[i + 1 :]])
    if part.op in FUNCTIONS and len(args) == 1:
        yield args[0]
    if (
        "log" in claim.ops
        and "log" not in part.ops
        and part.free
        and (parent is claim or parent.op in ("add", "neg", "sum"))
    ):
        yield make("log", part)
    if part.op in _CONFUSED and (part.op not in ("E", "Var") or (len(args) == 1 and ZERO not in claim.args)):
        yield Node(_CONFUSED[part.op], args)
    if "P" in claim.ops and parent.op in ("P", "given", "union", "intersection"):
        yield args[0] if part.name == _COMPLEMENT else make("opaque", part, name=_COMPLEMENT)
    squares = [term.args[0] if term.op == "neg" else term for term in args] if part.op == "add" else []
    if len(squares) == 2 and squares[1].op == "pow" and squares[1].args[1].op == "num":
        exponent = squares[1].args[1]
        yield substitute(part, {x: x.args[0] for x in squares if x.op == "pow" and x.args[1] == exponent}) ** exponent


def _matrices(place: _Place, claim: Node) -> Iterator[Node]:
    """Factors in the wrong order, or a transpose too many or too few."""
    part, parent, _ = place
    args = part.args
    if part.op == "mul" and sum(any(map(is_capital, arg.free)) or "transpose" in arg.ops for arg in args) > 1:
        yield from (_joined("mul", [*args[:i], args[i + 1], args[i], *args[i + 2 :]]) for i in range(len(args) - 1))
    if part.op == "transpose":
        yield args[0]
    elif "transpose" in claim.ops and is_variable(part) and "transpose" not in (parent.op, *part.ops):
        yield make("transpose", part)


def _subscripts(place: _Place, claim: Node) -> Iterator[Node]:
    """Another subscript, once or all through a term."""
    part, parent, _ = place
    if place.is_label and part.op == "sym":
        yield from (part + 1, part - 1)
    if part.op == "index":
        yield from (part.with_args([*part.args[:-1], label]) for label in _without_offset(part.args[-1]))
    if part.op not in ("index", "call") and parent.op != "add" and parent.op not in BINDERS:
        return
    labels = [
        arg for p in claim.walk() if p.op == "index" or p.op in BINDERS for arg in p.args[1 : 2 if p.bound else None]
    ]
    labels += [arg for p in claim.walk() if p.op == "call" for arg in p.args[1:] if arg.op == "num"]
    labels = [label for label in labels if label.op != "opaque"]  # A dot marks an index that was summed over.
    own = [arg for p in part.walk() if p.op in ("index", "call") for arg in p.args[1:] if arg in labels]
    for old in list(dict.fromkeys(own))[:3]:
        steps = [num(old.value + step) for step in (1, -1)] if old.op == "num" else []
        yield from (_relabelled(part, old, new) for new in dict.fromkeys(labels[:6] + steps) if new != old)


def _relabelled(node: Node, old: Node, new: Node) -> Node:
    if old in node.bound:
        return node
    return node.map(lambda arg: new if arg == old and node.op in ("index", "call") else _relabelled(arg, old, new))


def _letters(place: _Place, claim: Node) -> Iterator[Node]:
    """One letter of the step for another."""
    part = place.part
    if part.op == "sym" and place.parent.op != "index":
        heads = {p.args[0] for p in claim.walk() if p.op in ("index", "call")}
        others = ordered(claim.free - heads - INDEX_LETTERS - {part})
        yield from (x for x in others if not x.name.endswith(TWIN))
    elif part == ONE and place.parent.op == "add":
        # A product or a sum was worked out as if it had one term.
        yield from (p.args[3] for p in claim.args[0].walk() if p.op in ("sum", "product") and p.args[3].op == "sym")
    elif part.op in ("index", "call"):
        heads = {p.args[0] for p in claim.walk() if p.op == part.op}
        yield from (part.with_args([x, *part.args[1:]]) for x in ordered(heads))


def _factors(place: _Place, claim: Node) -> Iterator[Node]:
    """A letter too many or too few in a product."""
    part, parent, _ = place
    if place.is_label:
        return
    for i, arg in enumerate(part.args) if part.op == "mul" else ():
        if arg.size <= 4:
            yield _joined("mul", [*part.args[:i], *part.args[i + 1 :]])
    if part.op == "div" and part.args[1].size <= 4:
        yield part.args[0]
    if parent.op in ("add", "div", "eq") and len(claim.free) <= _FEW_LETTERS:
        yield from (letter * part for letter in ordered(claim.free - part.free - INDEX_LETTERS))
    if parent.op in ("sum", "product", "sum_over") and part is parent.args[0]:
        entries = {p for p in claim.walk() if p.op == "index" and parent.args[1] in p.free}
        yield from (entry * part for entry in ordered(entries))


def _terms(place: _Place, claim: Node) -> Iterator[Node]:
    """A 1 too many or too few in a bracket, or a letter that was lost from one when the other side was worked out."""
    part, parent, _ = place
    if part.op != "add" or place.is_label or parent.op not in ("mul", "pow", "sum", "gamma", "factorial"):
        return
    yield from _without_offset(part)
    worked = free_in(*(p for p in claim.args[0].walk() if p.op in EVALUATED))
    lost = [x for x in variables(claim) if x.free <= worked and not x.free <= claim.args[1].free]
    for term in (term for term in (*lost[:3], ONE) if term not in part.walk()):
        yield from (Node("add", (*part.args, signed)) for signed in (term, -term))


def _without_offset(term: Node) -> Iterator[Node]:
    if term.op == "add" and term.args[-1] in (ONE, -ONE):
        yield _joined("add", term.args[:-1])


_KINDS: dict[str, Callable[[_Place, Node], Iterator[Node]]] = {
    "sign": _signs,
    "digit": _digits,
    "coefficient": _coefficients,
    "power": _powers,
    "operation": _operations,
    "subscript": _subscripts,
    "matrix": _matrices,
    "letter": _letters,
    "factor": _factors,
    "term": _terms,
}
KINDS = tuple(_KINDS)
# By chance, a formula is hardly ever one of these away from an identity.
SLIGHT = KINDS[:4]
# Only these change which unknowns a side depends on.
RENAMING = ("subscript", "letter", "factor", "term")
