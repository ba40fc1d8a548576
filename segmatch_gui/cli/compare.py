"""Measure how alike images and labelings are, each against each.

Two labelings get SMI, from 0 (unrelated) to 1 (the same segments). Any two inputs get Bayesian
similarity, which is local and so much smaller, and the probabilistic Rand index.

  segmatch compare result.tif people.mat
  segmatch compare photo.jpg --against results/ --sigma 20 --json
  segmatch compare labelings/ --measure smi -o matrix.csv
"""

import argparse
from pathlib import Path

from ..affinity.parameters import AffinityParameters
from .frame import add_image_options, add_job_options, add_json_option, add_options, add_overwrite_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="images, labelings or folders")
    parser.add_argument(
        "--against",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="compare each FILE with these, and not with the other FILEs",
    )
    parser.add_argument(
        "--measure", choices=["smi", "bayesian", "rand"], help="compute only this (default: all that apply)"
    )
    parser.add_argument(
        "--ignore", type=int, metavar="LABEL", help="leave this label out of SMI, such as VOC's 255 border"
    )
    parser.add_argument(
        "--variance",
        action=argparse.BooleanOptionalAction,
        default=False,
        help="apply the variance correction to Bayesian similarity",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="write the scores as a matrix")
    add_overwrite_option(parser)
    add_json_option(parser)
    add_job_options(parser)
    add_image_options(parser)
    add_options(parser, AffinityParameters, "Bayesian similarity and the Rand index")


def run(arguments: argparse.Namespace) -> int:
    from ._comparing import compare_files

    return compare_files(arguments)
