"""Train a detector on patches, find objects with it, and score it against true boxes.

segmatch detect train cars/ --negatives streets/ -o car.detector
segmatch detect run car.detector photos/ --scales 0.8 1 1.25 -o boxes.csv
segmatch detect score car.detector photos/ --truth true-boxes.csv --json
segmatch detect rank cars/ --negatives streets/ --images photos/ --truth true-boxes.csv
"""

import argparse
from pathlib import Path
from typing import get_args

from ..detect.parameters import DetectorParameters, Rule, SearchParameters
from ..oversegment.parameters import METHODS
from .frame import add_job_options, add_json_option, add_options, add_overwrite_option, add_range_option

_ACTIONS = {
    "train": "learn an object from patches, and save the detector",
    "run": "list the objects in images, best first",
    "score": "measure recall and precision against true boxes",
    "rank": "rank the segmenters by how well SMI over their segments finds the objects",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    train, find, score, rank = (actions.add_parser(n, help=t, description=t) for n, t in _ACTIONS.items())
    files = {"nargs": "+", "type": Path, "metavar": "FILE"}
    for action in (train, rank):
        action.add_argument("positives", help="patches of the object, or folders of them", **files)  # type: ignore[arg-type]
        action.add_argument("--negatives", help="patches of the background, or folders", **files)  # type: ignore[arg-type]
        skipped = ("measure", "segmenter") if action is rank else ()
        add_options(action, DetectorParameters, "training", skipped)
    for action in (find, score):
        action.add_argument("detector", type=Path, help="a file from `segmatch detect train` or the window")
        action.add_argument("images", help="images, or folders of them", **files)  # type: ignore[arg-type]
    rank.add_argument("--images", required=True, help="the images to search, or folders", **files)  # type: ignore[arg-type]
    rank.add_argument(
        "--segmenters", nargs="+", choices=METHODS, default=list(METHODS), help="(default: all)"
    )
    train.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="the detector to write"
    )
    find.add_argument("-o", "--output", type=Path, metavar="CSV", help="write the boxes as a table")
    find.add_argument(
        "--threshold",
        type=float,
        metavar="X",
        help="the lowest score to list (default: the detector's own; for mean, the best ten boxes)",
    )
    score.add_argument("-o", "--output", type=Path, metavar="CSV", help="write the curve as a table")
    for action in (score, rank):
        _add_truth_options(action)
    for action in (find, score, rank):
        add_options(action, SearchParameters, "searching")
        add_job_options(action)
    for action in (train, find, score):
        add_overwrite_option(action)
    for action in (train, find, score, rank):
        add_json_option(action)
        add_range_option(action, "the patches' extremes")


def _add_truth_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--truth",
        type=Path,
        required=True,
        metavar="FILE",
        help="a table of boxes, or UIUC's trueLocations.txt",
    )
    parser.add_argument(
        "--rule",
        choices=get_args(Rule),
        help="a right box shares half its union with a true one, or is centred within a quarter of its sides "
        "(default: ellipse for UIUC's file, else overlap)",
    )


def run(arguments: argparse.Namespace) -> int:
    from ._detecting import ACTIONS

    return ACTIONS[arguments.action](arguments)
