"""SymPy, loaded when it is first used. It takes longer to import than a replay takes to run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sympy
else:
    import lazy_loader

    sympy = lazy_loader.load("sympy")

__all__ = ["sympy"]
