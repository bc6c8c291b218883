"""The certificate against the exact reference. `--hypothesis-profile long` runs these at length."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import labelspec
import labelspec_reference as reference
from labelspec.certify.proof.certificate import Witness, residual
from labelspec.certify.proof.resistance import Resistances
from labelspec.certify.proof.system import system_of
from labelspec.certify.readers.inputs import read_labeled_graph
from labelspec.certify.readers.options import ReadOptions
from labelspec.certify.truth import Truth
from tests.benchmarks.graphs import knn, some_labels, whole_weights


@st.composite
def graphs(draw):
    """Directed or not, with self-loops, and with weights anywhere from 1e-300 to 1e300."""
    n, span = draw(st.integers(3, 7)), draw(st.sampled_from([0, 2, 8, 20, 300]))
    centre = draw(st.integers(span - 300, 300 - span))
    weight = st.builds(
        lambda m, e: m * 10.0 ** (centre + e),
        st.sampled_from([1, 1, 2, 0.7]) | st.floats(0.1, 1),
        st.integers(-span, span),
    )
    W = np.array([[draw(weight) if i == j + 1 or draw(st.booleans()) else 0 for j in range(n)] for i in range(n)])
    if draw(st.booleans()):
        W = np.tril(W) + np.tril(W, -1).T
    labels = [0, *(draw(st.sampled_from([-1, -1, -1, 1, 2])) for _ in range(n - 2)), 1]
    truth = reference.propagate(W, labels, classes=max(labels) + 1)
    return W, labels, [[Fraction(x.p, x.q) for x in row] for row in truth.tolist()]


def system(W, labels):
    read = read_labeled_graph(W, labels, ReadOptions())
    return system_of(read)


def assert_holds(enclosure, system, truth):
    for (i, c), high in np.ndenumerate(enclosure.high):
        centre = Fraction(high) + (0 if enclosure.low is None else Fraction(enclosure.low[i, c]))
        assert abs(truth[system.order[i]][c] - centre) <= enclosure.radius[i]


def assert_enclosures_hold(W, labels, truth):
    enclosed = Truth(given := system(W, labels), print)
    for target in (1e-3, 1e-9, 1e-15, 1e-25):
        assert enclosed.tighten(target)
        assert_holds(enclosed.scores, given, truth)
        assert (enclosed.scores.radius <= target).all()


@given(graphs())
def test_every_enclosure_holds_the_truth(case):
    assert_enclosures_hold(*case)


@given(graphs(), st.booleans(), st.data())
def test_the_bound_holds_for_any_scores_and_any_witness(case, by_differences, data):
    W, labels, truth = case
    given = system(W, labels)
    if not given.unknowns:
        return
    noise = np.array([data.draw(st.sampled_from([0, 1e-16, -1e-9, 0.3])) for _ in range(given.unknowns)])
    z = np.array([float(truth[i][0]) for i in given.order[: given.unknowns]]) + noise
    with np.errstate(all="ignore"):
        v = np.linalg.pinv(np.nan_to_num(given.block().toarray() / given.degrees[:, None])) @ (1 + noise)
        inflow, error = residual(given, given.with_zero_boundary(v[:, None]), by_differences=by_differences)
        if witness := Witness.of(v, inflow[:, 0], error):
            values = np.concatenate([z[:, None], given.boundary[:, :1]])
            radius = witness.radius(witness.factor(*residual(given, values, by_differences=by_differences)))
            assert all(abs(truth[given.order[i]][0] - Fraction(z[i])) <= radius[i] for i in range(given.unknowns))


@given(graphs(), st.booleans(), st.data())
def test_the_bound_by_resistances_holds_for_any_scores(case, by_differences, data):
    W, labels, _ = case
    W = np.maximum(W, W.T)
    truth, given = reference.propagate(W, labels, classes=max(labels) + 1), system(W, labels)
    if not given.unknowns:
        return
    right = [Fraction(truth[i, 0].p, truth[i, 0].q) for i in given.order.tolist()]
    z = np.array([float(x) + data.draw(st.sampled_from([0, 0, 1e-16, -1e-9, 0.3])) for x in right])
    with np.errstate(all="ignore"):
        total, error = residual(given, np.append(z, given.boundary[:, 0])[:, None], by_differences=by_differences)
    radius = Resistances(given).radius(abs(total[:, 0]) + error)
    assert max(abs(x - Fraction(score)) for x, score in zip(right, z, strict=True)) <= radius


def test_the_bound_by_resistances_is_met_on_a_chain():
    """A current of 1 from the far end raises it by the whole resistance, 1/2 + 4."""
    given = system(np.array([[0, 2, 0], [2, 0, 0.25], [0, 0.25, 0]]), [0, -1, -1])
    scale = given.arcs.data.max() / 2
    assert 4.5 <= Resistances(given).radius(scale * (given.order == 2)) < 4.5 + 1e-12


@given(graphs(), st.sampled_from([0, 1e-17, 1e-12, 1e-6, 2e-6, 0.4]), st.sampled_from([0, 1e-16, 1e-6]), st.data())
def test_verdicts_and_intervals_are_true(case, offset, tolerance, data):
    W, labels, truth = case
    scores = np.array(truth, dtype=float)
    scores[data.draw(st.integers(0, len(W) - 1)), data.draw(st.integers(0, 1))] += offset
    error = max(
        abs(Fraction(s) - t)
        for row, right in zip(scores.tolist(), truth, strict=True)
        for s, t in zip(row, right, strict=True)
    )
    result = labelspec.verify(W, labels, scores, tolerance=tolerance)
    low, high = result.error
    assert low <= error <= high
    # Only an error that differs from the tolerance by less than binary64 can express may stay undecided.
    if result.verdict != "error" or abs(error - Fraction(tolerance)) > 1e-300 + 1e-15 * tolerance:
        assert result.verdict == ("pass" if error <= tolerance else "fail")
    assert result.verdict != "fail" or high <= 1.01 * low or high < 1e-300
    assert result.verdict != "pass" or (result.properties.maximum_principle and result.properties.simplex_rows)
    wrong = sum(truth[i][scores[i].argmax()] < max(truth[i]) for i, label in enumerate(labels) if label < 0)
    assert result.labels.wrong <= wrong <= result.labels.wrong + result.labels.too_close


@given(graphs())
def test_solutions(case):
    W, labels, truth = case
    solution = labelspec.solve(W, labels)
    assert abs(np.array(truth) - np.vectorize(Fraction)(solution.scores)).max() <= solution.bound <= 1e-6
    assert labelspec.solve(W, labels, exact=True).scores.astype(str).tolist() == np.array(truth).astype(str).tolist()


@st.composite
def graphs_with_repeated_entries(draw):
    """Each weight comes with more entries at its place, which a sum in binary64 would round away."""
    W, labels, _ = draw(graphs())
    entries = [
        (i, j, W[i, j] * share)
        for i, j in zip(*np.nonzero(W), strict=True)
        for share in [1, *draw(st.lists(st.sampled_from([1, 0.3, 2.0**-53, 1e-20]), max_size=2))]
    ]
    totals = np.zeros(W.shape, dtype=object)
    for i, j, weight in entries:
        totals[i, j] += Fraction(weight)
    truth = reference.propagate(totals.tolist(), labels, classes=max(labels) + 1)
    rows, columns, weights = zip(*entries, strict=True)
    repeated = sparse.coo_array((weights, (rows, columns)), shape=W.shape)
    return repeated, labels, [[Fraction(x.p, x.q) for x in row] for row in truth.tolist()]


@given(graphs_with_repeated_entries())
def test_repeated_entries_count_with_their_exact_sum(case):
    W, labels, truth = case
    assert_enclosures_hold(W, labels, truth)
    assert labelspec.solve(W, labels, exact=True).scores.tolist() == truth


@pytest.mark.parametrize(("seed", "scale", "weak"), [(0, 1, 1), (1, 2**30, 2**30), (2, 2**36, 1), (3, 0.1, 0.1)])
def test_lifted_exact_solutions_equal_the_references(seed, scale, weak):
    """Two copies of a graph have different denominators. Weak anchors and long weights take the dense method."""
    W, labels = whole_weights(knn(70, seed=seed), seed=seed).toarray(), some_labels(140, 12, seed=seed)
    W = np.block([[W, 0 * W], [0 * W, W]])
    W *= np.where((labels >= 0) | (labels >= 0)[:, None], weak, scale)
    expected = reference.propagate(W, labels, classes=3)
    assert labelspec.solve(W, labels, exact=True).scores.astype(str).tolist() == np.array(expected).astype(str).tolist()
