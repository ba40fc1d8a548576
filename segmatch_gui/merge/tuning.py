"""Search a method's settings for the best score against given labelings."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..affinity.model import Affinity
from ..affinity.parameters import AffinityParameters
from ..affinity.sources import image_affinity
from ..common.images import ValueRange, checked_image
from ..common.progress import Progress, portion, report
from ..measures.regions import References, checked_references, region_scores
from ..oversegment.methods import oversegment
from ..oversegment.parameters import OversegmentParameters
from ..oversegment.watershed import watershed_hierarchy
from .greedy import anneal
from .parameters import MergeParameters
from .pipeline import SegmentParameters, segment_hierarchy
from .tuning_parameters import TuningParameters

MAX_CELLS = 10_000
_MODELS = {
    "sigma": AffinityParameters,
    "radius": AffinityParameters,
    "n_segments": OversegmentParameters,
    "detail": SegmentParameters,
}
_Segmenter = Callable[..., np.ndarray]


@dataclass(frozen=True, eq=False)
class Tuning:
    """The score at every combination of the settings that were tried."""

    axes: dict[str, np.ndarray]
    """Each setting's values."""
    scores: np.ndarray
    """One axis for each setting, in that order. NaN stands where a search under way has not yet been."""
    score_name: str

    @property
    def higher_is_better(self) -> bool:
        return self.score_name != "variation_of_information"

    @property
    def best(self) -> dict[str, float]:
        """The settings with the best score; the first, if several tie."""
        return _settings(self.axes, self._best_cell)

    @property
    def best_score(self) -> float:
        return float(self.scores[self._best_cell])

    def plane(self) -> np.ndarray:
        """The scores over the first two settings, with any third at its best. One setting gives one row."""
        return np.atleast_2d(self.scores[..., self._best_cell[2]] if self.scores.ndim == 3 else self.scores)

    @property
    def _best_cell(self) -> tuple[int, ...]:
        index = np.nanargmax(self.scores if self.higher_is_better else -self.scores)
        return tuple(map(int, np.unravel_index(index, self.scores.shape)))


def tune(
    examples: Collection[tuple[ArrayLike, References]],
    parameters: TuningParameters | None = None,
    *,
    axes: Mapping[str, Sequence[float]] | None = None,
    affinity: AffinityParameters | None = None,
    merging: MergeParameters | None = None,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    edges: ArrayLike | None = None,
    ignore: int | None = None,
    progress: Progress | None = None,
    on_update: Callable[[Tuning], object] | None = None,
) -> Tuning:
    """Score a method at every combination of some settings, on one image or many.

    Scores are pooled as in the BSDS benchmark: covering over all labelings' pixels, the others over images.

    Parameters
    ----------
    examples
        Pairs of an image and its labelings. They are gone through once, so they may be read on demand.
    parameters
        The method and the score. By default, greedy merging and covering.
    axes
        The values to try of each setting; by default `parameters.default_axes()`. Merging has "sigma",
        "radius" and "n_segments", the scale of a watershed to start from in place of single pixels.
        "segment" has "detail", and the oversegmenters "n_segments".
    affinity, merging, edges
        The settings of merging that are not searched, and an edge map as in `image_affinity`.
    ignore
        A label of the labelings whose pixels are left out, such as their unpainted part.
    on_update
        Called with the scores so far, after each one. A later image counts once all its scores are in,
        so that every cell is over the same images.

    Examples
    --------
    >>> image, labels = np.uint8([[0, 0, 40, 40, 250, 250]]), [[1, 1, 1, 1, 2, 2]]
    >>> tuning = tune([(image, [labels])], axes={"sigma": [5, 60]})
    >>> tuning.best, tuning.scores.round(2).tolist()
    ({'sigma': 60.0}, [0.67, 1.0])
    """
    parameters = parameters or TuningParameters()
    grid = _checked_axes(parameters, parameters.default_axes() if axes is None else axes)
    if not len(examples):
        raise ValueError("Tuning needs at least one image with a labeling; got none.")
    shape = tuple(map(len, grid.values()))
    totals, weights = np.zeros(shape), 0
    cells, done = _cells(grid), 0
    reading: dict[str, Any] = {"value_range": value_range, "channels": channels}
    for number, (image, labelings) in enumerate(examples, 1):
        refs = _checked_labelings(image, labelings, channels, number)
        weight = sum(ref.size for ref in refs) if parameters.score == "covering" else 1
        step, scores = _Step(), np.full(shape, np.nan)
        if parameters.method == "merge":
            segmenter = _merger(image, reading, edges, affinity, merging, step.report)
        else:
            segmenter = _cutter(image, reading, parameters.method, step.report)
        for cell in cells:
            step.begin(portion(progress, *np.divide([done, done + 1], len(cells) * len(examples)).tolist()))
            labels = segmenter(**_settings(grid, cell))
            # `ignore` counts on both sides, so the segments must keep clear of it.
            labels = -labels if ignore is not None and ignore > 0 else labels
            regions = region_scores(labels, refs, ignore=ignore, progress=step.report)
            scores[cell] = getattr(regions, parameters.score)
            done += 1
            if cell == cells[-1]:
                totals, weights = totals + weight * scores, weights + weight
            tuning = Tuning(grid, totals / weights if weights else scores.copy(), parameters.score)
            if on_update:
                on_update(tuning)
    return tuning


class _Step:
    """The progress of one cell, whose work is a chain of calls that each count from 0 to 1."""

    def begin(self, progress: Progress | None) -> None:
        self._progress, self._done = progress, 0.0

    def report(self, done: float) -> None:
        self._done = max(self._done, done)
        report(self._progress, self._done)


def _merger(
    image: ArrayLike,
    reading: dict[str, Any],
    edges: ArrayLike | None,
    affinity: AffinityParameters | None,
    merging: MergeParameters | None,
    progress: Progress,
) -> _Segmenter:
    fixed, schedule = affinity or AffinityParameters(), merging or MergeParameters()
    waiting = portion(progress, 0, 0)
    watershed = cache(lambda: watershed_hierarchy(image, **reading, progress=waiting))

    @lru_cache(maxsize=1)
    def affinity_at(radius: float) -> Affinity:
        return image_affinity(image, fixed.sigma, radius, fixed.cue, edges=edges, **reading, progress=waiting)

    def merge(sigma: float = fixed.sigma, radius: float = fixed.radius, n_segments: int = 0) -> np.ndarray:
        stages = [affinity_at(radius).with_sigma(stage) for stage in schedule.sigmas(sigma)]
        return anneal(stages, watershed().cut(n_segments) if n_segments else None, progress=progress).labels

    return merge


def _cutter(image: ArrayLike, reading: dict[str, Any], method: str, progress: Progress) -> _Segmenter:
    if method not in ("segment", "watershed"):
        return lambda n_segments: oversegment(image, method, n_segments, **reading, progress=progress)
    build = segment_hierarchy if method == "segment" else watershed_hierarchy
    hierarchy = cache(lambda: build(image, **reading, progress=progress))
    return lambda **scale: hierarchy().cut(**scale)


def _checked_axes(parameters: TuningParameters, axes: Mapping[str, Sequence[float]]) -> dict[str, np.ndarray]:
    known = [*parameters.default_axes(), *(["n_segments"] if parameters.method == "merge" else [])]
    if not axes or not set(axes) <= set(known):
        raise ValueError(f"The method {parameters.method!r} is tuned over {known}; got {list(axes)}.")
    for name, values in axes.items():
        if np.ndim(values) != 1 or not len(values):
            raise ValueError(f"{name} needs a list of at least one value to try; got {values!r}.")
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise ValueError(f"The search has {count:,} combinations of settings; the limit is {MAX_CELLS:,}.")
    return {
        name: np.array([getattr(_MODELS[name](**{name: value}), name) for value in values])
        for name, values in axes.items()
    }


def _checked_labelings(
    image: ArrayLike, labelings: References, channels: bool | None, number: int
) -> list[np.ndarray]:
    try:
        shape = checked_image(image, channels).shape[:-1]
        return checked_references(np.zeros(shape, np.uint8), labelings)[1]
    except ValueError as error:
        raise ValueError(f"Image {number}: {error}") from None


def _cells(axes: dict[str, np.ndarray]) -> list[tuple[int, ...]]:
    """Every cell of the grid, with those of one D together, since they share the cues."""
    cells = list(itertools.product(*(range(len(values)) for values in axes.values())))
    return sorted(cells, key=lambda cell: _settings(axes, cell).get("radius", 0))


def _settings(axes: dict[str, np.ndarray], cell: tuple[int, ...]) -> dict[str, float]:
    return {name: values[index].item() for (name, values), index in zip(axes.items(), cell, strict=True)}
