"""Show a labeling over its picture: as a Labels layer, and an overlay in the chosen style."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

import numpy as np
from napari.layers import Layer
from napari.utils.colormaps import CyclicLabelColormap

from ..common.progress import Progress, portion
from .picture import Picture
from .pixels import Pixels
from .results import OVERLAY
from .tab import Tab
from .widgets import Button, Choice

Style = Literal["Boundaries", "Filled", "Mean colours", "Mosaic"]

OVERLAY_SIDE, MOST_ZOOM = 520, 8
FILL = 0.65  # the opacity of filled segments
PREVIEW_PIXELS = 4_500
SHOWN_PREVIEW_PIXELS = 400_000
REST_SECONDS = 0.12


@dataclass(frozen=True, eq=False)
class Drawing:
    """A labeling that is ready to be shown."""

    picture: Picture
    labels: np.ndarray
    style: Style
    overlay: np.ndarray | None
    is_preview: bool = False

    def flattened(self, hues: np.ndarray) -> np.ndarray:
        """As the canvas shows it, in uint8 RGB, at the overlay's size."""
        from .drawing import entries_of, flatten, palette

        rgb = self.picture.rgb()
        if self.style == "Filled":
            colours = (255 * palette(hues) * [1, 1, 1, FILL]).astype(np.uint8)
            rgb = flatten(colours[entries_of(self.labels)], rgb)
        rgb = _magnified(rgb, self.picture)
        return rgb if self.overlay is None else flatten(self.overlay, rgb)


def draw(
    picture: Picture, labels: np.ndarray, style: Style, lit: tuple[np.ndarray, np.ndarray] | None = None
) -> Drawing:
    """Do the work of showing labels, on any thread. `lit` holds the masks of two segments to light up."""
    from . import drawing

    axes, overlay = picture.pixels.plane_axes, None
    if style != "Filled":
        fine, rgb = (
            _magnified(labels, picture),
            picture.remember("fine", None, lambda: _magnified(picture.rgb(), picture)),
        )
        lines = None if style == "Mean colours" else drawing.outline(fine, axes)
        if lines is not None and style == "Boundaries":
            overlay = drawing.lines_over(rgb, lines)
        else:
            overlay = drawing.mean_colours(fine, rgb, lines)
    if lit is not None:
        sides = _magnified(lit[0], picture), _magnified(lit[1], picture)
        overlay = np.zeros((*sides[0].shape, 4), np.uint8) if overlay is None else overlay
        drawing.light_up(overlay, sides, axes)
    return Drawing(picture, labels, style, overlay)


def zoom_of(pixels: Pixels) -> int:
    """How much finer than a small plane its overlay is, so that lines stay thinner than its pixels."""
    return max(1, min(MOST_ZOOM, OVERLAY_SIDE // max(pixels.shape))) if pixels.across is None else 1


def _magnified(array: np.ndarray, picture: Picture) -> np.ndarray:
    zoom = zoom_of(picture.pixels)
    return array if zoom == 1 else array.repeat(zoom, 1).repeat(zoom, 0)


def draw_preview(picture: Picture, style: Style, segmenter: Callable[[int], np.ndarray]) -> Drawing:
    """A quick likeness of a result. `segmenter(step)` gives the labels of `picture.thinned(step)`."""
    shown = picture.thinned(picture.step_for(SHOWN_PREVIEW_PIXELS))
    factor = shown.step_for(PREVIEW_PIXELS)
    labels = segmenter(picture.step_for(SHOWN_PREVIEW_PIXELS) * factor)
    for axis, side in enumerate(shown.pixels.shape):
        labels = labels.take((np.arange(side) + factor // 2) // factor, axis, mode="clip")
    return Drawing(shown, labels, style, draw(shown, labels, style).overlay, is_preview=True)


def wants_preview(picture: Picture) -> bool:
    """Whether a coarse result would come much sooner than the full one."""
    return picture.size > 5 * PREVIEW_PIXELS


def wait_for_rest(progress: Progress) -> None:
    """Hold a costly job back for a moment, in which a moving slider will replace it."""
    for _ in range(10):
        progress(0)
        time.sleep(REST_SECONDS / 10)


def label_slices(
    stack: Picture, segmenter: Callable[[Picture, Progress | None], np.ndarray], progress: Progress
) -> np.ndarray:
    """Segment each slice on its own. No two slices share a label."""
    axis = stack.pixels.stack_axis
    stack.pixels.check_size()
    labels, count = np.empty(stack.pixels.shape, np.int32), 0
    planes = np.moveaxis(labels, axis, 0)
    for index, plane in enumerate(stack.planes()):
        share = portion(progress, index / len(planes), (index + 1) / len(planes))
        planes[index] = segmenter(plane, share) + count
        count = int(planes[index].max())
    return labels


class SegmentsView:
    """The layers that show one tab's labeling, with the controls to restyle it and to keep it."""

    def __init__(self, tab: Tab, role: str, style: Style, restyle: Callable[[], object]) -> None:
        self._tab, self._results, self.role = tab, tab.results, role
        self._hues: np.ndarray | None = None
        self._arranged: object = None
        self._layers: list[Layer | None] = []
        self.drawing: Drawing | None = None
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
    def layer(self) -> Layer | None:
        """The Labels layer of the last drawing."""
        return self._results.layer(self.role, self.drawing.picture.pixels) if self.drawing else None

    @property
    def missing(self) -> str:
        """Why the result cannot be used yet; empty if it can."""
        if self.drawing is None:
            return "There is no result yet."
        return "This is only a coarse preview." if self.drawing.is_preview else ""

    @property
    def hues(self) -> np.ndarray:
        from .drawing import first_hues

        return first_hues() if self._hues is None else self._hues

    def show(self, drawing: Drawing) -> None:
        pixels, self.drawing = drawing.picture.pixels, drawing
        is_filled, before = drawing.style == "Filled", self.layer
        # The layer's eye is set only when the style changes, so that the user can toggle it meanwhile.
        is_restyled = self._arranged != (before, drawing.style)
        if before is not None and is_restyled and not is_filled:
            before.visible = False
        self._layers = []
        layer = self._results.show(self.role, pixels, drawing.labels, opacity=FILL, visible=is_filled)
        if layer is not before:
            layer.colormap = self._colormap()
        if is_filled and is_restyled:
            layer.visible = True
        self._show_overlay(pixels, drawing.overlay, layer)
        self._layers = [layer, self._results.layer(OVERLAY, pixels)]
        self._arranged = layer, drawing.style
        self.keep_button.require(self.missing)
        if is_filled and not drawing.is_preview:
            self._separate_colours(layer, drawing.labels)

    def redraw(self, job: str) -> None:
        """Draw the last labeling again, in the style that is chosen now."""
        if (shown := self.drawing) is not None:
            style, layers = self.style, [shown.picture.pixels.layer]

            def work(_: Progress) -> Drawing:
                return replace(draw(shown.picture, shown.labels, style), is_preview=shown.is_preview)

            self._tab.run(job, work, self.show, layers=layers)

    def prefer_filled(self) -> None:
        """Leave the styles that need an image's colours."""
        if self.style != "Boundaries":
            self.styles.setCurrentText("Filled")

    def was_showing(self, layer: Layer) -> bool:
        """Whether a layer that has just been deleted was one of this view's."""
        return layer in self._layers

    def forget(self) -> None:
        """Let go of the result. Its layers stay."""
        self.drawing, self._arranged, self._layers = None, None, []
        self.keep_button.require(self.missing)

    def keep(self, note: str = "kept") -> Layer:
        """A copy of the result, which is the user's."""
        assert self.drawing is not None
        if self.layer is None:
            self.show(self.drawing)
        kept = self._results.keep(cast(Layer, self.layer), note)
        kept.contour, kept.opacity, kept.visible = 1, 1, True
        self._tab.say(f"Kept as “{kept.name}”.")
        return kept

    def _show_overlay(self, pixels: Pixels, rgba: np.ndarray | None, labels: Layer) -> None:
        before = self._results.layer(OVERLAY, pixels)
        if rgba is None:
            if before is not None and before.visible:
                before.visible = False
            return
        overlay = self._results.show(
            OVERLAY, pixels.magnified(zoom_of(pixels)), rgba, "image", decoration=True, rgb=True
        )
        self._results.stands_for[overlay] = labels
        if not overlay.visible and self._tab.dock.current_tab.shows_segments:
            overlay.visible = True

    def _colormap(self) -> CyclicLabelColormap:
        from .drawing import palette

        return CyclicLabelColormap(colors=np.vstack([np.zeros(4), palette(self.hues)]))

    def _separate_colours(self, layer: Layer, labels: np.ndarray) -> None:
        from .drawing import separated

        before = self.hues

        def work(progress: Progress) -> np.ndarray:
            wait_for_rest(progress)
            return separated(before, labels)

        def recolour(hues: np.ndarray) -> None:
            if not np.array_equal(hues, before):
                self._hues = hues
                layer.colormap = self._colormap()

        self._tab.run(f"{self.role} colours", work, recolour, layers=[layer])
