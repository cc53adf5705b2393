"""Telling whether a formula is a known one, whatever its letters and layout, by its values at two fixed points."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import permutations
from zlib import crc32

from symverify.budget import memo, spend
from symverify.notes.rules.token_outline import letter_of
from symverify.syntax.letters import LETTERS
from symverify.syntax.tree import BINDERS, COMPARISONS, EULER, Node, make, num

POINTS = ((0.62, 0.37, 0.83, 0.46, 0.71, 0.28), (0.29, 0.74, 0.54, 0.93, 0.41, 0.66))
LARGEST = 60
# Arrays have one entry, counts need not be whole, and a relation is the distance between its sides.
_MEANINGS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt", "pow", "gamma")},
    **dict.fromkeys(("transpose", "prime", "det"), float),
    **dict.fromkeys(COMPARISONS, lambda a, b: abs(a - b)),
    "abs": abs,
    "norm": abs,
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "inner": lambda a, b: a * b,
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "factorial": lambda n: math.gamma(n + 1),
    "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
    "beta": lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
}


def _name(node: Node) -> str:
    """Of an operator, or of a word such as Bias. A letter has none."""
    if node.op not in ("sym", "index"):
        return node.op.removesuffix("_over")
    word = letter_of(node.name)
    return word.lower() if len(word) > 1 and word.isalpha() and word not in LETTERS else ""


def _operands(node: Node) -> tuple[Node, ...]:
    return node.args[:1] if node.op in BINDERS or node.op == "norm" else node.args


def variables(node: Node) -> list[Node]:
    return list(dict.fromkeys(x for arg in _operands(node) for x in variables(arg))) if _name(node) else [node]


@memo
def operators(node: Node) -> frozenset[str]:
    """What it has beside arithmetic."""
    names = {op.removesuffix("_over") for op in node.ops} | set(map(_name, node.free))
    return frozenset(names - _MEANINGS.keys() - {"", "sym", "index", "num", "const", "given"})


def value_of(node: Node, point: Mapping[Node, float]) -> float:
    """Any other operator is taken for an arbitrary function that goes by its name. nan where it fails."""
    if node in point or node.op in ("num", "const"):
        return point.get(node, {"pi": math.pi, "e": math.e}.get(node.name, float(node.value)))
    values = [value_of(arg, point) for arg in _operands(node)]
    try:
        if node.op in _MEANINGS:
            return _MEANINGS[node.op](*values)
        return 2 + math.sin(crc32(_name(node).encode()) % 60 + sum(v / place for place, v in enumerate(values, 2)))
    except (ArithmeticError, ValueError):
        return math.nan


def fingerprint(node: Node, letters: Sequence[Node]) -> str:
    """Empty if it cannot be worked out, or vanishes."""
    spend(2 * node.size)
    values = [value_of(node, dict(zip(letters, point, strict=False))) for point in POINTS]
    return " ".join(f"{v:.8g}" for v in values) if all(1e-12 < abs(v) < math.inf for v in values) else ""


def fingerprints(form: Node) -> set[str]:
    """One for each order of its letters."""
    return {fingerprint(form, order) for order in permutations(variables(form))} - {""}


def nearest(written: Node, forms: Container[str], *, rescaled: bool = True) -> Node | None:
    """The shortest formula that is one token from `written` and is one of the forms, unless `written` is.

    If letters may be `rescaled`, one that occurs once is left alone: it may stand for a square or a half.
    """
    letters, counts = variables(written), Counter(written.walk())
    if not (own := fingerprint(written, letters)) or own in forms:
        return None
    edits = _edits(written, letters, [[letter] for letter in letters if rescaled and counts[letter] == 1])
    # Where either the exponent of a density or its constant could be changed, the exponent says what was meant.
    repairs = (edit for edit in edits if fingerprint(edit, letters) in forms and not _is_special_case(written, edit))
    return min(repairs, key=lambda edit: (_exponentials(edit) != _exponentials(written), edit.size), default=None)


def _is_special_case(written: Node, edit: Node) -> bool:
    """A condition drops from a right side by independence, and a term such as y - x does not by mistake."""
    before, after = (sum(part.op == "given" for part in node.args[-1].walk()) for node in (written, edit))
    return after > before or any(part.op == "add" and -part.args[0] in part.args for part in edit.walk())


def _exponentials(node: Node) -> list[Node]:
    return [part for part in node.walk() if part.op == "exp" or part.args[:1] == (EULER,)]


def _edits(node: Node, letters: list[Node], fixed: list[list[Node]]) -> Iterator[Node]:
    """Of its parts, and not of the whole: a multiple of a known formula is seldom a slip."""
    for place, arg in enumerate(() if node in letters else _operands(node)):
        if (place or node.op != "call") and (operators(arg) or "add" in arg.ops or variables(arg) not in fixed):
            for edit in (*_slips(arg, letters), *_edits(arg, letters, fixed)):
                yield node.with_args([*node.args[:place], edit, *node.args[place + 1 :]])


def _slips(node: Node, letters: list[Node]) -> Iterator[Node]:
    """A sign, a square, a root, a 2 or a 1 too few or too many, one letter for another, or a slip of structure."""
    yield from _structural_slips(node, letters)
    if node.op in ("neg", "sqrt", "pow", "factorial", "log") or (node.op == "div" and node.args[1].op == "num"):
        yield node.args[0]
    if node.op == "mul" and not node.args[0].free:
        yield node.args[1] if len(node.args) == 2 else node.with_args(node.args[1:])
    yield from letters if node in letters else (num(1), num(2), -node) if node.op == "num" else ()
    if node.op != "num":
        yield from (-node, node**2, 2 * node, node / 2, node - 1, node + 1)
    if node.op != "exp":
        yield make("sqrt", node)


def _structural_slips(node: Node, letters: list[Node]) -> Iterator[Node]:
    """A condition that is missing, or a bracket that closes too late."""
    args = node.args
    if node.op in ("call", "P") and args[-1] in letters:
        pairs = (pair for other in letters for pair in ((args[-1], other), (other, args[-1])))
        yield from (node.with_args([*args[:-1], Node("given", pair)]) for pair in pairs)
    if node.op == "add" and len(args) == 2 and args[1].op == "neg" and (product := args[1].args[0]).op == "mul":
        yield make("mul", args[0] - product.args[0], *product.args[1:])
