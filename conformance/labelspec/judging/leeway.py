"""How far each entry of a right output may be from the reference's, in a form that needs no judge to apply."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, TypeAlias

from flint import fmpq

from labelspec.arithmetic.reals import WireArithmetic
from labelspec_reference.inputs import ZERO
from labelspec_reference.surd import Surd, signed_square

Place: TypeAlias = tuple[Any, ...]
"""A field's name is followed by an index for each level of lists."""

UNORDERED_FIELDS = ("components", "remaining")


@dataclass(frozen=True)
class Leeway:
    tolerance: dict[str, Any] = field(default_factory=dict)
    """A number holds for all that is below it. A list has an item for each entry, and its last item repeats."""
    alternatives: dict[Place, list[Any] | None] = field(default_factory=dict)
    """Several values are right at these places: those listed, or more than can be listed."""

    def __or__(self, other: "Leeway") -> "Leeway":
        return Leeway(self.tolerance | other.tolerance, self.alternatives | other.alternatives)


def tolerance_of_item(tolerance: Any, index: int) -> Any:
    return tolerance[min(index, len(tolerance) - 1)] if isinstance(tolerance, list) else tolerance


def _field(output: dict[str, Any], name: str) -> Any:
    """A field that is absent or null is empty."""
    return [] if output.get(name) is None else output[name]


def _in_order(value: Any) -> Any:
    return sorted(map(_in_order, value), key=str) if isinstance(value, list) else value


def _is_within(right: Any, got: Any, tolerance: fmpq, arithmetic: WireArithmetic) -> bool:
    if right == got:
        return True
    try:
        x, y = arithmetic.parse(right), arithmetic.parse(got)
    except ValueError:
        return False
    if isinstance(x, fmpq) and isinstance(y, fmpq):
        return bool(abs(x - y) <= tolerance)
    return isinstance(x, Surd) and isinstance(y, Surd) and signed_square(x) == signed_square(y)


def wrong_places(expected: dict[str, Any], observed: Any, leeway: Leeway, arithmetic: WireArithmetic) -> list[Place]:
    """Lists the places at which an output in wire form is outside the leeway."""

    def differing(place: Place, right: Any, got: Any, tolerance: Any) -> Iterator[Place]:
        if place in leeway.alternatives:
            listed = leeway.alternatives[place]
            if listed is not None and not any(_is_within(each, got, ZERO, arithmetic) for each in listed):
                yield place
        elif isinstance(right, list) and isinstance(got, list):
            for i, (its_right, its_got) in enumerate(zip_longest(right, got)):
                yield from differing((*place, i), its_right, its_got, tolerance_of_item(tolerance, i))
        elif isinstance(tolerance, list) or not _is_within(right, got, tolerance, arithmetic):
            yield place

    fields, places = observed if isinstance(observed, dict) else {}, list[Place]()
    for name in expected | fields:
        right, got = _field(expected, name), _field(fields, name)
        if name not in UNORDERED_FIELDS:
            places += differing((name,), right, got, leeway.tolerance.get(name, ZERO))
        elif _in_order(right) != _in_order(got):
            places.append((name,))
    return places
