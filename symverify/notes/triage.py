"""Claims that no method could decide from their context. Most steps of real notes are such, and cost nothing here."""

from collections import Counter
from collections.abc import Iterator

from symverify.core.parts import free_in
from symverify.engine.printed import printed
from symverify.notes.names import CHANCE, EVALUATED, head, is_variable
from symverify.notes.tasks import Snapshot
from symverify.syntax.printer import plain
from symverify.syntax.tree import BINDERS, COMPARISONS, ONE, ZERO, Node, make, substitute, sym

_ADDITIVE = frozenset({"sum", "product", "integral", "sum_over", "product_over", "integral_over"})
_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_ABSORBING = BINDERS | {"order", "piecewise", "rank"}


def hopeless(claim: Node, context: Snapshot) -> str:
    """Why it is not worth asking, or an empty string."""
    if claim.op == "approx" and not any(map(printed, claim.args)) and claim.free:
        return "an approximation with no stated precision"
    if claim.op not in COMPARISONS and claim.op != "approx":
        return "only equations and inequalities are checked without a directive"
    if "order" in claim.ops and claim.free != {sym("n")}:
        return "it is not said which variable grows"
    for x, kind in (fact.args for fact in context.natures if fact.op == "in"):
        if reason := _against_nature(claim, x, kind.name, context):
            return f"{plain(x)} is {kind.name}, {reason}"
    telling = (*context.declared, *context.stated, *context.rewrites, *context.values, *context.presumed)
    if claim.op in ("eq", "approx"):
        telling = tuple(fact for fact in telling if fact.op not in ("lt", "le", "gt", "ge", "ne", "constant"))
    explained = frozenset().union(*(fact.free for fact in telling))
    chances = [[part for part in side.walk() if part.op == "P"] for side in claim.args]
    if (
        not all(chances)
        and any(chances)
        and claim.op in ("eq", "approx")
        and not any(f.op in ("sim", "eq", "define") for f in telling)
    ):
        return f"nothing is known about {plain(max(chances, key=len)[0])}"
    counts = Counter(part for part in claim.walk() if part.op == "sym")
    for part in _exposed(claim, unknown_only=claim.op not in ("eq", "approx")):
        if part.op in ("opaque", "text"):
            lone = not any(part in fact.walk() for fact in context.rewrites) and not _on_both_sides(part, claim)
        else:
            lone = counts[head(part)] == 1 and head(part) in claim.free and head(part) not in explained
            lone = lone and not head(part).name.startswith(("\\bar", "I", "\\mathbf{I", "\\mathbf{1"))
        if lone:
            return f"nothing is known about {plain(part)}"
    return ""


def _against_nature(claim: Node, x: Node, kind: str, context: Snapshot) -> str:
    parts = list(claim.walk())
    if kind == "random":
        samples = [part for fact in context.stated for part in fact.walk() if part.op == "tuple" and "dots" in part.ops]
        if claim.ops & CHANCE and any(x in sample.args[-1].args[1:] for sample in samples):
            return "so it is no fixed sample size"
        is_known = any(fact.args and x in fact.args[0].free for fact in context.stated + context.declared)
        within = [part for part in parts if part.op in CHANCE and x in part.free]
        is_pulled_out = within and x in substitute(claim, dict.fromkeys(within, ZERO)).free
        laws = {head(fact.args[0]) for fact in context.stated if fact.op == "sim"} | free_in(*samples)
        is_beside_a_law = any(part.free & laws for part in within)
        return "but nothing is known about its law" if (is_pulled_out or is_beside_a_law) and not is_known else ""
    if kind == "a design matrix":
        is_square = any(make("in", x, Node("text", name=q)) in context.stated for q in ("square", "invertible"))
        inverted = (part.args[0] for part in parts if part.op == "pow" and part.args[1] == -ONE)
        return "which need not be square" if not is_square and {x, make("transpose", x)} & set(inverted) else ""
    is_operand = (kind == "complex" and x in claim.free) or any(
        part.op in _ARITHMETIC and x in part.args for part in parts
    )
    return "and only real numbers are calculated with" if is_operand else ""


def strays(claim: Node) -> frozenset[Node]:
    """The symbols that occur just once, in a place from which they cannot drop out."""
    counts = Counter(part for part in claim.walk() if part.op == "sym")
    return frozenset(x for x in map(head, _exposed(claim, unknown_only=False)) if counts[x] == 1) & claim.free


def _on_both_sides(part: Node, claim: Node) -> bool:
    return all(any(p.op == part.op and p.name == part.name for p in side.walk()) for side in claim.args)


def _exposed(node: Node, *, unknown_only: bool) -> Iterator[Node]:
    """The parts that cannot drop out of a term, as a constant does from a derivative or a variance."""
    if node.op in ("call", "opaque", "text"):
        yield node
    elif is_variable(node):
        if not unknown_only:
            yield node
    elif node.op in _ADDITIVE:
        yield from _exposed(node.args[0], unknown_only=True)
    elif node.op not in EVALUATED | _ABSORBING and not (node.op in ("mul", "pow") and ZERO in node.args):
        for arg in node.args:
            yield from _exposed(arg, unknown_only=unknown_only)
