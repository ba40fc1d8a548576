"""The timeline: the current step of a run, and the controls that move it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from napari.components import ViewerModel
from qtpy.QtCore import QSignalBlocker, Qt, QTimer, Signal
from qtpy.QtWidgets import QDoubleSpinBox, QSizePolicy, QSpinBox, QVBoxLayout, QWidget

from ..widgets import Button, row, set_tip
from .plot import LAG_MS, Playhead, RunPlot
from .run import Run
from .scale import Scale

PLAY_SECONDS = 7  # for the whole timeline, at speed 1
FRAME_MS = 25
PAGE = 0.03  # of the timeline
SHIFT_STEPS = 10


class Timeline(QWidget):
    """Holds the current step. `moved` tells of a new one, and whether its merge deserves lighting up."""

    moved = Signal(bool)
    toggled = Signal()

    def __init__(self, viewer: ViewerModel, is_drawing: Callable[[], bool]) -> None:
        super().__init__()
        self._is_drawing = is_drawing
        self._run: Run | None = None
        self._place, self._ticked = 0.0, 0.0
        self.step, self.direction = 0, 0
        self.plot = RunPlot(viewer)
        self.head = Playhead(self.plot)
        self.head.pointed.connect(lambda place: self.seek(self.scale.step(place)))
        self.head.pressed.connect(self._on_key)
        self.back_button = Button("◀", "Play backwards, or pause.", lambda: self._toggle(-1))
        self.forward_button = Button("▶", "Play forwards, or pause.", lambda: self._toggle(1))
        self.steps, self.speed = QSpinBox(), QDoubleSpinBox()
        self.steps.setGroupSeparatorShown(True)
        self.steps.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.steps.setPrefix("merge ")
        self.steps.valueChanged.connect(self.seek)
        self.speed.setRange(0.01, 20)
        self.speed.setValue(1)
        self.speed.setSuffix("×")
        self.speed.setFixedWidth(104)
        self.speed.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        set_tip(self.steps, "The number of merges made so far.")
        set_tip(self.speed, f"The speed of playing. At 1× a whole run takes {PLAY_SECONDS} seconds.")
        for box in (self.steps, self.speed):
            box.setKeyboardTracking(False)
            box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.plot)
        layout.addWidget(row(self.back_button, self.forward_button, self.steps, "Speed", self.speed))
        self._timer = QTimer(self)
        self._timer.setInterval(FRAME_MS)
        self._timer.timeout.connect(self._tick)
        self._lag = QTimer(self)
        self._lag.setInterval(LAG_MS)
        self._lag.timeout.connect(self.show_step)
        self.show_run(None)

    @property
    def scale(self) -> Scale:
        return self._run.curve.scale if self._run else Scale(0)

    @property
    def last(self) -> int:
        """The last step that has been computed."""
        return len(self._run.history) if self._run else 0

    def show_run(self, run: Run | None) -> None:
        """Plot a run, keeping the step if the run reaches it."""
        if run is not self._run:
            self._run = run
            self.plot.show_run(run)
        for button, name in ((self.back_button, "backwards"), (self.forward_button, "forwards")):
            button.require("" if run else "There is no run yet.")
            button.setAccessibleName(f"Play {name}")
        self.steps.setEnabled(run is not None)
        with QSignalBlocker(self.steps):
            self.steps.setMaximum(self.last)
        if run is None:
            self.head.place = None
            self.head.update()
        else:
            self._set_step(self.step)
            self._place = self.scale.pace.place(self.step)

    def seek(self, step: int, lit: bool = True) -> None:
        """Stop playing, and go to a step."""
        if self._run is not None:
            self.play(0)
            self._set_step(step)
            self.moved.emit(lit)

    def play(self, direction: int) -> None:
        """Play forwards (1) or backwards (-1), or stop (0)."""
        if direction != self.direction:
            self.direction, self._ticked = direction, time.monotonic()
            self._place = self.scale.pace.place(min(self.step, self.last))
            (self._timer.start if direction else self._timer.stop)()
            self.toggled.emit()

    def _toggle(self, direction: int) -> None:
        if direction == self.direction:
            self.seek(self.step)
            return
        if self._run and self._run.finished and self.step == (self.last if direction > 0 else 0):
            self._set_step(self.last - self.step)
        self.play(direction)

    def _set_step(self, step: int) -> None:
        self.step = int(np.clip(step, 0, self.last))
        if not self._lag.isActive():
            self._lag.start()

    def show_step(self) -> None:
        """Move the playhead now. It waits a moment for the picture, so that one repaint serves both."""
        self._lag.stop()
        self.head.place = self.scale.place(self.step) if self._run else None
        self.head.update()
        with QSignalBlocker(self.steps):
            self.steps.setValue(self.step)

    def _tick(self) -> None:
        if self._run is None:
            self._ticked = time.monotonic()
        if self._run is None or self._is_drawing():
            return
        before, now = self.step, time.monotonic()
        advance = self.direction * self.speed.value() * (now - self._ticked) / PLAY_SECONDS
        self._place, self._ticked = min(self._place + advance, self.scale.pace.place(self.last)), now
        self._set_step(self.scale.pace.step(self._place))
        is_over = self.step == 0 if self.direction < 0 else self.step == self.last
        if is_over and (self._run.finished or self.direction < 0):
            self.seek(self.step, lit=False)
        elif self.step != before:
            # Lights that jump about many times a second would only flicker.
            self.moved.emit(bool(abs(self.step - before) == 1 and self.speed.value() < 0.2))

    def _on_key(self, event: Any) -> None:
        keys, scale = Qt.Key, self.scale
        stride = SHIFT_STEPS if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        targets = {
            keys.Key_Left: self.step - stride,
            keys.Key_Right: self.step + stride,
            keys.Key_PageUp: min(self.step - 1, scale.step(scale.place(self.step) - PAGE)),
            keys.Key_PageDown: max(self.step + 1, scale.step(scale.place(self.step) + PAGE)),
            keys.Key_Home: 0,
            keys.Key_End: self.last,
        }
        if event.key() in targets:
            self.seek(targets[event.key()])
        elif event.key() == keys.Key_Space and self._run is not None:
            self._toggle(self.direction or 1)
        else:
            event.ignore()
