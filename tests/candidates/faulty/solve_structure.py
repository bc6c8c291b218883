"""Solvers that get validation, components, precedence, order or a payload wrong."""

import math
from fractions import Fraction

from tests.candidates.base.harmonic import to_bits, transpose
from tests.candidates.base.solve import ExactSolve, FloatSolve, reply


class UnanchoredBeforeInvalid(ExactSolve):
    """Scans the components before it validates W."""

    stages = ("unanchored", "invalid", "all_labeled", "over_budget", "run")


class AllLabeledBeforeInvalid(ExactSolve):
    """Returns for an empty U before it validates W."""

    stages = ("all_labeled", "invalid", "unanchored", "over_budget", "run")


class BudgetBeforeUnanchored(ExactSolve):
    """Checks the budget before it scans the components."""

    stages = ("invalid", "all_labeled", "over_budget", "unanchored", "run")


class BudgetBeforeAllLabeled(ExactSolve):
    """Charges for the norm of an empty residual, so an empty U can exhaust a tiny cap."""

    stages = ("invalid", "unanchored", "over_budget", "all_labeled", "run")


class SymmetryInFloats(ExactSolve):
    """Compares an entry with its mirror image after rounding both to 53 bits."""

    def equal(self, x, y):
        return x == y or to_bits(x) == to_bits(y)


class SymmetryIsClose(FloatSolve):
    """Accepts mirror entries that differ in their last few bits."""

    def equal(self, x, y):
        return math.isclose(x, y, rel_tol=1e-12)


class SymmetryBySums(ExactSolve):
    """Takes equal row and column sums for symmetry, so a directed cycle passes."""

    def symmetric(self, p):
        return [self.total(row) for row in p.W] == [self.total(column) for column in transpose(p.W)]


class SymmetryOfStoredEntries(ExactSolve):
    """Looks up the mirror image only of the nonzero entries below the diagonal."""

    def equal(self, x, y):
        return not x or x == y


class TinyNegativeAllowed(ExactSolve):
    """Excuses a negative weight above -1e-20 as rounding noise."""

    def negative(self, w):
        return w < 0 and w * 10**20 < -1


class DiagonalByTrace(ExactSolve):
    """Tests the trace in place of each diagonal entry, so opposite loops cancel."""

    def hollow(self, p):
        return self.total(p.W[i][i] for i in range(p.n)) == 0


class LastDiagonalUnchecked(ExactSolve):
    """Tests the diagonal in a loop that stops one row early, unless there is only one row."""

    def hollow(self, p):
        return not any(p.W[i][i] for i in range(max(1, p.n - 1)))


class LabeledPairsUnchecked(ExactSolve):
    """Does not validate edges between labeled vertices, which the solve never reads."""

    def pairs(self, p):
        free = set(p.free)
        return [(i, j) for i, j in super().pairs(p) if i in free or j in free]


class OnlyDiagonalTilesChecked(ExactSolve):
    """Validates W in tiles of 16 and forgets the tiles off the diagonal."""

    def pairs(self, p):
        return [(i, j) for i, j in super().pairs(p) if i // 16 == j // 16]


class WeakEdgesAreAbsent(ExactSolve):
    """Leaves edges below 1e-15 of a vertex's heaviest out of the component scan."""

    def neighbours(self, W, i):
        edges = super().neighbours(W, i)
        floor = max((W[i][j] for j in edges), default=0) * Fraction(1, 10**15)
        return [j for j in edges if W[i][j] >= floor]


class ReachOf32Steps(ExactSolve):
    """Calls a vertex unanchored when no label lies within 32 edges of it."""

    def islands(self, p):
        reached = frontier = set(p.labeled)
        for _ in range(32):
            frontier = {j for i in frontier for j in self.neighbours(p.W, i)} - reached
            reached = reached | frontier
        parts = [[i for i in part if i not in reached] for part in self.components(p.W)]
        return [part for part in parts if part]


class UnionWithoutFind(ExactSolve):
    """Merges components in one sweep over the edges, relabeling the endpoints and not their whole sets."""

    def components(self, W):
        names = list(range(len(W)))
        for i in range(len(W)):
            group = [i, *self.neighbours(W, i)]
            smallest = min(names[j] for j in group)
            for j in group:
                names[j] = smallest
        return [[i for i, name in enumerate(names) if name == wanted] for wanted in sorted(set(names))]


class IsolatedLabelIsUnanchored(ExactSolve):
    """Reports every vertex of degree zero as unanchored, even a labeled one."""

    def islands(self, p):
        return super().islands(p) + [[i] for i in p.labeled if p.free and not any(p.W[i])]


class FirstIslandOnly(ExactSolve):
    """Stops at the first unanchored component."""

    def listed(self, p, islands):
        return islands[:1]


class IslandsMerged(ExactSolve):
    """Returns all unanchored vertices as one component."""

    def listed(self, p, islands):
        return [sorted(i for island in islands for i in island)]


class SingletonsHideOtherIslands(ExactSolve):
    """Returns early with the isolated vertices and never looks for larger unanchored components."""

    def listed(self, p, islands):
        return [island for island in islands if len(island) == 1] or islands


class IslandsNumberedWithinU(ExactSolve):
    """Names the vertices of unanchored components by their positions in U."""

    def listed(self, p, islands):
        return [[p.free.index(i) for i in island] for island in islands]


class SetOrder(ExactSolve):
    """Takes U in the iteration order of a set, which is increasing only while indices are small."""

    def unlabeled(self, W, labeled):
        return list(set(super().unlabeled(W, labeled)))


class ComponentOrder(ExactSolve):
    """Solves one component after another and concatenates the results."""

    def unlabeled(self, W, labeled):
        return [i for part in self.components(W) for i in part if i not in labeled]


class BoundaryReturnedByColumn(ExactSolve):
    """Returns Y transposed when U is empty."""

    def all_labeled(self, p):
        answer = super().all_labeled(p)
        return answer and {**answer, "Y": transpose(p.Y)}


class EqualColumnsMerged(ExactSolve):
    """Solves repeated columns of Y once and returns them once."""

    def sides(self, p):
        return list(dict(zip(map(tuple, transpose(p.Y)), super().sides(p), strict=True)).values())


class ExhaustedKeepsPlaceholder(ExactSolve):
    """Returns the unfinished column, still zero, with budget-exhausted."""

    def over_budget(self, p):
        return super().over_budget(p) and reply("budget-exhausted", [[Fraction(0)] * p.u], [Fraction(0)])


class OneResidualForAll(ExactSolve):
    """Returns only the largest residual when every column passes."""

    def success(self, columns, residuals):
        return super().success(columns, [max(residuals)])
