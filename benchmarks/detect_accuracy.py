"""Recall at equal error of every measure: python -m benchmarks.detect_accuracy DATA TABLE [ROW...]"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import hog
from sklearn.svm import LinearSVC

import segmatch_gui as sm
from segmatch_gui.detect.boxes import suppress
from segmatch_gui.oversegment.parameters import METHODS

from .detect_sets import PAPER_UIUC, Task, car_rears, faces, uiuc

Row = Callable[[Task], list[np.ndarray]]


def ours(task: Task, stride: int = 1, overhang: float = 0.2, **settings: object) -> list[np.ndarray]:
    detector = sm.train_detector(task.positives, task.negatives, **settings)
    return [detector.detect(image, stride=stride, overhang=overhang) for image in task.images]


def hog_detections(task: Task) -> list[np.ndarray]:
    """scikit-image's HOG (8-pixel cells, 2×2 blocks) and a linear SVM on mirrored patches, every 4 px."""
    describe = partial(hog, pixels_per_cell=(8, 8), cells_per_block=(2, 2), feature_vector=False)
    patches = [patch[:, 2:-2] for patch in task.positives + task.negatives]
    blocks = np.array([describe(view) for patch in patches for view in (patch, patch[:, ::-1])])
    truth = np.repeat([1, -1], [2 * len(task.positives), 2 * len(task.negatives)])
    machine = LinearSVC(C=0.01).fit(blocks.reshape(len(blocks), -1), truth)
    template, detections = machine.coef_.reshape(blocks.shape[1:]), []
    for image in task.images:
        scene, boxes = np.pad(image, ((8, 8), (20, 20)), "edge"), []
        for top, left in ((0, 0), (0, 4), (4, 0), (4, 4)):
            windows = np.lib.stride_tricks.sliding_window_view(describe(scene[top:, left:]), template.shape)
            scores = np.tensordot(windows, template, template.ndim)[..., 0, 0, 0]
            boxes += [
                (8 * r + top - 8, 8 * c + left - 22, 40, 100, s) for (r, c), s in np.ndenumerate(scores)
            ]
        detections.append(suppress(np.array(boxes), 0.3, 1000))
    return detections


def uiuc_rows() -> dict[str, Row]:
    paper = partial(ours, **PAPER_UIUC, stride=2)
    baselines = ["bayesian", "rand", "parts", "sift", "correlation", "ordinal", "intensity-mi", "pca"]
    return {
        "default": ours,
        "hog": hog_detections,
        "paper": partial(paper, stride=1),
        **{measure: partial(paper, measure=measure, sigma=10) for measure in baselines},
        **{measure: partial(paper, measure=measure) for measure in ("bayesian", "rand")},
        **{method: partial(paper, measure="smi", segmenter=method) for method in ("watershed", "meanshift")},
    }


def caltech_rows() -> dict[str, Row]:
    coarse = partial(ours, stride=2, overhang=0.1)
    unreduced = partial(coarse, patch_pixels=10_000, stride=3)
    return {
        "default": ours,
        **{measure: partial(unreduced, measure=measure) for measure in ("bayesian", "rand")},
        **{measure: partial(coarse, measure=measure) for measure in ("sift", "correlation", "shape-context")},
        "meanshift": partial(coarse, measure="smi", segmenter="meanshift"),
        "bayesian-reduced": partial(coarse, measure="bayesian"),
    }


def held_out(task: Task, fold: int) -> Task:
    """One half of the training patches to train on, and hard scenes made from the other half."""
    cars, others = (np.array_split(np.float32(patches), 2) for patches in (task.positives, task.negatives))
    rng = np.random.default_rng(fold)
    pairs = zip(cars[1 - fold][::2], cars[1 - fold][1::2], strict=False)
    images, truths = zip(*(_scene(pair, others[1 - fold], rng) for pair in pairs), strict=True)
    return Task(list(cars[fold]), list(others[fold]), list(images), list(truths))


def held_out_patches(task: Task) -> Task:
    """The first half of the training patches to train on, and each of the rest as an image of one window."""
    cars, others = (np.array_split(np.array(patches), 2) for patches in (task.positives, task.negatives))
    truths = [np.array([[0, 0, 40, 100]])] * len(cars[1]) + [np.empty((0, 4))] * len(others[1])
    return Task(list(cars[0]), list(others[0]), [*cars[1], *others[1]], truths)


def segmenter_rows() -> dict[str, Row]:
    return {method: partial(ours, overhang=0, measure="smi", segmenter=method) for method in METHODS}


def _scene(cars: tuple, backgrounds: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two cars on a mosaic of backgrounds: rescaled, faded, blurred, and half of them partly hidden."""
    scene = np.block([list(rng.choice(backgrounds, 3)) for _ in range(3)])[10:110, 25:275]
    left, truth = rng.integers(2, 20), []
    for car in cars:
        height, width = np.rint(rng.uniform(0.9, 1.1) * np.array(car.shape)).astype(int)
        car = 128 + rng.uniform(0.5, 1) * (
            cv2.resize(car, (width, height), interpolation=cv2.INTER_CUBIC) - 128
        )
        if rng.random() < 0.5:
            hidden = rng.integers(0, width - 30) + np.arange(rng.integers(10, 30))
            car[:, hidden] = cv2.resize(rng.choice(backgrounds), (width, height))[:, hidden]
        top = rng.integers(5, 50)
        place = scene[top : top + height, left : left + width]
        place += np.pad(np.ones((height - 6, width - 6)), 3, "linear_ramp", end_values=0.25) * (car - place)
        truth.append((top + height / 2 - 20, left + width / 2 - 50, 40, 100))
        left += width + rng.integers(0, 10)
    scene = 255 * rng.uniform(0.5, 1) * (scene.clip(0, 255) / 255) ** np.exp(rng.uniform(-0.4, 0.4))
    return cv2.GaussianBlur(np.float32(scene), (0, 0), rng.uniform(0.2, 1)), np.array(truth)


def validation_rows() -> dict[str, Row]:
    def few(task: Task, negatives: bool = False, **settings: object) -> list[np.ndarray]:
        backgrounds = task.negatives[::50] if negatives else None
        return ours(task._replace(positives=task.positives[::55], negatives=backgrounds), **settings)

    return {
        "default": ours,
        "hog": hog_detections,
        "paper": partial(ours, **PAPER_UIUC, stride=2),
        "five-of-each": partial(few, negatives=True),
        "five-parts": few,
        "five-bayesian": partial(few, measure="bayesian", stride=2),
    }


TABLES = {
    "uiuc": (lambda data: [uiuc(data)], uiuc_rows),
    "faces": (lambda data: [faces(data)], caltech_rows),
    "heads": (lambda data: [faces(data, whole=True)], caltech_rows),
    "segmenters": (lambda data: [held_out_patches(uiuc(data))], segmenter_rows),
    "car-rears": (lambda data: [car_rears(data)], caltech_rows),
    "validation": (lambda data: [held_out(uiuc(data), fold) for fold in (0, 1)], validation_rows),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds UIUC-cars and Caltech")
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("rows", nargs="*", help="the rows to compute (default: all)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="search only every Nth image")
    arguments = parser.parse_args()
    load, list_rows = TABLES[arguments.table]
    some, rows = slice(None, None, arguments.every), list_rows()
    tasks = [
        task._replace(images=task.images[some], truths=task.truths[some]) for task in load(arguments.data)
    ]
    for name in arguments.rows or rows:
        print(f"| {name} | {np.mean([task.recall(rows[name](task)) for task in tasks]):.1f} |", flush=True)


if __name__ == "__main__":
    main()
