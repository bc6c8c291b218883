"""Graphs from tables of edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array, first_true
from labelspec.certify.graph import Graph, NameIndex
from labelspec.certify.readers.matrices import both_ways, from_entries
from labelspec.certify.readers.names import check_spellings
from labelspec.certify.readers.numbers import first_match, plain_whole_numbers
from labelspec.certify.readers.options import ReadOptions, chosen_weight
from labelspec.certify.readers.table import Table
from labelspec.certify.readers.tables import read_table

_ENDS = ("source", "target")
_DIRECTION_HINT = (
    "Pass --directed if each row is an arc, or --undirected if each is an edge. "
    "In Python, that is directed=True or directed=False."
)


@dataclass(frozen=True)
class _Rows:
    table: Table
    names: Sequence[Any]
    sources: Array
    targets: Array
    weights: Array

    def edge(self, row: int) -> str:
        return f"the edge from {self.names[self.sources[row]]!r} to {self.names[self.targets[row]]!r}"

    def refuse_pairs(self, pairs: Array, fault: str, hint: str) -> None:
        if len(pairs):
            earlier, later = sorted(pairs[0].tolist())
            raise self.table.error(later, f"{self.edge(later)} {fault}, after {self.table.place(earlier)}", hint)


def _vertices(table: Table, vertex_count: int | None) -> tuple[Sequence[Any], Array]:
    """The result has the names, and the positions of the sources followed by those of the targets."""
    columns = [table.names(table.index_of(end)) for end in _ENDS]
    ends = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
    encoded = ends.dictionary_encode().combine_chunks()
    codes = np.asarray(encoded.indices)
    numbers = plain_whole_numbers(encoded.dictionary)
    if numbers is not None:
        count = vertex_count or len(numbers)
        if numbers.max() < count:
            return range(count), numbers[codes]
    names = encoded.dictionary.to_pylist()
    check_spellings(table.source, names)
    return table.in_their_own_type(names, *map(table.index_of, _ENDS)), codes


def _weights(table: Table, options: ReadOptions) -> Array:
    others: dict[str, list[int]] = {}
    for index, name in enumerate(table.header):
        if name.casefold() not in _ENDS:
            others.setdefault(name, []).append(index)

    def is_numeric(name: str) -> bool:
        return any(map(table.is_numeric, others[name]))

    chosen = chosen_weight(options.weight, others, is_numeric, table.source)
    if chosen is None:
        return np.ones(len(table.columns[0]))
    if len(others[chosen]) > 1:
        raise LabelspecError(f"{table.source} has two columns named {chosen!r}.", "Rename one of them.")
    return table.weights(others[chosen][0], exact=options.exact)


def _rows_of_one_pair(rows: _Rows) -> tuple[Array, Array]:
    """This finds rows that join the same two vertices: first those that run the same way, then the opposite ones."""
    lesser, greater = np.minimum(rows.sources, rows.targets), np.maximum(rows.sources, rows.targets)
    pair_keys = lesser.astype(np.int64) * len(rows.names) + greater
    runs_backward = rows.sources > rows.targets
    order = np.argsort(2 * pair_keys + runs_backward, kind="stable")
    earlier, later = order[:-1], order[1:]
    # Self-loops change no score, however often they are listed.
    same_pair = (pair_keys[earlier] == pair_keys[later]) & (lesser != greater)[later]
    pairs = np.column_stack([earlier[same_pair], later[same_pair]])
    same_way = runs_backward[pairs[:, 0]] == runs_backward[pairs[:, 1]]
    return pairs[same_way], pairs[~same_way]


def _require_plainly_undirected(rows: _Rows, opposite_pairs: Array) -> None:
    """A list is undirected beyond doubt if every edge is listed once, or every edge both ways."""
    is_edge = (rows.sources != rows.targets) & (rows.weights != 0)
    one_way = is_edge.copy()
    one_way[opposite_pairs] = False
    row = first_true(one_way)
    if row is None:
        return
    if is_edge[opposite_pairs].any():
        problem = f"{rows.edge(row)} is listed one way and others both ways, so the graph may be directed or not"
        raise rows.table.error(row, problem, _DIRECTION_HINT)
    if rows.table.says_directed:
        raise LabelspecError(f"{rows.table.source} has a comment that calls the graph directed.", _DIRECTION_HINT)
    # Gephi says in this column what each row is.
    for index in rows.table.indices_of("type"):
        row = first_match(rows.table.columns[index], "(?i)^directed$")
        if row is not None:
            raise rows.table.error(row, f"{rows.edge(row)} is marked as directed", _DIRECTION_HINT)


def _arcs(rows: _Rows, directed: bool | None) -> tuple[Array, Array, Array]:
    repeats, opposite_pairs = _rows_of_one_pair(rows)
    rows.refuse_pairs(repeats, "is listed again", "List each edge once, with its whole weight.")
    if directed:
        return rows.sources, rows.targets, rows.weights
    forward, backward = rows.weights[opposite_pairs].T
    rows.refuse_pairs(
        opposite_pairs[forward != backward],
        "has another weight",
        "Give it one weight, or pass --directed if each row is an arc. In Python, that is directed=True.",
    )
    if directed is None:
        _require_plainly_undirected(rows, opposite_pairs)
    keep = np.ones(len(rows.sources), dtype=bool)
    keep[opposite_pairs[:, 1]] = False
    return both_ways(rows.sources[keep], rows.targets[keep], rows.weights[keep])


def read_edge_list(given: Any, options: ReadOptions, vertex_count: int | None) -> Graph:
    """`vertex_count` is the length of an array of labels, which allows for numbered vertices with no edge."""
    table = read_table(given, *_ENDS, what="The data frame of edges")
    table.require_no_row_in_a_cell()
    names, ends = _vertices(table, vertex_count)
    index = NameIndex(names)
    for end in _ENDS:
        table.require_no_row_in_the_title(table.index_of(end), lambda name: index.position(name) is not None)
    sources, targets = np.split(ends, 2)
    rows = _Rows(table, names, sources, targets, _weights(table, options))
    graph = from_entries(names, *_arcs(rows, options.directed), exact=options.exact)
    if not isinstance(names, range):
        graph.why_unordered = "The graph's vertices have names and no order"
    return graph
