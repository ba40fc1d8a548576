"""Read training patches, and save and load detectors as plain values and arrays."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..common.limits import MAX_CHANNELS, check_pixel_count
from ..common.progress import Progress, report
from ..detect.boosting import BoostedExemplars
from ..detect.classifiers import MeanSimilarity
from ..detect.detector import Detector
from ..detect.parameters import DetectorParameters
from ..detect.patches import LEAST_SIDE, Format
from ..detect.svm import SupportVectors
from .archive import read_archive, write_archive
from .files import PathLike, list_images, reading
from .images import read_image

DETECTOR_SUFFIX = ".detector"
BOX_COLUMNS = "image", "top", "left", "height", "width", "score"

_KIND, _VERSION = "segmatch detector", 1
_CLASSIFIERS = {"mean": MeanSimilarity, "boost": BoostedExemplars, "svm": SupportVectors}


def read_patches(paths: Iterable[PathLike], progress: Progress | None = None) -> list[np.ndarray]:
    """The images in files and folders, with a last axis of channels. One of another size is refused."""
    files, patches = list_images(paths), list[np.ndarray]()
    for file in files:
        report(progress, 0)  # Training reports the progress; this only lets the user cancel.
        patches.append(read_image(file, channels=True))
        if patches[-1].shape[:2] != patches[0].shape[:2]:
            raise ValueError(
                f"Patches must all have the same size, but {files[0].name} has shape {patches[0].shape[:2]} "
                f"and {file} has {patches[-1].shape[:2]}."
            )
    return patches


def save_detector(path: PathLike, detector: Detector, *, overwrite: bool = False) -> None:
    """Write a detector atomically. The file holds its exemplars, and needs no other."""
    write_archive(path, detector_state(detector), _KIND, _VERSION, overwrite=overwrite)


def load_detector(path: PathLike) -> Detector:
    """Read what `save_detector` wrote. A damaged or newer file raises ValueError."""
    state = read_archive(path, _KIND, _VERSION)
    with reading(path):
        return restored_detector(state)


def detector_state(detector: Detector) -> dict[str, Any]:
    """A detector as nested plain values and arrays."""
    return {
        "parameters": detector.parameters.model_dump(),
        "format": dataclasses.asdict(detector.format),
        "classifier": vars(detector.classifier),
    }


def restored_detector(state: dict[str, Any]) -> Detector:
    """The inverse of `detector_state`. Every shape is checked, since kernels trust them."""
    parameters, form = DetectorParameters(**state["parameters"]), _checked_format(Format(**state["format"]))
    arrays = state["classifier"]
    if not all(
        array.dtype in (np.float32, np.float64) and np.isfinite(array).all() for array in arrays.values()
    ):
        raise ValueError("The detector is damaged: its arrays must hold finite floats.")
    classifier = _CLASSIFIERS[parameters.classifier](**arrays)
    _check_shape("exemplars", arrays, (max(1, len(classifier.exemplars)), *form.reduced, form.channels))
    detector = Detector(parameters, form, classifier)
    for name, shape in classifier.field_shapes(detector.measure).items():
        _check_shape(name, arrays, shape)
    return detector


def _checked_format(form: Format) -> Format:
    (height, width), (rows, columns), (low, high) = form.shape, form.reduced, form.value_range
    if not (
        all(type(number) is int for number in (height, width, rows, columns, form.channels))
        and LEAST_SIDE <= rows <= height
        and LEAST_SIDE <= columns <= width
        and 1 <= form.channels <= MAX_CHANNELS
        and -math.inf < low < high < math.inf
    ):
        raise ValueError(f"The detector is damaged: no patches have the {form}.")
    check_pixel_count(form.shape, "The detector's patch")
    return form


def _check_shape(name: str, arrays: dict[str, np.ndarray], shape: tuple[int, ...]) -> None:
    if arrays[name].shape != shape:
        raise ValueError(f"The detector is damaged: {name} has shape {arrays[name].shape}, not {shape}.")
