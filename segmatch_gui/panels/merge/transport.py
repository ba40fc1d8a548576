"""Run, Pause, Step, Stop and Reset."""

from typing import TYPE_CHECKING

from qtpy.QtWidgets import QHBoxLayout, QWidget

from ..plots import BLUE
from ..widgets import Button

if TYPE_CHECKING:
    from .tab import MergeTab


class Transport(QWidget):
    """Steers the computing of a run and its playing together."""

    def __init__(self, tab: "MergeTab") -> None:
        super().__init__()
        self._tab, self._timeline = tab, tab.timeline
        self._is_held = False
        self.run_button = Button("Run", "Merge, and watch the segments grow.", self.play)
        self.pause_button = Button("Pause", "Hold the run at this step.", self.hold)
        self.step_button = Button("Step", "Make one more merge, and explain it.", self.step)
        self.stop_button = Button("Stop", "End the run here. What is on screen stays.", self.stop)
        self.reset_button = Button("Reset", "Go back to the start, without any edits.", self.reset)
        self.run_button.setStyleSheet(f"QPushButton:enabled {{background: {BLUE}; color: black}}")
        self.step_button.setAutoRepeat(True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for button in (
            self.run_button,
            self.pause_button,
            self.step_button,
            self.stop_button,
            self.reset_button,
        ):
            layout.addWidget(button)

    def play(self) -> None:
        run = self._tab.current
        self._hold(False)
        if not self._has_run():
            self._tab.begin(None, run.edits if run and self._tab.is_up_to_date() else ())
            return
        if run is not None and run.finished and self._timeline.step == self._timeline.last:
            self._timeline.seek(0)
        self._timeline.play(1)

    def hold(self) -> None:
        self._timeline.play(0)
        self._timeline.seek(self._timeline.step)
        self._hold(True)

    def step(self) -> None:
        run, timeline = self._tab.current, self._timeline
        self._hold(False)
        if run is None or not self._tab.is_up_to_date():
            self._tab.begin(1)
        elif timeline.step < timeline.last:
            timeline.seek(timeline.step + 1)
        elif run.finished:
            self._tab.say("The run has ended: no further merge would raise S.")
        else:
            self._tab.begin(timeline.step + 1, run.edits)

    def stop(self) -> None:
        for job in ("merge", "preview"):
            self._tab.cancel(job)
        self._timeline.play(0)
        self._hold(False)

    def reset(self) -> None:
        run = self._tab.current
        self._hold(False)
        if run is not None and self._has_run() and not run.edits:
            self._timeline.seek(0)
        else:
            self._tab.begin(0)

    def update_controls(self, missing: str) -> None:
        is_playing, is_computing = self._timeline.direction != 0, self._tab.busy("merge")
        self._timeline.head.is_idle = not is_computing
        self._timeline.head.update()
        idle = "Nothing is running."
        self.run_button.require(missing)
        self.pause_button.require("" if is_playing or (is_computing and not self._is_held) else idle)
        self.stop_button.require("" if is_playing or is_computing else idle)
        by_slice = "Choose “This slice” to step through a run." * self._tab.options.is_slice_by_slice
        self.step_button.require(missing or by_slice)
        self.reset_button.require(missing or by_slice or "There is no run yet." * (self._tab.current is None))

    def _has_run(self) -> bool:
        """Whether the run that the controls describe is there, or on its way."""
        run = self._tab.current
        return run is not None and self._tab.is_up_to_date() and (run.finished or self._tab.busy("merge"))

    def _hold(self, is_held: bool) -> None:
        self._is_held = is_held
        self._tab.pause("merge", is_held)
        self._tab.update_controls()
