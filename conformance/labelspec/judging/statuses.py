"""Statuses as the tables define them."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from labelspec_tables import STATUSES, Regime, Status


def statuses_of(op: str, regime: Regime | None = None) -> dict[str, Status]:
    """Those that the regime can reach, or all."""
    return {
        name: status
        for name, status in STATUSES.items()
        if status.op == op and (regime is None or regime in status.reachable)
    }


def first_in_precedence(names: Iterable[str]) -> str:
    return min(names, key=lambda name: STATUSES[name].precedence)


def _carries_something(value: Any) -> bool:
    """A list of empty lists, such as columns over no vertices, carries nothing."""
    return isinstance(value, list) and any(item != [] for item in value)


def payload_problems(output: msgspec.Struct, status: Status) -> Iterator[str]:
    for name, value in msgspec.structs.asdict(output).items():
        if name not in status.payload and _carries_something(value):
            yield f"the status {status.id} comes with no {name}, but the output has some"
