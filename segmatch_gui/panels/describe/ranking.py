"""Rank the images of a folder by their likeness to a picture. No Qt."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import io
from ...common.images import grey_levels
from ...common.progress import Progress, portion
from ...common.threads import thread_count, thread_map
from ...describe import image_features, image_likeness
from ..drawing import as_rgb
from ..picture import Picture
from .marks import thumbnail

SHOWN = 40


class Ranked(NamedTuple):
    path: Path
    likeness: float
    thumbnail: np.ndarray | None
    """Kept only for the best `SHOWN`."""


@dataclass(frozen=True)
class Ranking:
    """The images read so far, likest first, and why any could not be read."""

    query: str
    images: list[Ranked]
    failures: list[str]

    @property
    def summary(self) -> str:
        text = f"{len(self.images):,} images by likeness to “{self.query}”. Click one to open it."
        return f"{text} {len(self.failures):,} left out. {self.failures[0]}" if self.failures else text


def rank_folder(picture: Picture, folder: Path, progress: Progress) -> Iterator[Ranking]:
    """The ranking as it grows. An image's likeness does not depend on the others."""
    paths = io.list_images(folder)
    query = image_features(picture.array(), value_range=picture.value_range)
    if not len(query):
        raise ValueError(f"“{picture.pixels.name}” is flat: it has no pairs of segments to compare by.")
    images: list[Ranked] = []
    failures: list[str] = []
    batch = 8 * thread_count()
    for start in range(0, len(paths), batch):
        share = portion(progress, start / len(paths), min(start + batch, len(paths)) / len(paths))
        outcomes = thread_map(lambda path: _compare(query, path), paths[start : start + batch], share)
        failures = failures + [one for one in outcomes if isinstance(one, str)]
        images = images + [one for one in outcomes if isinstance(one, Ranked)]
        images.sort(key=lambda image: -image.likeness)
        images[SHOWN:] = [
            one if one.thumbnail is None else one._replace(thumbnail=None) for one in images[SHOWN:]
        ]
        yield Ranking(picture.pixels.name, images, failures)


def _compare(query: np.ndarray, path: Path) -> Ranked | str:
    try:
        image = io.read_image(path)
        likeness = image_likeness(query, image_features(image))
    except (ValueError, OSError) as error:
        cause = io.describe_error(error)
        return cause if path.name in cause else f"{path}: {cause}"
    step = 1 + max(image.shape) // 512
    return Ranked(path, likeness, thumbnail(as_rgb(grey_levels(image[::step, ::step]))))
