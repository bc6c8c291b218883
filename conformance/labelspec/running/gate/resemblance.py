"""Whether a failure could be a known one. Shrinking a new failure takes no step to such an input."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from labelspec.cases.baseline import KnownCause
from labelspec.cases.case import LargeCase
from labelspec.running.gate.steadiness import SLIGHT_ERROR, error_of
from labelspec.running.ledger import Ledger
from labelspec.running.results import Failed

_LEAST_TO_GENERALISE = 5
_MOST_STUDIED = 150


def _features(result: Failed) -> set[str]:
    case = result.case
    features = {f"size {case.size}", *result.clauses}
    if not isinstance(case, LargeCase):
        features |= {
            trait for trait in case.op.trait_tests() if trait != "long-walk" and case.op.has(trait, case.input)
        }
    error = error_of(result)
    return features | {"slight" if error <= SLIGHT_ERROR else "gross"}


@dataclass
class _Likeness:
    """This is what the cases of one known cause have in common."""

    cause: KnownCause
    members: list[Failed]

    @cached_property
    def _manners(self) -> set[tuple[str, str]]:
        return {(member.kind, clause) for member in self.members for clause in member.clauses}

    @cached_property
    def _shared(self) -> set[str]:
        # A few cases share much by chance.
        if len(self.members) < _LEAST_TO_GENERALISE:
            return set()
        every_so_many = -(-len(self.members) // _MOST_STUDIED)
        return set.intersection(*map(_features, self.members[::every_so_many]))

    def fits(self, result: Failed) -> bool:
        if not any((result.kind, clause) in self._manners for clause in result.clauses):
            return False
        return not self._shared or self._shared <= _features(result)

    def has_seen(self, result: Failed) -> bool:
        return all((result.kind, clause) in self._manners for clause in result.clauses)


class KnownFaults:
    def __init__(self, ledger: Ledger):
        members = defaultdict[int, list[Failed]](list)
        for result in ledger.known:
            members[id(ledger.expected.cause_of(result.case))].append(result)
        self._known_keys = {result.case.key for result in ledger.known}
        self._likenesses = [_Likeness(cause, members[id(cause)]) for cause in ledger.expected.causes]

    def explaining(self, result: Failed) -> KnownCause | None:
        """Gives a known cause that fails in just this way, on inputs like this one."""
        return next((like.cause for like in self._likenesses if like.has_seen(result) and like.fits(result)), None)

    def might_explain(self, result: Failed) -> bool:
        return result.case.key in self._known_keys or any(like.fits(result) for like in self._likenesses)
