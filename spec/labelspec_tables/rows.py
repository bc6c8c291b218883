"""The types of the tables' rows, and the loader that holds the TOML to them."""

from importlib.resources import files
from typing import Any, Literal, TypeVar

import msgspec

Regime = Literal["exact", "tolerant", "literal"]


class Row(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str


class OpRow(Row, frozen=True):
    summary: str


class Clause(Row, frozen=True):
    ops: tuple[str, ...]
    level: Literal["must", "should"]
    statement: str
    hidden: str | None = None

    @property
    def observable(self) -> bool:
        return self.hidden is None


class Status(Row, frozen=True):
    op: str
    meaning: str
    precedence: int
    payload: tuple[str, ...]
    reachable: tuple[Regime, ...]
    clause: str


class Ruling(Row, frozen=True):
    decision: str
    reason: str


class Flag(Row, frozen=True):
    symbol: str
    question: str
    default: bool


class Phase(Row, frozen=True):
    title: str
    formula: str


R = TypeVar("R", bound=Row)


def load(file: str, table: str, row_type: type[R]) -> dict[str, R]:
    """The rows of one table by id, in the file's order."""
    document: dict[str, Any] = msgspec.toml.decode(files(__package__).joinpath(file).read_bytes())
    rows = [msgspec.convert(row, row_type) for row in document[table]]
    by_id = {row.id: row for row in rows}
    if len(by_id) != len(rows):
        raise ValueError(f"{file} uses an id twice")
    return by_id
