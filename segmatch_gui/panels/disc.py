"""The affinity disc of the pixel under the mouse, magnified."""

import math

import numpy as np
from napari.utils.colormaps import ensure_colormap
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QLabel, QVBoxLayout, QWidget

from ..affinity.parameters import AffinityParameters
from ..common.images import checked_image, own_range
from ..common.progress import Progress
from .picture import Picture
from .widgets import set_tip

SIDE = 66
WHOLE_PIXELS = 2**20  # of a larger picture, only the surroundings of the pixel are weighed
TILE = 128


def disc_at(
    picture: Picture, settings: AffinityParameters, index: tuple[int, ...], progress: Progress | None = None
) -> tuple[np.ndarray, float, int]:
    """A pixel's affinities in the plane on screen (NaN off the disc), their sum, and their number."""
    reach = math.floor(settings.radius)
    if picture.size > WHOLE_PIXELS:
        starts = [max(0, i // TILE * TILE - TILE // 2 - reach) for i in index]
        box = [slice(start, start + 2 * (TILE + reach)) for start in starts]
        picture = picture.remember("tile", box, lambda: _tile(picture, box))
        index = tuple(i - start for i, start in zip(index, starts, strict=True))
    pixels, weights = picture.affinity(settings, progress).disc(index)
    offsets, axes = np.transpose(pixels) - index, list(picture.pixels.plane_axes)
    in_plane = ~np.delete(offsets, axes, axis=1).any(axis=1)
    plane = np.full((2 * reach + 1,) * 2, np.nan)
    plane[tuple(offsets[in_plane][:, axes].T + reach)] = weights[in_plane]
    return plane, float(weights.sum()), len(weights)


def range_of(picture: Picture) -> tuple[float, float]:
    """The values that count as 0 and 255."""
    if picture.value_range or picture.pixels.source.dtype == np.uint8:
        return picture.value_range or (0, 255)
    channels = picture.pixels.channels
    return picture.remember("range", None, lambda: own_range(checked_image(picture.array(), channels)))


def _tile(picture: Picture, box: list[slice]) -> Picture:
    low, high = range_of(picture)
    part = picture.cropped(box)
    return Picture(part.pixels, (low, high) if low < high else None, part.edges)


class DiscView(QWidget):
    """Shows what `disc_at` returns."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.caption = QLabel(), QLabel()
        self.image.setFixedSize(SIDE, SIDE)
        self.caption.setFixedWidth(SIDE)
        for label in (self.image, self.caption):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setStyleSheet("font-size: 8pt")
        self.clear()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.image)
        layout.addWidget(self.caption)
        set_tip(
            self,
            "The neighbours within D of the pixel under the mouse. The brighter one is, the likelier it "
            "shares that pixel's segment. Below: how many of them are expected to.",
        )

    def show_disc(self, disc: tuple[np.ndarray, float, int]) -> None:
        plane, expected, count = disc
        colours = ensure_colormap("viridis").map(np.nan_to_num(plane).ravel()).reshape(*plane.shape, 4)
        colours[np.isnan(plane)] = 0
        data = (255 * colours).astype(np.uint8).tobytes()
        image = QImage(data, len(plane), len(plane), 4 * len(plane), QImage.Format.Format_RGBA8888)
        self.image.setPixmap(QPixmap.fromImage(image.copy().scaled(SIDE, SIDE)))
        self.caption.setText(f"{expected:.0f} of {count}")

    def clear(self) -> None:
        self.image.setText("Point at\nthe image")
        self.caption.clear()
