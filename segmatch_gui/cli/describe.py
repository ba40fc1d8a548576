"""Export a vector for each pair of adjacent segments.

segmatch describe photo.jpg -o pairs.npz                       at the four watershed scales
segmatch describe photo.jpg -o pairs.csv --labels photo.seg    over a labeling of your own
segmatch describe photos/ -o vectors/ --variant V5             one file for each image
"""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..describe.parameters import ExtractionParameters
from .frame import (
    add_job_options,
    add_json_option,
    add_options,
    add_overwrite_option,
    from_options,
    print_json,
    print_table,
    run_folder_job,
)

if TYPE_CHECKING:
    from ..io.jobs import Outcome


class _Item(NamedTuple):
    image: Path
    labels: Path | None
    target: str
    """Not a Path, since a job takes a change in any Path's file for a change of input."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="IMAGE", help="images or folders")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="a .npz or .csv file, or a folder"
    )
    parser.add_argument("--format", choices=["npz", "csv"], help="of the files in a folder (default: npz)")
    parser.add_argument(
        "--labels",
        type=Path,
        help="a labeling to use in place of the watershed, or a folder of labelings named like the images",
    )
    parser.add_argument(
        "--value-range",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="the values that count as black and white (default: those for 8 bits, else the extremes)",
    )
    add_overwrite_option(parser)
    add_json_option(parser)
    add_job_options(parser)
    add_options(parser, ExtractionParameters)


def run(arguments: argparse.Namespace) -> int:
    from .. import io

    if arguments.labels and (hasattr(arguments, "n_segments") or hasattr(arguments, "scales")):
        raise ValueError("--n-segments and --scales steer the watershed, which --labels replaces.")
    settings = from_options(arguments, ExtractionParameters)
    function = partial(_describe_file, settings=settings, value_range=arguments.value_range)
    images = list(dict.fromkeys(io.list_images(arguments.files)))
    items = list(map(_Item, images, _labelings(images, arguments.labels), _targets(images, arguments)))
    job = io.Job(function, items)
    for item in items:
        if not job.is_done(item):
            io.check_new(item.target, arguments.overwrite)

    def write(outcome: "Outcome") -> dict[str, Any]:
        image, _, target = outcome.item
        if arguments.overwrite or not (outcome.resumed and Path(target).exists()):
            io.write_descriptors(target, outcome.result, overwrite=arguments.overwrite)
        pairs, values = outcome.result["vectors"].shape
        return {"input": image, "output": target, "pairs": pairs, "values": values}

    done = run_folder_job(function, items, arguments, "Describing", finish=write)
    summaries = list(done.results.values())
    if arguments.json:
        print_json({"results": summaries, "failures": list(done.failures.values())})
    elif summaries:
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
    return done.status


def _describe_file(item: _Item, settings: ExtractionParameters, value_range: Any) -> dict[str, Any]:
    from .. import describe, io

    image = io.read_image(item.image)
    if item.labels:
        labelings = io.read_labelings(item.labels)
        found = describe.describe_labelings(image, labelings, settings.pair, value_range=value_range)
        return describe.descriptor_table(dict(enumerate(found)))
    found = describe.describe_scales(image, settings, value_range=value_range)
    return describe.descriptor_table(dict(zip(settings.scales, found, strict=True)))


def _labelings(images: list[Path], labels: Path | None) -> list[Path | None]:
    from ..io import LABEL_SUFFIXES, list_images

    if labels is None or not labels.is_dir():
        return [labels] * len(images)
    by_stem: dict[str, list[Path]] = {}
    for path in list_images(labels, LABEL_SUFFIXES):
        by_stem.setdefault(path.stem.casefold(), []).append(path)
    for image in images:
        if (count := len(by_stem.get(image.stem.casefold(), []))) != 1:
            raise ValueError(f"{labels} must hold one labeling named {image.stem}; it has {count}.")
    return [by_stem[image.stem.casefold()][0] for image in images]


def _targets(images: list[Path], arguments: argparse.Namespace) -> list[str]:
    output = arguments.output.absolute()
    if not output.is_dir() and (output.exists() or output.suffix[1:].isalpha()):
        if output.suffix.lower() not in (".npz", ".csv"):
            raise ValueError(f"{output}: Descriptors are written to a .npz file, a .csv file or a folder.")
        if len(images) > 1:
            raise ValueError(f"{len(images)} images need an output folder, not the file {output}.")
        if arguments.format not in (None, output.suffix.lower()[1:]):
            raise ValueError(f"--format {arguments.format} contradicts the name {output}.")
        return [str(output)]
    taken: dict[str, Path] = {}
    for image in images:
        if (other := taken.setdefault(image.stem.casefold(), image)) != image:
            raise ValueError(f"{other} and {image} would be written to the same file in {output}.")
    return [str(output / f"{image.stem}.{arguments.format or 'npz'}") for image in images]
