"""One segmentation against several people's labelings, with their own agreement as the ceiling."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from napari.layers import Labels, Layer

from ... import measures
from ...common.bands import bands
from ...common.progress import Progress, portion, report
from ..results import is_input
from ..snippets import HEADER, call
from ..widgets import Check, CopyButton, Text, row
from .scores import Inputs
from .table import ScoreTable
from .view import LayerChoice, View

if TYPE_CHECKING:
    from .tab import CompareTab

ERRORS = "errors"
OVER, UNDER = (40, 140, 255), (255, 60, 40)

REGION_ROWS = {
    "Covering": (
        "covering",
        "How well each labeled region is matched by one segment. Higher is better, to 1.",
    ),
    "SMI": ("smi", "Structure mutual information, from 0 to 1. Higher is better."),
    "Rand index": ("rand_index", "The share of all pixel pairs on which both agree. Higher is better."),
    "Variation of information": ("variation_of_information", "In bits. Lower is better, to 0."),
}
BOUNDARY_ROWS = {
    "Boundary precision": ("precision", "The share of the segmentation's boundary that someone drew."),
    "Boundary recall": ("recall", "The share of the drawn boundaries that the segmentation has."),
    "Boundary F": ("f_measure", "The harmonic mean of precision and recall."),
}


Column = list[float | None]


class PeopleScores(NamedTuple):
    scores: Column
    ceiling: Column
    overlay: np.ndarray | None


def score_against_people(inputs: Inputs, wants_errors: bool, progress: Progress) -> Iterator[PeopleScores]:
    """The first labeling against the rest. The ceiling is slower, so the scores do not wait for it."""
    people, ignore = inputs.pictures[1:], inputs.options.ignore
    for picture in inputs.pictures:
        picture.array()
        progress(0)
    labels, *references = inputs.read()
    regions, boundaries, overlay = inputs.region_scores(portion(progress, 0, 0.15)), None, None
    if labels.ndim == 2:
        boundaries = measures.boundary_scores(labels, references, progress=portion(progress, 0.15, 0.3))
    if wants_errors:
        part = portion(progress, 0.3, 0.4)
        errors = measures.segmentation_errors(labels, references, ignore=ignore, progress=part)
        overlay = _error_overlay(errors.over, errors.under, portion(progress, 0.4, 0.45))
    scores, key = _column(regions, boundaries), ([weakref.ref(other) for other in people[1:]], ignore)
    if not people[0].knows("ceiling", key):
        yield PeopleScores(scores, _column(None, None), overlay)
    work = partial(_ceiling, references, ignore, portion(progress, 0.45, 1))
    yield PeopleScores(scores, people[0].remember("ceiling", key, work), overlay)


def _error_overlay(over: np.ndarray, under: np.ndarray, progress: Progress | None) -> np.ndarray:
    """RGBA in the colour of the greater error, as opaque as it is great."""
    rgba, colours = np.empty((*over.shape, 4), np.uint8), np.array([(*OVER, 0), (*UNDER, 0)], np.uint8)
    for band in bands(over.shape):
        rgba[band] = colours.take(under[band] > over[band], axis=0)
        rgba[band, ..., 3] = 140 * np.maximum(over[band], under[band])
        report(progress, band.stop / len(over))
    return rgba


def _column(regions: Any, boundaries: Any) -> Column:
    rows = [(regions, REGION_ROWS), (boundaries, BOUNDARY_ROWS)]
    return [getattr(scores, field, None) for scores, names in rows for field, _ in names.values()]


def _ceiling(references: list[np.ndarray], ignore: int | None, progress: Progress | None) -> Column:
    regions = boundaries = None
    if len(references) > 1:
        regions = measures.region_ceiling(references, ignore=ignore, progress=portion(progress, 0, 0.5))
        if references[0].ndim == 2:
            boundaries = measures.boundary_ceiling(references, progress=portion(progress, 0.5, 1))
    return _column(regions, boundaries)


class PeopleView(View):
    def __init__(self, tab: "CompareTab") -> None:
        super().__init__(tab)
        self.scored = LayerChoice(
            "The segmentation to score. The other labelings are the people's.", tab.refresh
        )
        rows = {name: tip for name, (_, tip) in (REGION_ROWS | BOUNDARY_ROWS).items()}
        self.table, self.note = ScoreTable(["This", "Ceiling"], rows), Text()
        self.errors = Check(
            "Mark errors: blue over-, red under-segmented",
            "Blue where the segmentation splits a labeled region, red where it joins several.",
            tab.refresh,
        )
        self.copy_button = CopyButton(self._python)
        self.lay_out(row("Score", self.scored, self.copy_button), self.table, self.note, self.errors)

    def offer(self, layers: Sequence[Layer]) -> None:
        labelings = [layer for layer in layers if isinstance(layer, Labels)]
        results = [index for index, layer in enumerate(labelings) if not is_input(layer)]
        self.scored.offer(labelings, results[-1] if results else len(labelings) - 1)

    def refresh(self, inputs: Inputs) -> None:
        inputs = self._ordered(inputs)
        work = partial(score_against_people, inputs, self.errors.isChecked())
        self.compute(inputs, work, partial(self._show, inputs))

    def clear(self) -> None:
        super().clear()
        self.table.show_values({})
        self.note.clear()
        self.tab.results.remove(ERRORS)

    def headline(self, inputs: Inputs) -> Callable[[Progress], str]:
        inputs = self._ordered(inputs)

        def work(progress: Progress) -> str:
            scores, name = inputs.region_scores(progress), inputs.pictures[0].pixels.name
            return f"Covering {scores.covering:.3f}, SMI {scores.smi:.3f}: {name}"

        return work

    def _ordered(self, inputs: Inputs) -> Inputs:
        """The scored labeling, and then the references. Other results are nobody's labeling."""
        labelings = [picture for picture in inputs.pictures if picture.pixels.is_labels]
        scored = [picture for picture in labelings if picture.pixels.layer is self.scored.layer]
        references = [p for p in labelings if p not in scored and is_input(p.pixels.layer)]
        if not references:
            raise ValueError("Select a segmentation, and one or more labelings to score it against.")
        return inputs.only(*scored, *references)

    def _show(self, inputs: Inputs, answer: PeopleScores) -> None:
        scores, ceiling, overlay = answer
        rows = zip(REGION_ROWS | BOUNDARY_ROWS, scores, ceiling, strict=True)
        self.table.show_values({name: values for name, *values in rows})
        count = len(inputs.pictures) - 1
        self.note.setText(
            f"Against {count} labelings. The ceiling is how well each of them does against the others."
            if count > 1
            else "Against one labeling. A ceiling needs two or more."
        )
        self.show_map(ERRORS, inputs.pictures[0].pixels, overlay, "image", decoration=True, rgb=True)

    def _python(self) -> str:
        inputs = self._ordered(self.tab.inputs())
        scores = call("sm.region_scores", "labelings[0]", "labelings[1:]", ignore=inputs.options.ignore)
        return f"{HEADER}{inputs.labels_code()}scores = {scores}\n"
