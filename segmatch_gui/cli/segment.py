"""Segment images, or cluster a table of points.

segmatch segment photo.jpg -o labels.tif --detail 0.3          the best pipeline
segmatch segment photo.jpg -o labels.png --sigma 20            the paper's greedy merging
segmatch segment photos/ -o results/ --method slic --n-segments 400
segmatch segment patches/ -o car.tif --common --sigma 70       one segmentation for them all
segmatch segment points.csv -o clusters.csv --sigma 150 --radius 150
"""

import argparse
from pathlib import Path

from ..affinity.parameters import AffinityParameters
from ..merge.parameters import MergeParameters
from ..merge.pipeline.parameters import SegmentParameters
from ..oversegment.parameters import METHODS, OversegmentParameters
from .frame import add_image_options, add_job_options, add_json_option, add_options, add_overwrite_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="images, point tables or folders")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a .tif, .png, .seg, .mat or .npy file (.csv for points), or a folder for one file each",
    )
    parser.add_argument(
        "--format",
        choices=["tif", "png", "seg", "mat", "npy"],
        help="of the files in an output folder (default: tif)",
    )
    parser.add_argument(
        "--method",
        choices=["segment", "merge", *METHODS],
        help="segment is the best pipeline, merge is greedy merging, and the others oversegment "
        "(default: the one that the other options belong to, else segment)",
    )
    add_overwrite_option(parser)
    add_json_option(parser)
    add_job_options(parser)
    add_image_options(parser, "image; with --common, judged from their pixels")
    add_options(parser, SegmentParameters, "the best pipeline")
    add_options(parser, OversegmentParameters, "oversegmentation", skip=["method"])
    merging = add_options(parser, AffinityParameters, "greedy merging (for points, σ and D default to 150)")
    add_options(merging, MergeParameters)
    merging.add_argument(
        "--init", type=Path, metavar="FILE", help="a labeling to start from, not single pixels"
    )
    merging.add_argument("--edges", type=Path, metavar="FILE", help="an edge map to use as a further cue")
    merging.add_argument(
        "--common", action="store_true", help="make one segmentation of all the aligned images or labelings"
    )


def run(arguments: argparse.Namespace) -> int:
    from ._segment_files import segment_files

    return segment_files(arguments)
