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


def _column(dice: Dice, count: int, reach: Reach, earlier: Matrix) -> Vector:
    kind = dice.weighted({"free": 14, "zero": 1, "constant": 1, "offset": 2, "again": 2 if earlier else 0})
    if kind == "zero":
        return [ZERO] * count
    if kind == "again":
        return list(dice.pick(earlier))
    if kind == "offset":
        offset = palette.power(dice, min(reach.fine, reach.scale) - 3) * dice.pick((1, 1, -1))
        return [offset + dice.below(4) for _ in range(count)]
    value = palette.signed(dice, reach)
    return [value()] * count if kind == "constant" else [value() for _ in range(count)]


def real_values(dice: Dice, count: int, reach: Reach, *, most_columns: int) -> Matrix:
    if dice.chance(0.2):
        return one_hot(dice, count, min(most_columns, class_count(dice)))
    columns: Matrix = []
    for _ in range(1 if dice.chance(0.35) else min(most_columns, class_count(dice))):
        columns += palette.finished(dice, [_column(dice, count, reach, columns)], reach)
    return [list(row) for row in zip(*columns, strict=True)]


def most_columns(n: int) -> int:
    """Many columns go with small graphs, so that no case takes a plain implementation long."""
    return 33 if n <= 6 else 5 if n <= 13 else 2
