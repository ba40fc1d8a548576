"""A small table of scores, and a heat map of many."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from qtpy.QtCore import QRectF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QTransform
from qtpy.QtWidgets import QGridLayout, QLabel, QWidget

from ..plots import PINK, Plot
from ..widgets import Text, set_tip

NUMBERED_CELLS = 9  # a heat map with more columns or rows has no room for numbers
MOST_TICKS = 14


class ScoreTable(QWidget):
    """Named rows, each with its meaning as a tooltip. `values` holds what is shown, by row."""

    def __init__(self, columns: Sequence[str], rows: Mapping[str, str]) -> None:
        super().__init__()
        self.values: dict[str, Sequence[float | None]] = {}
        self._cells = {name: [Text(tip=tip) for _ in columns] for name, tip in rows.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(2, 0, 2, 0)
        grid.setVerticalSpacing(1)
        for across, title in enumerate(columns, 1):
            grid.addWidget(QLabel(title), 0, across, Qt.AlignmentFlag.AlignRight)
            grid.setColumnStretch(across, 1)
        for down, (name, tip) in enumerate(rows.items(), 1):
            caption = QLabel(name)
            set_tip(caption, tip)
            for across, cell in enumerate([caption, *self._cells[name]]):
                cell.setAlignment(Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft)
                cell.setStyleSheet("font-weight: bold" if down == 1 else "")
                grid.addWidget(cell, down, across)
        self.show_values({})

    def show_values(self, values: Mapping[str, Sequence[float | None]]) -> None:
        self.values = dict(values)
        for name, cells in self._cells.items():
            for cell, value in zip(cells, values.get(name, [None] * len(cells)), strict=True):
                cell.setText("–" if value is None else f"{value:.4f}")


class Numbers(pg.GraphicsObject):
    """A score in each unit square. One item writes them all, since an item for each is slow to make."""

    def __init__(self) -> None:
        super().__init__()
        self._scores = self._is_bright = np.empty((0, 0))

    def write(self, scores: np.ndarray, is_bright: np.ndarray) -> None:
        self.prepareGeometryChange()
        self._scores, self._is_bright = scores, is_bright
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, *self._scores.shape[::-1])

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen = painter.worldTransform()
        painter.setWorldTransform(QTransform())  # or the text would stretch with the cells
        for down, across in np.argwhere(np.isfinite(self._scores)).tolist():
            painter.setPen(QColor("black" if self._is_bright[down, across] else "white"))
            cell = to_screen.mapRect(QRectF(across, down, 1, 1))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{self._scores[down, across]:.2f}")
        painter.setWorldTransform(to_screen)


class HeatMap(Plot):
    """A grid of scores, in which NaN is blank. `chosen` gives the row and column of a clicked cell."""

    chosen = Signal(int, int)

    def __init__(self, viewer: ViewerModel, height: int) -> None:
        super().__init__(viewer, height=height)
        self.scores = np.empty((0, 0))
        self._image = pg.ImageItem(axisOrder="row-major")
        self._image.setColorMap(pg.colormap.get("viridis"))
        self._frame = self.plot(pen=pg.mkPen(PINK, width=3))
        self._frame.setZValue(1)
        self._numbers = Numbers()
        self.addItem(self._image)
        self.addItem(self._numbers)
        self.invertY()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.scene().sigMouseClicked.connect(self._on_click)
        self.show_scores(self.scores, [], [])

    def show_scores(
        self, scores: np.ndarray, rows: Sequence[str], columns: Sequence[str], extremes: Sequence[float] = ()
    ) -> None:
        """Colours run from dark to bright between `extremes`, by default the scores' own."""
        self.scores = scores
        self.setVisible(bool(np.isfinite(scores).any()))
        for side, names in (("left", rows), ("bottom", columns)):
            ticks = [(index + 0.5, name) for index, name in enumerate(names)]
            self.getAxis(side).setTicks([ticks[:: 1 + len(names) // MOST_TICKS]])
            self.getAxis(side).setStyle(tickLength=0)  # a tick beside a score reads as a minus sign
        self.mark(None)
        if self.isHidden():
            return
        dark, bright = extremes if len(set(extremes)) == 2 else (np.nanmin(scores), np.nanmax(scores))
        shades = (scores - dark) / ((bright - dark) or 1)
        self._image.setImage(shades, levels=(0, 1))
        self.setRange(xRange=(0, scores.shape[1]), yRange=(0, scores.shape[0]), padding=0)
        self._numbers.write(scores if max(scores.shape) <= NUMBERED_CELLS else scores[:0], shades > 0.55)

    def mark(self, cell: Sequence[int] | None) -> None:
        """Frame one cell."""
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], float)
        self._frame.setData(square[:0] if cell is None else square + cell[::-1])

    def _on_click(self, event: Any) -> None:
        point = self.getViewBox().mapSceneToView(event.scenePos())
        if 0 <= point.y() < self.scores.shape[0] and 0 <= point.x() < self.scores.shape[1]:
            self.chosen.emit(int(point.y()), int(point.x()))
