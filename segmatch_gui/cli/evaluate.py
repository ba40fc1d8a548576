"""Score a method, or a folder of results, against people's labelings.

DATASET is laid out like BSDS500: images/SPLIT/NAME.jpg and groundTruth/SPLIT/NAME.mat, with or without
the SPLIT folders. ODS is the score at the one setting that is best for the whole set; OIS lets each
image take its own. Every file that cannot be scored is named, and makes the exit status 1.

  segmatch evaluate BSDS500 --method felzenszwalb --settings 10 20 40 --curves curves.png
  segmatch evaluate BSDS500 --results my-ucm2 --per-image
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..affinity.parameters import AffinityParameters
from ..io.files import check_new, checked_suffix
from ..merge.parameters import MergeParameters
from ..oversegment.parameters import METHODS
from .frame import (
    add_job_options,
    add_json_option,
    add_options,
    add_overwrite_option,
    from_options,
    given_options,
    print_json,
    print_table,
    run_folder_job,
    warn,
)

_HEADINGS = {
    "covering": "covering",
    "rand_index": "Rand",
    "variation_of_information": "VI",
    "smi": "SMI",
    "boundary_f": "boundary F",
}
_CURVE_SUFFIXES = (".png", ".svg", ".pdf")
_THRESHOLDS, _MOST_THRESHOLDS = 99, 9999


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="holds groundTruth, and images")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--method",
        choices=["segment", "merge", *METHODS],
        help="segment is the best pipeline, and merge is greedy merging (default: segment)",
    )
    source.add_argument(
        "--results", type=Path, metavar="FOLDER", help="label images, or .mat files of segs or ucm2, by name"
    )
    parser.add_argument(
        "--settings",
        type=float,
        nargs="+",
        metavar="X",
        help="what to try: details for segment, σ for merge, else segment counts (default: a wide range)",
    )
    parser.add_argument(
        "--thresholds", type=int, metavar="N", help=f"cuts of a ucm2 (default: {_THRESHOLDS})"
    )
    parser.add_argument(
        "--split", metavar="NAME", help="the subfolder to score (default: val, if there are any)"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="score only every Nth image")
    parser.add_argument("--per-image", action="store_true", help="also print each image's best scores")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write each image's best scores")
    parser.add_argument(
        "--curves", type=Path, metavar="FILE", help=f"draw curves: {', '.join(_CURVE_SUFFIXES)}"
    )
    add_json_option(parser)
    add_overwrite_option(parser)
    add_job_options(parser)
    add_options(parser, AffinityParameters, "affinity of --method merge", skip=["sigma"])
    add_options(parser, MergeParameters, "annealing of --method merge")


def run(arguments: argparse.Namespace) -> int:
    from ..io import write_csv
    from ..io.bsds import find_cases
    from ._scoring import summary_of

    _check(arguments)
    score, setting_name = _job(arguments)
    found = find_cases(arguments.dataset, arguments.split, arguments.results)
    if not found.cases:
        path, why = next(iter(found.unmatched.items()))
        raise ValueError(f"No image could be scored. For example, {path}: {why}")
    skipped = {str(path): f"{path}: {why}" for path, why in found.unmatched.items()}
    for problem in skipped.values():
        warn(problem)
    done = run_folder_job(score, found.cases[:: arguments.every], arguments, "Scoring")
    skipped |= {str(case.source): why for case, why in done.failures.items()}
    scored = _with_common_settings(done.results, skipped)
    summary = {
        "references": found.truths,
        "setting": setting_name,
        "scored": len(scored),
        "skipped": skipped,
        **summary_of({case.truth.stem: result for case, result in scored.items()}),
    }
    if arguments.csv:
        write_csv(arguments.csv, *_image_table(summary), overwrite=arguments.overwrite)
    if arguments.curves:
        from ..io.curves import write_curves

        write_curves(arguments.curves, summary, setting_name, overwrite=arguments.overwrite)
    if arguments.json:  # Printing comes last, since a reader such as `head` can cut it short.
        print_json(summary)
    else:
        _print_summary(summary, arguments.per_image)
    return 1 if skipped else 0


def _check(arguments: argparse.Namespace) -> None:
    """Refuse, before the long work, what would be ignored or could not be written."""
    merging = given_options(arguments, AffinityParameters) + given_options(arguments, MergeParameters)
    if merging and arguments.method != "merge":
        raise ValueError(f"{', '.join(merging)} applies only to --method merge.")
    if arguments.settings and arguments.results:
        raise ValueError("--settings applies to a method. Results are scored at the settings that they hold.")
    if arguments.thresholds is not None and not arguments.results:
        raise ValueError("--thresholds applies only to --results.")
    if arguments.thresholds is not None and not 1 <= arguments.thresholds <= _MOST_THRESHOLDS:
        raise ValueError(f"--thresholds runs from 1 to {_MOST_THRESHOLDS}; got {arguments.thresholds}.")
    if arguments.every < 1:
        raise ValueError(f"--every is at least 1; got {arguments.every}.")
    if arguments.curves and arguments.curves == arguments.csv:
        raise ValueError(f"--csv and --curves both name {arguments.csv}.")
    if arguments.curves:
        checked_suffix(arguments.curves, _CURVE_SUFFIXES)
    for path in filter(None, [arguments.csv, arguments.curves]):
        check_new(path, arguments.overwrite)


def _job(arguments: argparse.Namespace) -> tuple[Callable[[Any], Any], str]:
    """The function that scores one case, and what its settings are called."""
    from ._scoring import Method, score_method, score_result

    if arguments.results:
        return partial(score_result, thresholds=arguments.thresholds or _THRESHOLDS), "level"
    method = Method(
        arguments.method or "segment",
        from_options(arguments, AffinityParameters),
        from_options(arguments, MergeParameters),
    )
    settings = method.checked_settings(arguments.settings)
    return partial(score_method, method=method, settings=settings), method.setting_name


def _with_common_settings(results: dict[Any, Any], skipped: dict[str, str]) -> dict[Any, Any]:
    """The results at the most usual settings. The others cannot be pooled with them, and join `skipped`."""
    if not results:
        raise ValueError("No image could be scored.")
    [(usual, _)] = Counter(tuple(result["settings"]) for result in results.values()).most_common(1)
    for case, result in results.items():
        if tuple(result["settings"]) != usual:
            why = f"Its {len(result['settings'])} levels are not the {len(usual)} that most results have."
            skipped[str(case.source)] = f"{case.source}: {why}"
            warn(skipped[str(case.source)])
    return {case: result for case, result in results.items() if str(case.source) not in skipped}


def _print_summary(summary: dict[str, Any], per_image: bool) -> None:
    if per_image:
        print_table(*_image_table(summary))
        print()
    columns = {
        "segments": "segments",
        **_HEADINGS,
        "boundary_precision": "precision",
        "boundary_recall": "recall",
    }
    if "seconds" in summary["curve"][0]:
        columns["seconds"] = "seconds an image"
    print_table(
        [summary["setting"], *columns.values()],
        (
            [
                f"{point['setting']:g}",
                f"{point['segments']:.1f}",
                *(point[name] for name in list(columns)[1:]),
            ]
            for point in summary["curve"]
        ),
    )
    rows = [
        ["ODS", *(summary["ods"][name]["score"] for name in _HEADINGS)],
        [f"  at {summary['setting']}", *(f"{summary['ods'][name]['setting']:g}" for name in _HEADINGS)],
        ["OIS", *(summary["ois"][name] for name in _HEADINGS)],
    ]
    if summary["people"]:
        rows.append(["people", *(summary["people"][name] for name in _HEADINGS)])
    print()
    print_table(["", *_HEADINGS.values()], rows)
    print(f"\nImages scored: {summary['scored']}. Files skipped: {len(summary['skipped'])}.")


def _image_table(summary: dict[str, Any]) -> tuple[list[str], list[list[Any]]]:
    header = [text for heading in _HEADINGS.values() for text in (heading, f"{heading} at")]
    rows = [
        [image, *(best[name][part] for name in _HEADINGS for part in ("score", "setting"))]
        for image, best in summary["images"].items()
    ]
    return ["image", *header], rows
