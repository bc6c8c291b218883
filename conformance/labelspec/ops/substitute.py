"""`substitute`: forward, then backward substitution."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec
from flint import fmpq, fmpq_mat

from labelspec.arithmetic.reals import Misshapen, NotFinite, RealOrRow, as_number, rational
from labelspec.generation import numbers
from labelspec.generation.choices import Choices, Size
from labelspec.generation.graphs import connected_edges, renumbered
from labelspec.generation.numbers import NumberLimits
from labelspec.generation.reductions import simpler_field, simpler_table, subsets
from labelspec.judging.admission import Inconclusive
from labelspec.judging.bits import bit_differences, bits_hint
from labelspec.judging.comparison import precision_hint
from labelspec.judging.findings import Findings, require_length
from labelspec.judging.forward_errors import solution_errors
from labelspec.judging.leeway import Leeway
from labelspec.ops.base import Ask, Draft, Op, Reduction, TraitTests
from labelspec_reference.arithmetic import BINARY64, EXACT
from labelspec_reference.diffusion import transposed
from labelspec_reference.inputs import ONE, ZERO, Matrix, Vector, require, require_shape
from labelspec_reference.substitution import both_substitutions, check_triangular


class SubstituteInput(msgspec.Struct, frozen=True):
    R: list[list[fmpq]]
    b: list[RealOrRow]

    @property
    def has_columns(self) -> bool:
        return bool(self.b) and isinstance(self.b[0], list)

    def columns_of(self, field: list[Any]) -> Matrix:
        """Takes a field that has the shape of b."""
        return transposed(field) if self.has_columns else [field]


class SubstituteOutput(msgspec.Struct, frozen=True):
    v: list[RealOrRow]
    z: list[RealOrRow]


def _smaller_systems(given: SubstituteInput) -> Iterator[SubstituteInput]:
    for keep in subsets(len(given.b)):
        yield SubstituteInput(renumbered(given.R, keep), [given.b[i] for i in keep])


def _simpler_right_side(given: SubstituteInput) -> Iterator[SubstituteInput]:
    if given.has_columns:
        for keep in subsets(len(given.b[0])):
            yield SubstituteInput(given.R, [[row[c] for c in keep] for row in given.b])
    simpler: Reduction[SubstituteInput] = simpler_table("b") if given.has_columns else simpler_field("b")
    yield from simpler(given)


def _require_the_shape_of_b(given: SubstituteInput, values: list[Any], name: str) -> None:
    require_length(values, name, len(given.b))
    for i, entry in enumerate(values):
        if isinstance(entry, list) != given.has_columns:
            raise Misshapen(f"{name}[{i}] must be a {'list' if given.has_columns else 'number'}, as b[{i}] is")
        if given.has_columns:
            require_length(entry, f"{name}[{i}]", len(given.b[0]))


class Substitute(Op[SubstituteInput, SubstituteOutput, SubstituteOutput]):
    name = "substitute"
    input_type, output_type = SubstituteInput, SubstituteOutput
    default_cases = 1000

    def construct(self, choices: Choices, size: Size) -> list[Draft[SubstituteInput]]:
        n = 1 if size is Size.SMALL and choices.chance(0.04) else min(choices.pick(size.value), 70)
        # Two substitutions in a row grow exact numbers as one system of twice the size does.
        limits = NumberLimits.of(choices, self.arithmetic, 2 * n, literal=self.literal).for_system(
            n if n > 8 else min(8, 2 * n + 1)
        )
        gentle = size is not Size.SMALL or n > 5
        family = numbers.level if gentle else numbers.positive
        entry, diagonal, unit = family(choices, limits), family(choices, limits), choices.chance(0.15)
        R, negatives = numbers.zeros(n, n), choices.pick((0, 0.5, 0.5, 1))
        for j, i in connected_edges(choices, n):
            R[i][j] = ZERO if choices.chance(0.05) else -entry() if choices.chance(negatives) else entry()
        for i in range(n):
            # A long chain of divisions by small numbers would overflow.
            R[i][i] = (ONE if unit else diagonal()) + (
                sum(map(abs, R[i]), ZERO) if n > 8 and not self.arithmetic.exact else 0
            )
        many = self.allows("many-columns") and choices.chance(0.6)
        count = choices.pick((2, 1, 3, n, 5, 17 if n <= 8 else 2)) if many else 1
        columns = [self._right_side(choices, R, limits, may_cancel=not gentle) for _ in range(count)]
        return [
            Draft(SubstituteInput(numbers.finished(choices, R, limits), transposed(columns) if many else columns[0]))
        ]

    def _right_side(self, choices: Choices, R: Matrix, limits: NumberLimits, *, may_cancel: bool) -> Vector:
        value = numbers.signed(choices, limits)
        b = [value() for _ in R]
        if may_cancel and choices.chance(0.3):
            # It is built from a solution with tiny entries, whose subtractions then nearly cancel.
            x = fmpq_mat([[y * numbers.tiny_gap(choices, limits) if choices.chance(0.4) else y] for y in b])
            b = (fmpq_mat(R) * (fmpq_mat(R).transpose() * x if choices.chance(0.5) else x)).entries()
        return numbers.finished(choices, [b], limits)[0]

    def trait_tests(self) -> TraitTests[SubstituteInput]:
        return {"many-columns": lambda given: given.has_columns}

    def validate(self, given: SubstituteInput) -> None:
        require(all(isinstance(entry, list) == given.has_columns for entry in given.b), "b mixes numbers and rows")
        if given.has_columns:
            require(given.b[0], "b has no column")
            require_shape(given.b, "b", len(given.b), len(given.b[0]))
        check_triangular(given.R, given.columns_of(given.b)[0])

    def answer(self, given: SubstituteInput) -> SubstituteOutput:
        solved = [
            both_substitutions(given.R, b, BINARY64 if self.literal else EXACT) for b in given.columns_of(given.b)
        ]
        v, z = (
            [[rational(as_number(x)) for x in column] for column in columns] for columns in zip(*solved, strict=True)
        )
        return SubstituteOutput(transposed(v), transposed(z)) if given.has_columns else SubstituteOutput(v[0], z[0])

    def truth(self, given: SubstituteInput) -> SubstituteOutput:
        if self.regime == "tolerant":
            # With every term adding up, the solution bounds each intermediate of any order of summation.
            R = [[abs(x) if i == j else -abs(x) for j, x in enumerate(row)] for i, row in enumerate(given.R)]
            greatest = [max(map(abs, row)) for row in transposed(given.columns_of(given.b))]
            v, z = both_substitutions(R, greatest, BINARY64)
            if not all(x <= 2.0 ** (4 * self.arithmetic.widest_exponent) for x in v + z):
                raise Inconclusive("an intermediate could overflow")
        try:
            return self.answer(given)
        except NotFinite:
            raise Inconclusive("the substitution overflows") from None

    def judge(
        self, given: SubstituteInput, truth: SubstituteOutput, output: SubstituteOutput, findings: Findings
    ) -> None:
        _require_the_shape_of_b(given, output.v, "v")
        _require_the_shape_of_b(given, output.z, "z")
        columns = zip(*map(given.columns_of, (given.b, output.v, output.z, truth.v, truth.z)), strict=True)
        for c, (b, v, z, right_v, right_z) in enumerate(columns):
            which = f"[:, {c}]" if given.has_columns else ""
            if self.literal:
                findings.check("literal.bits", bit_differences(f"v{which}", v, right_v))
                findings.check("literal.bits", bit_differences(f"z{which}", z, right_z))
            else:
                findings.check("substitute.forward", self._unsolved(f"R v{which}", given.R, v, b))
                findings.check("substitute.backward", self._unsolved(f"Rᵀ z{which}", transposed(given.R), z, v))

    def _unsolved(self, name: str, A: Matrix, x: Vector, right: Vector) -> Iterator[str]:
        n = len(x)
        underflow = n * self.arithmetic.least_normal * 2**self.arithmetic.widest_exponent
        for i, row in enumerate(A):
            terms = [a * value for a, value in zip(row, x, strict=True) if a]
            total = sum(terms, ZERO)
            if (
                total != right[i]
                and abs(total - right[i]) > self.arithmetic.rounding(n) * sum(map(abs, terms), ZERO) + underflow
            ):
                yield f"entry {i} of {name} is {self.show(total)}, not {self.show(right[i])}"

    def leeway(self, given: SubstituteInput, truth: SubstituteOutput) -> Leeway:
        if self.regime != "tolerant":
            return Leeway()
        v, z = (transposed(given.columns_of(field)) for field in (truth.v, truth.z))
        of_v = solution_errors(given.R, v, None, self.arithmetic)
        of_z = solution_errors(transposed(given.R), z, of_v, self.arithmetic)
        if given.has_columns:
            return Leeway({"v": of_v, "z": of_z})
        return Leeway({"v": transposed(of_v)[0], "z": transposed(of_z)[0]})

    def likely_cause(
        self,
        given: SubstituteInput,
        truth: SubstituteOutput,
        output: SubstituteOutput,
        ask: Ask[SubstituteInput, SubstituteOutput],
    ) -> str | None:
        observed, right = (given.columns_of(found.v) + given.columns_of(found.z) for found in (output, truth))
        if self.literal:
            return bits_hint([*chain(*observed)], [*chain(*right)])
        return precision_hint(observed, right, self.arithmetic)

    def size(self, given: SubstituteInput) -> int:
        return len(given.b)

    def reductions(self) -> Sequence[Reduction[SubstituteInput]]:
        return [_smaller_systems, simpler_table("R"), _simpler_right_side]


OP = Substitute
