"""`solve` and `verify`, as Python callers and the command line use them."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec._support.outputs import require_named_once
from labelspec.certify import result_files
from labelspec.certify.arrays import Array
from labelspec.certify.definition import Form, Spreading
from labelspec.certify.diagnosis import tested_cause
from labelspec.certify.graph import UNLABELED, LabeledGraph, Predictions, listed
from labelspec.certify.limits import DEFAULT_TOLERANCE
from labelspec.certify.models import fit_of, is_model
from labelspec.certify.readers.inputs import read_labeled_graph
from labelspec.certify.readers.labels import read_predictions
from labelspec.certify.readers.names import require_class_order, require_vertex_order
from labelspec.certify.readers.options import ReadOptions, Unstated, WeightChoice
from labelspec.certify.readers.pandas_objects import is_series
from labelspec.certify.readers.paths import as_path
from labelspec.certify.readers.scores import read_scores
from labelspec.certify.record import Verification
from labelspec.certify.solution import CertifiedScores, solve_exactly, solve_in_floats
from labelspec.certify.solvers.refinement import Progress
from labelspec.certify.verification import Judgement
from labelspec.estimators import Fit

_ROWS_SUM_TO_ONE_WITHIN = 0.02


def _quiet(message: str) -> None:
    pass


def _require_tolerance(tolerance: float) -> None:
    if not isinstance(tolerance, Real | Decimal) or not 0 <= tolerance < math.inf:
        raise LabelspecError(f"The tolerance must be a finite number from 0 up, not {tolerance!r}.")


def _markers(unlabeled: Any) -> tuple[Any, ...] | None:
    if unlabeled is None:
        return None
    is_several = isinstance(unlabeled, Iterable) and not isinstance(unlabeled, str | bytes)
    return tuple(unlabeled) if is_several else (unlabeled,)


def _read(graph: Any, labels: Any, values: Any, options: ReadOptions) -> LabeledGraph:
    if (labels is None) == (values is None):
        raise LabelspecError("Give either labels or real boundary values: --labels or --values.")
    return read_labeled_graph(graph, labels if values is None else values, options, real=values is not None)


def _spreading(alpha: float | None, form: Form | None, values: Any) -> Spreading | None:
    if not isinstance(alpha, Real | Decimal | None):
        raise LabelspecError(f"Alpha must be a number between 0 and 1, not {alpha!r}.")
    if alpha is None and form:
        raise LabelspecError("--spreading needs --alpha.")
    if values is not None and form not in (None, "plain"):
        raise LabelspecError("Rows of real values are not scaled to sum 1, so only plain spreading takes them.")
    return None if alpha is None else Spreading(float(alpha), form or "plain")


def solve(
    graph: Any,
    labels: Any = None,
    *,
    values: Any = None,
    alpha: float | None = None,
    spreading: Form | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    exact: bool = False,
    weight: WeightChoice = Unstated.WEIGHT,
    directed: bool | None = None,
    unlabeled: Any = None,
    out: str | Path | None = None,
    details: str | Path | None = None,
    progress: Progress = _quiet,
) -> CertifiedScores:
    """This finds the limit of label propagation, proved to within the tolerance, or exactly.

    `graph` is an array, a SciPy sparse matrix, a data frame, a networkx graph or a file's path. `labels` is an array
    with −1 for unlabeled, a mapping from vertex to class, a series, a data frame or a file's path. Real boundary
    `values` may take its place. `alpha` asks for label spreading, whose form is `spreading`. `out` is a .npy or .csv
    file for the scores, and `details` a .csv file for the predicted labels.

    Three options answer what an input may leave open. `weight` names the edges' weights, and None makes them all 1.
    `directed` says whether the rows of an edge list are arcs. `unlabeled` is the label, or the list of labels, that
    means no label.

    LabelspecError is raised for bad or ambiguous input, and if no proof is found.
    """
    _require_tolerance(tolerance)
    require_named_once(as_path(out), map(as_path, (graph, labels, values)))
    require_named_once(as_path(details), map(as_path, (graph, labels, values, out)))
    definition = _spreading(alpha, spreading, values)
    writes_array = out is not None and result_files.is_array_file(Path(out))
    if writes_array and exact:
        raise LabelspecError("A .npy file cannot hold fractions.", "Give --out a .csv file.")
    if definition and exact:
        raise LabelspecError("The scores of label spreading have roots in them, so --exact cannot write them.")
    if details and values is not None:
        raise LabelspecError("Real boundary values have no labels for --details to list.")
    progress("reading")
    given = _read(graph, labels, values, ReadOptions(weight, directed, _markers(unlabeled), exact))
    if writes_array:
        require_vertex_order(given.graph, str(out))
        require_class_order(given.labels, str(out))
    are_distributions = values is None and not definition
    scores_file = result_files.scores_output(Path(out), None if are_distributions else given) if out else None
    details_file = result_files.predictions_output(Path(details)) if details else None
    for output in filter(None, (scores_file, details_file)):
        output.require_usable()
    progress("preparing")
    result = solve_exactly(given) if exact else solve_in_floats(given, definition, tolerance, progress)
    if scores_file:
        result_files.write_scores(scores_file, result)
    if details_file:
        result_files.write_predictions(details_file, result)
    return result


def _read_fit(fit: Fit, labels: Any, unlabeled: Any) -> LabeledGraph:
    given = read_labeled_graph(fit.graph, labels, ReadOptions(unlabeled=_markers(unlabeled) or ("", UNLABELED)))
    if fit.classes not in (None, given.labels.classes):
        raise LabelspecError(
            "The model was fitted with other labels than these.",
            f"Its classes are {listed(fit.classes or [])}, and these have {listed(given.labels.classes)}.",
        )
    given.graph.underflowed = fit.underflowed
    return given


def _forms_to_try(asked: Spreading | None, is_stated: bool, answer: Array | Predictions) -> list[Spreading | None]:
    """Scaling a row changes no label. Where the form is not stated, rows that sum to 1 may have been scaled."""
    if asked is None or asked.form != "plain":
        return [asked]
    rescaled = Spreading(asked.alpha, "rescaled")
    if isinstance(answer, Predictions):
        return [rescaled]
    sums = np.nan_to_num(answer.sum(axis=1))
    may_be_scaled = not is_stated and (abs(sums[sums != 0] - 1) <= _ROWS_SUM_TO_ONE_WITHIN).all()
    return [rescaled, asked] if may_be_scaled else [asked]


def verify(
    graph: Any,
    labels: Any = None,
    scores: Any = None,
    *,
    predictions: Any = None,
    values: Any = None,
    alpha: float | None = None,
    spreading: Form | None = None,
    points: Any = None,
    tolerance: float = DEFAULT_TOLERANCE,
    weight: WeightChoice = Unstated.WEIGHT,
    directed: bool | None = None,
    unlabeled: Any = None,
    details: str | Path | None = None,
    progress: Progress = _quiet,
) -> Verification:
    """This proves that scores are, or are not, within the tolerance of the limit of label propagation.

    `verify(model, y)` judges a fitted model by its own graph, method and scores. Self-training needs its `points` too.

    Otherwise `scores` is an array with a row for each vertex and a column for each class in sorted order, a mapping
    from vertex to such a row, a data frame or a file's path. Hard `predictions`, in any form that labels take, may take
    its place. `details` is a .csv file with a row for each vertex. The other arguments are as for `solve`.

    The verdict is "error" if neither can be proved.
    """
    _require_tolerance(tolerance)
    require_named_once(as_path(details), map(as_path, (graph, labels, values, scores, predictions)))
    details_file = result_files.details_output(Path(details)) if details else None
    if details_file:
        details_file.require_usable()
    progress("reading")
    steps = None
    if is_model(graph):
        if labels is None or any(other is not None for other in (scores, predictions, values, alpha, spreading)):
            raise LabelspecError(
                "A model has its own scores and method.", "Call verify(model, y), with the y of its fit."
            )
        # A model took its labels by position, whatever their index.
        labels = labels.to_numpy() if is_series(labels) else labels
        if not isinstance(fit := fit_of(graph), Fit):
            from labelspec.certify.models.self_training import verify_self_training

            if details:
                raise LabelspecError("Self-training has no details to write. The result has its first departure.")
            return verify_self_training(fit, labels, points)
        given, scores, steps = _read_fit(fit, labels, unlabeled), fit.scores, fit.steps
        alpha, spreading = fit.alpha, None if fit.alpha is None else fit.spreading
    elif (scores is None) == (predictions is None):
        raise LabelspecError(
            "Give either scores or hard labels to judge: --scores or --predictions.", "In Python they are keywords."
        )
    elif predictions is not None and values is not None:
        raise LabelspecError("Real boundary values have no classes to predict. Give --scores.")
    else:
        given = _read(graph, labels, values, ReadOptions(weight, directed, _markers(unlabeled)))
    if predictions is not None and alpha is None and UNLABELED not in given.labels.codes:
        raise LabelspecError(
            "There is nothing to judge: every vertex is labeled.", "Give only the labels that the program was given."
        )
    answer: Array | Predictions = (
        read_scores(scores, given, tolerance)
        if predictions is None
        else read_predictions(predictions, given, _markers(unlabeled))
    )
    judgements = []
    for form in _forms_to_try(_spreading(alpha, spreading, values), bool(spreading) or values is not None, answer):
        judgements.append(Judgement(given, answer, form, float(tolerance), progress, thorough=bool(details)))
        if judgements[-1].passes:
            break
    judgement, cause = min(judgements, key=lambda each: (not each.passes, each.low)), None
    if judgement.low > tolerance:
        progress("looking for the cause")
        cause = tested_cause(judgement, steps)
    if details_file:
        result_files.write_details(details_file, judgement)
    result = judgement.verification(cause)
    if result.verdict == "fail" and not result.unlabeled:
        result.summary += " Every vertex is labeled; are these the labels that the program was given?"
    return result
