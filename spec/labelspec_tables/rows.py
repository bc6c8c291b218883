"""The types of the tables' rows, and the loader that holds the TOML to them."""

from importlib.resources import files
from typing import Any, Literal, TypeVar

import msgspec

Origin = Literal["source", "extension"]
Regime = Literal["exact", "tolerant", "literal"]


class Row(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str


class OpRow(Row, frozen=True):
    noun: str
    summary: str
    inputs: tuple[str, ...]
    optional_inputs: tuple[str, ...] = ()
    unit: tuple[str, str] = ("point", "points")
    """An input's size counts these. The singular comes first."""
    origin: Origin = "source"

    @property
    def call(self) -> str:
        return f"{self.id}({', '.join([*self.inputs, *(f'{name}=…' for name in self.optional_inputs)])})"


class Clause(Row, frozen=True):
    level: Literal["must", "should"]
    statement: str
    ops: tuple[str, ...] = ()
    hidden: str | None = None
    origin: Origin = "source"

    @property
    def observable(self) -> bool:
        return self.hidden is None


class ClaimValue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One value of a claim, or one family of values. claims.toml explains the fields."""

    meaning: str
    value: bool | str | None = msgspec.field(name="is", default=None)
    family: Literal["flags", "share", "count", "size", "length", "range"] | None = msgspec.field(
        name="any", default=None
    )
    excludes: tuple[str, ...] = ()
    needs_no: tuple[str, ...] = ()
    arithmetics: tuple[str, ...] = ()

    def described(self) -> str:
        return self.meaning if self.family else f"`{msgspec.json.encode(self.value).decode()}`: {self.meaning}"


class Claim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    effect: Literal["definition", "inputs", "tolerance"]
    meaning: str
    values: tuple[ClaimValue, ...]
    origin: Origin = "extension"
    shows_with: str | None = None
    ops: tuple[str, ...] = ()

    @property
    def default(self) -> ClaimValue:
        return self.values[0]

    def entry_for(self, value: object) -> ClaimValue:
        """Finds the entry of a legal value: its own, or else that of its family."""
        named = (
            entry
            for entry in self.values
            if not entry.family and entry.value == value and type(entry.value) is type(value)
        )
        return next(named, self.values[-1])


class Trait(Row, frozen=True):
    description: str
    never_in: tuple[str, ...] = ()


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
T = TypeVar("T")


def load_rows(file: str, table: str, row_type: type[T], **defaults: object) -> list[T]:
    """Reads one table in the file's order. `defaults` fill the fields that a row leaves out."""
    document: dict[str, Any] = msgspec.toml.decode(files(__package__).joinpath(file).read_bytes())
    return [msgspec.convert(defaults | row, row_type) for row in document[table]]


def load(file: str, table: str, row_type: type[R], **defaults: object) -> dict[str, R]:
    """Reads one table, and keys its rows by id."""
    rows = load_rows(file, table, row_type, **defaults)
    by_id = {row.id: row for row in rows}
    if len(by_id) != len(rows):
        raise ValueError(f"{file} uses an id twice")
    return by_id
