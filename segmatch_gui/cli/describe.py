"""Export a vector for each pair of adjacent segments.

segmatch describe photo.jpg -o pairs.npz                       at the four watershed scales
segmatch describe photo.jpg -o pairs.csv --labels photo.seg    over a labeling of your own
segmatch describe photos/ -o vectors/ --variant V5             one file for each image
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from ..describe.parameters import ExtractionParameters
from .frame import (
    add_job_options,
    add_json_option,
    add_options,
    add_overwrite_option,
    add_range_option,
    from_options,
    output_paths,
    print_summaries,
    write_each,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="IMAGE", help="images or folders")
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a .npz or .csv file, or a folder"
    )
    parser.add_argument("--format", choices=["npz", "csv"], help="of the files in a folder (default: npz)")
    parser.add_argument(
        "--labels",
        type=Path,
        help="a labeling to use in place of the watershed, or a folder of labelings named like the images",
    )
    add_range_option(parser)
    add_overwrite_option(parser)
    add_json_option(parser)
    add_job_options(parser)
    add_options(parser, ExtractionParameters)


def run(arguments: argparse.Namespace) -> int:
    from .. import io
    from ..io.descriptors import DESCRIPTOR_SUFFIXES

    if arguments.labels and (hasattr(arguments, "n_segments") or hasattr(arguments, "scales")):
        raise ValueError("--n-segments and --scales steer the watershed, which --labels replaces.")
    settings = from_options(arguments, ExtractionParameters)
    function = partial(_describe_file, settings=settings, value_range=arguments.value_range)
    images = list(dict.fromkeys(io.list_images(arguments.files)))
    outputs = output_paths(images, arguments, lambda _: DESCRIPTOR_SUFFIXES)
    inputs = zip(images, _labelings(images, arguments.labels), strict=True)
    targets = dict(zip(inputs, outputs.values(), strict=True))
    done = write_each(
        function, targets, arguments, "Describing", write=io.write_descriptors, summarize=_summary
    )
    return print_summaries(*done, arguments)


def _summary(table: dict[str, Any]) -> dict[str, int]:
    pairs, values = table["vectors"].shape
    return {"pairs": pairs, "values": values}


def _describe_file(
    item: tuple[Path, Path | None], settings: ExtractionParameters, value_range: Any
) -> dict[str, Any]:
    from .. import describe, io

    image, labels = io.read_image(item[0]), item[1]
    if labels:
        labelings = io.read_labelings(labels)
        found = describe.describe_labelings(image, labelings, settings.pair, value_range=value_range)
        return describe.descriptor_table(dict(enumerate(found)))
    found = describe.describe_scales(image, settings, value_range=value_range)
    return describe.descriptor_table(dict(zip(settings.scales, found, strict=True)))


def _labelings(images: list[Path], labels: Path | None) -> list[Path | None]:
    from ..io.files import LABEL_SUFFIXES, by_stem, list_images

    if labels is None or not labels.is_dir():
        return [labels] * len(images)
    named = by_stem(list_images(labels, LABEL_SUFFIXES))
    for image in images:
        if (count := len(named.get(image.stem.casefold(), []))) != 1:
            raise ValueError(f"{labels} must hold one labeling named {image.stem}; it has {count}.")
    return [named[image.stem.casefold()][0] for image in images]
