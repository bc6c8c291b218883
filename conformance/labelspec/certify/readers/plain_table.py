"""The lists in which public graphs come: cells between spaces or tabs, comments, and as a rule no header."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted, excerpt
from labelspec.certify.arrays import first_true
from labelspec.certify.readers.numbers import Column, first_match
from labelspec.certify.readers.paths import content_of
from labelspec.certify.readers.table import Table

_LEGEND = re.compile(r"(?i)from|src|source|node|vertex")
_SAYS_DIRECTED = r"(?i)^[#%]\s*(directed\b|asym\b)"
_WHOLE_NUMBER = "^[0-9]+$"


def _without_networkx_data(lines: Column) -> Column:
    """networkx ends each line with a dictionary of the edge's attributes."""
    lines = pc.replace_substring_regex(lines, r"\s+\{\}$", "")
    return pc.replace_substring_regex(lines, r"\{'weight': ([^,}]+)\}$", r"\1")


class PlainTable(Table):
    def __init__(self, path: Path, *required: str):
        self.source, text = str(path), content_of(path).decode("utf-8-sig")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten())
        is_comment = pc.or_(pc.starts_with(lines, "#"), pc.starts_with(lines, "%"))
        comments = lines.filter(is_comment)
        self.says_directed = first_match(comments, _SAYS_DIRECTED) is not None
        self._lines = np.flatnonzero(~np.asarray(is_comment) & (np.asarray(pc.binary_length(lines)) > 0))
        if not len(self._lines):
            raise LabelspecError(f"{path} has no rows.")
        lines = lines.take(self._lines)
        if " #" in text or "\t#" in text:
            lines = pc.replace_substring_regex(lines, r"\s+#(\s.*)?$", "")
        columns = self._cells(_without_networkx_data(lines) if "{" in text else lines, required)
        header = [column[0].as_py() for column in columns]
        if set(required) <= {cell.casefold() for cell in header}:
            columns, self._lines = [column[1:] for column in columns], self._lines[1:]
        else:
            self._require_no_other_header(columns[0], required)
            header = self._implied_header(len(columns), comments, required)
        super().__init__(str(path), header, columns)

    def place(self, row: int) -> str:
        return f"line {self._lines[row] + 1}"

    def _cells(self, lines: Column, required: tuple[str, ...]) -> list[Column]:
        rows = pc.ascii_split_whitespace(lines)
        widths, first = np.asarray(pc.list_value_length(rows)), rows[0].as_py()
        if widths[0] < 2 or first[0].endswith((",", ";")):
            problem = f"{excerpt(lines[0].as_py(), 60)!r} is not cells with spaces between them"
            raise self.error(
                0, problem, f"With commas, name the file .csv and give it the header {','.join(required)}."
            )
        if (row := first_true(widths != widths[0])) is not None:
            raise self.error(row, f"it has {counted(widths[row], 'cell')}, and the first row has {widths[0]}")
        return [pa.chunked_array([pc.list_element(rows, index)]) for index in range(widths[0])]

    def _require_no_other_header(self, column: Column, required: tuple[str, ...]) -> None:
        starts_with_a_word = first_match(column[:1], _WHOLE_NUMBER) is None
        if starts_with_a_word and len(column) > 2 and first_match(column[1:], _WHOLE_NUMBER, matches=False) is None:
            problem = f"{excerpt(column[0].as_py(), 40)!r} may be a header or a vertex"
            raise self.error(0, problem, f"Start a header with #, or name its columns {' and '.join(required)}.")

    def _implied_header(self, width: int, comments: Column, required: tuple[str, ...]) -> list[str]:
        """A third column has weights, unless a comment names it otherwise, or a fourth puts that in doubt."""
        for comment in comments[:20].to_pylist():
            words = comment.lstrip("#%").split()
            if len(words) == width and _LEGEND.match(words[0]):
                return [*required, *words[len(required) :]]
        if width == 3 and "source" in required:
            return [*required, "weight"]
        return [*required, *(str(number) for number in range(len(required) + 1, width + 1))]
