"""The part of a counterexample's graph that is worth drawing, with its wrong vertices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from labelspec.ladder.recipes import Neighbourhood
from labelspec.ops.base import Picture

_MOST_VERTICES = 10
_MOST_EDGES = 15


@dataclass(frozen=True)
class Sketch:
    notes: dict[int, str]
    """Each vertex that is drawn has a note, which is empty if it is unlabeled."""
    edges: list[tuple[int, int, str]]
    directed: bool
    wrong: dict[int, tuple[str, str]]
    """Each wrong vertex has the expected and the observed value of its first wrong entry."""
    extent: str | None
    """This says what is left out, if anything is."""


def _nearby(picture: Picture, centre: int) -> list[int]:
    """Lists the nearest vertices first, and among those as near, the labeled ones."""
    graph: nx.Graph[int] = nx.empty_graph(len(picture.notes))
    graph.add_edges_from(edge[:2] for edge in picture.edges)
    hops = nx.single_source_shortest_path_length(graph, centre)
    return sorted(hops, key=lambda vertex: (hops[vertex], not picture.notes[vertex]))


def sketch_of(picture: Picture, wrong: Mapping[int, tuple[str, str]], sources: Sequence[int] | None) -> Sketch | None:
    """`sources` are the vertices that decide the wrong one, where those are not simply its neighbours."""
    n, centre = len(picture.notes), next(iter(wrong), None)
    if centre is None and n > _MOST_VERTICES:
        return None
    kept = list(range(n))
    if centre is not None and (n > _MOST_VERTICES or (sources and len(picture.edges) > _MOST_EDGES)):
        kept = list(dict.fromkeys([centre, *sources]) if sources else _nearby(picture, centre))[:_MOST_VERTICES]
    edges = [edge for edge in picture.edges if edge[0] in kept and edge[1] in kept]
    extent = f"These are {len(kept)} of the {n} vertices, around vertex {centre}." if len(kept) < n else None
    if centre is not None and len(edges) > _MOST_EDGES:
        edges = [edge for edge in edges if centre in edge[:2]]
        extent = f"{extent or ''} Only the edges at vertex {centre} are drawn.".strip()
    marks = {vertex: mark for vertex, mark in wrong.items() if vertex in kept}
    return Sketch({vertex: picture.notes[vertex] for vertex in sorted(kept)}, edges, picture.directed, marks, extent)


def sketch_of_a_neighbourhood(around: Neighbourhood, mark: tuple[str, str]) -> Sketch:
    vertices = sorted({around.centre, *(head for _, head, _ in around.arcs)})
    return Sketch(
        {vertex: "labeled" if vertex in around.labeled else "" for vertex in vertices},
        [(tail, head, f"{weight:.4g}") for tail, head, weight in around.arcs],
        False,
        {around.centre: mark},
        f"This is vertex {around.centre}, with its heaviest edges.",
    )
