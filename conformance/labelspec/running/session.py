"""A conversation with a candidate, across restarts."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Self

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.candidates.messages import HELLO_REQUEST, PROTOCOL, Hello, Reply, request_line
from labelspec.candidates.process import MAX_LARGE_LINE_BYTES, MAX_LINE_BYTES, Breakdown, Channel
from labelspec.candidates.targets import Target
from labelspec.cases.case import Case, LargeCase
from labelspec.ops import claimed
from labelspec.ops.base import AnyOp
from labelspec.report.record import Identity
from labelspec.running.options import Options
from labelspec.running.results import FORGOTTEN, History, Passed, Result, Wrong, broke_down, judged, without_warnings
from labelspec_tables import OPS

_IN_FLIGHT = 192
_LARGEST_FAMILY = 16
_LONGEST_HELLO = 2**16
_LONGEST_KEPT = 2**20
_REPLIES = msgspec.json.Decoder(Reply)
_HOW_TO_GREET = (
    'A candidate answers {"op": "hello", "protocol": 1} with one flushed line, such as '
    '{"protocol": 1, "name": "mine", "arithmetic": "exact", "ops": {"harmonic": {}}}. '
    "A Python file of plain functions needs none: name it without --, as in `labelspec check mine.py`."
)


def parse_reply(line: bytes, expected_id: str) -> Reply:
    try:
        reply = _REPLIES.decode(line)
    except RecursionError:
        raise Breakdown("protocol.framing", "the reply is nested too deeply") from None
    except ValueError as problem:
        detail = (
            f"{excerpt(line, 80)!r} is not a reply ({excerpt(str(problem))}); only replies may go to standard output"
        )
        raise Breakdown("protocol.framing", detail) from None
    if reply.id != expected_id:
        found = "no id" if reply.id is None else f"the id {excerpt(reply.id, 40)!r}"
        raise Breakdown("protocol.framing", f"the reply has {found}, and the request had {expected_id!r}")
    if reply.error is None and not reply.output:
        raise Breakdown("protocol.framing", "the reply has neither an output nor an error")
    return reply


def parse_hello(line: bytes) -> Hello:
    try:
        if len(line) > _LONGEST_HELLO:
            raise ValueError(f"it is longer than {_LONGEST_HELLO // 1024} KiB")
        if (refusal := _REPLIES.decode(line).error) is not None:
            cause, _, hint = excerpt(refusal, 2000).partition("\n")
            raise LabelspecError(f"The candidate did not start: {cause}", hint or None)
        hello = msgspec.json.decode(line, type=Hello)
    except (ValueError, RecursionError) as problem:
        raise LabelspecError(
            f"The first line, {excerpt(line, 80)!r}, is not a hello: {problem}.", _HOW_TO_GREET
        ) from None
    if hello.protocol != PROTOCOL:
        raise LabelspecError(f"The candidate speaks protocol {hello.protocol}, and this labelspec speaks {PROTOCOL}.")
    if not hello.ops:
        raise LabelspecError("The candidate claims no op.", _HOW_TO_GREET)
    return hello


class Session:
    def __init__(self, target: Target, options: Options):
        self.target, self.timeout, self._startup_timeout = target, options.timeout, options.startup_timeout
        self.stderr, self._given_claims = "", options.claims
        self.unrelated_warnings: dict[str, set[str]] = {}
        """For each op, `ask` leaves out the warnings with these gists."""
        self._channel: Channel | None = None
        self._hello: Hello | None = None
        self._sent: list[tuple[str, bytes]] = []
        self._may_keep_a_spare = options.jobs > 1
        self._spare: Channel | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        try:
            self.stop(politely=kind is None)
        finally:
            if self._spare:
                self._spare.close(politely=False)

    def stop(self, *, politely: bool = False) -> None:
        """The next request goes to a fresh process."""
        channel, self._channel = self._channel, None
        if channel:
            self.stderr = channel.close(politely=politely) or self.stderr

    def _start(self) -> Channel:
        self._channel, self._spare, self._sent = self._spare or self.target.open(), None, []
        self._channel.send(HELLO_REQUEST)
        try:
            hello = parse_hello(self._channel.receive(self._startup_timeout))
        except Breakdown as breakdown:
            slow = breakdown.clause == "protocol.timely"
            hint = f"{_HOW_TO_GREET} If it is only slow to start, raise --startup-timeout." if slow else _HOW_TO_GREET
            raise LabelspecError(f"The candidate gave no hello: {breakdown.detail}.", hint) from None
        if self._hello and (hello.ops, hello.arithmetic) != (self._hello.ops, self._hello.arithmetic):
            raise LabelspecError("The candidate made other claims when it was started again.")
        self._hello = hello
        return self._channel

    @property
    def hello(self) -> Hello:
        if not self._hello:
            self._start()
        assert self._hello
        return self._hello

    @property
    def identity(self) -> Identity:
        hello = self.hello
        return Identity(hello.name, hello.version, hello.arithmetic, self.target.words, hello.notes)

    def claimed_ops(self) -> dict[str, AnyOp]:
        """Binds each claimed op to its claims, in the tables' order."""
        if unknown := [name for name in self._given_claims if name not in self.hello.ops]:
            raise LabelspecError(f"Claims are given for {', '.join(unknown)}, which the candidate does not offer.")
        declared = {**self.hello.ops, **self._given_claims}
        ops = {name: claimed(name, self.hello.arithmetic, dict(claims)) for name, claims in declared.items()}
        return {name: ops[name] for name in OPS if name in ops}

    def _send(self, requests: Iterable[tuple[str, bytes]]) -> None:
        channel = self._channel or self._start()
        first = len(self._sent)
        self._sent += requests
        channel.send(b"".join(request_line(n, *request) for n, request in enumerate(self._sent[first:], first + 1)))
        # No history is worth the memory of a large request, so a stub keeps its place.
        self._sent[first:] = [(op, wire if len(wire) < _LONGEST_KEPT else FORGOTTEN) for op, wire in self._sent[first:]]

    def _receive(self, position: int, timeout: float | None = None, longest: int = MAX_LINE_BYTES) -> Reply:
        assert self._channel
        return parse_reply(self._channel.receive(timeout or self.timeout, longest), str(position + 1))

    def results(self, cases: Iterable[Case], timeout: float | None = None) -> Iterator[Result]:
        """Sends ahead, so that the candidate computes while the harness generates and judges."""
        source, waiting, recent = iter(cases), deque[Case](), deque[Passed | Wrong](maxlen=_LARGEST_FAMILY)
        try:
            while True:
                fresh = list(islice(source, _IN_FLIGHT - len(waiting))) if len(waiting) <= _IN_FLIGHT // 2 else []
                waiting += fresh
                if not waiting:
                    return
                if unsent := fresh if self._channel else list(waiting):
                    self._send((case.op.name, case.request) for case in unsent)
                case, history = waiting[0], History(self._sent, len(self._sent) - len(waiting))
                origin = case.link and next((r for r in recent if r.case is case.link.origin), None)
                longest = MAX_LARGE_LINE_BYTES if isinstance(case, LargeCase) else MAX_LINE_BYTES
                try:
                    result = judged(case, self._receive(history.length, timeout, longest), history, origin)
                except Breakdown as breakdown:
                    result = broke_down(case, breakdown, history)
                    self.stop()
                if isinstance(result, Passed | Wrong):
                    recent.append(result)
                waiting.popleft()
                yield result
        finally:
            if waiting:
                self.stop()

    def reply_to(self, op: str, wire: bytes, meanwhile: Callable[[], object] = lambda: None) -> Reply:
        """Gives the reply unjudged. The caller's own work runs while the candidate's does. Raises Breakdown."""
        self._send([(op, wire)])
        meanwhile()
        try:
            return self._receive(len(self._sent) - 1)
        except Breakdown:
            self.stop()
            raise

    def ask(self, case: Case, timeout: float | None = None) -> Result:
        """A linked case is sent after its origin, so that their relation is judged too."""
        *_, result = self.results([case.link.origin, case] if case.link else [case], timeout)
        return without_warnings(result, self.unrelated_warnings.get(case.op.name, ()))

    def start_a_spare(self) -> None:
        """Where copies may run side by side, the next fresh process loads while this one works."""
        if self._may_keep_a_spare and not self._spare:
            self._spare = self.target.open()

    def ask_afresh(self, case: Case, history: Iterable[tuple[str, bytes]] = ()) -> Result:
        """Asks a new process, which first gets the history. Replies to that are not judged."""
        if self._sent:
            self.stop()
        for request in history:
            with suppress(Breakdown):
                self.reply_to(*request)
        return self.ask(case)
