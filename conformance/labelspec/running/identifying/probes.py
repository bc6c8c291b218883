"""Mild inputs, and a candidate's replies to them, kept unjudged so that any definition can be held against them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
from flint import fmpq

from labelspec._support.errors import LabelspecError
from labelspec.arithmetic.reals import reals_in
from labelspec.candidates.messages import Reply
from labelspec.candidates.process import Breakdown
from labelspec.cases.case import UNFIT, Case
from labelspec.generation.choices import Size, Tape
from labelspec.ops import claimed
from labelspec.ops.base import AnyOp
from labelspec.running.session import Session
from labelspec_tables import claims_of

_MILD_CLAIMS = {"max_walk": 30, "queries": "near"}
_MOST_STEPS = 12
_WIDEST_MAGNITUDE = 100
_MOST_BITS = 20
_TRIES_FOR_EACH_PROBE = 30
_MOST_CRASHES = 6


@dataclass(frozen=True, eq=False)
class Probe:
    input: Any
    wire: bytes
    reply: Reply

    @property
    def refused(self) -> bool:
        return self.reply.error is not None

    def fields(self) -> dict[str, Any]:
        try:
            return msgspec.json.decode(self.reply.output, type=dict[str, Any])
        except (ValueError, RecursionError):
            return {}


def _is_mild(op: AnyOp, given: Any) -> bool:
    def is_plain(x: fmpq) -> bool:
        return bool(1 <= abs(x) * _WIDEST_MAGNITUDE <= _WIDEST_MAGNITUDE**2 and x.height_bits() <= _MOST_BITS)

    few_steps = not op.allows("other-steps") or (getattr(given, "steps", None) or 0) <= _MOST_STEPS
    return few_steps and op.size(given) > 2 and all(is_plain(x) for x in reals_in(given) if x)


class Prober:
    def __init__(self, session: Session, name: str):
        self._session, self._name = session, name
        self._tape, self._seen, self._crashes = Tape(f"identify/{name}"), set[bytes](), 0
        stated = session.claimed_ops()[name].declared
        self.form = {claim: stated[claim] for claim in ("graph", "max_size") if claim in stated}
        """These claims say how any input must be sent, so they hold for every probe."""

    def op(self, claims: dict[str, Any]) -> AnyOp:
        return claimed(self._name, self._session.hello.arithmetic, claims | self.form)

    def ask(self, op: AnyOp, given: Any, meanwhile: Callable[[], object] = lambda: None) -> Probe:
        """A crash counts as a refusal, since that is how an assertion ends a compiled program."""
        wire = op.wire(given)
        try:
            return Probe(given, wire, self._session.reply_to(self._name, wire, meanwhile))
        except Breakdown as breakdown:
            self._crashes += 1
            if breakdown.clause != "protocol.alive" or self._crashes > _MOST_CRASHES:
                raise LabelspecError(
                    f"The candidate broke down on mild inputs of {self._name}: {breakdown.detail}."
                ) from None
            return Probe(given, wire, Reply(error=breakdown.detail))

    def _mild_cases(self, op: AnyOp, tries: int) -> Iterator[Case]:
        for _ in range(tries):
            for draft in op.construct(self._tape, Size.SMALL):
                if _is_mild(op, draft.input) and (wire := op.wire(draft.input)) not in self._seen:
                    self._seen.add(wire)
                    try:
                        yield Case.of(op, draft.input, wire)
                    except UNFIT:
                        continue

    def probes(self, claims: dict[str, Any], count: int, seconds: float) -> list[Probe]:
        """Sends up to `count` new mild inputs that the claims cover, or a third as many to a slow candidate."""
        mild = {name: value for name, value in _MILD_CLAIMS.items() if name in claims_of(self._name)}
        op, probes, deadline = self.op(mild | claims), list[Probe](), time.monotonic() + seconds
        cases = islice(self._mild_cases(op, count * _TRIES_FOR_EACH_PROBE), count)
        waiting = list(islice(cases, 1))
        while waiting:
            probes.append(self.ask(op, waiting.pop().input, lambda: waiting.extend(islice(cases, 1))))
            if 3 * len(probes) >= count and time.monotonic() > deadline:
                break
        return probes
