"""What membership of a set says of a symbol's sort."""

import re

from symverify.core.algebra import canonical
from symverify.core.parts import NAMES, subterms
from symverify.elaboration.array_terms import DEFINITE, EITHER, INVERTIBLE, SEMIDEFINITE
from symverify.elaboration.symbols import family, is_symbol, stem
from symverify.syntax.tree import INFINITY, ONE, REALS, ZERO, Facts, Node, all_of, conjuncts, make, num

UNKNOWN = Node("text", name="unknown")
_ARRAY_WORDS = ("operator", UNKNOWN.name)
_HALF_LINE = make("interval", ZERO, INFINITY, name="[)")
_FONT = re.compile(r"\\[a-z]+\{|[{}_]")
# The square matrices with these properties and, if one is given, this determinant.
_MATRIX_SETS: dict[str, tuple[str, Node | None]] = {
    "GL": (INVERTIBLE, None),
    "SL": (INVERTIBLE, ONE),
    "SO": ("orthogonal", ONE),
    "Sym": ("symmetric", None),
    "S": ("symmetric", None),
    "S+": (SEMIDEFINITE, None),
    "S++": (DEFINITE, None),
}


def entry_range(space: Node) -> Node | None:
    """The set of numbers B, if the space is B^n or B^(n x d)."""
    if space.op == "max" and space.style == "+" and entry_range(space.args[0]) == REALS:
        return _HALF_LINE
    if space.op != "pow":
        return None
    base = space.args[0]
    if base.op == "opaque" and base.args == (REALS,):
        return {"#1_{+}": _HALF_LINE, "#1_{++}": make("interval", ZERO, INFINITY, name="()")}.get(base.name, UNKNOWN)
    return base if base.op in ("interval", "set") or (base.op == "const" and base.name[0].isupper()) else None


def sizes(space: Node) -> tuple[Node, ...]:
    """(n,) for R^n and (n, d) for [0, 1]^(n x d); nothing for any other set."""
    if space.op not in ("pow", "max") or entry_range(space) is None:
        return ()
    return _dimensions(space.args[1]) if space.op == "pow" else sizes(space.args[0])


def _dimensions(size: Node) -> tuple[Node, ...]:
    return tuple(map(canonical, size.args if size.op == "cartesian" or size.style == "times" else (size,)))


def arguments_of(domain: Node) -> tuple[Node, ...]:
    """The set for each argument of a function with this domain."""
    return tuple(x for part in domain.args for x in arguments_of(part)) if domain.op == "cartesian" else (domain,)


def is_set_of_numbers(space: Node) -> bool:
    if space.op in ("union", "intersection", "setminus"):
        return any(map(is_set_of_numbers, space.args))
    return space.op in ("const", "interval") or (space.op == "set" and "matrix" not in space.ops)


def with_spaces_spelt_out(claim: Node, facts: Facts) -> Facts:
    """A classical set of matrices becomes a shape and a property, and a member of an unknown set may be an array."""
    facts = tuple(_as_properties(fact) or fact for fact in facts)
    around = {fact.args[0]: fact.args[1] for fact in facts if fact.op == "subset" and sizes(fact.args[1])}
    facts += tuple(make("in", f.args[0], around[f.args[1]]) for f in facts if f.op == "in" and f.args[1] in around)
    declared = {fact.args[0] for fact in conjuncts(*facts) if fact.op == "in" and _is_known(fact.args[1])}
    products = [part for part in subterms(claim, *facts) if part.op == "mul"]
    added = []
    for fact in facts:
        if fact.op == "in" and is_symbol(x := fact.args[0]) and x not in declared and not _is_known(fact.args[1]):
            word = _possible_array(x, fact.args[1], products)
            added += [make("in", x, Node("text", name=word))] if word else []
    return (*facts, *dict.fromkeys(added))


def _is_known(space: Node) -> bool:
    if space.op == "text":
        return space.name not in _ARRAY_WORDS
    return is_set_of_numbers(space) or bool(sizes(space)) or space.op in ("argmin", "argmax", "setof")


def _possible_array(x: Node, space: Node, products: list[Node]) -> str:
    """Only a product can tell a number from an array. A small letter in a set that has just a name is a number."""
    own = [product for product in products if any(family(y) == family(x) for y in product.free | {*product.args})]
    if space.op == "text" or stem(x)[:1].isupper():
        return EITHER if own or space.op == "text" else ""
    is_dotted = any(product.style == "cdot" and all(arg.free for arg in product.args) for product in own)
    return "vector" if is_dotted and (space.op not in NAMES or stem(space) in ("Delta", "V", "B", "S")) else ""


def _as_properties(fact: Node) -> Node | None:
    if fact.op == "in" and (point := fact.args[0]).op == "tuple" and point.style != "list":
        among = entry_range(fact.args[1])
        is_pair = among and sizes(fact.args[1]) == (num(len(point.args)),) and all(map(is_symbol, point.args))
        return all_of(make("in", x, among) for x in point.args) if among and is_pair else None
    if fact.op != "in" or not is_symbol(x := fact.args[0]):
        return None
    word, size = _spelling(fact.args[1])
    # S^d is also the sphere, and a plain S is any set.
    if (
        word not in _MATRIX_SETS
        or size is None
        or (word == "S" and not ("\\" in repr(fact.args[1]) and stem(x).isupper()))
    ):
        return None
    quality, determinant = _MATRIX_SETS[word]
    square = make("pow", REALS, make("cartesian", size, size))
    fixed = [] if determinant is None else [make("eq", make("det", x), determinant)]
    return all_of([make("in", x, square), make("in", x, Node("text", name=quality)), *fixed])


def _spelling(space: Node) -> tuple[str, Node | None]:
    """The letters of GL(n), GL_n(R), SO(3) or S_+^d, however they were grouped, and the size."""
    op, args = space.op, space.args
    if op == "mul" and len(args) == 2 and args[0].op == "sym":
        word, size = _spelling(args[1])
        return args[0].name + word, size
    if op == "order":
        return space.name, args[0]
    if op == "call" and args[-1] == REALS:
        return _spelling(args[0] if len(args) == 2 else space.with_args(args[:-1]))
    if op in ("call", "index", "pow") and len(args) == 2:
        signs = [part for part in args[0].walk() if part.op in ("sym", "text")]
        return "".join(_FONT.sub("", part.name) for part in signs), args[1]
    return "", None


def is_cardinal(term: Node) -> bool:
    """Whether it has the name of an infinite size in it."""
    return any(x.name.startswith(("aleph", "beth", r"\mathfrak{c}")) for x in term.free)
