"""What a baseline knows: the causes of failure, and which cases were run when it was made."""

from dataclasses import dataclass, field

import msgspec

from labelspec.cases.stored import Entry
from labelspec.judging.findings import Kind


@dataclass(kw_only=True)
class KnownCause:
    op: str
    clause: str
    kind: Kind
    reason: str = ""
    """The user writes this, and updates keep it."""
    found: str = ""
    entries: list[Entry]
    """The first is the example."""
    cases: dict[str, Kind] = field(default_factory=dict)
    """Each case that failed is here by its key, with the way in which it failed."""
    unsteady: dict[str, str] = field(default_factory=dict)
    """Rounding or the order of ties decides these cases. Each has a digest of its output on the recording machine."""

    @property
    def count(self) -> int:
        return len(self.cases) or len(self.entries)


class MadeWith(msgspec.Struct, frozen=True, omit_defaults=True):
    """These are the options of the run that wrote the baseline."""

    seed: int = 0
    cases: int | None = None
    max_size: int | None = None
    frozen: bool = False

    def as_words(self) -> list[str]:
        numbers = {"--seed": self.seed or None, "--cases": self.cases, "--max-size": self.max_size}
        words = [word for option, number in numbers.items() if number is not None for word in (option, str(number))]
        return [*words, "--frozen"] if self.frozen else words


class Coverage(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """These cases of one op were run, so any that is not a known failure passed."""

    generated: int = 0
    rungs: dict[str, list[int]] = {}
    """Each shape of large case was decided at these extents."""
    fingerprint: str = ""
    """This changes if the same options stand for other cases."""
    related_warnings: list[str] = []
    unrelated_warnings: list[str] = []
    typical_error: float | None = None
    """This is the median error of an op that claims an accuracy."""


@dataclass
class Baseline:
    causes: list[KnownCause] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    made_with: MadeWith | None = None
    """A baseline of version 1 has none, and speaks only for frozen vectors."""
