"""A symmetric system and its approximate Cholesky factor, both scaled to a unit diagonal."""

import numpy as np

from labelspec.certify.arrays import Array, row_of_each_entry
from labelspec.certify.proof.system import System
from labelspec.certify.solvers.compiled_rows import Entries, aligned_copy
from labelspec.certify.solvers.sampled_elimination import rounds_of_elimination


def _each_edge_once(system: System) -> Entries:
    arcs, rows = system.arcs, row_of_each_entry(system.arcs)
    places = np.flatnonzero(arcs.indices < rows)
    return Entries(rows[places], arcs.indices[places], arcs.data[places])


def _scaled(entries: Entries, left: Array, right: Array, dtype: type) -> Entries:
    return entries._replace(factors=(entries.factors * left[entries.rows] * right[entries.columns]).astype(dtype))


class ApproximateCholesky:
    def __init__(self, system: System, scale: Array, dtype: type):
        u, edges = system.unknowns, _each_edge_once(system)
        self._edges = _scaled(edges, -scale, scale, dtype)
        to_labels, pivots, unscale = system.weights_to_boundary(), np.zeros(u), 1 / scale
        rounds = [_scaled(shares, scale, unscale, dtype) for shares in rounds_of_elimination(edges, to_labels, pivots)]
        del edges
        self._lower = Entries(*map(np.concatenate, zip(*rounds, strict=True)))
        vertices = np.arange(u, dtype=np.int32)
        # A row is divided by its pivot when this multiple of itself is added to it.
        self._division = Entries(vertices, vertices, (system.degrees / pivots - 1).astype(dtype))

    def multiply(self, block: Array) -> Array:
        product = aligned_copy(block)
        self._edges.add(product, block)
        self._edges.transposed().add(product, block)
        return product

    def precondition(self, block: Array) -> Array:
        x = aligned_copy(block)
        self._lower.add(x, x)
        self._division.add(x, x)
        self._lower.transposed().add(x, x, backwards=True)
        return x
