"""Everything that the tab shows of one pair, worked out in the background. No Qt."""

from dataclasses import dataclass

import numpy as np

from ...common.progress import Progress, portion, report
from ...describe import PairDescriptors, pair_at, point_of, similar_pairs
from ..drawing import lines_over, outline
from ..picture import Picture
from . import marks
from .source import Source

MATCH_COUNT = 5


@dataclass(frozen=True, eq=False)
class Matches:
    """The pairs of one picture that are most like the chosen pair, best first."""

    picture: Picture
    overlay: np.ndarray
    close_ups: list[np.ndarray]
    scores: np.ndarray
    points: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class Study:
    """`row` is None if the labeling has no pairs."""

    source: Source
    descriptors: PairDescriptors
    row: int | None
    overlay: np.ndarray
    strokes: np.ndarray
    matches: Matches | None = None

    @property
    def summary(self) -> str:
        if self.row is None:
            return "There is only one segment, so there are no pairs. Variant V0 describes single segments."
        count, length = self.descriptors.vectors.shape
        if self.source.settings.pair.variant == "V0":
            return f"One of {count:,} segments, each of {length} values. Click any other."
        return f"One of {count:,} pairs, each of {length} values. Click any boundary."


def study_pair(
    source: Source, point: np.ndarray, search_in: Picture | None, progress: Progress | None
) -> Study:
    """Describe the pair by `point`, and look for its like in `search_in`."""
    descriptors = source.descriptors(portion(progress, 0, 0.6))
    picture, numbers = source.picture, descriptors.segments.numbers
    lines = picture.remember("lines", descriptors, lambda: lines_over(picture.rgb(), outline(numbers)))
    report(progress, 0.6)
    overlay = lines.copy()
    if not len(descriptors):
        return Study(source, descriptors, None, overlay, np.empty((0, 2, 2)))
    row = pair_at(descriptors, point)
    report(progress, 0.65)
    marks.paint_bins(overlay, descriptors, row)
    matches = _search(source, row, search_in, portion(progress, 0.7, 1)) if search_in else None
    return Study(source, descriptors, row, overlay, marks.ellipse_strokes(descriptors, row), matches)


def _search(source: Source, row: int, picture: Picture, progress: Progress | None) -> Matches:
    ours = theirs = source.descriptors(None)
    if picture is not source.picture:
        theirs = source.elsewhere(picture, len(ours.segments.values)).descriptors(portion(progress, 0, 0.8))
    rows, scores = similar_pairs(ours, row, theirs, MATCH_COUNT)
    overlay, close_ups = marks.mark_matches(picture.rgb(), theirs, list(rows), portion(progress, 0.8, 1))
    return Matches(picture, overlay, close_ups, scores, [point_of(theirs, match) for match in rows])
