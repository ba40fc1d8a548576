"""The controls that all tabs share: the image, its affinity's settings, and how it is read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast, get_args

from napari.layers import Image, Layer
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ..affinity.parameters import CUES, AffinityParameters
from ..common.images import ValueRange
from ..io import CHANNEL_AXIS
from .controls import Form
from .disc import DiscView, disc_at, range_of
from .jobs import Request
from .picker import LayerPicker, is_picture
from .picture import Picture
from .pixels import Pixels, Scope
from .region import RegionPicker
from .results import is_decoration
from .widgets import Button, Check, Choice, Fold, MenuButton, Text, column, row

if TYPE_CHECKING:
    from .dock import Dock

PICTURES_KEPT = 2


def is_made_from(picture: Picture, layer: Layer) -> bool:
    """Whether the layer is the picture's source or its edge layer."""
    return any(block is not None and block.layer is layer for block in (picture.pixels, picture.edges))


class CueMenu(MenuButton):
    """Ticks the cues whose product is the affinity."""

    def __init__(self, form: Form[AffinityParameters]) -> None:
        self._form = form
        actions = {title: lambda cue=cue: self._toggle(cue) for cue, title in CUES.items()}
        tip = "What makes two pixels alike. Tick several to combine them: pixels must then be alike in each."
        super().__init__("", tip, actions)
        self.setStyleSheet("QPushButton {text-align: left; min-width: 60px}")
        for entry in self.entries.values():
            entry.setCheckable(True)
        form.changed.connect(self._follow)
        self._follow()

    def _toggle(self, cue: str) -> None:
        self._form.set(cue="+".join(set(self._form.value.cue.split("+")) ^ {cue} or {cue}))

    def _follow(self) -> None:
        chosen = self._form.value.cue.split("+")
        self.setText(CUES[chosen[0]] if len(chosen) == 1 else " + ".join(name[:7] for name in chosen))
        for cue, title in CUES.items():
            self.entries[title].setChecked(cue in chosen)


class Header(QWidget):
    """Stands on top of the tabs."""

    changed = Signal()

    def __init__(self, dock: "Dock") -> None:
        super().__init__()
        self._dock, viewer = dock, dock.viewer
        self._pictures: list[Picture] = []
        self._blocks: dict[tuple[Layer, Scope], tuple[object, Pixels]] = {}
        self._had_channels = False
        self._described: object = None
        self._disc_inputs: object = None
        self._hovered: Sequence[float] | None = None
        self.picker = LayerPicker(viewer, is_picture, "The image that the tabs work on.")
        self.scopes = Choice(
            list(get_args(Scope)),
            "How to read a stack: the slice on screen, every slice on its own, one volume whose "
            "neighbourhood is a ball that respects the voxel size, or one plane with a channel a slice.",
            self.changed.emit,
        )
        self.save_button = Button(
            "Save work",
            "Save the layers, settings, merging runs and edits in one file. Drop it on the window to reopen.",
            dock.save_work,
        )
        self.form = Form(AffinityParameters(), without=["cue"])
        self.cues, self.disc = CueMenu(self.form), DiscView()
        self.values = Text(tip="The size, and the values that count as grey levels 0 and 255, the unit of σ.")
        self.use_contrast = Check(
            "Read values by the contrast limits",
            "Stretch the layer's contrast limits to 0-255, in place of the image's own range.",
            self.changed.emit,
        )
        self.edges = LayerPicker(
            viewer,
            lambda layer: isinstance(layer, Image) and not layer.rgb and not is_decoration(layer),
            "Your own edge or probability map, high on boundaries. It is combined with the cue.",
            nothing="None",
        )
        self.region = RegionPicker(viewer)
        draw = Button("Draw", "Drag a box on the picture to work on that part.", self.region.start_drawing)
        self.more = Fold(
            "Region, edges, range",
            row("Region", self.region, draw),
            row("Edge layer", self.edges),
            self.use_contrast,
            beside=self.values,
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(4)
        layout.addWidget(row("Image", self.picker, self.scopes, self.save_button))
        layout.addWidget(row(column(self.form, row("Cue", self.cues)), self.disc))
        layout.addWidget(self.more)
        self.scopes.hide()
        self.picker.changed.connect(self._suit_scope)
        self.picker.activated.connect(self._uncover)
        self.edges.activated.connect(self._leave_edges)
        for control in (self.picker, self.form, self.edges, self.region):
            control.changed.connect(self.changed)

    @property
    def scope(self) -> Scope:
        is_stack = self.picker.layer is not None and self.picker.layer.ndim > 2
        return cast(Scope, self.scopes.currentText()) if is_stack else "This slice"

    @property
    def value_range(self) -> ValueRange | None:
        return self._range_for(self.picker.layer)

    def picture(self, layer: Layer | None = None, scope: Scope | None = None) -> Picture:
        """A layer, by default the chosen image, as these controls say to read it."""
        dock, scope = self._dock, scope or self.scope
        layer = dock.checked(layer)
        edge_layer = self.edges.layer if layer is self.picker.layer else None
        edge_scope: Scope = "This slice" if scope == "As channels" else scope
        edges = None if edge_layer is None else self._block(edge_layer, edge_scope)
        revision = dock.revision(layer), edges and dock.revision(edges.layer)
        pixels = self._block(layer, scope)
        picture = Picture(pixels, self._range_for(layer), edges, revision)
        if layer is self.picker.layer:
            picture = next((known for known in self._pictures if known.key == picture.key), picture)
            self._pictures = [picture, *(p for p in self._pictures if p is not picture)][:PICTURES_KEPT]
        return picture

    def forget(self, layer: Layer) -> None:
        """Drop what was worked out from a layer that has gone."""
        self._pictures = [picture for picture in self._pictures if not is_made_from(picture, layer)]
        self._blocks = {key: block for key, block in self._blocks.items() if key[0] is not layer}

    def refresh(self) -> object:
        """Bring the size, the range and the disc up to date. Returns a key for all that is set here."""
        layer = self.picker.layer
        self.scopes.setVisible(layer is not None and layer.ndim > 2)
        self.save_button.require("" if self._dock.viewer.layers else "There are no layers to save.")
        if layer is None:
            self.values.setText("Drop an image here")
            self.disc.clear()
            self._described = self._disc_inputs = None
            return None
        picture = self._on_screen()
        inputs = self.picture().key, self.scope, self.form.value
        if picture.key != self._described:
            self._described = picture.key
            self._describe(picture)
        if (inputs, picture.key) != self._disc_inputs:
            self._disc_inputs = inputs, picture.key
            self.hover(self._hovered)
        return inputs

    def hover(self, position: Sequence[float] | None) -> None:
        """Show the disc at a world position, once the mouse has been over the image."""
        if self.picker.layer is None or position is None:
            return
        picture, settings = self._on_screen(), self.form.value
        if (index := picture.pixels.index_at(position)) is not None:
            self._hovered = position
            request = Request(
                lambda progress: disc_at(picture, settings, index, progress),
                self.disc.show_disc,
                layers=[picture.pixels.layer],
                follow=True,
                failed=lambda _: self.disc.clear(),
            )
            self._dock.jobs.submit("disc", request)

    def saved_state(self) -> dict[str, Any]:
        return {
            "layers": [picker.layer for picker in (self.picker, self.edges, self.region)],
            "settings": self.form.value.model_dump(),
            "scope": self.scopes.currentText(),
            "use contrast": self.use_contrast.isChecked(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.picker.layer, self.edges.layer, self.region.layer = state["layers"]
        self.form.value = AffinityParameters(**state["settings"])
        self.scopes.setCurrentText(state["scope"])
        self.use_contrast.setChecked(state["use contrast"])

    def _block(self, layer: Layer, scope: Scope) -> Pixels:
        """The layer's pixels in the region. Reading its transforms is too slow to do at every slider move."""
        dims, region, revision = self._dock.viewer.dims, self.region.layer, self._dock.revision
        state = layer.name, revision(layer), dims.point, dims.order, id(region), region and revision(region)
        known = self._blocks.get((layer, scope))
        if known is None or known[0] != state or not self.isVisible():
            known = self._blocks[layer, scope] = state, self.region.pixels(layer, dims, scope)
        return known[1]

    def _suit_scope(self) -> None:
        """A file's channels are read as channels, and the next stack is not taken for some."""
        layer = self.picker.layer
        if layer is not None and layer.ndim > 2:
            has_channels = layer.axis_labels[-3] == CHANNEL_AXIS
            if has_channels or self._had_channels:
                self.scopes.setCurrentText("As channels" if has_channels else "This slice")
            self._had_channels = has_channels

    def _uncover(self) -> None:
        """Hide the pictures that lie over the one that the user has just picked."""
        layers, chosen = self._dock.viewer.layers, self._dock.checked(None)
        chosen.visible = True
        for layer in layers[layers.index(chosen) + 1 :]:
            if is_decoration(layer) or (is_picture(layer) and layer.blending != "additive"):
                layer.visible = False

    def _leave_edges(self) -> None:
        """An edge map that has just been opened is the chosen image too, which nobody means."""
        others = [
            layer for layer in self._dock.viewer.layers if is_picture(layer) and layer is not self.edges.layer
        ]
        if others and self.picker.layer is self.edges.layer:
            self.picker.layer = others[-1]
            self._uncover()

    def _on_screen(self) -> Picture:
        return self.picture(scope="This slice" if self.scope == "Each slice" else None)

    def _range_for(self, layer: Layer | None) -> ValueRange | None:
        if not isinstance(layer, Image) or not self.use_contrast.isChecked():
            return None
        return float(layer.contrast_limits[0]), float(layer.contrast_limits[1])

    def _describe(self, picture: Picture) -> None:
        pixels = picture.pixels
        size = "×".join(map(str, pixels.shape)) + (f" (level {pixels.level})" if pixels.level else "")
        request = Request(
            lambda _: range_of(picture),
            lambda limits: self.values.setText(f"{size}, values {limits[0]:.5g} to {limits[1]:.5g}"),
            layers=[pixels.layer],
            failed=lambda _: self.values.setText(size),
        )
        self._dock.jobs.submit("value range", request)
