"""Faulty harmonic extensions."""

import numpy as np


class _Harmonic:
    def harmonic(self, W, labeled, Y):
        W = self._weights(W)
        unlabeled = np.setdiff1d(np.arange(len(W)), labeled)
        scores = np.zeros((len(W), Y.shape[1]))
        scores[labeled] = Y
        if len(unlabeled):
            system = np.diag(self._degrees(W)[unlabeled]) - W[np.ix_(unlabeled, unlabeled)]
            scores[unlabeled] = self._solve(system, self._right_side(W[np.ix_(unlabeled, labeled)], Y))
        return {"scores": self._finish(scores, labeled, unlabeled)}

    def _weights(self, W):
        return W

    def _degrees(self, W):
        return W.sum(axis=1)

    def _right_side(self, coupling, Y):
        return coupling @ Y

    def _solve(self, system, right):
        return np.linalg.solve(system, right)

    def _finish(self, scores, labeled, unlabeled):
        return scores


class RightSideNegated(_Harmonic):
    """The minus in -L_UB y is lost, so every unlabeled score has the wrong sign."""

    def _right_side(self, coupling, Y):
        return -coupling @ Y


class BoundaryWeightsForgotten(_Harmonic):
    """The right-hand side counts each edge to a labeled vertex as 1, while the matrix keeps the weights."""

    def _right_side(self, coupling, Y):
        return (coupling > 0) @ Y


class LabeledRowsComeFirst(_Harmonic):
    """The rows are returned with the labeled vertices first, and are never put back in vertex order."""

    def _finish(self, scores, labeled, unlabeled):
        return np.vstack([scores[labeled], scores[unlabeled]])


class RidgeOnTheDiagonal(_Harmonic):
    """A ridge of 1e-6 is added to the diagonal of L_UU."""

    def _solve(self, system, right):
        return np.linalg.solve(system + 1e-6 * np.eye(len(system)), right)


class SolvesInSinglePrecision(_Harmonic):
    """The linear system is cast to binary32 before it is solved."""

    def _solve(self, system, right):
        return np.linalg.solve(system.astype(np.float32), right.astype(np.float32))


class ScoresRoundedToFourPlaces(_Harmonic):
    """The unlabeled scores are rounded to four decimal places."""

    def _solve(self, system, right):
        return np.round(super()._solve(system, right), 4)


class JacobiStopsAtHundredSweeps(_Harmonic):
    """Jacobi iteration from zero stops after 100 sweeps, whether or not it has converged."""

    def _solve(self, system, right):
        degrees = np.diag(system)
        neighbours = np.diag(degrees) - system
        values = np.zeros_like(right)
        for _ in range(100):
            values = (right + neighbours @ values) / degrees[:, None]
        return values


class ClipsToUnitInterval(_Harmonic):
    """The unlabeled scores are clipped to [0, 1], although boundary values may be any reals."""

    def _solve(self, system, right):
        return np.clip(super()._solve(system, right), 0, 1)


class PseudoInverseCutsSmallModes(_Harmonic):
    """The system is solved by a pseudo-inverse that discards singular values below 1e-6 of the greatest."""

    def _solve(self, system, right):
        return np.linalg.pinv(system, 1e-6, hermitian=True) @ right


class SolutionReshapedNotTransposed(_Harmonic):
    """The solved columns are stacked as rows and then reshaped to u by r instead of being transposed."""

    def _solve(self, system, right):
        return super()._solve(system, right).T.reshape(right.shape)


class SolvesWithDiagonalOnly(_Harmonic):
    """The right-hand side is divided by the degrees, so the coupling between unlabeled vertices is lost."""

    # On a short path this looks like an iteration that stopped early, or like a solver that returns zeros.
    def _solve(self, system, right):
        return right / np.diag(system)[:, None]


class DegreesCountTheVertexItself(_Harmonic):
    """Each degree includes a self-loop of weight 1 that is missing from the adjacency."""

    # On one unit edge this looks like scores that were halved.
    def _degrees(self, W):
        return W.sum(axis=1) + 1


class WeightsSquared(_Harmonic):
    """The Laplacian is built from a weighted incidence matrix without the root, so every weight is squared."""

    # With one weight far above another this looks like copying the nearest label.
    def _weights(self, W):
        return W**2


class LastLabelLeftOut(_Harmonic):
    """The sum for the right-hand side stops one short, so the last labeled vertex contributes nothing."""

    # With one label this looks like unlabeled rows that were never filled in.
    def _right_side(self, coupling, Y):
        return coupling[:, :-1] @ Y[:-1]
