"""Read the true boxes of objects, and find those of an image."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from ..detect.parameters import Rule
from .files import PathLike, reading
from .points import read_boxes

_UIUC_WINDOW = 40, 100
_UIUC_START = re.compile(r"^\s*\d+\s*:\s*\(", re.MULTILINE)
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
        by_name = defaultdict(list)
        for name, boxes in self.boxes.items():
            listed = _plain(name)
            for key in {listed.name, listed.stem}:
                by_name[key].append((listed, boxes))
        found = {image: _boxes_of(image, by_name) for image in images}
        if all(boxes is None for boxes in found.values()):
            raise ValueError(
                f"The true boxes name none of the images; the first name is {next(iter(self.boxes))!r}."
            )
        return {image: np.empty((0, 4)) if boxes is None else boxes for image, boxes in found.items()}


def _boxes_of(image: Path, by_name: dict[str, list[tuple[PureWindowsPath, np.ndarray]]]) -> np.ndarray | None:
    path = _plain(image.absolute())
    matches = by_name.get(path.name) or by_name.get(path.stem, [])
    if len(matches) > 1:
        matches = [match for match in matches if path.parts[-len(match[0].parts) :] == match[0].parts]
        if len(matches) != 1:
            raise ValueError(f"The true boxes list several images that could be {image}.")
    return matches[0][1] if matches else None


def read_truth(path: PathLike) -> Truth:
    """A table of boxes, as `read_boxes` takes it, or UIUC's `trueLocations.txt`.

    UIUC's lines read `n: (row,column) ...`, for 40×100 windows in the image `test-n`. Its multiscale
    set adds each window's width.
    """
    with reading(path) as file:
        text = file.read_text("utf-8-sig", "replace")
        if _UIUC_START.search(text):
            return Truth(_uiuc_boxes(text), "ellipse")
    return Truth(read_boxes(path), "overlap")


def _uiuc_boxes(text: str) -> dict[str, np.ndarray]:
    boxes: dict[str, np.ndarray] = {}
    height, width = _UIUC_WINDOW
    for number, line in enumerate(text.splitlines(), 1):
        parts = _UIUC_LINE.fullmatch(re.sub(r"\s*([:(),])\s*", r"\1", line.strip()))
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
    """A path in one letter case, with either kind of slash."""
    return PureWindowsPath(str(path).casefold())
