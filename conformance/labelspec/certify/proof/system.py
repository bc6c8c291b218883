"""The linear system behind a graph and its labels: Σ_j w_ij (f_j − f_i) = 0 at every unlabeled vertex i."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from labelspec.certify.arrays import Array, Sparse
from labelspec.certify.graph import UNLABELED, LabeledGraph
from labelspec.certify.proof.reach import unreached_vertices
from labelspec.certify.proof.rounding import Enclosure
from labelspec.certify.proof.weights import checked_weights, is_symmetric

_WIDEST_RESCALED_EXPONENT_RANGE = 1000
_DENSE_SHARE = 0.05
_MOST_NEIGHBOURS_ORDERED = 1000
_FEW_HUBS = 100


@dataclass(frozen=True, kw_only=True)
class System:
    """Each unknown vertex i has the equation degrees[i]·x_i = Σ_j arcs[i, j]·x_j, for every column of x."""

    arcs: Sparse
    """The matrix has a row for each unknown vertex. Its columns are those vertices, then the rows of the boundary.

    It may hold several entries at one place, whose exact sum is the weight.
    """
    boundary: Array
    order: Array
    """Each unknown vertex has its position in the graph here."""
    fixed: Array
    """The scores of the vertices at these positions are known without a solve."""
    unreached: Array
    """This mask over the graph's vertices has those that reach no label."""
    has_classes: bool
    """The boundary is one-hot, and not real values."""
    symmetric: bool

    is_a_walk: ClassVar[bool] = True
    """The true degrees are the exact sums of the rows, so a score is an expectation over a random walk."""

    @property
    def unknowns(self) -> int:
        return int(self.arcs.shape[0])

    @property
    def columns(self) -> int:
        return int(self.boundary.shape[1])

    @property
    def is_dense(self) -> bool:
        return bool(self.arcs.nnz > _DENSE_SHARE * self.unknowns**2)

    @property
    def weight_doubt(self) -> float:
        """Each true weight is within this share of the stored one."""
        return 0.0

    @cached_property
    def degrees(self) -> Array:
        return np.asarray(self.arcs @ np.ones(self.arcs.shape[1]))

    def weights_to_boundary(self) -> Array:
        return np.asarray(self.arcs @ (np.arange(self.arcs.shape[1]) >= self.unknowns).astype(np.float64))

    def fixed_scores(self) -> Array:
        return self.boundary

    def scores_from(self, solution: Enclosure) -> Enclosure:
        return solution

    def with_zero_boundary(self, values: Array) -> Array:
        return np.concatenate([values, np.zeros((len(self.boundary), *values.shape[1:]))])

    def block(self) -> Sparse:
        """The block is M = D − W on the unknown vertices, with rounded sums. The proof does not use it."""
        return sparse.diags_array(self.degrees, format="csr") - self.arcs[:, : self.unknowns]


def _rescale(weights: Array) -> None:
    """A power of 2 brings the weights near 1, unless the least of them would then be rounded."""
    _, largest_exponent = np.frexp(weights.max())
    _, least_exponent = np.frexp(weights.min())
    if largest_exponent - least_exponent < _WIDEST_RESCALED_EXPONENT_RANGE:
        np.ldexp(weights, -largest_exponent, out=weights)


def neighbours_together(W: Sparse) -> Array:
    """Neighbours that are near in memory make each sweep several times quicker."""
    counts = np.diff(W.indptr)
    if counts.max() <= _MOST_NEIGHBOURS_ORDERED:
        return np.asarray(csgraph.reverse_cuthill_mckee(W, symmetric_mode=True))
    # SciPy would take quadratic time to sort a hub's neighbours, so the others are ordered alone.
    if (counts > _MOST_NEIGHBOURS_ORDERED // 10).sum() <= _FEW_HUBS:
        is_a_hub = counts > _MOST_NEIGHBOURS_ORDERED
        others = np.flatnonzero(~is_a_hub)
        return np.append(others[neighbours_together(rows_and_columns(W, others, others))], np.flatnonzero(is_a_hub))
    # With many hubs no order keeps neighbours together, but the busiest vertices can share the cache.
    return np.argsort(np.minimum(counts, _MOST_NEIGHBOURS_ORDERED).astype(np.int16), kind="stable")


def rows_and_columns(W: Sparse, rows: Array, columns: Array) -> Sparse:
    """The arcs into any other vertex are dropped."""
    place = np.full(W.shape[1], -1, dtype=W.indices.dtype)
    place[columns] = np.arange(len(columns))
    taken = W[rows]
    indices, data, indptr = place[taken.indices], taken.data, taken.indptr
    if len(columns) < W.shape[1]:
        kept = indices >= 0
        indices, data = indices[kept], data[kept]
        indptr = np.concatenate([[0], np.cumsum(kept)])[indptr].astype(indptr.dtype)
    return sparse.csr_array((data, indices, indptr), shape=(len(rows), len(columns)))


def system_of(given: LabeledGraph, *, rescaled: bool = True) -> System:
    """`rescaled` allows a common factor on the weights, which changes no score."""
    labels, W = given.labels, checked_weights(given.graph)
    with ThreadPoolExecutor(1) as beside:
        ordering = beside.submit(neighbours_together, W)
        transposed = sparse.csr_array(W.T)
        symmetric, unreached = is_symmetric(W, transposed), unreached_vertices(transposed, given)
        del transposed
    sweep = ordering.result()
    order = sweep[((labels.codes == UNLABELED) & ~unreached)[sweep]]
    arcs = rows_and_columns(W, order, np.concatenate([order, labels.positions]))
    if rescaled and arcs.nnz:
        _rescale(arcs.data)
    # Some SciPy methods add up repeated entries in place. That must fail, and not round a weight unnoticed.
    arcs.data.flags.writeable = False
    return System(
        arcs=arcs,
        boundary=labels.rows(),
        order=order,
        fixed=labels.positions,
        unreached=unreached,
        has_classes=labels.values is None,
        symmetric=symmetric,
    )
