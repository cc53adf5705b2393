"""Infima that are not attained: the limit of the values along a path, which is followed to ever more digits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any

import mpmath
import numpy as np
from mpmath import mpf

from symverify.budget import remaining, within
from symverify.numeric.tape import Array
from symverify.risk.numerical.landscape import Landscape, exactly
from symverify.risk.numerical.polishing import Minimum, polished
from symverify.syntax.tree import make

_ROUGH = 6


def limit_of(value_at: Callable[[int], Any], digits: int, is_costly: bool) -> tuple[Any, list[Any]] | None:
    """The limit, of values at places 10^-k from the end of a path, and those values. They are nan if not known.

    It is found if they come to agree, or keep shrinking like a power, or fall by ever larger steps.
    """
    exponents = [3 * 2**k for k in range(12) if 3 * 2**k < max(digits, 13)]
    exponents += [k for k in (digits + 4, digits + 9, 2 * digits + 10, 2 * digits + 20) if k > exponents[-1]]
    values: list[Any] = []
    for k in exponents:
        values.append(value_at(k))
        if mpmath.isnan(values[-1]):
            return None
        if len(values) < 3:
            continue
        first, second, third = values[-3:]
        if abs(third - second) <= abs(third) * mpf(10) ** -(digits + 2):
            return third, values
        if is_costly or k == exponents[-1]:
            steps = list(zip(pairwise(values), np.diff(exponents).tolist(), strict=False))[-3:]
            rates = [mpmath.log10(abs(a / b)) / span if b else mpmath.inf for (a, b), span in steps[-2:]]
            if min(rates) > 0.2 and rates[1] > 0.8 * rates[0]:
                return mpf(0), values
            falls = [(a - b) / span for (a, b), span in steps]
            if k > 20 and first - third > abs(third) / 10 and all(b > 0.8 * a > 0 for a, b in pairwise(falls)):
                return -mpmath.inf, values
    return None


def _ends(land: Landscape, near: Array) -> Iterator[tuple[int, float]]:
    """A coordinate and the infinite or open end that it is on its way to, the likeliest first."""
    found = []
    for i, side in np.argwhere(land.is_open | np.isinf(land.box)):
        end = land.box[i, side]
        nearness = near[i] * np.sign(end) if np.isinf(end) else 1 / max(abs(near[i] - end), 1e-300)
        found.append((-nearness, i, end))
    return ((i, end) for nearness, i, end in sorted(found)[:2] if nearness < -1)


def escaped(land: Landscape, start: Array, digits: int, floor: float) -> Minimum | None:
    """The limit as one coordinate runs to an end, while the others follow. The function is at least `floor`."""
    if not land.is_costly:
        return _limit(land, start, digits, floor)
    # Integrals are dear far out and to many digits, and a limit that is 0 or infinite needs neither.
    is_far = abs(start) > 1e3
    nearer, _ = land.projected(np.where(is_far, start / abs(start).max() * 1e2, start)[None])
    for point in (nearer[0], start)[not is_far.any() :]:
        if rough := _limit(land, point, _ROUGH, floor):
            return rough if rough.value in (0, -mpmath.inf) else _limit(land, point, digits, floor)
    return None


def _limit(land: Landscape, start: Array, digits: int, floor: float) -> Minimum | None:
    with mpmath.workdps(6 * digits + 200):
        for (i, end), is_polished in product(_ends(land, start), (False, True)[: len(start)]):
            path = _Path(land, start, i, end, digits, is_polished)
            if (found := within(max(remaining() / 4, 0.7), path.limit)) is None:
                continue
            limit, values = found
            noise = abs(limit) * mpf(10) ** -(digits + 2) if mpmath.isfinite(limit) else mpf(0)
            falls = all(b <= a + noise for a, b in pairwise(values))
            if (
                falls
                and limit >= floor - noise
                and (is_polished or limit == floor or len(start) == 1 or path.is_lowest(noise))
            ):
                return Minimum(land, path.points[-1], limit, mpf(0), noise, attained=False)
    return None


class _Path:
    def __init__(self, land: Landscape, start: Array, i: int, end: float, digits: int, is_polished: bool) -> None:
        self.land, self.i, self.end, self.digits, self.is_polished = land, i, end, digits, is_polished
        self.points = [np.array(list(map(mpf, start)))]
        self.origin = mpf(0) if np.isinf(end) else land.exact_end(i, end)

    def _guesses(self, place: Any) -> list[Array]:
        """The other coordinates stay, or all grow alike, or go on as they did: along a line, or like powers."""
        i, last, before = self.i, self.points[-1], self.points[-2:][0]
        factor = (place - self.origin) / (last[i] - self.origin)
        found = [last.copy(), last * factor, np.where(abs(last) > mpmath.sqrt(abs(last[i])), last * factor, last)]
        found.append(np.array([mpf(mpmath.nstr(p, 6)) for p in last]))
        if before[i] != last[i]:
            power = mpmath.log(factor) / mpmath.log((last[i] - self.origin) / (before[i] - self.origin))
            found.append(last + (last - before) * ((place - last[i]) / (last[i] - before[i])))
            found.append(
                np.array([b * (b / a) ** power if a * b > 0 else b for a, b in zip(before, last, strict=True)])
            )
        for guess in found:
            guess[i] = place
        return found[: 1 if len(last) == 1 else None]

    def limit(self) -> tuple[Any, list[Any]] | None:
        # Two short steps give the direction of a valley.
        if self.is_polished and any(mpmath.isnan(self.value_at(k)) for k in (0, 0.02)):
            return None
        return limit_of(self.value_at, self.digits, self.land.is_costly)

    def is_lowest(self, noise: Any) -> bool:
        """Whether no other coordinate of the last point gains by a change, small or large, of size or of direction."""
        land, last = self.land, self.points[-1]
        sizes = [(j, size) for j in range(len(last)) if j != self.i for size in (1, abs(last[j]), max(abs(last)))]
        shares = [side * share for share in (mpf(1e-3), mpf(10) ** (-self.digits / 2 - 1)) for side in (1, -1)]
        probes = np.array(
            [last, *[last + size * share * np.eye(len(last))[j] for j, size in sizes for share in shares]]
        )
        table = land.precise((land.f, *[wall.slack for wall in land.walls]), probes, self.digits + 4, 8 * self.digits)
        is_inside = (table[:, 1:] >= 0).all(axis=1)
        is_free = all((table[:, 1 + land.walls.index(wall)] >= 0).all() for wall in land.curved)
        return is_free and bool((table[is_inside, 0] >= table[0, 0] - noise).all())

    def value_at(self, k: float) -> Any:
        land, i, reach = self.land, self.i, self.points[0][self.i] - self.origin
        place = self.origin + reach * mpf(10) ** (k if np.isinf(self.end) else -k)
        guesses = np.array(self._guesses(mpmath.nint(place) if land.whole[i] else place))
        table = land.precise((land.f, *[wall.slack for wall in land.walls]), guesses, self.digits + 4, int(4 * k))
        allowed = [j for j, row in enumerate(table) if not mpmath.isnan(row[0]) and all(c >= 0 for c in row[1:])]
        if not allowed:
            return mpmath.nan
        best = min(allowed, key=lambda j: table[j, 0])
        point, value = guesses[best], table[best, 0]
        if self.is_polished:
            held = make("eq", land.variables[i], *exactly([point[i]]))
            region = (held, *[c for c in land.goal.region if c.free != {land.variables[i]}])
            own = polished(
                Landscape(land.goal._replace(region=region)),
                point,
                self.digits + 2 + int(2 * k) * (not land.is_costly),
                int(k),
            )
            if own is None:
                return mpmath.nan
            point, value = own.point, own.value
        self.points.append(point)
        return value
