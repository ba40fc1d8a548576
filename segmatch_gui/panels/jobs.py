"""Work off the main thread: the newest request wins, and a stale answer is never shown."""

import inspect
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qtpy.QtCore import QObject, Qt, Signal

from ..common.progress import Cancelled, Progress

Work = Callable[[Progress], Any]
"""Computes an answer, or yields several, from values captured beforehand. It touches no widget or layer."""

GRACE_SECONDS = 0.25
BUSY_SWITCH_SECONDS, USUAL_SWITCH_SECONDS = 0.0001, sys.getswitchinterval()
NICENESS = 5
EXPECTED_ERRORS = (ValueError, OSError, MemoryError)


@dataclass(frozen=True)
class Request:
    """What to compute, and what to do on the main thread with the outcome."""

    work: Work
    show: Callable[[Any], object]
    title: str = ""
    """Stands beside the progress bar. A job without one runs unseen."""
    quiet_seconds: float = 0.2
    """A job that ends sooner shows no progress bar, which would only flicker."""
    layers: Sequence[object] = ()
    """Deleting any of these stops the job."""
    follow: bool = False
    """For a moving hand: a quick first answer is shown even if a newer request waits behind it."""
    vital: bool = False
    """For saving: the job goes on to its end even if the dock or the program is closed."""
    failed: Callable[[str], object] | None = None
    ended: Callable[[], object] | None = None
    """Called last, after success, failure or cancellation, unless a newer request took over."""


class Job:
    """The state that a request's thread shares with the main thread."""

    def __init__(self, vital: bool) -> None:
        self.vital = vital
        self.share = 0.0
        self.started = time.monotonic()
        self.expires = float("inf")
        self.answered = False
        self.paused = False
        self.taken = threading.Event()

    @property
    def cancelled(self) -> bool:
        return time.monotonic() >= self.expires or not (self.vital or threading.main_thread().is_alive())

    def progress(self, share: float) -> None:
        self.share = share
        while self.paused and not self.cancelled:
            time.sleep(0.02)
        if self.cancelled:
            raise Cancelled


def describe(error: BaseException) -> str:
    """An error as a message for the user. One that points to a fault of ours is also logged."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a region, or a smaller D."
    if isinstance(error, EXPECTED_ERRORS):
        return str(error)
    logging.getLogger(__name__).error("A job failed", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class Jobs(QObject):
    """Runs one request at a time for each key, and keeps only the newest one waiting."""

    changed = Signal()
    failed = Signal(str)
    _answered = Signal(object, object)
    _finished = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[Hashable, tuple[Request, Job]] = {}
        self._waiting: dict[Hashable, Request] = {}
        self.is_open = True
        self._answered.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def submit(self, key: Hashable, request: Request) -> None:
        """Start `request`, in place of whatever runs or waits under `key`."""
        if not self.is_open:
            return
        if key in self._running:
            job = self._running[key][1]
            grace = GRACE_SECONDS if request.follow and not job.answered else 0
            job.expires = min(job.expires, job.started + grace)
            self._waiting[key] = request
            return
        job = Job(request.vital)
        self._running[key] = request, job
        threading.Thread(target=self._work, args=(key, request.work, job)).start()
        self._share_the_interpreter()
        self.changed.emit()

    def cancel(self, key: Hashable) -> None:
        """Stop what runs or waits under `key`. Nothing more of it is shown."""
        self._waiting.pop(key, None)
        if key in self._running:
            self._running[key][1].expires = 0
            self.changed.emit()

    def cancel_where(self, condition: Callable[[Request], bool]) -> None:
        """Stop every job whose newest request meets `condition`."""
        for key, (request, job) in list(self._running.items()):
            if condition(self._waiting.get(key, request)):
                self.cancel(key)
            elif condition(request):
                job.expires = 0

    def close(self) -> None:
        """Stop every job that is not vital, and start none until `is_open` is set again."""
        self.is_open = False
        self.cancel_where(lambda request: not request.vital)

    def abandon(self) -> None:
        """Like `close`, but call nothing back, since the widgets have gone."""
        self.is_open = False
        self._waiting.clear()
        for key, (request, job) in self._running.items():
            job.expires = job.expires if request.vital else 0
            self._running[key] = Request(request.work, lambda _: None, vital=request.vital), job

    def pause(self, key: Hashable, paused: bool) -> None:
        """Hold the job under `key` at its next progress report, or let it go on."""
        if key in self._running:
            self._running[key][1].paused = paused

    def busy(self, key: Hashable | None = None) -> bool:
        """Whether an answer may still come under `key`; without a key, whether any thread is at work."""
        if key is None:
            return bool(self._running)
        running = self._running.get(key)  # in one step, since other jobs ask too
        return key in self._waiting or (running is not None and not running[1].cancelled)

    def titled(self) -> list[tuple[Request, Job]]:
        """The jobs that the user may need to know about, oldest first."""
        return [entry for key, entry in self._running.items() if entry[0].title and self.busy(key)]

    def _share_the_interpreter(self) -> None:
        # A repaint gives up the GIL at each of its hundreds of GL calls, and then waits a whole interval
        # for it if a job is running Python code.
        sys.setswitchinterval(BUSY_SWITCH_SECONDS if self._running else USUAL_SWITCH_SECONDS)

    def _work(self, key: Hashable, work: Work, job: Job) -> None:
        message = ""
        if sys.platform == "linux":  # elsewhere it would apply to the whole process
            os.nice(NICENESS)  # drawing comes first when jobs fill every core
        try:
            outcome = work(job.progress)
            for answer in outcome if inspect.isgenerator(outcome) else [outcome]:
                job.taken.clear()
                self._answered.emit(key, answer)
                # Waiting for each answer to be shown keeps a fast job from flooding the event loop.
                while not job.taken.wait(0.05) and threading.main_thread().is_alive():
                    job.progress(job.share)
                job.progress(job.share)
        except Cancelled:
            pass
        except Exception as error:
            message = "" if job.cancelled else describe(error)
        with suppress(RuntimeError):  # Qt has shut down
            self._finished.emit(key, message)

    def _show(self, key: Hashable, answer: object) -> None:
        request, job = self._running[key]
        wanted, job.answered = not job.cancelled, True
        if key in self._waiting:
            job.expires = 0
        try:
            if wanted:
                request.show(answer)
        except EXPECTED_ERRORS as error:
            job.expires = 0
            (request.failed or self.failed.emit)(describe(error))
        finally:
            job.taken.set()

    def _finish(self, key: Hashable, message: str) -> None:
        request, job = self._running.pop(key)
        self._share_the_interpreter()
        if key in self._waiting:
            self.submit(key, self._waiting.pop(key))
            return
        if message and not job.cancelled:
            (request.failed or self.failed.emit)(message)
        try:
            if request.ended:
                request.ended()
        except EXPECTED_ERRORS as error:
            self.failed.emit(describe(error))
        self.changed.emit()
