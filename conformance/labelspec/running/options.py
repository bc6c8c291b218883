"""What a check is asked to do."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from labelspec._support.errors import LabelspecError, suggestion
from labelspec.cases.claim_files import read_claims
from labelspec_tables import LEAST_MAX_SIZE, OPS

DEFAULT_TIMEOUT = 10.0
DEFAULT_STARTUP_TIMEOUT = 20.0
DEFAULT_SAVE = Path(".labelspec")
MOST_JOBS = 256


class CaseOptions(TypedDict, total=False):
    """The options of `labelspec check`, as Python callers pass them."""

    claims: str | Path | Mapping[str, Mapping[str, Any]] | None
    only: str | Sequence[str]
    seed: int
    cases: int | None
    max_size: int | None
    frozen: bool
    timeout: float
    startup_timeout: float
    baseline: str | Path | None
    save: str | Path | None


class CheckOptions(CaseOptions, total=False):
    generated: bool
    update_baseline: bool
    shard: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Options:
    claims: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    """For each op that is named here, these replace the candidate's own claims."""
    claims_file: Path | None = None
    only: Sequence[str] = ()
    seed: int = 0
    cases: int | None = None
    """This many are generated for each op. By default each op sets its own number."""
    max_size: int | None = None
    """No case with more vertices, points or rows is sent."""
    frozen: bool = False
    """Only the frozen vectors are run."""
    generated: bool = False
    """Only generated cases are run."""
    timeout: float = DEFAULT_TIMEOUT
    startup_timeout: float = DEFAULT_STARTUP_TIMEOUT
    baseline: Path | None = None
    update_baseline: bool = False
    shard: tuple[int, int] = (1, 1)
    jobs: int = 1
    rungs_taken: Path | None = None
    """Jobs note in this folder which large cases they have taken, so that none is left idle."""
    whole_ops: Sequence[str] | None = None
    """Where jobs divide the ops and not their cases, this job sends all the generated cases of these."""
    save: Path | None = DEFAULT_SAVE
    """Failing cases are written to this folder."""

    def __post_init__(self) -> None:
        for name in (*self.only, *self.claims):
            if name not in OPS:
                raise LabelspecError(f"There is no op {name!r}.", suggestion(name, OPS))
        problems = {
            "--cases cannot be negative.": (self.cases or 0) < 0,
            f"--max-size must be at least {LEAST_MAX_SIZE}.": not self.allows_size(LEAST_MAX_SIZE),
            "A time limit must be a positive number.": not all(
                0 < t < math.inf for t in (self.timeout, self.startup_timeout)
            ),
            "--shard I/N needs an I from 1 to N.": not 1 <= self.shard[0] <= self.shard[1],
            f"--jobs must be from 1 to {MOST_JOBS}.": not 1 <= self.jobs <= MOST_JOBS,
            "--frozen and --generated leave nothing to run.": self.frozen and self.generated,
            "--baseline gates on the frozen vectors, which --generated skips.": self.baseline and self.generated,
            "--update-baseline needs --baseline FILE.": self.update_baseline and not self.baseline,
        }
        for problem, found in problems.items():
            if found:
                raise LabelspecError(problem)

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Options":
        known = [*CheckOptions.__annotations__, "jobs", "settings", "progress"]
        if unknown := sorted(given.keys() - known):
            raise LabelspecError(f"There is no option {unknown[0]!r}.", suggestion(unknown[0], known))
        if not isinstance(given.get("shard", ()), tuple | list):
            raise LabelspecError(f"In Python a shard is a pair, such as (1, 4), and not {given['shard']!r}.")
        paths = {name: Path(given[name]) for name in ("baseline", "save") if given.get(name)}
        single = {"only": [given["only"]]} if isinstance(given.get("only"), str) else {}
        claims = given.get("claims") or {}
        if isinstance(claims, str | Path):
            paths["claims_file"] = Path(claims)
            claims = read_claims(Path(claims))
        options = Options(**{**given, **paths, **single, "claims": claims})
        # The jobs of a whole run are shards too, so only what a user gives is held to this.
        if options.update_baseline and (options.only or options.shard[1] > 1):
            raise LabelspecError("--update-baseline needs a whole run, without --only or --shard.")
        return options

    def chosen_among(self, claimed: Collection[str]) -> list[str]:
        if missing := [name for name in self.only if name not in claimed]:
            raise LabelspecError(
                f"The candidate does not claim {', '.join(missing)}.", f"It claims {', '.join(claimed)}."
            )
        return [name for name in claimed if name in (self.only or claimed)]

    def allows_size(self, size: int) -> bool:
        return self.max_size is None or size <= self.max_size

    def owns(self, position: int) -> bool:
        index, count = self.shard
        return position % count == index - 1

    def some_job_owns(self, position: int) -> bool:
        """A job's shard is a part of the shard that the user asked for, and this asks about that one."""
        index, count = self.shard
        return (position - index + 1) % (count // self.jobs) == 0
