"""What the commands that write one file for each input have in common."""

import argparse
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...io.files import check_new, checked_suffix
from .console import print_json, print_table
from .folder_jobs import run_folder_job, source_of

if TYPE_CHECKING:
    from ...io.jobs import Outcome

Summary = dict[str, Any]


def output_paths(
    sources: Sequence[Path], arguments: argparse.Namespace, suffixes: Callable[[Path], Sequence[str]]
) -> dict[Path, Path]:
    """Each input's output file, from `-o` and `--format`. The first of its `suffixes` is its default."""
    output, chosen = Path(arguments.output), f".{arguments.format}"
    is_folder = output.is_dir() or arguments.output.endswith(("/", os.sep))
    if not is_folder and (output.exists() or output.suffix[1:].isalpha()):
        suffix = checked_suffix(output, suffixes(sources[0]))
        if len(sources) > 1:
            raise ValueError(f"{len(sources)} inputs need an output folder, not the file {output}.")
        if arguments.format and chosen != suffix:
            raise ValueError(f"--format {arguments.format} contradicts the name {output}.")
        return {sources[0]: output}
    targets, taken = {}, dict[str, Path]()
    for source in sources:
        name = source.stem + (chosen if chosen in suffixes(source) else suffixes(source)[0])
        # Windows and macOS take names that differ only in case for one file.
        if (other := taken.setdefault(name.casefold(), source)) != source:
            raise ValueError(f"{other} and {source} would both be written to the same file, {output / name}.")
        targets[source] = output / name
    return targets


def write_each(
    function: Callable[[Any], Any],
    targets: Mapping[Any, Path],
    arguments: argparse.Namespace,
    title: str,
    *,
    write: Callable[..., object],
    summarize: Callable[[Any], Summary],
) -> tuple[list[Summary], list[str]]:
    """Run a folder job on the keys of `targets`, and write the results. Returns summaries and failures.

    Each key is an input file, or a tuple that starts with one.
    """
    from ...io import Job

    job = Job(function, list(targets))
    for item, target in targets.items():
        check_new(target, arguments.overwrite or job.is_done(item))

    def finish(outcome: "Outcome") -> Summary:
        item, target = outcome.item, targets[outcome.item]
        if not (outcome.resumed and job.is_output(item, target)):
            if target.exists() and not arguments.overwrite:
                raise ValueError(f"{target} is not as this job wrote it. Add --overwrite to replace it.")
            write(target, outcome.result, overwrite=arguments.overwrite)
            job.note_output(item, target)
        return {"input": source_of(item), "output": target, **summarize(outcome.result)}

    done = run_folder_job(function, job.items, arguments, title, finish=finish)
    return list(done.results.values()), list(done.failures.values())


def print_summaries(
    summaries: list[Summary], failures: list[str], arguments: argparse.Namespace, **heading: object
) -> int:
    """Print a table, or JSON that starts with `heading`, and return the exit status."""
    if arguments.json:
        print_json({**heading, "results": summaries, "failures": failures})
    elif summaries:
        print_table(list(summaries[0]), [list(summary.values()) for summary in summaries])
    return int(bool(failures))
