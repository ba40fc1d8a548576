"""Run a job over many files from the command line, with progress and a line for each bad file."""

import argparse
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ...io.files import describe_error
from .console import progress_bar, warn

if TYPE_CHECKING:
    from ...io.jobs import Outcome


@dataclass(frozen=True)
class FolderResults:
    """The result of each item that succeeded and the cause for each that failed, in the items' order."""

    results: dict[Any, Any]
    failures: dict[Any, str]

    @property
    def status(self) -> int:
        """The command's exit status."""
        return 1 if self.failures else 0


def add_job_options(parser: argparse.ArgumentParser) -> None:
    """Add `--scheduler`."""
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this dask scheduler, whose workers have SegMatch and see the same files (default: here)",
    )


def run_folder_job(
    function: Callable[[Any], Any],
    items: Sequence[Hashable],
    arguments: argparse.Namespace,
    title: str,
    *,
    finish: Callable[["Outcome"], Any] | None = None,
    keep: Literal["never", "until done", "always"] = "until done",
) -> FolderResults:
    """Run `function` on each item, as `io.Job` does. The same command goes on where a break left it.

    Parameters
    ----------
    finish
        Called here with each successful outcome, for example to write it. It returns the result to hold.
    keep
        How long results stay on disk. "always" is for a command that has long work still to do on them.
    """
    from ...io.jobs import Job

    job = Job(function, items, resumable=keep != "never")
    results: dict[Any, Any] = {}
    failures: dict[Any, str] = {}
    if done := sum(map(job.is_done, job.items)):
        warn(f"Resuming: {done} of {len(job.items)} are done.")

    def receive(outcome: "Outcome") -> None:
        error = outcome.error
        if error is None:
            try:
                results[outcome.item] = finish(outcome) if finish else outcome.result
            except (ValueError, OSError) as problem:
                error = describe_error(problem)
        if error is not None:
            name = str(source_of(outcome.item))
            failures[outcome.item] = error if name in error else f"{name}: {error}"
            warn(failures[outcome.item])
        progress((len(results) + len(failures)) / len(job.items))

    with progress_bar(title) as progress:
        job.run(receive, arguments.scheduler)
    is_unfinished = bool(failures and results and job.resumable)
    if failures and len(job.items) > 1:
        advice = " The same command tries only those again." if is_unfinished else ""
        warn(f"{len(failures)} of {len(job.items)} failed.{advice}")
    if not is_unfinished and keep != "always":
        job.forget()
    return FolderResults(
        {item: results[item] for item in job.items if item in results},
        {item: failures[item] for item in job.items if item in failures},
    )


def source_of(item: Any) -> Any:
    """The file that names an item: itself, or the first in it."""
    return source_of(item[0]) if isinstance(item, tuple) else item
