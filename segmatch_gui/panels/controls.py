"""Controls generated from a `Parameters` model."""

from collections.abc import Collection, Mapping
from typing import Any, Generic, TypeVar

from pydantic.fields import FieldInfo
from qtpy.QtCore import QSignalBlocker, Signal
from qtpy.QtWidgets import QFormLayout, QLabel, QSlider, QWidget

from ..common.parameters import Parameters
from .fields import Control, control_for, hints, slider_for
from .widgets import Fold, attempt, column, row, set_tip

Model = TypeVar("Model", bound=Parameters)


class Form(QWidget, Generic[Model]):
    """One control for each field of a model, with the advanced ones folded away.

    Parameters
    ----------
    initial
        The model, filled with the values to start from.
    only, without
        The names of the fields to show, or to leave out. Fields not shown keep their values.
    fold
        Whether advanced fields are folded.
    titles
        The text of those choices whose own name will not do.

    Attributes
    ----------
    controls, sliders
        The `Control` of each field, and the `QSlider` beside it if it has one.
    """

    changed = Signal()

    def __init__(
        self,
        initial: Model,
        *,
        only: Collection[str] | None = None,
        without: Collection[str] = (),
        fold: bool = True,
        titles: Mapping[Any, str] | None = None,
    ) -> None:
        super().__init__()
        self._base = initial
        self.controls: dict[str, Control] = {}
        self.sliders: dict[str, QSlider] = {}
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}
        advanced = QWidget()
        main_layout, advanced_layout = _form_layout(self), _form_layout(advanced)
        for name, field in type(initial).model_fields.items():
            if name not in without and (only is None or name in only):
                folded = fold and hints(field).get("advanced")
                (advanced_layout if folded else main_layout).addRow(*self._add(name, field, titles or {}))
        self.more = Fold("More", column(advanced))
        if advanced_layout.rowCount():
            main_layout.addRow(self.more)

    @property
    def value(self) -> Model:
        """The checked settings. Raises `ValueError` while a control holds something invalid."""
        return self._base.replace(**{name: control.value for name, control in self.controls.items()})

    @value.setter
    def value(self, value: Model) -> None:
        self._base = value
        with QSignalBlocker(self):
            for name, control in self.controls.items():
                control.value = getattr(value, name)
        self.changed.emit()

    def set(self, **changes: Any) -> None:
        """Change some values, with one `changed` signal."""
        self.value = self.value.replace(**changes)

    def show_field(self, name: str, shown: bool) -> None:
        """Hide a field that has no effect just now, or show it again."""
        for widget in self._rows[name]:
            widget.setVisible(shown)

    def _add(self, name: str, field: FieldInfo, titles: Mapping[Any, str]) -> tuple[QWidget, QWidget]:
        control = self.controls[name] = control_for(field, titles)
        control.value = getattr(self._base, name)
        caption, holder = QLabel(field.title or name), control.native
        parts = [holder]
        if hints(field).get("slider") and field.annotation in (int, float):
            self.sliders[name] = slider_for(control, field)
            control.native.setFixedWidth(84)
            parts.append(self.sliders[name])
            holder = row(*reversed(parts))
        for widget in (caption, *parts):
            set_tip(widget, field.description or "")
            widget.setAccessibleName(caption.text())
        control.changed.connect(self._announce)
        self._rows[name] = caption, holder
        return caption, holder

    def _announce(self) -> None:
        attempt(self, lambda: (self.value, self.changed.emit()))


def _form_layout(owner: QWidget) -> QFormLayout:
    layout = QFormLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout
