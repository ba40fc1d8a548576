"""The work that `segmatch evaluate` does for each image, here or on a cluster."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..affinity import image_affinity
from ..affinity.parameters import AffinityParameters
from ..common.labels import check_same_shape
from ..io import read_image, read_labelings
from ..io.bsds import Case, read_result
from ..measures.dataset import ImageScores, score_image, summarize
from ..merge import anneal
from ..merge.parameters import MergeParameters
from ..oversegment import OversegmentParameters, oversegment

_DETAILS = [step / 10 for step in range(11)]
_SIGMAS = [5, 10, 20, 40]
_COUNTS = [3, 6, 12, 25, 50]


@dataclass(frozen=True)
class Method:
    """A way to segment, with one setting left open."""

    name: str
    affinity: AffinityParameters
    annealing: MergeParameters

    @property
    def setting_name(self) -> str:
        return {"best": "detail", "merge": "sigma"}.get(self.name, "n_segments")

    def checked_settings(self, given: Sequence[float] | None) -> list[float]:
        """The settings to try, in rising order."""
        settings = sorted(set(given or []))
        if self.name == "merge":
            return [self.affinity.replace(sigma=sigma).sigma for sigma in settings or _SIGMAS]
        if self.name != "best":
            return [
                OversegmentParameters().replace(n_segments=count).n_segments for count in settings or _COUNTS
            ]
        if not all(0 <= detail <= 1 for detail in settings):
            raise ValueError(f"A detail runs from 0 to 1; got {settings}.")
        return settings or _DETAILS

    def segment(self, image: np.ndarray, setting: float) -> np.ndarray:
        if self.name == "best":
            from ..merge import segment

            return segment(image, detail=setting)
        if self.name == "merge":
            affinity = image_affinity(image, **dict(self.affinity.replace(sigma=setting)))
            return anneal([affinity.with_sigma(sigma) for sigma in self.annealing.sigmas(setting)]).labels
        return oversegment(image, self.name, int(setting))


def score_method(case: Case, method: Method, settings: Sequence[float]) -> dict[str, Any]:
    """Segment an image afresh at each setting, and time and score the results."""
    image, seconds = read_image(case.source), []

    def levels() -> Iterator[np.ndarray]:
        for setting in settings:
            start = time.perf_counter()
            labels = method.segment(image, setting)
            seconds.append(time.perf_counter() - start)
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
