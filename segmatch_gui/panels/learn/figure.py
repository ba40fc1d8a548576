"""A lesson's picture or chart, with lines and text large enough for a classroom."""

import math
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from numpy.typing import ArrayLike
from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QBrush, QFont, QMouseEvent
from qtpy.QtWidgets import QLabel, QSizePolicy

from ..plots import BLUE, GREEN, ORANGE, PINK, Plot

COLOURS = (BLUE, ORANGE, GREEN, PINK)
DARK = "#15181d"


class Figure(Plot):
    """Without `axes`, x runs along columns and y down rows, and a pixel is a unit square."""

    pressed = Signal(int, int)  # the row and the column under the mouse
    dragged = Signal(int, int)

    def __init__(self, viewer: ViewerModel, caption: QLabel, axes: tuple[str, str] | None) -> None:
        super().__init__(viewer)
        self.caption, self._axes, self._zoom = caption, axes, 1.0
        self.setMinimumHeight(0)
        self.setMaximumHeight(2**24 - 1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAntialiasing(True)
        if axes is None:
            self.getPlotItem().showAxes(False)
            self.getViewBox().invertY()
            self.setAspectLocked()

    def restyle(self, zoom: float) -> None:
        """Follow the theme, and scale lines and text by `zoom`."""
        self._zoom = zoom
        self.apply_theme()
        for side, label in zip(("bottom", "left"), self._axes or (), strict=False):
            self.getAxis(side).setTickFont(self._font(15))
            self.getAxis(side).setStyle(maxTextLevel=0, maxTickLevel=0)
            self.setLabel(side, label, **{"color": self.ink, "font-size": f"{round(16 * zoom)}px"})

    def frame(self, caption: str, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Name the figure, and set what is in view."""
        self.caption.setText(caption)
        self.setRange(xRange=x, yRange=y, padding=0.01)

    def picture(self, caption: str, colours: np.ndarray) -> None:
        """Fill the view with grey, RGB or RGBA levels of 0-255."""
        self.addItem(pg.ImageItem(colours, levels=(0, 255), axisOrder="row-major"))
        self.frame(caption, (0, colours.shape[1]), (0, colours.shape[0]))

    def borders(self, labels: np.ndarray, colour: str = DARK, width: float = 2) -> None:
        """Lines along the cracks between segments, and around those whose label is not 0."""
        labels = np.pad(labels, 1)
        beside = np.argwhere(labels[:, 1:] != labels[:, :-1])[:, None] + [(0, 1), (1, 1)]
        below = np.argwhere(labels[1:] != labels[:-1])[:, None] + [(1, 0), (1, 1)]
        y, x = np.concatenate([beside, below]).reshape(-1, 2).T - 1
        self.line(x, y, colour, width, connect="pairs", antialias=False)

    def grid(self, x: int, y: int, side: int) -> None:
        """Faint lines between the pixels of a square."""
        across, along = np.arange(1, side).repeat(2), np.tile([0, side], side - 1)
        self.line(x + np.r_[across, along], y + np.r_[along, across], "#00000050", 1, connect="pairs")

    def line(self, x: ArrayLike, y: ArrayLike, colour: Any, width: float = 4, **options: Any) -> None:
        pen = pg.mkPen(colour, width=width * self._zoom, dash=options.pop("dash", None))
        options = {"antialias": True, **options}
        self.addItem(pg.PlotCurveItem(np.asarray(x, float), np.asarray(y, float), pen=pen, **options))

    def circle(self, x: float, y: float, radius: float, colour: Any) -> None:
        turn = np.linspace(0, 2 * np.pi, 65)
        self.line(x + radius * np.cos(turn), y + radius * np.sin(turn), colour, 3)

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: str | list[str], size: float = 16, **options: Any
    ) -> None:
        """Dots of one colour or each of its own, `size` pixels wide; with `pxMode=False`, that many units."""
        size *= self._zoom if options.get("pxMode", True) else 1
        brush, pen = list(map(_brush, colour)) if isinstance(colour, list) else _brush(colour), pg.mkPen(DARK)
        self.addItem(pg.ScatterPlotItem(np.ravel(x), np.ravel(y), brush=brush, pen=pen, size=size, **options))

    def box(self, x: float, y: float, width: float, height: float, colour: Any, edge: Any = None) -> None:
        pen = pg.mkPen(edge, width=4 * self._zoom) if edge else pg.mkPen(None)
        brush = pg.mkBrush(colour)
        self.addItem(pg.BarGraphItem(x0=[x], y0=[y], width=width, height=height, brush=brush, pen=pen))

    def text(
        self, x: float, y: float, words: str, colour: Any = None, *, size: int = 17, align: float = 0.5
    ) -> None:
        """Words that start at (x, y) if `align` is 0, and end there if it is 1."""
        item = pg.TextItem(words, colour or self.ink, anchor=(align, 0.5))
        item.setFont(self._font(size))
        item.setPos(x, y)
        self.addItem(item)

    def table(self, caption: str, shares: np.ndarray) -> None:
        """A matrix of numbers from 0 to 1, each written on its shade."""
        self.picture(caption, heat(shares))
        for (row, column), share in np.ndenumerate(shares):
            self.text(column + 0.5, row + 0.5, f"{share:.2f}", DARK if share > 0.55 else "white")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._announce(self.pressed, event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._announce(self.dragged, event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._announce(self.pressed, event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """pyqtgraph saw no press, so it must see no release."""

    def _announce(self, signal: Any, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            point = self.getViewBox().mapSceneToView(self.mapToScene(event.pos()))
            signal.emit(math.floor(point.y()), math.floor(point.x()))

    def _font(self, size: int) -> QFont:
        font = QFont()
        font.setPixelSize(round(size * self._zoom))
        return font


@cache
def _brush(colour: str) -> QBrush:
    """pyqtgraph draws a dot's picture anew for each brush that is another object."""
    return pg.mkBrush(colour)


def heat(shares: np.ndarray) -> np.ndarray:
    """RGBA from dark violet at 0 to yellow at 1; clear where NaN."""
    colours = pg.colormap.get("viridis").map(np.nan_to_num(shares))
    colours[np.isnan(shares)] = 0
    return colours


def painted(labels: np.ndarray) -> np.ndarray:
    """RGBA for the labels 0 to 3."""
    return np.array([pg.mkColor(colour).getRgb() for colour in COLOURS], np.uint8)[labels]
