"""The controls that all tabs share: the image, its affinity's settings, and how it is read."""

from typing import TYPE_CHECKING, cast, get_args

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ..affinity.parameters import AffinityParameters
from ..common.images import ValueRange, checked_image, own_range
from .controls import Form
from .jobs import Request
from .picker import LayerPicker, is_picture
from .pixels import Pixels, Scope
from .widgets import Check, Choice, Text, row

if TYPE_CHECKING:
    from .dock import Dock


class Header(QWidget):
    """Stands on top of the tabs."""

    changed = Signal()

    def __init__(self, dock: "Dock") -> None:
        super().__init__()
        self._dock = dock
        self._described: object = None
        self.picker = LayerPicker(dock.viewer, is_picture, "The image that the tabs work on.")
        self.scopes = Choice(
            list(get_args(Scope)),
            "How to read a stack: the slice on screen, every slice on its own, one volume whose "
            "neighbourhood is a ball that respects the voxel size, or one plane with a channel a slice.",
            self.changed.emit,
        )
        self.form = Form(AffinityParameters())
        self.values = Text(tip="The values that count as grey levels 0 and 255, the unit of σ.")
        self.use_contrast = Check(
            "Use contrast limits",
            "Stretch the layer's contrast limits to 0-255, in place of the image's own range.",
            self.changed.emit,
        )
        self.top_row = row("Image", self.picker, self.scopes)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(4)
        for widget in (self.top_row, self.form, row(self.values, self.use_contrast)):
            layout.addWidget(widget)
        self.picker.changed.connect(self.changed)
        self.form.changed.connect(self.changed)

    @property
    def scope(self) -> Scope:
        layer = self.picker.layer
        return (
            cast(Scope, self.scopes.currentText()) if layer is not None and layer.ndim > 2 else "This slice"
        )

    @property
    def value_range(self) -> ValueRange | None:
        if self.picker.layer is None or not self.use_contrast.isChecked():
            return None
        low, high = self.picker.layer.contrast_limits
        return float(low), float(high)

    def describe(self, pixels: Pixels | None, revision: int) -> None:
        """Show the size and the range of values in use, which may take a look at every pixel."""
        self.scopes.setVisible(pixels is not None and pixels.layer.ndim > 2)
        subject = pixels and (pixels.key, revision, self.value_range)
        if subject == self._described and pixels is not None:
            return
        self._described = subject
        if pixels is None:
            self._dock.jobs.cancel("value range")
            self.values.setText("Drop an image on the window.")
            return
        size = "×".join(map(str, pixels.shape)) + (f" (level {pixels.level})" if pixels.level else "")
        chosen = self.value_range or ((0, 255) if pixels.source.dtype == "uint8" else None)
        request = Request(
            lambda _: chosen or own_range(checked_image(pixels.read(), pixels.channels)),
            lambda limits: self.values.setText(f"{size}, values {limits[0]:.6g} to {limits[1]:.6g}"),
            layers=[pixels.layer],
            failed=lambda _: self.values.setText(size),
        )
        self._dock.jobs.submit("value range", request)
