"""Cut a picture into superpixels, and measure all that the networks need to know of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...common.progress import Progress, portion, report
from ...oversegment.watershed import basin_hierarchy
from .appearance import Appearance
from .arcs import Arcs, arc_features
from .graph import AREA, Graph, region_sums
from .network import Network

MOST_PIXELS = 321 * 481  # the size of the training photographs
FEWEST_PIXELS = 4096
_SUPERPIXELS = 2500  # at the largest size
_LEAST_SPAN, _MOST_GAIN = 50.0, 20.0


def working_copy(colours: np.ndarray) -> np.ndarray:
    """(H, W, 3) colours at a size that the networks were fitted on.

    >>> [working_copy(np.zeros((side, 2 * side, 3))).shape[:2] for side in (10, 100, 1000)]
    [(50, 100), (100, 200), (278, 555)]
    """
    height, width = colours.shape[:2]
    zoom = (MOST_PIXELS / (height * width)) ** 0.5
    if zoom < 1:
        short = max(round(min(height, width) * zoom), 1)
        size = (MOST_PIXELS // short, short) if width > height else (short, MOST_PIXELS // short)
        means, samples = (
            cv2.resize(colours, size, interpolation=way) for way in (cv2.INTER_AREA, cv2.INTER_NEAREST)
        )
        # Rounding errors of the means would give a flat area a relief.
        return np.where(np.abs(means - samples) < 1e-3, samples, means)
    repeats = int(np.ceil((FEWEST_PIXELS / (height * width)) ** 0.5))
    return colours if repeats == 1 else colours.repeat(repeats, axis=0).repeat(repeats, axis=1)


@dataclass(frozen=True, eq=False)
class Survey:
    """A picture's superpixels and the arcs between them."""

    regions: np.ndarray  # (H, W), from 0
    sums: np.ndarray  # see `region_sums`
    arcs: Arcs
    features: np.ndarray  # see `arc_features`
    contrasts: np.ndarray

    @classmethod
    def of(cls, colours: np.ndarray, progress: Progress | None = None) -> "Survey | None":
        """Survey a `working_copy`. None if it is flat, and so one superpixel."""
        colours = _brought_out(colours)
        count = round(_SUPERPIXELS * (colours[..., 0].size / MOST_PIXELS) ** 0.5)
        regions = basin_hierarchy(colours, portion(progress, 0, 0.25)).cut(count) - 1
        if not regions.any():
            return None
        look = Appearance.of(colours)
        sums = region_sums(regions, look)
        arcs = Arcs.between(regions, sums[:, 0] / sums[:, AREA])
        report(progress, 0.55)
        return cls(regions, sums, arcs, *arc_features(arcs, look, portion(progress, 0.55, 1)))

    def graph(self, network: Network) -> Graph:
        """The superpixels' graph, with the arcs as `network` judges them."""
        return Graph.of(self.sums, self.arcs, network(self.features), self.contrasts)


def colour_span(colours: np.ndarray) -> float:
    """The widest range of values in any channel."""
    return max(float(np.ptp(colours[..., channel])) for channel in range(3))


def _brought_out(colours: np.ndarray) -> np.ndarray:
    """A dim or hazy picture at the contrast of a photograph, which the networks expect."""
    span = colour_span(colours)
    if span >= _LEAST_SPAN:
        return colours
    centre = colours.mean(axis=(0, 1), dtype=float).astype(np.float32)
    gain = _LEAST_SPAN / max(span, _LEAST_SPAN / _MOST_GAIN)
    return (colours - centre) * np.float32(gain) + np.array([50, *centre[1:]], np.float32)
