"""The process in which a Python candidate runs: `python -m labelspec.candidates.worker SOURCE ATTRIBUTE SETTINGS`."""

import os
import pickle
import sys
from functools import reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import msgspec

from labelspec._support.errors import LabelspecError, describe, suggestion
from labelspec._support.garbage import collect_rarely, skip_the_last_collections
from labelspec.candidates.host import Host
from labelspec.candidates.messages import Reply, line_of

PICKLED = "--pickled"
_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "sympy", "flint"}


class _InstalledFirst:
    """Keeps a stray file, such as a numpy.py or secrets.py beside the candidate, from replacing a library."""

    def __init__(self, candidates_module: str):
        self._installed = list(sys.path)
        self._protected = _LIBRARIES - {candidates_module}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._installed) if name in self._protected else None


def _module(source: str) -> object:
    if not source.endswith(".py"):
        # A built-in adapter judges the installed library, never a file of that name in the working directory.
        if not source.startswith("labelspec."):
            sys.path.insert(0, "")
        return import_module(source)
    path = Path(source).resolve()
    sys.path[:0] = [str(path.parent), ""]
    taken = path.stem in sys.modules or path.stem in _LIBRARIES
    name = f"_candidate_{path.stem}" if taken else path.stem
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _attribute(owner: object, name: str) -> object:
    if not hasattr(owner, name):
        public = [other for other in dir(owner) if not other.startswith("_")]
        raise LabelspecError(f"{getattr(owner, '__name__', 'It')} has no {name!r}.", suggestion(name, public))
    return getattr(owner, name)


def _load(source: str, attribute: str, settings: dict[str, Any]) -> object:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _InstalledFirst(source))
    if source == PICKLED:
        # The harness wrote this file for this run, in a private folder.
        sys.path[:], pickled = pickle.loads(Path(attribute).read_bytes())
        found = pickle.loads(pickled)
    else:
        found = reduce(_attribute, attribute.split(".") if attribute else [], _module(source))
    if isinstance(found, type):
        return found(**settings)
    if settings:
        raise LabelspecError("Settings are passed to a class, and the candidate is not one.")
    return found


def main() -> None:
    # The protocol moves to private descriptors, so that whatever the candidate prints lands on standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.set_int_max_str_digits(0)
    collect_rarely()
    source, attribute, settings = sys.argv[1:]
    del sys.argv[1:]
    try:
        host = Host(_load(source, attribute, msgspec.json.decode(settings)))
    except Exception as problem:
        # A syntax error names its own place.
        traced = problem.with_traceback(None) if isinstance(problem, SyntaxError) else problem
        cause = str(problem) if isinstance(problem, LabelspecError) else describe(traced)
        replies.write(line_of(Reply(error=cause)))
        replies.flush()
        return
    for line in requests:
        replies.write(host.respond(line))
        replies.flush()
    # A user's own code may have finalisers that count on those collections.
    if source.startswith("labelspec."):
        skip_the_last_collections()


if __name__ == "__main__":
    main()
