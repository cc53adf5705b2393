"""Taking terms and formulas apart and putting them together, as they are written: nothing is simplified."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from symverify.syntax.tree import (
    BINDERS,
    FUNCTIONS,
    INTEGERS,
    ONE,
    OPERATIONS,
    TRUE,
    ZERO,
    Facts,
    Node,
    Term,
    all_of,
    make,
    sym,
)

# The operators of an explicit real term.
ARITHMETIC = frozenset({*OPERATIONS, *FUNCTIONS, "num", "sym", "const"})
# A symbol, with or without subscripts.
NAMES = ("sym", "index")
# The sign of an inequality whose sides change places.
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
# The comparison with 0 that says a term has this sign.
OF_SIGN = {1: "gt", -1: "lt", 0: "eq"}
# As a free subscript, one of these letters runs over a whole sequence.
INDEX_LETTERS = frozenset(map(sym, "ijklt"))


def subterms(*nodes: Node) -> Iterator[Node]:
    return (part for node in nodes for part in node.walk())


def outermost(node: Node, ops: Collection[str]) -> Iterator[Node]:
    """The subterms with one of these operators that lie inside no other."""
    if node.op in ops:
        yield node
    elif not node.ops.isdisjoint(ops):
        for arg in node.args:
            yield from outermost(arg, ops)


def free_in(*nodes: Node) -> frozenset[Node]:
    return frozenset().union(*[node.free for node in nodes])


def bound_in(*nodes: Node) -> frozenset[Node]:
    binders = [part for node in nodes for part in outermost(node, BINDERS)]
    return frozenset().union(*[bound_in(*part.args).union(part.bound) for part in binders])


def replaced(node: Node, values: Mapping[Node, Node]) -> Node:
    """Unlike `substitute`, it takes no notice of what is bound."""
    return values.get(node) or node.map(lambda arg: replaced(arg, values))


def branches_of(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each value of a piecewise, with its condition."""
    return zip(node.args[::2], node.args[1::2], strict=True)


def piecewise(branches: Iterable[tuple[Term, Node]]) -> Node:
    return make("piecewise", *[part for branch in branches for part in branch])


def by_branches(branches: Sequence[tuple[Node, Node]]) -> Node:
    """For conditions that cover every case: the last is left unsaid, and a single branch is just its value."""
    *others, (last, _) = branches
    return piecewise([*others, (last, TRUE)]) if others else last


def summed(terms: Sequence[Node]) -> Node:
    """In this order. A single term stands for itself, and none for 0."""
    return make("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def multiplied(factors: Sequence[Node]) -> Node:
    """In this order. A single factor stands for itself, and none for 1."""
    return make("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def coordinates(point: Node) -> tuple[Node, ...]:
    return point.args if point.op == "tuple" else (point,)


def bundled(point: Sequence[Node]) -> Node:
    """A bare value for one coordinate, and a tuple for several."""
    return point[0] if len(point) == 1 else make("tuple", *point)


def sole_member(value: Node) -> Node:
    """A set of one point as that point, and anything else as it is."""
    return value.args[0] if value.op == "set" and len(value.args) == 1 else value


def before_bar(node: Node) -> Node:
    """X, of X | Y or of X itself."""
    return node.args[0] if node.op == "given" else node


def disjuncts(formula: Node) -> Facts:
    return formula.args if formula.op == "or" else (formula,)


def listed_values(formula: Node, x: Node) -> list[Node]:
    """a and b, if the formula is x = a or x = b."""
    cases = disjuncts(formula)
    return [case.args[1] for case in cases] if all(case.op == "eq" and case.args[0] == x for case in cases) else []


def ascending(comparison: Node) -> tuple[Node, ...]:
    """The smaller side, and then the larger."""
    return comparison.args if comparison.op in ("lt", "le") else comparison.args[::-1]


def made_strict(formula: Node) -> Node:
    """With < for <= and > for >=. Any other formula stays."""
    return Node({"le": "lt", "ge": "gt"}.get(formula.op, formula.op), formula.args, formula.name)


def made_weak(formula: Node) -> Node:
    """With <= for < and >= for >. Any other formula stays."""
    return Node({"lt": "le", "gt": "ge"}.get(formula.op, formula.op), formula.args, formula.name)


def chained(*links: Node) -> Node:
    """Relations to be shown as a = b <= c."""
    return links[0] if len(links) == 1 else Node("and", links, style="chain")


def equations(pairs: Iterable[tuple[Node, Node]]) -> Node:
    return all_of(make("eq", *pair) for pair in pairs)


def counting(*sizes: Node) -> Facts:
    """That each is a positive integer."""
    return tuple(fact for n in sizes for fact in (make("in", n, INTEGERS), make("ge", n, 1)))


def in_range(k: Node, low: Term, high: Term) -> Facts:
    """That k is an integer from low to high."""
    return make("in", k, INTEGERS), make("ge", k, low), make("le", k, high)


def equalities(*sides: Node) -> Node:
    """A chain, without the sides that repeat the one before."""
    links = tuple(make("eq", left, right) for left, right in pairwise(sides) if left != right)
    return chained(*links) if links[1:] else make("eq", sides[0], sides[-1])
