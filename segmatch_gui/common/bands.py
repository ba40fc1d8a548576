"""Cut an image into runs of rows, which share the cores and end soon enough to be cancelled."""

import math

BAND_PIXELS = 2**18


def bands(shape: tuple[int, ...], size: float = 1, least: int = 1) -> list[slice]:
    """Runs along the first axis, each of about `size` × `BAND_PIXELS` pixels or `least` rows.

    `shape` has any number of axes, and leaves out channels.
    """
    step = max(least, int(size * BAND_PIXELS) // math.prod(shape[1:]))
    return [slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step)]
