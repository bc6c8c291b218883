"""Pseudo-labeling that conforms, by different routes."""

import heapq
from bisect import insort
from math import lcm

import numpy as np
import sympy

from tests.candidates.base.pseudo_label import ExactPseudoLabel, FloatPseudoLabel


class HeapOfNeighbours(ExactPseudoLabel):
    """Selects with a heap, compares without dividing, and lists the remaining points backwards."""

    def neighbours(self, point):
        row = self.distances[point]
        heap = [(row[record.point], record) for record in self.records]
        heapq.heapify(heap)
        return [heapq.heappop(heap)[1] for _ in range(self.k)]

    def accepts(self, votes):
        return max(votes.values()) >= self.threshold * sum(votes.values())

    def remaining(self):
        return self.pending[::-1]


class IncrementalIntegers:
    """Updates each point's k nearest records as they arrive, votes in integers, and logs SymPy numbers."""

    arithmetic = "exact"

    def pseudo_label(self, distances, labeled, unlabeled, classes, k, threshold, weight, rounds):
        unit = lcm(*(d.denominator for row in distances for d in row))
        table = [[d.numerator * (unit // d.denominator) for d in row] for row in distances]
        nearest = [[] for _ in table]

        def offer(point, label, vote):
            # Inserting to the right of equal distances keeps earlier records ahead.
            for near, distance in zip(nearest, table[point], strict=True):
                insort(near, (distance, label, vote), key=lambda entry: entry[0])
                del near[k:]

        def poll(point):
            tally = [0] * classes
            for _, label, vote in nearest[point]:
                tally[label] += vote
            return tally.index(max(tally)), max(tally) >= threshold * sum(tally)

        for point, label in labeled:
            offer(point, label, weight.denominator)
        logged_weight = sympy.Rational(weight.numerator, weight.denominator)
        left, log, t = list(unlabeled), [], 0
        status = None if left else "no-unlabeled-inputs"
        while not status and t < rounds:
            polls = {point: poll(point) for point in left}
            for point, (label, sure) in polls.items():
                if sure:
                    offer(point, label, weight.numerator)
                    log.append((t, point, label, logged_weight))
            left = [point for point, (_, sure) in polls.items() if not sure]
            if not left:
                status = "all-labelled"
            elif len(left) == len(polls):
                status = "no-additions"
            t += 1
        return {
            "status": status or "round-cap",
            "log": log,
            "remaining": set(left),
            "predictions": [poll(point)[0] for point in range(len(table))],
        }


class WholeRoundsAsArrays:
    """Votes at every point at once in binary64, and answers with NumPy values."""

    def pseudo_label(self, distances, labeled, unlabeled, classes, k, threshold, weight, rounds):
        points, ballots = labeled[:, 0], np.eye(classes)[labeled[:, 1]]
        left, log = unlabeled, []

        def tally():
            return ballots[np.argsort(distances[:, points], axis=1, kind="stable")[:, :k]].sum(axis=1)

        status = "round-cap" if left.size else "no-unlabeled-inputs"
        for t in range(min(rounds, left.size)):
            votes = tally()[left]
            sure = votes.max(axis=1) >= threshold * votes.sum(axis=1)
            added, labels, left = left[sure], votes.argmax(axis=1)[sure], left[~sure]
            log += [[t, point, label, weight] for point, label in zip(added, labels, strict=True)]
            points = np.concatenate([points, added])
            ballots = np.vstack([ballots, weight * np.eye(classes)[labels]])
            if not (added.size and left.size):
                status = "no-additions" if left.size else "all-labelled"
                break
        predictions = tally().argmax(axis=1)
        return {"status": status, "log": log, "remaining": np.sort(left), "predictions": predictions}


class Binary32Distances(FloatPseudoLabel):
    """Ranks binary32 distances, and returns the remaining points as a set."""

    arithmetic = "binary32"

    def remaining(self):
        return set(self.pending)


class UnitWeightHeadCount(ExactPseudoLabel):
    """Claims unit weights, and so counts heads and divides by k."""

    claims = {"pseudo_label": {"weights": "unit"}}

    def remember(self, point, label, weight):
        super().remember(point, label, 1)

    def accepts(self, votes):
        return max(votes.values()) >= self.threshold * self.k


class UntiedLatestRecordFirst(FloatPseudoLabel):
    """Claims no distance ties, and would give them to the latest record."""

    claims = {"pseudo_label": {"distance_ties": False}}

    def tie_key(self, record):
        return -record.position
