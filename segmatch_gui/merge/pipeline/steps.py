"""`segment`, from the image to its hierarchy."""

import numpy as np
from numpy.typing import ArrayLike

from ...common.blas import serial_blas
from ...common.images import ValueRange
from ...common.interrupt import interruptible
from ...common.progress import Progress, portion, report
from ...oversegment.colours import colours_of
from .cascade import coarsen, learnt_tree
from .consensus import consensus
from .hierarchy import DetailHierarchy
from .network import Model
from .parameters import SegmentParameters
from .refine import refine
from .survey import MOST_PIXELS, Survey, working_copy
from .trees import Tree


def segment(
    image: ArrayLike,
    detail: float = 0.5,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """Split an image into the regions that a person would outline.

    Small fitted networks give the chance that adjacent regions belong together, and annealed greedy
    merging on that affinity gives the segments. For several details, use `segment_hierarchy`.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    detail
        From 0 (a few segments, or one) to 1 (up to about 400). More detail only ever splits segments.
        The default agrees best with people's labelings of photographs.
    value_range, channels
        As in `image_affinity`.

    Returns
    -------
    (H, W) int32 array
        Connected segments, numbered from 1 in order of first appearance.

    Examples
    --------
    >>> segment([[0, 0, 0, 9, 9, 9], [0, 0, 0, 9, 9, 9]])
    array([[1, 1, 1, 2, 2, 2],
           [1, 1, 1, 2, 2, 2]], dtype=int32)
    """
    detail = SegmentParameters(detail=detail).detail
    hierarchy = segment_hierarchy(
        image, value_range=value_range, channels=channels, progress=portion(progress, 0, 0.98)
    )
    return hierarchy.cut(detail, portion(progress, 0.98, 1))


def segment_hierarchy(
    image: ArrayLike,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> DetailHierarchy:
    """The results of `segment` at every detail, for the price of one.

    >>> from skimage.data import coffee
    >>> hierarchy = segment_hierarchy(coffee())
    >>> hierarchy.segment_count(0.3) < hierarchy.segment_count(0.7)
    True
    """

    def run(progress: Progress | None) -> DetailHierarchy:
        colours = colours_of(image, value_range, channels, portion(progress, 0, 0.1))
        return hierarchy_of(colours, Model.load(), portion(progress, 0.1, 1))

    return interruptible(run, progress)


def hierarchy_of(colours: np.ndarray, model: Model, progress: Progress | None = None) -> DetailHierarchy:
    """`segment_hierarchy` of (H, W, 3) Lab colours, under any model."""
    working = working_copy(colours)
    share = 1 / (1 + 0.05 * colours[..., 0].size / MOST_PIXELS)  # of the time, before refinement
    with serial_blas():
        rough = _rough_hierarchy(working, model, portion(progress, 0, share))
    return refine(rough, working, colours, portion(progress, share, 1))


def _rough_hierarchy(working: np.ndarray, model: Model, progress: Progress | None) -> DetailHierarchy:
    survey = Survey.of(working, portion(progress, 0, 0.4))
    if survey is None:
        return DetailHierarchy(
            np.zeros(working.shape[:2], np.int32), Tree(np.empty((0, 2), np.int32), np.empty(0))
        )
    graph, numbers = coarsen(survey.graph(model.arcs), model.early)
    trees: list[Tree] = []
    for network in model.late:
        report(progress, 0.5 + 0.3 * len(trees) / len(model.late))
        trees.append(learnt_tree(graph, network))
    regions = numbers[survey.regions]
    return DetailHierarchy(regions, consensus(regions, trees, portion(progress, 0.8, 1)))
