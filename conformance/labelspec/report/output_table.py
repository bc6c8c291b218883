"""The expected and the observed output side by side. The entries that break the bound are marked, and always shown."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from labelspec._support.text import counted, excerpt, printable
from labelspec.judging.leeway import UNORDERED_FIELDS, Place

Number = Callable[[Any], str]

_MOST_ITEMS = 48
_MOST_IN_A_ROW = 8
_MOST_ROWS = 14
_MOST_RIGHT_ROWS_BESIDE = 4


class Piece(NamedTuple):
    text: str
    is_wrong: bool = False


@dataclass(frozen=True)
class OutputRow:
    name: str
    expected: str
    observed: list[Piece]

    @property
    def is_wrong(self) -> bool:
        return any(piece.is_wrong for piece in self.observed)


def value_text(value: Any, number: Number) -> str:
    if isinstance(value, list):
        more = [f"… {len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
        return "[" + ", ".join([*(value_text(item, number) for item in value[:_MOST_ITEMS]), *more]) + "]"
    if type(value) is int:
        return excerpt(str(value))
    try:
        return number(value)
    except ValueError:
        return printable(excerpt(value if isinstance(value, str) else msgspec.json.encode(value)))


def is_split_by_row(value: Any) -> bool:
    """A short table of integers, such as pairs of a point and a class, reads better on one line."""
    if not (isinstance(value, list) and value and all(isinstance(row, list) for row in value)):
        return False
    return len(value) > _MOST_IN_A_ROW or not all(type(x) is int for row in value for x in row)


class _Table:
    def __init__(self, wrong: Collection[Place], number: Number):
        self._wrong, self._number = set(wrong), number

    def _is_wrong(self, place: Place) -> bool:
        return any(place[:length] in self._wrong for length in range(1, len(place) + 1))

    def _text(self, value: Any) -> str:
        return "nothing" if value is None else value_text(value, self._number)

    def _pieces(self, place: Place, right: Any, got: Any) -> Iterator[Piece]:
        if not (isinstance(right, list) and isinstance(got, list) and len(right) == len(got)) or self._is_wrong(place):
            has_wrong_part = any(wrong[: len(place)] == place for wrong in self._wrong)
            yield Piece(self._text(got), has_wrong_part or self._is_wrong(place))
            return
        yield Piece("[")
        for i, (its_right, its_got) in enumerate(zip(right, got, strict=True)):
            yield from [Piece(", ")] if i else ()
            yield from self._pieces((*place, i), its_right, its_got)
        yield Piece("]")

    def rows(self, place: Place, right: Any, got: Any) -> Iterator[OutputRow]:
        lists = [value for value in (right, got) if isinstance(value, list)]
        is_split = any(len(value) > _MOST_IN_A_ROW or is_split_by_row(value) for value in lists)
        is_comparable = all(value is None or isinstance(value, list) for value in (right, got))
        if is_split and is_comparable and place[0] not in UNORDERED_FIELDS:
            for i in range(max(map(len, lists))):
                yield from self.rows(
                    (*place, i), *(value[i] if i < len(value or ()) else None for value in (right, got))
                )
        elif right not in (None, []) or got not in (None, []):
            name = printable(excerpt(place[0], 40)) + "".join(f"[{index}]" for index in place[1:])
            yield OutputRow(name, self._text(right), list(self._pieces(place, right, got)))


def _chosen(rows: list[OutputRow]) -> tuple[list[OutputRow], str | None]:
    if len(rows) <= _MOST_ROWS:
        return rows, None
    wrong, others = ([i for i, row in enumerate(rows) if row.is_wrong == side] for side in (True, False))
    kept = wrong[:_MOST_ROWS]
    others.sort(key=lambda i: abs(i - wrong[0]) if wrong else i)
    kept += others[: min(_MOST_RIGHT_ROWS_BESIDE, _MOST_ROWS - len(kept)) if wrong else _MOST_ROWS]
    more_wrong = len(wrong) - _MOST_ROWS
    of_which = f", {more_wrong:,} of them wrong" if more_wrong > 0 else ", none of them wrong" if wrong else ""
    return [rows[i] for i in sorted(kept)], f"… {counted(len(rows) - len(kept), 'more row')}{of_which}"


def output_table(
    expected: dict[str, Any], observed: Any, wrong: Collection[Place], number: Number
) -> tuple[list[OutputRow], str | None]:
    """Gives the rows to show, and a line on those that are left out."""
    if not isinstance(observed, dict) or list(observed) == ["error"]:
        reply = (
            "none" if observed is None else "a refusal" if isinstance(observed, dict) else value_text(observed, number)
        )
        rows = [row for name, right in expected.items() for row in _Table((), number).rows((name,), right, None)]
        return _chosen(
            [OutputRow("reply", "", [Piece(reply, True)]), *(OutputRow(r.name, r.expected, []) for r in rows)]
        )
    table, names = _Table(wrong, number), expected | observed
    return _chosen([row for name in names for row in table.rows((name,), expected.get(name), observed.get(name))])
