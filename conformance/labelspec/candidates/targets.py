"""What to judge: a command, a Python object, or an adapter by name."""

import pickle
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, TypeAlias

import msgspec

from labelspec._support.errors import LabelspecError, suggestion
from labelspec._support.files import status_of
from labelspec._support.text import encodable
from labelspec.candidates.adapters import BUILT_IN, adapters
from labelspec.candidates.process import Channel, Process
from labelspec.candidates.worker import PICKLED
from labelspec.protocols import Candidate

_WORKER = (sys.executable, "-P", "-m", "labelspec.candidates.worker")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Target:
    argv: tuple[str, ...]
    words: str
    """These are the words to type after `labelspec replay CASE`."""

    one_thread: bool = field(default=False, kw_only=True)
    """Threads of its own would only slow a candidate that shares the cores, or that gets only tiny inputs."""

    @property
    def is_built_in(self) -> bool:
        return self.words.partition(" ")[0] in BUILT_IN

    def open(self) -> Channel:
        return Process(self.argv, _ONE_THREAD if self.one_thread else {})


AnyTarget: TypeAlias = str | Path | Sequence[str] | Candidate | Callable[..., Any] | ModuleType | Target
"""A target is a name, a command's words, or the candidate itself: an object, a class, a module or one op's function."""


def command(argv: Sequence[str]) -> Target:
    if not argv:
        raise LabelspecError("No command follows --.")
    return Target(tuple(map(str, argv)), encodable(shlex.join(["--", *map(str, argv)])))


def _location(name: str) -> tuple[str, str]:
    """Splits a name into a file or a module, and an attribute. A file's own path may have colons."""
    if name.endswith(".py") or ":" in name:
        source, _, attribute = (name, "", "") if name.endswith(".py") else name.rpartition(":")
        if source.endswith(".py") and not (status_of(Path(source)) and Path(source).is_file()):
            raise LabelspecError(f"There is no file {source}.")
        return source, attribute
    known = adapters()
    if name in known:
        known[name].require_installed()
        return _location(known[name].location)
    if Path(f"{name}.py").is_file():
        raise LabelspecError(f"There is no adapter {name!r}.", f"Did you mean the file {name}.py?")
    if name.endswith((".json", ".jsonl")):
        raise LabelspecError(f"{name} is no candidate.", "`replay` takes one case first, and then the candidate.")
    other_forms = "Name your own candidate as file.py, file.py:object or module:object, or give a command after --."
    raise LabelspecError(f"There is no adapter {name!r}.", f"{suggestion(name, known)} {other_forms}")


def named(name: str, settings: Mapping[str, Any]) -> Target:
    try:
        argv = (*_WORKER, *_location(name), msgspec.json.encode(settings).decode())
    except (TypeError, UnicodeEncodeError) as problem:
        raise LabelspecError(f"The settings cannot be written as JSON: {problem}.") from None
    words = [name]
    for key, value in settings.items():
        words += "--set", f"{key}={msgspec.json.encode(value).decode()}"
    return Target(argv, encodable(shlex.join(words)))


def _import_name(candidate: object) -> str:
    if isinstance(candidate, ModuleType):
        return f"{candidate.__name__}:"
    owner: Any = candidate if hasattr(candidate, "__qualname__") else type(candidate)
    return f"{owner.__module__}:{owner.__qualname__}"


@contextmanager
def resolved(target: AnyTarget, settings: Mapping[str, Any] | None = None) -> Iterator[Target]:
    if isinstance(target, str | Path):
        yield named(str(target), settings or {})
    elif settings:
        raise LabelspecError("Settings are for a candidate that is given by name.", "Give a command its own arguments.")
    elif isinstance(target, Target):
        yield target
    elif isinstance(target, list | tuple):
        yield command(target)
    else:
        import cloudpickle

        with TemporaryDirectory(prefix="labelspec-") as folder:
            path = Path(folder, "candidate")
            try:
                path.write_bytes(pickle.dumps((sys.path, cloudpickle.dumps(target))))
            except (pickle.PicklingError, TypeError) as problem:
                hint = 'Name it as "module:object", and the worker process will import it.'
                raise LabelspecError(f"The candidate cannot be sent to a worker: {problem}.", hint) from None
            yield Target((*_WORKER, PICKLED, str(path), "{}"), shlex.quote(_import_name(target)))


@dataclass(frozen=True)
class _Started(Target):
    waiting: list[Channel]

    def open(self) -> Channel:
        return self.waiting.pop() if self.waiting else super().open()


@contextmanager
def started(
    target: AnyTarget, settings: Mapping[str, Any] | None = None, *, tiny_inputs: bool = False
) -> Iterator[Target]:
    """The candidate's first process loads while the caller does."""
    with resolved(target, settings) as found:
        one_thread = tiny_inputs and found.is_built_in
        waiting = [replace(found, one_thread=one_thread).open()]
        try:
            yield _Started(found.argv, found.words, waiting, one_thread=one_thread)
        finally:
            for channel in waiting:
                channel.close(politely=False)
