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
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import scipy.linalg  # noqa: F401 (a limit reaches only the libraries that are loaded)
from threadpoolctl import threadpool_limits

from labelspec._support.errors import LabelspecError
from labelspec._support.garbage import collect_rarely
from labelspec.ops.base import AnyOp
from labelspec.running.expected import Expected
from labelspec.running.options import Options
from labelspec.running.part import Part, Progress, judge_ops
from labelspec.running.session import Session


def _exchange(job: subprocess.Popen[bytes], order: bytes) -> Part:
    assert job.stdin and job.stdout
    try:
        job.stdin.write(order)
        job.stdin.flush()
        part: Part = pickle.load(job.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return Part(problems=["A job ended before it had a result."])
    return part


def judge_ops_in_jobs(
    part: Part, session: Session, ops: Sequence[tuple[AnyOp, Expected]], options: Options, progress: Progress
) -> None:
    """This process is the first job, and so can tell of its progress."""
    index, count = options.shard
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    # The jobs fill the cores, so threads of BLAS in the harness would only wait for each other.
    with threadpool_limits(1, "blas"), ExitStack() as stack:
        shared = replace(options, rungs_taken=Path(stack.enter_context(TemporaryDirectory(prefix="labelspec-"))))
        own, *shards = (
            replace(shared, shard=(index + job * count, count * options.jobs)) for job in range(options.jobs)
        )
        threads = stack.enter_context(ThreadPoolExecutor(options.jobs))
        jobs = [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True))
            for _ in shards
        ]
        orders = [pickle.dumps((session.target, ops, shard)) for shard in shards]
        exchanges = [threads.submit(_exchange, job, order) for job, order in zip(jobs, orders, strict=True)]
        try:
            try:
                judge_ops(part, session, ops, own, progress)
            except LabelspecError as problem:
                part.problems.append(problem.on_one_line())
            wait(exchanges)
        except BaseException:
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


def _run_as_a_job() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    collect_rarely()
    target, ops, options = pickle.load(sys.stdin.buffer)
    part = Part()
    with threadpool_limits(1, "blas"), part.noting_trouble(), Session(target, options) as session:
        Thread(target=_end_with_the_parent, daemon=True).start()
        judge_ops(part, session, ops, options, lambda message: None)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    part.stderr = session.stderr
    with os.fdopen(1, "wb", closefd=False) as parent:
        pickle.dump(part, parent)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError, EOFError):
        _run_as_a_job()
