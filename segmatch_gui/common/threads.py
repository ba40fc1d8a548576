"""Run kernels that release the GIL on several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .progress import Progress, report

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """`SEGMATCH_THREADS` if it is set, else the number of cores."""
    setting = os.environ.get("SEGMATCH_THREADS")
    if not setting:
        return os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise ValueError(f"SEGMATCH_THREADS must be a whole number of at least 1, not {setting!r}.")
    return int(setting)


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> list[Result]:
    """`function` of each item, in order. `progress` is called on the caller's thread after each one."""
    workers = min(thread_count(), len(items))
    pool = ThreadPoolExecutor(workers) if workers > 1 else None
    results = []
    try:
        for result in pool.map(function, items) if pool else map(function, items):
            results.append(result)
            report(progress, len(results) / len(items))
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results
