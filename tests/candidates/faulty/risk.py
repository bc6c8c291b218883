"""Expected risks with one mistake each."""

from fractions import Fraction

import numpy as np

from tests.candidates.base.risk import ExactRisk, FloatRisk


class AssumesFirstLawSaysZero(ExactRisk):
    """Takes P₀ to be the law with label 0 at x⋆, which may swap the risks and keeps their maximum."""

    def both(self):
        risks = super().both()
        return risks[::-1] if self.h0[self.star] else risks


class RaisesBothRisksToTheBound(ExactRisk):
    """Applies the lower bound q/2 to each risk, though it holds only for the larger."""

    def expected(self, truth):
        return max(super().expected(truth), self.mass[self.star] / 2)


class SkipsTheStar(ExactRisk):
    """Leaves out the point where the laws disagree, and so can fall below the lower bound."""

    def support(self):
        return [x for x in super().support() if x != self.star]


class ObservedPointsAreFree(ExactRisk):
    """Assumes that every predictor is right on the observed points."""

    def support(self):
        return [x for x in super().support() if x not in self.observed]


class SecondRiskAddsTheFullMass(ExactRisk):
    """Derives the second risk as the first plus q(1 − p), without taking qp away."""

    def both(self):
        first = self.expected(self.h0)
        right = sum(chance for guess, chance in self.rule if guess[self.star] == self.h0[self.star])
        return [first, first + self.mass[self.star] * right]


class RiskOfTheMajorityVote(FloatRisk):
    """Scores the predictors' weighted majority in place of averaging their risks."""

    def mixture(self, predictors, probabilities):
        return [((probabilities @ predictors > 0.5).astype(int), 1.0)]


class ZeroMassesShiftThePoints(ExactRisk):
    """Drops zero masses from the list without dropping their labels."""

    def loss(self, guess, truth):
        return sum(mass for x, mass in enumerate(filter(None, self.mass)) if guess[x] != truth[x])


class SkipsUnlikelyPredictors(ExactRisk):
    """Ignores predictors whose probability is below 1e-12."""

    def mixture(self, predictors, probabilities):
        return [pair for pair in super().mixture(predictors, probabilities) if pair[1] * 10**12 >= 1]


class RisksThroughFloats(ExactRisk):
    """Recovers each risk from a double, which works only for short fractions."""

    def expected(self, truth):
        return Fraction(float(super().expected(truth))).limit_denominator(10**7)


class PredictorsPackedInSixteenBits(ExactRisk):
    """Holds a predictor's errors in a 16-bit mask, so later points never count."""

    def support(self):
        return super().support()[:16]


class Binary32RisksInHalfPrecision(FloatRisk):
    """Declares binary32 and rounds the risks to binary16."""

    arithmetic = "binary32"

    def expected(self, truth):
        return float(np.float16(super().expected(truth)))


class LossesCachedAcrossCalls(ExactRisk):
    """Remembers the loss of a predictor against a labeling, though the masses change between calls."""

    def __init__(self):
        self.known = {}

    def loss(self, guess, truth):
        return self.known.setdefault((tuple(guess), tuple(truth)), super().loss(guess, truth))
