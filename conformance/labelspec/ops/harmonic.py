"""`harmonic`: the scores of least energy, by any method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
from flint import fmpq

from labelspec.arithmetic.reals import from_float
from labelspec.generation import boundaries
from labelspec.generation.choices import Choices, Size
from labelspec.generation.graphs import labeled_graph
from labelspec.generation.numbers import NumberLimits
from labelspec.judging.comparison import scores_hint, with_boundary
from labelspec.judging.expectation import Expectation, RawScores
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway
from labelspec.judging.number_systems import QUICK_RATIONALS
from labelspec.judging.oracle import extend, magnitude, walk_lengths
from labelspec.judging.properties import Scores, is_one_hot
from labelspec.ops import labeling
from labelspec.ops.base import Ask, Draft, Op, Picture, Reduction, Relation, TraitTests
from labelspec.ops.boundary import (
    WEIGHT_TRAIT_TESTS,
    Boundary,
    boundary_picture,
    boundary_reductions,
    boundary_variations,
    on_vertices,
    related,
    related_scores,
)
from labelspec_reference import diffusion, graph
from labelspec_reference.extension import minimiser
from labelspec_reference.inputs import ZERO, Matrix
from labelspec_reference.number_systems import RATIONALS


class HarmonicInput(Boundary, frozen=True):
    pass


class HarmonicOutput(msgspec.Struct, frozen=True, omit_defaults=True):
    scores: list[list[fmpq]] | None = None
    labels: list[int] | None = None


@dataclass(frozen=True, slots=True)
class Truth:
    expected: Expectation
    relative_slack: fmpq
    free: list[int]
    loose: list[list[int]]


def _classes_of(given: HarmonicInput) -> list[int]:
    """Y must be one-hot."""
    given_classes = dict(zip(given.labeled, labeling.best_labels(given.Y), strict=True))
    return [given_classes.get(vertex, diffusion.UNLABELED) for vertex in range(len(given.W))]


class Harmonic(Op[HarmonicInput, HarmonicOutput, Truth]):
    name = "harmonic"
    input_type, output_type = HarmonicInput, HarmonicOutput
    default_cases = 2000
    profiles = ({}, {"boundary": "one-hot"}, {"boundary": "one-hot", "output": "labels"}, {"unanchored": True})

    def construct(self, choices: Choices, size: Size) -> list[Draft[HarmonicInput]]:
        n = choices.pick(size.value)
        limits, one_hot = NumberLimits.of(choices, self.arithmetic, n).for_system(n), not self.allows("real-values")
        loose = choices.weighted({0: 6, 1: 3, 2: 1}) if self.allows("unanchored") else 0
        W, labeled = labeled_graph(
            choices,
            n + (one_hot and n == 2),
            limits,
            loose=loose,
            least_labeled=n if choices.chance(0.015) and not loose else 1 + one_hot,
            most_unlabeled=68 if self.arithmetic.exact else 130,
        )
        if one_hot:
            Y = boundaries.every_class_used(choices, len(labeled))
        else:
            Y = boundaries.real_values(choices, len(labeled), limits, most_columns=boundaries.most_columns(n))
        if not self.allows("negative-values"):
            Y = [[abs(y) for y in row] for row in Y]
        if not self.allows("weighted"):
            W = diffusion.binarized(W, RATIONALS)
        given = HarmonicInput(W, labeled, Y)
        if not self.allows("labeled-later"):
            given = on_vertices(given, labeling.numbering(self, len(W), labeled))
        drafts = [Draft(given)]
        determined = self.arithmetic.exact and not (loose or self.accuracy)
        if determined and self.allows("negative-values") and size is Size.SMALL and choices.chance(0.4):
            drafts.append(Draft(*related(choices, given)))
        return drafts

    def relation_holds(
        self,
        relation: Relation,
        first: tuple[HarmonicInput, HarmonicOutput],
        second: tuple[HarmonicInput, HarmonicOutput],
    ) -> bool:
        return related_scores(relation, first[1].scores or []) == second[1].scores

    def variations(self, choices: Choices, given: HarmonicInput) -> Iterator[HarmonicInput]:
        return boundary_variations(choices, given)

    def validate(self, given: HarmonicInput) -> None:
        graph.check_boundary(given.W, given.labeled, given.Y)
        graph.check_weights(given.W)

    def answer(self, given: HarmonicInput) -> HarmonicOutput:
        scores = minimiser(self._weights(given), given.labeled, given.Y)
        if self.claims.class_mass:
            scores = diffusion.with_class_mass(scores, _classes_of(given))
        return (
            HarmonicOutput(labels=labeling.best_labels(scores))
            if self.claims.output == "labels"
            else HarmonicOutput(scores)
        )

    def _weights(self, given: HarmonicInput) -> Matrix:
        return diffusion.binarized(given.W, RATIONALS) if self.claims.binarize else given.W

    def _has_a_long_walk(self, given: HarmonicInput) -> bool:
        stranded = set(range(len(given.W))) - diffusion.reaching(given.W, given.labeled)
        lengths = walk_lengths(self._weights(given), {*given.labeled, *stranded}, QUICK_RATIONALS)
        return any(length > from_float(self.claims.max_walk) for length in lengths)

    def trait_tests(self) -> TraitTests[HarmonicInput]:
        return {
            "negative-values": lambda given: any(y < 0 for row in given.Y for y in row),
            "real-values": lambda given: not is_one_hot(given.Y) or not all(map(any, zip(*given.Y, strict=True))),
            "labeled-later": lambda given: given.labeled[-1] >= len(given.labeled),
            "unanchored": lambda given: len(diffusion.reaching(given.W, given.labeled)) < len(given.W),
            "long-walk": self._has_a_long_walk,
            **WEIGHT_TRAIT_TESTS,
        }

    def truth(self, given: HarmonicInput) -> Truth:
        loose = graph.unanchored(given.W, given.labeled) if self.allows("unanchored") else []
        # Holding one vertex of each unanchored component at 0 picks one minimiser.
        grounded = [component[0] for component in loose]
        Y = given.Y + [[ZERO] * len(given.Y[0])] * len(grounded)
        extension = extend(self._weights(given), given.labeled + grounded, Y, self.arithmetic)
        free = graph.unlabeled_vertices(len(given.W), [*given.labeled, *(v for part in loose for v in part)])
        slack = extension.slack if self.allows("real-values") else [max(extension.slack)] * len(extension.slack)
        if self.claims.class_mass:
            raw = RawScores(extension.scores, free, slack[0], self.accuracy, self.arithmetic, bool(self.accuracy))
            expected = raw.carried_through(lambda scores: diffusion.with_class_mass(scores, _classes_of(given)))
        else:
            promised = self.accuracy * magnitude(Y) if self.accuracy else ZERO
            expected = Expectation.by_column(extension.scores, [bound + promised for bound in slack], self.arithmetic)
        return Truth(expected, extension.relative_slack, free, loose)

    def judge(self, given: HarmonicInput, truth: Truth, output: HarmonicOutput, findings: Findings) -> None:
        expected = truth.expected
        if self.claims.output == "labels":
            labels, unlabeled = (
                expected.required_labels(output.labels),
                graph.unlabeled_vertices(len(given.W), given.labeled),
            )
            findings.check("harmonic.boundary", expected.wrong_labels(labels, given.labeled))
            findings.check("harmonic.labels", expected.wrong_labels(labels, unlabeled))
            return
        scores, echo = expected.required_scores(output.scores), expected
        if rounding := self.arithmetic.rounding(len(given.W)):
            echo = expected.loosened([rounding * max(map(abs, column)) for column in zip(*given.Y, strict=True)])
        findings.check("harmonic.boundary", echo.differences(scores, given.labeled))
        if self.claims.class_mass:
            findings.check("harmonic.class-mass", expected.differences(scores, truth.free))
            return
        self._scores(given, truth, scores).check_harmonic(findings)
        findings.check("property.unique", expected.differences(scores, truth.free))
        if truth.loose:
            findings.check("harmonic.unanchored", self._not_constant(scores, truth))

    def leeway(self, given: HarmonicInput, truth: Truth) -> Leeway:
        expected, rounding = truth.expected, self.arithmetic.rounding(len(given.W))
        if self.claims.output == "labels":
            return expected.leeway_of_labels()
        if is_one_hot(given.Y) and not self.claims.class_mass:
            # Under the claim of a one-hot boundary, every column gets the greatest bound.
            expected = Expectation.by_column(
                expected.scores, [max(expected.slack[0])] * len(given.Y[0]), self.arithmetic
            )
        expected = expected.loosened([rounding * max(map(abs, column)) for column in zip(*given.Y, strict=True)])
        loose = Leeway(alternatives={("scores", vertex): None for component in truth.loose for vertex in component})
        return expected.leeway_of_scores() | loose

    def _scores(self, given: HarmonicInput, truth: Truth, scores: Matrix) -> Scores:
        f = with_boundary(scores, given.labeled, given.Y)
        return Scores(self._weights(given), given.Y, truth.free, f, truth.expected.slack[0], self.show)

    def _not_constant(self, scores: Matrix, truth: Truth) -> Iterator[str]:
        for first, *others in truth.loose:
            for c, constant in enumerate(scores[first]):
                allowed = 2 * (truth.expected.slack[first][c] + truth.relative_slack * abs(constant))
                for vertex in others:
                    if abs(scores[vertex][c] - constant) > allowed:
                        yield (
                            f"vertices {first} and {vertex} are in one unanchored component, but have "
                            f"{self.show(constant)} and {self.show(scores[vertex][c])} in column {c}"
                        )

    def likely_cause(
        self, given: HarmonicInput, truth: Truth, output: HarmonicOutput, ask: Ask[HarmonicInput, HarmonicOutput]
    ) -> str | None:
        if self.claims.output == "labels" or output.scores is None or truth.loose or self.claims.class_mass:
            return None
        return scores_hint(
            output.scores, self._scores(given, truth, output.scores), truth.expected.scores, self.arithmetic
        )

    def size(self, given: HarmonicInput) -> int:
        return len(given.W)

    def reductions(self) -> Sequence[Reduction[HarmonicInput]]:
        return boundary_reductions()

    def picture(self, given: HarmonicInput) -> Picture:
        return boundary_picture(given, self.show_input)


OP = Harmonic
