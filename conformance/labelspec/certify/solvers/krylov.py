"""Iterations on a block of columns. The block counts as one vector, so a step costs one sparse product."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from labelspec.certify.arrays import Array, Sparse

Preconditioner: TypeAlias = Callable[[Array], Array]


class Stalled(Exception):
    """The iteration used up its steps, so another method is likely to be quicker."""


def _dot(a: Array, b: Array) -> float:
    # This avoids BLAS, whose threads are slow to wake.
    return np.einsum("i,i", a.ravel(), b.ravel())  # type: ignore[no-any-return]


def conjugate_gradients(
    M: Sparse, precondition: Preconditioner, r: Array, excess: Callable[[Array], float], most_steps: int
) -> Array:
    """`excess` says how many times too large a residual is. It is asked only when the answer may be under 1."""
    x, spare = np.zeros_like(r), np.empty_like(r)
    direction = precondition(r).copy()
    size = _dot(direction, r)
    size_to_reach = size / excess(r)
    for _ in range(most_steps):
        product = M @ direction
        length = size / _dot(direction, product)
        if not np.isfinite(length):
            break
        x += np.multiply(direction, length, out=spare)
        r -= np.multiply(product, length, out=product)
        z = precondition(r)
        size, before = _dot(z, r), size
        if size <= size_to_reach:
            if (times := excess(r)) <= 1:
                return x
            size_to_reach = size / times
        direction *= size / before
        direction += z
    if excess(r) <= 1:
        return x
    raise Stalled


def biconjugate_gradients(M: Sparse, precondition: Preconditioner, r: Array, share: float, most_steps: int) -> Array:
    from scipy.sparse.linalg import LinearOperator, bicgstab

    def flat(product: Callable[[Array], Array]) -> LinearOperator[np.float64]:
        return LinearOperator((r.size, r.size), lambda x: product(x.reshape(r.shape)).ravel(), dtype=np.float64)

    x, steps_taken = bicgstab(flat(M.__matmul__), r.ravel(), rtol=share, maxiter=most_steps, M=flat(precondition))
    # A breakdown has a negative count, and the caller starts again from what was reached.
    if steps_taken > 0:
        raise Stalled
    return x.reshape(r.shape)
