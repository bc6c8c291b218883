"""Correct expected risks of a randomised predictor under two laws."""

import numpy as np


class ExactRisk:
    """The double sum as it is stated, on fractions."""

    arithmetic = "exact"

    def risk(self, mass, observed, star, h0, h1, predictors, probabilities):
        self.mass, self.observed, self.star = mass, observed, star
        self.h0, self.h1 = h0, h1
        self.rule = self.mixture(predictors, probabilities)
        return {"risks": self.both()}

    def mixture(self, predictors, probabilities):
        return list(zip(predictors, probabilities, strict=True))

    def both(self):
        return [self.expected(self.h0), self.expected(self.h1)]

    def expected(self, truth):
        return sum(chance * self.loss(guess, truth) for guess, chance in self.rule)

    def loss(self, guess, truth):
        return sum(self.mass[x] for x in self.support() if guess[x] != truth[x])

    def support(self):
        return range(len(self.mass))


class FloatRisk(ExactRisk):
    """The same on arrays. Every partial sum is a multiple of 2⁻²⁰ up to 1, so nothing rounds."""

    arithmetic = "binary64"

    def loss(self, guess, truth):
        return np.sum(self.mass[guess != truth])
