"""The detection tasks: training patches, test images and true boxes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from segmatch_gui.detect import cut_out, recall_precision
from segmatch_gui.detect.patches import resized
from segmatch_gui.io import list_images, read_boxes, read_image, read_truth

PAPER_UIUC = {"measure": "bayesian", "classifier": "boost", "sigma": 500**0.5, "radius": 5, "learners": 25}
EXEMPLARS = 10


class Task(NamedTuple):
    positives: list[np.ndarray]
    negatives: list[np.ndarray] | None
    images: list[np.ndarray]
    truths: list[np.ndarray]

    def recall(self, detections: list[np.ndarray]) -> float:
        """Recall at equal error, in per cent."""
        return 100 * recall_precision(detections, self.truths, "ellipse").equal_error_recall


def uiuc(data: Path) -> Task:
    folder = data / "UIUC-cars"
    patches, tests = list_images(folder / "TrainImages"), list_images(folder / "TestImages")
    classes = ([read_image(p) for p in patches if p.name.startswith(kind)] for kind in ("pos", "neg"))
    truth = read_truth(folder / "trueLocations.txt")
    return Task(*classes, [read_image(path) for path in tests], list(truth.of_all(tests).values()))


def faces(data: Path, whole: bool = False) -> Task:
    """The 434 largest faces: 50×50 at the centres of the published boxes, or as large as the first boxes."""
    boxes = read_boxes(data / "Caltech/faces/boxes.csv")
    for name in sorted(boxes, key=lambda name: boxes[name][0, 2])[:16]:
        del boxes[name]
    head = np.concatenate(list(boxes.values())[:EXEMPLARS])[:, 2:].mean(axis=0) / 2
    return _halved(data / "Caltech/faces", boxes, tuple(head.round()) if whole else (50, 50))


def car_rears(data: Path) -> Task:
    """90×110 patches at the centres of model-labelled boxes."""
    boxes = read_boxes(Path(__file__).with_name("car_rears_model_labelled.csv"))
    return _halved(data / "Caltech/cars-rear", boxes, (90, 110))


def _halved(folder: Path, boxes: dict[str, np.ndarray], shape: tuple[int, int]) -> Task:
    """The first images give the exemplars, and the rest are searched, all at 132×200."""
    images = [np.atleast_3d(read_image(folder / name)).astype(np.float32) for name in boxes]
    images = [np.rint(resized(image, (132, 200))).astype(np.uint8) for image in images]
    centres = [(box[0, :2] + box[0, 2:] / 2) / 2 for box in boxes.values()]
    truths = [np.array([[*(centre - np.divide(shape, 2)), *shape]]) for centre in centres]
    exemplars = [cut_out(images[n], truths[n][0]) for n in range(EXEMPLARS)]
    return Task(exemplars, None, images[EXEMPLARS:], truths[EXEMPLARS:])
