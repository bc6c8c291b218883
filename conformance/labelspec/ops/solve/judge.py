"""The judge of `solve`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq
from msgspec.structs import replace

from labelspec.arithmetic.notation import show
from labelspec.arithmetic.reals import NonFinite, Number, WireArithmetic, finite, rational
from labelspec.judging.admission import Inconclusive, require_moderate
from labelspec.judging.bits import bit_differences
from labelspec.judging.expectation import Expectation
from labelspec.judging.findings import RANK, Findings, require_length
from labelspec.judging.leeway import Leeway
from labelspec.judging.oracle import Extension, extend
from labelspec.judging.properties import Scores, is_positive_definite
from labelspec.judging.statuses import first_in_precedence, payload_problems, statuses_of
from labelspec.ops.claims import Claims
from labelspec.ops.solve.types import SolveInput, SolveOutput, as_output, run_reference, scores_of
from labelspec_reference import graph
from labelspec_reference.inputs import ZERO, Matrix
from labelspec_reference.surd import signed_square
from labelspec_tables import Regime

_STATUSES = statuses_of("solve")
_SOLVED = ("residual-passed", "residual-failure")


@dataclass(frozen=True, slots=True)
class Truth:
    status: str
    applicable: list[str]
    """Of the statuses whose conditions hold, the first in precedence is right."""
    reason: str
    components: list[list[int]]
    extension: Extension | None = None
    literal: SolveOutput | None = None
    met_nan: bool = False


@dataclass(frozen=True)
class Judge:
    arithmetic: WireArithmetic
    claims: Claims
    regime: Regime

    def show(self, number: Number) -> str:
        return show(number, self.arithmetic)

    def truth(self, given: SolveInput) -> Truth:
        needed, loose = given.needed(self.claims.counting), graph.unanchored(given.W, given.labeled)
        conditions = {
            "invalid-input": graph.defect(given.W),
            "unanchored-component": loose and f"the component {loose[0]} has no labeled vertex",
            "no-unlabeled-vertices": not needed and "every vertex is labeled",
            "budget-exhausted": given.cap < needed and f"a column costs {needed} and the cap is {given.cap}",
        }
        reasons = {status: str(reason) for status, reason in conditions.items() if reason}
        status = first_in_precedence([*reasons, "residual-passed"])
        reason = reasons.get(status, f"W is valid and anchored, a column costs {needed} and the cap is {given.cap}")
        if status not in ("budget-exhausted", "residual-passed"):
            return Truth(status, list(reasons), reason, loose)
        if self.claims.literal:
            solution = run_reference(given, self.claims)
            whole = (
                solution
                if solution.status != "budget-exhausted"
                else run_reference(replace(given, cap=needed), self.claims)
            )
            if whole.pivot is not None:
                reason = f"operation {whole.operations} tests the pivot {whole.pivot!r}, and the cap is {given.cap}"
            met_nan = any(math.isnan(x) for x in (*solution.residuals, whole.pivot or 0))
            return Truth(
                solution.status, [], reason, [], self._if_conclusive(given), as_output(given, solution), met_nan
            )
        if self.arithmetic.exact and status == "budget-exhausted":
            return Truth(status, [], reason, [])
        return Truth(status, [], reason, [], extend(given.W, given.labeled, given.Y, self.arithmetic))

    def _if_conclusive(self, given: SolveInput) -> Extension | None:
        """A literal solver is a tolerant one too, so the proved properties hold for it wherever that bound does."""
        with suppress(Inconclusive):
            require_moderate(given, self.arithmetic)
            return extend(given.W, given.labeled, given.Y, self.arithmetic)
        return None

    def judge(self, given: SolveInput, truth: Truth, output: SolveOutput, findings: Findings) -> None:
        if truth.met_nan:
            detail = f"overflow makes a NaN here, which should give {truth.status}"
            findings.require("literal.nan", output.status == truth.status, detail)
            return
        status = _STATUSES.get(output.status)
        legal = status is not None and self.regime in status.reachable
        findings.require("solve.status", legal, f"{output.status[:60]!r} is no status of a {self.regime} solver")
        if status is None or not self._check_status(given, truth, output, findings):
            return
        findings.check("solve.payload", payload_problems(output, status))
        if output.status == "unanchored-component":
            observed = sorted(map(sorted, output.components or []))
            detail = f"the unanchored components are {truth.components}"
            findings.require("solve.components", observed == truth.components, detail)
        elif output.status == "no-unlabeled-vertices":
            findings.require("solve.no-unlabeled", output.Y == given.Y, "Y did not come back as given")
        elif output.status in _SOLVED and findings.check("solve.payload", self._miscounted(given, output)):
            self._check_columns(given, truth, output, findings)

    def _check_status(self, given: SolveInput, truth: Truth, output: SolveOutput, findings: Findings) -> bool:
        """Which of the two statuses of a finished solve is right depends on the candidate's own residuals."""
        right = output.status == truth.status or (output.status in _SOLVED and truth.status in _SOLVED)
        detail = f"the status is {output.status}, not {truth.status}: {truth.reason}"
        clauses = [_STATUSES[name].clause for name in (truth.status, output.status)]
        findings.require(min(clauses, key=RANK.__getitem__), right, detail)
        if len(truth.applicable) > 1:
            findings.require("solve.precedence", right or output.status not in truth.applicable, detail)
        if right and truth.status in _SOLVED:
            findings.checked.add("solve.budget")
        tells = output.status in (*_SOLVED, "unanchored-component", "factorization-failure")
        rounding_may_decide = truth.literal and not truth.extension
        if tells and truth.status not in ("invalid-input", "no-unlabeled-vertices") and not rounding_may_decide:
            definite = is_positive_definite(given.W, given.unlabeled)
            detail = f"L_UU is {'positive definite' if definite else 'singular'}, yet the status is {output.status}"
            findings.require("property.positive-definite", definite == (output.status in _SOLVED), detail)
        return right

    def _miscounted(self, given: SolveInput, output: SolveOutput) -> Iterator[str]:
        count, total = len(output.columns or []), len(given.Y[0])
        if not 1 <= count <= total or (output.status == "residual-passed" and count < total):
            yield f"{output.status} comes with {count} of {total} columns"
        if len(output.residuals or []) != count:
            yield f"{count} columns come with {len(output.residuals or [])} residuals"

    def _at_odds_with_residuals(self, given: SolveInput, output: SolveOutput) -> Iterator[str]:
        residuals = output.residuals or []
        for c, rho in enumerate(residuals):
            within = not isinstance(rho, NonFinite) and signed_square(rho) <= given.tolerance**2
            failed = output.status == "residual-failure" and c == len(residuals) - 1
            if within == failed:
                yield (
                    f"column {c} {'fails' if failed else 'passes'} with the residual {self.show(rho)} "
                    f"and the tolerance {self.show(given.tolerance)}"
                )

    def _check_columns(self, given: SolveInput, truth: Truth, output: SolveOutput, findings: Findings) -> None:
        columns, residuals = output.columns or [], output.residuals or []
        for c, column in enumerate(columns):
            require_length(column, f"columns[{c}]", len(given.unlabeled))
        findings.check("solve.residual-test", self._at_odds_with_residuals(given, output))
        if truth.literal:
            for c, (column, right) in enumerate(zip(columns, truth.literal.columns or [], strict=False)):
                findings.check("literal.bits", bit_differences(f"columns[{c}]", column, right))
            findings.check("literal.bits", bit_differences("residuals", residuals, truth.literal.residuals or []))
        if truth.extension:
            scores = self.scores(given, truth.extension, columns)
            scores.check_harmonic(findings)
            if truth.literal:
                return
            expected = Expectation.by_column(truth.extension.scores, scores.slack, self.arithmetic)
            findings.check("property.unique", expected.differences(scores.f, scores.free))
            findings.check("solve.residual", self._implausible(scores, residuals))

    def scores(self, given: SolveInput, extension: Extension, columns: list[list[Number]]) -> Scores:
        f = scores_of(given, [list(map(rational, column)) for column in columns])
        Y = [f[vertex] for vertex in given.labeled]
        return Scores(given.W, Y, given.unlabeled, f, extension.slack[: len(columns)], self.show)

    def leeway(self, given: SolveInput, truth: Truth) -> Leeway:
        if self.regime != "tolerant" or not truth.extension or truth.status not in _SOLVED:
            return Leeway()
        slack, rounding = truth.extension.slack, self.arithmetic.rounding(len(given.W))
        weight = 2 * sum((sum(given.W[u], ZERO) for u in given.unlabeled), ZERO)
        sizes = (max(map(abs, column)) for column in zip(*given.Y, strict=True))
        residuals = [weight * (error + rounding * (size + error)) for error, size in zip(slack, sizes, strict=True)]
        if max(residuals) > given.tolerance:
            # The candidate's own rounding then decides whether a column passes, and so how many it returns.
            return Leeway(alternatives={("status",): list(_SOLVED), ("columns",): None, ("residuals",): None})
        return Leeway({"columns": list(slack), "residuals": residuals})

    def _rounding_in_residual(self, scores: Scores, L: Matrix, c: int) -> fmpq:
        """Computing Mz − b may lose 8·n·eps of the magnitudes of its terms."""
        terms = (abs(entry * row[c]) for u in scores.free for entry, row in zip(L[u], scores.f, strict=True) if entry)
        return self.arithmetic.rounding(len(scores.f)) * sum(terms, ZERO)

    def _implausible(self, scores: Scores, residuals: list[Number]) -> Iterator[str]:
        L = [] if self.arithmetic.exact else scores.L.tolist()
        for c, rho in enumerate(residuals):
            squared = sum((scores.flow[u][c] ** 2 for u in scores.free), ZERO)
            if self.arithmetic.exact:
                plausible = signed_square(finite(rho)) == squared
            else:
                norm, allowed = rational(rho), self._rounding_in_residual(scores, L, c)
                plausible = norm >= 0 and signed_square(norm - allowed) <= squared <= (norm + allowed) ** 2
            if not plausible:
                yield f"column {c} comes with the residual {self.show(rho)}, but ‖Mz − b‖² is {self.show(squared)}"
