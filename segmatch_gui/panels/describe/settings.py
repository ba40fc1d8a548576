"""The controls that choose the segments and the parts of the vector."""

from napari.components import ViewerModel
from qtpy.QtCore import QObject, Qt, Signal
from qtpy.QtWidgets import QLabel, QSlider

from ...describe.parameters import VARIANTS, DescriptorParameters, ExtractionParameters
from ...oversegment.parameters import SCALE_COUNT, scale_counts
from ..controls import Form
from ..picker import LayerPicker, is_labeling
from ..widgets import Choice, Fold, column, row, set_tip

_FIRST_SCALE = 2  # segments large enough to see an ellipse in


class Settings(QObject):
    """`main` holds the controls that stand on top of the tab, and `more` those that are folded away."""

    changed = Signal()

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.labelings = LayerPicker(
            viewer,
            is_labeling,
            "The segments to describe: the watershed's, or any Labels layer's.",
            "Watershed",
        )
        self.scale, self._scale_name = QSlider(Qt.Orientation.Horizontal), QLabel()
        self.scale.setRange(0, SCALE_COUNT - 1)
        self.scale.setPageStep(1)
        self.scale.setValue(_FIRST_SCALE)
        self.scale.setFixedWidth(80)
        self._scale_name.setMinimumWidth(40)
        for widget in (self.scale, self._scale_name):
            set_tip(
                widget,
                "The watershed's scale, and its segment count. Each step right has 1.6 times fewer.",
            )
        self.variants = Choice(
            [f"{name}: {text}" for name, text in VARIANTS.items()],
            "The spatial bins: the areas that each get an orientation histogram.",
        )
        self.variants.setCurrentIndex(list(VARIANTS).index(DescriptorParameters().variant))
        self.finest = Form(ExtractionParameters(), only=["n_segments"])
        self.parts = Form(DescriptorParameters(), without=["variant"], fold=False)
        self.main = column(
            row("Segments", self.labelings, self.scale, self._scale_name), row("Variant", self.variants)
        )
        self.more = Fold("Parts of the vector", self.finest, self.parts)
        for control in (self.labelings, self.finest, self.parts):
            control.changed.connect(self._on_change)
        self.scale.valueChanged.connect(self._on_change)
        self.variants.currentIndexChanged.connect(self._on_change)
        self._on_change()

    @property
    def value(self) -> ExtractionParameters:
        """The settings, with the one scale that is shown."""
        pair = self.parts.value.replace(variant=list(VARIANTS)[self.variants.currentIndex()])
        return self.finest.value.replace(scales=(self.scale.value(),), pair=pair)

    @value.setter
    def value(self, settings: ExtractionParameters) -> None:
        self.finest.value, self.parts.value = settings, settings.pair
        self.variants.setCurrentIndex(list(VARIANTS).index(settings.pair.variant))
        self.scale.setValue(settings.scales[0])

    def _on_change(self) -> None:
        settings, scale = self.value, self.scale.value()
        self._scale_name.setText(f"{scale_counts(settings.n_segments)[scale]:,}")
        for widget in (self.scale, self._scale_name, self.finest):
            widget.setVisible(self.labelings.layer is None)
        self.parts.show_field("shape_bins", settings.pair.shape == "eigenvectors")
        for name in ("joint_chroma", "normalised_chroma"):
            self.parts.show_field(name, settings.pair.chroma != "none")
        self.changed.emit()
