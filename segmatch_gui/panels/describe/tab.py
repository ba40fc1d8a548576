"""The controls of the Describe tab."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Layer

from ... import io
from ...common.interrupt import interruptible
from ...common.progress import Progress
from ...describe.parameters import ExtractionParameters
from ..dialogs import ask_for_folder
from ..export import CSV_FILTER, export
from ..picker import LayerPicker, is_picture
from ..picture import Picture
from ..tab import NO_IMAGE, Tab
from ..widgets import Button, CopyButton, MenuButton, Text, attempt, row
from .chart import PairChart
from .gallery import Gallery
from .overlays import Overlays
from .ranking import Ranking, rank_folder
from .settings import Settings
from .source import Source
from .study import Study, study_pair

if TYPE_CHECKING:
    from ..dock import Dock

VECTOR_FILTERS = f"{CSV_FILTER};;NumPy arrays (*.npz)"


class DescribeTab(Tab):
    """Shows the pair by the last click. The click is kept, so it finds its pair again at any scale."""

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self.study: Study | None = None
        self.ranking: Ranking | None = None
        self._point: tuple[Layer, Sequence[float]] | None = None
        self._searched: Picture | None = None
        self.settings, self._overlays = Settings(self.viewer), Overlays(self)
        self.summary, self.chart = Text(), PairChart(self.viewer)
        self.similar_button = Button(
            "Find similar",
            "Mark the five pairs most like this one. It stays on until clicked again.",
            self.refresh,
        )
        self.similar_button.setCheckable(True)
        self.targets = LayerPicker(
            self.viewer, is_picture, "The image to look for similar pairs in.", "this image"
        )
        self.matches = Gallery(
            "The likest pairs, with their likeness from 0 to 1. Click one to go to it.", self._visit
        )
        self.rank_button = Button(
            "Rank a folder…", "Sort a folder's images by likeness to this one.", self.rank
        )
        self.ranking_summary = Text()
        self.ranked = Gallery("The likest images, with their likeness from 0 to 1.", self._open_ranked)
        exports = {
            "These vectors…": lambda: self._export_vectors(every_scale=False),
            "Vectors of all four scales…": lambda: self._export_vectors(every_scale=True),
            "The folder’s ranking…": self._export_ranking,
        }
        self.export_button = MenuButton("Export", "Write every pair's vector to CSV or NPZ.", exports)
        self.copy_button = CopyButton(lambda: self.source().python(), lambda: self.source().command())
        self.add(
            self.settings.main,
            self.summary,
            self.chart,
            row(self.similar_button, "in", self.targets),
            self.matches,
            row(self.rank_button, self.export_button, self.copy_button),
            self.ranking_summary,
            self.ranked,
            self.settings.more,
        )
        for control in (self.settings, self.targets):
            control.changed.connect(self._on_control)
        self._update_controls()

    def source(self) -> Source:
        """What the controls ask to have described."""
        labels = self.settings.labelings.layer
        return Source(self._picture(), labels and self._picture(labels), self.settings.value)

    def refresh(self) -> None:
        """Describe the image if need be, and show the chosen pair."""
        self._update_controls()
        if self.dock.image is None:
            self._forget()
            return
        source = self.source()
        pixels, target = source.picture.pixels, self._search_target(source.picture)
        is_chosen = self._point is not None and self._point[0] is pixels.layer
        point = pixels.locate(self._point[1]) if self._point and is_chosen else np.divide(pixels.shape, 2)
        self.run(
            "describe",
            partial(interruptible, partial(study_pair, source, point, target)),
            self._show,
            title="Describing",
            layers=[*source.layers, *([target.pixels.layer] if target else [])],
            follow=True,
            failed=self._fail,
        )

    def rank(self) -> None:
        """Ask for a folder, and rank its images."""
        if folder := ask_for_folder(self, "Rank the images of a folder"):
            picture = self._picture()
            self.run(
                "rank",
                lambda progress: rank_folder(picture, folder, progress),
                self._show_ranking,
                title="Ranking",
            )

    def clicked(self, position: Sequence[float]) -> None:
        if (layer := self.dock.image) is not None and self._picture().pixels.index_at(position) is not None:
            self._point = layer, tuple(position)
            self.refresh()

    def inputs_changed(self) -> None:
        self.refresh()

    def entered(self) -> None:
        self.refresh()

    def layers_changed(self) -> None:
        self._overlays.prune()

    def layer_edited(self, layer: Layer) -> None:
        if layer in (self.settings.labelings.layer, self.targets.layer):
            self.refresh()

    def layer_removed(self, layer: Layer) -> None:
        self._overlays.forget(layer)
        if self._point and self._point[0] is layer:
            self._point = None
        if self._searched and self._searched.pixels.layer is layer:
            self._searched = None
        if self.study and layer in self.study.source.layers:
            self._show(None)

    def left(self) -> None:
        self._forget()

    def saved_state(self) -> dict[str, Any]:
        return {
            "settings": self.settings.value.model_dump(),
            "labels": self.settings.labelings.layer,
            "point": self._point,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.settings.value = ExtractionParameters(**state["settings"])
        self.settings.labelings.layer = state["labels"]
        self._point = state["point"]
        self._on_control()

    def _picture(self, layer: Layer | None = None) -> Picture:
        return self.dock.header.picture(layer, "This slice")

    def _search_target(self, own: Picture) -> Picture | None:
        if not self.similar_button.isChecked():
            return None
        if self.targets.layer in (None, own.pixels.layer):
            return own
        picture = self._picture(self.targets.layer)
        if self._searched is None or self._searched.key != picture.key:
            self._searched = picture  # The one that is held remembers its descriptors.
        return self._searched

    def _on_control(self) -> None:
        if self.isVisible():
            attempt(self, self.refresh)

    def _fail(self, message: str) -> None:
        self._show(None)
        self.complain(message)

    def _forget(self) -> None:
        self.cancel("describe")
        self._show(None)

    def _show(self, study: Study | None) -> None:
        self.study = study
        self._overlays.show(study)
        found = (
            zip(matches.close_ups, matches.scores, strict=True)
            if study and (matches := study.matches)
            else ()
        )
        self.matches.fill(
            (picture, f"{rank}: {score:.3f}", "") for rank, (picture, score) in enumerate(found, 1)
        )
        self.summary.setText(study.summary if study else "")
        self.chart.show_study(study)
        self._update_controls()

    def _visit(self, index: int) -> None:
        if self.study and (matches := self.study.matches):
            pixels = matches.picture.pixels
            self._point = (
                pixels.layer,
                tuple(pixels.matrix() @ [*pixels.embed(matches.points[index]), 1])[:-1],
            )
            if pixels.layer is not self.dock.image:
                self.settings.labelings.layer, self.dock.header.picker.layer = None, pixels.layer
            self.refresh()

    def _show_ranking(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.ranking_summary.setText(ranking.summary)
        self.ranked.fill(
            (image.thumbnail, f"{image.likeness:.3f}", image.path.name)
            for image in ranking.images
            if image.thumbnail is not None
        )
        self._update_controls()

    def _open_ranked(self, index: int) -> None:
        def add(image: np.ndarray) -> None:
            self.viewer.add_image(image, name=path.stem, rgb=image.ndim == 3, metadata={"path": str(path)})

        assert self.ranking is not None
        path = self.ranking.images[index].path
        self.run("open", lambda _: io.read_image(path), add, title=f"Opening {path.name}")

    def _export_vectors(self, every_scale: bool) -> None:
        def write(path: Path, progress: Progress) -> None:
            io.write_descriptors(path, source.table(every_scale, progress), overwrite=True)

        source = self.source()
        export(self, f"{source.picture.pixels.name} pairs.csv", VECTOR_FILTERS, write)

    def _export_ranking(self) -> None:
        def write(path: Path, _: Progress) -> None:
            io.write_csv(path, ["rank", "file", "likeness"], rows, overwrite=True)

        assert self.ranking is not None
        rows = [(rank, image.path, image.likeness) for rank, image in enumerate(self.ranking.images, 1)]
        export(self, f"like {self.ranking.query}.csv", CSV_FILTER, write)

    def _update_controls(self) -> None:
        missing = NO_IMAGE if self.dock.image is None else ""
        for button in (self.similar_button, self.rank_button, self.export_button, self.copy_button):
            button.require(missing)
        _, four_scales, ranking = self.export_button.entries.values()
        assert four_scales and ranking
        four_scales.setEnabled(self.settings.labelings.layer is None)
        ranking.setEnabled(self.ranking is not None)
        self.ranking_summary.setVisible(self.ranking is not None)
        if missing:
            self.summary.setText(missing)
