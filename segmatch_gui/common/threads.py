"""Run kernels that release the GIL on several cores."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Thread
from typing import TypeVar

from .progress import Progress, report

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = os.cpu_count() or 1  # asking can block with the GIL held
HELPER_NAME = "segmatch helper"
# Threads are kept, since starting one takes as long as a short task. One is added only when none is idle.
_helpers = ThreadPoolExecutor(1024, HELPER_NAME)


def thread_count() -> int:
    """`SEGMATCH_THREADS` if it is set, else the number of cores."""
    setting = os.environ.get("SEGMATCH_THREADS")
    if not setting:
        return _CORES
    if not setting.isdecimal() or int(setting) < 1:
        raise ValueError(f"SEGMATCH_THREADS must be a whole number of at least 1, not {setting!r}.")
    return int(setting)


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> list[Result]:
    """`function` of each item, in order. The caller's thread takes part, and it alone calls `progress`."""
    waiting, results = deque(range(len(items))), dict[int, Result]()

    def work(progress: Progress | None) -> None:
        try:
            while (index := _next_of(waiting)) is not None:
                results[index] = function(items[index])
                report(progress, len(results) / len(items))
        finally:
            waiting.clear()  # after an error or a cancel, the others stop too

    helpers, count = [], min(thread_count(), len(items)) - 1
    with suppress(RuntimeError):  # the program is ending, and an export that goes on must do without them
        helpers = [_helpers.submit(work, None) for _ in range(count)]
    try:
        work(progress)
    finally:
        started = wait([helper for helper in helpers if not helper.cancel()]).done
    for helper in started:
        helper.result()
    report(progress, 1)
    return [results[index] for index in range(len(items))]


def on_own_thread(job: Callable[[], Result]) -> tuple[Thread, Future[Result]]:
    """Start `job`. Unlike a pool, this still works while the program is ending."""
    outcome = Future[Result]()

    def run() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    thread = Thread(target=run)
    thread.start()
    return thread, outcome


def _next_of(waiting: deque[int]) -> int | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
