"""Normal terms as a person would write them."""

from collections.abc import Mapping

from symverify.core.algebra import leading_coefficient, negate
from symverify.core.parts import MIRRORED, bound_in
from symverify.elaboration import array_terms
from symverify.elaboration.symbols import OPERATORS, operator
from symverify.reasoning.monomials import COLUMN, MATRIX, ROW, atoms, is_function, kind, sides
from symverify.syntax.tree import COMPARISONS, INTEGERS, ZERO, Node, all_of, fresh, make, substitute, sym

_NORMS = {"2": (), "1": (make("add", 1).args[0],), "oo": (Node("const", name="oo"),)}
_MARKED = {"E": r"\mathbb{E}", "P": r"\mathbb{P}"}


def written(node: Node, marks: Mapping[str, Node] = {}) -> Node:
    """`marks` are the subscripts of the means. Variables that were opened are named by `with_letters`."""
    op = node.op
    if op in COMPARISONS and node.args[1] == ZERO and node.args[0].op in ("add", "mul"):
        large, small = (written(side, marks) for side in sides(node.args[0]))
        return (
            make(op, large, small)
            if (len(atoms(large)), large.size) > (len(atoms(small)), small.size)
            else make(MIRRORED.get(op, op), small, large)
        )
    if op == "E" and node.args[0].op == "holds":
        return written(make("P", *node.args[0].args, *node.args[1:]), marks)
    if op == "sup" and leading_coefficient(node.args[0]) < 0:
        return -written(make("inf", negate(node.args[0]), *node.args[1:]), marks)
    if op == "call" and node.args[0].op == "nabla":
        return make("gradient", written(make("call", *node.args[0].args, *node.args[1:]), marks))
    if node.bound and node.args[1].name.startswith("@"):
        letter = fresh("k" if node.args[2].op == "range" else "u", node)
        node = node.with_args([substitute(arg, {node.args[1]: letter}) for arg in node.args])
    return _spelt(node, tuple(written(arg, marks) for arg in node.args), marks) if node.args else _leaf(node)


def _leaf(node: Node) -> Node:
    return sym("I") if node.op == "identity" else node


def _spelt(node: Node, args: tuple[Node, ...], marks: Mapping[str, Node]) -> Node:
    op = node.op
    if op in ("array", "unread") and len(args) == 1:
        return args[0]
    if op in OPERATORS and args[-1].op == "scope":
        plain, mark = operator(op, *args[:-1], given=args[-1].args), marks.get(args[-1].name)
        places = ", ".join(f"#{i + 2}" for i in range(len(plain.args)))
        name = _MARKED.get(op, rf"\operatorname{{{op}}}") + rf"_{{#1}}\left[{places}\right]"
        return plain if mark is None else make("opaque", mark, *plain.args, name=name)
    if op in ("sum_over", "product_over", "integral_over") and node.args[2].op in ("range", "between"):
        return make(op.removesuffix("_over"), *args[:2], *(written(x, marks) for x in node.args[2].args[1:]))
    if op in ("range", "between"):
        whole = [make("in", args[0], INTEGERS)] if op == "range" else []
        return all_of([*whole, make("le", args[1], args[0]), make("le", args[0], args[2])])
    if op == "norm" and node.name in _NORMS:
        is_matrix = node.name == "2" and kind(node.args[0]) == MATRIX
        return make("norm", *args, *((sym("F"),) if is_matrix else _NORMS[node.name]))
    if op == "mul":
        # A scalar stands before the array that it multiplies.
        ranked = sorted(zip(node.args, args, strict=True), key=lambda pair: kind(pair[0]) in (COLUMN, ROW, MATRIX))
        return node.with_args(arg for _, arg in ranked)
    if op in ("word", "holds"):
        return Node("mul" if op == "word" else "indicator", args)
    if op in ("identity", "ones", "basis", "entry", "inverse", "half", "has", "grad", "provided", "opaque", "norm"):
        return array_terms.written(node.with_args(args))
    return args[0] if is_function(node) else node.with_args(args)


def with_letters(*nodes: Node) -> dict[Node, Node]:
    """Unused letters for the variables that were opened in these formulas."""
    opened = sorted({x.name for node in nodes for x in node.free | bound_in(node) if x.name[0] == "$"})
    letters: dict[Node, Node] = {}
    for name in opened:
        letters[sym(name)] = fresh("j", *nodes, *letters.values())
    return letters
