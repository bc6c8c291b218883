"""`spread`: label spreading, for some steps or to the limit."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq
from msgspec.structs import replace

from labelspec.arithmetic.reals import from_float
from labelspec.generation import arcs, numbers
from labelspec.generation.choices import Choices, Size
from labelspec.generation.numbers import TWO, NumberLimits
from labelspec.generation.reductions import simpler_field
from labelspec.judging.admission import Inconclusive
from labelspec.judging.comparison import precision_hint
from labelspec.judging.contraction import Contraction, FixedPoint, negative_scores
from labelspec.judging.expectation import Expectation
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway
from labelspec.judging.number_systems import computing_in, nearest_table
from labelspec.judging.oracle import magnitude, spreading_amplification
from labelspec.ops.base import Ask, Draft, Reduction, TraitTests
from labelspec.ops.walks import Walk, WalkOp, WalkOutput
from labelspec_reference import diffusion, spreading
from labelspec_reference.diffusion import UNLABELED, transposed
from labelspec_reference.inputs import ONE, ZERO, Matrix
from labelspec_reference.number_systems import RATIONALS, NumberSystem
from labelspec_reference.spreading import Spreading

_MOST_EXACT_BITS = 7000


class SpreadInput(Walk, frozen=True):
    alpha: fmpq


@dataclass(frozen=True, slots=True)
class Truth:
    expected: Expectation
    fixed_point: FixedPoint | None = None
    contraction: Contraction | None = None


def pick_alpha(choices: Choices, limits: NumberLimits) -> fmpq:
    kind = choices.weighted({"usual": 12, "any": 5, "near 1": 1, "near 0": 1})
    if kind == "usual":
        alpha = fmpq(*choices.pick(((1, 2), (1, 4), (3, 4), (1, 5), (4, 5), (9, 10), (99, 100))))
    elif kind == "any":
        alpha = fmpq(choices.between(1, 63), 64)
    else:
        gap = 1 / numbers.power(choices, max(2, min(20, limits.contrast)))
        alpha = 1 - gap if kind == "near 1" else gap
    return limits.arithmetic.rounded(alpha)


def _fan(choices: Choices) -> tuple[Matrix, list[int], int]:
    """Labeled leaves, mostly of one class, can lift their hub above 1, which is where clipping shows."""
    leaves = choices.pick((4, 9))
    W = [[ONE if (i == leaves) != (j == leaves) else ZERO for j in range(leaves + 1)] for i in range(leaves + 1)]
    return W, [*choices.shuffled([1] + [0] * (leaves - 1)), UNLABELED], 2


def restarts_late(alpha: fmpq, max_walk: float) -> bool:
    """A spreading walk goes on with probability α, and so takes 1 / (1 − α) steps on average."""
    return bool(1 / (1 - alpha) > from_float(max_walk))


class Spread(WalkOp[SpreadInput, Truth]):
    name = "spread"
    input_type = SpreadInput
    default_cases = 1200
    profiles = (
        {},
        {"directed": True, "normalization": "row"},
        {"directed": True, "loops": "dropped", "degrees": "column"},
    )

    def construct(self, choices: Choices, size: Size) -> list[Draft[SpreadInput]]:
        exact = self.arithmetic.exact
        n = min(choices.pick(size.value), 34 if exact else 70)
        steps = self.pick_steps(choices, n)
        # Exact numbers grow with each step, and squaring the degrees doubles their length.
        growth = 4 * n * (steps or 1)
        limits = NumberLimits.of(choices, self.arithmetic, growth).for_system(growth)
        if not exact and choices.chance(0.3):
            # Normalising evens out the degrees, so links may be far weaker here than in a Laplacian.
            limits = limits.unconditioned()
        is_a_fan = size is Size.SMALL and choices.chance(0.05)
        W, labels, classes = _fan(choices) if is_a_fan else self.pick_graph(choices, n, limits)
        if self.claims.normalization == "none" and self.allows("weighted"):
            heaviest = max(sum(row, ZERO) for row in W) or ONE
            W = numbers.times(W, choices.pick((1, 1, 2, 4)) / heaviest)
        elif self.claims.normalization == "symmetric" and exact and self.allows("weighted"):
            W = self._with_square_degrees(W)
        given = SpreadInput(numbers.rounded(W, self.arithmetic), labels, classes, steps, pick_alpha(choices, limits))
        if steps and exact and self.allows("other-steps"):
            given = replace(given, steps=min(steps, self._affordable_steps(given)))
        return [Draft(given)]

    def _with_square_degrees(self, W: Matrix) -> Matrix:
        degrees, _ = spreading.degrees_of(diffusion.weights_in_use(W, self.claims, RATIONALS), self.claims)
        if transposed(W) == W:
            return arcs.with_square_degrees(W, degrees)
        factors = [arcs.square_above(degree) / degree if degree else ONE for degree in degrees]
        by_column = self.claims.degrees == "column"
        return [[w * factors[j if by_column else i] for j, w in enumerate(row)] for i, row in enumerate(W)]

    def _affordable_steps(self, given: SpreadInput) -> int:
        """Each step multiplies the scores' denominators by those of α and of S, which the degrees and weights bound."""
        distinct = {x for row in given.W for x in (*row, sum(row, ZERO))}
        bits = given.alpha.height_bits() + sum(x.height_bits() for x in distinct)
        return max(1, _MOST_EXACT_BITS // bits // (3 if self.claims.rescale == "each-step" else 1))

    def trait_tests(self) -> TraitTests[SpreadInput]:
        return {
            **super().trait_tests(),
            "long-walk": lambda given: given.steps is None and restarts_late(given.alpha, self.claims.max_walk),
        }

    def validate(self, given: SpreadInput) -> None:
        super().validate(given)
        spreading.check_alpha(given.alpha)

    def _problem(self, given: SpreadInput, system: NumberSystem) -> Spreading:
        return Spreading.of(system.table(given.W), given.labels, given.classes, given.alpha, self.claims, system)

    def answer(self, given: SpreadInput) -> WalkOutput:
        with computing_in(self.arithmetic, given.steps) as quick:
            system = RATIONALS if given.steps is None and self.arithmetic.exact else quick
            scores = self._problem(given, system).after(given.steps)
            return self.as_output(nearest_table(diffusion.finished(scores, given.labels, self.claims)))

    def _require_no_overflow(self, given: SpreadInput) -> None:
        growth = given.alpha * max(sum(row, ZERO) for row in given.W)
        unbounded = self.claims.normalization == "none" and not (self.claims.clip or self.arithmetic.exact)
        if unbounded and growth ** (given.steps or 0) > TWO ** (4 * self.arithmetic.widest_exponent):
            raise Inconclusive("an intermediate could overflow")

    def _contraction(self, given: SpreadInput, problem: Spreading, steps: int) -> Contraction | None:
        if self.claims.normalization == "symmetric" and self.has("directed", given):
            return None  # S then stretches some vectors in each of the usual norms.
        start, limit = nearest_table(problem.start()), nearest_table(problem.after(None))
        return Contraction(start, limit, given.alpha**steps, self.claims.normalization)

    def truth(self, given: SpreadInput) -> Truth:
        self._require_no_overflow(given)
        rounding = self.arithmetic.rounding(len(given.W))
        with computing_in(self.arithmetic, given.steps) as system:
            problem = self._problem(given, system)
            scores = problem.after(given.steps)
            if rounding and given.steps is None:
                rounding *= spreading_amplification(problem, scores)
            elif rounding:
                rounding *= ((given.steps or 0) + 1) * max(ONE, magnitude(nearest_table(scores)))
            expected = self.expectation(given, scores, rounding)
            if self.has_later_parts or not spreading.is_affine(self.claims) or self.claims.output == "labels":
                return Truth(expected)
            if given.steps is None:
                return Truth(expected, fixed_point=FixedPoint(nearest_table(problem.A), nearest_table(problem.B)))
            return Truth(expected, contraction=self._contraction(given, problem, given.steps))

    def judge(self, given: SpreadInput, truth: Truth, output: WalkOutput, findings: Findings) -> None:
        expected = truth.expected
        if self.claims.output == "labels":
            findings.check("harmonic.labels", expected.wrong_labels(expected.required_labels(output.labels)))
            return
        observed = expected.required_scores(output.scores)
        findings.check("property.nonnegative", negative_scores(observed, expected))
        if truth.fixed_point:
            findings.check("property.fixed-point", truth.fixed_point.problems(observed, expected))
        if truth.contraction:
            findings.check("property.contraction", truth.contraction.problems(observed, expected))
        clause = "spread.limit" if given.steps is None else "spread.step" if given.steps else "spread.start"
        findings.check(clause, expected.differences(observed))

    def leeway(self, given: SpreadInput, truth: Truth) -> Leeway:
        expected = truth.expected
        return expected.leeway_of_labels() if self.claims.output == "labels" else expected.leeway_of_scores()

    def likely_cause(
        self, given: SpreadInput, truth: Truth, output: WalkOutput, ask: Ask[SpreadInput, WalkOutput]
    ) -> str | None:
        if self.claims.output == "labels" or output.scores is None:
            return None
        return precision_hint(output.scores, truth.expected.scores, self.arithmetic)

    def reductions(self) -> Sequence[Reduction[SpreadInput]]:
        return [*super().reductions(), simpler_field("alpha")]


OP = Spread
