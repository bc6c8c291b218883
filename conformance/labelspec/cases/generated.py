"""The stream of generated cases that a seed stands for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from msgspec.structs import replace

from labelspec.cases.case import UNFIT, Case, Link, NotSent, Place
from labelspec.generation.choices import Choices, Size, Tape
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.ops.base import AnyOp, Draft

_FAMILIES_THAT_MAY_BE_LARGE = 768
_FAMILIES_IN_A_DRAWN_BATCH = 48
_MOST_FAMILIES_WITH_NOTHING_NEW = 2000


@dataclass(frozen=True, slots=True)
class Family:
    """An input and those derived from it. They are admitted only by the shard that sends them."""

    op: AnyOp
    members: list[tuple[Draft[Any], bytes] | Case]
    start: Place

    def admitted(self, most: int | None = None) -> Iterator[Case | NotSent]:
        """Raises DomainError if the generator built an illegal input."""
        origin = None
        for position, member in enumerate(self.members[:most]):
            place = Place(self.start.seed, self.start.number + position)
            case = replace(member, place=place) if isinstance(member, Case) else self._admit(*member, origin, place)
            if position == 0 and isinstance(case, Case):
                origin = case
            yield case

    def _admit(self, draft: Draft[Any], wire: bytes, origin: Case | None, place: Place) -> Case | NotSent:
        link = Link(origin, draft.relation) if origin and draft.relation else None
        try:
            return Case.of(self.op, draft.input, wire, place=place, link=link)
        except Inconclusive as reason:
            return NotSent("inconclusive", str(reason))
        except Unclaimed as reason:
            return NotSent("unclaimed", str(reason))


def _size(index: int) -> Size:
    """Large inputs are a fixed quota, so a longer run adds only quick ones."""
    if index >= _FAMILIES_THAT_MAY_BE_LARGE:
        return Size.SMALL
    if index % 96 == 60:
        return Size.HUGE
    if index % 24 == 14:
        return Size.LARGE
    return Size.MEDIUM if index % 6 == 5 else Size.SMALL


def is_drawn(index: int) -> bool:
    """Hypothesis draws one family in eight at first. Its share then falls, since a draw costs ten times as much."""
    return index % (8 if index < _FAMILIES_THAT_MAY_BE_LARGE else 128) == 7 and _size(index) is Size.SMALL


def _drawn(op: AnyOp, stream: str) -> Iterator[list[Draft[Any]]]:
    from labelspec.generation.draws import drawn_batch  # A frozen run or a replay starts faster without Hypothesis.

    for batch in count():
        name = f"{stream}/{batch}"
        yield from drawn_batch(lambda choices: op.construct(choices, Size.SMALL), name, _FAMILIES_IN_A_DRAWN_BATCH)


def _lookalike(op: AnyOp, choices: Choices, given: Any) -> Case | None:
    """A variation may be illegal or unclaimed, so it is admitted at once."""
    for variation in op.variations(choices, given):
        with suppress(*UNFIT):
            return Case.of(op, variation)
    return None


def families(op: AnyOp, seed: int, seen: set[bytes], *, draws: bool = True) -> Iterator[Family]:
    """Yields new inputs until the claims leave none, and adds each wire form to `seen`.

    Without `draws` the tape builds them all, so that they are the same under every version of Hypothesis.
    """
    stream = f"{seed}/{op.name}"
    tape, drawn, latest_new, number = Tape(stream), _drawn(op, stream), 0, 0
    for index in count():
        size = _size(index)
        drafts = next(drawn) if draws and is_drawn(index) else op.construct(tape, size)
        members: list[tuple[Draft[Any], bytes] | Case] = []
        for draft in drafts:
            if (wire := op.wire(draft.input)) not in seen:
                seen.add(wire)
                members.append((draft, wire))
            elif not members:
                break  # The others derive from the first, which has been sent already.
        if size is Size.SMALL and tape.chance(0.12):
            lookalike = _lookalike(op, tape, drafts[-1].input)
            if lookalike and lookalike.wire not in seen:
                seen.add(lookalike.wire)
                members.append(lookalike)
        if members:
            latest_new = index
            yield Family(op, members, Place(seed, number))
            number += len(members)
        elif index - latest_new > _MOST_FAMILIES_WITH_NOTHING_NEW:
            return


def generated_cases(op: AnyOp, seed: int) -> Iterator[Case]:
    for family in families(op, seed, set()):
        yield from (case for case in family.admitted() if isinstance(case, Case))
