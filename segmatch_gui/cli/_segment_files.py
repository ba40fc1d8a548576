"""Where `segmatch segment` reads and writes, and what it reports."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from .. import io
from ..io.files import CONTENT_SUFFIXES
from ._segmenting import Recipe, Result, is_table, segment_file, segment_together
from .frame import output_paths, print_summaries, progress_bar, write_each


def segment_files(arguments: Namespace) -> int:
    """Write the labels of each input, and return the exit status."""
    recipe = Recipe.from_arguments(arguments)
    suffixes = CONTENT_SUFFIXES if arguments.common else io.IMAGE_SUFFIXES
    files = list(dict.fromkeys(io.list_images(arguments.files, suffixes)))
    targets = output_paths([Path("common")] if arguments.common else files, arguments, _output_suffixes)
    shared = [path.resolve(strict=True) for path in (recipe.init, recipe.edges) if path]
    inputs = {*map(Path.resolve, files), *shared}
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
        _write(target, result, arguments.overwrite)
        summaries = [{"input": source, "output": target, **_summary(result)}]
    else:
        summaries, failures = write_each(
            partial(segment_file, recipe), targets, arguments, "Segmenting", write=_write, summarize=_summary
        )
    return print_summaries(summaries, failures, arguments, method=recipe.method)


def _output_suffixes(source: Path) -> Sequence[str]:
    return [".csv"] if is_table(source) else io.LABEL_EXPORT_SUFFIXES


def _write(target: Path, result: Result, overwrite: bool) -> None:
    if "points" not in result:
        io.write_labels(target, result["labels"], overwrite=overwrite)
        return
    points = result["points"]
    # These are napari's own names, so that it opens the table as a Points layer.
    header = ["index", *(f"axis-{axis}" for axis in range(points.shape[1])), "cluster"]
    rows = zip(range(len(points)), *points.T.tolist(), result["labels"].tolist(), strict=True)
    io.write_csv(target, header, rows, overwrite=overwrite)


def _summary(result: Result) -> dict[str, Any]:
    merged: Result = {name: result[name] for name in ("merges", "score") if name in result}
    return {"segments": int(result["labels"].max()), **merged}
