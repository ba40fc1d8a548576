"""Draw a labeling over its picture, in a style and for a sight. All of it runs on any thread."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from .picture import Picture
from .sight import Sight, Viewport

Style = Literal["Boundaries", "Filled", "Mean colours", "Mosaic"]

FILL = 0.65  # the opacity of filled segments
LARGE_PIXELS = 1_000_000


class Labeling:
    """Labels, of which a part can be read before the whole has been worked out.

    Make one from an array, or from a function of an index, for which () means the whole.
    """

    def __init__(self, labels: np.ndarray | Callable[[Any], np.ndarray]) -> None:
        self._labels = labels

    def __getitem__(self, box: Any) -> np.ndarray:
        labels = self._labels
        return labels(box) if callable(labels) else labels[box]

    def whole(self) -> np.ndarray:
        labels = self._labels
        whole = self._labels = labels(()) if callable(labels) else labels
        return whole


class Lit(NamedTuple):
    """Two segments to light up, by their ids in a labeling of a run. An id of 0 lights nothing."""

    labeling: Labeling
    kept: int
    absorbed: int


class Look(NamedTuple):
    """How the user wants to see segments just now."""

    style: Style
    hues: np.ndarray
    viewport: Viewport | None
    is_settled: bool = False
    """Whether a large picture's Labels layer has caught up, and so can show the filling."""


@dataclass(frozen=True, eq=False)
class Depiction:
    """A labeling of a picture, and what to point out in it."""

    picture: Picture
    labeling: Labeling
    lit: Lit | None = None
    is_preview: bool = False

    @property
    def is_large(self) -> bool:
        """Whether only what is on screen can keep up with a moving hand. The rest follows when it stops."""
        return self.picture.size > LARGE_PIXELS and len(self.picture.pixels.shape) == 2

    def draw(self, look: Look) -> "Drawing":
        """Make it ready to be shown."""
        if not self.is_large:
            self.labeling.whole()
        sight = Sight.through(look.viewport, self.picture.pixels)
        return Drawing(
            self, look, sight, self._overlay(look, sight, fill=self.is_large and not look.is_settled)
        )

    def complete(self, style: Style) -> None:
        """Work out all that a large picture's drawings would otherwise take from their own pixels."""
        self.labeling.whole()
        if style in ("Mean colours", "Mosaic"):
            self._all_means()

    def flattened(self, style: Style, hues: np.ndarray, longest: int | None = None) -> np.ndarray:
        """All of it as the canvas would show it, in uint8 RGB, with no side over `longest`."""
        from .drawing import flatten

        sight = Sight.whole(self.picture.pixels, longest)
        if longest is None:
            self.complete(style)
        overlay = self._overlay(Look(style, hues, None), sight, fill=True)
        assert overlay is not None
        return flatten(overlay, sight.magnified(self.picture.rgb()[sight.box]))

    def _overlay(self, look: Look, sight: Sight, fill: bool) -> np.ndarray | None:
        """RGBA, or None if there is nothing to draw. Without `fill`, filling is left to the Labels layer."""
        from . import drawing

        axes, labels, rgba = self.picture.pixels.plane_axes, self.labeling[sight.box], None
        if look.style == "Boundaries":
            rgb = self.picture.remember(
                "drawn", sight, lambda: drawing.backdrop(sight.magnified(self._rgb(sight)), axes)
            )
            rgba = drawing.lines_over(rgb, drawing.outline(sight.magnified(labels), axes, sight.line))
        elif look.style != "Filled":
            rgba = drawing.as_channels(sight.magnified(self._means(sight, labels)))
            if look.style == "Mosaic":
                drawing.shade(rgba, drawing.outline(sight.magnified(labels), axes, sight.line))
        elif fill:
            rgba = drawing.as_channels(sight.magnified(drawing.fills(labels, look.hues, FILL)))
        if self.lit is not None:
            ids = sight.magnified(self.lit.labeling[sight.box])
            rgba = np.zeros((*ids.shape, 4), np.uint8) if rgba is None else rgba
            pixel = np.unravel_index(max(self.lit.absorbed - 1, 0), self.picture.pixels.shape)
            place = sight.place_of(tuple(map(int, pixel))) if self.lit.absorbed else None
            drawing.light_up(rgba, (ids == self.lit.kept, ids == self.lit.absorbed), axes, place)
        return rgba

    def _rgb(self, sight: Sight) -> np.ndarray:
        return self.picture.remember("seen", sight.box, lambda: self.picture.rgb()[sight.box].copy())

    def _means(self, sight: Sight, labels: np.ndarray) -> np.ndarray:
        from .drawing import as_words, mean_colours

        if self.is_large and not self.picture.knows("means", self.labeling):
            return as_words(mean_colours(labels, self._rgb(sight)))
        return as_words(self._all_means())[sight.box].copy()

    def _all_means(self) -> np.ndarray:
        from .drawing import mean_colours

        picture, labeling = self.picture, self.labeling
        return picture.remember("means", labeling, lambda: mean_colours(labeling.whole(), picture.rgb()))


@dataclass(frozen=True, eq=False)
class Drawing:
    """A depiction that is ready to be shown."""

    of: Depiction
    look: Look
    sight: Sight
    overlay: np.ndarray | None

    def lightened(self) -> "Drawing":
        """Without the run and the affinities behind it, which may take gigabytes."""
        return replace(self, of=replace(self.of, picture=replace(self.of.picture), lit=None))

    def seen_through(self, viewport: Viewport | None) -> "Drawing":
        return self.of.draw(self.look._replace(viewport=viewport))
