"""The sizes past which an input is refused, or a result is left undecided."""

DEFAULT_TOLERANCE = 1e-6

MOST_VERTICES = 50_000_000
MOST_ENTRIES = 1_000_000_000
"""This limits a weight matrix, and the table of scores."""

MOST_UNPACKED_BYTES = 2**31

MOST_DENSE_UNKNOWNS = 20_000
"""Elimination takes a sparse graph down to a dense rest, which may have this many vertices."""
MOST_DENSE_UNKNOWNS_AFTER_A_FAILURE = 6000
"""Once scores are proved wrong, a longer wait would only add which labels are."""

MOST_UNKNOWNS_IN_HIGH_PRECISION = 1000
MOST_HIGH_PRECISION_WORK = 3 * 10**11
"""The work is the unknowns cubed, times the bits of precision."""

MOST_UNKNOWNS_EXACTLY = 5000
MOST_EXACT_WORK = 10**11
"""The dense method's work is the unknowns squared, times the bits that the common denominator may have."""
