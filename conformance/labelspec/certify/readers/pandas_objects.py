"""Graphs, labels and scores from pandas, matched by their index and their column names."""

import sys
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array
from labelspec.certify.graph import Graph, Labels, NameIndex, listed
from labelspec.certify.readers.matrices import from_matrix, require_square
from labelspec.certify.readers.names import (
    in_number_order,
    require_class_order,
    require_each_vertex_once,
    require_vertex_order,
    vertex_positions,
)


def is_series(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series)


def is_data_frame(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def is_pandas_missing_value(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def is_default_axis(axis: Any) -> bool:
    """pandas numbers an axis from 0 where the user gives it no names."""
    return axis.dtype.kind in "iu" and np.array_equal(axis, np.arange(len(axis)))


def row_positions(index: Any, graph: Graph, source: str) -> Array:
    """A default index counts as no names at all only if it names no vertex."""
    if is_default_axis(index) and len(index) == len(graph.names):
        numbers = range(len(index))
        if graph.names == numbers:
            return np.arange(len(index))
        if all(graph.index.position(number) is None for number in numbers):
            require_vertex_order(graph, source.lower())
            return np.arange(len(index))
    return vertex_positions(index.tolist(), graph, source)


def _places(wanted: list[Any], axis: Any) -> list[int] | None:
    """The result has each wanted name's place on the axis, if the axis has just those names, once each."""
    index = NameIndex(axis.tolist())
    places = [place for place in map(index.position, wanted) if place is not None]
    return places if len(set(places)) == len(wanted) == len(axis) else None


def frame_values(frame: Any) -> Array:
    """A common type for unlike columns could round their numbers. A missing value becomes NaN."""
    values = np.asarray(frame.to_numpy(dtype=object if frame.dtypes.nunique() > 1 else None))
    return np.where(frame.isna(), np.nan, values) if values.dtype == object else values


def graph_from_frame(frame: Any, *, exact: bool) -> Graph:
    require_square(frame.shape, "The graph's data frame")
    names = frame.index.tolist()
    columns = _places(names, frame.columns)
    if columns is None:
        # If only one axis has names, they serve for both.
        named_axes = [axis for axis in (frame.index, frame.columns) if not is_default_axis(axis)]
        if len(named_axes) != 1 or not named_axes[0].is_unique:
            raise LabelspecError(
                "The graph's data frame must name each vertex once in its index, and once in its columns.",
                f"The index has {listed(names)}, and the columns are {listed(frame.columns.tolist())}.",
            )
        names = named_axes[0].tolist()
        columns = list(range(len(names)))
    graph = from_matrix(frame_values(frame)[:, columns], exact=exact)
    graph.names = names
    if in_number_order(names) not in (None, names):
        graph.why_unordered = "The graph's vertices have one order by number and another in its data frame"
    return graph


def scores_from_frame(frame: Any, graph: Graph, labels: Labels) -> Array:
    source = "The data frame of scores"
    if "vertex" in frame.columns and "vertex" not in labels.classes:
        frame = frame.set_index("vertex")
    rows = row_positions(frame.index, graph, source)
    require_each_vertex_once(rows, graph, source)
    columns = _places(labels.classes, frame.columns)
    if columns is None:
        if not is_default_axis(frame.columns):
            raise LabelspecError(
                f"{source} needs one column for each class, and no other.",
                f"The classes are {listed(labels.classes)}, and the columns are {listed(frame.columns.tolist())}.",
            )
        require_class_order(labels, source.lower())
        columns = list(range(len(frame.columns)))
    return frame_values(frame)[np.argsort(rows)][:, columns]
