"""Labels from arrays, mappings, pandas series and tables."""

import re
import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array, first_true
from labelspec.certify.graph import UNLABELED, Graph, LabeledGraph, Labels, NameIndex, Predictions, as_number, listed
from labelspec.certify.readers.matrices import plain_array
from labelspec.certify.readers.names import check_spellings, require_vertex_order, vertex_positions
from labelspec.certify.readers.numpy_files import array_or_table
from labelspec.certify.readers.pandas_objects import is_series, row_positions
from labelspec.certify.readers.paths import reading
from labelspec.certify.readers.tables import is_frame, read_table
from labelspec.certify.readers.unlabeled import is_missing, meaning_unlabeled

_Markers = Sequence[Any] | None
_FRACTIONAL = re.compile(r"-?[0-9]*\.[0-9]*[1-9][0-9]*(e[+-]?[0-9]+)?")


def _plain_value(label: Any) -> Any:
    """An entry of an array or a tensor becomes a Python value. Equal tensors may hash apart, and split a class."""
    if label is np.ma.masked:
        return None
    return label.item() if getattr(label, "ndim", None) == 0 and hasattr(label, "item") else label


def _encoded(values: Array) -> tuple[list[Any], Array]:
    """The result has the distinct labels, and each value's place among them, or UNLABELED if it is missing."""
    codes = np.full(len(values), UNLABELED, dtype=np.int32)
    if values.dtype.kind in "iuf":
        present = ~np.isnan(values)
        distinct, codes[present] = np.unique(values[present], return_inverse=True)
        return distinct.tolist(), codes
    places: dict[Any, int] = {}
    for row, label in enumerate(map(_plain_value, values.tolist())):
        if not is_missing(label):
            try:
                codes[row] = places.setdefault(label, len(places))
            except TypeError:
                raise LabelspecError(f"A label must be a number or a name, not a {type(label).__name__}.") from None
    return list(places), codes


def _array_class(label: Any, markers: _Markers) -> Any:
    """An array of other numbers is more likely to hold values or a mask than classes."""
    if not isinstance(label, Real):
        return label
    number = as_number(label)
    if number is None or isinstance(label, bool) or (number < 0 and markers is None):
        raise LabelspecError(
            f"An array of labels must hold integers from 0 up, with −1 for an unlabeled vertex, and has {label!r}."
        )
    return number


def _labels(
    values: Array, positions: Array, graph: Graph, markers: _Markers, source: str, *, is_array: bool = False
) -> Labels:
    """values[k] is the label of the vertex at positions[k]. A vertex that is left out is unlabeled."""
    distinct, given_codes = _encoded(values)
    codes = np.full(len(graph.names), UNLABELED, dtype=np.int32)
    codes[positions] = given_codes
    conflict = first_true(codes[positions] != given_codes)
    if conflict is not None:
        raise LabelspecError(f"{source} gives the vertex {graph.names[positions[conflict]]!r} two labels.")

    has_gaps = bool((codes == UNLABELED).any())
    unlabeled = meaning_unlabeled(distinct, markers, is_array=is_array, has_gaps=has_gaps, source=source)
    try:
        classes = sorted(label for label in distinct if label not in unlabeled)
    except TypeError as problem:
        raise LabelspecError(f"The classes cannot be sorted: {problem}.") from None
    class_code = {label: code for code, label in enumerate(classes)}
    # The last entry is the one that UNLABELED, as an index, picks.
    recoded = np.array([*(class_code.get(label, UNLABELED) for label in distinct), UNLABELED], dtype=np.int32)
    if is_array:
        classes = [_array_class(label, markers) for label in classes]
    return Labels(classes, recoded[codes])


def _from_array(given: Any, graph: Graph, markers: _Markers) -> Labels:
    if np.ma.isMaskedArray(given):
        given = given.tolist()  # A masked entry becomes None.
    # NumPy would turn the NaN or the −1 in a list of names into text.
    values = plain_array(given, "The labels", object if isinstance(given, list | tuple) else None)
    if values.shape != (len(graph.names),):
        raise LabelspecError(
            f"The labels have the shape {values.shape}, and the graph has {len(graph.names):,} vertices."
        )
    require_vertex_order(graph, "the labels")
    return _labels(values, np.arange(len(values)), graph, markers, "The array of labels", is_array=True)


def _from_mapping(given: Mapping[Any, Any], graph: Graph, markers: _Markers) -> Labels:
    source = "The mapping of labels"
    values = np.fromiter(given.values(), dtype=object, count=len(given))
    return _labels(values, vertex_positions(list(given), graph, source), graph, markers, source)


def _from_series(given: Any, graph: Graph, markers: _Markers) -> Labels:
    """A series that covers every vertex follows the convention of an array, and any other that of a mapping."""
    source = "The series of labels"
    positions = row_positions(given.index, graph, source)
    values = given.to_numpy(dtype=None if isinstance(given.dtype, np.dtype) else object)
    return _labels(values, positions, graph, markers, source, is_array=len(values) == len(graph.names))


def _from_table(given: Any, graph: Graph, markers: _Markers) -> Labels:
    table = read_table(given, "vertex", "label", what="The data frame of labels")
    vertex_column, label_column = table.index_of("vertex"), table.index_of("label")
    table.require_no_row_in_a_cell()
    table.require_no_row_in_the_title(vertex_column, lambda name: graph.index.position(name) is not None)
    vertices = table.names(vertex_column).to_pylist()
    values = np.array(table.columns[label_column].to_pylist(), dtype=object)
    values[table.missing_values_of_r(label_column)] = ""
    label_of: dict[str, str] = {}
    for row, (vertex, label) in enumerate(zip(vertices, values.tolist(), strict=True)):
        if label_of.setdefault(vertex, label) != label:
            raise table.error(row, f"the vertex {vertex!r} is listed again with another label")
    check_spellings(table.source, dict.fromkeys(filter(None, label_of.values())))
    values[:] = table.in_their_own_type(values.tolist(), label_column)
    labels = _labels(values, vertex_positions(vertices, graph, table.source), graph, markers, table.source)
    return Labels(labels.classes, labels.codes, from_text=table.is_text)


def _read(given: Any, graph: Graph, markers: _Markers) -> Labels:
    if isinstance(given, Path):
        with reading(given):
            return _from_table(given, graph, markers)
    if is_frame(given):
        return _from_table(given, graph, markers)
    if is_series(given):
        return _from_series(given, graph, markers)
    if isinstance(given, Mapping):
        return _from_mapping(given, graph, markers)
    return _from_array(given, graph, markers)


def read_labels(given: Any, graph: Graph, markers: _Markers) -> Labels:
    """`markers` are the labels that the user says mean no label. A path is that of a table."""
    labels = _read(given, graph, markers)
    if fractional := [name for name in labels.classes if _FRACTIONAL.fullmatch(str(name))]:
        message = f"The labels {listed(fractional)} are read as classes. For real boundary values, pass --values."
        warnings.warn(f"{message} In Python, that is values=.", stacklevel=2)
    return labels


def read_predictions(given: Any, labeled_graph: LabeledGraph, markers: _Markers) -> Predictions:
    """Predictions have the formats of labels. Their classes are matched to the labels' by value or by text."""
    classes = labeled_graph.labels.classes
    index = NameIndex(classes)
    if markers is None:
        # The labels have settled which doubtful words are classes.
        markers = [""] if index.position(UNLABELED) is not None else ["", UNLABELED]
    read = _read(array_or_table(given, "predictions"), labeled_graph.graph, markers)
    by_number: dict[int | None, int] = {
        whole: code for code, name in enumerate(classes) if (whole := _as_whole(name)) is not None
    }
    codes = [
        by_number.get(_as_whole(name)) if index.position(name) is None else index.position(name)
        for name in read.classes
    ]
    if unknown := [name for name, code in zip(read.classes, codes, strict=True) if code is None]:
        raise LabelspecError(
            f"The predictions have {listed(unknown)}, and no labeled vertex has that class.",
            f"The classes are {listed(classes)}.",
        )
    if not codes:
        raise LabelspecError("The predictions have no label.")
    return Predictions(np.array([*codes, UNLABELED], dtype=np.int32)[read.codes])


def _as_whole(name: Any) -> int | None:
    """One file may have 1 where another has 1.0."""
    return as_number(name.removesuffix(".0") if isinstance(name, str) else name)
