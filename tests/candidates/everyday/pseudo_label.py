"""Faulty pseudo-labeling."""

import numpy as np


class _PseudoLabel:
    def pseudo_label(self, distances, labeled, unlabeled, classes, k, threshold, weight, rounds):
        records = [(int(point), int(label), 1.0) for point, label in labeled]
        remaining = [int(point) for point in unlabeled]
        log = []
        status = "round-cap" if remaining else "no-unlabeled-inputs"
        for round_index in range(rounds if remaining else 0):
            voters = self._voters(records)
            added = set()
            for point in remaining:
                label, confidence = self._vote(distances[point], voters, classes, k)
                if confidence >= threshold:
                    records.append((point, label, self._record_weight(weight)))
                    log.append([round_index, point, label, weight])
                    added.add(point)
            remaining = [point for point in remaining if point not in added]
            if not added or not remaining:
                status = "no-additions" if remaining else "all-labelled"
                break
        predictions = [self._vote(row, records, classes, k)[0] for row in distances]
        return {"status": status, "log": log, "remaining": remaining, "predictions": predictions}

    def _voters(self, records):
        return list(records)

    def _record_weight(self, weight):
        return weight

    def _vote(self, row, records, classes, k):
        totals = np.zeros(classes)
        for place in np.argsort(row[[record[0] for record in records]], kind="stable")[:k]:
            _, label, weight = records[place]
            totals[label] += weight
        winner = self._winner(totals)
        return winner, self._confidence(totals, winner, k)

    def _winner(self, totals):
        return int(totals.argmax())

    def _confidence(self, totals, winner, k):
        return totals[winner] / totals.sum()


class PseudoLabelsVoteAtFullWeight(_PseudoLabel):
    """A pseudo-label is logged with its weight but votes with weight 1."""

    def _record_weight(self, weight):
        return 1.0


class AdditionsVoteInTheSameRound(_PseudoLabel):
    """The training list is not copied, so a point added in a round votes on the later points of that round."""

    def _voters(self, records):
        return records


class ConfidenceDividedByK(_PseudoLabel):
    """The confidence is the winning total divided by k instead of by the weight of the k records."""

    # With light pseudo-labels this looks like a strict threshold or an early stop.
    def _confidence(self, totals, winner, k):
        return totals[winner] / k


class VoteTiesGoToLargestClass(_PseudoLabel):
    """Among classes with equal totals the largest wins instead of the smallest."""

    def _winner(self, totals):
        return int(np.argsort(totals, kind="stable")[-1])
