"""The form in which one case is kept: in a file of its own, or inside a baseline."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec._support.files import read_json, read_text, readable_json
from labelspec._support.outputs import OutputFile, is_json_of

CASE_VERSION = 1


class Step(msgspec.Struct):
    """An earlier request that a failure depends on."""

    op: str
    input: dict[str, Any]


class Related(msgspec.Struct, frozen=True):
    """Another input of the same op, and the relation that links its output to this case's."""

    input: dict[str, Any]
    relation: dict[str, Any]


class SavedCase(msgspec.Struct, kw_only=True):
    """Only `op` and `input` are needed, so a vector or a report's failure is one too."""

    format: Literal["labelspec-case"] = "labelspec-case"
    version: int = CASE_VERSION
    op: str
    clause: str | None = None
    arithmetic: str = "exact"
    claims: dict[str, Any] = {}
    input: dict[str, Any]
    expected: Any = None
    observed: Any = None
    history: list[Step] = []
    related: Related | None = None


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """A baseline keeps this failing input whole, with the output that it got."""

    op: str
    id: str
    clause: str
    input: dict[str, Any]
    observed: Any
    related: Related | None = None


def read_case(path: Path) -> SavedCase:
    if path.suffix == ".jsonl" and "\n" in read_text(path).strip():
        raise LabelspecError(f"{path} has a vector on each line.", "Save one line as a file, and name that.")
    return read_json(path, SavedCase, "case", CASE_VERSION)


def case_text(failure: object) -> bytes:
    """Takes a report's failure, or anything else with a case's fields."""
    return readable_json(msgspec.convert(failure, SavedCase, from_attributes=True))


def write_case(path: Path, failure: object) -> None:
    OutputFile(path, "a saved case", is_json_of("case")).write(case_text(failure))
