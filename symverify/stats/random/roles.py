"""Which symbols are random.

A constant is a special random variable. So where a symbol could be either, a proof takes it to be random and a
counterexample takes it to be constant, and the verdict stands under both readings.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.stats.random.events import is_event, named_events
from symverify.stats.random.symbols import OPERATORS, family, has_operator, is_symbol, letter, operands, symbols
from symverify.syntax.tree import BINDERS, Facts, Node, conjuncts

_ESTIMATE = re.compile(r"\\(?:wide)?(?:hat|bar|tilde|overline)\b")
_DECORATION = re.compile(r"\\[a-z]+\{|\}|[_^].*")
_OFTEN_RANDOM = frozenset({"x", "y", "z", "u", "e", "epsilon", "varepsilon", "xi"})


class Roles(NamedTuple):
    """Families of symbols. All the others are constant."""

    random: frozenset[Node]
    doubtful: frozenset[Node]


@dataclass(slots=True)
class _Uses:
    """Where each family occurs. `bodies` has the families that stand directly under one E, Var, Cov or P."""

    stated: set[Node] = field(default_factory=set)
    fixed: set[Node] = field(default_factory=set)
    outside: set[Node] = field(default_factory=set)
    typed: set[Node] = field(default_factory=set)
    compared: set[Node] = field(default_factory=set)
    bodies: list[frozenset[Node]] = field(default_factory=list)
    subjects: list[frozenset[Node]] = field(default_factory=list)


def _families(*nodes: Node) -> frozenset[Node]:
    return frozenset(family(x) for node in nodes for x in symbols(node))


def _exposed(node: Node) -> frozenset[Node]:
    """The families that stand outside every operator."""
    if node.op in OPERATORS:
        return frozenset()
    if not has_operator(node):
        return _families(node)
    return frozenset().union(*map(_exposed, node.args)) - frozenset(node.bound)


def _bodies(node: Node, bound: frozenset[Node] = frozenset()) -> Iterator[frozenset[Node]]:
    if node.op in OPERATORS:
        for arg in operands(node)[0]:
            if _conditional_inside(arg):
                continue
            yield _exposed(arg) - bound
    for arg in node.args:
        if has_operator(arg):
            yield from _bodies(arg, bound.union(node.bound))


def _conditional_inside(node: Node) -> bool:
    return "given" in node.ops and not _exposed(node)


def _structure(node: Node, uses: _Uses) -> None:
    """What conditioning, differentiation and the limits of a sum say of their symbols."""
    if node.op == "given":
        uses.stated |= _families(*(item for item in node.args[1:] if not is_event(item)))
    elif node.op == "derivative":
        uses.fixed |= _families(node.args[1])
    elif node.op in BINDERS and len(node.args) == 4:
        uses.typed |= _families(*node.args[2:])
        uses.outside |= _families(*node.args[2:])


def _declaration(fact: Node, uses: _Uses) -> None:
    if fact.op == "forall":
        for part in conjuncts(fact.args[0]):
            _declaration(part, uses)
    elif fact.op in ("random", "indep", "iid"):
        uses.stated |= {family(x) for x in symbols(fact) if x.op != "call" or x in fact.args}
    elif fact.op == "sim":
        uses.stated |= _families(fact.args[0].args[0] if fact.args[0].op == "given" else fact.args[0])
        uses.outside |= _families(fact.args[1])
    elif fact.op == "constant":
        uses.fixed |= _families(fact)
    elif has_operator(fact):
        uses.outside |= _exposed(fact)
        uses.subjects += [body - _exposed(fact) for body in _bodies(fact)]
    elif fact.op == "in" and fact.args[1].op == "const":
        uses.typed |= _families(fact.args[0])
    else:
        uses.compared |= _families(fact)


def _uses(claim: Node, facts: Facts) -> _Uses:
    uses = _Uses(stated=set(named_events((claim, *facts))), outside=set(_exposed(claim)))
    for formula in (claim, *facts):
        uses.bodies += _bodies(formula)
        for node in formula.walk():
            _structure(node, uses)
    for fact in facts:
        _declaration(fact, uses)
    return uses


def _look(key: Node) -> int:
    """How much a name suggests randomness: 3 for X or an estimate, 2 for other capitals, 1 for x or epsilon."""
    name = letter(key)
    core = _DECORATION.sub("", name)
    if _ESTIMATE.match(name) or core in tuple("STUVWXYZ"):
        return 3
    return 2 if core[:1].isupper() else int(core in _OFTEN_RANDOM or key.op == "call")


def _role(key: Node, uses: _Uses, candidates: frozenset[Node]) -> str:
    """`candidates` are the families that anything, be it only their name, suggests are random."""
    look, outside, typed = _look(key), key in uses.outside, key in uses.typed
    declared = typed or (key in uses.compared and look < 2)
    bodies = [body & candidates - {key} for body in uses.bodies if key in body]
    alone = any(not others for others in bodies)
    if any(body == {key} or (look and body & candidates == {key}) for body in uses.subjects):
        return "random"
    if not bodies:
        return "doubtful" if look in (1, 3) and not (outside or declared) else "constant"
    if outside:
        return "doubtful" if (alone and look and not typed) or (look == 3 and (alone or not typed)) else "constant"
    if declared:
        return "doubtful" if look == 3 or (look and not any(map(_look_of, bodies))) else "constant"
    if look == 3 or (alone and look):
        return "random"
    return "doubtful" if look or alone else "constant"


def _look_of(keys: frozenset[Node]) -> bool:
    return any(_look(key) > 1 for key in keys)


def _applied_to_random(formulas: Facts, random: set[Node]) -> set[Node]:
    """The functions, such as g in E g(X), whose randomness all comes from their arguments."""
    calls = [node for formula in formulas for node in formula.walk() if node.op == "call" and is_symbol(node)]
    return {
        family(call)
        for call in calls
        if not _ESTIMATE.match(letter(call)) and not random.isdisjoint(_families(*call.args[1:]))
    }


def roles_of(claim: Node, facts: Facts) -> Roles:
    uses = _uses(claim, facts)
    keys = _families(claim, *facts).union(*uses.bodies) - uses.fixed - uses.stated
    found: dict[str, set[Node]] = {"random": set(uses.stated), "doubtful": set(), "constant": set()}
    settled = uses.outside | uses.typed
    likely = {key for key in keys if key.op != "call" and (_look(key) == 3 or (_look(key) and key not in settled))}
    keys -= _applied_to_random((claim, *facts), uses.stated | likely)
    candidates = frozenset(uses.stated | likely | {key for key in keys - settled if key.op == "call"})
    for key in keys:
        found[_role(key, uses, candidates)].add(key)
    return Roles(frozenset(found["random"]), frozenset(found["doubtful"]))
