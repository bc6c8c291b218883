"""Coordinates for drawing a counterexample's graph. No text is put over a vertex or over other text."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx

from labelspec._support.text import excerpt
from labelspec.report.sketch import Sketch

Point = tuple[float, float]

_HALF_WIDTH, _HALF_HEIGHT, _RADIUS = 150, 100, 14
_LETTER, _LINE, _GAP = 7.3, 14, 2
_LONGEST_TEXT = 22
_MOST_WEIGHTS = 28
_MOST_VALUES = 4


class Box(NamedTuple):
    x: float
    y: float
    half_width: float
    half_height: float

    def meets(self, other: "Box") -> bool:
        return (
            abs(self.x - other.x) < self.half_width + other.half_width + _GAP
            and abs(self.y - other.y) < self.half_height + other.half_height + _GAP
        )


@dataclass(frozen=True)
class Label:
    lines: list[str]
    box: Box
    style: str


@dataclass(frozen=True)
class Vertex:
    index: int
    box: Box
    style: str


@dataclass
class Drawing:
    vertices: list[Vertex] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    lacks_text: bool = False
    """Some weights or values found no room."""

    def _boxes(self) -> list[Box]:
        return [*(vertex.box for vertex in self.vertices), *(label.box for label in self.labels)]

    def write(self, lines: list[str], style: str, places: Iterable[tuple[Point, Point]]) -> None:
        """Each place is a point and a direction, in which the text is moved until it just clears that point."""
        lines = [excerpt(line, _LONGEST_TEXT + 9 * (style == "wrong")) for line in lines]
        half_width, half_height = _LETTER * max(map(len, lines)) / 2, _LINE * len(lines) / 2
        taken = self._boxes()
        for (x, y), (dx, dy) in places:
            box = Box(round(x + dx * half_width, 1), round(y + dy * half_height, 1), half_width, half_height)
            if not any(map(box.meets, taken)):
                self.labels.append(Label(lines, box, style))
                return
        self.lacks_text = True

    @property
    def view_box(self) -> str:
        boxes, margin = self._boxes(), 30
        left = min(-_HALF_WIDTH, *(box.x - box.half_width for box in boxes)) - margin / 3
        right = max(_HALF_WIDTH, *(box.x + box.half_width for box in boxes)) + margin / 3
        top = min(box.y - box.half_height for box in boxes) - margin
        bottom = max(box.y + box.half_height for box in boxes) + margin / 2
        return f"{left:.0f} {top:.0f} {right - left:.0f} {bottom - top:.0f}"


def _places(sketch: Sketch) -> dict[int, Point]:
    graph: nx.Graph[int] = nx.empty_graph(sketch.notes)
    graph.add_edges_from((i, j) for i, j, _ in sketch.edges if i != j)
    n, hub = len(graph), max(graph, key=graph.degree.__getitem__)
    order = list(nx.dfs_preorder_nodes(graph, min(graph, key=graph.degree.__getitem__)))
    if n <= 3 and nx.is_tree(graph):
        return {vertex: (_HALF_WIDTH * 0.8 * (2 * i + 1 - n) / max(1, n - 1), 0) for i, vertex in enumerate(order)}
    # On a ring no edge runs through a vertex, and a walk's order keeps most edges short.
    ring, places = list(dict.fromkeys([*order, *graph])), {}
    if n > 4 and graph.degree[hub] == graph.number_of_edges():
        ring.remove(hub)
        places[hub] = (0.0, 0.0)
    angles = (math.pi + math.tau * i / len(ring) for i in range(len(ring)))
    on_ring = ((_HALF_WIDTH * math.cos(angle), _HALF_HEIGHT * math.sin(angle)) for angle in angles)
    return places | dict(zip(ring, on_ring, strict=True))


def _around(box: Box) -> Iterator[tuple[Point, Point]]:
    """Text goes outward first, where there are no edges."""
    outward = 1 if box.y >= -1 else -1
    sideways = 1 if box.x >= 0 else -1
    directions = ((0, outward), (sideways, outward), (sideways, 0), (-sideways, outward), (0, -outward), (-sideways, 0))
    for distance in (_GAP + 1, _LINE + 2 * _GAP + 2, 2 * _LINE + 8):
        for dx, dy in directions:
            yield (box.x + dx * (box.half_width + distance), box.y + dy * (box.half_height + distance)), (dx, dy)


def _curve(start: Point, end: Point, bend: float) -> tuple[str, list[tuple[Point, Point]]]:
    """Gives an edge's path, and the places for its weight: on the edge, and then beside it."""
    (x0, y0), (x1, y1) = start, end
    length = math.hypot(x1 - x0, y1 - y0)
    dx, dy = (x1 - x0) / length, (y1 - y0) / length
    cx, cy = (x0 + x1) / 2 - dy * bend, (y0 + y1) / 2 + dx * bend
    tail, tip = f"{x0 + dx * _RADIUS:.1f} {y0 + dy * _RADIUS:.1f}", f"{x1 - dx * _RADIUS:.1f} {y1 - dy * _RADIUS:.1f}"
    # The middle of a long edge is where others cross it.
    shares = (
        (0.33, 0.67, 0.25, 0.75, 0.42) if length > 1.3 * _HALF_WIDTH and abs(dy) > 0.01 else (0.5, 0.4, 0.6, 0.3, 0.7)
    )
    points = [
        ((1 - t) ** 2 * x0 + 2 * t * (1 - t) * cx + t**2 * x1, (1 - t) ** 2 * y0 + 2 * t * (1 - t) * cy + t**2 * y1)
        for t in shares
    ]
    sides = ((0.0, 0.0), (-dy, dx), (dy, -dx), (-3.6 * dy, 3.6 * dx), (3.6 * dy, -3.6 * dx))
    beside = [(point, (max(-1, min(1, across)), down)) for across, down in sides for point in points]
    return f"M{tail}Q{cx:.1f} {cy:.1f} {tip}", beside


def drawing(sketch: Sketch) -> Drawing:
    places, arcs, result = _places(sketch), {edge[:2] for edge in sketch.edges}, Drawing()
    boxes = {}
    for index, (x, y) in places.items():
        radius = max(_RADIUS, _LETTER * len(str(index)) / 2 + 3)
        boxes[index] = Box(round(x, 1), round(y, 1), radius, radius)
        styles = ["given" if sketch.notes[index] else "", "wrong" if index in sketch.wrong else ""]
        result.vertices.append(Vertex(index, boxes[index], " ".join(styles).strip()))
    result.lacks_text = len(sketch.edges) > _MOST_WEIGHTS or len(sketch.wrong) > _MOST_VALUES
    for i, j, weight in sketch.edges:
        if i == j:
            x, y = places[i]
            path, spots = f"M{x - 8:.1f} {y - 11:.1f}c-16 -30 32 -30 16 0", list(_around(Box(x, y - 22, 12, 12)))
            spots.insert(0, ((x, y - 36), (0, -1)))
        else:
            # Opposite arcs bend apart, so that both can be seen.
            path, spots = _curve(places[i], places[j], 34 if sketch.directed and (j, i) in arcs else 0)
        result.paths.append(path)
        if len(sketch.edges) <= _MOST_WEIGHTS:
            result.write([weight], "weight", spots)
    for index, (expected, observed) in list(sketch.wrong.items())[:_MOST_VALUES]:
        # A hub has no room beside it, so its values go under the drawing.
        below = (0.0, _HALF_HEIGHT + 2 * _RADIUS), (0.0, 1.0)
        places_for_text = [*_around(boxes[index]), *([below] if len(sketch.wrong) == 1 else [])]
        result.write([f"expected {expected}", f"observed {observed}"], "wrong", places_for_text)
    for index, note in sketch.notes.items():
        if note:
            result.write([note], "note", _around(boxes[index]))
    return result
