"""This verifies scikit-learn's LabelPropagation on 1,000 points, and draws the result. It needs the extra `plots`.

python worked_example.py PICTURE.png
"""

import sys

import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.semi_supervised import LabelPropagation

import labelspec

GAMMA = 10.0
UNLABELED_THEN_CLASSES = ListedColormap(["#c4c4c4", "#0072b2", "#e69f00"])
LEAST_ERROR_SHOWN = 1e-8


def draw(path, points, given, found, errors):
    figure = Figure(figsize=(13, 4.2), layout="constrained")
    before, after, off = figure.subplots(1, 3, sharex=True, sharey=True)
    for axes, labels, title in ((before, given, "Before: 250 labeled, 750 not"), (after, found, "After propagation")):
        order = np.argsort(given >= 0)
        axes.scatter(*points[order].T, c=labels[order], cmap=UNLABELED_THEN_CLASSES, vmin=-1, vmax=1, s=12)
        axes.set_title(title)
    order, worst = np.argsort(errors), errors.argmax()
    shades = np.maximum(errors[order], LEAST_ERROR_SHOWN)
    dots = off.scatter(
        *points[order].T, c=shades, cmap="YlOrRd", norm=LogNorm(), s=16, edgecolors="#888", linewidths=0.2
    )
    label = f"point {worst}: {errors[worst]:.3f}"
    off.annotate(label, points[worst], (10, 0), textcoords="offset points", va="center")
    off.set_title("Error of each point's scores")
    figure.colorbar(dots, extend="min")
    figure.savefig(path, dpi=90)


def main(picture):
    points, labels = make_classification(1000, n_features=2, n_informative=2, n_redundant=0, random_state=100)
    labels[250:] = -1
    model = LabelPropagation(kernel="rbf", gamma=GAMMA).fit(points, labels)

    W = rbf_kernel(points, gamma=GAMMA)
    result = labelspec.verify(W, labels, model.label_distributions_)
    print(result.summary, f"It is at point {result.worst[0].vertex}." if result.worst else "")
    print(f"Of {result.unlabeled} labels, {result.labels.right} are certainly right and {result.labels.wrong} wrong.")
    overturned = int((model.predict(points) != labels)[labels >= 0].sum())
    print(f"predict smooths once more, and overturns {overturned} of the given labels.")

    truth = labelspec.solve(W, labels, tolerance=1e-10).scores
    draw(picture, points, labels, model.transduction_, abs(model.label_distributions_ - truth).max(axis=1))
    return result, overturned


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
