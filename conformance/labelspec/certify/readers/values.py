"""Real boundary values. A vertex has none if it is left out, or its row is empty or NaN."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array
from labelspec.certify.graph import UNLABELED, Graph, Labels
from labelspec.certify.readers.matrices import as_doubles, as_fraction, plain_array
from labelspec.certify.readers.names import require_vertex_order, vertex_positions
from labelspec.certify.readers.pandas_objects import frame_values, is_data_frame, is_series, row_positions
from labelspec.certify.readers.paths import reading
from labelspec.certify.readers.tables import is_frame

_VALUES = "The values"


def _rows(given: Any, graph: Graph, exact: bool) -> tuple[Array, list[Any] | None, Array]:
    if is_series(given):
        given = given.to_frame("value" if given.name is None else given.name)
    if is_data_frame(given):
        frame = given.set_index("vertex") if "vertex" in given.columns else given
        return row_positions(frame.index, graph, "The data frame of values"), list(frame.columns), frame_values(frame)
    if isinstance(given, Path) or is_frame(given):
        from labelspec.certify.readers.score_table import read_value_table

        if not isinstance(given, Path):
            return read_value_table(given, graph, exact=exact)
        with reading(given):
            return read_value_table(given, graph, exact=exact)
    if isinstance(given, Mapping):
        positions = vertex_positions(list(given), graph, "The mapping of values")
        return positions, None, plain_array(list(given.values()), _VALUES, object)
    rows = plain_array(given, _VALUES, object if isinstance(given, list | tuple) else None)
    if rows.shape[:1] != (len(graph.names),):
        raise LabelspecError(
            f"The values have the shape {rows.shape}, and the graph has {len(graph.names):,} vertices.",
            "Give a row for each vertex, with NaN where it has no value.",
        )
    require_vertex_order(graph, "the values")
    return np.arange(len(rows)), None, rows


def read_values(given: Any, graph: Graph, *, exact: bool) -> Labels:
    positions, names, rows = _rows(given, graph, exact)
    rows = rows[:, None] if rows.ndim == 1 else rows
    doubles = as_doubles(rows, _VALUES)
    if doubles.ndim != 2:
        raise LabelspecError(f"The values must be a number or a row for each vertex, and have the shape {rows.shape}.")
    has_values = ~np.isnan(doubles).all(axis=1)
    faults = {
        "more than one row": np.flatnonzero(np.bincount(positions) > 1),
        "a missing or infinite entry": positions[has_values & ~np.isfinite(doubles).all(axis=1)],
    }
    for fault, vertices in faults.items():
        if len(vertices):
            raise LabelspecError(f"The values have {fault} for {graph.names_at(vertices)}.")
    codes = np.full(len(graph.names), UNLABELED, dtype=np.int32)
    codes[positions[has_values]] = 0
    in_order = np.flatnonzero(has_values)[np.argsort(positions[has_values])]
    values = np.frompyfunc(as_fraction, 1, 1)(rows[in_order]) if exact else doubles[in_order]
    return Labels(names or list(range(doubles.shape[1])), codes, values=values)
