"""Typeset formulas."""

from functools import cache

import numpy as np
from napari.components import ViewerModel
from napari.utils.theme import get_theme
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPaintEvent
from qtpy.QtWidgets import QWidget

LINE_PIXELS = 260  # the height, in a typeset mask, that fills the widget


@cache
def typeset(formula: str) -> np.ndarray:
    """A formula in matplotlib's mathtext as a uint8 mask of its ink. The first call is slow."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(size=90, math_fontfamily="dejavuserif")
    return np.array(MathTextParser("agg").parse(formula, 72, font).image, np.uint8)


class Formula(QWidget):
    """Shows a mask in the theme's text colour, as large as fits."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self._viewer = viewer
        self.image = QImage()

    def show_mask(self, mask: np.ndarray) -> None:
        height, width = mask.shape
        self.image = QImage(mask.tobytes(), width, height, width, QImage.Format.Format_Alpha8).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.image.isNull():
            return
        ratio = self.devicePixelRatioF()
        scale = min(self.width() / self.image.width(), self.height() / max(LINE_PIXELS, self.image.height()))
        ink = self.image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied).scaledToWidth(
            int(self.image.width() * scale * ratio), Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(ink) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(ink.rect(), QColor(get_theme(self._viewer.theme).text.as_hex()))
        ink.setDevicePixelRatio(ratio)
        spare = self.size() - ink.size() / ratio
        with QPainter(self) as painter:
            painter.drawImage(spare.width() // 2, spare.height() // 2, ink)
