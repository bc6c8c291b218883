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
_WORD_BITS = (8, 15, 15, 15, 16, 24, 31, 31, 31, 32, 53, 63, 64)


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

    theme: Sampler | None = None
    """If set, all the numbers of a problem come from it, so that they can coincide or overflow together."""

    @staticmethod
    def of(dice: Dice, form: Format, n: int, *, literal: bool = False) -> "Reach":
        if form.exact:
            reach = Reach(form, contrast=1200, scale=1300, fine=1200, digits=100)
        elif literal:
            reach = Reach(form, contrast=70, scale=400, fine=52, digits=53)
        else:
            # Past about half the precision, contrast makes a system inconclusive.
            reach = Reach(form, form.precision // 2 - 3, form.reach - 1, form.precision - 1, form.precision)
        return replace(reach, theme=_theme(dice, reach.for_system(n), n)) if dice.chance(0.36) else reach

    def unconditioned(self) -> "Reach":
        """For a problem that solves no system, and so may have links as weak as the arithmetic holds."""
        return replace(self, contrast=self.scale - 8)

    def for_system(self, n: int) -> "Reach":
        """Exact solutions grow with size, and should stay quick and under the 4,300 digits that Python prints."""
        if not self.format.exact:
            return self
        budget = 2400 // max(n - 1, 1) if n <= 8 else 360 // n
        return replace(self, contrast=min(self.contrast, budget), fine=budget // 2, digits=max(2, min(70, budget // 4)))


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
    # The last bit shows in what is compared exactly; a solve needs more to rise above its rounding.
    return TWO ** -dice.pick(
        (reach.fine, reach.fine, dice.between(4, reach.fine), *[reach.fine * dice.between(60, 80) // 100] * 2)
    )


def word(dice: Dice, form: Format, widest: int = 64) -> Callable[[], int]:
    """Integers that just fit a machine word, so that their sums and products do not."""
    widest = widest if form.exact else min(form.precision, form.reach - 4)
    edge = 2 ** dice.pick([bits for bits in _WORD_BITS if bits <= widest])
    return (lambda: edge - dice.between(1, 3)) if dice.chance(0.3) else lambda: edge - 1 - dice.below(edge // 4)


def _theme(dice: Dice, reach: Reach, n: int) -> Sampler:
    kind = dice.weighted({"few": 4, "all but one": 4, "decimal": 1, "word": 4})
    if kind == "few":
        few = dice.pick(((1, 2), (1, 2), (1, 2, 3), (1, 2, 4)))
        unit = dice.pick((1, 1, 2))
        return lambda: fmpq(dice.pick(few), unit)
    if kind == "all but one":
        odd, share = (1 + (hair(dice, reach) if dice.chance(0.5) else ONE), dice.pick((0, 0, 1 / n, 1 / n, 0.3)))
        return lambda: odd if dice.chance(share) else ONE
    if kind == "decimal":
        unit = dice.pick((10, 10, 100))
        return lambda: fmpq(dice.between(1, unit), unit)
    whole = word(dice, reach.format, widest=64 if n <= 13 else 16)
    fractions = reach.format.exact and n <= 4 and dice.chance(0.25)
    return lambda: fmpq(whole(), whole() if fractions else 1)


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
    if dice.chance(0.4):
        step = hair(dice, reach)
        return lambda: 1 + dice.below(4) * step
    below = dice.bits(reach.digits) if reach.format.exact else 2**reach.digits
    return lambda: fmpq(dice.bits(reach.digits), below) * dice.between(1, 4)


def level(dice: Dice, reach: Reach) -> Sampler:
    """Positive numbers with little contrast."""
    return reach.theme or (delicate(dice, reach) if dice.chance(0.33) else plain(dice))


def positive(dice: Dice, reach: Reach) -> Sampler:
    kind = dice.weighted({"level": 8, "two levels": 1, "spread": 1})
    if kind == "level" or reach.theme:
        return level(dice, reach)
    if kind == "two levels":
        high = power(dice, reach.contrast)
        return lambda: dice.between(1, 3) * (high if dice.chance(0.5) else ONE)
    most = exponent(dice, reach.contrast)
    return lambda: dice.between(1, 3) * TWO ** -dice.between(0, most)


def signed(dice: Dice, reach: Reach) -> Sampler:
    magnitude, zeros, negatives = (positive(dice, reach), dice.pick((0, 0, 0.2, 0.5)), dice.pick((0, 0, 0.5, 0.5, 1)))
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
    if dice.chance(0.05 if reach.theme else 0.33):
        table = times(table, scale_for(dice, table, reach.scale))
    return rounded(table, reach.format)


def zeros(height: int, width: int) -> Matrix:
    return [[ZERO] * width for _ in range(height)]
