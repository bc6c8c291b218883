"""The shortest candidate: labelspec check harmonic.py"""

import numpy as np


def harmonic(W, labeled, Y):
    U = np.setdiff1d(np.arange(len(W)), labeled)
    L = np.diag(W.sum(axis=1)) - W
    scores = np.empty((len(W), Y.shape[1]))
    scores[labeled] = Y
    scores[U] = np.linalg.solve(L[np.ix_(U, U)], W[np.ix_(U, labeled)] @ Y)
    return {"scores": scores}
