"""Which symbols are scalars, vectors and matrices. What is not declared is read from its use and its spelling.

A bold or transposed small letter is a column vector, and a capital is a matrix unless it cannot be. Any other small
letter is a vector where vectors usually stand. If the shapes then do not fit, each choice under which they do is a
reading.
"""

from collections.abc import Collection, Iterator
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.parts import INDEX_LETTERS, NAMES, subterms
from symverify.elaboration.array_terms import EITHER, SCALAR, shape
from symverify.elaboration.named_events import named_events
from symverify.elaboration.spaces import arguments_of, is_set_of_numbers, sizes
from symverify.elaboration.symbols import family, stem
from symverify.elaboration.unification import PROPERTIES, Mismatch, NamedSizes, Typing, is_anonymous, special
from symverify.syntax.tree import COMPARISONS, FUNCTIONS, ONE, ZERO, Facts, Node, all_of, make, num, sym

_NAMES = ("sym", "index", "call")
_OF_ARRAYS = ("transpose", "trace", "det", "rank", "inner")
_OPERATORS = frozenset({*_OF_ARRAYS, "diag", "norm", "matrix", "gradient"})
_MAX_ATTEMPTS, _MAX_READINGS = 128, 4


class Reading(NamedTuple):
    """The typed claim, and a typed formula for each hypothesis but those that are `unread`.

    `merged` equates sizes that had to be equal, and `narrow` are the widths of capitals that may be vectors.
    `declared` are the families that a hypothesis gives a sort.
    """

    claim: Node
    facts: Facts
    merged: Facts = ()
    narrow: frozenset[Node] = frozenset()
    declared: frozenset[Node] = frozenset()
    unread: Facts = ()
    typing: Typing | None = None
    primes_are_names: bool = False

    def typed(self, node: Node) -> Node | None:
        """Any other term or formula in the same symbols, or None if its shapes do not fit."""
        if self.typing is None:
            return node
        typing = self.typing.fork()
        try:
            found = typing.resolved(_with_entries(typing.term(_spelled_out(node, self.primes_are_names)), typing, {}))
        except Mismatch:
            return None
        is_number = not self.primes_are_names and any(typing.is_scalar(typing.family(x)) for x in _primed(node))
        return None if is_number else found


def has_arrays(node: Node) -> bool:
    """Whether anything in the formula is written only of vectors and matrices."""
    return not node.ops.isdisjoint(_OPERATORS) or any(map(_is_sign, node.walk()))


def _is_sign(node: Node) -> bool:
    if node.op == "text":
        return node.name in PROPERTIES and node.name != "scalar"
    if node.op == "law":
        return any(part.op == "index" and special(part) == "identity" for part in node.walk())
    return "\\mathbf" in node.name if node.op == "sym" else bool(sizes(node))


def _is_bold(name: Node) -> bool:
    return _is_bold(name.args[0]) if name.args else "\\mathbf" in name.name


def _is_name(node: Node) -> bool:
    return node.op in _NAMES and (not node.args or node.args[0].op in (*_NAMES, "num"))


class Kinds:
    def __init__(self, formulas: Facts) -> None:
        parts = list(subterms(*formulas))
        self._keys: dict[tuple[str, Node, int], Node] = {}
        self.bound = {x for part in parts if part.op not in ("setof", "limit") for x in part.bound}
        running = self.bound | INDEX_LETTERS
        self._families = {p.args[0] for p in parts if p.op == "index" and running.intersection(p.args[1:])}
        self.known: dict[Node, str] = {}
        self.declared: set[Node] = set()
        self.sorted: set[Node] = set()
        self.lenient: set[Node] = set()
        spaces = {part.args[0]: part.args[1] for part in parts if part.op == "subset" and sizes(part.args[1])}
        for part in parts:
            if part.op == "in" and _is_name(part.args[0]):
                self._declare(part.args[0], spaces.get(part.args[1], part.args[1]))
            elif part.op == "maps":
                self._declare(make("call", part.args[0], *arguments_of(part.args[1])), part.args[2])
        events = named_events(formulas)
        sets = {side for part in parts if part.op == "subset" for side in part.args}
        sets |= {part.args[1] for part in parts if part.op in ("in", "notin", "maps")}
        names = dict.fromkeys(_names(all_of(formulas)))
        for name in names:
            if special(name):
                self.known.setdefault(self.family(name), "special")
            elif name in sets or family(name) in events:
                self.known.setdefault(self.family(name), "scalar")
        for part in dict.fromkeys(parts):
            self._mark_arrays(part)
        self._parts = [part for part in parts if part.args]
        for part in self._parts:
            self._mark_entries(part)
        for part in self._parts * 2:
            self._mark_scalars(part)
        self.open = [key for key in dict.fromkeys(map(self.family, names)) if key not in self.known]

    def family(self, name: Node) -> Node:
        """x_i, x_j and x_1 have one shape, as have f(x) and f(y)."""
        if name.op == "call" or (name.op == "index" and name.args[0] in self._families):
            if (key := (name.op, name.args[0], len(name.args))) not in self._keys:
                self._keys[key] = Node(name.op, (name.args[0], *[ZERO] * len(name.args[1:])), "any")
            return self._keys[key]
        return name

    def _declare(self, name: Node, space: Node) -> None:
        key, dimensions = self.family(name), sizes(space)
        is_known = dimensions or is_set_of_numbers(space) or (space.op == "text" and space.name in PROPERTIES)
        if not is_known or (special(name) and (dimensions or space.op == "text")):
            return
        if space.op == "text":
            kind = space.name if space.name in ("scalar", "vector") else "matrix"
        else:
            kind = ("scalar", "vector", "matrix", "matrix")[min(len(dimensions), 3)]
        self.known[key] = kind
        self.declared.add(key)
        self.sorted.add(family(name))
        self.lenient.update([key] if dimensions or space.name == EITHER else [])
        for size in dimensions:
            self.known.update(dict.fromkeys(size.free, "scalar"))

    def _mark_arrays(self, node: Node) -> None:
        is_gaussian = node.op == "sim" and _is_name(node.args[0]) and node.args[1].name == "Normal"
        if is_gaussian and (has_arrays(law := node.args[1]) or any(self.known.get(x) == "vector" for x in law.args)):
            self.lenient.update([key] if (key := self.family(node.args[0])) not in self.known else [])
            self.known.setdefault(key, "vector")
        arrays = node.args if node.op in _OF_ARRAYS else node.args[:1] if node.op == "norm" else ()
        for name in (*filter(_is_name, arrays), *([node] if _is_name(node) and _is_bold(node) else [])):
            large = stem(name)[:1].isupper() or node.op in ("trace", "det", "rank")
            self.known.setdefault(self.family(name), "matrix" if large else "vector")

    def _mark_entries(self, node: Node) -> None:
        whole = self.known.get(node.args[0]) if node.op == "index" and node.args[1:] else None
        if whole == "matrix":
            is_entry = len(node.args) == 3 or node.args[1].value in range(11, 100)
        else:
            is_entry = whole == "vector" and (node.args[1] in self.bound or stem(node)[:1].isupper())
        if is_entry:
            self.known.setdefault(self.family(node), "scalar")

    def _mark_scalars(self, node: Node) -> None:
        op, args = node.op, node.args
        if op in ("add", "eq"):
            forced = args if any(map(self._is_scalar, args)) else ()
        elif op in ("div", "sum", "product", "integral", "limit"):
            forced = args[1:]
        elif op == "sim" and args[1].op == "law" and args[1].name != "Normal":
            forced = (args[0], *args[1].args)
        elif op == "gradient" and len(args) == 1 and args[0].op == "call":
            forced = args
        elif op == "pow":
            forced = args if not stem(args[0])[:1].isupper() else args[1:]
        else:
            forced = args if (op in FUNCTIONS and op != "abs") or (op in COMPARISONS and op != "ne") else ()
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
                neighbours = zip(args, args[1:], (*args[2:], None), strict=False)
                columns = [b for a, b, c in neighbours if _wants_column(a, c) and not self._is_entry(a)]
            elif node.op in ("add", "eq") and any(self._is_column(arg, vectors) for arg in args):
                columns = list(args)
            vectors.update(key for column in columns for key in map(self.family, _last_factors(column)) if key in small)
        return vectors

    def _is_entry(self, node: Node) -> bool:
        return node.op == "index" and self.known.get(node.args[0]) == "matrix" and self._is_scalar(node)

    def _is_column(self, node: Node, vectors: set[Node]) -> bool:
        if node.op == "mul":
            rows = [x for x in node.args if x.op == "transpose" and self._is_column(x.args[0], vectors)]
            return sum(self._is_column(x, vectors) for x in node.args) > len(rows)
        if node.op in ("add", "neg", "div", "E"):
            return any(self._is_column(arg, vectors) for arg in node.args)
        return self.family(node) in vectors


def _wants_column(factor: Node, after_next: Node | None) -> bool:
    is_array = factor.op == "transpose" or stem(factor)[:1].isupper() or "transpose" in factor.ops
    return is_array and (after_next is None or after_next.op == "transpose")


def _last_factors(node: Node) -> Iterator[Node]:
    if node.op in ("add", "neg", "div", "mul", "E"):
        for part in node.args[-1:] if node.op == "mul" else node.args[:1] if node.op == "div" else node.args:
            yield from _last_factors(part)
    else:
        yield node


def _has_named_norm(node: Node) -> bool:
    """Whether the subscript of a norm is a label, and not a matrix of weights."""
    return node.op == "norm" and (stem(node.args[-1]) in ("F", "Fro") or not stem(node.args[-1])[:1].isupper())


def _names(node: Node) -> Iterator[Node]:
    if _is_name(node) or node == ZERO:
        yield node
        if node.op == "call":
            for arg in node.args[1:]:
                yield from _names(arg)
    elif node.op in ("maps", "subset"):
        return
    elif node.op != "in" or node.args[1].bound:
        for arg in node.args[:1] if node.op == "index" or _has_named_norm(node) else node.args:
            yield from _names(arg)
    else:
        yield from _names(node.args[0])


def readings(claim: Node, facts: Facts) -> tuple[list[Reading], Node | None]:
    """Every natural way to give the symbols shapes, and a part whose shapes do not fit as they are declared.

    Where nothing fits, sizes are equated; if that does not help, the hypotheses that do not fit are left unread.
    """
    misfit = None
    for kept, merging in _selections(claim, facts):
        found, part = _fitting((claim, *kept), merging=merging)
        misfit = misfit or part
        if found:
            unread = tuple(fact for fact in facts if fact not in kept)
            return [] if found[_MAX_READINGS:] else [reading._replace(unread=unread) for reading in found], misfit
    return [], misfit


def _selections(claim: Node, facts: Facts) -> Iterator[tuple[Facts, bool]]:
    """The hypotheses to read, and whether sizes may be equated."""
    yield from ((facts, False), (facts, True))
    declarations = tuple(f for f in facts if _is_declaration(f) and (f.bound or f.args[0] not in f.args[1].free))
    if declarations != facts and _fitting((claim, *declarations), merging=False)[0]:
        yield (
            tuple(f for f in facts if f in declarations or _fitting((claim, *declarations, f), merging=False)[0]),
            False,
        )
        yield declarations, False


def _fitting(formulas: Facts, *, merging: bool) -> tuple[list[Reading], Node | None]:
    """The readings, or else the part that does not fit even if functions go entry by entry."""
    # Beside a written transpose, a prime is only part of a name.
    primes = (False,) if "prime" not in all_of(formulas).ops else (False, True)["transpose" in formulas[0].ops :]
    misfit = None
    for entrywise, named in product((False, True), primes):
        attempt = _attempt(formulas, named, False, entrywise)
        if merging and attempt.has_named_sizes:
            attempt = _attempt(formulas, named, True, entrywise)
        if attempt.found:
            return attempt.found, None
        misfit = misfit or (attempt.misfit if entrywise else None)
    return [], misfit


def _is_declaration(fact: Node) -> bool:
    fact = fact.body if fact.op == "forall" else fact
    return fact.op in ("in", "maps", "sim") and fact.args[0].op in NAMES


class _Attempt:
    """If none is `found`, `misfit` is where the usual choice fails. Merging can help only if it `has_named_sizes`."""

    def __init__(self, formulas: Facts, named: bool, merging: bool, entrywise: bool) -> None:
        self.named, self.merging, self.entrywise = named, merging, entrywise
        self.count = len(formulas)
        self.formulas = tuple(_spelled_out(node, named) for node in (*formulas, *_namesakes(formulas) * named))
        self.kinds = _kinds(self.formulas)
        self.primed = [] if named else [self.kinds.family(name) for name in _primed(all_of(formulas))]
        self.misfit: Node | None = None
        self.has_named_sizes = False
        self.found = self._readings()

    def _readings(self) -> list[Reading]:
        kinds = self.kinds
        large = [key for key in kinds.open if stem(key)[:1].isupper() and stem(key) != "N" and len(stem(key)) != 3]
        small = [key for key in kinds.open if key not in large]
        vectors = kinds.usual_vectors(small)
        usual = dict.fromkeys(large, "matrix") | {key: "vector" if key in vectors else "scalar" for key in small}
        consulted: set[Node] = set()
        try:
            return [self._reading(usual, consulted)]
        except Mismatch as mismatch:
            first, self.has_named_sizes = mismatch.term, isinstance(mismatch, NamedSizes)
        arrays = {key for key, kind in kinds.known.items() if kind in ("vector", "matrix")}
        arrays = (arrays - kinds.lenient - kinds.declared).union(self.primed)
        # A choice fails as an earlier one did, if they agree on all the symbols that were reached.
        failed = [{key: usual[key] for key in consulted & usual.keys()}]
        for count in range(3):
            if comb(len(large), count) << len(small) > _MAX_ATTEMPTS:
                return []
            found = []
            for scalars, rest in product(combinations(large, count), product(("scalar", "vector"), repeat=len(small))):
                choice = {key: "scalar" if key in scalars else "matrix" for key in large}
                choice |= zip(small, rest, strict=True)
                if not any(part.items() <= choice.items() for part in failed):
                    vectors = {key for key in small if choice[key] == "vector"}
                    try:
                        found.append(self._reading(choice, consulted := set(), arrays | vectors))
                    except Mismatch as mismatch:
                        self.has_named_sizes |= isinstance(mismatch, NamedSizes)
                        failed.append({key: choice[key] for key in consulted & choice.keys()})
                if found[_MAX_READINGS:]:
                    break
            if found:
                return found
        self.misfit = first
        return []

    def _reading(self, choice: dict[Node, str], consulted: set[Node], arrays: Collection[Node] = ()) -> Reading:
        """It fails as soon as one of the `arrays` shrinks, so that the failure rules out many choices."""
        kinds = self.kinds
        chosen = {**kinds.known, **choice}

        def kind(name: Node) -> str:
            consulted.add(key := kinds.family(name))
            return chosen.get(key, "special" if special(name) and name != ZERO else "scalar")

        typing = Typing(kind, kinds.family, merging=self.merging, entrywise=self.entrywise)
        typing.arrays = arrays
        typing.signatures = {fact.args[0]: (fact.args[1], fact.args[2]) for fact in self.formulas if fact.op == "maps"}
        # Declarations come first, since the shape of a product is read from what is known of its factors.
        typed = {
            part: typing.term(part)
            for part in sorted(self.formulas, key=lambda part: (not _is_declaration(part), part.op == "sim"))
        }
        finished = [_with_entries(typed[part], typing, {}) for part in self.formulas[: self.count]]
        shapes = {key: typing.final(size) for key, size in typing.shapes.items()}
        shrunk = {key for key, size in shapes.items() if size == SCALAR and chosen.get(key, "scalar") != "scalar"}
        shrunk -= kinds.lenient | {key for key in choice if choice[key] == "matrix"}
        # Arrays must not shrink to 1 x 1 so that e^A makes sense. One vector among numbers may go entry by entry.
        is_lone = [chosen[key] for key in shrunk] == ["vector"] and set(shapes.values()) == {SCALAR}
        is_entrywise = self.formulas[0].ops.isdisjoint(_OPERATORS)
        if shrunk and not (is_lone and is_entrywise and shrunk <= kinds.declared):
            raise Mismatch
        if not is_entrywise and any(part.op == "ones" and typing.of(part) == SCALAR for part in finished[0].walk()):
            raise Mismatch
        if any(map(typing.is_scalar, self.primed)):
            raise Mismatch
        undeclared = {size.columns for key, size in shapes.items() if key not in kinds.declared}
        narrow = {size for size in undeclared if is_anonymous(size)} - {size.rows for size in shapes.values()}
        claim, *facts = map(typing.resolved, finished)
        declared = frozenset(kinds.sorted)
        return Reading(claim, tuple(facts), tuple(typing.merged), frozenset(narrow), declared, (), typing, self.named)


_attempt, _kinds = memo(_Attempt), memo(Kinds)


def _primed(node: Node) -> list[Node]:
    """The names with a prime. Nobody transposes one that stands for a number: there b' is another number."""
    parts = list(subterms(node)) if "prime" in node.ops else []
    derivatives = {part.args[0] for part in parts if part.op == "call"}
    primed = (part.args[0] for part in parts if part.op == "prime" and part not in derivatives)
    return [name for name in primed if name.op in ("sym", "index")]


def _namesakes(formulas: Facts) -> Facts:
    """If x' is no transpose, it is another thing of the shape of x."""
    primed = {part.args[0]: part for part in subterms(*formulas) if part.op == "prime"}
    declared = {fact.args[0] for fact in formulas[1:] if fact.op == "in"}
    return tuple(
        make("in", primed[fact.args[0]], fact.args[1])
        for fact in formulas[1:]
        if fact.op == "in" and fact.args[0] in primed and primed[fact.args[0]] not in declared
        if sizes(fact.args[1]) or fact.args[1].name in ("vector", "matrix")
    )


def _spelled_out(node: Node, named: bool) -> Node:
    """With each prime as a transpose or as part of a name, and a subscript on any term as an index."""
    return node if node.ops.isdisjoint(("prime", "opaque", "gradient")) else _respelled(node, named)


@memo
def _respelled(node: Node, named: bool) -> Node:
    if node.op == "call" and node.args[0].op == "prime":
        return node
    if node.op == "opaque" and node.name in ("#1_{#2}", "#1_{#2, #3}"):
        node = make("index", *node.args)
    if node.op == "gradient" and len(node.args) == 1 and node.body.op == "gradient":
        node = make("gradient", *node.args, *node.body.args[1:])
    if node.op != "prime":
        return node.map(lambda arg: _spelled_out(arg, named))
    inner = _spelled_out(node.args[0], named)
    if not named or inner.op not in NAMES:
        return make("transpose", inner)
    if inner.op == "sym":
        return sym(f"{inner.name}'")
    return inner.with_args([sym(f"{inner.args[0].name}'"), *inner.args[1:]])


def _with_entries(node: Node, typing: Typing, ranges: dict[Node, Node]) -> Node:
    """A scalar x_i is an entry of the vector x, if there is one, and a sum over entries tells its length."""
    if "index" not in node.ops and "entry" not in node.ops:
        return node
    if node.op == "sum":
        ranges = {**ranges, node.variable: node.args[3]}
    name = node.args[0] if node.op == "block" else node
    if name.op == "index" and not name.name and typing.of(node) == SCALAR:
        written = typing.shapes.get(typing.family(name.args[0]), SCALAR)
        size, places = typing.final(written), name.args[1:]
        if size.columns != ONE and len(places) == 1 and places[0].value in range(11, 100):
            places = num(places[0].value // 10), num(places[0].value % 10)
        if size.rows != ONE and len(places) == 1 + (size.columns != ONE) and ZERO not in places:
            node = make("entry", make("block", name.args[0], *written), *places)
    if node.op == "entry":
        for i, size_there in zip(node.args[1:], shape(node.args[0]), strict=False):
            if i in ranges and is_anonymous(typing.size(size_there)):
                typing.unify(size_there, ranges[i])
    if node.op == "index" or (node.op == "block" and name.op in NAMES):
        return node
    return node.map(lambda arg: _with_entries(arg, typing, ranges))
