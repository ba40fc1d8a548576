"""One step of a run, made ready to be shown or written. No Qt."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.progress import Progress
from ..picture import Picture
from ..segments import Drawing, Style, draw, draw_preview, label_slices, wants_preview
from .run import Recipe, Run
from .subjects import Cloud, OneImage

RASTER_SIDE = 480


@dataclass(frozen=True, eq=False)
class Frame:
    run: Run
    step: int
    ids: np.ndarray
    lit: tuple[np.ndarray, np.ndarray] | None
    """The masks of the kept and the absorbed side of the merge that led here."""
    drawing: Drawing | None
    """None for points."""

    @classmethod
    def of(cls, run: Run, step: int, style: Style, lit: bool = False) -> "Frame":
        sides = None
        if lit and step > 0:
            ids, (kept, absorbed) = run.history.ids_at(step - 1), run.history.pairs[step - 1]
            sides = ids == kept, ids == absorbed
            np.putmask(ids, sides[1], kept)
        else:
            ids = run.history.ids_at(step)
        picture = run.recipe.subject.picture
        return cls(run, step, ids, sides, draw(picture, ids, style, sides) if picture else None)

    def lighting(self, first: int, second: int, style: Style) -> "Frame":
        """The same step with the segments of these ids lit."""
        sides, picture = (self.ids == first, self.ids == second), self.run.recipe.subject.picture
        return replace(self, lit=sides, drawing=draw(picture, self.ids, style, sides) if picture else None)

    def point_colours(self) -> np.ndarray:
        """RGBA for each point. The clusters that last longest get hues that are far apart."""
        from ..drawing import HUES, entries_of, first_hues, palette

        hues, history = first_hues(), self.run.history
        final, sizes = np.unique(history.ids_at(len(history)), return_counts=True)
        lasting = np.concatenate([final[np.argsort(-sizes, kind="stable")], history.pairs[::-1, 1]])[:HUES]
        hues[entries_of(lasting)] = 7 * np.arange(len(lasting)) % HUES
        return palette(hues)[entries_of(self.ids)]

    def flattened(self, hues: np.ndarray, plane: tuple[int | slice, ...] = ()) -> np.ndarray:
        """The step as a uint8 RGB picture."""
        if self.drawing is not None:
            return self.drawing.flattened(hues)[plane]
        subject = self.run.recipe.subject
        assert isinstance(subject, Cloud)
        return _raster(subject.points[:, -2:], self.point_colours())


def has_preview(recipe: Recipe) -> bool:
    """Whether a coarse result is much quicker than the full one. A mean of many pictures is slow to read."""
    return isinstance(recipe.subject, OneImage) and wants_preview(recipe.subject.picture)


def preview_of(recipe: Recipe, style: Style, progress: Progress) -> Drawing:
    """A quick likeness of the end of a run."""
    assert recipe.subject.picture is not None
    return draw_preview(
        recipe.subject.picture, style, lambda step: recipe.thinned(step).history(progress).labels
    )


def slices_of(recipe: Recipe, style: Style, progress: Progress) -> Drawing:
    """The end of a run on each slice of a stack."""
    stack, starts = recipe.subject.picture, recipe.start.planes() if recipe.start else None
    assert stack is not None

    def merged(plane: Picture, share: Progress | None) -> np.ndarray:
        return (
            replace(recipe, subject=OneImage(plane), start=next(starts) if starts else None)
            .history(share)
            .labels
        )

    return draw(stack, label_slices(stack, merged, progress), style)


def _raster(points: np.ndarray, colours: np.ndarray) -> np.ndarray:
    from skimage.draw import disk

    margin = 8
    span = np.ptp(points, axis=0).max() or 1
    places = np.rint((points - points.min(axis=0)) / span * RASTER_SIDE).astype(int) + margin
    picture = np.zeros((*(places.max(axis=0) + margin + 1), 3), np.uint8)
    for down, right in zip(*disk((0, 0), 3.2), strict=True):
        picture[places[:, 0] + down, places[:, 1] + right] = 255 * colours[:, :3]
    return picture
