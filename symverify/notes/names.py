"""Which terms are names, so that an equation can define them, and what a formula is about."""

import re

from symverify.core.parts import INDEX_LETTERS
from symverify.syntax.tree import BINDERS, COMPARISONS, EXTREMA, ONE, ZERO, Facts, Node, sym

MOMENTS = frozenset({"E", "Var", "Cov", "Corr"})
PROBABILITY_OPERATORS = MOMENTS | {"P"}
# The operators that a step works out. An equation that starts with one is seldom there to be solved.
EVALUATED = MOMENTS | (BINDERS - {"forall", "exists", "setof"}) | {"P", "derivative", "gradient", "trace", "det"}
FOREIGN = frozenset({"opaque", "text", "dots"})
MATRIX_OPERATORS = frozenset({"transpose", "trace", "det", "rank", "diag", "norm", "inner", "matrix", "gradient"})
DECLARING = frozenset({"sim", "in", "notin", "subset", "indep", "maps", "iid", "property", "and"})
IDENTITIES = frozenset({sym("I"), sym("\\mathbf{I}")})
_DECORATED = re.compile(r"\\(?:wide)?(?:hat|tilde)\{(.+)\}|(.+?)(?:\^\*|_\*|_\\star|[_^]\\text\{\w+\})")
_CONSTANT_ARRAYS = frozenset({sym("\\mathbf{0}"), sym("\\mathbf{1}")})


def head(node: Node) -> Node:
    """The symbol under the subscripts, primes, arguments and powers."""
    while node.op in ("index", "call", "prime", "pow"):
        node = node.args[0]
    return node


def family(name: Node) -> Node:
    """One name for x_i, x_j and x_3."""
    return name.with_args([name.args[0], *[sym("i")] * (len(name.args) - 1)]) if name.op == "index" else name


def is_variable(node: Node) -> bool:
    """Such as x, x_i, x' and \\hat f_{m_n}."""
    if node.op in ("index", "prime"):
        return is_variable(node.args[0]) and all(a.op in ("num", "text") or is_variable(a) for a in node.args[1:])
    return node.op == "sym"


def is_quantity(node: Node) -> bool:
    """A variable, or one such as \\sigma^2 that goes by its square."""
    return is_variable(node.args[0] if node.op == "pow" and node.args[1].value == 2 else node)


def is_initial(node: Node) -> bool:
    """Such as x_0, from which a recurrence may start."""
    return node.op == "index" and node.args[1] in (ZERO, ONE)


def is_signature(node: Node) -> bool:
    """Such as f(x, y)."""
    parameters = node.args[1:]
    return (
        node.op == "call"
        and is_variable(node.args[0])
        and node.args[0].op != "prime"
        and all(map(is_variable, parameters))
        and len(set(parameters)) == len(parameters)
    )


def name_of(node: Node) -> Node:
    """What a definition with this left side defines: f for f(x), and \\sigma for \\sigma^2."""
    return node.args[0] if is_signature(node) or (node.op == "pow" and is_quantity(node)) else node


def members(node: Node) -> tuple[Node, ...]:
    """The variables of a list, with x_i standing for x_1, ..., x_n. Empty if it is no list of variables."""
    if is_quantity(node):
        return (node,)
    parts = tuple(part for part in node.args if part.op != "dots") if node.op == "tuple" else ()
    if not all(map(is_quantity, parts)):
        return ()
    if len(parts) == len(node.args):
        return parts
    first = parts[0] if parts else node
    return (first.with_args([first.args[0], sym("i")]),) if first.op == "index" else ()


def is_capital(name: Node) -> bool:
    return head(name).name.rpartition("{")[2][:1].isupper()


def unbarred(symbol: Node) -> Node:
    """The x of \\bar{x}."""
    return sym(symbol.name[5:-1]) if symbol.name.startswith("\\bar{") and symbol.name.endswith("}") else symbol


def undecorated(name: Node) -> Node:
    r"""The x of \hat{x} and x^*."""
    found = _DECORATED.fullmatch(head(name).name)
    return sym(found[1] or found[2]) if found else head(name)


def symbols(node: Node) -> frozenset[Node]:
    """The free symbols, but for those that only label another, as n does in D_n."""
    if "index" not in node.ops:
        return node.free - _CONSTANT_ARRAYS
    if node.op == "index":
        return symbols(node.args[0]) | (node.free & INDEX_LETTERS)
    return node.free & frozenset().union(*map(symbols, node.args))


def contains(node: Node, part: Node) -> bool:
    return part.free <= node.free and any(each == part for each in node.walk())


def mentions(node: Node, name: Node) -> bool:
    """Whether the name occurs in its own right: x does not in x_i."""
    return node == name or (node.op != "index" and name.free <= node.free and any(mentions(a, name) for a in node.args))


def is_abstract(node: Node) -> bool:
    """Whether it takes an extremum of an unknown function."""
    return not node.ops.isdisjoint(EXTREMA) and "call" in node.ops


def is_closed(node: Node) -> bool:
    return node.free <= _CONSTANT_ARRAYS and node.ops.isdisjoint(FOREIGN)


def arrays(claim: Node, facts: Facts) -> set[Node]:
    """The symbols that are declared, set in bold or used as vectors or matrices."""
    declared = {
        head(fact.args[0])
        for fact in facts
        if fact.op == "in"
        and (fact.args[1].op == "pow" or (fact.args[1].op == "text" and fact.args[1].name != "scalar"))
    }
    operands = [part.args[0] for part in claim.walk() if part.op in MATRIX_OPERATORS - {"matrix"}]
    used = {s for operand in operands for s in symbols(_without_entries(operand))}
    return (declared | used | {s for s in claim.free if "\\mathbf" in s.name}) & claim.free


def _without_entries(term: Node) -> Node:
    return ONE if term.op == "matrix" else term.map(_without_entries) if "matrix" in term.ops else term


def variables(node: Node) -> list[Node]:
    """The free variables, each with its subscripts. Functions and labels are left out."""
    found: list[Node] = []

    def visit(part: Node) -> None:
        if is_variable(part):
            found.append(part)
        else:
            for arg in part.args[1:] if part.op in ("call", "index") else part.args:
                visit(arg)

    visit(node)
    return [x for x in dict.fromkeys(found) if head(x) in node.free]


def moment_of(term: Node) -> tuple[Node, int] | None:
    """The variable and the order of E[X], Var(X), E[(X - m)^4], E[Y | X] and the like."""
    if term.op not in MOMENTS or not term.args:
        return None
    inside, order = term.args[0], 1 if term.op == "E" else 2
    inside = inside.args[0] if inside.op == "given" else inside
    if term.op == "E" and inside.op == "pow" and inside.args[1].op == "num":
        inside, order = inside.args[0], int(inside.args[1].value)
        inside = inside.args[0] if inside.op in ("add", "abs") and order > 2 else inside
    return (inside, order) if is_variable(inside) else None


def bounded(link: Node) -> Node | None:
    """The variable in x > 0, 0 < |x| and x = a + b."""
    for side, other in (link.args, link.args[::-1]):
        found = members(side.args[0] if side.op == "abs" else side)
        if found and not mentions(other, name_of(found[0])) and (side is link.args[0] or is_closed(other)):
            return found[0]
    return None


def is_plain(link: Node) -> bool:
    """Whether this only names something or gives its range, as x = 2, x > 0 and X ~ N(0, 1) do."""
    if link.op == "define" or (link.op == "eq" and is_signature(link.args[0]) and not is_closed(link.args[1])):
        return True
    return link.op in DECLARING or (link.op in COMPARISONS and bounded(link) is not None)


def is_derivative(term: Node) -> bool:
    """Whether it is a first derivative at a variable point."""
    if term.op == "call" and term.args[0].op == "prime":
        return is_signature(term.with_args([term.args[0].args[0], *term.args[1:]]))
    return term.op in ("derivative", "gradient") and term.args[0].op != "derivative"
