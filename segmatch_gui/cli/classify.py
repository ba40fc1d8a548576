"""Train an image classifier on a data set's train images, and score it on val.

DIR is a PASCAL VOC folder; or holds train/CLASS/ and val/CLASS/; or holds CLASS/ folders, of which every
third image is held out. After an interruption, the same command goes on from the images that were done.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from ..describe.parameters import Descriptor, FeatureParameters, RecognitionParameters
from .frame import (
    add_job_options,
    add_json_option,
    add_options,
    from_options,
    print_json,
    print_table,
    progress_bar,
    run_folder_job,
    warn,
)

if TYPE_CHECKING:
    import numpy as np

    from ..io.image_sets import ImageSet
    from ..io.jobs import Outcome


class _Encoding(NamedTuple):
    """One descriptor's view of the images that could be read."""

    histograms: "dict[Path, np.ndarray]"
    values_per_image: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the data set")
    parser.add_argument(
        "--fuse-with",
        action="append",
        choices=get_args(Descriptor),
        default=[],
        help="average the kernel with this descriptor's; may be repeated",
    )
    parser.add_argument(
        "--folds", type=int, metavar="N", help="cross-validate on train in N folds, and leave val alone"
    )
    parser.add_argument(
        "--keep", action="store_true", help="keep the descriptors in the cache, to try other classifiers"
    )
    add_json_option(parser)
    add_job_options(parser)
    add_options(parser, FeatureParameters, "descriptors")
    add_options(parser, RecognitionParameters, "recognition")


def run(arguments: argparse.Namespace) -> int:
    from ..io import Job, read_image_set

    features = from_options(arguments, FeatureParameters)
    settings = from_options(arguments, RecognitionParameters)
    images = read_image_set(arguments.folder)
    if arguments.folds is not None and not 2 <= arguments.folds <= len(images.train):
        raise ValueError(
            f"--folds runs from 2 to the {len(images.train)} training images; got {arguments.folds}."
        )
    paths = [*images.train, *([] if arguments.folds else images.val)]
    readers = {name: _reader(features, name) for name in [features.descriptor, *arguments.fuse_with]}
    encodings = [_encode(reader, paths, images, settings, arguments) for reader in readers.values()]
    failed = [path for path in paths if any(path not in one.histograms for one in encodings)]
    result = {
        "descriptor": "+".join(readers),
        **_score(encodings, images, settings, arguments.folds),
        "values_per_image": sum(one.values_per_image for one in encodings),
        "failed": failed,
        "settings": features.model_dump() | settings.model_dump(),
    }
    if not failed and not arguments.keep:
        for reader in readers.values():
            Job(reader, paths).forget()
    (print_json if arguments.json else _print_summary)(result)
    return 1 if failed else 0


def _reader(features: FeatureParameters, descriptor: str) -> "Callable[[Path], np.ndarray]":
    """The job that describes a file. SIFT's kept results do not depend on the settings of pairs."""
    if descriptor != "pairs":
        features = FeatureParameters(longest_side=features.longest_side)
    return partial(_read_features, settings=features.replace(descriptor=descriptor))


def _read_features(path: Path, settings: FeatureParameters) -> "np.ndarray":
    from ..describe import image_features
    from ..io import read_image

    return image_features(read_image(path), settings)


def _encode(
    reader: "Callable[[Path], np.ndarray]",
    paths: list[Path],
    images: "ImageSet",
    settings: RecognitionParameters,
    arguments: argparse.Namespace,
) -> _Encoding:
    """Two passes, the second from the cache, so that memory holds a sample and never all the vectors."""
    from ..describe import Vocabulary, training_sample
    from ..io import Job

    def sample(outcome: "Outcome") -> "np.ndarray | None":
        is_known = outcome.item in images.train
        return training_sample(outcome.result, len(images.train), settings) if is_known else None

    samples = run_folder_job(reader, paths, arguments, "Describing", finish=sample, keep="always").results
    if not samples.keys() & images.train.keys():
        raise ValueError("No training image could be read.")
    with progress_bar("Learning words") as progress:
        vocabulary = Vocabulary([one for one in samples.values() if one is not None], settings, progress)
    histograms, sizes = {}, []

    def count_words(outcome: "Outcome") -> None:
        if outcome.error:
            raise ValueError(outcome.error)
        histograms[outcome.item] = vocabulary.histogram(outcome.result)
        sizes.append(outcome.result.size)
        progress(len(sizes) / len(samples))

    with progress_bar("Counting words") as progress:
        Job(reader, list(samples)).run(count_words, arguments.scheduler)
    return _Encoding(histograms, sum(sizes) / len(sizes))


def _score(
    encodings: list[_Encoding], images: "ImageSet", settings: RecognitionParameters, folds: int | None
) -> dict[str, Any]:
    import numpy as np

    from .. import describe

    train, val = (
        [path for path in split if all(path in one.histograms for one in encodings)]
        for split in (images.train, images.val)
    )
    if not val and not folds:
        raise ValueError("No validation image could be read.")
    kernels = []
    for encoding in encodings:
        histograms = np.array([encoding.histograms[path] for path in train + val])
        with progress_bar("Comparing images") as progress:
            kernels.append(describe.image_kernel(histograms, len(train), settings, progress))
    kernel, truth = describe.fuse_kernels(kernels), np.array([images.train[path] for path in train])
    with progress_bar("Training") as progress:
        if folds:
            scores = describe.cross_validated_scores(kernel, truth, folds, settings, progress)
        else:
            scores = describe.class_scores(kernel, truth, settings, progress)
            truth = np.array([images.val[path] for path in val])
    precisions = describe.average_precisions(scores, truth)
    unscored = [name for name, value in zip(images.classes, precisions, strict=True) if np.isnan(value)]
    if len(unscored) == len(images.classes):
        raise ValueError("No class has examples and counter-examples to train on, and examples to score on.")
    if unscored:
        warn(f"Left out of the mean, for lack of images to train or to score on: {', '.join(unscored)}.")
    return {
        "map": np.nanmean(precisions),
        "average_precision": dict(zip(images.classes, precisions, strict=True)),
        "scored_on": f"train, in {folds} folds" if folds else "val",
        "train_images": len(train),
        "scored_images": len(truth),
    }


def _print_summary(result: dict[str, Any]) -> None:
    print_table(["class", "average precision"], result["average_precision"].items())
    print(
        f"\nMAP {result['map']:.4f} on {result['scored_images']:,} images of {result['scored_on']}, "
        f"with {result['values_per_image']:,.0f} values an image ({result['descriptor']})"
    )
