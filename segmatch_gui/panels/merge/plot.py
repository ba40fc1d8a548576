"""The plot of a run, and the playhead that moves over it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from qtpy.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from qtpy.QtGui import QColor, QPainter, QPen, QPixmap
from qtpy.QtWidgets import QWidget

from ..plots import BLUE, GREEN, ORANGE, PINK, Plot
from ..widgets import set_tip
from .run import Run

AXIS_WIDTH = 60
LAG_MS = 40
TICK_HEIGHTS = np.array([0.05, 0.5, 0.95])


def short(count: float) -> str:
    """A count in a few characters.

    >>> short(154_401), short(1_500), short(980)
    ('154k', '1.5k', '980')
    """
    size, suffix = next((size, s) for size, s in ((1e6, "M"), (1e3, "k"), (1, "")) if count >= size or not s)
    return f"{count / size:.{2 if count < 10 * size else 3}g}{suffix}"


def spell_scores(scores: np.ndarray) -> list[str]:
    """With as many decimals as tell them apart, up to four.

    >>> spell_scores(np.array([0.211, 0.213, 0.215]))
    ['0.211', '0.213', '0.215']
    """
    return _distinct([[f"{score:.{digits}f}" for score in scores] for digits in (2, 3, 4)])


def spell_counts(counts: np.ndarray) -> list[str]:
    """Short, unless that makes two alike.

    >>> spell_counts(np.array([12_640, 12_690, 12_740]))
    ['12640', '12690', '12740']
    """
    spellings = [[short(round(count)) for count in counts]]
    return _distinct(spellings + [[f"{count:.0f}" for count in counts]] * bool(counts.max() < 1e6))


def _distinct(spellings: list[list[str]]) -> list[str]:
    return max(spellings, key=lambda texts: len(set(texts)))


class RunPlot(Plot):
    """S and the segment count along the timeline's scale, with the stages marked."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__(viewer, height=140)
        self.score_curve = self.plot(pen=pg.mkPen(BLUE, width=2), antialias=True)
        self.count_curve = self.plot(pen=pg.mkPen(ORANGE, width=2), antialias=True)
        self.marks: list[pg.InfiniteLine] = []
        self.showAxis("right")
        self.apply_theme()
        for side in ("left", "right"):
            self.getAxis(side).setWidth(AXIS_WIDTH)
        self.getAxis("bottom").setHeight(22)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.025)
        self.show_run(None)

    def apply_theme(self) -> None:
        super().apply_theme()
        self.setLabel("left", "S", color=BLUE)
        self.setLabel("right", "segments", color=ORANGE)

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
                ("left", self.score_curve, curve.scores, spell_scores),
                ("right", self.count_curve, logs, lambda logs: spell_counts(np.exp(logs))),
            ):
                low, span = values.min(), np.ptp(values) or 1
                item.setData(places, (values - low) / span)
                ticks[side] = list(
                    zip(TICK_HEIGHTS.tolist(), spell(low + TICK_HEIGHTS * np.ptp(values)), strict=True)
                )
            left = [0, *(10**power for power in range(2, 9) if 10**power <= scale.total / 2.5)]
            ticks["bottom"] = [
                (scale.place(scale.total - n), f"{short(n)} to go" if n == max(left) else short(n))
                for n in left
            ]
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
        self._plot = plot
        self._picture: QPixmap | None = None
        self.place: float | None = None
        self.is_idle = True
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName("Timeline")
        set_tip(
            self,
            "Click or drag to any step. Left and Right move one merge, with Shift ten; Page Up, Page Down, "
            "Home and End jump; Space plays. The scale is logarithmic in the merges still to go.",
        )
        self._lag = QTimer(self)
        self._lag.setSingleShot(True)
        self._lag.timeout.connect(self.update)
        plot.sigDeviceRangeChanged.connect(self._fit)
        plot.scene().changed.connect(self._expire)

    def x_of(self, place: float) -> float:
        return self._plot.getViewBox().mapViewToScene(QPointF(place, 0)).x()

    def paintEvent(self, event: Any) -> None:
        self._lag.stop()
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
        elif self.is_idle:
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
        """Paint the plot anew soon. While a run plays, its next frame does so first, at no extra cost."""
        self._picture = None
        if not self._lag.isActive():
            self._lag.start(LAG_MS)
