"""Every definition of an op, and which of them agree with a candidate's replies."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, TypeAlias

from labelspec._support.errors import LabelspecError
from labelspec.cases.case import Case
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.ops import claimed
from labelspec.ops.base import AnyOp
from labelspec.ops.claims import values_of, with_needs
from labelspec.running.identifying.probes import Probe
from labelspec.running.results import Result, judged
from labelspec_reference import DomainError
from labelspec_tables import claims_of

Definition: TypeAlias = tuple[int, ...]
"""A definition has the position of a value for each claim that picks one. Zero is the default."""


def departures(definition: Definition) -> int:
    return len(definition) - definition.count(0)


def output_claim(op: str, replies: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Tells from the fields of the replies what the candidate returns."""
    fields = {name for reply in replies for name, value in reply.items() if value is not None}
    claim = claims_of(op).get("output")
    if not claim or "labels" not in fields:
        return {}
    if "scores" not in fields:
        return with_needs(op, {"output": "labels"})
    return {"output": "both"} if "both" in values_of(claim) else {}


class Definitions:
    """Holds definitions against probes, under fixed claims about the inputs, the output and the tolerance."""

    def __init__(self, name: str, arithmetic: str, fixed: dict[str, Any]):
        self._name, self._arithmetic, self._fixed = name, arithmetic, fixed
        self.claims = [
            claim for claim in claims_of(name).values() if claim.effect == "definition" and claim.name != "output"
        ]
        self._values = list(map(values_of, self.claims))
        self.plain = claimed(name, arithmetic, fixed)
        self._ops: dict[Definition, AnyOp | None] = {}
        self._verdicts: dict[tuple[Probe, Definition], bool | None] = {}
        self._shown: dict[Probe, list[bool]] = {}

    def every(self) -> list[Definition]:
        """The fewer claims a definition needs, the earlier it comes."""
        return sorted(product(*(range(len(values)) for values in self._values)), key=departures)

    def neighbours(self, definition: Definition) -> list[Definition]:
        return [
            (*definition[:place], other, *definition[place + 1 :])
            for place, values in enumerate(self._values)
            for other in range(len(values))
            if other != definition[place]
        ]

    def stated(self, definition: Definition) -> dict[str, Any]:
        chosen = zip(self.claims, self._values, definition, strict=True)
        return {claim.name: values[position] for claim, values, position in chosen if position}

    def op(self, definition: Definition) -> AnyOp | None:
        """Gives None if the definition is not legal beside the fixed claims."""
        if definition not in self._ops:
            claims = with_needs(self._name, self._fixed | self.stated(definition))
            try:
                overrides_none = all(claims[name] == value for name, value in self._fixed.items())
                self._ops[definition] = claimed(self._name, self._arithmetic, claims) if overrides_none else None
            except LabelspecError:
                self._ops[definition] = None
        return self._ops[definition]

    def shown_by(self, probe: Probe) -> list[bool]:
        """Says for each claim whether its value can change the answer to this probe."""
        if probe not in self._shown:
            traits = (claim.shows_with for claim in self.claims)
            self._shown[probe] = [not trait or self.plain.has(trait, probe.input) for trait in traits]
        return self._shown[probe]

    def result(self, definition: Definition, probe: Probe) -> Result | None:
        """Gives None if the definition says nothing about the probe. Raises Unclaimed if its answer is irrational."""
        op = self.op(definition)
        if op is None:
            raise Unclaimed("the claims are not legal together")
        try:
            if any(op.has(trait, probe.input) for trait in op.excluded):
                return None
            return judged(Case(op, probe.input, probe.wire, op.truth(probe.input)), probe.reply)
        except (Inconclusive, DomainError):
            return None

    def _judge(self, definition: Definition, probe: Probe) -> bool | None:
        try:
            result = self.result(definition, probe)
        except Unclaimed:
            return False
        if result is not None:
            return not result.violations
        # A definition with no limit, such as clipping, must not excuse a wrong answer to a request for one.
        op = self.op(definition)
        excused = op and self.plain.allows("limit") and not op.allows("limit") and op.has("limit", probe.input)
        return False if excused else None

    def _verdict(self, definition: Definition, probe: Probe) -> bool | None:
        """Gives None if the definition is silent on the probe. Those that it cannot tell apart are judged once."""
        shown = tuple(
            [position if shows else 0 for position, shows in zip(definition, self.shown_by(probe), strict=True)]
        )
        if (probe, shown) not in self._verdicts:
            self._verdicts[probe, shown] = self._judge(shown, probe)
        return self._verdicts[probe, shown]

    def agreeing(self, definitions: Sequence[Definition], probe: Probe) -> list[Definition]:
        return [definition for definition in definitions if self._verdict(definition, probe) is not False]

    def sift(self, definitions: Sequence[Definition], probes: Sequence[Probe]) -> list[Definition]:
        """Keeps the definitions that agree with every probe. Probes that show few claims are cheap, and go first."""
        left = list(definitions)
        for probe in sorted(probes, key=lambda probe: (sum(self.shown_by(probe)), -self.plain.size(probe.input))):
            if not (left := self.agreeing(left, probe)):
                break
        return left

    def from_the_plainest(self, definitions: Sequence[Definition], probes: Sequence[Probe]) -> list[Definition]:
        """Like `sift`, but if the first definition agrees with every probe, the others are kept untried."""
        return list(definitions) if self.sift(definitions[:1], probes) else self.sift(definitions[1:], probes)

    def nearest(self, probes: Sequence[Probe]) -> Definition:
        """Finds a definition that agrees with more of the probes than any that differs from it in one claim."""
        left = self.every()
        default = left[0]
        for probe in sorted(probes, key=lambda probe: sum(self.shown_by(probe))):
            left = self.agreeing(left, probe) or left

        def merit(definition: Definition) -> tuple[int, int]:
            return sum(self._verdict(definition, probe) is True for probe in probes), -departures(definition)

        best = max((default, left[0]), key=merit)
        while merit(better := max([best, *self.neighbours(best)], key=merit)) > merit(best):
            best = better
        return best
