"""The sizes past which an input is refused, or a result is left undecided."""

DEFAULT_TOLERANCE = 1e-6

MOST_VERTICES = 50_000_000
MOST_ENTRIES = 1_000_000_000
"""Of a weight matrix, or of the table of scores."""

MOST_UNKNOWNS_IN_HIGH_PRECISION = 1000
MOST_HIGH_PRECISION_WORK = 3 * 10**11
"""Unknowns cubed, times bits of precision."""

MOST_UNKNOWNS_EXACTLY = 5000
MOST_EXACT_WORK = 10**11
"""For the dense method: unknowns squared, times the bits that the common denominator may have."""
