"""The user's scores or labels, set against an enclosure of the true scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labelspec.certify.arrays import LEAST_NORMAL, Array, largest_in_rows, largest_magnitudes, row_batches, side_by_side
from labelspec.certify.graph import UNLABELED
from labelspec.certify.proof.rounding import EPS, Enclosure
from labelspec.certify.record import Properties
from labelspec.certify.truth import Truth

_NEARLY_ZERO = 1e-300


@dataclass
class Findings:
    """Each array has an entry for each vertex of the graph."""

    below: Array
    above: Array
    """These bound a vertex's error. Both are 0 where it is left out."""
    given: Array
    true: Array
    """These are the codes of the greatest given and true scores, or UNLABELED."""
    is_right: Array
    is_wrong: Array

    @staticmethod
    def empty(n: int) -> "Findings":
        below, above = np.zeros((2, n))
        given, true = np.full((2, n), UNLABELED, dtype=np.int32)
        is_right, is_wrong = np.zeros((2, n), dtype=bool)
        return Findings(below, above, given, true, is_right, is_wrong)


def _in_batches(truth: Truth, task: Callable[[Array, Enclosure, Enclosure], None]) -> None:
    """The task gets some vertices, their true scores, and an enclosure in which their classes rank alike."""
    system = truth.system

    @np.errstate(all="ignore")
    def run(batch: slice) -> None:
        task(system.order[batch], truth.scores[batch], truth.solution[batch])

    side_by_side(run, row_batches(system.unknowns, system.columns))
    if len(system.fixed):
        known = Enclosure.exactly(system.fixed_scores())
        with np.errstate(all="ignore"):
            task(system.fixed, known, known)


def _without_classes_for_the_unreached(findings: Findings, truth: Truth) -> Findings:
    unreached = truth.system.unreached
    findings.true[unreached] = UNLABELED
    findings.is_right[unreached] = findings.is_wrong[unreached] = False
    return findings


def _note_true_classes(findings: Findings, vertices: Array, ranking: Enclosure) -> None:
    findings.true[vertices] = np.where(np.isfinite(ranking.radius), ranking.high.argmax(axis=1), UNLABELED)


def compare_scores(truth: Truth, scores: Array) -> Findings:
    findings = Findings.empty(len(scores))

    def compare(vertices: Array, true_scores: Enclosure, ranking: Enclosure) -> None:
        given = scores.take(vertices, axis=0)
        is_finite = np.isfinite(largest_magnitudes(given))
        below, above = true_scores.distance_from(given)
        findings.below[vertices] = np.where(is_finite, np.fmax(below, 0), np.inf)
        findings.above[vertices] = np.where(is_finite & ~np.isnan(above), above, np.inf)
        if truth.system.has_classes:
            chosen = given.argmax(axis=1)
            least_lead, most_lead = ranking.lead_of(chosen)
            if not truth.system.is_a_walk:
                # No double holds such scores, so they name no class.
                most_lead[(largest_in_rows(true_scores.high) < LEAST_NORMAL) & (above < _NEARLY_ZERO)] = 0
            findings.given[vertices] = np.where(is_finite, chosen, UNLABELED)
            findings.is_right[vertices] = is_finite & (least_lead >= 0)
            findings.is_wrong[vertices] = ~is_finite | (most_lead < 0)
            _note_true_classes(findings, vertices, ranking)

    _in_batches(truth, compare)
    return _without_classes_for_the_unreached(findings, truth)


def compare_labels(truth: Truth, codes: Array, tolerance: float) -> Findings:
    """A label's error is how far its true score is below the greatest. A missing label has the error 1."""
    findings = Findings.empty(len(codes))
    findings.given[:] = codes

    def compare(vertices: Array, true_scores: Enclosure, ranking: Enclosure) -> None:
        chosen = codes[vertices]
        is_a_class = chosen != UNLABELED
        least_lead, most_lead = true_scores.lead_of(np.where(is_a_class, chosen, 0))
        findings.below[vertices] = np.where(is_a_class, np.fmax(-most_lead, 0), 1)
        findings.above[vertices] = np.where(is_a_class, np.fmin(np.maximum(-least_lead, 0), 1), 1)
        findings.is_right[vertices] = is_a_class & (least_lead >= 0)
        _note_true_classes(findings, vertices, ranking)

    _in_batches(truth, compare)
    # A labeled vertex that is clamped needs no prediction.
    fixed = truth.system.fixed
    left_out = np.concatenate([fixed[codes[fixed] == UNLABELED], np.flatnonzero(truth.system.unreached)])
    findings.below[left_out] = findings.above[left_out] = 0
    findings.is_wrong = findings.below > tolerance
    return _without_classes_for_the_unreached(findings, truth)


@np.errstate(all="ignore")
def properties(truth: Truth, scores: Array, tolerance: float) -> Properties:
    """Every unknown vertex reaches a label, which proves the block nonsingular, and definite if it is symmetric."""
    system = truth.system
    judged = scores[~system.unreached] if system.unreached.any() else scores
    least, most = system.boundary.min(axis=0), system.boundary.max(axis=0)
    slack = np.nextafter(tolerance, np.inf)
    if tolerance > 0:
        slack += 2 * EPS * abs(system.boundary).max()
    in_range = (judged >= least - slack).all() and (judged <= most + slack).all()
    slack_of_a_sum = system.columns * (tolerance + 4 * EPS * (1 + system.columns * tolerance))
    sums_to_one = (abs(judged @ np.ones(system.columns) - 1) <= slack_of_a_sum).all()
    return Properties(
        nonsingular=True,
        positive_definite=True if system.symmetric else None,
        maximum_principle=bool(in_range),
        simplex_rows=bool(sums_to_one and judged.min() >= -slack) if system.has_classes else None,
    )
