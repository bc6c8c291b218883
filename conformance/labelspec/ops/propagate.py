"""`propagate`: a transition matrix applied some number of times, or to the limit."""

from dataclasses import dataclass

from labelspec.arithmetic.reals import from_float
from labelspec.generation import numbers
from labelspec.generation.choices import Choices, Size
from labelspec.generation.numbers import NumberLimits
from labelspec.judging.comparison import precision_hint, scores_hint, with_boundary
from labelspec.judging.expectation import Expectation
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway
from labelspec.judging.number_systems import QUICK_RATIONALS, computing_in, nearest_table
from labelspec.judging.oracle import extend, walk_lengths
from labelspec.judging.properties import Scores
from labelspec.ops.base import Ask, Draft, TraitTests
from labelspec.ops.walks import Walk, WalkOp, WalkOutput
from labelspec_reference import diffusion, propagation
from labelspec_reference.diffusion import UNLABELED
from labelspec_reference.inputs import ONE, Matrix, Vector
from labelspec_reference.number_systems import RATIONALS

_MOST_EXACT_BITS = 8000


class PropagateInput(Walk, frozen=True):
    pass


@dataclass(frozen=True, slots=True)
class Truth:
    expected: Expectation
    weights: Matrix
    fixed: dict[int, Vector]
    """These rows are given, or in the limit are settled by reaching no label."""


class Propagate(WalkOp[PropagateInput, Truth]):
    name = "propagate"
    input_type = PropagateInput
    default_cases = 1400
    profiles = ({}, {"normalization": "column-row", "start": "zero"})

    def construct(self, choices: Choices, size: Size) -> list[Draft[PropagateInput]]:
        exact = self.arithmetic.exact
        n = min(choices.pick(size.value), 40 if exact else 104)
        steps = self.pick_steps(choices, n)
        # Exact numbers grow with each step, and with each distinct row or column sum.
        growth = (steps or 1) * (1 if self.claims.normalization == "row" else 3)
        limits = NumberLimits.of(choices, self.arithmetic, n * growth)
        if steps is not None and steps < 8 and n <= 8 and not exact:
            limits = limits.unconditioned()
        limits = limits.for_system(n * growth if steps is None or n * growth > 8 else min(8, 2 * n * growth))
        W, labels, classes = self.pick_graph(choices, n, limits)
        if steps and exact and self.allows("other-steps"):
            steps = min(steps, self._affordable_steps(W, labels))
        return [Draft(PropagateInput(numbers.rounded(W, self.arithmetic), labels, classes, steps))]

    def _affordable_steps(self, W: Matrix, labels: list[int]) -> int:
        """Each step multiplies the scores' denominators by those of P, and from a zero start by its row sums."""
        P = diffusion.with_rows_rescaled(propagation.walk_weights(W, self.claims, RATIONALS))
        common = ONE
        for row, label in zip(P, labels, strict=True):
            for entry in row if label == UNLABELED else ():
                common = common.gcd(entry)
        return max(1, _MOST_EXACT_BITS // common.q.bit_length() // (1 if self.claims.start == "uniform" else 2))

    def _boundary_problem(self, given: PropagateInput) -> tuple[Matrix, dict[int, Vector]]:
        weights = propagation.walk_weights(given.W, self.claims, RATIONALS)
        return propagation.boundary_problem(weights, given.labels, given.classes, self.claims, RATIONALS)

    def _has_a_long_walk(self, given: PropagateInput) -> bool:
        lengths = walk_lengths(*self._boundary_problem(given), QUICK_RATIONALS) if given.steps is None else []
        return any(length > from_float(self.claims.max_walk) for length in lengths)

    def trait_tests(self) -> TraitTests[PropagateInput]:
        return {**super().trait_tests(), "long-walk": self._has_a_long_walk}

    def answer(self, given: PropagateInput) -> WalkOutput:
        with computing_in(self.arithmetic, given.steps) as quick:
            system = RATIONALS if given.steps is None else quick
            scores = propagation.propagated(
                system.table(given.W), given.labels, given.classes, given.steps, self.claims, system
            )
            return self.as_output(nearest_table(diffusion.finished(scores, given.labels, self.claims)))

    def truth(self, given: PropagateInput) -> Truth:
        with computing_in(self.arithmetic, given.steps) as system:
            if given.steps is None:
                weights, fixed = self._boundary_problem(given)
                extension = extend(weights, list(fixed), list(fixed.values()), self.arithmetic, by_transitions=True)
                return Truth(self.expectation(given, extension.scores, max(extension.slack)), weights, fixed)
            scores = propagation.propagated(
                system.table(given.W), given.labels, given.classes, given.steps, self.claims, system
            )
            expected = self.expectation(given, scores, self.arithmetic.rounding(len(given.W)) * (given.steps + 1))
        return Truth(expected, given.W, {i: expected.scores[i] for i in diffusion.labeled_vertices(given.labels)})

    def _scores(self, truth: Truth, observed: Matrix) -> Scores:
        free = [i for i in range(len(observed)) if i not in truth.fixed]
        rows = list(truth.fixed.values())
        f = with_boundary(observed, list(truth.fixed), rows)
        return Scores(truth.weights, rows, free, f, truth.expected.slack[0], self.show)

    def _check_properties(self, given: PropagateInput, truth: Truth, observed: Matrix, findings: Findings) -> None:
        if self.has_later_parts:
            return
        if given.steps is None:
            self._scores(truth, observed).check_harmonic(findings, symmetric=False)
        elif self.claims.rescale == "each-step":
            zero_rows = self.claims.start != "uniform" or self.allows("unanchored")
            findings.check("property.simplex", self._scores(truth, observed).off_simplex(zero_rows=zero_rows))

    def judge(self, given: PropagateInput, truth: Truth, output: WalkOutput, findings: Findings) -> None:
        expected, labeled = truth.expected, diffusion.labeled_vertices(given.labels)
        unlabeled = [i for i, label in enumerate(given.labels) if label == UNLABELED]
        if self.claims.output == "labels":
            labels = expected.required_labels(output.labels)
            findings.check("harmonic.boundary", expected.wrong_labels(labels, labeled))
            findings.check("harmonic.labels", expected.wrong_labels(labels, unlabeled))
            return
        observed = expected.required_scores(output.scores)
        echo = expected.loosened([self.arithmetic.rounding(len(given.W))] * given.classes)
        findings.check("harmonic.boundary", echo.differences(observed, labeled))
        self._check_properties(given, truth, observed, findings)
        clause = "propagate.limit" if given.steps is None else "propagate.step" if given.steps else "propagate.start"
        findings.check(clause, expected.differences(observed, unlabeled))

    def leeway(self, given: PropagateInput, truth: Truth) -> Leeway:
        if self.claims.output == "labels":
            return truth.expected.leeway_of_labels()
        return truth.expected.loosened([self.arithmetic.rounding(len(given.W))] * given.classes).leeway_of_scores()

    def likely_cause(
        self, given: PropagateInput, truth: Truth, output: WalkOutput, ask: Ask[PropagateInput, WalkOutput]
    ) -> str | None:
        if self.claims.output == "labels" or output.scores is None:
            return None
        if given.steps is None and not self.has_later_parts:
            return scores_hint(
                output.scores, self._scores(truth, output.scores), truth.expected.scores, self.arithmetic
            )
        return precision_hint(output.scores, truth.expected.scores, self.arithmetic)


OP = Propagate
