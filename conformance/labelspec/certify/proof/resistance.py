"""A second proof, for a symmetric graph, that needs no solve. It is tight enough only for very accurate scores.

Let G be the inverse of M. By the maximum principle G_ij ≤ G_jj, which is the effective resistance between j and the
labels, and so at most the sum of 1/w along any path to one. Every error is therefore within Σ_j G_jj·|r_j|.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from labelspec.certify.arrays import LEAST_NORMAL, Array
from labelspec.certify.proof.rounding import EPS
from labelspec.certify.proof.system import System


def _path_resistances(system: System) -> Array:
    """One search finds them all, from an extra vertex that stands for the labels."""
    arcs, to_labels = system.arcs, system.weights_to_boundary()
    near = np.flatnonzero(to_labels).astype(arcs.indices.dtype)
    lengths = np.concatenate([arcs.data, to_labels[near]])
    np.reciprocal(lengths, out=lengths)
    lengths += LEAST_NORMAL
    size = arcs.shape[1] + 1
    starts = np.pad(arcs.indptr, (0, size - system.unknowns), mode="edge")
    starts[-1] += len(near)
    extended = sparse.csr_array((lengths, np.concatenate([arcs.indices, near]), starts), shape=(size, size))
    return np.asarray(csgraph.dijkstra(extended, indices=size - 1)[: system.unknowns])


class Resistances:
    @np.errstate(all="ignore")
    def __init__(self, system: System):
        assert system.symmetric and system.is_a_walk
        self._of_paths = _path_resistances(system)
        # A sum of weights, a path and the final sum each have at most as many terms as there are arcs.
        self._roundings = 3 * system.arcs.nnz + 8

    @np.errstate(all="ignore")
    def radius(self, residuals: Array) -> float:
        """Each row has a bound on the size of its residuals. The result bounds the error of every score."""
        total = (self._of_paths * residuals + LEAST_NORMAL).sum() * (1 + 2 * EPS * self._roundings)
        return float(np.nan_to_num(total, nan=np.inf, posinf=np.inf))
