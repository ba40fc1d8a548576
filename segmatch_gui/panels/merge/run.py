"""A merging run: its recipe, the user's edits, and its history. No Qt."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ... import io, merge
from ...common.progress import Progress, portion
from ...merge.parameters import MergeParameters
from ..picture import Picture
from ..pixels import check_aligned
from ..snippets import HEADER, data_code, file_of
from .scale import Curve
from .subjects import Subject

if TYPE_CHECKING:
    from ...affinity import Affinity
    from ...merge import History

Index = tuple[int, ...]
Pair = tuple[Index, Index]

SNAPSHOT_SECONDS = 0.1
LEAST_RADIUS = 1.5  # for previews: the smallest disc that has diagonals


class Edit(NamedTuple):
    """The run is cut after `step`; then the segments of two pixels are joined, or kept apart for good."""

    step: int
    pair: Pair
    forced: bool
    stage: int = 0
    """The annealing stage that merging goes on from."""
    apart: tuple[Pair, ...] = ()
    """Every pair that is forbidden from here on."""


@dataclass(frozen=True, eq=False)
class Recipe:
    """Everything that decides a run."""

    subject: Subject
    settings: Any
    """`AffinityParameters`, or `PointParameters` for a cloud."""
    merging: MergeParameters = field(default_factory=MergeParameters)
    start: Picture | None = None

    def __post_init__(self) -> None:
        if self.start is not None and self.subject.picture is not None:
            check_aligned([self.subject.picture.pixels, self.start.pixels])

    @property
    def key(self) -> object:
        return self.subject.key, self.settings, self.merging, self.start and self.start.key

    @property
    def layers(self) -> list[Any]:
        return self.subject.layers + ([self.start.pixels.layer] if self.start else [])

    @property
    def sigmas(self) -> list[float]:
        return self.merging.sigmas(self.settings.sigma)

    def affinity(self, stage: int = -1, progress: Progress | None = None) -> "Affinity":
        return self.subject.affinity(self.settings.replace(sigma=self.sigmas[stage]), progress)

    def thinned(self, step: int) -> "Recipe":
        """The same on every `step`-th pixel, with D shrunk so that the result looks alike."""
        if step == 1:
            return self
        settings = self.settings.replace(radius=max(LEAST_RADIUS, 1.5 * self.settings.radius / step))
        start = self.start and self.start.thinned(step)
        return Recipe(self.subject.thinned(step), settings, self.merging, start)  # type: ignore[union-attr]

    def history(self, progress: Progress | None) -> "History":
        """The finished history, with no edits."""
        return deque(_rounds(self, None, None, progress), maxlen=1)[0]


@dataclass(frozen=True, eq=False)
class Run:
    """A recipe and its edits, computed as far as `history` goes."""

    recipe: Recipe
    history: "History"
    edits: tuple[Edit, ...]
    finished: bool
    curve: Curve

    @classmethod
    def of(cls, recipe: Recipe, history: "History", edits: tuple[Edit, ...], finished: bool) -> "Run":
        return cls(recipe, history, edits, finished, Curve.of(history, finished))

    def stage_at(self, step: int) -> int:
        """The number of the annealing stage that goes on from a step."""
        return int(np.argmin(np.abs(np.subtract(self.recipe.sigmas, self.history.stage_at(step).sigma or 0))))

    def pixel_of(self, segment: int) -> Index:
        """A pixel that has always belonged to the segment with this id."""
        return tuple(map(int, np.unravel_index(segment - 1, self.history.shape)))

    def edited(self, step: int, pair: Pair, forced: bool, progress: Progress) -> Iterator["Run"]:
        """The run, going on from `step` with a pair joined or forbidden."""
        apart = self.edits[-1].apart if self.edits else ()
        if forced:
            ids = self.history.ids_at(step)
            apart = tuple(old for old in apart if {ids[p] for p in old} != {ids[p] for p in pair})
        edit = Edit(step, pair, forced, self.stage_at(step), apart if forced else (*apart, pair))
        return _runs(self.recipe, (*self.edits, edit), self.history, progress)

    def python(self, step: int) -> str:
        """Code for napari's console that gives the labeling at `step`."""
        recipe, lines = self.recipe, [HEADER.strip()]
        stages = [recipe.subject.code(recipe.settings.replace(sigma=sigma)) for sigma in recipe.sigmas]
        start = f", {data_code(recipe.start.pixels)}" if recipe.start else ""
        lines += [
            "stages = [",
            *(f"    {stage}," for stage in stages),
            "]",
            f"history = sm.anneal(stages{start})",
        ]
        for edit in self.edits:
            lines.append(f"history = history.truncated({edit.step})")
            if edit.forced:
                lines.insert(1, "from segmatch_gui.merge import force_merge")
                lines.append(f"history = force_merge(stages[{edit.stage}], history, *{edit.pair})")
            lines.append(f"history = sm.anneal(stages[{edit.stage}:], history, apart={list(edit.apart)})")
        is_last = self.finished and step == len(self.history)
        return "\n".join([*lines, "labels = history.labels" + f"_at({step})" * (not is_last), ""])

    def command(self, step: int) -> str:
        if self.edits or not self.finished or step < len(self.history):
            raise ValueError("A command gives only the end of an unedited run. Copy as Python instead.")
        recipe = self.recipe
        files, options = recipe.subject.arguments()
        options = {"method": "merge", **dict(recipe.settings), "output": "labels.tif", **options}
        init = recipe.start and file_of(recipe.start.pixels)
        return io.command_line("segment", *files, recipe.merging, **options, init=init)


def compute(recipe: Recipe, edits: tuple[Edit, ...], progress: Progress) -> Iterator[Run]:
    """The run from its start, as it grows. Merging is deterministic, so old edits apply as they did."""
    history = None
    for edit in (None, *edits)[:-1]:
        history = deque(_rounds(recipe, edit, history, progress), maxlen=1)[0]
    return _runs(recipe, edits, history, progress)


def _runs(
    recipe: Recipe, edits: tuple[Edit, ...], before: "History | None", progress: Progress
) -> Iterator[Run]:
    shown = time.monotonic()
    for history in _rounds(recipe, edits[-1] if edits else None, before, progress):
        if time.monotonic() - shown > SNAPSHOT_SECONDS:
            yield Run.of(recipe, history, edits, finished=False)
            shown = time.monotonic()
    yield Run.of(recipe, history, edits, finished=True)


def _rounds(
    recipe: Recipe, edit: Edit | None, before: "History | None", progress: Progress | None
) -> Iterator["History"]:
    """The history after an edit, or from the start, as it grows."""
    stages = range(edit.stage if edit else 0, len(recipe.sigmas))
    affinities = [recipe.affinity(stage, portion(progress, 0, 0.1)) for stage in stages]
    init: Any = recipe.start and recipe.start.array()
    if edit is not None and before is not None:
        init = before.truncated(edit.step)
        if edit.forced:
            init = merge.force_merge(affinities[0], init, *edit.pair, progress=portion(progress, 0.1, 0.1))
    apart = edit.apart if edit else ()
    return merge.merge_rounds(affinities, init, apart=apart, progress=portion(progress, 0.1, 1))
