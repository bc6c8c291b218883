"""Expected risks that conform, by different routes."""

import sympy

from tests.candidates.base.risk import ExactRisk, FloatRisk


class SharedPartPlusStar(ExactRisk):
    """Uses the identity: A + qp and A + q(1 − p), returned as SymPy numbers."""

    def both(self):
        wrong = [sum(chance for guess, chance in self.rule if guess[x] != label) for x, label in enumerate(self.h0)]
        q, p = self.mass[self.star], wrong[self.star]
        away = sum(self.mass[x] * wrong[x] for x in self.support() if x != self.star)
        return [sympy.Rational(r.numerator, r.denominator) for r in (away + q * p, away + q * (1 - p))]


class MeanPredictor:
    """Averages the predictors first, in binary64, and measures the distance of that mean from each law."""

    def risk(self, mass, observed, star, h0, h1, predictors, probabilities):
        mean = probabilities @ predictors
        return {"risks": (abs(mean - h0) @ mass, abs(mean - h1) @ mass)}


class Binary32OneMinusAccuracy(FloatRisk):
    """Subtracts the expected accuracy from 1 in binary32, last predictor first."""

    arithmetic = "binary32"

    def expected(self, truth):
        return 1 - sum(chance * self.loss(guess, 1 - truth) for guess, chance in reversed(self.rule))
