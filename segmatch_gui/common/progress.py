"""Progress reports and cancellation, which share one callback."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called with the share of a job that is done, from 0 to 1. It cancels the job by raising `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the call that it was given to."""


def report(progress: Progress | None, done: float) -> None:
    """Tell `progress`, if there is one, that the share `done` is finished."""
    if progress is not None:
        progress(done)


def portion(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The callback for a step that takes a job from `start` to `stop`."""
    if progress is None:
        return None
    return lambda done: progress(start + done * (stop - start))
