"""What a step may mean, other than what the parser made of it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from symverify.core.parts import free_in, subterms
from symverify.notes.names import arrays
from symverify.notes.tasks import Wording
from symverify.syntax import latex
from symverify.syntax.tree import EULER, ONE, TRUE, ZERO, Facts, Node, make, num, substitute, sym

_DELTA, _SIGMA, _D = sym("Delta"), sym("Sigma"), sym("d")
_DENSITIES = frozenset(map(sym, "pP"))
CONSTANT = sym("const")
TWIN = "_twin"  # ends the name of a second value of a variable
_MOST_READINGS = 8


class Rival(NamedTuple):
    """`formulas` are the claim and then its facts. `reading` completes "if ..."."""

    reading: str
    formulas: Facts


def up_to_constants(claim: Node, variables: Facts) -> Node:
    """`a ∝ b` and `a = b + const` as equations between two values of the variables, each of which gets a twin."""
    twins = {x: sym(x.name + TWIN) for x in variables if x in claim.free}
    if not twins or not (claim.op == "propto" or (claim.op == "eq" and CONSTANT in claim.free)):
        return claim
    left, right = claim.args
    other_left, other_right = (substitute(side, twins) for side in claim.args)
    if claim.op == "propto":
        return make("eq", left / other_left, right / other_right)
    return make("eq", left - other_left, right - other_right)


def variants(claim: Node, wording: Wording) -> Iterator[Node]:
    """What else the author may have meant. A step that holds as one of these is not flagged."""
    yield from islice(_reparsed(claim, wording), _MOST_READINGS)
    if "limit" in claim.ops:
        yield _from_the_right(claim)
    if "log" in claim.ops and wording.base is None and (claim.op in ("eq", "approx") or not claim.free):
        yield from (in_base(claim, base) for base in (num(2), num(10)))
    if "log" in claim.ops and wording.base == num(2) and claim.free:
        yield in_base(claim, EULER)


def _reparsed(claim: Node, wording: Wording) -> Iterator[Node]:
    notation = latex.Notation(frozenset(wording.functions), frozenset(wording.values))

    def link(notation: latex.Notation) -> tuple[Node | None, list[latex.Guess]]:
        statement = next((s for s in latex.read(wording.text, notation) if s.signs), None)
        return (statement.step(0), [g for side in statement.sides for g in side.guesses]) if statement else (None, [])

    first, guesses = link(notation)
    kinds = dict.fromkeys((guess.kind, guess.name) for guess in guesses if guess.kind != "base")
    groups = [[guess for guess in guesses if (guess.kind, guess.name) == kind] for kind in kinds]
    singles = [[guess] for alike in groups if len(alike) > 1 and not alike[0].name for guess in alike]
    for group in groups + singles:
        other = link(notation.overruling(*group))[0]
        if other is not None and other != first and other.op == claim.op:
            yield other


def _from_the_right(node: Node) -> Node:
    node = node.map(_from_the_right) if "limit" in node.ops else node
    is_two_sided = node.op == "limit" and node.args[2] == ZERO and not node.name
    return make("limit", *node.args, name="+") if is_two_sided else node


def in_base(node: Node, base: Node) -> Node:
    """With this base for each `\\log` that is written without one."""
    if "log" not in node.ops:
        return node
    node = node.map(lambda arg: in_base(arg, base))
    if node.op != "log" or node.style != "log" or len(node.args) > 1:
        return node
    return Node("log", node.args if base == EULER else (node.args[0], base), style="based")


def rivals(claim: Node, facts: Facts) -> Iterator[Rival]:
    """The readings of plain algebra under which a proof must hold too."""
    formulas = (claim, *facts)
    for sign, meaning in ((_DELTA, "Δ is a difference"), (_SIGMA, "Σ is a sum")):
        if sign in free_in(*formulas) and not arrays(claim, facts):
            for read in dict.fromkeys(tuple(_applied(f, sign, tight) for f in formulas) for tight in (False, True)):
                # A letter that also stands on its own is a number.
                if not any(sign in formula.free for formula in read):
                    yield Rival(meaning, read)
    if _SIGMA in claim.free and not arrays(claim, facts) and any(map(_may_be_determinant, claim.walk())):
        yield Rival("Σ is a matrix", (*formulas, make("in", _SIGMA, Node("text", name="square"))))
    if moving := _differentials(claim):
        sorts = (substitute(fact, moving) for fact in facts if fact.op == "in" and fact.args[0] in moving)
        yield Rival("d marks a differential", (*(_with_differentials(f, moving) for f in formulas), *sorts))
    if _overloads_density(claim, facts):
        yield Rival("each variable has a density of its own", (_by_argument(claim), *facts))


def _differentials(claim: Node) -> dict[Node, Node]:
    """A name for each dx, if d stands only before letters that also stand alone. With a number d, dx lies along x."""
    parts = list(claim.walk()) if _D in claim.free else []
    after = [x for part in parts if part.op == "mul" for d, x in pairwise(part.args) if d == _D and x.op == "sym"]
    if len(after) < max(2, parts.count(_D)) or all(parts.count(x) == after.count(x) for x in after):
        return {}
    return {x: sym(f"{x.name}^d") for x in after}


def _with_differentials(node: Node, names: dict[Node, Node]) -> Node:
    if _D not in node.free:
        return node
    node = node.map(lambda arg: _with_differentials(arg, names))
    factors = list(node.args) if node.op == "mul" else []
    for i in reversed(range(len(factors) - 1)):
        if factors[i] == _D and factors[i + 1] in names:
            factors[i : i + 2] = [names[factors[i + 1]]]
    return _product(factors) if factors else node


def _applied(node: Node, sign: Node, tight: bool) -> Node:
    """With the sign as a linear operator on what follows it. If it is `tight`, Δx^2 is the square of Δx."""
    if sign not in node.free:
        return node
    node = node.map(lambda arg: _applied(arg, sign, tight))
    if node.op != "mul":
        return node
    factors = [x for factor in node.args for x in _repeated(factor)]
    for i in reversed(range(len(factors) - 1)):
        if factors[i] == sign == _DELTA:
            x = factors[i + 1]
            is_power = tight and x.op == "pow"
            factors[i : i + 2] = [_linear(sign, x.args[0]) ** x.args[1] if is_power else _linear(sign, x)]
        elif sign == _SIGMA and _is_sigma(factors[i]):
            factors[i:] = [_linear(sign, _product(factors[i + 1 :]))]
    return _product(factors)


def _repeated(factor: Node) -> list[Node]:
    """A second difference is the difference of a difference."""
    is_power = factor.op == "pow" and factor.args[0] == _DELTA and factor.args[1].value in (2, 3, 4)
    return [_DELTA] * int(factor.args[1].value) if is_power else [factor]


def _is_sigma(node: Node) -> bool:
    return (node.args[0] if node.op == "index" else node) == _SIGMA


def _linear(sign: Node, body: Node) -> Node:
    if body.op in ("add", "neg"):
        return body.map(lambda term: _linear(sign, term))
    factors = body.args if body.op == "mul" else (body,)
    by_index = sign == _SIGMA and "index" in body.ops
    moving = [x for x in factors if ("index" in x.ops if by_index else x.free)]
    inside = make("call", sym(f"{sign.name}_of"), _product(moving or [ONE]))
    return _product([*(x for x in factors if x not in moving), inside])


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else make("mul", *factors)


def _may_be_determinant(node: Node) -> bool:
    return node.op == "abs" and _SIGMA in node.free and node.args[0] != _SIGMA and "index" not in node.ops


def _overloads_density(claim: Node, facts: Facts) -> bool:
    """Whether p(x) is summed over x and p(y) over y, and nothing says that they are one function."""
    if "call" not in claim.ops or any(fact.free & _DENSITIES for fact in facts):
        return False
    whole = [p for p in subterms(claim) if p.op in ("sum_over", "integral_over") and p.args[2] == TRUE]
    return len({p.args[1] for p in whole for q in p.walk() if _is_density(q) and q.args[1] == p.args[1]}) > 1


def _is_density(node: Node) -> bool:
    return node.op == "call" and len(node.args) == 2 and node.args[0] in _DENSITIES and node.args[1].op == "sym"


def _by_argument(node: Node) -> Node:
    if _is_density(node):
        return make("call", sym(f"{node.args[0].name}^{node.args[1].name}"), node.args[1])
    return node.map(_by_argument)
