"""`check`, `replay` and `identify` for Python callers. The command line calls these too."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec.candidates.targets import AnyTarget, resolved
from labelspec.cases.stored import SavedCase, read_case
from labelspec.report.identification import Identification
from labelspec.report.record import Failure, Report
from labelspec.running.check import run_check
from labelspec.running.identifying.identify import run_identify
from labelspec.running.options import DEFAULT_STARTUP_TIMEOUT, DEFAULT_TIMEOUT, CheckOptions, Options
from labelspec.running.part import Progress
from labelspec.running.replay import run_replay

_MOST_JOBS_BY_DEFAULT = 4


class Interrupted(KeyboardInterrupt):
    """The run was interrupted, and `report` holds what had been found."""

    def __init__(self, report: Report):
        self.report = report


def check(
    target: AnyTarget,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = lambda message: None,
    jobs: int | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Judges a candidate, which runs in a process of its own. The options are named as in `labelspec check`.

    Bad options raise LabelspecError. A candidate that cannot be judged gets the verdict "error".
    """
    checked = Options.of({"save": None, **options, "jobs": 1 if jobs is None else jobs})
    with resolved(target, settings) as candidate:
        # Only the built-in adapters are known to be safe side by side, and only a long run repays the extra starts.
        is_long = not (checked.frozen or checked.cases is not None or checked.max_size or len(checked.only) == 1)
        if jobs is None and candidate.is_built_in and is_long:
            checked = replace(checked, jobs=min(_MOST_JOBS_BY_DEFAULT, os.cpu_count() or 1))
        one_thread = candidate.is_built_in and checked.jobs > 1
        report = run_check(replace(candidate, one_thread=one_thread), checked, progress)
    if report.interrupted:
        raise Interrupted(report)
    return report


def replay(
    case: str | Path | Failure | Mapping[str, Any],
    target: AnyTarget,
    *,
    settings: Mapping[str, Any] | None = None,
    claims: str | Path | Mapping[str, Mapping[str, Any]] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    startup_timeout: float = DEFAULT_STARTUP_TIMEOUT,
) -> Report:
    """Judges one case: a saved file, a report's failure, or a mapping with `op` and `input` in wire form."""
    if isinstance(case, str | Path):
        saved = read_case(Path(case))
    else:
        try:
            saved = msgspec.convert(case, SavedCase, from_attributes=True)
        except msgspec.ValidationError as problem:
            raise LabelspecError(f"That is not a case: {problem}.") from None
    options = Options.of({"claims": claims, "timeout": timeout, "startup_timeout": startup_timeout})
    with resolved(target, settings) as candidate:
        return run_replay(candidate, saved, options)


def identify(
    target: AnyTarget,
    *,
    settings: Mapping[str, Any] | None = None,
    only: str | Sequence[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    startup_timeout: float = DEFAULT_STARTUP_TIMEOUT,
    progress: Progress = lambda message: None,
) -> Identification:
    """Finds the claims under which each offered op conforms on mild inputs. Any that it states are set aside.

    Raises LabelspecError if the candidate cannot be probed.
    """
    options = Options.of({"only": only, "timeout": timeout, "startup_timeout": startup_timeout})
    with resolved(target, settings) as candidate:
        return run_identify(replace(candidate, one_thread=candidate.is_built_in), options, progress)
