"""The plot of a run that is also its timeline, with the controls that play it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from qtpy.QtCore import QPointF, QRectF, QSignalBlocker, Qt, QTimer, Signal
from qtpy.QtGui import QColor, QPainter, QPen
from qtpy.QtWidgets import QDoubleSpinBox, QSpinBox, QVBoxLayout, QWidget

from ..plots import BLUE, GREEN, ORANGE, PINK, Plot
from ..widgets import Button, row, set_tip
from .run import Run
from .scale import Scale

PLAY_SECONDS = 7  # for the whole timeline, at speed 1
FRAME_MS = 25
PAGE = 0.03  # of the timeline
SHIFT_STEPS = 10


def short(count: float) -> str:
    """A count in a few characters.

    >>> short(154_401), short(1_500), short(980)
    ('154k', '1.5k', '980')
    """
    size, suffix = next((size, s) for size, s in ((1e6, "M"), (1e3, "k"), (1, "")) if count >= size or not s)
    return f"{count / size:.{2 if count < 10 * size else 3}g}{suffix}"


class RunPlot(Plot):
    """S and the segment count along the timeline's scale, with the stages marked."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__(viewer, height=124)
        self.score_curve = self.plot(pen=pg.mkPen(BLUE, width=2), antialias=True)
        self.count_curve = self.plot(pen=pg.mkPen(ORANGE, width=2), antialias=True)
        self.marks: list[pg.InfiniteLine] = []
        self.showAxis("right")
        self.setLabel("left", "S", color=BLUE)
        self.setLabel("right", "segments", color=ORANGE)
        for side in ("left", "right"):
            self.getAxis(side).setWidth(46)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.025)
        self.show_run(None)

    def show_run(self, run: Run | None) -> None:
        for mark in self.marks:
            self.removeItem(mark)
        self.marks, ticks = [], dict[str, list[tuple[float, str]]](left=[], right=[], bottom=[])
        if run is None:
            self.score_curve.clear()
            self.count_curve.clear()
        else:
            curve, scale = run.curve, run.curve.scale
            places, logs = scale.place(curve.steps), np.log(curve.counts)
            # Each curve fills the height, and its own axis tells the values.
            for side, item, values, spell in (
                ("left", self.score_curve, curve.scores, lambda score: f"{score:.2f}"),
                ("right", self.count_curve, logs, lambda log: short(round(np.exp(log)))),
            ):
                low, span = values.min(), np.ptp(values) or 1
                item.setData(places, (values - low) / span)
                ticks[side] = [(height, spell(low + height * np.ptp(values))) for height in (0.05, 0.5, 0.95)]
            left = [0, *(10**power for power in range(2, 9) if 10**power <= scale.total)] or [0]
            ticks["bottom"] = [(scale.place(scale.total - n), f"{short(n)} to go" if n else "") for n in left]
            self._mark_stages(run)
        for side, values in ticks.items():
            self.getAxis(side).setTicks([values])

    def _mark_stages(self, run: Run) -> None:
        scale, sigma = run.curve.scale, None
        notes = [(e.step, "forced" if e.forced else "forbidden", PINK, 0.15) for e in run.edits]
        for stage in run.history.stages if len(run.recipe.sigmas) > 1 else ():
            if stage.sigma != sigma:
                sigma = stage.sigma
                notes.append((stage.start, f"σ {sigma:.3g}", GREEN, 0.9 - 0.14 * (len(notes) % 3)))
        for step, text, colour, height in notes:
            if step <= len(run.history):
                pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine)
                options = {"position": height, "color": colour}
                self.marks.append(pg.InfiniteLine(scale.place(step), pen=pen, label=text, labelOpts=options))
                self.addItem(self.marks[-1], ignoreBounds=True)


class Playhead(QWidget):
    """A picture of the plot with the playhead on it, which takes the mouse and the keys.

    Painting the plot's axes and curves at every step would cost as much as redrawing the canvas.
    """

    pointed = Signal(float)
    pressed = Signal(object)

    def __init__(self, plot: RunPlot) -> None:
        super().__init__(plot)
        self._plot, self._picture = plot, None
        self.place: float | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName("Timeline")
        set_tip(
            self,
            "Click or drag to any step. Left and Right move one merge, with Shift ten; Page Up, Page Down, "
            "Home and End jump; Space plays. The scale is logarithmic in the merges still to go.",
        )
        plot.sigDeviceRangeChanged.connect(self._fit)
        plot.scene().changed.connect(self._expire)

    def x_of(self, place: float) -> float:
        return self._plot.getViewBox().mapViewToScene(QPointF(place, 0)).x()

    def paintEvent(self, event: Any) -> None:
        if self._picture is None:
            self._picture = self._plot.snapshot()
        painter, box = QPainter(self), self._plot.getViewBox().sceneBoundingRect()
        painter.drawPixmap(0, 0, self._picture)
        if self.place is not None:
            x, veil = self.x_of(self.place), self._plot.backgroundBrush().color()
            veil.setAlpha(150)
            painter.fillRect(QRectF(x, box.top(), box.right() - x - 1, box.height() - 1), veil)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(self._plot.ink), 1.5))
            painter.setBrush(QColor(BLUE if self.hasFocus() else self._plot.ink))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
            painter.drawEllipse(QPointF(x, box.bottom()), 5, 5)
        else:
            painter.setPen(QColor(self._plot.ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "Press Run, or move σ or D")

    def mousePressEvent(self, event: Any) -> None:
        self.pointed.emit(self._plot.getViewBox().mapSceneToView(QPointF(event.pos())).x())

    def mouseMoveEvent(self, event: Any) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: Any) -> None:
        event.accept()

    def keyPressEvent(self, event: Any) -> None:
        self.pressed.emit(event)

    def _fit(self) -> None:
        self.setGeometry(self._plot.rect())
        self._expire()

    def _expire(self) -> None:
        self._picture = None
        self.update()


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
        self.steps.setMinimumWidth(110)
        self.steps.valueChanged.connect(self.seek)
        self.speed.setRange(0.01, 20)
        self.speed.setValue(1)
        self.speed.setSuffix("×")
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
        layout.addWidget(row(self.back_button, self.forward_button, "Merge", self.steps, "Speed", self.speed))
        self._timer = QTimer(self)
        self._timer.setInterval(FRAME_MS)
        self._timer.timeout.connect(self._tick)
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
        self._run = run
        self.plot.show_run(run)
        for button, name in ((self.back_button, "backwards"), (self.forward_button, "forwards")):
            button.require("" if run else "There is no run yet.")
            button.setAccessibleName(f"Play {name}")
        self.steps.setEnabled(run is not None)
        with QSignalBlocker(self.steps):
            self.steps.setMaximum(self.last)
        self._set_step(self.step)
        self._place = self.scale.place(self.step)

    def seek(self, step: int, lit: bool = True) -> None:
        """Stop playing, and go to a step."""
        if self._run is not None:
            self.play(0)
            self._set_step(step)
            self.moved.emit(lit)

    def play(self, direction: int) -> None:
        """Play forwards (1) or backwards (-1), or stop (0)."""
        if direction != self.direction:
            self.direction, self._place, self._ticked = (
                direction,
                self.scale.place(self.step),
                time.monotonic(),
            )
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
        self.head.place = self.scale.place(self.step) if self._run else None
        self.head.update()
        with QSignalBlocker(self.steps):
            self.steps.setValue(self.step)

    def _tick(self) -> None:
        if self._is_drawing():
            return
        before, now = self.step, time.monotonic()
        advance = self.direction * self.speed.value() * (now - self._ticked) / PLAY_SECONDS
        self._place, self._ticked = min(self._place + advance, self.scale.place(self.last)), now
        self._set_step(self.scale.step(self._place))
        is_over = self.step == 0 if self.direction < 0 else self.step == self.last
        if is_over and self._run and (self._run.finished or self.direction < 0):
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
