"""Numbers for the unknowns of a finite model: by chance, then by damped Newton steps, and at last made simple."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from random import Random

import numpy as np

from symverify.budget import memo, spend
from symverify.core.algebra import canonical
from symverify.core.logic import OPPOSITE, elementary
from symverify.core.parts import free_in, subterms
from symverify.models import linear_algebra as linear
from symverify.models.bound_variables import domain, is_quadratic
from symverify.models.finite_model import MASS, VALUE, FiniteModel, Slot
from symverify.models.interpreter import Scope, TooLarge
from symverify.models.joint_laws import JointLaw
from symverify.models.number_systems import FLOATS, OUTCOME, TRIAL, Array
from symverify.models.value_ranges import Range
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import COMPARISONS, INFINITY, Node, make, num

_SIMPLE = (1, 0, 2, -1, 1 / 2, 3, -2, 1 / 4, 3 / 4, 4, -1 / 2, 5, 3 / 2, 1 / 10, 9 / 10, 10, -3, 1 / 3)
_SHARES = (1 / 2, 1 / 4, 3 / 4, 1 / 3, 2 / 3, 1 / 10, 9 / 10)
_DRAWS, _STARTS, _MOST_UNKNOWNS = 32, 4, 90
# Newton's method aims for a strict inequality to hold by one of these margins. Less is enough, for a hypothesis and
# for the failure of a claim, which is confirmed later.
_MARGINS, _ENOUGH = (0.05, 2e-3, 3e-5), (3e-4, 1e-5)
_STEP, _LARGE, _UNDEFINED = 1e-6, 1e4, 1e3


def _simple_values(slot: Slot, own: Range) -> list[float]:
    if own.choices or slot.stage == MASS:
        return list(own.choices or _SHARES)
    inside = [x for x in _SIMPLE if own.low < x < own.high or (x in (own.low, own.high) and (x or own.high == 1))]
    if own.whole or len(inside) < 3:
        start = max(own.low, own.high - 8) if math.isinf(own.low) else own.low
        width = min(own.high - start, 8) if math.isfinite(start) else 0
        inside += [start + width * share for share in (*_SHARES, 1 / 8, 1)] if width else []
    return list(dict.fromkeys(map(math.ceil, inside)) if own.whole else inside) or [own.low]


@memo
def _drawn(values: tuple[float, ...], seed: int, trials: int) -> tuple[float, ...]:
    choice = Random(seed).choice
    return tuple(
        [choice(values[: 4 + trial % _DRAWS if trial % 2 or trial < _DRAWS else 4]) for trial in range(trials)]
    )


class Solver:
    """A state has a row for each slot and a column for each trial. `hints` are values to try first."""

    def __init__(self, joint: JointLaw, moved: frozenset[Node], hints: Mapping[Node, float], seed: int) -> None:
        self.joint, self.moved, self._hints, self._seed = joint, moved, hints, seed
        # Later turns try their luck more often, which is what finds a case of equality.
        self._trials = _DRAWS * (8 if seed > 1 and joint.outcomes < 30 else 1)
        self.slots: dict[Slot, Range] = {}
        self._draws: dict[Slot, Array] = {}
        self.facts = sorted(joint.facts, key=lambda fact: fact.op == "maps")
        numbers = [abs(part.value) for part in subterms(joint.claim, *self.facts) if part.op == "num" and part.value]
        self._scale = float(min([Fraction(1), *(10 * x for x in numbers)]))
        self._size = float(min(max([Fraction(1), *numbers]), Fraction(10**9)))
        self._margin = _MARGINS[1]
        self.faithful, self.accuracy = joint.faithful, 0.0

    def draws(self, slot: Slot, own: Range) -> Array:
        """The first trials have the simplest values."""
        if slot not in self._draws:
            spend(2 * self._trials)
            self.slots[slot] = own
            drawn = list(_drawn(tuple(_simple_values(slot, own)), hash((slot, self._seed)), self._trials))
            if slot.name in self._hints and not own.choices:
                drawn[-4:] = [self._hints[slot.name]] * 4
            self._draws[slot] = np.array(drawn, float)
        return self._draws[slot]

    def model(self, state: Mapping[Slot, Array] | None) -> FiniteModel:
        def unknown(slot: Slot, own: Range) -> Array:
            drawn = self.draws(slot, own)
            return (drawn if state is None else state.get(slot, drawn[:1])).reshape(1, -1, 1, 1)

        return FiniteModel(self.joint, FLOATS, unknown, self.moved)

    def residuals(self, model: FiniteModel, trials: int, margin: float, *, refuting: bool) -> Array:
        """A row for each condition, which is 0 where it is met."""
        rows = [np.zeros((1, trials))]
        gauge = _Gauge(model, max(margin, _ENOUGH[0] * (1 if margin == _ENOUGH[1] else 2)) * self._scale)
        if refuting:
            model.root.value(self.joint.claim)
            broken = _Gauge(model, max(margin * self._scale, min(30 * model.accuracy, 0.25)), relative=True)
            distance = broken.distance(model.root, self.joint.claim, False)
            if distance.shape[OUTCOME] > 1:
                distance = np.where(
                    model.chances(model.root, 2) > 0, np.nan_to_num(distance, nan=_UNDEFINED), _UNDEFINED
                )
            rows.append(distance.min(OUTCOME, keepdims=True))
        for fact in self.facts:
            try:
                parts = list(gauge.parts(model.root, fact, True))
            except TooLarge:
                raise
            except Unknown:
                # What has no meaning here is a property of its own, which anything may have.
                model.approximate()
                continue
            for part in parts:
                if part.shape[OUTCOME] > 1:
                    weight = model.chances(model.root, 2) if self.joint.order else 4 * model.chances(model.root, 1)
                    part = np.where(weight > 0, part * np.minimum(weight, 1), 0)
                rows.append(part)
        self.faithful, self.accuracy = self.faithful and model.faithful, max(self.accuracy, model.accuracy)
        rows[1:] = [np.moveaxis(row, TRIAL, -1).reshape(-1, row.shape[TRIAL]) for row in rows[1:]]
        spend(60 + 40 * len(rows) + sum(row.size for row in rows) // 100)
        found = np.concatenate([np.broadcast_to(row, (len(row), trials)) for row in rows])
        return np.where(np.isfinite(found), found, _UNDEFINED)

    def _are_met(self, model: FiniteModel, trials: int, *, refuting: bool) -> Array:
        worst = abs(self.residuals(model, trials, _ENOUGH[1], refuting=refuting)).max(0)
        return np.asarray(worst < max(1e-10 if self.accuracy < 1e-7 else min(self.accuracy, 1e-4), 1e-13 * self._size))

    def _at(self, state: Array) -> FiniteModel:
        return self.model(dict(zip(self._order, state, strict=True)))

    def solutions(self, *, refuting: bool, iterations: int) -> Array:
        """States in which the hypotheses hold and, if `refuting`, the claim is defined and clearly false."""
        model = self.model(None)
        is_met = self._are_met(model, self._trials, refuting=refuting)
        self._order = sorted(self.slots, key=lambda slot: slot.stage)
        state = np.array([self._draws[slot] for slot in self._order]).reshape(-1, self._trials)
        if (is_met.any() and not (refuting and iterations)) or not iterations:
            return np.asarray(state[:, is_met])
        errors = (self.residuals(model, self._trials, _MARGINS[0], refuting=refuting) ** 2).sum(0)
        best = np.argsort(errors, kind="stable")
        state = state[:, best[[0, 1, 3, 7, 12, 2, 5, 9][: _STARTS + 4 * (len(state) < 24)]]]
        movable = self._movable()
        if not 0 < movable.sum() <= _MOST_UNKNOWNS:
            return np.asarray(state[:, :0])
        # A start at which several unknowns are equal is often a stationary point.
        state = self._clipped(
            state + movable[:, None] * 0.07 * np.sin(np.arange(state.size) ** 2 + 1.0).reshape(state.shape)
        )
        for margin in _MARGINS[: 2 + refuting]:
            self._margin = min(margin, _MARGINS[1])
            state, is_met = self._descended(state, movable, margin, iterations, refuting=refuting)
            if is_met.any():
                break
        return np.asarray(state[:, is_met])

    def varied(self, states: Array) -> Array:
        """Solutions of the hypotheses, repeated with various values for the unknowns that only the claim has."""
        self._at(states[:, :1]).root.value(self.joint.claim)
        if not (new := [slot for slot in self.slots if slot not in self._order]):
            return states
        self._order += new
        count = max(states.shape[1], _DRAWS // 4)
        draws = np.array([self._draws[slot][:count] for slot in new])
        return np.concatenate([states[:, np.arange(count) % states.shape[1]], draws])

    def _movable(self) -> Array:
        """In every other turn an exponent stays as it was drawn, so that its base may be negative."""
        powers = [
            part.args[1] for part in subterms(self.joint.claim, *self.facts) if part.op == "pow" and self._seed % 2
        ]
        fixed = free_in(*powers)
        return np.array(
            [not (self.slots[s].choices or self.slots[s].whole or s.name in fixed) for s in self._order], bool
        )

    def _clipped(self, state: Array) -> Array:
        ends = np.array([(own.low, own.high) for own in map(self.slots.__getitem__, self._order)]).reshape(-1, 2, 1)
        return np.asarray(np.clip(state, np.maximum(ends[:, 0], -(_LARGE**2)), np.minimum(ends[:, 1], _LARGE**2)))

    def _descended(
        self, state: Array, movable: Array, margin: float, iterations: int, *, refuting: bool, patience: int = 0
    ) -> tuple[Array, Array]:
        """By Levenberg and Marquardt, from all the starts at once. Once one has arrived, those before it have
        `patience` more steps.
        """
        free, starts = np.flatnonzero(movable), state.shape[1]
        steps = np.zeros((len(state), len(free) + 1, 1))
        steps[free, 1 + np.arange(len(free))] = 1
        damping, least, proposal = np.full(starts, 1e-3), np.full(starts, math.inf), state
        jacobians, values, is_met = np.zeros((starts, 1, len(free))), np.zeros((starts, 1, 1)), np.zeros(starts, bool)
        for iteration in range(iterations):
            # A step goes inwards where an unknown is at the top of its range.
            widths = _STEP * np.maximum(1, abs(proposal) / 100)
            widths *= np.where(self._clipped(proposal + widths) == proposal + widths, 1, -1)
            trials = (proposal[:, None, :] + steps * widths[:, None, :]).reshape(len(state), -1)
            model = self._at(trials)
            found = self.residuals(model, trials.shape[1], margin, refuting=refuting).reshape(-1, len(free) + 1, starts)
            errors = (found[:, 0] ** 2).sum(0)
            is_better, is_moving = errors < least, errors < 0.9 * least
            if errors.min() < margin**2:
                is_there = self._are_met(model, trials.shape[1], refuting=refuting)[:starts]
                is_better, is_met = is_there | (is_better & ~is_met), is_met | is_there
            state, least = np.where(is_better, proposal, state), np.minimum(errors, least)
            damping = np.where(is_better, damping / 5, np.maximum(damping * 8, 0.05))
            is_alive = (is_moving | (~is_better & (damping < 30)) | (iteration < 3)) & (np.cumsum(is_met) == 0)
            if not is_alive.any() or (is_met.any() and (patience := patience - 1) < 0):
                break
            jacobian = ((found[:, 1:] - found[:, :1]) / widths[free]).transpose(2, 0, 1)
            jacobians = np.where(
                is_better[:, None, None], np.where(abs(jacobian) < _LARGE * 10 * self._size, jacobian, 0), jacobians
            )
            values = np.where(is_better[:, None, None], found[:, 0].T[..., None], values)
            proposal = state.copy()
            proposal[free] -= self._step(
                state, free, jacobians, values, damping * np.minimum(np.sqrt(least), 1) + 1e-12
            )
            proposal = self._clipped(proposal)
        return state, is_met

    def _step(self, state: Array, free: Array, jacobians: Array, values: Array, damping: Array) -> Array:
        """An unknown that is pressed against the end of its range stays there."""
        pull = (jacobians.swapaxes(1, 2) @ values)[..., 0]
        nudged = state.copy()
        nudged[free] -= 1e-9 * np.sign(pull.T)
        jacobians = jacobians * (self._clipped(nudged) == nudged)[free].T[:, None, :]
        normal = jacobians.swapaxes(1, 2) @ jacobians
        normal += (damping[:, None, None] + 1e-13 * normal.max((1, 2), keepdims=True)) * np.eye(len(free))
        spend(400 + jacobians.size * len(free) // 2000)
        return np.asarray(np.linalg.solve(normal, jacobians.swapaxes(1, 2) @ values)[..., 0].T)

    def fails(self, state: Array) -> Array:
        """Where the hypotheses hold, and the claim is defined and clearly false."""
        return self._are_met(self._at(state), state.shape[1], refuting=True)

    def simplified(self, column: Array, *, masses_first: bool) -> dict[Slot, Node]:
        """A counterexample in exact numbers. Each unknown in turn gets a simple value, and the rest make up for it.

        Those that are left are often rational: the masses, in which moments are linear, or else the values.
        """
        owns = [self.slots[slot] for slot in self._order]
        movable = self._movable()
        is_drawn = all(x in self._draws[slot] for slot, x in zip(self._order, column.tolist(), strict=True))
        rows = sorted(np.flatnonzero(movable), key=lambda row: self._order[row].stage * (2 if masses_first else 1) % 3)
        for row in rows:
            x, own, is_mass = float(column[row]), owns[row], self._order[row].stage == MASS
            simple = _simple_values(self._order[row], own)[: 3 if is_mass else 5] + [0.0, 1.0] * is_mass
            if is_drawn and (x in simple[:2] or len(owns) > 24):
                continue
            near = [round(x * k) / k for k in (1, 2, 4, 10, 100, 10**4)]
            # Values that stay apart leave the masses room.
            simple = simple if masses_first or is_drawn or self._order[row].stage != VALUE else []
            options = [y for y in dict.fromkeys([*simple, *near]) if own.low <= y <= own.high]
            state, movable[row] = np.repeat(column[:, None], len(options), 1), False
            state[row] = options
            if is_drawn or not movable.any():
                is_met = self.fails(state)
            else:
                state, is_met = self._descended(state, movable, self._margin, 16, refuting=True, patience=7)
            movable[row] = not is_met.any()
            column = state[:, int(np.argmax(is_met))] if is_met.any() else column
        return {slot: _recognized(x) for slot, x in zip(self._order, column.tolist(), strict=True)}


def _recognized(x: float) -> Node:
    """The rational, or else the root of a small quadratic, that the float seems to be."""
    for most, error in ((10**2, 1e-7), (10**4, 2e-10)):
        if abs((value := Fraction(x).limit_denominator(most)) - x) < error:
            return num(value)
    spend(400)
    a, b = np.arange(1, 65).reshape(-1, 1), np.arange(-400, 401)
    c = -(a * x + b) * x
    for i, j in np.argwhere(abs(c - np.round(c)) < 1e-9 * a * (1 + abs(x)))[:1]:
        centre = Fraction(-int(b[j]), 2 * int(a[i, 0]))
        root = make("sqrt", centre**2 - Fraction(round(c[i, j]), int(a[i, 0])))
        return canonical(centre + root if x > centre else centre - root)
    return num(Fraction(x).limit_denominator(10**5))


class _Gauge:
    """How far formulas are from being true, or from being false. A strict inequality has to hold by the margin."""

    def __init__(self, model: FiniteModel, margin: float, *, relative: bool = False) -> None:
        self.model, self.margin, self.relative = model, margin, relative

    def parts(self, scope: Scope, formula: Node, sign: bool) -> Iterator[Array]:
        """All of which must vanish."""
        formula = (
            elementary(formula)
            if formula.op in ("in", "notin", "implies") and formula.args[0].op != "block"
            else formula
        )
        op, args = formula.op, formula.args
        if op == "not":
            yield from self.parts(scope, args[0], not sign)
        elif op in ("and", "or") and (op == "and") == sign:
            yield from (part for arg in args for part in self.parts(scope, arg, sign))
        elif op in ("and", "or"):
            distances = [self.distance(scope, arg, sign) for arg in args]
            # An undefined part does not make a conjunction false.
            yield reduce(np.fmin if sign else np.minimum, distances)
        elif op == "exists" or (op == "forall" and not is_quadratic(formula, make("add", *args[0].args))):
            inner, within = domain(scope, formula)
            if (op == "forall") == sign:
                yield from (np.where(within == 0, 0, part) for part in self.parts(inner, args[0], sign))
            else:
                distance = np.where(within == 1, self.distance(inner, args[0], sign), _UNDEFINED)
                yield scope.folded_over("min", distance, inner, within)
        elif op == "in" and sign and (space := args[1]).op in ("argmin", "argmax") and space.args[1].op == "sym":
            there = Scope(self.model, {space.args[1]: scope.value(args[0])}, scope)
            yield 1 - there.value(space.args[2])
            yield there.value(space.args[0]) - scope.value(make("inf" if space.op == "argmin" else "sup", *space.args))
        elif op == "has" and sign:
            yield from (
                self._compared(how, value, 0 * value)
                for how, value in linear.conditions(FLOATS, scope.value(args[0]), formula.name)
            )
        elif op in COMPARISONS and INFINITY not in args and not self.model.compares_sets(formula):
            yield self._compared(op if sign else OPPOSITE[op], *map(scope.value, args))
        else:
            yield 1 - scope.value(formula) if sign else scope.value(formula)

    def _compared(self, op: str, left: Array, right: Array) -> Array:
        if len({left.shape[-2:], right.shape[-2:]} - {(1, 1)}) > 1:
            raise Unknown
        gap = left - right if op in ("eq", "ne", "gt", "ge") else right - left
        if op == "eq":
            return np.asarray(gap)
        size = np.nan_to_num(abs(left) + abs(right))
        margin = self.margin * np.maximum(1, size * (1 if self.relative and self.model.accuracy > 1e-7 else 1e-3))
        if gap.shape[OUTCOME] > 1 and self.model.joint.order and not self.relative:
            # A density comes as near to the end of its range as it likes, but does not stay there.
            widest = (abs(gap) if op == "ne" else gap).max(OUTCOME, keepdims=True)
            margin = np.where(widest < margin, margin, 0)
        if op == "ne":
            return linear.total(FLOATS, np.maximum(0, margin - abs(gap)), "min")
        return np.asarray(
            np.maximum(0, (margin if op in ("lt", "gt") or (self.relative and self.model.accuracy > 0.01) else 0) - gap)
        )

    def distance(self, scope: Scope, formula: Node, sign: bool) -> Array:
        total = scope.number(0)
        for part in self.parts(scope, formula, sign):
            own = linear.total(FLOATS, abs(part))
            total = total + own.sum(tuple(range(max(own.ndim - scope.axes, 0))))
        return total
