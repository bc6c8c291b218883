"""Approximate solvers of M x = r, in the order in which they are tried. The proof trusts none of them."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from labelspec.certify.graph import Array
from labelspec.certify.system import System

Solve: TypeAlias = Callable[[Array, float], Array]
"""Takes r, whose largest |r_i| / d_i is 1, and the most that should remain of that."""
Preconditioner: TypeAlias = Callable[[Array], Array]

_MOST_FOR_DENSE = 2500
_MOST_FOR_ANY_FILL = 12_000


@dataclass(frozen=True)
class Solver:
    name: str
    prepare: Callable[[], Solve]
    shares_threads: bool = False


def _apply(system: System, x: Array) -> Array:
    product = system.arcs @ np.concatenate([x, np.zeros(len(system.codes))])
    return np.asarray(np.subtract(system.degrees * x, product, out=product))


def _dot(a: Array, b: Array) -> float:
    return np.einsum("i,i", a, b)  # type: ignore[no-any-return]  # not BLAS, whose threads would fight ours


def _conjugate_gradients(system: System, precondition: Preconditioner, most: int, r: Array, left: float) -> Array:
    """The flexible kind, which bears a preconditioner in single precision, stopped by the certificate's own norm."""
    x, direction = np.zeros_like(r), precondition(r)
    for _ in range(most):
        pushed = _apply(system, direction)
        curvature = _dot(direction, pushed)
        length = _dot(direction, r) / curvature
        if not np.isfinite(length):
            break
        x += length * direction
        r -= length * pushed
        if (abs(r) / system.degrees).max() <= left:
            break
        z = precondition(r)
        direction *= -_dot(z, pushed) / curvature
        direction += z
    return x


def _stabilised(system: System, precondition: Preconditioner, most: int, r: Array, left: float) -> Array:
    d, shape = system.degrees, (system.unknowns, system.unknowns)
    walk = LinearOperator(shape, lambda x: _apply(system, x) / d, dtype=np.float64)
    inverse = LinearOperator(shape, lambda y: precondition(y * d), dtype=np.float64)
    return bicgstab(walk, r / d, rtol=0, atol=left, maxiter=most, M=inverse)[0]


def _krylov(system: System, precondition: Preconditioner, most: int) -> Solve:
    return partial(_conjugate_gradients if system.symmetric else _stabilised, system, precondition, most)


def _multigrid(system: System, *, aggregates: bool) -> Solve:
    from labelspec.certify.multigrid import Multigrid, by_aggregates, by_strength

    single = aggregates and system.degrees.min() > 1e-12
    M = system.block(np.float32 if single else np.float64)
    return _krylov(system, Multigrid(M, by_aggregates if aggregates else by_strength), 80 if aggregates else 200)


def _dense(system: System) -> Solve:
    with warnings.catch_warnings(action="ignore"):
        factor = linalg.lu_factor(system.block().toarray() / system.degrees[:, None], check_finite=False)
    return lambda r, _: linalg.lu_solve(factor, r / system.degrees, check_finite=False)


def _sparse(system: System) -> Solve:
    # A dominant diagonal needs no row swaps, so the ordering that limits fill can stand.
    factor = splu(sparse.csc_array(system.block()), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return lambda r, _: factor.solve(r)


def _bandwidth(system: System) -> int:
    """Of M in the system's order. It is near √u for a surface, and near u in many dimensions."""
    arcs, u = system.arcs, system.unknowns
    return max(0, int((np.arange(u) - np.minimum.reduceat(arcs.indices, arcs.indptr[:-1])).max()))


def solvers(system: System) -> Iterator[Solver]:
    u, width = system.unknowns, _bandwidth(system)
    narrow, treelike = width * 16 < u, system.arcs.nnz < 2.5 * u
    direct = Solver("sparse LU", partial(_sparse, system))
    if (u <= _MOST_FOR_DENSE and not narrow) or system.arcs.nnz > u * u / 4:
        yield Solver("dense LU", partial(_dense, system))
        return
    if width <= 64 or treelike or (narrow and u <= _MOST_FOR_DENSE):
        yield direct
        return
    if not narrow:
        yield Solver("Jacobi-preconditioned Krylov", lambda: _krylov(system, lambda r: r / system.degrees, 250), True)
    if system.symmetric:
        yield Solver("aggregation multigrid", partial(_multigrid, system, aggregates=True), True)
    yield Solver("classical multigrid", partial(_multigrid, system, aggregates=False), True)
    if u <= _MOST_FOR_ANY_FILL or width**2 <= 100 * u:
        yield direct
