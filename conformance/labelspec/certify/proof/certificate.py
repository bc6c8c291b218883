"""The proof that scores are near the truth. It holds however the scores were found."""

from dataclasses import dataclass

import numpy as np

from labelspec.certify.arrays import LEAST_NORMAL, Array, Sparse, largest_magnitudes, row_batches
from labelspec.certify.proof.rounding import EPS, round_up
from labelspec.certify.proof.system import System

_ENTRIES_AT_A_TIME = 2**16


def flow(arcs: Sparse, values: Array) -> tuple[Array, Array]:
    """This returns Σ_j w_ij (x_j − x_i) for each row, and a bound on its rounding error. No row may be empty.

    A row of k terms takes k + 1 roundings on any path, so its error is within (k + 1)·eps·Σ|terms| to first order.
    The factor 2 covers higher orders and the rounding of the bound itself, and the last term covers underflow.
    """
    rows = arcs.shape[0]
    total, size = np.empty(rows), np.empty(rows)
    counts = np.diff(arcs.indptr)
    step = max(1, _ENTRIES_AT_A_TIME * rows // arcs.nnz)
    for first in range(0, rows, step):
        last = min(first + step, rows)
        start, end = arcs.indptr[first], arcs.indptr[last]
        terms = values.take(arcs.indices[start:end])
        terms -= np.repeat(values[first:last], counts[first:last])
        terms *= arcs.data[start:end]
        offsets = arcs.indptr[first:last] - start
        total[first:last] = np.add.reduceat(terms, offsets)
        size[first:last] = np.add.reduceat(np.abs(terms, out=terms), offsets)
    return total, (counts + 2) * (2 * EPS * size + LEAST_NORMAL)


def residual(system: System, values: Array, *, by_differences: bool) -> tuple[Array, Array]:
    """This returns what each equation lacks, for values on every column of the arcs, and a bound on its error by row.

    One sparse product is quick. Differences are slower, and far finer where neighbours have nearly the same value.
    """
    arcs, own = system.arcs, values[: system.unknowns]
    if by_differences and system.is_a_walk:
        total, largest_error = np.empty(own.shape), np.zeros(len(own))
        for column in range(own.shape[1]):
            total[:, column], error = flow(arcs, np.ascontiguousarray(values[:, column]))
            np.maximum(largest_error, error, out=largest_error)
        return total, largest_error
    total = arcs @ values
    for batch in row_batches(*total.shape):
        total[batch] -= system.degrees[batch, None] * own[batch]
    largest = max(values.max(), -values.min())
    if system.is_a_walk:
        size = 2 * largest * system.degrees
    else:
        sizes = largest_magnitudes(values)
        size = arcs @ sizes + sizes[: system.unknowns]
    roundings = np.diff(arcs.indptr) + 2
    return total, (2 * EPS * roundings + system.weight_doubt) * size + roundings * (LEAST_NORMAL * max(1, largest))


@np.errstate(all="ignore")
def least_error(system: System, scores: Array) -> float:
    """Errors within e leave a flow within 2·e·degree, so these first columns of scores are at least this wrong."""
    values = np.concatenate([scores, system.boundary[:, : scores.shape[1]]])
    total, error = residual(system, values, by_differences=False)
    shares = (largest_magnitudes(total) - error) / (2 * system.degrees)
    return float(np.nan_to_num(shares, posinf=0).max(initial=0) * (1 - 4 * EPS * (system.arcs.nnz + 4)))


@dataclass(frozen=True)
class Witness:
    """A witness is a v > 0 with Mv ≥ margin > 0. It proves that M has an inverse, with no negative entry."""

    v: Array
    margin: Array

    @staticmethod
    def of(v: Array, inflow: Array, error: Array) -> "Witness | None":
        """`inflow` is the residual of v with a zero boundary, which is −Mv."""
        margin = np.nextafter(-inflow - error, -np.inf)
        passes = (v > 0).all() and (margin > 0).all() and np.isfinite(margin).all()
        return Witness(v, margin) if passes else None

    def factor(self, residuals: Array, error: Array) -> float:
        """The bound is |z − z*| ≤ max(|r| / Mv)·v, entry by entry, for a residual r known to within that error."""
        largest = ((largest_magnitudes(residuals) + error) / self.margin).max()
        # The floors keep a quotient or a product from vanishing by underflow.
        return float(np.nan_to_num(round_up(largest + LEAST_NORMAL), nan=np.inf, posinf=np.inf))

    def radius(self, factor: float) -> Array:
        return round_up(factor * self.v + LEAST_NORMAL)
