"""The settings of an image's affinity."""

from typing import Literal

from ..common.parameters import Parameters, setting

Cue = Literal["intensity", "lab", "channels"]


class AffinityParameters(Parameters):
    """The keyword arguments of `image_affinity` that users tune."""

    sigma: float = setting(
        10.0,
        "σ",
        "How much values vary inside a segment, in grey levels of 0-255. Larger gives larger segments.",
        gt=0,
        slider=(1, 100),
        logarithmic=True,
    )
    radius: float = setting(
        5.0,
        "D",
        "How far each pixel looks, in pixels. Larger sees broader structure and takes longer.",
        ge=1,
        slider=(1, 15),
    )
    cue: Cue = setting(
        "intensity",
        "Cue",
        "What makes two pixels alike: brightness, Lab colour, or the raw channels.",
    )
