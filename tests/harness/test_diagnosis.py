"""Each clause can fail, and a failure names the right clause, a small input and, given evidence, the cause."""

import json
from itertools import islice
from random import Random
from statistics import median

import numpy as np
import pytest
from hypothesis import find, settings

import labelspec
from labelspec.cases.generated import generated_cases
from labelspec.running.options import Options
from labelspec.running.session import Session
from labelspec.strategies import examples
from labelspec_tables import CLAUSES
from tests.candidates import in_the_field
from tests.candidates.base.harmonic import ExactHarmonic, FloatHarmonic
from tests.candidates.base.pseudo_label import ExactPseudoLabel
from tests.candidates.base.risk import ExactRisk
from tests.candidates.base.solve import ExactSolve
from tests.candidates.catalogue import CORRECT, FAULTY, first_failure, in_process, profile, results
from tests.support import check_small

pytestmark = pytest.mark.thorough

BROKEN_BY = {
    "protocol.answer": "solve_numbers:RefusesZeroColumn",
    "protocol.finite": "harmonic:ConstantColumnIsNaN",
    "protocol.shape": "harmonic:OnlyUnlabeledRows",
    "solve.precedence": "solve_structure:UnanchoredBeforeInvalid",
    "solve.invalid-input": "solve_structure:SymmetryInFloats",
    "solve.unanchored": "solve_structure:WeakEdgesAreAbsent",
    "solve.components": "solve_structure:FirstIslandOnly",
    "solve.no-unlabeled": "solve_structure:BoundaryReturnedByColumn",
    "solve.pivot": "solve_literal:BudgetBeforePivot",
    "solve.budget": "solve_counting:NegationIsFree",
    "solve.payload": "solve_numbers:FailureWithoutPayload",
    "solve.residual-test": "solve_literal:EqualResidualFails",
    "solve.status": "solve_numbers:PivotSignInFloats",
    "solve.residual": "solve_numbers:SignedResidual",
    "property.positive-definite": "solve_structure:ReachOf32Steps",
    "property.maximum-principle": "harmonic:LeaksPastTheRange",
    "property.simplex": "harmonic:ClassesBalanced",
    "property.mean-value": "harmonic:ClippedAtZero",
    "property.least-energy": "harmonic:AccuracyOverstated",
    "property.unique": "harmonic:PseudoInverse",
    "harmonic.boundary": "harmonic:BoundaryRowsAveraged",
    "harmonic.unanchored": "harmonic:IslandsNotConstant",
    "harmonic.labels": "harmonic:LabelNeedsAMajority",
    "cholesky.triangular": "cholesky:UpperFactor",
    "property.positive-diagonal": "cholesky:LastColumnNegated",
    "property.product": "cholesky:NoFillIn",
    "cholesky.recurrence": "cholesky:PanelsOfSixteen",
    "substitute.forward": "substitute:DiagonalHasAFloor",
    "substitute.backward": "substitute:BackwardReadsTheUpperTriangle",
    "literal.bits": "solve_literal:DegreesLabeledLast",
    "pseudo_label.threshold": "pseudo_label_votes:StrictThreshold",
    "pseudo_label.vote-tie": "pseudo_label_votes:UntiedVoteTieToLargestClass",
    "pseudo_label.distance-tie": "pseudo_label_votes:DistanceTieToLowestPoint",
    "pseudo_label.weight": "pseudo_label_rounds:LogsWeightThroughAFloat",
    "pseudo_label.order": "pseudo_label_rounds:AddsMostConfidentFirst",
    "pseudo_label.rounds": "pseudo_label_rounds:ZeroRoundsMeansNoCap",
    "pseudo_label.once": "pseudo_label_rounds:LogsEarlierRoundsAgain",
    "pseudo_label.vote": "pseudo_label_rounds:AdditionsVoteInTheirOwnRound",
    "pseudo_label.retraining": "pseudo_label_rounds:ForgetsEarlierRounds",
    "pseudo_label.status": "pseudo_label_rounds:ZeroRoundsBeatsNoInputs",
    "pseudo_label.remaining": "pseudo_label_rounds:BystandersRemain",
    "pseudo_label.classifier": "pseudo_label_rounds:ClassifierMissesRoundAtTheCap",
    "propagate.start": "propagate:ZeroStepsMeansTheLimit",
    "propagate.step": "propagate:DropsSelfLoops",
    "propagate.limit": "propagate:RidgeThenRescale",
    "affinity.unit-diagonal": "affinity:RbfHasNoSelfLoops",
    "affinity.rbf": "affinity:RbfExpandsTheSquare",
    "affinity.degree": "affinity:KnnKeepsEveryTie",
    "affinity.nearest": "affinity:KnnLeavesThePointOut",
    "harmonic.class-mass": "variations:ClassMassWithoutSmoothing",
    "cholesky.indefinite": "reported:FactorsAnIndefiniteMatrix",
    "affinity.symmetrized": "variations:JoinsOnlyMutualNeighbours",
    "property.fixed-point": "spread:SwapsAlphaAndItsComplement",
    "property.contraction": "spread:LoopsCountTwice",
    "spread.start": "spread:ZeroStepsMeanTheLimit",
    "spread.step": "reported:ClipsInPlaceOfResetting",
    "spread.limit": "spread:GivesUpAfterAThousandSteps",
    "classify.scores": "classify:SpreadsWithoutLoops",
    "classify.far-query": "reported:NanForAFarQuery",
    "classify.query": "classify_queries:EpsilonInTheQuerySum",
    "classify.query-labels": "classify_queries:FarQueryGetsTheFirstClass",
    "property.risk-bound": "risk:SkipsTheStar",
    "property.risk-tight": "risk:RiskOfTheMajorityVote",
    "property.risk-identity": "risk:ObservedPointsAreFree",
    "risk.expected": "risk:AssumesFirstLawSaysZero",
}


class MixesTheColumns(ExactHarmonic):
    def harmonic(self, W, labeled, Y):
        return super().harmonic(W, labeled, [[y / len(row) + (len(row) == 1) for y in row] for row in Y])


class LogsBackwardsUnderAnOddCap(ExactPseudoLabel):
    def pseudo_label(self, rounds, **given):
        output = super().pseudo_label(rounds=rounds, **given)
        return output | {"log": output["log"][:: -1 if rounds % 2 else 1]}


RELATIONS_BROKEN_BY = {
    "relation.renumbering": "harmonic:LabeledRowsFirst",
    "relation.scaling": "solve_numbers:HugeWeightsCapped",
    "relation.affine": "harmonic:ClippedAtZero",
    "relation.columns": MixesTheColumns,
    "relation.labeled-edges": "harmonic:BoundaryRowsAveraged",
    "relation.padding": "solve_structure:IsolatedLabelIsUnanchored",
    "relation.literal-scaling": "solve_literal:ResidualNotRooted",
    "relation.diagonal-scaling": "cholesky:UpperFactor",
    "relation.leading-block": "cholesky:FromTheLastRow",
    "relation.monotone": "pseudo_label_votes:DistancesTruncatedToIntegers",
    "relation.prefix": LogsBackwardsUnderAnOddCap,
}
SHRUNK_BY_HYPOTHESIS = [
    "solve_numbers:FailureWithoutPayload",
    "harmonic:ClippedAtZero",
    "harmonic:BoundaryRowsAveraged",
    "cholesky:LastColumnNegated",
    "substitute:BackwardReadsTheUpperTriangle",
    "pseudo_label_votes:StrictThreshold",
    "propagate:RidgeThenRescale",
    "affinity:KnnLeavesThePointOut",
    "spread:SwapsAlphaAndItsComplement",
    "risk:AssumesFirstLawSaysZero",
]
# The first three are broken in test_rude_candidates.py, and the others below.
BROKEN_ELSEWHERE = {
    "protocol.alive",
    "protocol.timely",
    "protocol.framing",
    "protocol.stateless",
    "literal.nan",
    "property.nonnegative",
}


def check(candidate, **options):
    return check_small(in_process(FAULTY.get(candidate, candidate)), **options or {"frozen": True})


def test_every_observable_clause_has_a_fault():
    assert {*BROKEN_BY, *RELATIONS_BROKEN_BY, *BROKEN_ELSEWHERE} == {c.id for c in CLAUSES.values() if c.observable}


@pytest.mark.parametrize(("clause", "fault"), BROKEN_BY.items())
def test_the_clause_fails(clause, fault):
    assert any(clause in result.clauses for result in results(FAULTY[fault]))


@pytest.mark.parametrize(("clause", "fault"), RELATIONS_BROKEN_BY.items())
def test_the_relation_fails(clause, fault):
    with Session(in_process(FAULTY.get(fault, fault)), Options()) as session:
        (op,) = session.claimed_ops().values()
        linked = (case for case in islice(generated_cases(op, 0), 5000) if case.link)
        assert any(clause in session.ask(case).clauses for case in linked if case.link.relation.clause == clause)


def test_a_negative_score_fails_its_own_clause():
    class Centres(in_the_field.RestartByRows):
        claims = {"spread": in_the_field.RestartByRows.expected_claims}

        def spread(self, **given):
            scores = super().spread(**given)["scores"]
            return {"scores": scores - scores.mean()}

    assert "property.nonnegative" in first_failure(Centres).clauses


class SumsFromZeroUndeclared(ExactSolve):
    def solve(self, W, labeled, cap, **rest):
        u = len(W) - len(labeled)
        return super().solve(W=W, labeled=labeled, cap=max(0, cap - (u * (u - 1) // 2 + 4 * u - 1)), **rest)


class InSinglePrecision(FloatHarmonic):
    def harmonic(self, **given):
        return {"scores": np.array(super().harmonic(**given)["scores"], dtype=np.float32)}


class RisksAsFloats(ExactRisk):
    def risk(self, **given):
        return {"risks": list(map(float, super().risk(**given)["risks"]))}


class FiftySteps:
    claims = {"harmonic": {"accuracy": 0.001}}

    def harmonic(self, W, labeled, Y):
        f = np.zeros((len(W), Y.shape[1]))
        f[labeled] = Y
        for _ in range(50):
            f = W @ f / np.maximum(W.sum(axis=1, keepdims=True), 1e-300)
            f[labeled] = Y
        return {"scores": f}


@pytest.mark.parametrize(
    ("fault", "clause", "hint"),
    [
        (SumsFromZeroUndeclared, "solve.budget", "counts as if with `sum_from_zero` true"),
        ("solve_counting:UndeclaredFreeEmptySubtraction", "solve.budget", "`empty_subtraction` false"),
        ("solve_counting:NegationIsFree", "solve.budget", "too low by 1·u"),
        ("solve_counting:OneSubstitutionCounted", "solve.budget", "substitution"),
        ("solve_counting:CounterSharedByColumns", "solve.budget", "share a counter"),
        ("solve_counting:ResidualSkipsZeros", "solve.budget", "terms that are zero"),
        ("solve_counting:CapIn32Bits", "solve.budget", "too narrow"),
        ("solve_literal:MultipliesByReciprocal", "literal.bits", "right but for rounding"),
        (InSinglePrecision, "harmonic.boundary", "right to single precision only"),
        (FiftySteps, "property.simplex", "not converged: these are the scores after"),
        (RisksAsFloats, "property.risk-identity", "right to about double precision only"),
        ("cholesky:UpperFactor", "cholesky.triangular", "transpose it"),
        ("affinity:RbfExpandsTheSquare", "affinity.rbf", "moved to the origin"),
        ("pseudo_label_votes:StrictThreshold", "pseudo_label.threshold", ""),
    ],
)
def test_the_lead_clause_and_the_likely_cause(fault, clause, hint):
    failure = check(fault).failures[0]
    assert (failure.clause, failure.recurs_alone) == (clause, True)
    assert hint in (failure.hint or "")


def test_counterexamples_are_small_even_from_a_few_generated_cases():
    reports = [check(name, generated=True, cases=60, seed=9) for name in list(BROKEN_BY.values())[::3]]
    shown = [report.failures[0] for report in reports if report.failures]
    assert len(shown) >= 12
    assert median(failure.size for failure in shown) <= 3
    assert median(len(json.dumps(failure.input)) for failure in shown) <= 160


def test_the_public_strategy_shrinks_about_as_far_as_a_check():
    found = []
    for name in SHRUNK_BY_HYPOTHESIS:
        fault = FAULTY[name]
        op, arithmetic, claims = profile(fault)

        def is_wrong(example, fault=fault, op=op):
            return example.violations(getattr(fault(), op)(**example.arguments))

        strategy = examples(op, arithmetic=arithmetic, claims=json.loads(claims))
        by_hypothesis = find(strategy, is_wrong, settings=settings(max_examples=300), random=Random(1)).input
        found.append((len(json.dumps(by_hypothesis)), len(json.dumps(check(name).failures[0].input))))
    assert median(drawn / reduced for drawn, reduced in found) <= 1.5
    assert max(drawn / reduced for drawn, reduced in found) <= 3


def test_state_left_over_is_a_failure_and_replays_with_its_history():
    fault = FAULTY["risk:LossesCachedAcrossCalls"]
    (failure,) = check(fault).failures
    assert (failure.clause, failure.recurs_alone, len(failure.history)) == ("protocol.stateless", False, 1)
    assert labelspec.replay(failure, in_process(fault)).verdict == "fail"
    assert labelspec.replay({"op": "risk", "input": failure.input}, in_process(fault)).verdict == "pass"


def test_a_failure_that_never_recurs_still_fails():
    calls = iter(range(10**6))

    class Once(ExactRisk):
        def risk(self, **given):
            return {"risks": [0, 0]} if next(calls) == 5 else super().risk(**given)

    report = check(Once)
    assert (report.verdict, report.failures[0].history) == ("fail", [])
    assert "did not recur" in report.failures[0].detail


def test_letting_a_nan_through_brings_advice_and_no_failure():
    literal = [c for c in CORRECT.values() if profile(c) == ("solve", "binary64", b'{"literal":true}')]
    advised = next(c for c in literal if any(result.advice for result in results(c)))
    report = check(advised, seed=0)
    assert (report.verdict, [advice.clause for advice in report.advice]) == ("pass", ["literal.nan"])
