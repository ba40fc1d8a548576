"""What makes two pixels of an image alike."""

from collections.abc import Callable

import numpy as np

from ..common.images import luma
from .model import Term, feature_cue
from .neighbourhood import Disc

_LAB_TO_GREY_LEVELS = 2.55


def intensity(levels: np.ndarray) -> np.ndarray:
    """The luma of RGB; other channels stay apart, since no one mix of them is their brightness."""
    return luma(levels)[..., None] if levels.shape[-1] == 3 else levels


def lab(levels: np.ndarray) -> np.ndarray:
    """CIELAB, scaled so that lightness runs from 0 to 255. A grey image gives lightness alone."""
    from skimage.color import rgb2lab

    if levels.shape[-1] == 1:
        return lab(levels.repeat(3, axis=-1))[..., :1]
    if levels.shape[-1] != 3:
        raise ValueError(
            f'The cue "lab" needs an RGB image, not {levels.shape[-1]} channels. Use "channels".'
        )
    return rgb2lab(np.clip(levels / 255, 0, 1)) * _LAB_TO_GREY_LEVELS


_FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "intensity": intensity,
    "lab": lab,
    "channels": np.asarray,
}


def cue_term(cue: str, levels: np.ndarray, disc: Disc, sigma: float) -> Term:
    """The named cue of an image in `grey_levels`."""
    if cue not in _FEATURES:
        raise ValueError(f"Unknown cue {cue!r}; choose from {', '.join(_FEATURES)}.")
    return Term((feature_cue(disc, np.moveaxis(_FEATURES[cue](levels), -1, 0), sigma),))
