"""What a baseline says of one op: which cases to run, which are known to fail, and which it can speak for."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from labelspec.cases.baseline import Baseline, Coverage, KnownCause, MadeWith
from labelspec.cases.case import Case, LargeCase, content_id
from labelspec.cases.generated import families
from labelspec.cases.stored import Entry
from labelspec.cases.vectors import frozen_inputs
from labelspec.ops.base import AnyOp
from labelspec.running.options import Options

_FAMILIES_IN_A_FINGERPRINT = 40


def fingerprint(op: AnyOp, seed: int) -> str:
    """Any change to a generator shifts the tape, so the start of the stream stands for all of it."""
    seen = {op.wire(given) for given in frozen_inputs(op) if op.arithmetic.holds(given)}
    for _ in islice(families(op, seed, seen, draws=False), _FAMILIES_IN_A_FINGERPRINT):
        pass  # Each family adds its inputs to `seen`.
    return content_id(*sorted(seen))


@dataclass(frozen=True)
class Expected:
    """Without a baseline nothing is known, and every failure is new."""

    causes: list[KnownCause] = field(default_factory=list)
    coverage: Coverage | None = None
    made_with: MadeWith | None = None
    is_outdated: bool = False
    """The claims or labelspec have changed, so the baseline's options now stand for other cases."""
    later_vectors: frozenset[bytes] = frozenset()
    """These were frozen after a baseline of version 1 was made."""

    @staticmethod
    def of(op: AnyOp, baseline: Baseline) -> "Expected":
        causes = [cause for cause in baseline.causes if cause.op == op.name]
        coverage, made_with = baseline.coverage.get(op.name), baseline.made_with
        if causes and not made_with:
            later = (given for given in frozen_inputs(op, only_later=True) if op.arithmetic.holds(given))
            return Expected(causes, later_vectors=frozenset(map(op.wire, later)))
        if causes and coverage and made_with and coverage.fingerprint != fingerprint(op, made_with.seed):
            return Expected(causes, is_outdated=True)
        return Expected(causes, coverage, made_with)

    @property
    def entries(self) -> list[Entry]:
        return [entry for cause in self.causes for entry in cause.entries]

    @cached_property
    def _cause_by_name(self) -> dict[str, KnownCause]:
        return {name: cause for cause in self.causes for name in (*cause.cases, *(each.id for each in cause.entries))}

    def cause_of(self, case: Case) -> KnownCause | None:
        if not self.causes:
            return None
        return self._cause_by_name.get(case.entry.id if case.entry else case.key)

    def covers(self, case: Case) -> bool:
        """Says whether a failure of this case would be new. In an op with no known fault, any is."""
        if not self.causes or self.cause_of(case):
            return True
        if not (self.coverage and self.made_with):
            return case.frozen and not self.is_outdated and case.wire not in self.later_vectors
        if isinstance(case, LargeCase):
            recipe = case.input
            return recipe.seed == self.made_with.seed and recipe.extent in self.coverage.rungs.get(recipe.shape, ())
        if case.size > (self.made_with.max_size or case.size):
            return False
        if case.place:
            return case.place.seed == self.made_with.seed and case.place.number < self.coverage.generated
        return case.frozen

    def streams(self, op: AnyOp, options: Options) -> dict[int, int]:
        """Gives the number of cases to generate from each seed. The baseline's own come first."""
        if options.frozen or options.cases == 0:
            return {}
        asked = options.cases or op.default_cases
        if not (self.coverage and self.coverage.generated and self.made_with) or options.update_baseline:
            return {options.seed: asked}
        recorded = min(self.coverage.generated, options.cases or self.coverage.generated)
        if self.made_with.seed == options.seed:
            return {options.seed: max(asked, recorded)}
        return {self.made_with.seed: recorded, options.seed: asked}
