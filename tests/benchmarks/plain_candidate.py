"""An exact `harmonic` in plain Python. Run as a script, it is the plain Hypothesis test of itself, for N examples."""

import sys
from fractions import Fraction

arithmetic = "exact"


def harmonic(W, labeled, Y):
    U = [i for i in range(len(W)) if i not in labeled]
    rows = [
        [sum(W[i]) if i == j else -W[i][j] for j in U]
        + [sum(W[i][b] * y for b, y in zip(labeled, column, strict=True)) for column in zip(*Y, strict=True)]
        for i in U
    ]
    for j in range(len(U)):
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for i, row in enumerate(rows):
            if i != j and row[j]:
                rows[i] = [x - row[j] * y for x, y in zip(row, rows[j], strict=True)]
    scores = dict(zip([*labeled, *U], [*Y, *(row[len(U) :] for row in rows)], strict=True))
    return {"scores": [scores[i] for i in range(len(W))]}


def plain_test(examples):
    import sympy
    from hypothesis import HealthCheck, given, settings
    from hypothesis import strategies as st

    @settings(
        max_examples=examples, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck)
    )
    @given(st.data())
    def test(data):
        n = data.draw(st.integers(3, 8))
        W = [[Fraction(0)] * n for _ in range(n)]
        for j in range(n):
            for i in range(j):
                W[i][j] = W[j][i] = data.draw(st.fractions(Fraction(j == i + 1, 10), 10, max_denominator=10))
        b = data.draw(st.integers(1, n - 1))
        Y = [[data.draw(st.fractions(-10, 10, max_denominator=10))] for _ in range(b)]
        L = sympy.diag(*map(sum, W)) - sympy.Matrix(W)
        assert sympy.Matrix(harmonic(W, list(range(b)), Y)["scores"][b:]) == L[b:, b:].LUsolve(
            -L[b:, :b] * sympy.Matrix(Y)
        )

    test()


if __name__ == "__main__":
    plain_test(int(sys.argv[1]))
