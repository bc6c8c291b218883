"""Array types and small helpers that every layer of this package shares."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any

LEAST_NORMAL = 2.0**-1022
THREADS = min(4, os.cpu_count() or 1)

_MOST_COLUMNS_COMPARED_WHOLE = 12
_SCORES_AT_A_TIME = 2**17
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def row_of_each_entry(matrix: Sparse) -> Array:
    """The result has the row of each entry that a CSR matrix stores."""
    return np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))


def first_true(mask: Any) -> int | None:
    places = np.flatnonzero(mask)
    return int(places[0]) if places.size else None


def largest_in_rows(values: Array) -> Array:
    """NumPy is slow to reduce short rows, so a few columns are compared whole."""
    if values.shape[1] > _MOST_COLUMNS_COMPARED_WHOLE:
        return np.asarray(values.max(axis=1))
    return np.asarray(reduce(np.maximum, values.T))


def largest_magnitudes(values: Array) -> Array:
    largest = np.empty(len(values), values.dtype)
    for batch in row_batches(*values.shape):
        largest[batch] = largest_in_rows(abs(values[batch]))
    return largest


def with_data(matrix: Sparse, data: Array) -> Sparse:
    """The result shares the places of a CSR matrix's entries."""
    return type(matrix)((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def side_by_side(task: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """NumPy and SciPy release the interpreter lock, so threads use several cores."""
    if len(items) < 2:
        return list(map(task, items))
    pool = ThreadPoolExecutor(max(1, THREADS - 1))
    try:
        futures = [pool.submit(task, item) for item in items]
        # The caller takes tasks from the far end, since only its own thread can reuse the memory that it has freed.
        own = {place: task(items[place]) for place in reversed(range(len(items))) if futures[place].cancel()}
        return [own[place] if place in own else future.result() for place, future in enumerate(futures)]
    finally:
        pool.shutdown(cancel_futures=True)


def row_batches(rows: int, columns: int) -> list[slice]:
    """Batches of this size keep temporary arrays in the cache."""
    step = max(1, _SCORES_AT_A_TIME // columns)
    return [slice(first, first + step) for first in range(0, rows, step)]
