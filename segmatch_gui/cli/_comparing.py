"""The work of `segmatch compare`."""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path
from typing import Any, NamedTuple

from .. import io, measures
from ..affinity.parameters import AffinityParameters
from ..common.images import checked_image
from ..io.files import CONTENT_SUFFIXES
from ..io.layers import Content
from ._inputs import Reader
from .frame import from_options, print_json, print_table, run_folder_job, warn

# A task compares two groups of files, so that each file is read a few times and not once for each pair.
_GROUP_FILES, _GROUP_PIXELS = 16, 2**23

Source = tuple[Path, int]  # a file, and which of its labelings
Scores = dict[str, Any]


class Request(NamedTuple):
    reader: Reader
    measure: str | None
    ignore: int | None
    variance: bool


class Entry(NamedTuple):
    """One image or labeling to compare."""

    name: str
    kind: str
    shape: tuple[int, ...]
    source: Source


def compare_files(arguments: Namespace) -> int:
    """Print the scores of every pair, and return the exit status."""
    if arguments.output:
        io.check_new(arguments.output, arguments.overwrite)
    reader = Reader(from_options(arguments, AffinityParameters), arguments.kind, arguments.value_range)
    files, others = (
        io.list_images(paths, CONTENT_SUFFIXES) for paths in (arguments.files, arguments.against)
    )
    found = run_folder_job(partial(_outline, reader), files + others, arguments, "Reading", keep="never")
    rows = _entries(files, found.results)
    columns = _entries(others, found.results) if others else rows
    pairs = list(product(rows, columns) if others else combinations(rows, 2))
    if not pairs:
        if found.failures:
            return 1
        raise ValueError("Comparing needs at least two images or labelings; got one.")
    request = Request(reader, _measure(arguments, rows + columns), arguments.ignore, arguments.variance)
    fitting = [(a, b) for a, b in pairs if a.shape == b.shape]
    if len(fitting) < len(pairs):
        a, b = next((a, b) for a, b in pairs if a.shape != b.shape)
        cause = f"{a.name} has shape {a.shape} and {b.name} has shape {b.shape}; they must be the same."
        if not fitting:
            raise ValueError(cause)
        warn(f"{len(pairs) - len(fitting)} of {len(pairs)} pairs are left out. For example, {cause}")

    done = run_folder_job(partial(_score_groups, request), _tasks(rows, columns), arguments, "Comparing")
    scores = _by_sources(done.results)
    scored = [(a, b, scores[a.source, b.source]) for a, b in fitting if (a.source, b.source) in scores]
    if arguments.output:
        measure = request.measure or ("smi" if _all_labels(rows + columns) else "bayesian")
        table = [
            [a.name, *(_score(scores.get((a.source, b.source), {}), measure) for b in columns)] for a in rows
        ]
        io.write_csv(
            arguments.output, [measure, *(b.name for b in columns)], table, overwrite=arguments.overwrite
        )
    failures = [*found.failures.values(), *done.failures.values()]
    _print(scored, list(dict.fromkeys(rows + columns)), failures, arguments.json)
    return int(bool(failures) or len(scored) < len(pairs))


def _outline(reader: Reader, path: Path) -> list[tuple[str, tuple[int, ...]]]:
    """The kind and shape of what a file holds. A bad image fails here, alone, and not with its group."""
    contents = reader.contents(path)
    if contents[0].kind == "image":
        checked_image(contents[0].data, contents[0].channels)
    return [(item.kind, item.shape) for item in contents]


def _entries(files: list[Path], outlines: dict[Path, Any]) -> list[Entry]:
    return [
        Entry(f"{path}#{index + 1}" if len(outlines[path]) > 1 else str(path), kind, shape, (path, index))
        for path in files
        for index, (kind, shape) in enumerate(outlines.get(path, []))
    ]


def _all_labels(entries: Sequence[Entry | Content]) -> bool:
    return all(entry.kind == "labels" for entry in entries)


def _measure(arguments: Namespace, entries: list[Entry]) -> str | None:
    """The one measure to compute, or None for all that apply."""
    if arguments.ignore is not None and arguments.measure not in (None, "smi"):
        raise ValueError("--ignore applies to SMI only.")
    measure = arguments.measure if arguments.ignore is None else "smi"
    if measure == "smi" and not _all_labels(entries):
        name = next(entry.name for entry in entries if entry.kind == "image")
        raise ValueError(
            f"SMI compares labelings, and {name} looks like an image. If it is not, add --as labels."
        )
    return measure


def _tasks(rows: list[Entry], columns: list[Entry]) -> list[tuple[tuple[Path, ...], tuple[Path, ...]]]:
    size = max(1, min(_GROUP_FILES, _GROUP_PIXELS // max(math.prod(entry.shape) for entry in rows + columns)))

    def groups(entries: list[Entry]) -> list[tuple[Path, ...]]:
        paths = list(dict.fromkeys(entry.source[0] for entry in entries))
        return [tuple(paths[start : start + size]) for start in range(0, len(paths), size)]

    if rows is columns:
        return list(combinations_with_replacement(groups(rows), 2))
    return list(product(groups(rows), groups(columns)))


def _score_groups(request: Request, groups: tuple[tuple[Path, ...], ...]) -> dict[tuple[Any, Any], Scores]:
    """The scores of each pair across two groups of files, by (place in the group, labeling) on each side."""

    def prepare(paths: tuple[Path, ...]) -> list[tuple[tuple[int, int], Content, Any]]:
        return [
            ((place, index), item, None if request.measure == "smi" else request.reader.affinity(item))
            for place, path in enumerate(paths)
            for index, item in enumerate(request.reader.contents(path))
        ]

    first = prepare(groups[0])
    pairs = (
        combinations_with_replacement(first, 2)
        if groups[0] == groups[1]
        else product(first, prepare(groups[1]))
    )
    results = {}
    for (key_a, a, f), (key_b, b, g) in pairs:
        if a.shape != b.shape:
            continue
        scores: Scores = {}
        if request.measure in (None, "smi") and _all_labels([a, b]):
            scores["smi"] = asdict(measures.smi(a.data, b.data, ignore=request.ignore))
        if request.measure != "smi":
            both = measures.compare_affinities(f, g, variance=request.variance)
            scores["bayesian"] = {**asdict(both.similarity), "self_a": both.self_a, "self_b": both.self_b}
            scores["rand"] = both.rand
        results[key_a, key_b] = {request.measure: scores[request.measure]} if request.measure else scores
    return results


def _by_sources(results: dict[Any, Any]) -> dict[tuple[Source, Source], Scores]:
    """Each pair's scores, in both orders."""
    scores = {}
    for (first, second), block in results.items():
        for ((place_a, index_a), (place_b, index_b)), pair in block.items():
            a, b = (first[place_a], index_a), (second[place_b], index_b)
            scores[b, a], scores[a, b] = _swapped(pair), pair
    return scores


def _swapped(scores: Scores) -> Scores:
    other = {"entropy_a": "entropy_b", "entropy_b": "entropy_a", "self_a": "self_b", "self_b": "self_a"}
    return {
        measure: {name: value[other.get(name, name)] for name in value} if isinstance(value, dict) else value
        for measure, value in scores.items()
    }


def _score(scores: Scores, measure: str) -> float | None:
    value = scores.get(measure)
    return value["score"] if isinstance(value, dict) else value


def _print(
    scored: list[tuple[Entry, Entry, Scores]], entries: list[Entry], failures: list[str], as_json: bool
) -> None:
    if as_json:
        inputs = [{"name": entry.name, "kind": entry.kind, "shape": entry.shape} for entry in entries]
        pairs = [{"a": a.name, "b": b.name, **scores} for a, b, scores in scored]
        print_json({"inputs": inputs, "pairs": pairs, "failures": failures})
    elif scored:
        names = [name for name in ("smi", "bayesian", "rand") if any(name in scores for *_, scores in scored)]
        rows = [
            [f"{a.name} ({a.kind})", f"{b.name} ({b.kind})", *(_score(scores, name) for name in names)]
            for a, b, scores in scored
        ]
        print_table(["a", "b", *names], rows)
