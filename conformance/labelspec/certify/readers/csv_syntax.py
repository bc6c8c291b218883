"""The syntax of CSV files as people save them: RFC 4180, with other delimiters, title lines and padded cells.

PyArrow splits the cells. It lets an open quote swallow the rest of a file, and takes a quote after a space for part of
a name, so the quoting is checked before it runs.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted, excerpt
from labelspec.certify.readers.numbers import Column
from labelspec.certify.readers.paths import content_of

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_CHARACTERS = 2**20
_WITHOUT_A_HEADER = {
    ("source", "target"): "A table is a list of edges. Save a matrix as .npy or .mtx.",
    ("vertex",): "Add a column named after each class, or save the plain array as .npy.",
}
_HEADER_WITHIN_LINES = 20
_BLOCK_BYTES = 2**22


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="")


@dataclass(frozen=True)
class CsvText:
    path: Path
    delimiter: str
    width: int
    """The header has this many cells."""
    title_lines: list[str]
    body: bytes
    """The header and the rows are here in UTF-8, with sound quoting."""

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """The header and each row that is not blank come with the line they start on. This is slow."""
        reader = csv.reader(_lines(self.body.decode()), delimiter=self.delimiter)
        lines_read = len(self.title_lines)
        for cells in reader:
            if "".join(cells).strip():
                yield lines_read + 1, cells
            lines_read = len(self.title_lines) + reader.line_num

    def columns(self, null_if_unquoted: Sequence[str] = ()) -> list[Column]:
        """Each column starts with its header."""
        names = [str(index) for index in range(self.width)]

        def skip_if_blank(row: Any) -> str:
            return "error" if row.text.strip(f"{self.delimiter} \t") else "skip"

        # The interpreter aborts if one of PyArrow's threads lets go of a Python object while the program exits.
        # So PyArrow gets its own copy of the text, and parses it in this thread.
        own_copy = pa.BufferOutputStream()
        own_copy.write(self.body)
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(own_copy.getvalue()),
                arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=skip_if_blank
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=list(null_if_unquoted),
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            for line, cells in self.records():
                if len(cells) != self.width:
                    raise LabelspecError(
                        f"{self.path}, line {line}, has {counted(len(cells), 'cell')}, and the header has {self.width}."
                    ) from None
            raise
        return [pc.utf8_trim_whitespace(column) for column in table.columns]


def first_record(lines: list[str], delimiter: str) -> list[str]:
    with suppress(csv.Error):
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [])
        return [cell.strip() for cell in cells]
    return []


def _find_header(path: Path, text: str, required: tuple[str, ...]) -> tuple[list[str], str, int]:
    """The delimiter is the one under which a line near the top names the required columns.

    The result has the lines above the header, the delimiter, and the header's width.
    """
    lines = list(_lines(text[:_HEADER_WITHIN_CHARACTERS]))
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for delimiter in _DELIMITERS:
            header = first_record(lines[number:], delimiter)
            if delimiter in line and len(header) > 1 and set(required) <= {cell.casefold() for cell in header}:
                return lines[:number], delimiter, len(header)
    first = next((line.strip() for line in lines if line.strip()), "")
    raise LabelspecError(
        f"{path} needs a header with the columns {', '.join(required)}. It starts with {excerpt(first, 60)!r}.",
        _WITHOUT_A_HEADER.get(required) if first else None,
    )


def _has_plain_quoting(body: bytes, delimiter: str) -> bool:
    """This is the grammar of RFC 4180, for PyArrow's regular expressions, which check a large file quickly."""
    if b'"' not in body:
        return True
    cell = rf'("([^"]|"")*"|[^"{delimiter}\r\n]*)'
    grammar = rf"\A{cell}([{delimiter}\r\n]{cell})*\z"
    return bool(pc.match_substring_regex(pa.scalar(body, pa.large_binary()), grammar).as_py())


def _without_padded_quotes(path: Path, text: str, delimiter: str, lines_above: int) -> str:
    """Spaces around a quoted cell are dropped. A quoted cell that does not end properly gets a message."""
    padding = rf"[^\S{delimiter}\r\n]*"
    in_a_cell = rf"[^{delimiter}\r\n]"
    quoted_cell = rf'(?<!{in_a_cell}){padding}"(?P<inside>[^"]*(?:""[^"]*)*)(?P<end>"{padding}(?!{in_a_cell}))?'

    def tidied(cell: re.Match[str]) -> str:
        if cell["end"] is None:
            line = lines_above + sum(1 for _ in _lines(text[: cell.start() + 1]))
            raise LabelspecError(
                f"{path}, line {line}: a quote opens a cell, and no quote closes it at the end of a cell.",
                'Close the quote. A quote that is part of a cell is written twice, inside quotes: "a ""big"" deal".',
            )
        return f'"{cell["inside"]}"'

    return re.sub(quoted_cell, tidied, text)


def read_csv_text(path: Path, required: tuple[str, ...]) -> CsvText:
    text = content_of(path).decode("utf-8-sig")
    title_lines, delimiter, width = _find_header(path, text, required)
    text = text[sum(map(len, title_lines)) :]
    body = text.encode()
    if not _has_plain_quoting(body, delimiter):
        body = _without_padded_quotes(path, text, delimiter, len(title_lines)).encode()
    return CsvText(path, delimiter, width, title_lines, body)
