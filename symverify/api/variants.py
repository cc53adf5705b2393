"""Drawing the constants of an exercise, and putting them into its formulas."""

from collections.abc import Iterable, Mapping, Sequence, Set
from hashlib import sha256
from itertools import islice, product
from math import prod

from symverify.core.algebra import canonical
from symverify.core.parts import free_in
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import DERIVATIVES, ONE, OPERATIONS, ZERO, Node, all_of, make, substitute

MOST_COMBINATIONS = 100_000


def choices_in(values: object) -> list[object]:
    """A set is refused, since its order may change from run to run."""
    if not isinstance(values, Iterable) or isinstance(values, str | Set):
        raise InputError("the choices for a constant are a list or a range")
    return list(islice(values, MOST_COMBINATIONS + 1))


def drawn(choices: Mapping[Node, Sequence[Node]], constraints: Sequence[Node], seed: int, salt: str) -> tuple[int, ...]:
    """For each constant, the position of its value among its choices.

    The combinations that meet the constraints are put in a fixed order that looks random, and the seed counts along
    it. So consecutive seeds give different variants until all are used, on every machine and version of Python.
    """
    from symverify.numeric.evaluate import holds

    if not 0 < prod(map(len, choices.values())) <= MOST_COMBINATIONS:
        raise InputError(f"each constant needs a choice, and there may be {MOST_COMBINATIONS:,} combinations at most")
    if strays := free_in(substitute(all_of(constraints), dict.fromkeys(choices, ONE))):
        stray = min(map(plain, strays))
        raise InputError(f"a constraint may speak only of the constants that are drawn, and {stray} is not one")
    combinations = product(*(range(len(values)) for values in choices.values()))
    allowed = []
    for picks in sorted(combinations, key=lambda picks: sha256(f"{salt} {picks}".encode(errors="replace")).digest()):
        values = {name: choices[name][pick] for name, pick in zip(choices, picks, strict=True)}
        if holds(substitute(all_of(constraints), values)):
            allowed.append(picks)
            if len(allowed) > seed:
                break
    if not allowed:
        raise InputError("no combination of the choices meets the constraints")
    return allowed[seed % len(allowed)]


def with_values(node: Node, values: Mapping[Node, Node]) -> Node:
    """The formula as its author would have typed it with these numbers: `a x^{a - 1}` is `2x` for a = 2."""
    if node in values:
        return values[node]
    if node.free.isdisjoint(values):
        return node
    if node.op == "index" and node.args[0] in values:
        return node.with_args((node.args[0], *(with_values(part, values) for part in node.args[1:])))
    if node.op == "call" and node.args[0] in values and len(node.args) == 2:
        return with_values(make("mul", *node.args), values)
    if node.op in DERIVATIVES and not values.keys().isdisjoint(node.args[1:]):
        raise InputError(f"{plain(node.variable)} is drawn as a constant, so nothing can be differentiated in it")
    inner = {name: value for name, value in values.items() if name not in node.bound}
    parts = [with_values(part, inner if node.binds_in(i) else values) for i, part in enumerate(node.args)]
    return _tidied(node.with_args(parts))


def _tidied(node: Node) -> Node:
    """Arithmetic on whole numbers and fractions is done. Decimals stay as they were typed."""
    if node.op not in OPERATIONS:
        return node
    if _is_exact(node) and node.op != "pow":
        return canonical(node)
    if node.op in ("pow", "div"):
        return node.args[0] if node.args[1] == ONE else node
    if node.op == "neg":
        return node.args[0].args[0] if node.args[0].op == "neg" else node
    numbers = [part for part in node.args if _is_exact(part)]
    others = [part for part in node.args if not _is_exact(part)]
    if not numbers or not others:
        return node
    number = canonical(make(node.op, *numbers))
    if number == (ONE if node.op == "mul" else ZERO):
        return node.with_args(others) if others[1:] else others[0]
    in_front = node.op == "mul" or _is_exact(node.args[0])
    return Node(node.op, (number, *others) if in_front else (*others, number))


def _is_exact(node: Node) -> bool:
    plain_numbers = node.ops <= {"num", "add", "neg", "mul", "div"} and all("." not in n.style for n in node.walk())
    return plain_numbers and canonical(node).op == "num" and not any(map(_divides_by_zero, node.walk()))


def _divides_by_zero(node: Node) -> bool:
    return node.op == "div" and canonical(node.args[1]) == ZERO
