"""The controls that decide what is merged and how, gathered into a recipe."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Image, Layer, Points
from qtpy.QtCore import QSignalBlocker, Signal
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ... import io
from ...common.limits import check_pixel_count
from ...common.progress import Progress
from ...merge.parameters import MergeParameters
from ..controls import Form
from ..dialogs import ask_for_folder, ask_to_open
from ..picker import LayerPicker, is_labeling, selected_grids
from ..pixels import Scope
from ..results import is_input
from ..widgets import Choice, MenuButton, row
from .parameters import PointParameters
from .run import Recipe
from .subjects import Cloud, OneImage, Subject, Together

if TYPE_CHECKING:
    from .tab import MergeTab

IMAGE, LAYERS, SLICES, POINTS = KINDS = (
    "The image",
    "Selected layers together",
    "All slices together",
    "Points",
)

# A first σ and D for points in any unit, as shares of the cloud's width. They suit a few blobs.
POINT_SHARES = {"sigma": 0.17, "radius": 0.75}
MANY_POINTS = 3000  # beyond this the shares shrink, which keeps the pairs few enough


class Options(QWidget):
    """`changed` is sent when the user changes one of them."""

    changed = Signal()

    def __init__(self, tab: "MergeTab") -> None:
        super().__init__()
        self._tab, self._header, viewer = tab, tab.dock.header, tab.viewer
        self._subject: Subject | None = None
        self._together: list[Layer] = []
        self.kinds = Choice(
            list(KINDS),
            "What to merge. Layers or slices taken together give the one segmentation that suits their "
            "mean affinity. Points give clusters.",
            self._on_kind,
        )
        self.open_button = MenuButton(
            "Open",
            "Open other things to merge.",
            {"A table of points…": self._open_points, "A folder of aligned images…": self._open_folder},
        )
        self.start = LayerPicker(
            viewer,
            lambda layer: is_labeling(layer) and layer not in tab.results.layers(tab.view.role),
            "The segments that merging starts from.",
            nothing="Single pixels",
        )
        self.clouds = LayerPicker(
            viewer, lambda layer: isinstance(layer, Points) and is_input(layer), "The points to cluster."
        )
        self.point_form, self.merging = Form(PointParameters()), Form(MergeParameters(), fold=False)
        self._start_row, self._cloud_row = row("From", self.start), row("Points", self.clouds)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        top = row("Merge", self.kinds, self.open_button)
        for widget in (top, self._start_row, self._cloud_row, self.point_form, self.merging):
            layout.addWidget(widget)
        self.clouds.changed.connect(self._on_cloud)
        for control in (self.start, self.point_form, self.merging):
            control.changed.connect(self._on_change)
        self._arrange()

    @property
    def kind(self) -> str:
        return self.kinds.currentText()

    @property
    def is_slice_by_slice(self) -> bool:
        return self.kind == IMAGE and self._header.scope == "Each slice"

    def recipe(self) -> Recipe:
        """What the controls say. Raises `ValueError` with what is missing."""
        subject = self._read_subject()
        if self._subject is None or subject.key != self._subject.key:
            self._subject = subject  # otherwise the old one stays, with the affinity that it remembers
        if self.kind == POINTS:
            return Recipe(self._subject, self.point_form.value, self.merging.value)
        scope: Scope = "This slice" if self.kind == SLICES else self._scope()
        start = None if self.start.layer is None else self._header.picture(self.start.layer, scope)
        return Recipe(self._subject, self._header.form.value, self.merging.value, start)

    def adopt(self, settings: Any) -> None:
        """Set σ, D and the cue, of images or of points."""
        (self.point_form if isinstance(settings, PointParameters) else self._header.form).value = settings

    def show_recipe(self, recipe: Recipe) -> None:
        """Set the controls to those of an earlier run."""
        subject = self._subject = recipe.subject
        with QSignalBlocker(self):
            if isinstance(subject, Cloud):
                self.clouds.layer = subject.layer
                self.kinds.setCurrentText(POINTS)
            elif isinstance(subject, Together) and not subject.by_slice:
                self.kinds.setCurrentText(LAYERS)
                self._together = subject.layers
            else:
                self.kinds.setCurrentText(IMAGE if isinstance(subject, OneImage) else SLICES)
                self._tab.dock.image = subject.layers[0]
            self.start.layer = recipe.start and recipe.start.pixels.layer
            self.merging.value = recipe.merging
            self.adopt(recipe.settings)

    def forget(self, layer: Layer) -> None:
        self._together = [other for other in self._together if other is not layer]
        if self._subject is not None and layer in self._subject.layers:
            self._subject = None

    def _scope(self) -> Scope:
        return (
            "This slice" if self.kind == LAYERS and self._header.scope == "Each slice" else self._header.scope
        )

    def _read_subject(self) -> Subject:
        header = self._header
        if self.kind == IMAGE:
            return OneImage(header.picture())
        if self.kind == POINTS:
            if self.clouds.layer is None:
                raise ValueError("Add a Points layer, or open a table of points.")
            return Cloud.of(self.clouds.layer)
        if self.kind == SLICES:
            stack = header.picture(scope="Each slice")
            if stack.pixels.across is None:
                raise ValueError(f"“{stack.pixels.name}” has only one slice. Open a stack, or a folder.")
            return Together((stack,), by_slice=True)
        own = self._tab.results.layers(self._tab.view.role)
        selected = [
            layer for layer in selected_grids(self._tab.viewer, self._tab.results) if layer not in own
        ]
        if len(selected) > 1:
            self._together = selected
        if len(self._together) < 2:
            raise ValueError("Select two or more images or labelings in the layer list.")
        return Together(tuple(header.picture(layer, self._scope()) for layer in self._together))

    def _arrange(self) -> None:
        for widget in (self._cloud_row, self.point_form):
            widget.setVisible(self.kind == POINTS)
        self._start_row.setVisible(self.kind != POINTS)
        self.merging.show_field("first_sigma", self.merging.value.stages > 1)

    def _on_change(self) -> None:
        self._arrange()
        self.changed.emit()

    def _on_kind(self) -> None:
        if self.kind == POINTS:
            self._guess_reach()
        self._on_change()

    def _on_cloud(self) -> None:
        if self.kind == POINTS:
            self._guess_reach()
            self._on_change()

    def _guess_reach(self) -> None:
        layer = self.clouds.layer
        width = np.ptp(layer.extent.world, axis=0).max() if layer is not None and len(layer.data) else 0
        if layer is not None and 0 < width < np.inf:
            width *= min(1, MANY_POINTS / len(layer.data))
            guess = {name: max(0.001, float(f"{share * width:.2g}")) for name, share in POINT_SHARES.items()}
            with QSignalBlocker(self.point_form):
                self.point_form.set(**guess)

    def _open_points(self) -> None:
        if path := ask_to_open(self, "Open points", "Tables (*.csv *.tsv *.txt);;Any file (*)"):
            self._tab.run(
                "open", lambda _: io.read_points(path), lambda p: self._add_points(p, path), title="Reading"
            )

    def _add_points(self, points: np.ndarray, path: Path) -> None:
        size = np.ptp(points, axis=0).max() / 70 or 1
        layer = Points(points, name=path.stem, size=size, border_width=0, metadata={"path": str(path)})
        self.clouds.layer = self._tab.viewer.add_layer(layer)
        self.kinds.setCurrentText(POINTS)
        self._tab.viewer.reset_view()

    def _open_folder(self) -> None:
        if folder := ask_for_folder(self, "Open a folder of aligned images"):
            self._tab.run(
                "open",
                lambda progress: _read_stack(io.list_images(folder), progress),
                lambda stack: self._add_stack(stack, folder),
                title="Reading",
            )

    def _add_stack(self, stack: np.ndarray, folder: Path) -> None:
        self._tab.viewer.add_layer(Image(stack, name=folder.name, rgb=stack.ndim == 4))
        self.kinds.setCurrentText(SLICES)
        self._tab.viewer.reset_view()


def _read_stack(paths: Sequence[Path], progress: Progress) -> np.ndarray:
    if len(paths) < 2:
        raise ValueError(f"The folder has {len(paths)} images; two or more are needed.")
    first = io.read_image(paths[0])
    check_pixel_count((len(paths), *first.shape[:2]), "The folder")
    stack = np.empty((len(paths), *first.shape), first.dtype)
    for index, path in enumerate(paths):
        progress(index / len(paths))
        image = io.read_image(path)
        if (image.shape, image.dtype) != (first.shape, first.dtype):
            raise ValueError(
                f"{path.name} is {image.dtype} of shape {image.shape}, "
                f"but {paths[0].name} is {first.dtype} of shape {first.shape}."
            )
        stack[index] = image
    return stack
