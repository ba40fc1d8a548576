"""Classify images from their word histograms, and score the result as PASCAL VOC does.

Truths are arrays (images, classes) of 1 (present), -1 (absent) and 0 (difficult: left out).
"""

from collections.abc import Sequence

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import KFold
from sklearn.preprocessing import KernelCenterer
from sklearn.svm import SVC

from ..common.progress import Progress, portion, report
from .kernels import chi2_kernel, pyramid_match_kernel
from .parameters import RecognitionParameters


def image_kernel(
    histograms: np.ndarray, training: int, settings: RecognitionParameters, progress: Progress | None = None
) -> np.ndarray:
    """The (images, training) kernel from every histogram to the first `training` ones."""
    if settings.kernel == "pyramid":
        return pyramid_match_kernel(histograms, training, settings.branches, progress)
    return chi2_kernel(histograms, training, progress)


def fuse_kernels(kernels: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of several descriptors' kernels, which is a kernel on all of them."""
    shapes = [kernel.shape for kernel in kernels]
    if len(set(shapes)) != 1:
        raise ValueError(f"Fusion takes one or more kernels of one shape; got shapes {shapes}.")
    return np.mean(kernels, axis=0)


def class_scores(
    kernel: np.ndarray, truth: np.ndarray, settings: RecognitionParameters, progress: Progress | None = None
) -> np.ndarray:
    """Train one classifier a class, and score the images that follow the training ones.

    Parameters
    ----------
    kernel : (training + new, training) array
    truth : (training, classes) array

    Returns
    -------
    (new, classes) array, higher where a class is likelier. A class that lacks positive or negative
    examples gets NaN.
    """
    training, new = kernel[: len(truth)], kernel[len(truth) :]
    scores = np.full((len(new), truth.shape[1]), np.nan)
    decide = _discriminant if settings.classifier == "kda" else _margin
    for index, labels in enumerate(truth.T):
        used = labels != 0
        if {-1, 1} <= set(labels):
            known = training[np.ix_(used, used)]
            scores[:, index] = decide(known, labels[used], new[:, used], settings.regularisation)
        report(progress, (index + 1) / truth.shape[1])
    return scores


def cross_validated_scores(
    kernel: np.ndarray,
    truth: np.ndarray,
    folds: int,
    settings: RecognitionParameters,
    progress: Progress | None = None,
) -> np.ndarray:
    """Each training image's `class_scores`, from classifiers that did not see its fold."""
    scores = np.empty(truth.shape)
    for fold, (seen, held) in enumerate(KFold(folds, shuffle=True, random_state=0).split(truth)):
        step = portion(progress, fold / folds, (fold + 1) / folds)
        scores[held] = class_scores(kernel[np.ix_([*seen, *held], seen)], truth[seen], settings, step)
    return scores


def average_precisions(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each class's mean, over the recalls 0, 0.1, ..., 1, of the best precision at that recall or more.

    This is the measure of VOC 2007 and 2008. A class with no scores or no positive image gets NaN.

    >>> average_precisions(np.array([[3.0], [2.0], [1.0]]), np.array([[-1], [1], [-1]]))
    array([0.5])
    """
    result = np.full(truth.shape[1], np.nan)
    for index, (values, labels) in enumerate(zip(scores.T, truth.T, strict=True)):
        if (labels > 0).any() and not np.isnan(values).any():
            precision, recall, _ = precision_recall_curve(labels[labels != 0] > 0, values[labels != 0])
            # scikit-learn ends the curve with a made-up point of precision 1.
            result[index] = np.mean([precision[:-1][recall[:-1] >= step / 10].max() for step in range(11)])
    return result


def _discriminant(known: np.ndarray, labels: np.ndarray, new: np.ndarray, ridge: float) -> np.ndarray:
    """With two classes, Fisher's direction is that of a regression on the labels, so no eigenproblem."""
    known, new = known.astype(float), new.astype(float)
    centring, prior = KernelCenterer().fit(known), labels.mean()
    model = KernelRidge(alpha=ridge, kernel="precomputed").fit(centring.transform(known), labels - prior)
    return model.predict(centring.transform(new)) + prior


def _margin(known: np.ndarray, labels: np.ndarray, new: np.ndarray, ridge: float) -> np.ndarray:
    return SVC(C=1 / ridge, kernel="precomputed").fit(known, labels).decision_function(new)
