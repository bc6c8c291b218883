"""Enclosures for tolerances finer than elimination can prove: by Arb's ball arithmetic, and at last exactly."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from labelspec.certify.arrays import LEAST_NORMAL
from labelspec.certify.limits import MOST_HIGH_PRECISION_WORK, MOST_UNKNOWNS_IN_HIGH_PRECISION
from labelspec.certify.proof.rounding import Enclosure, round_up
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.exact import TooLarge, exact_scores

EXACTLY = "exact arithmetic"

_LEAST_BITS = 192
_NARROW = 2.0**-100


def _split(value: Any, from_float: Callable[[float], Any]) -> tuple[float, float, float]:
    """A ball or a fraction becomes two doubles, and a bound on how far their sum is from it."""
    high = float(value)
    low = float(value - from_float(high))
    rest = abs(value - from_float(high) - from_float(low))
    if rest == 0:
        return high, low, 0.0
    largest_rest = rest.upper() if isinstance(rest, arb) else rest
    return high, low, float(largest_rest) + LEAST_NORMAL


def _enclosure(columns: list[list[Any]], from_float: Callable[[float], Any], method: str) -> Enclosure:
    parts = np.array([[_split(value, from_float) for value in column] for column in columns])
    high, low, radius = parts.T
    return Enclosure(high, low, np.nan_to_num(round_up(radius.max(axis=1)), nan=np.inf, posinf=np.inf), method)


def _in_balls(system: System, bits: int) -> Enclosure | None:
    arcs, u = system.arcs, system.unknowns
    met = np.unique(arcs.indices[arcs.indices >= u])
    exit_of = {column: place for place, column in enumerate(met.tolist())}
    with ctx.workprec(bits):
        # Rows are divided by their degrees, so only the time that a walk takes to meet a label sets the precision.
        M, exits = arb_mat(u, u), arb_mat(u, len(met))
        for i in range(u):
            row = slice(arcs.indptr[i], arcs.indptr[i + 1])
            weights = list(map(arb, arcs.data[row].tolist()))
            degree = sum(weights)
            M[i, i] = 1
            for j, weight in zip(arcs.indices[row].tolist(), weights, strict=True):
                if j < u:
                    M[i, j] -= weight / degree
                else:
                    exits[i, exit_of[j]] += weight / degree
        B = exits * arb_mat(system.boundary[met - u].tolist())
        try:
            return _enclosure(M.solve(B).transpose().tolist(), arb, f"ball arithmetic at {bits} bits")
        except ZeroDivisionError:
            return None


def high_precision_enclosures(
    system: System, progress: Callable[[str], None], limits: list[str]
) -> Iterator[Enclosure]:
    """The enclosures get ever tighter. Whatever keeps them from going further is added to `limits`."""
    u, bits = system.unknowns, _LEAST_BITS
    # No walk is absorbed more slowly than one that must take the lightest arc u times in a row.
    _, exponents = np.frexp(system.arcs.data)
    enough = _LEAST_BITS + 4 * u * (int(np.ptp(exponents)) + u.bit_length())
    while bits <= enough:
        most = min(MOST_UNKNOWNS_IN_HIGH_PRECISION, int((MOST_HIGH_PRECISION_WORK / bits) ** (1 / 3)))
        if u > most:
            limits.append(f"{bits}-bit arithmetic takes at most {most:,} unlabeled vertices")
            break
        progress(f"raising the precision: {bits} bits")
        if enclosure := _in_balls(system, bits):
            yield enclosure
            if enclosure.radius.max() < _NARROW:
                break
        bits *= 3
    progress("solving exactly")
    try:
        yield _enclosure(exact_scores(system, {}), lambda x: fmpq(*x.as_integer_ratio()), EXACTLY)
    except TooLarge as limit:
        limits.append(str(limit))
