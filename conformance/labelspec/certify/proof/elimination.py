"""Elimination with no subtraction, whose bound holds however long a walk takes to meet a label.

Each row holds a vertex's weights to the other vertices, and then to the absorbing columns. Putting some rows into
others changes no score, and rounding only moves each entry by a small share.
docs/certificate.md has the proof.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelspec.certify.arrays import LEAST_NORMAL, Array, Sparse, largest_in_rows, row_of_each_entry, with_data
from labelspec.certify.proof.rounding import EPS, Enclosure, round_up
from labelspec.certify.proof.system import System

_ONE_EXPONENT = 500
_ONE = 2.0**_ONE_EXPONENT
"""Rows sum to this. It leaves room for the ratio of 1 to the least double, and a product of two entries is finite."""
_NEGLIGIBLE = 2.0**-960
"""A lesser entry may have met underflow, so it goes to the last column, whose score joins the radius."""

_TERMS_IN_A_PARTIAL_SUM = 128
_ENTRIES_AT_A_TIME = 2**16
_DENSE_OPERATIONS_FOR_A_SPARSE_ENTRY = 2000
_MOST_SPARSE_ENTRIES_TOUCHED = 2 * 10**9
_SHARE_OF_CANDIDATES = 0.4
_PASSES_FOR_A_ROUND = 3


class TooMuchFill(Exception):
    """The message says how far elimination got."""


class _Round(NamedTuple):
    """The rows of the eliminated vertices have columns for the kept ones, and then the absorbing columns."""

    is_eliminated: Array
    rows: Sparse


def _independent_vertices(rows: Sparse, random: np.random.Generator) -> Array:
    """This picks vertices that make little fill, with no arc between any two."""
    n = rows.shape[0]
    fill = np.diff(rows.indptr) * (1.0 + np.bincount(rows.indices, minlength=n)[:n]) + random.random(n)
    is_open, is_chosen = fill <= np.quantile(fill, _SHARE_OF_CANDIDATES), np.zeros(n, dtype=bool)
    candidates = np.flatnonzero(is_open)
    tails, heads = (candidates[ends] for ends in rows[candidates][:, candidates].tocoo().coords)
    later = np.where(fill[tails] > fill[heads], tails, heads)
    for _ in range(_PASSES_FOR_A_ROUND):
        waits = np.zeros(n, dtype=bool)
        waits[later[is_open[tails] & is_open[heads]]] = True
        is_chosen |= is_open & ~waits
        is_open &= ~is_chosen
        is_open[tails[is_chosen[heads]]] = False
        is_open[heads[is_chosen[tails]]] = False
    return is_chosen


class _Elimination:
    def __init__(self, progress: Callable[[str], None]):
        self._progress = progress
        self._roundings = 0.0
        """This adds up, over every change to a row, the most roundings in one of its entries."""
        self._roundings_in_a_sum = 0
        """Every tidied row sums to _ONE within this many roundings."""

    @property
    def drift(self) -> float:
        """No score has moved by more than this share. The spare 1% covers higher orders."""
        return math.expm1(2.02 * EPS * self._roundings)

    def _factors(self, sums: Array, terms: int) -> Array:
        """A row is multiplied by its factor twice, since the square could overflow."""
        self._roundings += 5 * len(sums)
        self._roundings_in_a_sum = max(self._roundings_in_a_sum, terms + 8)
        return np.asarray(math.sqrt(_ONE) / np.sqrt(sums))

    def _tidy(self, rows: Array) -> None:
        width = rows.shape[1]
        starts, step = np.arange(0, width, _TERMS_IN_A_PARTIAL_SUM), max(1, _ENTRIES_AT_A_TIME // width)
        for first in range(0, len(rows), step):
            batch = rows[first : first + step]
            batch *= batch >= _NEGLIGIBLE
            batch[:, -1] += 2 * _NEGLIGIBLE * width
            sums = np.add.reduceat(batch, starts, axis=1).sum(axis=1, keepdims=True)
            factors = self._factors(sums, min(width, _TERMS_IN_A_PARTIAL_SUM) + len(starts))
            batch *= factors
            batch *= factors

    def _tidied(self, rows: Sparse) -> Sparse:
        """Self-loops are dropped too."""
        n, width = rows.shape
        rows.data[(rows.data < _NEGLIGIBLE) | (rows.indices == row_of_each_entry(rows))] = 0
        lost = (
            np.full(n, 2 * _NEGLIGIBLE * width),
            np.full(n, width - 1, rows.indices.dtype),
            np.arange(n + 1, dtype=rows.indices.dtype),
        )
        rows = rows + sparse.csr_array(lost, shape=rows.shape)
        lengths = np.diff(rows.indptr)
        factors = np.repeat(self._factors(rows @ np.ones(width), int(lengths.max())), lengths)
        rows.data *= factors
        rows.data *= factors
        return rows

    def _product(self, weights: Array | Sparse, rows: Array | Sparse) -> Array | Sparse:
        """The product, and one addition to it, put tidied rows in place of the arcs to their vertices."""
        if not isinstance(weights, np.ndarray):
            terms = np.diff(weights.indptr)
            self._roundings += float((terms[terms > 0] + 2.0 + self._roundings_in_a_sum).sum())
        else:
            self._roundings += len(weights) * (weights.shape[1] + 2.0 + self._roundings_in_a_sum)
        product = weights @ rows
        product *= 1 / _ONE
        return product

    def _reduce(self, matrix: Array, first: int, end: int) -> None:
        """Afterwards these rows have arcs only to columns from `end` on. Their earlier columns are never read again."""
        if end - first == 1:
            self._tidy(matrix[first:end, end:])
            return
        middle = (first + end) // 2
        self._reduce(matrix, first, middle)
        matrix[middle:end, middle:] += self._product(matrix[middle:end, first:middle], matrix[first:middle, middle:])
        self._tidy(matrix[middle:end, middle:])
        self._reduce(matrix, middle, end)
        matrix[first:middle, end:] += self._product(matrix[first:middle, middle:end], matrix[middle:end, end:])
        self._tidy(matrix[first:middle, end:])

    def _sparse_rounds(self, rows: Sparse, most_dense: int) -> tuple[list[_Round], Sparse]:
        rounds, random = [], np.random.default_rng(0)
        while (n := rows.shape[0]) > 1:
            self._progress(f"elimination: {n:,} vertices left")
            is_eliminated = _independent_vertices(rows, random)
            count = int(is_eliminated.sum())
            if n <= most_dense and (count == n or n * n * count < _DENSE_OPERATIONS_FOR_A_SPARSE_ENTRY * rows.nnz):
                break
            if (n - most_dense) * rows.nnz > _MOST_SPARSE_ENTRIES_TOUCHED * count:
                raise TooMuchFill(f"elimination left {n:,} vertices, and takes a dense rest of at most {most_dense:,}")
            is_eliminated[0] &= count < n
            gone, kept = np.flatnonzero(is_eliminated), np.flatnonzero(~is_eliminated)
            columns = np.concatenate([kept, np.arange(n, rows.shape[1])])
            rounds.append(_Round(is_eliminated, rows[gone][:, columns]))
            rows = rows[kept]
            rows = self._tidied(rows[:, columns] + self._product(rows[:, gone], rounds[-1].rows))
        return rounds, rows

    def _first_rows(self, system: System, exits: Array) -> Sparse:
        arcs, u = system.arcs, system.unknowns
        lengths = np.diff(arcs.indptr)
        _, exponents = np.frexp(np.maximum.reduceat(arcs.data, arcs.indptr[:-1]))
        scaled = with_data(arcs, np.ldexp(arcs.data, np.repeat(_ONE_EXPONENT - exponents, lengths)))
        # Entries at one place add up in the product, and a row of exits sums to 1 within a rounding for each column.
        self._roundings += float(lengths.sum()) + u * (exits.shape[1] + 2.0)
        with_a_lost_column = sparse.csr_array(np.column_stack([exits, np.zeros(len(exits))]))
        return self._tidied(scaled @ sparse.block_diag([sparse.eye_array(u), with_a_lost_column], format="csr"))

    def absorption(self, system: System, exits: Array, most_dense: int) -> Array:
        """Each unknown vertex gets the chance that its walk ends in each column of `exits`, and then of being lost."""
        rounds, rest = self._sparse_rounds(self._first_rows(system, exits), most_dense)
        self._progress(f"elimination: a dense rest of {rest.shape[0]:,} vertices")
        matrix = rest.toarray()
        del rest
        self._roundings_in_a_sum = 0  # From here on, each row is tidied afresh before it is put into another.
        self._reduce(matrix, 0, len(matrix))
        chances = matrix[:, len(matrix) :].copy()
        del matrix
        absorbed = np.eye(chances.shape[1]) * _ONE
        for is_eliminated, rows in reversed(rounds):
            found = self._product(rows, np.concatenate([chances, absorbed]))
            self._tidy(found)
            merged = np.empty((len(is_eliminated), chances.shape[1]))
            merged[is_eliminated], merged[~is_eliminated] = found, chances
            chances = merged
        self._roundings += self._roundings_in_a_sum
        return np.asarray(chances / _ONE)


@np.errstate(under="ignore")
def enclosure_by_elimination(system: System, most_dense: int, progress: Callable[[str], None]) -> Enclosure:
    """Real values become chances too: of their positive part, of their negative part, and of a remainder."""
    exits, scale, columns = system.boundary, 1.0, system.columns
    if not system.has_classes:
        scale = np.ldexp(4.0, np.frexp(abs(exits).sum(axis=1).max())[1])
        parts = np.maximum(np.hstack([exits, -exits]), 0) / scale
        exits = np.column_stack([parts, 1 - parts.sum(axis=1)])
    elimination = _Elimination(progress)
    chances = elimination.absorption(system, exits, most_dense)
    high = sizes = chances[:, :columns]
    if not system.has_classes:
        negative = chances[:, columns : 2 * columns]
        high, sizes = (sizes - negative) * scale, sizes + negative
    drift = elimination.drift + 4 * EPS
    radius = round_up(
        scale * (drift * largest_in_rows(sizes) + (1 + drift) * chances[:, -1] + LEAST_NORMAL) + LEAST_NORMAL
    )
    return Enclosure(np.ascontiguousarray(high), None, radius, "elimination with no subtraction")
