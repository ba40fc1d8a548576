"""The settings of an image's affinity."""

from pydantic import field_validator

from ..common.parameters import Parameters, setting

CUES = {
    "intensity": "Brightness",
    "lab": "Lab colour",
    "channels": "Raw channels",
    "texture": "Texture",
    "contours": "Intervening contours",
    "segmentations": "Mean of segmentations",
}
"""Each cue's name in code, and its title for people."""


def cue_names(cue: str) -> list[str]:
    """The distinct cues of a mix, in the order of `CUES`.

    >>> cue_names("Texture + lab")
    ['lab', 'texture']
    """
    names = {name.strip() for name in str(cue).lower().split("+")}
    if unknown := sorted(names - set(CUES)):
        raise ValueError(f"Unknown cue {unknown[0]!r}; choose from {', '.join(CUES)}, or join them with +.")
    return [name for name in CUES if name in names]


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
    cue: str = setting(
        "intensity",
        "Cue",
        "What makes two pixels alike: intensity, lab (colour), channels (raw values), texture, contours "
        "(none runs between them) or segmentations (the mean over many). Cues joined by + must all agree.",
        examples=[*CUES, "lab+texture", "lab+contours", "texture+contours", "lab+texture+contours"],
    )

    @field_validator("cue")
    @classmethod
    def _known_cues(cls, cue: str) -> str:
        return "+".join(cue_names(cue))
