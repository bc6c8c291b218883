"""A user's graph and its labels, as the readers hand them to the proof."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from labelspec._support.text import excerpt
from labelspec.certify.arrays import Array, Sparse

UNLABELED = -1

_MOST_NAMED = 5
_MOST_DIGITS = 18


def listing(texts: Iterable[str], count: int) -> str:
    """A message shows the first few of `count` things, and counts the rest."""
    shown = [excerpt(text, 80) for text in islice(texts, _MOST_NAMED)]
    rest = f" and {count - len(shown):,} more" if count > len(shown) else ""
    return ", ".join(shown) + rest


def listed(names: Sequence[Any]) -> str:
    return listing(map(repr, names), len(names))


def as_number(name: Any) -> int | None:
    """A name is a number if it is a whole one, or the plain text of one: 7, 7.0 and "7" are, and "007" is not."""
    if isinstance(name, int | np.integer):
        return int(name)
    if isinstance(name, float | np.floating):
        return int(name) if float(name).is_integer() else None
    if isinstance(name, str) and name.isascii() and name.isdigit() and len(name) <= _MOST_DIGITS:
        return int(name) if str(int(name)) == name else None
    return None


def appearance(text: str) -> str:
    """Texts have one appearance if they differ only in how an accent is stored, in a kind of space, or invisibly."""
    if text.isprintable():
        return unicodedata.normalize("NFC", text)
    visible = []
    for character in text:
        category = unicodedata.category(character)
        if category == "Zs":
            visible.append(" ")
        elif category != "Cf" and character != "\0":
            visible.append(character)
    return unicodedata.normalize("NFC", "".join(visible))


class NameIndex:
    """The index finds a name's position. A file holds only text, so the text of a name finds it too."""

    def __init__(self, names: Sequence[Any]):
        self._names = names

    @cached_property
    def _by_value(self) -> dict[Any, int]:
        return {name: position for position, name in enumerate(self._names)}

    @cached_property
    def _by_text(self) -> dict[str, int | None]:
        positions: dict[str, int | None] = {}
        for position, name in enumerate(self._names):
            text = appearance(str(name))
            # A text that two names share finds neither.
            positions[text] = None if text in positions else position
        return positions

    def position(self, name: Any) -> int | None:
        if isinstance(self._names, range):
            number = as_number(name)
            return number if number is not None and number in self._names else None
        if name in self._by_value:
            return self._by_value[name]
        return self._by_text.get(appearance(str(name)))


@dataclass
class Graph:
    weights: Sparse
    """Entry (i, j) is the arc from i to j, in any SciPy format. Entries at one place add up."""
    names: Sequence[Any]
    why_unordered: str | None = None
    """This says why row i of an array cannot be taken to mean names[i]. It is None if it can."""
    exact_weights: dict[tuple[int, int], Fraction] = field(default_factory=dict)
    """For an exact solve this has the total at each place, unless all are whole numbers that binary64 holds."""
    underflowed: int = 0
    """A kernel is known to have rounded this many weights to zero."""

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.names)

    def names_at(self, positions: Array) -> str:
        return listing((repr(self.names[position]) for position in map(int, positions)), len(positions))


@dataclass(frozen=True)
class Labels:
    classes: list[Any]
    """The classes are sorted."""
    codes: Array
    """Each vertex has the place of its class among the classes, or UNLABELED."""
    from_text: bool = False
    """A text file does not say whether its classes were numbers, and so how their owner sorts them."""
    values: Array | None = None
    """Real boundary values have a row for each labeled vertex. The classes then only name their columns."""

    @cached_property
    def positions(self) -> Array:
        """These vertices are labeled."""
        return np.flatnonzero(self.codes != UNLABELED)

    def rows(self) -> Array:
        """Each labeled vertex has its values, or a one-hot row."""
        if self.values is not None:
            return self.values
        return np.asarray(self.codes[self.positions, None] == np.arange(len(self.classes)), dtype=np.float64)


@dataclass(frozen=True)
class LabeledGraph:
    graph: Graph
    labels: Labels


@dataclass(frozen=True)
class Predictions:
    """Hard labels, to be judged in place of scores."""

    codes: Array
    """Each vertex has the place of its class among the classes, or UNLABELED."""
