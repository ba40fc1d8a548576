"""The line at the foot of the dock: the last message, or the running job with Cancel."""

import time

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from .jobs import Job, Jobs, Request
from .widgets import Button, Text


class StatusLine(QWidget):
    """Shows plain text. `message` is the last thing said, and `is_error` whether it was a complaint."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.message, self.is_error = "", False
        self.label = Text()
        self.label.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(90, 10)
        self.cancel_button = Button("Cancel", "Stop the running work.", self.cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 0)
        layout.addWidget(self.label, 1)
        layout.addWidget(self.bar, 0, Qt.AlignmentFlag.AlignVCenter)
        layout.addWidget(self.cancel_button)
        self._timer = QTimer(self)
        self._timer.setInterval(100)
        self._timer.timeout.connect(self._tick)
        jobs.changed.connect(self._update)
        jobs.failed.connect(self.complain)
        self._update()

    def say(self, message: str, is_error: bool = False) -> None:
        """Show `message` until the next one."""
        if is_error != self.is_error:
            self.label.setStyleSheet("color: #e5484d" if is_error else "")
        self.message, self.is_error = message, is_error
        self._update()

    def complain(self, message: str) -> None:
        """Show what went wrong."""
        self.say(message, is_error=True)

    def cancel(self) -> None:
        """Stop every job that shows progress."""
        self._jobs.cancel_where(lambda request: bool(request.title))
        self.say("Cancelled.")

    def _update(self) -> None:
        jobs = self._jobs.titled()
        if not jobs:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        slow = self._slow_job()
        self.bar.setVisible(slow is not None)
        self.cancel_button.setVisible(slow is not None)
        self.label.setText(f"{slow[0].title}…" if slow and not self.is_error else self.message)

    def _tick(self) -> None:
        self._update()
        if slow := self._slow_job():
            self.bar.setUpdatesEnabled(False)  # or it would repaint at once, which costs a frame of its own
            self.bar.setValue(round(100 * slow[1].share))
            self.bar.setUpdatesEnabled(True)

    def _slow_job(self) -> tuple[Request, Job] | None:
        jobs, now = self._jobs.titled(), time.monotonic()
        return next(
            ((request, job) for request, job in jobs if now - job.started > request.quiet_seconds), None
        )
