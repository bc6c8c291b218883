"""A Parquet file or any library's data frame as a table, by way of Arrow."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelspec._support.errors import LabelspecError
from labelspec.certify.arrays import Array, first_true
from labelspec.certify.graph import listed
from labelspec.certify.readers.numbers import Column
from labelspec.certify.readers.pandas_objects import is_data_frame
from labelspec.certify.readers.table import Table


def as_arrow(frame: Any, source: str) -> Any:
    try:
        if is_data_frame(frame):
            # An index with a name is a column like the others.
            return pa.Table.from_pandas(frame.rename(columns=str), preserve_index=any(frame.index.names))
        return pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as problem:
        raise LabelspecError(f"{source} cannot be read: {problem}.", "Give each column one type.") from None


def _decoded(column: Column) -> Column:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float64())
        return pc.if_else(pc.is_nan(column), None, column)
    return column


def _is_numeric(column: Column) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def _as_text(column: Column) -> Column:
    """A column that has no text form, such as one of lists, can be neither a name nor a weight."""
    if pa.types.is_floating(column.type):
        # pandas makes floats of whole numbers where one is missing.
        values = column.drop_null().to_numpy()
        if (values == values.round()).all() and abs(values).max(initial=0) <= 2**53:
            column = column.cast(pa.int64())
    is_plain = not (pa.types.is_nested(column.type) or pa.types.is_temporal(column.type))
    return (column.cast(pa.string()) if is_plain else pa.chunked_array([pa.nulls(len(column), pa.string())])).fill_null(
        ""
    )


class FrameTable(Table):
    is_text = False

    def __init__(self, frame: Any, source: str, *required: str):
        table = as_arrow(frame, source)
        if not set(required) <= {name.casefold() for name in table.column_names}:
            raise LabelspecError(
                f"{source} needs the columns {', '.join(required)}. It has {listed(table.column_names)}."
            )
        self._typed = list(map(_decoded, table.columns))
        super().__init__(source, table.column_names, list(map(_as_text, self._typed)))

    def in_their_own_type(self, cells: list[str], *indices: int) -> list[Any]:
        columns = [self._typed[index] for index in indices]
        if all(pa.types.is_boolean(column.type) for column in columns):
            return [cell and cell == "true" for cell in cells]
        if not all(map(_is_numeric, columns)):
            return cells
        return [cell and (int(cell) if cell.lstrip("-").isdigit() else float(cell)) for cell in cells]

    def _numbers(self, index: int, exact: bool) -> Array:
        """Text would turn a float into a decimal, which an exact solve would take at its word."""
        column = self._typed[index]
        if exact and column.null_count:
            return np.array([np.nan if value is None else value for value in column.to_pylist()], dtype=object)
        return np.asarray(column.to_numpy())

    def scores(self, index: int, *, exact: bool) -> Array:
        return self._numbers(index, exact) if _is_numeric(self._typed[index]) else super().scores(index, exact=exact)

    def weights(self, index: int, *, exact: bool) -> Array:
        if (row := first_true(self._typed[index].is_null().to_numpy())) is not None:
            raise self.error(row, f"the {self.header[index]} is missing", "Fill it in, or drop the row.")
        return self._numbers(index, exact) if _is_numeric(self._typed[index]) else super().weights(index, exact=exact)
