"""From a point in floats to a local minimum with many digits: Newton's method with an active set, in mpmath.

Derivatives are differences, so an integral needs no rule of its own. The precision rises as the steps shrink, and the
last step, at a higher precision than any before, has to leave the digits as they are.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import mpmath
import numpy as np
from mpmath import mpf

from symverify.budget import spend
from symverify.numeric.tape import Array
from symverify.risk.numerical.landscape import Landscape, Wall, number
from symverify.risk.numerical.smooth_cells import SmoothCell
from symverify.syntax.tree import Node, num

_MAX_STEPS = 40


class Minimum(NamedTuple):
    """A local minimum, or a point far along a sequence with the limit as its value. Numbers are those of mpmath.

    `error` bounds that of each coordinate, and `noise` that of the value. If it is not `strict`, the function was not
    seen to rise in every direction, and `flat` holds those in which it did not. `curvature` is the least eigenvalue of
    the Hessian where no wall or kink is met, and `multipliers` are those of the walls that are. A point that
    `is_vague` has the least value to all its digits, but may be further than `error` from a minimizer. `attained` is
    None if the digits do not tell.
    """

    land: Landscape
    point: Array
    value: Any
    error: Any
    noise: Any
    attained: bool | None = True
    strict: bool = True
    flat: tuple[Array, ...] = ()
    curvature: Any = None
    multipliers: tuple[tuple[Wall, Any], ...] = ()
    is_vague: bool = False

    @property
    def near(self) -> Array:
        return self.point.astype(float)


def _eigen(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues of a symmetric matrix in rising order, and its eigenvectors as columns."""
    if not len(matrix):
        return np.zeros(0), matrix
    spend(60 * len(matrix) ** 3 + 60)
    top = _largest(matrix) or mpf(1)
    values, vectors = mpmath.eigsy(mpmath.chop(mpmath.matrix((matrix / top).tolist())))
    return np.array(list(values), dtype=object) * top, np.array(vectors.tolist(), dtype=object)


def _largest(values: Array) -> Any:
    return max(map(abs, np.ravel(values)), default=mpf(0))


def polished(land: Landscape, start: Array, digits: int, extra: int = 0) -> Minimum | None:
    """The local minimum near a point, if Newton's method finds it. Each value is computed with `extra` digits more.

    Failing that, coordinates that are nearly simple fractions are pinned to those, which serves at a cusp, at a
    singular end and at most degenerate minima.
    """
    near, vague = start.astype(float), None
    choices = [{int(i): Fraction(round(near[i])) for i in np.flatnonzero(land.whole)}]
    for tolerance, largest in ((1e-6, 250), (3e-2, 4)):
        simple = {i: Fraction(p).limit_denominator(largest) for i, p in enumerate(near) if abs(p) < 1e5}
        choices.append({i: r for i, r in simple.items() if abs(r - near[i]) < tolerance} | choices[0])
    with mpmath.workdps(2 * (digits + extra) + 80):
        for choice in [choice for i, choice in enumerate(choices) if choice not in choices[:i]]:
            point = np.array([number(choice[i]) if i in choice else mpf(p) for i, p in enumerate(start)])
            pinned = {land.variables[i]: num(r) for i, r in choice.items()}
            with suppress(ArithmeticError):
                found = _Newton(land, point, pinned, digits, extra).minimum()
                if found and not found.is_vague:
                    return found._replace(flat=vague.flat) if vague else found
                vague = vague or found
    return vague


class _Newton:
    """Steps are in multiples of `unit`. Term 0 is the function, and the others are the walls of the cell."""

    def __init__(self, land: Landscape, point: Array, pinned: dict[Node, Node], digits: int, extra: int) -> None:
        self.land, self.point, self.pinned, self.digits, self.extra = land, point, pinned, digits, extra
        self.cell, self.active = SmoothCell(land, point, pinned, digits + extra), list[int]()
        sizes = land.sizes(near := point.astype(float))
        # An open end that has been reached may be treated like a closed one.
        self.unit = np.array(list(map(mpf, np.where(sizes < 1e-7 * abs(near) + 1e-200, np.fmax(abs(near), 1), sizes))))
        self.precision = 14 if land.is_costly else digits
        self.curvatures = np.zeros(0)
        self.is_guess = len(pinned) > int(land.whole.sum())

    def _power(self, share: float) -> Any:
        return mpf(10) ** (-share * self.precision)

    def _values(self, nodes: Iterable[Node], points: Array) -> Array:
        return self.land.precise(tuple(nodes), points, self.precision + self.extra)

    def _expand(self) -> bool:
        """Values, gradients and Hessians, with the term as the last index. False if some are not finite."""
        size, h = len(self.point), self._power(0.5)
        axes, pairs = np.eye(size, dtype=int), list(combinations(range(size), 2))
        offsets = np.array([axes[0] * 0, *axes, *-axes, *[axes[i] + axes[j] for i, j in pairs]], dtype=object)
        found = self._values((self.cell.f, *[w.slack for w in self.cell.walls]), self.point + offsets * h * self.unit)
        spend(500 + 25 * found.size)
        here, ahead, behind = found[0], found[1 : size + 1], found[size + 1 : 2 * size + 1]
        self.values, self.gradients = here, (ahead - behind) / (2 * h)
        self.hessians = np.empty((size, size, len(here)), dtype=object)
        self.hessians[range(size), range(size)] = (ahead + behind - 2 * here) / h**2
        for (i, j), corner in zip(pairs, found[2 * size + 1 :], strict=True):
            self.hessians[i, j] = self.hessians[j, i] = (corner - ahead[i] - ahead[j] + here) / h**2
        self.size = abs(here[0]) + _largest(self.gradients[:, 0]) + _largest(self.hessians[:, :, 0])
        self.norms = np.array([_largest(column) or mpf(1) for column in self.gradients.T])
        return all(map(mpmath.isfinite, found.flat))

    def _activate(self, candidates: Iterable[int]) -> bool:
        """Those walls whose normals are independent of the active ones. False if there is none."""
        normals, before = (self.gradients / self.norms).astype(float), len(self.active)
        for j in candidates:
            if np.linalg.matrix_rank(normals[:, [*self.active, j]], tol=1e-7) > len(self.active):
                self.active.append(j)
        return len(self.active) > before

    def _step(self) -> Array:
        """One part meets the active walls, and the other minimizes the Lagrangian along them."""
        active, gradient, free = self.active, self.gradients[:, 0], len(self.point) - len(self.active)
        normals = self.gradients[:, active] / self.norms[active]
        squares, basis = _eigen(normals @ normals.T + 0 * self.unit)
        self.leaving = basis[:, free:] / squares[free:] @ basis[:, free:].T @ normals
        self.multipliers = gradient @ self.leaving / self.norms[active]
        self.hessian = self.hessians[:, :, 0] - self.hessians[:, :, active] @ self.multipliers
        step = 0 * self.unit - self.leaving @ (self.values[active] / self.norms[active])
        self.earlier = self.curvatures
        self.curvatures, axes = _eigen(basis[:, :free].T @ self.hessian @ basis[:, :free])
        self.axes, floor = (basis[:, :free] @ axes).T, self.size * self._power(0.4)
        for axis, curvature in zip(self.axes, self.curvatures, strict=True):
            deriv = (gradient + self.hessian @ step) @ axis
            if abs(curvature) > floor or abs(deriv) > self.size * self._power(0.9):
                step = step - axis * (deriv / max(abs(curvature), floor))
        return step

    def _advance(self, step: Array) -> bool:
        """As far as the first wall in the way, which becomes active. False if there is one."""
        falls, values = -(step @ self.gradients), self.values
        blocks = [(values[j] / falls[j], j) for j in range(1, len(values)) if falls[j] > max(values[j], 0)]
        share = next((share for share, j in sorted(blocks) if j not in self.active and self._activate([j])), None)
        self.point = self.point + step * self.unit * (1 if share is None else share)
        return share is None

    def minimum(self) -> Minimum | None:
        digits, closeness, lengths, trust, last = self.digits, 1e-6, [mpf(1)] * 3, mpf(0.3), None
        for turn in range(_MAX_STEPS):
            if not self._expand():
                return None
            if closeness:
                walls = sorted(enumerate(self.cell.walls, 1), key=lambda pair: pair[1].op != "eq")
                self._activate(j for j, wall in walls if wall.op == "eq" or self.values[j] < closeness * self.norms[j])
            if last and not self.active and self.values[0] > last[1] + self.size * 1e-12:
                self.point, trust, last = last[0], _largest((self.point - last[0]) / self.unit) / 4, None
                continue
            length = _largest(step := self._step())
            ratios = [a / (b or 1) for a, b in zip((length, *lengths), lengths, strict=False)]
            if 0.45 < ratios[0] < 0.95 and abs(ratios[0] - ratios[1]) < 0.01:
                # Steady ratios show a zero of the gradient of this multiplicity.
                step = step * round(1 / (1 - ratios[0]))
            elif turn > (7 if self.land.is_costly else 20) and min(ratios) > 0.3 and length < 2 * trust:
                return None
            closeness, lengths, last = 0, [length, *lengths[:2]], (self.point, self.values[0])
            is_free = self._advance(step * min(1, trust / (_largest(step) or 1)))
            if is_free and self.precision > digits + 5 and length < mpf(10) ** -(digits + 2):
                found = self._checked(step)
                if not isinstance(found, np.ndarray):
                    return found
                self.point, self.active, closeness, last = found, [], self._power(0.75) / 10**4, None
                self.cell = SmoothCell(self.land, found, self.pinned, digits + self.extra)
            elif self.precision >= digits + 5 and length < mpf(10) ** (-digits / 2 - 1):
                self.precision = min(self.precision + 5, digits + 30)
            else:
                # The next step leaves an error of about the fourth power of this one.
                self.precision = max(
                    self.precision, min(2 - 4 * int(mpmath.log10(length or self._power(9))), digits + 5)
                )
        return None

    def _checked(self, step: Array) -> Minimum | Array | None:
        """The minimum at a stationary point, or a lower point beside it, or None at a saddle."""
        level = self.size * self._power(1 / 3)
        # Where the Hessian vanishes, its differences shrink with their step, and so they change with the precision.
        earlier = self.earlier if len(self.earlier) == len(self.curvatures) else self.curvatures
        is_flat = (abs(self.curvatures) <= level) | (10 * abs(self.curvatures - earlier) > abs(self.curvatures))
        clearances = zip(self.cell.walls, self.values[1:] / self.norms[1:], strict=True)
        is_outside = any((-abs(c) if wall.op == "eq" else c) < -(mpf(10) ** -self.digits) for wall, c in clearances)
        if is_outside or ((self.curvatures < 0) & ~is_flat).any():
            return None
        flat = tuple(axis * self.unit for axis in self.axes[is_flat])
        error, fall = max(_largest(step) / 1000, self._power(1)) * _largest(self.unit), self.gradients[:, 0] @ step
        noise = self.size * self._power(1) + (abs(fall) if flat else 0)
        found = Minimum(self.land, self.point, self.values[0] + fall, error, noise, flat=flat, is_vague=bool(flat))
        found = found._replace(strict=not (flat or self.is_guess))
        if not self.active:
            return found._replace(curvature=_eigen(self.hessian / self.unit / self.unit[:, None])[0][0])
        held = [self.cell.walls[j - 1] for j in self.active]
        found = found._replace(multipliers=tuple(zip(held, self.multipliers, strict=True)))
        whole = {x for x, is_whole in zip(self.land.variables, self.land.whole, strict=True) if is_whole}
        edges = (self.leaving.T * self.unit)[[not wall.slack.free <= whole for wall in held]]
        return self._probed(found, held, edges) if len(edges) else found

    def _probed(self, found: Minimum, held: list[Wall], edges: Array) -> Minimum | Array | None:
        """Short steps off each active wall and kink, in the function itself, show whether it is right to hold them."""
        cell, shortest = self.cell, self._power(0.75)
        # Several kinks may meet at a point with more edges than those along which all walls but one hold.
        mixes = np.random.default_rng(0).integers(-2, 3, (8 * (len(edges) > 1), len(edges))).astype(object)
        directions = np.array([side * edge for edge in (*edges, *mixes @ edges) for side in (1, -1)])
        lengths = [shortest, *([self._power(0.25), mpf(1e-4)] if self.is_guess else [])]
        probes = np.concatenate([self.point + directions * length for length in lengths])
        for wall, border in cell.borders.items():
            if wall != border and border in held:
                # A step across a kink of this wall leaves the region, and has to be brought back.
                i, slacks = held.index(border), self._values([wall.slack], probes)
                back = self.leaving[:, i] * self.unit / self.norms[self.active[i]]
                probes = probes - (slacks if wall.op == "eq" else np.minimum(slacks, 0)) * back
        table, is_equation = (
            self._values((self.land.f, *[w.slack for w in cell.borders]), probes),
            [w.op == "eq" for w in cell.borders],
        )
        tolerance = shortest**1.4 * self.norms[[1 + cell.walls.index(border) for border in cell.borders.values()]]
        is_inside = (np.where(is_equation, -abs(table[:, 1:]), table[:, 1:]) >= -tolerance).all(axis=1)
        is_inside &= (abs(probes - self.point) > shortest * self.unit / 1000).any(axis=1) & (table[:, 0] < mpmath.inf)
        rises, threshold = np.where(is_inside, table[:, 0] - found.value, mpmath.inf), self.size * self._power(1.25)
        if min(rises) < -threshold:
            return None if self.is_guess else probes[np.argmin(rises)]
        rises = rises[: len(directions)]
        jumps = any(self.size * mpmath.sqrt(shortest) < rise < mpmath.inf for rise in rises)
        jumps = jumps or any(wall.op == "ne" for wall in self.land.walls)
        touched = [
            w
            for w, c, norm in zip(cell.walls, self.values[1:], self.norms[1:], strict=True)
            if c < norm * mpf(10) ** -self.digits
        ]
        attained = not any(wall.op == "gt" and (jumps or wall not in cell.sides) for wall in touched)
        level = tuple(directions[rises <= threshold]) * (not self.is_guess)
        return found._replace(attained=attained, strict=found.strict and not level, flat=found.flat + level)
