"""Comparison under the claim literal. Zero has no sign here, since numbers are read as rationals."""

from collections.abc import Iterator, Sequence

from labelspec.notation import show
from labelspec.reals import BINARY64, Number


def bit_differences(name: str, observed: Sequence[Number], expected: Sequence[Number]) -> Iterator[str]:
    for i, (got, wanted) in enumerate(zip(observed, expected, strict=False)):
        if got != wanted:
            yield f"{name}[{i}] is {show(got, BINARY64)}; the specified order gives {show(wanted, BINARY64)}"
