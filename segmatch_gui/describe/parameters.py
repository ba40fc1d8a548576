"""The settings of pair descriptors and of recognition."""

import math
import re
from typing import Literal

from pydantic import field_validator

from ..common.parameters import Parameters, setting

Variant = Literal["V0", "V1", "V2", "V3", "V4", "V5"]
Descriptor = Literal["pairs", "dense-sift", "opponent-sift"]

VARIANTS: dict[Variant, str] = {
    "V0": "one segment",
    "V1": "the two segments",
    "V2": "the band along each one’s boundary",
    "V3": "each one’s interior",
    "V4": "each side of the common boundary",
    "V5": "both bands and both interiors",
}
MAX_WORDS = 200_000


class DescriptorParameters(Parameters):
    """The parts of one vector. The defaults give the paper's best: 48 values for colour, 28 for grey."""

    variant: Variant = setting(
        "V1",
        "Variant",
        "Where gradients are gathered. " + "; ".join(f"{name}: {text}" for name, text in VARIANTS.items()),
    )
    chroma: Literal["none", "opponent", "yuv"] = setting(
        "opponent",
        "Chroma",
        "The colour space of each segment's 5 + 5 colour bins. Grey images have none.",
        advanced=True,
    )
    joint_chroma: bool = setting(
        False, "Joint chroma", "Count the two components together, in 5 × 5 bins a segment.", advanced=True
    )
    normalised_chroma: bool = setting(
        False,
        "Normalised chroma",
        "Divide chroma by intensity, so that shade leaves it alone.",
        advanced=True,
    )
    shape: Literal["none", "eigenvalues", "eigenvectors", "phases"] = setting(
        "eigenvalues",
        "Shape",
        "What is kept of the fitted ellipses: the variances along their axes, a histogram of the axes' "
        "directions weighted by those, or the axes' angles.",
        advanced=True,
    )
    shape_bins: Literal[4, 6, 8] = setting(
        4, "Shape bins", "The directions in the eigenvector histogram, over half a turn.", advanced=True
    )
    orientations: Literal[8, 10, 12] = setting(
        12, "Orientations", "The gradient directions told apart, over a full turn.", advanced=True
    )
    assignment: Literal["hard", "soft"] = setting(
        "hard",
        "Assignment",
        "Soft shares a gradient between two directions and, near the common boundary, between both sides.",
        advanced=True,
    )
    dominant_orientation: bool = setting(
        False,
        "Dominant orientation",
        "Measure angles from the pair's strongest direction, so that turning the image changes little.",
        advanced=True,
    )
    texture: bool = setting(
        False,
        "Texture",
        "Add coarse gradient directions, gradient strengths, local patterns and tones: 64 more values.",
        advanced=True,
    )
    sobel: bool = setting(
        True, "Sobel", "Take gradients with the Sobel operator, not by central differences.", advanced=True
    )
    weakest_gradient: float = setting(
        1.0,
        "Weakest gradient",
        "Weaker gradients are dropped as noise, in grey levels a pixel. Higher keeps only clear edges.",
        ge=0,
        le=255,
        advanced=True,
    )
    margin: int = setting(
        3,
        "Margin",
        "How far bands and soft sharing reach from a boundary, in pixels. Wider leaves less interior.",
        ge=1,
        le=16,
        advanced=True,
    )


class ExtractionParameters(Parameters):
    """Pair descriptors at the watershed's scales."""

    n_segments: int = setting(
        290,
        "Segments",
        "The segments at the finest scale, S0. Each further scale has 1.6 times fewer. "
        "More gives more and smaller pairs.",
        ge=2,
        le=100_000,
        slider=(10, 3000),
        logarithmic=True,
    )
    scales: tuple[Literal[0, 1, 2, 3], ...] = setting(
        (0, 1, 2, 3), "Scales", "Which scales to describe, from 0 (fine) to 3 (coarse).", min_length=1
    )
    pair: DescriptorParameters = DescriptorParameters()

    @field_validator("scales")
    @classmethod
    def _each_once(cls, scales: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(scales)))


class FeatureParameters(Parameters):
    """What stands for an image in recognition. The defaults were chosen on VOC 2008's training images."""

    descriptor: Descriptor = setting("pairs", "Descriptor", "Segment pairs, or one of the SIFT references.")
    longest_side: int = setting(
        500, "Longest side", "Larger images are first shrunk to this many pixels.", ge=33, le=4000
    )
    extraction: ExtractionParameters = ExtractionParameters(
        n_segments=125, pair=DescriptorParameters(texture=True)
    )


class RecognitionParameters(Parameters):
    """From descriptors to class scores. The defaults serve every descriptor alike."""

    codebook: str = setting(
        "10x400", "Codebook", "The branches at each level of the k-means tree. Their product is the words."
    )
    nearest_words: int = setting(
        5, "Nearest words", "The words that share each vector. 1 is hard assignment.", ge=1, le=100
    )
    kernel: Literal["chi2", "pyramid"] = setting(
        "chi2", "Kernel", "The exponential χ² kernel, or the pyramid match over the codebook's levels."
    )
    classifier: Literal["kda", "svm"] = setting(
        "kda", "Classifier", "Kernel discriminant analysis, or a support vector machine."
    )
    regularisation: float = setting(
        0.2, "Regularisation", "KDA's ridge, or 1 / C for the SVM. Higher fits less closely.", ge=1e-4, le=1e4
    )

    @property
    def branches(self) -> tuple[int, ...]:
        """`codebook` as numbers."""
        return tuple(map(int, self.codebook.split("x")))

    @field_validator("codebook")
    @classmethod
    def _is_a_tree(cls, text: str) -> str:
        text = text.lower().replace("×", "x").replace(" ", "")
        if not re.fullmatch(r"[1-9][0-9]{0,5}(x[1-9][0-9]{0,5}){0,7}", text):
            raise ValueError("Give whole numbers joined by x, such as 10x400 or 20x20x20")
        if not 2 <= math.prod(map(int, text.split("x"))) <= MAX_WORDS:
            raise ValueError(f"A codebook has 2 to {MAX_WORDS:,} words")
        return text
