"""The cases of one op, in the order in which they are sent."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from labelspec._support.errors import LabelspecError
from labelspec.cases.case import Case, NotSent, stored_case
from labelspec.cases.generated import families
from labelspec.cases.stored import Entry
from labelspec.cases.vectors import frozen_inputs
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.ops.base import AnyOp
from labelspec.running.expected import Expected
from labelspec.running.options import Options


def admitted_entry(op: AnyOp, entry: Entry) -> Case | NotSent:
    try:
        return stored_case(op, entry.input, entry.related, entry)
    except (Inconclusive, LabelspecError) as reason:
        return NotSent("unclaimed", str(reason), entry)


def within_max_size(case: Case | NotSent, options: Options) -> Case | NotSent:
    if isinstance(case, NotSent) or options.allows_size(case.size):
        return case
    return NotSent("left out", "it is larger than --max-size", case.entry)


class Plan:
    """Every shard walks the same list and takes its own positions, so shards partition the cases."""

    def __init__(self, op: AnyOp, options: Options, expected: Expected | None = None):
        self._op, self._options, self._expected = op, options, expected or Expected()
        self._frozen_wires: set[bytes] = set()
        self._stored_wires: set[bytes] = set()
        self._positions = count()

    def _owns_next(self) -> bool:
        return self._options.owns(next(self._positions))

    def _frozen(self, given: Any) -> Iterator[Case | NotSent]:
        # An input that the arithmetic cannot hold has no wire form, and admission turns it away.
        wire = self._op.wire(given) if self._op.arithmetic.holds(given) else None
        is_repeated = wire in self._frozen_wires or wire in self._stored_wires
        if wire is not None:
            self._frozen_wires.add(wire)
        if not is_repeated and self._owns_next():
            try:
                yield Case.of(self._op, given, wire, frozen=True)
            except (Unclaimed, Inconclusive) as reason:
                yield NotSent("unclaimed", str(reason))

    def fixed(self) -> Iterator[Case | NotSent]:
        """Yields a baseline's inputs, and then the frozen vectors that are not among them."""
        return (within_max_size(case, self._options) for case in self._fixed())

    def _fixed(self) -> Iterator[Case | NotSent]:
        for entry in self._expected.entries:
            case = admitted_entry(self._op, entry)
            if isinstance(case, Case) and not case.link:
                self._stored_wires.add(case.wire)
            if self._owns_next():
                if isinstance(case, Case) and case.link:
                    yield case.link.origin
                yield case
        if not self._options.generated:
            for given in frozen_inputs(self._op):
                yield from self._frozen(given)

    def generated(self) -> Iterator[Case | NotSent]:
        options = self._options
        if options.whole_ops is not None and self._op.name not in options.whole_ops:
            return
        owns = options.owns if options.whole_ops is None else options.some_job_owns
        for seed, left in self._expected.streams(self._op, options).items():
            # A baseline names cases by their place, so the stream must not depend on its entries or on Hypothesis.
            stream = families(self._op, seed, set(self._frozen_wires), draws=not options.baseline)
            while left > 0 and (family := next(stream, None)):
                if owns(next(self._positions)):
                    yield from (within_max_size(case, options) for case in family.admitted(left))
                left -= len(family.members)
