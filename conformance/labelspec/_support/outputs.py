"""Files that a command writes. It replaces only a file of the kind that it would have written itself."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from labelspec._support.errors import LabelspecError
from labelspec._support.files import is_stream, require_writable, status_of, write_atomically

Recogniser: TypeAlias = Callable[[Path], bool]

_OPENING_BYTES = 4096


def opens_with(pattern: bytes) -> Recogniser:
    def recognise(path: Path) -> bool:
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES).removeprefix(b"\xef\xbb\xbf")
        return bool(re.match(pattern, opening, re.DOTALL))

    return recognise


def is_json_of(kind: str) -> Recogniser:
    return opens_with(rb'\s*\{\s*"format":\s*"labelspec-%s"' % kind.encode())


@dataclass
class OutputFile:
    path: Path
    kind: str
    """This completes "it is not …" in a message."""
    is_ours: Recogniser
    _recognised: tuple[int, ...] | None = None
    """The state in which the file was last found to be ours spares a second reading of a large one."""

    def holds_a_result(self) -> bool:
        status = status_of(self.path)
        return status is not None and status.st_size > 0 and not is_stream(self.path)

    def _is_still_ours(self) -> bool:
        status = self.path.stat()
        state = status.st_ino, status.st_size, status.st_ctime_ns
        if state != self._recognised and self.is_ours(self.path):
            self._recognised = state
        return state == self._recognised

    def require_usable(self) -> None:
        require_writable(self.path)
        try:
            foreign = self.holds_a_result() and not self._is_still_ours()
        except OSError as problem:
            raise LabelspecError(
                f"Cannot read {self.path}, to see if it may be replaced: {problem.strerror}."
            ) from None
        if foreign:
            raise LabelspecError(
                f"{self.path} exists and is not {self.kind}, so it was left as it is.",
                "Name another file for the output, or delete that one first.",
            )

    def write(self, *content: bytes | memoryview) -> None:
        self.require_usable()
        write_atomically(self.path, *content)


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        # One of them does not exist yet, or leads nowhere. `Path.resolve` would raise for a loop of links.
        return os.path.realpath(first) == os.path.realpath(second)


def require_named_once(output: Path | None, others: Iterable[Path | None]) -> None:
    if output and not is_stream(output) and any(other and same_file(output, other) for other in others):
        raise LabelspecError(f"{output} is named twice, and writing it would replace the other file.")


def require_apart(output: OutputFile, others: Iterable[Path]) -> None:
    """Checks before the work that the output can be written, and is none of the command's other files."""
    require_named_once(output.path, others)
    output.require_usable()
