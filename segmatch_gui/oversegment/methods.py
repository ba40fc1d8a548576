"""The one entry to every method. Importing it loads none of them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

    from ..common.images import ValueRange
    from ..common.progress import Progress

_FUNCTIONS = {
    "watershed": ("watershed", "segment"),
    "slic": ("libraries", "slic"),
    "felzenszwalb": ("libraries", "felzenszwalb"),
    "quickshift": ("libraries", "quickshift"),
    "meanshift": ("libraries", "mean_shift"),
    "ncut": ("cuts", "normalized_cuts"),
    "multiscale-ncut": ("cuts", "multiscale_cuts"),
}


def oversegment(
    image: "ArrayLike",
    method: str = "watershed",
    n_segments: int = 600,
    *,
    value_range: "ValueRange | None" = None,
    channels: bool | None = None,
    progress: "Progress | None" = None,
) -> "np.ndarray":
    """Split an image into about `n_segments` connected segments that follow its colour edges.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    method
        One of `METHODS`.
    n_segments
        An image with too little structure gives fewer: a flat one gives a single segment.
    value_range, channels
        As in `grey_levels`.

    Returns
    -------
    (H, W) int32 array
        Labels from 1, in order of first appearance.

    Examples
    --------
    >>> oversegment([[0, 0, 0, 0, 9, 9, 9, 9]], n_segments=2)
    array([[1, 1, 1, 1, 2, 2, 2, 2]], dtype=int32)
    """
    from ..common.interrupt import interruptible
    from ..common.progress import portion
    from .parameters import OversegmentParameters

    settings = OversegmentParameters().replace(method=method, n_segments=n_segments)

    def run(progress: "Progress | None") -> "np.ndarray":
        from .colours import colours_of

        module, name = _FUNCTIONS[settings.method]
        function = getattr(import_module(f".{module}", __package__), name)
        colours = colours_of(image, value_range, channels, portion(progress, 0, 0.1))
        return function(colours, settings.n_segments, portion(progress, 0.1, 1))

    return interruptible(run, progress)
