"""Runs as the values that saved work holds."""

from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter

from ...affinity.parameters import AffinityParameters
from ...merge.parameters import MergeParameters
from .parameters import PointParameters
from .run import Edit, Recipe, Run
from .subjects import Cloud, OneImage, Subject, Together


def records_of(runs: list[tuple[Run, int]]) -> list[tuple[dict[str, Any], int]]:
    """Runs, each with its step on screen."""
    return [(run_record(run), step) for run, step in runs]


def run_record(run: Run) -> dict[str, Any]:
    from ...merge.records import history_record

    recipe = run.recipe
    return {
        "subject": _fields_of(recipe.subject),
        "settings": recipe.settings.model_dump(),
        "merging": recipe.merging.model_dump(),
        "start": recipe.start,
        "history": history_record(run.history),
        "edits": [tuple(edit) for edit in run.edits],
        "finished": run.finished,
    }


def run_from_record(record: dict[str, Any]) -> Run:
    """The inverse of `run_record`, with everything checked that a kernel will trust."""
    from ...merge.records import history_from_record

    given = record["subject"]
    subject: Subject = (Cloud if "points" in given else Together if "pictures" in given else OneImage)(
        **given
    )
    settings = (PointParameters if isinstance(subject, Cloud) else AffinityParameters)(**record["settings"])
    recipe = Recipe(subject, settings, MergeParameters(**record["merging"]), record["start"])
    history = history_from_record(record["history"])
    shape = subject.points.shape[:1] if isinstance(subject, Cloud) else subject.picture.pixels.shape
    if history.shape != shape:
        raise ValueError(f"a run of shape {history.shape} belongs to a layer of shape {shape}.")
    edits = TypeAdapter(tuple[Edit, ...]).validate_python(record["edits"])
    return Run.of(recipe, history, edits, bool(record["finished"]))


def _fields_of(subject: Subject) -> dict[str, Any]:
    return {field.name: getattr(subject, field.name) for field in fields(subject)}
