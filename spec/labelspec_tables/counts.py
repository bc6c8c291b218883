"""The op-count formulas as SymPy expressions, and their values under each reading."""

from __future__ import annotations

from functools import cache
from itertools import product

import msgspec

from labelspec_tables import FLAGS, PHASES
from labelspec_tables.symbolic import sympy


class Counting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of the eight legal ways to count operations."""

    sum_from_zero: bool = FLAGS["sum_from_zero"].default
    empty_subtraction: bool = FLAGS["empty_subtraction"].default
    residual_test: bool = FLAGS["residual_test"].default


DEFAULT_COUNTING = Counting()
READINGS = tuple(Counting(*answers) for answers in product((False, True), repeat=len(FLAGS)))


@cache
def symbols() -> dict[str, sympy.Symbol]:
    return {name: sympy.Symbol(name) for name in ("u", "b", *(flag.symbol for flag in FLAGS.values()))}


@cache
def formula(phase: str | None = None) -> sympy.Expr:
    """The cost of a phase, or of a whole column."""
    if phase is None:
        return sympy.Add(*map(formula, PHASES))
    return sympy.parse_expr(PHASES[phase].formula, local_dict=symbols())


@cache
def operations(u: int, b: int, counting: Counting = DEFAULT_COUNTING, phase: str | None = None) -> int:
    """Evaluates that cost with u unlabeled and b labeled vertices."""
    values = {"u": u, "b": b} | {flag.symbol: int(getattr(counting, flag.id)) for flag in FLAGS.values()}
    return int(formula(phase).xreplace({symbols()[name]: sympy.Integer(v) for name, v in values.items()}))
