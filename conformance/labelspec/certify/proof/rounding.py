"""Floating-point steps whose error is known."""

from dataclasses import dataclass

import numpy as np

from labelspec.certify.arrays import Array, largest_in_rows, largest_magnitudes

EPS = 2.0**-53


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """This returns the rounded sum, and exactly what rounding took from it (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def round_up(values: Array) -> Array:
    """This bounds a nonnegative result of up to six rounded sums, products and quotients. Zero stays zero."""
    return np.where(values > 0, np.nextafter(values * (1 + 8 * EPS), np.inf), values)


def widened(centre: Array, doubt: Array) -> tuple[Array, Array]:
    """The interval centre ± doubt is rounded outward, unless there is no doubt."""
    below = np.where(doubt == 0, centre, np.nextafter(centre - doubt, -np.inf))
    above = np.where(doubt == 0, centre, np.nextafter(centre + doubt, np.inf))
    return below, above


@dataclass
class Enclosure:
    """Each true score of an unknown vertex lies within that vertex's `radius` of the exact sum `high + low`."""

    high: Array
    """The array has a row for each vertex, and a column for each class."""
    low: Array | None
    radius: Array
    method: str

    @staticmethod
    def exactly(values: Array) -> "Enclosure":
        return Enclosure(values, np.zeros_like(values), np.zeros(len(values)), "inspection")

    def __getitem__(self, vertices: slice) -> "Enclosure":
        low = None if self.low is None else self.low[vertices]
        return Enclosure(self.high[vertices], low, self.radius[vertices], self.method)

    def radius_of_high(self) -> Array:
        return self.radius if self.low is None else round_up(self.radius + largest_magnitudes(self.low))

    def distance_from(self, values: Array) -> tuple[Array, Array]:
        """This bounds each row's largest |values − truth|. A bound from a NaN is NaN."""
        if self.low is None:
            distance = largest_magnitudes(values - self.high)
            return widened(distance, round_up(self.radius + 2 * EPS * distance))
        # The bounds are equal where no rounding and no radius came in.
        first, lost = two_sum(values, -self.high)
        second, also_lost = two_sum(lost, -self.low)
        difference, last_lost = two_sum(first, second)
        below, above = widened(abs(difference), round_up(self.radius[:, None] + abs(also_lost) + abs(last_lost)))
        return largest_in_rows(below), largest_in_rows(above)

    def lead_of(self, columns: Array) -> tuple[Array, Array]:
        """This bounds by how much each row's true score in that column exceeds the greatest of the others."""
        others, rows = self.high.copy(), np.arange(len(columns))
        chosen = others[rows, columns]
        others[rows, columns] = -1  # With no other class, any lead will do.
        lead = chosen - largest_in_rows(others)
        return widened(lead, round_up(2 * self.radius_of_high() + 2 * EPS * abs(lead)))
