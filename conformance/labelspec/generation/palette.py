"""Families of numbers, each of which shows some kind of fault, kept within what an arithmetic can decide."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from flint import fmpq

from labelspec.generation.dice import Dice
from labelspec.reals import Format
from labelspec_reference.inputs import ONE, ZERO, Matrix

Sampler: TypeAlias = Callable[[], fmpq]

TWO, TEN = fmpq(2), fmpq(10)
_WORD_EDGES = (2**15, 2**24, 2**31, 2**32, 2**53, 2**63, 2**64)


@dataclass(frozen=True)
class Reach:
    """How far numbers may go, in bits."""

    format: Format
    contrast: int
    """Between entries of one table."""
    scale: int
    """Of any entry from 1."""
    fine: int
    """Between entries that are nearly equal."""
    digits: int
    """Of a numerator."""

    @staticmethod
    def of(form: Format, *, literal: bool = False) -> "Reach":
        if form.exact:
            return Reach(form, contrast=1200, scale=1300, fine=1200, digits=100)
        if literal:
            return Reach(form, contrast=70, scale=400, fine=52, digits=53)
        # Past about half the precision, contrast makes a system inconclusive.
        return Reach(form, form.precision // 2 - 3, form.reach - 1, form.precision - 1, form.precision)

    def for_system(self, n: int) -> "Reach":
        """Exact solutions grow with size, and should stay quick and under the 4,300 digits that Python prints."""
        if not self.format.exact:
            return self
        budget = 2400 // max(n - 1, 1) if n <= 8 else 360 // n
        return replace(
            self, contrast=min(self.contrast, budget), fine=budget // 2, digits=max(2, min(70, budget // 4))
        )


def exponent(dice: Dice, most: int) -> int:
    """Mostly moderate, with the far end well covered."""
    if dice.chance(0.12):
        return max(1, most - dice.below(1 + most // 8))
    return dice.between(min(2, most), min(most, dice.weighted({14: 3, 60: 3, 140: 3, most + 1000: 1})))


def power(dice: Dice, most: int) -> fmpq:
    """A power of 10 or of 2, from about 4 up to 2 to the `most`."""
    bits = exponent(dice, most)
    return TEN ** (bits * 3 // 10) if bits > 3 and dice.chance(0.5) else TWO**bits


def hair(dice: Dice, reach: Reach) -> fmpq:
    """A relative difference that a hidden tolerance would miss."""
    if reach.format.exact:
        return 1 / power(dice, reach.fine) / 8
    return TWO ** -max(4, reach.fine - dice.pick((0, 0, 1, 3, dice.below(reach.fine))))


def plain(dice: Dice) -> Sampler:
    """Positive numbers of about one size."""
    kind = dice.weighted({"unit": 2, "small": 4, "integers": 3, "fractions": 3})
    if kind == "unit":
        return lambda: ONE
    if kind == "fractions":
        return lambda: fmpq(dice.between(1, 9), dice.between(1, 9))
    top = 4 if kind == "small" else 30
    return lambda: fmpq(dice.between(1, top))


def delicate(dice: Dice, reach: Reach) -> Sampler:
    """Positive numbers of about one size, which need every digit."""
    kind = dice.weighted({"near": 2, "long": 3, "word": 1 if reach.format.exact and reach.digits > 64 else 0})
    if kind == "near":
        step = hair(dice, reach)
        return lambda: 1 + dice.below(4) * step
    if kind == "word":
        edge = dice.pick(_WORD_EDGES)
        return lambda: fmpq(edge + dice.between(-1, 2))
    below = dice.bits(reach.digits) if reach.format.exact else 2**reach.digits
    return lambda: fmpq(dice.bits(reach.digits), below) * dice.between(1, 4)


def level(dice: Dice, reach: Reach) -> Sampler:
    """Positive numbers with little contrast."""
    return delicate(dice, reach) if dice.chance(0.25) else plain(dice)


def positive(dice: Dice, reach: Reach) -> Sampler:
    kind = dice.weighted({"level": 8, "two levels": 1, "spread": 1})
    if kind == "level":
        return level(dice, reach)
    if kind == "two levels":
        high = power(dice, reach.contrast)
        return lambda: dice.between(1, 3) * (high if dice.chance(0.5) else ONE)
    most = exponent(dice, reach.contrast)
    return lambda: dice.between(1, 3) * TWO ** -dice.between(0, most)


def signed(dice: Dice, reach: Reach) -> Sampler:
    magnitude, zeros, negatives = positive(dice, reach), dice.pick((0, 0.2, 0.5)), dice.pick((0, 0.5, 0.5, 1))
    return lambda: ZERO if dice.chance(zeros) else -magnitude() if dice.chance(negatives) else magnitude()


def scale_for(dice: Dice, table: Matrix, most: int) -> fmpq:
    """A factor that keeps every entry within 2 to the ± `most`."""
    sizes = [x.p.bit_length() - x.q.bit_length() for row in table for x in row if x] or [0]
    up = dice.chance(0.4)
    room = most - 1 - max(0, max(sizes) if up else -min(sizes))
    if room < 2:
        return ONE
    return power(dice, room) if up else 1 / power(dice, room)


def times(table: Matrix, factor: fmpq) -> Matrix:
    return [[x * factor for x in row] for row in table]


def rounded(table: Matrix, form: Format) -> Matrix:
    return table if form.exact else [[form.rounded(x) for x in row] for row in table]


def finished(dice: Dice, table: Matrix, reach: Reach) -> Matrix:
    """The table, at times scaled far up or down, in numbers that the arithmetic holds."""
    if dice.chance(0.25):
        table = times(table, scale_for(dice, table, reach.scale))
    return rounded(table, reach.format)


def zeros(height: int, width: int) -> Matrix:
    return [[ZERO] * width for _ in range(height)]
