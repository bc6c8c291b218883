"""A large output, read into arrays and held against what is right."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from labelspec._support.text import excerpt
from labelspec.arithmetic.reals import Misshapen, NotFinite, WireArithmetic, parse_exact
from labelspec.judging.findings import Findings, require_length, require_shape
from labelspec.ladder.enclosures import Enclosure, Indices, Reals
from labelspec_reference.surd import signed_square

_Floating: TypeAlias = float | Literal["nan", "inf", "-inf"]
_Exact: TypeAlias = str | int
_VECTORS_AND_TABLES = {True: (list[_Exact], list[list[_Exact]]), False: (list[_Floating], list[list[_Floating]])}

_GREATEST_SQUARE = fmpq(10) ** 200
_ROWS_SHOWN = 3
_WIDEST_ROW_SHOWN = 5


def _exact_as_float(written: _Exact) -> float:
    """A huge number is cut down to one that floats hold. It may be right, as a constant on an unanchored component."""
    square = float(max(-_GREATEST_SQUARE, min(_GREATEST_SQUARE, signed_square(parse_exact(written)))))
    return math.copysign(math.sqrt(abs(square)), square)


def _how_many(wrong: Indices, total: int, plural: str) -> str:
    if len(wrong) == 1:
        return f"all other {plural} are right"
    return f"{len(wrong):,} of {total:,} {plural} are wrong, from {wrong[0]} to {wrong[-1]}"


class LargeReply:
    """It gathers the findings, and the first entries that are found wrong."""

    def __init__(self, raw: msgspec.Raw, arithmetic: WireArithmetic, findings: Findings):
        self.findings, self._arithmetic = findings, arithmetic
        self.expected: dict[str, Any] = {}
        self.observed: dict[str, Any] = {}
        self.wrong_entries: dict[str, list[int]] = {}
        self.wrong_places: list[int] = []
        """These vertices, points or rows are worth describing."""
        self._fields = self._decoded(raw, dict[str, msgspec.Raw], "the output")

    @staticmethod
    def _decoded(raw: msgspec.Raw, kind: Any, name: str) -> Any:
        try:
            return msgspec.json.decode(raw, type=kind)
        except (ValueError, RecursionError) as problem:
            raise Misshapen(f"in {name}: {problem}") from None

    def has(self, field: str) -> bool:
        """A field that is null or an empty list counts as left out."""
        return b"".join(bytes(self._fields.get(field, b"null"))[:64].split()) not in (b"null", b"[]")

    def value(self, field: str, kind: Any) -> Any:
        if field not in self._fields:
            raise Misshapen(f"the output has no {field}")
        return self._decoded(self._fields[field], kind, field)

    def count(self, field: str) -> int:
        return len(self.value(field, list[msgspec.Raw])) if self.has(field) else 0

    def reals(self, field: str, shape: Sequence[int]) -> Reals:
        """Reads a vector or a table. Raises Misshapen or NotFinite."""
        vector, table = _VECTORS_AND_TABLES[self._arithmetic.exact]
        if len(shape) == 1:
            require_length(written := self.value(field, vector), field, *shape)
        else:
            require_shape(written := self.value(field, table), field, *shape)
        values = self._as_floats(written).reshape(shape)
        if not np.isfinite(values).all():
            first = tuple(np.argwhere(~np.isfinite(values))[0].tolist())
            place = field + "".join(f"[{index}]" for index in first)
            raise NotFinite(f"{place} is {values[first]}")
        return values

    def reals_among(self, field: str, written: list[Any]) -> Reals:
        """Reads numbers that were picked out of a field."""
        vector, _ = _VECTORS_AND_TABLES[self._arithmetic.exact]
        return self._as_floats(self._decoded(msgspec.Raw(msgspec.json.encode(written)), vector, field))

    def _as_floats(self, written: list[Any]) -> Reals:
        if not self._arithmetic.exact:
            with np.errstate(over="ignore"):
                return np.array(written, np.float32 if self._arithmetic.is_binary32 else float).astype(float)
        texts = np.array(written, object)
        try:
            floats = {text: _exact_as_float(text) for text in set(texts.flat)}
        except ValueError as problem:
            raise Misshapen(str(problem)) from None
        return np.array([floats[text] for text in texts.flat], float).reshape(texts.shape)

    def _show(self, field: str, places: NDArray[np.bool_], observed: Reals, expected: Reals) -> None:
        for i in np.flatnonzero(places.any(1))[:_ROWS_SHOWN].tolist():
            whole_row = observed.shape[1] <= _WIDEST_ROW_SHOWN
            part = (i,) if whole_row else (i, int(places[i].argmax()))
            name = field + "".join(f"[{index}]" for index in part)
            self.observed[name], self.expected[name] = observed[part].tolist(), expected[part].tolist()
            if whole_row:
                self.wrong_entries[name] = np.flatnonzero(places[i]).tolist()

    def require_within(
        self, clause: str, field: str, observed: Reals, right: Enclosure, vertices: Indices | None = None
    ) -> bool:
        """`vertices` gives the vertex of each row, where the two are numbered differently."""
        places = ~((right.low <= observed) & (observed <= right.high))
        if not places.any():
            return self.findings.require(clause, True, "")
        rows = np.flatnonzero(places.any(1))
        i, j = int(rows[0]), int(places[rows[0]].argmax())
        if not self.observed:
            self._show(field, places, observed, right.middle)
            self.wrong_places = (rows if vertices is None else vertices[rows])[:_ROWS_SHOWN].tolist()
        allowed = (right.high[i, j] - right.low[i, j]) / 2
        found = f"{field}[{i}][{j}] is {observed[i, j]:.17g}, not {right.middle[i, j]:.17g}"
        if not observed[i].any():
            found = f"row {i} of {field} is zero"
        elif allowed:
            found += f", off by {abs(observed[i, j] - right.middle[i, j]):.2g} where {allowed:.2g} is allowed"
        return self.findings.require(clause, False, f"{found}; {_how_many(rows, len(observed), 'rows')}")

    def require_scores(self, clause: str, field: str, right: Enclosure) -> None:
        self.require_within(clause, field, self.reals(field, right.middle.shape), right)

    def require_labels(self, clause: str, field: str, right: Enclosure) -> None:
        n, classes = right.middle.shape
        require_length(labels := self.value(field, list[int]), field, n)
        could_be_best = (right.high >= right.low.max(1, keepdims=True)).tolist()
        best = right.middle.argmax(1).tolist()
        nearest_right = [y if 0 <= y < classes and could_be_best[i][y] else best[i] for i, y in enumerate(labels)]
        self.require_equal(clause, field, labels, nearest_right, by_place=True)

    def require_equal(
        self, clause: str, field: str, observed: Sequence[Any], expected: Sequence[Any], *, by_place: bool = False
    ) -> bool:
        """With `by_place`, the lists have an entry for each vertex or point."""
        pairs = list(zip_longest(observed, expected, fillvalue="nothing"))
        wrong = np.flatnonzero([got != right for got, right in pairs])
        if not len(wrong):
            return self.findings.require(clause, True, "")
        if not self.observed:
            shown = wrong[:_ROWS_SHOWN].tolist()
            self.wrong_places = shown if by_place else []
            for i in shown:
                self.observed[f"{field}[{i}]"], self.expected[f"{field}[{i}]"] = map(_shortened, pairs[i])
        got, right = (excerpt(str(entry), 60) for entry in pairs[wrong[0]])
        detail = f"{field}[{wrong[0]}] is {got}, not {right}; {_how_many(wrong, len(pairs), 'entries')}"
        return self.findings.require(clause, False, detail)

    def require_status(self, clause: str, right: Sequence[str], reason: str = "") -> str | None:
        """Gives the status if it is one of the right ones."""
        status: str = self.value("status", str)
        if status not in right:
            self.observed["status"], self.expected["status"] = excerpt(status, 60), right[0]
        detail = f"the status is {excerpt(status, 60)}, not {right[0]}{reason}"
        return status if self.findings.require(clause, status in right, detail) else None


def _shortened(entry: Any) -> Any:
    if isinstance(entry, list) and len(entry) > 8:
        return [*entry[:8], f"… {len(entry) - 8} more"]
    return entry
