"""A CSV file as a table, with the checks that only such a file needs."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.certify.arrays import Array
from labelspec.certify.readers.csv_syntax import first_record, read_csv_text
from labelspec.certify.readers.numbers import Column
from labelspec.certify.readers.table import Table


class CsvTable(Table):
    def __init__(self, path: Path, *required: str):
        self._text = read_csv_text(path, required)
        columns = self._text.columns()
        self._is_filled = np.any([np.asarray(pc.binary_length(column)) > 0 for column in columns], axis=0)
        header = [column[0].as_py() for column in columns]
        super().__init__(str(path), header, [self._filled_rows(column) for column in columns])
        # Semicolons imply decimal commas.
        self.decimal_mark = "," if self._text.delimiter == ";" else "."

    def _filled_rows(self, column: Column) -> Column:
        if not self._is_filled.all():
            column = column.filter(pa.array(self._is_filled))
        return column[1:]

    def place(self, row: int) -> str:
        line, _ = next(islice(self._text.records(), row + 1, None))
        return f"line {line}"

    def require_no_row_in_the_title(self, index: int, is_vertex: Callable[[str], bool]) -> None:
        """Sorting a file's lines leaves rows above the header, where they would pass for a title."""
        for line, text in enumerate(self._text.title_lines, start=1):
            cells = first_record([text], self._text.delimiter)
            if len(cells) == len(self.header) and is_vertex(cells[index]):
                raise LabelspecError(
                    f"{self.source}, line {line}, is a row for {cells[index]!r} above the header.",
                    "Move the header to the top.",
                )

    def require_no_row_in_a_cell(self) -> None:
        """Two stray quotes in one column make one legal cell of all the rows between them."""
        if b'"' not in self._text.body:
            return
        for column in self.columns:
            has_line_break = pc.or_(pc.match_substring(column, "\n"), pc.match_substring(column, "\r"))
            for row in np.flatnonzero(has_line_break).tolist():
                cell = column[row].as_py()
                lines = [line for line in cell.splitlines() if line.strip()]
                delimiters_of_whole_rows = max(1, len(lines) - 1) * (len(self.header) - 1)
                if cell.count(self._text.delimiter) >= delimiters_of_whole_rows:
                    raise self.error(
                        row,
                        f"the quoted cell {excerpt(cell, 40)!r} runs over lines that look like rows",
                        "Remove the stray quotes or, if it is one cell, its line breaks.",
                    )

    def missing_values_of_r(self, index: int) -> Array:
        """R quotes its header and all text, and writes a missing value as NA without quotes."""
        column = self.columns[index]
        none = np.zeros(len(column), dtype=bool)
        is_na = np.asarray(pc.equal(column, "NA"))
        if not (self._text.body.startswith(b'"') and is_na.any()):
            return none
        texts = [text for text in column.unique().to_pylist() if text]
        marked = self._text.columns(null_if_unquoted=texts)[index]
        is_unquoted = np.asarray(pc.is_null(self._filled_rows(marked)))
        return none if (is_unquoted & ~is_na).any() else is_unquoted
