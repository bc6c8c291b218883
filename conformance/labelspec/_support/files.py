"""Reading and writing files, and the layout of the project's own JSON."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from labelspec._support.errors import LabelspecError

T = TypeVar("T")

MAX_FILE_BYTES = 256 * 2**20


def status_of(path: Path) -> os.stat_result | None:
    """Follows links, and gives None if there is no such file."""
    try:
        return path.stat()
    except FileNotFoundError:
        return None
    except OSError as problem:
        raise LabelspecError(f"Cannot use {path}: {problem.strerror}.") from None


def _own_descriptor(status: os.stat_result) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: Path) -> bool:
    """A device, a pipe, or a file that the shell opened for this process is added to and never replaced."""
    status = status_of(path)
    if status is None or stat.S_ISDIR(status.st_mode):
        return False
    names_a_descriptor = path.absolute().parent in (Path("/dev/fd"), Path("/proc/self/fd"))
    return names_a_descriptor or not stat.S_ISREG(status.st_mode) or _own_descriptor(status) is not None


def _append(path: Path, *content: bytes | memoryview) -> None:
    # Opening standard output again would give it a second position, and the two would write over each other.
    descriptor = _own_descriptor(path.stat())
    sys.stdout.flush()
    with suppress(BrokenPipeError), open(descriptor or path, "ab", closefd=not descriptor) as stream:
        stream.writelines(content)


def _replace(path: Path, *content: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, *content: bytes | memoryview) -> None:
    """A reader sees the old file or the new one, never a part."""
    try:
        if is_stream(path):
            _append(path, *content)
        else:
            _replace(path.resolve(), *content)
    except OSError as problem:
        raise LabelspecError(f"Cannot write {path}: {problem.strerror}.") from None


def require_writable(path: Path) -> None:
    """Checks before a long run that its result can be kept."""
    nearest = next(place for place in (path, *path.absolute().parents) if status_of(place))
    if nearest == path and path.is_dir():
        raise LabelspecError(f"Cannot write {path}: it is a directory.")
    if not os.access(nearest, os.W_OK):
        raise LabelspecError(f"Cannot write {path}: permission denied.")


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1) if path.stat().st_size <= MAX_FILE_BYTES else None
    except OSError as problem:
        raise LabelspecError(f"Cannot read {path}: {problem.strerror}.") from None
    except UnicodeDecodeError:
        raise LabelspecError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    if text is None or len(text) > MAX_FILE_BYTES:
        raise LabelspecError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return text


class _Header(msgspec.Struct):
    format: str | None = None
    version: int = 1


def decode_json(text: str, kind: type[T], complaint: str) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as problem:
        raise LabelspecError(f"{complaint}: {problem}.") from None


def read_json(path: Path, kind: type[T], what: str, newest_version: int) -> T:
    """`what` is the kind of file: a case, a baseline, a report or claims."""
    text, complaint = read_text(path), f"{path} is not a {what} file"
    header = decode_json(text, _Header, complaint)
    if header.format not in (None, f"labelspec-{what}"):
        raise LabelspecError(f"{path} is a {header.format[:40]!r} file, not a {what} file.")
    if header.version > newest_version:
        raise LabelspecError(f"{path} has version {header.version} of the {what} format.", "Upgrade labelspec.")
    return decode_json(text, kind, complaint)


def _inline(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def readable_json(document: msgspec.Struct) -> bytes:
    """Puts one field on a line, and one record of a list on a line, so that the file diffs well."""
    lines = []
    for name, value in msgspec.to_builtins(document).items():
        listed = isinstance(value, list | tuple) and value and isinstance(value[0], dict)
        text = b"[\n    " + b",\n    ".join(map(_inline, value)) + b"\n  ]" if listed else _inline(value)
        lines.append(b'  "' + name.encode() + b'": ' + text)
    return b"{\n" + b",\n".join(lines) + b"\n}\n"
