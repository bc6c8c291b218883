"""`classify`: from points to scores, and on to predictions at new points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from flint import fmpq
from msgspec.structs import replace

from labelspec.arithmetic.reals import Misshapen, NonFinite, Number, from_float, rational
from labelspec.generation.choices import Choices, Size
from labelspec.generation.reductions import simpler_field, simpler_table, subsets
from labelspec.judging.comparison import precision_hint
from labelspec.judging.contraction import negative_scores
from labelspec.judging.expectation import Expectation
from labelspec.judging.findings import Findings, require_shape
from labelspec.judging.leeway import Leeway
from labelspec.judging.number_systems import QUICK_RATIONALS, computing_in, nearest_table
from labelspec.ops import labeling
from labelspec.ops.base import Ask, Draft, Op, Reduction, TraitTests
from labelspec.ops.classify import strategy
from labelspec.ops.classify.truth import Classification
from labelspec.ops.classify.types import ClassifyInput, ClassifyOutput
from labelspec.ops.point_sets import KERNEL_TRAIT_TESTS, smaller_point_sets
from labelspec.ops.spread import restarts_late
from labelspec_reference import classification, diffusion, kernels
from labelspec_reference.diffusion import UNLABELED

FAR_EXPONENT = 30
"""A query is far if γ times its least squared distance is above this."""


@dataclass(frozen=True, slots=True)
class Truth:
    points: Expectation
    queries: Expectation


def _least_exponents(given: ClassifyInput) -> list[fmpq]:
    if given.kernel == "knn" or given.gamma is None:
        return []
    return [given.gamma * min(row) for row in kernels.squared_distances(given.queries, given.points)]


def _fewer_queries(given: ClassifyInput) -> Iterator[ClassifyInput]:
    for keep in ([], *subsets(len(given.queries))):
        yield replace(given, queries=[given.queries[i] for i in keep])


def _fewer_labels(given: ClassifyInput) -> Iterator[ClassifyInput]:
    for gone in diffusion.labeled_vertices(given.labels):
        yield replace(given, labels=[UNLABELED if i == gone else label for i, label in enumerate(given.labels)])


class Classify(Op[ClassifyInput, ClassifyOutput, Truth]):
    name = "classify"
    input_type, output_type = ClassifyInput, ClassifyOutput
    default_cases = 800
    profiles = ({}, {"method": "both", "unanchored": True})

    def construct(self, choices: Choices, size: Size) -> list[Draft[ClassifyInput]]:
        return [Draft(strategy.construct(self, choices, size))]

    def variations(self, choices: Choices, given: ClassifyInput) -> Iterator[ClassifyInput]:
        yield replace(given, labels=choices.shuffled(given.labels))
        yield from super().variations(choices, given)

    def _is_unanchored(self, given: ClassifyInput) -> bool:
        if given.kernel == "rbf":
            return False
        return bool(
            diffusion.stranded(Classification(given, self.claims, self.arithmetic, QUICK_RATIONALS).W, given.labels)
        )

    def _has_a_long_walk(self, given: ClassifyInput) -> bool:
        if given.alpha is not None:
            return restarts_late(given.alpha, self.claims.max_walk)
        with computing_in(self.arithmetic) as numbers:
            longest = Classification(given, self.claims, self.arithmetic, numbers).longest_walk()
        return bool(longest > from_float(self.claims.max_walk))

    def trait_tests(self) -> TraitTests[ClassifyInput]:
        return {
            **labeling.TRAIT_TESTS,
            **KERNEL_TRAIT_TESTS,
            "clamped": lambda given: given.alpha is None,
            "spreading": lambda given: given.alpha is not None,
            "queries": lambda given: given.queries,
            "far-query": lambda given: any(exponent > FAR_EXPONENT for exponent in _least_exponents(given)),
            "loops": lambda given: self.claims.itself,
            "directed": lambda given: given.kernel == "knn" and given.alpha is not None,
            "unanchored": self._is_unanchored,
            "long-walk": self._has_a_long_walk,
        }

    def validate(self, given: ClassifyInput) -> None:
        kernel = given.chosen_kernel
        classification.check_classification(
            given.points, given.labels, given.classes, kernel, given.alpha, given.queries
        )
        labeling.require_few_enough(given.classes)

    def answer(self, given: ClassifyInput) -> ClassifyOutput:
        with computing_in(self.arithmetic) as numbers:
            rows = nearest_table(Classification(given, self.claims, self.arithmetic, numbers).all_rows())
        scores, queries = rows[: len(given.points)], rows[len(given.points) :]
        output = (
            ClassifyOutput()
            if self.claims.output == "labels"
            else ClassifyOutput(scores, [list(row) for row in queries])
        )
        if self.claims.output == "scores":
            return output
        return replace(output, labels=labeling.best_labels(scores), query_labels=labeling.best_labels(queries))

    def truth(self, given: ClassifyInput) -> Truth:
        with computing_in(self.arithmetic) as numbers:
            expected = Classification(given, self.claims, self.arithmetic, numbers).expectation(self.accuracy)
        n = len(given.points)
        return Truth(expected.rows(slice(n), "point"), expected.rows(slice(n, None), "query"))

    def _judge_queries(
        self, given: ClassifyInput, expected: Expectation, rows: list[list[Number]] | None, findings: Findings
    ) -> None:
        if rows is None:
            raise Misshapen("the output has no query_scores")
        require_shape(rows, "query_scores", len(given.queries), given.classes)
        far = {i for i, exponent in enumerate(_least_exponents(given)) if exponent > FAR_EXPONENT}
        lost = {i: x for i in sorted(far) for x in rows[i] if isinstance(x, NonFinite)}
        scores = [expected.scores[i] if i in lost else list(map(rational, row)) for i, row in enumerate(rows)]
        if far:
            not_finite = (f"query {i} has {x.value}" for i, x in lost.items())
            findings.check("classify.far-query", chain(not_finite, expected.differences(scores, sorted(far))))
        if near := [i for i in range(len(rows)) if i not in far]:
            findings.check("classify.query", expected.differences(scores, near))

    def judge(self, given: ClassifyInput, truth: Truth, output: ClassifyOutput, findings: Findings) -> None:
        """With no queries, their fields may be left out."""
        if self.claims.output != "labels":
            scores = truth.points.required_scores(output.scores)
            findings.check("property.nonnegative", negative_scores(scores, truth.points))
            findings.check("classify.scores", truth.points.differences(scores))
            if given.queries or output.query_scores:
                self._judge_queries(given, truth.queries, output.query_scores, findings)
        if self.claims.output != "scores":
            findings.check("harmonic.labels", truth.points.wrong_labels(truth.points.required_labels(output.labels)))
            if given.queries or output.query_labels:
                labels = truth.queries.required_labels(output.query_labels, "query_labels")
                findings.check("classify.query-labels", truth.queries.wrong_labels(labels))

    def leeway(self, given: ClassifyInput, truth: Truth) -> Leeway:
        scores = truth.points.leeway_of_scores() | truth.queries.leeway_of_scores("query_scores")
        labels = truth.points.leeway_of_labels() | truth.queries.leeway_of_labels("query_labels")
        return {"scores": scores, "labels": labels, "both": scores | labels}[self.claims.output]

    def likely_cause(
        self, given: ClassifyInput, truth: Truth, output: ClassifyOutput, ask: Ask[ClassifyInput, ClassifyOutput]
    ) -> str | None:
        if self.claims.output == "labels" or output.scores is None:
            return None
        return precision_hint(output.scores, truth.points.scores, self.arithmetic)

    def caption(self, given: ClassifyInput) -> str | None:
        exponents = _least_exponents(given)
        if not exponents or max(exponents) <= FAR_EXPONENT:
            return None
        return (
            f"the greatest rbf weight of query {exponents.index(max(exponents))} is exp(−{float(max(exponents)):.4g})"
        )

    def size(self, given: ClassifyInput) -> int:
        return len(given.points)

    def reductions(self) -> Sequence[Reduction[ClassifyInput]]:
        scalars: list[Reduction[ClassifyInput]] = list(map(simpler_field, ("k", "alpha", "gamma")))
        tables: list[Reduction[ClassifyInput]] = [simpler_table("points"), simpler_table("queries")]
        return [_fewer_queries, smaller_point_sets, labeling.fewer_classes, _fewer_labels, *scalars, *tables]


OP = Classify
