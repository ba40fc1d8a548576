"""Load the engine's kernels, or on a first start compile them, before the user asks for a result."""

import numpy as np

from ..common.progress import Progress


def warm_up(progress: Progress) -> None:
    """Run what the tabs use on a tiny picture, the likeliest first."""
    import segmatch_gui as sm

    from ..measures import compare_affinities
    from . import drawing

    rgb = np.random.default_rng(0).integers(256, size=(12, 12, 3), dtype=np.uint8).repeat(3, 0).repeat(3, 1)
    affinity = sm.image_affinity(rgb)
    affinity.disc((0, 0))
    history = sm.greedy_merge(affinity, progress=progress)
    labels = history.labels
    mask = drawing.outline(labels)
    drawing.light_up(drawing.mean_colours(labels, rgb, mask), (mask, mask), (0, 1))
    drawing.lines_over(rgb, mask)
    history.lifetimes()
    sm.segment(rgb, progress=progress)
    sm.oversegment(rgb, n_segments=9, progress=progress)
    sm.region_scores(labels, [labels], progress=progress)
    compare_affinities(affinity, affinity.of_labels(labels), progress=progress)
    sm.pair_descriptors(rgb, labels)
