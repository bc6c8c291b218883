"""Graphs from GraphML files.

networkx's reader drops nested graphs and edges whose ids collide, and misreads `directed="0"`. So the document is
walked here, and its count of edges is compared with the number that were read.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, parse

import numpy as np
import pyarrow as pa

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.certify.arrays import Array
from labelspec.certify.graph import Graph
from labelspec.certify.readers.matrices import from_entries, require_square
from labelspec.certify.readers.names import in_number_order
from labelspec.certify.readers.numbers import BadNumber, read_weights
from labelspec.certify.readers.options import ReadOptions, WeightChoice, chosen_weight, text_looks_numeric
from labelspec.certify.readers.paths import content_of

_IS_DIRECTED = {"true": True, "1": True, "false": False, "0": False}
_IS_DIRECTED_BY_DEFAULT = {"directed": True, "undirected": False}
_STRUCTURAL_ATTRIBUTES = frozenset({"id", "source", "target", "directed", "sourceport", "targetport"})

_Values = list[tuple[str, str]]
"""These are pairs of an attribute's name and its text. networkx declares one name under several keys."""


@dataclass(frozen=True, slots=True)
class _Edge:
    source: str
    target: str
    directed: bool
    values: _Values

    def __str__(self) -> str:
        return f"the edge from {self.source!r} to {self.target!r}"


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    return " ".join(element.itertext()).strip()


class _Document:
    def __init__(self, path: Path):
        self.path = path
        self._root = parse(io.BytesIO(content_of(path))).getroot()
        self._namespace = self._root.tag.removesuffix("graphml")
        if _local_name(self._root) != "graphml":
            raise LabelspecError(f"{path} is not GraphML: its root element is {excerpt(self._root.tag, 60)!r}.")
        self._require_one_plain_graph()
        self._key_names: dict[str, str] = {}
        self.defaults: _Values = []
        self._read_keys()

    def _all(self, tag: str) -> Iterator[Element]:
        return self._root.iter(self._namespace + tag)

    def _children(self, element: Element, tag: str) -> list[Element]:
        return element.findall(self._namespace + tag)

    def _required(self, element: Element, attribute: str) -> str:
        value = element.get(attribute, "").strip()
        if not value:
            raise LabelspecError(f"{self.path}: one of its <{_local_name(element)}> elements has no {attribute}.")
        return value

    def _require_one_plain_graph(self) -> None:
        graphs = len(self._children(self._root, "graph"))
        if graphs != 1:
            raise LabelspecError(f"{self.path} holds {graphs} graphs.", "Save one graph to a file.")
        for tag, hint in (
            ("hyperedge", "Write it as edges between pairs of vertices."),
            ("locator", "Copy the part that it points to into the file."),
        ):
            if next(self._all(tag), None) is not None:
                raise LabelspecError(f"{self.path} has a <{tag}>, which cannot be read.", hint)

    def _read_keys(self) -> None:
        for key in self._all("key"):
            if key.get("for", "all").strip() not in ("edge", "all"):
                continue
            key_id = self._required(key, "id")
            name = key.get("attr.name", key_id).strip()
            if self._key_names.setdefault(key_id, name) != name:
                raise LabelspecError(f"{self.path} declares the key {key_id!r} twice.")
            self.defaults += [(name, _text(default)) for default in self._children(key, "default") if _text(default)]

    def node_ids(self) -> list[str]:
        """The nodes of nested graphs are vertices too, in the document's order."""
        ids: dict[str, None] = {}
        for node in self._all("node"):
            node_id = self._required(node, "id")
            if node_id in ids:
                raise LabelspecError(f"{self.path} declares the node {node_id!r} twice.", "Give each node its own id.")
            ids[node_id] = None
        return list(ids)

    def _direction(self, element: Element, attribute: str, meanings: dict[str, bool]) -> bool | None:
        text = element.get(attribute)
        if text is None:
            return None
        if text.strip().lower() not in meanings:
            raise LabelspecError(f"{self.path} has {attribute}={text!r}.", f"It must be {' or '.join(meanings)}.")
        return meanings[text.strip().lower()]

    def _values(self, edge: Element) -> _Values:
        """An extension of GraphML may put a value in an XML attribute, and not in a <data> element."""
        values = [(name, text.strip()) for name, text in edge.items() if name not in _STRUCTURAL_ATTRIBUTES]
        for data in self._children(edge, "data"):
            key_id = self._required(data, "key")
            values.append((self._key_names.get(key_id, key_id), _text(data)))
        return values

    def edges(self, directed: bool | None) -> list[_Edge]:
        """`directed` stands in where the file does not say."""
        edges = []
        for graph in self._all("graph"):
            default = self._direction(graph, "edgedefault", _IS_DIRECTED_BY_DEFAULT)
            for edge in self._children(graph, "edge"):
                answers = (self._direction(edge, "directed", _IS_DIRECTED), default, directed)
                is_directed = next((answer for answer in answers if answer is not None), None)
                if is_directed is None:
                    raise LabelspecError(
                        f"{self.path} has a <graph> with no edgedefault, so its edges may be directed or not.",
                        "Pass --directed or --undirected. In Python, that is directed=True or directed=False.",
                    )
                source, target = self._required(edge, "source"), self._required(edge, "target")
                edges.append(_Edge(source, target, is_directed, self._values(edge)))
        if len(edges) != sum(1 for element in self._root.iter() if _local_name(element) == "edge"):
            raise LabelspecError(
                f"{self.path} has an <edge> that is not directly inside a <graph>, or is in another XML namespace."
            )
        return edges


def _weight_text(document: _Document, edge: _Edge, attribute: str) -> str:
    texts = {text for name, text in edge.values if name == attribute}
    texts = texts or {text for name, text in document.defaults if name == attribute}
    if not texts:
        raise LabelspecError(
            f"{document.path} gives weights to some edges, but none to {edge}.",
            "Give it one, or give the weight key a default.",
        )
    if len(texts) > 1:
        raise LabelspecError(f"{document.path} gives more than one weight to {edge}.")
    return texts.pop()


def _weights(document: _Document, edges: list[_Edge], choice: WeightChoice, exact: bool) -> Array:
    texts_by_name: dict[str, list[str]] = {}
    for values in (document.defaults, *(edge.values for edge in edges)):
        for name, text in values:
            texts_by_name.setdefault(name, []).append(text)

    def is_numeric(name: str) -> bool:
        return any(map(text_looks_numeric, texts_by_name[name]))

    attribute = chosen_weight(choice, texts_by_name, is_numeric, str(document.path))
    if attribute is None:
        return np.ones(len(edges))
    texts = [_weight_text(document, edge, attribute) for edge in edges]
    try:
        return read_weights(pa.array(texts, pa.string()), exact=exact)
    except BadNumber as bad:
        problem = f"{document.path}: the weight of {edges[bad.row]}, {excerpt(bad.text, 40)!r}, {bad.fault}."
        raise LabelspecError(problem, bad.hint) from None


def read_graphml(path: Path, options: ReadOptions) -> Graph:
    document = _Document(path)
    ids = document.node_ids()
    require_square((len(ids), len(ids)), f"The graph in {path}")
    numbered = in_number_order(ids)
    position = {node_id: place for place, node_id in enumerate(numbered or ids)}
    edges = document.edges(options.directed)
    for edge in edges:
        for end in (edge.source, edge.target):
            if end not in position:
                raise LabelspecError(f"{path} has {edge}, but declares no node {end!r}.", "Add a <node> with that id.")

    sources = np.array([position[edge.source] for edge in edges], dtype=np.int64)
    targets = np.array([position[edge.target] for edge in edges], dtype=np.int64)
    weights = _weights(document, edges, options.weight, options.exact)
    undirected = np.array([not edge.directed for edge in edges], dtype=bool)
    names: Sequence[Any] = range(len(ids)) if numbered else ids
    return from_entries(
        names,
        np.concatenate([sources, targets[undirected]]),
        np.concatenate([targets, sources[undirected]]),
        np.concatenate([weights, weights[undirected]]),
        exact=options.exact,
    )
