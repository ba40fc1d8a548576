"""The layers that draw segments over their pictures, and follow the camera."""

from functools import partial

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from .depiction import Drawing
from .jobs import Jobs, Request
from .pixels import Pixels
from .results import Results, is_decoration
from .sight import Sight, Viewport

ROLE = "overlay"


class Overlay:
    """A layer for each picture, which tabs share. It holds only what is on screen, at the screen's size."""

    def __init__(self, viewer: ViewerModel, results: Results, jobs: Jobs) -> None:
        self._viewer, self._results, self._jobs = viewer, results, jobs
        self._drawings: dict[Layer, Drawing] = {}
        """By the picture's layer."""

    def layer_over(self, pixels: Pixels) -> Layer | None:
        return self._results.layer(ROLE, pixels)

    def show(self, drawing: Drawing, visible: bool) -> None:
        """Take the place of the picture's last drawing. A hidden overlay is shown only if `visible`."""
        source = _source(drawing)
        self._drawings = {
            key: old if key is source else old.lightened() for key, old in self._drawings.items()
        }
        if source not in self._drawings:
            self._hide_leftovers()
        self._jobs.cancel(_job(drawing))
        self._write(drawing)
        if (layer := self._layer_of(drawing)) is not None:
            is_wanted = drawing.overlay is not None and (visible or layer.visible)
            if layer.visible != is_wanted:
                layer.visible = is_wanted
        self.follow_camera()

    def improve(self, drawing: Drawing) -> bool:
        """Show a better drawing of the same thing, and say so; unless something else has taken its place."""
        old = self._drawings.get(_source(drawing))
        if is_current := old is not None and old.of is drawing.of:
            self.show(drawing, visible=False)
        return is_current

    def follow_camera(self) -> None:
        """Draw again wherever the camera needs another part of a picture, or a finer one."""
        viewport = Viewport.of(self._viewer)
        for drawing in self._drawings.values():
            layer = self._layer_of(drawing)
            if drawing.overlay is None or layer is None or not layer.visible:
                continue
            if Sight.through(viewport, drawing.of.picture.pixels) == drawing.sight:
                self._jobs.cancel(_job(drawing))
            else:
                work = partial(_redrawn, drawing, viewport)
                self._jobs.submit(_job(drawing), Request(work, self._write, layers=[layer], follow=True))

    def widen(self) -> None:
        """Cover the whole pictures, for layers that are about to be left on their own."""
        for drawing in list(self._drawings.values()):
            self._widen(drawing)

    def hide(self) -> None:
        for layer in self._results.layers(ROLE):
            layer.visible = False

    def forget(self, layer: Layer) -> None:
        """Let go of a drawing whose picture or whose own layer is being deleted."""
        for source, drawing in list(self._drawings.items()):
            if layer is source and self._layer_of(drawing) in self._viewer.layers:
                self._widen(drawing)
            if layer in (source, self._layer_of(drawing)):
                self._jobs.cancel(_job(self._drawings.pop(source)))

    def _layer_of(self, drawing: Drawing) -> Layer | None:
        return self.layer_over(drawing.of.picture.pixels)

    def _widen(self, drawing: Drawing) -> None:
        self._jobs.cancel(_job(drawing))
        if self._layer_of(drawing) and drawing.sight != Sight.through(None, drawing.of.picture.pixels):
            self._write(drawing.seen_through(None))

    def _hide_leftovers(self) -> None:
        """What an earlier dock drew can no longer be redrawn, and would swamp the new lines."""
        for layer in self._viewer.layers:
            if isinstance(layer, Image) and is_decoration(layer) and not self._results.owns(layer):
                layer.visible = False

    def _write(self, drawing: Drawing) -> None:
        before, self._drawings[_source(drawing)] = self._drawings.get(_source(drawing)), drawing
        pixels, rgba = drawing.of.picture.pixels, drawing.overlay
        if rgba is not None:
            self._results.show(ROLE, drawing.sight.grid(pixels), rgba, "image", decoration=True, rgb=True)
        elif self._layer_of(drawing) and (before is None or before.overlay is not None):
            blank = np.zeros((1,) * len(pixels.shape) + (4,), np.uint8)
            self._results.show(ROLE, pixels, blank, "image", decoration=True, rgb=True)


def _source(drawing: Drawing) -> Layer:
    return drawing.of.picture.pixels.layer


def _job(drawing: Drawing) -> tuple[str, int]:
    return ROLE, id(_source(drawing))


def _redrawn(drawing: Drawing, viewport: Viewport | None, _: object) -> Drawing:
    return drawing.seen_through(viewport)
