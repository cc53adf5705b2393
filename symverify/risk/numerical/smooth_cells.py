"""A function with kinks or jumps is smooth on each of its cells, whose sides can be treated as walls."""

from collections.abc import Mapping
from fractions import Fraction

import mpmath

from symverify.core.algebra import SATISFYING, canonical, scale, subtract
from symverify.core.parts import branches_of
from symverify.numeric.tape import OPERATORS, Array
from symverify.risk.line.analytic_cells import KINKS, sides_of
from symverify.risk.numerical.landscape import Landscape, Wall
from symverify.syntax.tree import COMPARISONS, TRUE, Node, num, substitute


class SmoothCell:
    """The smooth formulas of the function and the walls at a point, and the `sides` within which they hold.

    `borders` gives that of each wall of the region. Variables that are `pinned` keep their values.
    """

    def __init__(self, land: Landscape, point: Array, pinned: Mapping[Node, Node], digits: int) -> None:
        self.land, self.point, self.digits, self.sides = land, point, digits, list[Wall]()
        self.f = canonical(substitute(self._smooth(land.f), pinned))
        self.borders = {wall: Wall(self._smooth(wall.slack), wall.op) for wall in land.walls if wall.op != "ne"}
        for wall in (wall for wall in land.walls if wall.op == "ne"):
            self._side(self._smooth(wall.slack), ())
        pins = [Wall(subtract(x, value), "eq") for x, value in pinned.items()]
        self.walls = list(dict.fromkeys((*pins, *self.borders.values(), *self.sides)))

    def _side(self, switch: Node, shared: tuple[int, ...]) -> int:
        """The sign of a switch. Its zeros belong to the sides with the `shared` signs."""
        sign = -1 if self.land.precise((switch,), self.point[None], self.digits)[0, 0] < 0 else 1
        if switch.free:
            self.sides.append(Wall(scale(Fraction(sign), switch), "ge" if sign in shared else "gt"))
        return sign

    def _holds(self, condition: Node) -> bool:
        if condition.op in ("and", "or"):
            return (all if condition.op == "and" else any)(map(self._holds, condition.args))
        if condition.op not in COMPARISONS:
            return condition == TRUE
        signs = SATISFYING[condition.op]
        shared = tuple(sign for sign in (-1, 1) if (sign in signs) == (0 in signs))
        return self._side(self._smooth(subtract(*condition.args)), shared) in signs

    def _smooth(self, node: Node) -> Node:
        if node.op in OPERATORS or node.ops.isdisjoint(KINKS) or not node.free:
            return node
        if node.op == "piecewise":
            return next((self._smooth(value) for value, c in branches_of(node) if self._holds(c)), node)
        node = node.map(self._smooth)
        if node.op == "floor":
            whole = int(mpmath.floor(self.land.precise(node.args, self.point[None], self.digits)[0, 0]))
            self.sides += [Wall(canonical(node.args[0] - whole), "ge"), Wall(canonical(whole + 1 - node.args[0]), "gt")]
            return num(whole)
        if node.op not in KINKS:
            return canonical(node)
        switch, sides = sides_of(node)
        return self._smooth(canonical(sides[self._side(canonical(switch), () if node.op == "sign" else (-1, 1))]))
