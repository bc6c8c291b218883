"""The cases of a check spread over several processes, each with a candidate of its own."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread

from threadpoolctl import threadpool_limits

from labelspec._support.garbage import collect_rarely, skip_the_last_collections
from labelspec._support.text import FIRST_FAILURE
from labelspec.ops.base import AnyOp
from labelspec.running.expected import Expected
from labelspec.running.options import Options
from labelspec.running.part import Part, Progress, judge_ops
from labelspec.running.session import Session


def _exchange(job: subprocess.Popen[bytes], order: bytes, progress: Progress) -> Part:
    """A job sends its progress as text, and then its part."""
    assert job.stdin and job.stdout
    try:
        job.stdin.write(order)
        job.stdin.flush()
        while isinstance(message := pickle.load(job.stdout), str):
            progress(message)
        part: Part = message
    except (OSError, EOFError, pickle.UnpicklingError):
        return Part(problems=["A job ended before it had a result."])
    return part


def _with_one_first_failure(progress: Progress) -> Progress:
    told, lock = set[str](), Lock()

    def tell(message: str) -> None:
        with lock:
            subject = message.partition(",")[0]
            if subject not in told:
                progress(message)
            if subject.startswith(FIRST_FAILURE):
                told.add(subject)

    return tell


def judge_ops_in_jobs(
    part: Part, session: Session, ops: Sequence[tuple[AnyOp, Expected]], options: Options, progress: Progress
) -> None:
    index, count = options.shard
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with ExitStack() as stack:
        shared = replace(options, rungs_taken=Path(stack.enter_context(TemporaryDirectory(prefix="labelspec-"))))
        shards = [replace(shared, shard=(index + job * count, count * options.jobs)) for job in range(options.jobs)]
        if len(ops) >= 2 * options.jobs:
            # Each job would otherwise build every generated case, only to pick out its own.
            names = [op.name for op, _ in ops]
            shards = [replace(shard, whole_ops=names[job :: options.jobs]) for job, shard in enumerate(shards)]
        threads = stack.enter_context(ThreadPoolExecutor(options.jobs))
        jobs = [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True))
            for _ in shards
        ]
        orders = [pickle.dumps((session.target, ops, shard)) for shard in shards]
        tell = _with_one_first_failure(progress)
        exchanges = [threads.submit(_exchange, job, order, tell) for job, order in zip(jobs, orders, strict=True)]
        try:
            wait(exchanges)
        except KeyboardInterrupt:
            # Each job then ends its candidate and hands in what it has.
            for job in jobs:
                job.terminate()
            raise
        finally:
            for exchange in exchanges:
                part.absorb(exchange.result())


def _end_with_the_parent() -> None:
    """The parent holds standard input open, so its end means that the parent is gone, however it was killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _send(message: str | Part) -> None:
    with os.fdopen(1, "wb", closefd=False) as parent:
        parent.write(pickle.dumps(message))


def _run_as_a_job() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    collect_rarely()
    import_module("scipy.linalg")  # A limit on threads reaches only the libraries that are loaded.
    target, ops, options = pickle.load(sys.stdin.buffer)
    part = Part()
    # The jobs fill the cores, so threads of BLAS in the harness would only wait for each other.
    with threadpool_limits(1, "blas"), part.noting_trouble(), Session(target, options) as session:
        Thread(target=_end_with_the_parent, daemon=True).start()
        judge_ops(part, session, ops, options, _send)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    part.stderr = session.stderr
    _send(part)
    skip_the_last_collections()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError, EOFError):
        _run_as_a_job()
