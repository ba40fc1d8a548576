"""One step of a run, made ready to be shown or written."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.progress import Progress
from ..depiction import Depiction, Drawing, Labeling, Lit, Look, Style
from ..picture import Picture
from ..previews import PREVIEW_PIXELS, preview
from .run import Recipe, Run
from .subjects import Cloud, OneImage

RASTER_SIDE = 480
STEPS_ACROSS_D = 4  # at most, in a preview, since its time grows with the disc


@dataclass(frozen=True, eq=False)
class Frame:
    """Making one costs nothing; its ids are worked out where they are read."""

    run: Run
    step: int
    ids: Labeling
    lit: Lit | None
    """The kept and the absorbed side of the merge that led here."""

    @classmethod
    def of(cls, run: Run, step: int, lit: bool = False) -> "Frame":
        before, after = (Labeling(partial(run.history.ids_at, each)) for each in (step - 1, step))
        return cls(run, step, after, Lit(before, *run.history.pairs[step - 1]) if lit and step > 0 else None)

    @property
    def depiction(self) -> Depiction | None:
        """None for points."""
        picture = self.run.recipe.subject.picture
        return Depiction(picture, self.ids, self.lit) if picture else None

    def lighting(self, first: int, second: int) -> "Frame":
        """The same step with the segments of these ids lit."""
        return replace(self, lit=Lit(self.ids, first, second))

    def drawn(self, look: Look) -> tuple["Frame", Drawing | None]:
        """Itself, and its drawing unless it is of points."""
        depiction = self.depiction
        return self, depiction.draw(look) if depiction else None

    def point_colours(self) -> np.ndarray:
        """RGBA for each point. The clusters that last longest get hues that are far apart."""
        from ..drawing import HUES, entries_of, first_hues, palette

        hues, history = first_hues(), self.run.history
        final, sizes = np.unique(history.ids_at(len(history)), return_counts=True)
        lasting = np.concatenate([final[np.argsort(-sizes, kind="stable")], history.pairs[::-1, 1]])[:HUES]
        hues[entries_of(lasting)] = 7 * np.arange(len(lasting)) % HUES
        return palette(hues)[entries_of(self.ids.whole())]

    def flattened(
        self, style: Style, hues: np.ndarray, plane: tuple[int | slice, ...] = (), longest: int | None = None
    ) -> np.ndarray:
        """The step as a uint8 RGB picture, with no side over `longest`."""
        if (depiction := self.depiction) is not None:
            return depiction.flattened(style, hues, longest)[plane]
        subject = self.run.recipe.subject
        assert isinstance(subject, Cloud)
        return _raster(subject.points[:, -2:], self.point_colours())


def has_preview(recipe: Recipe) -> bool:
    """Whether a coarse result is much quicker than the full one. A mean of many pictures is slow to read."""
    return isinstance(recipe.subject, OneImage) and recipe.subject.picture.step_for(PREVIEW_PIXELS) > 1


def preview_of(recipe: Recipe, look: Look, _: Progress) -> Drawing:
    """A quick likeness of the end of a run. Listening for a cancel would take threads, which delay it."""
    picture, least_step = recipe.subject.picture, recipe.settings.radius / STEPS_ACROSS_D
    assert picture is not None
    return preview(picture, lambda step: recipe.thinned(step).history(None).labels, least_step).draw(look)


def slices_of(recipe: Recipe, look: Look, progress: Progress) -> Drawing:
    """The end of a run on each slice of a stack."""
    stack, starts = recipe.subject.picture, recipe.start.planes() if recipe.start else None
    assert stack is not None

    def merged(plane: Picture, share: Progress | None) -> np.ndarray:
        return (
            replace(recipe, subject=OneImage(plane), start=next(starts) if starts else None)
            .history(share)
            .labels
        )

    return Depiction(stack, Labeling(stack.label_slices(merged, progress))).draw(look)


def _raster(points: np.ndarray, colours: np.ndarray) -> np.ndarray:
    from skimage.draw import disk

    margin = 8
    span = np.ptp(points, axis=0).max() or 1
    places = np.rint((points - points.min(axis=0)) / span * RASTER_SIDE).astype(int) + margin
    picture = np.zeros((*(places.max(axis=0) + margin + 1), 3), np.uint8)
    for down, right in zip(*disk((0, 0), 3.2), strict=True):
        picture[places[:, 0] + down, places[:, 1] + right] = 255 * colours[:, :3]
    return picture
