"""Numbers from a column of text, with no digit lost unnoticed."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelspec.certify.arrays import LEAST_NORMAL, Array, first_true

Column: TypeAlias = Any
"""A column is a PyArrow array of text."""

_DECIMAL = r"^[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|nan|inf|infinity)$"
_FRACTION = re.compile(r"-?[0-9]{1,100000}/0*[1-9][0-9]{0,100000}")
_NOT_ZERO = r"^[^eE/]*[1-9]"


class BadNumber(Exception):
    """The reader that catches this knows how to name the row's place in its file."""

    def __init__(self, row: int, text: str, fault: str, hint: str | None = None):
        super().__init__(row, text, fault, hint)
        self.row = row
        self.text = text
        self.fault = fault
        self.hint = hint


def first_match(column: Column, pattern: str, *, matches: bool = True) -> int | None:
    """The result is the first row that matches the pattern, or with `matches=False` the first that does not."""
    row = pc.index(pc.match_substring_regex(column, pattern), matches).as_py()
    return int(row) if row >= 0 else None


def _exact_value(text: str) -> Fraction:
    """Python's own reading of a Fraction stops at 4,300 digits."""
    if "/" not in text:
        return Fraction(Decimal(text))
    from flint import fmpq

    value = fmpq(text)
    return Fraction(int(value.p), int(value.q))


def _nearest_doubles(column: Column) -> Array:
    try:
        return np.asarray(pc.cast(column, pa.float64()))
    except pa.ArrowInvalid:
        is_decimal = pc.match_substring_regex(column, _DECIMAL, ignore_case=True)
    doubles = np.asarray(pc.cast(pc.if_else(is_decimal, column, "1"), pa.float64())).copy()
    for row in np.flatnonzero(~np.asarray(is_decimal)).tolist():
        text = column[row].as_py()
        if not _FRACTION.fullmatch(text):
            raise BadNumber(row, text, "is not a number")
        value = _exact_value(text)
        try:
            doubles[row] = float(value)
        except OverflowError:
            doubles[row] = np.inf
    return doubles


def _as_fractions(column: Column, doubles: Array) -> Array:
    if np.isinf(doubles).any():
        return doubles
    # The text of a zero may have any exponent, and is not worth expanding.
    pairs = zip(column.to_pylist(), doubles.tolist(), strict=True)
    values = (double if math.isnan(double) else _exact_value(text) if double else Fraction(0) for text, double in pairs)
    return np.fromiter(values, dtype=object, count=len(doubles))


def read_numbers(column: Column, *, exact: bool) -> Array:
    """Decimals and fractions become the nearest binary64 or, if `exact`, Fraction objects."""
    doubles = _nearest_doubles(column)
    return _as_fractions(column, doubles) if exact else doubles


def _keeps_every_digit(text: str, double: float) -> bool:
    """A subnormal double has few digits. They are enough if it prints as the text, as when a program wrote it."""
    if "/" in text:
        return _exact_value(text) == double
    written = Decimal(text).normalize()
    digits = len(written.as_tuple().digits)
    return Decimal(f"{double:.{digits - 1}e}") == written


def read_weights(column: Column, *, exact: bool) -> Array:
    """A score depends on the ratios of weights, so underflow, which can change a ratio by any factor, is refused."""
    doubles = _nearest_doubles(column)
    hint = "Multiply all the weights by one factor, which changes no score."
    row = first_true(~np.isfinite(doubles))
    if row is not None:
        text = column[row].as_py()
        if re.match(_NOT_ZERO, text):
            raise BadNumber(row, text, "is too large for binary64", hint)
        raise BadNumber(row, text, "is not finite")
    tiny = np.flatnonzero(abs(doubles) < LEAST_NORMAL)
    suspects = tiny[np.asarray(pc.match_substring_regex(column.take(tiny), _NOT_ZERO), dtype=bool)]
    for row, text in zip(suspects.tolist(), column.take(suspects).to_pylist(), strict=True):
        double = float(doubles[row])
        if double == 0 or not (exact or _keeps_every_digit(text, double)):
            raise BadNumber(row, text, "is too small for binary64", hint)
    return _as_fractions(column, doubles) if exact else doubles


def plain_whole_numbers(column: Column) -> Array | None:
    """The result has the cells as numbers, if each is the plain text of one."""
    if first_match(column, "^(0|[1-9][0-9]{0,8})$", matches=False) is not None:
        return None
    return np.asarray(pc.cast(column, pa.int32()))
