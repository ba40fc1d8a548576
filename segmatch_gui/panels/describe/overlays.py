"""The layers that show a study on the canvas."""

from typing import Any

import numpy as np
from napari.layers import Layer

from ..pixels import Pixels
from ..results import Kind
from ..selection import selection_kept
from ..tab import Tab
from .study import Study

BINS, ELLIPSES, SIMILAR = "pair", "ellipses", "similar pairs"


class Overlays:
    """One layer a role. One that is not needed is hidden, since napari is slow to remove a layer."""

    def __init__(self, tab: Tab) -> None:
        self._layers, self._tab = tab.viewer.layers, tab
        self._drawn: dict[str, tuple[Layer, Layer | None]] = {}
        """Each role's layer, and the image that it lies on unless that has gone."""
        self._hidden: set[str] = set()

    def show(self, study: Study | None) -> None:
        if study is None:
            self._hide(BINS, ELLIPSES, SIMILAR)
            return
        pixels = study.source.picture.pixels
        self._draw(BINS, pixels, study.overlay, "image", rgb=True)
        style = {"edge_color": "white", "edge_width": max(pixels.shape) / 450, "vector_style": "line"}
        self._draw(ELLIPSES, pixels, study.strokes, "vectors", opacity=1, **style)
        if study.matches is None:
            self._hide(SIMILAR)
            return
        searched = study.matches.picture.pixels
        marks = self._draw(SIMILAR, searched, study.matches.overlay, "image", rgb=True)
        if searched.layer is pixels.layer:
            return
        self._tab.results.arrivals.finish()
        above = self._layers.index(searched.layer) + 1
        if self._layers.index(marks) != above:
            # Just above their own image, the marks are covered by whatever covers it.
            with selection_kept(self._tab.viewer):
                self._layers.move(self._layers.index(marks), above)

    def forget(self, gone: Layer) -> None:
        """Let go of a layer that is being deleted, during which no other may be."""
        self._drawn = {
            role: (layer, None if image is gone else image)
            for role, (layer, image) in self._drawn.items()
            if layer is not gone
        }

    def prune(self) -> None:
        """Remove the layers whose image has gone."""
        for role, (_, image) in list(self._drawn.items()):
            if image is None:
                self._remove(role)

    def _draw(self, role: str, pixels: Pixels, data: np.ndarray, kind: Kind, **options: Any) -> Layer:
        if role in self._drawn and self._drawn[role][1] is not pixels.layer:
            self._remove(role)
        layer = self._tab.results.show(role, pixels, data, kind, decoration=True, **options)
        self._drawn[role] = layer, pixels.layer
        if role in self._hidden:  # A layer that the user hid stays hidden.
            self._hidden.remove(role)
            layer.visible = True
        return layer

    def _hide(self, *roles: str) -> None:
        for role in roles:
            if role in self._drawn and self._drawn[role][0].visible:
                self._drawn[role][0].visible = False
                self._hidden.add(role)

    def _remove(self, role: str) -> None:
        self._tab.results.delete(self._drawn.pop(role)[0])
