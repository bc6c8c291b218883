"""The proved properties on the reference, checked with SymPy's own linear algebra."""

from fractions import Fraction
from itertools import combinations, product

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import labelspec_reference as reference
from labelspec_reference.graph import block, laplacian_of, unlabeled_vertices
from tests.support import graphs

VALUES = st.fractions(-5, 5, max_denominator=4)


def unlabeled_block(W, labeled):
    U = unlabeled_vertices(len(W), labeled)
    return reference.laplacian(W).extract(U, U)


@given(graphs(anchored=False))
def test_the_block_is_positive_definite_exactly_when_anchored(graph):
    W, labeled = graph
    status = reference.solve(W, labeled, [[1]] * len(labeled), cap=10**6).status
    assert status == ("residual-passed" if unlabeled_block(W, labeled).is_positive_definite else "unanchored-component")


@given(graphs())
def test_the_factor_is_lower_with_a_positive_diagonal_and_gives_the_matrix(graph):
    M = unlabeled_block(*graph)
    R = reference.cholesky(M)
    assert R.is_lower
    assert all(entry.is_positive for entry in R.diagonal())
    assert R * R.T == M


@given(graphs(), st.data())
def test_mean_value_maximum_principle_and_least_energy(graph, data):
    W, labeled = graph
    y, U = [data.draw(VALUES) for _ in labeled], unlabeled_vertices(len(W), labeled)
    f = reference.harmonic(W, labeled, [[value] for value in y])
    assert reference.solve(W, labeled, [[value] for value in y], cap=10**6).columns == [[f[u] for u in U]]
    for u in U:
        assert f[u] * sum(W[u]) == sum(w * f[j] for j, w in enumerate(W[u]))
        assert min(y) <= f[u] <= max(y)
    change = sympy.Matrix([data.draw(VALUES) if i in U else 0 for i in range(len(W))])
    assert (reference.energy(W, f + change) > reference.energy(W, f)) == any(change)


@given(graphs(), st.data())
def test_one_hot_labels_give_simplex_rows(graph, data):
    W, labeled = graph
    Y = [data.draw(st.permutations([1, 0, 0])) for _ in labeled]
    for row in reference.harmonic(W, labeled, Y).tolist():
        assert sum(row) == 1
        assert min(row) >= 0


@given(graphs(anchored=False), VALUES)
def test_any_constant_on_an_unanchored_component_has_the_least_energy(graph, constant):
    W, labeled = graph
    Y = [[i + 1] for i in labeled]
    f = reference.harmonic(W, labeled, Y, allow_unanchored=True)
    moved = f.copy()
    for vertex in sum(reference.solve(W, labeled, Y, cap=0).components[:1], []):  # noqa: RUF017
        moved[vertex] = constant
    assert reference.energy(W, moved) == reference.energy(W, f)


@given(
    st.lists(st.integers(1, 9), min_size=3, max_size=3), st.lists(st.integers(0, 9), min_size=8, max_size=8).filter(any)
)
def test_the_risk_bound_and_its_identity(weights, chances):
    mass, Q = [Fraction(w, sum(weights)) for w in weights], [Fraction(c, sum(chances)) for c in chances]
    every = list(product((0, 1), repeat=3))
    laws = {"mass": mass, "observed": [0], "star": 2, "h0": [1, 0, 0], "h1": [1, 0, 1]}
    greater = max(reference.risk(**laws, predictors=every, probabilities=Q))
    p = sum(chance for chance, g in zip(Q, every, strict=True) if g[2])
    elsewhere = sum(chance * (mass[0] * (1 - g[0]) + mass[1] * g[1]) for chance, g in zip(Q, every, strict=True))
    assert greater == elsewhere + mass[2] * max(p, 1 - p) >= mass[2] / 2
    assert reference.risk(**laws, predictors=[laws["h0"], laws["h1"]], probabilities=[0.5, 0.5]) == [mass[2] / 2] * 2


@pytest.mark.parametrize(("n", "b"), [(2, 1), (3, 1), (3, 2), (4, 1), (4, 2), (4, 3)])
def test_proof_for_every_small_graph_with_symbolic_weights(n, b):
    """A polynomial with positive coefficients is nonnegative, and is positive once any of its terms is."""
    weights = {pair: sympy.Symbol(f"w{pair[0]}{pair[1]}") for pair in combinations(range(n), 2)}
    W = [[weights.get((min(i, j), max(i, j)), sympy.Integer(0)) for j in range(n)] for i in range(n)]
    L, B, U = laplacian_of(W), range(b), range(b, n)
    M, L_UB = sympy.Matrix(block(L, U, U)), sympy.Matrix(block(L, U, B))

    def coefficients(expression):
        return sympy.Poly(expression, *weights.values()).coeffs()

    # The energy is a sum of squares, so M is semidefinite, and is definite when its determinant is not 0.
    f = sympy.Matrix(sympy.symbols(f"f:{n}"))
    assert (
        sympy.expand((f.T * sympy.Matrix(L) * f)[0] - sum(w * (f[i] - f[j]) ** 2 for (i, j), w in weights.items())) == 0
    )
    determinant = sympy.expand(M.det())
    for present in product((0, 1), repeat=len(weights)):
        support = dict(zip(weights.values(), present, strict=True))
        status = reference.solve(sympy.Matrix(W).subs(support), B, [[1]] * b, cap=0).status
        assert (determinant.subs(support) > 0) == (status != "unanchored-component")
    assert min(coefficients(determinant)) > 0
    # f_U = H y / det with H ≥ 0 and rows that sum to det: the maximum principle, and simplex rows.
    H = (-M.adjugate() * L_UB).expand()
    assert all(min(coefficients(entry)) > 0 for entry in H)
    assert all(sympy.expand(sum(row) - determinant) == 0 for row in H.tolist())
    assert (M * H + determinant * L_UB).expand().is_zero_matrix


def test_proof_of_the_risk_bound_with_symbols():
    A, q, p = sympy.symbols("A q p", nonnegative=True)
    under_first, under_second = A + q * p, A + q * (1 - p)
    assert sympy.expand((under_first + under_second) / 2 - q / 2).is_nonnegative
    assert sympy.solve([under_first - q / 2, under_second - q / 2], [A, p]) == {A: 0, p: sympy.Rational(1, 2)}
