"""A candidate's process as a channel of lines, with bounds on time and memory."""

import os
import selectors
import signal
import subprocess
import sysconfig
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt

MAX_LINE_BYTES = 8 * 2**20
MAX_LARGE_LINE_BYTES = 128 * 2**20
STDERR_KEPT = 4096
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 0.5


class Breakdown(Exception):
    """The candidate crashed, hung or garbled its output. Its process is of no further use."""

    def __init__(self, clause: str, detail: str):
        self.clause = clause
        self.detail = detail


class Channel(Protocol):
    def send(self, line: bytes) -> None: ...

    def receive(self, timeout: float, longest: int = MAX_LINE_BYTES) -> bytes:
        """Gives the next line. Raises Breakdown."""

    def close(self, *, politely: bool) -> str:
        """Ends the candidate, and gives the end of its standard error."""


class Process:
    def __init__(self, argv: Sequence[str], defaults: Mapping[str, str]):
        """`defaults` are environment variables that the user's own override."""
        # So that `-- labelspec serve` is found in a virtual environment that was never activated.
        path = os.pathsep.join((os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")))
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            # Roomy pipes let the candidate work through a slow case while the harness builds the next ones.
            self._child = subprocess.Popen(
                argv, **pipes, pipesize=2**18, start_new_session=True, env={**defaults, **os.environ, "PATH": path}
            )
        except OSError as problem:
            hint = "Give the program and its arguments as separate words after --, as in: -- python solver.py"
            raise LabelspecError(f"Cannot start {argv[0]!r}: {problem.strerror}.", hint) from None
        assert self._child.stdin and self._child.stdout and self._child.stderr
        self._pipes = self._child.stdin, self._child.stdout, self._child.stderr
        self._in, self._out, self._err = (stream.fileno() for stream in self._pipes)
        self._selector = selectors.DefaultSelector()
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
        self._selector.register(self._out, selectors.EVENT_READ)
        self._selector.register(self._err, selectors.EVENT_READ)
        self._unsent, self._unread, self._stderr = bytearray(), bytearray(), b""

    def send(self, line: bytes) -> None:
        self._unsent += line
        self._write()

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._in, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()  # receive() reports the exit, after any replies that came before it
        watched = self._in in self._selector.get_map()
        if self._unsent and not watched:
            self._selector.register(self._in, selectors.EVENT_WRITE)
        elif watched and not self._unsent:
            self._selector.unregister(self._in)

    def _pump(self, seconds: float) -> bool:
        """Moves what the pipes will take or give, and says whether standard output gave anything."""
        heard = False
        for key, _ in self._selector.select(seconds):
            if key.fd == self._in:
                self._write()
            elif not (data := os.read(key.fd, 2**18)):
                self._selector.unregister(key.fd)
            elif key.fd == self._err:
                self._stderr = (self._stderr + data)[-STDERR_KEPT:]
            else:
                self._unread += data
                heard = True
        return heard

    def receive(self, timeout: float, longest: int = MAX_LINE_BYTES) -> bytes:
        deadline, searched = time.monotonic() + timeout, 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > longest:
                raise Breakdown("protocol.framing", f"a line is longer than the limit of {longest // 2**20} MiB")
            left = deadline - time.monotonic()
            # The harness itself may have been suspended, so a reply that is waiting still counts.
            if left <= 0 and not (self._pump(0) and b"\n" in self._unread):
                raise Breakdown("protocol.timely", self._why_silent(timeout))
            if left <= 0:
                continue
            # A descendant may hold the pipe open, so the process is watched as well as the pipe.
            gone = self._child.poll() is not None or self._out not in self._selector.get_map()
            if not self._pump(0 if gone else min(left, _POLL_SECONDS)) and gone:
                raise Breakdown("protocol.alive", self._how_it_ended())
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def _end_input(self, seconds: float) -> None:
        """Closes standard input and gives the process a moment to finish."""
        if self._in in self._selector.get_map():
            self._selector.unregister(self._in)
        self._pipes[0].close()
        deadline = time.monotonic() + seconds
        while self._child.poll() is None and time.monotonic() < deadline and len(self._unread) <= MAX_LINE_BYTES:
            self._pump(0.005)
        self._pump(0)

    def _why_silent(self, timeout: float) -> str:
        silence = f"no reply within {timeout:g} s"
        if self._unread:
            return f"{silence}: it wrote {excerpt(bytes(self._unread[:81]), 80)!r} but no newline"
        self._end_input(_GRACE_SECONDS)
        if self._unread:
            return f"{silence}; one came after its input was closed, so it is slow or does not flush each line"
        return silence

    def _how_it_ended(self) -> str:
        self._end_input(_GRACE_SECONDS)
        status = self._child.poll()
        if status is None:
            ending = "it closed its standard output"
        elif status < 0:
            ending = f"it was killed by signal {-status} ({signal.strsignal(-status)})"
        else:
            ending = f"it exited with status {status}"
        last_words = self._stderr.strip().splitlines()[-1:]
        return ending + "".join(f"; standard error ends with {excerpt(line)!r}" for line in last_words)

    def close(self, *, politely: bool) -> str:
        try:
            self._end_input(_GRACE_SECONDS if politely else 0)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            self._selector.close()
            for stream in self._pipes:
                stream.close()
        return self._stderr.decode(errors="replace")
