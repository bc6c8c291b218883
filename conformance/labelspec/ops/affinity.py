"""`affinity`: the rbf and nearest-neighbour graphs of some points."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, Literal

import msgspec
from flint import fmpq

from labelspec.arithmetic.reals import BINARY32, from_float
from labelspec.generation import numbers
from labelspec.generation.choices import Choices, Size
from labelspec.generation.numbers import TWO, NumberLimits
from labelspec.generation.reductions import simpler_field, simpler_table
from labelspec.judging.admission import Inconclusive
from labelspec.judging.comparison import precision_hint
from labelspec.judging.findings import Findings, require_shape
from labelspec.judging.leeway import Leeway, Place
from labelspec.judging.neighbours import require_unambiguous, unambiguous_counts
from labelspec.judging.number_systems import computing_in, nearest_table
from labelspec.ops.base import Ask, Draft, Op, Reduction, TraitTests
from labelspec.ops.point_sets import KERNEL_TRAIT_TESTS, moved_to_origin, smaller_point_sets
from labelspec_reference import kernels
from labelspec_reference.inputs import ONE, ZERO, Matrix
from labelspec_reference.number_systems import RATIONALS

_LEAST_WEIGHT = from_float(math.exp(-700))
"""A lighter weight is written as 0, so that no vector has a subnormal number."""


class AffinityInput(msgspec.Struct, frozen=True, omit_defaults=True):
    points: list[list[fmpq]]
    kernel: Literal["rbf", "knn"]
    gamma: fmpq | None = None
    k: int | None = None


class AffinityOutput(msgspec.Struct, frozen=True):
    W: list[list[fmpq]]


class Affinity(Op[AffinityInput, AffinityOutput, Matrix]):
    """The truth is the weights, or the squared distances where ties leave a choice among neighbours."""

    name = "affinity"
    input_type, output_type = AffinityInput, AffinityOutput
    default_cases = 700

    def _points(self, choices: Choices, n: int, kernel: str, limits: NumberLimits) -> Matrix:
        dimensions = choices.pick(choices.weighted({(1,): 5, (2,): 5, (3, 4): 3, (9, 17, 20): 1 if n < 30 else 0}))
        # A symmetric graph is sent only without ties, which a wide spread makes rare.
        spread = choices.pick((1, 2, 4, 9, 30) if self.claims.symmetrize == "none" else (9, 30, 100, 100))
        points = [[fmpq(choices.between(-spread, spread)) for _ in range(dimensions)] for _ in range(n)]
        if choices.chance(0.1) and (kernel == "rbf" or not self.arithmetic.is_binary32):
            whole = numbers.word(choices, self.arithmetic if self.arithmetic.exact else BINARY32)
            points = [[fmpq(whole() * choices.between(-1, 1)) for _ in point] for point in points]
        elif choices.chance(0.35):
            if kernel == "knn" and not self.arithmetic.exact:
                # Near ties, at the finest that squared distances can still hold.
                stretch = 2 ** max(0, (self.arithmetic.precision - 8 - (dimensions * spread**2).bit_length()) // 2)
                points = [[x * stretch + choices.between(-1, 1) for x in point] for point in points]
            else:
                fine = numbers.level(choices, limits) if choices.chance(0.5) else numbers.delicate(choices, limits)
                points = [[x * fine() for x in point] for point in points]
        if n > 1 and choices.chance(0.2):
            points[choices.below(n)] = list(choices.pick(points))
        return points

    def construct(self, choices: Choices, size: Size) -> list[Draft[AffinityInput]]:
        n = 1 if size is Size.SMALL and choices.chance(0.02) else min(choices.pick(size.value), 70)
        rbf = self.allows("rbf") and (not self.allows("knn") or choices.chance(0.5))
        limits = NumberLimits.of(choices, self.arithmetic, n)
        points = self._points(choices, n, "rbf" if rbf else "knn", limits)
        widest = int((max(abs(x) for point in points for x in point) or ONE).ceil())
        gamma = choices.pick((ONE, fmpq(1, 2), fmpq(10), fmpq(choices.between(1, 200), 20)))
        if choices.chance(0.7):
            # The weights then range from nearly 1 to nearly 0.
            flattest = choices.pick((-5, -5, -self.arithmetic.precision // 2 - 4))
            gamma *= TWO ** (choices.between(flattest, 3) - 2 * (widest.bit_length() - 1))
        bits = 300 if self.arithmetic.exact else min(self.arithmetic.precision - 2, limits.scale)
        room = bits - widest.bit_length()
        if choices.chance(0.25):
            offset = TWO ** numbers.exponent(choices, room) + choices.below(2)
            # In floats, knn has no room for distances between clusters that are far apart.
            share = 0.5 if choices.chance(0.4) and (rbf or self.arithmetic.exact) else 1
            points = [[x + offset for x in point] if choices.chance(share) else point for point in points]
        elif choices.chance(0.25):
            factor = TWO ** (numbers.exponent(choices, max(2, limits.scale // 2 - 8)) * choices.pick((1, -1)))
            points, gamma = numbers.times(points, factor), gamma / factor**2
        points = numbers.rounded(points, self.arithmetic)
        if rbf:
            return [Draft(AffinityInput(points, "rbf", gamma=self.arithmetic.rounded(gamma)))]
        return [Draft(AffinityInput(points, "knn", k=self._pick_k(choices, points)))]

    def _pick_k(self, choices: Choices, points: Matrix) -> int:
        most = max(1, len(points) if self.allows("every-neighbour") else len(points) - 1)
        k = min(most, choices.pick((1, 2, 3, choices.between(1, most), choices.between(1, most))))
        if self.claims.symmetrize == "none":
            return k
        rows = kernels.candidates_for_neighbours(kernels.squared_distances(points, points), self.claims)
        return min(unambiguous_counts(rows, most), key=lambda count: abs(count - k))

    def trait_tests(self) -> TraitTests[AffinityInput]:
        return KERNEL_TRAIT_TESTS

    def validate(self, given: AffinityInput) -> None:
        kernels.check_kernel(given.points, kernels.kernel_of(given.kernel, given.gamma, given.k))

    def answer(self, given: AffinityInput) -> AffinityOutput:
        """Arb's exponential, unlike the C library's, is the same on every machine."""
        distances, kernel = (
            kernels.squared_distances(given.points, given.points),
            kernels.kernel_of(given.kernel, given.gamma, given.k),
        )
        with computing_in(self.arithmetic) as system:
            W = kernels.graph_of(distances, kernel, self.claims, system if given.kernel == "rbf" else RATIONALS)
            return AffinityOutput([[w if w > _LEAST_WEIGHT else ZERO for w in row] for row in nearest_table(W)])

    def truth(self, given: AffinityInput) -> Matrix:
        if given.kernel == "rbf":
            return self.answer(given).W
        distances = kernels.squared_distances(given.points, given.points)
        if not self.arithmetic.exact:
            # Whole numbers of a common unit sum exactly in any order. Spare bits keep their square roots apart.
            step = reduce(fmpq.gcd, (x for point in moved_to_origin(given).points for x in point), ZERO)
            unit = fmpq(int(step.p) & -int(step.p), step.q)
            if max(map(max, distances)) > unit**2 * 2 ** (self.arithmetic.precision - 4):
                raise Inconclusive("rounding could reorder the squared distances")
        if self.claims.symmetrize == "none":
            return distances
        require_unambiguous(kernels.candidates_for_neighbours(distances, self.claims), given.k or 0)
        return self.answer(given).W

    def judge(self, given: AffinityInput, truth: Matrix, output: AffinityOutput, findings: Findings) -> None:
        n, W = len(given.points), output.W
        require_shape(W, "W", n, n)
        if given.kernel == "rbf":
            allowed = from_float(self.arithmetic.rbf_tolerance)
            wrong = [(i, j) for i in range(n) for j in range(n) if abs(W[i][j] - truth[i][j]) > allowed]
            for clause, on_diagonal in (("affinity.unit-diagonal", True), ("affinity.rbf", False)):
                places = ((i, j) for i, j in wrong if (i == j) == on_diagonal)
                findings.check(
                    clause, (f"W[{i}][{j}] is {self.show(W[i][j])}, not {self.show(truth[i][j])}" for i, j in places)
                )
            return
        if self.claims.symmetrize != "none":
            places = ((i, j) for i in range(n) for j in range(n) if W[i][j] != truth[i][j])
            details = (f"W[{i}][{j}] is {self.show(W[i][j])}, not {self.show(truth[i][j])}" for i, j in places)
            findings.check("affinity.symmetrized", details)
            return
        uneven = (i for i, row in enumerate(W) if row.count(ONE) != given.k or row.count(ZERO) != n - row.count(ONE))
        findings.check("affinity.degree", (f"row {i} is not {given.k} ones among zeros" for i in uneven))
        findings.check("affinity.nearest", self._passed_over(W, truth))

    def _passed_over(self, W: Matrix, distances: Matrix) -> Iterator[str]:
        for i, (row, distance) in enumerate(zip(W, distances, strict=True)):
            taken = max((j for j, weight in enumerate(row) if weight), key=distance.__getitem__, default=None)
            others = (j for j, weight in enumerate(row) if not weight and (j != i or self.claims.itself))
            left = min(others, key=distance.__getitem__, default=None)
            if row[i] and not self.claims.itself:
                yield f"row {i} takes the point itself"
            if taken is not None and left is not None and distance[left] < distance[taken]:
                yield (
                    f"row {i} takes point {taken}, at squared distance {self.show(distance[taken])}, "
                    f"and leaves point {left}, at {self.show(distance[left])}"
                )

    def leeway(self, given: AffinityInput, truth: Matrix) -> Leeway:
        if given.kernel == "rbf":
            return Leeway({"W": from_float(self.arithmetic.rbf_tolerance)})
        tied: dict[Place, list[Any] | None] = {}
        for i, distances in enumerate(truth) if self.claims.symmetrize == "none" else ():
            others = [j for j in range(len(distances)) if j != i or self.claims.itself]
            last = sorted(distances[j] for j in others)[(given.k or 1) - 1]
            if sum(distances[j] <= last for j in others) > (given.k or 1):
                tied |= {("W", i, j): [0, 1] for j in others if distances[j] == last}
        return Leeway(alternatives=tied)

    def likely_cause(
        self, given: AffinityInput, truth: Matrix, output: AffinityOutput, ask: Ask[AffinityInput, AffinityOutput]
    ) -> str | None:
        centred = moved_to_origin(given)
        if centred != given and (moved := ask(centred)) and self.accepts(centred, truth, moved):
            return "right once the points are moved to the origin: ‖x‖² − 2x·y + ‖y‖² cancels, so subtract first"
        return precision_hint(output.W, truth, self.arithmetic) if given.kernel == "rbf" else None

    def size(self, given: AffinityInput) -> int:
        return len(given.points)

    def reductions(self) -> Sequence[Reduction[AffinityInput]]:
        return [smaller_point_sets, simpler_field("k"), simpler_field("gamma"), simpler_table("points")]


OP = Affinity
