"""Faulty triangular substitution."""

from scipy.linalg import solve_triangular


class _Substitute:
    def substitute(self, R, b):
        v = solve_triangular(R, b, lower=True)
        return {"v": v, "z": self._backward(R, v)}

    def _backward(self, R, v):
        return solve_triangular(R.T, v, lower=False)


class BackwardLosesTheTranspose(_Substitute):
    """Backward substitution reads the zero upper triangle of R instead of that of its transpose."""

    # This looks like a backward sum that was dropped, since only the diagonal is left.
    def _backward(self, R, v):
        return solve_triangular(R, v, lower=False)
