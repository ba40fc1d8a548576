"""Train a detector, and find objects with it."""

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange
from ..common.interrupt import interruptible
from ..common.progress import Progress, portion, report
from .boosting import boost
from .classifiers import Classifier, MeanSimilarity
from .measure import Matcher, Measure, as_scene
from .parameters import DetectorParameters, SearchParameters
from .patches import Format, checked_patches, checked_plane, cut_out, resized
from .search import Scanner, Search
from .svm import train_svm

_MOST_SHOWN = 200
_MEASURES = {
    "bayesian": "scan:AffinityMeasure",
    "rand": "scan:AffinityMeasure",
    "parts": "parts:PartMeasure",
    "smi": "labelings:SegmentMeasure",
    "intensity-mi": "labelings:GreyLevelMeasure",
    "correlation": "baselines:Correlation",
    "ordinal": "baselines:OrdinalCorrelation",
    "pca": "baselines:Eigenpatches",
    "sift": "baselines:Sift",
    "shape-context": "baselines:ShapeContext",
}


class Match(NamedTuple):
    """A window beside the positive exemplar that is most like it. The pictures are (h, w, C) grey levels."""

    window: np.ndarray
    exemplar: np.ndarray
    """Mirrored, if that matches better."""
    mirrored: bool
    similarity: float
    agreement: np.ndarray
    """(h, w), from 0 to 1."""


@dataclass(frozen=True, eq=False, repr=False)
class Detector:
    """Finds one kind of object. Make one with `train_detector`."""

    parameters: DetectorParameters
    format: Format
    classifier: Classifier

    def __repr__(self) -> str:
        kind = f"{self.parameters.classifier}, {self.parameters.measure}"
        return f"Detector({kind}, {len(self.classifier.exemplars)} exemplars of shape {self.format.shape})"

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Detector, (self.parameters, self.format, self.classifier)  # leaves out what is cached

    @property
    def threshold(self) -> float | None:
        """The score that parts object from background. Mean similarity has no natural one."""
        return self.classifier.threshold

    @cached_property
    def measure(self) -> Measure:
        return _measure(self.parameters, self.format)

    @cached_property
    def _scanner(self) -> Scanner:
        measure = self.measure
        return Scanner(measure, self.classifier.scorer(measure), self.classifier.windows_at_once(measure))

    def detect(self, image: ArrayLike, scales: Sequence[float] = (1.0,), **options: Any) -> np.ndarray:
        """The likeliest windows, as rows (top, left, height, width, score), best first.

        Weak candidates are included, so keep the rows above a threshold, such as `threshold`.
        A scale is the window's size over the patch's. The options are those of `search`.
        """
        return self.search(image, scales=scales, **options).boxes

    def search(
        self,
        image: ArrayLike,
        parameters: SearchParameters | None = None,
        *,
        value_range: ValueRange | None = None,
        channels: bool | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Search:
        """The boxes of `detect`, with the heat map that they come from.

        Parameters
        ----------
        image : (H, W) or (H, W, C) array
        parameters, **settings
            `SearchParameters`, and changes to them. Scales at which the window does not fit are skipped.
        value_range
            The image's values that count as 0 and 255. By default, those of the patches.
        """
        search = (parameters or SearchParameters()).replace(**settings)
        array = checked_plane(image, channels)
        shape = array.shape[0], array.shape[1]
        sizes = np.outer(sorted(set(search.scales)), self.format.shape)
        fitting = sizes[(sizes <= shape).all(axis=1)]
        if not len(fitting):
            raise ValueError(
                f"The exemplar is larger than the image: its shape is {self.format.shape} and the smallest "
                f"scale is {min(search.scales):g}, but the image's shape is {shape}."
            )
        work = np.append(0, np.cumsum(1 / fitting.prod(axis=1)))

        def run(progress: Progress | None) -> Search:
            levels = self.format.levels(array, value_range)
            maps = [
                self._scanner.scan(levels, size, search, portion(progress, *work[n : n + 2] / work[-1]))
                for n, size in enumerate(fitting)
            ]
            return Search.of(maps, shape, search)

        return interruptible(run, progress)

    def explain(
        self,
        image: ArrayLike,
        box: ArrayLike,
        *,
        value_range: ValueRange | None = None,
        channels: bool | None = None,
    ) -> Match:
        """The best exemplar for a box (top, left, height, width) of the image, and where the two agree."""
        array = checked_plane(image, channels)
        levels = self.format.levels(cut_out(array, box), self.format.range_for(array, value_range))
        window = resized(levels, self.format.reduced)
        similarities = self._match_shown(*as_scene(self.measure.encode_patches(window[None])))[0]
        best = int(similarities.argmax())
        exemplar, mirrored = self._shown[best], self.parameters.mirror and 2 * best >= len(self._shown)
        agreement = self.measure.agreement(window, exemplar)
        return Match(window, exemplar, mirrored, float(similarities[best]), agreement)

    @cached_property
    def _shown(self) -> np.ndarray:
        """The weightiest exemplars of the object, followed by their mirror images if those count."""
        weights = self.classifier.weights
        exemplars = self.classifier.exemplars[weights > 0 if weights.max() > 0 else weights < 0][:_MOST_SHOWN]
        return np.concatenate([exemplars, exemplars[:, :, ::-1]]) if self.parameters.mirror else exemplars

    @cached_property
    def _match_shown(self) -> Matcher:
        return self.measure.plain_matcher(self.measure.encode_patches(self._shown))


def train_detector(
    positives: Iterable[ArrayLike],
    negatives: Iterable[ArrayLike] | None = None,
    parameters: DetectorParameters | None = None,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Detector:
    """Learn an object's structure from patches of it and, if there are any, of its background.

    By default, windows are compared by the part-wise similarity of their affinities. With both classes a
    support vector machine weighs the exemplars; with positives alone, the score is the mean similarity.

    Parameters
    ----------
    positives, negatives : sequences of (h, w) or (h, w, C) arrays, all of one size and type
    parameters, **settings
        `DetectorParameters`, and changes to them.
    value_range
        The values that count as 0 and 255, in the patches and in the images searched later. By default
        those of uint8, else the extremes of all the patches together.

    Examples
    --------
    >>> from skimage.data import camera
    >>> train_detector([camera()[80:200, 160:280]]).detect(camera())[0, :4].round(-1)
    array([ 80., 160., 120., 120.])
    """
    parameters = (parameters or DetectorParameters()).replace(**settings)
    objects = checked_patches(positives, "positive", channels)
    backgrounds = checked_patches(() if negatives is None else negatives, "negative", channels)
    needs_negatives = parameters.classifier in ("boost", "svm") or negatives is not None
    _check_classes(objects, backgrounds if needs_negatives else None)
    parameters = parameters.resolved(len(objects), len(backgrounds))
    form = Format.of(objects + backgrounds, parameters.patch_pixels, value_range)

    def learn(progress: Progress | None) -> Classifier:
        measure = _measure(parameters, form)
        classes = form.patch_levels(objects), form.patch_levels(backgrounds)
        report(progress, 0)
        if parameters.classifier == "mean":
            return MeanSimilarity.of(*(measure.candidates(some) if len(some) else some for some in classes))
        return (boost if parameters.classifier == "boost" else train_svm)(measure, *classes, progress)

    return Detector(parameters, form, interruptible(learn, progress))


def _check_classes(objects: list[np.ndarray], backgrounds: list[np.ndarray] | None) -> None:
    if not objects:
        raise ValueError("The positive class is empty: a detector needs at least one patch of the object.")
    if backgrounds == []:
        raise ValueError(
            "The negative class is empty. Give patches of the background, "
            "or leave the class out and use the mean classifier."
        )
    for number, patch in enumerate(objects, 1):
        if (patch == patch[0, 0]).all():
            raise ValueError(
                f"Positive patch {number} is flat: with one value, it has no structure to match."
            )


def _measure(parameters: DetectorParameters, form: Format) -> Measure:
    return pkgutil.resolve_name(f"{__package__}.{_MEASURES[parameters.measure]}")(parameters, form.reduced)
