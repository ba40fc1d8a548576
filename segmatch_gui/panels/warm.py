"""Load kernels and modules, or on a first start compile them, before the user asks for a result."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ..common.progress import Progress, portion
from .jobs import Request


def warm_up(tabs: Iterable[str], progress: Progress) -> None:
    """Run what the tabs use on a tiny picture, the likeliest first, and import these classes."""
    import segmatch_gui as sm

    from ..measures import compare_affinities
    from . import drawing

    rgb = np.random.default_rng(0).integers(256, size=(12, 12, 3), dtype=np.uint8).repeat(3, 0).repeat(3, 1)
    affinity = sm.image_affinity(rgb)
    history = sm.greedy_merge(affinity, progress=portion(progress, 0, 0.4))
    labels = history.labels
    mask = drawing.outline(labels)
    steps: list[Callable[[], object]] = [
        lambda: importlib.import_module("pandas"),  # as napari does for its first Labels layer
        lambda: drawing.shade(drawing.mean_colours(labels, rgb), mask),
        lambda: drawing.light_up(drawing.lines_over(rgb, mask), (mask, mask), (0, 1), None),
        lambda: history.ids_at(1, (slice(None), slice(None))),
        lambda: affinity.disc((0, 0)),
        history.lifetimes,
        lambda: sm.segment(rgb),
        lambda: sm.oversegment(rgb, n_segments=9),
        lambda: sm.region_scores(labels, [labels]),
        lambda: compare_affinities(affinity, affinity.of_labels(labels)),
        lambda: sm.pair_descriptors(rgb, labels),
        *(partial(pkgutil.resolve_name, tab) for tab in tabs),
    ]
    for done, step in enumerate(steps, 1):
        step()
        progress(0.4 + 0.6 * done / len(steps))


def warming(tabs: Iterable[str], done: Callable[[], object]) -> Request:
    """The job that does so. It shows itself only when it takes long."""
    title = "Compiling the engine, on the first start only"
    return Request(partial(warm_up, tabs), lambda _: done(), title, quiet_seconds=8)
