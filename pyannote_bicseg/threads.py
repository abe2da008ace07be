"""Several cores on one recording, within the caller's limit on BLAS threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4  # the share of the work that holds Python's lock leaves no more any use
_in_use = threading.Lock()  # BLAS's limit is the whole process's, so one call at a time sets it
_granted: int | None = None


def grant(threads: int | None) -> None:
    """Use so many threads in a process of our own, whatever BLAS's limit. None undoes it."""
    global _granted
    _granted = threads


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _blas() -> Any:
    """Finding the libraries takes as long as diarizing several seconds. Ours are loaded by now."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Helpers:
    """Threads that start only if there is work for them, so that a short clip pays nothing."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self.count = stack, 0  # of those that are free

    @cached_property
    def pool(self) -> ThreadPoolExecutor | None:
        if not _in_use.acquire(blocking=False):
            return None
        self._stack.callback(_in_use.release)
        blas = _blas()
        limit = _granted or min((each["num_threads"] for each in blas.info()), default=1)
        if not (count := min(limit, cores(), MOST_THREADS) - 1):
            return None
        self._stack.enter_context(blas.limit(limits=1))
        self.count, pool = count, ThreadPoolExecutor(count)
        self._stack.callback(pool.shutdown, cancel_futures=True)
        return pool


_helpers: ContextVar[_Helpers | None] = ContextVar("helpers", default=None)


@contextmanager
def spare_cores() -> Iterator[None]:
    """Let `mapped` use them inside this block. No thread outlives it."""
    with ExitStack() as stack:
        if _helpers.get() is None:
            stack.callback(_helpers.reset, _helpers.set(_Helpers(stack)))
        yield


def mapped(
    function: Callable[[T], R], items: Iterable[T], *, alone: int = 0, ahead: int = 2
) -> Iterator[R]:
    """Like `map`, with up to `ahead` items for each thread in hand once the first few are done.

    The caller's thread makes the items, and takes its share of the work whenever it would wait.
    """
    items, helpers = iter(items), _helpers.get()
    yield from map(function, islice(items, alone if helpers else None))
    waiting: deque[list[Any]] = deque()  # each item and its future
    for item in items:
        if not (helpers and helpers.pool and (helpers.count or waiting)):
            yield function(item)
            continue
        waiting.append([item, helpers.pool.submit(function, item)])
        most = ahead * (helpers.count + 1) if helpers.count else 0
        while waiting and (waiting[0][1].done() or len(waiting) > most):
            yield _first(function, waiting)
    while waiting:
        yield _first(function, waiting)


def _first(function: Callable[[Any], R], waiting: deque[list[Any]]) -> R:
    for task in waiting:
        if waiting[0][1].done():
            break
        if task[1].cancel():
            task[1] = Future()
            task[1].set_result(function(task[0]))
    result: R = waiting.popleft()[1].result()
    return result


def made_ahead(items: Iterable[T], *, alone: int, at_once: int) -> Generator[T, None, None]:
    """The same items. After the first few, a helper does nothing but make the next `at_once`.

    Once this is closed, the helper has stopped.
    """
    items, helpers = iter(items), _helpers.get()
    yield from islice(items, alone if helpers else None)
    for item in items:
        yield item
        if helpers and helpers.pool and helpers.count:
            break
    else:
        return
    helpers.count -= 1
    made: list[T] = []  # which keeps those that came before an error
    coming = helpers.pool.submit(made.extend, islice(items, at_once))
    try:
        while not coming.exception() and made:
            ready, made = made, []
            coming = helpers.pool.submit(made.extend, islice(items, at_once))
            yield from ready
        yield from made
        coming.result()
    finally:
        helpers.count += 1
        if not coming.cancel():
            wait([coming])
