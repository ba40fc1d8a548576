"""Sizes past which input is refused, before memory is spent on it."""

import math
from collections.abc import Sequence

MAX_PIXELS = 2**27
MAX_CHANNELS = 256
MAX_NEIGHBOURS = 2**15
MAX_POINT_PAIRS = 2**26


def check_pixel_count(shape: Sequence[int], name: str) -> None:
    """Refuse a grid of pixels or voxels (without its channels) that is empty or past the limit."""
    count = math.prod(int(side) for side in shape)
    if min(shape, default=1) <= 0:
        raise ValueError(f"{name} is empty: its shape is {tuple(shape)}.")
    if count > MAX_PIXELS:
        raise ValueError(f"{name} has {count:,} pixels (shape {tuple(shape)}); the limit is {MAX_PIXELS:,}.")
