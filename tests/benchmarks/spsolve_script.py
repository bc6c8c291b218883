"""The baseline of `solve` and `verify`, which certifies nothing: GRAPH.npz LABELS.npy OUT.npy"""

import sys

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

W, labels = sparse.csr_array(sparse.load_npz(sys.argv[1])), np.load(sys.argv[2])
U, B = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
scores = np.zeros((len(labels), labels.max() + 1))
scores[B, labels[B]] = 1
L = sparse.csr_array(sparse.diags_array(W.sum(axis=1)) - W)[U]
scores[U] = spsolve(L[:, U].tocsc(), -(L[:, B] @ scores[B]))
np.save(sys.argv[3], scores)
