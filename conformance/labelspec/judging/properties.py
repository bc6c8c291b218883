"""The proved properties, checked on a candidate's own scores. Nothing here knows the right answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from flint import fmpq, fmpq_mat

from labelspec.arithmetic.notation import roughly
from labelspec.judging.findings import Findings
from labelspec_reference.inputs import ONE, ZERO, Matrix, Vector


def is_one_hot(Y: Matrix) -> bool:
    return len(Y[0]) >= 2 and all(row.count(ONE) == 1 and row.count(ZERO) == len(row) - 1 for row in Y)


def laplacian(W: Matrix) -> fmpq_mat:
    L = -fmpq_mat(W)
    for i, row in enumerate(W):
        L[i, i] = sum(row, ZERO) - row[i]
    return L


def is_positive_definite(W: Matrix, U: Sequence[int]) -> bool:
    """The block of a valid W is semidefinite, so its determinant decides."""
    L = laplacian(W)
    return bool(fmpq_mat([[L[i, j] for j in U] for i in U]).det())


@dataclass
class Scores:
    """A candidate's scores, with the given values in the labeled rows."""

    W: Matrix
    Y: Matrix
    free: list[int]
    """The unlabeled vertices that reach a label."""
    f: Matrix
    slack: Vector
    show: Callable[[fmpq], str]
    L: fmpq_mat = field(init=False)
    flow: Matrix = field(init=False)

    def __post_init__(self) -> None:
        self.L = laplacian(self.W)
        self.flow = (self.L * fmpq_mat(self.f)).tolist()

    def _outside_range(self) -> Iterator[str]:
        for c, slack in enumerate(self.slack):
            given = [row[c] for row in self.Y]
            low, high = min(given), max(given)
            for u in self.free:
                if (excess := max(low - self.f[u][c], self.f[u][c] - high)) > slack:
                    yield (
                        f"breaks the maximum principle at vertex {u}: its score in column {c} is "
                        f"{self.show(self.f[u][c])}, outside [{self.show(low)}, {self.show(high)}]"
                        + (f" by {roughly(excess)} where {roughly(slack)} is allowed" if slack else "")
                    )

    def off_simplex(self, *, zero_rows: bool = False) -> Iterator[str]:
        allowed = sum(self.slack, ZERO)
        for u in self.free:
            total = sum(self.f[u], ZERO)
            if any(x < -slack for x, slack in zip(self.f[u], self.slack, strict=True)):
                yield f"the row of vertex {u} has a negative score"
            elif abs(total - 1) > allowed and not (zero_rows and abs(total) <= allowed):
                yield f"the row of vertex {u} sums to {self.show(total)}, not 1"

    def _off_mean(self) -> Iterator[str]:
        for u in self.free:
            for c, flow in enumerate(self.flow[u]):
                if flow and abs(flow) > 2 * self.slack[c] * self.L[u, u]:
                    yield (
                        f"vertex {u} has {self.show(self.f[u][c])} in column {c}, but the weighted mean of its "
                        f"neighbours is {self.show(self.f[u][c] - flow / self.L[u, u])}"
                    )

    def _lower_energy(self) -> Iterator[str]:
        """The energy's slope along v is vᵀLf, which scores within the slack keep under slack·‖Lv‖₁."""
        for c, slack in enumerate(self.slack):
            gradient = {u: self.flow[u][c] for u in self.free}
            if not any(gradient.values()):
                continue
            for way, v in (("together", dict.fromkeys(self.free, ONE)), ("against the gradient", gradient)):
                Lv = (self.L * fmpq_mat([[v.get(i, ZERO)] for i in range(len(self.f))])).entries()
                slope = sum((v[u] * gradient[u] for u in self.free), ZERO)
                if abs(slope) > slack * sum((abs(Lv[u]) for u in self.free), ZERO):
                    gain = slope**2 / sum((v[u] * Lv[u] for u in self.free), ZERO) / 2
                    yield f"moving the unlabeled scores of column {c} {way} lowers the energy by {roughly(gain)}"

    def check_harmonic(self, findings: Findings, *, symmetric: bool = True) -> None:
        if not self.free:
            return
        findings.check("property.maximum-principle", self._outside_range())
        if is_one_hot(self.Y):
            findings.check("property.simplex", self.off_simplex())
        findings.check("property.mean-value", self._off_mean())
        if symmetric:
            findings.check("property.least-energy", self._lower_energy())
