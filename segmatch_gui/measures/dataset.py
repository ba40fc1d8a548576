"""Score a method on a set of images at several settings, and pool the scores as the BSDS benchmark does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np

from .boundaries import BoundaryScores, boundary_maps, match_boundaries
from .ceiling import boundary_ceiling, region_ceiling
from .overlap import contingency
from .regions import RegionScores, best_overlaps, checked_references, region_scores

RANKED = {"covering": max, "rand_index": max, "variation_of_information": min, "smi": max, "boundary_f": max}
"""The measures for which a best setting is chosen, and which way is better."""


class ImageScores(NamedTuple):
    """One image's scores, as tallies: vectors whose sum over images gives the pooled scores."""

    tallies: np.ndarray
    """One row a setting."""
    people: np.ndarray | None
    """The references against each other, if there are several."""
    best_covering: float
    """The covering when each reference region may take its match from any setting."""
    reverse_coverings: list[float]
    """For each setting, how well the regions of all references together cover the segments."""


def score_image(levels: Iterable[np.ndarray], refs: Sequence[np.ndarray]) -> ImageScores:
    """Score one (H, W) labeling for each setting against the references."""
    weight = len(refs) * refs[0].size
    tallies, reverse_coverings, best = [], [], np.zeros(1)
    wanted = boundary_maps(checked_references(refs[0], refs)[1])
    for labels in levels:
        regions = region_scores(labels, refs)
        boundaries = match_boundaries(boundary_maps([labels])[0], wanted)
        tables = [contingency(labels, ref) for ref in refs]
        of_segments, of_regions = zip(*map(best_overlaps, tables), strict=True)
        areas = np.concatenate([table.sizes_b for table in tables])
        best = np.maximum(best, np.concatenate(of_regions) * areas)
        reverse_coverings.append(float(np.average(np.max(of_segments, axis=0), weights=tables[0].sizes_a)))
        tallies.append(_tally(regions, boundaries, len(tables[0].sizes_a), weight))
    people = None
    if len(refs) > 1:
        segments = np.mean([len(np.unique(ref)) for ref in refs])
        people = _tally(region_ceiling(refs), boundary_ceiling(refs), float(segments), weight)
    return ImageScores(np.array(tallies), people, float(best.sum() / weight), reverse_coverings)


def summarize(images: Mapping[str, ImageScores], settings: Sequence[float]) -> dict[str, Any]:
    """The scores of a set of named images, as plain values.

    Returns
    -------
    dict
        - `ods`: for each of `RANKED`, the `score` and the `setting` that is best for the whole set.
        - `ois`: for each, the score when every image takes its own best setting.
        - `curve`: every measure at each setting.
        - `people`: every measure for the references among themselves, or None.
        - `best_covering`: see `ImageScores`.
        - `images`: `ods` for each image alone, and the reverse covering at its best covering.
    """
    tallies = np.array([image.tallies for image in images.values()])
    people = [image.people for image in images.values() if image.people is not None]
    ois = {
        name: _measures(sum(image[_best_index(image, name)] for image in tallies))[name] for name in RANKED
    }
    weights = tallies[:, 0, 1]
    return {
        "ods": _optima(tallies.sum(axis=0), settings),
        "ois": ois,
        "curve": [
            {"setting": setting, **_measures(tally)}
            for setting, tally in zip(settings, tallies.sum(axis=0), strict=True)
        ],
        "people": _measures(sum(people)) if people else None,
        "best_covering": float(
            np.average([image.best_covering for image in images.values()], weights=weights)
        ),
        "images": {
            name: {
                **_optima(image.tallies, settings),
                "reverse_covering": image.reverse_coverings[_best_index(image.tallies, "covering")],
            }
            for name, image in images.items()
        },
    }


def _tally(regions: RegionScores, boundaries: BoundaryScores, segments: float, weight: int) -> np.ndarray:
    covering, *others = astuple(regions)
    return np.array([1, weight, weight * covering, *others, segments, *astuple(boundaries)])


def _measures(tally: Any) -> dict[str, float]:
    """Covering is pooled over pixels and references, boundaries over their pixels, the rest over images."""
    images, weight, covered, rand, variation, smi, segments, *counts = tally.tolist()
    boundaries = BoundaryScores(*counts)
    return {
        "segments": segments / images,
        "covering": covered / weight,
        "rand_index": rand / images,
        "variation_of_information": variation / images,
        "smi": smi / images,
        "boundary_f": boundaries.f_measure,
        "boundary_precision": boundaries.precision,
        "boundary_recall": boundaries.recall,
    }


def _best_index(tallies: np.ndarray, name: str) -> int:
    scores = [_measures(tally)[name] for tally in tallies]
    return scores.index(RANKED[name](scores))


def _optima(tallies: np.ndarray, settings: Sequence[float]) -> dict[str, dict[str, float]]:
    indices = {name: _best_index(tallies, name) for name in RANKED}
    return {
        name: {"score": _measures(tallies[i])[name], "setting": settings[i]} for name, i in indices.items()
    }
