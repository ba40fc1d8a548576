"""The actions of `segmatch detect`."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..detect import Curve, Detector, DetectorParameters, SearchParameters, recall_precision, train_detector
from ..detect.parameters import Rule
from ..io import check_new, list_images, load_detector, read_image, read_truth, save_detector, write_csv
from ..io.detectors import BOX_COLUMNS, read_patches
from .frame import FolderResults, from_options, print_json, print_table, progress_bar, run_folder_job, warn

_LISTED_WITHOUT_THRESHOLD = 10


def train(arguments: Namespace) -> int:
    check_new(arguments.output, arguments.overwrite)
    detector = _trained(arguments)
    save_detector(arguments.output, detector, overwrite=arguments.overwrite)
    summary = {
        "output": arguments.output,
        "measure": detector.parameters.measure,
        "classifier": detector.parameters.classifier,
        "exemplars": len(detector.classifier.exemplars),
    }
    _print(arguments, summary, [summary])
    return 0


def find(arguments: Namespace) -> int:
    if arguments.output:
        check_new(arguments.output, arguments.overwrite)
    detector = load_detector(arguments.detector)
    done = _search(detector, list_images(arguments.images), arguments)
    threshold = detector.threshold if arguments.threshold is None else arguments.threshold
    rows = []
    for path, boxes in done.results.items():
        kept = boxes[:_LISTED_WITHOUT_THRESHOLD] if threshold is None else boxes[boxes[:, 4] >= threshold]
        rows += [[path, *box[:4].round(1).tolist(), box[4].item()] for box in kept]
    if arguments.output and done.results:
        write_csv(arguments.output, BOX_COLUMNS, rows, overwrite=arguments.overwrite)
        warn(f"Boxes written to {arguments.output}: {len(rows):,}.")
    if arguments.json:
        print_json(
            {"boxes": [dict(zip(BOX_COLUMNS, r, strict=True)) for r in rows], "failures": done.failures}
        )
    elif not arguments.output:
        print_table(BOX_COLUMNS, rows)
    return done.status


def score(arguments: Namespace) -> int:
    if arguments.output:
        check_new(arguments.output, arguments.overwrite)
    truths, rule = _truths(arguments)
    done = _search(load_detector(arguments.detector), list(truths), arguments)
    curve = _curve(done, truths, rule)
    if arguments.output:
        points = np.column_stack([curve.thresholds, curve.recall, curve.precision]).tolist()
        write_csv(
            arguments.output, ["threshold", "recall", "precision"], points, overwrite=arguments.overwrite
        )
    summary = {"images": len(truths), "objects": curve.objects, **_figures(curve)}
    _print(arguments, {**summary, "rule": rule, "failures": done.failures}, [summary])
    return done.status


def rank(arguments: Namespace) -> int:
    truths, rule = _truths(arguments)
    rows, status = list[dict[str, Any]](), 0
    for segmenter in arguments.segmenters:
        done = _search(_trained(arguments, measure="smi", segmenter=segmenter), list(truths), arguments)
        rows.append({"segmenter": segmenter, **_figures(_curve(done, truths, rule))})
        status |= done.status
    rows.sort(key=lambda row: (row["equal_error_recall"], row["average_precision"]), reverse=True)
    _print(arguments, rows, rows)
    return status


ACTIONS = {"train": train, "run": find, "score": score, "rank": rank}


def _trained(arguments: Namespace, **changes: Any) -> Detector:
    settings = from_options(arguments, DetectorParameters(**changes))
    positives = read_patches(arguments.positives)
    negatives = read_patches(arguments.negatives) if arguments.negatives else None
    with progress_bar("Training") as progress:
        return train_detector(
            positives,
            negatives,
            settings,
            value_range=arguments.value_range,
            channels=True,
            progress=progress,
        )


def _search(detector: Detector, images: list[Path], arguments: Namespace) -> FolderResults:
    settings = from_options(arguments, SearchParameters)
    job = partial(_boxes_in, detector=detector, settings=settings, value_range=arguments.value_range)
    return run_folder_job(job, images, arguments, "Searching")


def _boxes_in(path: Path, detector: Detector, settings: SearchParameters, value_range: Any) -> np.ndarray:
    image = read_image(path, channels=True)
    return detector.search(image, settings, value_range=value_range, channels=True).boxes


def _truths(arguments: Namespace) -> tuple[dict[Path, np.ndarray], Rule]:
    truth = read_truth(arguments.truth)
    return truth.of_all(list_images(arguments.images)), arguments.rule or truth.rule


def _curve(done: FolderResults, truths: dict[Path, np.ndarray], rule: Rule) -> Curve:
    """The objects of an image that failed count as missed."""
    return recall_precision([done.results.get(path, []) for path in truths], list(truths.values()), rule)


def _figures(curve: Curve) -> dict[str, float]:
    names = "equal_error_recall", "equal_error_threshold", "average_precision"
    return {name: getattr(curve, name) for name in names}


def _print(arguments: Namespace, answer: Any, rows: list[dict[str, Any]]) -> None:
    if arguments.json:
        print_json(answer)
    else:
        print_table([name.replace("_", " ") for name in rows[0]], [list(row.values()) for row in rows])
