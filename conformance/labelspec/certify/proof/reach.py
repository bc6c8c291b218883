"""The vertices from which no path leads to a label."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted
from labelspec.certify.arrays import Array, Sparse
from labelspec.certify.graph import Graph, LabeledGraph

_NEAR_UNDERFLOW = 1e-280


def underflow_remark(graph: Graph, weights: Array) -> str:
    if graph.underflowed:
        return f"{counted(graph.underflowed, 'weight')} of the kernel underflowed to 0; a wider kernel would keep them."
    if (least := weights.min(initial=1, where=weights > 0)) < _NEAR_UNDERFLOW:
        return f"The least weight is {least:.0e}, so a kernel may have underflowed; a wider one would not."
    return ""


def unreached_vertices(arcs_into: Sparse, given: LabeledGraph) -> Array:
    """One search finds the others, from an extra vertex that leads to every labeled one."""
    n, labeled = arcs_into.shape[0], given.labels.positions
    indices = np.concatenate([arcs_into.indices, labeled.astype(arcs_into.indices.dtype)])
    indptr = np.concatenate([arcs_into.indptr, [len(indices)]]).astype(indices.dtype)
    extended = sparse.csr_array((np.broadcast_to(1.0, len(indices)), indices, indptr), shape=(n + 1, n + 1))
    unreached = np.ones(n + 1, dtype=bool)
    unreached[csgraph.breadth_first_order(extended, n, return_predecessors=False)] = False
    if 0 < unreached.sum() == n - len(labeled):
        names, remark = given.graph.names_at(np.flatnonzero(unreached)), underflow_remark(given.graph, arcs_into.data)
        raise LabelspecError(
            f"There is nothing to judge or solve: no labeled vertex can be reached from {names}. {remark}".strip(),
            "No unlabeled vertex has a path to a label. Check the graph's direction, and the names in the labels.",
        )
    return unreached[:n]
