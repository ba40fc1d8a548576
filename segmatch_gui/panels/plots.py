"""pyqtgraph views in the colours of napari's theme."""

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from napari.utils.theme import get_theme
from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QImage, QPainter, QPixmap

BLUE, ORANGE, GREEN, PINK = "#3d9bf0", "#e8890c", "#2fb574", "#e0569b"
"""Colours that read on both themes."""


class Plot(pg.PlotWidget):
    """A plot that follows the theme, with no menu, panning or zoom. `ink` is the colour of its text."""

    def __init__(self, viewer: ViewerModel, x_label: str = "", y_label: str = "", height: int = 130) -> None:
        super().__init__(enableMenu=False)
        self._viewer = viewer
        self.setFixedHeight(height)
        self.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hideButtons()
        for side, label in (("bottom", x_label), ("left", y_label)):
            self.getAxis(side).enableAutoSIPrefix(False)
            if label:
                self.setLabel(side, label)
        viewer.events.theme.connect(self.apply_theme)
        Plot.apply_theme(self)

    def apply_theme(self) -> None:
        theme = get_theme(self._viewer.theme)
        self.ink = theme.text.as_hex()
        self.setBackground(theme.background.as_hex())
        for side in ("left", "bottom", "right", "top"):
            self.getAxis(side).setPen(theme.secondary.as_hex())
            self.getAxis(side).setTextPen(self.ink)

    def snapshot(self) -> QPixmap:
        """The plot as it looks now."""
        ratio = self.devicePixelRatioF()
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(self.backgroundBrush().color())
        painter, area = QPainter(picture), QRectF(self.rect())
        self.scene().prepareForPaint()
        self.scene().render(painter, area, area)
        painter.end()
        return picture

    def wheelEvent(self, event: object) -> None:
        event.ignore()  # type: ignore[attr-defined]  # the wheel scrolls the tab


def pixmap(picture: np.ndarray, side: int | None = None) -> QPixmap:
    """A grey or RGB array of levels 0-255 as a pixmap, scaled to fit a square of `side` if given."""
    levels = np.atleast_3d(np.clip(picture, 0, 255).astype(np.uint8))
    rgb = np.ascontiguousarray(np.broadcast_to(levels[..., :3], (*levels.shape[:2], 3)))
    height, width = rgb.shape[:2]
    image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    if side is not None:
        modes = Qt.TransformationMode
        mode = modes.SmoothTransformation if side < max(height, width) else modes.FastTransformation
        image = image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, mode)
    return QPixmap.fromImage(image)
