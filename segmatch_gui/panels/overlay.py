"""The layer that draws segments over their picture, and follows the camera."""

from napari.components import ViewerModel
from napari.layers import Layer

from .depiction import Drawing
from .jobs import Jobs, Request
from .results import Results
from .sight import Sight, Viewport

ROLE = "overlay"


class Overlay:
    """Tabs share it, so overlays never pile up. It holds only what is on screen, at the screen's size."""

    def __init__(self, viewer: ViewerModel, results: Results, jobs: Jobs) -> None:
        self._viewer, self._results, self._jobs = viewer, results, jobs
        self._drawing: Drawing | None = None

    @property
    def layer(self) -> Layer | None:
        return self._results.layer(ROLE, self._drawing.of.picture.pixels) if self._drawing else None

    def show(self, drawing: Drawing, visible: bool) -> None:
        """Take the place of the last drawing. A hidden overlay is shown only if `visible`."""
        if self._drawing and self._drawing.of.picture.pixels.layer is not drawing.of.picture.pixels.layer:
            self.widen()
        self._jobs.cancel(ROLE)
        self._write(drawing)
        if (layer := self.layer) is not None:
            is_wanted = drawing.overlay is not None and (visible or layer.visible)
            if layer.visible != is_wanted:
                layer.visible = is_wanted
        self.follow_camera()

    def improve(self, drawing: Drawing) -> None:
        """Show a better drawing of the same thing, unless something else has taken its place."""
        if self._drawing and self._drawing.of is drawing.of:
            self.show(drawing, visible=False)

    def follow_camera(self) -> None:
        """Draw again if the camera needs another part of the picture, or a finer one."""
        drawing, viewport = self._drawing, Viewport.of(self._viewer)
        if drawing is None or drawing.overlay is None or (layer := self.layer) is None:
            return
        if Sight.through(viewport, drawing.of.picture.pixels) == drawing.sight:
            self._jobs.cancel(ROLE)
        else:
            request = Request(
                lambda _: drawing.seen_through(viewport), self._write, layers=[layer], follow=True
            )
            self._jobs.submit(ROLE, request)

    def widen(self) -> None:
        """Cover the whole picture, for a layer that is about to be left on its own."""
        self._jobs.cancel(ROLE)
        if self._drawing and self.layer and any(part.start is not None for part in self._drawing.sight.box):
            self._write(self._drawing.seen_through(None))

    def hide(self) -> None:
        for layer in self._results.layers(ROLE):
            layer.visible = False

    def forget(self, layer: Layer) -> None:
        """Let go of a drawing whose picture or whose own layer is being deleted."""
        if self._drawing and layer in (self._drawing.of.picture.pixels.layer, self.layer):
            self._jobs.cancel(ROLE)
            self._drawing = None

    def _write(self, drawing: Drawing) -> None:
        self._drawing = drawing
        if drawing.overlay is not None:
            grid = drawing.sight.grid(drawing.of.picture.pixels)
            self._results.show(ROLE, grid, drawing.overlay, "image", decoration=True, rgb=True)
