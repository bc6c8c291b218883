"""The terms on which a vector holds: the claims that it needs, and the leeway in its output."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from flint import fmpq

from labelspec._support.errors import LabelspecError
from labelspec.cases.case import UNFIT, Case
from labelspec.judging.leeway import Leeway, tolerance_of_item, wrong_places
from labelspec.ops.claims import values_of
from labelspec_reference.inputs import ZERO
from labelspec_tables import Claim, claims_of

_MOST_DEFINITIONS_TRIED = 96


def _widest(first: Any, second: Any) -> Any:
    if not (isinstance(first, list) or isinstance(second, list)):
        return max(first, second)
    length = max(len(each) for each in (first, second) if isinstance(each, list))
    return [_widest(tolerance_of_item(first, i), tolerance_of_item(second, i)) for i in range(length)]


def _written(tolerance: Any, factor: int) -> Any:
    """Rounds up to two digits, and leaves out what repeats."""
    if not isinstance(tolerance, list):
        return float(f"{float(tolerance * factor * fmpq(106, 100)):.1e}")
    items = [_written(item, factor) for item in tolerance]
    while len(items) > 1 and items[-1] == items[-2]:
        items.pop()
    return items[0] if len(items) == 1 and not isinstance(items[0], list) else items


def _with_default(claim: Claim, values: list[Any]) -> list[Any]:
    """A null stands for a claim that is not stated, so that a reader need not know the defaults."""
    return [None, *values] if values_of(claim)[0] in values else values


class Terms:
    def __init__(self, case: Case):
        self._op, self._given, self._literal = case.op, case.input, case.op.literal
        self._leeway = Leeway()
        self.needs: dict[str, list[Any]] = {}
        if not (self._literal and self._serves_tolerant_code(case)):
            self._leeway = case.op.leeway(case.input, case.truth)
        if self._op.literal:
            self.needs["literal"] = [True]
        self._answer = self._op.arithmetic.encode(self._op.answer(self._given))
        self.needs |= dict(self._definitions_needed()) | dict(self._inputs_needed())

    def _serves_tolerant_code(self, case: Case) -> bool:
        """A literal output does so if it is itself within the tolerant bounds."""
        tolerant, arithmetic = case.op.with_claims({"literal": False}), case.op.arithmetic
        with suppress(*UNFIT):
            leeway = tolerant.leeway(case.input, tolerant.admit(case.input))
            right, literal = (arithmetic.to_builtins(op.answer(case.input)) for op in (tolerant, case.op))
            if not wrong_places(right, literal, leeway, arithmetic):
                self._op, self._leeway = tolerant, leeway
                return True
        return False

    def _leeway_under(self, claims: dict[str, Any]) -> Leeway | None:
        """Gives None unless these claims take the input, and give it the same answer."""
        with suppress(*UNFIT, LabelspecError):
            op = self._op.with_claims(claims)
            truth = op.admit(self._given)
            if op.arithmetic.encode(op.answer(self._given)) == self._answer:
                leeway = op.leeway(self._given, truth)
                return leeway if leeway.alternatives.items() <= self._leeway.alternatives.items() else None
        return None

    def _holds_throughout(self, box: dict[str, list[Any]]) -> bool:
        """Two claims that are harmless alone may matter together, so every combination is tried."""
        tolerance = dict(self._leeway.tolerance)
        for values in product(*box.values()):
            if (leeway := self._leeway_under(dict(zip(box, values, strict=True)))) is None:
                return False
            tolerance |= {name: _widest(tolerance.get(name, ZERO), more) for name, more in leeway.tolerance.items()}
        self._leeway = Leeway(tolerance, self._leeway.alternatives)
        return True

    def _definitions_needed(self) -> Iterator[tuple[str, list[Any]]]:
        known, stated = claims_of(self._op.name), self._op.explicit_claims()
        box = {
            name: [stated.get(name, values_of(claim)[0])]
            for name, claim in known.items()
            if claim.effect == "definition" and (not claim.shows_with or self._op.has(claim.shows_with, self._given))
        }
        for name, values in box.items():
            for value in values_of(known[name]):
                is_affordable = math.prod(map(len, box.values())) <= _MOST_DEFINITIONS_TRIED
                if value not in values and is_affordable and self._holds_throughout(box | {name: [value]}):
                    values.append(value)
            if len(values) < len(values_of(known[name])):
                yield name, _with_default(known[name], values)

    def _inputs_needed(self) -> Iterator[tuple[str, list[Any]]]:
        """A claim that is a bound, such as `max_size`, is left to the reader."""
        for name, claim in claims_of(self._op.name).items():
            named = [entry for entry in claim.values if not entry.family] if claim.effect == "inputs" else []
            taking = [e.value for e in named if not any(self._op.has(trait, self._given) for trait in e.excludes)]
            if name == "steps" and self._given.steps is not None:
                yield name, _with_default(claim, [*taking, self._given.steps])
            elif len(taking) < len(named):
                yield name, _with_default(claim, taking)

    @property
    def tolerance(self) -> dict[str, Any] | None:
        if self._op.regime != "tolerant":
            return None
        # A literal output may be as far from the truth as the reader's own.
        factor = 2 if self._literal else 1
        return {name: _written(tolerance, factor) for name, tolerance in self._leeway.tolerance.items()}

    @property
    def alternatives(self) -> dict[str, list[Any] | None]:
        return {"/".join(map(str, place)): values for place, values in self._leeway.alternatives.items()}
