"""Which symbols are scalars, vectors and matrices. What is not declared is read from its use and its spelling.

A bold or transposed small letter is a column vector, and a capital is a matrix unless it cannot be. Any other small
letter is a vector where vectors usually stand. If the shapes then do not fit, each choice under which they do is a
reading.
"""

from collections.abc import Iterator
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from symverify.core.parts import INDEX_LETTERS, subterms
from symverify.stats.matrices.shapes import Mismatch, Typing, is_anonymous, sizes, special
from symverify.stats.matrices.typed import EITHER, SCALAR, Shape, letter, shape, symbols
from symverify.syntax.tree import COMPARISONS, FUNCTIONS, ONE, ZERO, Facts, Node, all_of, make

_NAMES = ("sym", "index", "call")
_OF_ARRAYS = ("transpose", "trace", "det", "rank", "inner")
_MAX_ATTEMPTS = 128


class Reading(NamedTuple):
    """`merged` equates sizes that had to be equal; `narrow` are the widths of capitals that may be vectors."""

    formulas: Facts
    merged: Facts
    narrow: frozenset[Node]


def _is_bold(name: Node) -> bool:
    return _is_bold(name.args[0]) if name.args else "\\mathbf" in name.name


def _is_name(node: Node) -> bool:
    return node.op in _NAMES and (not node.args or node.args[0].op in (*_NAMES, "num"))


class Kinds:
    def __init__(self, formulas: Facts) -> None:
        parts = list(subterms(*formulas))
        self.bound = {part.args[1] for part in parts if part.op == "sum"}
        running = self.bound | INDEX_LETTERS
        self._families = {p.args[0] for p in parts if p.op == "index" and running.intersection(p.args[1:])}
        self.known: dict[Node, str] = {}
        self.declared: set[Node] = set()
        self.lenient: set[Node] = set()
        for part in parts:
            if part.op == "in" and _is_name(part.args[0]):
                self._declare(*part.args)
        for name in _names(all_of(formulas)):
            if special(name):
                self.known.setdefault(self.family(name), "special")
        for part in parts:
            self._mark_arrays(part)
        for part in parts:
            self._mark_entries(part)
        for part in parts * 2:
            self._mark_scalars(part)
        self._parts = parts
        self.open = [key for key in dict.fromkeys(map(self.family, _names(all_of(formulas)))) if key not in self.known]

    def family(self, name: Node) -> Node:
        """x_i, x_j and x_1 have one shape, as have f(x) and f(y)."""
        if name.op == "call" or (name.op == "index" and name.args[0] in self._families):
            return Node(name.op, (name.args[0], *[ZERO] * len(name.args[1:])), "any")
        return name

    def _declare(self, name: Node, space: Node) -> None:
        key, dimensions = self.family(name), sizes(space)
        if space.op in ("argmin", "argmax") or (special(name) and (dimensions or space.op == "text")):
            return
        if space.op == "text":
            kind = space.name if space.name in ("scalar", "vector") else "matrix"
        else:
            kind = ("scalar", "vector", "matrix", "matrix")[min(len(dimensions), 3)]
        self.known[key] = kind
        self.declared.add(key)
        self.lenient.update([key] if dimensions or space.name == EITHER else [])
        for size in dimensions:
            self.known.update(dict.fromkeys(size.free, "scalar"))

    def _mark_arrays(self, node: Node) -> None:
        arrays = node.args if node.op in _OF_ARRAYS else node.args[:1] if node.op == "norm" else ()
        for name in (*filter(_is_name, arrays), *([node] if _is_name(node) and _is_bold(node) else [])):
            large = letter(name)[:1].isupper() or node.op in ("trace", "det", "rank")
            self.known.setdefault(self.family(name), "matrix" if large else "vector")

    def _mark_entries(self, node: Node) -> None:
        whole = self.known.get(node.args[0]) if node.op == "index" else None
        if (whole == "matrix" and len(node.args) == 3) or (whole == "vector" and node.args[1] in self.bound):
            self.known.setdefault(self.family(node), "scalar")

    def _mark_scalars(self, node: Node) -> None:
        op, args = node.op, node.args
        if op in ("add", "eq"):
            forced = args if any(map(self._is_scalar, args)) else ()
        elif op in ("div", "sum"):
            forced = args[1:]
        elif op == "pow":
            forced = args if not letter(args[0])[:1].isupper() else args[1:]
        else:
            forced = args if (op in FUNCTIONS and op != "abs") or op in COMPARISONS - {"ne"} else ()
        for name in (part.args[0] if part.op == "neg" else part for part in forced):
            if _is_name(name):
                self.known.setdefault(self.family(name), "scalar")

    def _is_scalar(self, node: Node) -> bool:
        if node.op in ("neg", "div", "pow", "mul"):
            return all(map(self._is_scalar, node.args))
        scalar = node.op in ("trace", "det", "norm", "inner", *FUNCTIONS) or (node.op == "num" and node != ZERO)
        return scalar or self.known.get(self.family(node)) == "scalar"

    def usual_vectors(self, small: list[Node]) -> set[Node]:
        """The small letters that follow a matrix or a row, stand under a transpose, or are added to a vector."""
        vectors = {key for key, kind in self.known.items() if kind == "vector"}
        for node in self._parts * 2:
            args, columns = node.args, []
            if node.op in ("transpose", "norm", "inner", "Cov"):
                columns = list(args[: 2 if node.op == "inner" else 1])
            elif node.op == "mul":
                columns = [b for a, b, c in zip(args, args[1:], (*args[2:], None), strict=False) if _wants_column(a, c)]
            elif node.op in ("add", "eq") and any(self._is_column(arg, vectors) for arg in args):
                columns = list(args)
            vectors.update(key for column in columns for key in map(self.family, _last_factors(column)) if key in small)
        return vectors

    def _is_column(self, node: Node, vectors: set[Node]) -> bool:
        if node.op == "mul":
            rows = [x for x in node.args if x.op == "transpose" and self._is_column(x.args[0], vectors)]
            return sum(self._is_column(x, vectors) for x in node.args) > len(rows)
        if node.op in ("add", "neg", "div", "E"):
            return any(self._is_column(arg, vectors) for arg in node.args)
        return self.family(node) in vectors


def _wants_column(factor: Node, after_next: Node | None) -> bool:
    is_array = factor.op == "transpose" or letter(factor)[:1].isupper() or "transpose" in factor.ops
    return is_array and (after_next is None or after_next.op == "transpose")


def _last_factors(node: Node) -> Iterator[Node]:
    if node.op in ("add", "neg", "div", "mul", "E"):
        for part in node.args[-1:] if node.op == "mul" else node.args[:1] if node.op == "div" else node.args:
            yield from _last_factors(part)
    else:
        yield node


def _has_named_norm(node: Node) -> bool:
    """Whether the subscript of a norm is a label, and not a matrix of weights."""
    return node.op == "norm" and (letter(node.args[-1]) in ("F", "Fro") or not letter(node.args[-1])[:1].isupper())


def _names(node: Node) -> Iterator[Node]:
    if _is_name(node) or node == ZERO:
        yield node
    elif node.op != "in" or node.args[1].op in ("argmin", "argmax"):
        for arg in node.args[:1] if node.op == "index" or _has_named_norm(node) else node.args:
            yield from _names(arg)
    else:
        yield from _names(node.args[0])


def readings(formulas: Facts, *, merging: bool = False) -> Iterator[Reading]:
    kinds = Kinds(formulas)
    large = [key for key in kinds.open if letter(key)[:1].isupper() and letter(key) != "N" and len(letter(key)) != 3]
    small = [key for key in kinds.open if key not in large]
    vectors = kinds.usual_vectors(small)
    usual = dict.fromkeys(large, "matrix") | {key: "vector" if key in vectors else "scalar" for key in small}
    if reading := _reading(formulas, kinds, usual, merging):
        yield reading
        return
    for count in range(3):
        if comb(len(large), count) << len(small) > _MAX_ATTEMPTS:
            return
        found = False
        for scalars, rest in product(combinations(large, count), product(("scalar", "vector"), repeat=len(small))):
            choice = {key: "scalar" if key in scalars else "matrix" for key in large} | dict(
                zip(small, rest, strict=True)
            )
            if reading := _reading(formulas, kinds, choice, merging):
                found = True
                yield reading
        if found:
            return


def _reading(formulas: Facts, kinds: Kinds, choice: dict[Node, str], merging: bool) -> Reading | None:
    chosen = {**kinds.known, **choice}
    typing = Typing(lambda name: chosen.get(kinds.family(name), "scalar"), kinds.family, [] if merging else None)
    try:
        # Declarations come first, since the shape of a product is read from what is known of its factors.
        typed = {part: typing.formula(part) for part in sorted(formulas, key=lambda part: part.op != "in")}
        finished = [_with_entries(typed[part], typing, kinds, {}) for part in formulas]
    except Mismatch:
        return None
    shapes = {key: Shape(*map(typing.size, size)) for key, size in typing.shapes.items()}
    shrunk = {key for key, size in shapes.items() if size == SCALAR and chosen.get(key, "scalar") != "scalar"}
    shrunk -= kinds.lenient | {key for key in choice if choice[key] == "matrix"}
    # Arrays must not shrink to 1 x 1 so that e^A or a x b makes sense. One vector among numbers may go entry by entry.
    is_lone = [chosen[key] for key in shrunk] == ["vector"] and set(shapes.values()) == {SCALAR}
    if shrunk and not (is_lone and shrunk <= kinds.declared):
        return None
    undeclared = {size.columns for key, size in shapes.items() if key not in kinds.declared}
    narrow = {size for size in undeclared if is_anonymous(size)} - {size.rows for size in shapes.values()}
    return Reading(tuple(map(typing.resolved, finished)), tuple(typing.merged or ()), frozenset(narrow))


def _with_entries(node: Node, typing: Typing, kinds: Kinds, ranges: dict[Node, Node]) -> Node:
    """A scalar x_i is an entry of the vector x, if there is one, and a sum over entries runs to its length."""
    if node.op == "sum":
        ranges = {**ranges, node.args[1]: node.args[3]}
    name = node.args[0] if node.op == "block" else node
    if name.op == "index" and name.args[0] in typing.shapes and typing.of(node) == SCALAR:
        whole = make("block", name.args[0], *typing.shapes[name.args[0]])
        size = typing.of(whole)
        if size.rows != ONE and len(name.args) == 2 + (size.columns != ONE) and ZERO not in name.args:
            node = make("entry", whole, *name.args[1:])
    if node.op == "entry":
        for i, size_there in zip(node.args[1:], shape(node.args[0]), strict=False):
            if i in ranges:
                typing.unify(size_there, ranges[i])
    if node.op in ("block", "index", "call"):
        return node
    return node.map(lambda arg: _with_entries(arg, typing, kinds, ranges))


def may_be_related(formulas: Facts) -> bool:
    """Whether one symbol looks like the rows, columns or entries of another, in a way that was not read."""
    names = symbols(all_of(formulas))
    bound = {part.args[1] for part in subterms(*formulas) if part.op == "sum"} | INDEX_LETTERS
    whole = {letter(x).lower() for x in names if x.op == "block" and x.args[0].op == "sym"}
    for x in names:
        name = x.args[0] if x.op == "block" else x
        if name.op == "index" and letter(name).lower() in whole and (x is name or bound.intersection(name.args[1:])):
            return True
    return False
