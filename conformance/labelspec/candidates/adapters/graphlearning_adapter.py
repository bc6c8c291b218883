"""GraphLearning. It documents its classes as 0 to k − 1, so they go in unchanged."""

from typing import Any

import numpy as np
from graphlearning.ssl import laplace, randomwalk
from scipy.sparse import csr_matrix, diags

from labelspec._support.errors import LabelspecError
from labelspec.candidates.adapters.common import GENEROUS_ACCURACY, Array, Library, Output, SparseArray
from labelspec.estimators import Fit

_WITHIN_ITS_TOLERANCE = {"accuracy": GENEROUS_ACCURACY, "max_walk": 100, "magnitudes": [0.01, 100]}


class GraphLearning(Library):
    name, distribution, settings_go_to = "graphlearning", "graphlearning", (laplace,)
    claims = {
        "harmonic": {"boundary": "one-hot", "graph": "sparse", **_WITHIN_ITS_TOLERANCE},
        "spread": {
            "loops": "dropped",
            "seed_weight": "1",
            "steps": "limit",
            "unused_classes": False,
            "graph": "sparse",
            **_WITHIN_ITS_TOLERANCE,
        },
    }
    notes = (
        "Its conjugate gradients stop at an absolute residual, so it is given weights of moderate size.",
        "They run on all classes at once, and divide 0 by 0 for a class that is solved already: in `laplace`, one that "
        "touches no unlabeled vertex.",
    )

    @staticmethod
    def fit_of(model: Any) -> Fit | None:
        if not isinstance(model, laplace | randomwalk):
            return None
        if not model.fitted:
            raise LabelspecError(f"The {type(model).__name__} model is not fitted.")
        W = model.graph.weight_matrix
        if isinstance(model, randomwalk):
            # Its seeds have the weight 1, where the definition's have 1 − α.
            return Fit(graph=W - diags(W.diagonal()), scores=(1 - model.alpha) * model.prob, alpha=model.alpha)
        settings = model.reweighting, model.normalization, model.order, model.mean_shift, bool(np.any(model.tau))
        if settings != ("none", "combinatorial", 1, False, False):
            raise LabelspecError(
                "laplace is judged only with its default reweighting, normalization, order and shifts."
            )
        return Fit(graph=W, scores=model.prob)

    def harmonic(self, W: SparseArray, labeled: Array, Y: Array) -> Output:
        return {"scores": laplace(csr_matrix(W), **self.settings).fit(labeled, Y.argmax(axis=1))}

    def spread(self, W: SparseArray, labels: Array, classes: int, alpha: float, steps: None) -> Output:
        labeled = np.flatnonzero(labels >= 0)
        return {"scores": randomwalk(csr_matrix(W), alpha=alpha).fit(labeled, labels[labeled])}
