"""A baseline on disk: first the causes, for people to review, and then the bookkeeping."""

import base64
import textwrap
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec._support.files import MAX_FILE_BYTES, read_json, status_of, write_atomically
from labelspec.cases.baseline import Baseline, Coverage, KnownCause, MadeWith
from labelspec.cases.stored import Entry, Related
from labelspec.judging.findings import BREAKDOWNS, Kind

BASELINE_VERSION = 2
_WIDTH = 120
_LONGEST_EXAMPLE = 480


class Example(msgspec.Struct, omit_defaults=True):
    input: dict[str, Any]
    observed: Any
    related: Related | None = None


class Cause(msgspec.Struct, kw_only=True):
    op: str
    clause: str
    kind: Kind
    count: int
    reason: str = ""
    found: str = ""
    example: Example | None = None
    """This is null if the example is too long to read. It is then among the packed inputs."""
    id: str
    """The bookkeeping names the cause by this."""


class Cases(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Each line of a list of cases holds several keys."""

    failing: dict[Kind, list[str]] = {}
    unsteady: list[str] = []
    packed: list[str] = []
    """These lines are the Base64 of the zlib of a JSON list of entries."""


class Bookkeeping(msgspec.Struct):
    made_with: MadeWith
    ops: dict[str, Coverage]
    cases: dict[str, Cases]


class BaselineFile(msgspec.Struct):
    format: Literal["labelspec-baseline"]
    version: Literal[2]
    causes: list[Cause]
    bookkeeping: Bookkeeping


class FirstBaselineFile(msgspec.Struct):
    format: Literal["labelspec-baseline"]
    version: Literal[1]
    entries: list[Entry]


class _Version(msgspec.Struct):
    version: int = 1


def _as_lines(keys: Iterable[str]) -> list[str]:
    return textwrap.wrap(" ".join(sorted(keys)), _WIDTH - 20)


def _keys(lines: list[str]) -> list[str]:
    return " ".join(lines).split()


def _packed(entries: list[Entry]) -> list[str]:
    return base64.encodebytes(zlib.compress(msgspec.json.encode(entries))).decode().split() if entries else []


def _unpacked(lines: list[str]) -> list[Entry]:
    if not lines:
        return []
    text = zlib.decompressobj().decompress(base64.b64decode("".join(lines)), MAX_FILE_BYTES)
    return msgspec.json.decode(text, type=list[Entry])


def _stored(cause: KnownCause) -> tuple[Cause, Cases]:
    first = cause.entries[0]
    example = Example(first.input, first.observed, first.related)
    is_short = len(msgspec.json.encode(example)) <= _LONGEST_EXAMPLE
    shown = Cause(
        op=cause.op,
        clause=cause.clause,
        kind=cause.kind,
        count=cause.count,
        reason=cause.reason,
        found=cause.found,
        example=example if is_short else None,
        id=first.id,
    )
    failing = {
        kind: _as_lines(key for key, its_kind in cause.cases.items() if its_kind == kind)
        for kind in sorted(set(cause.cases.values()))
    }
    unshown = cause.entries[1:] if is_short else cause.entries
    unsteady = _as_lines(f"{key}:{digest}" for key, digest in cause.unsteady.items())
    return shown, Cases(failing=failing, unsteady=unsteady, packed=_packed(unshown))


def _restored(shown: Cause, bookkeeping: Bookkeeping) -> KnownCause:
    if shown.id not in bookkeeping.cases or shown.op not in bookkeeping.ops:
        raise ValueError("it is not in the bookkeeping")
    cases = bookkeeping.cases[shown.id]
    entries = _unpacked(cases.packed)
    if example := shown.example:
        entries.insert(0, Entry(shown.op, shown.id, shown.clause, example.input, example.observed, example.related))
    if not entries:
        raise ValueError("it has no example")
    return KnownCause(
        op=shown.op,
        clause=shown.clause,
        kind=shown.kind,
        reason=shown.reason,
        found=shown.found,
        entries=entries,
        cases={key: kind for kind, lines in cases.failing.items() for key in _keys(lines)},
        unsteady=dict(word.split(":") for word in _keys(cases.unsteady)),
    )


def _migrated(file: FirstBaselineFile) -> Iterator[KnownCause]:
    """Version 1 has an entry for each case. It does not say whether a wrong answer came with a warning."""

    def cause_of(entry: Entry) -> tuple[str, str, Kind]:
        kind = "refused" if entry.clause == "protocol.answer" else BREAKDOWNS.get(entry.clause, "silently wrong")
        return entry.op, entry.clause, kind

    for (op, clause, kind), entries in groupby(sorted(file.entries, key=cause_of), cause_of):
        shortest_first = sorted(entries, key=lambda entry: len(msgspec.json.encode(entry.input)))
        yield KnownCause(op=op, clause=clause, kind=kind, entries=shortest_first)


def read_baseline(path: Path) -> Baseline:
    if not status_of(path):
        raise LabelspecError(f"There is no baseline {path}.", "Create it by adding --update-baseline.")
    if read_json(path, _Version, "baseline", BASELINE_VERSION).version < BASELINE_VERSION:
        return Baseline(list(_migrated(read_json(path, FirstBaselineFile, "baseline", BASELINE_VERSION))))
    file, causes = read_json(path, BaselineFile, "baseline", BASELINE_VERSION), []
    for shown in file.causes:
        try:
            causes.append(_restored(shown, file.bookkeeping))
        except (ValueError, zlib.error) as problem:
            raise LabelspecError(
                f"In {path}, the cause {shown.id[:40]!r} is damaged: {problem}.",
                "Restore the file, or delete that cause and run with --update-baseline.",
            ) from None
    return Baseline(causes, file.bookkeeping.ops, file.bookkeeping.made_with)


def _laid_out(value: Any, room: int, indent: str = "") -> str:
    """Puts a value on one line if it fits, and otherwise gives each of its parts a line."""
    inline = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    is_table = isinstance(value, list) and not any(isinstance(part, dict | str) for part in value)
    if len(inline) <= room or is_table or not isinstance(value, dict | list):
        return inline
    inner = indent + "  "
    if isinstance(value, dict):
        named = [(f"{inner}{msgspec.json.encode(name).decode()}: ", part) for name, part in value.items()]
    else:
        named = [(inner, part) for part in value]
    lines = ",\n".join(start + _laid_out(part, _WIDTH - len(start) - 1, inner) for start, part in named)
    return f"{inline[0]}\n{lines}\n{indent}{inline[-1]}"


def write_baseline(path: Path, baseline: Baseline) -> None:
    stored = [_stored(cause) for cause in baseline.causes]
    cases = {shown.id: its_cases for shown, its_cases in stored}
    bookkeeping = Bookkeeping(baseline.made_with or MadeWith(), baseline.coverage, cases)
    file = BaselineFile("labelspec-baseline", 2, [shown for shown, _ in stored], bookkeeping)
    write_atomically(path, _laid_out(msgspec.json.decode(msgspec.json.encode(file)), 0).encode() + b"\n")
