"""A file's format is known from its name, and a failure to read it becomes a message."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.certify.limits import MOST_UNPACKED_BYTES

PLAIN_LISTS = (".txt", ".edges", ".edgelist", ".el", ".cites")
TABLES = (".csv", ".tsv", ".parquet", *PLAIN_LISTS)
_PACKABLE = (".csv", ".tsv", ".mtx", ".graphml", *PLAIN_LISTS)
ARRAY_OR_TABLE = (".npy", *TABLES)

_SIGNS_OF_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    OverflowError,
    SyntaxError,
    NotImplementedError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)


def as_path(value: Any) -> Path | None:
    return Path(value) if isinstance(value, str | PathLike) else None


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz" and Path(path.stem).suffix.lower() in _PACKABLE


def extension(path: Path, what: str, known: Sequence[str], *, packable: bool = True) -> str:
    """A text file may have .gz after its extension."""
    found = (Path(path.stem) if packable and _is_packed(path) else path).suffix.lower()
    if found not in known:
        raise LabelspecError(
            f"The format of {path} is not known from its name.", f"A {what} file ends in {', '.join(known)}."
        )
    return found


def content_of(path: Path) -> bytes:
    if not _is_packed(path):
        return path.read_bytes()
    with gzip.open(path) as file:
        content = file.read(MOST_UNPACKED_BYTES + 1)
    if len(content) > MOST_UNPACKED_BYTES:
        raise LabelspecError(f"{path} unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GiB.", "Unpack it first.")
    return content


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise LabelspecError(f"Cannot read {path}: {problem.strerror or problem}.") from None
    except UnicodeDecodeError:
        raise LabelspecError(
            f"{path} is not UTF-8 text.", 'Save it as UTF-8; spreadsheets call that "CSV UTF-8".'
        ) from None
    except _SIGNS_OF_DAMAGE as problem:
        cause = excerpt(str(problem)).rstrip(".")
        raise LabelspecError(f"{path} is not a readable {path.suffix} file: {cause}.") from None
