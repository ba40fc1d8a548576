"""Where `segmatch segment` reads and writes, and what it reports."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from .. import io
from ..io.export import checked_suffix
from ..io.jobs import Outcome
from ._segmenting import Recipe, Result, is_table, segment_file, segment_together
from .frame import print_json, print_table, progress_bar, run_folder_job


def segment_files(arguments: Namespace) -> int:
    """Write the labels of each input, and return the exit status."""
    recipe = Recipe.from_arguments(arguments)
    suffixes = (*io.IMAGE_SUFFIXES, ".seg", ".mat") if arguments.common else io.IMAGE_SUFFIXES
    files = list(dict.fromkeys(io.list_images(arguments.files, suffixes)))
    targets = _targets([Path("common")] if arguments.common else files, arguments)
    inputs = {path.resolve() for path in [*files, recipe.init, recipe.edges] if path}
    for target in targets.values():
        if target.resolve() in inputs:
            raise ValueError(f"{target} is an input, and is never replaced. Choose another output.")

    failures: list[str] = []
    if arguments.common or (len(files) == 1 and not arguments.scheduler):
        [(source, target)] = targets.items()
        io.check_new(target, arguments.overwrite)
        with progress_bar("Segmenting") as progress:
            result = (
                segment_together(recipe, files, progress)
                if arguments.common
                else segment_file(recipe, source, progress)
            )
        _write(result, target, arguments.overwrite)
        summaries = [_summary(result, source, target)]
    else:
        summaries, failures = _segment_each(recipe, targets, arguments)

    if arguments.json:
        print_json({"method": recipe.method, "results": summaries, "failures": failures})
    elif summaries:
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
    return int(bool(failures))


def _segment_each(
    recipe: Recipe, targets: dict[Path, Path], arguments: Namespace
) -> tuple[list[dict[str, Any]], list[str]]:
    # The target is part of each item, so that a run into another folder is not taken for this one.
    items = [(source, str(target.absolute())) for source, target in targets.items()]
    function = partial(_segment_item, recipe)
    job = io.Job(function, items)
    for item in items:
        if not job.is_done(item):
            io.check_new(targets[item[0]], arguments.overwrite)

    def finish(outcome: Outcome) -> dict[str, Any]:
        source, _ = outcome.item
        if not (outcome.resumed and targets[source].exists()) or arguments.overwrite:
            _write(outcome.result, targets[source], arguments.overwrite)
        return _summary(outcome.result, source, targets[source])

    done = run_folder_job(function, items, arguments, "Segmenting", finish=finish)
    return list(done.results.values()), list(done.failures.values())


def _segment_item(recipe: Recipe, item: tuple[Path, str]) -> Result:
    return segment_file(recipe, item[0])


def _targets(sources: list[Path], arguments: Namespace) -> dict[Path, Path]:
    """The output file of each input."""
    output = arguments.output
    file_suffixes = (*io.LABEL_EXPORT_SUFFIXES, *io.IMAGE_SUFFIXES, ".csv")
    if not output.is_dir() and (output.exists() or output.suffix.lower() in file_suffixes):
        if len(sources) > 1:
            raise ValueError(
                f"{len(sources)} inputs need an output folder, not the file {output}, or --common."
            )
        if arguments.format:
            raise ValueError(f"--format is for an output folder; the name {output} sets this file's format.")
        checked_suffix(output, [".csv"] if is_table(sources[0]) else io.LABEL_EXPORT_SUFFIXES)
        return {sources[0]: output}
    targets, taken = {}, dict[str, Path]()
    for source in sources:
        name = f"{source.stem}.{'csv' if is_table(source) else arguments.format or 'tif'}"
        # Windows and macOS take names that differ only in case for one file.
        if taken.setdefault(name.casefold(), source) != source:
            raise ValueError(
                f"{taken[name.casefold()]} and {source} would both be written to {output / name}."
            )
        targets[source] = output / name
    return targets


def _write(result: Result, target: Path, overwrite: bool) -> None:
    if "points" not in result:
        io.write_labels(target, result["labels"], overwrite=overwrite)
        return
    points = result["points"]
    # These are napari's own names, so that it opens the table as a Points layer.
    header = ["index", *(f"axis-{axis}" for axis in range(points.shape[1])), "cluster"]
    rows = zip(range(len(points)), *points.T.tolist(), result["labels"].tolist(), strict=True)
    io.write_csv(target, header, rows, overwrite=overwrite)


def _summary(result: Result, source: Path, target: Path) -> dict[str, Any]:
    merged: Result = {name: result[name] for name in ("merges", "score") if name in result}
    return {"input": source, "output": target, "segments": int(result["labels"].max()), **merged}
