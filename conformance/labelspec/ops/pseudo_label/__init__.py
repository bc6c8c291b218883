"""`pseudo_label`: rounds of a weighted nearest-neighbour vote."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq
from msgspec.structs import replace

from labelspec.generation.choices import Choices, Size
from labelspec.generation.graphs import renumbered
from labelspec.generation.reductions import simpler_field, simpler_table, subsets
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway
from labelspec.ops.base import Draft, Op, Picture, Reduction, Relation, TraitTests, Working
from labelspec.ops.boundary import graph_picture
from labelspec.ops.pseudo_label import strategy
from labelspec.ops.pseudo_label.judge import in_normal_form, judge
from labelspec.ops.pseudo_label.ties import run_as_observed
from labelspec.ops.pseudo_label.types import GRID, PseudoLabelInput, PseudoLabelOutput, run_reference
from labelspec.ops.pseudo_label.workings import wrong_vote
from labelspec_reference.inputs import ONE, ZERO
from labelspec_reference.pseudo_labeling import check_task


def _with_fitting_k(given: PseudoLabelInput, smaller: PseudoLabelInput) -> Iterator[PseudoLabelInput]:
    lost = len(given.labeled) - len(smaller.labeled)
    for k in dict.fromkeys((min(given.k, len(smaller.labeled)), given.k - lost)):
        yield replace(smaller, k=k)


def _fewer_points(given: PseudoLabelInput) -> Iterator[PseudoLabelInput]:
    for keep in subsets(len(given.distances)):
        name = {old: new for new, old in enumerate(keep)}
        labeled = [(name[x], y) for x, y in given.labeled if x in name]
        unlabeled = [name[x] for x in given.unlabeled if x in name]
        smaller = replace(given, distances=renumbered(given.distances, keep), labeled=labeled, unlabeled=unlabeled)
        yield from _with_fitting_k(given, smaller)


def _shorter_lists(given: PseudoLabelInput) -> Iterator[PseudoLabelInput]:
    for keep in subsets(len(given.labeled)):
        yield from _with_fitting_k(given, replace(given, labeled=[given.labeled[i] for i in keep]))
    for keep in (*subsets(len(given.unlabeled)), []):
        yield replace(given, unlabeled=[given.unlabeled[i] for i in keep])


def _fewer_classes(given: PseudoLabelInput) -> Iterator[PseudoLabelInput]:
    used = sorted({y for _, y in given.labeled})
    for classes in range(2, min(given.classes, max(2, len(used)) + 1)):
        labeled = [(x, min(used.index(y), classes - 1)) for x, y in given.labeled]
        yield replace(given, classes=classes, labeled=labeled, threshold=max(given.threshold, fmpq(1, classes)))


def _ranked_distances(given: PseudoLabelInput) -> Iterator[PseudoLabelInput]:
    """Only the order of the distances counts, so the least whole numbers in that order will do."""
    values = sorted({d for row in given.distances for d in row if d})
    for least in (1, 2, len(values) - 1):
        rank = {d: fmpq(least + i) for i, d in enumerate(values)}
        yield replace(given, distances=[[rank.get(d, ZERO) for d in row] for row in given.distances])


def _has_distance_ties(given: PseudoLabelInput) -> bool:
    repeats = len({x for x, _ in given.labeled}) < len(given.labeled)
    return repeats or any(a == b for row in given.distances for a, b in combinations(row, 2))


class PseudoLabel(Op[PseudoLabelInput, PseudoLabelOutput, PseudoLabelOutput]):
    name = "pseudo_label"
    input_type, output_type = PseudoLabelInput, PseudoLabelOutput
    default_cases = 2400
    profiles = ({}, {"weights": "unit", "distance_ties": False})

    def construct(self, choices: Choices, size: Size) -> list[Draft[PseudoLabelInput]]:
        return strategy.construct(
            choices,
            size,
            self.arithmetic,
            weighted=self.allows("weighted"),
            ties=self.allows("distance-ties"),
            highest=ONE if self.allows("threshold-one") else 1 - fmpq(1, GRID),
        )

    def relation_holds(
        self,
        relation: Relation,
        first: tuple[PseudoLabelInput, PseudoLabelOutput],
        second: tuple[PseudoLabelInput, PseudoLabelOutput],
    ) -> bool:
        before, after = first[1], second[1]
        if relation.clause == "relation.prefix":
            return before.log == after.log[: len(before.log)]
        return in_normal_form(before) == in_normal_form(after)

    def trait_tests(self) -> TraitTests[PseudoLabelInput]:
        return {
            "weighted": lambda given: given.weight != 1,
            "distance-ties": _has_distance_ties,
            "threshold-one": lambda given: given.threshold == 1,
        }

    def validate(self, given: PseudoLabelInput) -> None:
        check_task(given.task())

    def answer(self, given: PseudoLabelInput) -> PseudoLabelOutput:
        return run_reference(given, self.claims)

    def truth(self, given: PseudoLabelInput) -> PseudoLabelOutput:
        on_grid = (given.threshold * GRID).q == 1 and (given.weight * GRID).q == 1 and given.weight <= GRID
        if not (self.arithmetic.exact or on_grid):
            raise Unclaimed(f"in floats the threshold and the weight must be multiples of 1/{GRID}, up to {GRID}")
        return run_reference(given, self.claims)

    def judge(
        self, given: PseudoLabelInput, truth: PseudoLabelOutput, output: PseudoLabelOutput, findings: Findings
    ) -> None:
        judge(given, truth, output, findings, self.show, self.claims)

    def nearest_answer(self, given: PseudoLabelInput, output: PseudoLabelOutput) -> PseudoLabelOutput:
        if self.claims.tie_break == "any" and len(output.predictions) == len(given.distances):
            return run_as_observed(given, output, self.claims)
        return self.answer(given)

    def leeway(self, given: PseudoLabelInput, truth: PseudoLabelOutput) -> Leeway:
        if self.claims.tie_break == "any" and _has_distance_ties(given):
            raise Inconclusive("the order of ties may decide any part of the output")
        return Leeway()

    def workings(self, given: PseudoLabelInput, output: PseudoLabelOutput) -> Working | None:
        return wrong_vote(given, self.nearest_answer(given, output), output, self.show_input)

    def size(self, given: PseudoLabelInput) -> int:
        return len(given.distances)

    def reductions(self) -> Sequence[Reduction[PseudoLabelInput]]:
        scalars: list[Reduction[PseudoLabelInput]] = list(map(simpler_field, ("k", "rounds", "weight", "threshold")))
        distances: Reduction[PseudoLabelInput] = simpler_table("distances", mirrored=True)
        return [_fewer_points, _shorter_lists, _fewer_classes, *scalars, _ranked_distances, distances]

    def picture(self, given: PseudoLabelInput) -> Picture:
        notes = {x: "class " + ", ".join(str(y) for point, y in given.labeled if point == x) for x, _ in given.labeled}
        return graph_picture("distances", given.distances, notes, self.show_input)


OP = PseudoLabel
