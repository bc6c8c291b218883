"""The choice of reader for a table. Each is imported only when it is needed, since PyArrow is slow to load."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from labelspec.certify.readers.pandas_objects import is_data_frame
from labelspec.certify.readers.paths import PLAIN_LISTS, TABLES, extension

if TYPE_CHECKING:
    from labelspec.certify.readers.table import Table


def is_frame(value: Any) -> bool:
    """This is true for pandas, and for any library that speaks Arrow, as Polars and DuckDB do."""
    return is_data_frame(value) or (hasattr(value, "__arrow_c_stream__") and hasattr(value, "columns"))


def column_names(frame: Any) -> set[str]:
    return {str(name).casefold() for name in getattr(frame, "column_names", frame.columns)}


def read_table(given: Any, *required: str, what: str = "The data frame") -> "Table":
    kind = extension(given, "table", TABLES) if isinstance(given, Path) else None
    if kind in PLAIN_LISTS:
        from labelspec.certify.readers.plain_table import PlainTable

        return PlainTable(given, *required)
    if kind in (".csv", ".tsv"):
        from labelspec.certify.readers.csv_table import CsvTable

        return CsvTable(given, *required)
    from labelspec.certify.readers.frame_table import FrameTable

    if kind is None:
        return FrameTable(given, what, *required)
    from pyarrow.parquet import ParquetFile

    with ParquetFile(given) as file:
        unnamed_index = [name for name in file.schema_arrow.names if name.startswith("__index_level_")]
        return FrameTable(file.read().drop_columns(unnamed_index), str(given), *required)
