"""The result of `verify` in words: what was left out, the labels, and then the verdict."""

import math

from labelspec._support.text import counted
from labelspec.certify.record import LabelCounts, Verdict


def is_settled(low: float, high: float, tolerance: float) -> bool:
    """A failure is settled only when the size of its error is known as well."""
    return high <= tolerance or (low > tolerance and high <= 1.005 * low)


def verdict_of(low: float, high: float, tolerance: float) -> Verdict:
    return "pass" if high <= tolerance else "fail" if low > tolerance else "error"


def left_out_in_words(unreached: int, vertices: int, *, is_spreading: bool) -> str:
    if not unreached:
        return ""
    reach, were, their = ("reaches", "was", "its") if unreached == 1 else ("reach", "were", "their")
    outcome = f"so {their} true scores are 0" if is_spreading else f"and {were} left out"
    return f"{unreached:,} of {vertices:,} vertices {reach} no label, {outcome}."


def labels_in_words(counts: LabelCounts, overturned: int, verdict: Verdict) -> str:
    total = counts.right + counts.wrong + counts.too_close
    too_close = f" ({counts.too_close:,} too close to call)" if counts.too_close else ""
    given = f" {counted(overturned, 'given label')} changed." if overturned else ""
    if counts.wrong:
        verb = "is" if counts.wrong == 1 else "are"
        return f"{counts.wrong:,} of {counted(total, 'label')} {verb} wrong{too_close}.{given}"
    if not total or (counts.too_close == total and verdict != "pass"):
        return given.strip()
    standing = f"No label is certainly wrong{too_close}" if too_close else "Every label is right"
    if overturned:
        return f"{standing}, but for the given ones:{given}"
    return f"{standing}, but the scores miss the tolerance." if verdict == "fail" else f"{standing}."


def verdict_in_words(low: float, high: float, tolerance: float, limits: list[str], *, of_labels: bool) -> str:
    if high <= tolerance and of_labels:
        return f"Proved: each label's true score is within {tolerance:g} of the greatest."
    if high <= tolerance:
        return f"Proved: every score is within {tolerance:g} of the truth."
    if low == math.inf:
        return "Proved wrong: some scores are not finite."
    if low <= tolerance:
        reason = "; ".join(limits) or "the error is too close to the tolerance for binary64 to tell"
        return f"Could not be decided: {reason}."
    size = f"{'about' if is_settled(low, high, tolerance) else 'at least'} {low:.3g}"
    finding = f"a label's true score is below the greatest by {size}" if of_labels else f"the largest error is {size}"
    untold = f" Which labels are wrong is not known: {'; '.join(limits)}." if high == math.inf and limits else ""
    return f"Proved wrong: {finding}, above the tolerance of {tolerance:g}.{untold}"
