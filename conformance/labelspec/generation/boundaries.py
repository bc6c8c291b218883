"""Values for the labeled vertices."""

from labelspec.generation import palette
from labelspec.generation.dice import Dice
from labelspec.generation.palette import Reach
from labelspec_reference.inputs import ONE, ZERO, Matrix, Vector


def class_count(dice: Dice) -> int:
    return dice.pick(dice.weighted({(2,): 12, (3,): 6, (4, 5): 2, (9, 11, 12, 17, 18, 33): 1}))


def one_hot(dice: Dice, count: int, classes: int) -> Matrix:
    """Every class is used, if there are rows enough."""
    labels = dice.shuffled(
        [*dice.sample(range(classes), count), *(dice.below(classes) for _ in range(count - classes))]
    )
    return [[ONE if c == label else ZERO for c in range(classes)] for label in labels]


def every_class_used(dice: Dice, count: int) -> Matrix:
    return one_hot(dice, count, count if dice.chance(0.2) else min(count, class_count(dice)))


def _again(dice: Dice, reach: Reach, earlier: Matrix) -> Vector:
    """An earlier column, or nearly."""
    column = list(earlier[-1] if dice.chance(0.6) else dice.pick(earlier))
    column[dice.below(len(column))] *= dice.pick((ONE, ONE + 1, 1 + palette.hair(dice, reach)))
    return column


def _column(dice: Dice, count: int, reach: Reach) -> Vector:
    kind, value = (
        dice.weighted({"free": 14, "zero": 1, "constant": 1, "offset": 2, "balanced": 1.5}),
        palette.signed(dice, reach),
    )
    column = [value() for _ in range(count)]
    if kind in ("zero", "constant"):
        column = [ZERO if kind == "zero" else column[0]] * count
    elif kind == "offset":
        offset = palette.power(dice, min(reach.fine, reach.scale) - 3) * dice.pick((1, 1, -1))
        column = [offset + dice.below(4) for _ in column]
    elif kind == "balanced":
        column[dice.below(count)] -= sum(column, ZERO)
    return palette.finished(dice, [column], reach)[0]


def real_values(dice: Dice, count: int, reach: Reach, *, most_columns: int) -> Matrix:
    if dice.chance(0.2):
        return one_hot(dice, count, min(most_columns, class_count(dice)))
    columns: Matrix = []
    for _ in range(1 if dice.chance(0.35) else min(most_columns, class_count(dice))):
        columns.append(_again(dice, reach, columns) if columns and dice.chance(0.15) else _column(dice, count, reach))
    Y = [list(row) for row in zip(*columns, strict=True)]
    if dice.chance(0.08):
        Y[dice.below(count)] = [ZERO] * len(columns)
    elif dice.chance(0.08):
        Y = [[*row[1:], 1 - sum(row[1:], ZERO)] for row in Y]
    return palette.rounded(Y, reach.format)


def most_columns(n: int) -> int:
    """Many columns go with small graphs, so that no case takes a plain implementation long."""
    return 33 if n <= 6 else 5 if n <= 13 else 2
