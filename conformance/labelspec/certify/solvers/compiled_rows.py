"""Compiled loops over a block of columns. One that adds multiples of rows serves for products and triangular solves.

Numba compiles it once for each width of a block.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from labelspec.certify.arrays import Array
from labelspec.certify.solvers.compiling import compiled

_CACHE_LINE = 64


@intrinsic
def _add_row(context: Any, target: Any, i: Any, source: Any, j: Any, factor: Any, lanes: Any) -> Any:
    """This is `target[i] += factor * source[j]` on vector registers, which Numba does not use for so short a loop."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row_type = ir.VectorType(context.get_value_type(target.dtype), lanes.count)

        def row_of(array_type: Any, array: Any, row: Any) -> Any:
            start = context.make_array(array_type)(context, builder, array).data
            return builder.bitcast(builder.gep(start, [builder.mul(row, row.type(lanes.count))]), row_type.as_pointer())

        changed, added = row_of(target, *arguments[0:2]), row_of(source, *arguments[2:4])
        factors = ir.Constant(row_type, None)
        for lane in range(lanes.count):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        product = builder.fmul(factors, builder.load(added, align=1))
        builder.store(builder.fadd(builder.load(changed, align=1), product), changed, align=1)

    return numba.void(target, numba.intp, source, numba.intp, target.dtype, lanes), emit


@compiled
def _add_rows(
    target: Array, rows: Array, source: Array, columns: Array, factors: Array, step: int, lanes: tuple[int, ...]
) -> None:
    """The length of `lanes` is the width of a row. It is part of a tuple's type, so the compiler knows it."""
    entry = 0 if step > 0 else len(factors) - 1
    for _ in range(len(factors)):
        place = np.uintp(entry)
        # Numba supplies the first argument of an intrinsic.
        _add_row(target, rows[place], source, columns[place], factors[place], lanes)  # type: ignore[call-arg]
        entry += step


def aligned_copy(block: Array) -> Array:
    """A row that straddles two cache lines is slow to change."""
    space = np.empty(block.nbytes + _CACHE_LINE, dtype=np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    copy = space[start : start + block.nbytes].view(block.dtype).reshape(block.shape)
    copy[:] = block
    return copy


class Entries(NamedTuple):
    """The entries of a square matrix, in the order in which they are applied."""

    rows: Array
    columns: Array
    factors: Array

    def add(self, target: Array, source: Array, *, backwards: bool = False) -> None:
        """The blocks must be row-major, of the factors' type. They may be one array."""
        step, lanes = -1 if backwards else 1, (0,) * target.shape[1]
        _add_rows(target, self.rows, source, self.columns, self.factors, step, lanes)

    def transposed(self) -> "Entries":
        return Entries(self.columns, self.rows, self.factors)


@compiled
def _combine(target: Array, kept: float, source: Array, added: float) -> None:
    for place in range(len(target)):
        target[place] = kept * target[place] + added * source[place]


def combine(target: Array, kept: float, source: Array, added: float) -> None:
    """One pass sets `target = kept * target + added * source`."""
    number = target.dtype.type
    _combine(target.reshape(-1), number(kept), source.reshape(-1), number(added))
