"""Graphs from Matrix Market files.

SciPy's reader takes as much of a number as fits, fills a short file with zeros, and crashes on some legal files. So
PyArrow splits the text here, and every cell and count is checked.
"""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelspec._support.errors import LabelspecError
from labelspec._support.text import counted, excerpt
from labelspec.certify.arrays import Array, first_true
from labelspec.certify.graph import Graph
from labelspec.certify.limits import MOST_ENTRIES
from labelspec.certify.readers.matrices import from_entries, require_square
from labelspec.certify.readers.numbers import BadNumber, Column, first_match, read_weights
from labelspec.certify.readers.paths import content_of

_BANNER = re.compile(
    r"\s*%%?MatrixMarket[ \t]+matrix[ \t]+(?P<format>coordinate|array)"
    r"[ \t]+(?P<field>real|double|complex|integer|unsigned-integer|pattern)"
    r"[ \t]+(?P<symmetry>general|symmetric|skew-symmetric|hermitian)[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_DATA_LINE = re.compile(r"^[ \t]*[^%\s].*", re.MULTILINE)
_SIZE = re.compile(r"\+?[0-9]{1,18}")
_CHARACTERS_AT_A_TIME = 2**21
_MOST_THREADS = 4


@dataclass(frozen=True)
class _Header:
    path: Path
    has_coordinates: bool
    field: str
    symmetry: str
    vertices: int
    entries: int
    end: int
    """The entries start at this offset in the text."""

    @property
    def cells_in_an_entry(self) -> int:
        if not self.has_coordinates:
            return 1
        return 2 if self.field == "pattern" else 3


def _entries_of_an_array(n: int, symmetry: str) -> int:
    if symmetry == "general":
        return n * n
    return n * (n - 1) // 2 if symmetry == "skew-symmetric" else n * (n + 1) // 2


def _read_header(path: Path, text: str) -> _Header:
    banner = _BANNER.match(text)
    if not banner:
        raise LabelspecError(
            f"{path} does not start with a Matrix Market banner. It starts with {excerpt(text, 60)!r}.",
            "The first line is like this: %%MatrixMarket matrix coordinate real general",
        )
    storage, field, symmetry = (word.lower() for word in banner.groups())
    has_coordinates = storage == "coordinate"
    if field == "complex":
        raise LabelspecError(f"{path} declares complex entries, and weights are real numbers.")
    if field == "pattern" and not has_coordinates:
        raise LabelspecError(f"{path} declares an array with no values, which Matrix Market does not allow.")

    size_line = _DATA_LINE.search(text, banner.end())
    sizes = size_line[0].split() if size_line else []
    if not size_line or len(sizes) != (3 if has_coordinates else 2) or not all(map(_SIZE.fullmatch, sizes)):
        wanted = "rows, columns and entries" if has_coordinates else "rows and columns"
        raise LabelspecError(f"{path} needs its numbers of {wanted}, and has {excerpt(' '.join(sizes), 60)!r}.")
    rows, columns = int(sizes[0]), int(sizes[1])
    require_square((rows, columns), str(path))
    entries = int(sizes[2]) if has_coordinates else _entries_of_an_array(rows, symmetry)
    return _Header(path, has_coordinates, field, symmetry, rows, entries, size_line.end())


def _indices(cells: Column, vertices: int) -> Array:
    fault = f"is not an index from 1 to {vertices:,}"
    digits = pc.ascii_ltrim(cells, "+")
    is_index = pc.and_(pc.ascii_is_decimal(digits), pc.less(pc.binary_length(digits), 19))
    numbers = np.asarray(pc.cast(pc.if_else(is_index, digits, "0"), pa.int64()))
    row = first_true((numbers < 1) | (numbers > vertices))
    if row is not None:
        raise BadNumber(row, cells[row].as_py(), fault)
    return np.asarray(numbers - 1, dtype=np.int32)


def _values(cells: Column, field: str, exact: bool) -> Array:
    is_integer = field.endswith("integer")
    row = first_match(cells, "^[+-]?[0-9]+$", matches=False) if is_integer else None
    if row is not None:
        raise BadNumber(row, cells[row].as_py(), "does not belong in integer data")
    try:
        return read_weights(cells, exact=exact)
    except BadNumber:
        # Fortran writes the exponent of a double with a D.
        return read_weights(pc.replace_substring_regex(cells, r"([0-9.])[dD]([+-]?[0-9])", r"\1e\2"), exact=exact)


def _read_block(header: _Header, text: str, exact: bool, block: slice) -> list[Array]:
    """The result has the block's rows and columns, if the format has them, and then its values."""
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([text[block]]), "\n").flatten())
    is_entry = pc.and_not(pc.not_equal(lines, ""), pc.starts_with(lines, "%"))
    entries = pc.ascii_split_whitespace(lines.filter(is_entry))

    def error(entry: int, problem: str, hint: str | None = None) -> LabelspecError:
        line = text.count("\n", 0, block.start) + np.flatnonzero(is_entry)[entry] + 1
        return LabelspecError(f"{header.path}, line {line}: {problem}.", hint)

    width = header.cells_in_an_entry
    widths = np.asarray(pc.list_value_length(entries))
    misfit = first_true(widths != width)
    if misfit is not None:
        if header.field == "pattern" and widths[misfit] > width:
            raise error(misfit, "the file declares a pattern, but its entries have values")
        raise error(misfit, f"an entry needs {counted(width, 'number')}, and this has {widths[misfit]}")
    cells = [pc.list_element(entries, place) for place in range(width)]
    try:
        places = [_indices(column, header.vertices) for column in cells[:2]] if header.has_coordinates else []
        values = np.ones(len(entries)) if header.field == "pattern" else _values(cells[-1], header.field, exact)
    except BadNumber as bad:
        raise error(bad.row, f"{excerpt(bad.text, 40)!r} {bad.fault}", bad.hint) from None
    return [*places, values]


def _blocks(text: str, start: int) -> Iterator[slice]:
    """Blocks of whole lines keep the temporary arrays small, and can be read side by side."""
    while (end := text.find("\n", start + _CHARACTERS_AT_A_TIME)) >= 0:
        yield slice(start, end)
        start = end
    yield slice(start, len(text))


def _places_in_an_array(header: _Header) -> tuple[Array, Array]:
    """An array runs down its columns. With a symmetry, it has only the lower triangle."""
    if header.symmetry == "general":
        columns, rows = np.divmod(np.arange(header.entries), header.vertices)
    else:
        columns, rows = np.triu_indices(header.vertices, 1 if header.symmetry == "skew-symmetric" else 0)
    return rows, columns


def _with_mirror_images(header: _Header, rows: Array, columns: Array, values: Array) -> tuple[Array, Array, Array]:
    above, below = rows < columns, rows > columns
    if above.any() and below.any():
        pair_keys = np.maximum(rows, columns).astype(np.int64) * header.vertices + np.minimum(rows, columns)
        twice = first_true(above & np.isin(pair_keys, pair_keys[below]))
        if twice is not None:
            row, column = rows[twice] + 1, columns[twice] + 1
            raise LabelspecError(
                f"{header.path} is declared {header.symmetry}, but lists both ({row}, {column}) and ({column}, {row}).",
                "Keep only the lower triangle, or declare the matrix general.",
            )
    mirrored = above | below
    sign = -1 if header.symmetry == "skew-symmetric" else 1
    return (
        np.concatenate([rows, columns[mirrored]]),
        np.concatenate([columns, rows[mirrored]]),
        np.concatenate([values, sign * values[mirrored]]),
    )


def read_matrix_market(path: Path, *, exact: bool) -> Graph:
    # A comment may be in any encoding. Anywhere else, a replaced byte is refused with the cell that holds it.
    text = io.TextIOWrapper(io.BytesIO(content_of(path)), "utf-8-sig", errors="replace").read()
    header = _read_header(path, text)
    with ThreadPoolExecutor(min(_MOST_THREADS, pa.cpu_count())) as pool:
        blocks = list(pool.map(partial(_read_block, header, text, exact), _blocks(text, header.end)))
    *places, values = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    del text, blocks
    if len(values) != header.entries:
        comparison = "more" if header.entries > len(values) else "fewer"
        raise LabelspecError(
            f"{path} declares {header.entries:,} entries, which is {comparison} than it holds: {len(values):,}.",
            "Check that the file is complete, and that its banner and its size line are right.",
        )
    if header.entries > MOST_ENTRIES:
        raise LabelspecError(f"{path} has {header.entries:,} entries, and the limit is {MOST_ENTRIES:,}.")
    rows, columns = places or _places_in_an_array(header)
    if header.symmetry != "general":
        rows, columns, values = _with_mirror_images(header, rows, columns, values)
    return from_entries(range(header.vertices), rows, columns, values, exact=exact)
