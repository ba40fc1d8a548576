"""The settings of training a detector, and of searching an image with one."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from ..affinity.parameters import AffinityParameters
from ..common.parameters import Parameters, setting
from ..oversegment.parameters import Method

ClassifierName = Literal["auto", "mean", "boost", "svm"]
MeasureName = Literal[
    "parts", "bayesian", "smi", "rand", "correlation", "intensity-mi", "ordinal", "pca", "sift",
    "shape-context",
]  # fmt: skip
Rule = Literal["overlap", "ellipse"]

MEASURES: dict[MeasureName, str] = {
    "parts": "Parts",
    "bayesian": "Bayesian similarity",
    "smi": "SMI",
    "rand": "Rand index",
    "correlation": "Correlation",
    "intensity-mi": "Intensity MI",
    "ordinal": "Ordinal correlation",
    "pca": "PCA",
    "sift": "SIFT",
    "shape-context": "Shape context",
}
CLASSIFIERS: dict[ClassifierName, str] = {
    "auto": "Automatic",
    "mean": "Mean similarity",
    "boost": "AdaBoost",
    "svm": "Support vector machine",
}
"""Each one's name in code, and its title for people."""

MAX_RADIUS = 20
_ENOUGH_TO_BOOST = 10  # patches in each class


class DetectorParameters(AffinityParameters):
    """The keyword arguments of `train_detector`. D counts pixels of the reduced patch."""

    measure: MeasureName = setting(
        "parts",
        "Measure",
        "How a window is compared with an exemplar. Parts (the surest and quickest), Bayesian, SMI and Rand "
        "compare structure; the rest are baselines.",
    )
    classifier: ClassifierName = setting(
        "auto",
        "Classifier",
        "How similarities become a score: their mean, AdaBoost's vote, or a support vector machine. "
        "Auto takes the best that the measure and the patches allow.",
    )
    segmenter: Method = setting("meanshift", "Segmenter", "Whose segments SMI compares.")
    n_segments: int = setting(
        20, "Segments", "About how many segments a patch has, for SMI. More keeps finer detail.", ge=2, le=250
    )
    learners: int = setting(
        25, "Learners", "How many exemplars AdaBoost chooses. More are surer and slower.", ge=1, le=1000
    )
    patch_pixels: int = setting(
        1000,
        "Patch pixels",
        "Larger patches are reduced to about this many pixels, and images alike. More is finer and slower.",
        ge=16,
        le=40_000,
        slider=(200, 10_000),
        logarithmic=True,
    )
    mirror: bool = setting(True, "Mirrored", "Whether to find the object's left-right mirror image too.")

    @model_validator(mode="after")
    def _check(self) -> "DetectorParameters":
        if self.classifier == "svm" and self.measure != "parts":
            raise ValueError(f"The svm classifier needs the measure parts, not {self.measure}.")
        if self.radius > MAX_RADIUS:
            raise ValueError(
                f"For detection, the limit on the radius D is {MAX_RADIUS}; got {self.radius:g}."
            )
        return self

    def resolved(self, positives: int, negatives: int) -> "DetectorParameters":
        """The same settings, with an automatic classifier chosen for these numbers of patches.

        >>> [DetectorParameters().resolved(5, negatives).classifier for negatives in (0, 5)]
        ['mean', 'svm']
        """
        if self.classifier != "auto":
            return self
        if negatives and self.measure == "parts":
            return self.replace(classifier="svm")
        enough = min(positives, negatives) >= _ENOUGH_TO_BOOST
        return self.replace(classifier="boost" if enough else "mean")


class SearchParameters(Parameters):
    """The keyword arguments of `Detector.detect`."""

    scales: tuple[Annotated[float, Field(gt=0)], ...] = setting(
        (1.0,),
        "Scales",
        "The sizes to look for, as the window's size over the patch's, such as 0.8, 1, 1.25.",
        min_length=1,
        max_length=100,
    )
    stride: int = setting(
        1, "Stride", "The step between windows, in pixels of the reduced patch. Larger is quicker.", ge=1
    )
    overhang: float = setting(
        0.2, "Overhang", "The share of a window's side that may lie beyond the image's border.", ge=0, le=0.5
    )
    overlap: float = setting(
        0.3,
        "Overlap",
        "Of two boxes that share more than this part of the smaller, the weaker goes. Larger keeps more.",
        ge=0,
        le=1,
    )
    limit: int = setting(1000, "Most boxes", "The most boxes to report for an image.", ge=1, le=100_000)
