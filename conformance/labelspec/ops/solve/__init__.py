"""`solve`: the budgeted solver."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from labelspec.generation.choices import Choices, Size
from labelspec.generation.reductions import number_cost, simpler_counts, simpler_field
from labelspec.judging.bits import bits_hint
from labelspec.judging.comparison import scores_hint
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway, Place
from labelspec.ops.base import Ask, Op, Picture, Reduction, Relation
from labelspec.ops.boundary import boundary_picture, boundary_reductions, boundary_variations
from labelspec.ops.claims import Claims, claims_type
from labelspec.ops.solve import relations, strategy
from labelspec.ops.solve.counting import counting_hint
from labelspec.ops.solve.judge import Judge, Truth
from labelspec.ops.solve.types import LARGEST_CAP, SolveInput, SolveOutput, as_output, run_reference
from labelspec_reference.solver import check_problem

_AMPLE_CAP = 1000


class Solve(Op[SolveInput, SolveOutput, Truth]):
    name = "solve"
    input_type, output_type = SolveInput, SolveOutput
    default_cases = 3000

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.arithmetic, self.claims, self.regime)

    def construct(self, choices: Choices, size: Size) -> list[strategy.SolveDraft]:
        return strategy.construct(choices, size, self.arithmetic, self.claims)

    def relation_holds(
        self, relation: Relation, first: tuple[SolveInput, SolveOutput], second: tuple[SolveInput, SolveOutput]
    ) -> bool:
        return relations.holds(relation, first, second)

    def variations(self, choices: Choices, given: SolveInput) -> Iterator[SolveInput]:
        return boundary_variations(choices, given)

    def validate(self, given: SolveInput) -> None:
        check_problem(given.W, given.labeled, given.Y, given.cap, given.tolerance)

    def answer(self, given: SolveInput) -> SolveOutput:
        return as_output(given, run_reference(given, self.claims))

    def truth(self, given: SolveInput) -> Truth:
        return self._judge.truth(given)

    def judge(self, given: SolveInput, truth: Truth, output: SolveOutput, findings: Findings) -> None:
        self._judge.judge(given, truth, output, findings)

    def explicit_claims(self) -> dict[str, Any]:
        return self.declared | {"counting": msgspec.to_builtins(self.claims.counting)}

    def adapted(self, given: SolveInput, written_for: dict[str, Any]) -> SolveInput:
        theirs: Claims = msgspec.convert(written_for, claims_type(self.name))
        if theirs.counting == self.claims.counting:
            return given
        before = self._last_operation(given, theirs)
        if abs(given.cap - before) > 1:
            return given
        return replace(given, cap=max(0, given.cap - before + self._last_operation(given, self.claims)))

    @staticmethod
    def _last_operation(given: SolveInput, claims: Claims) -> int:
        """The least cap that does not cut the run short."""
        if claims.literal:
            return run_reference(replace(given, cap=LARGEST_CAP), claims).operations
        return given.needed(claims.counting)

    def likely_cause(
        self, given: SolveInput, truth: Truth, output: SolveOutput, ask: Ask[SolveInput, SolveOutput]
    ) -> str | None:
        statuses = {truth.status, output.status}
        if len(statuses) == 2 and "budget-exhausted" in statuses and not truth.applicable:
            if given.cap >= 2**31 and output.status == "budget-exhausted":
                return "the cap is kept in an integer that is too narrow"
            return counting_hint(self.claims.counting, ask)
        if truth.literal:
            observed, right = ([*chain(*o.columns or []), *(o.residuals or [])] for o in (output, truth.literal))
            return bits_hint(observed, right) if len(observed) == len(right) else None
        if truth.extension and output.columns and len(output.columns) == len(given.Y[0]):
            scores = self._judge.scores(given, truth.extension, output.columns)
            return scores_hint(scores.f, scores, truth.extension.scores, self.arithmetic)
        return None

    def size(self, given: SolveInput) -> int:
        return len(given.W)

    def cost(self, given: SolveInput) -> tuple[float, ...]:
        """A cap is easy to check when it is ample, zero or at the threshold."""
        gap = given.cap - given.needed(self.claims.counting)
        ease = 0 if given.cap == _AMPLE_CAP else 0.1 if gap in (0, -1) or not given.cap else 1 + number_cost(given.cap)
        *counts, numbers = super().cost(replace(given, cap=0))
        return *counts, numbers + ease

    def _simpler_caps(self, given: SolveInput) -> Iterator[SolveInput]:
        needed = given.needed(self.claims.counting)
        for cap in (_AMPLE_CAP, needed, max(0, needed - 1), *simpler_counts(given.cap)):
            yield replace(given, cap=cap)

    def _keeping_the_cap_in_place(self, reduction: Reduction[SolveInput]) -> Reduction[SolveInput]:
        def moved(given: SolveInput) -> Iterator[SolveInput]:
            gap = given.cap - self._last_operation(given, self.claims)
            for smaller in reduction(given):
                if abs(gap) > 1 or not smaller.labeled or not self.arithmetic.holds(smaller):
                    yield smaller
                else:
                    yield replace(smaller, cap=max(0, self._last_operation(smaller, self.claims) + gap))

        return moved

    def reductions(self) -> Sequence[Reduction[SolveInput]]:
        structural: list[Reduction[SolveInput]] = boundary_reductions()
        return [self._simpler_caps, simpler_field("tolerance"), *map(self._keeping_the_cap_in_place, structural)]

    def leeway(self, given: SolveInput, truth: Truth) -> Leeway:
        return self._judge.leeway(given, truth)

    def vertex_at(self, given: SolveInput, place: Place) -> int | None:
        is_a_score = place[0] == "columns" and len(place) == 3 and place[2] < len(given.unlabeled)
        return given.unlabeled[place[2]] if is_a_score else None

    def picture(self, given: SolveInput) -> Picture:
        return boundary_picture(given, self.show_input)

    def caption(self, given: SolveInput) -> str | None:
        needed = given.needed(self.claims.counting)
        return f"u = {len(given.unlabeled)} and b = {len(given.labeled)}, so N = {needed}" if needed else None


OP = Solve
