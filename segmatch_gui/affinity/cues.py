"""What makes two pixels of an image alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..common.images import checked_image, grey_levels, luma
from ..common.progress import Progress, portion
from .colour import intensity, lab
from .model import Affinity, Cue, Term, feature_cue
from .neighbourhood import Disc

# Gains that let one σ serve every cue.
TEXTURE_GAIN = 2.0
CONTOUR_GAIN = 0.5
EDGE_GAIN = 0.2


@dataclass(frozen=True, eq=False)
class Picture:
    """An image in `grey_levels`, with what its cues need to know."""

    levels: np.ndarray
    disc: Disc
    spacing: np.ndarray  # the voxel's sides, over the finest
    sigma: float

    def colours(self, progress: Progress | None) -> np.ndarray:
        """(C, ...): Lab if the image is RGB, else its channels."""
        return lab(self.levels, progress) if self.levels.shape[-1] == 3 else np.moveaxis(self.levels, -1, 0)

    def alike(self, planes: np.ndarray) -> list[Term]:
        return [Term((feature_cue(self.disc, planes, self.sigma),))]


def cue_affinity(name: str, picture: Picture, progress: Progress | None = None) -> Affinity:
    """The affinity under one of `CUES`."""
    return Affinity(picture.disc, tuple(_CUES[name](picture, progress)), picture.sigma)


def edge_levels(edges: ArrayLike) -> np.ndarray:
    """A map of edges or of their probability, from 0 to 255."""
    array = checked_image(edges, channels=False)
    chances = array.min() >= 0 and array.max() <= 1
    return grey_levels(array, (0, 1) if chances else None, channels=True)[..., 0]


def barrier_term(disc: Disc, relief: np.ndarray, sigma: float, progress: Progress | None = None) -> Term:
    """The term under which pixels are alike unless a ridge of `relief` runs between them."""
    from .filters import crests

    barrier = Cue(disc.spread(crests(relief, progress), np.float32).reshape(1, -1), sigma)
    # A constant feature is what keeps pairs that leave the image at 0.
    inside = feature_cue(disc, np.broadcast_to(0, (1, *disc.shape)), sigma)
    return Term((inside,), (barrier,))


def _texture(picture: Picture, progress: Progress | None) -> list[Term]:
    from .filters import roughness

    planes = roughness(luma(picture.levels), picture.spacing, progress)
    planes *= TEXTURE_GAIN
    return picture.alike(planes)


def _contours(picture: Picture, progress: Progress | None) -> list[Term]:
    from .filters import contour_strength

    colours = picture.colours(portion(progress, 0, 0.1))
    relief = CONTOUR_GAIN * contour_strength(colours, picture.spacing, portion(progress, 0.1, 0.8))
    return [barrier_term(picture.disc, relief, picture.sigma, portion(progress, 0.8, 1))]


def _segmentations(picture: Picture, progress: Progress | None) -> list[Term]:
    from .ensemble import SEGMENT_AREAS, painted_watershed
    from .filters import contour_strength

    colours = picture.colours(portion(progress, 0, 0.05))
    relief = contour_strength(colours, picture.spacing, portion(progress, 0.05, 0.3), scales=(0.7,))
    terms, marks = [], np.linspace(0.3, 1, len(SEGMENT_AREAS) + 1).tolist()
    for index, area in enumerate(SEGMENT_AREAS):
        terms += picture.alike(
            painted_watershed(colours, relief, area, portion(progress, *marks[index : index + 2]))
        )
    return terms


_CUES: dict[str, Callable[[Picture, Progress | None], list[Term]]] = {
    "intensity": lambda picture, _: picture.alike(intensity(picture.levels)),
    "lab": lambda picture, progress: picture.alike(lab(picture.levels, progress)),
    "channels": lambda picture, _: picture.alike(np.moveaxis(picture.levels, -1, 0)),
    "texture": _texture,
    "contours": _contours,
    "segmentations": _segmentations,
}
