"""A script on the fastest solvers, which proves nothing: `python peer_script.py METHOD GRAPH LABELS OUT RTOL`."""

import sys

import numpy as np
from scipy import sparse


def cholmod(M, B, rtol):
    from sksparse.cholmod import cholesky

    return cholesky(sparse.csc_matrix(M))(B)


def rslab(M, B, rtol):
    from rslab import ldlt

    return ldlt(M, ordering="amf", scaling="identity").solve_many(B)


def apxchol(M, B, rtol):
    from apxchol import factorize

    solver = factorize(sparse.csc_matrix(M), keep_factor=False)
    return np.column_stack([solver.solve(np.ascontiguousarray(b), rtol=rtol).x for b in B.T])


def jacobi(M, B, rtol):
    from scipy.sparse.linalg import cg

    inverse = sparse.diags_array(1 / M.diagonal())
    return np.column_stack([cg(M, b, rtol=rtol, M=inverse)[0] for b in B.T])


if __name__ == "__main__":
    method, graph, labels, out, rtol = sys.argv[1:]
    W, y = sparse.csr_array(sparse.load_npz(graph)), np.load(labels)
    free = y < 0
    scores = (y[:, None] == np.arange(y.max() + 1)).astype(float)
    rows = W[free]
    M = sparse.diags_array(rows.sum(axis=1)) - rows[:, free]
    scores[free] = globals()[method](M, rows[:, ~free] @ scores[~free], float(rtol))
    np.save(out, scores)
