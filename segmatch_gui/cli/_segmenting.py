"""What `segmatch segment` computes for one input, or for all of them in common."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import io, merge
from ..affinity import Affinity, mean_affinity, point_affinity
from ..affinity.parameters import AffinityParameters
from ..common.labels import check_same_shape
from ..common.progress import Progress, portion, report
from ..io.commands import option_name
from ..io.points import TABLE_SUFFIXES
from ..merge.parameters import MergeParameters
from ..merge.pipeline.parameters import SegmentParameters
from ..oversegment import oversegment
from ..oversegment.parameters import OversegmentParameters
from ._inputs import Reader
from .frame import from_options, given_options

Result = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """A method with all its settings. `scale` is the pipeline's detail, or an oversegmenter's count."""

    method: str
    scale: dict[str, Any]
    reader: Reader
    merging: MergeParameters
    point_settings: dict[str, Any]
    init: Path | None
    edges: Path | None

    @classmethod
    def from_arguments(cls, arguments: Namespace) -> "Recipe":
        method = _method(arguments)
        scale: dict[str, Any] = {}
        if method == "segment":
            scale = dict(from_options(arguments, SegmentParameters))
        elif method != "merge":
            scale = dict(
                from_options(Namespace(**{**vars(arguments), "method": method}), OversegmentParameters)
            )
        # Points have a unit of their own, in which D may well be under one.
        points = {name: getattr(arguments, name) for name in ("sigma", "radius") if name in arguments}
        only_points = all(map(is_table, arguments.files))
        for name in ("cue", "edges", "common", "value_range") if only_points else ():
            if getattr(arguments, name, None):
                raise ValueError(f"Points have no use for {option_name(name)}.")
        settings = AffinityParameters() if only_points else from_options(arguments, AffinityParameters)
        kind: Any = arguments.kind or (None if arguments.common else "image")
        reader = Reader(settings, kind, arguments.value_range)
        merging = from_options(arguments, MergeParameters)
        return cls(method, scale, reader, merging, points, arguments.init, arguments.edges)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _method(arguments: Namespace) -> str:
    """The method asked for. An option that it would not use is refused, not ignored."""
    merging = [f"--{name}" for name in ("init", "edges", "common") if getattr(arguments, name)]
    asked = {
        "merge": given_options(arguments, AffinityParameters)
        + given_options(arguments, MergeParameters)
        + merging,
        "watershed": [name for name in given_options(arguments, OversegmentParameters) if name != "--method"],
        "segment": given_options(arguments, SegmentParameters),
    }
    asked["merge"] += [f"the table {path}" for path in arguments.files if is_table(path)]
    method = arguments.method or next((name for name, options in asked.items() if options), "segment")
    for name, options in asked.items():
        if options and name != (method if method in asked else "watershed"):
            raise ValueError(f"The method '{method}' has no use for {options[0]}; '{name}' has.")
    return method


def segment_file(recipe: Recipe, path: Path, progress: Progress | None = None) -> Result:
    """The labels of one image or table, with S where it was merged."""
    if is_table(path):
        points = io.read_points(path)
        stages = _annealed(recipe, point_affinity(points, **recipe.point_settings))
        return {"points": points, **_merged(recipe, stages, progress)}
    image, *others = recipe.reader.contents(path)
    if others or (image.kind == "labels" and recipe.method != "merge"):
        raise ValueError(f"{path}: It holds labelings, not an image. --common merges them into one.")
    if recipe.method == "merge":
        return _merged(recipe, _annealed(recipe, recipe.reader.affinity(image, **_edges(recipe))), progress)
    if len(image.shape) > 2:
        raise ValueError(
            f"{path}: It is a stack of shape {image.shape}, and only --method merge takes those."
        )
    segmenter: Any = merge.segment if recipe.method == "segment" else oversegment
    return {
        "labels": segmenter(
            image.data, **recipe.scale, **recipe.reader.image_options(image), progress=progress
        )
    }


def segment_together(recipe: Recipe, paths: list[Path], progress: Progress | None = None) -> Result:
    """One segmentation from the mean affinity of all the files, which are read one at a time."""
    shape = recipe.reader.contents(paths[0])[0].shape
    edges = _edges(recipe)

    def affinities(sigma: float, share: Progress | None) -> Iterator[Affinity]:
        reader = recipe.reader._replace(settings=recipe.reader.settings.replace(sigma=sigma))
        for done, path in enumerate(paths):
            report(share, done / len(paths))
            for content in reader.contents(path):
                check_same_shape(shape, content.shape, f"{paths[0]} and {path}")
                yield reader.affinity(content, **edges)

    # A mean has no σ of its own to change, so each stage of annealing takes its own mean.
    sigmas = recipe.merging.sigmas(recipe.reader.settings.sigma)
    step = 0.7 / len(sigmas)
    stages = [
        mean_affinity(affinities(sigma, portion(progress, stage * step, (stage + 1) * step)))
        for stage, sigma in enumerate(sigmas)
    ]
    return _merged(recipe, stages, portion(progress, 0.7, 1))


def _edges(recipe: Recipe) -> dict[str, Any]:
    return {"edges": io.read_image(recipe.edges)} if recipe.edges else {}


def _merged(recipe: Recipe, stages: list[Affinity], progress: Progress | None) -> Result:
    init = None
    if recipe.init:
        init, *others = io.read_labelings(recipe.init)
        if others:
            raise ValueError(f"{recipe.init}: It holds {len(others) + 1} labelings, and --init takes one.")
    history = merge.anneal(stages, init, progress=progress)
    return {"labels": history.labels, "score": history.score, "merges": len(history)}


def _annealed(recipe: Recipe, last: Affinity) -> list[Affinity]:
    earlier = recipe.merging.sigmas(last.sigma)[:-1] if last.sigma else []
    return [*map(last.with_sigma, earlier), last]
