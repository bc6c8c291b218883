"""Iterations on a block of columns. The block counts as one vector, so a step costs one sparse product."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from labelspec.certify.arrays import Array, row_batches

Operator: TypeAlias = Callable[[Array], Array]


class Stalled(Exception):
    """The iteration used up its steps, so another method is likely to be quicker."""


def _dot(a: Array, b: Array) -> float:
    # This avoids BLAS, whose threads are slow to wake.
    return np.einsum("i,i", a.ravel(), b.ravel())  # type: ignore[no-any-return]


def _combine(target: Array, kept: float, source: Array, added: float) -> None:
    """This sets `target = kept * target + added * source`, with no large temporary array."""
    for batch in row_batches(*target.shape):
        if kept != 1:
            target[batch] *= kept
        target[batch] += source[batch] if added == 1 else added * source[batch]


@dataclass(frozen=True)
class Iteration:
    multiply: Operator
    precondition: Operator
    dtype: type
    combine: Callable[[Array, float, Array, float], None] = _combine


def conjugate_gradients(iteration: Iteration, r: Array, excess: Callable[[Array], float], most_steps: int) -> Array:
    """`excess` says how many times too large a residual is. It is asked only when the answer may be under 1."""
    x, direction = np.zeros_like(r), iteration.precondition(r).copy()
    size = _dot(direction, r)
    size_to_reach = size / excess(r)
    for _ in range(most_steps):
        product = iteration.multiply(direction)
        length = size / _dot(direction, product)
        if not np.isfinite(length):
            break
        iteration.combine(r, 1, product, -length)
        iteration.combine(x, 1, direction, length)
        del product  # The next array takes its place in the cache.
        z = iteration.precondition(r)
        size, before = _dot(z, r), size
        if size <= size_to_reach:
            if (times := excess(r)) <= 1:
                return x
            size_to_reach = size / times
        iteration.combine(direction, size / before, z, 1)
        del z
    if excess(r) <= 1:
        return x
    raise Stalled


def biconjugate_gradients(iteration: Iteration, r: Array, share: float, most_steps: int) -> Array:
    from scipy.sparse.linalg import LinearOperator, bicgstab

    def flat(product: Callable[[Array], Array]) -> LinearOperator[np.float64]:
        return LinearOperator((r.size, r.size), lambda x: product(x.reshape(r.shape)).ravel(), dtype=np.float64)

    M, precondition = flat(iteration.multiply), flat(iteration.precondition)
    x, steps_taken = bicgstab(M, r.ravel(), rtol=share, maxiter=most_steps, M=precondition)
    # A breakdown has a negative count, and the caller starts again from what was reached.
    if steps_taken > 0:
        raise Stalled
    return x.reshape(r.shape)
