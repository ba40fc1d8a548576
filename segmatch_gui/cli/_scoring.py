"""The work that `segmatch evaluate` does for each image, here or on a cluster."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import merge
from ..affinity import image_affinity
from ..affinity.parameters import AffinityParameters
from ..common.labels import check_same_shape
from ..io import read_image, read_labelings
from ..io.bsds import Case, read_result
from ..measures.dataset import ImageScores, score_image, summarize
from ..merge.parameters import MergeParameters
from ..merge.pipeline.parameters import SegmentParameters
from ..oversegment import OversegmentParameters, oversegment, watershed_hierarchy

_DETAILS = [step / 20 for step in range(21)]
_SIGMAS = [8, 15, 30, 60]
_COUNTS = [3, 6, 12, 25, 50]


@dataclass(frozen=True)
class Method:
    """A way to segment, with one setting left open."""

    name: str
    affinity: AffinityParameters
    annealing: MergeParameters

    @property
    def setting_name(self) -> str:
        return {"segment": "detail", "merge": "sigma"}.get(self.name, "n_segments")

    def checked_settings(self, given: Sequence[float] | None) -> list[float]:
        """The settings to try, in rising order."""
        settings = sorted(set(given or []))
        if self.name == "merge":
            return [self.affinity.replace(sigma=sigma).sigma for sigma in settings or _SIGMAS]
        if self.name != "segment":
            return [
                OversegmentParameters().replace(n_segments=count).n_segments for count in settings or _COUNTS
            ]
        return [SegmentParameters(detail=detail).detail for detail in settings or _DETAILS]

    def segmenter(self, image: np.ndarray) -> Callable[[Any], np.ndarray]:
        """Do the work that all settings share, and return what gives the labels at one."""
        if self.name == "segment":
            return merge.segment_hierarchy(image, channels=True).cut
        if self.name == "watershed":
            return watershed_hierarchy(image, channels=True).cut
        if self.name != "merge":
            return partial(oversegment, image, self.name, channels=True)
        affinity = image_affinity(image, **dict(self.affinity), channels=True)
        return lambda last: merge.anneal([*map(affinity.with_sigma, self.annealing.sigmas(last))]).labels


def score_method(case: Case, method: Method, settings: Sequence[float]) -> dict[str, Any]:
    """Segment an image at each setting, and score the results. Each one's time includes the shared work."""
    segmenter, shared = _timed(method.segmenter, read_image(case.source, channels=True))
    seconds = []

    def levels() -> Iterator[np.ndarray]:
        for setting in settings:
            labels, own = _timed(segmenter, setting)
            seconds.append(shared + own)
            yield labels

    return {**_scored(case, settings, levels()), "seconds": seconds}


def score_result(case: Case, thresholds: int) -> dict[str, Any]:
    """Score each level of a result file."""
    return _scored(case, *read_result(case.source, thresholds))


def summary_of(results: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """`summarize`, with the median time at each setting: a mean would count the first image's start-up."""
    first = next(iter(results.values()))
    summary = summarize(
        {name: ImageScores(*result["scores"]) for name, result in results.items()}, first["settings"]
    )
    if "seconds" in first:
        medians = np.median([result["seconds"] for result in results.values()], axis=0)
        for point, seconds in zip(summary["curve"], medians, strict=True):
            point["seconds"] = seconds
    return summary


def _scored(case: Case, settings: Sequence[float], levels: Iterable[np.ndarray]) -> dict[str, Any]:
    refs = read_labelings(case.truth)

    def checked(labels: np.ndarray) -> np.ndarray:
        check_same_shape(labels.shape, refs[0].shape, f"It and {case.truth}")
        return labels

    return {"settings": list(settings), "scores": list(score_image(map(checked, levels), refs))}


def _timed(function: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(argument), time.perf_counter() - start
