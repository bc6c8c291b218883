"""What a judge records: the clauses that a case put to the test, and those that it broke."""

from collections.abc import Iterable, Sequence, Sized
from typing import Literal, TypeAlias

import msgspec

from labelspec.arithmetic.reals import Misshapen
from labelspec_tables import CLAUSES

Kind: TypeAlias = Literal["silently wrong", "wrong with a warning", "refused", "crashed", "hung", "garbled", "advice"]
KINDS: tuple[Kind, ...] = ("silently wrong", "hung", "crashed", "garbled", "wrong with a warning", "refused", "advice")
"""The worst way to fail comes first."""

BREAKDOWNS: dict[str, Kind] = {"protocol.alive": "crashed", "protocol.timely": "hung", "protocol.framing": "garbled"}

RANK = {clause: rank for rank, clause in enumerate(CLAUSES)}


class Violation(msgspec.Struct, frozen=True):
    clause: str
    detail: str


class Findings:
    __slots__ = ("broken", "checked")

    def __init__(self) -> None:
        self.checked: set[str] = set()
        self.broken: dict[str, str] = {}

    def require(self, clause: str, holds: object, detail: str) -> bool:
        return self.check(clause, () if holds else (detail,))

    def check(self, clause: str, problems: Iterable[str]) -> bool:
        """Takes the first problem, if there is one, and says whether the clause holds."""
        self.checked.add(clause)
        for problem in problems:
            self.broken.setdefault(clause, problem)
            return False
        return True

    def violations(self, level: str = "must") -> tuple[Violation, ...]:
        """Lists the broken clauses of one level, the most specific first."""
        clauses = sorted(self.broken, key=RANK.__getitem__)
        return tuple(Violation(clause, self.broken[clause]) for clause in clauses if CLAUSES[clause].level == level)


def require_length(values: Sized, name: str, length: int) -> None:
    if len(values) != length:
        raise Misshapen(f"{name} has the length {len(values)}, and needs {length}")


def require_shape(table: Sequence[Sized], name: str, height: int, width: int) -> None:
    widths = set(map(len, table))
    if len(widths) == 1 and (len(table), *widths) != (height, width):
        raise Misshapen(f"{name} is {len(table)} × {len(table[0])}, and needs to be {height} × {width}")
    require_length(table, name, height)
    for i, row in enumerate(table):
        require_length(row, f"{name}[{i}]", width)
