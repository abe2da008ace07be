"""Spread jobs over this process, a pool of processes or a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from typing import Any, TypeVar

from pyannote_bicseg import threads
from pyannote_bicseg.allocator import keep_freed_memory
from pyannote_bicseg.errors import BicsegError

J = TypeVar("J")
R = TypeVar("R")

QUEUED_PER_WORKER = 4
QUEUED_ON_A_CLUSTER = 1024

# A worker is given its work once. A forked one needs no pickle of it, which a lambda has none of.
_WORK: list[Callable[[Any], Any]] = []


def spread(
    work: Callable[[J], R], jobs: Sequence[J], *, processes: int, scheduler: str | None
) -> Generator[tuple[J, R | BaseException], None, None]:
    """Yield each job as it ends, with its result or with what it raised."""
    processes = min(processes, len(jobs))
    if scheduler and jobs:
        with _cluster(scheduler) as executor:
            yield from _feed(executor, work, deque(jobs), QUEUED_ON_A_CLUSTER)
    elif processes > 1:
        yield from _in_processes(work, deque(jobs), processes)
    else:
        for job in jobs:
            result: R | BaseException
            try:
                result = work(job)
            except Exception as error:
                traceback.clear_frames(error.__traceback__)  # or they would outlive the run
                result = error
            yield job, result


def _in_processes(
    work: Callable[[J], R], waiting: deque[J], processes: int
) -> Iterator[tuple[J, R | BaseException]]:
    """A worker that dies takes its pool with it. Each job in flight is then tried alone."""
    while waiting:
        suspects = []
        with _pool(processes, work) as executor:
            for job, result in _feed(executor, _work, waiting, QUEUED_PER_WORKER * processes):
                if isinstance(result, BrokenExecutor):
                    suspects.append(job)
                else:
                    yield job, result
        for job in suspects:
            with _pool(1, work) as executor:
                yield from _feed(executor, _work, deque([job]), 1)


def _feed(
    executor: Executor, work: Callable[[J], R], waiting: deque[J], width: int
) -> Iterator[tuple[J, R | BaseException]]:
    """Keep `width` jobs in flight, until none is waiting or the executor breaks."""
    running: dict[Future[R], J] = {}
    while True:
        try:
            while waiting and len(running) < width:
                running[executor.submit(work, waiting[0])] = waiting[0]
                waiting.popleft()
        except BrokenExecutor:
            pass
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if future.cancelled():
                raise BicsegError("the scheduler has gone; the same command will do the rest")
            yield running.pop(future), future.exception() or future.result()


@contextmanager
def _pool(processes: int, work: Callable[[Any], Any]) -> Iterator[Executor]:
    # A forked worker need not spend a second on imports. Only on Linux is forking safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    executor = ProcessPoolExecutor(processes, context, _start_worker, (work,))
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def _work(job: Any) -> Any:
    return _WORK[0](job)


def _start_worker(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # first, so that Ctrl-C never gives a traceback
    from threadpoolctl import threadpool_limits

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # if not loaded yet
    threadpool_limits(1)
    threads.grant(None)
    _WORK[:] = [work]
    keep_freed_memory()
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise BicsegError("a scheduler needs Dask: install the extra named dask") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BicsegError(f"cannot reach the scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
