"""What a detector is trained on: boxes on images, and folders of patches. Nothing here touches a widget."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...common.images import ValueRange, own_range
from ...common.progress import Progress
from ...detect import Detector, DetectorParameters, cut_out, train_detector
from ...detect.patches import checked_plane, resized, shared_range, type_name
from ...io.detectors import read_patches
from ..pixels import Pixels


class Box(NamedTuple):
    """A box (top, left, height, width) on an image, around the object or around background."""

    pixels: Pixels
    place: tuple[int, ...]
    positive: bool = True


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a detector. Equal recipes give equal detectors."""

    boxes: tuple[Box, ...]
    folders: tuple[Path | None, Path | None]
    """Of positive and of negative patches."""
    parameters: DetectorParameters
    value_range: ValueRange | None
    revisions: tuple[int, ...]

    @property
    def has_positives(self) -> bool:
        return self.folders[0] is not None or any(box.positive for box in self.boxes)

    def train(self, progress: Progress | None) -> Detector:
        """Boxes are brought to the size and type of the folders' patches or, without those, the first box."""
        positives, negatives = (read_patches([folder], progress) if folder else [] for folder in self.folders)
        value_range = self.value_range
        if self.boxes:
            sources = dict.fromkeys(box.pixels for box in self.boxes)
            images = {pixels: checked_plane(pixels.read(), pixels.channels) for pixels in sources}
            patches, first = positives + negatives, images[self.boxes[0].pixels]
            model = patches[0] if patches else cut_out(first, self.boxes[0].place)
            value_range = value_range or shared_range(
                [first] if type_name(first) == type_name(model) else patches
            )
            for box in self.boxes:
                patch = _patch_like(model, value_range, images[box.pixels], box.place)
                (positives if box.positive else negatives).append(patch)
        return train_detector(
            positives,
            negatives or None,
            self.parameters,
            value_range=value_range,
            channels=True,
            progress=progress,
        )


def _patch_like(
    model: np.ndarray, value_range: ValueRange, image: np.ndarray, place: tuple[int, ...]
) -> np.ndarray:
    """A box of the image at the size of `model` and in its type, whose values span `value_range`."""
    patch = resized(cut_out(image, place).astype(float), (model.shape[0], model.shape[1]))
    if type_name(image) != type_name(model):
        patch = np.interp(patch, own_range(image), value_range)
    return (patch if model.dtype.kind == "f" else np.rint(patch)).astype(model.dtype)


def place_of(pixels: Pixels, world_vertices: np.ndarray) -> tuple[int, ...]:
    """The box of whole pixels around a shape."""
    corners = np.array([pixels.locate(vertex) for vertex in world_vertices])
    first, last = np.rint(corners.min(axis=0) + 0.5), np.rint(corners.max(axis=0) + 0.5)
    return tuple(map(int, (*first, *(last - first))))
