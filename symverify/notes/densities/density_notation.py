"""The customary notation for densities, in which p(x), p(y | x) and f_X(t) are told apart by their arguments."""

from __future__ import annotations

from typing import NamedTuple

from symverify.core.named_laws import POINT, law_of
from symverify.core.parts import coordinates
from symverify.elaboration.symbols import is_symbol, letter, stem, subscripts
from symverify.notes.densities.density_atoms import PARAMETER, Slot
from symverify.syntax.printer import plain
from symverify.syntax.tree import REALS, TRUE, Facts, Node, make, ordered, substitute, sym

_NAMED = {
    "Normal": ("N", r"\mathcal{N}", "Normal"),
    "Bernoulli": ("Ber", "Bern", "Bernoulli"),
    "Binomial": ("Bin", "Binom", "Binomial"),
    "Poisson": ("Po", "Poi", "Pois", "Poiss", "Poisson"),
    "Gamma": ("Ga", "Gam", r"\mathrm{Gamma}"),
    "Beta": ("Bet", "Beta"),
    "Exponential": ("Exp", "Expon"),
}
_LAWS = {name: law for law, names in _NAMED.items() for name in names}
_DOUBLE_BAR = r"#1 \,\|\, #2"
DOT = Node("opaque", name=r"\cdot")


class Density(NamedTuple):
    """`law` is its letter. `is_marked` if a bar or its subscripts show that it is a density."""

    law: str
    subjects: tuple[Slot, ...]
    conditions: tuple[Slot, ...] = ()
    parameters: tuple[Slot, ...] = ()
    is_marked: bool = False


def slot(variable: Node, value: Node | None = None) -> Slot:
    """X = x, and x alone, are the same slot."""
    if value is None and variable.op == "eq" and is_symbol(variable.args[0]):
        return slot(*variable.args)
    if is_symbol(variable) and "call" not in variable.ops:
        name = letter(variable)
        return Slot(name.lower() + "'" * ("prime" in variable.ops), (*subscripts(variable), value or variable))
    return Slot(f"({plain(variable)})", (*ordered(variable.free), *([value] if value else [])))


def _items(node: Node) -> Facts:
    if node.op in ("tuple", "and", "intersection") and "dots" not in node.ops:
        return tuple(y for x in node.args for y in _items(x))
    return (node,)


def _listed(items: Facts) -> Facts:
    """With x_1, ..., x_n as one item."""
    for i in range(1, len(items) - 1):
        if items[i].op == "dots":
            start = next(j for j in range(i) if items[j].args[:1] == items[i - 1].args[:1])
            sample = make("tuple", items[start], items[i], items[i + 1])
            return (*items[:start], sample, *_listed(items[i + 2 :]))
    return items


def _sides(args: Facts) -> tuple[Facts, Facts]:
    if len(args) == 1 and (args[0].op == "given" or args[0].name == _DOUBLE_BAR):
        subjects, conditions = coordinates(args[0].args[0]), args[0].args[1:]
    else:
        subjects, conditions = (coordinates(args[0]) if len(args) == 1 else args), ()
    first, second = (tuple(y for x in _listed(side) for y in _items(x)) for side in (subjects, conditions))
    return first, second


def density_of(node: Node) -> Density | None:
    """Any call may be one. A kernel such as q(x' | x) has one variable at two points, and so no Bayes' rule."""
    if node.op == "opaque" and node.name.startswith(r"\mathbb{P}_{#1}") and is_symbol(node.args[0]):
        head, args = make("index", sym("P"), node.args[0]), node.args[1:]
    elif node.op == "P" or (node.op == "call" and is_symbol(node.args[0]) and "prime" not in node.args[0].ops):
        head, args = (sym("P"), node.args) if node.op == "P" else (node.args[0], node.args[1:])
    else:
        return None
    subjects, conditions = _sides(args)
    items, labels = subjects + conditions, subscripts(head)
    count = len("".join(node.style.partition(";")[1:]))
    if count >= len(items) or (conditions and count > len(conditions)):
        return None
    items, parameters = items[: len(items) - count], items[len(items) - count :]
    names = sum(_sides(labels), ()) if labels else ()
    is_named = len(names) == len(items) and all(is_symbol(x) and stem(x).isupper() for x in names)
    slots = list(map(slot, names, items) if is_named else map(slot, items))
    keys = [(own.key.rstrip("'"), own.args[:-1]) for own in slots if own.key[0] != "("]
    is_kernel = len(set(keys)) < len(keys)
    if not items or (is_kernel and (len(subjects) > 1 or not conditions)) or any(x.op == "dots" for x in items):
        return None
    if is_kernel:
        slots, parameters = slots[:1], (*items[1:], *parameters)
    fixed = tuple(Slot(f"{PARAMETER}{i}", (x,)) for i, x in enumerate((*(() if is_named else labels), *parameters)))
    own, given = tuple(slots[: len(subjects)]), tuple(slots[len(subjects) :])
    return Density(letter(head), own, given, fixed, bool(conditions) or (is_named and letter(head) in "pf"))


def density_at(law: Node, x: Node) -> Node | None:
    """Of a law of the table, on its support. A normal law counts only if its variance is plainly a number."""
    is_array = any(stem(y)[:1].isupper() or "mathbf" in y.name or "vec" in y.name for y in law.free)
    if law.name == "Normal" and (is_array or "mathbf" in letter(x)):
        return None
    if law.name == "Bernoulli" and len(law.args) == 1:
        return law.args[0] ** x * (1 - law.args[0]) ** (1 - x)
    found = law_of(law)
    formula = None if found is None else found.formula("density")
    return None if formula is None else substitute(formula, {POINT: x})


def with_named_densities(node: Node) -> Node:
    return (_named_density(node) or node).map(with_named_densities) if "call" in node.ops else node


def _named_density(node: Node) -> Node | None:
    """The formula for Beta(x | a, b), N(x; m, v) and the like."""
    if node.op != "call" or node.args[0].name not in _LAWS:
        return None
    is_barred = len(node.args) == 2 and node.args[1].op == "given"
    x, *parameters = node.args[1].args if is_barred else node.args[1:]
    is_parted = is_barred or node.style[2:3] == ";"
    return density_at(make("law", *parameters, name=_LAWS[node.args[0].name]), x) if is_parted else None


def is_whole(total: Node) -> bool:
    """Whether a sum or an integral runs over all the values of its variable, as far as its notation shows."""
    if total.op == "integral":
        return total.args[2] == -total.args[3] and total.args[3].name == "oo"
    if total.op not in ("sum_over", "integral_over") or any(x.op != "sym" for x in total.bound):
        return False
    x, condition = total.args[1:]
    if condition.op != "in" or condition.args[0] != x:
        return condition == TRUE
    space = condition.args[1]
    return space == REALS or (space.op == "sym" and stem(space).lower() == stem(x).lower() and space != x)
