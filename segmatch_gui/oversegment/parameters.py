"""The settings of an oversegmentation."""

from typing import Literal

from ..common.parameters import Parameters, setting

Method = Literal["watershed", "slic", "felzenszwalb", "quickshift", "meanshift", "ncut", "multiscale-ncut"]

METHODS: dict[Method, str] = {
    "watershed": "Watershed",
    "slic": "SLIC",
    "felzenszwalb": "Felzenszwalb",
    "quickshift": "Quickshift",
    "meanshift": "Mean shift",
    "ncut": "Normalized cuts",
    "multiscale-ncut": "Multiscale normalized cuts",
}
"""Each method's name in code, and its title for people."""

MAX_SEGMENTS = 100_000
SCALE_COUNT = 4
SCALE_FACTOR = 1.6


class OversegmentParameters(Parameters):
    """The keyword arguments of `oversegment` that users tune."""

    method: Method = setting(
        "watershed",
        "Method",
        "How segments are found. Watershed is the fastest; SLIC and the cuts give the most even sizes; "
        "Felzenszwalb and mean shift leave plain areas whole.",
    )
    n_segments: int = setting(
        600,
        "Segments",
        "About how many segments to make. More gives smaller segments that keep finer detail.",
        ge=1,
        le=MAX_SEGMENTS,
        slider=(2, 3000),
        logarithmic=True,
    )


def scale_counts(n_segments: int) -> list[int]:
    """The segment counts of the four scales, from `n_segments` down by a factor of 1.6 each.

    >>> scale_counts(600)
    [600, 375, 234, 146]
    """
    finest = OversegmentParameters(n_segments=n_segments).n_segments
    return [max(1, round(finest / SCALE_FACTOR**scale)) for scale in range(SCALE_COUNT)]
