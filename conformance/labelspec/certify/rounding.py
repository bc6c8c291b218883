"""Floating-point steps whose error is known."""

from dataclasses import dataclass

import numpy as np

from labelspec.certify.graph import Array

EPS = 2.0**-53


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and exactly what rounding took from it (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def up(values: Array) -> Array:
    """An upper bound on a nonnegative result of up to six rounded sums, products and quotients. Zero stays zero."""
    return np.where(values > 0, np.nextafter(values * (1 + 8 * EPS), np.inf), values)


@dataclass
class Enclosure:
    """The true scores of the unlabeled vertices lie within `radius` of the exact sum `high + low`.

    Each array has a row for each class, and a column for each vertex.
    """

    high: Array
    low: Array
    radius: Array
    method: str

    def distance_from(self, values: Array) -> tuple[Array, Array]:
        """Bounds on |values − truth|, equal where no rounding and no radius came in."""
        first, lost = two_sum(values, -self.high)
        second, also_lost = two_sum(lost, -self.low)
        distance, last_lost = two_sum(first, second)
        doubt, distance = up(self.radius + abs(also_lost) + abs(last_lost)), abs(distance)
        below = np.where(doubt > 0, np.nextafter(distance - doubt, -np.inf), distance)
        return np.maximum(below, 0), np.where(doubt > 0, np.nextafter(distance + doubt, np.inf), distance)

    def interval(self) -> tuple[Array, Array]:
        doubt = up(self.radius + abs(self.low))
        below, above = np.nextafter(self.high - doubt, -np.inf), np.nextafter(self.high + doubt, np.inf)
        # No true score is outside [0, 1]. fmax and fmin also replace a NaN.
        return np.fmax(np.where(doubt == 0, self.high, below), 0), np.fmin(np.where(doubt == 0, self.high, above), 1)
