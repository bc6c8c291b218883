"""Graphs from arrays, sparse matrices and lists of entries."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import LEAST_NORMAL, Array, Sparse, first_true
from labelspec.certify.graph import Graph
from labelspec.certify.limits import MOST_VERTICES

_WEIGHTS = "The weight matrix"


def require_square(shape: Sequence[int], what: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise LabelspecError(f"{what} must be a square matrix, and has the shape {tuple(map(int, shape))}.")
    if shape[0] > MOST_VERTICES:
        raise LabelspecError(f"{what} declares {shape[0]:,} vertices, and the limit is {MOST_VERTICES:,}.")


def plain_array(values: Any, what: str, dtype: type | None = None) -> Array:
    """NumPy's own conversion would drop a mask or a table's column names without a word."""
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        raise LabelspecError(f"{what} must not have masked entries.", "Give them a value with .filled().")
    if hasattr(values, "columns"):
        raise LabelspecError(
            f"{what} cannot be read from a {type(values).__name__}, whose column names would be ignored.",
            "Pass an array, a pandas object that has the vertices as its index, or a table with named columns.",
        )
    try:
        return np.asarray(values, dtype=dtype)
    except ValueError as problem:
        raise LabelspecError(f"{what} must be an array: {problem}.") from None


def as_doubles(values: Array, what: str) -> Array:
    if values.dtype.kind not in "biufO":
        raise LabelspecError(f"{what} must be an array of real numbers: its type is {values.dtype}.")
    try:
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as problem:
        raise LabelspecError(f"{what} must be an array of real numbers: {problem}.") from None


def as_fraction(value: Any) -> Fraction:
    if hasattr(value, "as_integer_ratio"):
        return Fraction(*value.as_integer_ratio())
    if hasattr(value, "denominator"):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(value if isinstance(value, str) else float(value))


def _exact_totals(rows: Array, columns: Array, values: Array) -> dict[tuple[int, int], Fraction]:
    totals: dict[tuple[int, int], Fraction] = {}
    for row, column, value in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True):
        totals[row, column] = totals.get((row, column), 0) + as_fraction(value)
    return totals


def both_ways(sources: Array, targets: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each undirected edge becomes two arcs."""
    return np.concatenate([sources, targets]), np.concatenate([targets, sources]), np.concatenate([weights, weights])


def from_entries(names: Sequence[Any], rows: Array, columns: Array, values: Array, *, exact: bool) -> Graph:
    """Entries at one place add up."""
    doubles = as_doubles(values, _WEIGHTS)
    # Rounding can change a subnormal weight by any factor. An exact solve needs only to see that the arc is there.
    at_risk = doubles == 0 if exact else abs(doubles) < LEAST_NORMAL
    lost = first_true(at_risk & (values != doubles))
    if lost is not None:
        raise LabelspecError(
            f"The weight from {names[rows[lost]]!r} to {names[columns[lost]]!r} is too small for binary64.",
            "Multiply all the weights by one factor, which changes no score.",
        )
    graph = Graph(sparse.coo_array((doubles, (rows, columns)), shape=(len(names), len(names))), names)
    if exact and np.isfinite(doubles).all():
        small_whole_numbers = (
            values.dtype != object and abs(doubles).max(initial=0) < 2**53 and (values == doubles.round()).all()
        )
        if not small_whole_numbers:
            graph.exact_weights = _exact_totals(rows, columns, values)
    return graph


def _from_sparse(matrix: Any, *, exact: bool) -> Graph:
    require_square(matrix.shape, _WEIGHTS)
    names = range(matrix.shape[0])
    if matrix.dtype == np.float64 and not exact and sparse.issparse(matrix):
        return Graph(matrix, names)
    if matrix.dtype == np.bool_:
        # To SciPy, True twice at one place is still True.
        matrix = matrix.tocoo(copy=True)
        matrix.sum_duplicates()
    entries = matrix.tocoo()
    return from_entries(names, entries.row, entries.col, entries.data, exact=exact)


def _compressed(dense: Array) -> Sparse:
    """SciPy's own conversion goes by coordinates, which takes several times the time and memory."""
    is_stored = dense != 0
    index_type = np.int32 if dense.size < 2**31 else np.int64
    indices = np.broadcast_to(np.arange(len(dense), dtype=index_type), dense.shape)[is_stored]
    indptr = np.concatenate([[0], np.cumsum(is_stored.sum(axis=1))]).astype(index_type)
    return sparse.csr_array((dense[is_stored].astype(np.float64, copy=False), indices, indptr), shape=dense.shape)


def from_matrix(matrix: Any, *, exact: bool) -> Graph:
    if hasattr(matrix, "tocoo"):
        return _from_sparse(matrix, exact=exact)
    # NumPy would round the large integers of a list that also has floats.
    keep_objects = exact and isinstance(matrix, list | tuple)
    dense = plain_array(matrix, _WEIGHTS, object if keep_objects else None)
    require_square(dense.shape, _WEIGHTS)
    if dense.dtype in (np.float32, np.float64) and not exact:
        return Graph(_compressed(dense), range(len(dense)))
    if dense.dtype.kind in "biuf":
        rows, columns = np.nonzero(dense)
    else:
        # None and "" are false, but they are not the weight 0.
        as_doubles(dense, _WEIGHTS)
        rows, columns = np.nonzero(dense != 0)
    return from_entries(range(len(dense)), rows, columns, dense[rows, columns], exact=exact)
