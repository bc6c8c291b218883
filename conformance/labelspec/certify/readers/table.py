"""Named columns of text, wherever they came from, with messages that give a cell's place."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.certify.arrays import Array
from labelspec.certify.readers.numbers import BadNumber, Column, first_match, read_numbers, read_weights
from labelspec.certify.readers.options import LOOKS_NUMERIC

_COULD_BE_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


class Table:
    decimal_mark = "."
    says_directed = False
    """A comment in the file calls the graph directed."""
    is_text = True
    """The cells do not say whether they were numbers."""

    def __init__(self, source: str, header: list[str], columns: list[Column]):
        self.source, self.header, self.columns = source, header, columns
        if not columns or not len(columns[0]):
            raise LabelspecError(f"{source} has no rows under its header.")

    def indices_of(self, name: str) -> list[int]:
        return [index for index, cell in enumerate(self.header) if cell.casefold() == name]

    def index_of(self, name: str) -> int:
        index, *others = self.indices_of(name)
        if others:
            raise LabelspecError(f"{self.source} has two columns named {name}.")
        return index

    def place(self, row: int) -> str:
        return f"row {row}"

    def error(self, row: int, problem: str, hint: str | None = None) -> LabelspecError:
        return LabelspecError(f"{self.source}, {self.place(row)}: {problem}.", hint)

    def require_no_row_in_the_title(self, index: int, is_vertex: Callable[[str], bool]) -> None:
        """Only a CSV file has title lines."""

    def require_no_row_in_a_cell(self) -> None:
        """Only a CSV file has quotes."""

    def missing_values_of_r(self, index: int) -> Array:
        return np.zeros(len(self.columns[index]), dtype=bool)

    def in_their_own_type(self, cells: list[str], *indices: int) -> list[Any]:
        """The cells come from these columns."""
        return cells

    def names(self, index: int) -> Column:
        column = self.columns[index]
        row = pc.index(column, "").as_py()
        if row >= 0:
            raise self.error(row, f"the {self.header[index]} is empty")
        return column

    def is_numeric(self, index: int) -> bool:
        return first_match(self.columns[index], LOOKS_NUMERIC) is not None

    def _with_decimal_points(self, column: Column) -> Column:
        """The unusual mark is taken as decimal only where it cannot mean thousands."""
        usual, other = self.decimal_mark, "." if self.decimal_mark == "," else ","
        has_other = pc.match_substring(column, other)
        row = pc.index(has_other, True).as_py()
        if row < 0 and usual == ".":
            return column
        if row >= 0:
            has_both = pc.any(pc.match_substring(column, usual)).as_py()
            if has_both or first_match(column.filter(has_other), _COULD_BE_THOUSANDS, matches=False) is None:
                problem = f"the {other!r} in {excerpt(column[row].as_py(), 40)!r} may mark decimals or thousands"
                raise self.error(row, problem, f"Write numbers with {usual!r} for decimals, and no mark for thousands.")
        return pc.replace_substring(column, ",", ".")

    def _read(self, index: int, column: Column, read: Callable[..., Array], exact: bool) -> Array:
        try:
            return read(self._with_decimal_points(column), exact=exact)
        except BadNumber as bad:
            cell = excerpt(self.columns[index][bad.row].as_py(), 40)
            problem = f"the {excerpt(self.header[index], 40)} cell, {cell!r}, {bad.fault}"
            raise self.error(bad.row, problem, bad.hint) from None

    def scores(self, index: int, *, exact: bool) -> Array:
        """pandas writes a NaN as an empty cell, and R as NA."""
        column = self.columns[index]
        is_missing = pc.or_(pc.equal(column, ""), pc.equal(column, "NA"))
        return self._read(index, pc.if_else(is_missing, "nan", column), read_numbers, exact)

    def weights(self, index: int, *, exact: bool) -> Array:
        return self._read(index, self.columns[index], read_weights, exact)
