"""One pair's vector as a drawing: an orientation rose and colour histograms for each segment."""

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from qtpy.QtWidgets import QGraphicsPathItem

from ...describe.colour import CHROMA_AXES, CHROMA_SPREADS
from ...describe.parameters import DescriptorParameters
from ..plots import Plot
from ..widgets import set_tip
from .marks import INTERIORS, SIDES
from .study import Study

_HALF = 4.9  # the width of one segment's half, in rose radii
_BIN_MIDDLES = np.array([-5, -2, 0, 2, 5])  # in spreads; exaggerated, so that the hues can be told apart
_COMPONENTS = {"opponent": ("green – red", "blue – yellow"), "yuv": ("U", "V")}


class PairChart(Plot):
    """Rows grow downwards here as in the picture, so a petal points the way that the picture brightens.

    Attributes
    ----------
    petals, bars
        The values drawn: (sides, zones, orientations), and (sides, colour bins) or None.
    """

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__(viewer, height=112)
        self._study: Study | None = None
        self.petals: np.ndarray | None = None
        self.bars: np.ndarray | None = None
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.invertY(True)
        self.setAspectLocked(True)
        self.setRange(xRange=(0, 2 * _HALF), yRange=(-1.15, 1.55), padding=0)
        set_tip(
            self,
            "The first segment is blue and the second orange. A petal points the way the picture brightens, "
            "and is longer for more gradient that way; pale petals are the interior's. The bars count each "
            "segment's pixels by colour.",
        )

    def apply_theme(self) -> None:
        super().apply_theme()
        self.show_study(self._study)

    def show_study(self, study: Study | None) -> None:
        self.clear()
        self._study, self.petals, self.bars = study, None, None
        if study is None or study.row is None:
            return
        descriptors, row = study.descriptors, study.row
        self.petals = petals = descriptors.part("orientation")[row]
        self.bars = descriptors.part("chroma")[row] if "chroma" in descriptors.layout else None
        for side, label in enumerate(descriptors.pairs[row, : len(petals)]):
            left = side * _HALF + (0.1 if self.bars is not None else _HALF / 2 - 1.1)
            self._rose(left + 1.1, petals[side] / (petals.max() or 1), descriptors.references[row], side)
            self._caption(f"segment {label}", left + 1.1, 1.28)
            if self.bars is not None:
                self._colours(left + 2.5, self.bars[side] / self.bars.max(), study.source.settings.pair)

    @property
    def _rule(self) -> object:
        return self.getAxis("left").pen()

    def _rose(self, x: float, zones: np.ndarray, reference: float, side: int) -> None:
        ring = np.exp(2j * np.pi * np.linspace(0, 1, 49))
        self.addItem(pg.PlotCurveItem(x + ring.real, ring.imag, pen=self._rule, antialias=True))
        count = zones.shape[1]
        for lengths, colour, width in zip(zones, (SIDES[side], INTERIORS[side]), (0.46, 0.2), strict=False):
            turns = reference + (np.arange(count)[:, None] + np.linspace(-width, width, 6)) / count
            arcs = lengths[:, None] * np.exp(2j * np.pi * turns)
            points = np.append(np.pad(arcs, [(0, 0), (1, 0)]), 0)
            petals = QGraphicsPathItem(pg.arrayToQPath(x + points.real, points.imag))
            petals.setBrush(pg.mkBrush(colour))
            petals.setPen(pg.mkPen(pg.mkColor(SIDES[side]).darker(130)))
            self.addItem(petals)

    def _colours(self, x: float, values: np.ndarray, settings: DescriptorParameters) -> None:
        to_rgb = np.linalg.pinv(CHROMA_AXES[settings.chroma]).T
        first, second = (
            np.outer(_BIN_MIDDLES * s, axis)
            for s, axis in zip(CHROMA_SPREADS[settings.chroma], to_rgb, strict=True)
        )
        if settings.joint_chroma:  # a table, with each cell's area in proportion to its count
            down, across = np.divmod(np.arange(25), 5)
            shifts, sides = first[across] + second[down], 0.4 * np.sqrt(values.reshape(5, 5).T.ravel())
            places = {"x": x + 0.2 + 0.4 * across, "y": 0.4 * down - 0.8, "width": sides, "height": sides}
            frame = pg.PlotCurveItem(
                x + np.array([0, 2, 2, 0, 0]), np.array([-1, -1, 1, 1, -1]), pen=self._rule
            )
            self.addItem(frame)
            self._caption("joint chroma", x + 1, 1.28)
        else:
            component, column = np.divmod(np.arange(10), 5)
            shifts, floors = np.vstack([first, second]), 1.33 * component - 0.28
            places = {
                "x": x + 0.2 + 0.4 * column,
                "y0": floors,
                "height": -0.8 * values - 0.03,
                "width": 0.36,
            }
            for name, floor in zip(_COMPONENTS[settings.chroma], floors[::5], strict=True):
                self._caption(name, x + 1, floor + 0.23)
        brushes = [tuple(colour) for colour in (150 + shifts).clip(0, 255).astype(int).tolist()]
        self.addItem(pg.BarGraphItem(**places, brushes=brushes, pen=pg.mkPen(None)))

    def _caption(self, text: str, x: float, y: float) -> None:
        caption, font = pg.TextItem(text, self.ink, anchor=(0.5, 0.5)), self.font()
        font.setPixelSize(10)
        caption.setFont(font)
        caption.setPos(x, y)
        self.addItem(caption)
