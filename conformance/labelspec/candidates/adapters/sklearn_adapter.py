"""scikit-learn, through `fit` and the fitted estimator's public attributes and methods."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier

from labelspec._support.errors import LabelspecError
from labelspec.candidates.adapters.common import GENEROUS_ACCURACY, Array, Library, Output, on_every_vertex
from labelspec.estimators import UNLABELED, ClassValues, Fit, SelfTrainingRun, fit_and_predict

_STATUSES = {"all_labeled": "all-labelled", "no_change": "no-additions", "max_iter": "round-cap"}
_TO_THE_LIMIT = {"tol": 1e-11, "max_iter": 20_000}
_NEAR_THE_LIMIT = {"accuracy": 1e-7, "max_walk": 100, "unanchored": True}
_SPREADING = {"loops": "dropped", "degrees": "column", "zero_degree": "one", "rescale": "end"}
_POWERS = {"euclidean": 2, "l2": 2, "manhattan": 1, "cityblock": 1, "l1": 1, "chebyshev": np.inf}


def _self_training_run(model: Any) -> SelfTrainingRun:
    voter = model.estimator_
    is_a_vote = (
        isinstance(voter, KNeighborsClassifier) and voter.weights in ("uniform", None) and not voter.metric_params
    )
    power = is_a_vote and (voter.p if voter.metric == "minkowski" else _POWERS.get(voter.metric))
    if not power or model.criterion != "threshold":
        raise LabelspecError(
            "Self-training is judged only with criterion='threshold', over a KNeighborsClassifier with uniform weights "
            "and a Minkowski distance."
        )
    # scikit-learn gives the rounds the type of the labels.
    rounds = model.labeled_iter_.astype(int)
    return SelfTrainingRun(
        rounds=rounds,
        labels=model.transduction_,
        most_rounds=model.max_iter,
        k=voter.n_neighbors,
        threshold=model.threshold,
        power=power,
        labeled_points=voter._fit_X,
    )


class OnSparseGraphs(Library):
    name, distribution, settings_go_to = "sklearn-sparse", "scikit-learn", (LabelPropagation,)
    # The built-in kernels make each point its own neighbour, so no row of the graph is ever empty.
    claims = {
        "harmonic": {"boundary": "one-hot", "isolated": False, "accuracy": GENEROUS_ACCURACY, "max_walk": 8},
        "propagate": {"start": "zero", "steps": "nonzero", "isolated": False, **_NEAR_THE_LIMIT},
        "spread": {**_SPREADING, "steps": "positive", "directed": True},
    }
    notes = (
        "`harmonic` is LabelPropagation with its default `tol` and `max_iter`. Elsewhere a limit is run with "
        "tol=1e-11, and a number of steps with tol=0.",
    )

    def _graph(self, W: Array) -> Any:
        return csr_matrix(W)

    def _on_graph(self, kind: type, W: Array, labels: Array, classes: int, **parameters: Any) -> Output:
        model = kind(kernel=lambda *_: self._graph(W), **parameters)
        with warnings.catch_warnings():
            if parameters.get("tol") == 0:
                warnings.simplefilter("ignore", ConvergenceWarning)
            return {"scores": fit_and_predict(model, np.arange(len(W))[:, None], labels, classes)["scores"]}

    def harmonic(self, W: Array, labeled: Array, Y: Array) -> Output:
        if not np.array_equal(Y, np.eye(Y.shape[1])[Y.argmax(axis=1)]):
            raise ValueError("LabelPropagation takes classes, not real boundary values")
        labels = on_every_vertex(len(W), labeled, Y.argmax(axis=1), UNLABELED)
        return self._on_graph(LabelPropagation, W, labels, Y.shape[1], **self.settings)

    def propagate(self, W: Array, labels: Array, classes: int, steps: int | None) -> Output:
        stopping = _TO_THE_LIMIT | self.settings if steps is None else {"tol": 0, "max_iter": steps}
        return self._on_graph(LabelPropagation, W, labels, classes, **stopping)

    def spread(self, W: Array, labels: Array, classes: int, alpha: float, steps: int) -> Output:
        return self._on_graph(LabelSpreading, W, labels, classes, alpha=alpha, tol=0, max_iter=steps)


class ScikitLearn(OnSparseGraphs):
    name = "sklearn"
    claims = OnSparseGraphs.claims | {
        "classify": {"method": "both", "output": "both", **_SPREADING, **_NEAR_THE_LIMIT},
        "pseudo_label": {
            "weights": "unit",
            "strict_threshold": True,
            "threshold_one": False,
            "last_round": "round-cap",
            "tie_break": "any",
        },
    }

    @staticmethod
    def fit_of(model: Any) -> Fit | SelfTrainingRun | None:
        while isinstance(model, Pipeline):
            model = model[-1]
        if not isinstance(model, LabelPropagation | LabelSpreading | SelfTrainingClassifier):
            return None
        if not hasattr(model, "transduction_"):
            raise LabelspecError(f"The {type(model).__name__} is not fitted.")
        if isinstance(model, SelfTrainingClassifier):
            return _self_training_run(model)
        # No public attribute has the graph, and a subclass with a kernel of its own overrides this method.
        graph = model._get_kernel(model.X_)
        return Fit(
            graph=graph,
            scores=model.label_distributions_,
            classes=model.classes_.tolist(),
            alpha=model.alpha if isinstance(model, LabelSpreading) else None,
            spreading="sklearn",
            steps=model.n_iter_,
            underflowed=int((graph == 0).sum()) if model.kernel == "rbf" and isinstance(graph, np.ndarray) else 0,
        )

    def _graph(self, W: Array) -> Any:
        return W.copy()  # fit divides the kernel's array in place.

    def classify(
        self,
        points: Array,
        labels: Array,
        classes: int,
        kernel: str,
        alpha: float | None,
        queries: Array,
        gamma: float | None = None,
        k: int | None = None,
    ) -> Output:
        width = {"gamma": gamma} if kernel == "rbf" else {"n_neighbors": k}
        parameters = {**_TO_THE_LIMIT, **self.settings, "kernel": kernel, **width}
        model = LabelPropagation(**parameters) if alpha is None else LabelSpreading(alpha=alpha, **parameters)
        return fit_and_predict(model, points, labels, classes, queries)

    def pseudo_label(
        self,
        distances: Array,
        labeled: Array,
        unlabeled: Array,
        classes: int,
        k: int,
        threshold: float,
        weight: float,
        rounds: int,
    ) -> Output:
        if weight != 1:
            raise ValueError("SelfTrainingClassifier gives a pseudo-label no weight of its own")
        # Taken as features, the rows of a metric are at those same distances in the maximum norm.
        model = SelfTrainingClassifier(
            KNeighborsClassifier(k, metric="chebyshev"), threshold=threshold, max_iter=rounds
        )
        points = np.concatenate([labeled[:, 0], unlabeled])
        # The smallest class wins a tied vote, so here the values keep the classes' order.
        values = ClassValues(classes, reverse=False)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y contains no unlabeled samples|The number of unique classes")
            model.fit(distances[points], values.of(np.concatenate([labeled[:, 1], np.full(len(unlabeled), UNLABELED)])))
        given = values.classes(model.transduction_)
        added = sorted(np.flatnonzero(model.labeled_iter_ > 0), key=model.labeled_iter_.__getitem__)
        return {
            "status": _STATUSES[model.termination_condition_] if len(unlabeled) else "no-unlabeled-inputs",
            "log": [[model.labeled_iter_[i] - 1, points[i], given[i], 1] for i in added],
            "remaining": points[model.labeled_iter_ == -1],
            "predictions": values.classes(model.predict(distances)),
        }
