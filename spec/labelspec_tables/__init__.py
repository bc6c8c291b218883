"""The specification's tables. `labelspec_tables.counts` evaluates the op counts, and needs SymPy."""

from labelspec_tables.rows import Clause, Flag, OpRow, Phase, Regime, Ruling, Status, load

OPS = load("ops.toml", "op", OpRow)
CLAUSES = load("clauses.toml", "clause", Clause)
STATUSES = load("statuses.toml", "status", Status)
RULINGS = load("rulings.toml", "ruling", Ruling)
FLAGS = load("counts.toml", "flag", Flag)
PHASES = load("counts.toml", "phase", Phase)

__all__ = [
    "CLAUSES",
    "FLAGS",
    "OPS",
    "PHASES",
    "RULINGS",
    "STATUSES",
    "Clause",
    "Flag",
    "OpRow",
    "Phase",
    "Regime",
    "Ruling",
    "Status",
]
