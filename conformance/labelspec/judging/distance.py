"""How far one output is from another, whatever the op. Both are in wire form."""

import math
from collections.abc import Iterator
from typing import Any

from labelspec.arithmetic.reals import NonFinite, WireArithmetic
from labelspec_reference.surd import Surd


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield len(value)
        for name, part in sorted(value.items()):
            yield name
            yield from _leaves(part)
    elif isinstance(value, list):
        yield len(value)
        for part in value:
            yield from _leaves(part)
    else:
        yield value


def _real(leaf: Any, arithmetic: WireArithmetic) -> float | None:
    if type(leaf) is float:
        return leaf
    try:
        number = arithmetic.parse(leaf)
        if isinstance(number, Surd):
            return float(number.coefficient) * math.sqrt(float(number.radicand))
        return None if isinstance(number, NonFinite) else float(number)
    except (ValueError, OverflowError):
        return None


def _reals(output: Any, arithmetic: WireArithmetic) -> Iterator[float]:
    """An integer is a label, an index or a count, and not a real."""
    return (real for leaf in _leaves(output) if type(leaf) is not int and (real := _real(leaf, arithmetic)))


def _gaps(first: Any, second: Any, arithmetic: WireArithmetic) -> Iterator[tuple[float, float]]:
    """Yields the size of each difference, with the size of the first output's entry."""
    ours, theirs = list(_leaves(first)), list(_leaves(second))
    if len(ours) != len(theirs):
        yield math.inf, 0
        return
    for one, other in zip(ours, theirs, strict=True):
        if one != other:
            x, y = _real(one, arithmetic), _real(other, arithmetic)
            is_discrete = type(one) is type(other) is int
            yield (math.inf, 0) if x is None or y is None or is_discrete else (abs(x - y), abs(x))


def relative_error(right: Any, observed: Any, arithmetic: WireArithmetic) -> float:
    """Gives the largest difference as a share of the largest right entry. Any but one of reals is infinite."""
    scale = max(map(abs, _reals(right, arithmetic)), default=1.0)
    return max((gap for gap, _ in _gaps(right, observed, arithmetic)), default=0.0) / scale


def differ_by_rounding_only(first: Any, second: Any, right: Any, arithmetic: WireArithmetic) -> bool:
    """Each entry is held to its own size or the right answer's, so that one wild entry hides no other."""
    scale = max(map(abs, _reals(right, arithmetic)), default=0.0)
    return all(gap <= arithmetic.conclusive * max(size, scale) for gap, size in _gaps(first, second, arithmetic))
