"""Cancel promptly in the middle of a library call that offers no callback."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from .progress import Cancelled, Progress
from .threads import on_own_thread

Result = TypeVar("Result")

_SECONDS_PER_REPORT = 0.03


def interruptible(job: Callable[[Progress | None], Result], progress: Progress | None) -> Result:
    """Run `job` on a thread of its own, and report its progress from this one.

    A cancel returns at once. The job is left to end at its own next report, so it must write to
    nothing that the caller holds, and its steps must be short.
    """
    if progress is None:
        return job(None)
    latest, wanted = 0.0, True

    def note(done: float) -> None:
        nonlocal latest
        if not wanted:
            raise Cancelled
        latest = min(max(latest, done), 1.0)

    progress(0.0)
    try:
        _, future = on_own_thread(lambda: job(note))
        while not wait([future], _SECONDS_PER_REPORT).done:
            progress(latest)
    finally:
        wanted = False
    result = future.result()
    progress(1.0)
    return result
