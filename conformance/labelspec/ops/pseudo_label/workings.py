"""The first wrong vote, worked out: its nearest records, and what each class gets from them."""

from collections.abc import Callable

from flint import fmpq

from labelspec.ops.base import Working
from labelspec.ops.pseudo_label.types import PseudoLabelInput, PseudoLabelOutput
from labelspec_reference.inputs import ONE, ZERO
from labelspec_reference.pseudo_labeling import Record, vote_of

_MOST_RECORDS_SHOWN = 12


def first_wrong_entry(right: PseudoLabelOutput, output: PseudoLabelOutput) -> tuple[int, int, int] | None:
    """Gives the round, the point and the class of the first entry that is in only one of the logs."""
    observed, expected = ({entry[:3] for entry in result.log} for result in (output, right))
    return min(observed ^ expected, default=None)


def _decision(result: PseudoLabelOutput, x: int, t: int) -> str:
    return next((f"class {entry[2]}" for entry in result.log if entry[:2] == (t, x)), "no label")


def wrong_vote(
    given: PseudoLabelInput, right: PseudoLabelOutput, output: PseudoLabelOutput, show: Callable[[fmpq], str]
) -> Working | None:
    pairs = enumerate(zip(right.predictions, output.predictions, strict=False))
    if entry := first_wrong_entry(right, output):
        t, x, _ = entry
        when, earlier = f"In round {t}", [added for added in right.log if added[0] < t]
        expected, observed = _decision(right, x, t), _decision(output, x, t)
    elif wrong := next(((x, wanted, got) for x, (wanted, got) in pairs if wanted != got), None):
        x, when, earlier = wrong[0], "At the end", right.log
        expected, observed = f"class {wrong[1]}", f"class {wrong[2]}"
    else:
        return None
    if not 0 <= x < len(given.distances):
        return None
    records = [*(Record(point, y, ONE) for point, y in given.labeled), *(Record(*added[1:]) for added in earlier)]
    distance = given.distances[x]
    records.sort(key=lambda record: distance[record.point])
    voters, others = records[: given.k], records[given.k :]

    def listed(chosen: list[Record]) -> str:
        words = [
            f"point {point} (class {y}, weight {show(weight)}, at {show(distance[point])})"
            for point, y, weight in chosen[:_MOST_RECORDS_SHOWN]
        ]
        return ", ".join(words) + (f" and {len(chosen) - len(words)} more" if len(chosen) > len(words) else "")

    classes = sorted({voter.label for voter in voters})
    totals = (f"class {y} has {show(sum((v.weight for v in voters if v.label == y), ZERO))}" for y in classes)
    confidence = f"; the confidence is {vote_of(voters)[1]}, and the threshold {given.threshold}" if entry else ""
    lines = [("Voters", f"{when}, the nearest records to point {x} are {listed(voters)}")]
    if tied := [record for record in others if distance[record.point] == distance[voters[-1].point]]:
        lines.append(("As near, but later", listed(tied)))
    lines.append(("Totals", ", ".join(totals) + confidence))
    return Working(lines, x, expected, observed, [voter.point for voter in voters])
