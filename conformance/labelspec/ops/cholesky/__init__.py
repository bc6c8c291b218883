"""`cholesky`: the lower factor of a symmetric positive definite matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations_with_replacement
from typing import TypeAlias

import msgspec
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from labelspec.arithmetic.notation import roughly
from labelspec.arithmetic.reals import Misshapen, NonFinite, Number, as_number, finite, rational
from labelspec.arithmetic.reals import WireArithmetic as WireArithmetic
from labelspec.generation import numbers
from labelspec.generation.choices import Choices, Size
from labelspec.generation.graphs import connected_edges as connected_edges
from labelspec.generation.graphs import labeled_graph as labeled_graph
from labelspec.generation.graphs import renumbered
from labelspec.generation.numbers import TWO, NumberLimits
from labelspec.generation.reductions import simpler_table, subsets
from labelspec.judging.admission import Inconclusive
from labelspec.judging.bits import bit_differences, bits_hint
from labelspec.judging.comparison import precision_hint
from labelspec.judging.findings import Findings, require_shape
from labelspec.judging.forward_errors import factor_errors
from labelspec.judging.leeway import Leeway
from labelspec.judging.oracle import magnitude as magnitude
from labelspec.ops.base import Ask, Draft, Op, Reduction, Relation, TraitTests
from labelspec.ops.cholesky.definiteness import factor_by_minors, is_clearly_indefinite, is_definite
from labelspec.ops.cholesky.strategy import definite_in_floats, definite_matrix, made_indefinite, scaled
from labelspec_reference import graph as graph
from labelspec_reference.arithmetic import BINARY64, EXACT
from labelspec_reference.factorization import PivotNotPositive, check_symmetric, factor
from labelspec_reference.inputs import ONE, Matrix, require
from labelspec_reference.inputs import ZERO as ZERO
from labelspec_reference.meter import Meter
from labelspec_reference.surd import Surd, signed_square

Factor: TypeAlias = list[list[Number]]

_LEAST_SIZE_FOR_MINORS = 20


class CholeskyInput(msgspec.Struct, frozen=True):
    M: list[list[fmpq]]


class CholeskyOutput(msgspec.Struct, frozen=True):
    R: list[list[Number]] | None


def _squares(R: Factor) -> Matrix:
    return [[signed_square(finite(entry)) for entry in row] for row in R]


def _relative(choices: Choices, M: Matrix) -> Draft[CholeskyInput]:
    if len(M) > 1 and choices.chance(0.4):
        leading = list(range(choices.between(1, len(M) - 1)))
        return Draft(CholeskyInput(renumbered(M, leading)), Relation("relation.leading-block", indices=leading))
    D = [fmpq(choices.between(1, 9), choices.between(1, 4)) for _ in M]
    return Draft(CholeskyInput(scaled(M, D)), Relation("relation.diagonal-scaling", factors=D))


def _smaller_matrices(given: CholeskyInput) -> Iterator[CholeskyInput]:
    M = given.M
    yield from (CholeskyInput(renumbered(M, keep)) for keep in subsets(len(M)))
    if len(M) > 1 and M[0][0]:
        yield CholeskyInput([[x - row[0] * M[0][j] / M[0][0] for j, x in enumerate(row)][1:] for row in M[1:]])


class Cholesky(Op[CholeskyInput, CholeskyOutput, Factor | None]):
    name = "cholesky"
    input_type, output_type = CholeskyInput, CholeskyOutput
    default_cases = 800

    def construct(self, choices: Choices, size: Size) -> list[Draft[CholeskyInput]]:
        n = min(choices.pick(size.value), 36 if self.arithmetic.exact else 66)
        n = 1 if size is Size.SMALL and choices.chance(0.04) else n
        # Each entry of an exact factor is printed squared, and a product squares its inputs again.
        widest = NumberLimits.of(choices, self.arithmetic, 2 * n, literal=self.literal)
        limits = (
            replace(widest, contrast=min(widest.contrast, 40))
            if self.literal
            else widest.for_system(n if n > 8 else min(8, 2 * n + 1))
        )
        M = definite_matrix(choices, n, limits)
        if choices.chance(0.2) and not limits.theme:
            most = numbers.exponent(choices, max(2, min(limits.scale // 4, 2400 // n)))
            M = scaled(M, [TWO ** choices.between(-most, most) for _ in M])
        M = numbers.finished(choices, M, widest)
        if not self.arithmetic.exact:
            M = definite_in_floats(M, self.arithmetic)
        if self.allows("indefinite") and choices.chance(0.35):
            return [
                Draft(
                    CholeskyInput(
                        numbers.rounded(made_indefinite(choices, M, exact=self.arithmetic.exact), self.arithmetic)
                    )
                )
            ]
        drafts = [Draft(CholeskyInput(M))]
        if self.arithmetic.exact and size is Size.SMALL and choices.chance(0.25):
            drafts.append(_relative(choices, M))
        return drafts

    def relation_holds(
        self,
        relation: Relation,
        first: tuple[CholeskyInput, CholeskyOutput],
        second: tuple[CholeskyInput, CholeskyOutput],
    ) -> bool:
        before, after = _squares(first[1].R or []), _squares(second[1].R or [])
        if not (before and after):
            return False
        if relation.clause == "relation.leading-block":
            return renumbered(before, relation.indices) == after
        return [[d * d * x for x in row] for d, row in zip(relation.factors, before, strict=True)] == after

    def validate(self, given: CholeskyInput) -> None:
        check_symmetric(given.M)

    def trait_tests(self) -> TraitTests[CholeskyInput]:
        return {"indefinite": lambda given: not is_definite(given.M)}

    def answer(self, given: CholeskyInput) -> CholeskyOutput:
        if is_definite(given.M):
            return CholeskyOutput(self._factor(given))
        require(self.allows("indefinite"), "M is not positive definite")
        return CholeskyOutput(None)

    def _factor(self, given: CholeskyInput) -> Factor:
        arithmetic = EXACT if self.arithmetic.exact else BINARY64
        return [list(map(as_number, row)) for row in factor(arithmetic.matrix(given.M), Meter(arithmetic))]

    def truth(self, given: CholeskyInput) -> Factor | None:
        if self.allows("indefinite") and not is_definite(given.M):
            if not (self.arithmetic.exact or is_clearly_indefinite(given.M)):
                raise Inconclusive("M is too close to a positive definite matrix")
            return None
        if self.arithmetic.exact and len(given.M) >= _LEAST_SIZE_FOR_MINORS:
            return factor_by_minors(given.M)
        try:
            R = self._factor(given)
        except PivotNotPositive:
            raise Inconclusive("a pivot fails by rounding") from None
        if any(isinstance(entry, NonFinite) for row in R for entry in row):
            raise Inconclusive("the recurrence overflows")
        if self.regime == "tolerant":
            self._require_safe_pivots(given.M)
        return R

    def _require_safe_pivots(self, M: Matrix) -> None:
        """No pivot fails if M, scaled to a unit diagonal, has no eigenvalue near n²·eps (Demmel)."""
        n = len(M)
        with ctx.workprec(256):
            inverse = arb_mat(fmpq_mat(M)).inv(nonstop=True)
            trace = sum(arb(M[i][i]) * inverse[i, i] for i in range(n))
        if not arb(self.arithmetic.rounding(n) * (n + 1)) * trace < 1:
            raise Inconclusive("a pivot could fail by rounding")

    def judge(self, given: CholeskyInput, truth: Factor | None, output: CholeskyOutput, findings: Findings) -> None:
        n, R = len(given.M), output.R
        if self.allows("indefinite"):
            detail = (
                "M is positive definite, and R is null"
                if R is None
                else "M is not positive definite, and R is not null"
            )
            findings.require("cholesky.indefinite", (R is None) == (truth is None), detail)
        elif R is None:
            raise Misshapen("R is null")
        if R is None or truth is None:
            return
        require_shape(R, "R", n, n)
        squares = _squares(R)
        above = (f"R[{i}][{j}] is {self.show(R[i][j])}" for i in range(n) for j in range(i + 1, n) if squares[i][j])
        lower = findings.check("cholesky.triangular", above)
        signs = (f"R[{i}][{i}] is {self.show(R[i][i])}" for i in range(n) if squares[i][i] <= 0)
        positive = findings.check("property.positive-diagonal", signs)
        if self.literal:
            for i in range(n):
                findings.check("literal.bits", bit_differences(f"R[{i}]", R[i], truth[i]))
        elif not self.arithmetic.exact:
            findings.check("property.product", self._rounded_product_differs(given.M, R))
        else:
            if lower and positive:
                findings.check("property.product", self._exact_product_differs(given.M, squares))
            right = _squares(truth)
            wrong = ((i, j) for j in range(n) for i in range(n) if squares[i][j] != right[i][j])
            details = (f"R[{i}][{j}] is {self.show(R[i][j])}, not {self.show(truth[i][j])}" for i, j in wrong)
            findings.check("cholesky.recurrence", details)

    def _exact_product_differs(self, M: Matrix, squares: Matrix) -> Iterator[str]:
        """R Rᵀ is L D Lᵀ, where D holds the diagonal's squares and L, which must be rational, the ratios to it."""
        n = len(M)
        L, D = fmpq_mat(n, n), fmpq_mat(n, n)
        for j, i in combinations_with_replacement(range(n), 2):
            D[j, j] = squares[j][j]
            if squares[i][j]:
                ratio = Surd(ONE if squares[i][j] > 0 else -ONE, abs(squares[i][j]) / squares[j][j]).simplified()
                if isinstance(ratio, Surd):
                    yield f"R[{i}][{j}]·R[{j}][{j}] is irrational, so R Rᵀ cannot be M"
                    return
                L[i, j] = ratio
        product = (L * D * L.transpose()).tolist()
        for j, i in combinations_with_replacement(range(n), 2):
            if product[i][j] != M[i][j]:
                yield f"R Rᵀ has {self.show(product[i][j])} at [{i}][{j}], where M has {self.show(M[i][j])}"

    def _rounded_product_differs(self, M: Matrix, factor: Factor) -> Iterator[str]:
        n, entries = len(M), [list(map(rational, row)) for row in factor]
        R, absolute = fmpq_mat(entries), fmpq_mat([list(map(abs, row)) for row in entries])
        product = (R * R.transpose()).tolist()
        allowed = (absolute * absolute.transpose() * self.arithmetic.rounding(n)).tolist()
        underflow = n * self.arithmetic.least_normal * 2**self.arithmetic.widest_exponent
        for j, i in combinations_with_replacement(range(n), 2):
            if (error := abs(product[i][j] - M[i][j])) > allowed[i][j] + underflow:
                yield (
                    f"R Rᵀ has {self.show(product[i][j])} at [{i}][{j}], where M has {self.show(M[i][j])}: "
                    f"off by {roughly(error)} where {roughly(allowed[i][j])} is allowed"
                )

    def leeway(self, given: CholeskyInput, truth: Factor | None) -> Leeway:
        if self.regime != "tolerant" or truth is None:
            return Leeway()
        return Leeway({"R": factor_errors([list(map(rational, row)) for row in truth], self.arithmetic)})

    def likely_cause(
        self,
        given: CholeskyInput,
        truth: Factor | None,
        output: CholeskyOutput,
        ask: Ask[CholeskyInput, CholeskyOutput],
    ) -> str | None:
        if output.R is None or truth is None:
            return None
        observed, right = _squares(output.R), _squares(truth)
        if list(map(list, zip(*observed, strict=True))) != observed and not any(observed[-1][:-1]):
            return "returns the upper factor: transpose it"
        if self.arithmetic.exact:
            return precision_hint(observed, right, self.arithmetic)
        if self.literal:
            return bits_hint([*chain(*output.R)], [*chain(*truth)])
        observed, right = ([list(map(rational, row)) for row in R] for R in (output.R, truth))
        return precision_hint(observed, right, self.arithmetic)

    def size(self, given: CholeskyInput) -> int:
        return len(given.M)

    def reductions(self) -> Sequence[Reduction[CholeskyInput]]:
        return [_smaller_matrices, simpler_table("M", mirrored=True)]


OP = Cholesky
