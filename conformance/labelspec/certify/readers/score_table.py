"""Scores and real boundary values from tables."""

from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array
from labelspec.certify.graph import Graph, Labels, appearance, listed
from labelspec.certify.readers.formulas import escaped, unescaped
from labelspec.certify.readers.names import require_each_vertex_once, require_vertex_order, vertex_positions
from labelspec.certify.readers.numbers import Column, first_match, plain_whole_numbers
from labelspec.certify.readers.table import Table
from labelspec.certify.readers.tables import column_names, read_table


def _columns_named(name: Any, headers: dict[int, str]) -> list[int]:
    """The spelling that `solve` writes is tried first, then the plain one, and then any case."""
    for spelling in (escaped(name), str(name)):
        matches = [index for index, header in headers.items() if header == spelling]
        if matches:
            return matches
    wanted = appearance(str(name)).casefold()
    return [index for index, header in headers.items() if appearance(header).casefold() == wanted]


def _class_columns(table: Table, vertex_column: int, classes: list[Any]) -> list[int]:
    headers = {index: header for index, header in enumerate(table.header) if index != vertex_column}
    found: list[int] = []
    for name in classes:
        matches = _columns_named(name, headers)
        if len(matches) != 1 or matches[0] in found:
            raise LabelspecError(
                f"{table.source} needs one column for the class {name!r}. It has {listed(list(headers.values()))}.",
                "Hard labels go to --predictions." if "label" in map(str.casefold, headers.values()) else None,
            )
        found += matches
    for index, header in headers.items():
        if index not in found and header and table.is_numeric(index):
            raise LabelspecError(
                f"{table.source} has the column {header!r}, and no labeled vertex has that class.", "Remove the column."
            )
    return found


def _row_positions(table: Table, cells: Column, graph: Graph) -> Array:
    numbers = plain_whole_numbers(cells) if isinstance(graph.names, range) else None
    if numbers is not None and numbers.max() < len(graph.names):
        return numbers
    names = []
    for cell in cells.to_pylist():
        name = unescaped(cell)
        names.append(name if name == cell or graph.index.position(name) is not None else cell)
    return vertex_positions(names, graph, table.source)


def _rows_of(table: Table, graph: Graph) -> tuple[int, Array]:
    # A class may be named vertex too.
    vertex_column = table.indices_of("vertex")[0]
    return vertex_column, _row_positions(table, table.names(vertex_column), graph)


def read_score_table(given: Any, graph: Graph, labels: Labels) -> Array:
    if isinstance(given, Path) or "vertex" in column_names(given):
        table = read_table(given, "vertex", what="The data frame of scores")
        vertex_column, rows = _rows_of(table, graph)
    else:
        table = read_table(given, what="The data frame of scores")
        require_vertex_order(graph, "the scores")
        vertex_column, rows = -1, np.arange(len(table.columns[0]))
    require_each_vertex_once(rows, graph, table.source)
    columns = _class_columns(table, vertex_column, labels.classes)
    has_fractions = any(first_match(table.columns[index], "/") is not None for index in columns)
    scores = np.column_stack([table.scores(index, exact=has_fractions) for index in columns])
    return scores[np.argsort(rows)]


def read_value_table(given: Any, graph: Graph, *, exact: bool) -> tuple[Array, list[Any], Array]:
    """The result has the vertices, the columns' names, and the rows."""
    table = read_table(given, "vertex", what="The data frame of values")
    vertex_column, rows = _rows_of(table, graph)
    table.require_no_row_in_the_title(vertex_column, lambda name: graph.index.position(name) is not None)
    columns = [
        index for index, name in enumerate(table.header) if index != vertex_column and name and table.is_numeric(index)
    ]
    names = [unescaped(table.header[index]) for index in columns]
    if not names or len(set(names)) < len(names):
        raise LabelspecError(f"{table.source} needs one or more columns of values, each with a name of its own.")
    return rows, names, np.column_stack([table.scores(index, exact=exact) for index in columns])
