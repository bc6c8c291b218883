"""The garbage collector, in the processes that labelspec owns."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """Imports and cases make many lists and few cycles, so frequent collections would only cost time."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def skip_the_last_collections() -> None:
    """On its way out Python would search every imported library for cycles, several times."""
    gc.freeze()
