"""The judge of `pseudo_label`."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from flint import fmpq
from msgspec.structs import replace

from labelspec.judging.findings import Findings, require_length
from labelspec.judging.statuses import payload_problems, statuses_of
from labelspec.ops.pseudo_label.misreadings import misreadings
from labelspec.ops.pseudo_label.ties import run_as_observed
from labelspec.ops.pseudo_label.types import PseudoLabelInput, PseudoLabelOutput
from labelspec.ops.pseudo_label.workings import first_wrong_entry
from labelspec_reference.diffusion import Definition
from labelspec_reference.inputs import ONE
from labelspec_reference.pseudo_labeling import Classifier, Record

_STATUSES = statuses_of("pseudo_label")


def in_normal_form(output: PseudoLabelOutput) -> PseudoLabelOutput:
    return replace(output, remaining=sorted(output.remaining))


def _rules_in_play(given: PseudoLabelInput, right: PseudoLabelOutput) -> Iterator[str]:
    """Tie and threshold rules count as tested only where round 0 turns on them."""
    first = Classifier(given.distances, tuple(Record(x, y, ONE) for x, y in given.labeled), given.k)
    for x in given.unlabeled[:2] if given.rounds else ():
        nearest = sorted((given.distances[x][point], i, y) for i, (point, y) in enumerate(given.labeled))
        inside, outside = nearest[: given.k], nearest[given.k : given.k + 1]
        if outside and inside[-1][0] == outside[0][0] and inside[-1][2] != outside[0][2]:
            yield "pseudo_label.distance-tie"
        winner, confidence = first.vote(x)
        labels = [y for _, _, y in inside]
        if any(y != winner and labels.count(y) == labels.count(winner) for y in labels):
            yield "pseudo_label.vote-tie"
        if confidence == given.threshold:
            yield "pseudo_label.threshold"


def _check_log_itself(
    given: PseudoLabelInput, output: PseudoLabelOutput, findings: Findings, show: Callable[[fmpq], str]
) -> None:
    place = {x: i for i, x in enumerate(given.unlabeled)}
    logged = [x for _, x, _, _ in output.log]
    if logged:
        strays = (x for i, x in enumerate(logged) if x not in place or x in logged[:i])
        if findings.check("pseudo_label.once", (f"point {x} is logged when it is not unlabeled" for x in strays)):
            keys = [(t, place[x], x) for t, x, _, _ in output.log]
            swapped = (f"point {a[2]} is logged before point {b[2]}" for a, b in pairwise(keys) if a > b)
            findings.check("pseudo_label.order", swapped)
        weights = (f"point {x} is logged with weight {show(w)}" for _, x, _, w in output.log if w != given.weight)
        findings.check("pseudo_label.weight", weights)
        used = sorted({entry[0] for entry in output.log})
        detail = f"the log has the rounds {used[:20]} under a cap of {given.rounds}"
        findings.require("pseudo_label.rounds", used == list(range(len(used))) and len(used) <= given.rounds, detail)
    left = sorted(set(place).difference(logged))
    findings.require("pseudo_label.remaining", sorted(output.remaining) == left, f"the log leaves the points {left}")


def _check_rounds(right: PseudoLabelOutput, output: PseudoLabelOutput, findings: Findings) -> bool:
    """Blames the first round that differs, since later ones follow from it."""
    difference = first_wrong_entry(right, output)
    if difference is None:
        findings.checked.add("pseudo_label.vote")
        if right.log and (right.log[-1][0] or right.status == "no-additions"):
            findings.checked.add("pseudo_label.retraining")
        return True
    t, x, _ = difference
    got, wanted = (
        next((f"gets class {e[2]}" for e in result.log if e[:2] == (t, x)), "is not labeled")
        for result in (output, right)
    )
    detail = f"in round {t}, point {x} {got}; by the rules it {wanted}"
    return findings.require("pseudo_label.retraining" if t > 0 else "pseudo_label.vote", False, detail)


def judge(
    given: PseudoLabelInput,
    right: PseudoLabelOutput,
    output: PseudoLabelOutput,
    findings: Findings,
    show: Callable[[fmpq], str],
    definition: Definition,
) -> None:
    require_length(output.predictions, "predictions", len(given.distances))
    ties_are_free = definition.tie_break == "any"
    if ties_are_free and in_normal_form(output) != in_normal_form(right):
        right = run_as_observed(given, output, definition)
    _check_log_itself(given, output, findings, show)
    if _check_rounds(right, output, findings):
        detail = f"the status is {output.status[:60]!r}, not {right.status!r}"
        if findings.require(_STATUSES[right.status].clause, output.status == right.status, detail):
            findings.check(_STATUSES[right.status].clause, payload_problems(output, _STATUSES[right.status]))
        wrong = (
            (x, a, b) for x, (a, b) in enumerate(zip(output.predictions, right.predictions, strict=True)) if a != b
        )
        findings.check("pseudo_label.classifier", (f"point {x} is predicted as {a}, not {b}" for x, a, b in wrong))
    if not findings.broken:
        findings.checked.update(
            rule for rule in _rules_in_play(given, right) if not (ties_are_free and rule == "pseudo_label.distance-tie")
        )
        return
    symptom = findings.violations()[0].detail
    for clause, description, misread in misreadings(given, right, definition):
        if in_normal_form(misread) == in_normal_form(output):
            findings.require(clause, False, f"{symptom}; the output is as if {description}")
