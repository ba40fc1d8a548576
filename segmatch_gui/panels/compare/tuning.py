"""Tune for me: search the settings for the best score against chosen labelings."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from napari.layers import Labels, Layer
from qtpy.QtCore import Signal

from ... import io, merge
from ...affinity.parameters import AffinityParameters
from ...common.progress import Progress
from ...io.bsds import Case, Cases, find_cases
from ...merge.pipeline.parameters import SegmentParameters
from ...merge.tuning_parameters import TuningParameters
from ...oversegment.parameters import METHODS, OversegmentParameters
from ..controls import Form
from ..dialogs import ask_for_folder
from ..picker import selected_grids
from ..pixels import check_aligned
from ..results import is_input
from ..widgets import Button, Check, Text, attempt, row
from .table import HeatMap
from .view import View

if TYPE_CHECKING:
    from ...merge import Tuning
    from ..merge.tab import MergeTab
    from ..segment.tab import SegmentTab
    from .tab import CompareTab

START_SCALES: list[float] = [100, 400, 1600]
SYMBOLS = {"sigma": "σ", "radius": "D", "n_segments": "segments", "detail": "detail"}
NAMED_FILES = 3
HINT = "Tries the method’s settings on the chosen image, and scores each against the selected labelings."
TITLES: dict[Any, str] = {
    "merge": "Merging: σ and D",
    "segment": "Best preset",
    **METHODS,
    "covering": "Covering",
    "rand_index": "Rand index",
    "variation_of_information": "Variation of information",
    "smi": "SMI",
}


@dataclass(frozen=True, eq=False)
class Search:
    """What one search was started with."""

    parameters: TuningParameters
    affinity: AffinityParameters


@dataclass(frozen=True)
class FolderExamples:
    """A folder's images with their labelings, read one at a time."""

    cases: list[Case]

    def __len__(self) -> int:
        return len(self.cases)

    def __iter__(self) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
        return ((io.read_image(case.source), io.read_labelings(case.truth)) for case in self.cases)


def training_cases(folder: Path) -> Cases:
    """The pairs of a BSDS-style folder; of its split `train`, if it has one."""
    with suppress(ValueError):
        return find_cases(folder, "train")
    return find_cases(folder)


def _labelings(layers: list[Layer]) -> list[Layer]:
    return [layer for layer in layers if isinstance(layer, Labels) and is_input(layer)]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


class TuningView(View):
    _updated = Signal(object, object)

    def __init__(self, tab: "CompareTab") -> None:
        super().__init__(tab)
        self.tuning: Tuning | None = None
        self._search: Search | None = None
        self._updated.connect(self._on_update)
        self.form = Form(TuningParameters(), titles=TITLES)
        self.scales = Check(
            "Also search the scale to start from",
            "Merge from watersheds of a few sizes, in place of single pixels, and search their size too.",
        )
        self.form.changed.connect(lambda: self.scales.setEnabled(self.form.value.method == "merge"))
        self.image_button = Button(
            "Tune for me", "Search on the chosen image, against the selected labelings.", self._tune_image
        )
        self.folder_button = Button(
            "On a folder…", "Search on a folder that holds `images` and `groundTruth`.", self._tune_folder
        )
        self.adopt_button = Button(
            "Adopt the best", "Use the best settings, and show their result.", self._adopt_best
        )
        self.map, self.note = HeatMap(tab.viewer, height=170), Text(HINT)
        self.map.chosen.connect(lambda down, across: attempt(self, lambda: self._adopt_cell(down, across)))
        buttons = row(self.image_button, self.folder_button, self.adopt_button)
        self.lay_out(self.form, self.scales, buttons, self.map, self.note)
        self.adopt_button.require("Tune first.")

    def _tune_image(self) -> None:
        tab = self.tab
        header = tab.dock.header
        image = header.picture(scope="As channels" if header.scope == "As channels" else "This slice")
        layers = _labelings(selected_grids(tab.viewer, tab.results)) or _labelings(tab.layers)
        if not layers:
            raise ValueError("Select one or more labelings of the image in the layer list.")
        labelings = [header.picture(layer, "This slice") for layer in layers]
        check_aligned([picture.pixels for picture in (image, *labelings)] + [image.edges or image.pixels])

        def read() -> dict[str, Any]:
            examples = [(image.array(), [labeling.array() for labeling in labelings])]
            return {"examples": examples, "edges": image.edges and image.edges.read(), **image.reading}

        self._start(read, [image.pixels.layer, *layers], f"against {_counted(len(layers), 'labeling')}")

    def _tune_folder(self) -> None:
        if folder := ask_for_folder(self, "A folder with images and groundTruth"):
            found = training_cases(folder)
            subject = f"on {_counted(len(found.cases), 'image')}"
            self._start(lambda: {"examples": FolderExamples(found.cases)}, [], subject)
            names = [path.name for path in found.unmatched]
            if names:
                more = f" and {len(names) - NAMED_FILES} more" * (len(names) > NAMED_FILES)
                self.tab.complain(
                    f"Left out, for want of one partner: {', '.join(names[:NAMED_FILES])}{more}."
                )

    def _start(self, read: Callable[[], dict[str, Any]], layers: list[Layer], subject: str) -> None:
        dock = self.tab.dock
        search = self._search = Search(self.form.value, dock.settings)
        axes = search.parameters.default_axes()
        if search.parameters.method == "merge":
            axes = {"radius": axes["radius"], "sigma": axes["sigma"]}
            axes |= {"n_segments": START_SCALES} if self.scales.isChecked() else {}
        merging = cast("MergeTab", dock.tab("Merge")).options.merging.value
        fixed: dict[str, Any] = {
            "axes": axes,
            "parameters": search.parameters,
            "affinity": search.affinity,
            "merging": merging,
            "ignore": self.tab.options.value.ignore,
        }

        def work(progress: Progress) -> "Tuning":
            tell = partial(self._updated.emit, search)
            return merge.tune(**read(), **fixed, progress=progress, on_update=tell)

        self.tuning = None
        self.map.show_scores(np.empty((0, 0)), [], [])
        self.note.clear()
        self.adopt_button.require("Tune first.")
        self.tab.run(
            "tune", work, lambda tuning: self._show(tuning, f"Best {subject}"), title="Tuning", layers=layers
        )

    def _on_update(self, search: Search, tuning: "Tuning") -> None:
        if search is self._search and self.tab.busy("tune"):
            self._show(tuning, "Best so far")

    def _show(self, tuning: "Tuning", verdict: str) -> None:
        self.tuning, plane = tuning, tuning.plane()
        ticks = [[f"{value:g}" for value in values] for values in tuning.axes.values()][:2]
        names = [SYMBOLS[name] for name in tuning.axes][:2]
        rows = [f"{names[0]} {tick}" for tick in ticks[0]] if len(ticks) > 1 else [""]
        worst = (np.nanmin if tuning.higher_is_better else np.nanmax)(plane)
        self.map.setLabel("bottom", names[-1])
        self.map.show_scores(plane, rows, ticks[-1], (worst, tuning.best_score))
        self.map.mark(np.argwhere(plane == tuning.best_score)[0])
        where = ", ".join(f"{SYMBOLS[name]} {value:g}" for name, value in tuning.best.items())
        assert self._search is not None
        asked = self._search.parameters  # the controls may have moved on since
        self.note.setText(
            f"{TITLES[asked.method]}. {verdict}: {TITLES[asked.score]} {tuning.best_score:.4f} at {where}. "
            "Click a cell to adopt it."
        )
        self.adopt_button.require("")

    def _adopt_best(self) -> None:
        assert self.tuning is not None
        self._adopt(self.tuning.best)

    def _adopt_cell(self, down: int, across: int) -> None:
        assert self.tuning is not None
        cell = (down, across) if len(self.tuning.axes) > 1 else (across,)
        picked = {
            name: values[i].item() for (name, values), i in zip(self.tuning.axes.items(), cell, strict=False)
        }
        self._adopt(self.tuning.best | picked)

    def _adopt(self, values: dict[str, Any]) -> None:
        assert self._search is not None
        dock, method = self.tab.dock, self._search.parameters.method
        scale: SegmentParameters | OversegmentParameters | None = None
        if method == "segment":
            scale = SegmentParameters(**values)
        elif "n_segments" in values:
            scale = OversegmentParameters(
                method="watershed" if method == "merge" else method, n_segments=values["n_segments"]
            )
        if method == "merge":
            dock.header.form.value = self._search.affinity.replace(
                sigma=values["sigma"], radius=values["radius"]
            )
        if scale is not None:
            segment = cast("SegmentTab", dock.open_tab("Segment"))
            segment.adopt(scale)
            segment.segment(then_merge=method == "merge")
        else:
            cast("MergeTab", dock.open_tab("Merge")).merge_image(None)
