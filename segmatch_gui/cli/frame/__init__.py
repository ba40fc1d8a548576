"""What the subcommands share."""

from .console import print_json, print_table, progress_bar, warn
from .folder_jobs import FolderResults, add_job_options, run_folder_job
from .options import (
    add_image_options,
    add_json_option,
    add_options,
    add_overwrite_option,
    add_range_option,
    from_options,
    given_options,
)
from .outputs import output_paths, print_summaries, write_each

__all__ = [
    "FolderResults",
    "add_image_options",
    "add_job_options",
    "add_json_option",
    "add_options",
    "add_overwrite_option",
    "add_range_option",
    "from_options",
    "given_options",
    "output_paths",
    "print_json",
    "print_summaries",
    "print_table",
    "progress_bar",
    "run_folder_job",
    "warn",
    "write_each",
]
