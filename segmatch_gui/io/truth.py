"""Read the true boxes of objects, and find those of an image."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path, PureWindowsPath

import numpy as np

from ..detect.parameters import Rule
from .files import PathLike, read_lines, reading
from .points import read_boxes

_UIUC_WINDOW = 40, 100
_UIUC_START = re.compile(r"\s*\d+\s*:\s*\(")
_UIUC_LINE = re.compile(r"(\d+):((?:\(-?\d+,-?\d+(?:,\d+)?\))*)")


@dataclass(frozen=True, eq=False)
class Truth:
    """Boxes (top, left, height, width) by image name, and the rule that they are usually scored by."""

    boxes: dict[str, np.ndarray]
    rule: Rule

    def of_all(self, images: Sequence[Path]) -> dict[Path, np.ndarray]:
        """The boxes of each image. One that is not listed has none; a listed one that is missing is left out.

        Names match in any letter case, with or without their folders and suffix.
        """
        if "" in self.boxes:
            if len(images) > 1:
                raise ValueError(f"The true boxes have no image column, but there are {len(images)} images.")
            return dict.fromkeys(images, self.boxes[""])
        by_stem = defaultdict(list)
        for name in self.boxes:
            listed = _plain(name)
            for stem in {listed.name, listed.name if listed.suffix[1:].isdecimal() else listed.stem}:
                by_stem[stem].append(name)
        namesakes = defaultdict(list)
        for image in dict.fromkeys(images):
            namesakes[_plain(image).stem].append(image)
        names: dict[Path, str] = {}
        for stem in namesakes.keys() & by_stem.keys():
            names |= _matches(namesakes[stem], by_stem[stem])
        if not names:
            raise ValueError(
                f"The true boxes name none of the images; the first name is {next(iter(self.boxes))!r}."
            )
        return {image: self.boxes[names[image]] if image in names else np.empty((0, 4)) for image in images}


def _matches(images: list[Path], names: list[str]) -> dict[Path, str]:
    """Pair images and listed names of one stem. Suffixes, then folders, count only if they are needed."""
    plain = {image: _plain(image.absolute()) for image in images} | {name: _plain(name) for name in names}
    pairs = list(product(images, names))
    for agree in (_same_suffix, _same_folders, None):
        if pairs and len(pairs) == len({image for image, _ in pairs}) == len({name for _, name in pairs}):
            return dict(pairs)
        pairs = [(image, name) for image, name in pairs if agree and agree(plain[image], plain[name])]
    raise ValueError(
        f"Several images could be meant by {names[0]!r} in the true boxes, or several names by {images[0]}. "
        "List each image with its folder and suffix."
    )


def _same_suffix(image: PureWindowsPath, listed: PureWindowsPath) -> bool:
    return listed.name in (image.name, image.stem)


def _same_folders(image: PureWindowsPath, listed: PureWindowsPath) -> bool:
    return image.parts[-len(listed.parts) : -1] == listed.parts[:-1]


def read_truth(path: PathLike) -> Truth:
    """A table of boxes, as `read_boxes` takes it, or UIUC's `trueLocations.txt`.

    UIUC's lines read `n: (row,column) ...`, for 40×100 windows in the image `test-n`. Its multiscale
    set adds each window's width.
    """
    with reading(path) as file:
        lines = read_lines(file, errors="replace")
        if any(map(_UIUC_START.match, lines)):
            return Truth(_uiuc_boxes(lines), "ellipse")
    return Truth(read_boxes(path), "overlap")


def _uiuc_boxes(lines: list[str]) -> dict[str, np.ndarray]:
    boxes: dict[str, np.ndarray] = {}
    height, width = _UIUC_WINDOW
    for number, line in enumerate(lines, 1):
        parts = _UIUC_LINE.fullmatch(re.sub(r" ?([:(),]) ?", r"\1", " ".join(line.split())))
        if parts is None:
            if re.match(r"\s*\d|.*\(\s*-?\d+\s*,", line):  # anything else is blank, a title or a comment
                raise ValueError(f"Line {number} is not of the form 'n: (row,column) ...'.")
            continue
        name = f"test-{int(parts[1])}"
        if name in boxes:
            raise ValueError(f"Line {number} lists image {parts[1]} a second time.")
        windows = [[*map(float, w.split(",")), width][:3] for w in re.findall(r"\((.*?)\)", parts[2])]
        boxes[name] = np.reshape([(top, left, w * height / width, w) for top, left, w in windows], (-1, 4))
    return boxes


def _plain(path: PathLike) -> PureWindowsPath:
    """A path in one letter case and one spelling of accents and spaces, with either kind of slash."""
    return PureWindowsPath(unicodedata.normalize("NFKC", str(path)).casefold())
