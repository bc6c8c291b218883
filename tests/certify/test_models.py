"""`verify(model, y)` on scikit-learn's bundled data, with its default settings."""

import warnings
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
import pytest
from graphlearning import ssl
from scipy import sparse
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, minmax_scale, scale
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier

import labelspec
import labelspec_reference as reference
from tests.certify.support import refused

pytestmark = [pytest.mark.thorough, pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")]

SCALINGS = {"raw": np.asarray, "standardised": scale, "min-max": minmax_scale}


@cache
def data(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return X, np.where(np.random.default_rng(0).random(len(y)) < 0.15, y, -1)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("kernel", ["rbf", "knn"])
@pytest.mark.parametrize("kind", [LabelPropagation, LabelSpreading])
def test_every_default_fit_gets_a_verdict_or_has_nothing_to_judge(kind, kernel, scaling, name):
    X, y = data(name)
    with warnings.catch_warnings(action="ignore"):
        model = kind(kernel=kernel).fit(SCALINGS[scaling](X), y)
    try:
        result = labelspec.verify(model, y)
    except labelspec.LabelspecError as problem:
        assert "nothing to judge" in problem.message and "underflowed" in problem.message
        assert not model.label_distributions_[y < 0].any()
    else:
        print(result.summary)
        assert result.verdict in ("pass", "fail"), result.summary
        assert len(result.wrong) == result.labels.wrong


@pytest.mark.parametrize("kernel", ["rbf", "knn"])
@pytest.mark.parametrize("kind", [LabelPropagation, LabelSpreading])
def test_a_converged_model_passes_and_one_that_stopped_is_told_so(kind, kernel):
    X, y = data("iris")
    model = make_pipeline(MinMaxScaler(), kind(kernel=kernel, tol=1e-13, max_iter=10**5)).fit(X, y)
    assert labelspec.verify(model, y).verdict == "pass"
    early = labelspec.verify(kind(kernel=kernel, max_iter=2).fit(minmax_scale(X), y), y)
    assert (early.verdict, early.cause) == ("fail", "it stopped early: these are the scores after 2 steps")


def test_bare_scores_of_label_spreading_are_recognised():
    X, y = data("iris")
    scores = LabelSpreading(gamma=1, tol=1e-12).fit(X, y).label_distributions_
    assert "--alpha 0.2 --spreading sklearn" in labelspec.verify(rbf_kernel(X, gamma=1), y, scores).cause


def test_a_series_of_labels_goes_by_position_as_it_did_for_the_model():
    X = pd.DataFrame({"x": [0, 1, 2, 3.0]}, index=[3, 2, 1, 0])
    y = pd.Series([0, -1, -1, 1], index=X.index)
    assert labelspec.verify(LabelPropagation(gamma=1, tol=1e-12).fit(X, y), y).verdict == "pass"


def test_a_stuck_iteration_is_not_said_to_have_stopped_early():
    y = [0, 1, -1, -1]
    model = LabelPropagation(gamma=1, tol=0).fit([[0, 0], [2, 0], [1, 0], [0.9, 9]], y)
    assert labelspec.verify(model, y).cause.startswith("its iteration stalls")


def test_text_labels():
    X, y = data("iris")
    names = np.array(["a", "b", "c", -1], dtype=object)[y]
    scores = LabelPropagation(gamma=1, tol=1e-12).fit(X, y).label_distributions_
    assert labelspec.verify(rbf_kernel(X, gamma=1), names, scores).classes == ["a", "b", "c"]


@pytest.mark.parametrize("kind", [ssl.laplace, ssl.randomwalk])
def test_another_library_through_its_adapter(kind):
    X, y = data("wine")
    model, labeled = kind(sparse.csr_matrix(rbf_kernel(scale(X), gamma=0.3) - np.eye(len(X)))), np.flatnonzero(y >= 0)
    model.fit(labeled, y[labeled])
    assert labelspec.verify(model, y, tolerance=1e-4).verdict == "pass"
    model.prob[np.flatnonzero(y < 0)[0], 0] += 0.1
    assert labelspec.verify(model, y, tolerance=1e-4).verdict == "fail"


def test_models_that_cannot_be_judged():
    X, y = data("iris")
    with refused("not fitted"):
        labelspec.verify(LabelPropagation(), y)
    with refused("No adapter knows a fitted KMeans"):
        labelspec.verify(KMeans(), y)
    with refused("fitted with other labels"):
        labelspec.verify(LabelPropagation().fit(X, y), y.clip(max=1))
    with refused("uniform weights"):
        labelspec.verify(SelfTrainingClassifier(KNeighborsClassifier(weights="distance")).fit(X, y), y, points=X)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("settings", [{}, {"n_neighbors": 4, "p": 1}, {"metric": "chebyshev", "algorithm": "brute"}])
@pytest.mark.parametrize("threshold", [0.4, 0.6, 0.75])
def test_self_training_follows_the_procedure(name, settings, threshold):
    X, y = data(name)
    model = SelfTrainingClassifier(KNeighborsClassifier(**settings), threshold=threshold).fit(X, y)
    result = labelspec.verify(model, y, points=X)
    assert result.verdict == "pass", result.summary


def test_the_first_departure_is_found():
    X, y = data("wine")
    X = StandardScaler().fit_transform(X)
    model = SelfTrainingClassifier(KNeighborsClassifier()).fit(X, y)
    point = int(np.flatnonzero(model.labeled_iter_ == 2)[0])
    model.transduction_[point] = (model.transduction_[point] + 1) % 3
    result = labelspec.verify(model, y, points=X)
    assert (result.verdict, result.departure.round, result.departure.point) == ("fail", 2, point)
    model.labeled_iter_[point] = 3
    assert "was left unlabeled" in labelspec.verify(model, y, points=X).departure.detail
    with refused("points=X"):
        labelspec.verify(model, y)
    with refused("other points"):
        labelspec.verify(model, y, points=0 * X)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_the_exact_reference_on_real_points_passes_as_a_log(name, metric):
    """Iris has repeated rows, and distances that differ only in their last bits."""
    X, y = (part[:150] for part in data(name))
    labeled, settings = np.flatnonzero(y >= 0), {"k": 5, "threshold": Fraction(4, 5), "weight": 1, "rounds": 10}
    pairs = np.column_stack([labeled, y[labeled]])
    run = reference.pseudo_label_points(X, pairs, np.flatnonzero(y < 0), metric=metric, classes=3, **settings)
    model = SelfTrainingClassifier(KNeighborsClassifier(metric=metric)).fit(X, y)
    model.transduction_, model.labeled_iter_ = y.copy(), np.where(y < 0, -1, 0)
    for entry in run.log:
        model.transduction_[entry.point], model.labeled_iter_[entry.point] = entry.label, entry.round + 1
    model.estimator_.fit(X[model.labeled_iter_ >= 0], model.transduction_[model.labeled_iter_ >= 0])
    assert len(run.log) > 80
    assert labelspec.verify(model, y, points=X).verdict == "pass"
