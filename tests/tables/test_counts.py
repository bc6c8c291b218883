"""The formulas against the meter, and against sums that count the recurrences term by term."""

import pytest
import sympy
from flint import fmpq

from labelspec_reference import graph, inputs, solve
from labelspec_reference.arithmetic import BINARY64, EXACT
from labelspec_reference.factorization import factor
from labelspec_reference.meter import Meter
from labelspec_reference.solver import norm, residual_vector, right_hand_side
from labelspec_reference.substitution import backward, forward
from labelspec_tables import PHASES
from labelspec_tables.counts import READINGS, formula, operations, symbols
from tests.support import complete_graph, path_graph

SIZES = [(1, 1), (2, 1), (3, 2), (5, 3), (7, 1)]


def spent_by_phase(u, b, counting, arithmetic):
    L = graph.laplacian_of(arithmetic.matrix(inputs.matrix(complete_graph(u + b), "W")))
    M, L_UB = graph.block(L, range(u), range(u)), graph.block(L, range(u), range(u, u + b))
    meters = {phase: Meter(arithmetic, counting) for phase in PHASES}
    right = right_hand_side(L_UB, [arithmetic.from_rational(fmpq(i + 1)) for i in range(b)], meters["right-hand-side"])
    R = factor(M, meters["factorization"])
    z = backward(R, forward(R, right, meters["forward"]), meters["backward"])
    meters["norm"].is_within(norm(residual_vector(M, z, right, meters["residual"]), meters["norm"]), 1)
    return {phase: meter.spent for phase, meter in meters.items()}


@pytest.mark.parametrize("arithmetic", [EXACT, BINARY64], ids=["exact", "binary64"])
@pytest.mark.parametrize("counting", READINGS)
def test_formulas_equal_the_meter_in_every_phase(counting, arithmetic):
    for u, b in SIZES:
        assert spent_by_phase(u, b, counting, arithmetic) == {p: operations(u, b, counting, p) for p in PHASES}


@pytest.mark.parametrize("counting", READINGS)
def test_a_cap_of_n_is_enough_for_each_column_and_one_less_is_not(counting):
    for u, b in SIZES:
        problem, needed = ((path_graph(*[1] * (u + b - 1)), range(b), [[1, 2, 3]] * b), operations(u, b, counting))
        assert solve(*problem, cap=needed, counting=counting).status == "residual-passed"
        assert solve(*problem, cap=needed - 1, counting=counting).status == "budget-exhausted"


def test_formulas_equal_the_symbolic_sums():
    u, b, sigma, eta, phi = symbols().values()
    j = sympy.Symbol("j", integer=True)

    def dot(terms):
        return terms + (terms - 1 + sigma)

    # Index 0 subtracts an empty sum; index j ≥ 1 subtracts one of j terms. Then comes a root or a division.
    substitution = (eta + 1) + sympy.summation(dot(j) + 2, (j, 1, u - 1))
    sums = {
        "right-hand-side": u * (dot(b) + 1),
        "factorization": u * (eta + 1) + sympy.summation((u - j) * (dot(j) + 2), (j, 1, u - 1)) + u,
        "forward": substitution,
        "backward": substitution,
        "residual": u * (dot(u) + 1),
        "norm": dot(u) + 1 + phi,
    }
    assert {phase: sympy.expand(formula(phase) - total) for phase, total in sums.items()} == dict.fromkeys(PHASES, 0)


def test_known_totals():
    assert [operations(u, b) for u, b in SIZES[:4]] == [14, 36, 77, 208]
    assert sorted(operations(2, 1, counting) - 31 for counting in READINGS) == [0, 1, 4, 5, 8, 9, 12, 13]
