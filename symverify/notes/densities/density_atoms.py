"""A joint density as an atom. Each conditional density is a quotient of two, so Bayes' rule is algebra.

The atom is a call whose name lists its slots. A slot is one variable of the law, or one parameter. Its arguments are
the subscripts of the variable, and last its value.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from symverify.budget import spend
from symverify.syntax.tree import MINUS_ONE, ONE, TRUE, Facts, Node, make, num, ordered, sym

_MARK = "^{joint;"
PARAMETER = "#"


class Slot(NamedTuple):
    """`key` names the variable. That of an event starts with a bracket, and an event has no value to sum over."""

    key: str
    args: Facts


def joint(law: str, slots: Iterable[Slot]) -> Node:
    own = sorted(set(slots), key=lambda slot: (slot.key, [x.key for x in slot.args]))
    if all(slot.key.startswith(PARAMETER) for slot in own):
        return ONE
    # With a backslash, the name would take on the fonts of the variables.
    keys = ";".join(f"{slot.key.replace(';', ',')}:{len(slot.args)}" for slot in own).replace("\\", "/")
    return make("call", sym(f"{law}{_MARK}{keys}}}"), *(x for slot in own for x in slot.args))


def is_joint(node: Node) -> bool:
    return node.op == "call" and _MARK in node.args[0].name


def _taken_apart(atom: Node) -> tuple[str, list[Slot]]:
    law, _, keys = atom.args[0].name[:-1].partition(_MARK)
    slots, args = [], atom.args[1:]
    for entry in keys.split(";"):
        key, _, count = entry.rpartition(":")
        slots.append(Slot(key, args[: int(count)]))
        args = args[int(count) :]
    return law, slots


def _marginal(atom: Node, x: Node) -> Node | None:
    """Its total over all values of x, if that is the value of one variable and stands nowhere else."""
    law, slots = _taken_apart(atom)
    having = [slot for slot in slots if any(x in arg.free for arg in slot.args)]
    if len(having) != 1 or having[0].key[0] in ("(", PARAMETER):
        return None
    *subscripts, value = having[0].args
    is_value = x == value and not any(x in i.free for i in subscripts)
    return joint(law, (slot for slot in slots if slot is not having[0])) if is_value else None


class _Term(NamedTuple):
    """A product of powers of joint densities, and of other factors in their order, each with the power 1 or -1."""

    joints: Counter[Node]
    others: tuple[tuple[Node, int], ...] = ()

    def times(self, other: "_Term", sign: int = 1) -> "_Term":
        joints = Counter({x: self.joints[x] + sign * other.joints[x] for x in (*self.joints, *other.joints)})
        kept = Counter({x: count for x, count in joints.items() if count})
        return _Term(kept, (*self.others, *((x, sign * count) for x, count in other.others)))

    @property
    def node(self) -> Node:
        powers = (*((x, self.joints[x]) for x in ordered(self.joints)), *self.others)
        found = [x if count == 1 else 1 / x if count == -1 else x**count for x, count in powers]
        return make("mul", *found) if len(found) > 1 else found[0] if found else ONE


def _factor(node: Node) -> _Term:
    return _Term(Counter([node])) if is_joint(node) else _Term(Counter(), ((node, 1),) * (node != ONE))


def _terms(node: Node) -> list[_Term]:
    """Multiplied out, with the logarithm of a quotient of densities as a difference."""
    spend(10)
    op, args = node.op, node.args
    if op == "add":
        return [term for arg in args for term in _terms(arg)]
    if op in ("neg", "mul"):
        found = [_factor(MINUS_ONE if op == "neg" else ONE)]
        for arg in args:
            found = [a.times(b) for a, b in product(found, _terms(arg))]
            spend(10 * len(found))
        return found
    if op == "div":
        below = _terms(args[1])
        return [term.times(below[0] if len(below) == 1 else _factor(args[1]), -1) for term in _terms(args[0])]
    if op == "log" and len(inside := _terms(args[0])) == 1 and any(map(is_joint, args[0].walk())):
        joints, others = inside[0]
        powers = [*joints.items(), *([(_Term(Counter(), others).node, 1)] if others else [])]
        signs = {count: _factor(num(count)) for _, count in powers}
        return [signs[count].times(_factor(node.with_args([x, *args[1:]]))) for x, count in powers]
    return [_factor(node)]


def _is_total(node: Node) -> bool:
    return node.op in ("sum_over", "integral_over") and node.args[2] == TRUE and node.args[1].op == "sym"


def _summed(terms: list[Node]) -> Node:
    return make("add", *terms) if len(terms) > 1 else terms[0] if terms else ONE - ONE


def marginalized(node: Node) -> Node:
    """With the marginal in place of each total of a joint density over all values of one of its variables."""
    if not any(map(is_joint, node.walk())):
        return node
    if not _is_total(node):
        return node.map(marginalized)
    binders = {}
    while _is_total(node):
        binders[node.args[1]], node = node.op, node.args[0]
    return _summed([_total(term, binders) for term in _terms(marginalized(node))])


def _total(term: _Term, binders: dict[Node, str]) -> Node:
    for x in binders:
        moving = [atom for atom in term.joints if x in atom.free]
        is_alone = len(moving) == 1 and term.joints[moving[0]] == 1 and all(x not in y.free for y, _ in term.others)
        if is_alone and (marginal := _marginal(moving[0], x)) is not None:
            left = term.times(_factor(moving[0]), -1).times(_factor(marginal))
            return _total(left, {y: op for y, op in binders.items() if y != x})
    whole = term.node
    for x in reversed(ordered(binders)):
        whole = make(binders[x], whole, x, TRUE)
    return whole


def jensen(claim: Node) -> Iterator[Node]:
    """Jensen's inequality for the logarithms of densities that a marginalized claim averages with one density."""
    groups: dict[tuple[Node, Node], dict[Node, int]] = {}
    for term in _terms(claim.args[0] - claim.args[1]):
        totals = [x for x, count in term.others if _is_total(x) and count == 1]
        for own in _terms(totals[0].args[0]) if len(totals) == 1 else ():
            logs = [x for x, _ in own.others if x.op == "log" and len(x.args) == 1]
            signs = [x for x, _ in (*term.others, *own.others) if x.op == "num" and x.value < 0]
            if len(logs) == 1 and is_joint(logs[0].args[0]):
                key = totals[0].with_args([ONE, *totals[0].args[1:]]), _Term(own.joints).node
                groups.setdefault(key, {})[logs[0].args[0]] = (-1) ** len(signs)
    for ((binder, weight), powers), sign in product(groups.items(), (1, -1)):
        ratio = _Term(Counter({x: sign * count for x, count in powers.items()})).node
        bodies = (weight, weight * make("log", ratio), weight * ratio)
        mass, mean, bound = (marginalized(binder.with_args([body, *binder.args[1:]])) for body in bodies)
        if mass == ONE:
            yield make("le", mean, make("log", bound))


def as_exponentials(node: Node) -> Node:
    """With each atom as the exponential of itself, so that it is plainly positive. `as_written` undoes this."""
    return make("exp", node) if is_joint(node) else node.map(as_exponentials) if "call" in node.ops else node


def as_written(node: Node) -> Node:
    if node.op == "exp" and is_joint(node.args[0]):
        return _spelt(node.args[0])
    return make("log", _spelt(node)) if is_joint(node) else node.map(as_written)


def _spelt(atom: Node) -> Node:
    law, slots = _taken_apart(atom)
    values = [
        Node("text", name=slot.key[1:-1].replace("/", "\\")) if slot.key[0] == "(" else slot.args[-1] for slot in slots
    ]
    parameters = [value for value, slot in zip(values, slots, strict=True) if slot.key[0] == PARAMETER]
    head = make("index", sym(law), *parameters) if parameters else sym(law)
    return make("call", head, *(x for x, slot in zip(values, slots, strict=True) if slot.key[0] != PARAMETER))
