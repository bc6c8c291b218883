"""The linear system of label spreading: F = αSF + (1 − α)Y.

Scores fall steeply with the distance from a label, and a class is decided by their ratios. So each vertex's unknown is
its scores over a power of 2 near their sum. Those powers are estimates, and the proof holds for any.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import LEAST_NORMAL, Array, Sparse, row_of_each_entry, with_data
from labelspec.certify.definition import Form, Spreading
from labelspec.certify.graph import LabeledGraph
from labelspec.certify.proof.reach import unreached_vertices
from labelspec.certify.proof.rounding import EPS, Enclosure, round_up
from labelspec.certify.proof.system import System, neighbours_together, rows_and_columns
from labelspec.certify.proof.weights import checked_weights

_HEADROOM_OF_WEIGHTS, _HEADROOM_OF_SUMS = 64, 400
_SETTLED_GROWTH = 0.02
_MOST_SWEEPS, _MOST_ENTRIES_SWEPT = 20_000, 5 * 10**9


@dataclass(frozen=True, kw_only=True)
class SpreadingSystem(System):
    spreading: Spreading
    exponents: Array
    longest_sum: int

    is_a_walk = False

    @property
    def weight_doubt(self) -> float:
        """Two roots of sums each bring half a sum's error. The spare factor covers higher orders."""
        return 2 * (self.longest_sum + 8) * EPS

    @cached_property
    def degrees(self) -> Array:
        return np.ones(self.unknowns)

    def fixed_scores(self) -> Array:
        return np.zeros((len(self.fixed), self.columns))

    @np.errstate(all="ignore")
    def scores_from(self, solution: Enclosure) -> Enclosure:
        high, radius = solution.high, solution.radius_of_high()
        if self.spreading.form == "plain":
            radius = round_up(np.ldexp(radius, self.exponents) + LEAST_NORMAL)
            return Enclosure(np.ldexp(high, self.exponents[:, None]), None, radius, solution.method)
        high = np.maximum(high, 0)
        sums = high.sum(axis=1)
        # If x̂ is within r of x, then x̂/Σx̂ is within (1 + c)·r/Σx̂ of x/Σx, whose entries are in [0, 1].
        radius = round_up((1 + self.columns) * (radius / sums + 2 * EPS) * (1 + 2 * self.columns * EPS))
        is_known = radius < 1
        shares = np.where(is_known[:, None], high / sums[:, None], 1 / self.columns)
        return Enclosure(shares, None, np.where(is_known, radius, 1), solution.method)


def normalized(W: Sparse, form: Form) -> tuple[Sparse, Array]:
    """This returns S as mantissas and exponents, so that no entry underflows. An arc that S lacks gets 0."""
    degrees = np.ones(W.shape[0]) @ W if form == "sklearn" else W @ np.ones(W.shape[0])
    if not np.isfinite(degrees).all():
        raise LabelspecError("A vertex's degree is too large for binary64.", "Divide all the weights by one factor.")
    roots = np.where(degrees > 0, np.sqrt(degrees), 1 if form == "sklearn" else np.inf)
    (mantissas, exponents), (root_mantissas, root_exponents) = np.frexp(W.data), np.frexp(roots)
    for ends in (row_of_each_entry(W), W.indices):
        mantissas /= root_mantissas[ends]
        exponents -= root_exponents[ends]
    return with_data(W, mantissas), exponents


@np.errstate(all="ignore")
def _exponents_of_sums(mantissas: Sparse, exponents: Array, labeled: Array, alpha: float) -> Array:
    steps = with_data(mantissas, np.ldexp(alpha * mantissas.data, exponents + _HEADROOM_OF_WEIGHTS))
    sums = np.zeros(mantissas.shape[0])
    sums[labeled] = np.ldexp(1 - alpha, _HEADROOM_OF_SUMS)
    growth, least = sums.copy(), LEAST_NORMAL
    for _ in range(min(_MOST_SWEEPS, max(50, _MOST_ENTRIES_SWEPT // (steps.nnz + len(sums))))):
        growth = (steps @ growth) * 2.0**-_HEADROOM_OF_WEIGHTS
        sums += growth
        if (growth <= _SETTLED_GROWTH * sums + LEAST_NORMAL).all():
            break
    else:
        least = max(least, growth.max() / (1 - alpha))
    return np.asarray(np.frexp(np.maximum(sums, least))[1] - _HEADROOM_OF_SUMS)


def spreading_system(given: LabeledGraph, spreading: Spreading) -> SpreadingSystem:
    labels, alpha = given.labels, spreading.alpha
    W = checked_weights(given.graph, loops=spreading.form != "sklearn")
    n, labeled = W.shape[0], labels.positions
    mantissas, exponents = normalized(W, spreading.form)
    present = sparse.csr_array(mantissas, copy=True)
    present.eliminate_zeros()
    unreached = unreached_vertices(sparse.csr_array(present.T), given)
    scale = _exponents_of_sums(mantissas, exponents, labeled, alpha)

    alpha_mantissa, alpha_exponent = np.frexp(alpha)
    exponents += alpha_exponent + scale[W.indices] - scale[row_of_each_entry(W)]
    with np.errstate(over="ignore"):
        steps = with_data(W, np.ldexp(alpha_mantissa * mantissas.data, exponents))
    seeds = sparse.csr_array(
        (np.ldexp(1 - alpha, -scale[labeled]), (labeled, np.arange(len(labeled)))), shape=(n, len(labeled))
    )
    sweep = neighbours_together(W)
    order = sweep[~unreached[sweep]]
    columns = np.concatenate([order, n + np.arange(len(labeled))])
    return SpreadingSystem(
        arcs=rows_and_columns(sparse.hstack([steps, seeds], format="csr"), order, columns),
        boundary=labels.rows(),
        order=order,
        fixed=np.flatnonzero(unreached),
        unreached=unreached,
        has_classes=labels.values is None,
        symmetric=False,
        spreading=spreading,
        exponents=scale[order],
        longest_sum=int(max(np.diff(W.indptr).max(), np.bincount(W.indices, minlength=1).max())),
    )
