"""Whether properties in words, to which a model gives no meaning, can hold together."""

from collections.abc import Iterator

from symverify.core.named_laws import law_of
from symverify.core.parts import replaced
from symverify.prover.consistency import example
from symverify.syntax.tree import FALSE, INFINITY, REALS, TRUE, ZERO, Facts, Node, conjuncts, fresh, make

_SMOOTHNESS = ("continuous", "differentiable", "twice differentiable", "continuously differentiable")


def of_quadratic(fact: Node, a: Node, b: Node) -> Node:
    """What makes a u^2/2 + b u have the property. FALSE if that is not known."""
    sign, size = -1 if "concave" in fact.name else 1, fact.args[1] if fact.args[1:] else None
    if fact.name in _SMOOTHNESS or (fact.name == "smooth" and size is None):
        return TRUE
    if fact.name in ("convex", "concave"):
        return make("ge", sign * a, 0)
    if fact.name.endswith(("convex", "concave")):
        return make("and", make("gt", sign * a, 0), make("ge", sign * a, size or ZERO))
    if fact.name == "smooth" and size is not None:
        return make("le", make("abs", a), size)
    if fact.name == "Lipschitz":
        return make("and", make("eq", a, 0), make("le", make("abs", b), size or make("abs", b)))
    return FALSE


def have_functions(facts: Facts, numbers: Facts) -> bool:
    """Whether some quadratic has all the properties and values of each function, where the facts on `numbers` hold."""
    stated = [fact for fact in facts if fact.op == "property"]
    for f in dict.fromkeys(fact.args[0] for fact in stated):
        own = [fact for fact in stated if fact.args[0] == f]
        maps = [fact for fact in facts if fact.op == "maps" and fact.args[0] == f]
        ranges = [m.args[2] for m in maps if REALS in (m.args[1], *m.args[1].args[:1])]
        if any(_is_constant(fact, values) for fact in own for values in ranges):
            return False
        # On a bounded set every quadratic is Lipschitz.
        own = [fact for fact in own if ranges or fact.name != "Lipschitz"]
        a, b, c = (fresh(name, *facts) for name in "abc")
        needs = [need for fact in own if (need := of_quadratic(fact, a, b)) not in (TRUE, FALSE)]
        sizes = frozenset().union(*(need.free for need in needs))
        about = [fact for fact in numbers if fact.free <= sizes]
        for fact in (fact for fact in numbers if needs and fact.free == {f}):
            points = {part: part.args[-1] for part in fact.walk() if part.op == "call"}
            if not any(u.free for u in points.values()):
                needs.append(replaced(fact, {part: a * u**2 / 2 + b * u + c for part, u in points.items()}))
        if len(needs) > 1 and not example(conjuncts(*needs, *about)).exists:
            return False
    return True


def _is_constant(fact: Node, values: Node) -> bool:
    """On a whole space, a convex function with an upper bound is constant, which no one means to suppose."""
    end = values.args[fact.name.endswith("convex")] if values.op == "interval" else INFINITY
    return fact.name.endswith(("convex", "concave")) and INFINITY not in end.walk()


def have_light_tails(facts: Facts) -> bool:
    """Whether each named law that is said to be sub-Gaussian is normal or bounded."""
    light = {fact.args[0] for fact in facts if fact.name == "sub-Gaussian"}
    laws = (law_of(fact.args[1]) for fact in facts if fact.op == "sim" and fact.args[0] in light)
    return all(law is None or law.node.name == "Normal" or law.is_bounded for law in laws)


def variance_bounds(facts: Facts) -> Iterator[Node]:
    """A variance proxy is no less than the variance."""
    for fact in facts:
        if fact.name == "sub-Gaussian" and fact.args[1:] and fact.args[0].op == "sym":
            yield make("le", make("Var", fact.args[0]), fact.args[1])
