"""The weight matrix, checked and brought into CSR form without rounding any weight."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Sparse, row_of_each_entry
from labelspec.certify.graph import Graph, listing


def _require_legal(graph: Graph, W: Sparse) -> None:
    if W.data.min(initial=0) >= 0 and W.data.max(initial=0) < np.inf:
        return
    for fault, found in (("not finite", ~np.isfinite(W.data)), ("negative", W.data < 0)):
        places = np.flatnonzero(found)
        if places.size:
            entries, names = W.tocoo(), graph.names
            arcs = (f"{names[entries.row[k]]!r} to {names[entries.col[k]]!r} ({W.data[k]})" for k in places)
            raise LabelspecError(f"The graph has weights that are {fault}: from {listing(arcs, places.size)}.")


def _with_repeats_apart(entries: Sparse) -> Sparse:
    """This turns COO into CSR, sorted by place and then by weight. SciPy's own conversion would add up repeats."""
    places = entries.row.astype(np.int64) * entries.shape[1] + entries.col
    order = np.lexsort((entries.data, places))
    row_lengths = np.bincount(entries.row, minlength=entries.shape[0])
    row_starts = np.concatenate([[0], np.cumsum(row_lengths)])
    return sparse.csr_array((entries.data[order], entries.col[order], row_starts), shape=entries.shape)


def _with_short_indices(W: Sparse) -> Sparse:
    if max(W.nnz, W.shape[0]) < 2**31:
        W.indices = W.indices.astype(np.int32, copy=False)
        W.indptr = W.indptr.astype(np.int32, copy=False)
    return W


def checked_weights(graph: Graph, *, loops: bool = False) -> Sparse:
    """The result is in sorted CSR, without stored zeros, which are no edges. It may share the graph's arrays.

    Entries at one place stay apart, because their sum in binary64 would be the weight of another graph.
    """
    given = graph.weights if graph.weights.format == "csr" else graph.weights.tocoo()
    _require_legal(graph, given)
    is_tidy = given.format == "csr" and given.has_canonical_format
    if is_tidy and given.data.all() and (loops or not given.diagonal().any()):
        return _with_short_indices(sparse.csr_array(given))
    W = sparse.csr_array(given, copy=True)
    W.sum_duplicates()
    # An exact solve takes each total from `exact_weights`, and needs only one entry to mark its place.
    if W.nnz < given.nnz and not graph.exact_weights:
        W = _with_repeats_apart(given.tocoo())
    W = _with_short_indices(W)
    if not loops:
        W.data[row_of_each_entry(W) == W.indices] = 0
    W.eliminate_zeros()
    return W


def _row_totals(W: Sparse, start: int, end: int) -> dict[int, Fraction]:
    totals: dict[int, Fraction] = {}
    for column, weight in zip(W.indices[start:end].tolist(), W.data[start:end].tolist(), strict=True):
        totals[column] = totals.get(column, 0) + Fraction(weight)
    return totals


def is_symmetric(W: Sparse, transposed: Sparse) -> bool:
    """The answer is exact. `W` comes from `checked_weights`, and `transposed` is its transpose in CSR."""
    if all(np.array_equal(getattr(W, part), getattr(transposed, part)) for part in ("indptr", "indices", "data")):
        return True
    rows = row_of_each_entry(W)
    has_repeats = ((W.indices[1:] == W.indices[:-1]) & (rows[1:] == rows[:-1])).any()
    if not has_repeats:
        return False
    # One weight may be split in different ways on the two sides of the diagonal.
    spans = zip(pairwise(W.indptr), pairwise(transposed.indptr), strict=True)
    return all(_row_totals(W, *row) == _row_totals(transposed, *column) for row, column in spans)
