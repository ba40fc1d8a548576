"""Show a labeling over its picture: as a Labels layer, and an overlay in the chosen style."""

from collections.abc import Callable, Iterator
from typing import cast, get_args

import numpy as np
from napari.layers import Layer
from napari.utils.colormaps import CyclicLabelColormap

from ..common.progress import Progress
from .depiction import FILL, Depiction, Drawing, Look, Style
from .previews import wait_for_rest
from .sight import Viewport
from .tab import Tab
from .widgets import Button, Choice


class SegmentsView:
    """The layers that show one tab's labeling, with the controls to restyle it and to keep it."""

    def __init__(self, tab: Tab, role: str, style: Style, restyle: Callable[[], object]) -> None:
        self._tab, self._results, self._overlay, self.role = tab, tab.results, tab.dock.overlay, role
        self._hues: np.ndarray | None = None
        self._arranged: object = None
        self._written: object = None
        self._layers: list[Layer | None] = []
        self._is_playing = False
        self._unsettled: Drawing | None = None
        self.shown: Depiction | None = None
        self.styles = Choice(list(get_args(Style)), "How segments are drawn over the picture.")
        self.styles.setCurrentText(style)
        self.styles.currentIndexChanged.connect(lambda _: restyle())
        self.keep_button = Button(
            "Keep", "Copy this result to a layer that reruns leave alone, to compare with.", self.keep
        )
        self.keep_button.require(self.missing)

    @property
    def style(self) -> Style:
        return cast(Style, self.styles.currentText())

    @property
    def hues(self) -> np.ndarray:
        from .drawing import first_hues

        return first_hues() if self._hues is None else self._hues

    @property
    def look(self) -> Look:
        """What a job needs to draw for this view."""
        return Look(self.style, self.hues, Viewport.of(self._tab.viewer))

    @property
    def layer(self) -> Layer | None:
        """The Labels layer. On a large picture it lags behind a moving hand; see `settled_layer`."""
        return self._results.layer(self.role, self.shown.picture.pixels) if self.shown else None

    @property
    def missing(self) -> str:
        """Why the result cannot be used yet; empty if it can."""
        if self.shown is None:
            return "There is no result yet."
        return "This is only a coarse preview." if self.shown.is_preview else ""

    def show(self, drawing: Drawing) -> None:
        shown = self.shown = drawing.of
        is_filled, self._layers = drawing.look.style == "Filled" and not shown.is_large, []
        # The layer's eye is set only when the style changes, so that the user can toggle it meanwhile.
        is_restyled = self._arranged != (self.layer, is_filled)
        if is_restyled and not is_filled and self.layer is not None:
            self.layer.visible = False
        self._overlay.show(drawing, self._tab.dock.current_tab.shows_segments)
        if not shown.is_large:
            self._write_labels(shown, visible=is_filled)
        if is_restyled and is_filled and self.layer is not None:
            self.layer.visible = True
        self._arranged = self.layer, is_filled
        self._note_layers()
        self.keep_button.require(self.missing)
        self._settle(drawing)

    def redraw(self, job: str) -> None:
        """Draw the last labeling again, in the style that is chosen now."""
        if (shown := self.shown) is not None:
            look = self.look
            self._tab.run(job, lambda _: shown.draw(look), self.show, layers=[shown.picture.pixels.layer])

    def set_playing(self, is_playing: bool) -> None:
        """A pause between the frames of a film is no rest: completing each would slow the run behind it."""
        self._is_playing = is_playing
        is_deleted = self._written is not None and self.layer is None
        if not (is_playing or is_deleted) and self._unsettled is not None:
            self._settle(self._unsettled)

    def prefer_filled(self) -> None:
        """Leave the styles that need an image's colours."""
        if self.style != "Boundaries":
            self.styles.setCurrentText("Filled")

    def was_showing(self, layer: Layer) -> bool:
        """Whether a layer that has just been deleted was one of this view's."""
        return layer in self._layers

    def forget(self) -> None:
        """Let go of the result. Its layers stay, and the labels still catch up with the overlay."""
        if self.shown is not None and self.shown.picture.pixels.layer in self._tab.viewer.layers:
            self.set_playing(False)
        self.shown, self._arranged, self._written, self._layers = None, None, None, []
        self._unsettled = None
        self.keep_button.require(self.missing)

    def settled_layer(self) -> Layer:
        """The Labels layer, with the labeling that is on screen in it."""
        assert self.shown is not None
        if (layer := self.layer) is None or self._written is not self.shown.labeling:
            layer = self._write_labels(self.shown)
        self._results.arrivals.finish()
        return layer

    def catch_up(self) -> None:
        """Bring a lagging Labels layer up to date, but bring back none that the user has deleted."""
        if self.layer is not None:
            self.settled_layer()

    def keep(self, note: str = "kept") -> Layer:
        """A copy of the result, which is the user's."""
        kept = self._results.keep(self.settled_layer(), note)
        assert self.shown is not None
        # Outlines of one pixel vanish on a large picture, and napari takes very long over wider ones.
        kept.contour, kept.opacity = (0, FILL) if self.shown.is_large else (1, 1)
        kept.visible = True
        self._tab.say(f"Kept as “{kept.name}”.")
        return kept

    def _write_labels(
        self, shown: Depiction, visible: bool = False, spare: np.ndarray | None = None
    ) -> Layer:
        pixels, labeling, self._layers = shown.picture.pixels, shown.labeling, []
        before = self._results.layer(self.role, pixels)
        overlay = self._overlay.layer_over(pixels)  # the filling would cover a merge that is lit
        layer = self._results.show(
            self.role, pixels, labeling.whole(), spare=spare, beneath=overlay, opacity=FILL, visible=visible
        )
        if layer is not before:
            layer.colormap = self._colormap()
        self._written = labeling
        self._note_layers()
        return layer

    def _note_layers(self) -> None:
        if self.shown is None:
            return
        labels, overlay = self._layers = [self.layer, self._overlay.layer_over(self.shown.picture.pixels)]
        if labels is not None and overlay is not None:
            self._results.stands_for[overlay] = labels

    def _colormap(self) -> CyclicLabelColormap:
        from .drawing import palette

        return CyclicLabelColormap(colors=np.vstack([np.zeros(4), palette(self.hues)]))

    def _settle(self, drawing: Drawing) -> None:
        """Once the hand rests: part the colours of neighbours, and complete a large picture."""
        from .drawing import separated

        shown, look = drawing.of, drawing.look
        self._unsettled = drawing if shown.is_large and self._is_playing else None
        if self._unsettled or shown.is_preview or not (shown.is_large or look.style == "Filled"):
            self._tab.cancel(self.role)
            return
        is_lagging = shown.labeling is not self._written or self.layer is None

        def work(progress: Progress) -> Iterator[Callable[[], object]]:
            wait_for_rest(progress)
            if is_lagging:
                labels = shown.labeling.whole()
                progress(0)
                spare = labels.copy()
                yield lambda: self._write_labels(shown, spare=spare)
            hues = look.hues
            if look.style == "Filled":
                hues = separated(hues, shown.labeling[drawing.sight.box if shown.is_large else ()])
                if not np.array_equal(hues, look.hues):
                    yield lambda: self._recolour(hues)
            if shown.is_large and look.style != "Boundaries":
                shown.complete(look.style)
                exact = shown.draw(look._replace(hues=hues, is_settled=True))
                yield lambda: self._show_exact(exact)

        layers = [layer for layer in (shown.picture.pixels.layer, self.layer) if layer is not None]
        # Vital, so that closing the dock leaves the Labels layer with what the overlay shows.
        self._tab.run(self.role, work, lambda step: step(), layers=layers, vital=is_lagging)

    def _show_exact(self, drawing: Drawing) -> None:
        is_shown = self.shown is drawing.of and self._overlay.improve(drawing)
        if is_shown and drawing.look.style == "Filled" and self.layer is not None:
            self.layer.visible, self._arranged = True, (self.layer, True)

    def _recolour(self, hues: np.ndarray) -> None:
        self._hues = hues
        if self.layer is not None:
            self.layer.colormap = self._colormap()
