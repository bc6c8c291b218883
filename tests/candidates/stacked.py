"""Two faults in one candidate: the known fault's answer wherever that is wrong, and the new fault's elsewhere."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from labelspec.candidates.host import Host
from labelspec.candidates.messages import HELLO_REQUEST, Reply, Request, request_line
from labelspec.candidates.targets import Target
from labelspec.cases.case import UNFIT, Case
from labelspec.ops import claimed
from labelspec.running.results import judged
from labelspec.running.session import parse_reply
from tests.candidates.catalogue import profile


@lru_cache(maxsize=1)
def _judge_and_host(known):
    name, arithmetic, claims = profile(getattr(known, "like", known))
    return claimed(name, arithmetic, msgspec.json.decode(claims)), Host(getattr(known, "like", known)())


@lru_cache(maxsize=2**14)
def _known_reply(known, wire):
    """Gives the known fault's reply, and whether it is wrong."""
    op, host = _judge_and_host(known)
    case = Case.of(op, op.read(wire), wire)
    if hasattr(known, "like"):
        return known.reply(case)
    reply = parse_reply(host.respond(request_line(1, op.name, wire)), "1")
    return reply, bool(judged(case, reply).violations)


def wrong_on_five(fault):
    """Makes a known fault for claims that no other fault shares. At size 5 it gives another input's answer."""

    class WrongOnFive:
        like = fault

        @staticmethod
        def reply(case):
            op = case.op
            right = Reply(output=msgspec.Raw(op.arithmetic.encode(op.answer(case.input))))
            if case.size == 5:
                for smaller in (each for reduction in op.reductions() for each in reduction(case.input)):
                    with suppress(*UNFIT):
                        op.admit(smaller)
                        other = Reply(output=msgspec.Raw(op.arithmetic.encode(op.answer(smaller))))
                        if judged(case, other).violations:
                            return other, True
            return right, False

    return WrongOnFive


class _Channel:
    def __init__(self, known, new):
        self.known, self.lines = known, deque()
        self.host = Host((new or getattr(known, "like", known))())
        self.has_new_fault = new is not None

    def send(self, lines):
        self.lines += lines.splitlines()

    def receive(self, timeout, longest=None):
        line = self.lines.popleft()
        if line == HELLO_REQUEST.strip():
            return self.host.respond(line)
        request = msgspec.json.decode(line, type=Request)
        reply, is_wrong = _known_reply(self.known, bytes(request.input))
        # The new fault sees every request, in case it keeps state.
        other = self.host.respond(line) if self.has_new_fault else None
        return msgspec.json.encode(replace(reply, id=request.id)) if is_wrong or not other else other

    def close(self, *, politely):
        return ""


@dataclass(frozen=True)
class Stacked(Target):
    known: type
    new: type | None

    @staticmethod
    def of(known, new=None):
        return Stacked((), "stacked", known, new)

    def open(self):
        return _Channel(self.known, self.new)
