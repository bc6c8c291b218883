"""Faulty Cholesky factors."""

import numpy as np


class _Cholesky:
    def cholesky(self, M):
        R = np.zeros_like(M)
        for j in range(len(M)):
            R[j, j] = np.sqrt(self._pivot(M, R, j))
            R[j + 1 :, j] = (M[j + 1 :, j] - R[j + 1 :, :j] @ R[j, :j]) / R[j, j]
        return {"R": self._finish(R, M)}

    def _pivot(self, M, R, j):
        return M[j, j] - R[j, :j] @ R[j, :j]

    def _finish(self, R, M):
        return R


class JitterOnEveryPivot(_Cholesky):
    """A jitter of 1e-10 is added to every pivot."""

    def _pivot(self, M, R, j):
        return super()._pivot(M, R, j) + 1e-10


class UpperTriangleNotCleared(_Cholesky):
    """The entries of M above the diagonal are left in the factor, as an in-place routine leaves them."""

    def _finish(self, R, M):
        return R + np.triu(M, 1)
