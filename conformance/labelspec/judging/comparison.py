"""What the difference between wrong scores and the right ones suggests."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np
from flint import fmpq

from labelspec._support.text import counted
from labelspec.arithmetic.reals import BINARY32, BINARY64, WireArithmetic
from labelspec.judging.oracle import magnitude
from labelspec.judging.properties import Scores
from labelspec_reference.inputs import Matrix

_MOST_STEPS = 1000


def with_boundary(scores: Matrix, labeled: Sequence[int], Y: Matrix) -> Matrix:
    given = dict(zip(labeled, Y, strict=True))
    return [given.get(vertex, row) for vertex, row in enumerate(scores)]


def largest_error(observed: Matrix, expected: Matrix) -> fmpq:
    pairs = zip(observed, expected, strict=True)
    return max(abs(x - y) for got, wanted in pairs for x, y in zip(got, wanted, strict=False))


def precision_hint(observed: Matrix, expected: Matrix, arithmetic: WireArithmetic) -> str | None:
    """Looks for an error of rounding's size, in numbers that a narrower format holds."""
    error, scale = largest_error(observed, expected), magnitude(expected)
    if arithmetic.exact and 0 < error <= 64 * BINARY64.eps * scale:
        return "right to about double precision only: a number is rounded inside exact code, as by a float"
    narrowed = arithmetic.precision != BINARY32.precision and BINARY32.holds(observed) and not BINARY32.holds(expected)
    if narrowed and 0 < error <= 64 * BINARY32.eps * scale:
        return "right to single precision only"
    return None


def _steps_taken(scores: Scores) -> int | None:
    """Finds how many averaging steps from a usual start give these scores, with rows rescaled or not."""
    W, f, Y = (np.array(table, dtype=float) for table in (scores.W, scores.f, scores.Y))
    P, observed, size = (W[scores.free] / W[scores.free].sum(axis=1, keepdims=True), f[scores.free], abs(Y).max())
    for start, rescaled in product((0, Y.mean(axis=0), 1 / Y.shape[1]), (False, True)):
        f[scores.free] = start
        for step in range(1, _MOST_STEPS + 1):
            spread = P @ f
            sums = spread.sum(axis=1, keepdims=True)
            f[scores.free] = spread / np.where(sums == 0, 1, sums) if rescaled else spread
            if abs(f[scores.free] - observed).max() <= 1e-13 * size:
                return step
    return None


def scores_hint(observed: Matrix, scores: Scores, expected: Matrix, arithmetic: WireArithmetic) -> str | None:
    if hint := precision_hint(observed, expected, arithmetic):
        return hint
    with suppress(OverflowError), np.errstate(all="ignore"):
        if (
            scores.free
            and largest_error(scores.f, expected) > magnitude(expected) / 10**11
            and (steps := _steps_taken(scores))
        ):
            return f"not converged: these are the scores after {counted(steps, 'averaging step')}"
    next_steps = [abs(flow) / scores.L[u, u] for u in scores.free for flow in scores.flow[u]]
    if next_steps and 0 < 8 * max(next_steps) < largest_error(scores.f, expected):
        return "not converged, or damped by a ridge: the residual is far smaller than the error"
    return None
