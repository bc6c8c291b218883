"""The record of a run. The JSON report is this record, and every other format is a view of it."""

import shlex
from typing import Any, ClassVar, Literal, TypeAlias

import msgspec

from labelspec._support.verdicts import WithVerdict
from labelspec.cases.stored import Related, Step
from labelspec.judging.findings import KINDS, Kind, Violation
from labelspec.ladder.recipes import Neighbourhood
from labelspec_tables import OPS

REPORT_VERSION = 1

Verdict: TypeAlias = Literal["pass", "fail", "error"]


class Tally(msgspec.Struct):
    """Cases that put a clause to the test. `known` ones failed as the baseline says."""

    passed: int = 0
    failed: int = 0
    known: int = 0

    @property
    def decided(self) -> int:
        return self.passed + self.failed + self.known


class Counts(Tally):
    inconclusive: int = 0
    """These were generated but not sent, since rounding could make a right answer look wrong."""
    unclaimed: int = 0
    """These were not sent, since the candidate's claims or arithmetic do not cover them."""
    uncovered: int = 0
    """These failed in an op with known faults, and the baseline cannot say whether they always did."""


class OpResult(msgspec.Struct):
    op: str
    claims: dict[str, Any]
    counts: Counts
    clauses: dict[str, Tally] = {}
    warnings: dict[str, int] = {}
    ran_generated: bool = True
    """This is false if some generated cases were not run, because a known fault kept breaking the candidate down."""
    largest: int = 0
    """This is the greatest size of a decided case, or 0 if that is not known."""
    too_slow: list[str] = []
    """These rungs got no reply in time, which is no failure."""
    beyond_baseline: int = 0
    """This many cases were run that the baseline cannot speak for."""

    @property
    def reach(self) -> str:
        singular, plural = OPS[self.op].unit if self.op in OPS else ("point", "points")
        return f"{self.largest:,} {singular if self.largest == 1 else plural}"


class LargeView(msgspec.Struct):
    """This describes the input of a failure whose `input` is a recipe."""

    about: str
    surroundings: dict[str, str] = {}
    right_at: int | None = None
    """The same recipe passed at this lesser extent."""
    wrong: dict[str, list[int]] = {}
    """In each row of the excerpt, these entries break the bound."""
    neighbourhood: Neighbourhood | None = None


class Failure(msgspec.Struct, kw_only=True):
    """The smallest counterexample found for one cause."""

    clause: str
    op: str
    id: str
    detail: str
    kind: Kind
    count: int
    """This many failing cases were put down to this cause."""
    size: int
    """The size counts vertices, points or rows."""
    arithmetic: str
    claims: dict[str, Any]
    input: dict[str, Any]
    expected: dict[str, Any]
    observed: Any
    also: list[Violation] = []
    warnings: list[str] = []
    hint: str | None = None
    recurs_alone: bool | None = None
    """This says whether it fails as the only request to a fresh process, and is null if that was not tried."""
    history: list[Step] = []
    file: str | None = None
    replay: str | None = None
    related: Related | None = None
    large: LargeView | None = None
    """With this, `expected` and `observed` hold only the first wrong entries."""
    breaking: int | None = None
    """This many of the cases break the clause itself. The others fail alike under related clauses."""
    ordinary: bool | None = None
    """This says whether it happens on an input with no extreme magnitude, and is null if that is not known."""

    @property
    def file_name(self) -> str:
        return f"{self.op}-{self.id}.json"

    @property
    def clauses(self) -> list[str]:
        return [self.clause, *(violation.clause for violation in self.also)]

    @property
    def urgency(self) -> tuple[bool, int, int, int]:
        """The lower this is, the more the failure matters."""
        return self.ordinary is False, KINDS.index(self.kind), self.size, -self.count

    @property
    def cause(self) -> tuple[str, str, Kind, bool]:
        """A report has one failure for each of these."""
        return self.op, self.clause, self.kind, self.large is not None


class Stale(msgspec.Struct):
    """Something in the baseline no longer holds. If that is true of a whole op, `id` and `clause` are empty."""

    PASSES: ClassVar = "it now passes"
    MILDER: ClassVar = "it now fails less badly"
    DIFFERENT: ClassVar = "it now fails differently"
    UNSENDABLE: ClassVar = "it can no longer be sent"
    OUTDATED: ClassVar = "other claims or another version of labelspec give other cases"
    UNCLAIMED: ClassVar = "its op is no longer claimed"

    op: str
    id: str
    clause: str
    reason: str


class Known(msgspec.Struct):
    """A cause in the baseline, with the number of its cases that failed in this run."""

    op: str
    id: str
    clause: str
    kind: Kind
    count: int
    reason: str


class Identity(msgspec.Struct):
    name: str
    version: str
    arithmetic: str
    target: str
    notes: list[str] = []


def replay_command(file: str, candidate: Identity, *, with_claims: bool) -> str:
    file = shlex.quote(file)
    return f"labelspec replay {file}{f' --claims {file}' if with_claims else ''} {candidate.target}"


class Run(msgspec.Struct):
    seed: int
    cases: int | None
    only: list[str]
    frozen: bool
    generated: bool
    baseline: str | None
    shard: tuple[int, int]
    replay: bool = False
    max_size: int | None = None


class Report(msgspec.Struct, WithVerdict, kw_only=True):
    format: Literal["labelspec-report"]
    version: int
    verdict: Verdict = "error"
    summary: str = ""
    cases: int = 0
    """This many were decided."""
    counts: Counts = msgspec.field(default_factory=Counts)
    candidate: Identity
    versions: dict[str, str]
    run: Run
    seconds: float = 0
    interrupted: bool = False
    own_fault: bool = False
    """A fault in labelspec itself ended the run, so nothing that it found is a verdict."""
    problems: list[str] = []
    """These say why the run was not whole. With any, the verdict is never pass."""
    notes: list[str] = []
    ops: list[OpResult] = []
    unclaimed_ops: list[str] = []
    skipped_ops: list[str] = []
    """These were claimed, but not asked for."""
    not_run: list[str] = []
    """This lists, in words, the claimed ops and the sources of cases that the verdict does not cover."""
    failures: list[Failure] = []
    """The most important comes first."""
    witnesses: list[Failure] = []
    """Each breaks a failing clause that no counterexample shows. Its cases are counted under the causes above."""
    recorded: list[Failure] = []
    """This run wrote these new failures into the baseline."""
    stale: list[Stale] = []
    known: list[Known] = []
    uncovered: list[Failure] = []
    """These are unlike any known cause, on cases that the baseline cannot speak for. They decide nothing."""
    baseline_changes: list[str] = []
    """This says in words what an update added and dropped."""
    update_command: str | None = None
    advice: list[Failure] = []
    suggested_claims: dict[str, dict[str, Any]] = {}
    """A failing op was tried under these other claims, and then passed its frozen vectors and fresh cases."""
    stderr: str = ""
