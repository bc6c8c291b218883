"""Compiling with Numba. Its cache on disk saves seconds, but a read-only or full disk must not cost the solver."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any

import numba

_TROUBLE_WITH_THE_CACHE = (RuntimeError, OSError, EOFError, UnpicklingError)


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """The result releases the interpreter lock, and divides by zero as NumPy does."""

    @cache
    def kernel(on_disk: bool) -> Any:
        return numba.njit(cache=on_disk, nogil=True, error_model="numpy")(function)

    def call(*arguments: Any) -> Any:
        with suppress(*_TROUBLE_WITH_THE_CACHE):
            return kernel(True)(*arguments)
        return kernel(False)(*arguments)

    return call
