"""Which of a candidate's warnings have nothing to do with its failures."""

from collections import Counter
from dataclasses import dataclass, field

from labelspec._support.text import gist

_ABOUT_THE_CODE = ("DeprecationWarning", "PendingDeprecationWarning", "FutureWarning")
_FAILURES_LIKELIER_BY = 4
_PASSES_RARER_BY = 2


@dataclass
class WarningCounts:
    answered: Counter[bool] = field(default_factory=Counter)
    """This counts the answers by whether they were wrong."""
    warned: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """This counts those that came with each gist."""

    def add(self, warnings: tuple[str, ...], *, is_wrong: bool) -> None:
        self.answered[is_wrong] += 1
        if warnings:
            self.warned.update((text, is_wrong) for text in set(map(gist, warnings)))

    def absorb(self, other: "WarningCounts") -> None:
        self.answered += other.answered
        self.warned += other.warned

    def _foretells_failure(self, warning: str) -> bool:
        wrong, right = self.warned[warning, True], self.warned[warning, False]
        others = self.answered.total() - wrong - right
        if not right:
            return True
        if not (wrong and others):
            return False
        rate, other_rate = wrong / (wrong + right), (self.answered[True] - wrong) / others
        return rate >= _FAILURES_LIKELIER_BY * other_rate or _PASSES_RARER_BY * (1 - rate) <= 1 - other_rate

    def unrelated(self) -> set[str]:
        """Gives the gists that tell a user nothing about whether the answer is wrong."""
        return {
            warning
            for warning in self.gists()
            if warning.startswith(_ABOUT_THE_CODE) or not self._foretells_failure(warning)
        }

    def gists(self) -> set[str]:
        return {warning for warning, _ in self.warned}
