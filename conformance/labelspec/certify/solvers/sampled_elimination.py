"""Elimination of a symmetric graph with no fill, by the method of Gao, Kyng and Spielman.

To eliminate a vertex exactly, one joins all its neighbours to each other. Here a random tree stands in for that
clique, with the same weights on average, so the graph never gains an edge.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np

from labelspec.certify.arrays import Array
from labelspec.certify.solvers.compiled_rows import Entries
from labelspec.certify.solvers.compiling import compiled

_NONE = -1
_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples, modulo 1, cover the interval more evenly than random numbers, and are the same on every run."""


class _Graph(NamedTuple):
    """Edge e has the halves 2e and 2e + 1, one in the linked list of each of its ends. A removed edge has weight 0."""

    weight: Array
    far_end: Array
    next_half: Array
    first_half: Array
    edge_count: Array
    to_labels: Array
    """Each vertex has the total weight that ties it to the boundary. That part of an elimination is exact."""


class _Scratch(NamedTuple):
    halves: Array
    totals: Array
    half_towards: Array
    lost_a_neighbour: Array


@numba.njit(inline="always")
def _attach(graph: _Graph, half: int, vertex: int) -> None:
    graph.far_end[half ^ 1] = vertex
    graph.next_half[half] = graph.first_half[vertex]
    graph.first_half[vertex] = half
    graph.edge_count[vertex] += 1


@numba.njit(inline="always")
def _remove(graph: _Graph, half: int) -> None:
    graph.weight[half >> 1] = 0
    graph.edge_count[graph.far_end[half]] -= 1


@compiled
def _attach_all(graph: _Graph, firsts: Array, seconds: Array) -> None:
    for edge in range(len(firsts)):
        _attach(graph, 2 * edge, firsts[edge])
        _attach(graph, 2 * edge + 1, seconds[edge])


@numba.njit(inline="always")
def _gather(graph: _Graph, vertex: int, halves: Array, half_towards: Array) -> int:
    """This lists the vertex's halves and counts them. Edges to one neighbour are merged."""
    count, half = 0, graph.first_half[vertex]
    while half != _NONE:
        if graph.weight[half >> 1] > 0:
            earlier = half_towards[graph.far_end[half]]
            if earlier == _NONE:
                half_towards[graph.far_end[half]] = halves[count] = half
                count += 1
            else:
                graph.weight[earlier >> 1] += graph.weight[half >> 1]
                _remove(graph, half)
        half = graph.next_half[half]
    for place in range(count):
        half_towards[graph.far_end[halves[place]]] = _NONE
    return count


@numba.njit(inline="always")
def _sort_heaviest_first(weight: Array, halves: Array, count: int) -> None:
    """Shell's sort needs no memory, and most lists have only a few entries."""
    gap = count
    while gap > 1:
        gap = gap // 5 + 1
        for start in range(gap, count):
            half, place = halves[start], start
            while place >= gap and weight[halves[place - gap] >> 1] < weight[half >> 1]:
                halves[place] = halves[place - gap]
                place -= gap
            halves[place] = half


@numba.njit(inline="always")
def _first_to_reach(totals: Array, count: int, wanted: float) -> int:
    first = 0
    while count > 1:
        skipped = count // 2
        first += skipped * (totals[first + skipped - 1] < wanted)
        count -= skipped
    return first


@compiled
def _eliminate(
    graph: _Graph, candidates: Array, pivots: Array, rows: Array, columns: Array, shares: Array, scratch: _Scratch
) -> int:
    """This eliminates each candidate that has not just lost a neighbour, and counts the factor's new entries."""
    halves, totals, filled = scratch.halves, scratch.totals, 0
    for vertex in candidates:
        if scratch.lost_a_neighbour[vertex]:
            continue
        count, total = _gather(graph, vertex, halves, scratch.half_towards), 0.0
        _sort_heaviest_first(graph.weight, halves, count)
        for place in range(count):
            total += graph.weight[halves[place] >> 1]
            totals[place] = total
        pivots[vertex] = total + graph.to_labels[vertex]
        for place in range(count - 1, -1, -1):
            half = halves[place]
            neighbour, share = graph.far_end[half], graph.weight[half >> 1] / pivots[vertex]
            rows[filled], columns[filled], shares[filled] = neighbour, vertex, share
            filled += 1
            graph.to_labels[neighbour] += share * graph.to_labels[vertex]
            scratch.lost_a_neighbour[neighbour] = True
            if place == 0:
                _remove(graph, half)
            else:
                # The edge now joins this neighbour to a heavier one, which is drawn by its weight.
                draw = (vertex + filled) * _GOLDEN_RATIO
                drawn = _first_to_reach(totals, place, (draw - int(draw)) * totals[place - 1])
                graph.weight[half >> 1] = share * totals[place - 1]
                _attach(graph, half, graph.far_end[halves[drawn]])
    return filled


def _graph_of(edges: Entries, to_labels: Array) -> _Graph:
    """The graph takes over both arguments' weights, and changes them."""
    n = len(to_labels)
    far_end, next_half = np.empty((2, 2 * len(edges.factors)), np.int32)
    graph = _Graph(edges.factors, far_end, next_half, np.full(n, _NONE, np.int32), np.zeros(n, np.int32), to_labels)
    _attach_all(graph, edges.rows, edges.columns)
    return graph


def rounds_of_elimination(edges: Entries, to_labels: Array, pivots: Array) -> Iterator[Entries]:
    """Each round has the shares that its vertices pass to their neighbours. It fills in their pivots."""
    n, graph = len(to_labels), _graph_of(edges, to_labels)
    scratch = _Scratch(np.empty(n, np.int32), np.empty(n), np.full(n, _NONE, np.int32), np.zeros(n, bool))
    left = np.arange(n, dtype=np.int32)
    while len(left):
        # Vertices with few edges go first, since little is lost in sampling their cliques.
        counts = graph.edge_count[left]
        has_few = counts <= np.ceil(counts.mean())
        room = counts.sum(where=has_few)
        parts = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
        filled: int = _eliminate(graph, left[has_few], pivots, *parts, scratch)
        yield Entries(*(part[:filled].copy() for part in parts))
        left = left[scratch.lost_a_neighbour[left] | ~has_few]
        scratch.lost_a_neighbour[left] = False
