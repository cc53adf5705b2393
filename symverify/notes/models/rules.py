"""Points and weights for integrals and derivatives. `along` lays a list of numbers on the axis of the variable."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from symverify.notes.models.draws import Array

Rule: TypeAlias = tuple[Array, Array]
Along: TypeAlias = Callable[[Array], Array]

_STEP = 1e-3
# Central differences of the fourth order.
STENCIL = _STEP * np.array([-2.0, -1, 1, 2]), np.array([1.0, -8, 8, -1]) / (12 * _STEP)

_GAUSS = 0.5 + math.sqrt(0.15) * np.array([-1.0, 0, 1]), np.array([5.0, 8, 5]) / 18
_TIMES = np.linspace(-3.6, 3.6, 145)
_INNER, _SPEED = math.pi / 2 * np.sinh(_TIMES), math.pi / 2 * np.cosh(_TIMES) * (_TIMES[1] - _TIMES[0])
_ZERO, _ONE = np.zeros(1), np.ones(1)


def coarse(along: Along, low: Array = _ZERO, high: Array = _ONE) -> Rule:
    return low + (high - low) * along(_GAUSS[0]), (high - low) * along(_GAUSS[1])


def fine(along: Along, low: Array, high: Array) -> Rule:
    """The double-exponential rules, which bear singularities at the ends."""
    inner, speed = along(_INNER), along(_SPEED)
    if np.isinf(low).all() and np.isinf(high).all():
        return np.sinh(inner), np.cosh(inner) * speed
    if np.isinf(low).all() or np.isinf(high).all():
        return low + np.exp(inner) if np.isinf(high).all() else high - np.exp(inner), np.exp(inner) * speed
    return low + (high - low) / (1 + np.exp(-2 * inner)), (high - low) * speed / (2 * np.cosh(inner) ** 2)
