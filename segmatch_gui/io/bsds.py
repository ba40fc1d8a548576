"""Find the files of a BSDS-style folder, and read anyone's results for it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .files import IMAGE_SUFFIXES, LABEL_SUFFIXES, by_stem, list_images, subfolders
from .labelings import read_labelings
from .matlab import read_mat

DEFAULT_SPLIT = "val"


class Case(NamedTuple):
    """An image or a result, and the file of reference labelings that has the same name."""

    source: Path
    truth: Path


class Cases(NamedTuple):
    """What a folder offers for scoring."""

    cases: list[Case]
    unmatched: dict[Path, str]
    """Each file that has no partner, or more than one, and why."""
    truths: Path
    """The folder that the references came from."""


def find_cases(dataset: Path, split: str | None = None, results: Path | None = None) -> Cases:
    """Pair `dataset/groundTruth[/split]` by name with `dataset/images[/split]`, or with `results[/split]`.

    Names match in any letter case. Where there are splits and none is given, it is `val`.
    """
    truths = _child(dataset, "groundTruth")
    if split is None and not any(file.suffix.lower() in LABEL_SUFFIXES for file in truths.iterdir()):
        split = DEFAULT_SPLIT
    truths = _child(truths, split) if split else truths
    sources = results or _child(dataset, "images")
    if not sources.is_dir():
        raise ValueError(f"{sources}: There is no such folder.")
    if split:
        sources = subfolders(sources).get(split.casefold(), sources)
    wanted = by_stem(list_images(truths, LABEL_SUFFIXES))
    given = by_stem(list_images(sources, LABEL_SUFFIXES if results else IMAGE_SUFFIXES))
    kind = "result" if results else "image"
    found = Cases([], {}, truths)
    for name in wanted | given:
        theirs, ours = wanted.get(name, []), given.get(name, [])
        if not ours:
            found.unmatched[theirs[0]] = f"There is no {kind} of this name in {sources}."
        elif not theirs:
            found.unmatched[ours[0]] = f"There is no reference of this name in {truths}."
        elif len(twins := max(ours, theirs, key=len)) > 1:
            found.unmatched[twins[0]] = f"{twins[1].name} has the same name. Keep only one of them there."
        else:
            found.cases.append(Case(ours[0], theirs[0]))
    return found


def read_result(path: Path, thresholds: int) -> tuple[list[float], Iterable[np.ndarray]]:
    """The settings in a result file, and its labeling at each.

    A `ucm2` contour map is cut at evenly spread thresholds between 0 and 1. The labelings of any other
    file are numbered from 1.
    """
    variables = read_mat(path) if path.suffix.lower() == ".mat" else {}
    if "ucm2" not in variables:
        labelings = read_labelings(path)
        return list(range(1, len(labelings) + 1)), labelings
    contours = variables["ucm2"][0]
    if contours.ndim != 2 or not all(side > 1 and side % 2 for side in contours.shape):
        raise ValueError(f"{path}: ucm2 has 2H + 1 rows and 2W + 1 columns; got shape {contours.shape}.")
    if not 0 <= contours.min() <= contours.max() <= 1:
        raise ValueError(f"{path}: ucm2 runs from 0 to 1; got {contours.min():g} to {contours.max():g}.")
    settings = [step / (thresholds + 1) for step in range(1, thresholds + 1)]
    return settings, _cuts(contours.astype(np.float64, order="C"), settings)


def _cuts(contours: np.ndarray, thresholds: Sequence[float]) -> Iterator[np.ndarray]:
    from scipy import ndimage

    for threshold in thresholds:
        yield ndimage.label(contours <= threshold, np.ones((3, 3)))[0][1::2, 1::2]


def _child(folder: Path, name: str) -> Path:
    children = subfolders(folder)
    if name.casefold() not in children:
        others = ", ".join(child.name for child in children.values()) or "none"
        raise ValueError(f"{folder}: There is no folder {name} in it. Its folders are: {others}.")
    return children[name.casefold()]
